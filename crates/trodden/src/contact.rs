use glam::{DVec2, Vec2};

use crate::error::check_range;
use crate::{Action, Error, Heightfield, Shape};

/// Something that touches the ground during one tick.
///
/// ```
/// use trodden::{Contact, Shape, glam::DVec2};
///
/// let step = Contact::new(Shape::LeftBoot, DVec2::new(2.0, -1.0))
///     .with_heading(90.0)
///     .with_mass(80.0);
/// let pit = Contact::scoop(DVec2::ZERO, 0.5, 0.2);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// Its underside.
    pub shape: Shape,
    /// Where its centre is at the end of the tick: x and z, in metres.
    pub at: DVec2,
    /// Its full width and length, in metres: 0.001 to [`MAX_SIZE`](Self::MAX_SIZE). By default
    /// [`Shape::default_size`].
    pub size: Vec2,
    /// Where it points at the end of the tick, in degrees clockwise from -z. By default 0.
    pub heading: f32,
    /// Its load, in pascals: 0 to 10^9. It sinks by Bekker's law, and no farther than the soil's
    /// packed floor. With neither this nor a depth, [`DEFAULT_PRESSURE`](Self::DEFAULT_PRESSURE).
    pub pressure: Option<f32>,
    /// Metres from the undisturbed surface down to its lowest point: -2 to 100, where it is negative
    /// in a heap. Alone, it reaches down to the hard ground. With a pressure, the contact stops at
    /// the shallower of the two.
    pub depth: Option<f32>,
    /// Metres that it moved during the tick, along x and z, each at most
    /// [`MAX_SIZE`](Self::MAX_SIZE). It presses all the way. By default 0.
    pub sweep: Vec2,
    /// Degrees that it turned during the tick, clockwise: -180 to 180. By default 0.
    pub turn: f32,
    /// Metres that a wheel has rolled forwards so far, which places its tread. By default 0.
    pub rolled: f64,
    /// Metres that a wheel's rim slid backwards over the ground during the tick, beyond its rolling:
    /// -40 to 40, by default 0. It digs by that, and throws the soil the way that the rim slides. At the
    /// greatest pressure, 1e9, it digs no deeper than its depth: physics decides how fast it sinks.
    pub spin: f32,
    /// What it does. By default it presses.
    pub action: Action,
    /// A number of the game's own that says who made it, and comes back in a [`Pass`](crate::Pass)
    /// or a [`Scoop`](crate::Scoop). By default 0.
    pub id: u32,
    /// Whether it is the leg of a foot that wades.
    pub(crate) is_shin: bool,
}

impl Contact {
    /// The greatest width, length and sweep, in metres.
    pub const MAX_SIZE: f32 = 40.0;
    /// The pressure of a contact that is given no load, in pascals: about that under a walker.
    pub const DEFAULT_PRESSURE: f32 = 30_000.0;
    pub(crate) const MAX_PRESSURE: f32 = 1.0e9;
    /// Metres a second squared.
    pub(crate) const GRAVITY: f32 = 9.81;

    /// A contact at rest.
    pub fn new(shape: Shape, at: DVec2) -> Self {
        Self {
            size: shape.default_size(),
            shape,
            at,
            heading: 0.0,
            pressure: None,
            depth: None,
            sweep: Vec2::ZERO,
            turn: 0.0,
            rolled: 0.0,
            spin: 0.0,
            action: Action::Press,
            id: 0,
            is_shin: false,
        }
    }

    /// Takes the soil out of a round pit, `width` metres across and `depth` deep.
    pub fn scoop(at: DVec2, width: f32, depth: f32) -> Self {
        Self::round(Action::Scoop, at, width).with_depth(depth)
    }

    /// Pours on a heap of `volume` cubic metres.
    pub fn heap(at: DVec2, volume: f32) -> Self {
        Self::new(Shape::Disc, at).with_action(Action::heap(volume))
    }

    /// Makes a crater, `width` metres across and `depth` deep.
    pub fn blast(at: DVec2, width: f32, depth: f32) -> Self {
        Self::round(Action::Blast, at, width).with_depth(depth)
    }

    /// Melts a round hole, `width` metres across and at most `depth` deep.
    pub fn melt(at: DVec2, width: f32, depth: f32) -> Self {
        Self::round(Action::Melt, at, width).with_depth(depth)
    }

    /// A blade, `width` metres across and held `depth` below the undisturbed surface. Sweep it.
    pub fn plough(at: DVec2, width: f32, depth: f32) -> Self {
        let blade = Self::new(Shape::Box, at).with_size(width, 0.1);
        blade.with_action(Action::Plough).with_depth(depth)
    }

    fn round(action: Action, at: DVec2, width: f32) -> Self {
        let disc = Self::new(Shape::Disc, at).with_size(width, width);
        disc.with_action(action)
    }

    /// Sets [`size`](Self::size).
    pub fn with_size(mut self, width: f32, length: f32) -> Self {
        self.size = Vec2::new(width, length);
        self
    }

    /// Sets [`heading`](Self::heading).
    pub fn with_heading(self, heading: f32) -> Self {
        Self { heading, ..self }
    }

    /// Sets [`pressure`](Self::pressure).
    pub fn with_pressure(mut self, pascals: f32) -> Self {
        self.pressure = Some(pascals);
        self
    }

    /// Sets the pressure to that of a weight on the contact's [`area`](Self::area). Set the size
    /// first.
    pub fn with_mass(self, kilograms: f32) -> Self {
        let pascals = kilograms * Self::GRAVITY / self.area();
        self.with_pressure(pascals)
    }

    /// Sets [`depth`](Self::depth).
    pub fn with_depth(mut self, metres: f32) -> Self {
        self.depth = Some(metres);
        self
    }

    /// Sweeps the contact from where it was, and how it pointed, a tick ago. Set the heading first.
    pub fn swept_from(mut self, at: DVec2, heading: f32) -> Self {
        self.sweep = (self.at - at).as_vec2();
        self.turn = (self.heading - heading + 180.0).rem_euclid(360.0) - 180.0;
        self
    }

    /// Sets [`rolled`](Self::rolled).
    pub fn with_rolled(self, rolled: f64) -> Self {
        Self { rolled, ..self }
    }

    /// Sets [`spin`](Self::spin).
    pub fn with_spin(self, spin: f32) -> Self {
        Self { spin, ..self }
    }

    /// Sets [`action`](Self::action).
    pub fn with_action(self, action: Action) -> Self {
        Self { action, ..self }
    }

    /// Sets [`id`](Self::id).
    pub fn with_id(self, id: u32) -> Self {
        Self { id, ..self }
    }

    /// The square metres that bear its load. For a ball or a wheel, a typical value.
    pub fn area(&self) -> f32 {
        self.size.x * self.size.y * self.shape.bearing_share()
    }

    /// Metres that it has swept along its heading.
    pub fn advance(&self) -> f32 {
        let (sin, cos) = libm::sincosf(self.heading.to_radians());
        self.sweep.perp_dot(Vec2::new(cos, sin))
    }

    /// Checks that every setting is within its range.
    #[inline(always)]
    pub fn validate(&self) -> Result<(), Error> {
        self.shape.validate()?;
        check_position("at", self.at)?;
        for axis in 0..2 {
            check_range("size", self.size[axis], 0.001..=Self::MAX_SIZE)?;
            check_range("sweep", self.sweep[axis], -Self::MAX_SIZE..=Self::MAX_SIZE)?;
        }
        check_range("heading", self.heading, -1.0e6..=1.0e6)?;
        check_range(
            "pressure",
            self.pressure.unwrap_or(0.0),
            0.0..=Self::MAX_PRESSURE,
        )?;
        check_range("depth", self.depth.unwrap_or(0.0), -2.0..=100.0)?;
        check_range("turn", self.turn, -180.0..=180.0)?;
        check_range("rolled", self.rolled, -1.0e12..=1.0e12)?;
        check_range("spin", self.spin, -Self::MAX_SIZE..=Self::MAX_SIZE)?;
        match (self.action, &self.shape) {
            (Action::Press, _) => Ok(()),
            (_, Shape::Soft { .. }) => {
                Err(Error::invalid("action", "set", "none for a soft brush"))
            }
            (Action::Heap { volume }, _) => {
                Action::check_heap(volume, self.size.max_element(), 90.0, 0.0)
            }
            _ => Ok(()),
        }
    }

    /// As [`validate`](Self::validate), for a ground whose ticks follow that rule.
    #[inline(always)]
    pub fn validate_under(&self, rule: u32) -> Result<(), Error> {
        self.validate()?;
        if rule > 1 {
            return Ok(());
        }
        check_range("depth", self.depth.unwrap_or(0.0), 0.0..=100.0)?;
        match (self.action, self.spin) {
            (Action::Press, 0.0) => Ok(()),
            (Action::Press, spin) => Err(Error::invalid("spin", spin, "0 under rule 1")),
            (action, _) => Err(Error::invalid(
                "action",
                format_args!("{action:?}"),
                "a press under rule 1",
            )),
        }
    }
}

/// Refuses a point that is far off even the largest terrain.
#[inline(always)]
pub(crate) fn check_position(name: &str, at: DVec2) -> Result<(), Error> {
    check_range(name, at.x, -Heightfield::MAX_SIZE..=Heightfield::MAX_SIZE)?;
    check_range(name, at.y, -Heightfield::MAX_SIZE..=Heightfield::MAX_SIZE)
}
