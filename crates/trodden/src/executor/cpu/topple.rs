//! Topples thin walls. The loops are plain, so that the compiler vectorises them.

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

use super::blocks::{self, TileBed};
use super::lanes::{self, Lanes, offset};
use super::work::{LEAST_TILES, TileWork};
use crate::TILE_SIDE;
use crate::executor::rule::{AXES, TOPPLING_BORDER as BORDER};
use crate::executor::{Job, Neighbours, Slot};

const SIDE: usize = TILE_SIDE + 2 * BORDER;
/// Cells before and after the square, so that every pass runs over all of it.
const MARGIN: usize = 64;
const LENGTH: usize = (SIDE * SIDE).next_multiple_of(32);

type Offsets = [[i16; TILE_SIDE]; TILE_SIDE];
/// A tile's offsets with those around it, row after row.
type Square = [i16; LENGTH + 2 * MARGIN];

/// The tiles have caught up with the weather.
pub fn topple(job: &Job, slots: &[Slot], works: &mut [TileWork]) {
    let (level, mut places) = (Level::new(), vec![Neighbours::WALL; works.len()]);
    (job.toppling.iter().zip(0..)).for_each(|(tiles, place)| places[tiles.tile()] = place);
    let offsets_of = |tiles: &Neighbours| -> Offsets {
        let (mut offsets, cells): (Offsets, _) = ([[0; _]; _], &works[tiles.tile()].cells);
        let pairs = offsets.as_flattened_mut().iter_mut().zip(cells);
        dispatch!(level, _ => pairs.for_each(|(offset, cell)| *offset = cell.offset()));
        offsets
    };
    let toppling = job.toppling.par_iter().with_min_len(4 * LEAST_TILES);
    let offsets: Vec<_> = toppling.map(offsets_of).collect();
    let tiles = works.par_iter_mut().zip(&job.tiles).zip(&places);
    (tiles.with_min_len(2 * LEAST_TILES)).for_each(|((work, tile), &place)| {
        if let Some(tiles) = job.toppling.get(place as usize) {
            let around = (tiles.around).map(|tile| offsets.get(*places.get(tile as usize)? as usize));
            let lattice = &slots[tile.slot as usize].lattice;
            dispatch!(level, simd => fall(TileBed::new(simd, job, tile, lattice), &opening(around), work));
        }
    });
}

#[inline(always)]
fn opening(around: [Option<&Offsets>; 9]) -> Square {
    let (mut square, mut other): (Square, Square) = ([i16::MAX; _], [i16::MAX; _]);
    let rows = square[MARGIN..].as_chunks_mut::<SIDE>().0;
    for (out, row) in rows.iter_mut().take(SIDE).zip(TILE_SIDE - BORDER..) {
        let cells =
            |column: usize| around[row / TILE_SIDE * 3 + column].map(|tile| &tile[row % TILE_SIDE]);
        if let Some(west) = cells(0) {
            out[..BORDER].copy_from_slice(&west[TILE_SIDE - BORDER..]);
        }
        if let Some(own) = cells(1) {
            out[BORDER..][..TILE_SIDE].copy_from_slice(own);
        }
        if let Some(east) = cells(2) {
            out[BORDER + TILE_SIDE..].copy_from_slice(&east[..BORDER]);
        }
    }
    for [first, second] in AXES.as_chunks().0 {
        pass(&square, &mut other, *first, i16::min);
        pass(&other, &mut square, *second, i16::min);
    }
    for [first, second] in AXES.as_chunks().0 {
        pass(&square, &mut other, *first, i16::max);
        pass(&other, &mut square, *second, i16::max);
    }
    square
}

#[inline(always)]
fn pass(from: &Square, to: &mut Square, (x, z): (isize, isize), pick: impl Fn(i16, i16) -> i16) {
    let step = (z * SIDE as isize + x) as usize;
    let [before, own, after] =
        [MARGIN - step, MARGIN, MARGIN + step].map(|at| &from[at..][..LENGTH]);
    for (index, out) in to[MARGIN..][..LENGTH].iter_mut().enumerate() {
        *out = pick(own[index], pick(before[index], after[index]));
    }
}

#[inline(always)]
fn fall<S: Simd>(site: TileBed<S>, opened: &Square, work: &mut TileWork) {
    let mut fallen = Lanes::splat(site.simd, 0);
    for block in 0..64 {
        let first = MARGIN + (BORDER + block / 8 * 4) * SIDE + BORDER + block % 8 * 4;
        let mut fours = [[0; 4]; 4];
        for (row, four) in fours.iter_mut().enumerate() {
            four.copy_from_slice(&opened[first + row * SIDE..][..4]);
        }
        let (low, high) =
            fearless_simd::i16x16::from_slice(site.simd, fours.as_flattened()).widen();
        let (opened, before) = (
            low.combine(high),
            blocks::load(site.simd, &work.cells, block),
        );
        let soil = site.soil(block);
        let least = (opened + soil.max_rim).max(0).min(soil.max_rim) + soil.stump / 4;
        if (offset(before) - opened).simd_gt(least).any_true() {
            let depth = site.bed(block).0;
            let after = lanes::toppled(before, opened, depth, soil, site.noise(block));
            blocks::store(&mut work.cells, block, after);
            fallen += offset(before) - offset(after);
        }
    }
    work.ledger.dug += fallen.reduce_sum() as u64;
    if fallen.reduce_sum() > 0 {
        (work.has_changed, work.restless_rows) = (true, !0);
    }
}
