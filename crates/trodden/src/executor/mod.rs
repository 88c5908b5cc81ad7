//! What runs a tick.
//!
//! A field turns each tick into a [`Job`] of plain integers. Every executor must turn the same jobs
//! into the same bits as [`ScalarExecutor`].

mod cells;
mod cpu;
mod interface;
mod job;
mod ledger;
mod noise;
pub(crate) mod rule;
mod scalar;

pub use cells::Cells;
pub(crate) use cells::SharedCells;
pub use cpu::CpuExecutor;
pub(crate) use interface::pick;
pub use interface::{Executor, Freshness, JobResults, Slot};
use job::Rim;
pub use job::{Form, Job, JobTile, LATTICE_SIDE, Lattice, MAX_SOILS, Neighbours, Piece, SoilRule};
pub use ledger::Ledger;
pub use noise::Noise;
pub use scalar::ScalarExecutor;
