//! A camera that orbits the figure in play.

use std::f32::consts::{PI, TAU};

use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy_trodden::{Grounds, Sky};

use crate::figures::{Player, yaw};
use crate::page::Input;

/// Radians that it sees upwards, and at the least across, which counts on a phone.
const FIELD_OF_VIEW: [f32; 2] = [0.95, 0.72];

#[derive(Component)]
pub struct Orbit {
    /// What it looks at, and its metres from there before the zoom. None until there is a figure.
    subject: Option<(Vec3, f32)>,
    yaw: f32,
    pitch: f32,
    zoom: f32,
}

pub fn spawn(mut commands: Commands) {
    let orbit = Orbit {
        subject: None,
        yaw: 0.0,
        pitch: 0.15,
        zoom: 0.0,
    };
    let finish = (Tonemapping::KhronosPbrNeutral, DebandDither::Enabled);
    commands.spawn((Camera3d::default(), finish, orbit));
    commands.spawn(Sky::default());
}

pub fn follow(
    camera: Single<(&mut Orbit, &mut Transform, &mut Projection)>,
    players: Query<(&Player, &Transform), Without<Orbit>>,
    (input, time): (Res<Input>, Res<Time>),
    grounds: Grounds,
) {
    let (mut orbit, mut transform, mut projection) = camera.into_inner();
    let Some((player, place)) = players.iter().find(|it| *it.0 == input.settings.player) else {
        return;
    };
    let (height, wanted) = match player {
        Player::Walker => (0.95, 5.6),
        Player::Truck => (1.1, 9.5),
    };
    let (target, seconds) = (place.translation + Vec3::Y * height, time.delta_secs());
    // It starts behind the figure, and swings behind a truck that drives.
    let swing = match (orbit.subject, player) {
        (None, _) => 1.0,
        (_, Player::Truck) => 2.0 * seconds * input.stick[1].abs(),
        _ => 0.0,
    };
    orbit.yaw += swing * ((yaw(place) - orbit.yaw + PI).rem_euclid(TAU) - PI) - input.turn[0];
    orbit.pitch = (orbit.pitch + input.turn[1]).clamp(-0.1, 1.45);
    orbit.zoom = (orbit.zoom + input.zoom).clamp(-1.0, 2.0);
    let rotation = Quat::from_euler(EulerRot::YXZ, orbit.yaw, -orbit.pitch, 0.0);
    let back = rotation * Vec3::Z * orbit.zoom.exp();
    let (focus, distance) = orbit.subject.get_or_insert((target, wanted));
    focus.smooth_nudge(&target, 6.0, seconds);
    distance.smooth_nudge(&wanted, 6.0, seconds);

    let mut eye = *focus + back * *distance;
    if let Some(floor) = grounds.height(eye.x, eye.z) {
        eye.y = eye.y.max(floor + 0.4);
    }
    *transform = Transform::from_translation(eye).looking_at(*focus, Vec3::Y);
    if let Projection::Perspective(lens) = &mut *projection {
        let [upwards, across] = FIELD_OF_VIEW;
        lens.fov = upwards.max(2.0 * ((across / 2.0).tan() / lens.aspect_ratio).atan());
    }
}
