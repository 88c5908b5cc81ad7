//! Admits tiles to slots, and evicts them.

use std::mem::take;
use std::sync::atomic::AtomicU64;

use glam::IVec2;
use rayon::prelude::*;

use super::{LEAST_LOOKUPS, SlotState, Store, blank};
use crate::background::both;
use crate::executor::{Slot, pick};
use crate::field::bed::Bed;
use crate::field::compression::CompressedTile;
use crate::field::residents::Residents;
use crate::{Cell, Weathering};

/// A slot, and the cells that it had.
type Leaving = (u32, Box<[Cell]>);

impl Store {
    /// Gives each tile a slot and a lattice, and returns the slots. None of them may be on disk.
    pub fn admit(
        &mut self,
        tiles: impl Iterator<Item = IVec2>,
        bed: &Bed,
        now: Weathering,
    ) -> Vec<u32> {
        let mut unprepared = Vec::new();
        let admit = |tile: IVec2| {
            let slot = self.residents.prepared(tile).unwrap_or_else(|| {
                let slot = self.slot_of(tile).unwrap_or_else(|| self.vacancy(tile));
                self.residents.insert(tile, slot, None);
                unprepared.push(slot);
                slot
            });
            self.states[slot as usize].is_recent = true;
            slot
        };
        let slots = tiles.map(admit).collect();
        unprepared.sort_unstable();
        let tiles = pick(&mut self.slots, &unprepared).zip(pick(&mut self.states, &unprepared));
        let prepare = |(slot, state): (&mut Slot, &mut SlotState)| {
            let compressed = self.cold.in_memory(state.tile);
            if std::mem::take(&mut state.is_new) {
                slot.fill(compressed.map_or_else(|| blank(now), |tile| tile.decompress(now)));
            }
            let even_node = bed.even_node(state.tile);
            (*slot.lattice, state.soils, state.exposures) = bed.lattice(state.tile, even_node);
            state.tilt = bed.tilt(state.tile, state.soils);
            slot.mark_edited();
            let even_bed = even_node.map(|node| (node, state.exposures.of_cell(0)));
            (state.tile, even_bed, compressed.is_some())
        };
        let tiles = Vec::from_iter(tiles).into_par_iter().with_min_len(16);
        let prepared: Vec<_> = tiles.map(prepare).collect();
        for (slot, (tile, even_bed, was_cold)) in unprepared.into_iter().zip(prepared) {
            self.residents.insert(tile, slot, even_bed);
            if was_cold {
                self.cold.remove(tile);
            }
        }
        slots
    }

    fn vacancy(&mut self, tile: IVec2) -> u32 {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.states.push(SlotState::default());
            (self.watched).resize_with(self.slots.len().div_ceil(64), AtomicU64::default);
            self.slots.len() as u32 - 1
        });
        let state = &mut self.states[index as usize];
        *state = SlotState {
            tile,
            is_new: true,
            is_waiting: state.is_waiting,
            ..SlotState::default()
        };
        self.shared.withdraw(index, state);
        self.slots[index as usize].cells = self.spare_cells.pop().unwrap_or_default().into();
        index
    }

    /// Compresses tiles that tick `now - 1` did not use, until at most `limit` are resident, and pages
    /// out what is past `cold_bytes`. Returns whether it fell short because some slots are stale.
    ///
    /// Much of that keeps one thread busy, so others do some work `meanwhile`.
    pub fn evict(
        &mut self,
        [limit, cold_bytes]: [usize; 2],
        now: u64,
        meanwhile: impl FnOnce(&Residents) + Send,
    ) -> bool {
        let (leaving, is_short) = self.vacate(limit, now);
        let compress = |(slot, cells): &Leaving| {
            let (tile, exposed) = (
                self.states[*slot as usize].tile,
                self.slots[*slot as usize].exposed(),
            );
            Some((tile, CompressedTile::new(cells, exposed)?))
        };
        let compressed = leaving.par_iter().with_min_len(16).filter_map(compress);
        let compressed: Vec<_> = compressed.collect();
        let lay_to_rest = || {
            for (tile, compressed) in compressed {
                self.cold.insert(tile, compressed);
            }
            self.cold.trim(cold_bytes)
        };
        let others = || {
            for &(slot, _) in &leaving {
                let state = &self.states[slot as usize];
                self.shared.note(state.tile, state.used, 0);
            }
            meanwhile(&self.residents)
        };
        if let (Err(error), _) = both(leaving.len() > LEAST_LOOKUPS / 16, lay_to_rest, others) {
            self.record_fault(error);
        }
        for (slot, cells) in leaving {
            self.free.push(slot);
            self.spare_cells.push(cells);
        }
        self.spare_cells.truncate(limit / 16);
        is_short
    }

    /// Takes the cells out of slots, chosen by the clock algorithm. Also returns whether stale ones
    /// have made it fall short.
    fn vacate(&mut self, limit: usize, now: u64) -> (Vec<Leaving>, bool) {
        let (mut leaving, mut met_stale) = (Vec::new(), false);
        for _ in 0..2 * self.slots.len() {
            if self.residents.len() <= limit {
                break;
            }
            self.clock_hand += 1;
            if self.clock_hand >= self.slots.len() {
                self.clock_hand = 0;
            }
            let (slot, state) = (
                &mut self.slots[self.clock_hand],
                &mut self.states[self.clock_hand],
            );
            let is_needed = state.used == now || state.sleeps_at > now || state.is_shaken;
            if is_needed || take(&mut state.is_recent) || slot.cells.is_empty() {
                continue;
            }
            met_stale |= slot.stale;
            if !slot.stale {
                self.shared.withdraw(self.clock_hand as u32, state);
                self.residents.remove(state.tile);
                leaving.push((self.clock_hand as u32, slot.cells.take()));
            }
        }
        (leaving, met_stale && self.residents.len() > limit)
    }
}
