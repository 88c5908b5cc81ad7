//! What the maps of a texture set mean.

/// What a map is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Color,
    Normal,
    Height,
    Roughness,
    Occlusion,
}

impl Role {
    pub const ALL: [Self; 5] = [
        Self::Color,
        Self::Normal,
        Self::Height,
        Self::Roughness,
        Self::Occlusion,
    ];

    /// The scene key that names the map.
    pub fn key(self) -> &'static str {
        ["color", "normal", "height", "roughness", "occlusion"][self as usize]
    }
}

/// Whether a normal map's green points to its first row, or to its last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NormalConvention {
    OpenGl,
    DirectX,
}
