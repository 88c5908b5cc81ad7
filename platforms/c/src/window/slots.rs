//! Which tile each square of a window's texture shows, and which are due.

use std::sync::LazyLock;

use glam::{DVec2, IVec2, UVec2};
use trodden::internal::reader::{self, Cell, TILE_SIDE, TileCells, Weathering};
use trodden::{Error, Ground};
use twox_hash::XxHash3_64;

const _: () = assert!(TILE_SIDE == super::TRODDEN_TILE_SIDE);

static BLANK: LazyLock<u64> = LazyLock::new(|| hash(&[Cell::UNDISTURBED; _]));

fn hash(cells: &TileCells) -> u64 {
    XxHash3_64::oneshot(bytemuck::cast_slice(cells))
}

#[derive(Clone)]
struct Slot {
    tile: IVec2,
    /// Whether the tile has changed or come into range since it was read.
    is_stale: bool,
    /// A hash of the texels that the texture has there.
    shown: u64,
    /// The update in which it was read, and the weather until then.
    read_in: u64,
    weathering: Weathering,
}

pub struct Slots {
    /// Tile `i` is in column and row `i` modulo `across`.
    slots: Vec<Slot>,
    across: i32,
    middle: IVec2,
    /// The id of the last ground, and its revision.
    seen: Option<(u64, u64)>,
    updates: u64,
}

impl Slots {
    pub fn new(side: u32) -> Self {
        let across = side as usize / TILE_SIDE;
        let slot = Slot {
            tile: IVec2::ZERO,
            is_stale: true,
            shown: *BLANK,
            read_in: 0,
            weathering: Weathering::default(),
        };
        Self {
            slots: vec![slot; across * across],
            across: across as i32,
            middle: IVec2::ZERO,
            seen: None,
            updates: 0,
        }
    }

    /// In cells.
    pub fn side(&self) -> usize {
        self.across as usize * TILE_SIDE
    }

    /// Cells from the eye that can be sampled. It is up to half a tile off the middle, and a spline reads two cells on.
    pub fn reach(&self) -> f64 {
        ((self.side() - TILE_SIDE) / 2 - 2) as f64
    }

    /// Moves to an eye, which is in cells, and notes what has changed.
    pub fn follow(&mut self, id: u64, ground: &Ground, eye: DVec2) {
        let (across, far) = (IVec2::splat(self.across), DVec2::splat(1.0e8));
        self.middle = (eye / TILE_SIDE as f64).round().clamp(-far, far).as_ivec2();
        let changed = match self.seen.replace((id, ground.revision())) {
            Some((seen, revision)) if seen == id => ground.tiles_changed_since(revision),
            _ => None,
        };
        let first = self.middle - across / 2;
        for (index, slot) in (0..).zip(&mut self.slots) {
            let square = IVec2::new(index % across.x, index / across.x);
            let tile = first + (square - first).rem_euclid(across);
            slot.is_stale |= slot.tile != tile || changed.is_none();
            slot.tile = tile;
        }
        for tile in changed.into_iter().flatten() {
            let square = tile.rem_euclid(across);
            let slot = &mut self.slots[(square.y * across.x + square.x) as usize];
            slot.is_stale |= slot.tile == tile;
        }
    }

    /// Up to `most` tiles that the texture lacks, each with its first texel. After an error all are still due.
    pub fn take(
        &mut self,
        ground: &mut Ground,
        most: usize,
    ) -> Result<Vec<(UVec2, TileCells)>, Error> {
        let now = reader::weathering(ground);
        self.updates += 1;
        let (mut tiles, mut read) = (Vec::new(), Vec::new());
        for index in self.due(now, most) {
            if tiles.len() == most {
                break;
            }
            let slot = &self.slots[index];
            // One that is on its way from the disk stays due.
            let Some((cells, exposed)) = reader::stored_tile(ground, slot.tile)? else {
                continue;
            };
            let cells = std::array::from_fn(|i| exposed.weathered(cells[i], i, now));
            let shown = hash(&cells);
            read.push((index, shown));
            if shown != slot.shown {
                let square = slot.tile.rem_euclid(IVec2::splat(self.across));
                tiles.push((square.as_uvec2() * TILE_SIDE as u32, cells));
            }
        }
        for (index, shown) in read {
            let slot = &mut self.slots[index];
            (slot.is_stale, slot.shown) = (false, shown);
            (slot.read_in, slot.weathering) = (self.updates, now);
        }
        Ok(tiles)
    }

    /// The stale slots, nearest first. Then, since weather changes all tracks in every tick, the `most` that have
    /// waited longest for it.
    fn due(&self, now: Weathering, most: usize) -> Vec<usize> {
        let is_due = |slot: &Slot| slot.is_stale || slot.shown != *BLANK && slot.weathering != now;
        let due = (0..self.slots.len()).filter(|&index| is_due(&self.slots[index]));
        let (mut stale, mut weathered): (Vec<_>, Vec<_>) =
            due.partition(|&index| self.slots[index].is_stale);
        stale.sort_by_key(|&index| self.slots[index].tile.distance_squared(self.middle));
        weathered.sort_by_key(|&index| self.slots[index].read_in);
        stale.extend(weathered.into_iter().take(most));
        stale
    }
}
