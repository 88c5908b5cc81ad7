//! The settings of the tool in hand.

use std::ops::RangeInclusive;

use bevy_egui::egui::{self, Button, Ui, vec2};
use bevy_gizmos::transform_gizmo::TransformGizmoMode;
use egui_phosphor::regular as icon;
use trodden::edit::Brush;

use super::widgets::{
    Span, button, choice, heading, hint, numbers, optional, row, section, slider, switch,
};
use super::{Purpose, Screen};
use crate::editor::actions::Action;
use crate::editor::tools::{Group, Kind, SHAPES};

impl Screen<'_, '_> {
    pub(super) fn tool_settings(&mut self, ui: &mut Ui) {
        let kind = self.toolbox.kind;
        heading(ui, kind.about().name);
        hint(ui, kind.about().help);
        ui.add_space(2.0);
        match kind {
            Kind::Select => self.gizmo_settings(ui),
            Kind::Road => {}
            _ => self.brush_settings(ui, kind),
        }
    }

    fn gizmo_settings(&mut self, ui: &mut Ui) {
        row(ui, "Gizmo", "What its handles do", |ui| {
            for (mode, icon, tip) in [
                (
                    TransformGizmoMode::Translate,
                    icon::ARROWS_OUT_CARDINAL,
                    "Move",
                ),
                (TransformGizmoMode::Rotate, icon::ARROWS_CLOCKWISE, "Rotate"),
                (TransformGizmoMode::Scale, icon::RESIZE, "Scale"),
            ] {
                ui.selectable_value(
                    &mut self.gizmo.mode,
                    mode,
                    egui::RichText::new(icon).size(17.0),
                )
                .on_hover_text(tip);
            }
        });
        let tip = "Keeps a mesh on the ground, unless it is moved up or down";
        switch(ui, "Snap", tip, &mut self.toolbox.snaps);
        switch(
            ui,
            "Uniform",
            "Scales along all axes at once",
            &mut self.toolbox.keeps_proportions,
        );
    }

    fn brush_settings(&mut self, ui: &mut Ui, kind: Kind) {
        use Kind::*;
        let has_image = !matches!(kind, EraseTracks | Ramp | Heap | Blast);
        let has_dabs = kind.about().group != Group::Tracks && kind != Ramp;
        if has_image {
            self.images(ui);
        }
        let toolbox = &mut *self.toolbox;
        let is_round = toolbox.brush().image.is_none();
        match kind {
            Press if is_round => {
                let shapes: Vec<_> = SHAPES.iter().map(|shape| shape.0).enumerate().collect();
                choice(
                    ui,
                    "Shape",
                    "What is pressed in",
                    &mut toolbox.shape,
                    &shapes,
                );
            }
            SetHeight => {
                let (height, span) = (
                    std::slice::from_mut(&mut toolbox.height),
                    Span(-1.0e4..=1.0e4, " m"),
                );
                row(ui, "Height", "Of the hard ground", |ui| {
                    numbers(ui, height, &span)
                });
            }
            Stamp => slider(
                ui,
                "Height",
                "At its highest",
                &mut toolbox.stamp_height,
                Span(0.1..=200.0, " m"),
            ),
            Terrace => slider(
                ui,
                "Step",
                "The height of each",
                &mut toolbox.step,
                Span(0.1..=50.0, " m"),
            ),
            _ => {}
        }
        let brush = toolbox.brush();
        slider(
            ui,
            "Radius",
            "Half the brush's width ([ and ])",
            &mut brush.radius,
            Span(0.02..=200.0, " m"),
        );
        if !matches!(kind, EraseTracks | CutHole | MendHole | Ramp | Stamp) {
            let tip = "How deep it presses, or how much one pass does";
            slider(
                ui,
                "Strength",
                tip,
                &mut brush.strength,
                Span(0.0..=1.0, ""),
            );
        }
        if is_round && (matches!(kind, Press | Ramp) || has_dabs && !kind.edits_holes()) {
            slider(
                ui,
                "Falloff",
                "From a hard edge (0) to a spike",
                &mut brush.falloff,
                Span(0.0..=8.0, ""),
            );
        }
        if !is_round {
            slider(
                ui,
                "Rotation",
                "Clockwise (, and .)",
                &mut brush.rotation,
                Span(0.0..=360.0, "°"),
            );
        }
        if has_dabs && kind != Stamp {
            slider(
                ui,
                "Spacing",
                "Radii between dabs",
                &mut brush.spacing,
                Span(0.05..=4.0, ""),
            );
        }
        if has_dabs {
            slider(
                ui,
                "Jitter",
                "Moves and turns each dab at random",
                &mut brush.jitter,
                Span(0.0..=1.0, ""),
            );
        }
        let opposites = [
            (Paint, "Erase"),
            (Cover, "Take away"),
            (Plant, "Thin out"),
            (Raise, "Lower"),
            (Stamp, "Dig"),
        ];
        if let Some((_, name)) = opposites.into_iter().find(|tool| tool.0 == kind) {
            switch(
                ui,
                name,
                "As holding Ctrl does",
                &mut toolbox.settings().is_inverted,
            );
        }
        if has_dabs {
            section(ui, "Limits", false, |ui| self.limits(ui));
        }
        let fills = !kind.makes_tracks() && !matches!(kind, Raise | Flatten | Ramp | Stamp);
        if fills
            && button(
                ui,
                icon::PAINT_BUCKET,
                "Fill",
                "Uses the tool everywhere, within its limits",
            )
        {
            self.act(Action::Fill);
        }
    }

    fn images(&mut self, ui: &mut Ui) {
        let own = self
            .toolbox
            .images
            .iter()
            .map(|(name, image)| (name.clone(), Some(image.clone())));
        let images: Vec<_> = [("Round".into(), None)].into_iter().chain(own).collect();
        ui.horizontal_wrapped(|ui| {
            (
                ui.spacing_mut().item_spacing,
                ui.spacing_mut().button_padding,
            ) = (vec2(2.0, 2.0), vec2(1.0, 1.0));
            for (name, image) in images {
                let mut brush = Brush::new(1.0);
                brush.image = image;
                let picture =
                    egui::Image::new((self.toolbox.thumbnail(ui.ctx(), &brush), vec2(25.0, 25.0)));
                let current = &mut self.toolbox.brush().image;
                if ui
                    .add(Button::new(picture).selected(*current == brush.image))
                    .on_hover_text(name)
                    .clicked()
                {
                    *current = brush.image;
                }
            }
            let more = ui.add(Button::new(icon::PLUS).min_size(vec2(27.0, 27.0)));
            if more.on_hover_text("A grey picture of your own").clicked() {
                self.browse(Purpose::Brush);
            }
        });
    }

    fn limits(&mut self, ui: &mut Ui) {
        let (all, eye) = (
            Brush::new(1.0),
            self.editing.rig.viewpoint().target.y.round(),
        );
        let brush = self.toolbox.brush();
        let mut limit =
            |names, range: &mut RangeInclusive<f32>, all: RangeInclusive<f32>, first, span| {
                let mut ends = (*range != all).then(|| [*range.start(), *range.end()]);
                optional(ui, names, &mut ends, first, |ui, ends| {
                    numbers(ui, ends, &span)
                });
                *range = ends.map_or(all, |[low, high]: [f32; 2]| low..=high.max(low));
            };
        let names = ("Slope", "It leaves flatter and steeper ground alone");
        limit(
            names,
            &mut brush.slopes,
            all.slopes,
            [0.0, 30.0],
            Span(0.0..=90.0, "°"),
        );
        let names = ("Altitude", "It leaves lower and higher ground alone");
        limit(
            names,
            &mut brush.altitudes,
            all.altitudes,
            [eye - 10.0, eye + 10.0],
            Span(-1.0e4..=1.0e4, " m"),
        );
    }
}
