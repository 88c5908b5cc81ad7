//! The studio: a window in which a ground is made. It uses only the public API of the crates below.

mod actions;
mod camera;
mod input;
mod panels;
mod play;
mod recovery;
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

use self::actions::Action;
use self::studio::Studio;
use crate::faults::Faults;
use crate::{cli, engine};

pub fn open(arguments: &cli::Studio) -> Result<()> {
    let opened = Studio::open(
        arguments.source.scene.as_deref(),
        Some(arguments.source.demo.unwrap_or_default()),
    )?;
    // Without a display Bevy would panic.
    #[cfg(target_os = "linux")]
    anyhow::Context::context(
        x11rb::connect(None),
        "there is no display to open a window on. `trodden render -o picture.png` needs none",
    )?;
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
        actions::listen,
        actions::perform,
        studio::follow_edits,
        recovery::keep_safe,
        play::move_figure,
    );
    app.add_plugins(EguiPlugin::default())
        .insert_resource(EguiGlobalSettings {
            auto_create_primary_context: false,
            ..default()
        })
        .insert_resource(engine::backend(arguments.backend, &gpu))
        .init_resource::<tools::Toolbox>()
        .init_resource::<panels::Panels>()
        .init_resource::<play::Controls>()
        .init_resource::<input::Backlog>()
        .add_message::<Action>()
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
