//! The generated sets, one a file.

mod dirt;
mod grass;
mod mud;
mod rock;
mod sand;
mod snow;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use crate::TextureSet;

/// A texture set that the crate generates, so that ground needs no files.
///
/// Each is 1024 x 1024 texels, tiles without a seam and has a mean height near 0.5.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Builtin {
    /// A meadow.
    Grass,
    /// Cracked stone.
    Rock,
    /// Rippled sand.
    Sand,
    /// Dry earth with pebbles.
    Dirt,
    /// Wet earth.
    Mud,
    /// Wind-shaped snow.
    Snow,
}

impl Builtin {
    /// Every built-in set.
    pub const ALL: &[Self] = &[
        Self::Grass,
        Self::Rock,
        Self::Sand,
        Self::Dirt,
        Self::Mud,
        Self::Snow,
    ];

    /// The name that scene files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Grass => "grass",
            Self::Rock => "rock",
            Self::Sand => "sand",
            Self::Dirt => "dirt",
            Self::Mud => "mud",
            Self::Snow => "snow",
        }
    }

    /// The set of that name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|set| set.name() == name)
    }

    /// The side of the square that the set depicts, in metres.
    pub fn tile_size(self) -> f32 {
        match self {
            Self::Rock => 4.0,
            Self::Snow => 3.0,
            _ => 2.0,
        }
    }

    pub(super) fn set(self) -> &'static TextureSet {
        static SETS: [OnceLock<TextureSet>; Builtin::ALL.len()] =
            [const { OnceLock::new() }; Builtin::ALL.len()];
        let slot = &SETS[self as usize];
        slot.get().unwrap_or_else(|| {
            // Not under the lock: a rayon thread that waits runs other jobs, and one that asked
            // for the same set would deadlock.
            let set = self.generate();
            slot.get_or_init(|| set)
        })
    }

    fn generate(self) -> TextureSet {
        let surface = match self {
            Self::Grass => grass::surface,
            Self::Rock => rock::surface,
            Self::Sand => sand::surface,
            Self::Dirt => dirt::surface,
            Self::Mud => mud::surface,
            Self::Snow => snow::surface,
        };
        // Sand lies level among stones, so its ripples must not compete with them in a blend.
        surface(self.tile_size()).bake(if self == Self::Sand { 0.3 } else { 1.0 })
    }
}
