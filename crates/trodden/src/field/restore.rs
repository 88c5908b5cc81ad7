//! Takes tiles out and puts them back, for undoing.

use glam::IVec2;

use super::{Field, CompressedTile};
use crate::Error;
use crate::cell::BLANK_TILE;
use crate::executor::Freshness;

impl Field {
    /// None for undisturbed ground.
    pub fn compressed(&self, tile: IVec2) -> Result<Option<CompressedTile>, Error> {
        let now = self.weather.weathering();
        Ok(CompressedTile::new(&self.store.caught_up(tile, now)?, now))
    }

    /// Replaces tiles, and stops all settling so that they stay as they are.
    pub fn restore<'a>(&mut self, tiles: impl Iterator<Item = (IVec2, Option<&'a CompressedTile>)>) {
        self.poll(Freshness::Exact);
        for slot in self.awake.drain(..).chain(self.shaken.drain(..)) {
            let state = &mut self.store.states[slot as usize];
            (state.sleeps_at, state.is_shaken) = (0, false);
            let slot = &mut self.store.slots[slot as usize];
            slot.surplus = 0;
            slot.mark_edited();
        }
        let (now, mut changed) = (self.weather.weathering(), Vec::new());
        for (tile, compressed) in tiles {
            if let Some(&slot) = self.store.resident.get(&tile) {
                let slot = &mut self.store.slots[slot as usize];
                slot.cells
                    .copy_from_slice(&compressed.map_or(BLANK_TILE, |compressed| compressed.decompress(now)));
                slot.weathering = now;
                slot.mark_edited();
            } else {
                self.store.cold.remove(tile);
                compressed
                    .into_iter()
                    .for_each(|compressed| self.store.cold.insert(tile, compressed.clone()));
            }
            changed.push(tile);
        }
        self.pressed_in = None;
        self.changes.record(changed);
    }
}
