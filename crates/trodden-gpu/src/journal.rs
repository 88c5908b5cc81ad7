//! The jobs that the GPU has run since the last checkpoint, kept to be replayed if it is lost.

use std::collections::VecDeque;

use trodden::internal::executor::{Job, Slot, Weathering};

/// Once so many jobs or bytes are new since a readback started, another is due. At twice as many
/// the tick waits for it.
const JOBS: usize = 120;
const BYTES: usize = 64 << 20;

/// What has been added since a readback started.
#[derive(Default)]
pub(crate) struct News {
    jobs: usize,
    pub bytes: usize,
    /// Those that were not stale before.
    pub slots: usize,
}

/// Jobs are numbered from 1.
#[derive(Default)]
pub(crate) struct Journal {
    jobs: VecDeque<Job>,
    /// How many jobs have been removed.
    done: u64,
    /// For each slot, the number of the last job that it was in. A tick reads this for each of its
    /// tiles in place of the far larger slot.
    last_jobs: Vec<u64>,
    /// The slots that are in any of its jobs.
    stale: Vec<u32>,
    news: News,
}

impl Journal {
    /// The number of the last job.
    pub fn end(&self) -> u64 {
        self.done + self.jobs.len() as u64
    }

    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    /// How many scoops its jobs have.
    pub fn scoops(&self) -> usize {
        self.jobs.iter().map(|job| job.scoops.len()).sum()
    }

    pub fn last_job(&self, slot: u32) -> u64 {
        self.last_jobs.get(slot as usize).copied().unwrap_or(0)
    }

    /// Whether a slot is in any of its jobs.
    pub fn holds(&self, slot: u32) -> bool {
        self.last_job(slot) > self.done
    }

    /// All that it holds, in order.
    pub fn stale_slots(&mut self) -> &[u32] {
        self.stale.sort();
        &self.stale
    }

    /// The weather of one of its jobs.
    pub fn weathering_after(&self, job: u64) -> Weathering {
        self.jobs[(job - self.done - 1) as usize].weathering
    }

    /// The weather of the last of its jobs that a slot is in.
    pub fn weathering(&self, slot: u32) -> Option<Weathering> {
        (self.holds(slot)).then(|| self.weathering_after(self.last_job(slot)))
    }

    /// Marks the job's slots as stale.
    pub fn push(&mut self, job: Job, slots: &mut [Slot]) {
        let number = self.end() + 1;
        (self.last_jobs).resize(slots.len().max(self.last_jobs.len()), 0);
        for tile in &job.tiles {
            if std::mem::replace(&mut self.last_jobs[tile.slot as usize], number) <= self.done {
                let slot = &mut slots[tile.slot as usize];
                (slot.stale, slot.edited) = (true, false);
                self.stale.push(tile.slot);
                self.news.slots += 1;
            }
        }
        self.news.jobs += 1;
        self.news.bytes += size_of_val(&job.pieces[..])
            + size_of_val(&job.forms[..])
            + size_of_val(&job.tiles[..])
            + size_of_val(&job.lists[..])
            + size_of_val(&job.settling[..])
            + size_of_val(&job.toppling[..]);
        self.jobs.push_back(job);
    }

    /// Removes the jobs up to that number. Slots that are in no later one are no longer stale.
    pub fn drain_to(&mut self, number: u64, slots: &mut [Slot]) -> Vec<Job> {
        let count = number - std::mem::replace(&mut self.done, number);
        let is_current = |slot: &mut u32| self.last_jobs[*slot as usize] <= number;
        for slot in self.stale.extract_if(.., is_current) {
            slots[slot as usize].stale = false;
        }
        self.jobs.drain(..count as usize).collect()
    }

    /// How much is new since a readback started: 1 when another is due.
    pub fn load(&self) -> usize {
        (self.news.jobs / JOBS).max(self.news.bytes / BYTES)
    }

    /// Call this as a readback starts.
    pub fn take_news(&mut self) -> News {
        std::mem::take(&mut self.news)
    }
}
