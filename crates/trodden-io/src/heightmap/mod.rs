//! Heightmaps: from a file's numbers to metres.

mod encoding;
mod file;
mod missing;
mod raw;
mod repair;
mod sidecar;
mod srtm;
mod text;
mod units;

use std::path::{Path, PathBuf};

use glam::{DVec2, UVec2};
use rayon::prelude::*;
use trodden::{Grid, Heightfield};

pub use self::encoding::HeightEncoding;
pub(crate) use self::file::{ByteOrder, HeightmapFile, RawFormat};
use self::missing::NoData;
pub(crate) use self::raw::EXTENSIONS as RAW_EXTENSIONS;
pub(crate) use self::sidecar::Sidecar;
pub(crate) use self::text::EXTENSIONS as TEXT_EXTENSIONS;
use crate::Error;
use crate::error::InFile;
use crate::raster::{
    Band, Channel, EXTENSIONS, Raster, SampleType, Samples, Survey, flip_rows, read_raster,
};
use crate::reading::{Reading, extension};
use crate::source::FileSystem;

/// A heightmap in the file's own units and order.
pub(crate) struct Heightmap {
    pub samples: UVec2,
    pub sample_type: SampleType,
    pub encoding: Option<HeightEncoding>,
    /// NaN where there is no data.
    pub values: Vec<f32>,
    pub range: [f32; 2],
    pub no_data_cells: usize,
    /// Metres between the corner samples.
    pub size: DVec2,
    /// Whether its size is known, and not assumed.
    pub is_surveyed: bool,
    /// The heights of 0 and of the type's full value. None for a file that gives its own heights.
    height_range: Option<[f64; 2]>,
    /// Metres in one unit of a value, and the height of 0.
    step: f64,
    zero: f64,
    flip_rows: bool,
    smooth: bool,
}

impl HeightmapFile {
    pub fn new(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            ..Self::default()
        }
    }

    pub fn with_encoding(self, encoding: Option<HeightEncoding>) -> Self {
        Self { encoding, ..self }
    }

    pub fn is_raw(&self) -> bool {
        RAW_EXTENSIONS.contains(&extension(&self.path).as_str())
    }

    /// The files beside it that say more about it.
    pub fn sidecars(&self, fs: &FileSystem) -> Vec<PathBuf> {
        let own = Some(Sidecar::path(&self.path)).filter(|path| fs.is_file(path));
        Survey::sidecars(&self.path, fs).chain(own).collect()
    }

    pub fn read(&self, reading: &mut Reading) -> Result<Heightmap, Error> {
        let (file, path) = (Sidecar::complete(self, reading), &self.path);
        let raster = match extension(path).as_str() {
            _ if file.is_raw() => raw::decode(&file, reading).in_file(path)?,
            text if TEXT_EXTENSIONS.contains(&text) => text::decode(path, reading).in_file(path)?,
            picture if EXTENSIONS.contains(&picture) => read_raster(path, reading)?,
            _ => {
                let known = [EXTENSIONS, RAW_EXTENSIONS, TEXT_EXTENSIONS]
                    .concat()
                    .join(", ");
                return Err(Error::file(
                    path,
                    format!("unknown format, expected one of {known}"),
                ));
            }
        };
        file.interpret(raster, reading)
    }

    /// As [`read`](Self::read), for a picture that is already decoded.
    pub fn read_from(&self, raster: Raster, reading: &mut Reading) -> Result<Heightmap, Error> {
        Sidecar::complete(self, reading).interpret(raster, reading)
    }

    fn interpret(&self, mut raster: Raster, reading: &mut Reading) -> Result<Heightmap, Error> {
        let (path, samples) = (&self.path, raster.size);
        let is_placed = raster.survey.placement.is_some();
        raster.survey.complete(path, samples, reading);
        let encoding = self.encoding_of(&raster, reading);
        let sample_type = encoding.map_or(raster.sample_type, |_| SampleType::Float(32));
        let (mut values, band) = self.values(&mut raster, encoding, reading)?;
        let survey = raster.survey;
        for fault in &survey.faults {
            reading.warn(path, fault);
        }
        if let Some(mask) = &survey.missing {
            missing::hide(&mut values, mask.par_iter().copied());
        }
        let no_data = NoData {
            // An encoded picture's tag names a level of its channels, and no height.
            value: (self.no_data).or(survey.no_data.filter(|_| encoding.is_none())),
            is_float: sample_type.is_float(),
            is_scaled: band.is_scaled() || band.unit.is_some(),
        };
        let (range, no_data_cells) = no_data.mark(&mut values);
        if no_data_cells == values.len() {
            return Err(Error::file(path, "no cell has data"));
        }
        let is_south_first = survey.placement.is_some_and(|it| it.is_south_first());
        let mut map = Heightmap {
            samples,
            sample_type,
            encoding,
            values,
            range,
            no_data_cells,
            size: DVec2::ZERO,
            is_surveyed: self.size.is_some() || survey.placement.is_some(),
            height_range: None,
            step: 1.0,
            zero: 0.0,
            flip_rows: self.flip_rows.unwrap_or(is_south_first),
            smooth: self.smooth,
        };
        map.size = (self.size).unwrap_or_else(|| map.assume_size(&survey, path, reading));
        match self.height_range {
            _ if encoding.is_some() => {}
            Some(range @ [low, high]) => {
                map.set_height_range(range);
                if let Some([least, most]) = self.value_range {
                    map.step = (high - low) / (most - least);
                    map.zero = low - map.step * least;
                }
            }
            None => map.assume_heights(&survey.crs, &band, is_placed, path, reading),
        }
        self.review(&map, reading);
        Ok(map)
    }

    /// The stated encoding, or else the likely one, unless the scene reads the picture as levels.
    fn encoding_of(&self, raster: &Raster, reading: &mut Reading) -> Option<HeightEncoding> {
        if self.encoding.is_some() || self.channel.is_some() || !encoding::can_hold_one(raster) {
            return self.encoding;
        }
        let Some(guess) = HeightEncoding::guess(raster) else {
            let varying = Channel::RGB.into_iter().filter(|&it| raster.varies(it));
            if !raster.is_nearly_grey() && varying.count() > 1 {
                let advice = "if its heights are spread over red, green and blue, state `encoding`";
                reading.warn(&self.path, advice);
            }
            return None;
        };
        let key = format!("`encoding = {:?}`", guess.name());
        let outcome = match self.height_range {
            Some(_) => format!("state {key} in place of `height_range`"),
            None => format!("assumed {key}; `channel` reads one of them alone"),
        };
        let message = format!("its heights look spread over red, green and blue: {outcome}");
        reading.warn(&self.path, message);
        self.height_range.is_none().then_some(guess)
    }

    /// The value of each cell, NaN where it is transparent, and what the file says of those values.
    fn values(
        &self,
        raster: &mut Raster,
        encoding: Option<HeightEncoding>,
        reading: &mut Reading,
    ) -> Result<(Vec<f32>, Band), Error> {
        let path = &self.path;
        let transparent = || raster.values(Channel::Alpha).map(|alpha| alpha == 0.0);
        let has_opacity = raster.has_alpha() && !raster.survey.alpha_is_data;
        let count = if has_opacity {
            transparent().filter(|&is| is).count()
        } else {
            0
        };
        // In an artist's picture, alpha may be anything.
        let is_map = raster.survey.placement.is_some() || encoding.is_some();
        let channel = match (encoding, self.channel) {
            (Some(_), _) => Channel::Red,
            (None, None) if is_map && count > 0 && raster.channels == 2 => Channel::Red,
            (None, chosen) => raster.main_channel(chosen, path, reading)?,
        };
        let index = raster.stored().iter().position(|&it| it == channel);
        let band = raster.survey.bands[index.unwrap_or(0)].clone();
        let mut values = match (encoding, raster.channels, &mut raster.samples) {
            (Some(encoding), ..) => encoding.decode(raster).in_file(path)?,
            (None, 1, Samples::F32(values)) => std::mem::take(values),
            _ => raster.values(channel).collect(),
        };
        if channel != Channel::Alpha && count > 0 {
            if is_map {
                missing::hide(
                    &mut values,
                    raster.values(Channel::Alpha).map(|alpha| alpha == 0.0),
                );
            } else if count < values.len() && self.channel.is_none() && self.no_data.is_none() {
                let advice = "if they have no data, `no_data` names their value";
                reading.warn(
                    path,
                    format!("read {count} transparent cells as heights: {advice}"),
                );
            }
        }
        Ok((values, band))
    }

    /// Says what is mended, and what looks as if it should be.
    fn review(&self, map: &Heightmap, reading: &mut Reading) {
        let path = &self.path;
        if let count @ 1.. = map.no_data_cells {
            let message = "filled from their neighbours; `no_data` names their value";
            reading.warn(path, format!("{count} cells have no data: {message}"));
        }
        // Floats with a range are how edited terrains are saved, and their cliffs are meant.
        let is_sculpted = map.sample_type.is_float() && self.height_range.is_some();
        if self.no_data.is_none()
            && !is_sculpted
            && let Some((value, count)) = missing::padding(&map.values, map.samples, map.range)
        {
            let advice = format!("if they have no data, state `no_data = {value}`");
            let message =
                format!("{count} cells of {value} end in cliffs, as padding does: {advice}");
            reading.warn(path, message);
        }
        if map.flip_rows && self.flip_rows.is_none() {
            reading.note(
                path,
                "the tags put south first: flipped; `flip_rows` overrides this",
            );
        }
        if map.has_terraces() && !self.smooth {
            let step = map.step.abs();
            let advice = "use a 16-bit file, or set `smooth = true`";
            let message = format!("8-bit heights make terraces in steps of {step:.3} m: {advice}");
            reading.warn(path, message);
        }
        if map.smooth && map.sample_type.is_float() {
            reading.warn(path, "`smooth` does nothing: floats have no terraces");
        }
    }
}

impl Heightmap {
    pub fn has_terraces(&self) -> bool {
        self.sample_type == SampleType::Unsigned(8) && self.range[0] < self.range[1]
    }

    pub fn height_range(&self) -> Option<[f64; 2]> {
        self.height_range
    }

    pub fn set_height_range(&mut self, range @ [low, high]: [f64; 2]) {
        self.height_range = Some(range);
        (self.step, self.zero) = ((high - low) / self.sample_type.full(), low);
    }

    /// Metres in one unit of a value.
    pub fn step(&self) -> f64 {
        self.step.abs()
    }

    /// The lowest and the highest ground.
    pub fn metres(&self) -> [f64; 2] {
        let [a, b] = (self.range).map(|value| self.zero + self.step * f64::from(value));
        [a.min(b), a.max(b)]
    }

    /// The mean rise from one sample to the next, in the file's units.
    pub fn mean_rise(&self) -> f64 {
        const MEASURED: usize = 513 * 513;
        let (values, width) = (&self.values, self.samples.x as usize);
        let rise = |i: usize| {
            let step = |by| values.get(i + by).map(|next| f64::from(next - values[i]));
            Some(step(1)?.hypot(step(width)?))
                .filter(|rise| !rise.is_nan() && i % width + 1 < width)
        };
        let indices = (0..values.len()).step_by((values.len() / MEASURED) | 1);
        let rises: Vec<f64> = indices.filter_map(rise).collect();
        rises.iter().sum::<f64>() / rises.len().max(1) as f64
    }

    pub fn into_heightfield(mut self) -> Result<Heightfield, trodden::Error> {
        if self.no_data_cells > 0 {
            repair::fill(&mut self.values, self.samples);
        }
        if self.smooth && !self.sample_type.is_float() {
            repair::smooth_terraces(&mut self.values, self.samples);
        }
        if self.flip_rows {
            flip_rows(&mut self.values, self.samples.x);
        }
        let (step, zero) = (self.step, self.zero);
        let to_metres = |value: &mut f32| *value = (zero + step * f64::from(*value)) as f32;
        self.values.par_iter_mut().for_each(to_metres);
        let heights = Grid::new(self.samples.x, self.samples.y, self.values)?;
        Heightfield::new(heights, self.size)
    }
}
