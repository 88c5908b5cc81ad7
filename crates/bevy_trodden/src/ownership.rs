//! Which peer presses what.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::{ChunkLoader, GroundSubscriber, Replica};

/// On a client, marks what its own player moves: a character, or a car.
///
/// Only each [`Deformer`](crate::Deformer), collider and [`Figure`](crate::Figure) on such an entity or
/// below it presses into a ground that follows a server. All else is the server's to press, or another
/// client's. On a [`Replica`], everything presses for as long as nothing has this mark.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Transform, ChunkLoader)]
pub struct LocalPlayer;

#[derive(SystemParam)]
pub(crate) struct Ownership<'w, 's> {
    players: Query<'w, 's, (), With<LocalPlayer>>,
    parents: Query<'w, 's, &'static ChildOf>,
    subscribed: Query<'w, 's, (), With<GroundSubscriber>>,
    replicas: Query<'w, 's, (), With<Replica>>,
}

impl Ownership<'_, '_> {
    pub fn presses(&self, entity: Entity, ground: Entity) -> bool {
        let is_followed = self.subscribed.contains(ground)
            || (self.replicas.contains(ground) && !self.players.is_empty());
        let mut line = std::iter::once(entity).chain(self.parents.iter_ancestors(entity));
        !is_followed || line.any(|entity| self.players.contains(entity))
    }
}
