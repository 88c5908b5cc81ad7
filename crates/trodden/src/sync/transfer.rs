//! Cuts a snapshot into parts, in the order in which a client needs them.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{DVec2, IVec2};

use crate::Error;
use crate::cell::points_between;
use crate::field::{Scope, Sectors, Snapshot, sector_side};

/// A part is full with so many tiles: about 50 kB.
const TILES: usize = 128;

/// A snapshot, or some of its sectors, on the way to one client.
pub(super) struct Transfer {
    snapshot: Arc<Snapshot>,
    /// The sectors of a repair. A join has all.
    only: Option<Vec<IVec2>>,
    /// Those that are yet to be sent. None before the first part.
    left: Option<Sectors>,
    /// Those that ticks have come to or near, in that order.
    urgent: VecDeque<IVec2>,
}

impl Transfer {
    pub fn new(snapshot: Arc<Snapshot>, only: Option<Vec<IVec2>>) -> Self {
        Self {
            snapshot,
            only,
            left: None,
            urgent: VecDeque::new(),
        }
    }

    pub fn is_done(&self) -> bool {
        self.left.as_ref().is_some_and(Sectors::is_empty)
    }

    /// A save with the next sectors: those that ticks wait for, and then the nearest to the `players`.
    /// `pressed` has the sectors of the contacts since the last part.
    pub fn next_part(&mut self, pressed: &Sectors, players: &[DVec2]) -> Result<Vec<u8>, Error> {
        let (snapshot, is_first) = (&*self.snapshot, self.left.is_none());
        let left = self.left.get_or_insert_with(|| match &self.only {
            Some(sectors) => sectors.iter().copied().collect(),
            None => snapshot.sectors().collect(),
        });
        let live = snapshot.live_sectors().take_while(|_| is_first);
        let mut sectors: Vec<_> = live.filter(|sector| left.remove(sector)).collect();
        let around = pressed
            .iter()
            .flat_map(|&at| points_between(at - 1, at + 1));
        (self.urgent).extend(
            pressed
                .iter()
                .copied()
                .chain(around)
                .filter(|at| left.contains(at)),
        );

        let side = sector_side(snapshot.cell_size());
        let distance = |sector: &IVec2| {
            let middle = (sector.as_dvec2() + 0.5) * side;
            let distances = players.iter().map(|player| player.distance(middle));
            distances.reduce(f64::min).unwrap_or(middle.length())
        };
        let nearest = |left: &Sectors| {
            left.iter()
                .copied()
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        // The first part also has the ground under a player.
        let mut next = nearest(left).filter(|_| is_first);
        let mut tiles = 0;
        while tiles < TILES
            && let Some(sector) = next
                .take()
                .or_else(|| self.urgent.pop_front())
                .or_else(|| nearest(left))
        {
            if left.remove(&sector) {
                sectors.push(sector);
                tiles += snapshot.tile_count(sector).max(1);
            }
        }
        if !is_first {
            return snapshot.write_sectors(&sectors);
        }
        let scope = Scope {
            replaced: self.only.is_some().then(|| sectors.clone()),
            awaited: left.iter().copied().collect(),
            omits_edits: false,
        };
        snapshot.write(&sectors, &scope)
    }
}
