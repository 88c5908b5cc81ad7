//! Counts the work in a workload, and checks the ground that it leaves.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use trodden::internal::executor::{Freshness, Job, JobResults, Slot};
use trodden::{CpuExecutor, Executor, Ground};

use crate::workload::{Workload, step};
use crate::{Fallible, Measurement};

/// The work of so many ticks at the end of a run is counted.
const COUNTED_TICKS: u64 = 12;

#[derive(Default)]
pub struct Counts {
    pub jobs: AtomicU64,
    /// Those of the skipped jobs that went to a GPU.
    pub started: AtomicU64,
    tiles: AtomicU64,
    cells: AtomicU64,
}

/// An executor that counts what another one does, after some jobs.
pub struct Census<E> {
    inner: E,
    skipped_jobs: u64,
    counts: Arc<Counts>,
}

impl<E> Census<E> {
    pub fn new(inner: E, skipped_jobs: u64) -> (Self, Arc<Counts>) {
        let counts = Arc::<Counts>::default();
        (
            Self {
                inner,
                skipped_jobs,
                counts: counts.clone(),
            },
            counts,
        )
    }
}

impl<E: Executor> Executor for Census<E> {
    fn name(&self) -> &'static str {
        self.inner.name()
    }

    fn run(&mut self, job: Job, slots: &mut [Slot]) {
        if self.counts.jobs.fetch_add(1, Relaxed) < self.skipped_jobs {
            let first = job.tiles[0].slot as usize;
            self.inner.run(job, slots);
            (self.counts.started).fetch_add(slots[first].stale.into(), Relaxed);
            return;
        }
        let before: Vec<_> = (job.tiles.iter())
            .map(|tile| (*tile, slots[tile.slot as usize].clone()))
            .collect();
        self.inner.run(job, slots);
        for (tile, old) in before {
            let (new, exposed) = (&slots[tile.slot as usize], tile.exposed(old.weathering));
            // What the weather alone does is not counted.
            let changed = (0..new.cells.len())
                .filter(|&i| exposed.weathered(old.cells[i], i, new.weathering) != new.cells[i]);
            self.counts.cells.fetch_add(changed.count() as u64, Relaxed);
            self.counts.tiles.fetch_add(1, Relaxed);
        }
    }

    fn poll(&mut self, slots: &mut [Slot], freshness: Freshness) -> JobResults {
        self.inner.poll(slots, freshness)
    }
}

/// The mean work in a tick.
pub struct Work {
    pub tiles: f64,
    cells: f64,
}

impl Work {
    /// Runs the workload again on the CPU executor, and fails unless that gives the same ground.
    pub fn check(workload: &Workload, ground: &mut Ground) -> Fallible<Self> {
        let counted = COUNTED_TICKS.min(ground.ticks() / 2).max(1);
        let (census, counts) = Census::new(CpuExecutor::default(), ground.ticks() - counted);
        let mut reference = workload.ground(census)?;
        (0..ground.ticks()).try_for_each(|tick| step(&mut reference, &workload.contacts(tick)))?;
        check_same(ground, &mut reference)?;
        let mean = |count: &AtomicU64| count.load(Relaxed) as f64 / counted as f64;
        Ok(Self {
            tiles: mean(&counts.tiles),
            cells: mean(&counts.cells),
        })
    }

    pub fn measurements(&self, name: &str) -> [Measurement; 2] {
        [
            Measurement::new(format!("{name}_awake"), self.tiles, "tiles"),
            Measurement::new(format!("{name}_changed"), self.cells, "cells/tick"),
        ]
    }
}

pub fn check_same(ground: &mut Ground, reference: &mut Ground) -> Fallible<()> {
    let (found, expected) = (ground.summary()?, reference.summary()?);
    if found != expected {
        return Err(format!("the ground came out as {found:?}, expected {expected:?}").into());
    }
    Ok(())
}
