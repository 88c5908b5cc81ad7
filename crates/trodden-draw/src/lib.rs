//! Prepares Trodden's ground for drawing: which patches to draw, and the bytes that the shaders read.
//!
//! This is the part of `bevy_trodden`'s renderer that needs no engine. It is internal: its API
//! changes with any release.

mod bounds;
mod detail;
mod looks;
mod maps;
mod sky;
mod squares;
mod texels;

pub use detail::{Detail, MAX_EYES};
pub use looks::LookStack;
pub use maps::{HeightMaps, PaintMaps, Tiling};
pub use sky::Daylight;
pub use squares::{Square, SquareData, Squares};
pub use texels::Texels;
