//! A server on the CPU, a player on the GPU and a peer that joins late end with the same tracks, to
//! the bit. They are three apps without windows, and channels of bytes stand in for the network.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy::math::DVec2;
use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue, WgpuWrapper};
use bevy::time::TimeUpdateStrategy;
use bevy_trodden::prelude::*;
use bevy_trodden::trodden::Summary;

fn main() -> Result {
    let peers = play()?;
    for (name, (executor, tracks)) in ["server", "player", "joiner"].iter().zip(&peers) {
        println!(
            "{name} on the {executor}: {} contacts, hash {:016x}",
            tracks.contacts, tracks.hash
        );
    }
    let agree = peers
        .iter()
        .all(|(_, tracks)| tracks.hash == peers[0].1.hash);
    agree.then_some(()).ok_or("the peers disagree".into())
}

/// What ticked each peer's ground, and its tracks at the end.
pub(crate) fn play() -> Result<Vec<(&'static str, Summary)>> {
    let mut server = peer(Backend::Cpu)?;
    server
        .add_systems(Update, take_in_input)
        .add_systems(PostUpdate, broadcast.after(TroddenSystems::Tick));
    server.world_mut().spawn((Deformer::ball(0.3), Orbit(2.0)));

    let mut player = peer(Backend::Gpu)?;
    // A game with a renderer has these two already.
    let gpu = trodden_gpu::Gpu::new()?;
    player.insert_resource(RenderDevice::from(gpu.device().clone()));
    player.insert_resource(RenderQueue(Arc::new(WgpuWrapper::new(gpu.queue().clone()))));
    player
        .world_mut()
        .spawn((Deformer::wheel(0.3, 0.2), Orbit(1.0)));
    join(&mut server, &mut player)?;
    ground(&mut player)?.set_weather(Weather::default().with_snowfall(0.01))?;
    for _ in 0..60 {
        server.update();
        player.update();
    }

    let mut joiner = peer(Backend::Cpu)?;
    join(&mut server, &mut joiner)?;
    let mut peers = [server, player, joiner];
    for _ in 0..60 {
        peers.iter_mut().for_each(App::update);
    }

    let last = ground(&mut peers[0])?.ticks();
    let finish = |peer: &mut App| {
        // A GPU may be a few ticks behind.
        while ground(peer)?.ticks() < last {
            peer.update();
        }
        let mut ground = ground(peer)?;
        Ok((ground.executor().name(), ground.summary()?))
    };
    peers.iter_mut().map(finish).collect()
}

/// One end of a connection.
#[derive(Component)]
struct Link(Sender<Vec<u8>>, Mutex<Receiver<Vec<u8>>>);

impl Link {
    fn send(&self, tick: &Tick) -> Result {
        Ok(self.0.send(tick.to_bytes())?)
    }

    fn receive(&mut self) -> Result<Vec<Tick>> {
        let arrived = self
            .1
            .get_mut()
            .map_err(|_| "the link is broken")?
            .try_iter();
        arrived.map(|bytes| Ok(Tick::from_bytes(&bytes)?)).collect()
    }
}

/// The radius on which a deformer circles.
#[derive(Component)]
struct Orbit(f32);

/// Every peer builds the same ground.
fn peer(backend: Backend) -> Result<App> {
    let sand = Layer::from(Builtin::Sand).with_soil(Soil::sand(), 0.2);
    let terrain = Terrain::new(
        Heightfield::level(DVec2::splat(50.0))?,
        GroundMaterial::new([sand]),
    )?;
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        TroddenPlugin::default().with_backend(backend),
    ))
    .insert_resource(TimeUpdateStrategy::ManualDuration(
        Duration::from_secs(1) / 60,
    ))
    .add_systems(Update, circle);
    app.world_mut().spawn(Ground::new(terrain));
    Ok(app)
}

/// A client gets a snapshot, and every tick from then on.
fn join(server: &mut App, client: &mut App) -> Result {
    let ((to_client, from_server), (to_server, from_client)) = (channel(), channel());
    server
        .world_mut()
        .spawn(Link(to_client, from_client.into()));
    let snapshot = ground(server)?.save()?;

    ground(client)?.load(&snapshot)?;
    let world = client.add_systems(Update, exchange).world_mut();
    let entity = world
        .query_filtered::<Entity, With<Ground>>()
        .single(world)?;
    world
        .entity_mut(entity)
        .insert((Replica::default(), Link(to_server, from_server.into())));
    Ok(())
}

fn broadcast(mut ticks: MessageReader<Ticked>, clients: Query<&Link>) -> Result {
    ticks.read().try_for_each(|ticked| {
        clients
            .iter()
            .try_for_each(|client| client.send(&ticked.tick))
    })
}

fn take_in_input(mut ground: Single<&mut Ground>, mut clients: Query<&mut Link>) -> Result {
    for mut client in &mut clients {
        client
            .receive()?
            .into_iter()
            .try_for_each(|input| ground.queue(&input.contacts_only()))?;
    }
    Ok(())
}

fn exchange(client: Single<(&mut Replica, &mut Link)>) -> Result {
    let (mut replica, mut server) = client.into_inner();
    server
        .receive()?
        .into_iter()
        .for_each(|tick| replica.receive(tick));
    replica
        .take_input()
        .iter()
        .try_for_each(|input| server.send(input))
}

fn circle(mut deformers: Query<(&Orbit, &mut Transform)>, time: Res<Time>) {
    for (Orbit(radius), mut transform) in &mut deformers {
        transform.rotation = Quat::from_rotation_y(time.elapsed_secs());
        transform.translation = transform.rotation * Vec3::new(*radius, 0.45, 0.0);
    }
}

fn ground(app: &mut App) -> Result<Mut<'_, Ground>> {
    let world = app.world_mut();
    Ok(world.query::<&mut Ground>().single_mut(world)?)
}
