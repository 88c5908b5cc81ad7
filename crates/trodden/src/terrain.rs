use glam::DVec2;

use crate::blend::{height_lerp, sat, slope};
use crate::error::check_range;
use crate::{CliffDriver, Error, Grid, Heightfield, Material, Soil};

/// Metres of an overlay under which what lies below it shows, and is what a foot meets.
const THIN_COVER: f32 = 0.02;

/// Undisturbed ground: a heightfield, a material and where each layer is painted.
///
/// Clones share their maps and textures, and so are cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Terrain {
    heightfield: Heightfield,
    material: Material,
    blend_maps: Vec<Grid<[u8; 4]>>,
}

/// The soft ground at a point, before any track.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cover {
    /// The topmost soft layer, as an index into [`Material::all_layers`]. None on hard ground.
    pub layer: Option<usize>,
    /// Metres that a contact can go down in it.
    pub depth: f32,
    /// Metres of all soft layers together: how far the surface lies above the heightfield.
    pub total_depth: f32,
}

impl Terrain {
    /// A terrain of the material's first layer, with its cliffs and overlays.
    pub fn new(heightfield: Heightfield, material: Material) -> Result<Self, Error> {
        material.validate()?;
        Ok(Self {
            heightfield,
            material,
            blend_maps: Vec::new(),
        })
    }

    /// Paints the layers. Map k holds the weights of layers 4k to 4k + 3, which need not sum to
    /// anything. Channels without a layer are ignored.
    pub fn with_blend_maps(self, blend_maps: Vec<Grid<[u8; 4]>>) -> Result<Self, Error> {
        let most = Material::MAX_LAYERS / 4;
        check_range("the number of blend maps", blend_maps.len(), 0..=most)?;
        Ok(Self { blend_maps, ..self })
    }

    /// The hard ground.
    pub fn heightfield(&self) -> &Heightfield {
        &self.heightfield
    }

    /// What the ground is made of.
    pub fn material(&self) -> &Material {
        &self.material
    }

    /// Replaces the material, if it is valid.
    pub fn set_material(&mut self, material: Material) -> Result<(), Error> {
        material.validate()?;
        self.material = material;
        Ok(())
    }

    /// The painted weights, four layers a map.
    pub fn blend_maps(&self) -> &[Grid<[u8; 4]>] {
        &self.blend_maps
    }

    /// The height of the undisturbed surface: the heightfield and the soil on it.
    pub fn height(&self, at: DVec2) -> f64 {
        self.heightfield.height(at) + f64::from(self.cover(at).total_depth)
    }

    /// The soil of a cover.
    pub fn soil(&self, cover: Cover) -> Option<&Soil> {
        self.material.all_layers().nth(cover.layer?)?.soil.as_ref()
    }

    /// The soft ground at a point. Outside the terrain, that at the nearest border.
    ///
    /// It follows from weights, masks and slope, never from textures, by correctly rounded
    /// arithmetic alone. So it is the same on every machine, servers included.
    pub fn cover(&self, at: DVec2) -> Cover {
        let normal_y = self.heightfield.normal(at).y as f32;
        let altitude = self.heightfield.height(at) as f32;
        let uv = self.heightfield.uv(at);
        let mut cover = self.painted_cover(uv, normal_y);
        for (index, overlay) in self.material.overlays.iter().enumerate() {
            let mask = (overlay.mask.as_ref())
                .map_or(1.0, |mask| mask.interpolate(uv, f64::from) as f32 / 255.0);
            let depth = overlay.layer.soft_depth() * overlay.coverage_at(mask, normal_y, altitude);
            cover.total_depth += depth;
            if depth >= THIN_COVER || (depth > 0.0 && cover.layer.is_none()) {
                cover.layer = Some(self.material.layers.len() + index);
                cover.depth = depth;
            } else {
                cover.depth += depth;
            }
        }
        cover
    }

    /// Soft painted layers are as deep as they are painted, and end where they are too faint to
    /// show: between a half and a quarter of the weight.
    fn painted_cover(&self, uv: DVec2, normal_y: f32) -> Cover {
        let layers = &self.material.layers;
        if layers.iter().all(|layer| layer.soil.is_none()) {
            return Cover::default();
        }
        let mut weights = self.weights(uv);
        if let Some(cliff) = self.material.cliff {
            let driver = match cliff.driver {
                CliffDriver::Height => 0.5,
                CliffDriver::FirstLayer => weights[0],
            };
            let share = height_lerp(slope(normal_y, cliff.range), driver, cliff.contrast);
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
    fn weights(&self, uv: DVec2) -> [f32; Material::MAX_LAYERS] {
        let mut weights = [0.0; Material::MAX_LAYERS];
        let painted = &mut weights[..self.material.layers.len()];
        for (map, weights) in self.blend_maps.iter().zip(painted.chunks_mut(4)) {
            for (column, row, share) in map.around(uv) {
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
