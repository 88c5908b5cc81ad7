//! Cuts a stamp's sweep into pieces that each have one heading.

use glam::Vec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bed::Bed;
use super::form::Mould;
use crate::error::check_range;
use crate::executor::{Form, Piece};
use crate::shape::Atlas;
use crate::stamp::{Stamp, TURN};
use crate::{Error, Tick};

/// Cells by which a piece may stray from the true sweep. Past the most pieces it strays farther,
/// and still leaves no gap.
const TOLERANCE: f32 = 0.5;
const MOST_PIECES_OF_A_STAMP: f32 = 128.0;
const MOST_PIECES: usize = 2 * Tick::MAX_CONTACTS;
/// Stamps that one thread cuts in a row.
const BATCH: usize = 2048;

pub(super) struct Cutter<'a> {
    pub bed: &'a Bed,
    pub atlas: &'a Atlas,
    pub tick_rate: u32,
    pub tick: u64,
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

impl Cutter<'_> {
    /// `pieces` only lends its memory.
    pub fn cut(
        &self,
        stamps: &[Stamp],
        mut pieces: Vec<Piece>,
    ) -> Result<(Vec<Piece>, Vec<Form>), Error> {
        let batches: Vec<Batch> = stamps
            .par_chunks(BATCH)
            .map(|stamps| self.batch(stamps))
            .collect();
        let total = batches.iter().map(|batch| batch.pieces).sum();
        check_range(
            "the number of pieces that a tick's sweeps are cut into",
            total,
            0..=MOST_PIECES,
        )?;
        if !(total..=2 * total).contains(&pieces.capacity()) {
            pieces = bytemuck::zeroed_vec(total + total / 16);
        }
        pieces.resize(total, Piece::default());
        let (mut rest, mut forms, mut parts) = (&mut pieces[..], Vec::new(), Vec::new());
        for batch in &batches {
            parts.push((
                batch,
                forms.len() as u32,
                rest.split_off_mut(..batch.pieces).unwrap_or_default(),
            ));
            forms.extend(batch.moulds.iter().map(|mould| mould.form));
        }
        (stamps.par_chunks(BATCH).zip(parts)).for_each(|(stamps, (batch, first_form, out))| {
            let mut out = out.iter_mut();
            for (stamp, &choice) in stamps.iter().zip(&batch.choices) {
                let (mould, motion) = (&batch.moulds[usize::from(choice)], self.motion(stamp));
                let form = first_form + u32::from(choice);
                for (index, piece) in (0..motion.pieces).zip(&mut out) {
                    *piece = Piece {
                        form,
                        ..self.place(stamp, mould, &motion, index)
                    };
                }
            }
        });
        Ok((pieces, forms))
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
            batch.choices.push(*known.entry(key).or_insert_with(|| {
                let mut mould = Mould::new(&unplaced, node, self.bed, self.atlas, self.tick_rate);
                mould.form.height /= sharers;
                batch.moulds.push(mould);
                batch.moulds.len() as u16 - 1
            }));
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

    fn motion(&self, stamp: &Stamp) -> Motion {
        let radians = std::f32::consts::TAU / TURN;
        let cell = self.bed.cell_size as f32;
        let (sweep, size) = (stamp.sweep() / cell, stamp.size() / cell);
        let (heading, turn) = (
            f32::from(stamp.heading) * radians,
            f32::from(stamp.turn) * radians,
        );
        let whole = Motion {
            sweep,
            heading,
            turn,
            pieces: 1,
        };
        if sweep == Vec2::ZERO && turn == 0.0 {
            return whole;
        }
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

    fn place(&self, stamp: &Stamp, mould: &Mould, motion: &Motion, index: usize) -> Piece {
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
        let fixed = |value: Vec2, one: f32| (value * one).to_array().map(nearest);
        let seed = stamp
            .seed()
            .wrapping_add((index as u32).wrapping_mul(0x9e37_79b1));
        let [x, z] = stamp.cell.as_uvec2().to_array();
        let mut piece = Piece {
            origin: (stamp.cell + origin.as_ivec2()).into(),
            reach: (reach + 0.5).as_ivec2().into(),
            axis: fixed(right, 65536.0),
            start: fixed(along_axes(origin + 0.5 - centre, right), 65536.0),
            slide: fixed(slide, mould.units),
            ahead: fixed(ploughing(sweep, mould), 4096.0),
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

/// As `round`, which is a call into the C library on a plain x86-64.
fn nearest(value: f32) -> i32 {
    (f64::from(value) + 0.5f64.copysign(value.into())) as i32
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
fn ploughing(sweep: Vec2, mould: &Mould) -> Vec2 {
    let direction = sweep.normalize_or_zero();
    let front = (direction.abs().dot(mould.body) * mould.units).max(16.0);
    direction * (2.0 * sweep.length()).min(1.0) * 60.0 / front
}
