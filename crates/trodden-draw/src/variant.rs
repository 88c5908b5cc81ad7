//! Which parts of the shaders a ground needs. The others are compiled out, and cost nothing.

use trodden::internal::reader::masks;
use trodden::{BlendMode, CliffDriver, Finish, Layer, Surface, Terrain};

use crate::{InstanceKind, Quality};

/// One of the things that go into the lit surface. `debug.wgsl` says how each is shown.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugView {
    Albedo,
    Normals,
    Tracks,
    Lod,
    Weights,
    Wireframe,
}

/// A name for the shaders, and whether a ground needs it.
type Feature = (&'static str, fn(&Surface) -> bool);

fn any_layer(surface: &Surface, is_wanted: fn(&Layer) -> bool) -> bool {
    surface.material().all_layers().any(is_wanted)
}

const FEATURES: [Feature; 17] = [
    ("MESH", |s| s.as_terrain().is_none()),
    ("MANY_LAYERS", |s| s.material().layers.len() > 4),
    ("ADDITIVE", |s| s.material().mode == BlendMode::Additive),
    ("LINEAR", |s| s.material().mode == BlendMode::Linear),
    ("CLIFFS", |s| s.material().cliff.is_some()),
    ("CLIFFS_BY_FIRST_LAYER", |s| {
        (s.material().cliff).is_some_and(|cliff| cliff.driver == CliffDriver::FirstLayer)
    }),
    ("MASKS", |s| masks(s).any(|mask| mask.is_some())),
    ("SOFT_LAYERS", |s| {
        s.material().layers.iter().any(|l| l.soil.is_some())
    }),
    ("SOIL", |s| any_layer(s, |layer| layer.soil.is_some())),
    ("RELIEF", |s| any_layer(s, |layer| layer.relief > 0.0)),
    ("TRODDEN_TEXTURES", |s| {
        any_layer(s, |l| l.trodden.is_some())
    }),
    ("FINISH", |s| {
        any_layer(s, |l| l.finish().with_wetness(0.0) != Finish::default())
    }),
    ("WET_LAYERS", |s| any_layer(s, |l| l.finish().wetness > 0.0)),
    ("CRAGS", |s| {
        s.as_terrain().is_some() && s.material().cliff.is_some_and(|cliff| cliff.relief > 0.0)
    }),
    ("SIDE_PROJECTION", |s| s.material().side_projection),
    ("BREAK_TILING", |s| s.material().break_tiling),
    ("HOLES", |s| {
        s.as_terrain().and_then(Terrain::holes).is_some()
    }),
];

/// By [`DebugView`].
const VIEWS: [&str; 6] = [
    "VIEW_ALBEDO",
    "VIEW_NORMALS",
    "VIEW_TRACKS",
    "VIEW_LOD",
    "VIEW_WEIGHTS",
    "VIEW_WIREFRAME",
];

const KINDS: [(InstanceKind, &str); 5] = [
    (InstanceKind::Grass, "GRASS"),
    (InstanceKind::Stones, "STONES"),
    (InstanceKind::Models, "MODELS"),
    (InstanceKind::Clods, "CLODS"),
    (InstanceKind::Dust, "DUST"),
];

/// The names that are defined for the shaders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    /// A bit for each of [`FEATURES`].
    features: u32,
    view: Option<usize>,
    quality: Quality,
    pub(crate) has_footing: bool,
    has_model: bool,
    pub(crate) has_weather: bool,
    instances: Option<InstanceKind>,
}

impl Variant {
    pub(crate) fn new(surface: &Surface, view: Option<DebugView>, quality: Quality) -> Self {
        let bit =
            |(index, (_, is_needed)): (usize, &Feature)| u32::from(is_needed(surface)) << index;
        Self {
            features: FEATURES.iter().enumerate().map(bit).sum(),
            view: view.map(|view| view as usize),
            has_model: surface.as_mesh().is_some_and(|mesh| mesh.model().is_some()),
            quality,
            ..Self::default()
        }
    }

    /// The variant that draws instances on the same ground.
    pub(crate) fn for_instances(self, kind: InstanceKind) -> Self {
        Self {
            instances: Some(kind),
            has_footing: false,
            ..self
        }
    }

    /// Variants among which any two features are on and off in all four ways, for checking the
    /// shaders. One has them all. The debug views and the instances follow.
    pub fn covering() -> impl Iterator<Item = Self> {
        let all = (1 << FEATURES.len()) - 1;
        // Two features differ in some bit of their indices.
        let by_index = [0xaaaa, 0xcccc, 0xf0f0, 0xff00, 0xffff, 0].into_iter();
        let lit =
            by_index.flat_map(move |features| [(features & all, None), (!features & all, None)]);
        let views =
            (0..VIEWS.len()).flat_map(move |view| [(all, Some(view)), (all - 1, Some(view))]);
        let grounds = lit
            .chain(views)
            .enumerate()
            .map(|(index, (features, view))| Self {
                features,
                view,
                quality: [Quality::Low, Quality::Medium, Quality::High][index % 3],
                has_footing: features % 2 == 1 && index % 4 < 2,
                has_model: features % 2 == 1 && index % 3 == 0,
                has_weather: index % 5 < 3,
                instances: None,
            });
        let on_both = move |&(kind, _): &_| {
            [all, all - 1, 0].map(|features| {
                Self {
                    features,
                    has_weather: features == all,
                    ..Self::default()
                }
                .for_instances(kind)
            })
        };
        grounds.chain(KINDS.iter().flat_map(on_both))
    }

    /// What it draws on the ground, if not the ground itself.
    pub fn instances(self) -> Option<InstanceKind> {
        self.instances
    }

    /// Whether it has light of its own to add, for which a G-buffer has no room.
    pub fn needs_forward(self) -> bool {
        self.view.is_some() || self.instances.is_some() || self.names().any(|name| name == "FINISH")
    }

    /// Whether it draws a mesh, and not a terrain.
    pub fn is_mesh(self) -> bool {
        self.names().any(|name| name == "MESH")
    }

    /// Whether its ground has holes, so that every pass has to discard pixels.
    pub fn has_holes(self) -> bool {
        self.names().any(|name| name == "HOLES")
    }

    /// What to define.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let features = FEATURES.iter().enumerate();
        let features = features.filter(move |(index, _)| self.features >> index & 1 == 1);
        let view = self.view.map(|view| ["DEBUG_VIEW", VIEWS[view]]);
        let is_wet = (features.clone()).any(|(_, (name, _))| *name == "WET_LAYERS");
        let others = [
            ("WEATHER", self.has_weather),
            ("WATER", self.has_weather || is_wet),
            ("FINE_DETAIL", self.quality >= Quality::Medium),
            ("FINEST_DETAIL", self.quality >= Quality::High),
            ("FOOTING", self.has_footing),
            ("OWN_MODEL", self.has_model),
        ];
        let kinds = KINDS.map(|(kind, name)| (name, self.instances == Some(kind)));
        let others = others
            .into_iter()
            .chain(kinds)
            .filter_map(|(name, is_on)| is_on.then_some(name));
        (features.map(|(_, (name, _))| *name))
            .chain(view.into_iter().flatten())
            .chain(others)
    }
}
