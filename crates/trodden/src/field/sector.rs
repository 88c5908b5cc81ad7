//! Sectors: the squares of 16 x 16 tiles by which tracks are indexed, sent, compared and saved again.

use glam::{DVec2, IVec2};
use rustc_hash::FxHashSet;

use crate::TILE_SIDE;

pub(super) const SHIFT: u32 = 4;
pub(super) const MASK: i32 = (1 << SHIFT) - 1;

pub(crate) type Sectors = FxHashSet<IVec2>;

pub(crate) fn sector_of(tile: IVec2) -> IVec2 {
    tile >> SHIFT
}

/// Its first and last tile.
pub(super) fn tiles_of(sector: IVec2) -> [IVec2; 2] {
    [sector << SHIFT, (sector << SHIFT) + MASK]
}

/// In metres.
pub(crate) fn sector_side(cell_size: f64) -> f64 {
    cell_size * (TILE_SIDE << SHIFT) as f64
}

pub(crate) fn sector_at(at: DVec2, cell_size: f64) -> IVec2 {
    (at / sector_side(cell_size)).floor().as_ivec2()
}
