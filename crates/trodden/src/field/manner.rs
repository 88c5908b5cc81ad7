//! How the soil behaves around a stamp: how its walls break, where it goes, and how long it settles.
//!
//! Everything that sets rule 2 apart from rule 1 on the host is here. The constants are tuned by eye,
//! against photographs.

use glam::Vec2;

use super::bed::{Bed, ROUNDING, rim_noise};
use crate::bits::Bits;
use crate::executor::{Form, Noise};
use crate::shape::FEET;
use crate::stamp::Stamp;
use crate::{Action, Cell, Soil};

/// The width of a rim, as a share of the contact's smaller size, and at the most in metres.
const RIM_SHARE: f32 = 0.5;
const WIDEST_RIM: f32 = 1.0;
/// Cells. The weights of a wider throw would not add up in 32 bits.
const FARTHEST_THROW: f32 = 1024.0;
const WIDEST_HEAP: f32 = 3000.0;
/// The longest that a stamp keeps soil settling, in sixtieths of a second.
const LONGEST_SETTLING: f32 = 1800.0;
/// Metres around moved soil that settle too, since it may have landed on a heap.
const HEAP_HALO: f32 = 1.2;
/// A wheel that slips less than this leaves its soil beside it, as one that rolls does.
const LEAST_THROWING_SLIP: f32 = 0.15;

/// A stamp in the soil under its middle.
pub(super) struct Manner<'a> {
    stamp: &'a Stamp,
    bed: &'a Bed,
    /// None under rule 1 and over hard ground.
    soil: Option<&'a Soil>,
    /// A bit for each soil that it may be in.
    soils: u8,
    crumble: f32,
    smear: f32,
    slip: f32,
    /// In metres.
    sink: f32,
}

/// Where around a piece its soil lands. Lengths are in piece units.
#[derive(Clone, Copy)]
pub(super) struct Throw {
    kind: ThrowKind,
    /// Half the width and length of what touches.
    half: Vec2,
    /// Units in a metre.
    metre: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum ThrowKind {
    /// All round, and more of it ahead the faster it goes.
    Rule1,
    /// All round, or ahead and aside if it moves.
    Pushed,
    /// All round. If it moves it rides over what is ahead, so only to the sides.
    Ridden,
    /// The same, but at rest only past heel and toe.
    Kicked,
    /// Past its point.
    Scuffed,
    /// Before its face.
    Bladed,
    /// Behind it, or if false before it.
    Spun(bool),
}

/// The parts of a [`Piece`](crate::executor::Piece) of the same names, before rounding.
pub(super) struct Aim {
    pub ahead: Vec2,
    pub across: Vec2,
    pub aside: f32,
    pub swath: f32,
}

impl<'a> Manner<'a> {
    pub fn new(stamp: &'a Stamp, bed: &'a Bed, node: u32, slip: f32, sink: f32) -> Self {
        let soil = bed
            .soil(node)
            .filter(|_| bed.rule > 1 && stamp.shape != Stamp::SOFT);
        // A tool cuts more cleanly than a load breaks through.
        let strength = match stamp.extra.action {
            Stamp::PRESS | Stamp::BLAST => 1.0,
            _ => 0.3,
        };
        Self {
            stamp,
            bed,
            soil,
            soils: soil.map_or(((1u32 << bed.soils.len()) - 1) as u8, |_| {
                1 << (node >> 16 & 7)
            }),
            crumble: soil.map_or(0.0, |soil| soil.crumble * strength),
            smear: soil.map_or(0.0, |soil| soil.smear * strength),
            slip,
            sink,
        }
    }

    /// Metres that its walls can spread by.
    fn spread(&self) -> f32 {
        (0.38 * self.sink)
            .min(0.48 * self.stamp.size().min_element())
            .min(0.16)
    }

    /// Metres by which the top of the wall lies farther out all round.
    pub fn rounding(&self) -> f32 {
        0.9 * self.smear * self.spread()
    }

    /// Metres by which it lies farther out still, where a slab has broken off.
    pub fn tearing(&self) -> f32 {
        (self.crumble + 0.6 * self.smear).min(1.0) * self.spread()
    }

    /// Metres past the foot of the wall that debris lies.
    pub fn scree(&self) -> f32 {
        let width = self.stamp.size().min_element();
        match self.stamp.extra.action {
            _ if self.crumble == 0.0 => 0.0,
            Stamp::BLAST => 0.35 * width,
            _ => (0.2 * width).min(0.4 * self.sink).min(0.08),
        }
    }

    fn is_spinning(&self) -> bool {
        self.slip >= LEAST_THROWING_SLIP
    }

    pub fn has_rim(&self) -> bool {
        match self.stamp.extra.action {
            Stamp::SCOOP | Stamp::MELT => false,
            Stamp::HEAP => true,
            _ => !self.bed.surface.only_presses(),
        }
    }

    /// In cells, for a contact whose smaller half is `half` cells.
    pub fn rim_width(&self, half: f32) -> f32 {
        let (cell, size) = (self.bed.cell_size as f32, self.stamp.size());
        let plain = 2.0 * RIM_SHARE * half;
        let cells = match self.stamp.extra.action {
            Stamp::HEAP => {
                let repose = self.soil.map_or(90.0, Soil::heap_repose);
                let (radius, _) = Action::cone(self.stamp.amount(), size.max_element(), repose);
                (radius / cell).min(WIDEST_HEAP)
            }
            // Its outline is wider than the crater by the wall.
            Stamp::BLAST => (2.0 * half - (self.spread() / cell + 2.0)).min(FARTHEST_THROW),
            Stamp::PLOUGH => (0.35 * size.x + 4.0 * self.sink).clamp(0.2, 1.8) / cell,
            _ if self.is_spinning() => (size.y * (0.2 + 1.2 * self.slip)).min(3.0) / cell,
            _ => {
                let wider = 1.6 * self.smear * self.spread() / cell;
                (plain + wider).min(WIDEST_RIM / cell)
            }
        };
        cells.max(3.0)
    }

    /// Sets all of a form but its shape and its load. `sinks` has metres for each soil.
    pub fn fill_in(&self, form: &mut Form, sinks: &[f32], tick_rate: u32) {
        let (bed, action) = (self.bed, self.stamp.extra.action);
        let (mut halo, mut sixtieths) = self.slumping(sinks);
        (form.rule, form.rise, form.gain) = (bed.rule, 1, 27);
        if bed.rule == 1 {
            (form.halo, form.ticks) = (halo as i32, sixtieths as u32);
            return;
        }
        form.action = match action {
            Stamp::PRESS => Form::PRESS,
            Stamp::SCOOP | Stamp::MELT => Form::TAKE,
            Stamp::HEAP => Form::POUR,
            _ => Form::PUSH,
        };
        let is_moving_soil = action != Stamp::PRESS || self.is_spinning();
        let keeps_volume = Bits(self.soils.into()).any(|soil| bed.soils[soil].0.keeps_volume());
        let can_settle = !bed.surface.only_presses();
        form.conserves = u32::from((is_moving_soil || keeps_volume) && form.rim > 0 && can_settle);
        form.thrown = if action == Stamp::PRESS {
            (self.slip * 4096.0) as i32
        } else {
            4096
        };
        form.rounding = if form.conserves == 1 {
            4095
        } else {
            ROUNDING << 12 | 4095
        };
        form.rim_noise = self.soil.map_or(Noise::FOLDS, rim_noise);
        form.wall_noise = if form.rim_noise == Noise::CLODS {
            Noise::SLABS
        } else {
            Noise::FOLDS
        };
        form.debris = (120.0 * self.crumble) as i32;
        let topples = Bits(self.soils.into()).any(|soil| bed.rules[soil].topple > 0);
        form.shakes =
            u32::from(topples && action == Stamp::PRESS && self.sink > 0.04 && can_settle);
        (form.rise, form.gain, form.clods) = match action {
            Stamp::HEAP => (1, 27, 16 + (100.0 * self.crumble) as i32),
            Stamp::BLAST => (8, 5, 170),
            Stamp::PLOUGH => (16, 4, 110),
            _ if self.is_spinning() => (2, 13, 170),
            _ if form.rim_noise == Noise::CLODS => (2, 13, 170 + (82.0 * self.crumble) as i32),
            _ => (1, 27, 228 - (52.0 * self.smear) as i32),
        };
        if self.is_spinning() {
            form.least_side = if self.slip < 1.0 {
                (128.0 * self.slip * self.slip * self.slip) as i32
            } else {
                0
            };
        }
        if action == Stamp::HEAP {
            let cell = bed.cell_size * bed.cell_size * f64::from(Cell::UNIT);
            form.volume = bytemuck::cast((f64::from(self.stamp.amount()) / cell + 0.5) as u64);
        }
        if is_moving_soil && can_settle {
            let metres = if action == Stamp::PRESS {
                0.3
            } else {
                HEAP_HALO
            };
            halo = halo.max((metres / bed.cell_size as f32).min(128.0));
            sixtieths = sixtieths.max(240.0);
        } else if form.conserves == 1 {
            sixtieths = sixtieths.max(10.0);
        }
        form.halo = halo as i32;
        form.ticks = (sixtieths * tick_rate as f32 / 60.0).ceil() as u32;
    }

    /// How many cells past its rim soil may slump, and for how many sixtieths of a second.
    fn slumping(&self, sinks: &[f32]) -> (f32, f32) {
        let (mut halo, mut time) = (0.0f32, 0.0f32);
        for soil in Bits((self.soils & self.bed.slumping).into()) {
            let rule = self.bed.rules[soil];
            // Slumping is diffusion, so its time goes with the square of its reach.
            let reach = sinks[soil] / Cell::UNIT / rule.talus[0] as f32;
            halo = halo.max(reach.min(256.0) + 1.0);
            time = time.max(10.0 + 2.0 * reach * reach * 256.0 / rule.rate.max(128) as f32);
        }
        (halo, time.min(LONGEST_SETTLING))
    }

    /// `half` is the size of what touches, and `metre` a length, in piece units.
    pub fn throw(&self, half: Vec2, metre: f32) -> Throw {
        let stamp = self.stamp;
        let kind = match stamp.extra.action {
            _ if self.bed.rule == 1 => ThrowKind::Rule1,
            Stamp::PLOUGH => ThrowKind::Bladed,
            _ if self.is_spinning() => ThrowKind::Spun(stamp.amount() > 0.0),
            _ if stamp.shape == FEET[4].id() => ThrowKind::Scuffed,
            _ if stamp.is_foot() && self.crumble > 0.5 => ThrowKind::Kicked,
            Stamp::PRESS if stamp.pressure().is_some() => ThrowKind::Ridden,
            _ => ThrowKind::Pushed,
        };
        Throw { kind, half, metre }
    }
}

impl Throw {
    /// `sweep` is in cells along the piece's own axes, and `body` reaches to the top of its wall.
    #[inline(always)]
    pub fn aim(&self, sweep: Vec2, body: Vec2, units: f32) -> Aim {
        let all_round = Aim {
            ahead: Vec2::ZERO,
            across: Vec2::ZERO,
            aside: 0.0,
            swath: 256.0,
        };
        let direction = sweep.normalize_or_zero();
        let front = |direction: Vec2| (direction.abs().dot(body) * units).max(16.0);
        // A rim that ends `edge` from its middle along `side`, or starts there, and fades over `fade`.
        let band = |side: Vec2, edge: f32, fade: f32| {
            let scale = 256.0 / fade.max(16.0);
            (side * scale, edge * scale, scale)
        };
        match self.kind {
            ThrowKind::Spun(is_behind) => {
                let back = if is_behind { Vec2::Y } else { Vec2::NEG_Y };
                // One that moves on would only fill its own rut in.
                let (across, swath, _) = match sweep == Vec2::ZERO {
                    true => band(Vec2::X, 4.0 * self.half.x, 3.0 * self.half.x),
                    false => band(Vec2::X, -self.half.x, self.half.x),
                };
                Aim {
                    ahead: back * 128.0 / front(back),
                    across,
                    swath,
                    ..all_round
                }
            }
            ThrowKind::Scuffed => Aim {
                ahead: Vec2::NEG_Y * 128.0 / front(Vec2::Y),
                ..all_round
            },
            ThrowKind::Kicked if sweep == Vec2::ZERO => {
                let (across, swath, _) = band(Vec2::Y, 0.0, 1.4 * self.half.y);
                Aim {
                    across,
                    swath,
                    ..all_round
                }
            }
            _ if sweep == Vec2::ZERO => all_round,
            ThrowKind::Rule1 => {
                let ahead = direction * (2.0 * sweep.length()).min(1.0) * 60.0 / front(direction);
                Aim { ahead, ..all_round }
            }
            ThrowKind::Pushed => Aim {
                ahead: direction * 90.0 / front(direction),
                ..all_round
            },
            ThrowKind::Ridden | ThrowKind::Kicked => {
                let side = direction.perp();
                let (across, swath, _) = band(side, -side.abs().dot(self.half), 0.04 * self.metre);
                Aim {
                    ahead: direction * 40.0 / front(direction),
                    across,
                    swath,
                    ..all_round
                }
            }
            ThrowKind::Bladed => {
                let face = Vec2::Y * direction.y.signum();
                let spill = (0.45 * self.half.x).max(0.1 * self.metre);
                let (across, swath, scale) = band(Vec2::X, self.half.x + spill, 2.7 * spill);
                // The soil stays while the blade slides along itself.
                let aside = -direction.x * 2.0 * spill * scale;
                Aim {
                    ahead: face * 128.0 / front(face),
                    across,
                    aside,
                    swath,
                }
            }
        }
    }
}
