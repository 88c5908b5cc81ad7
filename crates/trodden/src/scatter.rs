//! Grass, stones and models that are strewn over a layer.

use glam::Vec3;

use crate::error::check_range;
use crate::{Error, Grid, Model};

/// What a [`Scatter`] makes copies of.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ScatterKind {
    /// Generated blades of grass.
    Grass,
    /// Generated stones.
    Stones,
    /// A model of one's own.
    Model(Model),
}

/// Copies of something small, wherever a layer shows. They are only drawn: queries, tracks and saves
/// ignore them.
///
/// ```
/// use trodden::{Builtin, Material, Scatter};
///
/// let material = Material::new([Builtin::Grass, Builtin::Dirt])
///     .with_scatter(Scatter::grass(0).with_size(0.4))
///     .with_scatter(Scatter::stones(1));
/// material.validate()?;
/// # Ok::<(), trodden::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scatter {
    /// What is copied.
    pub kind: ScatterKind,
    /// An index into [`Material::all_layers`](crate::Material::all_layers): the painted layers, then
    /// the overlays.
    pub layer: usize,
    /// Copies per square metre near the camera: 0 to 4000. By default 900 blades, 6 stones or 0.3
    /// models.
    pub density: f32,
    /// Metres, 0.001 to 100: the height of grass or the width of the largest stones, both 0.22 by
    /// default, or the height of a model, by default its own.
    pub size: f32,
    /// Multiplies the colour. Linear RGB, each from 0 to 4; white by default.
    pub tint: Vec3,
    /// From 0 (rigid) to 1 (bends in the wind, and is pressed flat by tracks). By default 1 for grass,
    /// and else 0.
    pub sway: f32,
    /// Metres from the camera within which it is drawn: 1 to 500. By default 40 for grass, 50 for
    /// stones and 80 for a model.
    pub range: f32,
    /// Multiplies the density on a terrain, from 0 to 255.
    pub mask: Option<Grid<u8>>,
}

impl Scatter {
    /// Grass on the layer with that index.
    pub fn grass(layer: usize) -> Self {
        Self {
            kind: ScatterKind::Grass,
            layer,
            density: 900.0,
            size: 0.22,
            tint: Vec3::ONE,
            sway: 1.0,
            range: 40.0,
            mask: None,
        }
    }

    /// Stones on the layer with that index.
    pub fn stones(layer: usize) -> Self {
        Self {
            kind: ScatterKind::Stones,
            layer,
            density: 6.0,
            size: 0.22,
            tint: Vec3::ONE,
            sway: 0.0,
            range: 50.0,
            mask: None,
        }
    }

    /// Copies of a model on the layer with that index.
    pub fn model(model: Model, layer: usize) -> Self {
        Self {
            size: model.height(),
            kind: ScatterKind::Model(model),
            layer,
            density: 0.3,
            tint: Vec3::ONE,
            sway: 0.0,
            range: 80.0,
            mask: None,
        }
    }

    /// Sets [`density`](Self::density).
    pub fn with_density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// Sets [`size`](Self::size).
    pub fn with_size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    /// Sets [`tint`](Self::tint).
    pub fn with_tint(self, tint: Vec3) -> Self {
        Self { tint, ..self }
    }

    /// Sets [`sway`](Self::sway).
    pub fn with_sway(self, sway: f32) -> Self {
        Self { sway, ..self }
    }

    /// Sets [`range`](Self::range).
    pub fn with_range(self, range: f32) -> Self {
        Self { range, ..self }
    }

    /// Checks that every setting is within its range. Its material checks the layer.
    pub fn validate(&self) -> Result<(), Error> {
        check_range("density", self.density, 0.0..=4000.0)?;
        check_range("size", self.size, 0.001..=100.0)?;
        for channel in self.tint.to_array() {
            check_range("tint", channel, 0.0..=4.0)?;
        }
        check_range("sway", self.sway, 0.0..=1.0)?;
        check_range("range", self.range, 1.0..=500.0)
    }
}
