//! Every tile of a field, wherever it is kept.

use std::borrow::Cow;

use glam::IVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bed::Bed;
use super::cold::ColdTiles;
use super::compression::CompressedTile;
use crate::cell::{BLANK_TILE, points_between, weather_all};
use crate::executor::{Lattice, Neighbours, Slot};
use crate::{Cell, Error, TileCells, Weathering};

/// What a resident tile takes in all: under 4.5 bytes a cell.
pub(super) const RESIDENT_BYTES: usize =
    size_of::<TileCells>() + size_of::<Lattice>() + size_of::<Slot>() + size_of::<SlotState>() + 32;
/// Fewer tiles than this are not worth another thread to look up.
pub(super) const LEAST_LOOKUPS: usize = 2048;

/// A tile's cells, and the weather that they have had.
pub(super) type Stored<'a> = (Cow<'a, [Cell]>, Weathering);

/// What the field knows of a slot, and executors need not.
#[derive(Clone, Copy, Default)]
pub(super) struct SlotState {
    pub tile: IVec2,
    /// The last tick that used it, plus 1.
    pub used: u64,
    /// The first tick in which it no longer settles.
    pub sleeps_at: u64,
    /// Of the pieces that pressed it in the last tick that used it.
    pub fingerprint: u64,
    /// Its index among the tiles of the job that it was last in.
    pub in_job: u32,
    /// A bit for each soil in it. None until its lattice is that of the current bed.
    pub soils: Option<u8>,
    /// The rest of what is known of its bed.
    pub tilt: [i16; 2],
    pub even_node: Option<u32>,
    /// Whether its thin walls are yet to topple.
    pub is_shaken: bool,
    /// Spares it the next time that the hand passes.
    pub is_recent: bool,
}

impl SlotState {
    /// Whether pieces pressed it in the tick before `now`.
    pub fn stands(&self, now: u64) -> bool {
        self.used == now && self.fingerprint != 0
    }
}

#[derive(Default)]
pub(super) struct Store {
    pub slots: Vec<Slot>,
    pub states: Vec<SlotState>,
    pub resident: FxHashMap<IVec2, u32>,
    pub cold: ColdTiles,
    free: Vec<u32>,
    /// Where the search for tiles to evict goes on.
    clock_hand: usize,
}

impl Store {
    pub fn memory(&self) -> usize {
        let unused = self.free.len() * size_of::<TileCells>();
        self.slots.len() * RESIDENT_BYTES - unused + self.cold.memory()
    }

    pub fn tiles(&self) -> impl Iterator<Item = IVec2> {
        self.resident.keys().copied().chain(self.cold.tiles())
    }

    pub fn contains(&self, tile: IVec2) -> bool {
        self.resident.contains_key(&tile) || self.cold.contains(tile)
    }

    /// The tiles that exist from `first` to `last`.
    pub fn tiles_between(&self, first: IVec2, last: IVec2) -> Vec<IVec2> {
        let count = self.resident.len() + self.cold.counts().iter().sum::<usize>();
        if (last - first + 1).as_u64vec2().element_product() < count as u64 {
            return points_between(first, last)
                .filter(|&tile| self.contains(tile))
                .collect();
        }
        self.tiles()
            .filter(|&tile| tile == tile.clamp(first, last))
            .collect()
    }

    /// Waits for the disk if need be.
    pub fn read(&self, tile: IVec2, now: Weathering) -> Result<Option<Stored<'_>>, Error> {
        if let Some(&slot) = self.resident.get(&tile) {
            let slot = &self.slots[slot as usize];
            return Ok(Some((Cow::Borrowed(&slot.cells), slot.weathering)));
        }
        Ok(self
            .cold
            .get(tile)?
            .map(|compressed| (compressed.decompress(now).to_vec().into(), now)))
    }

    /// A tile's cells, caught up with the weather.
    pub fn caught_up(&self, tile: IVec2, now: Weathering) -> Result<TileCells, Error> {
        let mut cells = BLANK_TILE;
        if let Some((stored, then)) = self.read(tile, now)? {
            cells.copy_from_slice(&stored);
            weather_all(&mut cells, then, now);
        }
        Ok(cells)
    }

    /// The slot of a resident tile whose lattice is that of the current bed.
    pub fn prepared(&self, tile: IVec2) -> Option<u32> {
        let slot = *self.resident.get(&tile)?;
        self.states[slot as usize].soils.map(|_| slot)
    }

    /// Gives each tile a slot and a lattice, and returns the slots. None of them may be on disk.
    pub fn admit(
        &mut self,
        tiles: impl Iterator<Item = IVec2>,
        bed: &Bed,
        now: Weathering,
    ) -> Vec<u32> {
        let mut unprepared = Vec::new();
        let admit = |tile: IVec2| {
            let (index, compressed) = match self.resident.get(&tile) {
                Some(&index) => (index, None),
                None => (self.vacancy(tile), self.cold.remove(tile)),
            };
            let state = &mut self.states[index as usize];
            state.is_recent = true;
            if state.soils.is_none() {
                state.soils = Some(0);
                unprepared.push((
                    index as usize,
                    tile,
                    compressed,
                    std::mem::take(&mut self.slots[index as usize]),
                ));
            }
            index
        };
        let slots = tiles.map(admit).collect();
        let prepare = |(_, tile, compressed, slot): &mut (usize, IVec2, Option<CompressedTile>, Slot)| {
            if slot.cells.is_empty() {
                slot.cells = Box::new(
                    compressed
                        .take()
                        .map_or(BLANK_TILE, |compressed| compressed.decompress(now)),
                );
                slot.weathering = now;
            }
            let soils;
            let even_node = bed.even_node(*tile);
            (*slot.lattice, soils) = bed.lattice(*tile, even_node);
            slot.mark_edited();
            (soils, bed.tilt(*tile, soils), even_node)
        };
        let beds: Vec<_> = unprepared
            .par_iter_mut()
            .with_min_len(16)
            .map(prepare)
            .collect();
        for ((index, _, _, slot), (soils, tilt, even_node)) in unprepared.into_iter().zip(beds) {
            let state = &mut self.states[index];
            (state.soils, state.tilt, state.even_node) = (Some(soils), tilt, even_node);
            self.slots[index] = slot;
        }
        slots
    }

    /// The tiles around a slot that take part with it. They are all in the current job.
    pub fn neighbours(&self, slot: u32, takes_part: impl Fn(&SlotState) -> bool) -> Neighbours {
        let first = self.states[slot as usize].tile - 1;
        let around = std::array::from_fn(|i| {
            let slot = self
                .resident
                .get(&(first + IVec2::new(i as i32 % 3, i as i32 / 3)));
            let state = slot.map(|&slot| &self.states[slot as usize]);
            state.filter(|state| takes_part(state))
                .map_or(Neighbours::WALL, |state| state.in_job)
        });
        Neighbours { around }
    }

    fn vacancy(&mut self, tile: IVec2) -> u32 {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.states.push(SlotState::default());
            self.slots.len() as u32 - 1
        });
        self.states[index as usize] = SlotState {
            tile,
            ..SlotState::default()
        };
        self.resident.insert(tile, index);
        index
    }

    /// Compresses tiles that tick `now - 1` did not use, until at most `limit` are resident. Returns
    /// whether an executor's newer cells kept it from that.
    pub fn evict(&mut self, limit: usize, now: u64) -> bool {
        let (mut leaving, mut met_stale) = (Vec::new(), false);
        let excess = self.resident.len().saturating_sub(limit);
        for _ in 0..2 * self.slots.len() {
            if leaving.len() == excess {
                break;
            }
            self.clock_hand = if self.clock_hand + 1 < self.slots.len() {
                self.clock_hand + 1
            } else {
                0
            };
            let (slot, state) = (&mut self.slots[self.clock_hand], &mut self.states[self.clock_hand]);
            let is_needed = state.used == now || state.sleeps_at > now || state.is_shaken;
            if is_needed || slot.cells.is_empty() || std::mem::take(&mut state.is_recent) {
                continue;
            }
            met_stale |= slot.stale;
            if !slot.stale {
                leaving.push((state.tile, std::mem::take(&mut slot.cells), slot.weathering));
                self.resident.remove(&state.tile);
                self.free.push(self.clock_hand as u32);
            }
        }
        let is_short = leaving.len() < excess;
        let compress =
            |(tile, cells, then): (_, Box<[Cell]>, _)| Some((tile, CompressedTile::new(&cells, then)?));
        let compressed: Vec<_> = leaving
            .into_par_iter()
            .with_min_len(16)
            .filter_map(compress)
            .collect();
        compressed
            .into_iter()
            .for_each(|(tile, compressed)| self.cold.insert(tile, compressed));
        is_short && met_stale
    }

    /// Forgets every tile, and keeps the page file.
    pub fn clear(&mut self) {
        let mut cold = std::mem::take(&mut self.cold);
        cold.tiles()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|tile| _ = cold.remove(tile));
        *self = Self {
            cold,
            ..Self::default()
        };
    }
}
