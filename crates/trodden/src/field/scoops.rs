//! Tells the game what its scoops took.

use std::collections::VecDeque;

use glam::DVec2;

use crate::stamp::Stamp;
use crate::{FieldSettings, Tick};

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
pub(super) struct Scoops {
    /// Those that the executor has yet to report on, the oldest first.
    /// None for a copy, which the ground across the seam reports.
    pending: VecDeque<Option<Scoop>>,
    done: VecDeque<Scoop>,
}

impl Scoops {
    pub fn take_done(&mut self) -> Vec<Scoop> {
        std::mem::take(&mut self.done).into()
    }

    /// Queues a tick's scoops. If it did not reach the executor, they have taken nothing.
    pub fn expect(&mut self, tick: &Tick, has_job: bool, settings: &FieldSettings) {
        let scoops = tick
            .stamps
            .iter()
            .filter(|stamp| stamp.extra.action == Stamp::SCOOP);
        let scoops = scoops.map(|stamp| {
            (!stamp.is_copy()).then(|| Scoop {
                id: stamp.extra.id,
                at: stamp.at(settings.cell_size),
                tick: tick.number,
                volume: 0.0,
            })
        });
        match has_job {
            true => self.pending.extend(scoops),
            false => self.done.extend(scoops.flatten()),
        }
    }

    /// Takes in what the oldest of those took, in cells times units of offset.
    pub fn report(&mut self, volumes: &[u64], settings: &FieldSettings) {
        let Self { pending, done } = self;
        for (scoop, &units) in pending.drain(..volumes.len()).zip(volumes) {
            let volume = settings.volume(units as i64) as f32;
            done.extend(scoop.map(|scoop| Scoop { volume, ..scoop }));
        }
        done.drain(..done.len().saturating_sub(Scoop::KEPT));
    }
}
