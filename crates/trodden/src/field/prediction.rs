//! A client's own tracks, before the server's ticks bring them.
//!
//! Its input runs on a copy of the tiles that it reaches. That copy is made anew whenever a tick has
//! changed the real ones, so it stays a round trip ahead, and comes to rest as they will.

use std::collections::VecDeque;

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Field;
use super::passes::PassLog;
use super::scheduler::Scheduler;
use super::store::Stored;
use crate::executor::Freshness;
use crate::stamp::{Plain, Stamp};
use crate::tick::Command;
use crate::{Error, Tick, Weather};

/// Past this many resident tiles the copy starts afresh.
const MOST_TILES: usize = 1024;

/// A tick of input that the server has yet to run.
struct Pending {
    input: Tick,
    /// The stamp that it will be known by. None if nothing in it is new.
    marker: Option<Plain>,
}

#[derive(Default)]
pub(crate) struct Prediction {
    pending: VecDeque<Pending>,
    /// The stamps of the last input.
    held: Vec<Stamp>,
    /// With the count of the field's beds when it was made.
    copy: Option<(Box<Field>, u32)>,
    /// How many of the pending ticks the copy has run. None if it must be made anew.
    done: Option<usize>,
    copied: FxHashSet<IVec2>,
    /// The tiles in which it differs.
    changed: FxHashSet<IVec2>,
}

impl Prediction {
    /// Takes in a tick of input, and returns what is new in it.
    pub fn add(&mut self, input: &Tick, tick_rate: u32) -> Tick {
        let mut input = input.clone();
        (input.commands).retain(|command| matches!(command, Command::Sole(_) | Command::Apron));
        let held = FxHashSet::from_iter(self.held.iter().map(Stamp::plain));
        let mut new = input.clone();
        (new.stamps).retain(|stamp| stamp.goes_on() || !held.contains(&stamp.plain()));
        self.held.clone_from(&input.stamps);
        let marker = new.stamps.first().map(Stamp::plain);
        if marker.is_some() || !self.pending.is_empty() || !self.changed.is_empty() {
            self.pending.push_back(Pending { input, marker });
        }
        // What the server has not run after a second, it has refused.
        if self.pending.len() > tick_rate as usize {
            self.pending.drain(..self.pending.len() / 4);
            self.done = None;
        }
        new
    }

    /// Drops the input that a tick of the server's has brought, with all before it.
    pub fn confirm(&mut self, tick: &Tick) {
        self.done = None;
        if self.pending.is_empty() {
            return;
        }
        let mut counts = FxHashMap::<Plain, u32>::default();
        for stamp in &tick.stamps {
            *counts.entry(stamp.plain()).or_default() += 1;
        }
        let mut confirmed = usize::from(self.pending[0].marker.is_none());
        for (index, pending) in self.pending.iter().enumerate() {
            if let Some(count @ 1..) = pending.marker.and_then(|marker| counts.get_mut(&marker)) {
                (*count, confirmed) = (*count - 1, index + 1);
            }
        }
        self.pending.drain(..confirmed);
    }

    /// For a ground that goes on without its server.
    pub fn give_up(&mut self) {
        self.pending.clear();
        self.done = None;
    }

    fn is_idle(&self) -> bool {
        self.pending.is_empty() && self.changed.is_empty()
    }

    /// The predicted cells of a tile, where they differ.
    pub fn tile(&self, tile: IVec2) -> Option<Stored<'_>> {
        let (copy, _) = self
            .copy
            .as_ref()
            .filter(|_| self.changed.contains(&tile))?;
        copy.store.read(tile, copy.weather.weathering()).ok()?
    }

    /// Brings the copy up to date, and has the tiles drawn again that it may have changed.
    pub fn update(&mut self, field: &mut Field) -> Result<(), Error> {
        if self.is_idle() {
            return Ok(());
        }
        let mut redrawn = FxHashSet::default();
        let outcome = self.run(field, &mut redrawn);
        let is_awaiting = self.pending.iter().any(|pending| pending.marker.is_some());
        if outcome.is_err() || (!is_awaiting && self.changed.is_empty()) {
            redrawn.extend(self.changed.drain());
            (self.pending, self.copied, self.done) = Default::default();
            field.events.forget_foreseen();
        }
        field.store.redraw(Vec::from_iter(redrawn));
        outcome
    }

    fn run(&mut self, field: &mut Field, redrawn: &mut FxHashSet<IVec2>) -> Result<(), Error> {
        field.poll(Freshness::Exact);
        let beds = field.store.residents.bed;
        let is_outdated = |(copy, made_for): &mut (Box<Field>, u32)| {
            *made_for != beds || copy.store.resident_count() > MOST_TILES
        };
        if self.copy.take_if(is_outdated).is_some() {
            self.done = None;
        }
        let (copy, _) = (self.copy).get_or_insert_with(|| (Box::new(field.blank_copy()), beds));
        let done = self.done.replace(self.pending.len());
        if done.is_none() {
            redrawn.extend(self.changed.drain());
            self.copied
                .retain(|&tile| field.store.is_settling(tile, field.ticks));
            for pending in &self.pending {
                self.copied
                    .extend(copy.tiles_under(&pending.input, &field.atlas)?);
            }
            copy.copy_state(field, &self.copied)?;
        }
        for Pending { input, .. } in self.pending.range_mut(done.unwrap_or(0)..) {
            let mut new = copy.tiles_under(input, &field.atlas)?;
            new.retain(|&tile| self.copied.insert(tile));
            copy.copy_tiles(field, new)?;
            let revision = copy.changes().revision;
            (input.number, input.rule) = (copy.ticks, field.bed.rule);
            copy.apply(input, true)?;
            let changed = copy.changes().since(revision).unwrap_or_default();
            redrawn.extend(&changed);
            self.changed.extend(changed);
        }
        copy.take_scoops();
        Ok(())
    }
}

impl Field {
    fn blank_copy(&self) -> Self {
        let mut copy = Self::new(
            self.bed.surface.clone(),
            self.settings.with_memory_budget_mb(256.0),
        );
        copy.lay_bed(
            self.bed.surface.clone(),
            self.bed.rule,
            self.bed.has_apron(),
        );
        copy
    }

    /// The tiles that a tick presses or wakes.
    fn tiles_under(
        &mut self,
        tick: &Tick,
        known: &crate::shape::Atlas,
    ) -> Result<Vec<IVec2>, Error> {
        if tick.commands.contains(&Command::Apron) && !self.bed.has_apron() {
            self.lay_bed(self.bed.surface.clone(), self.bed.rule, true);
        }
        for baked in tick.stamps.iter().flat_map(|stamp| known.get(stamp.shape)) {
            self.atlas.insert(&baked.sole)?;
        }
        let mut job = Default::default();
        self.cut(tick, &mut job)?;
        self.sorter.sort(&self.store.residents, &mut job.lists)?;
        Ok(self.sorter.tiles().collect())
    }

    /// Takes another field's clock, and some of its tiles with how they settle. The weather stops.
    fn copy_state(&mut self, other: &Self, tiles: &FxHashSet<IVec2>) -> Result<(), Error> {
        self.scheduler.halt(&mut self.store);
        self.store.forget_ticks();
        (self.ticks, self.weather) = (other.ticks, other.weather);
        self.weather.current = Weather::default();
        self.passes = PassLog::new(self.settings);
        self.follow_season();
        self.copy_tiles(other, tiles.iter().copied().collect())?;
        let live = |&tile: &IVec2| {
            Scheduler::live_tile(&other.store, other.store.slot_of(tile)?, other.ticks)
        };
        let pressed_in = other
            .scheduler
            .is_unedited()
            .then(|| self.weather.weathering());
        self.resume(&Vec::from_iter(tiles.iter().filter_map(live)), pressed_in);
        Ok(())
    }

    fn copy_tiles(&mut self, other: &Self, tiles: Vec<IVec2>) -> Result<(), Error> {
        let now = self.weather.weathering();
        let slots = self.store.admit(tiles.iter().copied(), &self.bed, now);
        for (tile, slot) in tiles.into_iter().zip(slots) {
            let slot = &mut self.store.slots[slot as usize];
            slot.fill(other.store.caught_up(tile, now)?);
            slot.mark_edited();
        }
        Ok(())
    }
}
