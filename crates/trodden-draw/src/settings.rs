//! The uniforms. `settings.wgsl` says what each one is.

use bytemuck::Zeroable;
use glam::{DVec3, UVec2, Vec2, Vec3, Vec4};
use trodden::internal::reader::{fades, towards, up};
use trodden::{Material, ScatterKind, Surface};

use crate::LayerFilter;
use crate::layout::Layout;
use crate::looks::Slices;
use crate::maps::{self, PaintMaps};
use crate::shaders::shared_structs;

/// The height over the width of a terrain whose relief shows without being exaggerated.
const HILLY: f32 = 0.15;
/// The shade of a blade of grass, in squares of its height.
const CANOPY: f32 = 0.07;
/// The tint of a layer beside the one that is shown alone.
const DARK: Vec3 = Vec3::splat(0.05);

shared_structs! {
    pub(crate) struct Look {
        tint: Vec3,
        slice: u32,
        mean: Vec4,
    }

    pub(crate) struct Layer {
        look: Look,
        trodden: Look,
        finish: Vec4,
        tiles_per_metre: f32,
        relief: f32,
        normal_strength: f32,
        trodden_bumps: f32,
        depth: f32,
        canopy: f32,
        weathers: Vec2,
        softening: f32,
        roughness: f32,
        padding: Vec2,
    }

    pub(crate) struct Overlay {
        fades: Vec4,
        coverage: f32,
        contrast: f32,
        padding: Vec2,
    }

    pub(crate) struct Shelter {
        at: Vec2,
        size: Vec2,
        ahead: Vec2,
        padding: Vec2,
    }

    pub(crate) struct Tiling {
        last: Vec2,
        tiles: UVec2,
    }

    /// A ground's uniforms, as the shaders read them.
    pub struct Settings {
        layers: [Layer; Material::MAX_LAYERS + Material::MAX_OVERLAYS],
        overlays: [Overlay; Material::MAX_OVERLAYS],
        shelters: [Shelter; trodden::Shelter::MAX],
        depths: [Vec4; Material::MAX_LAYERS / 4],
        up: Vec4,
        pub(crate) footing: [Vec4; 3],
        seams: Vec4,
        anchor: Vec3,
        scatter_map: u32,
        heights_tiling: Tiling,
        paint_tiling: Tiling,
        size: Vec2,
        layer_count: u32,
        overlay_count: u32,
        blend_map_count: u32,
        softness: f32,
        cliff_layer: u32,
        cliff_range: f32,
        cliff_contrast: f32,
        cell_size: f32,
        near: f32,
        far: f32,
        finest: f32,
        most_relief: f32,
        look_levels: f32,
        cliff_relief: f32,
        pub(crate) haze_thinning: f32,
        exaggeration: f32,
        shelter_count: u32,
        hole_map: u32,
    }
}

impl From<maps::Tiling> for Tiling {
    fn from(tiling: maps::Tiling) -> Self {
        Self {
            last: tiling.last.as_vec2(),
            tiles: tiling.tiles,
        }
    }
}

impl Look {
    fn new(look: &trodden::Look, translucency: f32, slices: &Slices) -> Self {
        let (slice, mean) = slices.find(&look.textures);
        // Snow is photographed at an exposure that makes it grey. This brings such a mean colour
        // back to the four fifths of the light that snow reflects.
        let whitening = (0.8 / mean.truncate().max_element()).clamp(1.0, 2.5);
        Self {
            tint: look.tint * whitening.powf(translucency.min(1.0)),
            slice,
            mean,
        }
    }
}

impl Layer {
    fn new(layer: &trodden::Layer, slices: &Slices) -> Self {
        let (finish, trodden) = (layer.finish(), layer.trodden_look());
        let soil = layer.soil.as_ref();
        let has_trodden_textures = trodden.textures != layer.look.textures;
        Self {
            look: Look::new(&layer.look, finish.translucency, slices),
            trodden: Look::new(&trodden, finish.translucency, slices),
            finish: Vec4::new(
                finish.sparkle,
                finish.translucency,
                finish.wetness,
                finish.sheen,
            ),
            tiles_per_metre: layer.tile_size.recip(),
            relief: layer.relief,
            normal_strength: layer.normal_strength,
            roughness: layer.roughness_scale,
            // Ripples and drifts do not survive a boot.
            trodden_bumps: if has_trodden_textures { 1.0 } else { 0.2 },
            depth: layer.soft_depth(),
            weathers: soil.map_or(Vec2::ZERO, |soil| {
                Vec2::new(soil.melts.into(), soil.drifts.into())
            }),
            softening: soil.map_or(0.0, |soil| soil.softening),
            ..Self::zeroed()
        }
    }
}

impl Settings {
    pub(crate) fn new(surface: &Surface, slices: &Slices, layout: &Layout, cell_size: f64) -> Self {
        let (material, detail) = (surface.material(), layout.detail());
        let paint = PaintMaps::of(surface);
        let mut settings = Self {
            up: up(surface),
            paint_tiling: paint.tiling.into(),
            hole_map: paint.hole_map() as u32,
            scatter_map: paint.scatter_map().unwrap_or(0) as u32,
            size: Vec2::ONE,
            layer_count: material.layers.len() as u32,
            overlay_count: material.overlays.len() as u32,
            blend_map_count: surface.blend_maps().len() as u32,
            softness: material.softness,
            cell_size: cell_size as f32,
            near: detail.near as f32,
            far: detail.far as f32,
            finest: detail.finest as f32,
            most_relief: most_relief(material),
            look_levels: slices.side.ilog2() as f32,
            ..Self::zeroed()
        };
        for (slot, layer) in settings.layers.iter_mut().zip(material.all_layers()) {
            *slot = Layer::new(layer, slices);
        }
        for grass in (material.scatter.iter()).filter(|scatter| scatter.kind == ScatterKind::Grass)
        {
            let covered = CANOPY * grass.density * grass.size * grass.size;
            settings.layers[grass.layer].canopy = 0.6 * (1.0 - (-covered).exp());
        }
        for (slot, overlay) in settings.overlays.iter_mut().zip(&material.overlays) {
            (slot.fades, slot.coverage, slot.contrast) =
                (fades(overlay), overlay.coverage, overlay.contrast);
        }
        for (index, layer) in material.layers.iter().enumerate() {
            settings.depths[index / 4][index % 4] = layer.soft_depth();
        }
        if let Some(cliff) = material.cliff {
            (settings.cliff_layer, settings.cliff_relief) = (cliff.layer as u32, cliff.relief);
            (settings.cliff_range, settings.cliff_contrast) = (cliff.range, cliff.contrast);
        }
        let shelters = surface
            .as_terrain()
            .map_or(&[][..], |terrain| terrain.shelters());
        settings.shelter_count = shelters.len() as u32;
        for (slot, shelter) in settings.shelters.iter_mut().zip(shelters) {
            (slot.at, slot.size, slot.ahead) =
                (shelter.at.as_vec2(), shelter.size, towards(shelter.heading));
        }
        if let Some(field) = surface.as_terrain().map(|terrain| terrain.heightfield()) {
            settings.heights_tiling = maps::Tiling::of(field.heights().size()).into();
            settings.size = field.size().as_vec2();
        }
        settings
    }

    pub(crate) fn filtered(mut self, filter: LayerFilter) -> Self {
        let (painted, overlays) = (self.layer_count as usize, self.overlay_count as usize);
        let solo = filter.solo.filter(|&solo| solo < painted + overlays);
        let is_hidden =
            |index: usize| solo.map_or(filter.hidden >> index & 1 == 1, |solo| solo != index);
        let shown = (0..painted).find(|&index| !is_hidden(index) && solo.is_none());
        for index in (0..painted).filter(|&index| is_hidden(index)) {
            let (own, like) = (self.layers[index], self.layers[shown.unwrap_or(index)]);
            let layer = &mut self.layers[index];
            *layer = Layer {
                depth: own.depth,
                weathers: own.weathers,
                ..like
            };
            if shown.is_none() {
                (layer.look.tint, layer.trodden.tint, layer.finish) = (DARK, DARK, Vec4::ZERO);
            }
        }
        for index in (0..overlays).filter(|index| is_hidden(painted + index)) {
            // No normal has a y that high.
            (self.overlays[index].fades.x, self.overlays[index].fades.y) = (2.0, 3.0);
        }
        self
    }

    /// Sets what depends on a terrain's neighbours. `rise` is the height over the width of them all.
    pub(crate) fn join(&mut self, layout: &Layout, anchor: DVec3, rise: Option<f32>) {
        (self.seams, self.anchor) = (layout.seams().into(), anchor.as_vec3());
        let size = self.size.as_dvec2();
        if let Some([low, high]) = layout.terrain_bounds(-size, size) {
            let rise = rise.unwrap_or((high.y - low.y) / self.size.max_element());
            self.exaggeration = (HILLY / rise).clamp(1.0, 16.0);
        }
    }
}

/// In metres.
pub(crate) fn most_relief(material: &Material) -> f32 {
    material
        .all_layers()
        .map(|layer| layer.relief)
        .fold(0.0, f32::max)
}
