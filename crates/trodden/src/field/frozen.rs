//! What a snapshot takes of a store, kept up to date a few tiles in each tick so that taking it is quick.

use std::collections::VecDeque;

use glam::IVec2;

use super::cold::FrozenTiles;
use super::sector::sector_of;
use super::store::{SlotState, caught_up};
use super::tile_map::TileMap;
use crate::executor::{SharedCells, Slot};
use crate::{Error, Exposed, TileCells, Weathering};

/// The slots that a tick looks at.
const SWEPT: usize = 64;
/// Ticks for which a tile must have been left alone.
const IDLE: u64 = 8;

/// Differs from one snapshot of a store to the next if a sector's cells may, other than by weather.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct SectorVersion {
    /// The last tick that used any of its tiles, plus 1.
    pub used: u64,
    /// The revision of its last reset or replacement.
    pub edited: u64,
}

/// What a resident tile takes here.
pub(super) const SHARED_BYTES: usize = size_of::<(SharedCells, Exposed)>() * 3 / 2 + 32;

/// The resident tiles that have not changed since they were shared, and every sector's version.
#[derive(Default)]
pub(super) struct Shared {
    tiles: Tiles,
    /// By sector. A tile counts once it is shared or evicted.
    pub versions: TileMap<SectorVersion>,
    /// Every slot that holds another tile, and some that have been freed since.
    waiting: VecDeque<u32>,
}

type Tiles = TileMap<(SharedCells, Exposed)>;

impl Shared {
    pub fn note(&mut self, tile: IVec2, used: u64, edited: u64) {
        let old = self.versions.get(sector_of(tile)).copied();
        let new = SectorVersion {
            used: used.max(old.map_or(0, |old| old.used)),
            edited: edited.max(old.map_or(0, |old| old.edited)),
        };
        if old != Some(new) {
            self.versions.insert(sector_of(tile), new);
        }
    }

    /// Call this when a slot changes, is filled or is freed.
    #[inline(always)]
    pub fn withdraw(&mut self, slot: u32, state: &mut SlotState) {
        if !std::mem::replace(&mut state.is_waiting, true) {
            self.tiles.remove(state.tile);
            self.waiting.push_back(slot);
        }
    }

    /// Shares some of the tiles that are idle before the tick `now`.
    pub fn sweep(&mut self, slots: &mut [Slot], states: &mut [SlotState], now: u64) {
        self.share(slots, states, SWEPT, |slot, state| {
            state.used + IDLE < now && !slot.stale
        });
    }

    /// No slot may be stale.
    pub fn freeze(
        &mut self,
        slots: &mut [Slot],
        states: &mut [SlotState],
        epoch: u64,
        cold: FrozenTiles,
    ) -> FrozenStore {
        self.share(slots, states, usize::MAX, |_, _| true);
        FrozenStore {
            epoch,
            resident: self.tiles.clone(),
            versions: self.versions.clone(),
            cold,
        }
    }

    fn share(
        &mut self,
        slots: &mut [Slot],
        states: &mut [SlotState],
        most: usize,
        is_ready: impl Fn(&Slot, &SlotState) -> bool,
    ) {
        for _ in 0..self.waiting.len().min(most) {
            let index = self.waiting.pop_front().unwrap_or_default();
            let (slot, state) = (&mut slots[index as usize], &mut states[index as usize]);
            state.is_waiting = !is_ready(slot, state);
            if state.is_waiting {
                self.waiting.push_back(index);
            } else if !slot.cells.is_empty() {
                self.tiles
                    .insert(state.tile, (slot.cells.share(), slot.exposed()));
                self.note(state.tile, state.used, 0);
            }
        }
    }
}

/// A store's tiles as they were at one tick.
pub(super) struct FrozenStore {
    /// That of the store.
    pub epoch: u64,
    resident: Tiles,
    versions: TileMap<SectorVersion>,
    cold: FrozenTiles,
}

impl FrozenStore {
    pub fn version(&self, sector: IVec2) -> SectorVersion {
        self.versions.get(sector).copied().unwrap_or_default()
    }

    pub fn tiles(&self) -> impl Iterator<Item = IVec2> {
        self.resident.tiles().chain(self.cold.tiles())
    }

    /// A tile's cells, caught up with the weather. Waits for the disk if need be.
    pub fn caught_up(&self, tile: IVec2, now: Weathering) -> Result<(TileCells, Exposed), Error> {
        Ok(match self.resident.get(tile) {
            Some((cells, exposed)) => caught_up(Some((cells[..].into(), *exposed)), now),
            None => (self.cold.get(tile)?)
                .map_or_else(|| caught_up(None, now), |tile| tile.decompress(now)),
        })
    }
}
