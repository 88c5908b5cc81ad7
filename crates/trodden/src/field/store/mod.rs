//! Every tile of a field, wherever it is kept.

mod residence;

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::IVec2;
use rayon::prelude::*;
use twox_hash::XxHash3_64;

use super::bed::Bed;
use super::changes::Changes;
use super::cold::ColdTiles;
use super::compression::CompressedTile;
use super::frozen::{FrozenStore, SHARED_BYTES, Shared};
use super::residents::Residents;
use crate::bits::Bits;
use crate::cell::{BLANK_TILE, corner_of, index_of, points_between, tile_of};
use crate::executor::{JobResults, Lattice, Neighbours, Slot};
use crate::weather::weather_all;
use crate::{Cell, Error, Exposed, Exposures, TILE_SIDE, TileCells, Weathering};

/// What a resident tile takes in all: under 5 bytes a cell.
pub(super) const RESIDENT_BYTES: usize = size_of::<TileCells>()
    + size_of::<Lattice>()
    + size_of::<Slot>()
    + size_of::<SlotState>()
    + SHARED_BYTES
    + Residents::BYTES;
/// Fewer tiles than this are not worth another thread to look up.
pub(super) const LEAST_LOOKUPS: usize = 2048;

/// A tile's cells, and the weather that they have had.
pub type Stored<'a> = (Cow<'a, [Cell]>, Exposed);

/// Where a ground's tracks are kept just now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Tiles that are ready for use.
    pub resident_tiles: usize,
    /// Those of them whose soil is still settling.
    pub awake_tiles: usize,
    /// Tiles that are compressed in memory.
    pub compressed_tiles: usize,
    /// Tiles on disk.
    pub paged_tiles: usize,
    /// The memory that all of them take on the host.
    pub bytes: usize,
}

/// The bookkeeping of a resident tile, which executors do not see.
#[derive(Clone, Copy, Default)]
pub(super) struct SlotState {
    pub tile: IVec2,
    /// The last tick that used it, plus 1.
    pub used: u64,
    /// The first tick in which it no longer settles.
    pub sleeps_at: u64,
    /// A hash of the pieces that pressed it in the last tick that used it.
    pub fingerprint: u64,
    /// A bit for each soil in it.
    pub soils: u8,
    pub exposures: Exposures,
    /// From [`Bed::tilt`].
    pub tilt: [i16; 2],
    /// Whether it has yet to be filled with its tile's cells.
    is_new: bool,
    /// Whether its thin walls are yet to topple.
    pub is_shaken: bool,
    /// The reference bit of the clock algorithm: it spares the tile from eviction once.
    pub is_recent: bool,
    /// Whether [`Store::shared`] has yet to take it as it is.
    pub is_waiting: bool,
}

impl SlotState {
    /// Whether contacts stood on it in the tick before `now`.
    pub fn stands(&self, now: u64) -> bool {
        self.used == now && self.fingerprint != 0
    }
}

#[derive(Default)]
pub(super) struct Store {
    pub slots: Vec<Slot>,
    pub states: Vec<SlotState>,
    pub residents: Residents,
    pub cold: ColdTiles,
    /// Of the host's cells, which queries read.
    pub changes: Changes,
    /// Of the newest cells, whether the host or the executor holds them.
    pub newest_changes: Changes,
    /// Differs between stores, and after a load, when versions can no longer be compared.
    pub epoch: u64,
    pub shared: Shared,
    /// A bit for each slot that a query has read since they were last taken.
    watched: Vec<AtomicU64>,
    free: Vec<u32>,
    /// The cells of the tiles that were last evicted, for the next to be admitted.
    spare_cells: Vec<Box<[Cell]>>,
    /// The slot that the clock algorithm last considered for eviction.
    clock_hand: usize,
    /// A failure of the disk that no caller has been told of.
    fault: OnceLock<Error>,
}

impl Store {
    pub fn begin_epoch(&mut self) {
        static EPOCHS: AtomicU64 = AtomicU64::new(1);
        self.epoch = EPOCHS.fetch_add(1, Relaxed);
    }

    /// No slot may be stale.
    pub fn freeze(&mut self) -> FrozenStore {
        (self.shared).freeze(
            &mut self.slots,
            &mut self.states,
            self.epoch,
            self.cold.freeze(),
        )
    }

    /// Readies some tiles for a snapshot, before the tick `now`.
    pub fn share_idle(&mut self, now: u64) {
        self.shared.sweep(&mut self.slots, &mut self.states, now);
    }

    pub fn slot_of(&self, tile: IVec2) -> Option<u32> {
        self.residents.slot(tile)
    }

    /// Whether a tile's soil may move in tick `now`.
    pub fn is_settling(&self, tile: IVec2, now: u64) -> bool {
        let state = self.slot_of(tile).map(|slot| &self.states[slot as usize]);
        state.is_some_and(|state| state.sleeps_at > now || state.is_shaken)
    }

    /// Before its clock is turned back.
    pub fn forget_ticks(&mut self) {
        for state in &mut self.states {
            (state.used, state.sleeps_at) = (0, 0);
        }
    }

    pub fn usage(&self, awake_tiles: usize) -> Usage {
        let [compressed_tiles, paged_tiles] = self.cold.counts();
        let unused = (self.free.len() - self.spare_cells.len()) * size_of::<TileCells>();
        Usage {
            resident_tiles: self.residents.len(),
            awake_tiles,
            compressed_tiles,
            paged_tiles,
            bytes: self.slots.len() * RESIDENT_BYTES - unused
                + self.cold.memory()
                + self.shared.versions.memory(),
        }
    }

    pub fn resident_count(&self) -> usize {
        self.residents.len()
    }

    /// Keeps the first failure of the disk for [`take_fault`](Self::take_fault).
    pub fn record_fault(&self, error: Error) {
        self.fault.get_or_init(|| error);
    }

    pub fn take_fault(&mut self) -> Option<Error> {
        self.fault.take()
    }

    /// Row after row.
    pub fn sorted_tiles(&self) -> Vec<IVec2> {
        let mut tiles: Vec<_> = self.tiles().collect();
        tiles.sort_unstable_by_key(|tile| (tile.y, tile.x));
        tiles
    }

    fn tiles(&self) -> impl Iterator<Item = IVec2> {
        self.residents.tiles().chain(self.cold.tiles())
    }

    fn contains(&self, tile: IVec2) -> bool {
        self.slot_of(tile).is_some() || self.cold.contains(tile)
    }

    /// The tiles that exist from `first` to `last`.
    pub fn tiles_between(&self, first: IVec2, last: IVec2) -> Vec<IVec2> {
        let count = self.residents.len() + self.cold.counts().iter().sum::<usize>();
        if (last - first + 1).as_u64vec2().element_product() < count as u64 {
            return points_between(first, last)
                .filter(|&tile| self.contains(tile))
                .collect();
        }
        self.tiles()
            .filter(|&tile| tile == tile.clamp(first, last))
            .collect()
    }

    /// The slot of a tile whose newest cells the executor holds.
    pub fn stale_slot(&self, tile: IVec2) -> Option<u32> {
        (self.slot_of(tile)).filter(|&slot| self.slots[slot as usize].stale)
    }

    /// As [`read`](Self::read), and notes that a query wants the tile's newest cells.
    pub fn query(&self, tile: IVec2, now: Weathering) -> Result<Option<Stored<'_>>, Error> {
        let Some(slot) = self.slot_of(tile) else {
            return self.read_cold(tile, now);
        };
        let (word, bit) = (&self.watched[slot as usize / 64], 1 << (slot % 64));
        // Threads would contend for a word that they all write.
        if word.load(Relaxed) & bit == 0 {
            word.fetch_or(bit, Relaxed);
        }
        Ok(Some(self.read_slot(slot)))
    }

    /// The slots that queries have read since the last call, and those around them, which a moving
    /// body reads next.
    pub fn take_watched(&mut self) -> Vec<u32> {
        let words = self.watched.iter().enumerate();
        let slots =
            words.flat_map(|(i, word)| Bits(word.swap(0, Relaxed)).map(move |bit| 64 * i + bit));
        let tiles = slots.map(|slot| self.states[slot].tile);
        let around = tiles.flat_map(|tile| points_between(tile - 1, tile + 1));
        around.filter_map(|tile| self.slot_of(tile)).collect()
    }

    /// Waits for the disk if need be.
    pub fn read(&self, tile: IVec2, now: Weathering) -> Result<Option<Stored<'_>>, Error> {
        match self.slot_of(tile) {
            Some(slot) => Ok(Some(self.read_slot(slot))),
            None => self.read_cold(tile, now),
        }
    }

    fn read_slot(&self, slot: u32) -> Stored<'_> {
        let slot = &self.slots[slot as usize];
        (Cow::Borrowed(&slot.cells), slot.exposed())
    }

    fn read_cold(&self, tile: IVec2, now: Weathering) -> Result<Option<Stored<'_>>, Error> {
        Ok(self
            .cold
            .get(tile)?
            .map(|compressed| compressed.decompress(now))
            .map(|(cells, exposed)| (cells.to_vec().into(), exposed)))
    }

    /// A tile's cells, caught up with the weather.
    pub fn caught_up(&self, tile: IVec2, now: Weathering) -> Result<(TileCells, Exposed), Error> {
        Ok(caught_up(self.read(tile, now)?, now))
    }

    /// A hash of a tile's cells and 1, or both 0 if it is undisturbed.
    pub fn hash_of(&self, tile: IVec2, now: Weathering) -> Result<(u64, usize), Error> {
        let (cells, _) = self.caught_up(tile, now)?;
        let bytes = bytemuck::cast_slice(&cells);
        Ok(match cells == BLANK_TILE {
            true => (0, 0),
            false => (
                XxHash3_64::oneshot_with_seed(bytemuck::cast(tile), bytes),
                1,
            ),
        })
    }

    /// A hash of every cell, and how many tiles are disturbed.
    pub fn hash(&self, now: Weathering) -> Result<(u64, usize), Error> {
        let hash_of = |tile| self.hash_of(tile, now);
        let add =
            |a: (u64, usize), b: (u64, usize)| Ok::<_, Error>((a.0.wrapping_add(b.0), a.1 + b.1));
        let hashes = self.sorted_tiles().into_par_iter().map(hash_of);
        hashes.try_reduce(|| (0, 0), add)
    }

    /// Brings `tiles` from the disk, with those that `resets` cut through, and returns whether all
    /// are in memory.
    pub fn fetch(
        &mut self,
        tiles: impl Iterator<Item = IVec2>,
        resets: impl Iterator<Item = [IVec2; 2]>,
        wait: bool,
    ) -> Result<bool, Error> {
        if self.cold.counts()[1] == 0 {
            return Ok(true);
        }
        let mut tiles: Vec<_> = tiles.collect();
        for cells in resets {
            let touched = self.tiles_between(tile_of(cells[0]), tile_of(cells[1]));
            tiles.extend(touched.into_iter().filter(|&tile| !covers(cells, tile)));
        }
        let mut is_ready = true;
        let paged = tiles.into_par_iter().with_min_len(LEAST_LOOKUPS / 16);
        for tile in paged
            .filter(|&tile| self.cold.is_paged(tile))
            .collect::<Vec<_>>()
        {
            is_ready &= self.cold.fetch(tile, wait)?;
        }
        Ok(is_ready)
    }

    /// Removes the tracks between two cells.
    pub fn reset(&mut self, cells @ [first, last]: [IVec2; 2], bed: &Bed, now: Weathering) {
        let tiles = self.tiles_between(tile_of(first), tile_of(last));
        let cut = tiles.iter().copied().filter(|&tile| !covers(cells, tile));
        self.admit(cut, bed, now);
        for &tile in &tiles {
            let Some(slot) = self.slot_of(tile) else {
                self.cold.remove(tile);
                continue;
            };
            let slot = &mut self.slots[slot as usize];
            for cell in points_between(
                first.max(corner_of(tile)),
                last.min(corner_of(tile + 1) - 1),
            ) {
                slot.cells[index_of(cell)] = Cell::UNDISTURBED;
            }
            slot.mark_edited();
        }
        self.record_edits(tiles);
    }

    /// Replaces whole tiles. None is undisturbed ground.
    pub fn replace<'a>(
        &mut self,
        tiles: impl Iterator<Item = (IVec2, Option<&'a CompressedTile>)>,
        now: Weathering,
    ) {
        let mut changed = Vec::new();
        for (tile, compressed) in tiles {
            if let Some(slot) = self.slot_of(tile) {
                let slot = &mut self.slots[slot as usize];
                slot.fill(compressed.map_or_else(|| blank(now), |tile| tile.decompress(now)));
                slot.mark_edited();
            } else {
                self.cold.remove(tile);
                if let Some(compressed) = compressed {
                    self.cold.insert(tile, compressed.clone());
                }
            }
            changed.push(tile);
        }
        self.record_edits(changed);
    }

    fn record_edits(&mut self, tiles: Vec<IVec2>) {
        for &tile in &tiles {
            self.shared.note(tile, 0, self.changes.revision + 1);
            if let Some(slot) = self.slot_of(tile) {
                self.shared.withdraw(slot, &mut self.states[slot as usize]);
            }
        }
        self.redraw(tiles);
    }

    /// Logs tiles as changed.
    pub fn redraw(&mut self, tiles: Vec<IVec2>) {
        self.newest_changes.record(tiles.clone());
        self.changes.record(tiles);
    }

    /// Logs the tiles that an executor has changed.
    pub fn record_results(&mut self, results: &JobResults) {
        let changed_and = |more: &[u32]| {
            let slots = results.changed.iter().chain(more);
            slots.map(|&slot| self.states[slot as usize].tile).collect()
        };
        self.changes.record(changed_and(&results.arrived));
        self.newest_changes.record(changed_and(&results.started));
    }

    /// Whether `bed` differs under any tile that pieces pressed in the tick before `now`.
    pub fn differs_under_contacts(&self, bed: &Bed, now: u64) -> bool {
        self.states.iter().zip(&self.slots).any(|(state, slot)| {
            state.stands(now)
                && bed.lattice(state.tile, bed.even_node(state.tile)).0 != *slot.lattice
        })
    }

    /// Has each tile's lattice worked out again when it is next admitted.
    pub fn forget_lattices(&mut self) {
        self.residents.bed = self.residents.bed.wrapping_add(1);
    }

    /// The tiles around a slot, each as the index in the job that it takes part with.
    pub fn neighbours(&self, slot: u32, in_job: impl Fn(u32) -> Option<u32>) -> Neighbours {
        let first = self.states[slot as usize].tile - 1;
        let around = std::array::from_fn(|i| {
            let slot = self.slot_of(first + IVec2::new(i as i32 % 3, i as i32 / 3));
            slot.and_then(&in_job).unwrap_or(Neighbours::WALL)
        });
        Neighbours { around }
    }

    /// Replaces every tile, and keeps the page file.
    pub fn replace_all(&mut self, tiles: Vec<(IVec2, CompressedTile)>) {
        let old = std::mem::take(self);
        (self.cold, self.fault, self.residents.bed) = (old.cold, old.fault, old.residents.bed);
        (self.changes, self.newest_changes) = (old.changes, old.newest_changes);
        for tile in self.cold.tiles().collect::<Vec<_>>() {
            self.cold.remove(tile);
        }
        for (tile, compressed) in tiles {
            self.cold.insert(tile, compressed);
            self.shared.note(tile, 0, 0);
        }
        self.changes.record_all();
        self.newest_changes.record_all();
    }
}

/// A tile's cells after the weather until `now`. None is undisturbed ground.
pub(super) fn caught_up(stored: Option<Stored>, now: Weathering) -> (TileCells, Exposed) {
    let (mut cells, mut exposed) = blank(now);
    if let Some((stored, own)) = stored {
        cells.copy_from_slice(&stored);
        weather_all(&mut cells, &own, now);
        exposed.exposures = own.exposures;
    }
    (cells, exposed)
}

/// An undisturbed tile.
pub(super) fn blank(then: Weathering) -> (TileCells, Exposed) {
    (
        BLANK_TILE,
        Exposed {
            then,
            ..Exposed::default()
        },
    )
}

/// Whether a whole tile lies between two cells.
fn covers([first, last]: [IVec2; 2], tile: IVec2) -> bool {
    first.cmple(corner_of(tile)).all() && last.cmpge(corner_of(tile) + (TILE_SIDE as i32 - 1)).all()
}
