//! The jobs that the GPU has run since the last readback, kept to be replayed if it is lost.

use std::collections::VecDeque;

use trodden::internal::executor::{Job, Weathering};

/// Past either of these limits a readback starts, and past twice the limit it is waited for.
const JOBS: usize = 120;
const BYTES: usize = 64 << 20;

/// Jobs are numbered from 1.
#[derive(Default)]
pub(crate) struct Journal {
    jobs: VecDeque<Job>,
    /// How many jobs have been removed.
    done: u64,
    /// For each slot, the number of the last job that it was in. A tick reads this for each of its
    /// tiles in place of the far larger slot.
    last_jobs: Vec<u64>,
}

impl Journal {
    /// The number of the last job.
    pub fn end(&self) -> u64 {
        self.done + self.jobs.len() as u64
    }

    /// How many scoops its jobs have.
    pub fn scoops(&self) -> usize {
        self.jobs.iter().map(|job| job.scoops.len()).sum()
    }

    /// Whether a slot is in any of its jobs.
    pub fn holds(&self, slot: u32) -> bool {
        self.weathering(slot).is_some()
    }

    /// The weather of the last of its jobs that a slot is in.
    pub fn weathering(&self, slot: u32) -> Option<Weathering> {
        let index = self
            .last_jobs
            .get(slot as usize)?
            .checked_sub(self.done + 1)?;
        Some(self.jobs[index as usize].weathering)
    }

    /// Calls `on_new` with each of the job's slots that it did not hold.
    pub fn push(&mut self, job: Job, slots: usize, mut on_new: impl FnMut(u32)) {
        let number = self.end() + 1;
        self.last_jobs.resize(slots.max(self.last_jobs.len()), 0);
        for tile in &job.tiles {
            if std::mem::replace(&mut self.last_jobs[tile.slot as usize], number) <= self.done {
                on_new(tile.slot);
            }
        }
        self.jobs.push_back(job);
    }

    /// Removes the jobs up to that number.
    pub fn drain_to(&mut self, number: u64) -> impl Iterator<Item = Job> {
        let count = number - std::mem::replace(&mut self.done, number);
        self.jobs.drain(..count as usize)
    }

    /// How full it is: 1 when it is time to empty it.
    pub fn load(&self) -> usize {
        let bytes = |job: &Job| {
            size_of_val(&job.pieces[..])
                + size_of_val(&job.forms[..])
                + size_of_val(&job.tiles[..])
                + size_of_val(&job.lists[..])
                + size_of_val(&job.settling[..])
                + size_of_val(&job.toppling[..])
        };
        (self.jobs.len() / JOBS).max(self.jobs.iter().map(bytes).sum::<usize>() / BYTES)
    }
}
