//! The window's layout.

mod browser;
mod brush;
mod dialogs;
mod import;
mod layers;
mod menus;
mod meshes;
mod outputs;
mod picture;
mod roads;
mod rule;
mod scatter;
mod status;
mod terrain;
mod theme;
mod toolbar;
mod widgets;
mod world;

use std::path::Path;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use bevy_egui::{EguiContexts, EguiTextureHandle};
use bevy_gizmos::transform_gizmo::{TransformGizmoSettings, TransformGizmoState};
use bevy_trodden::{GroundView, LayerFilter, Quality};
use egui_phosphor::regular as icon;
use trodden::Material;

use self::browser::Browser;
pub use self::browser::Purpose;
pub use self::dialogs::Dialog;
pub use self::import::ImportDialog;
use super::actions::{Action, Actions, Export};
use super::input::Backlog;
use super::jobs::Jobs;
use super::notices::file_name;
use super::play::Controls;
use super::screenshot::Shot;
use super::studio::Editing;
use super::tools::{Spot, Toolbox};
use super::viewport::Viewport;

/// A page of the right panel.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    Terrain,
    #[default]
    Layers,
    Scatter,
    Roads,
    Meshes,
    World,
}

const TABS: [(Tab, &str, &str); 6] = [
    (Tab::Terrain, icon::MOUNTAINS, "Terrain"),
    (Tab::Layers, icon::STACK, "Layers"),
    (Tab::Scatter, icon::PLANT, "Scatter"),
    (Tab::Roads, icon::ROAD_HORIZON, "Roads"),
    (Tab::Meshes, icon::CUBE, "Meshes"),
    (Tab::World, icon::CLOUD_SUN, "World"),
];

#[derive(Resource, Default)]
pub struct Panels {
    pub tab: Tab,
    pub dialog: Option<Dialog>,
    /// It hides the dialog while it is open.
    browser: Browser,
    layers: layers::State,
    rule_preview: Option<rule::Preview>,
    scale: Option<terrain::Draft>,
    /// As they were last set.
    export: Option<Export>,
    shot: Shot,
    spot: Option<Spot>,
    frame_ms: f32,
}

impl Panels {
    /// Asks for a path, starting where the last one was, or else beside `near`.
    pub fn browse(&mut self, purpose: Purpose, near: Option<&Path>) {
        self.browser.open(purpose, near);
    }

    pub fn is_asking(&self) -> bool {
        self.dialog.is_some() || self.browser.is_open()
    }

    pub fn close_dialogs(&mut self) {
        self.dialog = None;
        self.browser.close();
    }

    pub fn forget_scene(&mut self) {
        (self.layers, self.scale, self.export) = default();
    }
}

/// All that the panels show and change.
#[derive(SystemParam)]
pub struct Screen<'w, 's> {
    editing: Editing<'w, 's>,
    panels: ResMut<'w, Panels>,
    toolbox: ResMut<'w, Toolbox>,
    controls: ResMut<'w, Controls>,
    viewport: ResMut<'w, Viewport>,
    view: ResMut<'w, GroundView>,
    quality: ResMut<'w, Quality>,
    filter: ResMut<'w, LayerFilter>,
    gizmo: ResMut<'w, TransformGizmoSettings>,
    gizmo_state: Res<'w, TransformGizmoState>,
    actions: ResMut<'w, Actions>,
    jobs: Res<'w, Jobs>,
    backlog: ResMut<'w, Backlog>,
    time: Res<'w, Time<Real>>,
}

pub fn show(
    mut contexts: EguiContexts,
    mut screen: Screen,
    mut window: Single<&mut Window>,
    mut has_theme: Local<bool>,
) -> Result {
    let picture = contexts.add_image(EguiTextureHandle::Weak(screen.viewport.image.id()));
    let context = contexts.ctx_mut()?;
    if !std::mem::replace(&mut *has_theme, true) {
        theme::install(context);
    }
    let whole = egui::UiBuilder::new()
        .layer_id(egui::LayerId::background())
        .max_rect(context.viewport_rect());
    let ui = &mut Ui::new(context.clone(), "window".into(), whole);
    let bar = theme::panel(theme::BAR, 8, 3);
    egui::Panel::top("menus")
        .frame(bar)
        .show(ui, |ui| egui::MenuBar::new().ui(ui, |ui| screen.menus(ui)));
    egui::Panel::bottom("status")
        .frame(bar)
        .show(ui, |ui| screen.status(ui));
    for (panel, width, contents) in [
        (
            egui::Panel::left("tools"),
            232.0,
            Screen::toolbar as fn(&mut _, &mut _),
        ),
        (egui::Panel::right("settings"), 312.0, Screen::settings),
    ] {
        let panel =
            panel
                .exact_size(width)
                .resizable(false)
                .frame(theme::panel(theme::PANEL, 10, 6));
        panel.show(ui, |ui| {
            ui.add_enabled_ui(!screen.jobs.is_editing(), |ui| contents(&mut screen, ui))
        });
    }
    egui::CentralPanel::no_frame().show(ui, |ui| screen.picture(ui, picture));
    screen.dialogs(context);
    screen.backlog.is_typing = context.text_edit_focused();

    let is_playing = screen.controls.is_playing();
    let studio = &mut *screen.editing.studio;
    studio.is_busy = context.input(|input| input.pointer.any_down()) || is_playing;
    let name = (studio.file.as_ref()).map_or("Untitled".into(), |file| file_name(file.path()));
    let title = format!(
        "{name}{} - Trodden",
        if studio.is_unsaved() { "*" } else { "" }
    );
    if window.title != title {
        window.title = title;
    }
    Ok(())
}

fn scrolled(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    egui::ScrollArea::vertical()
        .auto_shrink(false)
        .show(ui, contents);
}

impl Screen<'_, '_> {
    fn act(&mut self, action: Action) {
        self.actions.push_back(action);
    }

    fn browse(&mut self, purpose: Purpose) {
        let file = self.editing.studio.file.as_ref();
        self.panels.browse(purpose, file.map(|file| file.path()));
    }

    /// Lets some controls change the material, if there is a ground to have one.
    fn with_material(
        &mut self,
        ui: &mut Ui,
        contents: impl FnOnce(&mut Self, &mut Ui, &mut Material),
    ) {
        let Some(before) = self.editing.material() else {
            return widgets::hint(
                ui,
                "This scene has no terrain and no mesh. Add a mesh, or start a new scene.",
            );
        };
        let mut material = before.clone();
        contents(self, ui, &mut material);
        if material != before {
            self.editing.set_material(material);
        }
    }

    fn settings(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let size = egui::vec2(ui.available_width() / TABS.len() as f32, 42.0);
            for (tab, icon, name) in TABS {
                let button =
                    ui.add_sized(size, egui::Button::selectable(self.panels.tab == tab, ""));
                let color = if self.panels.tab == tab {
                    theme::BRIGHT
                } else {
                    ui.visuals().text_color()
                };
                for (text, size, y) in [(icon, 18.0, -7.0), (name, 11.0, 11.0)] {
                    let (at, font) = (
                        button.rect.center() + egui::vec2(0.0, y),
                        egui::FontId::proportional(size),
                    );
                    ui.painter()
                        .text(at, egui::Align2::CENTER_CENTER, text, font, color);
                }
                if button.clicked() {
                    self.panels.tab = tab;
                }
            }
        });
        ui.separator();
        ui.push_id(self.panels.tab as usize, |ui| {
            scrolled(ui, |ui| match self.panels.tab {
                Tab::Terrain => self.terrain(ui),
                Tab::Layers => self.with_material(ui, Self::layers),
                Tab::Scatter => self.with_material(ui, Self::scatter),
                Tab::Roads => self.roads(ui),
                Tab::Meshes => self.meshes(ui),
                Tab::World => self.world(ui),
            })
        });
        self.filter_layers();
    }
}
