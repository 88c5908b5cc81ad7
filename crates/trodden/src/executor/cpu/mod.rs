//! The tick on the CPU: tiles on threads, and cells in SIMD lanes.
//!
//! The kernels are compiled once for each instruction set. The widest that the machine has is
//! chosen when it runs.

mod blocks;
mod lanes;
mod press;
mod settle;
mod spill;
mod topple;
mod work;

use std::cell::RefCell;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use tracing::trace_span;

use self::blocks::TileBed;
use self::press::Scratch;
use self::settle::FlowCells;
use self::work::{LEAST_TILES, TileWork};
use super::{Executor, Freshness, Job, JobResults, JobTile, Rim, Slot, rule};

thread_local! {
    /// Clearing a new one for each few tiles would take a tenth of a small tick.
    static SCRATCH: RefCell<Box<Scratch>> = RefCell::new(bytemuck::zeroed_box());
}

/// Runs ticks on the CPU, with SIMD and on rayon's threads. It is the default.
#[derive(Default)]
pub struct CpuExecutor {
    results: JobResults,
    /// Kept from job to job for their allocations.
    works: Vec<TileWork>,
    flow_cells: FlowCells,
}

impl Executor for CpuExecutor {
    fn name(&self) -> &'static str {
        "cpu"
    }

    fn run(&mut self, job: Job, slots: &mut [Slot]) {
        if !(job.tiles.len()..=4 * job.tiles.len() + 16).contains(&self.works.len()) {
            self.works.resize_with(job.tiles.len(), TileWork::default);
            self.works.shrink_to_fit();
        }
        let works = &mut self.works[..job.tiles.len()];
        for (work, tile) in works.iter_mut().zip(&job.tiles) {
            let slot = &mut slots[tile.slot as usize];
            work.exposed = tile.exposed(slot.weathering);
            work.cells = slot.cells.take();
            (work.surplus, work.restless_rows) = (slot.surplus, slot.restless_rows);
        }
        let mut steps = || {
            if !job.toppling.is_empty() {
                let _span = trace_span!("topple").entered();
                let level = Level::new();
                (works.par_iter_mut().with_min_len(4 * LEAST_TILES))
                    .for_each(|work| dispatch!(level, _ => work.catch_up(job.weathering)));
                topple::topple(&job, slots, works);
            }
            let mut rims = trace_span!("press").in_scope(|| press(&job, slots, works));
            self.results.scooped.extend(job.scooped(&rims));
            trace_span!("spill").in_scope(|| spill(&job, slots, works, &mut rims));
            let _span = trace_span!("settle").entered();
            for _ in 0..job.rounds {
                self.flow_cells.settle(&job, slots, works);
            }
            spread(&job, slots, works, &rims);
        };
        // From outside the pool, each parallel step would put this thread to sleep and wake it.
        if job.tiles.len() >= 2 * LEAST_TILES {
            rayon::scope(|_| steps());
        } else {
            steps();
        }
        for (work, tile) in works.iter_mut().zip(&job.tiles) {
            let slot = &mut slots[tile.slot as usize];
            slot.cells = std::mem::take(&mut work.cells).into();
            (slot.weathering, slot.surplus) = (job.weathering, work.surplus);
            // What a piece holds down now is free to flow once it has gone.
            slot.restless_rows = work.restless_rows | std::mem::take(&mut work.pressed_rows);
            self.results.ledger += std::mem::take(&mut work.ledger);
            if std::mem::take(&mut work.has_changed) {
                self.results.changed.push(tile.slot);
            }
        }
    }

    fn poll(&mut self, _: &mut [Slot], _: Freshness) -> JobResults {
        JobResults {
            is_complete: true,
            ..std::mem::take(&mut self.results)
        }
    }
}

fn press(job: &Job, slots: &[Slot], works: &mut [TileWork]) -> Vec<Rim> {
    let level = Level::new();
    let tiles = works
        .par_iter_mut()
        .zip(&job.tiles)
        .with_min_len(LEAST_TILES)
        .with_max_len(2 * LEAST_TILES);
    tiles.for_each(|(work, tile)| {
        let lattice = &slots[tile.slot as usize].lattice;
        SCRATCH.with_borrow_mut(|scratch| {
            dispatch!(level, simd => {
                work.catch_up(job.weathering);
                scratch.press(TileBed::new(simd, job, tile, lattice), work);
            })
        });
        work.restless_rows |= work.pressed_rows;
    });
    let mut rims = vec![Rim::default(); job.pieces.len()];
    for (work, tile) in works.iter_mut().zip(&job.tiles) {
        for visit in &work.visits {
            let (piece, form) = job.piece(visit.piece as usize);
            let (rim, spilled) = (&mut rims[visit.piece as usize], visit.spilled.into());
            rim.add(
                form,
                tile.rank(piece),
                spilled,
                visit.weight,
                &mut work.ledger,
            );
        }
    }
    rims
}

fn spill(job: &Job, slots: &[Slot], works: &mut [TileWork], rims: &mut [Rim]) {
    let share = |rim: &Rim| rule::rim_share(rim.spilled, rim.weight);
    let (level, shares): (_, Vec<_>) = (Level::new(), rims.iter().map(share).collect());
    if shares.iter().all(|&share| share == 0) {
        return;
    }
    let tiles = works.par_iter_mut().zip(&job.tiles);
    (tiles.with_min_len(2 * LEAST_TILES)).for_each(|(work, tile)| {
        let lattice = &slots[tile.slot as usize].lattice;
        SCRATCH.with_borrow_mut(|scratch| {
            dispatch!(level, simd => spill::spill(TileBed::new(simd, job, tile, lattice), work, &shares, &mut scratch.heap));
        });
    });
    let conserving = works
        .iter()
        .zip(&job.tiles)
        .filter(|(_, tile)| tile.conserves());
    for visit in conserving.flat_map(|(work, _)| &work.visits) {
        rims[visit.piece as usize].laid += u64::from(visit.laid);
    }
}

/// Only a tile that settles can have a surplus.
fn spread(job: &Job, slots: &[Slot], works: &mut [TileWork], rims: &[Rim]) {
    let spread = |(work, tile): (&mut TileWork, &JobTile)| {
        if tile.conserves() {
            for visit in &work.visits {
                let (piece, form) = job.piece(visit.piece as usize);
                work.surplus += rims[visit.piece as usize].remainder(form, tile.rank(piece));
            }
        }
        if work.surplus != 0 {
            let lattice = &slots[tile.slot as usize].lattice;
            let (fitted, rows) =
                rule::spread(&mut work.cells, lattice, &work.held, work.surplus, job);
            work.ledger.raise(fitted);
            work.surplus = if tile.stays_awake() {
                work.surplus - fitted
            } else {
                0
            };
            work.restless_rows |= rows;
            work.has_changed |= rows != 0;
        }
    };
    if !job.settling.is_empty() {
        let tiles = works.par_iter_mut().zip(&job.tiles);
        tiles.with_min_len(4 * LEAST_TILES).for_each(spread);
    }
}
