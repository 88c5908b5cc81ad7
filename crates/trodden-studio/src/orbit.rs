//! A camera that circles a point: right button turns, middle button or shift pans, wheel zooms.

use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;
use bevy_trodden::Ground;

/// Radians for each pixel that the mouse moves.
const TURN: f32 = 0.005;
/// Metres that the camera keeps above a terrain.
const CLEARANCE: f32 = 0.15;

/// Makes a camera circle the point that lies this far ahead of it, in metres.
#[derive(Component)]
pub struct Orbit(pub f32);

pub fn orbit(
    camera: Single<(&mut Transform, &mut Orbit)>,
    mut cursor: MessageReader<CursorMoved>,
    (buttons, keys): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>),
    scroll: Res<AccumulatedMouseScroll>,
    grounds: Query<&Ground>,
) {
    let (mut transform, mut distance) = camera.into_inner();
    let moved: Vec2 = cursor.read().filter_map(|moved| moved.delta).sum();
    let dragging = buttons.any_pressed([MouseButton::Right, MouseButton::Middle]);
    if !dragging && scroll.delta == Vec2::ZERO {
        return;
    }
    let mut focus = transform.translation + transform.forward() * distance.0;
    if buttons.pressed(MouseButton::Middle)
        || (dragging && keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]))
    {
        let ahead = Vec3::Y.cross(*transform.right());
        focus += (ahead * moved.y - transform.right() * moved.x) * distance.0 * 0.0015;
    } else if dragging {
        let (yaw, pitch, _) = transform.rotation.to_euler(EulerRot::YXZ);
        let pitch = (pitch - moved.y * TURN).clamp(-1.55, 0.5);
        transform.rotation = Quat::from_euler(EulerRot::YXZ, yaw - moved.x * TURN, pitch, 0.0);
    }
    let lines = match scroll.unit {
        MouseScrollUnit::Line => scroll.delta.y,
        MouseScrollUnit::Pixel => scroll.delta.y / 50.0,
    };
    distance.0 = (distance.0 * 0.88f32.powf(lines)).clamp(0.2, 50_000.0);
    let mut eye = focus - transform.forward() * distance.0;
    for terrain in grounds
        .iter()
        .filter_map(|ground| ground.surface().as_terrain())
    {
        eye.y = eye
            .y
            .max(terrain.height(eye.xz().as_dvec2()) as f32 + CLEARANCE);
    }
    transform.translation = eye;
}
