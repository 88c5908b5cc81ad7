//! The workloads and baselines that `trodden bench` runs. `docs/performance.md` has the results.
//!
//! This crate is internal to Trodden, and changes with any release.

mod baselines;
mod billion;
mod census;
mod measurement;
mod on_cpu;
mod on_gpu;
mod passes;
mod profile;
mod saves;
mod sharing;
mod timing;
mod traction;
mod weather;
mod workload;

use std::error::Error;

use measurement::Fallible;
pub use measurement::Measurement;
use trodden_gpu::Gpu;
pub use workload::{Traffic, Workload};

/// A workload, with the baselines that it is compared to.
#[derive(Clone, Copy, Debug)]
pub struct Benchmark {
    /// Its name on the command line.
    pub name: &'static str,
    /// What it does, in a line.
    pub about: &'static str,
    /// Whether it fails without a GPU.
    pub needs_gpu: bool,
    /// Runs it. It fails if the ground comes out wrong.
    #[allow(clippy::type_complexity)]
    pub run: fn(Option<&Gpu>) -> Result<Vec<Measurement>, Box<dyn Error + Send + Sync>>,
}

/// Every benchmark of the simulation.
pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "cpu_vs_scalar",
        about: "1,000 boots a tick on one core and on two, against the scalar reference",
        needs_gpu: false,
        run: |_| on_cpu::against_scalar(),
    },
    Benchmark {
        name: "cpu_vs_window",
        about: "16 wheels on one core, against a dense window",
        needs_gpu: false,
        run: |_| on_cpu::against_window(),
    },
    Benchmark {
        name: "cores",
        about: "10,000 boots a tick on eight cores, against one",
        needs_gpu: false,
        run: |_| on_cpu::on_eight_cores(),
    },
    Benchmark {
        name: "long_drive",
        about: "The last of 100 km against the first, and whether the first print is intact",
        needs_gpu: false,
        run: |_| on_cpu::long_drive(),
    },
    Benchmark {
        name: "saves",
        about: "The size of a walk of 1 km as a save, what its records of passes add, and the time to write and read it",
        needs_gpu: false,
        run: |_| saves::walk(),
    },
    Benchmark {
        name: "sharing",
        about: "8 walkers and 4 trucks for 10 minutes: bytes to a client, a snapshot, an autosave and a late join, against plain ticks and saves",
        needs_gpu: false,
        run: |_| sharing::coop(),
    },
    Benchmark {
        name: "weather",
        about: "A tick in which the weather changes, among 100 prints and among 100,000",
        needs_gpu: false,
        run: |_| weather::change(),
    },
    Benchmark {
        name: "passes",
        about: "A search of 10 m among the trails of 10,000 walkers, against a scan of all their prints",
        needs_gpu: false,
        run: |_| passes::search(),
    },
    Benchmark {
        name: "traction",
        about: "The soil's forces on a wheel in a step of six substeps, against one probe of the ground",
        needs_gpu: false,
        run: |_| traction::wheel(),
    },
    Benchmark {
        name: "wheels",
        about: "16 wheels on the GPU",
        needs_gpu: true,
        run: |gpu| on_gpu::wheels(required(gpu)?),
    },
    Benchmark {
        name: "boots",
        about: "1,000 boots a tick on the GPU, against a full texture and a dense window",
        needs_gpu: true,
        run: |gpu| on_gpu::boots(required(gpu)?),
    },
    Benchmark {
        name: "crowd",
        about: "100,000 boots a tick on the GPU, against copying their tiles",
        needs_gpu: true,
        run: |gpu| on_gpu::crowd(required(gpu)?),
    },
    Benchmark {
        name: "million",
        about: "1,000,000 boots a tick on the GPU",
        needs_gpu: true,
        run: |gpu| on_gpu::million(required(gpu)?),
    },
    Benchmark {
        name: "walkers",
        about: "10,000 walkers over a square kilometre on the GPU, with paging",
        needs_gpu: true,
        run: |gpu| on_gpu::walkers(required(gpu)?),
    },
    Benchmark {
        name: "query_lag",
        about: "By how many frames queries trail the GPU, at 60 frames a second",
        needs_gpu: true,
        run: |gpu| on_gpu::query_lag(required(gpu)?),
    },
    Benchmark {
        name: "idle",
        about: "What a tick costs when nothing moves",
        needs_gpu: true,
        run: |gpu| on_gpu::idle(required(gpu)?),
    },
];

/// It takes minutes on 16 cores, so it runs only if it is named.
pub const BILLION: Benchmark = Benchmark {
    name: "billion",
    about: "The cells in which the GPU and the CPU differ over a billion random contacts, and the scalar rule over a million",
    needs_gpu: true,
    run: |gpu| billion::against_the_gpu(required(gpu)?),
};

fn required(gpu: Option<&Gpu>) -> Fallible<&Gpu> {
    Ok(gpu.ok_or("this benchmark needs a GPU")?)
}
