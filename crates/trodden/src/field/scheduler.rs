//! Decides which tiles a tick works on.

use std::mem::replace;

use bytemuck::{Pod, Zeroable};
use glam::IVec2;
use rayon::prelude::*;

use super::bed::Bed;
use super::bins::{Bin, Sorter};
use super::plan::{Moment, Plan, Planner};
use super::store::{LEAST_LOOKUPS, Store};
use crate::Weathering;
use crate::executor::Job;

/// Times a second that soil settles for a round, and that thin walls topple.
const SETTLING_RATE: u32 = 60;
const TOPPLING_RATE: u32 = 10;
/// The most ranges of slots that threads plan apart.
const MOST_PLANS: usize = 32;

/// A tile that settles, is yet to topple, or lay under contacts in the last tick.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LiveTile {
    pub tile: IVec2,
    pub ticks_left: u32,
    pub is_shaken: u32,
    pub surplus: i64,
    /// A hash of those contacts, or 0.
    pub fingerprint: u64,
}

/// Knows which tiles still move, and plans each tick's work.
#[derive(Default)]
pub(super) struct Scheduler {
    /// The slots that settle in the next tick.
    awake: Vec<u32>,
    /// The slots whose thin walls are yet to topple.
    shaken: Vec<u32>,
    /// The slots that lay under contacts in the last tick.
    standing: Vec<u32>,
    /// The weather that the last tick pressed in. None if cells or the bed have been edited since.
    pressed_in: Option<Weathering>,
    /// The count of beds when the tiles that still move were last given lattices.
    bed: u32,
    /// Kept from tick to tick for their allocations. The second has each slot's index in the job.
    plans: Vec<Plan>,
    in_job: Vec<u32>,
}

impl Scheduler {
    /// Goes on from the [`live_tiles`](Self::live_tiles) of a save, which lie in those `slots`.
    pub fn resume(
        live: &[LiveTile],
        pressed_in: Option<Weathering>,
        store: &mut Store,
        slots: &[u32],
        now: u64,
    ) -> Self {
        let (mut awake, mut shaken) = (Vec::new(), Vec::new());
        (store.states.iter_mut()).for_each(|state| state.fingerprint = 0);
        for (&slot, live) in slots.iter().zip(live) {
            let state = &mut store.states[slot as usize];
            (state.used, state.fingerprint) = (now, live.fingerprint);
            state.is_shaken = live.is_shaken != 0;
            shaken.extend(state.is_shaken.then_some(slot));
            if live.ticks_left > 0 {
                state.sleeps_at = now + u64::from(live.ticks_left.min(1 << 16));
                store.slots[slot as usize].surplus = live.surplus;
                awake.push(slot);
            }
        }
        Self {
            awake,
            shaken,
            standing: slots.to_vec(),
            pressed_in,
            bed: store.residents.bed,
            ..Self::default()
        }
    }

    /// What a save must keep of the schedule before tick `now`, in order of tile.
    pub fn live_tiles(&self, store: &Store, now: u64) -> Vec<LiveTile> {
        let slots = (self.awake.iter().chain(&self.shaken).chain(&self.standing)).copied();
        let mut live: Vec<_> = slots
            .filter_map(|slot| Self::live_tile(store, slot, now))
            .collect();
        live.sort_unstable_by_key(|live| (live.tile.y, live.tile.x));
        live.dedup_by_key(|live| live.tile);
        live
    }

    /// None for a slot at rest.
    pub fn live_tile(store: &Store, slot: u32, now: u64) -> Option<LiveTile> {
        let state = &store.states[slot as usize];
        let (ticks_left, stands) = (state.sleeps_at.saturating_sub(now), state.stands(now));
        (ticks_left > 0 || state.is_shaken || stands).then(|| LiveTile {
            tile: state.tile,
            ticks_left: ticks_left as u32,
            is_shaken: state.is_shaken.into(),
            surplus: store.slots[slot as usize].surplus,
            fingerprint: if stands { state.fingerprint } else { 0 },
        })
    }

    pub fn awake(&self) -> &[u32] {
        &self.awake
    }

    pub fn is_settled(&self) -> bool {
        self.awake.is_empty() && self.shaken.is_empty()
    }

    /// Whether cells and the bed are as the last tick left them.
    pub fn is_unedited(&self) -> bool {
        self.pressed_in.is_some()
    }

    /// Makes the next tick press every tile under a contact, even under one that has not moved.
    pub fn mark_edited(&mut self) {
        self.pressed_in = None;
    }

    /// Stops all settling and toppling, and drops the soil that was yet to be laid down.
    pub fn halt(&mut self, store: &mut Store) {
        for slot in self.awake.drain(..).chain(self.shaken.drain(..)) {
            let state = &mut store.states[slot as usize];
            (state.sleeps_at, state.is_shaken) = (0, false);
            let slot = &mut store.slots[slot as usize];
            slot.surplus = 0;
            slot.mark_edited();
        }
        self.mark_edited();
    }

    /// Lets the tiles sleep that have settled before tick `now`.
    pub fn retire(&mut self, store: &Store, now: u64) {
        self.awake
            .retain(|&slot| store.states[slot as usize].sleeps_at > now);
    }

    /// Gives a slot to every tile that is pressed, woken, awake or shaken. Returns the bins that had
    /// none, in order of slot.
    pub fn admit(
        &mut self,
        sorter: &Sorter,
        store: &mut Store,
        bed: &Bed,
        now: Weathering,
    ) -> Vec<Bin> {
        let mut missing = Vec::from_iter(sorter.missing().copied());
        let is_new_bed = replace(&mut self.bed, store.residents.bed) != store.residents.bed;
        let outdated = (self.awake.iter().chain(&self.shaken)).take_while(|_| is_new_bed);
        let tiles: Vec<_> = (missing.iter().map(|bin| bin.tile))
            .chain(outdated.map(|&slot| store.states[slot as usize].tile))
            .collect();
        let slots = store.admit(tiles.into_iter(), bed, now);
        for (bin, slot) in missing.iter_mut().zip(slots) {
            bin.slot = Some(slot);
        }
        missing.sort_unstable_by_key(|bin| bin.slot);
        missing
    }

    /// Wakes the tiles that the pieces reach, and lists in the job all that can change. Each run of
    /// bins is in order of slot.
    pub fn plan(
        &mut self,
        runs: &[&[Bin]],
        store: &mut Store,
        bed: &Bed,
        moment: Moment,
        job: &mut Job,
    ) {
        let (now, weathering) = (moment.tick, moment.weathering);
        let mut toppling = match moment.times(TOPPLING_RATE) {
            0 => Vec::new(),
            _ => std::mem::take(&mut self.shaken),
        };
        self.awake.sort();
        toppling.sort();
        let planner = Planner {
            runs,
            moving: [&self.awake, &toppling],
            moment,
            pressed_in: self.pressed_in.replace(weathering),
            bed,
        };
        let tiles = runs.iter().map(|run| run.len()).sum::<usize>() + self.awake.len();
        let count = (2 * tiles / LEAST_LOOKUPS).clamp(1, MOST_PLANS);
        let size = store.slots.len().div_ceil(count).max(1);
        self.plans
            .resize_with(store.slots.len().div_ceil(size), Plan::default);
        let parts = (store.states.par_chunks_mut(size)).zip(store.slots.par_chunks_mut(size));
        (self.plans.par_iter_mut().zip(parts).enumerate()).for_each(
            |(index, (plan, (states, slots)))| {
                planner.plan((index * size) as u32, states, slots, plan)
            },
        );

        self.standing.clear();
        job.tiles.clear();
        job.tiles.shrink_to(2 * (tiles + toppling.len()));
        for plan in &self.plans {
            job.tiles.extend_from_slice(&plan.tiles);
            self.standing.extend_from_slice(&plan.standing);
            self.awake.extend_from_slice(&plan.woken);
            self.shaken.extend_from_slice(&plan.shaken);
            for &slot in &plan.shared {
                store
                    .shared
                    .withdraw(slot, &mut store.states[slot as usize]);
            }
        }
        self.find_neighbours(store, &toppling, job);
        // An axis at a time, soil can flow faster and stay stable, so it slumps as soon for less work.
        (job.rounds, job.exchanges) = match bed.rule {
            1 => (1, [0b1111; 4]),
            _ => (
                moment.times(SETTLING_RATE),
                [0b0001, 0b0010, 0b0100, 0b1000],
            ),
        };
        job.turn = (now as u32).wrapping_mul(0x9e37_79b1) >> 8;
        (job.soils, job.weathering) = (bed.rules, weathering);
        job.noise = bed.noise.clone();
    }

    /// Lists the tiles that settle and those that topple, each with those around it that do the same.
    fn find_neighbours(&mut self, store: &Store, toppling: &[u32], job: &mut Job) {
        job.settling.clear();
        job.toppling.clear();
        if self.awake.is_empty() && toppling.is_empty() {
            return;
        }
        self.in_job.resize(store.slots.len(), 0);
        for (index, tile) in (0..).zip(&job.tiles) {
            self.in_job[tile.slot as usize] = index;
        }
        for (slots, out) in [
            (&self.awake[..], &mut job.settling),
            (toppling, &mut job.toppling),
        ] {
            let mut takes_part = vec![false; store.slots.len()];
            (slots.iter()).for_each(|&slot| takes_part[slot as usize] = true);
            let in_job = |slot: u32| takes_part[slot as usize].then(|| self.in_job[slot as usize]);
            (slots.par_iter().with_min_len(LEAST_LOOKUPS / 4))
                .map(|&slot| store.neighbours(slot, in_job))
                .collect_into_vec(out);
        }
    }
}
