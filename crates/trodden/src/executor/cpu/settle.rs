//! Lets soil flow between neighbours, a row of 32 cells at a time in lanes of 16 bits.
//!
//! Nothing can flow between two cells where nothing flowed a round before, unless one of them has
//! changed. So only the rows next to restless ones are computed, and the result is still exact.

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch, i16x32, mask16x32, prelude::*, u16x32};
use rayon::prelude::*;

use super::lanes::{self, Lanes};
use super::work::{LEAST_TILES, TileWork};
use crate::TILE_SIDE;
use crate::bits::Bits;
use crate::executor::rule::{self, AXES, Soils};
use crate::executor::{Job, JobTile, LATTICE_SIDE, Lattice, Neighbours, Slot, SoilRule};

#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
struct Rows([[u16; TILE_SIDE]; TILE_SIDE]);

/// The low halves of a tile's flow cells, which exchanges change.
#[derive(Clone, Copy, Zeroable)]
struct Levels {
    /// Offsets plus 32768. A wall is higher than anything.
    rows: Rows,
    /// A bit for each row in which soil has flowed since the start of the last round, or may have.
    restless_rows: u32,
    /// The rows that differ from the other buffer's, and those that this round has changed.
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
    pub fn settle(&mut self, job: &Job, slots: &[Slot], works: &mut [TileWork]) {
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
        for axes in job.exchanges {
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
                    dispatch!(level, simd => around.exchange(simd, &job.soils, axes, levels));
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
    work.restless_rows = levels.moved_rows;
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

/// The step that loose soil holds between a tile's cells and their neighbours one way.
#[derive(Clone, Copy)]
struct Talus<S: Simd> {
    outward: u16,
    /// It follows the tilt of the giver's tile: in this row of tiles, and in the next that way.
    inward: [u16x32<S>; 2],
}

impl<S: Simd> Talus<S> {
    /// How much higher the steps between two rows are.
    #[inline(always)]
    fn excess(self, own: u16x32<S>, other: u16x32<S>, is_in_next_tiles: bool) -> u16x32<S> {
        let inward = if is_in_next_tiles {
            self.inward[1]
        } else {
            self.inward[0]
        };
        let outward = own.saturating_sub(other).saturating_sub(self.outward);
        outward | other.saturating_sub(own).saturating_sub(inward)
    }
}

/// A row of the middle one of three tiles, as it is `x` cells to the right.
#[inline(always)]
fn shifted<S: Simd>(simd: S, tiles: [&Rows; 3], row: usize, x: isize) -> u16x32<S> {
    let own = u16x32::simd_from(simd, tiles[1].0[row]);
    match x {
        -1 => u16x32::simd_from(simd, tiles[0].0[row]).slide::<31>(own),
        1 => own.slide::<1>(tiles[2].0[row]),
        _ => own,
    }
}

impl Around<'_> {
    /// The row of some `tiles` that lies a step from one in the middle tile.
    #[inline(always)]
    fn row<'a, S: Simd>(
        simd: S,
        tiles: impl Fn(usize) -> &'a Rows,
        row: usize,
        (x, z): (isize, isize),
    ) -> u16x32<S> {
        let row = (TILE_SIDE + row % TILE_SIDE).wrapping_add_signed(z);
        let first = row / TILE_SIDE * 3;
        shifted(
            simd,
            [tiles(first), tiles(first + 1), tiles(first + 2)],
            row % TILE_SIDE,
            x,
        )
    }

    #[inline(always)]
    fn levels<S: Simd>(&self, simd: S, row: usize, by: (isize, isize)) -> u16x32<S> {
        Self::row(simd, |tile| &self.levels[tile].rows, row, by)
    }

    /// What those cells can spare of a soil.
    #[inline(always)]
    fn spares<S: Simd>(
        &self,
        levels: u16x32<S>,
        soil: usize,
        row: usize,
        by: (isize, isize),
    ) -> u16x32<S> {
        let beds = Self::row(levels.simd, |tile| &self.beds[tile].rows, row, by);
        let spares = ((levels >> 3) + (beds & 0xfff)).saturating_sub(4096);
        ((beds >> 12).simd_eq(8 | soil as u16)).select(spares, u16x32::splat(levels.simd, 0))
    }

    #[inline(always)]
    fn talus<S: Simd>(
        &self,
        simd: S,
        soil: &SoilRule,
        corner: usize,
        by: (isize, isize),
    ) -> Talus<S> {
        let talus = |fall: i32| rule::talus(soil, corner, 0, fall) as u16;
        let mut inward = [u16x32::splat(simd, 0); 2];
        for (inward, band) in inward.iter_mut().zip([1, 1 + by.1]) {
            let own = u16x32::splat(simd, talus(-self.tiles[3 * band as usize + 1].fall(by)));
            let beside = talus(-self.tiles[(3 * band + 1 + by.0) as usize].fall(by));
            *inward = match by.0 {
                -1 => u16x32::splat(simd, beside).slide::<31>(own),
                1 => own.slide::<1>(u16x32::splat(simd, beside)),
                _ => own,
            };
        }
        Talus {
            outward: talus(self.tiles[4].fall(by)),
            inward,
        }
    }

    #[inline(always)]
    fn exchange<S: Simd>(&self, simd: S, soils: &Soils, axes: u8, out: &mut Levels) {
        let own = self.levels[4];
        for row in Bits(own.written_rows.into()) {
            out.rows.0[row] = own.rows.0[row];
        }
        let (mut bands, mut present, mut moved) = ([0; 3], 0, 0);
        for tile in 0..9 {
            bands[tile / 3] |= self.levels[tile].restless_rows;
            present |= self.beds[tile].soils;
        }
        let rows = bands[0] >> 31 | bands[1] << 1 | bands[1] | bands[1] >> 1 | bands[2] << 31;
        // Flow obeys the soil of the cell that it leaves, so there is one pass for each soil.
        for soil in Bits(present.into()).filter(|&soil| soils[soil].rate > 0 && rows != 0) {
            let (soil, out) = ((soil, &soils[soil]), &mut out.rows);
            for axis in Bits(axes.into()) {
                moved |= match axis {
                    0 => self.flow_along::<S, 0>(simd, soil, rows, out),
                    1 => self.flow_along::<S, 1>(simd, soil, rows, out),
                    2 => self.flow_along::<S, 2>(simd, soil, rows, out),
                    _ => self.flow_along::<S, 3>(simd, soil, rows, out),
                };
            }
        }
        (out.restless_rows, out.moved_rows) = (own.restless_rows | moved, own.moved_rows | moved);
        out.written_rows = moved;
    }

    /// Adds what some `rows` gain of a soil to `out`, and returns those in which anything flowed.
    #[inline(always)]
    fn flow_along<S: Simd, const AXIS: usize>(
        &self,
        simd: S,
        (index, soil): (usize, &SoilRule),
        rows: u32,
        out: &mut Rows,
    ) -> u32 {
        let ((x, z), soil, mut moved) = (AXES[AXIS], &{ *soil }, 0);
        let ahead = self.talus(simd, soil, AXIS / 2, (x, z));
        let behind = self.talus(simd, soil, AXIS / 2, (-x, -z));
        for row in Bits(rows.into()) {
            let own = self.levels(simd, row, (0, 0));
            let (next, last) = (
                self.levels(simd, row, (x, z)),
                self.levels(simd, row, (-x, -z)),
            );
            let to_next = ahead.excess(own, next, row == TILE_SIDE - 1);
            let to_last = behind.excess(own, last, row == 0);
            if !(to_next | to_last).simd_ne(0).any_true() {
                continue;
            }
            let own = [own, self.spares(own, index, row, (0, 0))];
            let next = [next, self.spares(next, index, row, (x, z))];
            let last = [last, self.spares(last, index, row, (-x, -z))];
            let from_next = gain(soil, AXIS / 2, own, next, to_next);
            let from_last = gain(soil, AXIS / 2, own, last, to_last);
            out.0[row] = (u16x32::simd_from(simd, out.0[row]) + from_next + from_last).into();
            moved |= u32::from((from_next | from_last).simd_ne(0).any_true()) << row;
        }
        moved
    }
}

/// What a row gains of a soil from another, as signed numbers. Each has its levels and its spares.
#[inline(always)]
fn gain<S: Simd>(
    soil: &SoilRule,
    corner: usize,
    [own, own_spare]: [u16x32<S>; 2],
    [other, other_spare]: [u16x32<S>; 2],
    excess: u16x32<S>,
) -> u16x32<S> {
    let (is_inward, boost) = (other.simd_gt(own), soil.boost as u16);
    let (spare, none) = (
        is_inward.select(other_spare, own_spare),
        u16x32::splat(own.simd, 0),
    );
    let (firmer, rounding) = (
        (soil.talus[corner] - soil.loose_talus[corner]) as u16,
        soil.rounding as u16,
    );
    // Sand flows at the full rate without rounding, and holds the same slope whether it is loose or not.
    let flow = if (soil.rate, rounding, firmer) == (256, 0, 0) {
        (excess.saturating_add(7) >> 3).min(spare) * boost
    } else {
        let below = (none + 0x8000).saturating_sub(own.min(other));
        let (excess, rate) = (excess.saturating_sub(below.min(firmer)), soil.rate as u16);
        // `rule::flow` in two halves, which both fit in 16 bits.
        let wanted = ((excess >> 8) * rate + (((excess & 255) * rate + 255) >> 8) + 7) >> 3;
        ((wanted * boost + rounding) & !rounding).min(spare * boost)
    };
    is_inward.select(flow, none - flow)
}
