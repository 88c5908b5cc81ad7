//! What an engine's plugin needs to press a hull by its own means.

use crate::Traction;
pub use crate::traction::{BURIED, Imprint};

/// That of the undisturbed surface where it was last sensed. None off the ground.
pub fn normal(traction: &Traction) -> Option<glam::Vec3> {
    traction.normal()
}

/// What it presses with where it was last sensed. None off the ground.
pub fn imprint(traction: &Traction) -> Option<&Imprint> {
    traction.imprint()
}
