//! Lets soil flow between neighbours, a row of 32 cells at a time in lanes of 16 bits.
//!
//! Nothing can flow between two cells where nothing flowed before, unless one of them has changed.
//! So only the rows next to restless ones are computed, and the result is still exact.

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch, i16x32, mask16x32, prelude::*, u16x32};
use rayon::prelude::*;

use super::lanes::{self, Lanes};
use super::{LEAST_TILES, Work};
use crate::TILE_SIDE;
use crate::bits::Bits;
use crate::executor::rule::{self, EXCHANGES, Soils};
use crate::executor::{Job, LATTICE_SIDE, Lattice, Settling, Slot, SoilRule};

#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
struct Rows([[u16; TILE_SIDE]; TILE_SIDE]);

/// The low halves of a tile's grains, which exchanges change.
#[derive(Clone, Copy, Zeroable)]
struct Levels {
    /// Offsets plus 32768. A wall is higher than anything.
    rows: Rows,
    /// A bit for each row in which soil has flowed, or may.
    restless_rows: u32,
    /// The rows that differ from the other buffer's, and those that any exchange has changed.
    written_rows: u32,
    moved_rows: u32,
}

/// The high halves, which they do not.
#[derive(Clone, Copy, Zeroable)]
struct Bed {
    rows: Rows,
    /// A bit for each soil.
    soils: u8,
}

const WALL_LEVELS: Levels = Levels {
    rows: Rows([[u16::MAX; _]; _]),
    restless_rows: 0,
    written_rows: 0,
    moved_rows: 0,
};
const WALL_BED: Bed = Bed {
    rows: Rows([[0; _]; _]),
    soils: 0,
};

/// Kept from job to job for their allocations.
#[derive(Default)]
pub struct Grains {
    levels: [Vec<Levels>; 2],
    beds: Vec<Bed>,
}

impl Grains {
    pub fn settle(&mut self, job: &Job, slots: &[Slot], works: &mut [Work]) {
        let is_restless = |&tile: &u32| {
            works
                .get(tile as usize)
                .is_some_and(|work| work.restless_rows != 0)
        };
        let mut active: Vec<Settling> = job
            .settling
            .iter()
            .filter(|s| s.around.iter().any(is_restless))
            .copied()
            .collect();
        if active.is_empty() {
            return;
        }
        let tiles: Vec<usize> = active.iter().map(Settling::tile).collect();
        // The others are walls, since nothing flows across the borders with them.
        let mut places = vec![Settling::WALL; works.len()];
        (tiles.iter().zip(0..)).for_each(|(&tile, place)| places[tile] = place);
        for settling in &mut active {
            settling.around = settling
                .around
                .map(|tile| places.get(tile as usize).copied().unwrap_or(Settling::WALL));
        }

        let (level, [before, after], beds) = (Level::new(), &mut self.levels, &mut self.beds);
        before.resize(active.len(), WALL_LEVELS);
        after.resize(active.len(), WALL_LEVELS);
        beds.resize(active.len(), WALL_BED);
        let grains = before.par_iter_mut().zip(&mut *beds).zip(&tiles);
        grains
            .with_min_len(2 * LEAST_TILES)
            .for_each(|((levels, bed), &tile)| {
                let lattice = &slots[job.tiles[tile].slot as usize].lattice;
                dispatch!(level, simd => fill(simd, levels, bed, &works[tile], lattice));
            });
        for _ in 0..EXCHANGES {
            let grains = after.par_iter_mut().zip(&active);
            grains
                .with_min_len(2 * LEAST_TILES)
                .for_each(|(levels, settling)| {
                    let around = Around {
                        levels: settling
                            .around
                            .map(|at| before.get(at as usize).unwrap_or(&WALL_LEVELS)),
                        beds: settling
                            .around
                            .map(|at| beds.get(at as usize).unwrap_or(&WALL_BED)),
                    };
                    dispatch!(level, simd => around.exchange(simd, &job.soils, levels));
                });
            std::mem::swap(before, after);
        }
        (works
            .par_iter_mut()
            .zip(places)
            .with_min_len(4 * LEAST_TILES))
        .for_each(|(work, place)| {
            if let Some(levels) = before.get(place as usize) {
                dispatch!(level, simd => store(simd, levels, &beds[place as usize], work));
            }
        });
    }
}

#[inline(always)]
fn fill<S: Simd>(simd: S, levels: &mut Levels, bed: &mut Bed, work: &Work, lattice: &Lattice) {
    let cells: &[[[i32; 16]; 2]] = bytemuck::cast_slice(&work.cells);
    let nodes = lattice.as_chunks::<LATTICE_SIDE>().0;
    let mut below = depths(simd, &nodes[0]);
    bed.soils = 0;
    for band in 0..LATTICE_SIDE - 1 {
        let above = std::mem::replace(&mut below, depths(simd, &nodes[band + 1]));
        let mut soils = [[0; 4]; 8];
        for (four, &node) in soils.iter_mut().zip(&nodes[band]) {
            *four = [(8 | rule::square_soil(node) as i16) << 12; 4];
            bed.soils |= 1 << rule::square_soil(node);
        }
        let soils = i16x32::from_slice(simd, soils.as_flattened());
        for (row, &[west, east]) in (4 * band..).zip(&cells[4 * band..][..4]) {
            let down = row as i32 % 4 * 2 + 1;
            let left = (above[0] * 8 + (below[0] - above[0]) * down) >> 6;
            let depth = left.relaxed_narrow((above[1] * 8 + (below[1] - above[1]) * down) >> 6);
            let offset = Lanes::simd_from(simd, west).narrow(east.simd_into(simd));
            let is_wall = depth.simd_eq(0) | mask16x32::from_bitmask(simd, work.held[row].into());
            let level = is_wall.select(i16x32::splat(simd, -1), offset ^ i16::MIN);
            let ground = is_wall.select(i16x32::splat(simd, 0), (depth >> 3) | soils);
            (levels.rows.0[row], bed.rows.0[row]) =
                (level.cast_unsigned().into(), ground.cast_unsigned().into());
        }
    }
    (levels.restless_rows, levels.written_rows, levels.moved_rows) = (work.restless_rows, !0, 0);
}

/// Eight times the depth along a row of nodes, at each column of cells.
#[inline(always)]
fn depths<S: Simd>(simd: S, nodes: &[u32; LATTICE_SIDE]) -> [Lanes<S>; 2] {
    let mut fours = [[0; 4]; LATTICE_SIDE];
    for (four, &node) in fours.iter_mut().zip(nodes) {
        *four = [rule::node_depth(node); 4];
    }
    let across = Lanes::simd_from(simd, [1, 3, 5, 7, 1, 3, 5, 7, 1, 3, 5, 7, 1, 3, 5, 7]);
    let mut halves = [across; 2];
    for (half, first) in halves.iter_mut().zip([0, 4]) {
        let from = Lanes::from_slice(simd, fours[first..][..4].as_flattened());
        let to = Lanes::from_slice(simd, fours[first + 1..][..4].as_flattened());
        *half = from * 8 + (to - from) * across;
    }
    halves
}

#[inline(always)]
fn store<S: Simd>(simd: S, levels: &Levels, bed: &Bed, work: &mut Work) {
    work.restless_rows = levels.restless_rows;
    work.has_changed |= levels.moved_rows != 0;
    let cells: &mut [[[i32; 16]; 2]] = bytemuck::cast_slice_mut(&mut work.cells);
    for row in Bits(levels.moved_rows.into()) {
        let offsets = (u16x32::simd_from(simd, levels.rows.0[row]) ^ 0x8000)
            .cast_signed()
            .widen();
        let beds = u16x32::simd_from(simd, bed.rows.0[row])
            .cast_signed()
            .widen();
        for (half, (offset, bed)) in cells[row]
            .iter_mut()
            .zip([(offsets.0, beds.0), (offsets.1, beds.1)])
        {
            let before = Lanes::simd_from(simd, *half);
            *half = bed
                .simd_eq(0)
                .select(before, lanes::moved(before, offset))
                .into();
        }
    }
}

/// The 3 x 3 tiles centred on one.
struct Around<'a> {
    levels: [&'a Levels; 9],
    beds: [&'a Bed; 9],
}

/// A row of cells: their left neighbours, themselves, and their right neighbours.
type Shifted<S> = [u16x32<S>; 3];

#[inline(always)]
fn shifted<S: Simd>(simd: S, tiles: [&Rows; 3], row: usize) -> Shifted<S> {
    let left = u16x32::simd_from(simd, tiles[0].0[row]);
    let own = u16x32::simd_from(simd, tiles[1].0[row]);
    [left.slide::<31>(own), own, own.slide::<1>(tiles[2].0[row])]
}

impl Around<'_> {
    /// The levels of a row, and what they can spare of a soil. Rows count from the top tiles' first.
    #[inline(always)]
    fn row<S: Simd>(&self, simd: S, soil: usize, row: usize) -> (Shifted<S>, Shifted<S>) {
        let first = row / TILE_SIDE * 3;
        let (l, b) = (&self.levels[first..][..3], &self.beds[first..][..3]);
        let levels = shifted(simd, [&l[0].rows, &l[1].rows, &l[2].rows], row % TILE_SIDE);
        let mut spares = shifted(simd, [&b[0].rows, &b[1].rows, &b[2].rows], row % TILE_SIDE);
        for (bed, level) in spares.iter_mut().zip(levels) {
            let spare = ((level >> 3) + (*bed & 0xfff)).saturating_sub(4096);
            *bed = (*bed >> 12)
                .simd_eq(8 | soil as u16)
                .select(spare, u16x32::splat(simd, 0));
        }
        (levels, spares)
    }

    #[inline(always)]
    fn exchange<S: Simd>(&self, simd: S, soils: &Soils, out: &mut Levels) {
        let own = self.levels[4];
        for row in Bits(own.written_rows.into()) {
            out.rows.0[row] = own.rows.0[row];
        }
        let (mut bands, mut present, mut restless) = ([0; 3], 0, 0);
        for tile in 0..9 {
            bands[tile / 3] |= self.levels[tile].restless_rows;
            present |= self.beds[tile].soils;
        }
        let rows = bands[0] >> 31 | bands[1] << 1 | bands[1] | bands[1] >> 1 | bands[2] << 31;
        // What flows follows the soil that it leaves, so each soil takes a turn.
        for soil in Bits(present.into()).filter(|&soil| soils[soil].rate > 0) {
            let mut rest = u64::from(rows);
            while rest != 0 {
                let first = rest.trailing_zeros() as usize;
                let end = first + (rest >> first).trailing_ones() as usize;
                rest &= !0 << end;
                let mut above = self.row(simd, soil, TILE_SIDE + first - 1);
                let mut middle = self.row(simd, soil, TILE_SIDE + first);
                for row in first..end {
                    let below = self.row(simd, soil, TILE_SIDE + row + 1);
                    let has_flowed = flow_row(
                        simd,
                        &soils[soil],
                        [above, middle, below],
                        &mut out.rows.0[row],
                    );
                    restless |= u32::from(has_flowed) << row;
                    (above, middle) = (middle, below);
                }
            }
        }
        (out.restless_rows, out.written_rows) = (restless, restless);
        out.moved_rows = own.moved_rows | restless;
    }
}

/// Adds what the middle row gains to `out`, and returns whether anything flowed.
#[inline(always)]
fn flow_row<S: Simd>(
    simd: S,
    soil: &SoilRule,
    rows: [(Shifted<S>, Shifted<S>); 3],
    out: &mut [u16; TILE_SIDE],
) -> bool {
    let (own, own_spare, rate) = (rows[1].0[1], rows[1].1[1], soil.rate as u16);
    let (mut level, mut any) = (u16x32::simd_from(simd, *out), u16x32::splat(simd, 0));
    let [side, corner] = [
        soil.talus[0].min(0xffff) as u16,
        soil.talus[1].min(0xffff) as u16,
    ];
    macro_rules! exchange_with {
        ($(($row:literal, $column:literal, $talus:ident))*) => {$(
            let (other, spare) = (rows[$row].0[$column], rows[$row].1[$column]);
            let excess = (own.max(other) - own.min(other)).saturating_sub($talus);
            // `rule::flow` in two halves, which both fit in 16 bits.
            let wanted = ((excess >> 8) * rate + (((excess & 255) * rate + 255) >> 8) + 7) >> 3;
            let is_inward = other.simd_gt(own);
            let flow = wanted.min(is_inward.select(spare, own_spare));
            level = is_inward.select(level + flow, level - flow);
            any |= flow;
        )*};
    }
    exchange_with!((1, 0, side)(1, 2, side)(0, 1, side)(2, 1, side));
    exchange_with!((0, 0, corner)(0, 2, corner)(2, 0, corner)(2, 2, corner));
    *out = level.into();
    any.simd_ne(0).any_true()
}
