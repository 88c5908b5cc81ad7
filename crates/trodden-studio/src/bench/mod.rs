//! `trodden bench`, and the benchmarks of drawing. Those of the simulation need no engine, and are in
//! `trodden-bench`.

mod baseline;
mod drawing;
mod frames;
mod laps;
mod running;
mod stopwatch;

use anyhow::{Result, anyhow};
use serde_json::json;
use trodden_bench::{BILLION, Benchmark, Measurement};
use trodden_gpu::Gpu;

use crate::cli::Bench;
use crate::commands::print;
use crate::progress;

const DRAWING: &[Benchmark] = &[
    Benchmark {
        name: "draw",
        about: "A frame against Bevy's StandardMaterial on as many triangles, and with each feature off",
        needs_gpu: true,
        run: |gpu| {
            Ok(drawing::against_standard(
                gpu.ok_or(trodden_gpu::Error::NoAdapter)?,
            )?)
        },
    },
    Benchmark {
        name: "draw_scale",
        about: "A frame with 32 layers against 4, and of 16 km against 1 km",
        needs_gpu: true,
        run: |gpu| {
            Ok(drawing::at_scale(
                gpu.ok_or(trodden_gpu::Error::NoAdapter)?,
            )?)
        },
    },
    Benchmark {
        name: "frame",
        about: "Whole frames with a tick, queries and drawing, for up to 100,000 walkers against none",
        needs_gpu: true,
        run: |gpu| {
            Ok(frames::with_ticks_and_queries(
                gpu.ok_or(trodden_gpu::Error::NoAdapter)?,
            )?)
        },
    },
    Benchmark {
        name: "running",
        about: "The plugin's time a frame while a runner, or 16 wheels, cross new ground and tiles page",
        needs_gpu: true,
        run: |gpu| {
            Ok(running::across_new_ground(
                gpu.ok_or(trodden_gpu::Error::NoAdapter)?,
            )?)
        },
    },
];

pub fn all() -> impl Iterator<Item = &'static Benchmark> {
    trodden_bench::BENCHMARKS
        .iter()
        .chain(DRAWING)
        .chain([&BILLION])
}

pub fn bench(bench: &Bench) -> Result<()> {
    let is_named = |benchmark: &&Benchmark| match &bench.names[..] {
        [] => benchmark.name != BILLION.name,
        names => names.iter().any(|name| name == benchmark.name),
    };
    let mut chosen: Vec<_> = all().filter(is_named).collect();
    let gpu = match chosen
        .iter()
        .any(|benchmark| benchmark.needs_gpu)
        .then(Gpu::new)
        .transpose()
    {
        Ok(gpu) if !bench.names.is_empty() || gpu.as_ref().is_none_or(|gpu| !gpu.is_software()) => {
            gpu
        }
        Err(error) if !bench.names.is_empty() => return Err(error.into()),
        _ => {
            eprintln!(
                "warning: there is no real GPU, so its benchmarks run only if they are named"
            );
            chosen.retain(|benchmark| !benchmark.needs_gpu);
            None
        }
    };
    let (bar, mut results) = (progress::bar("measuring", chosen.len() as u64), Vec::new());
    for benchmark in bar.wrap_iter(chosen.into_iter()) {
        let measured = (benchmark.run)(gpu.as_ref())
            .map_err(|error| anyhow!("{}: {error}", benchmark.name))?;
        if !bench.json {
            let lines = measured.iter().map(|Measurement { name, value, unit }| {
                format!("\n  {name:44}{value:12.3} {unit}")
            });
            bar.suspend(|| {
                print(format!(
                    "{}: {}{}",
                    benchmark.name,
                    benchmark.about,
                    lines.collect::<String>()
                ))
            })?;
        }
        results.extend(measured.into_iter().map(
            |Measurement { name, value, unit }| json!({"name": name, "value": value, "unit": unit}),
        ));
    }
    drop(bar);
    let adapter = gpu.as_ref().map(Gpu::name);
    if bench.json {
        print(
            json!({"adapter": adapter, "threads": rayon::current_num_threads(), "results": results}),
        )
    } else {
        Ok(())
    }
}

fn measured(name: &str, value: f64, unit: &'static str) -> Measurement {
    Measurement {
        name: name.into(),
        value,
        unit,
    }
}

/// The value that a share of some lie below.
fn percentile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(share * (values.len() - 1) as f64).round() as usize]
}
