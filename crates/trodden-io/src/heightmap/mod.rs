//! Heightmaps: from a file's numbers to metres.

mod file;
mod raw;
mod repair;
mod sidecar;

use std::path::Path;

use glam::{DVec2, UVec2};
use rayon::prelude::*;
use trodden::{Grid, Heightfield};

pub(crate) use self::file::{ByteOrder, HeightmapFile, RawFormat};
pub(crate) use self::raw::EXTENSIONS as RAW_EXTENSIONS;
pub(crate) use self::sidecar::Sidecar;
use crate::Error;
use crate::error::InFile;
use crate::raster::{Raster, SampleType, Samples, Survey, flip_rows, read_raster};
use crate::reading::{Reading, extension};

/// Metres. No ground on Earth is higher, so an unsigned file that goes past it is not in metres.
const HIGHEST_GROUND: f32 = 9000.0;
/// The height of a file's full range, as a share of the terrain's longer side, where nothing says.
const DEFAULT_RELIEF: f64 = 0.125;

/// A heightmap in the file's own units and order.
pub(crate) struct Heightmap {
    pub samples: UVec2,
    pub sample_type: SampleType,
    /// NaN where there is no data.
    pub values: Vec<f32>,
    pub range: [f32; 2],
    pub no_data_cells: usize,
    /// Metres between the corner samples.
    pub size: DVec2,
    /// The heights of 0 and of the type's full value. None for a file in metres.
    pub height_range: Option<[f64; 2]>,
    /// Whether its size is known, and not assumed.
    pub is_surveyed: bool,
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

    pub fn is_raw(&self) -> bool {
        RAW_EXTENSIONS.contains(&extension(&self.path).as_str())
    }

    pub fn read(&self, reading: &mut Reading) -> Result<Heightmap, Error> {
        let file = Sidecar::complete(self, reading);
        let raster = if file.is_raw() {
            raw::decode(&file, reading).in_file(&file.path)?
        } else {
            read_raster(&file.path, reading.progress)?
        };
        file.interpret(raster, reading)
    }

    /// As [`read`](Self::read), for a picture that is already decoded.
    pub fn read_from(&self, raster: Raster, reading: &mut Reading) -> Result<Heightmap, Error> {
        Sidecar::complete(self, reading).interpret(raster, reading)
    }

    fn interpret(&self, raster: Raster, reading: &mut Reading) -> Result<Heightmap, Error> {
        let path = &self.path;
        let channel = raster.main_channel(self.channel, path, reading)?;
        let (samples, sample_type, survey) = (raster.size, raster.sample_type, raster.survey);
        let mut values = match raster.samples {
            Samples::F32(values) if raster.channels == 1 => values,
            _ => raster.values(channel).collect(),
        };
        let no_data = self.no_data.or(survey.no_data);
        let (range, no_data_cells) = mark_no_data(&mut values, no_data, sample_type);
        if no_data_cells == values.len() {
            return Err(Error::file(path, "no cell has data"));
        }
        if no_data_cells > 0 {
            let message = "filled from their neighbours; `no_data` names their value";
            reading.warn(
                path,
                format!("{no_data_cells} cells have no data: {message}"),
            );
        }
        let mut map = Heightmap {
            samples,
            sample_type,
            values,
            range,
            no_data_cells,
            size: self
                .size
                .unwrap_or_else(|| assume_size(samples, survey, path, reading)),
            height_range: self.height_range,
            is_surveyed: self.size.or(survey.size).is_some(),
            flip_rows: self.flip_rows.unwrap_or(survey.south_first),
            smooth: self.smooth,
        };
        if map.height_range.is_none() {
            map.height_range = map.assume_range(survey, path, reading);
        }
        if map.flip_rows && self.flip_rows.is_none() {
            reading.note(
                path,
                "the tags put south first: flipped; `flip_rows` overrides this",
            );
        }
        if map.has_terraces() && !self.smooth {
            let step = map.scale().0.abs();
            let advice = "use a 16-bit file, or set `smooth = true`";
            let message = format!("8-bit heights make terraces in steps of {step:.3} m: {advice}");
            reading.warn(path, message);
        }
        if map.smooth && sample_type.is_float() {
            reading.warn(path, "`smooth` does nothing: floats have no terraces");
        }
        Ok(map)
    }
}

fn assume_size(samples: UVec2, survey: Survey, path: &Path, reading: &mut Reading) -> DVec2 {
    let (size, reason) = match survey.size {
        Some(size) => (size, "by its place on Earth"),
        None => ((samples - 1).max(UVec2::ONE).as_dvec2(), "at 1 m a sample"),
    };
    let message = format!(
        "{:.1} x {:.1} m {reason}; `size` overrides this",
        size.x, size.y
    );
    reading.note(path, message);
    size
}

/// Replaces no-data by NaN. Returns the range of the rest, and how many cells were replaced.
fn mark_no_data(values: &mut [f32], tag: Option<f32>, of: SampleType) -> ([f32; 2], usize) {
    let is_missing = |value: f32| {
        // Without a tag, the values that elevation models conventionally use.
        let is_marked = tag.map_or(value <= -32767.0 || value == -9999.0, |tag| value == tag);
        is_marked || value.is_nan() || (of.is_float() && value.abs() > 1.0e9)
    };
    let nothing = ([f32::MAX, f32::MIN], 0);
    let mark = |chunk: &mut [f32]| {
        let ([mut low, mut high], mut missing) = nothing;
        for value in chunk {
            if is_missing(*value) {
                (*value, missing) = (f32::NAN, missing + 1);
            } else {
                (low, high) = (low.min(*value), high.max(*value));
            }
        }
        ([low, high], missing)
    };
    values.par_chunks_mut(1 << 16).map(mark).reduce(
        || nothing,
        |(a, m), (b, n)| ([a[0].min(b[0]), a[1].max(b[1])], m + n),
    )
}

impl Heightmap {
    fn assume_range(&self, survey: Survey, path: &Path, reading: &mut Reading) -> Option<[f64; 2]> {
        let [low, high] = self.range;
        let is_in_shares = match self.sample_type {
            SampleType::Unsigned(_) => high > HIGHEST_GROUND,
            SampleType::Signed(_) => false,
            // Filters and erosion overshoot 0 to 1 a little.
            SampleType::Float(_) => low < high && low >= -1.1 && high <= 1.1,
        };
        if is_in_shares && survey.unit.is_none() {
            let top = (self.size.max_element() * DEFAULT_RELIEF).ceil();
            let message = format!(
                "values from {low} to {high} are not metres: assumed `height_range = [0, {top}]`"
            );
            reading.warn(path, message);
            return Some([0.0, top]);
        }
        let unit = survey.unit.filter(|&unit| unit != 1.0);
        let name = if unit.is_some() { "feet" } else { "metres" };
        reading.note(
            path,
            format!("heights are in {name}; `height_range` overrides this"),
        );
        unit.map(|unit| [0.0, unit * self.sample_type.full()])
    }

    pub fn has_terraces(&self) -> bool {
        self.sample_type == SampleType::Unsigned(8) && self.range[0] < self.range[1]
    }

    /// Metres in one unit of a value, and the height of 0.
    fn scale(&self) -> (f64, f64) {
        let full = self.sample_type.full();
        (self.height_range).map_or((1.0, 0.0), |[low, high]| ((high - low) / full, low))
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
        let (step, low) = self.scale();
        let to_metres = |value: &mut f32| *value = (low + step * f64::from(*value)) as f32;
        self.values.par_iter_mut().for_each(to_metres);
        let heights = Grid::new(self.samples.x, self.samples.y, self.values)?;
        Heightfield::new(heights, self.size)
    }
}
