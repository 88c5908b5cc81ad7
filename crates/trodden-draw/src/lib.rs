//! Prepares Trodden's ground for drawing: which patches to draw, and the bytes that the shaders read.
//!
//! This is the part of `bevy_trodden`'s renderer that needs no engine. It is internal: its API
//! changes with any release.

mod bounds;
mod census;
mod detail;
mod layout;
mod looks;
mod maps;
mod page_store;
mod page_table;
mod pages;
mod selection;
mod sky;
mod square;
mod squares;
mod texels;
mod triangles;

pub use detail::{Detail, MAX_EYES};
pub use layout::{Layout, NewPatch, PatchChanges};
pub use looks::LookStack;
pub use maps::{HeightMaps, PaintMaps, TexelWrite, Tiling, edited_part};
pub use pages::TrackPages;
pub use sky::Daylight;
pub use texels::Texels;
