//! Shares every ground over bevy_replicon.
//!
//! A client subscribes to each ground that it has, by its [`GroundId`]. The rest is
//! [`trodden::sync`], whose packets travel as three messages.

mod client;
mod server;

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use serde::{Deserialize, Serialize};
use trodden::sync::Limits;

pub use self::server::{InputRefused, PlayerOf};
use crate::{Ground, TroddenSystems};

/// Makes every [`Ground`] of a client follow that of its server: ticks, late joins, edits, the client's
/// own input with prediction, and repair.
///
/// Add it on both, after `RepliconPlugins` and `TroddenPlugin`. Each builds the same grounds. The server
/// gives a client's characters [`PlayerOf`], and the client gives its own
/// [`LocalPlayer`](crate::LocalPlayer). Without a connection a ground ticks by itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TroddenRepliconPlugin {
    /// What the server lets a client press.
    pub limits: Limits,
}

impl TroddenRepliconPlugin {
    /// Sets [`limits`](Self::limits).
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits }
    }
}

/// Says which ground is which, between a server and its clients: up to 256 bytes.
///
/// A ground that lacks one is known by the `Name`s of its entity and its ancestors, its size, and where
/// it lies within its parent at first. So only one that moves, or has a twin, needs it.
#[derive(Component, Clone, Debug, PartialEq, Eq, Hash, Reflect)]
#[reflect(Component)]
pub struct GroundId(String);

impl GroundId {
    const MAX_BYTES: usize = 256;

    /// Any text that no other ground has.
    pub fn new(id: impl Into<String>) -> Self {
        Self(id.into())
    }
}

/// Each has the number that the client has given to a subscription.
#[derive(Message, Serialize, Deserialize)]
enum ToServer {
    Subscribe(u32, String),
    Unsubscribe(u32),
    Packet(u32, Vec<u8>),
}

/// An empty packet ends the subscription.
#[derive(Message, Serialize, Deserialize)]
struct TickPacket(u32, Vec<u8>);

#[derive(Message, Serialize, Deserialize)]
struct BulkPacket(u32, Vec<u8>);

impl Plugin for TroddenRepliconPlugin {
    fn build(&self, app: &mut App) {
        app.add_client_message::<ToServer>(Channel::Ordered)
            .add_server_message::<TickPacket>(Channel::Ordered)
            .add_server_message::<BulkPacket>(Channel::Ordered)
            .make_message_independent::<TickPacket>()
            .make_message_independent::<BulkPacket>()
            .register_type::<GroundId>()
            .add_systems(
                PostUpdate,
                name_grounds.after(TroddenSystems::Prepare).before(Sharing),
            )
            .configure_sets(PostUpdate, Sharing.before(TroddenSystems::Touch));
        server::add_to(app, self.limits);
        client::add_to(app);
    }
}

/// Where grounds get their publishers and subscribers, and packets are taken in.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Sharing;

fn name_grounds(
    mut commands: Commands,
    nameless: Query<(Entity, &Ground, &Transform), Without<GroundId>>,
    named: Query<(Entity, Ref<GroundId>)>,
    names: Query<&Name>,
    parents: Query<&ChildOf>,
) {
    for (entity, ground, transform) in &nameless {
        let line = std::iter::once(entity).chain(parents.iter_ancestors(entity));
        let path: String = names
            .iter_many(line)
            .map(|name| format!("{name:.40}, "))
            .take(4)
            .collect();
        let [low, high] = ground.surface().extent();
        let (size, at) = (
            (100.0 * (high - low)).round().as_i64vec2(),
            (100.0 * transform.translation).round().as_i64vec3(),
        );
        commands
            .entity(entity)
            .insert(GroundId(format!("{path}{size} cm at {at}")));
    }
    for (entity, id) in named.iter().filter(|(_, id)| id.is_added()) {
        if id.0.len() > GroundId::MAX_BYTES
            || named
                .iter()
                .any(|other| other.0 < entity && *other.1 == *id)
        {
            error!(
                "ground {entity} needs a `GroundId` of its own, of up to 256 bytes: it has {:?}",
                id.0
            );
        }
    }
}
