//! What lies at a point before any track: which layers are painted, and how deep the soil is.
//!
//! It follows from weights, masks and slope, never from textures, by correctly rounded arithmetic
//! alone. So it is the same on every machine, servers included. `cover.wgsl` is its twin.

use glam::{DVec2, DVec3, Vec3};

use crate::blend::{height_lerp, sat, slope};
use crate::weather::{Exposure, Snow};
use crate::{CliffDriver, Grid, Layer, Material, Season, Shelter};

/// Metres of an overlay under which a foot meets the soil below it.
pub(crate) const THIN_COVER: f32 = 0.02;
/// Metres of fresh snow that hide all but the highest stones.
const FRESH_COVER: f32 = 0.04;

/// The soft ground at a point, before any track.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cover {
    /// The topmost soft layer, as an index into [`Material::all_layers`]. None on hard ground.
    pub layer: Option<usize>,
    /// Metres that a contact can go down in it.
    pub depth: f32,
    /// Metres of all soft layers together: how far the surface lies above the hard ground.
    pub total_depth: f32,
    pub(crate) exposure: Exposure,
    /// Metres above the surface that packed snow lasts to in a thaw.
    pub(crate) packed_snow: Option<f32>,
}

/// An overlay at a point.
#[derive(Clone, Copy)]
pub(crate) struct Lying {
    pub coverage: f32,
    pub snow: Snow,
    /// The share of what accumulates that settles in it.
    reach: f32,
}

/// A place on a surface.
#[derive(Clone)]
pub(crate) struct Location<'a> {
    /// In the field.
    pub at: DVec2,
    pub site: Site<'a>,
    /// The direction in which soil lies on it.
    pub along: Vec3,
    /// How much it takes tracks, from 0 to 1.
    pub tracked: f32,
}

impl<'a> Location<'a> {
    pub fn in_season(mut self, season: &'a Season) -> Self {
        self.site.season = season;
        self
    }
}

/// A point of the hard ground, on a terrain or a mesh, with what is painted on it.
#[derive(Clone)]
pub(crate) struct Site<'a> {
    pub material: &'a Material,
    pub blend_maps: &'a [Grid<[u8; 4]>],
    /// In place of the overlays' own, unless there are none.
    pub masks: &'a [Option<Grid<u8>>],
    /// False on a mesh that shows its own colours, and only overlays on top.
    pub is_painted: bool,
    /// Position, normal and the direction of up, all in the ground's own space.
    pub position: DVec3,
    pub normal: Vec3,
    pub up: Vec3,
    /// What is added to a position to read textures there.
    pub anchor: DVec3,
    /// The height in the world.
    pub altitude: f32,
    /// The place on blend maps and masks.
    pub uv: DVec2,
    /// A mesh's own weights for the first four layers, used where it has no blend map.
    pub weights: [f32; 4],
    /// The share of the soil's depth that is left near a mesh's hard edges.
    pub taper: f32,
    pub season: &'a Season,
    pub shelters: &'a [Shelter],
}

impl Site<'_> {
    pub fn normal_y(&self) -> f32 {
        self.normal.dot(self.up)
    }

    /// From 0 under a shelter to 1.
    pub fn openness(&self) -> f32 {
        let at = DVec2::new(self.position.x, self.position.z);
        self.shelters
            .iter()
            .fold(1.0, |open, shelter| open.min(shelter.openness(at)))
    }

    pub fn cover(&self) -> Cover {
        let (mut cover, mut reach) = self.painted_cover();
        for (
            index,
            Lying {
                snow, reach: own, ..
            },
        ) in self.overlays().enumerate()
        {
            let depth = snow.depth;
            cover.total_depth += depth;
            if depth >= THIN_COVER || (depth > 0.0 && cover.layer.is_none()) {
                cover.layer = Some(self.material.layers.len() + index);
                (cover.depth, cover.packed_snow, reach) = (depth, None, own);
            } else {
                (cover.depth, reach) = (cover.depth + depth, reach.max(own));
            }
            if snow.packed > 0.0 {
                cover.packed_snow = Some((snow.packed - depth) * self.taper);
            }
        }
        let soil =
            (cover.layer).and_then(|layer| self.material.all_layers().nth(layer)?.soil.as_ref());
        let exposure = soil.map(|soil| Exposure::new(soil.drifts, reach >= 0.5, soil.melts));
        Cover {
            depth: cover.depth * self.taper,
            total_depth: cover.total_depth * self.taper,
            exposure: exposure.unwrap_or_default(),
            ..cover
        }
    }

    pub fn overlays(&self) -> impl Iterator<Item = Lying> {
        self.material
            .overlays
            .iter()
            .enumerate()
            .map(|(index, overlay)| {
                let mask = (self.masks.get(index).unwrap_or(&overlay.mask).as_ref())
                    .map_or(1.0, |mask| {
                        mask.interpolate(self.uv, f64::from) as f32 / 255.0
                    });
                let [coverage, reach] = overlay.coverage_at(mask, self.normal_y(), self.altitude);
                let depth = overlay.layer.soft_depth() * coverage;
                let (snow, reach) = self.snow(depth, overlay.layer.melts().then_some(reach));
                Lying {
                    coverage: coverage.max(sat(snow.fresh / FRESH_COVER)),
                    snow,
                    reach,
                }
            })
    }

    /// What the season has made of `depth` metres of soil, which has a `reach` if it melts, and what
    /// shelter leaves of that reach.
    fn snow(&self, depth: f32, reach: Option<f32>) -> (Snow, f32) {
        let open = reach.map_or(0.0, |reach| reach * self.openness());
        match reach.is_some() && self.season.has_snow() {
            true => (self.season.snow(depth, open, self.normal), open),
            false => (
                Snow {
                    depth,
                    ..Snow::default()
                },
                open,
            ),
        }
    }

    /// Soft painted layers are as deep as they are painted, and end where they are too faint to
    /// show: between a half and a quarter of the weight. With them comes the reach of snow.
    fn painted_cover(&self) -> (Cover, f32) {
        let layers = &self.material.layers;
        if !self.is_painted || layers.iter().all(|layer| layer.soil.is_none()) {
            return Default::default();
        }
        let mut weights = self.weights();
        if let Some(cliff) = self.material.cliff {
            let driver = match cliff.driver {
                CliffDriver::Height => 0.5,
                CliffDriver::FirstLayer => weights[0],
            };
            let share = height_lerp(slope(self.normal_y(), cliff.range), driver, cliff.contrast);
            weights = weights.map(|weight| weight * (1.0 - share));
            weights[cliff.layer] += share;
        }
        let those = |test: fn(&Layer) -> bool| (0..layers.len()).filter(move |&i| test(&layers[i]));
        let totals = |test| {
            let weight: f32 = those(test).map(|i| weights[i]).sum();
            let depth: f32 = those(test).map(|i| weights[i] * layers[i].depth).sum();
            (sat(4.0 * weight - 1.0), depth)
        };
        let (share, painted_depth) = totals(|layer| layer.soft_depth() > 0.0);
        let (reach, melting) = totals(Layer::melts);
        let (snow, reach) = self.snow(melting * share, (reach + melting > 0.0).then_some(reach));
        let depth = (painted_depth * share + (snow.depth - melting * share)).max(0.0);
        let is_soft =
            |&i: &usize| layers[i].soft_depth() > 0.0 || (layers[i].melts() && snow.fresh > 0.0);
        let strongest = (0..layers.len())
            .filter(is_soft)
            .max_by(|&a, &b| weights[a].total_cmp(&weights[b]));
        let cover = Cover {
            layer: strongest.filter(|_| depth > 0.0),
            depth,
            total_depth: depth,
            exposure: Exposure::default(),
            packed_snow: (snow.packed > 0.0).then_some((snow.packed - snow.depth) * self.taper),
        };
        (cover, reach)
    }

    /// Each layer's painted weight. They sum to 1.
    pub fn weights(&self) -> [f32; Material::MAX_LAYERS] {
        let mut weights = [0.0; Material::MAX_LAYERS];
        let painted = &mut weights[..self.material.layers.len()];
        if self.blend_maps.is_empty() {
            (painted.iter_mut().zip(self.weights)).for_each(|(weight, own)| *weight = own);
        }
        for (map, weights) in self.blend_maps.iter().zip(painted.chunks_mut(4)) {
            for (column, row, share) in map.around(self.uv) {
                for (weight, level) in weights.iter_mut().zip(map.get(column, row)) {
                    *weight += share as f32 * f32::from(level) / 255.0;
                }
            }
        }
        // The first layer makes up for less than one level of paint, so that it fades in.
        weights[0] += (1.0 / 255.0 - weights.iter().sum::<f32>()).max(0.0);
        let sum: f32 = weights.iter().sum();
        weights.map(|weight| weight / sum)
    }
}
