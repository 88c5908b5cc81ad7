//! Cuts a stamp's sweep into pieces that each have one heading.

use glam::Vec2;
use rayon::prelude::*;

use super::bed::Bed;
use super::form::Form;
use crate::error::check_range;
use crate::executor::Piece;
use crate::shape::Atlas;
use crate::stamp::{Stamp, TURN};
use crate::{Error, Tick};

/// Cells by which a piece may stray from the true sweep. Past the most pieces it strays farther,
/// and still leaves no gap.
const TOLERANCE: f32 = 0.5;
const MOST_PIECES_OF_A_STAMP: f32 = 128.0;
const MOST_PIECES: usize = 2 * Tick::MAX_CONTACTS;
/// Stamps that one thread cuts in a row.
const BATCH: usize = 512;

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

impl Cutter<'_> {
    pub fn cut(&self, stamps: &[Stamp]) -> Result<Vec<Piece>, Error> {
        let count = |batch: &[Stamp]| batch.iter().map(|stamp| self.motion(stamp).pieces).sum();
        let counts: Vec<usize> = stamps.par_chunks(BATCH).map(count).collect();
        let total = counts.iter().sum();
        check_range(
            "the number of pieces that a tick's sweeps are cut into",
            total,
            0..=MOST_PIECES,
        )?;
        let mut pieces: Vec<Piece> = bytemuck::zeroed_vec(total);
        let mut rest = &mut pieces[..];
        let parts: Vec<_> = counts
            .iter()
            .filter_map(|&count| rest.split_off_mut(..count))
            .collect();
        (stamps.par_chunks(BATCH).zip(parts)).for_each(|(batch, out)| self.cut_batch(batch, out));
        Ok(pieces)
    }

    fn cut_batch(&self, stamps: &[Stamp], mut out: &mut [Piece]) {
        // A crowd has few different boots, and a form costs far more than a piece.
        let mut forms: Vec<((Stamp, u32), Form)> = Vec::new();
        for stamp in stamps {
            let key = (stamp.unplaced(), self.node_under(stamp));
            let known = forms
                .iter()
                .position(|(other, _)| *other == key)
                .unwrap_or_else(|| {
                    forms.truncate(7);
                    forms.insert(
                        0,
                        (
                            key,
                            Form::new(&key.0, key.1, self.bed, self.atlas, self.tick_rate),
                        ),
                    );
                    0
                });
            let motion = self.motion(stamp);
            for (index, piece) in out
                .split_off_mut(..motion.pieces)
                .into_iter()
                .flatten()
                .enumerate()
            {
                *piece = self.place(stamp, &forms[known].1, &motion, index);
            }
        }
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

    fn place(&self, stamp: &Stamp, form: &Form, motion: &Motion, index: usize) -> Piece {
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
        let extent = form.extent + slide;
        let reach = Vec2::new(extent.dot(right.abs()), extent.dot(right.perp().abs()));
        let fixed = |value: Vec2, one: f32| (value * one).round().as_ivec2().to_array();
        let seed = stamp
            .seed()
            .wrapping_add((index as u32).wrapping_mul(0x9e37_79b1));
        let [x, z] = stamp.cell.as_uvec2().to_array();
        let mut piece = Piece {
            origin: (stamp.cell + origin.as_ivec2()).into(),
            reach: (reach + 0.5).as_ivec2().into(),
            axis: fixed(right, 65536.0),
            start: fixed(along_axes(origin + 0.5 - centre, right), 65536.0),
            slide: fixed(slide, form.units),
            ahead: fixed(ploughing(sweep, form), 4096.0),
            key: seed
                ^ x.wrapping_mul(0x85eb_ca77)
                    .wrapping_add(z.wrapping_mul(0xc2b2_ae3d)),
            seed,
            ..form.piece
        };
        if is_brush {
            piece.height /= motion.pieces as i32;
            // Steps of the golden ratio spread the rounding evenly over time.
            piece.pattern[1] = ((self.tick as u32)
                .wrapping_add(index as u32)
                .wrapping_mul(159)
                & 255) as i32;
        } else if stamp.shape == Stamp::WHEEL {
            let behind = (sweep.y * earlier * form.units) as i32;
            piece.pattern[1] =
                (i32::from(stamp.pattern) << 8).wrapping_add(behind.wrapping_mul(piece.pattern[0]));
        }
        piece
    }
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
fn ploughing(sweep: Vec2, form: &Form) -> Vec2 {
    let direction = sweep.normalize_or_zero();
    let front = (direction.abs().dot(form.body) * form.units).max(16.0);
    direction * (2.0 * sweep.length()).min(1.0) * 60.0 / front
}
