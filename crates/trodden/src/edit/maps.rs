//! Blend maps as one set of weights, and maps that are fine enough to paint on.

use glam::{DVec2, UVec2};

use super::weights::{Weights, moved, normalised, quantised};
use crate::error::check_range;
use crate::grid::within;
use crate::{Error, Grid, Heightfield, Material};

/// Metres between the samples of a map that is made for painting, within limits on their number.
const SPACING: f64 = 0.125;
pub(crate) const WORKING_SIDES: [u32; 2] = [257, 2049];

/// The size of the largest of some maps, or if those have no detail, one for a terrain of `metres`.
pub(super) fn working_size(sizes: impl Iterator<Item = UVec2>, metres: DVec2) -> UVec2 {
    let largest = sizes.fold(UVec2::ONE, UVec2::max);
    if largest.min_element() > 2 {
        largest
    } else {
        largest.max(fresh_size(metres))
    }
}

/// That of a map that is made for painting on a terrain of `metres`.
pub(crate) fn fresh_size(metres: DVec2) -> UVec2 {
    let longer = ((metres.max_element() / SPACING) as u32).next_power_of_two() + 1;
    let last = longer.clamp(WORKING_SIDES[0], WORKING_SIDES[1]) - 1;
    (metres / metres.max_element() * f64::from(last))
        .ceil()
        .as_uvec2()
        + 1
}

/// The place of a sample on a map, from 0 to 1.
pub(crate) fn uv_of(at: UVec2, size: UVec2) -> DVec2 {
    at.as_dvec2() / (size - 1).max(UVec2::ONE).as_dvec2()
}

/// Gives `layers` layers a channel each, on maps of one size.
pub(super) fn prepare(maps: &mut Vec<Grid<[u8; 4]>>, layers: usize, size: UVec2) {
    maps.resize(layers.div_ceil(4).max(maps.len()), Grid::uniform([0; 4]));
    maps.iter_mut().for_each(|map| *map = resampled(map, size));
}

/// What a map holds.
pub(crate) trait Sample: bytemuck::Pod + PartialEq {
    /// Its value at a place from 0 to 1.
    fn between(map: &Grid<Self>, uv: DVec2) -> Self;
}

impl Sample for f32 {
    fn between(map: &Grid<Self>, uv: DVec2) -> Self {
        map.interpolate(uv, f64::from) as f32
    }
}

impl Sample for u8 {
    fn between(map: &Grid<Self>, uv: DVec2) -> Self {
        (map.interpolate(uv, f64::from) + 0.5) as u8
    }
}

impl Sample for [u8; 4] {
    fn between(map: &Grid<Self>, uv: DVec2) -> Self {
        std::array::from_fn(|channel| {
            (map.interpolate(uv, |sample| sample[channel].into()) + 0.5) as u8
        })
    }
}

/// A map at another size. Peers do this each for themselves, to the same bits.
pub(crate) fn resampled<T: Sample>(map: &Grid<T>, size: UVec2) -> Grid<T> {
    match map.size() {
        own if own == size => map.clone(),
        UVec2::ONE => Grid::from_fn(size, |_| map.get(0, 0)),
        _ => Grid::from_fn(size, |at| T::between(map, uv_of(at, size))),
    }
}

impl Heightfield {
    /// The same ground with so many columns and rows of samples.
    pub fn resampled(&self, size: UVec2) -> Result<Self, Error> {
        for side in size.to_array() {
            check_range("the resolution", side, 1..=Grid::<f32>::MAX_SIDE)?;
        }
        match self.heights().size() == size {
            true => Ok(self.clone()),
            false => Self::new(resampled(self.heights(), size), self.size()),
        }
    }

    pub(super) fn resample(&mut self, size: UVec2) -> Result<(), Error> {
        self.resampled(size).map(|new| *self = new)
    }
}

/// The weights at a sample. They sum to 1, or if they lie over rules to 1 at the most.
pub(super) fn read(maps: &[Grid<[u8; 4]>], layers: usize, at: UVec2, is_ruled: bool) -> Weights {
    let mut weights = [0.0; _];
    let levels = maps.iter().flat_map(|map| map.get(at.x, at.y)).take(layers);
    weights
        .iter_mut()
        .zip(levels)
        .for_each(|(weight, level)| *weight = level.into());
    match is_ruled && weights.iter().sum::<f32>() < 255.0 {
        true => weights.map(|level| level / 255.0),
        false => normalised(weights),
    }
}

fn levels(weights: Weights, is_ruled: bool) -> [u8; Material::MAX_LAYERS] {
    let sum = if is_ruled {
        weights.iter().sum::<f32>().min(1.0)
    } else {
        1.0
    };
    quantised(weights, (255.0 * sum).round()).map(|level| level as u8)
}

pub(super) fn write(maps: &mut [Grid<[u8; 4]>], at: UVec2, weights: Weights, is_ruled: bool) {
    for (map, &levels) in maps.iter_mut().zip(levels(weights, is_ruled).as_chunks().0) {
        if map.get(at.x, at.y) != levels {
            map.set(at, levels);
        }
    }
}

/// Adds to each sample that a dab has `reached`, or else takes from it.
pub(super) fn paint_mask(
    mask: &mut Grid<u8>,
    reached: impl IntoIterator<Item = (UVec2, f32)>,
    adds: bool,
) {
    let levels = if adds { 255.0 } else { -255.0 };
    for (at, amount) in reached {
        mask.set(
            at,
            (f32::from(mask.get(at.x, at.y)) + amount * levels + 0.5) as u8,
        );
    }
}

/// Moves the paint of `layers` layers to new ones. `is_in_place` if layers were only added or removed
/// at the end.
///
/// Without rules the first layer stands for what is unpainted. So it gives way when they come, and
/// takes what they had when they go.
pub(super) fn rearrange(
    maps: &mut Vec<Grid<[u8; 4]>>,
    layers: usize,
    sources: &[Option<usize>],
    is_in_place: bool,
    [was_ruled, is_ruled]: [bool; 2],
) {
    // A channel without a layer may hold anything, which a new layer must not inherit.
    let is_spare = |map: &Grid<[u8; 4]>| {
        map.samples()
            .iter()
            .all(|levels| levels[layers % 4..].iter().all(|&level| level == 0))
    };
    if is_in_place
        && (was_ruled == is_ruled || maps.is_empty())
        && sources.len() >= layers
        && maps.len() <= layers.div_ceil(4)
        && maps.get(layers / 4).is_none_or(is_spare)
    {
        return;
    }
    let size = maps.iter().map(Grid::size).fold(UVec2::ONE, UVec2::max);
    prepare(maps, layers, size);
    let mut samples = vec![Vec::new(); sources.len().div_ceil(4)];
    for at in within(UVec2::ZERO, size - 1) {
        let mut weights = read(maps, layers, at, was_ruled);
        if is_ruled && !was_ruled {
            weights[0] = 0.0;
        }
        weights = moved(weights, sources);
        if was_ruled && !is_ruled {
            weights[0] += (1.0 - weights.iter().sum::<f32>()).max(0.0);
        }
        let all = levels(weights, is_ruled);
        samples
            .iter_mut()
            .zip(all.as_chunks::<4>().0)
            .for_each(|(map, &four)| map.push(four));
    }
    *maps = samples
        .into_iter()
        .map(|map| Grid::from_fn(size, |at| map[(at.y * size.x + at.x) as usize]))
        .collect();
}
