//! What is remembered of each deformer, and when that is forgotten.

use bevy::prelude::*;
use trodden::internal::deformer;

use crate::{Deformer, GroundContact};

/// Insert this when you move an entity by a jump that may be too short to be recognised: no
/// [`Deformer`] on it or below it sweeps in that frame. The plugin removes it again.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[component(storage = "SparseSet")]
pub struct Teleported;

#[derive(Component, Default, Deref, DerefMut)]
pub(crate) struct Trace {
    #[deref]
    way: deformer::Trace<Entity>,
    /// For this frame's messages.
    pub report: Option<GroundContact>,
    pub has_warned: bool,
    /// Whether another peer presses for it.
    pub is_foreign: bool,
}

pub(crate) fn forget_teleported(
    mut commands: Commands,
    teleported: Query<Entity, With<Teleported>>,
    children: Query<&Children>,
    mut traces: Query<&mut Trace>,
) {
    for root in &teleported {
        commands.entity(root).try_remove::<Teleported>();
        for entity in children.iter_descendants(root).chain([root]) {
            if let Ok(mut trace) = traces.get_mut(entity) {
                trace.forget();
            }
        }
    }
}

pub(crate) fn forget_removed(removed: On<Remove, Deformer>, mut traces: Query<&mut Trace>) {
    if let Ok(mut trace) = traces.get_mut(removed.entity) {
        trace.forget();
    }
}
