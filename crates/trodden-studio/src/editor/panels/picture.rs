//! The picture between the panels, and the keys that work in it.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Key, Modifiers, Ui};

use super::Screen;
use crate::editor::actions::Action;
use crate::editor::camera::pressed_keys;
use crate::editor::tools::{Kind, View};

impl Screen<'_, '_> {
    pub(super) fn picture(&mut self, ui: &mut Ui, picture: egui::TextureId) {
        let area = ui.allocate_rect(ui.max_rect(), egui::Sense::drag());
        let whole = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
        ui.painter()
            .image(picture, area.rect, whole, Color32::WHITE);
        let pixels =
            |points: egui::Vec2| (Vec2::new(points.x, points.y) * ui.pixels_per_point()).as_uvec2();
        (self.viewport.corner, self.viewport.size) =
            (pixels(area.rect.min.to_vec2()), pixels(area.rect.size()));
        let seconds = self.time.delta_secs().min(0.25);
        self.toasts(&area, seconds);

        let is_asking = self.panels.is_asking() || self.editing.studio.recovery.is_offered;
        self.viewport.is_covered =
            is_asking || egui::Popup::is_any_open(ui.ctx()) || self.jobs.is_editing();
        (self.controls.keys, self.panels.spot) = default();
        if is_asking || self.jobs.is_editing() {
            self.toolbox.let_go();
        }
        if is_asking {
            return;
        }
        // A text may have let go of the keys in this very frame.
        let has_keys = !self.backlog.is_typing && !ui.ctx().egui_wants_keyboard_input();
        let keys = if has_keys {
            ui.input(pressed_keys)
        } else {
            Vec3::ZERO
        };
        let is_playing = self.controls.figure.is_some();
        self.editing
            .rig
            .steer(&area, if is_playing { Vec3::ZERO } else { keys }, seconds);
        if let Some(terrain) = self.editing.terrain() {
            self.editing.rig.stay_above(&terrain);
        }
        if !self.jobs.is_editing() {
            self.controls.keys = keys;
            let view = View {
                area: &area,
                rig: self.editing.rig.clone(),
            };
            let is_on_gizmo = self.gizmo_state.hovered_axis.is_some() || self.gizmo_state.active;
            self.panels.spot = self
                .toolbox
                .use_in(&view, &mut self.editing, seconds, is_on_gizmo);
        }
        if has_keys {
            self.shortcuts(ui);
            self.keys(ui);
        }
    }

    fn keys(&mut self, ui: &Ui) {
        let times = |key| ui.input_mut(|it| it.count_and_consume_key(Modifiers::NONE, key)) as i32;
        for &kind in Kind::ALL.iter().filter(|kind| times(kind.about().key) > 0) {
            self.take_up(kind);
        }
        let brush = self.toolbox.brush();
        brush.radius *= 1.25f32.powi(times(Key::CloseBracket) - times(Key::OpenBracket));
        brush.radius = brush.radius.clamp(0.01, 10_000.0);
        let turns = times(Key::Period) - times(Key::Comma);
        if turns != 0 {
            brush.rotation = (brush.rotation + 15.0 * turns as f32).rem_euclid(360.0);
        }
        if let (Some(spot), 1..) = (&self.panels.spot, times(Key::F)) {
            self.editing.rig.look_at(spot.position.as_vec3());
        }
        if times(Key::Home) > 0 {
            self.editing.frame_terrain();
        }
        if times(Key::Escape) > 0 && self.controls.figure.take().is_none() {
            self.toolbox.deselect();
        }
        let deletes = times(Key::Delete) + times(Key::Backspace) > 0;
        match (self.toolbox.kind, self.toolbox.mesh, self.toolbox.road) {
            (Kind::Select, Some(mesh), _) if deletes => self.act(Action::RemoveMesh(mesh)),
            (Kind::Select, Some(mesh), _)
                if ui.input_mut(|it| it.consume_key(Modifiers::COMMAND, Key::D)) =>
            {
                self.act(Action::DuplicateMesh(mesh))
            }
            (Kind::Road, _, Some(road)) if deletes && !self.jobs.is_editing() => {
                self.remove_road(road)
            }
            _ => {}
        }
    }
}
