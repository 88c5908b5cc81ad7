//! A snowfield for several players, over UDP. The server needs no GPU, and keeps its world in a file.
//!
//! ```text
//! cargo run --example coop --features replicon -- server [ADDRESS]
//! cargo run --example coop --features replicon -- client [ADDRESS]
//! ```
//!
//! W, A, S and D walk or drive, Tab gets into the truck or out, Space shovels, and M has the server
//! raise a mound. The address is 127.0.0.1:5710 unless you give one. Nobody is authenticated.

use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, SystemTime};

use bevy::app::{ScheduleRunnerPlugin, TerminalCtrlCHandlerPlugin};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::math::DVec2;
use bevy::prelude::*;
use bevy::{log::LogPlugin, state::app::StatesPlugin};
use bevy_replicon::prelude::*;
use bevy_replicon_renet::netcode::*;
use bevy_replicon_renet::renet::ConnectionConfig;
use bevy_replicon_renet::{RenetChannelsExt, RenetClient, RenetServer, RepliconRenetPlugins};
use bevy_trodden::prelude::*;
use bevy_trodden::trodden::Grid;
use bevy_trodden::trodden::edit::{Brush, Stroke, Tool};
use bevy_trodden::{Figure, Truck};
use serde::{Deserialize, Serialize};

/// Seconds of silence that end a connection.
const TIMEOUT: i32 = 15;

fn main() -> Result<AppExit> {
    let mut arguments = std::env::args().skip(1);
    let (role, mut app) = (arguments.next(), App::new());
    let address = arguments
        .next()
        .unwrap_or("127.0.0.1:5710".into())
        .parse()?;
    match role.as_deref() {
        Some("server") => {
            app.add_plugins((headless, LogPlugin::default(), TerminalCtrlCHandlerPlugin));
            serve(
                &mut app,
                UdpSocket::bind(address)?,
                GroundAutosave::new("coop.tracks"),
            )?;
        }
        Some("client") => {
            app.add_plugins(DefaultPlugins)
                .add_systems(Startup, set_stage);
            app.add_systems(Update, (read_keys.before(play), watch.after(play)));
            join(&mut app, address, TIMEOUT)?;
        }
        _ => return Err("say `server` or `client`".into()),
    }
    Ok(app.run())
}

pub(crate) fn headless(app: &mut App) {
    let runner = ScheduleRunnerPlugin::run_loop(Duration::from_secs(1) / 60);
    app.add_plugins((MinimalPlugins.set(runner), StatesPlugin));
}

/// A player, as its client tells the server and the server tells everyone.
#[derive(Component, Message, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Avatar {
    id: u32,
    position: [f32; 3],
    yaw: f32,
    is_driving: bool,
}

#[derive(Message, Serialize, Deserialize)]
struct RaiseMound;

/// What both sides have. Returns the ground.
fn share(app: &mut App) -> Result<Entity> {
    app.add_plugins((RepliconPlugins, RepliconRenetPlugins))
        .add_plugins((TroddenPlugin::default(), TroddenRepliconPlugin::default()))
        .replicate::<Avatar>()
        .add_client_message::<Avatar>(Channel::Unreliable)
        .add_client_message::<RaiseMound>(Channel::Ordered);
    // Every machine must get the same heights to the bit, which `sin` does not promise.
    let wave = |index: u32| {
        let phase = (index % 128) as f32 / 64.0 - 1.0;
        4.0 * phase * (1.0 - phase.abs())
    };
    let heights = (0..513 * 513).map(|index| 1.5 * wave(index % 513) * wave(index / 513));
    let hills = Heightfield::new(Grid::new(513, 513, heights.collect())?, DVec2::splat(256.0))?;
    let snow = Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.15);
    let terrain = Terrain::new(hills, GroundMaterial::new([snow]))?;
    Ok(app.world_mut().spawn(Ground::new(terrain)).id())
}

fn channels(channels: &RepliconChannels) -> ConnectionConfig {
    ConnectionConfig {
        server_channels_config: channels.server_configs(),
        client_channels_config: channels.client_configs(),
        ..default()
    }
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

pub(crate) fn serve(app: &mut App, socket: UdpSocket, autosave: GroundAutosave) -> Result {
    let ground = share(app)?;
    app.world_mut().entity_mut(ground).insert(autosave);
    let config = ServerConfig {
        current_time: now(),
        max_clients: 16,
        protocol_id: 0,
        public_addresses: vec![socket.local_addr()?],
        authentication: ServerAuthentication::Unsecure,
    };
    app.insert_resource(RenetServer::new(channels(app.world().resource())))
        .insert_resource(NetcodeServerTransport::new(config, socket)?)
        .add_systems(Update, (place_players, raise_mounds).chain());
    Ok(())
}

/// A client's entity is its avatar too. A real game would not believe a client where it is.
fn place_players(mut commands: Commands, mut avatars: MessageReader<FromClient<Avatar>>) {
    for FromClient { client_id, message } in avatars.read() {
        if let Some(client) = client_id.entity() {
            let place = Transform::from_translation(message.position.into());
            let pose = place.with_rotation(Quat::from_rotation_y(message.yaw));
            (commands.entity(client)).try_insert((PlayerOf(client), pose, *message, Replicated));
        }
    }
}

fn raise_mounds(
    mut wishes: MessageReader<FromClient<RaiseMound>>,
    players: Query<&Transform>,
    mut ground: Single<&mut Ground>,
) -> Result {
    for player in players.iter_many(wishes.read().flat_map(|wish| wish.client_id.entity())) {
        let ahead = player.transform_point(Vec3::NEG_Z * 5.0).as_dvec3();
        Stroke::new(Tool::Raise, Brush::new(3.0).with_strength(1.0)).to(
            &mut ground,
            ahead,
            0.25,
        )?;
    }
    Ok(())
}

/// What the player wants in this frame.
#[derive(Resource, Default)]
pub(crate) struct Controls {
    /// To the right and forwards, from -1 to 1.
    pub stick: Vec2,
    pub is_driving: bool,
    pub shovels: bool,
    pub raises_mound: bool,
}

/// Its address, and the timeout.
#[derive(Resource)]
struct Server(SocketAddr, i32);

pub(crate) fn join(app: &mut App, server: SocketAddr, timeout: i32) -> Result {
    share(app)?;
    let id = now().subsec_nanos() ^ std::process::id();
    let start = Vec3::new((id % 13) as f32, 0.0, (id % 11) as f32);
    (app.world_mut()).spawn((
        LocalPlayer,
        ContactId(id),
        Figure::Walker,
        Transform::from_translation(start),
    ));
    app.insert_resource(Server(server, timeout))
        .init_resource::<Controls>()
        .add_systems(
            Update,
            (
                connect.run_if(in_state(ClientState::Disconnected)),
                play,
                show_others,
            ),
        );
    Ok(())
}

/// At first, and whenever the connection has been lost.
fn connect(
    mut commands: Commands,
    (server, kinds): (Res<Server>, Res<RepliconChannels>),
    old: Option<Res<RenetClient>>,
    others: Query<Entity, With<Remote>>,
) -> Result {
    others
        .iter()
        .for_each(|other| commands.entity(other).despawn());
    if old.is_some() {
        commands.remove_resource::<RenetClient>();
        return Ok(());
    }
    let (id, address) = (now().as_nanos() as u64, server.0);
    let connect_token =
        ConnectToken::generate(now(), 0, 300, id, server.1, vec![address], None, &[0; 32])?;
    let socket = match address.ip().is_loopback() {
        true => UdpSocket::bind((address.ip(), 0))?,
        false => UdpSocket::bind("0.0.0.0:0")?,
    };
    let authentication = ClientAuthentication::Secure { connect_token };
    commands.insert_resource(NetcodeClientTransport::new(now(), authentication, socket)?);
    commands.insert_resource(RenetClient::new(channels(&kinds)));
    Ok(())
}

type Own<'a> = (
    Entity,
    &'a ContactId,
    &'a mut Transform,
    Option<&'a mut Truck>,
);

fn play(
    mut commands: Commands,
    player: Single<Own, With<LocalPlayer>>,
    (mut controls, time): (ResMut<Controls>, Res<Time>),
    (grounds, mut scoops): (Grounds, MessageReader<Scooped>),
    (mut avatars, mut mounds): (MessageWriter<Avatar>, MessageWriter<RaiseMound>),
) {
    let (entity, id, mut pose, truck) = player.into_inner();
    let (stick, is_driving) = (controls.stick, truck.is_some());
    if let Some(mut truck) = truck {
        (truck.steering, truck.throttle) = (stick.x, stick.y);
    } else {
        pose.rotate_y(-2.0 * stick.x * time.delta_secs());
        let ahead = pose.translation + pose.forward() * 1.8 * stick.y * time.delta_secs();
        pose.translation = (grounds.at(ahead.x, ahead.z))
            .map_or(pose.translation, |hit| hit.position - Vec3::Y * hit.offset);
    }
    match (is_driving, controls.is_driving) {
        (false, true) => {
            _ = commands
                .entity(entity)
                .remove::<Figure>()
                .insert(Truck::default())
        }
        (true, false) => {
            _ = commands
                .entity(entity)
                .remove::<Truck>()
                .insert(Figure::Walker)
        }
        _ => {}
    }
    if std::mem::take(&mut controls.shovels) {
        commands.queue(
            Earthwork::scoop(pose.transform_point(Vec3::NEG_Z * 0.8), 0.5, 0.1).with_id(id.0),
        );
    }
    for scoop in scoops
        .read()
        .filter(|scoop| scoop.id == id.0 && scoop.volume > 0.0)
    {
        commands.queue(Earthwork::heap(
            scoop.position + *pose.right(),
            scoop.volume,
        ));
    }
    mounds.write_batch(std::mem::take(&mut controls.raises_mound).then_some(RaiseMound));
    avatars.write(Avatar {
        id: id.0,
        position: pose.translation.into(),
        yaw: pose.rotation.to_euler(EulerRot::YXZ).0,
        is_driving,
    });
}

/// They are not a `LocalPlayer`, so they press nothing here: their tracks come from the server.
fn show_others(
    mut commands: Commands,
    mut others: Query<(Entity, &Avatar, Option<&mut Transform>)>,
    own: Single<&ContactId, With<LocalPlayer>>,
    time: Res<Time>,
) {
    for (entity, avatar, shown) in others
        .iter_mut()
        .filter(|(_, avatar, _)| avatar.id != own.0)
    {
        let mut pose = Transform::from_translation(avatar.position.into())
            .with_rotation(Quat::from_rotation_y(avatar.yaw));
        // A `Truck` is amid its wheels, and the figure at its rear axle.
        pose.translation += pose.back() * 1.5 * f32::from(avatar.is_driving);
        let mut other = commands.entity(entity);
        other.insert(if avatar.is_driving {
            Figure::Truck
        } else {
            Figure::Walker
        });
        if let Some(mut shown) = shown {
            (shown.translation).smooth_nudge(&pose.translation, 15.0, time.delta_secs());
            (shown.rotation).smooth_nudge(&pose.rotation, 15.0, time.delta_secs());
        } else {
            other.insert(pose);
        }
    }
}

fn set_stage(mut commands: Commands) {
    commands.spawn(Sky::default());
    commands.spawn((Camera3d::default(), Tonemapping::KhronosPbrNeutral));
}

fn read_keys(mut controls: ResMut<Controls>, keys: Res<ButtonInput<KeyCode>>) {
    use KeyCode::*;
    let axis = |more, less| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    *controls = Controls {
        stick: Vec2::new(axis(KeyD, KeyA), axis(KeyW, KeyS)),
        is_driving: controls.is_driving != keys.just_pressed(Tab),
        shovels: keys.just_pressed(Space),
        raises_mound: keys.just_pressed(KeyM),
    };
}

fn watch(
    mut camera: Single<&mut Transform, (With<Camera3d>, Without<LocalPlayer>)>,
    player: Single<&Transform, With<LocalPlayer>>,
    time: Res<Time>,
) {
    let behind = player.transform_point(Vec3::new(0.0, 4.0, 8.0));
    (camera.translation).smooth_nudge(&behind, 3.0, time.delta_secs());
    camera.look_at(player.translation + Vec3::Y, Vec3::Y);
}
