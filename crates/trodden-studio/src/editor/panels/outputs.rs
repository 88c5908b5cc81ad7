//! The dialogs for an export and for a screenshot. They have the options of the commands.

use bevy::math::{DVec2, UVec2};
use bevy::prelude::DetectChangesMut;
use bevy_egui::egui::{self, Ui};
use egui_phosphor::regular as icon;
use trodden_io::{ExportOptions, Preset, Product};

use super::dialogs::{answers, title};
use super::widgets::{Span, choice, icon_button, numbers, optional, row, switch};
use super::{Purpose, Screen};
use crate::cli::{QUALITIES, VIEWS, quality_name, view_name};
use crate::editor::actions::Export;

impl Screen<'_, '_> {
    pub(super) fn export_settings(&mut self) -> &mut Export {
        let file = self.editing.studio.file.as_ref().map(|file| file.path());
        self.panels.export.get_or_insert_with(|| Export {
            folder: file.map_or_else(
                || std::env::current_dir().unwrap_or_default().join("export"),
                |it| it.with_extension("export"),
            ),
            options: ExportOptions::default(),
            has_tracks: true,
        })
    }

    pub(super) fn export_dialog(&mut self, ui: &mut Ui) -> Option<usize> {
        title(ui, "Export", 470.0);
        let half = self
            .editing
            .terrain()
            .map_or(DVec2::ONE, |it| it.heightfield().size() / 2.0);
        let Export {
            folder,
            options,
            has_tracks,
        } = self.export_settings();
        let browses = row(ui, "Folder", "It is made if need be", |ui| {
            let mut text = folder.to_string_lossy().into_owned();
            if ui
                .add(
                    egui::TextEdit::singleline(&mut text)
                        .desired_width(ui.available_width() - 42.0),
                )
                .changed()
            {
                *folder = text.into();
            }
            icon_button(ui, icon::FOLDER_OPEN, "Browse", true)
        });
        let (presets, old) = (
            Vec::from_iter(Preset::ALL.iter().map(|&it| (it, it.name()))),
            options.preset,
        );
        choice(
            ui,
            "Preset",
            "The tool that the files are for",
            &mut options.preset,
            &presets,
        );
        if options.preset != old {
            options.products.clear();
        }
        row(ui, "Files", "What to write", |ui| products(ui, options));
        for (names, value, first, most) in [
            (
                (
                    "Resolution",
                    "Heights along the longer side, if not the terrain's own",
                ),
                &mut options.resolution,
                1025,
                8193.0,
            ),
            (
                (
                    "Texture size",
                    "Pixels along the longer side of the baked maps",
                ),
                &mut options.texture_size,
                2048,
                8192.0,
            ),
            (
                ("Mesh", "Vertices along the longer side of the mesh"),
                &mut options.mesh_resolution,
                513,
                3000.0,
            ),
        ] {
            optional(ui, names, value, first, |ui, side| {
                numbers(ui, std::slice::from_mut(side), &Span(2.0..=most, ""))
            });
        }
        let names = (
            "Region",
            "Only the part between two corners: x and z of each, in metres",
        );
        optional(
            ui,
            names,
            &mut options.region,
            [-half, half],
            |ui, corners| {
                let span = Span(-half.max_element()..=half.max_element(), "");
                numbers::<f64>(ui, bytemuck::cast_slice_mut(corners), &span)
            },
        );
        let mut has_soil = !options.hard_ground;
        switch(
            ui,
            "Soil",
            "Without it, the heights are those of the hard ground",
            &mut has_soil,
        );
        options.hard_ground = !has_soil;
        ui.add_enabled_ui(has_soil, |ui| {
            switch(
                ui,
                "Tracks",
                "Bakes them into the heights and the maps",
                has_tracks,
            )
        });
        switch(
            ui,
            "Layer textures",
            "Also writes those, packed as the preset's tool takes them",
            &mut options.textures,
        );
        if browses {
            self.browse(Purpose::ExportFolder);
        }
        answers(ui, &["Export", "Cancel"])
    }

    pub(super) fn screenshot_dialog(&mut self, ui: &mut Ui) -> Option<usize> {
        title(ui, "Screenshot", 340.0);
        let (shot, mut view, mut quality) = (&mut self.panels.shot, *self.view, *self.quality);
        row(ui, "Size", "Its width and height", |ui| {
            numbers(ui, shot.size.as_mut(), &Span(16.0..=8192.0, " px"))
        });
        shot.size = shot.size.max(UVec2::splat(16));
        choice(
            ui,
            "View",
            "What to show",
            &mut view,
            &VIEWS.map(|it| (it, view_name(it))),
        );
        choice(
            ui,
            "Quality",
            "How much detail to draw",
            &mut quality,
            &QUALITIES.map(|it| (it, quality_name(it))),
        );
        let names = ("Background", "A colour in place of the sky and the fog");
        optional(ui, names, &mut shot.background, [0; 3], |ui, color| {
            _ = ui.color_edit_button_srgb(color)
        });
        switch(
            ui,
            "Figures",
            "The walkers and vehicles that make the tracks",
            &mut shot.has_figures,
        );
        switch(ui, "Spray", "What contacts throw up", &mut shot.has_spray);
        self.view.set_if_neq(view);
        self.quality.set_if_neq(quality);
        let answer = answers(ui, &["Save as…", "Cancel"]);
        if answer == Some(0) {
            self.browse(Purpose::Screenshot);
        }
        answer
    }
}

/// They are the preset's until one is switched. The last one stays on.
fn products(ui: &mut Ui, options: &mut ExportOptions) {
    egui::Grid::new("products")
        .spacing([14.0, 0.0])
        .show(ui, |ui| {
            for (index, &product) in Product::ALL.iter().enumerate() {
                if ui
                    .checkbox(&mut options.wants(product), label(product))
                    .changed()
                {
                    let all = Product::ALL.iter().copied();
                    let chosen: Vec<_> = all
                        .filter(|&it| options.wants(it) != (it == product))
                        .collect();
                    if !chosen.is_empty() {
                        options.products = chosen;
                    }
                }
                if index % 3 == 2 {
                    ui.end_row();
                }
            }
        });
}

fn label(product: Product) -> &'static str {
    match product {
        Product::Png => "heights (PNG)",
        Product::R16 => "heights (R16)",
        Product::Exr => "heights (EXR)",
        other => other.name(),
    }
}
