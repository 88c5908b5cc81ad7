//! Decides which tiles a tick works on.

use rayon::prelude::*;

use super::Field;
use super::bins::Bin;
use super::store::{LEAST_LOOKUPS, SlotState};
use crate::cell::corner_of;
use crate::executor::{Job, JobTile, rule};

/// Times a second that soil is exchanged between neighbours, and that thin walls topple.
const EXCHANGE_RATE: u32 = 240;
const TOPPLING_RATE: u32 = 10;

impl Field {
    /// Gives a slot to every tile that is pressed, woken, awake or shaken.
    pub(super) fn admit(&mut self, bins: &mut [Bin]) {
        let mut missing: Vec<_> = bins.iter_mut().filter(|bin| bin.slot.is_none()).collect();
        let awake =
            (self.awake.iter().chain(&self.shaken)).map(|&slot| &self.store.states[slot as usize]);
        let outdated = awake.filter(|state| state.soils.is_none());
        let tiles: Vec<_> = (missing.iter().map(|bin| bin.tile))
            .chain(outdated.map(|state| state.tile))
            .collect();
        let slots = (self.store).admit(tiles.into_iter(), &self.bed, self.weather.weathering());
        for (bin, slot) in missing.iter_mut().zip(slots) {
            bin.slot = Some(slot);
        }
    }

    /// Wakes the tiles that the pieces reach, and lists in the job all that can change.
    ///
    /// A tile under just the pieces of the last tick is left out, unless the weather or its own soil
    /// moves. Under rule 1 that changes no result. It is part of rule 2, so saves record those pieces.
    pub(super) fn plan(&mut self, bins: &[Bin], job: &mut Job) {
        let (now, weathering) = (self.ticks, self.weather.weathering());
        let is_calm = self.pressed_in.replace(weathering) == Some(weathering);
        let toppling = match self.times_in_tick(TOPPLING_RATE) {
            0 => Vec::new(),
            _ => std::mem::take(&mut self.shaken),
        };
        let (mut shaken, woken_soils) = (
            Vec::new(),
            if self.bed.rule == 1 {
                self.bed.slumping
            } else {
                !0
            },
        );
        let settling = self.awake.iter().chain(&toppling).map(|&slot| Bin {
            slot: Some(slot),
            ..Bin::default()
        });
        let settling: Vec<_> = settling.collect();
        job.tiles.clear();
        job.tiles.shrink_to(2 * (bins.len() + settling.len()));
        for (slot, bin) in (bins.iter().chain(&settling)).filter_map(|bin| Some((bin.slot?, bin))) {
            let state = &mut self.store.states[slot as usize];
            let used = std::mem::replace(&mut state.used, now + 1);
            if used == now + 1 {
                continue;
            }
            let soils = state.soils.unwrap_or(0);
            state.is_recent = true;
            if soils & woken_soils != 0 && bin.ticks > 0 {
                if state.sleeps_at <= now {
                    self.awake.push(slot);
                    self.store.slots[slot as usize].restless_rows = !0;
                }
                state.sleeps_at = state.sleeps_at.max(now + u64::from(bin.ticks));
            }
            let before = std::mem::replace(&mut state.fingerprint, bin.fingerprint);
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
                    conserves: bin.conserves && state.sleeps_at > now,
                    stays_awake: state.sleeps_at > now + 1,
                });
            }
        }
        let list =
            |slots: &[u32], takes_part: &(dyn Fn(&SlotState) -> bool + Sync), out: &mut Vec<_>| {
                let store = &self.store;
                (slots.par_iter().with_min_len(LEAST_LOOKUPS / 4))
                    .map(|&slot| store.neighbours(slot, takes_part))
                    .collect_into_vec(out)
            };
        list(&self.awake, &|state| state.sleeps_at > now, &mut job.settling);
        list(&toppling, &|state| state.is_shaken, &mut job.toppling);
        let states = &mut self.store.states;
        (toppling.iter()).for_each(|&slot| states[slot as usize].is_shaken = false);
        shaken.retain(|&slot| !std::mem::replace(&mut states[slot as usize].is_shaken, true));
        self.shaken.append(&mut shaken);
        job.exchanges = match self.bed.rule {
            1 => rule::EXCHANGES,
            _ => self.times_in_tick(EXCHANGE_RATE),
        };
        job.turn = (now as u32).wrapping_mul(0x9e37_79b1) >> 8;
        (job.soils, job.weathering) = (self.bed.rules, weathering);
        (job.atlas, job.noise) = (self.atlas.texels().clone(), self.bed.noise.clone());
    }

    /// How often something that happens `rate` times a second does so in this tick.
    fn times_in_tick(&self, rate: u32) -> u32 {
        let tick_rate = self.settings.tick_rate;
        let within = (self.ticks % u64::from(tick_rate)) as u32;
        (within + 1) * rate / tick_rate - within * rate / tick_rate
    }
}
