//! Avian's bodies on soft ground.
//!
//! A collider in the shape of a rut would wall a wheel in, or let it dig without end. So bodies
//! collide with the hard ground only, and the soil on it acts on them as the forces of
//! [`trodden::Traction`].

mod bed;
mod belt;
mod forces;
mod hull;
mod sense;

use avian3d::dynamics::integrator::IntegrationSystems;
use avian3d::prelude::*;
use bevy::prelude::*;

pub use self::belt::Belt;
pub use self::sense::SoilContact;
use crate::TroddenSystems;

/// Makes Avian's dynamic bodies press into every [`Ground`](crate::Ground) by their shape and the load
/// that they bear, and be held up, gripped and dragged by its soil. Add it beside `PhysicsPlugins` and
/// `TroddenPlugin`.
///
/// Each ground gets colliders, and becomes a static body unless it or an ancestor is a body already.
/// A cylinder on its side is a wheel. It rolls freely if it is a child of a body that is not on its axle.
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
        let beds = (
            bed::shape_colliders,
            bed::share::<CollisionLayers>,
            bed::share::<Restitution>,
            bed::find_carriers,
        );
        let sense = (
            sense::release,
            sense::enlist,
            sense::wake,
            sense::sense,
            sense::press,
        );
        app.add_systems(
            PostUpdate,
            (beds.chain().after(TroddenSystems::Prepare)).before(TroddenSystems::Touch),
        )
        .add_observer(bed::remove_colliders)
        .add_systems(
            // Here they follow the physics clock, whichever schedule runs that and however it pauses.
            PhysicsSchedule,
            (
                (belt::wake, sense.chain())
                    .chain()
                    .in_set(PhysicsStepSystems::First),
                (belt::drive_on_colliders.after(PhysicsStepSystems::NarrowPhase))
                    .before(PhysicsStepSystems::Solver),
            )
                .ambiguous_with_all(),
        )
        .add_systems(
            SubstepSchedule,
            forces::apply
                .before(IntegrationSystems::Velocity)
                .ambiguous_with_all(),
        )
        .register_type::<Belt>()
        .register_type::<IgnoreSoil>();
    }
}
