use bevy::prelude::*;
use trodden_draw::DebugView;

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

impl GroundView {
    pub(super) fn debug_view(self) -> Option<DebugView> {
        match self {
            Self::Shaded => None,
            Self::Albedo => Some(DebugView::Albedo),
            Self::Normals => Some(DebugView::Normals),
            Self::Tracks => Some(DebugView::Tracks),
            Self::Lod => Some(DebugView::Lod),
            Self::Weights => Some(DebugView::Weights),
            Self::Wireframe => Some(DebugView::Wireframe),
        }
    }
}
