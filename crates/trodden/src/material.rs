//! What the ground is made of: layers, cliffs, overlays and scatter.

use crate::blend::{BlendMode, smoothstep};
use crate::error::check_range;
use crate::{Error, Grid, Layer, Scatter, Soil};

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
    pub(crate) fn slope_fade(&self) -> [f32; 2] {
        let cos = |degrees: f32| libm::cosf(degrees.max(0.0).to_radians());
        (self.max_slope).map_or([-3.0, -2.0], |max| [cos(max + 4.0), cos(max - 4.0)])
    }

    /// The heights at which the altitude rule gives no coverage, and full coverage.
    pub(crate) fn altitude_fade(&self) -> [f32; 2] {
        (self.min_altitude).map_or([-3.0e6, -2.0e6], |min| [min - 2.0, min + 2.0])
    }

    /// The coverage where the mask holds `mask`, from 0 to 1, and the same were its own coverage full.
    pub(crate) fn coverage_at(&self, mask: f32, normal_y: f32, altitude: f32) -> [f32; 2] {
        let gentle = smoothstep(self.slope_fade(), normal_y);
        let high = smoothstep(self.altitude_fade(), altitude);
        [self.coverage, 1.0].map(|coverage| coverage * mask * gentle * high)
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
    /// Metres of ledges and buttresses that stand out of a terrain's cliffs: 0 to 2, by default 0.6.
    /// It is cosmetic: queries ignore it.
    pub relief: f32,
}

impl Cliff {
    /// Cliffs of the layer with that index.
    pub fn new(layer: usize) -> Self {
        Self {
            layer,
            range: 0.69,
            contrast: 0.5,
            driver: CliffDriver::Height,
            relief: 0.6,
        }
    }

    /// Checks that every setting is within its range.
    pub fn validate(&self) -> Result<(), Error> {
        check_range("range", self.range, 0.0..=8.0)?;
        check_range("relief", self.relief, 0.0..=2.0)?;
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
    /// Grass, stones and models on the layers: up to [`MAX_SCATTER`](Self::MAX_SCATTER).
    pub scatter: Vec<Scatter>,
}

impl Material {
    /// The most painted layers.
    pub const MAX_LAYERS: usize = 32;
    /// The most overlays.
    pub const MAX_OVERLAYS: usize = 4;
    /// The most entries of [`scatter`](Self::scatter).
    pub const MAX_SCATTER: usize = 8;

    /// The most soils that differ.
    pub const MAX_SOILS: usize = 8;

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
            scatter: Vec::new(),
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

    /// Adds to [`scatter`](Self::scatter).
    pub fn with_scatter(mut self, scatter: Scatter) -> Self {
        self.scatter.push(scatter);
        self
    }

    /// Moves each scatter to the index that `moved` gives for its layer's, or removes it if there is
    /// none. Call it after removing or reordering overlays.
    pub fn move_scatter(&mut self, moved: impl Fn(usize) -> Option<usize>) {
        self.scatter.retain_mut(|scatter| {
            let layer = moved(scatter.layer);
            layer.map(|layer| scatter.layer = layer).is_some()
        });
    }

    pub(crate) fn check_blend_maps(maps: &[Grid<[u8; 4]>]) -> Result<(), Error> {
        check_range(
            "the number of blend maps",
            maps.len(),
            0..=Self::MAX_LAYERS / 4,
        )
    }

    /// The painted layers, then those of the overlays.
    pub fn all_layers(&self) -> impl Iterator<Item = &Layer> {
        let overlays = self.overlays.iter().map(|overlay| &overlay.layer);
        self.layers.iter().chain(overlays)
    }

    /// Whether rules paint its layers, so that hand paint may leave a share to them.
    pub(crate) fn has_rules(&self) -> bool {
        self.layers.iter().skip(1).any(|layer| layer.rule.is_some())
    }

    /// The different soils of its layers.
    pub(crate) fn soils(&self) -> Vec<&Soil> {
        let mut soils = Vec::new();
        for soil in self.all_layers().filter_map(|layer| layer.soil.as_ref()) {
            if !soils.contains(&soil) {
                soils.push(soil);
            }
        }
        soils
    }

    /// The most metres of soil that can lie on the hard ground.
    pub fn total_depth(&self) -> f32 {
        let painted = self
            .layers
            .iter()
            .map(Layer::soft_depth)
            .fold(0.0, f32::max);
        painted
            + self
                .overlays
                .iter()
                .map(|overlay| overlay.layer.soft_depth())
                .sum::<f32>()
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
        check_range(
            "the number of different soils",
            self.soils().len(),
            0..=Self::MAX_SOILS,
        )?;
        let name = "the number of kinds of scatter";
        check_range(name, self.scatter.len(), 0..=Self::MAX_SCATTER)?;
        for scatter in &self.scatter {
            check_range(
                "a scatter's layer",
                scatter.layer,
                0..=layers + overlays - 1,
            )?;
            scatter.validate()?;
        }
        self.layers.iter().try_for_each(Layer::validate)?;
        self.overlays.iter().try_for_each(Overlay::validate)
    }
}
