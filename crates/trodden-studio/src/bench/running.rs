//! What a frame costs the CPU in the plugin.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_trodden::{Deformer, Ground};
use trodden::Shape;
use trodden_bench::Measurement;
use trodden_gpu::Gpu;
use trodden_io::{LoadOptions, Scene};

use super::laps::{Laps, time_sets};
use super::{measured, percentile};
use crate::offscreen::Offscreen;
use crate::stage;

const SCENE: &str = "[terrain]\nsize = 4000\n[[layer]]\nname = 'snow'\nsoil = 'snow'\n[field]\nmemory_budget_mb = 4\n";
const WARM_UP: usize = 120;
/// Metres from one print of a runner's foot to its next.
const STRIDE: f32 = 3.0;

/// What travels with the camera.
struct Party {
    name: &'static str,
    /// Metres a second.
    speed: f32,
    frames: usize,
    deformers: Vec<Deformer>,
    /// Where a deformer is, given its index and the metres travelled.
    place: fn(f32, f32) -> Vec3,
}

impl Party {
    fn convoy() -> Self {
        Self {
            name: "driving",
            speed: 10.0,
            frames: 600,
            deformers: vec![Deformer::wheel(0.35, 0.25).with_mass(400.0); 16],
            place: |index, travelled| Vec3::new(1.5 * index - 12.0, 0.45, -travelled),
        }
    }

    fn runner() -> Self {
        Self {
            name: "running",
            speed: 6.0,
            frames: 1800,
            deformers: [Shape::LeftBoot, Shape::RightBoot]
                .map(Deformer::new)
                .into(),
            place: |index, travelled| {
                let strides = travelled / STRIDE + index / 2.0;
                // A foot stands for two fifths of a stride.
                let swing = ((strides.fract() - 0.4) / 0.6).max(0.0);
                let ahead = (strides.floor() + swing - index / 2.0) * STRIDE;
                Vec3::new(
                    0.2 * index - 0.1,
                    if swing > 0.0 { 0.6 } else { 0.1 },
                    -ahead,
                )
            },
        }
    }
}

/// A snowfield with a small memory budget, and a camera that only ever moves on.
struct Course {
    offscreen: Offscreen,
    ground: Entity,
    camera: Entity,
    travelled: f32,
}

/// The convoy goes first and fills the budget, so that every new tile of the runner evicts one.
pub fn across_new_ground(gpu: &Gpu) -> Result<Vec<Measurement>> {
    let mut course = Course::new(gpu)?;
    let driving = course.cross(Party::convoy())?;
    let running = course.cross(Party::runner())?;
    Ok(running.into_iter().chain(driving).collect())
}

impl Course {
    fn new(gpu: &Gpu) -> Result<Self> {
        let scene = Scene::parse(SCENE, ".", &LoadOptions::default())?;
        let mut offscreen = Offscreen::new(gpu, default())?;
        time_sets(&mut offscreen.app);
        let world = offscreen.app.world_mut();
        world.insert_resource(TimeUpdateStrategy::ManualDuration(
            Duration::from_secs(1) / 60,
        ));
        world.resource_mut::<Time<Virtual>>().unpause();
        let ground = stage::spawn_grounds(world, &scene, scene.grounds()?)[0];
        let camera = world.spawn(Camera3d::default()).id();
        offscreen.aim(camera, UVec2::splat(16));
        Ok(Self {
            offscreen,
            ground,
            camera,
            travelled: 0.0,
        })
    }

    fn cross(&mut self, party: Party) -> Result<Vec<Measurement>> {
        let world = self.offscreen.app.world_mut();
        let movers: Vec<_> = world.spawn_batch(party.deformers).collect();
        let (mut frames, mut paged_before) = (Vec::new(), 0);
        for frame in 0..WARM_UP + party.frames {
            self.travelled += party.speed / 60.0;
            let world = self.offscreen.app.world_mut();
            let here = Vec3::NEG_Z * self.travelled;
            let view = Transform::from_translation(here + Vec3::new(0.0, 2.0, 5.0));
            world
                .entity_mut(self.camera)
                .insert(view.looking_at(here, Vec3::Y));
            for (index, &mover) in movers.iter().enumerate() {
                let place = (party.place)(index as f32, self.travelled);
                world
                    .entity_mut(mover)
                    .insert(Transform::from_translation(place));
            }
            self.offscreen.step()?;
            if frame < WARM_UP {
                paged_before = self.paged()?;
            } else {
                frames.push(self.offscreen.app.world().resource::<Laps>().milliseconds);
            }
        }
        for mover in movers {
            self.offscreen.app.world_mut().despawn(mover);
        }
        let paged = self.paged()?.saturating_sub(paged_before);
        ensure!(paged > 0, "no tile was paged while {}", party.name);
        let of = |sets: Range<usize>, share| {
            let times = frames.iter().map(|laps| laps[sets.clone()].iter().sum());
            percentile(times.collect(), share)
        };
        let figures = [
            ("p99", of(0..4, 0.99), "ms"),
            ("median", of(0..4, 0.5), "ms"),
            ("touch_p99", of(0..2, 0.99), "ms"),
            ("tick_p99", of(2..3, 0.99), "ms"),
            ("draw_p99", of(3..4, 0.99), "ms"),
            ("paged", paged as f64, "tiles"),
        ];
        let named = |(name, value, unit)| measured(&format!("{}_{name}", party.name), value, unit);
        Ok(figures.map(named).into())
    }

    fn paged(&self) -> Result<usize> {
        let ground = self.offscreen.app.world().get::<Ground>(self.ground);
        Ok(ground.context("the ground has gone")?.usage().paged_tiles)
    }
}
