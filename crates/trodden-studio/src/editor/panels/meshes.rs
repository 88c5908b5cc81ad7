//! The page of meshes.

use bevy_egui::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;
use trodden_io::SceneMesh;

use super::widgets::{Span, button, choice, hint, item, numbers, row};
use super::{Purpose, Screen};
use crate::editor::actions::Action;
use crate::editor::placing::Placement;
use crate::editor::tools::Kind;

impl Screen<'_, '_> {
    pub(super) fn meshes(&mut self, ui: &mut Ui) {
        if button(
            ui,
            icon::PLUS,
            "Add a mesh…",
            "A glTF or GLB file. It is put where the camera looks.",
        ) {
            self.browse(Purpose::Mesh);
        }
        let meshes = self.editing.studio.document.scene().meshes.clone();
        for (index, mesh) in meshes.iter().enumerate() {
            let name = mesh
                .file
                .file_stem()
                .map_or("Mesh".into(), |stem| stem.to_string_lossy());
            let row = item(
                ui,
                self.toolbox.mesh == Some(index),
                format!("{}  {}  {name}", icon::CUBE, index + 1),
                0.0,
            );
            if row.clicked() && self.toolbox.draft.is_none() {
                (self.toolbox.mesh, self.toolbox.kind) = (Some(index), Kind::Select);
            }
            if row.double_clicked() {
                self.look_at_mesh(mesh);
            }
        }
        match self
            .toolbox
            .mesh
            .and_then(|index| Some((index, meshes.get(index)?)))
        {
            Some((index, mesh)) => _ = ui.push_id(index, |ui| self.selected_mesh(ui, index, mesh)),
            None => hint(ui, "A mesh takes snow and tracks as the terrain does."),
        }
    }

    fn look_at_mesh(&mut self, mesh: &SceneMesh) {
        let [low, high] = Placement::of(mesh).bounds(mesh);
        self.editing.rig.distance = (1.8 * low.distance(high)).max(0.2);
        self.editing
            .rig
            .look_at(mesh.position.as_vec3() + low.midpoint(high));
    }

    fn selected_mesh(&mut self, ui: &mut Ui, index: usize, mesh: &SceneMesh) {
        ui.separator();
        let (old, terrain) = (
            self.toolbox.draft.unwrap_or(Placement::of(mesh)),
            self.editing.terrain(),
        );
        let mut new = old;
        row(ui, "Position", "Metres along x, y and z", |ui| {
            numbers(ui, new.position.as_mut(), &Span(-1.0e5..=1.0e5, ""))
        });
        row(ui, "Rotation", "About x, y and z", |ui| {
            numbers(ui, new.rotation.as_mut(), &Span(-180.0..=180.0, "°"))
        });
        row(ui, "Scale", "Along its own axes", |ui| {
            numbers(ui, new.scale.as_mut(), &Span(0.01..=4.0, ""))
        });
        if new.scale != old.scale {
            new.scale = self.toolbox.scaled(old.scale, new.scale);
        }
        let mut drops = new != old && new.position.y == old.position.y && self.toolbox.snaps;
        let mut is_own = mesh.model.is_some();
        let tip =
            "Snow and other overlays lie on either. A change loses what was painted on the mesh.";
        choice(
            ui,
            "Material",
            tip,
            &mut is_own,
            &[(false, "the scene's layers"), (true, "its own")],
        );
        if is_own != mesh.model.is_some() {
            self.act(Action::UseOwnMaterial(index, is_own));
        }
        let [low, high] = new.bounds(mesh);
        let (size, triangles) = (high - low, mesh.geometry.triangles().len());
        hint(
            ui,
            format!(
                "{:.1} × {:.1} × {:.1} m, {triangles} triangles.",
                size.x, size.y, size.z
            ),
        );
        ui.horizontal_wrapped(|ui| {
            drops |= button(
                ui,
                icon::ARROW_LINE_DOWN,
                "Drop to ground",
                "Stands it on the terrain",
            );
            if button(ui, icon::TARGET, "Look at it", "Brings the camera to it") {
                self.look_at_mesh(mesh);
            }
        });
        ui.horizontal_wrapped(|ui| {
            if button(ui, icon::COPY, "Duplicate", "With its paint (Ctrl D)") {
                self.act(Action::DuplicateMesh(index));
            }
            if button(ui, icon::TRASH, "Remove", "With its tracks (Delete)") {
                self.act(Action::RemoveMesh(index));
            }
        });
        new.drop_onto(terrain.as_ref().filter(|_| drops), mesh);
        if new != old {
            self.toolbox.draft = Some(new);
        }
        let (studio, grounds) = self.editing.split();
        let surface = grounds
            .get(studio.ground_of_mesh(index))
            .and_then(|it| it.surface().as_mesh());
        for warning in surface.into_iter().flat_map(|it| it.warnings()) {
            let text = RichText::new(format!("{} {warning}", icon::WARNING));
            ui.add(egui::Label::new(text.size(12.0).color(ui.visuals().warn_fg_color)).wrap());
        }
    }
}
