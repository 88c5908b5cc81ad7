//! Decides which tiles a tick works on.

use std::mem::replace;

use bytemuck::{Pod, Zeroable};
use glam::IVec2;
use rayon::prelude::*;

use super::bed::Bed;
use super::bins::Bin;
use super::store::{LEAST_LOOKUPS, SlotState, Store};
use crate::Weathering;
use crate::cell::corner_of;
use crate::executor::{EXCHANGES, Job, JobTile};

/// Times a second that soil is exchanged between neighbours, and that thin walls topple.
const EXCHANGE_RATE: u32 = 240;
const TOPPLING_RATE: u32 = 10;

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

/// The tick that is being planned.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub tick: u64,
    pub tick_rate: u32,
    pub weathering: Weathering,
}

impl Moment {
    /// How often something that happens `rate` times a second does so in this tick.
    fn times(self, rate: u32) -> u32 {
        let within = (self.tick % u64::from(self.tick_rate)) as u32;
        (within + 1) * rate / self.tick_rate - within * rate / self.tick_rate
    }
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

    /// Gives a slot to every tile that is pressed, woken, awake or shaken.
    pub fn admit(&self, bins: &mut [Bin], store: &mut Store, bed: &Bed, now: Weathering) {
        let mut missing: Vec<_> = bins.iter_mut().filter(|bin| bin.slot.is_none()).collect();
        let awake =
            (self.awake.iter().chain(&self.shaken)).map(|&slot| &store.states[slot as usize]);
        let outdated = awake.filter(|state| !store.is_prepared(state));
        let tiles: Vec<_> = (missing.iter().map(|bin| bin.tile))
            .chain(outdated.map(|state| state.tile))
            .collect();
        let slots = store.admit(tiles.into_iter(), bed, now);
        for (bin, slot) in missing.iter_mut().zip(slots) {
            bin.slot = Some(slot);
        }
    }

    /// Wakes the tiles that the pieces reach, and lists in the job all that can change.
    ///
    /// A tile under just the pieces of the last tick is left out, unless the weather or its own soil
    /// moves. Under rule 1 that changes no result. It is part of rule 2, so saves record those pieces.
    pub fn plan(
        &mut self,
        bins: &[Bin],
        store: &mut Store,
        bed: &Bed,
        moment: Moment,
        job: &mut Job,
    ) {
        let (now, weathering) = (moment.tick, moment.weathering);
        let is_calm = self.pressed_in.replace(weathering) == Some(weathering);
        let toppling = match moment.times(TOPPLING_RATE) {
            0 => Vec::new(),
            _ => std::mem::take(&mut self.shaken),
        };
        let (mut shaken, woken_soils) = (Vec::new(), if bed.rule == 1 { bed.slumping } else { !0 });
        let settling = self.awake.iter().chain(&toppling).map(|&slot| Bin {
            slot: Some(slot),
            ..Bin::default()
        });
        let settling: Vec<_> = settling.collect();
        self.standing.clear();
        job.tiles.clear();
        job.tiles.shrink_to(2 * (bins.len() + settling.len()));
        for (slot, bin) in (bins.iter().chain(&settling)).filter_map(|bin| Some((bin.slot?, bin))) {
            let state = &mut store.states[slot as usize];
            let used = replace(&mut state.used, now + 1);
            if used == now + 1 {
                continue;
            }
            let soils = state.soils;
            state.is_recent = true;
            store.shared.withdraw(slot, state);
            self.standing.extend((bin.fingerprint != 0).then_some(slot));
            if soils & woken_soils != 0 && bin.ticks > 0 {
                if state.sleeps_at <= now {
                    self.awake.push(slot);
                    store.slots[slot as usize].restless_rows = !0;
                }
                state.sleeps_at = state.sleeps_at.max(now + u64::from(bin.ticks));
            }
            let before = replace(&mut state.fingerprint, bin.fingerprint);
            let is_repeat = used == now && before == bin.fingerprint;
            let is_pressed = bin.count > 0 && soils != 0 && !(is_repeat && is_calm);
            if is_pressed && bin.is_shaken && !is_repeat {
                shaken.push(slot);
            }
            if is_pressed || state.sleeps_at > now || (state.is_shaken && !toppling.is_empty()) {
                state.in_job = job.tiles.len() as u32;
                job.tiles.push(JobTile {
                    slot,
                    corner: corner_of(state.tile).into(),
                    first: bin.first,
                    count: bin.count,
                    tilt: state.tilt,
                    exposures: replace(&mut store.slots[slot as usize].exposures, state.exposures),
                    conserves: bin.conserves && state.sleeps_at > now,
                    stays_awake: state.sleeps_at > now + 1,
                });
            }
        }
        let list =
            |slots: &[u32], takes_part: &(dyn Fn(&SlotState) -> bool + Sync), out: &mut Vec<_>| {
                let store = &*store;
                (slots.par_iter().with_min_len(LEAST_LOOKUPS / 4))
                    .map(|&slot| store.neighbours(slot, takes_part))
                    .collect_into_vec(out)
            };
        list(
            &self.awake,
            &|state| state.sleeps_at > now,
            &mut job.settling,
        );
        list(&toppling, &|state| state.is_shaken, &mut job.toppling);
        let states = &mut store.states;
        (toppling.iter()).for_each(|&slot| states[slot as usize].is_shaken = false);
        shaken.retain(|&slot| !replace(&mut states[slot as usize].is_shaken, true));
        self.shaken.append(&mut shaken);
        job.exchanges = match bed.rule {
            1 => EXCHANGES,
            _ => moment.times(EXCHANGE_RATE),
        };
        job.turn = (now as u32).wrapping_mul(0x9e37_79b1) >> 8;
        (job.soils, job.weathering) = (bed.rules, weathering);
        job.noise = bed.noise.clone();
    }
}
