use std::path::Path;

use trodden::{Layer, Material};

use crate::Error;

/// A layer or an overlay, by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Slot {
    /// Among the painted layers.
    Layer(usize),
    /// Among the overlays.
    Overlay(usize),
}

impl Slot {
    /// Its index among its own kind.
    pub fn index(self) -> usize {
        let (Self::Layer(index) | Self::Overlay(index)) = self;
        index
    }

    /// The layer of a material that it names.
    pub fn layer_mut(self, material: &mut Material) -> Result<&mut Layer, Error> {
        let layer = match self {
            Self::Layer(index) => material.layers.get_mut(index),
            Self::Overlay(index) => material.overlays.get_mut(index).map(|it| &mut it.layer),
        };
        let cause = || format!("it has no layer or overlay number {}", self.index() + 1);
        layer.ok_or_else(|| Error::file(Path::new("scene"), cause()))
    }
}
