//! The studio: a window in which a ground is made. It uses only the public API of the crates below.

mod actions;
mod camera;
mod input;
mod jobs;
mod notices;
mod panels;
mod placing;
mod play;
mod recovery;
mod screenshot;
mod studio;
mod tools;
mod viewport;

use anyhow::Result;
use bevy::prelude::*;
use bevy::window::{ExitCondition, WindowResolution};
use bevy_egui::{
    EguiGlobalSettings, EguiPlugin, EguiPreUpdateSet, EguiPrimaryContextPass, PrimaryEguiContext,
};
use bevy_trodden::TroddenSystems;
use trodden_gpu::Gpu;

use self::studio::Opened;
use crate::faults::Faults;
use crate::{cli, engine};

pub fn open(arguments: &cli::Studio) -> Result<()> {
    let opened = Opened::read(
        arguments.source.scene.as_deref(),
        Some(arguments.source.demo.unwrap_or_default()),
        default(),
    )?;
    #[cfg(target_os = "linux")]
    check_display()?;
    let gpu = Gpu::new()?;
    let window = Window {
        title: "Trodden".into(),
        resolution: WindowResolution::new(arguments.size.x, arguments.size.y),
        ..default()
    };
    let windows = WindowPlugin {
        primary_window: Some(window),
        exit_condition: ExitCondition::DontExit,
        close_when_requested: false,
        ..default()
    };
    let mut app = engine::app(&gpu, default(), |plugins| plugins.set(windows));
    let after_edits = (
        placing::follow_gizmo,
        actions::listen,
        actions::perform,
        studio::follow_edits,
        placing::pose_meshes,
        placing::aim_gizmo,
        screenshot::take,
        recovery::keep_safe,
        play::move_figure,
    );
    #[cfg(target_os = "macos")]
    app.add_systems(Startup, remove_menu_bar);
    app.add_plugins((EguiPlugin::default(), placing::plugin))
        .insert_resource(EguiGlobalSettings {
            auto_create_primary_context: false,
            ..default()
        })
        .insert_resource(engine::backend(arguments.backend, &gpu))
        .init_resource::<tools::Toolbox>()
        .init_resource::<panels::Panels>()
        .init_resource::<play::Controls>()
        .init_resource::<input::Backlog>()
        .init_resource::<actions::Actions>()
        .init_resource::<jobs::Jobs>()
        .init_resource::<screenshot::Shots>()
        .add_systems(
            PreUpdate,
            input::pace
                .after(EguiPreUpdateSet::ProcessInput)
                .before(EguiPreUpdateSet::BeginPass),
        )
        .add_systems(EguiPrimaryContextPass, panels::show)
        .add_systems(Update, after_edits.chain())
        .add_systems(
            PostUpdate,
            viewport::draw_when_needed
                .after(TroddenSystems::Tick)
                .before(TroddenSystems::Draw),
        );
    let world = app.world_mut();
    world.spawn((
        Camera2d,
        Camera {
            order: 1,
            ..default()
        },
        Msaa::Off,
        PrimaryEguiContext,
    ));
    viewport::spawn(world, gpu.is_software());
    opened.show(world)?;
    let faults = world.resource::<Faults>().clone();
    app.run();
    faults.check()
}

/// Without a display Bevy would panic. As winit does, this takes Wayland's if one is named.
#[cfg(target_os = "linux")]
fn check_display() -> Result<()> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let is_there = match variable("WAYLAND_DISPLAY") {
        _ if variable("WAYLAND_SOCKET").is_some() => true,
        Some(name) => std::path::Path::new(&variable("XDG_RUNTIME_DIR").unwrap_or_default())
            .join(name)
            .exists(),
        None => x11rb::connect(None).is_ok(),
    };
    anyhow::ensure!(
        is_there,
        "there is no display to open a window on. `trodden render -o picture.png` needs none"
    );
    Ok(())
}

/// The menu that winit makes takes Cmd-Q, and ends the program without a question.
#[cfg(target_os = "macos")]
fn remove_menu_bar(_: bevy::ecs::system::NonSendMarker) {
    if let Some(thread) = objc2_foundation::MainThreadMarker::new() {
        objc2_app_kit::NSApplication::sharedApplication(thread).setMainMenu(None);
    }
}
