//! Which parts of the shaders a ground needs. The others are compiled out, and cost nothing.

use bevy::prelude::*;
use bevy::shader::ShaderDefVal;
use trodden::{BlendMode, CliffDriver, Layer, Surface};

/// What ground shows: its lit surface, or one of the things that go into it.
///
/// All but the first are written as they are, so give their camera no tone mapping.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[reflect(Resource, Default)]
#[non_exhaustive]
pub enum GroundView {
    /// The lit surface.
    #[default]
    Shaded,
    /// The base colour.
    Albedo,
    /// The world normal, from -1 at level 0 to 1 at level 255.
    Normals,
    /// Red for depth (full at 25 cm), green for rims (full at 5 cm) and blue for the trail mark.
    Tracks,
    /// A hue for each level of subdivision.
    Lod,
    /// The shares of the first three layers as red, green and blue.
    Weights,
    /// The edges of its triangles, over the base colour.
    Wireframe,
}

/// The names that are defined for the shaders.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Variant(Vec<&'static str>);

impl Variant {
    pub fn new(surface: &Surface, view: GroundView) -> Self {
        let material = surface.material();
        let any = |wanted: fn(&Layer) -> bool| material.all_layers().any(wanted);
        let driver = material.cliff.map(|cliff| cliff.driver);
        let names = [
            ("MESH", surface.as_terrain().is_none()),
            ("MANY_LAYERS", material.layers.len() > 4),
            ("ADDITIVE", material.mode == BlendMode::Additive),
            ("LINEAR", material.mode == BlendMode::Linear),
            ("CLIFFS", driver.is_some()),
            (
                "CLIFFS_BY_FIRST_LAYER",
                driver == Some(CliffDriver::FirstLayer),
            ),
            ("MASKS", material.overlays.iter().any(|o| o.mask.is_some())),
            (
                "SOFT_LAYERS",
                material.layers.iter().any(|l| l.soil.is_some()),
            ),
            ("SOIL", any(|layer| layer.soil.is_some())),
            ("RELIEF", any(|layer| layer.relief > 0.0)),
            ("TRODDEN_TEXTURES", any(|layer| layer.trodden.is_some())),
            (
                "SNOW_LIGHT",
                any(|l| l.finish().sparkle + l.finish().translucency > 0.0),
            ),
            ("SIDE_PROJECTION", material.side_projection),
            ("BREAK_TILING", material.break_tiling),
            ("VIEW_ALBEDO", view == GroundView::Albedo),
            ("VIEW_NORMALS", view == GroundView::Normals),
            ("VIEW_TRACKS", view == GroundView::Tracks),
            ("VIEW_LOD", view == GroundView::Lod),
            ("VIEW_WIREFRAME", view == GroundView::Wireframe),
            ("VIEW_WEIGHTS", view == GroundView::Weights),
        ];
        let defined = names
            .into_iter()
            .filter_map(|(name, on)| on.then_some(name));
        Self(defined.collect())
    }

    pub fn is_mesh(&self) -> bool {
        self.0.contains(&"MESH")
    }

    pub fn is_debug_view(&self) -> bool {
        self.0.iter().any(|name| name.starts_with("VIEW_"))
    }

    pub fn shader_defs(&self) -> impl Iterator<Item = ShaderDefVal> {
        self.0.iter().map(|&name| name.into())
    }
}
