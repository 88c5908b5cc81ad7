//! A client's subscriptions.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_replicon::prelude::*;

use super::{BulkPacket, GroundId, Sharing, TickPacket, ToServer};
use crate::{Ground, GroundSubscriber, TroddenSystems};

/// The ground of each subscription in this connection, by its number.
#[derive(Resource, Default)]
struct Subscriptions {
    grounds: HashMap<u32, Entity>,
    next: u32,
}

pub(super) fn add_to(app: &mut App) {
    let systems = (
        (receive, subscribe).chain().in_set(Sharing),
        send.after(TroddenSystems::Tick).before(ClientSystems::Send),
    );
    app.init_resource::<Subscriptions>()
        .add_systems(PostUpdate, systems.run_if(in_state(ClientState::Connected)))
        .add_systems(OnExit(ClientState::Connected), disconnect);
}

type Unsubscribed<'w, 's> =
    Query<'w, 's, (Entity, &'static GroundId), (With<Ground>, Without<GroundSubscriber>)>;

fn subscribe(
    mut commands: Commands,
    mut subscriptions: ResMut<Subscriptions>,
    (new, subscribed): (Unsubscribed, Query<(), With<GroundSubscriber>>),
    mut requests: MessageWriter<ToServer>,
) {
    let gone = (subscriptions.grounds).extract_if(|_, ground| !subscribed.contains(*ground));
    requests.write_batch(gone.map(|(number, _)| ToServer::Unsubscribe(number)));
    for (entity, id) in &new {
        let number = subscriptions.next;
        subscriptions.next = number.wrapping_add(1);
        subscriptions.grounds.insert(number, entity);
        commands.entity(entity).insert(GroundSubscriber::default());
        requests.write(ToServer::Subscribe(number, id.0.clone()));
    }
}

fn receive(
    mut commands: Commands,
    subscriptions: Res<Subscriptions>,
    mut subscribers: Query<&mut GroundSubscriber>,
    mut ticks: MessageReader<TickPacket>,
    mut bulk: MessageReader<BulkPacket>,
) {
    let ticks = ticks.read().map(|packet| (packet.0, &packet.1));
    for (number, bytes) in ticks.chain(bulk.read().map(|packet| (packet.0, &packet.1))) {
        if let Some(&entity) = subscriptions.grounds.get(&number)
            && let Ok(mut subscriber) = subscribers.get_mut(entity)
            && (bytes.is_empty()
                || (subscriber
                    .receive(bytes)
                    .inspect_err(|error| error!("ground {entity}: {error}")))
                .is_err())
        {
            // It subscribes anew, and waits until the server has that ground again.
            commands.entity(entity).remove::<GroundSubscriber>();
        }
    }
}

fn send(
    subscriptions: Res<Subscriptions>,
    mut subscribers: Query<&mut GroundSubscriber>,
    mut requests: MessageWriter<ToServer>,
) {
    for (&number, &ground) in &subscriptions.grounds {
        if let Ok(mut subscriber) = subscribers.get_mut(ground) {
            let packets = subscriber.take_packets().into_iter();
            requests.write_batch(packets.map(|bytes| ToServer::Packet(number, bytes)));
        }
    }
}

fn disconnect(mut commands: Commands, mut subscriptions: ResMut<Subscriptions>) {
    for (_, ground) in subscriptions.grounds.drain() {
        commands.entity(ground).try_remove::<GroundSubscriber>();
    }
}
