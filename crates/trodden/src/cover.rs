//! What lies at a point before any track: which layers are painted, and how deep the soil is.
//!
//! It follows from weights, masks and slope, never from textures, by correctly rounded arithmetic
//! alone. So it is the same on every machine, servers included. `cover.wgsl` is its twin.

use glam::{DVec2, DVec3, Vec3};

use crate::blend::{height_lerp, sat, slope};
use crate::{CliffDriver, Grid, Material, Soil};

/// Metres of an overlay under which a foot meets the soil below it.
pub(crate) const THIN_COVER: f32 = 0.02;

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
}

impl Cover {
    pub(crate) fn soil(self, material: &Material) -> Option<&Soil> {
        material.all_layers().nth(self.layer?)?.soil.as_ref()
    }
}

/// A place on a surface.
pub(crate) struct Location<'a> {
    /// In the field.
    pub at: DVec2,
    pub site: Site<'a>,
    /// The direction in which soil lies on it.
    pub along: Vec3,
    /// How much it takes tracks, from 0 to 1.
    pub tracked: f32,
}

/// A point of the hard ground, on a terrain or a mesh, with what is painted on it.
pub(crate) struct Site<'a> {
    pub material: &'a Material,
    pub blend_maps: &'a [Grid<[u8; 4]>],
    /// Position, normal and the direction of up, all in the ground's own space.
    pub position: DVec3,
    pub normal: Vec3,
    pub up: Vec3,
    /// The height in the world.
    pub altitude: f32,
    /// The place on blend maps and masks.
    pub uv: DVec2,
    /// A mesh's own weights for the first four layers, used where it has no blend map.
    pub weights: [f32; 4],
    /// The share of the soil's depth that is left near a mesh's hard edges.
    pub taper: f32,
}

impl Site<'_> {
    pub fn normal_y(&self) -> f32 {
        self.normal.dot(self.up)
    }

    pub fn cover(&self) -> Cover {
        let mut cover = self.painted_cover();
        let overlays = self.material.overlays.iter().zip(self.coverages());
        for (index, (overlay, coverage)) in overlays.enumerate() {
            let depth = overlay.layer.soft_depth() * coverage;
            cover.total_depth += depth;
            if depth >= THIN_COVER || (depth > 0.0 && cover.layer.is_none()) {
                cover.layer = Some(self.material.layers.len() + index);
                cover.depth = depth;
            } else {
                cover.depth += depth;
            }
        }
        Cover {
            depth: cover.depth * self.taper,
            total_depth: cover.total_depth * self.taper,
            ..cover
        }
    }

    /// Of each overlay.
    pub fn coverages(&self) -> impl Iterator<Item = f32> + Clone {
        self.material.overlays.iter().map(|overlay| {
            let mask = (overlay.mask.as_ref()).map_or(1.0, |mask| {
                mask.interpolate(self.uv, f64::from) as f32 / 255.0
            });
            overlay.coverage_at(mask, self.normal_y(), self.altitude)
        })
    }

    /// Soft painted layers are as deep as they are painted, and end where they are too faint to
    /// show: between a half and a quarter of the weight.
    fn painted_cover(&self) -> Cover {
        let layers = &self.material.layers;
        if layers.iter().all(|layer| layer.soil.is_none()) {
            return Cover::default();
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
        let soft = || (0..layers.len()).filter(|&i| layers[i].soft_depth() > 0.0);
        let soft_weight: f32 = soft().map(|i| weights[i]).sum();
        let painted_depth: f32 = soft().map(|i| weights[i] * layers[i].depth).sum();
        let depth = painted_depth * sat(4.0 * soft_weight - 1.0);
        let strongest = soft().max_by(|&a, &b| weights[a].total_cmp(&weights[b]));
        Cover {
            layer: strongest.filter(|_| depth > 0.0),
            depth,
            total_depth: depth,
        }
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
