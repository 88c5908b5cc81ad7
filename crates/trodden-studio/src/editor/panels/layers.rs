//! The lists of layers and overlays, and the settings of the one that is selected.

use bevy::math::UVec2;
use bevy::prelude::DetectChangesMut;
use bevy_egui::egui::{self, Align, Button, Layout, TextureHandle, Ui};
use bevy_trodden::LayerFilter;
use egui_phosphor::regular as icon;
use trodden::{Builtin, Grid, Layer, Material, Soil, Textures};
use trodden_io::{MapUse, Slot};

use super::widgets::{
    button, choice, controls, controls_where, heading, hint, icon_button, item, row, section,
    texture, tint,
};
use super::{Dialog, Purpose, Screen};
use crate::editor::actions::Action;
use crate::editor::tools::Kind;

const THUMBNAIL: u32 = 48;

#[derive(Default)]
pub struct State {
    thumbnails: Vec<(Textures, TextureHandle)>,
    /// By name, which stays as layers come, go and move.
    hidden: Vec<String>,
    solo: Option<String>,
    /// A name while it is being typed.
    name: Option<String>,
}

impl State {
    fn thumbnail(&mut self, ui: &Ui, textures: &Textures) -> egui::TextureId {
        if let Some((_, known)) = self.thumbnails.iter().find(|(other, _)| other == textures) {
            return known.id();
        }
        let colors = textures.set().color_height();
        // A quarter of the tile, so that its grain shows.
        let pixel = |index: u32| {
            let at =
                UVec2::new(index % THUMBNAIL, index / THUMBNAIL) * colors.size() / (2 * THUMBNAIL);
            colors.get(at.x, at.y)
        };
        let pixels = Grid::new(
            THUMBNAIL,
            THUMBNAIL,
            (0..THUMBNAIL * THUMBNAIL).map(pixel).collect(),
        );
        let picture = texture(ui, &pixels.expect("a pixel for each place"));
        self.thumbnails.push((textures.clone(), picture.clone()));
        picture.id()
    }
}

impl Screen<'_, '_> {
    pub(super) fn layers(&mut self, ui: &mut Ui, material: &mut Material) {
        let is_used = |textures: &Textures| {
            material
                .all_layers()
                .any(|it| it.look.textures == *textures)
        };
        self.panels
            .layers
            .thumbnails
            .retain(|(textures, _)| is_used(textures));
        let toolbox = &mut *self.toolbox;
        toolbox.layer = toolbox.layer.min(material.layers.len() - 1);
        toolbox.overlay = toolbox
            .overlay
            .min(material.overlays.len().saturating_sub(1));
        toolbox.selected = match toolbox.selected {
            Slot::Overlay(_) if !material.overlays.is_empty() => Slot::Overlay(toolbox.overlay),
            _ => Slot::Layer(toolbox.layer),
        };
        let slot = toolbox.selected;
        self.list(ui, material, Slot::Layer);
        self.list(ui, material, Slot::Overlay);
        ui.separator();
        self.selected_layer(ui, material, slot);
    }

    pub(super) fn filter_layers(&mut self) {
        let material = self.editing.material();
        let names: Vec<_> = material
            .iter()
            .flat_map(|it| it.all_layers())
            .map(|it| &it.name)
            .collect();
        let (State { hidden, solo, .. }, mut filter) =
            (&self.panels.layers, LayerFilter::default());
        filter.hidden = (0..names.len())
            .filter(|&index| hidden.contains(names[index]))
            .collect();
        filter.solo = names.iter().position(|&name| Some(name) == solo.as_ref());
        self.filter.set_if_neq(filter);
    }

    fn list(&mut self, ui: &mut Ui, material: &Material, slot: fn(usize) -> Slot) {
        let is_overlay = slot(0) == Slot::Overlay(0);
        let (title, layers): (_, Vec<_>) = match is_overlay {
            true => (
                "Overlays",
                material.overlays.iter().map(|it| &it.layer).collect(),
            ),
            false => ("Layers", material.layers.iter().collect()),
        };
        let selected = (0..layers.len()).find(|&index| self.toolbox.selected == slot(index));
        ui.horizontal(|ui| {
            heading(ui, title);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                ui.menu_button(format!("{} Add", icon::PLUS), |ui| {
                    self.sources(ui, Purpose::AddLayer { is_overlay })
                });
                let Some(index) = selected else { return };
                if icon_button(ui, icon::TRASH, "Remove it", is_overlay || layers.len() > 1) {
                    self.remove_layer(material, slot(index));
                }
                if icon_button(
                    ui,
                    icon::ARROW_DOWN,
                    "Later: over the next",
                    index + 1 < layers.len(),
                ) {
                    self.act(Action::MoveLayer(slot(index), index + 1));
                }
                if icon_button(
                    ui,
                    icon::ARROW_UP,
                    "Earlier: under the one before",
                    index > 0,
                ) {
                    self.act(Action::MoveLayer(slot(index), index - 1));
                }
            });
        });
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing = egui::vec2(2.0, 1.0);
            ui.spacing_mut().button_padding = egui::vec2(3.0, 2.0);
            for (index, layer) in layers.into_iter().enumerate() {
                ui.horizontal(|ui| self.layer_item(ui, layer, slot(index)));
            }
        });
    }

    fn layer_item(&mut self, ui: &mut Ui, layer: &Layer, slot: Slot) {
        let state = &mut self.panels.layers;
        let picture = egui::Image::new((
            state.thumbnail(ui, &layer.look.textures),
            egui::Vec2::splat(24.0),
        ));
        let marks = [
            (layer.soil.is_some(), icon::FOOTPRINTS),
            (layer.rule.is_some(), icon::MAGIC_WAND),
        ];
        let marks: String = marks
            .iter()
            .filter(|mark| mark.0)
            .map(|mark| mark.1)
            .collect();
        let contents = (picture.corner_radius(3), layer.name.as_str(), marks);
        let row = item(ui, self.toolbox.selected == slot, contents, 54.0);
        let mut toggle = |icon: &str, is_on, tip| {
            ui.add_sized([25.0, 25.0], Button::selectable(is_on, icon))
                .on_hover_text(tip)
                .clicked()
        };
        let (is_hidden, is_solo) = (
            state.hidden.contains(&layer.name),
            state.solo.as_ref() == Some(&layer.name),
        );
        if toggle(
            if is_hidden {
                icon::EYE_SLASH
            } else {
                icon::EYE
            },
            is_hidden,
            "Hide it. That is only in the picture.",
        ) {
            state.hidden.retain(|name| *name != layer.name);
            state
                .hidden
                .extend((!is_hidden).then(|| layer.name.clone()));
        }
        if toggle(icon::TARGET, is_solo, "Solo: see where it lies") {
            state.solo = (!is_solo).then(|| layer.name.clone());
        }
        if row
            .on_hover_text("Select it, to paint with it and to set it up")
            .clicked()
        {
            self.toolbox.select(slot);
            self.toolbox.kind = if let Slot::Layer(_) = slot {
                Kind::Paint
            } else {
                Kind::Cover
            };
        }
    }

    /// A menu of where textures come from.
    fn sources(&mut self, ui: &mut Ui, purpose: Purpose) {
        if button(
            ui,
            icon::FOLDER_OPEN,
            "A folder of textures…",
            "As it was downloaded",
        ) {
            self.browse(purpose.clone());
        }
        ui.separator();
        for builtin in Builtin::ALL
            .iter()
            .filter(|builtin| ui.button(builtin.name()).clicked())
        {
            self.answer(purpose.clone(), builtin.name().into());
        }
    }

    /// It asks first if anything else depends on the layer.
    fn remove_layer(&mut self, material: &Material, slot: Slot) {
        let index = slot.index()
            + if let Slot::Layer(_) = slot {
                0
            } else {
                material.layers.len()
            };
        let paves = |terrain: trodden::Terrain| {
            terrain.roads().iter().any(|road| road.layer == Some(index))
        };
        let losses = [
            (
                material.cliff.is_some_and(|cliff| cliff.layer == index),
                "Cliffs show it, and will be turned off.",
            ),
            (
                material.scatter.iter().any(|it| it.layer == index),
                "The scatter on it goes with it.",
            ),
            (
                self.editing.terrain().is_some_and(paves),
                "The roads that it paves will be left unpaved.",
            ),
        ];
        let losses: Vec<_> = losses
            .iter()
            .filter(|loss| loss.0)
            .map(|loss| loss.1)
            .collect();
        match losses.is_empty() {
            true => self.act(Action::RemoveLayer(slot)),
            false => self.panels.dialog = Some(Dialog::RemoveLayer(slot, losses.join("\n"))),
        }
    }

    fn selected_layer(&mut self, ui: &mut Ui, material: &mut Material, slot: Slot) {
        let soils: Vec<_> = material
            .all_layers()
            .filter_map(|it| it.soil.clone())
            .collect();
        let Ok(layer) = slot.layer_mut(material) else {
            return;
        };
        let old_soil = layer.soil.clone();
        self.name(ui, layer, slot);
        ui.horizontal(|ui| {
            ui.menu_button(format!("{}  Swap textures", icon::SWAP), |ui| {
                self.sources(ui, Purpose::SetTextures(slot))
            });
            if slot != Slot::Layer(0)
                && button(
                    ui,
                    icon::DOWNLOAD_SIMPLE,
                    "Mask",
                    "Imports a grey picture of where it lies",
                )
            {
                self.browse(Purpose::Import(Some(MapUse::Mask(slot))));
            }
        });
        soil(ui, layer, &soils);
        if let Slot::Overlay(index) = slot {
            let overlay = &mut material.overlays[index];
            controls(ui, overlay);
            if overlay.mask.is_some()
                && button(
                    ui,
                    icon::X,
                    "Clear its mask",
                    "Covers again what was brushed off the terrain",
                )
            {
                overlay.mask = None;
            }
        }
        let Ok(layer) = slot.layer_mut(material) else {
            return;
        };
        section(ui, "Rule", true, |ui| match slot {
            Slot::Layer(0) => hint(ui, "The first layer lies wherever no other does."),
            _ => self.rule(ui, &mut layer.rule),
        });
        section(ui, "Look", true, |ui| look(ui, layer));
        if let Some(soil) = &mut layer.soil {
            section(ui, "Soil", false, |ui| controls(ui, soil));
        }
        // Layers whose soils have one name share its settings.
        if let Some(edited) = layer
            .soil
            .clone()
            .filter(|new| Some(new) != old_soil.as_ref())
        {
            let overlays = material
                .overlays
                .iter_mut()
                .map(|overlay| &mut overlay.layer);
            let all = material
                .layers
                .iter_mut()
                .chain(overlays)
                .flat_map(|layer| &mut layer.soil);
            all.filter(|soil| soil.name() == edited.name())
                .for_each(|soil| *soil = edited.clone());
        }
    }

    /// It changes once typing is over.
    fn name(&mut self, ui: &mut Ui, layer: &mut Layer, slot: Slot) {
        let typed = &mut self.panels.layers.name;
        let mut name = typed.take().unwrap_or_else(|| layer.name.clone());
        let edit = egui::TextEdit::singleline(&mut name)
            .id_salt(format!("{slot:?}"))
            .desired_width(f32::INFINITY);
        let field = row(ui, "Name", "What cliffs, roads and exports call it", |ui| {
            ui.add(edit)
        });
        if field.lost_focus() && !ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            layer.name = name.trim().into();
        } else if field.has_focus() {
            *typed = Some(name);
        }
    }
}

/// `soils` are those in use, which may have been edited.
fn soil(ui: &mut Ui, layer: &mut Layer, soils: &[Soil]) {
    let mut soils: Vec<_> = layer
        .soil
        .iter()
        .chain(soils)
        .cloned()
        .chain(Soil::presets())
        .collect();
    soils.sort_by(|a, b| a.name().cmp(b.name()));
    soils.dedup_by(|a, b| a.name() == b.name());
    let presets = soils.iter().map(|soil| (Some(soil.clone()), soil.name()));
    let choices: Vec<_> = [(None, "hard")].into_iter().chain(presets).collect();
    let was_hard = layer.soil.is_none();
    choice(
        ui,
        "Soil",
        "What it behaves as under a load. A hard layer takes no print.",
        &mut layer.soil,
        &choices,
    );
    if layer.soil.is_some() {
        if was_hard && layer.depth == 0.0 {
            layer.depth = 0.15;
        }
        controls_where(ui, layer, |key| key == "depth");
    }
}

fn look(ui: &mut Ui, layer: &mut Layer) {
    controls_where(ui, layer, |key| key != "depth");
    controls(ui, &mut layer.look);
    let mut trodden = layer.trodden_look();
    tint(ui, "Tint in tracks", &mut trodden.tint);
    if trodden != layer.trodden_look() {
        layer.trodden = Some(trodden);
    }
    let mut finish = layer.finish();
    controls(ui, &mut finish);
    if finish != layer.finish() {
        layer.finish = Some(finish);
    }
}
