//! A contact in integers: what is simulated, saved and sent.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, I64Vec2, IVec2, Vec2};
use twox_hash::XxHash3_64;

use crate::error::check_range;
use crate::shape::{Atlas, FEET, Sole};
use crate::{Action, Cell, Contact, Error, FieldSettings, Shape};

/// A full turn, in units of heading.
pub(crate) const TURN: f32 = 65536.0;
/// Farther from the origin than any cell of the largest terrain.
pub(crate) const FARTHEST_CELL: i32 = 900_000_000;
/// Units of size, and of sweep, in a metre.
const SIZE_UNITS: f32 = 1600.0;
pub(crate) const SWEEP_UNITS: f32 = 800.0;
/// A sweep of metres between these is lengthened to the second, so that it keeps its direction at
/// any speed and tick rate.
const SHORT_SWEEP: [f32; 2] = [2.0e-5, 0.005];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Stamp {
    /// The cell that holds its centre at the end of the tick.
    pub cell: IVec2,
    /// One of the constants below, or else the id of a sole.
    pub shape: u32,
    pub size: [u16; 2],
    pub sweep: [i16; 2],
    /// The centre's place in its cell, in 256ths.
    within: [u8; 2],
    pub heading: u16,
    pub turn: i16,
    /// The top bits of the pascals as a float, or 0 for none. For a brush, its strength.
    pub load: u16,
    /// In units of offset. The greatest value is no limit.
    pub depth: u16,
    /// The phase of a wheel's tread, Q16. For a brush, its falloff, Q5.
    pub pattern: u16,
    pub extra: Extra,
}

/// What rule 2 has added to a stamp. For most it is all 0, and is not sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Extra {
    pub id: u32,
    /// The bits of a float: a heap's volume, or else a wheel's spin.
    pub amount: u32,
    pub action: u8,
    /// [`Extra::SHIN`] and [`Extra::COPY`].
    pub marks: u8,
    /// Units of offset that it stays above the undisturbed surface. Its depth is then 0.
    pub height: u16,
}

impl Extra {
    /// The leg of a foot that wades.
    const SHIN: u8 = 1;
    /// A stamp of the ground across a seam.
    const COPY: u8 = 2;

    /// Without who made it, which changes no cell.
    pub fn anonymous(self) -> Self {
        Self {
            id: 0,
            marks: 0,
            ..self
        }
    }
}

/// A stamp without its [`Extra`].
pub(crate) type Plain = [u32; 8];

impl Stamp {
    pub const DISC: u32 = 0;
    pub const BOX: u32 = 1;
    pub const SPHERE: u32 = 2;
    pub const CAPSULE: u32 = 3;
    pub const WHEEL: u32 = 4;
    pub const SOFT: u32 = 5;
    /// No sole has an id below this.
    pub const FIRST_SOLE: u32 = Sole::FIRST_ID;

    /// The actions.
    pub const PRESS: u8 = 0;
    pub const SCOOP: u8 = 1;
    pub const HEAP: u8 = 2;
    pub const BLAST: u8 = 3;
    pub const MELT: u8 = 4;
    pub const PLOUGH: u8 = 5;

    /// `contact` is valid under the settings' rule.
    #[inline(always)]
    pub fn new(contact: &Contact, settings: &FieldSettings) -> Self {
        let (cell_size, mut sweep) = (settings.cell_size, contact.sweep);
        if settings.rule > 1 && sweep.length_squared() > SHORT_SWEEP[0] * SHORT_SWEEP[0] {
            sweep = sweep.clamp_length_min(SHORT_SWEEP[1]);
        }
        let fixed = (contact.at / cell_size * 256.0 + 0.5).floor().as_i64vec2();
        let angle = |degrees: f32| (degrees * (TURN / 360.0)).round() as i32;
        let default_load = contact.depth.is_none().then_some(Contact::DEFAULT_PRESSURE);
        let mut stamp = Self {
            cell: (fixed >> 8i32).as_ivec2(),
            shape: match &contact.shape {
                Shape::Disc => Self::DISC,
                Shape::Box => Self::BOX,
                Shape::Sphere => Self::SPHERE,
                Shape::Capsule => Self::CAPSULE,
                Shape::Wheel => Self::WHEEL,
                Shape::Soft { .. } => Self::SOFT,
                Shape::LeftBoot => FEET[0].id(),
                Shape::RightBoot => FEET[1].id(),
                Shape::Paw => FEET[2].id(),
                Shape::Hoof => FEET[3].id(),
                Shape::Sole(sole) => sole.id(),
            },
            size: (contact.size * SIZE_UNITS + 0.5).as_u16vec2().into(),
            sweep: (sweep * SWEEP_UNITS).round().as_i16vec2().into(),
            within: fixed.as_u8vec2().into(),
            heading: angle(contact.heading) as u16,
            turn: angle(contact.turn).clamp(-32767, 32767) as i16,
            load: (contact.pressure.or(default_load))
                .map_or(0, |pascals| compact(pascals + 1.0) + 1),
            depth: contact
                .depth
                .map_or(u16::MAX, |metres| (metres / Cell::UNIT + 0.5) as u16),
            pattern: 0,
            extra: Extra::default(),
        };
        if settings.rule > 1 {
            stamp.set_action(contact);
        }
        match contact.shape {
            Shape::Wheel => {
                let periods = contact.rolled / f64::from(stamp.tread_period(cell_size as f32));
                stamp.pattern = (periods.rem_euclid(1.0) * 65536.0) as u16;
            }
            Shape::Soft { strength, falloff } => {
                stamp.load = compact(strength * Self::STRENGTH_UNITS + 1.0);
                stamp.pattern = (falloff * 32.0 + 0.5) as u16;
            }
            _ => {}
        }
        stamp
    }

    #[inline(always)]
    fn set_action(&mut self, contact: &Contact) {
        let spin = if self.shape == Self::WHEEL {
            contact.spin
        } else {
            0.0
        };
        // A board that is pushed face first at a set depth is a blade.
        let is_blade =
            (self.shape, self.load) == (Self::BOX, 0) && contact.size.x > 2.0 * contact.size.y && {
                let (sin, cos) = libm::sincosf(contact.heading.to_radians());
                self.sweep().perp_dot(Vec2::new(cos, sin)).abs() > 0.5 * self.sweep().length()
            };
        let (action, amount) = match contact.action {
            Action::Press if !is_blade => (Self::PRESS, spin),
            Action::Press | Action::Plough => (Self::PLOUGH, 0.0),
            Action::Scoop => (Self::SCOOP, 0.0),
            Action::Heap { volume } => (Self::HEAP, volume),
            Action::Blast => (Self::BLAST, 0.0),
            Action::Melt => (Self::MELT, 0.0),
        };
        self.extra = Extra {
            id: contact.id,
            amount: (amount + 0.0).to_bits(),
            action,
            marks: contact.is_shin.into(),
            height: (0.5 - contact.depth.unwrap_or(0.0) / Cell::UNIT).min(32767.0) as u16,
        };
    }

    /// The contact that gives this stamp, as nearly as a stamp holds it.
    pub fn contact(&self, atlas: &Atlas, cell_size: f64) -> Contact {
        let feet = [Shape::LeftBoot, Shape::RightBoot, Shape::Paw, Shape::Hoof];
        let foot = FEET
            .iter()
            .zip(feet)
            .find(|(sole, _)| sole.id() == self.shape);
        let shape = match (self.shape, atlas.get(self.shape)) {
            (_, Some(baked)) => foot.map_or(Shape::Sole(baked.sole.clone()), |(_, foot)| foot),
            (Self::BOX, _) => Shape::Box,
            (Self::SPHERE, _) => Shape::Sphere,
            (Self::CAPSULE, _) => Shape::Capsule,
            (Self::WHEEL, _) => Shape::Wheel,
            (Self::SOFT, _) => Shape::soft(self.strength(), f32::from(self.pattern) / 32.0),
            _ => Shape::Disc,
        };
        let action = match self.extra.action {
            Self::SCOOP => Action::Scoop,
            Self::HEAP => Action::heap(self.amount()),
            Self::BLAST => Action::Blast,
            Self::MELT => Action::Melt,
            Self::PLOUGH => Action::Plough,
            _ => Action::Press,
        };
        let units = i32::from(self.depth) - i32::from(self.extra.height);
        let lugs = f32::from(self.pattern) / 65536.0 * f32::from(self.shape == Self::WHEEL);
        Contact {
            shape,
            at: self.at(cell_size),
            size: self.size(),
            heading: f32::from(self.heading) * (360.0 / TURN),
            pressure: self.pressure().filter(|_| self.shape != Self::SOFT),
            depth: (self.depth != u16::MAX).then_some(units as f32 * Cell::UNIT),
            sweep: self.sweep(),
            turn: f32::from(self.turn) * (360.0 / TURN),
            rolled: (lugs * self.tread_period(cell_size as f32)).into(),
            spin: self.amount() * f32::from(action == Action::Press),
            action,
            id: self.extra.id,
            is_shin: self.extra.marks & Extra::SHIN != 0,
        }
    }

    pub fn from_plain(plain: Plain) -> Self {
        let mut stamp = Self::zeroed();
        bytemuck::bytes_of_mut(&mut stamp)[..size_of::<Plain>()]
            .copy_from_slice(bytemuck::bytes_of(&plain));
        stamp
    }

    #[inline(always)]
    pub fn plain(&self) -> Plain {
        bytemuck::pod_read_unaligned(&bytemuck::bytes_of(self)[..size_of::<Plain>()])
    }

    /// Cubic metres that a heap pours, or metres that a wheel's rim slides.
    pub fn amount(&self) -> f32 {
        f32::from_bits(self.extra.amount)
    }

    /// Whether it is a boot, a paw or a hoof.
    pub fn is_foot(&self) -> bool {
        FEET[..4].iter().any(|sole| sole.id() == self.shape)
    }

    /// Whether a foot makes it on the way to or from its print.
    #[inline(always)]
    pub fn is_scuff(&self) -> bool {
        self.extra.marks & Extra::SHIN != 0 || self.shape == FEET[4].id()
    }

    pub fn is_copy(&self) -> bool {
        self.extra.marks & Extra::COPY != 0
    }

    /// The same for the ground across a seam, where it lies so many cells farther.
    pub fn copied(mut self, cells: DVec2) -> Self {
        self.set_place(self.place() + (cells * 256.0).round().as_i64vec2());
        self.extra.marks |= Extra::COPY;
        self
    }

    /// Its centre, in 256ths of a cell.
    pub fn place(&self) -> I64Vec2 {
        self.cell.as_i64vec2() * 256 + I64Vec2::from(self.within.map(i64::from))
    }

    pub fn set_place(&mut self, place: I64Vec2) {
        (self.cell, self.within) = ((place >> 8i32).as_ivec2(), place.as_u8vec2().into());
    }

    /// Its centre, in metres.
    pub fn at(&self, cell_size: f64) -> DVec2 {
        (self.cell.as_dvec2() + self.within().as_dvec2()) * cell_size
    }

    /// Metres from its centre within which it moves soil, generously.
    pub fn reach(&self) -> f64 {
        let spread = match self.extra.action {
            Self::HEAP => Action::cone(self.amount(), self.size().max_element(), 10.0).0,
            Self::BLAST => self.size().max_element(),
            _ => 0.0,
        };
        f64::from(self.size().length() + self.sweep().length() + spread) + 0.5
    }

    const STRENGTH_UNITS: f32 = 1.0e6;

    /// In metres.
    pub fn size(&self) -> Vec2 {
        Vec2::from(self.size.map(f32::from)) / SIZE_UNITS
    }

    /// In metres.
    pub fn sweep(&self) -> Vec2 {
        Vec2::from(self.sweep.map(f32::from)) / SWEEP_UNITS
    }

    /// In cells.
    #[inline(always)]
    pub fn within(&self) -> Vec2 {
        Vec2::from(self.within.map(f32::from)) / 256.0
    }

    /// In pascals.
    pub fn pressure(&self) -> Option<f32> {
        Some(expand(self.load.checked_sub(1)?) - 1.0)
    }

    /// Of a brush, in metres a second.
    pub fn strength(&self) -> f32 {
        ((expand(self.load) - 1.0) / Self::STRENGTH_UNITS).min(20.0)
    }

    pub fn tread_period(&self, cell_size: f32) -> f32 {
        tread_period(self.size().x, cell_size)
    }

    /// All of it that a form depends on, and nothing that differs from one step of a walk to the next.
    #[inline(always)]
    pub fn kind(&self) -> [u64; 3] {
        let falloff = self.pattern * u16::from(self.shape == Self::SOFT);
        let wide = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        let pair = |low: u16, high: u16| u32::from(low) | u32::from(high) << 16;
        [
            wide(self.shape, pair(self.size[0], self.size[1])),
            wide(
                pair(self.load, self.depth),
                pair(falloff, self.extra.height),
            ),
            wide(self.extra.amount, self.extra.action.into()),
        ]
    }

    /// A hash of all of its plain part but the cell.
    #[inline(always)]
    pub fn seed(&self) -> u32 {
        XxHash3_64::oneshot(&bytemuck::bytes_of(self)[8..size_of::<Plain>()]) as u32
    }

    /// A hash that is the same in two ticks only if pressing the stamp again would change nothing.
    #[inline(always)]
    pub fn fingerprint(&self, tick: u64) -> u64 {
        let hash = XxHash3_64::oneshot(bytemuck::bytes_of(self));
        hash.wrapping_add(if self.goes_on() { tick } else { 0 })
    }

    /// A brush and a spinning wheel dig on, and a heap is poured on.
    #[inline(always)]
    pub fn goes_on(&self) -> bool {
        self.shape == Self::SOFT || self.extra.amount != 0
    }

    #[inline(always)]
    pub fn is_still(&self) -> bool {
        self.sweep == [0; 2] && self.turn == 0
    }

    /// Refuses what no contact gives. Every other value of every part is safe to simulate.
    pub fn validate(&self) -> Result<(), Error> {
        for axis in 0..2 {
            check_range(
                "a stamp's cell",
                self.cell[axis],
                -FARTHEST_CELL..=FARTHEST_CELL,
            )?;
            check_range(
                "a stamp's size",
                self.size()[axis],
                0.001..=Contact::MAX_SIZE,
            )?;
        }
        check_range("a stamp's action", self.extra.action, 0..=Self::PLOUGH)?;
        check_range("a stamp's marks", self.extra.marks, 0..=3)?;
        check_range("a stamp's height", self.extra.height, 0..=32767)?;
        let amounts = match (self.extra.action, self.shape) {
            (Self::HEAP, _) => 0.0..=1000.0,
            (Self::PRESS, Self::WHEEL) => -Contact::MAX_SIZE..=Contact::MAX_SIZE,
            _ => 0.0..=0.0,
        };
        check_range("a stamp's volume or spin", self.amount(), amounts)?;
        if self.shape == Self::SOFT {
            check_range("a stamp's falloff", self.pattern, 0..=256)?;
            check_range("a brush's action", self.extra.action, 0..=0)?;
        } else if self.shape < Self::FIRST_SOLE {
            check_range("a stamp's shape", self.shape, 0..=Self::SOFT)?;
        }
        Ok(())
    }
}

/// Metres from one lug of a tyre to the next. Cells could not show any closer.
pub fn tread_period(width: f32, cell_size: f32) -> f32 {
    (0.36 * width).max(5.0 * cell_size)
}

/// A number from 1 to 2^31 as 5 bits of exponent and 11 of mantissa.
fn compact(number: f32) -> u16 {
    ((number.to_bits() - 1.0f32.to_bits() + 2048) >> 12) as u16
}

fn expand(bits: u16) -> f32 {
    f32::from_bits((u32::from(bits) << 12) + 1.0f32.to_bits())
}
