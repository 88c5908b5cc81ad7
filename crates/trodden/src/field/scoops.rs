//! Tells the game what its scoops took.

use std::collections::VecDeque;

use glam::DVec2;

use super::Field;
use crate::Tick;
use crate::stamp::Stamp;

/// What an [`Action::Scoop`](crate::Action::Scoop) took out of the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scoop {
    /// That of its contact.
    pub id: u32,
    /// Its place in the field.
    pub at: DVec2,
    /// The number of its tick.
    pub tick: u64,
    /// Cubic metres. A heap of this volume puts it back.
    pub volume: f32,
}

impl Scoop {
    /// How many of the latest a ground keeps for [`take_scoops`](crate::Ground::take_scoops).
    pub const KEPT: usize = Tick::MAX_CONTACTS;
}

#[derive(Default)]
pub(crate) struct Scoops {
    /// Those that the executor has yet to report on, the oldest first.
    pending: VecDeque<Scoop>,
    pub done: VecDeque<Scoop>,
}

impl Field {
    /// Notes a tick's scoops. If it did not reach the executor, they have taken nothing.
    pub(super) fn expect_scoops(&mut self, tick: &Tick, has_job: bool) {
        let scoops = tick
            .stamps
            .iter()
            .filter(|stamp| stamp.extra.action == Stamp::SCOOP);
        let list = if has_job {
            &mut self.scoops.pending
        } else {
            &mut self.scoops.done
        };
        list.extend(scoops.map(|stamp| Scoop {
            id: stamp.extra.id,
            at: (stamp.cell.as_dvec2() + stamp.within().as_dvec2()) * self.settings.cell_size,
            tick: tick.number,
            volume: 0.0,
        }));
    }

    /// Takes in what the oldest of those took, in cells times units of offset.
    pub(super) fn report_scoops(&mut self, volumes: &[u64]) {
        let Scoops { pending, done } = &mut self.scoops;
        for (scoop, &units) in pending.drain(..volumes.len()).zip(volumes) {
            let volume = self.settings.volume(units as i64) as f32;
            done.push_back(Scoop { volume, ..scoop });
        }
        done.drain(..done.len().saturating_sub(Scoop::KEPT));
    }
}
