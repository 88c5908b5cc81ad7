//! The walker and the truck.

use bevy::prelude::*;
use bevy_trodden::{Figure, Grounds, Truck};
use serde::{Deserialize, Serialize};

use crate::page::Input;

/// Metres a second on hard ground.
const WALK: f32 = 2.1;
const KILOGRAMS: f32 = 80.0;
/// Metres from the middle of the valley that a figure may go.
const REACH: f32 = 150.0;

#[derive(Component, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Player {
    #[default]
    Walker,
    Truck,
}

/// For each player its x, its z, and the radians that it is turned to the left.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Places([[f32; 3]; 2]);

impl Default for Places {
    /// Where the scene's tracks end.
    fn default() -> Self {
        Self([[0.0, -1.0, 0.0], [5.2, -11.0, 0.1]])
    }
}

impl Places {
    pub fn of(self, player: Player) -> Transform {
        let [x, z, yaw] = self.0[player as usize];
        Transform::from_xyz(x, 0.0, z).with_rotation(Quat::from_rotation_y(yaw))
    }

    pub fn set(&mut self, player: Player, transform: &Transform) {
        let at = transform.translation;
        self.0[player as usize] = [at.x, at.z, yaw(transform)];
    }
}

pub fn yaw(transform: &Transform) -> f32 {
    transform.rotation.to_euler(EulerRot::YXZ).0
}

pub fn spawn(commands: &mut Commands, places: Places) {
    commands.spawn((Player::Walker, Figure::Walker, places.of(Player::Walker)));
    commands.spawn((Player::Truck, Truck::default(), places.of(Player::Truck)));
}

/// The stick steers the truck, and points the walker's way as the camera sees it.
pub fn steer(
    mut players: Query<(&Player, &mut Transform, Option<&mut Truck>)>,
    camera: Single<&Transform, (With<Camera>, Without<Player>)>,
    (input, time): (Res<Input>, Res<Time>),
    grounds: Grounds,
) -> Result {
    for (&player, mut transform, truck) in &mut players {
        let stick = match player == input.settings.player {
            true => Vec2::from(input.stick),
            false => Vec2::ZERO,
        };
        if let Some(mut truck) = truck {
            (truck.steering, truck.throttle) = stick.into();
        } else if stick != Vec2::ZERO {
            let way = Quat::from_rotation_y(yaw(&camera)) * Vec3::new(stick.x, 0.0, -stick.y);
            let facing = transform.looking_to(way, Vec3::Y).rotation;
            (transform.rotation).smooth_nudge(&facing, 7.0, time.delta_secs());
            let forward = *transform.forward();
            let foothold = grounds.foothold(transform.translation, forward, KILOGRAMS)?;
            let speed = WALK * stick.length().min(1.0) * foothold.map_or(1.0, |it| it.pace);
            transform.translation += forward * speed * time.delta_secs();
        }
        let at = transform.translation.xz().clamp_length_max(REACH);
        if let Some(hit) = grounds.at(at.x, at.y) {
            transform.translation = Vec3::new(at.x, hit.position.y - hit.offset, at.y);
        }
    }
    Ok(())
}
