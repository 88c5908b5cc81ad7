//! What a snapshot takes of a store, kept up to date a few tiles in each tick so that taking it is quick.

use glam::IVec2;

use super::cold::FrozenTiles;
use super::sector::sector_of;
use super::store::{SlotState, caught_up};
use super::tile_map::TileMap;
use crate::executor::{SharedCells, Slot};
use crate::{Error, Exposed, TileCells, Weathering};

/// The slots that a tick looks at, and the most of them that it shares.
const SWEPT: usize = 256;
const MOST_SHARED: usize = 48;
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
pub(super) const SHARED_BYTES: usize = size_of::<(u8, SharedCells, Exposed)>() * 3 / 2 + 32;

/// The resident tiles that have not changed since they were shared, and every sector's version.
#[derive(Clone, Default)]
pub(super) struct Shared {
    tiles: TileMap<(SharedCells, Exposed)>,
    /// By sector. A tile counts once it is shared or evicted.
    pub versions: TileMap<SectorVersion>,
    /// The slot that was looked at last.
    hand: usize,
}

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

    /// Call this before a slot changes or is freed.
    #[inline(always)]
    pub fn withdraw(&mut self, state: &mut SlotState) {
        if std::mem::take(&mut state.is_shared) {
            self.tiles.remove(state.tile);
        }
    }

    /// Shares a slot that is in use and not stale.
    pub fn share(&mut self, slot: &mut Slot, state: &mut SlotState) {
        state.is_shared = true;
        self.tiles
            .insert(state.tile, (slot.cells.share(), slot.exposed()));
        self.note(state.tile, state.used, 0);
    }

    /// Shares some of the `resident` tiles that are idle before the tick `now`.
    pub fn sweep(
        &mut self,
        slots: &mut [Slot],
        states: &mut [SlotState],
        resident: usize,
        now: u64,
    ) {
        let most = resident.min(self.tiles.len() + MOST_SHARED);
        for _ in 0..SWEPT.min(slots.len()) {
            if self.tiles.len() >= most {
                break;
            }
            self.hand = if self.hand + 1 < slots.len() {
                self.hand + 1
            } else {
                0
            };
            let state = &mut states[self.hand];
            if state.is_unshared() && state.used + IDLE < now && !slots[self.hand].stale {
                self.share(&mut slots[self.hand], state);
            }
        }
    }
}

/// A store's tiles as they were at one tick.
pub(super) struct FrozenStore {
    /// That of the store.
    pub epoch: u64,
    pub resident: Shared,
    pub cold: FrozenTiles,
}

impl FrozenStore {
    pub fn version(&self, sector: IVec2) -> SectorVersion {
        self.resident
            .versions
            .get(sector)
            .copied()
            .unwrap_or_default()
    }

    pub fn tiles(&self) -> impl Iterator<Item = IVec2> {
        self.resident.tiles.tiles().chain(self.cold.tiles())
    }

    /// A tile's cells, caught up with the weather. Waits for the disk if need be.
    pub fn caught_up(&self, tile: IVec2, now: Weathering) -> Result<(TileCells, Exposed), Error> {
        Ok(match self.resident.tiles.get(tile) {
            Some((cells, exposed)) => caught_up(Some((cells[..].into(), *exposed)), now),
            None => (self.cold.get(tile)?)
                .map_or_else(|| caught_up(None, now), |tile| tile.decompress(now)),
        })
    }
}
