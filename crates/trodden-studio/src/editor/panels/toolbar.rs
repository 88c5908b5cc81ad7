//! The left panel's tools.

use bevy_egui::egui::{self, Align2, Button, FontId, RichText, Ui, vec2};

use super::{Screen, Tab, scrolled, theme};
use crate::editor::tools::{Group, Kind};

const GROUPS: [(Group, &str); 4] = [
    (Group::Sculpt, "Sculpt"),
    (Group::Paint, "Paint"),
    (Group::Tracks, "Tracks"),
    (Group::Place, "Place"),
];

impl Screen<'_, '_> {
    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        scrolled(ui, |ui| {
            for (group, title) in GROUPS {
                ui.label(RichText::new(title).small().weak());
                ui.horizontal_wrapped(|ui| {
                    (
                        ui.spacing_mut().item_spacing,
                        ui.spacing_mut().button_padding,
                    ) = (vec2(2.0, 2.0), vec2(0.0, 0.0));
                    for &kind in Kind::ALL.iter().filter(|kind| kind.about().group == group) {
                        self.tool_button(ui, kind);
                    }
                });
            }
            ui.separator();
            self.tool_settings(ui);
        });
    }

    fn tool_button(&mut self, ui: &mut Ui, kind: Kind) {
        let (about, is_selected) = (kind.about(), self.toolbox.kind == kind);
        let button = ui.add(
            Button::new("")
                .selected(is_selected)
                .min_size(vec2(32.0, 32.0)),
        );
        let (painter, visuals, area) = (ui.painter(), ui.visuals(), button.rect);
        let [color, faint] = match is_selected {
            true => [theme::BRIGHT; 2],
            false => [
                visuals.widgets.inactive.text_color(),
                visuals.weak_text_color(),
            ],
        };
        let (key, corner) = (about.key.name(), area.right_bottom() - vec2(2.0, 0.0));
        painter.text(
            area.center() - vec2(2.0, 1.0),
            Align2::CENTER_CENTER,
            about.icon,
            FontId::proportional(19.0),
            color,
        );
        painter.text(
            corner,
            Align2::RIGHT_BOTTOM,
            key,
            FontId::proportional(9.0),
            faint,
        );
        let tip = |ui: &mut egui::Ui| {
            ui.strong(format!("{} ({key})", about.name));
            ui.label(about.help);
        };
        if button.on_hover_ui(tip).clicked() {
            self.take_up(kind);
        }
    }

    /// Shows what the tool works with, too.
    pub(super) fn take_up(&mut self, kind: Kind) {
        self.toolbox.kind = kind;
        self.panels.tab = match kind {
            Kind::Paint | Kind::Cover => Tab::Layers,
            Kind::Plant => Tab::Scatter,
            Kind::Road => Tab::Roads,
            Kind::Select => Tab::Meshes,
            _ => self.panels.tab,
        };
    }
}
