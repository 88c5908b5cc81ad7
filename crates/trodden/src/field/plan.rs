//! Decides what a tick does with each tile. Threads share the slots among them.

use std::mem::replace;

use glam::IVec2;

use super::bed::Bed;
use super::bins::Bin;
use super::scratch::clear;
use super::store::SlotState;
use crate::Weathering;
use crate::cell::corner_of;
use crate::executor::{JobTile, Noise, Slot};

/// Units of offset that weather may refill under a contact that stands, before it presses again: 1 mm.
const REFILL: u32 = 16;

/// The tick that is being planned.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub tick: u64,
    pub tick_rate: u32,
    pub weathering: Weathering,
}

impl Moment {
    /// How often something that happens `rate` times a second does so in this tick.
    pub fn times(self, rate: u32) -> u32 {
        let within = (self.tick % u64::from(self.tick_rate)) as u32;
        (within + 1) * rate / self.tick_rate - within * rate / self.tick_rate
    }
}

/// What comes of planning some slots.
#[derive(Default)]
pub(super) struct Plan {
    pub tiles: Vec<JobTile>,
    /// The slots that lie under contacts, that have woken, and that are newly shaken.
    pub standing: Vec<u32>,
    pub woken: Vec<u32>,
    pub shaken: Vec<u32>,
    /// The slots that are used, and still lie ready for a snapshot.
    pub shared: Vec<u32>,
}

pub(super) struct Planner<'a> {
    /// Each in order of slot.
    pub runs: &'a [&'a [Bin]],
    /// The slots that settle, and those that topple in this tick. Both are in order.
    pub moving: [&'a [u32]; 2],
    pub moment: Moment,
    /// The weather that the last tick pressed in. None if cells or the bed have been edited since.
    pub pressed_in: Option<Weathering>,
    pub bed: &'a Bed,
}

impl Planner<'_> {
    /// Plans some slots, which are numbered from `first` on.
    pub fn plan(&self, first: u32, states: &mut [SlotState], slots: &mut [Slot], plan: &mut Plan) {
        clear(&mut plan.tiles);
        for list in [
            &mut plan.standing,
            &mut plan.woken,
            &mut plan.shaken,
            &mut plan.shared,
        ] {
            clear(list);
        }
        let ends = [first, first + states.len() as u32];
        let mut visit = |slot: u32, bin: &Bin| {
            let index = (slot - first) as usize;
            self.visit(slot, bin, &mut states[index], &mut slots[index], plan)
        };
        for run in self.runs {
            let [from, to] = ends.map(|end| run.partition_point(|bin| bin.slot < Some(end)));
            (run[from..to].iter()).for_each(|bin| visit(bin.slot.unwrap_or(first), bin));
        }
        for slots in self.moving {
            let [from, to] = ends.map(|end| slots.partition_point(|&slot| slot < end));
            (slots[from..to].iter()).for_each(|&slot| visit(slot, &Bin::default()));
        }
    }

    /// A tile under just the pieces of the last tick is left out, unless the weather or its own soil
    /// moves. Under rule 1 that changes no result. It is part of rule 2, so saves record those pieces.
    #[inline(always)]
    fn visit(
        &self,
        index: u32,
        bin: &Bin,
        state: &mut SlotState,
        slot: &mut Slot,
        plan: &mut Plan,
    ) {
        let now = self.moment.tick;
        let used = replace(&mut state.used, now + 1);
        if used == now + 1 {
            return;
        }
        state.is_recent = true;
        plan.shared.extend((!state.is_waiting).then_some(index));
        plan.standing
            .extend((bin.fingerprint != 0).then_some(index));
        let woken_soils = if self.bed.rule == 1 {
            self.bed.slumping
        } else {
            !0
        };
        if state.soils & woken_soils != 0 && bin.ticks > 0 {
            if state.sleeps_at <= now {
                plan.woken.push(index);
                slot.restless_rows = !0;
            }
            state.sleeps_at = state.sleeps_at.max(now + u64::from(bin.ticks));
        }
        let before = replace(&mut state.fingerprint, bin.fingerprint);
        let is_repeat = used == now && before == bin.fingerprint;
        let is_pressed =
            bin.count > 0 && state.soils != 0 && !(is_repeat && self.is_calm(state.tile));
        let topples = state.is_shaken && !self.moving[1].is_empty();
        state.is_shaken &= !topples;
        if is_pressed && bin.is_shaken && !is_repeat && !replace(&mut state.is_shaken, true) {
            plan.shaken.push(index);
        }
        if is_pressed || state.sleeps_at > now || topples {
            let corner = corner_of(state.tile).into();
            plan.tiles.push(JobTile {
                slot: index,
                corner,
                first: bin.first,
                count: bin.count,
                tilt: state.tilt,
                noise: Noise::start(corner) as u32,
                flags: JobTile::flags(
                    bin.conserves && state.sleeps_at > now,
                    state.sleeps_at > now + 1,
                    topples,
                ),
                exposures: replace(&mut slot.exposures, state.exposures),
            });
        }
    }

    /// Whether what stands on a tile need not press again for the weather. Tiles are out of step, so
    /// that every tick presses a share of a crowd in snowfall.
    fn is_calm(&self, tile: IVec2) -> bool {
        let phase = (tile.x + 5 * tile.y) as u32;
        let refills = |weathering: Weathering| weathering.most_wear().wrapping_add(phase) / REFILL;
        let now = self.moment.weathering;
        (self.pressed_in)
            .is_some_and(|then| then == now || (self.bed.rule > 1 && refills(then) == refills(now)))
    }
}
