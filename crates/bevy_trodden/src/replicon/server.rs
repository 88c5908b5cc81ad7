//! A server's publishers, and what each client has subscribed to.

use std::time::Duration;

use bevy::math::DVec3;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_replicon::prelude::*;
use trodden::Error;
use trodden::internal::reader::invalid;
use trodden::sync::Limits;

use super::{BulkPacket, GroundId, Sharing, TickPacket, ToServer};
use crate::{ChunkLoader, Ground, GroundPublisher, TroddenSystems};

/// The most subscriptions of a client, and how many of them get their snapshots at a time. A transport
/// holds only so many bytes that are on their way.
const MOST_SUBSCRIPTIONS: usize = 4096;
const MOST_JOINING: usize = 4;
/// From the start of a subscription to that of the next to the same ground. A new one may press at
/// a fresh rate, and costs a snapshot.
const PAUSE: Duration = Duration::from_secs(3);

/// On a server, marks a character or a vehicle of the client with that entity.
///
/// The client may press only near such entities, and gets the tracks near them first. If the client
/// presses for it, give it no deformers on the server.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform, ChunkLoader)]
pub struct PlayerOf(pub Entity);

/// A client has sent something damaged, or past the [`Limits`]. It has changed nothing. An honest one
/// may do so now and then, as when it has just been teleported.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InputRefused {
    /// The entity with its `ConnectedClient`.
    pub client: Entity,
    /// Why.
    pub error: Error,
}

#[derive(Component, Default)]
struct Subscriptions {
    /// Those that wait for their ground or their turn, by its id.
    waiting: HashMap<String, u32>,
    /// The ground of each that has begun, by its number, and the other way round.
    grounds: HashMap<u32, Entity>,
    numbers: HashMap<Entity, u32>,
    /// When the latest began, for as long as that matters.
    began: HashMap<Entity, Duration>,
}

impl Subscriptions {
    fn end(&mut self, number: u32) -> Option<Entity> {
        let ground = self.grounds.remove(&number)?;
        self.numbers.remove(&ground);
        Some(ground)
    }
}

type Published<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        &'static mut Ground,
        &'static mut GroundPublisher,
        &'static GroundId,
    ),
>;

pub(super) fn add_to(app: &mut App, limits: Limits) {
    let publish =
        move |mut commands: Commands,
              new: Query<Entity, (With<Ground>, Without<GroundPublisher>)>| {
            for entity in &new {
                let mut publisher = GroundPublisher::default();
                publisher.set_limits(limits);
                commands.entity(entity).insert(publisher);
            }
        };
    let systems = (
        (publish, follow_players, receive).chain().in_set(Sharing),
        send.after(TroddenSystems::Tick).before(ServerSystems::Send),
    );
    app.add_message::<InputRefused>()
        .register_required_components::<ConnectedClient, Subscriptions>()
        .add_systems(PostUpdate, systems.run_if(in_state(ServerState::Running)))
        .add_observer(dismiss);
}

fn dismiss(left: On<Remove, ConnectedClient>, mut publishers: Query<&mut GroundPublisher>) {
    (publishers.iter_mut()).for_each(|mut publisher| publisher.remove(left.entity.to_bits()));
}

/// Begins the subscriptions that are due, the nearest first, and tells publishers where players are.
fn follow_players(
    mut clients: Query<(Entity, &mut Subscriptions), With<AuthorizedClient>>,
    mut grounds: Published,
    players: Query<(Entity, &PlayerOf)>,
    transforms: TransformHelper,
    time: Res<Time<Real>>,
) {
    for (client, mut own) in &mut clients {
        let poses = players.iter().filter(|(_, of)| of.0 == client);
        let poses = poses.flat_map(|(player, _)| transforms.compute_global_transform(player));
        let places: Vec<DVec3> = poses.map(|pose| pose.translation().as_dvec3()).collect();
        own.began.retain(|_, then| time.elapsed() - *then < PAUSE);
        let key = client.to_bits();
        let joining = grounds
            .iter()
            .filter(|(.., publisher, _)| publisher.is_joining(key));
        let distance = |ground: &Ground| {
            let distances = places
                .iter()
                .map(|place| place.distance(ground.pose().translation));
            distances.fold(f64::MAX, f64::min)
        };
        if !own.waiting.is_empty()
            && joining.count() < MOST_JOINING
            && let Some((entity, _, mut publisher, id)) = (grounds.iter_mut())
                .filter(|(entity, .., id)| {
                    own.waiting.contains_key(&id.0)
                        && !own.began.contains_key(entity)
                        && !own.numbers.contains_key(entity)
                })
                .min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1)))
            && let Some(number) = own.waiting.remove(&id.0)
        {
            publisher.add(key);
            own.grounds.insert(number, entity);
            own.numbers.insert(entity, number);
            own.began.insert(entity, time.elapsed());
        }
        for &ground in own.numbers.keys() {
            if let Ok((_, _, mut publisher, _)) = grounds.get_mut(ground) {
                publisher.set_players(key, places.iter().copied());
            }
        }
    }
}

fn receive(
    mut requests: MessageReader<FromClient<ToServer>>,
    mut clients: Query<&mut Subscriptions>,
    mut grounds: Published,
    mut refusals: MessageWriter<InputRefused>,
) {
    for request in requests.read() {
        let Some(client) = request.client_id.entity() else {
            continue;
        };
        let Ok(mut own) = clients.get_mut(client) else {
            continue;
        };
        let outcome = match &request.message {
            ToServer::Subscribe(number, id) => {
                let is_sound = own.waiting.len() + own.grounds.len() < MOST_SUBSCRIPTIONS
                    && id.len() <= GroundId::MAX_BYTES
                    && !own.grounds.contains_key(number)
                    && !own.waiting.values().any(|other| other == number);
                (is_sound.then(|| _ = own.waiting.insert(id.clone(), *number))).ok_or_else(|| {
                    invalid(
                        "a subscription",
                        "one too many, or too long",
                        "one for each ground",
                    )
                })
            }
            ToServer::Unsubscribe(number) => {
                own.waiting.retain(|_, other| other != number);
                if let Some((_, _, mut publisher, _)) = own
                    .end(*number)
                    .and_then(|ground| grounds.get_mut(ground).ok())
                {
                    publisher.remove(client.to_bits());
                }
                Ok(())
            }
            ToServer::Packet(number, bytes) => match own
                .grounds
                .get(number)
                .map(|&ground| grounds.get_mut(ground))
            {
                Some(Ok((_, ground, mut publisher, _))) => {
                    publisher.receive(client.to_bits(), &ground, bytes)
                }
                // It has yet to hear that the ground is gone.
                _ => Ok(()),
            },
        };
        if let Err(error) = outcome {
            warn_once!("the input of client {client} is refused, since {error}");
            refusals.write(InputRefused { client, error });
        }
    }
}

fn send(
    mut clients: Query<(Entity, &mut Subscriptions)>,
    mut grounds: Published,
    mut ticks: MessageWriter<ToClients<TickPacket>>,
    mut bulk: MessageWriter<ToClients<BulkPacket>>,
) {
    let to = |client: Entity| SendTargets::Single(client.into());
    for (entity, mut ground, mut publisher, _) in &mut grounds {
        let packets = publisher.take_packets(ground.bypass_change_detection());
        for packet in
            (packets.inspect_err(|error| error!("ground {entity}: {error}"))).unwrap_or_default()
        {
            let client =
                Entity::try_from_bits(packet.client).and_then(|client| clients.get(client).ok());
            let Some((targets, &number)) =
                client.and_then(|(client, own)| Some((to(client), own.numbers.get(&entity)?)))
            else {
                continue;
            };
            if packet.is_bulk {
                let message = BulkPacket(number, packet.bytes);
                bulk.write(ToClients { targets, message });
            } else {
                let message = TickPacket(number, packet.bytes);
                ticks.write(ToClients { targets, message });
            }
        }
    }
    for (client, mut own) in &mut clients {
        let has_client = |publisher: &GroundPublisher| publisher.contains(client.to_bits());
        let is_over = |ground: Entity| {
            !grounds
                .get(ground)
                .is_ok_and(|(.., publisher, _)| has_client(publisher))
        };
        let over = own.grounds.iter().filter(|(_, ground)| is_over(**ground));
        for number in Vec::from_iter(over.map(|(&number, _)| number)) {
            own.end(number);
            let (targets, message) = (to(client), TickPacket(number, Vec::new()));
            ticks.write(ToClients { targets, message });
        }
    }
}
