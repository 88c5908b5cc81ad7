use bevy::prelude::*;

/// Leaves layers out of the picture of all ground, for an editor. Soil, tracks and queries stay as
/// they are.
///
/// Its indices are those of [`Material::all_layers`](trodden::Material::all_layers).
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default)]
#[non_exhaustive]
pub struct LayerFilter {
    /// An overlay among these is not drawn. A painted layer looks like the first that is not hidden.
    pub hidden: Vec<usize>,
    /// Shows where this one lies: other overlays are not drawn, and other painted layers are dark.
    pub solo: Option<usize>,
}

impl From<&LayerFilter> for trodden_draw::LayerFilter {
    fn from(filter: &LayerFilter) -> Self {
        let bits = filter.hidden.iter().filter(|&&index| index < 64);
        Self {
            hidden: bits.fold(0, |all, index| all | 1 << index),
            solo: filter.solo,
        }
    }
}
