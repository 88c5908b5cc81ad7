//! Lets soil flow between neighbours, a row of 32 cells at a time in lanes of 16 bits.
//!
//! Nothing can flow between two cells where nothing flowed before, unless one of them has changed.
//! So only the rows next to restless ones are computed, and the result is still exact.

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch, i16x32, mask16x32, prelude::*, u16x32};
use rayon::prelude::*;

use super::lanes::{self, Lanes};
use super::work::{LEAST_TILES, TileWork};
use crate::TILE_SIDE;
use crate::bits::Bits;
use crate::executor::rule::{self, NEIGHBOURS, Soils};
use crate::executor::{Job, JobTile, LATTICE_SIDE, Lattice, Neighbours, Slot, SoilRule};

#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
struct Rows([[u16; TILE_SIDE]; TILE_SIDE]);

/// The low halves of a tile's flow cells, which exchanges change.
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

/// The high halves of a tile's flow cells, depth and soil, which exchanges leave alone.
#[derive(Clone, Copy, Zeroable)]
struct FlowBed {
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
const WALL_BED: FlowBed = FlowBed {
    rows: Rows([[0; _]; _]),
    soils: 0,
};

/// Kept from job to job for their allocations.
#[derive(Default)]
pub struct FlowCells {
    levels: [Vec<Levels>; 2],
    beds: Vec<FlowBed>,
}

impl FlowCells {
    /// One round.
    pub fn settle(&mut self, job: &Job, slots: &[Slot], works: &mut [TileWork], exchanges: u32) {
        let is_restless = |&tile: &u32| {
            works
                .get(tile as usize)
                .is_some_and(|work| work.restless_rows != 0)
        };
        let mut active: Vec<Neighbours> = job
            .settling
            .iter()
            .filter(|s| s.around.iter().any(is_restless))
            .copied()
            .collect();
        if active.is_empty() {
            return;
        }
        let tiles: Vec<usize> = active.iter().map(Neighbours::tile).collect();
        // The others are walls, since nothing flows across the borders with them.
        let mut places = vec![Neighbours::WALL; works.len()];
        (tiles.iter().zip(0..)).for_each(|(&tile, place)| places[tile] = place);
        for settling in &mut active {
            settling.around = settling.around.map(|tile| {
                places
                    .get(tile as usize)
                    .copied()
                    .unwrap_or(Neighbours::WALL)
            });
        }

        let (level, [before, after], beds) = (Level::new(), &mut self.levels, &mut self.beds);
        before.resize(active.len(), WALL_LEVELS);
        after.resize(active.len(), WALL_LEVELS);
        beds.resize(active.len(), WALL_BED);
        let flow_cells = before.par_iter_mut().zip(&mut *beds).zip(&tiles);
        flow_cells
            .with_min_len(2 * LEAST_TILES)
            .for_each(|((levels, bed), &tile)| {
                let lattice = &slots[job.tiles[tile].slot as usize].lattice;
                dispatch!(level, simd => fill(simd, levels, bed, &works[tile], lattice));
            });
        for _ in 0..exchanges {
            let flow_cells = after.par_iter_mut().zip(&active);
            flow_cells
                .with_min_len(2 * LEAST_TILES)
                .for_each(|(levels, settling)| {
                    let own = tiles[settling.tile()];
                    let around = Around {
                        tiles: (settling.around)
                            .map(|at| &job.tiles[*tiles.get(at as usize).unwrap_or(&own)]),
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
                dispatch!(level, simd => store(simd, levels, &beds[place as usize], job.loosening(), work));
            }
        });
    }
}

#[inline(always)]
fn fill<S: Simd>(
    simd: S,
    levels: &mut Levels,
    bed: &mut FlowBed,
    work: &TileWork,
    lattice: &Lattice,
) {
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
fn store<S: Simd>(simd: S, levels: &Levels, bed: &FlowBed, loosening: i32, work: &mut TileWork) {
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
                .select(before, lanes::moved(before, offset, loosening))
                .into();
        }
    }
}

/// The 3 x 3 tiles centred on one.
struct Around<'a> {
    tiles: [&'a JobTile; 9],
    levels: [&'a Levels; 9],
    beds: [&'a FlowBed; 9],
}

/// The steps that loose soil holds on a tile's bed, for each of the neighbours.
struct Taluses<S: Simd> {
    outward: [u16; 8],
    /// They follow the tilt of the giver's tile: in this row of tiles, and in the next that way.
    inward: [[u16x32<S>; 2]; 8],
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
    fn taluses<S: Simd>(&self, simd: S, soil: &SoilRule) -> Taluses<S> {
        let none = u16x32::splat(simd, 0);
        let mut taluses = Taluses {
            outward: [0; 8],
            inward: [[none; 2]; 8],
        };
        for (index, by) in NEIGHBOURS.into_iter().enumerate() {
            let talus = |fall: i32| rule::talus(soil, index / 4, 0, fall) as u16;
            taluses.outward[index] = talus(self.tiles[4].fall(by));
            for (inward, band) in taluses.inward[index].iter_mut().zip([1, 1 + by.1]) {
                let own = u16x32::splat(simd, talus(-self.tiles[3 * band as usize + 1].fall(by)));
                let beside = talus(-self.tiles[(3 * band + 1 + by.0) as usize].fall(by));
                *inward = match by.0 {
                    -1 => u16x32::splat(simd, beside).slide::<31>(own),
                    1 => own.slide::<1>(u16x32::splat(simd, beside)),
                    _ => own,
                };
            }
        }
        taluses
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
        // Flow obeys the soil of the cell that it leaves, so there is one pass for each soil.
        for soil in Bits(present.into()).filter(|&soil| soils[soil].rate > 0) {
            let mut rest = u64::from(rows);
            if rest == 0 {
                break;
            }
            let (rule, taluses) = (&soils[soil], self.taluses(simd, &soils[soil]));
            let is_plain = (rule.rate, rule.rounding, rule.talus) == (256, 0, rule.loose_talus);
            while rest != 0 {
                let first = rest.trailing_zeros() as usize;
                let end = first + (rest >> first).trailing_ones() as usize;
                rest &= !0 << end;
                let mut above = self.row(simd, soil, TILE_SIDE + first - 1);
                let mut middle = self.row(simd, soil, TILE_SIDE + first);
                for row in first..end {
                    let below = self.row(simd, soil, TILE_SIDE + row + 1);
                    let (three, out) = ([above, middle, below], &mut out.rows.0[row]);
                    let has_flowed = match is_plain {
                        true => flow_row::<S, true>(simd, rule, &taluses, row, three, out),
                        false => flow_row::<S, false>(simd, rule, &taluses, row, three, out),
                    };
                    restless |= u32::from(has_flowed) << row;
                    (above, middle) = (middle, below);
                }
            }
        }
        (out.restless_rows, out.written_rows) = (restless, restless);
        out.moved_rows = own.moved_rows | restless;
    }
}

/// Adds what the middle row gains to `out`, and returns whether anything flowed. A plain soil flows
/// at the full rate without rounding, and holds the same slope whether it is loose or not.
#[inline(always)]
fn flow_row<S: Simd, const IS_PLAIN: bool>(
    simd: S,
    soil: &SoilRule,
    taluses: &Taluses<S>,
    row: usize,
    rows: [(Shifted<S>, Shifted<S>); 3],
    out: &mut [u16; TILE_SIDE],
) -> bool {
    let (own, own_spare, rate) = (rows[1].0[1], rows[1].1[1], soil.rate as u16);
    let (mut level, mut any) = (u16x32::simd_from(simd, *out), u16x32::splat(simd, 0));
    let is_edge = [row == 0, false, row == TILE_SIDE - 1];
    macro_rules! exchange_with {
        ($($index:literal)*) => {$(
            let (row, column) = ((NEIGHBOURS[$index].1 + 1) as usize, (NEIGHBOURS[$index].0 + 1) as usize);
            let (other, spare) = (rows[row].0[column], rows[row].1[column]);
            let (is_inward, lower) = (other.simd_gt(own), own.min(other));
            let inward = taluses.inward[$index][usize::from(is_edge[row])];
            let talus = is_inward.select(inward, u16x32::splat(simd, taluses.outward[$index]));
            let mut excess = (own.max(other) - lower).saturating_sub(talus);
            let wanted = if IS_PLAIN {
                excess.saturating_add(7) >> 3
            } else {
                let firmer = (soil.talus[$index / 4] - soil.loose_talus[$index / 4]) as u16;
                let below = u16x32::splat(simd, 0x8000).saturating_sub(lower);
                excess = excess.saturating_sub(below.min(firmer));
                // `rule::flow` in two halves, which both fit in 16 bits.
                let wanted = ((excess >> 8) * rate + (((excess & 255) * rate + 255) >> 8) + 7) >> 3;
                (wanted + soil.rounding as u16) & !(soil.rounding as u16)
            };
            let flow = wanted.min(is_inward.select(spare, own_spare));
            level = is_inward.select(level + flow, level - flow);
            any |= flow;
        )*};
    }
    exchange_with!(0 1 2 3 4 5 6 7);
    *out = level.into();
    any.simd_ne(0).any_true()
}
