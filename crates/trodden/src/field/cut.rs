//! Cuts a stamp's sweep into pieces that each have one heading.

use fearless_simd::{Level, dispatch, f32x8, i32x8, prelude::*};
use glam::Vec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bed::Bed;
use super::bins::{Dealer, Sorter};
use super::form::Mould;
use super::refit;
use super::store::LEAST_LOOKUPS;
use crate::error::check_range;
use crate::executor::{Job, Piece};
use crate::shape::Atlas;
use crate::stamp::{Stamp, TURN};
use crate::{Error, Tick};

/// Cells by which a piece may stray from the true sweep. Past the most pieces it strays farther,
/// and still leaves no gap.
const TOLERANCE: f32 = 0.5;
/// In a unit of heading.
const RADIANS: f32 = std::f32::consts::TAU / TURN;
const MOST_PIECES_OF_A_STAMP: f32 = 128.0;
const MOST_PIECES: usize = 2 * Tick::MAX_CONTACTS;
/// A batch is the stamps that one thread cuts in a row.
const LEAST_BATCH: usize = 512;
const MOST_BATCHES: usize = 64;

pub(super) struct Cutter<'a> {
    pub bed: &'a Bed,
    pub atlas: &'a Atlas,
    pub tick_rate: u32,
    pub tick: u64,
    pub salt: u64,
}

/// How a stamp moves in its tick.
struct Motion {
    /// In cells.
    sweep: Vec2,
    /// In radians, at the end of the tick.
    heading: f32,
    turn: f32,
    pieces: usize,
}

/// The different moulds of some stamps, and which one each stamp has.
#[derive(Default)]
struct Batch {
    moulds: Vec<Mould>,
    choices: Vec<u16>,
    pieces: usize,
}

/// Where a batch's pieces go.
struct Output<'a> {
    first_piece: u32,
    first_form: u32,
    pieces: &'a mut [Piece],
    dealer: Dealer<'a>,
}

impl Cutter<'_> {
    /// Sets the job's pieces and forms, and deals the pieces to the sorter.
    pub fn cut(&self, stamps: &[Stamp], job: &mut Job, sorter: &mut Sorter) -> Result<(), Error> {
        let chunks = stamps.par_chunks(match stamps.len() {
            ..=LEAST_LOOKUPS => LEAST_LOOKUPS,
            many => LEAST_BATCH.max(many.div_ceil(MOST_BATCHES)),
        });
        let batches: Vec<Batch> = chunks.clone().map(|stamps| self.batch(stamps)).collect();
        let total = batches.iter().map(|batch| batch.pieces).sum();
        check_range(
            "the number of pieces that a tick's sweeps are cut into",
            total,
            0..=MOST_PIECES,
        )?;
        refit(&mut job.pieces, total);
        let moulds = batches.iter().flat_map(|batch| &batch.moulds);
        job.forms = moulds.map(|mould| mould.form).collect();
        let (mut rest, mut forms) = (&mut job.pieces[..], 0);
        let mut outputs = Vec::new();
        for (batch, dealer) in batches
            .iter()
            .zip(sorter.dealers(batches.len(), self.bed.tiles))
        {
            outputs.push(Output {
                first_piece: (total - rest.len()) as u32,
                first_form: forms,
                pieces: rest.split_off_mut(..batch.pieces).unwrap_or_default(),
                dealer,
            });
            forms += batch.moulds.len() as u32;
        }
        (chunks.zip(&batches).zip(outputs)).for_each(|((stamps, batch), output)| {
            dispatch!(Level::new(), simd => self.place_all(simd, stamps, batch, output));
        });
        Ok(())
    }

    #[inline(always)]
    fn place_all(&self, simd: impl Simd, stamps: &[Stamp], batch: &Batch, mut output: Output) {
        let mut fingerprints = Vec::with_capacity(output.pieces.len());
        let mut places = output.pieces.iter_mut();
        for (stamp, &choice) in stamps.iter().zip(&batch.choices) {
            let (mould, motion) = (&batch.moulds[usize::from(choice)], self.motion(stamp));
            let form = output.first_form + u32::from(choice);
            let fingerprint = stamp.fingerprint(self.tick, self.salt);
            for (index, piece) in (0..motion.pieces).zip(&mut places) {
                *piece = Piece {
                    form,
                    ..self.place(simd, stamp, mould, &motion, index)
                };
                fingerprints.push(fingerprint);
            }
        }
        output.dealer.clear();
        let pieces = output.pieces.iter().zip(fingerprints);
        for ((piece, fingerprint), index) in pieces.zip(output.first_piece..) {
            let mould = &batch.moulds[(piece.form - output.first_form) as usize];
            output.dealer.deal(index, piece, &mould.form, fingerprint);
        }
        output.dealer.report();
    }

    /// A crowd has few different boots, and a mould costs far more than a piece.
    fn batch(&self, stamps: &[Stamp]) -> Batch {
        let (mut batch, mut known) = (Batch::default(), FxHashMap::default());
        batch.choices.reserve(stamps.len());
        for stamp in stamps {
            let (unplaced, node) = (stamp.unplaced(), self.node_under(stamp));
            let pieces = self.motion(stamp).pieces;
            // The pieces of a brush share what it digs.
            let sharers = if stamp.shape == Stamp::SOFT {
                pieces as i32
            } else {
                1
            };
            // Words hash faster than bytes, and the first is the cell.
            let [_, a, b, c]: [u64; 4] = bytemuck::cast(unplaced);
            let key = (a, b, c, node, sharers);
            let choice = known.get(&key).copied().unwrap_or_else(|| {
                let mut mould = Mould::new(&unplaced, node, self.bed, self.atlas, self.tick_rate);
                mould.form.height /= sharers;
                known.insert(key, batch.moulds.len() as u16);
                batch.moulds.push(mould);
                batch.moulds.len() as u16 - 1
            });
            batch.choices.push(choice);
            batch.pieces += pieces;
        }
        batch
    }

    /// The outline of a round shape depends on how deep it sinks, and so on the bed.
    fn node_under(&self, stamp: &Stamp) -> u32 {
        match stamp.shape {
            Stamp::SPHERE | Stamp::CAPSULE | Stamp::WHEEL => self
                .bed
                .node((stamp.cell.as_dvec2() + 0.5) * self.bed.cell_size),
            _ => 0,
        }
    }

    #[inline(always)]
    fn motion(&self, stamp: &Stamp) -> Motion {
        let still = Motion {
            sweep: Vec2::ZERO,
            heading: f32::from(stamp.heading) * RADIANS,
            turn: 0.0,
            pieces: 1,
        };
        match stamp.is_still() {
            true => still,
            false => self.sweep(stamp, still.heading),
        }
    }

    fn sweep(&self, stamp: &Stamp, heading: f32) -> Motion {
        let cell = self.bed.cell_size as f32;
        let (sweep, size) = (stamp.sweep() / cell, stamp.size() / cell);
        let turn = f32::from(stamp.turn) * RADIANS;
        let whole = Motion {
            sweep,
            heading,
            turn,
            pieces: 1,
        };
        let pieces = match stamp.shape {
            // A brush shares its time among places a quarter of its radius apart.
            Stamp::SOFT => 8.0 * sweep.length() / size.min_element().max(8.0),
            Stamp::DISC | Stamp::SPHERE if size.x == size.y => {
                return Motion {
                    heading: libm::atan2f(sweep.x, -sweep.y),
                    turn: 0.0,
                    ..whole
                };
            }
            shape => {
                let slide = along_axes(sweep, right_of(heading - turn / 2.0)).abs();
                // A sole's tread must be dragged along, not stretched.
                let aslant = if shape < Stamp::FIRST_SOLE {
                    slide.min_element()
                } else {
                    slide.max_element() / 2.0
                };
                (aslant + turn.abs() * (size + slide).max_element() / 2.0) / TOLERANCE
            }
        };
        Motion {
            pieces: pieces.ceil().clamp(1.0, MOST_PIECES_OF_A_STAMP) as usize,
            ..whole
        }
    }

    #[inline(always)]
    fn place(
        &self,
        simd: impl Simd,
        stamp: &Stamp,
        mould: &Mould,
        motion: &Motion,
        index: usize,
    ) -> Piece {
        let count = motion.pieces as f32;
        let earlier = (index as f32 + 0.5) / count;
        let right = right_of(motion.heading - motion.turn * earlier);
        let centre = stamp.within() - motion.sweep * earlier;
        let origin = centre.floor();
        let sweep = along_axes(motion.sweep, right);
        let is_brush = stamp.shape == Stamp::SOFT;
        let slide = if is_brush {
            Vec2::ZERO
        } else {
            sweep.abs() / count / 2.0
        };
        let extent = mould.extent + slide;
        let reach = Vec2::new(extent.dot(right.abs()), extent.dot(right.perp().abs()));
        let [axis, start, slide, ahead] = nearest(
            simd,
            [
                right * 65536.0,
                along_axes(origin + 0.5 - centre, right) * 65536.0,
                slide * mould.units,
                ploughing(sweep, mould) * 4096.0,
            ],
        );
        let seed = stamp
            .seed()
            .wrapping_add((index as u32).wrapping_mul(0x9e37_79b1));
        let [x, z] = stamp.cell.as_uvec2().to_array();
        let mut piece = Piece {
            origin: (stamp.cell + origin.as_ivec2()).into(),
            reach: (reach + 0.5).as_ivec2().into(),
            axis,
            start,
            slide,
            ahead,
            key: seed
                ^ x.wrapping_mul(0x85eb_ca77)
                    .wrapping_add(z.wrapping_mul(0xc2b2_ae3d)),
            seed,
            ..Piece::default()
        };
        if is_brush {
            // Steps of the golden ratio spread the rounding evenly over time.
            piece.phase = ((self.tick as u32)
                .wrapping_add(index as u32)
                .wrapping_mul(159)
                & 255) as i32;
        } else if stamp.shape == Stamp::WHEEL {
            let behind = (sweep.y * earlier * mould.units) as i32;
            piece.phase = (i32::from(stamp.pattern) << 8)
                .wrapping_add(behind.wrapping_mul(mould.form.pattern));
        }
        piece
    }
}

/// Halves go away from 0, as they do in `round`.
#[inline(always)]
fn nearest<S: Simd>(simd: S, values: [Vec2; 4]) -> [[i32; 2]; 4] {
    let values = f32x8::from_slice(simd, bytemuck::cast_slice(&values));
    let under_half = f32x8::splat(simd, 0.5f32.next_down());
    let rounded: i32x8<S> = (values + under_half.copysign(values)).to_int();
    bytemuck::cast(rounded.to_array())
}

/// The direction to the right of a heading.
fn right_of(heading: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(heading);
    Vec2::new(cos, sin)
}

/// A vector's parts to the right and backwards.
fn along_axes(vector: Vec2, right: Vec2) -> Vec2 {
    Vec2::new(vector.dot(right), vector.dot(right.perp()))
}

/// How a rim grows towards the front of a moving contact, in 128ths a unit.
#[inline(always)]
fn ploughing(sweep: Vec2, mould: &Mould) -> Vec2 {
    if sweep == Vec2::ZERO {
        return sweep;
    }
    let direction = sweep.normalize_or_zero();
    let front = (direction.abs().dot(mould.body) * mould.units).max(16.0);
    direction * (2.0 * sweep.length()).min(1.0) * 60.0 / front
}
