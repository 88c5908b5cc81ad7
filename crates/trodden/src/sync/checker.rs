//! Chooses the sectors whose hashes a server sends.

use std::collections::VecDeque;

use glam::IVec2;

use super::message::MOST_SECTORS;
use crate::field::{Sectors, sector_of};
use crate::{Error, Ground};

/// Checks a second while tracks change, and the tiles after which each takes no more sectors.
const RATE: u32 = 6;
const TILES: usize = 128;
/// Seconds from one sector at rest to the next.
const SWEEP: u32 = 8;

#[derive(Default)]
pub(super) struct Checker {
    /// The sectors that have changed since their last check, the oldest first, and the same as a set.
    changed: VecDeque<IVec2>,
    listed: Sectors,
    /// The sector at rest that was checked last.
    swept: Option<IVec2>,
}

impl Checker {
    pub fn note(&mut self, tiles: &[IVec2]) {
        let sectors = tiles.iter().map(|&tile| sector_of(tile));
        self.changed
            .extend(sectors.filter(|&sector| self.listed.insert(sector)));
    }

    /// The hashes to send after the tick that has just run, if any.
    pub fn check(&mut self, ground: &mut Ground) -> Result<Vec<(IVec2, u32)>, Error> {
        let (ticks, tick_rate) = (ground.ticks(), ground.settings().tick_rate);
        if ticks.is_multiple_of((SWEEP * tick_rate).into()) {
            let key = |at: IVec2| at.to_array();
            let order = |&at: &IVec2| (Some(key(at)) <= self.swept.map(key), key(at));
            self.swept = ground.field.sectors().min_by_key(order);
            self.changed
                .extend(self.swept.filter(|&sector| self.listed.insert(sector)));
        }
        if self.changed.is_empty() || !ticks.is_multiple_of((tick_rate / RATE).into()) {
            return Ok(Vec::new());
        }
        let mut tiles = 0;
        let has_room = |sector: &&IVec2| {
            let had_room = tiles < TILES;
            tiles += ground.field.tiles_in(**sector).len();
            had_room
        };
        let sectors = self.changed.iter().take(MOST_SECTORS).take_while(has_room);
        let sectors: Vec<_> = sectors.copied().collect();
        let hashes = ground.field.hash_sectors(&sectors)?.unwrap_or_default();
        for sector in self.changed.drain(..hashes.len()) {
            self.listed.remove(&sector);
        }
        Ok(sectors
            .into_iter()
            .zip(hashes.into_iter().map(|hash| hash as u32))
            .collect())
    }
}
