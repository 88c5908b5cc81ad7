//! What the ground is made of: layers, cliffs and overlays.

use glam::Vec3;

use crate::blend::{BlendMode, sat};
use crate::error::check_range;
use crate::{Builtin, Error, Grid, Soil, Textures};

/// Textures and a tint.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// The maps.
    pub textures: Textures,
    /// Multiplies the colour. Linear RGB, each from 0 to 4; white by default.
    pub tint: Vec3,
}

impl Look {
    /// Untinted textures.
    pub fn new(textures: impl Into<Textures>) -> Self {
        Self {
            textures: textures.into(),
            tint: Vec3::ONE,
        }
    }

    /// Sets [`tint`](Self::tint).
    pub fn with_tint(self, tint: Vec3) -> Self {
        Self { tint, ..self }
    }
}

/// One material of the ground, such as grass or snow.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// What users and messages call it.
    pub name: String,
    /// The untouched look.
    pub look: Look,
    /// The look in tracks. By default the untouched one, flattened and slightly darker.
    pub trodden: Option<Look>,
    /// Metres that the textures cover before they repeat: 0.01 to 10,000. By default 2, or what a
    /// built-in set depicts.
    pub tile_size: f32,
    /// Metres of displacement between the height texture's 0 and 1: 0 (the default) to 2. It is
    /// cosmetic: queries ignore it, and it fades under prints.
    pub relief: f32,
    /// Scales the normal map's slopes: 0 to 8, by default 1.
    pub normal_strength: f32,
    /// What the layer behaves as under a load. By default it is hard, and takes no print.
    pub soil: Option<Soil>,
    /// Metres of `soil` on top of the hard ground: 0 to [`MAX_DEPTH`](Self::MAX_DEPTH).
    pub depth: f32,
}

impl Layer {
    /// The deepest soil, in metres.
    pub const MAX_DEPTH: f32 = 2.0;

    /// A hard layer.
    pub fn new(name: impl Into<String>, textures: impl Into<Textures>) -> Self {
        let look = Look::new(textures);
        Self {
            name: name.into(),
            tile_size: match look.textures {
                Textures::Builtin(builtin) => builtin.tile_size(),
                Textures::Set(_) => 2.0,
            },
            look,
            trodden: None,
            relief: 0.0,
            normal_strength: 1.0,
            soil: None,
            depth: 0.0,
        }
    }

    /// Makes the layer soft: `depth` metres of `soil`.
    pub fn with_soil(self, soil: Soil, depth: f32) -> Self {
        Self {
            soil: Some(soil),
            depth,
            ..self
        }
    }

    /// Sets [`tile_size`](Self::tile_size).
    pub fn with_tile_size(self, tile_size: f32) -> Self {
        Self { tile_size, ..self }
    }

    /// Sets [`relief`](Self::relief).
    pub fn with_relief(self, relief: f32) -> Self {
        Self { relief, ..self }
    }

    /// Sets the tint of the untouched look.
    pub fn with_tint(mut self, tint: Vec3) -> Self {
        self.look.tint = tint;
        self
    }

    /// Sets [`trodden`](Self::trodden).
    pub fn with_trodden(mut self, look: Look) -> Self {
        self.trodden = Some(look);
        self
    }

    /// Metres of soil: 0 for a hard layer.
    pub fn soft_depth(&self) -> f32 {
        if self.soil.is_some() { self.depth } else { 0.0 }
    }

    /// Checks that every setting is within its range.
    pub fn validate(&self) -> Result<(), Error> {
        for look in [&self.look].into_iter().chain(&self.trodden) {
            for channel in look.tint.to_array() {
                check_range("tint", channel, 0.0..=4.0)?;
            }
        }
        check_range("tile_size", self.tile_size, 0.01..=10_000.0)?;
        check_range("relief", self.relief, 0.0..=2.0)?;
        check_range("normal_strength", self.normal_strength, 0.0..=8.0)?;
        check_range("depth", self.depth, 0.0..=Self::MAX_DEPTH)
    }
}

impl From<Builtin> for Layer {
    fn from(builtin: Builtin) -> Self {
        Self::new(builtin.name(), builtin)
    }
}

/// A layer that lies on top of the painted ones, such as snow or moss. It fills hollows first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlay {
    /// What it is made of. Its depth is that at full coverage.
    pub layer: Layer,
    /// From 0 (none) to 1 (the default).
    pub coverage: f32,
    /// Multiplies the coverage, from 0 to 255.
    pub mask: Option<Grid<u8>>,
    /// Degrees, 0 to 90. Coverage fades out from 4 degrees below this to 4 above.
    pub max_slope: Option<f32>,
    /// Metres. Coverage fades in from 2 m below this to 2 m above.
    pub min_altitude: Option<f32>,
    /// The sharpness of its edge: 0 to 1, by default 0.5.
    pub contrast: f32,
}

impl Overlay {
    /// Covers everything with `layer`.
    pub fn new(layer: impl Into<Layer>) -> Self {
        Self {
            layer: layer.into(),
            coverage: 1.0,
            mask: None,
            max_slope: None,
            min_altitude: None,
            contrast: 0.5,
        }
    }

    /// Sets [`coverage`](Self::coverage).
    pub fn with_coverage(self, coverage: f32) -> Self {
        Self { coverage, ..self }
    }

    /// Sets [`mask`](Self::mask).
    pub fn with_mask(mut self, mask: Grid<u8>) -> Self {
        self.mask = Some(mask);
        self
    }

    /// Sets [`max_slope`](Self::max_slope).
    pub fn with_max_slope(mut self, degrees: f32) -> Self {
        self.max_slope = Some(degrees);
        self
    }

    /// Sets [`min_altitude`](Self::min_altitude).
    pub fn with_min_altitude(mut self, metres: f32) -> Self {
        self.min_altitude = Some(metres);
        self
    }

    /// The y of the normal at which the slope rule gives no coverage, and full coverage.
    pub fn slope_fade(&self) -> [f32; 2] {
        let cos = |degrees: f32| libm::cosf(degrees.max(0.0).to_radians());
        (self.max_slope).map_or([-3.0, -2.0], |max| [cos(max + 4.0), cos(max - 4.0)])
    }

    /// The heights at which the altitude rule gives no coverage, and full coverage.
    pub fn altitude_fade(&self) -> [f32; 2] {
        (self.min_altitude).map_or([-3.0e6, -2.0e6], |min| [min - 2.0, min + 2.0])
    }

    /// The coverage where the mask holds `mask`, from 0 to 1.
    pub(crate) fn coverage_at(&self, mask: f32, normal_y: f32, altitude: f32) -> f32 {
        self.coverage
            * mask
            * fade(self.slope_fade(), normal_y)
            * fade(self.altitude_fade(), altitude)
    }

    /// Checks that every setting is within its range.
    pub fn validate(&self) -> Result<(), Error> {
        self.layer.validate()?;
        check_range("coverage", self.coverage, 0.0..=1.0)?;
        check_range("max_slope", self.max_slope.unwrap_or(0.0), 0.0..=90.0)?;
        let altitude = self.min_altitude.unwrap_or(0.0);
        check_range("min_altitude", altitude, -1.0e6..=1.0e6)?;
        check_range("contrast", self.contrast, 0.0..=1.0)
    }
}

/// WGSL's `smoothstep`.
fn fade([none, full]: [f32; 2], x: f32) -> f32 {
    let t = sat((x - none) / (full - none));
    t * t * (3.0 - 2.0 * t)
}

/// What decides where, on a slope, the cliff layer shows first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CliffDriver {
    /// Its own height texture: stones stand out first.
    #[default]
    Height,
    /// The share of the first layer, which it replaces first.
    FirstLayer,
}

/// A layer that replaces the painted ones on steep ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cliff {
    /// An index into [`Material::layers`].
    pub layer: usize,
    /// The smaller, the gentler the slopes that become cliffs: 0 to 8, by default 0.69.
    pub range: f32,
    /// The sharpness of its edge: 0 to 1, by default 0.5.
    pub contrast: f32,
    /// What decides where it shows first.
    pub driver: CliffDriver,
}

impl Cliff {
    /// Cliffs of the layer with that index.
    pub fn new(layer: usize) -> Self {
        Self {
            layer,
            range: 0.69,
            contrast: 0.5,
            driver: CliffDriver::Height,
        }
    }

    /// Checks that every setting is within its range.
    pub fn validate(&self) -> Result<(), Error> {
        check_range("range", self.range, 0.0..=8.0)?;
        check_range("contrast", self.contrast, 0.0..=1.0)
    }
}

/// Painted layers, the cliffs that replace them and the overlays that cover both.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// From 1 to [`MAX_LAYERS`](Self::MAX_LAYERS). The first shows where nothing is painted.
    pub layers: Vec<Layer>,
    /// Up to [`MAX_OVERLAYS`](Self::MAX_OVERLAYS), the lowest first.
    pub overlays: Vec<Overlay>,
    /// How layers share a point.
    pub mode: BlendMode,
    /// How gradually one layer gives way to another: 0 to 1, by default 0.1.
    pub softness: f32,
    /// Automatic cliffs; none by default.
    pub cliff: Option<Cliff>,
    /// Projects textures from the side on steep ground, so that they do not stretch. On by default.
    pub side_projection: bool,
    /// Hides the repetition of textures. On by default.
    pub break_tiling: bool,
}

impl Material {
    /// The most painted layers.
    pub const MAX_LAYERS: usize = 32;
    /// The most overlays.
    pub const MAX_OVERLAYS: usize = 4;

    /// A material of painted layers.
    pub fn new(layers: impl IntoIterator<Item = impl Into<Layer>>) -> Self {
        Self {
            layers: layers.into_iter().map(Into::into).collect(),
            overlays: Vec::new(),
            mode: BlendMode::Painted,
            softness: 0.1,
            cliff: None,
            side_projection: true,
            break_tiling: true,
        }
    }

    /// Adds an overlay on top of the others.
    pub fn with_overlay(mut self, overlay: Overlay) -> Self {
        self.overlays.push(overlay);
        self
    }

    /// Sets [`cliff`](Self::cliff).
    pub fn with_cliff(mut self, cliff: Cliff) -> Self {
        self.cliff = Some(cliff);
        self
    }

    /// The painted layers, then those of the overlays.
    pub fn all_layers(&self) -> impl Iterator<Item = &Layer> {
        let overlays = self.overlays.iter().map(|overlay| &overlay.layer);
        self.layers.iter().chain(overlays)
    }

    /// Checks that every setting is within its range.
    pub fn validate(&self) -> Result<(), Error> {
        let (layers, overlays) = (self.layers.len(), self.overlays.len());
        check_range("the number of layers", layers, 1..=Self::MAX_LAYERS)?;
        if self.mode == BlendMode::Additive {
            check_range("the number of layers in additive mode", layers, 1..=4)?;
        }
        check_range("the number of overlays", overlays, 0..=Self::MAX_OVERLAYS)?;
        check_range("softness", self.softness, 0.0..=1.0)?;
        if let Some(cliff) = self.cliff {
            check_range("the cliff's layer", cliff.layer, 0..=layers - 1)?;
            cliff.validate()?;
        }
        self.layers.iter().try_for_each(Layer::validate)?;
        self.overlays.iter().try_for_each(Overlay::validate)
    }
}
