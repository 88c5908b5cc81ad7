//! Other ways to make tracks, and the least that any way must do.
//!
//! None of them knows soils, conserves volume or remembers ground beyond its edge.

mod brush;
mod compute;
mod floor;
mod full_texture;
mod window;

pub use compute::{Kernel, buffer, download, submit, wait};
pub use floor::Floor;
pub use full_texture::FullTexture;
pub use window::{CpuWindow, GpuWindow};
