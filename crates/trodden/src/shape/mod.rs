//! What presses into the ground.

mod atlas;
mod feet;
mod sole;

use glam::Vec2;

pub(crate) use atlas::{Atlas, Baked};
pub(crate) use feet::FEET;
pub use sole::Sole;

use crate::Error;
use crate::error::check_range;

/// The underside of a [`Contact`](crate::Contact), which gives it its size.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// Flat and round, or elliptical.
    Disc,
    /// Flat and rectangular.
    Box,
    /// A ball, or an ellipsoid as tall as its smaller size.
    Sphere,
    /// A rod with round ends, lying along its greater size.
    Capsule,
    /// A left boot, with a heel and a tread.
    LeftBoot,
    /// A right boot, with a heel and a tread.
    RightBoot,
    /// A pad and four toes.
    Paw,
    /// A horseshoe around a frog.
    Hoof,
    /// An upright tyre whose length is its diameter. Its tread follows
    /// [`Contact::rolled`](crate::Contact::rolled).
    Wheel,
    /// A grey picture, or the underside of a mesh.
    Sole(Sole),
    /// A brush that digs for as long as it is held, and raises no rim. At a distance `d` from its
    /// centre it digs `strength * (1 - d / radius) ^ falloff` metres a second. See [`soft`](Self::soft).
    #[non_exhaustive]
    Soft {
        /// Metres a second at the centre: 0 to 20, usually 1.
        strength: f32,
        /// 0 (a flat bottom) to 8 (a spike), usually 1.
        falloff: f32,
    },
}

impl Shape {
    /// The [`Soft`](Self::Soft) brush.
    pub const fn soft(strength: f32, falloff: f32) -> Self {
        Self::Soft { strength, falloff }
    }

    /// The width and length that a contact has unless it is given others, in metres.
    pub fn default_size(&self) -> Vec2 {
        match self {
            Self::Disc | Self::Box | Self::Sphere => Vec2::splat(0.3),
            Self::Capsule => Vec2::new(0.2, 0.6),
            Self::LeftBoot | Self::RightBoot => Vec2::new(0.125, 0.32),
            Self::Paw => Vec2::new(0.09, 0.1),
            Self::Hoof => Vec2::new(0.13, 0.14),
            Self::Wheel => Vec2::new(0.25, 0.7),
            Self::Sole(sole) => sole.size(),
            Self::Soft { .. } => Vec2::splat(0.5),
        }
    }

    /// The share of width times length that bears a load. For round shapes it grows as they sink,
    /// and this is a typical value.
    pub(crate) fn bearing_share(&self) -> f32 {
        match self {
            Self::Box => 1.0,
            Self::Disc | Self::Soft { .. } => std::f32::consts::FRAC_PI_4,
            Self::LeftBoot | Self::RightBoot | Self::Hoof => 0.7,
            Self::Paw | Self::Capsule => 0.55,
            Self::Sphere | Self::Wheel => 0.4,
            Self::Sole(sole) => sole.bearing_share(),
        }
    }

    /// Whether it is a boot, a paw or a hoof.
    pub fn is_foot(&self) -> bool {
        matches!(
            self,
            Self::LeftBoot | Self::RightBoot | Self::Paw | Self::Hoof
        )
    }

    #[inline(always)]
    pub(crate) fn validate(&self) -> Result<(), Error> {
        if let Self::Soft { strength, falloff } = *self {
            check_range("strength", strength, 0.0..=20.0)?;
            check_range("falloff", falloff, 0.0..=8.0)?;
        }
        Ok(())
    }
}
