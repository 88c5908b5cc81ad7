//! From a surface in metres to packed maps.

use rayon::prelude::*;

use super::{Canvas, SIDE, ramp};
use crate::blend::sat;
use crate::{Grid, TextureSet};

/// The radii, in texels, at which higher surroundings hide the sky.
const OCCLUSION_RADII: [usize; 3] = [2, 8, 32];
/// Standard deviations from the mean height to a stored 0 or 1.
const HEIGHT_SPREAD: f32 = 3.4;
/// Linear levels in the sRGB table: enough to reach every byte.
const LEVELS: usize = 4096;

impl Canvas {
    /// Derives normals and occlusion from the heights, and packs the maps. The heights fill `range` of
    /// their channel.
    pub fn bake(self, range: f32) -> TextureSet {
        let per_metre = self.texels_per_metre();
        let heights = self.heights();
        let surroundings = OCCLUSION_RADII.map(|radius| (radius as f32, heights.blurred(radius)));
        let levels = self.heights().standardized();
        let srgb: [u8; LEVELS] = std::array::from_fn(|i| byte(to_srgb(i as f32 / LEVELS as f32)));

        let pack = |(i, texel): (usize, &super::Texel)| {
            let encode = |linear: f32| srgb[((linear * LEVELS as f32) as usize).min(LEVELS - 1)];
            let [red, green, blue] = texel.color.to_array().map(encode);
            let level = 0.5 + range * (ramp(-HEIGHT_SPREAD, HEIGHT_SPREAD, levels[i]) - 0.5);

            let slope = heights.gradient(i) * per_metre + texel.tilt;
            // Rows run down the map, and the normal's y points up it.
            let lean = 0.5 / (1.0 + slope.length_squared()).sqrt();
            let (x, y) = (0.5 - slope.x * lean, 0.5 + slope.y * lean);

            // The sky seen from a pit is the squared cosine of its horizon's elevation.
            let horizon = (surroundings.iter())
                .map(|(radius, around)| (around[i] - heights[i]).max(0.0) * per_metre / radius)
                .sum::<f32>();
            let sky = 1.0 / (1.0 + 2.0 * horizon * horizon + 0.5 * horizon);
            (
                [red, green, blue, byte(level)],
                [x, y, texel.roughness, sky].map(byte),
            )
        };
        let (first, second) = self.texels.par_iter().enumerate().map(pack).unzip();
        let map = |texels| Grid::new(SIDE as u32, SIDE as u32, texels).expect("a full tile");
        TextureSet::new(map(first), map(second)).expect("the maps are of one size")
    }
}

fn byte(unit: f32) -> u8 {
    (sat(unit) * 255.0 + 0.5) as u8
}

fn to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 {
        12.92 * linear
    } else {
        1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055
    }
}
