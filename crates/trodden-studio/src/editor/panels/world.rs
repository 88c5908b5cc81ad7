//! The page of the sun, the weather and the detail.

use bevy_egui::egui::Ui;
use egui_phosphor::regular as icon;
use trodden_io::Document;

use super::Screen;
use super::widgets::{Span, button, controls, heading, section, slider};

impl Screen<'_, '_> {
    pub(super) fn world(&mut self, ui: &mut Ui) {
        let (studio, mut grounds) = self.editing.split();
        let world_of = |document: &Document| (document.sun, document.weather, document.subdivision);
        let before = world_of(&studio.document);
        heading(ui, "Sun");
        controls(ui, &mut studio.document.sun);
        section(ui, "Weather", true, |ui| {
            let mut weather = studio.document.weather;
            controls(ui, &mut weather);
            if studio.notices.check(weather.validate()).is_some() {
                studio.document.weather = weather;
            }
            let tip = "Takes away the snow and the water that the weather has brought, and brings back what has thawed";
            if button(ui, icon::ARROW_U_UP_LEFT, "Undo its work", tip) {
                studio.notices.check(
                    grounds
                        .iter_mut()
                        .try_for_each(|ground| ground.reset_season()),
                );
            }
        });
        section(ui, "Subdivision", false, |ui| {
            let subdivision = &mut studio.document.subdivision;
            controls(ui, subdivision);
            subdivision.far = subdivision.far.max(subdivision.near + 0.001);
            let tip = "The share of the window's pixels at which the picture is drawn. Not saved.";
            slider(
                ui,
                "Resolution",
                tip,
                &mut self.viewport.scale,
                Span(0.25..=1.0, ""),
            );
            self.viewport.scale = self.viewport.scale.clamp(0.25, 1.0);
        });
        studio.is_changed |= world_of(&studio.document) != before;
    }
}
