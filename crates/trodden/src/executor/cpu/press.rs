//! Brushes, presses and rims, for one tile.

// Loops that index several arrays alike are the ones that the compiler vectorises best.
#![allow(clippy::needless_range_loop)]

use std::sync::atomic::Ordering::Relaxed;

use super::runs::{
    Plane, RUN, Span, bits_of, by_soil, cells_of, interpolate, rows_of, run, run_mut,
};
use super::{Rim, Work};
use crate::TILE_SIDE;
use crate::cell::TILE_AREA;
use crate::executor::rule::{self, CLEAR};
use crate::executor::{Job, JobTile, Lattice, Piece};

#[derive(bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Scratch {
    /// For the cells of a piece's span, one run after another.
    x: Plane,
    z: Plane,
    sink: Plane,
    imprint: Plane,
    weight: Plane,
    /// For the cells of the tile.
    sinks: Plane,
    lowest: Plane,
    key: Plane<u32>,
    winner: Plane<u32>,
    depth: Plane,
    soil: Plane,
    spilled: Plane,
    room: Plane,
}

impl Scratch {
    pub fn new() -> Box<Self> {
        bytemuck::zeroed_box()
    }

    #[inline(always)]
    pub fn press(
        &mut self,
        job: &Job,
        tile: &JobTile,
        lattice: &Lattice,
        work: &mut Work,
        rims: &[Rim],
    ) {
        let pieces = || {
            job.list(tile)
                .iter()
                .map(|&index| (index, &job.pieces[index as usize]))
        };
        work.weights.clear();
        work.ends.clear();
        work.pressed_rows = pieces().fold(0, |rows, (_, piece)| {
            rows | bits_of(&Span::new(piece, tile).rows)
        });
        if work.pressed_rows == 0 {
            return;
        }
        let cells = cells_of(rows_of(work.pressed_rows));
        work.held[cells.clone()].fill(0);
        if pieces().any(|(_, piece)| piece.kind == Piece::BRUSH) {
            self.brush(job, tile, lattice, work);
        }
        self.lowest[cells].fill(CLEAR << 8);
        for (index, piece) in pieces() {
            if piece.kind != Piece::BRUSH {
                let span = self.gather(job, piece, tile, lattice);
                match piece.kind {
                    Piece::FLAT => self.shape::<{ Piece::FLAT }>(piece, &job.atlas, &span),
                    Piece::ROUND => self.shape::<{ Piece::ROUND }>(piece, &job.atlas, &span),
                    Piece::WHEEL => self.shape::<{ Piece::WHEEL }>(piece, &job.atlas, &span),
                    Piece::SOLID => self.shape::<{ Piece::SOLID }>(piece, &job.atlas, &span),
                    _ => self.shape::<{ Piece::PICTURE }>(piece, &job.atlas, &span),
                }
                self.compete(index, piece.key, &span);
                work.weights.extend(
                    self.weight[..span.cells()]
                        .iter()
                        .map(|&weight| weight as u8),
                );
            }
            work.ends.push(work.weights.len());
        }
        self.lower(job, lattice, work);
        let mut start = 0;
        for ((index, piece), &end) in pieces().zip(&work.ends) {
            if end > start {
                self.total(
                    index,
                    &Span::new(piece, tile),
                    &mut work.weights[start..end],
                    &rims[index as usize],
                );
            }
            start = end;
        }
    }

    /// Lines up the places of a piece's cells, and how far it sinks at each.
    #[inline(always)]
    fn gather(&mut self, job: &Job, piece: &Piece, tile: &JobTile, lattice: &Lattice) -> Span {
        let span = Span::new(piece, tile);
        interpolate(
            lattice,
            span.rows.clone(),
            |node| rule::node_sink(piece, &job.soils, node),
            &mut self.sinks,
        );
        let [x, z] = [0, 1].map(|axis| tile.corner[axis] - piece.origin[axis]);
        span.for_each(
            #[inline(always)]
            |own, of_tile| {
                let first = x + (of_tile * RUN % TILE_SIDE) as i32;
                *run_mut(&mut self.x, own) = std::array::from_fn(|lane| first + lane as i32);
                *run_mut(&mut self.z, own) = [z + (of_tile * RUN / TILE_SIDE) as i32; RUN];
                *run_mut(&mut self.sink, own) = *run(&self.sinks, of_tile);
            },
        );
        span
    }

    #[inline(always)]
    fn shape<const KIND: u32>(&mut self, piece: &Piece, atlas: &[u32], span: &Span) {
        assert!(!atlas.is_empty());
        let piece = &{ *piece };
        for i in 0..span.cells() {
            let (x, z) = (self.x[i], self.z[i]);
            let at = rule::place(piece, x, z);
            let underside = rule::underside(KIND, piece, atlas, at);
            let imprint = rule::imprint(KIND, piece, underside, self.sink[i]);
            let weight = rule::rim_weight(piece, at, underside.distance, x, z);
            let is_reached = x.abs() <= piece.reach[0];
            self.imprint[i] = if is_reached { imprint } else { CLEAR << 8 };
            self.weight[i] = if is_reached { weight } else { 0 };
        }
    }

    /// Of equal imprints and keys, the piece that came first stays.
    #[inline(always)]
    fn compete(&mut self, index: u32, key: u32, span: &Span) {
        span.for_each(
            #[inline(always)]
            |own, of_tile| {
                let imprints = *run(&self.imprint, own);
                let (lowest, keys, winners) = (
                    *run(&self.lowest, of_tile),
                    *run(&self.key, of_tile),
                    *run(&self.winner, of_tile),
                );
                let wins = |i: usize| {
                    (imprints[i] < lowest[i]) | ((imprints[i] == lowest[i]) & (key < keys[i]))
                };
                *run_mut(&mut self.key, of_tile) =
                    std::array::from_fn(|i| if wins(i) { key } else { keys[i] });
                *run_mut(&mut self.winner, of_tile) =
                    std::array::from_fn(|i| if wins(i) { index } else { winners[i] });
                *run_mut(&mut self.lowest, of_tile) =
                    std::array::from_fn(|i| imprints[i].min(lowest[i]));
            },
        );
    }

    /// Presses each cell to its winning imprint.
    #[inline(always)]
    fn lower(&mut self, job: &Job, lattice: &Lattice, work: &mut Work) {
        let rows = rows_of(work.pressed_rows);
        interpolate(lattice, rows.clone(), rule::node_depth, &mut self.depth);
        by_soil(
            lattice,
            rows.clone(),
            |soil| job.soils[soil].give << 16 | job.soils[soil].loose,
            &mut self.soil,
        );
        let (cells, mut dug, mut has_changed) = (&mut work.cells[..TILE_AREA], 0, false);
        for i in cells_of(rows) {
            let (before, is_pressed, loose) =
                (cells[i], self.lowest[i] < CLEAR << 8, self.soil[i] & 0xffff);
            let after = rule::pressed(
                before,
                self.lowest[i],
                self.depth[i],
                self.soil[i] >> 16,
                loose,
            );
            let lowered = i32::from(before.offset()) - i32::from(after.offset());
            (cells[i], self.spilled[i]) = (after, (lowered * loose) >> 12);
            work.held[i] |= u8::from(is_pressed);
            self.room[i] = if work.held[i] == 0 {
                rule::rim_room(after, self.depth[i])
            } else {
                0
            };
            dug += lowered;
            has_changed |= after != before;
        }
        work.ledger.dug += dug as u64;
        work.has_changed |= has_changed;
    }

    /// Adds this tile's part to a piece's rim, and scales its weights by the room for them.
    #[inline(always)]
    fn total(&self, index: u32, span: &Span, weights: &mut [u8], rim: &Rim) {
        let (mut spilled, mut weight) = ([0; RUN], [0; RUN]);
        span.for_each(
            #[inline(always)]
            |own, of_tile| {
                let (winners, spills, room) = (
                    run(&self.winner, of_tile),
                    run(&self.spilled, of_tile),
                    run(&self.room, of_tile),
                );
                let weights = run_mut(weights, own);
                let scaled: [i32; RUN] =
                    std::array::from_fn(|i| (i32::from(weights[i]) * room[i]) >> 8);
                spilled = std::array::from_fn(|i| {
                    spilled[i] + (spills[i] & -i32::from(winners[i] == index))
                });
                weight = std::array::from_fn(|i| weight[i] + scaled[i]);
                *weights = scaled.map(|weight| weight as u8);
            },
        );
        rim.spilled
            .fetch_add(spilled.iter().sum::<i32>() as u64, Relaxed);
        rim.weight
            .fetch_add(weight.iter().sum::<i32>() as u32, Relaxed);
    }

    #[inline(always)]
    fn brush(&mut self, job: &Job, tile: &JobTile, lattice: &Lattice, work: &mut Work) {
        let (mut depths, mut sinks) = ([0; TILE_AREA], [0; TILE_AREA]);
        let pieces = job
            .list(tile)
            .iter()
            .map(|&index| &job.pieces[index as usize]);
        for piece in pieces.filter(|piece| piece.kind == Piece::BRUSH) {
            let span = self.gather(job, piece, tile, lattice);
            for i in 0..span.cells() {
                let depth = rule::brush_depth(piece, rule::place(piece, self.x[i], self.z[i]));
                self.imprint[i] = if self.x[i].abs() <= piece.reach[0] {
                    depth
                } else {
                    -1
                };
            }
            span.for_each(|own, of_tile| {
                for (from, to) in (0..RUN).map(|lane| (own * RUN + lane, of_tile * RUN + lane)) {
                    if self.imprint[from] >= 0 {
                        depths[to] = (depths[to] + self.imprint[from]).min(CLEAR);
                        sinks[to] = sinks[to].max(self.sink[from]);
                    }
                }
            });
        }
        for i in cells_of(rows_of(work.pressed_rows)).filter(|&i| sinks[i] > 0) {
            let before = work.cells[i];
            (work.cells[i], work.held[i]) = (rule::brushed(before, depths[i], sinks[i]), 1);
            work.ledger.brushed += u64::from(before.offset().abs_diff(work.cells[i].offset()));
            work.has_changed |= work.cells[i] != before;
        }
    }
}

/// Lays down the rims. `shares` has each piece's height of rim for a unit of weight.
#[inline(always)]
pub fn spill(job: &Job, tile: &JobTile, lattice: &Lattice, work: &mut Work, shares: &[u32]) {
    if job
        .list(tile)
        .iter()
        .all(|&index| shares[index as usize] == 0)
    {
        return;
    }
    let (mut heaps, mut max_rim, mut start) = ([0; TILE_AREA], [0; TILE_AREA], 0);
    for (&index, &end) in job.list(tile).iter().zip(&work.ends) {
        let (share, weights) = (shares[index as usize], &work.weights[start..end]);
        start = end;
        if share > 0 {
            Span::new(&job.pieces[index as usize], tile).for_each(
                #[inline(always)]
                |own, of_tile| {
                    let (before, weights) = (*run(&heaps, of_tile), run(weights, own));
                    *run_mut(&mut heaps, of_tile) =
                        std::array::from_fn(|i| rule::heaped(before[i], weights[i].into(), share));
                },
            );
        }
    }
    let rows = rows_of(work.pressed_rows);
    by_soil(
        lattice,
        rows.clone(),
        |soil| job.soils[soil].max_rim,
        &mut max_rim,
    );
    let (cells, mut raised) = (&mut work.cells[..TILE_AREA], 0);
    for i in cells_of(rows) {
        let before = cells[i];
        cells[i] = rule::raised(before, heaps[i], max_rim[i]);
        raised += i32::from(cells[i].offset()) - i32::from(before.offset());
    }
    work.ledger.raised += raised as u64;
    work.has_changed |= raised > 0;
}
