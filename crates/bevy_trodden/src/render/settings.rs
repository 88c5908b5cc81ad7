//! A material's settings as `settings.wgsl` reads them, which says what each one is.

use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use trodden::{Material, Textures};
use trodden_draw::Detail;

const MAX_LAYERS: usize = Material::MAX_LAYERS + Material::MAX_OVERLAYS;

#[derive(ShaderType, Clone, Copy, Default, PartialEq)]
struct Look {
    tint: Vec3,
    slice: u32,
    mean: Vec4,
}

#[derive(ShaderType, Clone, Copy, Default, PartialEq)]
struct Layer {
    look: Look,
    trodden: Look,
    finish: Vec3,
    tiles_per_metre: f32,
    relief: f32,
    normal_strength: f32,
    trodden_bumps: f32,
    depth: f32,
}

#[derive(ShaderType, Clone, Copy, Default, PartialEq)]
struct Overlay {
    fades: Vec4,
    coverage: f32,
    contrast: f32,
}

#[derive(ShaderType, Clone, Copy, Default, PartialEq)]
pub(super) struct Tiling {
    last: Vec2,
    tiles: UVec2,
}

impl From<trodden_draw::Tiling> for Tiling {
    fn from(tiling: trodden_draw::Tiling) -> Self {
        Self {
            last: tiling.last.as_vec2(),
            tiles: tiling.tiles,
        }
    }
}

#[derive(ShaderType, Clone, PartialEq)]
pub(super) struct Settings {
    layers: [Layer; MAX_LAYERS],
    overlays: [Overlay; Material::MAX_OVERLAYS],
    depths: [Vec4; Material::MAX_LAYERS / 4],
    pub up: Vec4,
    pub heights_tiling: Tiling,
    pub paint_tiling: Tiling,
    pub size: Vec2,
    layer_count: u32,
    overlay_count: u32,
    pub blend_map_count: u32,
    softness: f32,
    cliff_layer: u32,
    cliff_range: f32,
    cliff_contrast: f32,
    cell_size: f32,
    near: f32,
    far: f32,
    finest: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            layers: [default(); MAX_LAYERS],
            overlays: default(),
            depths: default(),
            up: Vec4::Y,
            heights_tiling: default(),
            paint_tiling: default(),
            size: Vec2::ONE,
            layer_count: 0,
            overlay_count: 0,
            blend_map_count: 0,
            softness: 0.0,
            cliff_layer: 0,
            cliff_range: 0.0,
            cliff_contrast: 0.0,
            cell_size: 0.0,
            near: 0.0,
            far: 0.0,
            finest: 0.0,
        }
    }
}

/// Snow is photographed at an exposure that makes it grey. This brings such a mean colour back to the
/// four fifths of the light that snow reflects.
fn whitening(mean: Vec3) -> f32 {
    (0.8 / mean.max_element()).clamp(1.0, 2.5)
}

impl Settings {
    /// `textures` are the slices of the texture arrays, and `means` their means.
    pub fn set_material(&mut self, material: &Material, textures: &[Textures], means: &[Vec4]) {
        let look = |look: &trodden::Look, translucency: f32| {
            let slice = textures
                .iter()
                .position(|t| *t == look.textures)
                .unwrap_or(0);
            Look {
                tint: look.tint * whitening(means[slice].truncate()).powf(translucency.min(1.0)),
                slice: slice as u32,
                mean: means[slice],
            }
        };
        for (slot, layer) in self.layers.iter_mut().zip(material.all_layers()) {
            let (finish, trodden) = (layer.finish(), layer.trodden_look());
            *slot = Layer {
                look: look(&layer.look, finish.translucency),
                trodden: look(&trodden, finish.translucency),
                finish: Vec3::new(finish.sparkle, finish.translucency, finish.wetness),
                tiles_per_metre: layer.tile_size.recip(),
                relief: layer.relief,
                normal_strength: layer.normal_strength,
                // Ripples and drifts do not survive a boot.
                trodden_bumps: if trodden.textures == layer.look.textures {
                    0.2
                } else {
                    1.0
                },
                depth: layer.soft_depth(),
            };
        }
        for (slot, overlay) in self.overlays.iter_mut().zip(&material.overlays) {
            *slot = Overlay {
                fades: trodden::internal::reader::fades(overlay),
                coverage: overlay.coverage,
                contrast: overlay.contrast,
            };
        }
        for (index, layer) in material.layers.iter().enumerate() {
            self.depths[index / 4][index % 4] = layer.soft_depth();
        }
        self.layer_count = material.layers.len() as u32;
        self.overlay_count = material.overlays.len() as u32;
        self.softness = material.softness;
        if let Some(cliff) = material.cliff {
            self.cliff_layer = cliff.layer as u32;
            self.cliff_range = cliff.range;
            self.cliff_contrast = cliff.contrast;
        }
    }

    pub fn set_detail(&mut self, detail: &Detail, cell_size: f64) {
        self.cell_size = cell_size as f32;
        self.near = detail.near as f32;
        self.far = detail.far as f32;
        self.finest = detail.finest as f32;
    }
}
