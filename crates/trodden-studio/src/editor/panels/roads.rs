//! The page of roads.

use bevy_egui::egui::Ui;
use egui_phosphor::regular as icon;

use super::Screen;
use super::widgets::{button, controls, hint, item, layer_choice};
use crate::editor::actions::Action;
use crate::editor::tools::Kind;

impl Screen<'_, '_> {
    pub(super) fn roads(&mut self, ui: &mut Ui) {
        let Some(terrain) = self.editing.terrain() else {
            return hint(ui, "Roads need a terrain.");
        };
        if button(
            ui,
            icon::PLUS,
            "New road",
            "Then click its points on the ground",
        ) {
            self.toolbox.deselect();
            self.toolbox.kind = Kind::Road;
        }
        let mut roads = terrain.roads().to_vec();
        for (index, road) in roads.iter().enumerate() {
            let length: f64 = road
                .centre_line()
                .array_windows()
                .map(|[a, b]| a.distance(*b))
                .sum();
            let name = format!("{}  Road {}, {length:.0} m", icon::ROAD_HORIZON, index + 1);
            if item(ui, self.toolbox.road == Some(index), name, 0.0).clicked() {
                (self.toolbox.road, self.toolbox.kind) = (Some(index), Kind::Road);
            }
        }
        let Some(index) = self.toolbox.road.filter(|&index| index < roads.len()) else {
            return hint(
                ui,
                "A road grades the terrain, paints a layer and clears snow. It can be moved or removed at any time.",
            );
        };
        ui.separator();
        layer_choice(
            ui,
            "What it is paved with",
            &mut roads[index].layer,
            &terrain.material().layers,
        );
        controls(ui, &mut roads[index]);
        if roads != terrain.roads() {
            self.editing.set_roads(roads);
        }
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            if button(
                ui,
                icon::TRUCK,
                "Add traffic",
                "Drives trucks along it, which leave ruts in its soil",
            ) {
                self.act(Action::AddTraffic(index));
            }
            if button(
                ui,
                icon::TRASH,
                "Remove",
                "The terrain is as it was without it (Delete)",
            ) {
                self.remove_road(index);
            }
        });
    }

    pub(super) fn remove_road(&mut self, index: usize) {
        let roads = self
            .editing
            .terrain()
            .map_or(Vec::new(), |terrain| terrain.roads().to_vec());
        let others = (0..).zip(roads).filter(|(other, _)| *other != index);
        self.editing
            .set_roads(others.map(|(_, road)| road).collect());
        self.toolbox.deselect();
    }
}
