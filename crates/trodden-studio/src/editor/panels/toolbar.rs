//! The left panel: tools, the brush and the keys.

use bevy_egui::egui::{self, Ui};

use super::widgets::{choice, slider};
use super::{Purpose, Screen};
use crate::editor::actions::Action;
use crate::editor::tools::{self, KINDS, Kind, SHAPES};

const KEYS: [(&str, &str); 11] = [
    ("Left drag", "use the tool"),
    ("Ctrl + drag", "its opposite"),
    ("Right drag", "orbit, or look"),
    ("Middle drag", "pan"),
    ("Wheel", "zoom"),
    ("W A S D, Q E", "move"),
    ("F", "centre on cursor"),
    ("Home", "show all"),
    ("[  ]", "brush size"),
    ("Ctrl Z, Y", "undo, redo"),
    ("Ctrl S", "save"),
];

impl Screen<'_, '_> {
    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        ui.add_space(4.0);
        egui::Grid::new("tools").min_col_width(92.0).show(ui, |ui| {
            for (index, (kind, name, tip)) in KINDS.into_iter().enumerate() {
                ui.selectable_value(
                    &mut self.toolbox.kind,
                    kind,
                    format!("{}  {name}", tools::KEYS[index].name()),
                )
                .on_hover_text(tip);
                if index % 2 == 1 {
                    ui.end_row();
                }
            }
        });
        ui.separator();
        let kind = self.toolbox.kind;
        ui.label(
            KINDS
                .iter()
                .find(|tool| tool.0 == kind)
                .map_or("", |tool| tool.2),
        );
        if kind == Kind::Press && self.toolbox.image.is_none() {
            let shapes: Vec<_> = SHAPES.iter().map(|shape| shape.0).enumerate().collect();
            choice(ui, "Shape", &mut self.toolbox.shape, &shapes);
        }
        self.brush(ui, kind);
        if !(kind.makes_tracks() || matches!(kind, Kind::Sculpt | Kind::Flatten))
            && ui
                .button("Fill")
                .on_hover_text("Uses the tool everywhere, within its limits")
                .clicked()
        {
            self.act(Action::Fill);
        }
        ui.separator();
        egui::Grid::new("keys").show(ui, |ui| {
            for (keys, effect) in KEYS {
                ui.label(keys);
                ui.label(effect);
                ui.end_row();
            }
        });
    }

    fn brush(&mut self, ui: &mut Ui, kind: Kind) {
        let brush = self.toolbox.brush();
        slider(
            ui,
            "Radius( m)",
            &mut brush.radius,
            0.02..=200.0,
            "Half the brush's width. The keys [ and ] change it.",
        );
        if kind == Kind::EraseTracks {
            return;
        }
        if !kind.edits_holes() {
            slider(
                ui,
                "Strength",
                &mut brush.strength,
                0.0..=1.0,
                "How deep it presses, or how much one pass does",
            );
        }
        if kind == Kind::Press || !(kind.makes_tracks() || kind.edits_holes()) {
            slider(
                ui,
                "Falloff",
                &mut brush.falloff,
                0.0..=8.0,
                "From a hard edge (0) to a spike",
            );
        }
        if !kind.makes_tracks() {
            ui.collapsing("Limits", |ui| {
                let ((mut flattest, mut steepest), (mut lowest, mut highest)) = (
                    brush.slopes.clone().into_inner(),
                    brush.altitudes.clone().into_inner(),
                );
                slider(
                    ui,
                    "from(°)",
                    &mut flattest,
                    0.0..=90.0,
                    "It leaves flatter ground alone",
                );
                slider(
                    ui,
                    "to(°)",
                    &mut steepest,
                    0.0..=180.0,
                    "It leaves steeper ground alone",
                );
                for (name, altitude) in [("above", &mut lowest), ("below", &mut highest)] {
                    ui.horizontal(|ui| {
                        (
                            ui.label(name),
                            ui.add(
                                egui::DragValue::new(altitude)
                                    .suffix(" m")
                                    .range(-1.0e6..=1.0e6),
                            ),
                        )
                    });
                }
                (brush.slopes, brush.altitudes) = (
                    flattest..=steepest.max(flattest),
                    lowest..=highest.max(lowest),
                );
            });
        }
        let opposite = [
            (Kind::Paint, "Erase"),
            (Kind::Cover, "Take away"),
            (Kind::Sculpt, "Lower"),
        ]
        .into_iter()
        .find(|tool| tool.0 == kind);
        match opposite {
            Some((_, name)) => {
                _ = ui
                    .checkbox(&mut self.toolbox.is_inverted, name)
                    .on_hover_text("As holding Ctrl does")
            }
            None => self.toolbox.is_inverted = false,
        }
        if self.toolbox.image.is_some() && ui.button("Remove the image").clicked() {
            self.toolbox.image = None;
        } else if self.toolbox.image.is_none()
            && ui
                .button("Image…")
                .on_hover_text("A grey picture as the brush's shape")
                .clicked()
        {
            self.browse(Purpose::Brush);
        }
    }
}
