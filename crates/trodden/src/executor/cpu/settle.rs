//! Lets soil flow between neighbours.
//!
//! Nothing can flow between two cells where nothing flowed before, unless one of them has changed.
//! So only the rows next to restless ones are computed, and the result is still exact.

// Loops that index several arrays alike are the ones that the compiler vectorises best.
#![allow(clippy::needless_range_loop)]

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::runs::{Plane, by_soil, cells_of, interpolate, rows_of};
use super::{LEAST_TILES, Work};
use crate::TILE_SIDE;
use crate::cell::TILE_AREA;
use crate::executor::rule::{self, CLEAR, EXCHANGES, NEIGHBOURS, Soils};
use crate::executor::{Job, Lattice, Settling, Slot};

/// A row with a cell of each neighbour, padded to whole vectors.
const WIDE: usize = TILE_SIDE + 8;

#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub struct Grains {
    cells: Plane<u32>,
    /// A bit for each row in which soil has flowed, or may.
    restless_rows: u32,
    /// The rows in which `cells` differs from the other buffer.
    written_rows: u32,
    has_flowed: bool,
}

/// A row of grains, taken apart.
#[derive(Clone, Copy, Zeroable)]
struct Row {
    /// A wall is higher than anything, and has nothing to spare.
    level: [i32; WIDE],
    spare: [i32; WIDE],
    rate: [i32; WIDE],
    talus: [[i32; WIDE]; 2],
}

pub fn settle(
    job: &Job,
    slots: &[Slot],
    works: &mut [Work],
    [before, after]: &mut [Vec<Grains>; 2],
) {
    let is_restless = |&tile: &u32| {
        works
            .get(tile as usize)
            .is_some_and(|work| work.restless_rows != 0)
    };
    let mut active: Vec<Settling> = job
        .settling
        .iter()
        .filter(|s| s.around.iter().any(is_restless))
        .copied()
        .collect();
    let tiles: Vec<usize> = active.iter().map(Settling::tile).collect();
    // The others are walls, since nothing flows across the borders with them.
    let mut places = vec![Settling::WALL; works.len()];
    (tiles.iter().zip(0..)).for_each(|(&tile, place)| places[tile] = place);
    for settling in &mut active {
        settling.around = settling
            .around
            .map(|tile| places.get(tile as usize).copied().unwrap_or(Settling::WALL));
    }

    let level = Level::new();
    before.resize(active.len(), Zeroable::zeroed());
    after.resize(active.len(), Zeroable::zeroed());
    (before
        .par_iter_mut()
        .zip(&tiles)
        .with_min_len(4 * LEAST_TILES))
    .for_each(|(grains, &tile)| {
        let lattice = &slots[job.tiles[tile].slot as usize].lattice;
        dispatch!(level, _ => grains.fill(&works[tile], lattice));
    });
    for _ in 0..EXCHANGES {
        (after
            .par_iter_mut()
            .zip(&active)
            .with_min_len(2 * LEAST_TILES))
        .for_each(|(grains, settling)| {
            dispatch!(level, _ => grains.exchange(&job.soils, before, settling));
        });
        std::mem::swap(before, after);
    }
    (works
        .par_iter_mut()
        .zip(places)
        .with_min_len(8 * LEAST_TILES))
    .for_each(|(work, place)| {
        if let Some(grains) = before.get(place as usize) {
            dispatch!(level, _ => grains.store(work));
        }
    });
}

impl Grains {
    #[inline(always)]
    fn fill(&mut self, work: &Work, lattice: &Lattice) {
        let (mut depth, mut soil) = ([0; TILE_AREA], [0; TILE_AREA]);
        interpolate(lattice, 0..TILE_SIDE, rule::node_depth, &mut depth);
        by_soil(lattice, 0..TILE_SIDE, |soil| soil as i32, &mut soil);
        let cells = &work.cells[..TILE_AREA];
        for i in 0..TILE_AREA {
            self.cells[i] = rule::grain(cells[i], depth[i], soil[i] as usize, false);
        }
        for i in cells_of(rows_of(work.pressed_rows)) {
            self.cells[i] = if work.held[i] == 0 { self.cells[i] } else { 0 };
        }
        (self.restless_rows, self.written_rows, self.has_flowed) = (work.restless_rows, !0, false);
    }

    #[inline(always)]
    fn store(&self, work: &mut Work) {
        work.restless_rows = self.restless_rows;
        if self.has_flowed {
            work.has_changed = true;
            for (cell, &grain) in work.cells.iter_mut().zip(&self.cells) {
                *cell = if grain == 0 {
                    *cell
                } else {
                    rule::moved(*cell, rule::grain_offset(grain))
                };
            }
        }
    }

    #[inline(always)]
    fn exchange(&mut self, soils: &Soils, before: &[Grains], settling: &Settling) {
        let around = settling.around.map(|place| before.get(place as usize));
        let own = &before[settling.tile()];
        let stale = cells_of(rows_of(own.written_rows));
        self.cells[stale.clone()].copy_from_slice(&own.cells[stale]);

        let band = |band: usize| {
            around[3 * band..][..3]
                .iter()
                .flatten()
                .fold(0, |rows, tile| rows | tile.restless_rows)
        };
        let rows = rows_of(band(0) >> 31 | band(1) << 1 | band(1) | band(1) >> 1 | band(2) << 31);
        let mut restless = 0;
        if !rows.is_empty() {
            let mut window: [Row; 3] = Zeroable::zeroed();
            // Rows are counted from the first of the band above.
            for row in rows.start + TILE_SIDE - 1..=rows.end + TILE_SIDE {
                window[row % 3].fill(soils, &around[row / TILE_SIDE * 3..][..3], row % TILE_SIDE);
                if row > rows.start + TILE_SIDE {
                    let middle = row - 1 - TILE_SIDE;
                    let three = [
                        &window[(row + 1) % 3],
                        &window[(row + 2) % 3],
                        &window[row % 3],
                    ];
                    restless |=
                        u32::from(flow_row(three, &mut self.cells.as_chunks_mut().0[middle]))
                            << middle;
                }
            }
        }
        (self.restless_rows, self.written_rows) = (restless, restless);
        self.has_flowed = own.has_flowed || restless != 0;
    }
}

impl Row {
    #[inline(always)]
    fn fill(&mut self, soils: &Soils, tiles: &[Option<&Grains>], row: usize) {
        let mut grains = [0; WIDE];
        let first = row * TILE_SIDE;
        grains[0] = tiles[0].map_or(0, |tile| tile.cells[first + TILE_SIDE - 1]);
        if let Some(tile) = tiles[1] {
            grains[1..=TILE_SIDE].copy_from_slice(&tile.cells[first..][..TILE_SIDE]);
        }
        grains[TILE_SIDE + 1] = tiles[2].map_or(0, |tile| tile.cells[first]);
        let mut soil_bits = 0;
        for i in 0..WIDE {
            let offset = rule::grain_offset(grains[i]);
            self.level[i] = if grains[i] == 0 { CLEAR } else { offset };
            self.spare[i] = rule::grain_spare(grains[i], offset);
            soil_bits |= rule::grain_soil(grains[i]);
        }
        (self.rate, self.talus) = (
            [soils[0].rate; WIDE],
            soils[0].talus.map(|talus| [talus; WIDE]),
        );
        for (index, soil) in soils.iter().enumerate().take(soil_bits + 1).skip(1) {
            for i in 0..WIDE {
                let pick = |new: i32, old: i32| {
                    if rule::grain_soil(grains[i]) == index {
                        new
                    } else {
                        old
                    }
                };
                self.rate[i] = pick(soil.rate, self.rate[i]);
                self.talus[0][i] = pick(soil.talus[0], self.talus[0][i]);
                self.talus[1][i] = pick(soil.talus[1], self.talus[1][i]);
            }
        }
    }

    #[inline(always)]
    fn flow(&self, from: usize, to_level: i32, corner: usize) -> i32 {
        rule::flow(
            self.level[from] - to_level - self.talus[corner][from],
            self.rate[from],
            self.spare[from],
        )
    }
}

/// Updates the middle row, and returns whether anything flowed.
#[inline(always)]
fn flow_row(rows: [&Row; 3], grains: &mut [u32; TILE_SIDE]) -> bool {
    let (mut gain, mut any) = ([0; TILE_SIDE], 0);
    for (index, (across, down)) in NEIGHBOURS.into_iter().enumerate() {
        let (own, other, corner) = (rows[1], rows[(1 + down) as usize], index / 4 % 2);
        let shift = ((1 + across) as usize).min(2);
        for i in 0..TILE_SIDE {
            let inflow = other.flow(i + shift, own.level[i + 1], corner);
            let outflow = own.flow(i + 1, other.level[i + shift], corner);
            gain[i] += inflow - outflow;
            any |= inflow | outflow;
        }
    }
    for i in 0..TILE_SIDE {
        grains[i] = grains[i] & !0xffff | grains[i].wrapping_add(gain[i] as u32) & 0xffff;
    }
    any != 0
}
