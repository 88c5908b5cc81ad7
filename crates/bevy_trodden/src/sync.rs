//! The two ends of [`trodden::sync`] as components, for any transport.

use bevy::prelude::*;
use trodden::sync::{Publisher, Subscriber};

/// Shares a server's [`Ground`](crate::Ground) with its clients.
///
/// The plugin queues their input and publishes each tick. Adding clients, saying where their players
/// are and carrying the packets is left to `TroddenRepliconPlugin`, or to your own transport.
#[derive(Component, Debug, Default, Deref, DerefMut)]
pub struct GroundPublisher(Publisher);

/// Makes a client's [`Ground`](crate::Ground) follow a [`GroundPublisher`].
///
/// The plugin takes the input of each [`LocalPlayer`](crate::LocalPlayer), and runs what has arrived.
/// Carrying the packets is left to `TroddenRepliconPlugin`, or to your own transport.
#[derive(Component, Debug, Default, Deref, DerefMut)]
#[require(HasFollowed)]
pub struct GroundSubscriber(Subscriber);

/// Stays on a ground that has followed a server. Its tracks must not replace the player's own saves.
#[derive(Component, Default)]
pub(crate) struct HasFollowed;
