//! Cells in runs of eight, which is the unit that kernels work in.

use std::ops::Range;

use crate::TILE_SIDE;
use crate::cell::TILE_AREA;
use crate::executor::rule;
use crate::executor::{JobTile, LATTICE_SIDE, Lattice, Piece};

pub const RUN: usize = 8;
const RUNS_IN_A_ROW: usize = TILE_SIDE / RUN;

/// A number for each cell of a tile.
pub type Plane<T = i32> = [T; TILE_AREA];

/// The runs of a tile that a piece reaches.
pub struct Span {
    pub rows: Range<usize>,
    runs: Range<usize>,
}

impl Span {
    #[inline(always)]
    pub fn new(piece: &Piece, tile: &JobTile) -> Self {
        let [columns, rows] = piece.span(tile);
        Self {
            rows: rows[0]..rows[1] + 1,
            runs: columns[0] / RUN..columns[1] / RUN + 1,
        }
    }

    #[inline(always)]
    pub fn cells(&self) -> usize {
        (self.rows.len() * self.runs.len() * RUN).min(TILE_AREA)
    }

    /// Visits each run with its index in the span, and its index in the tile.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, usize)) {
        let mut index = 0;
        for row in self.rows.clone() {
            for run in self.runs.clone() {
                visit(index, row * RUNS_IN_A_ROW + run);
                index += 1;
            }
        }
    }
}

#[inline(always)]
pub fn run<T>(cells: &[T], index: usize) -> &[T; RUN] {
    &cells.as_chunks().0[index]
}

#[inline(always)]
pub fn run_mut<T>(cells: &mut [T], index: usize) -> &mut [T; RUN] {
    &mut cells.as_chunks_mut().0[index]
}

/// A bit for each of some rows.
pub fn bits_of(rows: &Range<usize>) -> u32 {
    ((1u64 << rows.end) - (1u64 << rows.start)) as u32
}

/// From the first to the last row that has a bit.
#[inline(always)]
pub fn rows_of(bits: u32) -> Range<usize> {
    let end = TILE_SIDE - bits.leading_zeros() as usize;
    (bits.trailing_zeros() as usize).min(end)..end
}

#[inline(always)]
pub fn cells_of(rows: Range<usize>) -> Range<usize> {
    rows.start.min(TILE_SIDE) * TILE_SIDE..rows.end.min(TILE_SIDE) * TILE_SIDE
}

/// Interpolates what `read` gives at each node over some rows of cells.
#[inline(always)]
pub fn interpolate(
    lattice: &Lattice,
    rows: Range<usize>,
    read: impl Fn(u32) -> i32,
    out: &mut Plane,
) {
    let nodes = lattice.as_chunks::<LATTICE_SIDE>().0;
    let across = |band: usize| -> [i32; TILE_SIDE] {
        let values = nodes[band].map(&read);
        std::array::from_fn(|i| rule::across_square(values[i / 4], values[i / 4 + 1], i))
    };
    let mut band = rows.start / 4;
    let (mut above, mut below) = (across(band), across(band + 1));
    for row in rows {
        if row / 4 > band {
            band += 1;
            (above, below) = (below, across(band + 1));
        }
        let out = &mut out.as_chunks_mut::<TILE_SIDE>().0[row];
        for column in 0..TILE_SIDE {
            out[column] = rule::across_square(above[column], below[column], row) >> 6;
        }
    }
}

/// Gives each cell of some rows what `read` says of the soil under it.
#[inline(always)]
pub fn by_soil(
    lattice: &Lattice,
    rows: Range<usize>,
    read: impl Fn(usize) -> i32,
    out: &mut Plane,
) {
    for band in rows.start / 4..rows.end.div_ceil(4) {
        let squares: [i32; 8] =
            std::array::from_fn(|i| read(rule::square_soil(lattice[band * LATTICE_SIDE + i])));
        out.as_chunks_mut::<TILE_SIDE>().0[4 * band..][..4]
            .fill(std::array::from_fn(|i| squares[i / 4]));
    }
}
