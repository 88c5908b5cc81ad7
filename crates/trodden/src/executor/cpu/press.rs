//! Brushes and presses, for one tile.

use fearless_simd::prelude::*;

use super::blocks::{self, Plane, TileBed};
use super::lanes::{self, Lanes, Place, Target, offset};
use super::spill;
use super::work::{RimVisit, TileWork, Weights};
use crate::bits::Bits;
use crate::executor::rule::CLEAR;
use crate::executor::{Form, Piece};

/// Only the blocks that a tile's pieces reach are set.
#[derive(bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Scratch {
    lowest: Plane,
    key: Plane,
    winner: Plane,
    brush_depth: Plane,
    brush_sink: Plane,
    dug: Plane,
    room: Plane,
    noise: Plane,
    pub heap: Plane,
    /// Of one piece at a time.
    distance: Plane,
    lift: Plane,
    places: [[[i32; 16]; 3]; 64],
}

impl Scratch {
    #[inline(always)]
    pub fn press<S: Simd>(&mut self, site: TileBed<S>, work: &mut TileWork) {
        work.weights.clear();
        work.visits.clear();
        work.held = [0; _];
        let (mut reached, mut brushed) = (0, 0);
        for (index, piece, form) in site.job.pieces_of(site.tile) {
            let [body, all] = blocks::reached(site.simd, piece, form, site.tile);
            for block in Bits(all & !reached) {
                self.lowest[block] = [CLEAR << 8; 16];
                self.noise[block] = site.noise(block).into();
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
    fn brush<S: Simd>(&mut self, site: TileBed<S>, piece: &Piece, form: &Form, body: u64) {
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
        site: TileBed<S>,
        index: usize,
        [body, all]: [u64; 2],
        work: &mut TileWork,
    ) {
        // Copies, which the compiler knows that nothing else changes.
        let piece = &{ site.job.pieces[index] };
        let form = &{ site.job.forms[piece.form as usize] };
        let (simd, none) = (site.simd, Lanes::splat(site.simd, 0));
        // Three short loops without branches let the processor overlap one block with the next.
        let (mut inside, mut rim) = (0, 0);
        for block in Bits(all) {
            let (cells, is_reached) = site.cells(piece, block);
            let at = lanes::place(piece, form, cells);
            let distance = if IS_SOLE {
                let (distance, texels) = lanes::sole(form, &site.job.atlas, at);
                self.lift[block] = texels.lift(form).into();
                distance
            } else {
                lanes::outline(form, at)
            };
            let distance = is_reached.select(distance, lanes::splat(none, CLEAR));
            let is_rim = (distance + form.inset)
                .cast_unsigned()
                .simd_lt(form.rim_width as u32);
            inside |= u64::from(distance.simd_lt(0).any_true()) << block;
            rim |= u64::from(is_rim.any_true()) << block;
            (self.distance[block], self.places[block]) = (distance.into(), at.store());
        }
        let body = body & inside;
        if !IS_SOLE {
            for block in Bits(body) {
                let at = Place::load(simd, &self.places[block]);
                self.lift[block] = match form.kind {
                    Form::FLAT => none,
                    Form::ROUND => lanes::dome(form, at),
                    _ => lanes::dome(form, at) + lanes::tread(piece, form, at),
                }
                .into();
            }
        }
        let even = site.even_reach(form);
        for block in Bits(body) {
            let [sink, floor] = match even {
                Some(even) => even,
                None => site.reach(form, block),
            };
            let (cell, noise) = (
                blocks::load(simd, &work.cells, block),
                site.lanes(&self.noise, block),
            );
            let underside = [
                site.lanes(&self.distance, block),
                site.lanes(&self.lift, block),
            ];
            let imprint = lanes::imprint(
                piece,
                form,
                underside,
                Target {
                    cell,
                    noise,
                    sink,
                    floor,
                },
            );
            self.compete(site, block, index, piece.key, imprint);
        }
        if spill::keeps_weights(site.job) {
            for block in Bits(std::mem::take(&mut rim)) {
                let (at, cells) = (
                    Place::load(simd, &self.places[block]),
                    site.cells(piece, block).0,
                );
                let (distance, noise) = (
                    site.lanes(&self.distance, block),
                    site.lanes(&self.noise, block),
                );
                let weights = lanes::rim_weight(piece, form, at, distance, cells, noise);
                let has_weight = weights.simd_gt(0).any_true();
                rim |= u64::from(has_weight) << block;
                work.weights.push(Weights::new(weights));
                work.weights
                    .truncate(work.weights.len() - usize::from(!has_weight));
            }
        }
        work.visits.push(RimVisit::new(index, body, rim));
    }

    /// Of equal imprints and keys, the piece that came first stays.
    #[inline(always)]
    fn compete<S: Simd>(
        &mut self,
        site: TileBed<S>,
        block: usize,
        index: usize,
        key: u32,
        imprint: Lanes<S>,
    ) {
        let (lowest, keys) = (
            site.lanes(&self.lowest, block),
            site.lanes(&self.key, block),
        );
        let wins_tie = imprint.simd_eq(lowest) & keys.cast_unsigned().simd_gt(key);
        let wins = imprint.simd_lt(lowest) | wins_tie;
        let winners = site.lanes(&self.winner, block);
        self.lowest[block] = wins.select(imprint, lowest).into();
        self.key[block] = wins.select(lanes::splat(keys, key as i32), keys).into();
        self.winner[block] = wins
            .select(lanes::splat(keys, index as i32), winners)
            .into();
    }

    /// Brushes each cell, and presses it to its winning imprint.
    #[inline(always)]
    fn lower<S: Simd>(
        &mut self,
        site: TileBed<S>,
        [reached, brushed]: [u64; 2],
        work: &mut TileWork,
    ) {
        let none = Lanes::splat(site.simd, 0);
        let (mut swept, mut changes) = (none, none);
        for block in Bits(reached) {
            let ((depth, soil), lowest) = (site.bed(block), site.lanes(&self.lowest, block));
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
            if held != 0 {
                let after = lanes::pressed(cells, lowest, depth, soil);
                (cells, lowered) = (after, offset(cells) - offset(after));
                blocks::store(&mut work.cells, block, cells);
                for row in 0..4 {
                    work.held[block / 8 * 4 + row] |= (held >> (4 * row) & 15) << (block % 8 * 4);
                }
            }
            let room = lanes::rim_room(cells, depth, soil, site.tile.conserves());
            (self.dug[block], self.room[block]) =
                (lowered.into(), is_held.select(none, room).into());
            changes |= cells ^ before;
        }
        work.ledger.brushed += swept.reduce_sum() as u64;
        work.has_changed |= changes.simd_ne(0).any_true();
        for band in (0..8).filter(|band| reached >> (8 * band) & 255 != 0) {
            work.pressed_rows |= 15 << (4 * band);
        }
    }

    /// Sums up this tile's part of each piece's rim, and scales the weights by the room for them.
    #[inline(always)]
    fn total<S: Simd>(&self, site: TileBed<S>, work: &mut TileWork) {
        let (none, mut kept) = (Lanes::splat(site.simd, 0), work.weights.iter_mut());
        for visit in &mut work.visits {
            let (piece, form) = site.job.piece(visit.piece as usize);
            let (mut dug, mut spilled, mut weight) = (none, none, none);
            for block in Bits(visit.body) {
                let has_won = site.lanes(&self.winner, block).simd_eq(visit.piece as i32);
                let own = has_won.select(site.lanes(&self.dug, block), none);
                dug += own;
                spilled += lanes::spilled(
                    piece,
                    form,
                    site.soil(block),
                    own,
                    site.lanes(&self.noise, block),
                );
            }
            for block in Bits(visit.rim) {
                let room = site.lanes(&self.room, block);
                weight += match kept.next() {
                    Some(weights) => {
                        let scaled = (weights.lanes(site.simd) * room) >> 8;
                        *weights = Weights::new(scaled);
                        scaled
                    }
                    None => (spill::weigh(site, piece, form, block) * room) >> 8,
                };
            }
            form.book_dug(&mut work.ledger, dug.reduce_sum() as u64);
            (visit.spilled, visit.weight) =
                (spilled.reduce_sum() as u32, weight.reduce_sum() as u32);
        }
        if !spill::keeps_weights(site.job) {
            work.visits
                .retain(|visit| visit.spilled > 0 || visit.weight > 0);
            work.visits.shrink_to_fit();
        }
    }
}
