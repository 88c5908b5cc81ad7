//! What a frame costs the GPU.

use anyhow::{Context, Result};
use bevy::math::DVec2;
use bevy::prelude::*;
use bevy_trodden::GroundView;
use trodden::{Builtin, Grid, Heightfield, Layer, Material, Terrain, Textures};
use trodden_bench::Measurement;
use trodden_gpu::Gpu;
use trodden_io::{Demo, Scene};

use super::stopwatch::{FrameTime, Stopwatch};
use super::{baseline, measured};
use crate::offscreen::Offscreen;
use crate::simulation::Simulation;
use crate::stage::{self, Viewpoint};

/// The default demo's view at 1080p with 4x MSAA, under its sun with four cascades of shadow.
struct Stage {
    offscreen: Offscreen,
    stopwatch: Stopwatch,
    scene: Scene,
    /// The demo's, with four layers, cliffs and one overlay of snow.
    terrain: Terrain,
    camera: Entity,
    ground: Entity,
    size: UVec2,
    frames: usize,
}

impl Stage {
    fn new(gpu: &Gpu) -> Result<Self> {
        let scene = Demo::Snow.scene();
        let mut terrain = scene.terrain.clone().context("the demo has a terrain")?;
        let mut material = terrain.material().clone();
        material.layers.resize(4, Builtin::Sand.into());
        material
            .overlays
            .retain(|overlay| overlay.layer.soil.is_some());
        terrain.set_material(material)?;
        let weights = terrain.blend_maps()[0].clone();
        let with_sand = weights
            .samples()
            .iter()
            .map(|&[a, b, c, _]| [a, b, c / 2, c / 2])
            .collect();
        let terrain = terrain.with_blend_maps(vec![Grid::new(
            weights.size().x,
            weights.size().y,
            with_sand,
        )?])?;

        let mut offscreen = Offscreen::new(gpu, default())?;
        let stopwatch = Stopwatch::new(&mut offscreen, gpu);
        let world = offscreen.app.world_mut();
        world.spawn(stage::sky(&scene));
        let camera = world
            .spawn((
                stage::camera(Viewpoint::of(&scene, None, None)),
                stage::finish_for(GroundView::Shaded),
            ))
            .id();
        let ground = world.spawn_empty().id();
        let (size, frames) = if gpu.is_software() {
            (UVec2::new(320, 180), 1)
        } else {
            (UVec2::new(1920, 1080), 21)
        };
        Ok(Self {
            offscreen,
            stopwatch,
            scene,
            terrain,
            camera,
            ground,
            size,
            frames,
        })
    }

    fn time(&mut self, terrain: Terrain, has_tracks: bool) -> Result<FrameTime> {
        self.scene.terrain = Some(terrain);
        let mut grounds = self.scene.grounds()?;
        Simulation::new(&self.scene)?.run(&mut grounds, (!has_tracks).then_some(0.0))?;
        let world = self.offscreen.app.world_mut();
        world.despawn(self.ground);
        self.ground = stage::spawn_grounds(world, &self.scene, grounds)[0];
        self.median()
    }

    fn median(&mut self) -> Result<FrameTime> {
        self.offscreen.picture(self.camera, self.size)?;
        let times = (0..self.frames).map(|_| self.stopwatch.frame(&mut self.offscreen));
        let mut times = times.collect::<Result<Vec<_>>>()?;
        times.sort_by(|a, b| a.total.total_cmp(&b.total));
        Ok(times[times.len() / 2])
    }

    /// Replaces the ground by its triangles under `StandardMaterial`. Returns their time and number.
    fn standard(&mut self) -> Result<(f64, usize)> {
        let world = self.offscreen.app.world_mut();
        let triangles;
        (self.ground, triangles) = baseline::replace(world, self.ground)?;
        Ok((self.median()?.total, triangles))
    }

    fn with(&self, change: impl FnOnce(&mut Material)) -> Result<Terrain> {
        let (mut terrain, mut material) = (self.terrain.clone(), self.terrain.material().clone());
        change(&mut material);
        terrain.set_material(material)?;
        Ok(terrain)
    }
}

fn layers_of(material: &mut Material) -> impl Iterator<Item = &mut Layer> {
    material.layers.iter_mut().chain(
        material
            .overlays
            .iter_mut()
            .map(|overlay| &mut overlay.layer),
    )
}

pub fn against_standard(gpu: &Gpu) -> Result<Vec<Measurement>> {
    let mut stage = Stage::new(gpu)?;
    let unit = stage.stopwatch.unit();
    type TurnOff = fn(&mut Material);
    let features: [(&str, TurnOff); 5] = [
        ("side_projection", |material| {
            material.side_projection = false
        }),
        ("break_tiling", |material| material.break_tiling = false),
        ("relief", |material| {
            layers_of(material).for_each(|layer| layer.relief = 0.0)
        }),
        ("snow_light", |material| {
            layers_of(material).for_each(|layer| layer.finish = Some(default()))
        }),
        ("cliffs", |material| material.cliff = None),
    ];
    let ours = stage.time(stage.terrain.clone(), true)?;
    let (standard, triangles) = stage.standard()?;
    let bare = stage
        .time(stage.with(|material| material.overlays.clear())?, true)?
        .total;
    let (bare_standard, _) = stage.standard()?;
    let mut results = vec![
        measured("draw", ours.total, unit),
        measured("draw_standard", standard, unit),
        measured("draw_vs_standard", ours.total / standard, "x"),
        measured("draw_triangles", triangles as f64, "before culling"),
        measured("draw_without_snow", bare, unit),
        measured("draw_without_snow_standard", bare_standard, unit),
        measured("draw_without_snow_vs_standard", bare / bare_standard, "x"),
    ];
    results.extend(
        ours.shadows
            .map(|time| measured("draw_shadows", time, unit)),
    );
    for (name, turn_off) in features {
        let time = stage.time(stage.with(turn_off)?, true)?.total;
        results.push(measured(&format!("draw_without_{name}"), time, unit));
    }
    let time = stage.time(stage.terrain.clone(), false)?.total;
    results.push(measured("draw_without_tracks", time, unit));
    stage.scene.field.cell_size = 0.01;
    let time = stage.time(stage.terrain.clone(), true)?.total;
    results.push(measured("draw_1_cm_cells", time, unit));
    let triangles = stage.standard()?.1 as f64;
    results.push(measured(
        "draw_1_cm_cells_triangles",
        triangles,
        "before culling",
    ));
    Ok(results)
}

pub fn at_scale(gpu: &Gpu) -> Result<Vec<Measurement>> {
    let mut stage = Stage::new(gpu)?;
    let unit = stage.stopwatch.unit();
    // Without snow, which would hide the layers.
    let four = stage.with(|material| material.overlays.clear())?;
    let layers = [
        stage.time(four.clone(), false)?.total,
        stage.time(with_32_layers(&four)?, false)?.total,
    ];
    let sizes = [
        stage.time(resampled(&stage.terrain, 1)?, true)?.total,
        stage.time(resampled(&stage.terrain, 16)?, true)?.total,
    ];
    Ok(vec![
        measured("draw_4_layers", layers[0], unit),
        measured("draw_32_layers", layers[1], unit),
        measured("draw_32_vs_4_layers", layers[1] / layers[0], "x"),
        measured("draw_1_km", sizes[0], unit),
        measured("draw_16_km", sizes[1], unit),
        measured("draw_16_vs_1_km", sizes[1] / sizes[0], "x"),
    ])
}

/// Each square of 8 samples is painted as before, with its own four of 32 different texture sets.
fn with_32_layers(terrain: &Terrain) -> Result<Terrain> {
    let (mut material, map) = (terrain.material().clone(), &terrain.blend_maps()[0]);
    let copy = |index: usize| {
        let mut layer = material.layers[index % 4].clone();
        layer.look.textures = Textures::from(layer.look.textures.set().clone());
        layer
    };
    material.layers = (0..32).map(copy).collect();
    let (size, samples) = (map.size(), map.samples());
    let part = |part: u32| {
        let weights = (0..).zip(&*samples).map(|(i, &weights)| {
            if (i % size.x / 8 + 3 * (i / size.x / 8)) % 8 == part {
                weights
            } else {
                [0; 4]
            }
        });
        Grid::new(size.x, size.y, weights.collect())
    };
    Ok(Terrain::new(terrain.heightfield().clone(), material)?
        .with_blend_maps((0..8).map(part).collect::<Result<_, _>>()?)?)
}

/// The terrain with a sample every 4 m, mirrored over and over to a width of so many of itself.
fn resampled(terrain: &Terrain, times: u32) -> Result<Terrain> {
    fn map<T: Copy>(source: &Grid<T>, times: u32) -> Result<Grid<T>, trodden::Error> {
        let (side, last) = (256 * times + 1, source.size().x - 1);
        let fold =
            |i: u32| (256 - ((i + 128 + 512 * times - side / 2) % 512).abs_diff(256)) * last / 256;
        Grid::new(
            side,
            side,
            (0..side * side)
                .map(|i| source.get(fold(i % side), fold(i / side)))
                .collect(),
        )
    }
    let (field, mut material) = (terrain.heightfield(), terrain.material().clone());
    for overlay in &mut material.overlays {
        overlay.mask = overlay
            .mask
            .as_ref()
            .map(|mask| map(mask, times))
            .transpose()?;
    }
    let field = Heightfield::new(
        map(field.heights(), times)?,
        field.size() * DVec2::splat(times.into()),
    )?;
    Ok(Terrain::new(field, material)?
        .with_blend_maps(vec![map(&terrain.blend_maps()[0], times)?])?)
}
