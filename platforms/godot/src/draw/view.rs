//! Finds what a ground is seen from, and what lights it.

use godot::classes::camera_3d::ProjectionType;
use godot::classes::{Camera3D, DirectionalLight3D, EditorInterface, Engine};
use godot::prelude::*;
use trodden_draw::Camera;

use crate::convert::dvec3;

/// A search goes through every node, so a scene with no sun is searched once in so many frames.
const FRAMES_BETWEEN_SEARCHES: u64 = 60;

/// The chosen cameras, or else the one that a node's viewport has. In the editor, its first view's.
pub fn cameras(node: &Node3D, chosen: impl Iterator<Item = Gd<Camera3D>>) -> Vec<Camera> {
    let mut cameras = Vec::from_iter(chosen.filter(|camera| camera.is_inside_tree()));
    if Engine::singleton().is_editor_hint() {
        let viewport = EditorInterface::singleton().get_editor_viewport_3d();
        cameras = Vec::from_iter(viewport.and_then(|viewport| viewport.get_camera_3d()));
    } else if cameras.is_empty() {
        cameras.extend(node.get_viewport().and_then(|own| own.get_camera_3d()));
    }
    let describe = |camera: &Gd<Camera3D>| {
        // A smaller view is cut as finely as one of 1080 rows.
        let view = camera.get_viewport().map(|own| own.get_visible_rect().size);
        let rows = view.unwrap_or_default().y.max(1080.0);
        let zoom = camera.get_camera_projection().cols[1].y;
        Camera {
            position: dvec3(camera.get_camera_transform().origin),
            focal_length: (camera.get_projection() != ProjectionType::ORTHOGONAL)
                .then_some(f64::from(zoom * rows / 2.0)),
        }
    };
    cameras.iter().map(describe).collect()
}

/// The first visible `DirectionalLight3D`. Godot shows a material its lights too late for it to
/// shade by them.
#[derive(Default)]
pub struct Sun {
    light: Option<InstanceId>,
    frames_without: u64,
}

impl Sun {
    /// As `material.gdshader` has it.
    pub fn find(&mut self, node: &Node3D) -> Vector4 {
        let shines = |light: &Gd<DirectionalLight3D>| {
            light.is_inside_tree()
                && light.is_visible_in_tree()
                && light.get_world_3d() == node.get_world_3d()
        };
        let known = self.light.and_then(|id| Gd::try_from_instance_id(id).ok());
        let light = known.filter(shines).or_else(|| {
            let is_due = self.frames_without.is_multiple_of(FRAMES_BETWEEN_SEARCHES);
            self.frames_without += 1;
            let root = node.get_tree().get_root().filter(|_| is_due)?;
            let lights = root.find_children_ex("*").type_("DirectionalLight3D");
            let lights = lights.owned(false).done();
            lights.iter_shared().map(Gd::cast).find(shines)
        });
        self.light = light.as_ref().map(Gd::instance_id);
        light.map_or(Vector4::ZERO, |light| {
            self.frames_without = 0;
            let to_sun = light.get_global_basis().col_c().normalized_or_zero();
            let energy = light.get_param(godot::classes::light_3d::Param::ENERGY);
            let sunshine = std::f32::consts::FRAC_PI_2 * energy * light.get_color().r;
            Vector4::new(to_sun.x, to_sun.y, to_sun.z, sunshine.clamp(0.0, 1.0))
        })
    }
}
