//! The page of grass, stones and scattered models.

use bevy_egui::egui::Ui;
use egui_phosphor::regular as icon;
use trodden::{Grid, Material, Scatter, ScatterKind};

use super::widgets::{button, choice, controls, hint, item, switch};
use super::{Purpose, Screen};

impl Screen<'_, '_> {
    pub(super) fn scatter(&mut self, ui: &mut Ui, material: &mut Material) {
        let names: Vec<_> = material
            .all_layers()
            .map(|layer| layer.name.clone())
            .collect();
        let (kinds, selected) = (&mut material.scatter, &mut self.toolbox.scatter);
        let lawn = names
            .iter()
            .position(|name| name.to_lowercase().contains("grass"));
        let mut wants_model = false;
        ui.add_enabled_ui(kinds.len() < Material::MAX_SCATTER, |ui| {
            ui.horizontal(|ui| {
                for (name, new) in [
                    ("Grass", Scatter::grass(lawn.unwrap_or(0))),
                    ("Stones", Scatter::stones(0)),
                ] {
                    if button(ui, icon::PLUS, name, "Generated ones") {
                        *selected = kinds.len();
                        kinds.push(new);
                    }
                }
                wants_model = button(
                    ui,
                    icon::PLUS,
                    "Model…",
                    "Copies of a glTF file, on the selected layer",
                );
            })
        });
        *selected = (*selected).min(kinds.len().saturating_sub(1));
        for (index, scatter) in kinds.iter().enumerate() {
            let kind = match scatter.kind {
                ScatterKind::Grass => "Grass",
                ScatterKind::Stones => "Stones",
                _ => "A model",
            };
            if item(
                ui,
                index == *selected,
                format!("{kind} on {}", names[scatter.layer]),
                0.0,
            )
            .clicked()
            {
                *selected = index;
            }
        }
        match kinds.get_mut(*selected) {
            None => hint(
                ui,
                "Scatter stands wherever its layer shows, and is buried by snow.",
            ),
            Some(scatter) => {
                ui.separator();
                let layers: Vec<_> = (0..).zip(names.iter().map(String::as_str)).collect();
                choice(
                    ui,
                    "Layer",
                    "It stands wherever this shows",
                    &mut scatter.layer,
                    &layers,
                );
                controls(ui, scatter);
                let mut is_painted = scatter.mask.is_some();
                let tip =
                    "It grows only where the Scatter tool has put it, and not all over its layer";
                switch(ui, "By hand", tip, &mut is_painted);
                scatter.mask = is_painted.then(|| scatter.mask.take().unwrap_or(Grid::uniform(0)));
                if button(ui, icon::TRASH, "Remove", "Its layer stays") {
                    kinds.remove(*selected);
                }
            }
        }
        if wants_model {
            self.browse(Purpose::Scatter);
        }
    }
}
