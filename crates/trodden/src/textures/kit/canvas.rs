use glam::{FloatExt, Vec2, Vec3};
use rayon::prelude::*;

use super::{SIDE, ScalarMap, index, per_texel};

/// A point of a surface.
#[derive(Clone, Copy)]
pub struct Texel {
    pub height: f32,
    pub color: Vec3,
    pub roughness: f32,
    /// Slope that goes into the normal but not the height, for detail too fine to displace.
    pub tilt: Vec2,
}

/// A tile that is being made.
pub struct Canvas {
    /// The side, in metres.
    pub(super) size: f32,
    pub(super) texels: Vec<Texel>,
}

impl Canvas {
    /// A tile `size` metres wide, from a function of the texel's index and `uv`.
    pub fn new(size: f32, texel: impl Fn(usize, Vec2) -> Texel + Sync) -> Self {
        let texels = per_texel(texel);
        Self { size, texels }
    }

    /// Changes every texel, given its index.
    pub fn update(&mut self, change: impl Fn(usize, &mut Texel) + Sync) {
        (self.texels.par_iter_mut().enumerate()).for_each(|(i, texel)| change(i, texel));
    }

    pub fn heights(&self) -> ScalarMap {
        ScalarMap::new(|i, _| self.texels[i].height)
    }

    pub fn height_at(&self, uv: Vec2) -> f32 {
        let at = (uv * SIDE as f32).as_ivec2();
        self.texels[index(at.x, at.y)].height
    }

    pub(super) fn texels_per_metre(&self) -> f32 {
        SIDE as f32 / self.size
    }

    /// Lays `new` over a share of the texel with that index, if it is the higher.
    pub(super) fn cover(&mut self, i: usize, share: f32, new: Texel) {
        let old = &mut self.texels[i];
        if new.height > old.height {
            *old = Texel {
                height: old.height.lerp(new.height, share),
                color: old.color.lerp(new.color, share),
                roughness: old.roughness.lerp(new.roughness, share),
                tilt: old.tilt.lerp(new.tilt, share),
            };
        }
    }
}
