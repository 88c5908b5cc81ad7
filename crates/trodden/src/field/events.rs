//! What has happened to a field lately, for the details that are only drawn.

use std::collections::VecDeque;

use glam::{DVec2, IVec2};
use rustc_hash::FxHashSet;

use crate::shape::Atlas;
use crate::stamp::{Plain, Stamp};
use crate::{Contact, Tick};

/// The most events that wait for a reader, and the most stamps that one tick adds.
const KEPT: usize = 1 << 16;
const STAMPS_A_TICK: usize = 1024;

/// Something that has happened to a field. Public only for the renderer.
pub enum Event {
    /// A contact has pressed, in the tick with that number. One that stays as it is counts once.
    Pressed(u64, Contact),
    /// All tracks between two corners are gone.
    Reset([DVec2; 2]),
}

enum Entry {
    Pressed(u64, Stamp),
    Reset([DVec2; 2]),
}

/// Keeps nothing until it is first read, so that a server does not pay for it.
#[derive(Default)]
pub(crate) struct EventLog {
    is_read: bool,
    entries: VecDeque<Entry>,
    /// The stamps of the last tick.
    held: FxHashSet<Plain>,
    /// Stamps that were logged as they were predicted, and that no tick has brought yet.
    foreseen: FxHashSet<Plain>,
}

impl EventLog {
    fn push(&mut self, entry: Entry) {
        if self.entries.len() == KEPT {
            self.entries.pop_front();
        }
        self.entries.push_back(entry);
    }

    pub fn record(&mut self, tick: &Tick, cell_size: f64) {
        if !self.is_read {
            return;
        }
        for cells in tick.resets() {
            let corners = [cells[0], cells[1] + IVec2::ONE];
            self.push(Entry::Reset(corners.map(|at| at.as_dvec2() * cell_size)));
        }
        let step = tick.stamps.len().div_ceil(STAMPS_A_TICK).max(1);
        let stamps = tick.stamps.iter().step_by(step);
        let held = std::mem::replace(&mut self.held, stamps.clone().map(Stamp::plain).collect());
        for stamp in stamps.filter(|stamp| stamp.goes_on() || !held.contains(&stamp.plain())) {
            if !self.foreseen.remove(&stamp.plain()) {
                self.push(Entry::Pressed(tick.number, *stamp));
            }
        }
    }

    /// Logs a client's own stamps now, in place of when the server's tick brings them.
    pub fn foresee(&mut self, stamps: &[Stamp], now: u64) {
        if !self.is_read {
            return;
        }
        if self.foreseen.len() > KEPT {
            self.forget_foreseen();
        }
        for stamp in stamps.iter().take(STAMPS_A_TICK) {
            self.foreseen.insert(stamp.plain());
            self.push(Entry::Pressed(now, *stamp));
        }
    }

    pub fn forget_foreseen(&mut self) {
        self.foreseen.clear();
    }

    /// After a load.
    pub fn record_new_tracks(&mut self) {
        self.entries = [Entry::Reset([DVec2::MIN, DVec2::MAX])].into();
    }

    /// What has happened since the last call, the oldest first.
    pub fn take(&mut self, atlas: &Atlas, cell_size: f64) -> Vec<Event> {
        self.is_read = true;
        let event = |entry| match entry {
            Entry::Pressed(tick, stamp) => Event::Pressed(tick, stamp.contact(atlas, cell_size)),
            Entry::Reset(corners) => Event::Reset(corners),
        };
        self.entries.drain(..).map(event).collect()
    }
}
