//! What a ground's shaders are bound to, and how an edit of the ground reaches that.

use glam::UVec2;
use trodden::{Error, Surface};

use crate::maps::{HeightMaps, PaintMaps};
use crate::neighbours::Heights;
use crate::{Engine, InstanceSet, Settings, Variant};

/// Everything that a patch is drawn with. `bindings.wgsl` and `track_buffer.wgsl` give the numbers.
#[derive(Clone, PartialEq)]
pub struct Bindings<H> {
    /// The uniforms.
    pub settings: Settings,
    /// Which parts of the shaders are needed.
    pub variant: Variant,
    /// The looks' colours and heights.
    pub colors: H,
    /// Their normals, roughness and occlusion.
    pub normals: H,
    /// Blend maps and masks.
    pub paint: H,
    /// A terrain's heights and then its slopes.
    pub terrain: Option<[H; 2]>,
    /// For a mesh that stands in a terrain, in place of the slopes.
    pub footing: Option<H>,
    /// The texture of a scattered model, or of a mesh that shows its own.
    pub model: Option<H>,
    /// The bricks of tracks, and the table that finds them.
    pub tracks: H,
    /// Where each patch lies.
    pub patches: H,
    /// A mesh's triangles.
    pub mesh: H,
}

impl<H: Clone> Bindings<H> {
    /// What a set of instances on that ground is drawn with.
    pub fn for_set(&self, set: &InstanceSet<H>) -> Self {
        Self {
            variant: self.variant.for_instances(set.kind),
            patches: set.buffer.clone(),
            model: set.texture.clone(),
            ..self.clone()
        }
    }
}

pub(crate) fn upload_terrain<E: Engine>(
    engine: &mut E,
    heights: Heights,
) -> Result<[E::Handle; 2], Error> {
    let (maps, limits) = (HeightMaps::new(heights), engine.limits());
    let heights = limits.check_texture("the heightmap", maps.heights)?;
    Ok([heights, maps.slopes].map(|texels| engine.create_map(texels)))
}

/// Uploads the heights and slopes between two samples.
pub(crate) fn rewrite_terrain<E: Engine>(
    engine: &mut E,
    maps: &[E::Handle; 2],
    heights: Heights,
    samples: [UVec2; 2],
) {
    for (map, writes) in maps.iter().zip(HeightMaps::rewrite(heights, samples)) {
        engine.write_texels(map, writes);
    }
}

/// Uploads blend maps and masks, or only what has been painted on those that were drawn `before`.
pub(crate) fn upload_paint<E: Engine>(
    engine: &mut E,
    surface: &Surface,
    before: Option<(&Surface, &E::Handle)>,
) -> Result<E::Handle, Error> {
    let maps = PaintMaps::of(surface);
    if let Some((before, texture)) = before
        && let Some(writes) = maps.rewrite(&PaintMaps::of(before))
    {
        engine.write_texels(texture, writes);
        return Ok(texture.clone());
    }
    let texels = engine
        .limits()
        .check_texture("the blend maps", maps.texels())?;
    Ok(engine.create_map(texels))
}
