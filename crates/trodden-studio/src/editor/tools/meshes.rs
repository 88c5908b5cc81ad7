//! The tool that selects meshes and slides them over the ground.

use bevy::prelude::*;

use super::aim::{ACTIVE, Gesture, View, hit, nearest_hit};
use super::{Drag, Kind, Toolbox};
use crate::editor::placing::Placement;
use crate::editor::studio::Editing;

impl Toolbox {
    /// A press that `is_on_gizmo` is left to that.
    pub(super) fn move_meshes(&mut self, view: &View, editing: &mut Editing, is_on_gizmo: bool) {
        let terrain = editing.terrain();
        let (studio, grounds) = editing.split();
        let meshes = &studio.document.scene().meshes;
        let under = |at| Some(hit(grounds.first()?, view.ray(at), Kind::Road)?.position);
        for gesture in view.gestures() {
            match (
                gesture,
                &self.drag,
                self.mesh.and_then(|index| meshes.get(index)),
            ) {
                (Gesture::Press(at, _), ..) if !is_on_gizmo && self.draft.is_none() => {
                    let found = nearest_hit(&grounds, view.ray(at), Kind::Select);
                    self.mesh =
                        found.and_then(|(ground, _)| ground.checked_sub(studio.ground_of_mesh(0)));
                    self.drag = under(at).map(|from| Drag::Mesh(at, from));
                }
                // A click must not nudge it.
                (Gesture::Move(at), Some(Drag::Mesh(start, from)), Some(mesh))
                    if self.draft.is_some() || start.distance(at) > 4.0 =>
                {
                    if let Some(to) = under(at) {
                        let mut draft = Placement::of(mesh);
                        draft.position += (to - *from).with_y(0.0);
                        draft.drop_onto(terrain.as_ref().filter(|_| self.snaps), mesh);
                        self.draft = Some(draft);
                    }
                }
                (Gesture::Release, ..) => self.drag = None,
                _ => {}
            }
        }
        if let Some(mesh) = self.mesh.and_then(|index| meshes.get(index)) {
            let placement = self.draft.unwrap_or(Placement::of(mesh));
            let [low, high] = placement.bounds(mesh);
            let corner = |bits: u32| {
                let is_high = BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0);
                placement.position + Vec3::select(is_high, high, low).as_dvec3()
            };
            // A short piece of each edge at each corner.
            for (from, axis) in (0..8).flat_map(|from| [1, 2, 4].map(|axis| (from, axis))) {
                view.line(
                    [corner(from), corner(from).lerp(corner(from ^ axis), 0.15)],
                    ACTIVE,
                );
            }
        }
    }

    /// The scale that follows when one axis of `old` has become that of `new`.
    pub fn scaled(&self, old: Vec3, new: Vec3) -> Vec3 {
        let ratios = (new / old).to_array();
        let farthest = ratios
            .into_iter()
            .max_by(|a, b| (a - 1.0).abs().total_cmp(&(b - 1.0).abs()));
        match farthest {
            Some(ratio) if self.keeps_proportions && ratio.is_finite() => old * ratio,
            _ => new,
        }
    }
}
