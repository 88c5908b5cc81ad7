//! One camera that orbits and flies.

use bevy::prelude::*;
use bevy_egui::egui::{self, Key, PointerButton};

use crate::stage::Viewpoint;

/// Radians for each point that the mouse moves.
const TURN: f32 = 0.005;
/// Metres that the camera keeps above a terrain.
const CLEARANCE: f32 = 0.15;
/// Metres from the camera to the point that it circles, at the most.
const FARTHEST: f32 = 50_000.0;

/// A camera, and the point ahead of it that it circles.
#[derive(Resource, Clone)]
pub struct Rig {
    pub pose: Transform,
    pub distance: f32,
    pub fov: f32,
    /// Whether the right button looks around and the keys move, in place of circling.
    pub is_flying: bool,
}

impl Rig {
    pub fn new(viewpoint: Viewpoint) -> Self {
        let distance = viewpoint.eye.distance(viewpoint.target).max(0.2);
        Self {
            pose: viewpoint.transform(),
            distance,
            fov: viewpoint.fov,
            is_flying: false,
        }
    }

    pub fn viewpoint(&self) -> Viewpoint {
        let eye = self.pose.translation;
        Viewpoint {
            eye,
            target: eye + self.pose.forward() * self.distance,
            fov: self.fov,
        }
    }

    /// Keeps its direction and distance.
    pub fn look_at(&mut self, target: Vec3) {
        self.pose.translation = target - self.pose.forward() * self.distance;
    }

    /// Looks down on all of a terrain, from the same side as before.
    pub fn frame(&mut self, terrain: &trodden::Terrain) {
        let yaw = self.pose.rotation.to_euler(EulerRot::YXZ).0;
        self.pose.rotation = Quat::from_euler(EulerRot::YXZ, yaw, -0.6, 0.0);
        let half = terrain.heightfield().size().max_element() as f32 / 2.0;
        self.distance = (half / (self.fov.to_radians() / 2.0).tan()).min(FARTHEST);
        self.look_at(Vec3::Y * terrain.height(default()) as f32);
    }

    /// `keys` is where they ask to go: right, up and backwards.
    pub fn steer(&mut self, view: &egui::Response, keys: Vec3, seconds: f32) {
        let (modifiers, zoom) = view
            .ctx
            .input(|input| (input.modifiers, input.smooth_scroll_delta.y));
        let moved = Vec2::from(<[f32; 2]>::from(view.drag_delta()));
        let is_turning = view.dragged_by(PointerButton::Secondary)
            || (modifiers.alt && view.dragged_by(PointerButton::Primary));
        let mut target = self.viewpoint().target;
        if view.dragged_by(PointerButton::Middle) || (is_turning && modifiers.shift) {
            target += (Vec3::Y.cross(*self.pose.right()) * moved.y - self.pose.right() * moved.x)
                * self.distance
                * 0.0015;
        } else if is_turning {
            let (yaw, pitch, _) = self.pose.rotation.to_euler(EulerRot::YXZ);
            self.pose.rotation = Quat::from_euler(
                EulerRot::YXZ,
                yaw - moved.x * TURN,
                (pitch - moved.y * TURN).clamp(-1.55, 1.2),
                0.0,
            );
            target = if self.is_flying {
                self.viewpoint().target
            } else {
                target
            };
        } else if keys == Vec3::ZERO && (zoom == 0.0 || !view.hovered()) {
            return;
        }
        let level = Quat::from_rotation_y(self.pose.rotation.to_euler(EulerRot::YXZ).0);
        let way = if self.is_flying {
            self.pose.rotation
        } else {
            level
        } * keys.with_y(0.0)
            + Vec3::Y * keys.y;
        target += way * self.distance.max(3.0) * seconds * if modifiers.shift { 4.0 } else { 1.0 };
        if view.hovered() {
            self.distance = (self.distance * 0.996f32.powf(zoom)).clamp(0.2, FARTHEST);
        }
        self.look_at(target);
    }

    pub fn stay_above(&mut self, terrain: &trodden::Terrain) {
        let eye = &mut self.pose.translation;
        if terrain.heightfield().contains(eye.xz().as_dvec2()) {
            eye.y = eye
                .y
                .max(terrain.height(eye.xz().as_dvec2()) as f32 + CLEARANCE);
        }
    }

    /// The ray through a point of the view.
    pub fn ray(&self, view: egui::Rect, at: egui::Pos2) -> Ray3d {
        let across = (at - view.center()) * self.scale(view);
        Ray3d::new(
            self.pose.translation,
            self.pose.rotation
                * Dir3::new(Vec3::new(across.x, -across.y, -1.0)).unwrap_or(Dir3::NEG_Z),
        )
    }

    /// Where a point of the world shows. None behind the camera.
    pub fn project(&self, view: egui::Rect, point: Vec3) -> Option<egui::Pos2> {
        let local = self.pose.rotation.inverse() * (point - self.pose.translation);
        (local.z < -0.01)
            .then(|| view.center() + egui::vec2(local.x, -local.y) / (-local.z * self.scale(view)))
    }

    fn scale(&self, view: egui::Rect) -> f32 {
        2.0 * (self.fov.to_radians() / 2.0).tan() / view.height()
    }
}

/// Where the keys ask to go: right, up and backwards.
pub fn pressed_keys(input: &egui::InputState) -> Vec3 {
    let axis = |more: [Key; 2], less: [Key; 2]| {
        let [more, less] =
            [more, less].map(|keys| f32::from(keys.iter().any(|&key| input.key_down(key))));
        if input.modifiers.command {
            0.0
        } else {
            more - less
        }
    };
    Vec3::new(
        axis([Key::D, Key::ArrowRight], [Key::A, Key::ArrowLeft]),
        axis([Key::E, Key::PageUp], [Key::Q, Key::PageDown]),
        axis([Key::S, Key::ArrowDown], [Key::W, Key::ArrowUp]),
    )
}
