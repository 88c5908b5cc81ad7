//! The terrain's page: its scale, its maps, its cliffs and how its layers blend.

use bevy::math::DVec2;
use bevy_egui::egui::Ui;
use egui_phosphor::regular as icon;
use trodden::{Cliff, Material, Terrain};
use trodden_io::MapUse;

use super::widgets::{Span, button, choice, controls, hint, layer_choice, numbers, row, section};
use super::{Purpose, Screen};

pub const RESOLUTIONS: [u32; 7] = [129, 257, 513, 1025, 2049, 4097, 8193];
pub const SIZE: Span = Span(1.0..=1.0e5, " m");
pub const HEIGHTS: Span = Span(-1.0e4..=1.0e4, " m");

#[derive(Clone, Copy, PartialEq)]
struct Scale {
    size: [f64; 2],
    height_range: [f64; 2],
    resolution: Option<u32>,
}

/// A scale is applied once the mouse lets go, since that rebuilds everything.
#[derive(Clone, Copy)]
pub struct Draft {
    /// Of the history, which the terrain has this `given` scale in.
    version: u64,
    given: Scale,
    wanted: Scale,
}

/// So many samples along the longer side, or as many as there are `now`.
pub fn resolution(ui: &mut Ui, value: &mut Option<u32>, now: &str) {
    let names = RESOLUTIONS.map(|side| side.to_string());
    let others = RESOLUTIONS
        .map(Some)
        .into_iter()
        .zip(names.iter().map(|name| &**name));
    let choices: Vec<_> = [(None, now)].into_iter().chain(others).collect();
    choice(
        ui,
        "Resolution",
        "Heights along the longer side",
        value,
        &choices,
    );
}

impl Screen<'_, '_> {
    pub(super) fn terrain(&mut self, ui: &mut Ui) {
        match self.editing.terrain() {
            Some(terrain) => self.scale(ui, &terrain),
            None => hint(ui, "This scene has no terrain."),
        }
        self.with_material(ui, |_, ui, material| {
            section(ui, "Cliffs", true, |ui| cliffs(ui, material));
            section(ui, "Blend", true, |ui| controls(ui, material));
        });
    }

    fn scale(&mut self, ui: &mut Ui, terrain: &Terrain) {
        let (studio, field) = (&*self.editing.studio, terrain.sculpted());
        let version = studio.history.version();
        let mut draft = self
            .panels
            .scale
            .filter(|it| it.version == version)
            .unwrap_or_else(|| {
                let given = Scale {
                    size: field.size().to_array(),
                    height_range: studio.document.height_range(terrain),
                    resolution: None,
                };
                Draft {
                    version,
                    given,
                    wanted: given,
                }
            });
        let (Draft { given, .. }, wanted) = (draft, &mut draft.wanted);
        row(
            ui,
            "Size",
            "Along x and z. Paint and roads stretch with it.",
            |ui| numbers(ui, &mut wanted.size, &SIZE),
        );
        let tip = "The heights of the heightmap's black and white, or of the lowest and the highest ground";
        ui.add_enabled_ui(given.height_range[0] < given.height_range[1], |ui| {
            row(ui, "Height range", tip, |ui| {
                numbers(ui, &mut wanted.height_range, &HEIGHTS)
            })
        });
        let samples = field.heights().size();
        let is_level = samples.max_element() == 1;
        let now = if is_level {
            "level".into()
        } else {
            format!("{} × {}", samples.x, samples.y)
        };
        resolution(ui, &mut wanted.resolution, &now);
        if !is_level {
            hint(
                ui,
                format!("A height every {:.2} m.", field.spacing().max_element()),
            );
        }
        self.panels.scale = Some(draft);
        if draft.wanted != given && !ui.input(|input| input.pointer.any_down()) {
            let Scale {
                size,
                height_range,
                resolution,
            } = draft.wanted;
            let (studio, mut grounds) = self.editing.change();
            let outcome =
                studio
                    .document
                    .rescale(grounds[0], DVec2::from(size), height_range, resolution);
            if studio.notices.check(outcome).is_some() && size != given.size {
                self.editing.frame_terrain();
            }
            self.panels.scale = None;
        }
        ui.add_space(4.0);
        ui.horizontal_wrapped(|ui| {
            for (usage, name, tip) in [
                (MapUse::Heights, "Heights", "Imports a heightmap"),
                (
                    MapUse::BlendMap,
                    "Blend map",
                    "Imports the paint of four layers",
                ),
                (
                    MapUse::Holes,
                    "Holes",
                    "Imports a mask that is white where there is no ground",
                ),
            ] {
                if button(ui, icon::DOWNLOAD_SIMPLE, name, tip) {
                    self.browse(Purpose::Import(Some(usage)));
                }
            }
        });
    }
}

fn cliffs(ui: &mut Ui, material: &mut Material) {
    let mut layer = material.cliff.map(|cliff| cliff.layer);
    layer_choice(ui, "What steep ground shows", &mut layer, &material.layers);
    material.cliff = layer.map(|layer| {
        let mut cliff = material.cliff.unwrap_or(Cliff::new(layer));
        cliff.layer = layer;
        controls(ui, &mut cliff);
        cliff
    });
}
