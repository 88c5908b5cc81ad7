//! A store's tiles as they were at one tick.

use std::sync::OnceLock;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::cold::FrozenTiles;
use super::sector::sector_of;
use super::store::{Stored, caught_up};
use crate::executor::SharedCells;
use crate::{Error, Exposed, TileCells, Weathering};

/// Differs from one snapshot of a store to the next if a sector's cells may, other than by weather.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct SectorVersion {
    /// The last tick that used any of its tiles, plus 1.
    pub used: u64,
    /// The revision of its last reset or replacement.
    pub edited: u64,
}

pub(super) type Versions = FxHashMap<IVec2, SectorVersion>;

pub(super) struct FrozenSlot {
    pub tile: IVec2,
    pub used: u64,
    pub cells: SharedCells,
    pub exposed: Exposed,
}

pub(super) struct FrozenStore {
    /// See [`Store::epoch`](super::store::Store).
    pub epoch: u64,
    pub slots: Vec<FrozenSlot>,
    pub cold: FrozenTiles,
    /// Without what resident tiles add.
    pub versions: Versions,
    /// Each tile's slot, and the whole versions. The thread that encodes works them out.
    pub index: OnceLock<(FxHashMap<IVec2, usize>, Versions)>,
}

impl FrozenStore {
    fn index(&self) -> &(FxHashMap<IVec2, usize>, Versions) {
        self.index.get_or_init(|| {
            let mut versions = self.versions.clone();
            for slot in &self.slots {
                let version = versions.entry(sector_of(slot.tile)).or_default();
                version.used = version.used.max(slot.used);
            }
            let tiles = self.slots.iter().map(|slot| slot.tile);
            (tiles.zip(0..).collect(), versions)
        })
    }

    pub fn version(&self, sector: IVec2) -> SectorVersion {
        self.index().1.get(&sector).copied().unwrap_or_default()
    }

    pub fn tiles(&self) -> impl Iterator<Item = IVec2> {
        (self.slots.iter().map(|slot| slot.tile)).chain(self.cold.tiles())
    }

    /// A tile's cells, caught up with the weather. Waits for the disk if need be.
    pub fn caught_up(&self, tile: IVec2, now: Weathering) -> Result<(TileCells, Exposed), Error> {
        let Some(slot) = self.index().0.get(&tile).map(|&slot| &self.slots[slot]) else {
            let cold = self.cold.get(tile)?;
            return Ok(cold.map_or_else(|| caught_up(None, now), |tile| tile.decompress(now)));
        };
        let stored: Stored = (slot.cells[..].into(), slot.exposed);
        Ok(caught_up(Some(stored), now))
    }
}
