//! Whole frames of a game: a tick on the GPU, queries, and drawing.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use bevy::math::DVec2;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_trodden::{Backend, Drawn, Ground, Sky};
use trodden::{Contact, CpuExecutor, Shape, Soil};
use trodden_bench::{Measurement, Traffic, Workload};
use trodden_gpu::Gpu;

use super::laps::{Laps, time_sets};
use super::{measured, percentile};
use crate::offscreen::Offscreen;

const SIZE: UVec2 = UVec2::new(1280, 720);
/// Probes in a frame, as of 16 cars' wheels.
const PROBES: u32 = 64;

/// The first has nothing that moves, and is the baseline.
pub fn with_ticks_and_queries(gpu: &Gpu) -> Result<Vec<Measurement>> {
    let mut results = Vec::new();
    for count in [0, 1000, 10_000, 100_000] {
        let traffic = Traffic::Walkers {
            count,
            side: 80.0,
            snowfall: 0.01,
        };
        let workload = Workload {
            traffic,
            soil: Soil::snow(),
            budget_mb: 256.0,
        };
        let figures = play(gpu, &workload)?.into_iter();
        results
            .extend(figures.map(|(name, value, unit)| {
                measured(&format!("frame_{count}_{name}"), value, unit)
            }));
    }
    Ok(results)
}

fn play(gpu: &Gpu, workload: &Workload) -> Result<Vec<(&'static str, f64, &'static str)>> {
    let (warm_up, count) = if gpu.is_software() { (1, 2) } else { (40, 60) };
    let mut offscreen = Offscreen::new(gpu, default())?;
    time_sets(&mut offscreen.app);
    let world = offscreen.app.world_mut();
    world.insert_resource(Backend::Gpu);
    world.insert_resource(TimeUpdateStrategy::ManualDuration(
        Duration::from_secs(1) / 60,
    ));
    let ground = workload
        .ground(CpuExecutor::default())
        .map_err(|error| anyhow!(error))?;
    let entity = world.spawn(Ground::from(ground)).id();
    world.spawn(Sky::default());
    let view = Transform::from_xyz(0.0, 4.0, 10.0).looking_at(Vec3::ZERO, Vec3::Y);
    let camera = world.spawn((Camera3d::default(), view)).id();
    offscreen.aim(camera, SIZE);
    offscreen.wait_until_loaded()?;
    offscreen
        .app
        .world_mut()
        .resource_mut::<Time<Virtual>>()
        .unpause();

    // Beside the crowd, each frame makes a mark that later ones look for.
    let mark = |frame: u64| DVec2::new(42.0, 0.3 * frame as f64 - 20.0);
    let (mut frames, mut seen) = (Vec::new(), 0);
    for frame in 0..warm_up + count {
        let contacts = workload.contacts(frame);
        let start = Instant::now();
        let mut ground =
            (offscreen.app.world_mut().get_mut::<Ground>(entity)).context("the ground has gone")?;
        ground.press_all(&contacts)?;
        ground.press(&Contact::new(Shape::Disc, mark(frame)).with_size(0.1, 0.1))?;
        let pressing = start.elapsed();
        for index in 0..PROBES {
            std::hint::black_box(
                ground.probe(DVec2::from_angle(index.into()) * 20.0 + 0.1 * frame as f64),
            );
        }
        let shows = |&frame: &u64| {
            ground
                .probe(mark(frame))
                .is_some_and(|at| at.offset < -0.05)
        };
        seen += (seen..frame).take_while(shows).count() as u64;
        let querying = start.elapsed() - pressing;
        offscreen.step()?;
        let [pressing, querying, whole] =
            [pressing, querying, start.elapsed()].map(|time| time.as_secs_f64() * 1.0e3);
        let [_, _, ticking, drawing] = offscreen.app.world().resource::<Laps>().milliseconds;
        if frame >= warm_up {
            frames.push([
                whole,
                pressing + ticking,
                querying,
                drawing,
                (frame - seen) as f64,
            ]);
        }
    }
    let world = offscreen.app.world();
    let (ground, drawn) = (world.get::<Ground>(entity).zip(world.get::<Drawn>(entity)))
        .context("the ground has gone")?;
    ensure!(
        ground.executor().name() == "gpu",
        "the ticks did not run on the GPU"
    );
    ensure!(
        ground.ticks() + 1 >= warm_up + count,
        "ticks fell behind the frames"
    );
    ensure!(drawn.is_complete(), "the picture fell behind the ticks");
    let of =
        |index: usize, share| percentile(frames.iter().map(|frame| frame[index]).collect(), share);
    Ok(vec![
        ("wall", of(0, 0.5), "ms"),
        ("wall_most", of(0, 1.0), "ms"),
        ("tick", of(1, 0.5), "ms"),
        ("queries", of(2, 0.5), "ms"),
        ("draw", of(3, 0.5), "ms"),
        ("query_lag_most", of(4, 1.0), "frames"),
    ])
}
