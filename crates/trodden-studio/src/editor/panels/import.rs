//! Asks what a map is for, and at what scale.

use bevy_egui::egui::{self, TextureHandle, Ui};
use trodden_io::{MapImport, MapUse, Slot};

use super::Screen;
use super::dialogs::{answers, title};
use super::terrain::{HEIGHTS, SIZE, resolution};
use super::widgets::{choice, hint, numbers, row, switch, texture};
use crate::editor::actions::Action;
use crate::editor::notices::file_name;

const PREVIEW: f32 = 240.0;

pub struct ImportDialog {
    import: MapImport,
    is_brush: bool,
    /// With the settings that it shows.
    preview: Option<(Shown, TextureHandle)>,
}

type Shown = (MapUse, [f64; 2], [f64; 2], [bool; 3]);

impl ImportDialog {
    pub fn new(import: MapImport) -> Self {
        Self {
            import,
            is_brush: false,
            preview: None,
        }
    }

    pub fn action(&self) -> Action {
        match self.is_brush {
            true => Action::LoadBrush(self.import.path().to_owned()),
            false => Action::ImportMap(Box::new(self.import.clone())),
        }
    }

    fn show_preview(&mut self, ui: &mut Ui) {
        let it = &self.import;
        let shown = (
            it.usage,
            it.size.to_array(),
            it.height_range,
            [it.flip_rows, it.flip_columns, it.invert],
        );
        let known = self.preview.take().filter(|(old, _)| *old == shown);
        let (_, picture) = self
            .preview
            .insert(known.unwrap_or_else(|| (shown, texture(ui, &it.preview()))));
        let size = picture.size_vec2() * PREVIEW / picture.size_vec2().max_elem();
        ui.add(egui::Image::new((picture.id(), size)).corner_radius(4));
    }
}

impl Screen<'_, '_> {
    pub(super) fn import_dialog(
        &mut self,
        ui: &mut Ui,
        dialog: &mut ImportDialog,
    ) -> Option<usize> {
        title(
            ui,
            &format!("Import {}", file_name(dialog.import.path())),
            580.0,
        );
        ui.horizontal_top(|ui| {
            dialog.show_preview(ui);
            ui.add_space(8.0);
            ui.vertical(|ui| self.import_settings(ui, dialog));
        });
        answers(ui, &["Import", "Cancel"])
    }

    fn import_settings(
        &mut self,
        ui: &mut Ui,
        ImportDialog {
            import, is_brush, ..
        }: &mut ImportDialog,
    ) {
        let material = self.editing.material();
        let mut masks = Vec::new();
        if let Some(material) = &material {
            // The first layer lies under all others, and takes no mask.
            masks.extend((0..).map(Slot::Layer).zip(&material.layers).skip(1));
            masks.extend(
                (0..)
                    .map(Slot::Overlay)
                    .zip(material.overlays.iter().map(|it| &it.layer)),
            );
        }
        let masks: Vec<_> = masks
            .into_iter()
            .map(|(slot, layer)| (slot, format!("the mask of {}", layer.name)))
            .collect();
        let mut uses = vec![(Some(MapUse::Heights), "heights")];
        if import.is_picture() {
            uses.extend(
                masks
                    .iter()
                    .map(|(slot, name)| (Some(MapUse::Mask(*slot)), &**name)),
            );
            uses.extend([
                (Some(MapUse::BlendMap), "a blend map"),
                (Some(MapUse::Holes), "holes"),
                (None, "a brush"),
            ]);
        }
        let mut usage = Some(import.usage).filter(|_| !*is_brush);
        if uses.iter().all(|(other, _)| *other != usage) {
            usage = uses[1.min(uses.len() - 1)].0;
        }
        choice(ui, "Use it as", "What the file is for", &mut usage, &uses);
        // A brush is shown as a mask is.
        (import.usage, *is_brush) = (usage.unwrap_or(MapUse::Holes), usage.is_none());

        let samples = format!("{} × {}", import.samples().x, import.samples().y);
        if usage == Some(MapUse::Heights) {
            row(ui, "Size", "Along x and z", |ui| {
                numbers(ui, import.size.as_mut(), &SIZE)
            });
            let tip = if import.has_levels() {
                "The heights of black and of white"
            } else {
                "Of the lowest and the highest ground"
            };
            row(ui, "Height range", tip, |ui| {
                numbers(ui, &mut import.height_range, &HEIGHTS)
            });
            resolution(ui, &mut import.resolution, &samples);
        }
        if usage.is_some() {
            switch(
                ui,
                "Flip rows",
                "Swaps the top and the bottom",
                &mut import.flip_rows,
            );
            switch(
                ui,
                "Flip columns",
                "Swaps the left and the right",
                &mut import.flip_columns,
            );
        }
        if matches!(usage, Some(MapUse::Mask(_) | MapUse::Holes)) {
            switch(ui, "Invert", "Swaps black and white", &mut import.invert);
        }
        ui.add_space(4.0);
        hint(
            ui,
            match usage {
                Some(MapUse::Heights) => {
                    "It replaces the terrain's heights. Paint, roads and tracks stay."
                }
                Some(MapUse::BlendMap) => {
                    "It replaces all hand paint. Red, green, blue and alpha are the first four layers."
                }
                Some(MapUse::Holes) => "There will be no ground where it is white.",
                Some(_) => "The layer will lie where it is white.",
                None => "It becomes the picture of the brush in hand.",
            },
        );
    }
}
