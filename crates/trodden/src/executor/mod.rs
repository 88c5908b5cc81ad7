//! What runs a tick.
//!
//! A field turns each tick into a [`Job`] of plain integers. Every executor must turn the same jobs
//! into the same bits as [`ScalarExecutor`].

mod cpu;
mod job;
mod noise;
pub(crate) mod rule;
mod scalar;

use std::ops::{AddAssign, Sub};

use bytemuck::{Pod, Zeroable, cast};
pub use cpu::CpuExecutor;
use job::Rim;
pub use job::{Form, Job, JobTile, LATTICE_SIDE, Lattice, MAX_SOILS, Neighbours, Piece, SoilRule};
pub use noise::Noise;
pub use scalar::ScalarExecutor;

use crate::{Cell, Weathering};

/// What does the work of a tick: [`CpuExecutor`] or `trodden_gpu::GpuExecutor`. Both give
/// the same ground, to the bit.
///
/// Only Trodden's own crates implement it; its hidden methods change with any release.
pub trait Executor: Send + Sync + 'static {
    /// What is doing the work now: `cpu` or `gpu`.
    fn name(&self) -> &'static str;

    /// Runs a job on the slots, or starts it elsewhere and marks them [`stale`](Slot::stale).
    #[doc(hidden)]
    fn run(&mut self, job: Job, slots: &mut [Slot]);

    /// Stores what has been finished elsewhere, and says what has changed since the last call.
    #[doc(hidden)]
    fn poll(&mut self, slots: &mut [Slot], freshness: Freshness) -> JobResults;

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

/// How much the host wants the cells that an executor holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// Whatever has arrived will do.
    Any,
    /// They are to be sent for.
    Soon,
    /// They are waited for.
    Exact,
}

/// What an executor has done to the host's slots.
#[derive(Clone, Debug, Default)]
pub struct JobResults {
    /// The slots whose cells may have changed.
    pub changed: Vec<u32>,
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
    pub cells: Box<[Cell]>,
    /// The bed under them. Boxed, since a tick visits the other parts of many slots.
    pub lattice: Box<Lattice>,
    /// The weather that the cells have had.
    pub weathering: Weathering,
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
    /// Says that nothing is known of the cells any more.
    pub fn mark_edited(&mut self) {
        (self.edited, self.restless_rows) = (true, !0);
    }
}

impl Default for Slot {
    fn default() -> Self {
        Self {
            cells: Box::default(),
            lattice: Box::new([0; _]),
            weathering: Weathering::default(),
            surplus: 0,
            stale: false,
            edited: true,
            restless_rows: !0,
        }
    }
}

/// Volumes, in cells times units of offset. They wrap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Ledger {
    /// Displaced by contacts, or toppled.
    pub dug: u64,
    /// Laid down on cells, whether it was displaced or poured.
    pub raised: u64,
    /// Removed by soft brushes.
    pub brushed: u64,
    /// Poured on.
    pub added: u64,
    /// Scooped out or melted.
    pub taken: u64,
}

impl Ledger {
    fn zip(self, other: Self, join: fn(u64, u64) -> u64) -> Self {
        let [own, other]: [[u64; 5]; 2] = cast([self, other]);
        cast::<[u64; 5], _>(std::array::from_fn(|i| join(own[i], other[i])))
    }

    /// Books what a piece of that form has removed from cells.
    fn dig(&mut self, form: &Form, volume: u64) {
        match form.action {
            Form::TAKE => self.taken += volume,
            _ => self.dug += volume,
        }
    }

    /// Books a change of a cell, or of several, that may be negative.
    fn raise(&mut self, by: i64) {
        self.raised = self.raised.wrapping_add_signed(by);
    }
}

impl AddAssign for Ledger {
    fn add_assign(&mut self, other: Self) {
        *self = self.zip(other, u64::wrapping_add);
    }
}

impl Sub for Ledger {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, u64::wrapping_sub)
    }
}
