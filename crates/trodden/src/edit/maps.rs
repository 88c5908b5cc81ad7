//! Blend maps as one set of weights, and maps that are fine enough to paint on.

use glam::{DVec2, UVec2};

use super::weights::{Weights, moved, normalised, quantised};
use crate::grid::within;
use crate::{Error, Grid, Heightfield};

/// Metres between the samples of a map that is made for painting, within limits on their number.
const SPACING: f64 = 0.125;
pub(super) const WORKING_SIDES: [u32; 2] = [257, 2049];

/// The size of the largest of some maps, or if those have no detail, one for a terrain of `metres`.
pub(super) fn working_size(sizes: impl Iterator<Item = UVec2>, metres: DVec2) -> UVec2 {
    let largest = sizes.fold(UVec2::ONE, UVec2::max);
    let longer = ((metres.max_element() / SPACING) as u32).next_power_of_two() + 1;
    let fresh = metres / metres.max_element()
        * f64::from(longer.clamp(WORKING_SIDES[0], WORKING_SIDES[1]) - 1);
    if largest.min_element() > 2 {
        largest
    } else {
        largest.max(fresh.ceil().as_uvec2() + 1)
    }
}

/// The place of a sample on a map, from 0 to 1.
pub(super) fn uv_of(at: UVec2, size: UVec2) -> DVec2 {
    at.as_dvec2() / (size - 1).max(UVec2::ONE).as_dvec2()
}

/// Gives `layers` layers a channel each, on maps of one size.
pub(super) fn prepare(maps: &mut Vec<Grid<[u8; 4]>>, layers: usize, size: UVec2) {
    maps.resize(layers.div_ceil(4).max(maps.len()), Grid::uniform([0; 4]));
    maps.iter_mut().for_each(|map| *map = resampled(map, size));
}

/// What a map holds.
pub(super) trait Sample: bytemuck::Pod + PartialEq {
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
pub(super) fn resampled<T: Sample>(map: &Grid<T>, size: UVec2) -> Grid<T> {
    match map.size() {
        own if own == size => map.clone(),
        UVec2::ONE => Grid::from_fn(size, |_| map.get(0, 0)),
        _ => Grid::from_fn(size, |at| T::between(map, uv_of(at, size))),
    }
}

impl Heightfield {
    pub(super) fn resample(&mut self, size: UVec2) -> Result<(), Error> {
        if self.heights().size() != size {
            *self = Self::new(resampled(self.heights(), size), self.size())?;
        }
        Ok(())
    }
}

pub(super) fn read(maps: &[Grid<[u8; 4]>], layers: usize, at: UVec2) -> Weights {
    let mut weights = [0.0; _];
    let levels = maps.iter().flat_map(|map| map.get(at.x, at.y)).take(layers);
    weights
        .iter_mut()
        .zip(levels)
        .for_each(|(weight, level)| *weight = level.into());
    normalised(weights)
}

pub(super) fn write(maps: &mut [Grid<[u8; 4]>], at: UVec2, weights: Weights) {
    let levels = quantised(weights, 255.0).map(|level| level as u8);
    for (map, &levels) in maps.iter_mut().zip(levels.as_chunks().0) {
        if map.get(at.x, at.y) != levels {
            map.set(at, levels);
        }
    }
}

/// Moves the paint of `layers` layers to new ones. `is_in_place` if layers were only added or removed
/// at the end.
pub(super) fn rearrange(
    maps: &mut Vec<Grid<[u8; 4]>>,
    layers: usize,
    sources: &[Option<usize>],
    is_in_place: bool,
) {
    // A channel without a layer may hold anything, which a new layer must not inherit.
    let is_spare = |map: &Grid<[u8; 4]>| {
        map.samples()
            .iter()
            .all(|levels| levels[layers % 4..].iter().all(|&level| level == 0))
    };
    if is_in_place
        && sources.len() >= layers
        && maps.len() <= layers.div_ceil(4)
        && maps.get(layers / 4).is_none_or(is_spare)
    {
        return;
    }
    let size = maps.iter().map(Grid::size).fold(UVec2::ONE, UVec2::max);
    prepare(maps, layers, size);
    let mut levels = vec![Vec::new(); sources.len().div_ceil(4)];
    for at in within(UVec2::ZERO, size - 1) {
        let all = quantised(moved(read(maps, layers, at), sources), 255.0).map(|level| level as u8);
        levels
            .iter_mut()
            .zip(all.as_chunks::<4>().0)
            .for_each(|(map, &four)| map.push(four));
    }
    *maps = levels
        .into_iter()
        .map(|map| Grid::from_fn(size, |at| map[(at.y * size.x + at.x) as usize]))
        .collect();
}
