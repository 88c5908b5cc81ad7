//! Cells in blocks of 4 x 4. A block fills a vector, and is one square of the lattice.

use bytemuck::Pod;
use fearless_simd::{i32x16, mask32x16, prelude::*};

use super::lanes::{self, Lanes};
use crate::executor::{Form, Job, JobTile, LATTICE_SIDE, Lattice, Piece, SoilRule, rule};
use crate::{Cell, TILE_SIDE};

/// In a tile, row after row.
const BLOCKS: usize = 64;

/// A number for each cell of a tile, by block.
pub type Plane = [[i32; 16]; BLOCKS];

/// The column and the row of each lane.
const COLUMNS: [i32; 16] = [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3];
const ROWS: [i32; 16] = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3];

/// The bed and the noise under a tile.
#[derive(Clone, Copy)]
pub struct TileBed<'a, S> {
    pub simd: S,
    pub job: &'a Job,
    pub tile: &'a JobTile,
    lattice: &'a Lattice,
    noise: &'a [u32],
    /// Whether the bed is the same all over, as it is on most tiles.
    is_even: bool,
}

impl<'a, S: Simd> TileBed<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, job: &'a Job, tile: &'a JobTile, lattice: &'a Lattice) -> Self {
        let noise = job.noise.of(tile);
        let is_even = lattice
            .iter()
            .fold(0, |bits, node| bits | (node ^ lattice[0]))
            << 12
            == 0;
        Self {
            simd,
            job,
            tile,
            lattice,
            noise,
            is_even,
        }
    }

    #[inline(always)]
    pub fn lanes(self, plane: &Plane, block: usize) -> Lanes<S> {
        Lanes::simd_from(self.simd, plane[block])
    }

    /// The x and z of a block's cells from a piece's origin, and which of them it reaches.
    #[inline(always)]
    pub fn cells(self, piece: &Piece, block: usize) -> ([Lanes<S>; 2], mask32x16<S>) {
        let [x, z] = from_origin(self.simd, piece, self.tile, block);
        (
            [x, z],
            x.abs().simd_le(piece.reach[0]) & z.abs().simd_le(piece.reach[1]),
        )
    }

    #[inline(always)]
    pub fn sink(self, form: &Form, block: usize) -> Lanes<S> {
        let sink = |node| rule::node_sink(form, &self.job.soils, node);
        interpolate(self.simd, nodes(self.lattice, block), sink)
    }

    /// How far a form sinks in a block, and how far down the packed floor is.
    #[inline(always)]
    pub fn reach(self, form: &Form, block: usize) -> [Lanes<S>; 2] {
        let (depth, soil) = self.bed(block);
        [self.sink(form, block), lanes::floor(depth, soil)]
    }

    /// The sinkage and the floor of every block, if the bed is even.
    #[inline(always)]
    pub fn even_reach(self, form: &Form) -> Option<[Lanes<S>; 2]> {
        if self.is_even {
            Some(self.reach(form, 0))
        } else {
            None
        }
    }

    /// The depth and the soil under a block.
    #[inline(always)]
    pub fn bed(self, block: usize) -> (Lanes<S>, &'a SoilRule) {
        let depth = match self.is_even {
            true => Lanes::splat(self.simd, rule::node_depth(self.lattice[0])),
            false => interpolate(self.simd, nodes(self.lattice, block), rule::node_depth),
        };
        (depth, self.soil(block))
    }

    #[inline(always)]
    pub fn soil(self, block: usize) -> &'a SoilRule {
        &self.job.soils[rule::square_soil(self.lattice[block / 8 * LATTICE_SIDE + block % 8])]
    }

    #[inline(always)]
    pub fn noise(self, block: usize) -> Lanes<S> {
        load(self.simd, self.noise, block)
    }
}

/// The blocks where a piece may hold cells down, and those where it may do anything.
#[inline(always)]
pub fn reached<S: Simd>(simd: S, piece: &Piece, form: &Form, tile: &JobTile) -> [u64; 2] {
    let [cos, sin] = piece.axis;
    // From a block's centre to its farthest cell, along either axis.
    let radius = 3 * (cos.abs() + sin.abs()) / 2 + 1;
    let x = i32x16::simd_from(
        simd,
        [0, 4, 8, 12, 16, 20, 24, 28, 0, 4, 8, 12, 16, 20, 24, 28],
    );
    let z = i32x16::simd_from(simd, [0, 0, 0, 0, 0, 0, 0, 0, 4, 4, 4, 4, 4, 4, 4, 4]);
    let (x, z) = (
        x + (tile.corner[0] - piece.origin[0]),
        z + (tile.corner[1] - piece.origin[1]),
    );
    let mut u = x * cos + z * sin + (piece.start[0] + 3 * (cos + sin) / 2);
    let mut v = z * cos - x * sin + (piece.start[1] + 3 * (cos - sin) / 2);
    let (mut body, mut all) = (0, 0);
    for part in 0..4 {
        let past_u = ((u.abs() - radius) >> form.shift) - (piece.slide[0] + form.bounds[0]);
        let past_v = ((v.abs() - radius) >> form.shift) - (piece.slide[1] + form.bounds[1]);
        let past = past_u.max(past_v);
        body |= past.simd_lt(0).to_bitmask() << (16 * part);
        all |= past
            .simd_lt((form.rim_width - form.inset).max(0))
            .to_bitmask()
            << (16 * part);
        (u, v) = (u + 8 * sin, v + 8 * cos);
    }
    [body, all]
}

/// The x and z of a block's cells from a piece's origin.
#[inline(always)]
fn from_origin<S: Simd>(simd: S, piece: &Piece, tile: &JobTile, block: usize) -> [Lanes<S>; 2] {
    let x = tile.corner[0] - piece.origin[0] + 4 * (block % 8) as i32;
    let z = tile.corner[1] - piece.origin[1] + 4 * (block / 8) as i32;
    [
        Lanes::simd_from(simd, COLUMNS) + x,
        Lanes::simd_from(simd, ROWS) + z,
    ]
}

/// The nodes at a block's corners.
#[inline(always)]
fn nodes(lattice: &Lattice, block: usize) -> [u32; 4] {
    let first = block / 8 * LATTICE_SIDE + block % 8;
    let below = first + LATTICE_SIDE;
    [
        lattice[first],
        lattice[first + 1],
        lattice[below],
        lattice[below + 1],
    ]
}

/// What `read` gives at a block's corners, interpolated at its cells.
#[inline(always)]
fn interpolate<S: Simd>(simd: S, [a, b, c, d]: [u32; 4], read: impl Fn(u32) -> i32) -> Lanes<S> {
    // Only the depth and the soil of a node are read.
    if ((a ^ b) | (a ^ c) | (a ^ d)) << 12 == 0 {
        return Lanes::splat(simd, read(a));
    }
    let (a, b, c, d) = (read(a), read(b), read(c), read(d));
    let across = Lanes::simd_from(simd, COLUMNS) * 2 + 1;
    let down = Lanes::simd_from(simd, ROWS) * 2 + 1;
    let (above, below) = (across * (b - a) + 8 * a, across * (d - c) + 8 * c);
    (above * 8 + (below - above) * down) >> 6
}

/// The index of a block's first row of cells, counted in fours. The others follow at steps of 8.
#[inline(always)]
fn first_four(block: usize) -> usize {
    block / 8 * TILE_SIDE + block % 8
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, cells: &[impl Pod], block: usize) -> Lanes<S> {
    let fours: &[[i32; 4]] = &bytemuck::cast_slice(cells)[first_four(block)..][..25];
    let top = fearless_simd::i32x4::simd_from(simd, fours[0]).combine(fours[8]);
    top.combine(fearless_simd::i32x4::simd_from(simd, fours[16]).combine(fours[24]))
}

#[inline(always)]
pub fn store<S: Simd>(cells: &mut [Cell], block: usize, lanes: Lanes<S>) {
    let fours: &mut [[i32; 4]] = &mut bytemuck::cast_slice_mut(cells)[first_four(block)..][..25];
    [fours[0], fours[8], fours[16], fours[24]] = bytemuck::cast(lanes.to_array());
}
