//! Avian's bodies on soft ground.
//!
//! A collider in the shape of a rut would wall a wheel in, or let it dig without end. So bodies
//! collide with the hard ground only, and the soil on it acts on them as forces.

mod bed;
mod foot;
mod footing;
mod soil;

use avian3d::prelude::*;
use bevy::prelude::*;

/// Makes Avian's dynamic bodies press into every [`Ground`](crate::Ground) by their own mass and shape,
/// and be held up and dragged by its soil. Add it beside `PhysicsPlugins` and `TroddenPlugin`.
///
/// Each ground gets a collider, and becomes a static body unless it is a body already. A cylinder on
/// its side is a wheel, which rolls freely if it is a child of its body.
///
/// A collider bears an equal share of its body's mass. Where joints bring it more, as on a wheel
/// under a chassis, give it a [`Deformer`](crate::Deformer) with that mass: its shape is then used too.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TroddenPhysicsPlugin;

impl TroddenPhysicsPlugin {
    /// The plugin.
    pub fn new() -> Self {
        Self
    }
}

/// Keeps a body or one of its colliders from pressing into soil, and from being held up by it.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct IgnoreSoil;

impl Plugin for TroddenPhysicsPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(
            PostUpdate,
            bed::add_colliders
                .after(crate::TroddenSystems::Prepare)
                .before(crate::TroddenSystems::Touch),
        )
        .add_observer(bed::remove_collider)
        .add_systems(
            // Here it follows the physics clock, whichever schedule runs that and however it pauses.
            PhysicsSchedule,
            (soil::release_ignored, soil::bear_bodies)
                .chain()
                .in_set(PhysicsStepSystems::First)
                .ambiguous_with_all(),
        )
        .register_type::<IgnoreSoil>();
    }
}
