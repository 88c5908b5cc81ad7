//! The tick on the CPU: tiles on threads, and cells in SIMD lanes.
//!
//! The kernels are compiled once for each instruction set. The widest that the machine has is
//! chosen when it runs.

mod blocks;
mod lanes;
mod press;
mod settle;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use tracing::trace_span;

use self::press::{Scratch, Site, Visit};
use self::settle::Grains;
use super::{Executor, Freshness, Job, Ledger, News, Slot};
use crate::cell::weather_all;
use crate::{Cell, TILE_SIDE};

/// Fewer tiles than this are not worth another thread.
const LEAST_TILES: usize = 16;

/// Runs ticks on the CPU, with SIMD and on rayon's threads. It is the default.
#[derive(Default)]
pub struct CpuExecutor {
    news: News,
    /// Kept from job to job for their allocations.
    works: Vec<Work>,
    grains: Grains,
}

/// A tile while a job runs.
#[derive(Default)]
struct Work {
    cells: Box<[Cell]>,
    /// A bit for each row that a piece reaches, and for each in which soil may flow.
    pressed_rows: u32,
    restless_rows: u32,
    /// For each row, a bit for each cell that is held down.
    held: [u32; TILE_SIDE],
    visits: Vec<Visit>,
    /// The weights of the blocks of each visit's rim in turn.
    weights: Vec<[i16; 16]>,
    ledger: Ledger,
    has_changed: bool,
}

impl Executor for CpuExecutor {
    fn name(&self) -> &'static str {
        "cpu"
    }

    fn run(&mut self, job: Job, slots: &mut [Slot]) {
        if !(job.tiles.len()..=4 * job.tiles.len() + 16).contains(&self.works.len()) {
            self.works.resize_with(job.tiles.len(), Work::default);
            self.works.shrink_to_fit();
        }
        let works = &mut self.works[..job.tiles.len()];
        for (work, tile) in works.iter_mut().zip(&job.tiles) {
            work.cells = std::mem::take(&mut slots[tile.slot as usize].cells);
        }
        let mut steps = || {
            let shares = trace_span!("press").in_scope(|| press(&job, slots, works));
            trace_span!("spill").in_scope(|| spill(&job, slots, works, &shares));
            trace_span!("settle").in_scope(|| self.grains.settle(&job, slots, works));
        };
        // From outside the pool, each parallel step would put this thread to sleep and wake it.
        if job.tiles.len() >= 2 * LEAST_TILES {
            rayon::scope(|_| steps());
        } else {
            steps();
        }
        for (work, tile) in works.iter_mut().zip(&job.tiles) {
            let slot = &mut slots[tile.slot as usize];
            slot.cells = std::mem::take(&mut work.cells);
            slot.weathering = job.weathering;
            // What a piece holds down now is free to flow once it has gone.
            slot.restless_rows = work.restless_rows | std::mem::take(&mut work.pressed_rows);
            self.news.ledger += std::mem::take(&mut work.ledger);
            if std::mem::take(&mut work.has_changed) {
                self.news.changed.push(tile.slot);
            }
        }
    }

    fn poll(&mut self, _: &mut [Slot], _: Freshness) -> News {
        News {
            is_complete: true,
            ..std::mem::take(&mut self.news)
        }
    }
}

/// Returns each piece's height of rim for a unit of weight.
fn press(job: &Job, slots: &[Slot], works: &mut [Work]) -> Vec<u32> {
    let level = Level::new();
    let tiles = works
        .par_iter_mut()
        .zip(&job.tiles)
        .with_min_len(LEAST_TILES)
        .with_max_len(2 * LEAST_TILES);
    tiles.for_each_init(Scratch::new, |scratch, (work, tile)| {
        let slot = &slots[tile.slot as usize];
        dispatch!(level, simd => {
            weather_all(&mut work.cells, slot.weathering, job.weathering);
            scratch.press(Site { simd, job, tile, lattice: &slot.lattice }, work);
        });
        let weathered_rows = if slot.weathering == job.weathering {
            0
        } else {
            !0
        };
        work.restless_rows = slot.restless_rows | work.pressed_rows | weathered_rows;
    });
    let mut totals = vec![(0, 0); job.pieces.len()];
    for visit in works.iter().flat_map(|work| &work.visits) {
        let (spilled, weight) = &mut totals[visit.piece];
        (*spilled, *weight) = (
            *spilled + u64::from(visit.spilled),
            visit.weight.wrapping_add(*weight),
        );
    }
    let share = |(spilled, weight)| super::rule::rim_share(spilled, weight);
    totals.into_iter().map(share).collect()
}

fn spill(job: &Job, slots: &[Slot], works: &mut [Work], shares: &[u32]) {
    let level = Level::new();
    if shares.iter().any(|&share| share > 0) {
        let tiles = works
            .par_iter_mut()
            .zip(&job.tiles)
            .with_min_len(2 * LEAST_TILES);
        tiles.for_each_init(Scratch::new, |scratch, (work, tile)| {
            let lattice = &slots[tile.slot as usize].lattice;
            dispatch!(level, simd => scratch.spill(Site { simd, job, tile, lattice }, work, shares));
        });
    }
}
