//! What soil does by itself: it slumps, and thin walls of it topple.

use super::{FAINT, channel, clamp, floor, moved, steps};
use crate::Cell;
use crate::executor::{Noise, SoilRule};

/// A step along each axis: two from side to side, and two from corner to corner. A step either way
/// along each spans an octagon that is 7 cells wide.
pub const AXES: [(isize, isize); 4] = [(1, 0), (0, 1), (1, 1), (-1, 1)];
/// How many cells past a tile decide what topples in it.
pub const TOPPLING_BORDER: usize = 6;

/// A *flow cell* is all that settling needs of a cell: 16 bits of offset, 12 of depth in eights and 3 of soil, with
/// the top bit set. 0 for a cell that is hard or held down, which is a wall.
#[inline(always)]
pub fn flow_cell(cell: Cell, depth: i32, soil: usize, held: bool) -> u32 {
    let bits = u32::from(cell.offset() as u16) | (depth as u32 >> 3) << 16 | (soil as u32) << 28;
    if held || depth == 0 {
        0
    } else {
        bits | 1 << 31
    }
}

/// A flow cell's offset.
#[inline(always)]
pub fn flow_cell_offset(flow_cell: u32) -> i32 {
    (flow_cell as i16).into()
}

/// A flow cell's soil.
#[inline(always)]
pub fn flow_cell_soil(flow_cell: u32) -> usize {
    (flow_cell >> 28) as usize & 7
}

/// An eighth of the soil of a flow cell at that `offset`, which before any boost may flow to each neighbour.
#[inline(always)]
pub fn flow_cell_spare(flow_cell: u32, offset: i32) -> i32 {
    ((offset >> 3) + ((flow_cell >> 16) & 0xfff) as i32).max(0)
}

/// The greatest step that holds down to a cell at the offset `to`, which lies beside (0) or at the
/// `corner` (1) of the higher one, on a bed that is lower by `fall`. Above the undisturbed surface
/// soil is loose, and holds less.
#[inline(always)]
pub fn talus(soil: &SoilRule, corner: usize, to: i32, fall: i32) -> i32 {
    let (firm, loose) = (soil.talus[corner], soil.loose_talus[corner]);
    clamp(loose - fall, 0, 0xffff) + clamp(-to, 0, firm - loose)
}

/// What flows down a step that is `excess` higher than the soil holds. It rounds up, so a slope
/// comes to rest at the angle of repose.
#[inline(always)]
pub fn flow(excess: i32, soil: &SoilRule, spare: i32) -> i32 {
    let wanted = ((excess * soil.rate + 2047) >> 11).max(0) * soil.boost;
    ((wanted + soil.rounding) & !soil.rounding).min(spare * soil.boost)
}

/// A cell after the part of it that is too thin to stand has fallen to a lump of debris.
///
/// `opened` is the highest offset of any level octagon that holds the cell and fits under the
/// surface: the opening of mathematical morphology. It leaves the walls of a lone hole as they are.
#[inline(always)]
pub fn toppled(cell: Cell, opened: i32, depth: i32, soil: &SoilRule, noise: u32) -> Cell {
    let offset = i32::from(cell.offset());
    let stump = (soil.stump * (64 + channel(noise, Noise::FOLDS))) >> 8;
    // Clods on untouched soil stay whole.
    let clod = clamp(opened + soil.max_rim, 0, soil.max_rim);
    let thin = offset - opened.max(-floor(depth, soil)) - stump - clod;
    let fallen = if depth > 0 { thin.max(0) } else { 0 };
    let after = offset - ((fallen * soil.topple) >> 12 & !soil.rounding);
    let (packing, trail) = (i32::from(cell.packing()), cell.trail());
    if packing > FAINT && i32::from(trail) <= FAINT {
        // Soil that bears a load keeps its own surface, or the load would follow it down.
        let packing = (packing + steps(offset) - steps(after)).min(255);
        return Cell::new(after as i16, packing as u8, trail);
    }
    moved(cell, after, soil.loosening)
}
