//! The list of tools.

use bevy_egui::egui::Key;
use egui_phosphor::regular as icon;

/// What a tool works on.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    Sculpt,
    Paint,
    Tracks,
    Place,
}

pub struct About {
    pub group: Group,
    pub name: &'static str,
    pub icon: &'static str,
    pub key: Key,
    /// Of its brush at first, in metres.
    pub radius: f32,
    pub help: &'static str,
}

macro_rules! kinds {
    ($($group:ident { $(
        #[doc = $help:literal]
        $kind:ident: $name:literal, $icon:ident, $key:ident, $radius:literal;
    )* })*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub enum Kind {
            $($($kind,)*)*
        }

        impl Kind {
            pub const ALL: &[Self] = &[$($(Self::$kind,)*)*];

            pub fn about(self) -> About {
                match self {$($(
                    Self::$kind => About {
                        group: Group::$group,
                        name: $name,
                        icon: icon::$icon,
                        key: Key::$key,
                        radius: $radius,
                        help: $help.trim_ascii(),
                    },
                )*)*}
            }
        }
    };
}

kinds! {
    Sculpt {
        /// Raises the terrain. Ctrl lowers it.
        Raise: "Raise", ARROW_FAT_LINES_UP, Num6, 4.0;
        /// Smooths the terrain.
        Smooth: "Smooth", WAVE_SINE, Num7, 4.0;
        /// Levels the terrain to the height at which the stroke begins.
        Flatten: "Flatten", ARROWS_IN_LINE_VERTICAL, Num8, 4.0;
        /// Brings the terrain to a height. Ctrl-click picks that from the ground.
        SetHeight: "Set height", RULER, L, 4.0;
        /// Drag from one end to the other for an even slope.
        Ramp: "Ramp", TREND_UP, I, 2.0;
        /// A click raises the brush's shape to a set height. Ctrl digs it.
        Stamp: "Stamp", STAMP, P, 8.0;
        /// Roughens the terrain.
        Noise: "Noise", WAVEFORM, N, 6.0;
        /// Turns slopes into steps.
        Terrace: "Terrace", STAIRS, T, 6.0;
        /// Takes the terrain away, as for a cave's mouth. Ctrl mends.
        CutHole: "Cut hole", CIRCLE_DASHED, H, 1.0;
        /// Brings the terrain back. Ctrl cuts.
        MendHole: "Mend hole", BANDAIDS, J, 1.0;
    }
    Paint {
        /// Paints the selected layer, on the terrain or a mesh. Ctrl erases it.
        Paint: "Paint", PAINT_BRUSH, Num3, 1.0;
        /// Softens the borders between layers.
        Blur: "Blur paint", DROP_HALF, Num4, 1.0;
        /// Erases all hand paint, so that the layers' rules show again.
        ErasePaint: "Back to rules", MAGIC_WAND, X, 2.0;
        /// Lays on the selected overlay, such as snow. Ctrl brushes it off.
        Cover: "Cover", SNOWFLAKE, Num5, 1.0;
        /// Paints the selected scatter, which grows only where its layer shows. Ctrl thins it out.
        Plant: "Scatter", PLANT, G, 2.0;
    }
    Tracks {
        /// Click or drag to dent soft ground. Ctrl erases.
        Press: "Press", FOOTPRINTS, Num1, 0.15;
        /// Removes tracks.
        EraseTracks: "Erase tracks", ERASER, Num2, 0.5;
        /// Digs soft ground away. Each stroke goes deeper. Ctrl heaps.
        Scoop: "Scoop", SHOVEL, Num9, 0.4;
        /// Pours on more of the soil while it is held. Ctrl scoops.
        Heap: "Heap", TRIANGLE, Num0, 0.4;
        /// A click makes a crater, and throws its soil around it.
        Blast: "Blast", BOMB, B, 0.4;
        /// Melts snow, and leaves other soils alone.
        Melt: "Melt", FIRE, M, 0.4;
    }
    Place {
        /// Click a mesh to select it. Drag it over the ground, or by its gizmo.
        Select: "Move meshes", CURSOR, V, 1.0;
        /// Click to add points, and drag to move them. Ctrl-click removes one. Esc ends the road.
        Road: "Road", ROAD_HORIZON, R, 1.0;
    }
}

impl Kind {
    /// Whether it presses a contact into soft ground.
    pub fn makes_tracks(self) -> bool {
        self.about().group == Group::Tracks && self != Self::EraseTracks
    }

    pub fn edits_holes(self) -> bool {
        matches!(self, Self::CutHole | Self::MendHole)
    }

    /// Whether it reaches through meshes.
    pub fn needs_terrain(self) -> bool {
        self.about().group == Group::Sculpt || matches!(self, Self::Plant | Self::Road)
    }
}
