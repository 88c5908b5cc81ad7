//! The playground: a Bevy app whose controls are a web page. `scripts/web` builds it.
#![cfg(target_arch = "wasm32")]

mod camera;
mod check;
mod figures;
mod level;
mod page;
mod saves;
mod settings;
mod tools;

use std::time::Duration;

use bevy::asset::AssetMetaCheck;
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::{WgpuFeatures, WgpuSettings, WgpuSettingsPriority};
use bevy::winit::WinitSettings;
use bevy_trodden::TroddenPlugin;
use trodden::{Builtin, Textures};
use wasm_bindgen::prelude::*;

use crate::page::{Input, Page};

/// Generates a built-in texture set ahead of the scene, so that the page can show progress.
#[wasm_bindgen(js_name = generateTextures)]
pub fn generate_textures(name: &str) -> Result<(), JsError> {
    let set = Builtin::named(name).ok_or(JsError::new("there is no such texture set"))?;
    Textures::from(set).set();
    Ok(())
}

/// Starts the app on the page's canvas, from the tracks and the places that it last stored, if any.
#[wasm_bindgen]
pub fn start(page: Page, tracks: Option<Vec<u8>>, places: Option<String>) {
    let window = Window {
        title: "Trodden".into(),
        canvas: Some("canvas".into()),
        fit_canvas_to_parent: true,
        ..default()
    };
    let window = WindowPlugin {
        primary_window: Some(window),
        ..default()
    };
    let assets = AssetPlugin {
        meta_check: AssetMetaCheck::Never,
        ..default()
    };
    // No more than every browser has, whatever this one offers.
    let gpu = WgpuSettings {
        priority: WgpuSettingsPriority::WebGPU,
        features: WgpuFeatures::empty(),
        ..default()
    };
    let render = RenderPlugin {
        render_creation: gpu.into(),
        ..default()
    };
    let log = LogPlugin {
        level: Level::WARN,
        // It warns that the default limits are too low for it, and is not used.
        filter: "bevy_pbr::ssao=error".into(),
        ..default()
    };
    let play = (
        figures::steer,
        camera::follow,
        tools::apply,
        saves::autosave,
    );
    App::new()
        .add_plugins(DefaultPlugins.set(window).set(assets).set(render).set(log))
        .add_plugins(TroddenPlugin::default())
        .insert_non_send(page)
        .insert_resource(saves::Stored { tracks, places })
        .insert_resource(page::stop_on_render_error())
        .insert_resource(WinitSettings::continuous())
        // As much as the plugin ticks in a frame, so that figures keep in step with their ground.
        .insert_resource(Time::<Virtual>::from_max_delta(Duration::from_millis(100)))
        .init_resource::<Input>()
        .add_systems(Startup, (level::load, camera::spawn))
        .add_systems(PreUpdate, page::read_input)
        .add_systems(
            Update,
            (
                level::report_failure,
                level::populate,
                level::reset,
                settings::apply,
                play.chain(),
            )
                .chain(),
        )
        .add_systems(Last, page::report_frame)
        .run();
}
