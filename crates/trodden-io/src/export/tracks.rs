//! Reads a ground's tracks, and spends no time where it has none.

use std::collections::HashSet;

use glam::{DVec2, IVec2, UVec2};
use rayon::prelude::*;
use trodden::{Ground, Probe};

use super::lattice::Texels;
use crate::raster::level;

/// The most probes along a side of a texel. What falls between them is far less than a level of it.
const MOST_PROBES: f64 = 64.0;

pub(super) struct Tracks<'a> {
    ground: &'a Ground,
    tiles: HashSet<IVec2>,
    /// Metres beyond a tile that its cells are blended into.
    margin: f64,
}

impl<'a> Tracks<'a> {
    pub fn new(ground: &'a Ground) -> Self {
        Self {
            ground,
            tiles: ground.tiles().into_iter().collect(),
            margin: ground.settings().cell_size,
        }
    }

    /// None where the ground is undisturbed.
    pub fn probe(&self, at: DVec2) -> Option<Probe<'a>> {
        let tile = |at: DVec2| (at / self.ground.tile_size()).floor().as_ivec2();
        let (low, high) = (tile(at - self.margin), tile(at + self.margin));
        let has_row = |z| (low.x..=high.x).any(|x| self.tiles.contains(&IVec2::new(x, z)));
        // Rounding can put a point of the border just outside it.
        let [min, max] = self.ground.surface().extent();
        (low.y..=high.y)
            .any(has_row)
            .then(|| self.ground.probe(at.clamp(min, max)))?
    }

    /// How much of each texel is trodden, from 0 to 255.
    pub fn marks(&self, texels: Texels) -> Vec<u8> {
        let mut marks = vec![0; texels.centers().len()];
        let (side, width) = (self.ground.tile_size(), texels.count.x as usize);
        for corner in self.tiles.iter().map(|tile| tile.as_dvec2() * side) {
            let [low, high] =
                [corner - self.margin, corner + side + self.margin].map(|at| texels.nearest(at));
            for row in marks
                .chunks_mut(width)
                .take(high.y as usize + 1)
                .skip(low.y as usize)
            {
                row[low.x as usize..=high.x as usize].fill(u8::MAX);
            }
        }
        // Only the texels that a tile has just reached are worth probing.
        let reached = marks
            .par_iter_mut()
            .enumerate()
            .filter(|(_, mark)| **mark > 0);
        reached.for_each(|(i, mark)| {
            let texel = DVec2::new((i % width) as f64, (i / width) as f64);
            *mark = level(self.mean_trail(texels.min + texel * texels.size, texels.size));
        });
        marks
    }

    fn mean_trail(&self, min: DVec2, size: DVec2) -> f32 {
        let cells = (size / self.ground.settings().cell_size).round();
        let probes = cells.clamp(DVec2::ONE, DVec2::splat(MOST_PROBES));
        let UVec2 {
            x: columns,
            y: rows,
        } = probes.as_uvec2();
        let place =
            |i| min + (UVec2::new(i % columns, i / columns).as_dvec2() + 0.5) / probes * size;
        let trails = (0..columns * rows).filter_map(|i| Some(self.probe(place(i))?.trail));
        trails.sum::<f32>() / (columns * rows) as f32
    }
}
