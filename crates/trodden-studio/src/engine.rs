//! The Bevy app that both the window and `render` start from.

use std::sync::atomic::{AtomicBool, Ordering};

use bevy::app::PluginGroupBuilder;
use bevy::light::DirectionalLightShadowMap;
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::WgpuSettings;
use bevy_trodden::{Backend, TroddenPlugin};
use trodden_gpu::Gpu;

use crate::cli;
use crate::faults::Faults;

/// The back end that was asked for, or else the one that suits the adapter.
pub fn backend(asked: Option<cli::Backend>, gpu: &Gpu) -> Backend {
    match asked.map_or(!gpu.is_software(), |asked| asked == cli::Backend::Gpu) {
        true => Backend::Gpu,
        false => Backend::Cpu,
    }
}

/// `gpu` shows that there is an adapter, without which Bevy would panic.
pub fn app(
    gpu: &Gpu,
    settings: WgpuSettings,
    adjust: impl FnOnce(PluginGroupBuilder) -> PluginGroupBuilder,
) -> App {
    let log = LogPlugin {
        level: Level::WARN,
        // Bevy warns of software rendering, and the title bar of a desktop without a portal. Both are fine.
        filter:
            "wgpu=error,bevy_render::renderer=error,winit=error,bevy_egui=error,sctk_adwaita=off"
                .into(),
        ..default()
    };
    let assets = AssetPlugin {
        watch_for_changes_override: Some(false),
        ..default()
    };
    let render = RenderPlugin {
        render_creation: settings.into(),
        synchronous_pipeline_compilation: true,
        ..default()
    };
    let shadow_map = DirectionalLightShadowMap {
        size: if gpu.is_software() { 2048 } else { 4096 },
    };
    let mut plugins = DefaultPlugins.set(assets).set(log).set(render);
    // A process has one log, however many apps it makes.
    static HAS_LOG: AtomicBool = AtomicBool::new(false);
    if HAS_LOG.swap(true, Ordering::Relaxed) {
        plugins = plugins.disable::<LogPlugin>();
    }
    let mut app = App::new();
    app.add_plugins(adjust(plugins))
        .add_plugins((TroddenPlugin::default(), Faults::default()))
        .insert_resource(shadow_map);
    app
}
