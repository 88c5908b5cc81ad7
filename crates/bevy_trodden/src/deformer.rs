use bevy::math::DVec2;
use bevy::prelude::*;
use trodden::{Action, Contact, Shape};

use crate::trace::Trace;

/// Makes an entity press into any [`Ground`](crate::Ground) that it touches: a foot, a wheel, a crate.
///
/// It touches when its lowest point is in the soil, or within a centimetre of it. Between frames it
/// sweeps, unless it jumped: a move at 30 m/s more than twice its speed is a teleport, and so is
/// any that the game marks as [`Teleported`](crate::Teleported). Lengths are in metres, whatever the
/// entity's scale.
///
/// A boot, a paw or a hoof also scuffs where it lands and lifts, and wades if it sinks deep.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[require(Transform, Trace)]
#[non_exhaustive]
pub struct Deformer {
    /// Its underside.
    #[reflect(ignore, default = "Deformer::plain_shape")]
    pub shape: Shape,
    /// Its full width and length: 0.001 to 40. By default [`Shape::default_size`].
    pub size: Vec2,
    /// Kilograms that bear on it, from 0, which limit how deep it goes. With none, the default, it
    /// is as if about a walker's weight were on each boot's area of it.
    pub mass: Option<f32>,
    /// From the entity's origin to the middle of its underside: to its right, up from the ground, and
    /// backwards. For a ball or a wheel by default its radius down, and otherwise 0.
    pub offset: Vec3,
    /// The entity's own axis that points to its right, or along its axle. By default x.
    pub right: Dir3,
    /// How much deeper than its real pose it may press, from 0: by default 0.05. A character that
    /// walks on top of the soil leaves prints this deep.
    pub sink: f32,
    /// How far it may slide from where it landed before it drags its print along, from 0. Animated
    /// feet always slide a little, so for boots, paws and hooves it is by default 0.3, and otherwise 0.
    pub slack: f32,
    /// What it does in each tick in which it touches. By default it presses.
    #[reflect(ignore)]
    pub action: Action,
}

impl Default for Deformer {
    fn default() -> Self {
        Self::new(Self::plain_shape())
    }
}

impl Deformer {
    /// A shape at its usual size.
    pub fn new(shape: Shape) -> Self {
        let size = shape.default_size();
        let is_foot = shape.is_foot();
        Self {
            shape,
            size,
            mass: None,
            offset: Vec3::ZERO,
            right: Dir3::X,
            sink: 0.05,
            slack: if is_foot { 0.3 } else { 0.0 },
            action: Action::Press,
        }
        .with_size(size.x, size.y)
    }

    /// A ball around the entity's origin.
    pub fn ball(radius: f32) -> Self {
        Self::new(Shape::Sphere).with_size(2.0 * radius, 2.0 * radius)
    }

    /// A tyre around the entity's origin. If it turns faster than it rolls, it digs and throws soil.
    pub fn wheel(radius: f32, width: f32) -> Self {
        Self::new(Shape::Wheel).with_size(width, 2.0 * radius)
    }

    /// A plough's blade, whose cutting edge is at the entity's origin.
    pub fn blade(width: f32) -> Self {
        let board = Self::new(Shape::Box).with_size(width, 0.1);
        board.with_sink(0.0).with_action(Action::Plough)
    }

    /// Sets [`size`](Self::size), and for a round shape the [`offset`](Self::offset) down to match.
    pub fn with_size(mut self, width: f32, length: f32) -> Self {
        self.size = Vec2::new(width, length);
        match self.shape {
            Shape::Sphere | Shape::Capsule => self.offset.y = -width.min(length) / 2.0,
            Shape::Wheel => self.offset.y = -length / 2.0,
            _ => {}
        }
        self
    }

    /// Sets [`mass`](Self::mass).
    pub fn with_mass(self, kilograms: f32) -> Self {
        Self {
            mass: Some(kilograms),
            ..self
        }
    }

    /// Sets [`offset`](Self::offset).
    pub fn with_offset(self, offset: Vec3) -> Self {
        Self { offset, ..self }
    }

    /// Sets [`right`](Self::right).
    pub fn with_right(self, right: Dir3) -> Self {
        Self { right, ..self }
    }

    /// Sets [`sink`](Self::sink).
    pub fn with_sink(self, sink: f32) -> Self {
        Self { sink, ..self }
    }

    /// Sets [`slack`](Self::slack).
    pub fn with_slack(self, slack: f32) -> Self {
        Self { slack, ..self }
    }

    /// Sets [`action`](Self::action).
    pub fn with_action(self, action: Action) -> Self {
        Self { action, ..self }
    }

    fn plain_shape() -> Shape {
        Shape::Disc
    }

    /// Without its place.
    pub(crate) fn contact(&self) -> Contact {
        let contact =
            Contact::new(self.shape.clone(), DVec2::ZERO).with_size(self.size.x, self.size.y);
        let contact = contact.with_action(self.action);
        match self.mass {
            Some(mass) => contact.with_mass(mass),
            None => contact.with_pressure(Contact::DEFAULT_PRESSURE),
        }
    }
}
