//! What the built-in sets are made with. Everything wraps around the tile's borders.
//!
//! A point is `uv`, in tiles: x runs to the last column and y to the last row. Lengths and heights
//! are in metres, and colours are linear.

mod bake;
mod canvas;
mod fracture;
mod random;
mod scalar_map;
mod shapes;

pub use canvas::{Canvas, Texel};
pub use fracture::{Slabs, facets};
pub use random::Random;
pub use scalar_map::ScalarMap;
pub use shapes::{Stone, Strand};

use glam::Vec2;
use rayon::prelude::*;

use crate::blend::sat;

/// Texels along a side. A power of two, so that wrapping is a mask.
pub const SIDE: usize = 1024;

/// Rises smoothly from 0 at `from` to 1 at `to`, which may be the smaller.
pub fn ramp(from: f32, to: f32, x: f32) -> f32 {
    let t = sat((x - from) / (to - from));
    t * t * (3.0 - 2.0 * t)
}

/// The unit vector at an angle in radians, the same on every platform.
pub fn direction(angle: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(angle);
    Vec2::new(cos, sin)
}

/// The whole and fractional parts of `x`. Without SSE4, `f32::floor` is a slow call.
pub fn split(x: f32) -> (i32, f32) {
    let whole = x as i32 - i32::from(x < (x as i32) as f32);
    (whole, x - whole as f32)
}

/// A value for every texel, from its index and `uv`.
pub fn per_texel<T: Send>(value: impl Fn(usize, Vec2) -> T + Sync) -> Vec<T> {
    let uv = |i| Vec2::new((i % SIDE) as f32, (i / SIDE) as f32) / SIDE as f32;
    let indices = (0..SIDE * SIDE).into_par_iter();
    indices.map(|i| value(i, uv(i))).collect()
}

/// The index of the texel in a column and row, which may lie in another tile.
fn index(column: i32, row: i32) -> usize {
    (row as usize % SIDE) * SIDE + column as usize % SIDE
}
