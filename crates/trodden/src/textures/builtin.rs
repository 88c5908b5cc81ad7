use std::sync::OnceLock;

use crate::{Grid, TextureSet};

/// A texture set that the crate generates, so that ground needs no files.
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
            _ => 2.0,
        }
    }

    pub(super) fn set(self) -> &'static TextureSet {
        static SETS: [OnceLock<TextureSet>; Builtin::ALL.len()] =
            [const { OnceLock::new() }; Builtin::ALL.len()];
        SETS[self as usize].get_or_init(|| {
            let color = match self {
                Self::Grass => [80, 110, 40, 128],
                Self::Rock => [120, 115, 110, 128],
                Self::Sand => [205, 175, 125, 128],
                Self::Dirt => [120, 95, 70, 128],
                Self::Mud => [80, 60, 42, 128],
                Self::Snow => [240, 243, 248, 128],
            };
            TextureSet::new(Grid::uniform(color), Grid::uniform([128, 128, 200, 255]))
                .expect("the maps are of one size")
        })
    }
}
