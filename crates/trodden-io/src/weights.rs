//! Blend maps and masks.

use std::path::{Path, PathBuf};

use glam::{UVec2, Vec2};
use rayon::prelude::*;
use trodden::Grid;

use crate::Error;
use crate::error::InFile;
use crate::raster::{Channel, Raster, flip_rows, level, read_raster};
use crate::reading::Reading;

/// A picture, and what its user says of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct MapFile {
    pub path: PathBuf,
    /// The one channel to read.
    pub channel: Option<Channel>,
    /// Swaps black and white in that one channel.
    pub invert: bool,
    pub flip_rows: bool,
    /// Whether a blend map's alpha is the weight of a fourth layer.
    pub alpha: Option<bool>,
}

impl MapFile {
    pub fn new(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            ..Self::default()
        }
    }

    pub fn read_mask(&self, reading: &mut Reading) -> Result<Grid<u8>, Error> {
        self.mask(&read_raster(&self.path, reading)?, reading)
    }

    pub fn mask(&self, raster: &Raster, reading: &mut Reading) -> Result<Grid<u8>, Error> {
        let mut levels = raster.levels(raster.main_channel(self.channel, &self.path, reading)?);
        if self.invert {
            levels.iter_mut().for_each(|level| *level = !*level);
        }
        self.grid(raster.size, levels)
    }

    /// The weights of four layers.
    pub fn weights(&self, raster: &Raster, reading: &mut Reading) -> Result<Grid<[u8; 4]>, Error> {
        if self.alpha == Some(true) {
            raster.check(Channel::Alpha).in_file(&self.path)?;
        }
        let full = raster.sample_type.full() as f32;
        let read = |pixel| Channel::RGBA.map(|channel| level(raster.value(pixel, channel) / full));
        let mut weights: Vec<[u8; 4]> = (0..raster.pixels()).into_par_iter().map(read).collect();
        let has_fourth =
            raster.has_alpha() && self.alpha.unwrap_or_else(|| alpha_is_weight(&weights));
        if !has_fourth {
            weights.par_iter_mut().for_each(|weights| weights[3] = 0);
        }
        if raster.has_alpha() && !has_fourth && self.alpha.is_none() {
            let message =
                "alpha is full everywhere, so it is no layer; `alpha = true` makes it one";
            reading.note(&self.path, message);
        }
        // Rounding four weights leaves their sum within two levels.
        let is_off =
            |weights: &[u8; 4]| weights.map(u32::from).iter().sum::<u32>().abs_diff(255) > 2;
        if weights.par_iter().any(is_off) {
            let message = "the weights do not sum to 1: they are normalised with those of any other \
                           maps, and the first layer shows where all are 0";
            reading.note(&self.path, message);
        }
        self.grid(raster.size, weights)
    }

    fn grid<T: Copy>(&self, size: UVec2, mut samples: Vec<T>) -> Result<Grid<T>, Error> {
        if self.flip_rows {
            flip_rows(&mut samples, size.x);
        }
        Grid::new(size.x, size.y, samples).in_file(&self.path)
    }
}

/// An alpha that is full everywhere only says "opaque", unless nothing else is painted at all.
fn alpha_is_weight(weights: &[[u8; 4]]) -> bool {
    weights.iter().any(|weights| weights[3] < u8::MAX)
        || weights.iter().all(|weights| weights[..3] == [0; 3])
}

/// The maps that paint a number of `layers`, four to a map, from colour files that hold four each
/// or from grey files that hold one each.
pub(crate) fn read_blend_maps(
    files: &[MapFile],
    layers: usize,
    reading: &mut Reading,
) -> Result<Vec<Grid<[u8; 4]>>, Error> {
    let rasters: Vec<_> = files
        .par_iter()
        .map(|file| read_raster(&file.path, reading))
        .collect();
    let rasters = rasters.into_iter().collect::<Result<Vec<_>, _>>()?;
    let maps = || files.iter().zip(&rasters);

    // Grey saved as RGB could also be three equal weights. The number of files tells which.
    let too_many_for_color = files.len() > layers.div_ceil(4);
    let is_grey = |(file, raster): &(&MapFile, &Raster)| {
        let is_stated = file.channel.is_some() || file.invert;
        is_stated || !raster.has_color() || (too_many_for_color && raster.is_nearly_grey())
    };
    let Some((grey, _)) = maps().find(is_grey) else {
        let mut grids = Vec::new();
        for (index, (file, raster)) in maps().enumerate() {
            let grid = file.weights(raster, reading)?;
            let with_layer = layers.saturating_sub(4 * index);
            for channel in Channel::RGBA.into_iter().skip(with_layer) {
                if grid
                    .samples()
                    .par_iter()
                    .any(|weights| weights[channel as usize] > 0)
                {
                    let message = "is painted, but the scene has no layer for it";
                    reading.warn(&file.path, format!("{} {message}", channel.name()));
                }
            }
            grids.push(grid);
        }
        grids.truncate(layers.div_ceil(4));
        return Ok(grids);
    };
    if let Some((color, _)) = maps().find(|map| !is_grey(map)) {
        let cause = format!(
            "a grey map among colour ones such as {}: expected all of one kind, or a `channel` for \
             each colour map",
            color.path.display()
        );
        return Err(Error::file(&grey.path, cause));
    }
    if !(layers - 1..=layers).contains(&files.len()) {
        let cause = format!(
            "{} grey maps for {layers} layers: expected one for each layer, or for each but the first",
            files.len()
        );
        return Err(Error::file(&grey.path, cause));
    }
    let masks = maps().map(|(file, raster)| file.mask(raster, reading));
    let masks = masks.collect::<Result<Vec<_>, _>>()?;
    let message = if masks.len() == layers {
        "each grey map paints one layer"
    } else {
        "each grey map paints one layer after the first, which takes what they leave"
    };
    reading.note(&grey.path, message);
    Ok(pack(&masks, layers)?)
}

/// Packs masks four to a map, at the size of the largest. If there is one too few, the first layer
/// takes what the others leave.
fn pack(masks: &[Grid<u8>], layers: usize) -> Result<Vec<Grid<[u8; 4]>>, trodden::Error> {
    let size = masks.iter().map(Grid::size).fold(UVec2::ONE, UVec2::max);
    let weight = |layer: usize, at: UVec2| match (layer + masks.len()).checked_sub(layers) {
        Some(index) => masks.get(index).map_or(0, |mask| resample(mask, at, size)),
        None => (masks.iter()).fold(u8::MAX, |left, mask| {
            left.saturating_sub(resample(mask, at, size))
        }),
    };
    let map = |first: usize| {
        let weights =
            |i: u32| std::array::from_fn(|k| weight(first + k, UVec2::new(i % size.x, i / size.x)));
        Grid::new(
            size.x,
            size.y,
            (0..size.x * size.y).into_par_iter().map(weights).collect(),
        )
    };
    (0..layers).step_by(4).map(map).collect()
}

/// A sample of `mask` stretched, corner to corner, to `size`.
fn resample(mask: &Grid<u8>, at: UVec2, size: UVec2) -> u8 {
    if mask.size() == size {
        return mask.get(at.x, at.y);
    }
    let at = (at * (mask.size() - 1)).as_vec2() / (size - 1).max(UVec2::ONE).as_vec2();
    let (UVec2 { x, y }, t) = (at.as_uvec2(), at.fract());
    let row = |y| Vec2::new(mask.get(x, y).into(), mask.get(x + 1, y).into());
    (row(y).lerp(row(y + 1), t.y).dot(Vec2::new(1.0 - t.x, t.x)) + 0.5) as u8
}
