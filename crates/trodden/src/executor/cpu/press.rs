//! Brushes, presses and rims, for one tile.

use fearless_simd::{i16x16, mask32x16, prelude::*};

use super::Work;
use super::blocks::{self, Plane, interpolate, nodes};
use super::lanes::{self, Lanes, offset};
use crate::bits::Bits;
use crate::executor::rule::{self, CLEAR};
use crate::executor::{Form, Job, JobTile, Lattice, Piece};

/// A tile as a job sees it.
#[derive(Clone, Copy)]
pub struct Site<'a, S> {
    pub simd: S,
    pub job: &'a Job,
    pub tile: &'a JobTile,
    pub lattice: &'a Lattice,
}

/// A piece's part in a tile.
pub struct Visit {
    pub piece: usize,
    /// What it has displaced here, and the total weight of the cells here where a rim can land.
    pub spilled: u32,
    pub weight: u32,
    /// Where it may hold cells down, and where its rim may have weight.
    body: u64,
    rim: u64,
}

/// Only the blocks that a tile's pieces reach are set.
#[derive(bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Scratch {
    lowest: Plane,
    key: Plane,
    winner: Plane,
    brush_depth: Plane,
    brush_sink: Plane,
    spilled: Plane,
    room: Plane,
    heap: Plane,
}

impl<S: Simd> Site<'_, S> {
    #[inline(always)]
    fn lanes(self, plane: &Plane, block: usize) -> Lanes<S> {
        Lanes::simd_from(self.simd, plane[block])
    }

    #[inline(always)]
    fn widen(self, weights: [i16; 16]) -> Lanes<S> {
        let (low, high) = i16x16::simd_from(self.simd, weights).widen();
        low.combine(high)
    }

    /// The x and z of a block's cells from a piece's origin, and which of them it reaches.
    #[inline(always)]
    fn cells(self, piece: &Piece, block: usize) -> ([Lanes<S>; 2], mask32x16<S>) {
        let [x, z] = blocks::from_origin(self.simd, piece, self.tile, block);
        (
            [x, z],
            x.abs().simd_le(piece.reach[0]) & z.abs().simd_le(piece.reach[1]),
        )
    }

    #[inline(always)]
    fn sink(self, form: &Form, block: usize) -> Lanes<S> {
        let sink = |node| rule::node_sink(form, &self.job.soils, node);
        interpolate(self.simd, nodes(self.lattice, block), sink)
    }
}

#[inline(always)]
fn narrow<S: Simd>(weights: Lanes<S>) -> [i16; 16] {
    let (low, high) = weights.split();
    low.relaxed_narrow(high).to_array()
}

impl Scratch {
    pub fn new() -> Box<Self> {
        bytemuck::zeroed_box()
    }

    #[inline(always)]
    pub fn press<S: Simd>(&mut self, site: Site<S>, work: &mut Work) {
        work.weights.clear();
        work.visits.clear();
        work.held = [0; _];
        let (mut reached, mut brushed) = (0, 0);
        for (index, piece, form) in site.job.pieces_of(site.tile) {
            let [body, all] = blocks::reached(site.simd, piece, form, site.tile);
            for block in Bits(all & !reached) {
                self.lowest[block] = [CLEAR << 8; 16];
            }
            reached |= all;
            let blocks = [body, all];
            match form.kind {
                Form::BRUSH => {
                    for block in Bits(body & !brushed) {
                        (self.brush_depth[block], self.brush_sink[block]) = ([0; 16], [0; 16]);
                    }
                    brushed |= body;
                    self.brush(site, piece, form, body);
                }
                Form::SOLID | Form::PICTURE => self.shape::<S, true>(site, index, blocks, work),
                _ => self.shape::<S, false>(site, index, blocks, work),
            }
        }
        if reached != 0 {
            self.lower(site, [reached, brushed], work);
            self.total(site, work);
        }
    }

    #[inline(always)]
    fn brush<S: Simd>(&mut self, site: Site<S>, piece: &Piece, form: &Form, body: u64) {
        for block in Bits(body) {
            let (cells, is_reached) = site.cells(piece, block);
            let depth = lanes::brush_depth(piece, form, lanes::place(piece, form, cells));
            let digs = is_reached & depth.simd_ge(0);
            let (sum, sink) = (
                site.lanes(&self.brush_depth, block),
                site.lanes(&self.brush_sink, block),
            );
            self.brush_depth[block] = digs.select((sum + depth).min(CLEAR), sum).into();
            self.brush_sink[block] = digs.select(sink.max(site.sink(form, block)), sink).into();
        }
    }

    /// Lets a piece compete for cells, and notes the weights of its rim.
    #[inline(always)]
    fn shape<S: Simd, const IS_SOLE: bool>(
        &mut self,
        site: Site<S>,
        index: usize,
        [body, all]: [u64; 2],
        work: &mut Work,
    ) {
        // Copies, which the compiler knows that nothing else changes.
        let piece = &{ site.job.pieces[index] };
        let form = &{ site.job.forms[piece.form as usize] };
        work.visits.push(Visit {
            piece: index,
            spilled: 0,
            weight: 0,
            body,
            rim: all,
        });
        for block in Bits(all) {
            let (cells, is_reached) = site.cells(piece, block);
            let (at, none) = (lanes::place(piece, form, cells), Lanes::splat(site.simd, 0));
            let (distance, texels) = if IS_SOLE {
                let (distance, texels) = lanes::sole(form, &site.job.atlas, at);
                (distance, Some(texels))
            } else {
                (lanes::outline(form, at), None)
            };
            if body >> block & 1 == 1 {
                let lift = match (texels, form.kind) {
                    (Some(texels), _) => texels.lift(form),
                    (_, Form::FLAT) => none,
                    (_, Form::ROUND) => lanes::dome(form, at),
                    _ => lanes::dome(form, at) + lanes::tread(piece, form, at),
                };
                let imprint = lanes::imprint(form, distance, lift, site.sink(form, block));
                self.compete(site, block, index, piece.key, imprint, is_reached);
            }
            let weights =
                is_reached.select(lanes::rim_weight(piece, form, at, distance, cells), none);
            work.weights.push(narrow(weights));
        }
    }

    /// Of equal imprints and keys, the piece that came first stays.
    #[inline(always)]
    fn compete<S: Simd>(
        &mut self,
        site: Site<S>,
        block: usize,
        index: usize,
        key: u32,
        imprint: Lanes<S>,
        is_reached: mask32x16<S>,
    ) {
        let (lowest, keys) = (
            site.lanes(&self.lowest, block),
            site.lanes(&self.key, block),
        );
        let wins_tie = imprint.simd_eq(lowest) & keys.cast_unsigned().simd_gt(key);
        let wins = is_reached & (imprint.simd_lt(lowest) | wins_tie);
        let winners = site.lanes(&self.winner, block);
        self.lowest[block] = wins.select(imprint, lowest).into();
        self.key[block] = wins.select(lanes::splat(keys, key as i32), keys).into();
        self.winner[block] = wins
            .select(lanes::splat(keys, index as i32), winners)
            .into();
    }

    /// Brushes each cell, and presses it to its winning imprint.
    #[inline(always)]
    fn lower<S: Simd>(&mut self, site: Site<S>, [reached, brushed]: [u64; 2], work: &mut Work) {
        let none = Lanes::splat(site.simd, 0);
        let (mut dug, mut swept, mut changes) = (none, none, none);
        for block in Bits(reached) {
            let (nodes, lowest) = (nodes(site.lattice, block), site.lanes(&self.lowest, block));
            let depth = interpolate(site.simd, nodes, rule::node_depth);
            let before = blocks::load(site.simd, &work.cells, block);
            let (mut cells, mut is_held) = (before, lowest.simd_lt(CLEAR << 8));
            if brushed >> block & 1 == 1 {
                let sink = site.lanes(&self.brush_sink, block);
                let after = lanes::brushed(cells, site.lanes(&self.brush_depth, block), sink);
                cells = sink.simd_gt(0).select(after, cells);
                swept += offset(before) - offset(cells);
                is_held |= sink.simd_gt(0);
            }
            let (held, mut lowered) = (is_held.to_bitmask() as u32, none);
            let soil = &site.job.soils[rule::square_soil(nodes[0])];
            if held != 0 {
                let after = lanes::pressed(cells, lowest, depth, soil);
                (cells, lowered) = (after, offset(cells) - offset(after));
                blocks::store(&mut work.cells, block, cells);
                for row in 0..4 {
                    work.held[block / 8 * 4 + row] |= (held >> (4 * row) & 15) << (block % 8 * 4);
                }
            }
            self.spilled[block] = ((lowered * soil.loose) >> 12).into();
            self.room[block] = is_held.select(none, lanes::rim_room(cells, depth)).into();
            dug += lowered;
            changes |= cells ^ before;
        }
        work.ledger.dug += dug.reduce_sum() as u64;
        work.ledger.brushed += swept.reduce_sum() as u64;
        work.has_changed |= changes.simd_ne(0).any_true();
        for band in (0..8).filter(|band| reached >> (8 * band) & 255 != 0) {
            work.pressed_rows |= 15 << (4 * band);
        }
    }

    /// Sums up this tile's part of each piece's rim, and scales the weights by the room for them.
    #[inline(always)]
    fn total<S: Simd>(&self, site: Site<S>, work: &mut Work) {
        let (none, mut all_weights) = (Lanes::splat(site.simd, 0), work.weights.iter_mut());
        for visit in &mut work.visits {
            let (mut spilled, mut weight) = (none, none);
            for block in Bits(visit.body) {
                let has_won = site.lanes(&self.winner, block).simd_eq(visit.piece as i32);
                spilled += has_won.select(site.lanes(&self.spilled, block), none);
            }
            for (block, weights) in Bits(visit.rim).zip(&mut all_weights) {
                let scaled = (site.widen(*weights) * site.lanes(&self.room, block)) >> 8;
                *weights = narrow(scaled);
                weight += scaled;
            }
            (visit.spilled, visit.weight) =
                (spilled.reduce_sum() as u32, weight.reduce_sum() as u32);
        }
    }

    /// Lays down the rims. `shares` has each piece's height of rim for a unit of weight.
    #[inline(always)]
    pub fn spill<S: Simd>(&mut self, site: Site<S>, work: &mut Work, shares: &[u32]) {
        let (mut heaped, mut all_weights) = (0, &work.weights[..]);
        for visit in &work.visits {
            let weights = all_weights.split_off(..visit.rim.count_ones() as usize);
            let share = shares[visit.piece];
            if share == 0 {
                continue;
            }
            for block in Bits(visit.rim & !heaped) {
                self.heap[block] = [0; 16];
            }
            heaped |= visit.rim;
            for (block, &weights) in Bits(visit.rim).zip(weights.unwrap_or_default()) {
                self.heap[block] =
                    lanes::heaped(site.lanes(&self.heap, block), site.widen(weights), share).into();
            }
        }
        let mut raised = Lanes::splat(site.simd, 0);
        for block in Bits(heaped) {
            let soil = &site.job.soils[rule::square_soil(nodes(site.lattice, block)[0])];
            let before = blocks::load(site.simd, &work.cells, block);
            let after = lanes::raised(before, site.lanes(&self.heap, block), soil.max_rim);
            blocks::store(&mut work.cells, block, after);
            raised += offset(after) - offset(before);
        }
        work.ledger.raised += raised.reduce_sum() as u64;
        work.has_changed |= raised.reduce_sum() > 0;
    }
}
