//! Scenes that need no files. Each is a scene's text, and a generated terrain to lay it on.

mod landscape;
mod props;

use std::sync::Arc;

use glam::{DVec2, DVec3, Quat, Vec2, Vec3};
use rayon::prelude::*;
use trodden::{Grid, Heightfield, Terrain};

use self::landscape::{Landscape, Noise};
use crate::{LoadOptions, Scene, SceneMesh};

/// Samples along each side of a demo's maps.
const SAMPLES: u32 = 1537;

/// A built-in scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Demo {
    /// A walker's trail through snow, below crags.
    #[default]
    Snow,
    /// Prints and ruts in rippled sand.
    Dunes,
    /// A wet, rutted lane.
    Mud,
    /// Painted layers and cliffs.
    Layers,
    /// A snowy bridge and boulders.
    Mesh,
    /// One walker and one wheel across snow, sand and mud.
    Soils,
    /// One yard through snowfall, traffic, thaw, rain and drying.
    Yard,
}

impl Demo {
    /// Every demo.
    pub const ALL: &[Self] = &[
        Self::Snow,
        Self::Dunes,
        Self::Mud,
        Self::Layers,
        Self::Mesh,
        Self::Soils,
        Self::Yard,
    ];

    fn parts(self) -> (&'static str, &'static str, Landscape) {
        match self {
            Self::Snow => ("snow", include_str!("snow.toml"), landscape::SNOW),
            Self::Dunes => ("dunes", include_str!("dunes.toml"), landscape::DUNES),
            Self::Mud => ("mud", include_str!("mud.toml"), landscape::MUD),
            Self::Layers => ("layers", include_str!("layers.toml"), landscape::LAYERS),
            Self::Mesh => ("mesh", include_str!("mesh.toml"), landscape::MESH),
            Self::Soils => ("soils", include_str!("soils.toml"), landscape::SOILS),
            Self::Yard => ("yard", include_str!("yard.toml"), landscape::YARD),
        }
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        self.parts().0
    }

    pub(crate) fn text(self) -> &'static str {
        self.parts().1
    }

    /// Generates the scene, which takes about a second.
    pub fn scene(self) -> Scene {
        let (_, text, landscape) = self.parts();
        let mut scene =
            Scene::parse(text, ".", &LoadOptions::default()).expect("a demo's text is valid");
        // They say that it has no ground, which it gets here.
        scene.notes.clear();
        let noise = Noise::new();
        lay_out(&mut scene, &landscape, &noise).expect("a demo's terrain is valid");
        if self == Self::Mesh {
            scene.meshes = meshes(&noise).expect("a demo's meshes are valid");
        }
        scene
    }
}

fn lay_out(scene: &mut Scene, landscape: &Landscape, noise: &Noise) -> Result<(), trodden::Error> {
    fn map<T: Copy + Send>(
        size: f32,
        sample: impl Fn(Vec2) -> T + Sync,
    ) -> Result<Grid<T>, trodden::Error> {
        let at = |i: u32| {
            Vec2::new((i % SAMPLES) as f32, (i / SAMPLES) as f32) / (SAMPLES - 1) as f32 - 0.5
        };
        let samples = (0..SAMPLES * SAMPLES)
            .into_par_iter()
            .map(|i| sample(at(i) * size));
        Grid::new(SAMPLES, SAMPLES, samples.collect())
    }
    let (size, level) = (landscape.size, |share: f32| (255.0 * share + 0.5) as u8);
    if let Some((mask, overlay)) = landscape.mask.zip(scene.material.overlays.last_mut()) {
        overlay.mask = Some(map(size, |at| level(mask(noise, at)))?);
    }
    let heights = map(size, |at| (landscape.height)(noise, at))?;
    let weights = map(size, |at| (landscape.weights)(noise, at).map(level))?;
    let heightfield = Heightfield::new(heights, DVec2::splat(size.into()))?;
    scene.terrain =
        Some(Terrain::new(heightfield, scene.material.clone())?.with_blend_maps(vec![weights])?);
    Ok(())
}

fn meshes(noise: &Noise) -> Result<Vec<SceneMesh>, trodden::Error> {
    let place =
        |geometry: &Arc<trodden::Mesh>, position: [f64; 3], turn: f32, scale: [f32; 3]| SceneMesh {
            file: Default::default(),
            geometry: geometry.clone(),
            position: DVec3::from(position),
            rotation: Quat::from_rotation_y(turn),
            scale: Vec3::from(scale),
            blend_maps: Vec::new(),
            tracks: Default::default(),
            model: None,
            masks: None,
        };
    let (bridge, boulder) = (Arc::new(props::bridge()?), Arc::new(props::boulder(noise)?));
    Ok(vec![
        place(&bridge, [0.0; 3], 0.0, [1.0; 3]),
        place(&boulder, [-3.9, -0.1, -3.2], 0.0, [1.3, 1.0, 1.1]),
        place(&boulder, [1.3, -1.3, 3.6], 2.0, [1.0, 0.8, 0.8]),
        place(&boulder, [5.6, -0.15, -4.0], 4.0, [1.7, 1.5, 1.4]),
    ])
}
