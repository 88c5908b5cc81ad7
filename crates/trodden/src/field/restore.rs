//! Takes tiles out and puts them back, for undoing.

use glam::IVec2;

use super::{Field, Packed};
use crate::Error;
use crate::cell::BLANK_TILE;
use crate::executor::Freshness;

impl Field {
    /// None for undisturbed ground.
    pub fn packed(&self, tile: IVec2) -> Result<Option<Packed>, Error> {
        let now = self.sky.weathering();
        Ok(Packed::new(&self.store.caught_up(tile, now)?, now))
    }

    /// Replaces tiles, and stops all settling so that they stay as they are.
    pub fn restore<'a>(&mut self, tiles: impl Iterator<Item = (IVec2, Option<&'a Packed>)>) {
        self.poll(Freshness::Exact);
        for slot in self.awake.drain(..).chain(self.shaken.drain(..)) {
            let note = &mut self.store.notes[slot as usize];
            (note.sleeps_at, note.is_shaken) = (0, false);
            let slot = &mut self.store.slots[slot as usize];
            slot.surplus = 0;
            slot.mark_edited();
        }
        let (now, mut changed) = (self.sky.weathering(), Vec::new());
        for (tile, packed) in tiles {
            if let Some(&slot) = self.store.resident.get(&tile) {
                let slot = &mut self.store.slots[slot as usize];
                slot.cells
                    .copy_from_slice(&packed.map_or(BLANK_TILE, |packed| packed.unpack(now)));
                slot.weathering = now;
                slot.mark_edited();
            } else {
                self.store.cold.remove(tile);
                packed
                    .into_iter()
                    .for_each(|packed| self.store.cold.insert(tile, packed.clone()));
            }
            changed.push(tile);
        }
        self.pressed_in = None;
        self.changes.record(changed);
    }
}
