//! What a field and an executor exchange.

use super::{Cells, Job, Lattice, Ledger};
use crate::{Exposed, Exposures, Weathering};

/// What does the work of a tick: [`CpuExecutor`](crate::CpuExecutor) or `trodden_gpu::GpuExecutor`. Both give
/// the same ground, to the bit.
///
/// Only Trodden's own crates implement it; its hidden methods change with any release.
pub trait Executor: std::any::Any + Send + Sync {
    /// What is doing the work now: `cpu` or `gpu`.
    fn name(&self) -> &'static str;

    /// Runs a job on the slots, or starts it elsewhere and marks them [`stale`](Slot::stale).
    #[doc(hidden)]
    fn run(&mut self, job: Job, slots: &mut [Slot]);

    /// Stores what has been finished elsewhere, and says what has changed since the last call.
    #[doc(hidden)]
    fn poll(&mut self, slots: &mut [Slot], freshness: Freshness) -> JobResults;

    /// Whether its cells take several frames to come back, unless they are [watched](Self::watch).
    #[doc(hidden)]
    fn lags(&self) -> bool {
        false
    }

    /// Asks for some slots to come back first.
    #[doc(hidden)]
    fn watch(&mut self, _slots: Vec<u32>) {}

    /// The weather that the executor's own cells of a [`stale`](Slot::stale) slot have had.
    #[doc(hidden)]
    fn weathering(&self, _slot: u32) -> Option<Weathering> {
        None
    }

    /// An earlier job, whose memory the next one may use.
    #[doc(hidden)]
    fn spare_job(&mut self) -> Job {
        Job::default()
    }

    /// The most slots that it works on at full speed.
    #[doc(hidden)]
    fn capacity(&self) -> usize {
        usize::MAX
    }
}

/// How up to date the host's copy of the cells must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// Takes what has already been read back.
    Any,
    /// Also starts a readback, without waiting for it.
    Soon,
    /// The same, but has all cells come at once, since a tick is put off for them.
    Urgent,
    /// Waits until every cell has been read back.
    Exact,
}

/// The results of the jobs that an executor has finished since it was last polled.
#[derive(Clone, Debug, Default)]
pub struct JobResults {
    /// The slots whose cells a job on the host may have changed.
    pub changed: Vec<u32>,
    /// The slots that a job has been started on elsewhere.
    pub started: Vec<u32>,
    /// The slots whose cells have been read back from there.
    pub arrived: Vec<u32>,
    /// The volume that this moved.
    pub ledger: Ledger,
    /// What each scoop took, in the order of the jobs and their scoops.
    pub scooped: Vec<u64>,
    /// Whether no slot is stale.
    pub is_complete: bool,
}

/// The host's copy of a tile.
#[derive(Clone, Debug)]
pub struct Slot {
    /// The cells, row after row. Empty while the slot is unused.
    pub cells: Cells,
    /// The bed under them. Boxed, since a tick visits the other parts of many slots.
    pub lattice: Box<Lattice>,
    /// The weather that the cells have had.
    pub weathering: Weathering,
    /// Which weather reaches them from the last job on. A job's tile has those that held until it.
    pub exposures: Exposures,
    /// Soil that has been displaced and not yet laid down, in cells times units of offset. Only a
    /// tile that settles has any.
    pub surplus: i64,
    /// Whether the executor holds newer cells. The field leaves a stale slot alone.
    pub stale: bool,
    /// Whether the field has changed the slot since an executor last copied it.
    pub edited: bool,
    /// A bit for each row in which soil may be about to flow. Elsewhere it is known to be at rest.
    pub restless_rows: u32,
}

impl Slot {
    /// The weather that its cells have had, and which reaches them.
    pub fn exposed(&self) -> Exposed {
        Exposed {
            then: self.weathering,
            exposures: self.exposures,
        }
    }

    pub(crate) fn fill(&mut self, (cells, exposed): (crate::TileCells, Exposed)) {
        match self.cells.is_empty() {
            true => self.cells = Cells::from(Box::<[_]>::from(cells)),
            false => self.cells.copy_from_slice(&cells),
        }
        (self.weathering, self.exposures) = (exposed.then, exposed.exposures);
    }

    /// Tells executors that their copy is out of date, and that any row may flow.
    pub fn mark_edited(&mut self) {
        (self.edited, self.restless_rows) = (true, !0);
    }
}

impl Default for Slot {
    fn default() -> Self {
        Self {
            cells: Cells::default(),
            lattice: Box::new([0; _]),
            weathering: Weathering::default(),
            exposures: Exposures::default(),
            surplus: 0,
            stale: false,
            edited: true,
            restless_rows: !0,
        }
    }
}

/// The items at some rising indices, so that threads can each change some of them.
pub(crate) fn pick<'a, T>(items: &'a mut [T], indices: &[u32]) -> impl Iterator<Item = &'a mut T> {
    let (mut rest, mut next) = (items.iter_mut(), 0);
    (indices.iter()).map_while(move |&index| {
        rest.nth((index - std::mem::replace(&mut next, index + 1)) as usize)
    })
}
