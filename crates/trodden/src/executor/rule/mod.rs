//! The rule, for one cell at a time. Its formulas have twins of the same names in `cpu/lanes.rs`
//! and in WGSL.
//!
//! This is rule 2. Rule 1 is the same code with forms and soils for which the newer terms vanish.
//!
//! The ranges of `Piece`, `Form` and `SoilRule` rule overflow out, so results are the same with and
//! without its checks.

mod press;
mod rim;
mod settle;
mod underside;

pub use press::*;
pub use rim::*;
pub use settle::*;
pub use underside::*;

use super::{Form, LATTICE_SIDE, Lattice, MAX_SOILS, SoilRule};
use crate::TILE_SIDE;

/// The newest rule. It is raised whenever the same stamps would give other cells.
pub const VERSION: u32 = 2;
/// Higher than any cell.
pub const CLEAR: i32 = 1 << 20;
/// The highest offset.
pub const CEILING: i32 = i16::MAX as i32;
/// The strongest trail mark of soil that was moved but not trodden on.
pub const FAINT: i32 = 64;

pub type Soils = [SoilRule; MAX_SOILS];

#[inline(always)]
fn clamp(x: i32, low: i32, high: i32) -> i32 {
    x.max(low).min(high)
}

/// The square root of 0 to 2^30, rounded down. The float only guesses; the result is exact.
#[inline(always)]
pub fn isqrt(x: i32) -> i32 {
    // Adding 2^23 leaves the nearest integer in the low bits.
    let root = ((x as f32).sqrt() + 8_388_608.0).to_bits() as i32 & 0xffff;
    root - i32::from(root * root > x)
}

/// 0 to 4096 and back, every 8192.
#[inline(always)]
fn triangle(phase: i32) -> i32 {
    ((phase & 8191) - 4096).abs()
}

/// The depth at a lattice node.
#[inline(always)]
pub fn node_depth(node: u32) -> i32 {
    (node & 0xffff) as i32
}

/// How far a piece sinks at a lattice node.
#[inline(always)]
pub fn node_sink(form: &Form, soils: &Soils, node: u32) -> i32 {
    let soil = (node >> 16) as usize & 7;
    let sink = (form.sinks[soil / 2] >> (soil % 2 * 16)) as i32 & 0xffff;
    let give = if form.loaded == 1 {
        soils[soil].give
    } else {
        4096
    };
    sink.min((node_depth(node) * give) >> 12)
}

/// Eight times what lies between two nodes, at the centre of a column or a row.
#[inline(always)]
pub fn across_square(from: i32, to: i32, cell: usize) -> i32 {
    8 * from + (to - from) * (cell as i32 % 4 * 2 + 1)
}

/// The values at the corners of a cell's square of the lattice, interpolated at its centre.
#[inline(always)]
pub fn between_nodes([a, b, c, d]: [i32; 4], column: usize, row: usize) -> i32 {
    across_square(
        across_square(a, b, column),
        across_square(c, d, column),
        row,
    ) >> 6
}

/// The corners of a cell's square of the lattice.
#[inline(always)]
pub fn nodes_around(lattice: &Lattice, column: usize, row: usize) -> [u32; 4] {
    let first = row / 4 * LATTICE_SIDE + column / 4;
    let below = first + LATTICE_SIDE;
    [
        lattice[first],
        lattice[first + 1],
        lattice[below],
        lattice[below + 1],
    ]
}

/// The index of the soil in the square that a node is the first corner of.
#[inline(always)]
pub fn square_soil(node: u32) -> usize {
    (node >> 20) as usize & 7
}

/// The depth and the soil under a cell.
pub fn bed_at(lattice: &Lattice, cell: usize) -> (i32, usize) {
    let (column, row) = (cell % TILE_SIDE, cell / TILE_SIDE);
    let nodes = nodes_around(lattice, column, row);
    (
        between_nodes(nodes.map(node_depth), column, row),
        square_soil(nodes[0]),
    )
}

/// One channel of a cell's noise: 0 to 255.
#[inline(always)]
pub fn channel(noise: u32, shift: u32) -> i32 {
    (noise >> shift) as i32 & 255
}
