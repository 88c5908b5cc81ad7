//! What a frame costs the CPU in the plugin.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_trodden::{Deformer, Ground, TroddenSystems};
use trodden_bench::Measurement;
use trodden_gpu::Gpu;
use trodden_io::{LoadOptions, Scene};

use super::{measured, percentile};
use crate::offscreen::Offscreen;
use crate::stage;

const SCENE: &str = "[terrain]\nsize = 4000\n[[layer]]\nname = 'snow'\nsoil = 'snow'\n[field]\nmemory_budget_mb = 4\n";
/// Metres a second.
const SPEED: f32 = 10.0;
const WARM_UP: usize = 120;
const FRAMES: usize = 300;

/// When each of the plugin's sets started in this frame, and the milliseconds that they took.
#[derive(Resource, Default)]
struct Laps(Option<Instant>, [f64; 4]);

pub fn across_new_ground(gpu: &Gpu) -> Result<Vec<Measurement>> {
    let scene = Scene::parse(SCENE, ".", &LoadOptions::default())?;
    let mut offscreen = Offscreen::new(gpu, default())?;
    time_sets(&mut offscreen.app);
    let world = offscreen
        .app
        .insert_resource(TimeUpdateStrategy::ManualDuration(
            Duration::from_secs(1) / 60,
        ))
        .world_mut();
    world.resource_mut::<Time<Virtual>>().unpause();
    let ground = stage::spawn_grounds(world, &scene, scene.grounds()?)[0];
    let camera = world
        .spawn((
            Camera3d::default(),
            Transform::from_xyz(0.0, 2.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y),
        ))
        .id();
    let wheel = |index: u8| {
        (
            Deformer::wheel(0.35, 0.25).with_mass(400.0),
            Transform::from_xyz(1.5 * f32::from(index) - 12.0, 0.45, 0.0),
        )
    };
    let wheels: Vec<_> = world.spawn_batch((0..16).map(wheel)).collect();
    let convoy = world
        .spawn((Transform::IDENTITY, Visibility::Visible))
        .add_child(camera)
        .add_children(&wheels)
        .id();
    offscreen.aim(camera, UVec2::splat(16));

    let mut frames = Vec::new();
    for frame in 0..WARM_UP + FRAMES {
        offscreen
            .app
            .world_mut()
            .entity_mut(convoy)
            .insert(Transform::from_xyz(0.0, 0.0, -SPEED * frame as f32 / 60.0));
        offscreen.step()?;
        frames.extend((frame >= WARM_UP).then_some(offscreen.app.world().resource::<Laps>().1));
    }
    let paged = offscreen
        .app
        .world()
        .get::<Ground>(ground)
        .context("the ground has gone")?
        .usage()
        .paged_tiles;
    ensure!(paged > 0, "no tile was paged");
    let of = |sets: std::ops::Range<usize>, share| {
        percentile(
            frames
                .iter()
                .map(|laps| laps[sets.clone()].iter().sum())
                .collect(),
            share,
        )
    };
    Ok(vec![
        measured("running_p99", of(0..4, 0.99), "ms"),
        measured("running_median", of(0..4, 0.5), "ms"),
        measured("running_touch_median", of(0..2, 0.5), "ms"),
        measured("running_tick_median", of(2..3, 0.5), "ms"),
        measured("running_draw_median", of(3..4, 0.5), "ms"),
        measured("running_paged", paged as f64, "tiles"),
    ])
}

/// On one thread, so that the plugin's systems neither wait for Bevy's nor run beside them.
fn time_sets(app: &mut App) {
    app.edit_schedule(PostUpdate, |schedule| {
        _ = schedule.set_executor(SingleThreadedExecutor::new())
    });
    use TroddenSystems::{Draw, Prepare, Tick, Touch};
    let lap = |set: Option<usize>| {
        move |mut laps: ResMut<Laps>| {
            let start = laps.0.replace(Instant::now());
            set.zip(start)
                .into_iter()
                .for_each(|(set, start)| laps.1[set] = start.elapsed().as_secs_f64() * 1.0e3);
        }
    };
    let laps = (
        lap(None).after(bevy::app::AnimationSystems).before(Prepare),
        lap(Some(0)).after(Prepare).before(Touch),
        lap(Some(1)).after(Touch).before(Tick),
        lap(Some(2)).after(Tick).before(Draw),
        lap(Some(3)).after(Draw).before(TransformSystems::Propagate),
    );
    app.init_resource::<Laps>().add_systems(PostUpdate, laps);
}
