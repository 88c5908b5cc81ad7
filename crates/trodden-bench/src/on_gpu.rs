//! The benchmarks of the GPU executor.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use trodden::glam::dvec2;
use trodden::internal::executor::TileCells;
use trodden::{Contact, Ground, Shape, Soil};
use trodden_gpu::{Gpu, GpuExecutor};

use crate::baselines::{Floor, FullTexture, GpuWindow, wait};
use crate::census::{Census, Work};
use crate::profile::profile;
use crate::timing::{GpuClock, Times, time};
use crate::workload::{Traffic, Workload, step, tick};
use crate::{Fallible, Measurement};

/// Walls topple once in so many ticks, so GPU time is a mean over a multiple of that.
const TOPPLING_TICKS: u64 = 6;

struct Session<'a> {
    gpu: &'a Gpu,
    clock: GpuClock<'a>,
    results: Vec<Measurement>,
}

/// What a workload is compared by.
struct Outcome {
    gpu_time: f64,
    tiles: f64,
}

impl<'a> Session<'a> {
    fn new(gpu: &'a Gpu) -> Fallible<Self> {
        let (clock, results) = (GpuClock::new(gpu)?, Vec::new());
        Ok(Self {
            gpu,
            clock,
            results,
        })
    }

    fn report(&mut self, name: &str, part: &str, value: f64, unit: &'static str) {
        self.results
            .push(Measurement::new(format!("{name}_{part}"), value, unit));
    }

    /// A software adapter would take hours over a whole run, so it gets a sample of one.
    fn scaled(&self, count: u64) -> u64 {
        if self.gpu.is_software() {
            count.div_ceil(50)
        } else {
            count
        }
    }

    /// Warms up, then times some ticks on the wall and a quarter as many on the GPU.
    fn run(
        &mut self,
        name: &str,
        workload: &Workload,
        warm_up: u64,
        ticks: u64,
    ) -> Fallible<Outcome> {
        let (gpu, warm_up, ticks) = (self.gpu, self.scaled(warm_up), self.scaled(ticks));
        let mut ground = workload.ground(GpuExecutor::new(gpu.device(), gpu.queue())?)?;
        let [mut host, mut wall, mut on_gpu, mut readback] =
            std::array::from_fn(|_| Times::default());
        for tick in 0..warm_up + ticks {
            if tick == warm_up {
                self.clock.warm_up()?;
            }
            let contacts = workload.contacts(tick);
            let queueing = time(|| step(&mut ground, &contacts))?;
            let waiting = time(|| wait(gpu))?;
            if tick >= warm_up {
                host.0.push(queueing);
                wall.0.push(queueing + waiting);
            }
        }
        // A clock spins for as long as the host took over its last work, so each kind needs its own.
        let mut readback_clock = GpuClock::new(gpu)?;
        self.clock
            .time(|| tick(&mut ground, &workload.contacts(warm_up + ticks)))?;
        let gpu_ticks = self.scaled(ticks.div_ceil(4).next_multiple_of(TOPPLING_TICKS));
        ground.synchronize();
        self.clock.warm_up()?;
        for _ in 0..gpu_ticks {
            let contacts = workload.contacts(ground.ticks());
            on_gpu
                .0
                .push(self.clock.time(|| tick(&mut ground, &contacts))?);
            readback
                .0
                .push(readback_clock.time(|| Ok(ground.refresh().map(drop)?))?);
        }
        let shaders = self.shaders(name, workload, &mut ground)?;
        let steps = profile(name, workload, &mut ground, ticks.div_ceil(2), |_| {
            wait(gpu)
        })?;
        check_on_gpu(&ground)?;
        self.report(name, "gpu", on_gpu.mean(), self.clock.unit());
        self.report(name, "gpu_readback", readback.mean(), self.clock.unit());
        self.report(name, "host", host.median(), "ms");
        self.report(name, "wall", wall.median(), "ms");
        self.report(name, "wall_mean", wall.mean(), "ms");
        self.report(name, "wall_p99", wall.quantile(0.99), "ms");
        if let Traffic::Walkers { .. } = workload.traffic {
            self.report(name, "paged", ground.usage().paged_tiles as f64, "tiles");
        }
        let work = Work::check(workload, &mut ground)?;
        self.results.extend(work.measurements(name));
        self.results.extend(steps.into_iter().chain(shaders));
        Ok(Outcome {
            gpu_time: on_gpu.mean(),
            tiles: work.tiles,
        })
    }

    /// The mean time of each shader over some more ticks.
    fn shaders(
        &mut self,
        name: &str,
        workload: &Workload,
        ground: &mut Ground,
    ) -> Fallible<Vec<Measurement>> {
        let mut all = BTreeMap::<_, Times>::new();
        for _ in 0..self.scaled(2 * TOPPLING_TICKS) {
            let contacts = workload.contacts(ground.ticks());
            for (shader, time) in self
                .clock
                .time_shaders(ground, |ground| tick(ground, &contacts))?
            {
                all.entry(shader).or_default().0.push(time);
            }
            ground.refresh()?;
        }
        let mean = |(shader, times): (_, Times)| {
            Measurement::new(format!("{name}_shader_{shader}"), times.mean(), "ms")
        };
        Ok(all.into_iter().map(mean).collect())
    }

    /// The GPU time of the dense window under a workload's contacts.
    fn window(&mut self, name: &str, workload: &Workload) -> Fallible<f64> {
        let (mut window, contacts) = (GpuWindow::new(self.gpu), workload.contacts(0));
        let samples = self.scaled(100) as usize;
        let median = self
            .clock
            .median(samples, || window.tick(self.gpu, &contacts))?;
        self.report(name, "window", median, self.clock.unit());
        Ok(median)
    }
}

fn check_on_gpu(ground: &Ground) -> Fallible<()> {
    match ground.executor().name() {
        "gpu" => Ok(()),
        _ => Err("the device was lost, and the CPU took over".into()),
    }
}

fn soils(name: &str) -> [(String, Soil); 2] {
    [Soil::snow(), Soil::sand()].map(|soil| (format!("{name}_{}", soil.name()), soil))
}

pub fn wheels(gpu: &Gpu) -> Fallible<Vec<Measurement>> {
    let mut session = Session::new(gpu)?;
    let overhead = session.clock.median(51, || _ = gpu.queue().submit([]))?;
    session.report("wheels", "empty_submission", overhead, session.clock.unit());
    session.window("wheels", &Workload::wheels(Soil::sand()))?;
    for (name, soil) in soils("wheels") {
        session.run(&name, &Workload::wheels(soil), 600, 600)?;
    }
    Ok(session.results)
}

pub fn boots(gpu: &Gpu) -> Fallible<Vec<Measurement>> {
    // The square that the full texture covers.
    let workload = |soil| Workload::boots(1000, 20.0, soil);
    let mut session = Session::new(gpu)?;
    let window = session.window("boots", &workload(Soil::sand()))?;
    let (texture, contacts) = (FullTexture::new(gpu), workload(Soil::sand()).contacts(0));
    let drawn = &contacts[..session.scaled(1000) as usize];
    let sample = session.clock.median(3, || texture.tick(gpu, drawn))?;
    let full_texture = sample * (contacts.len() / drawn.len()) as f64;
    session.report("boots", "full_texture", full_texture, session.clock.unit());
    for (name, soil) in soils("boots") {
        let ours = session.run(&name, &workload(soil), 50, 200)?.gpu_time;
        session.report(&name, "vs_full_texture", full_texture / ours, "x");
        session.report(&name, "vs_window", window / ours, "x");
    }
    Ok(session.results)
}

pub fn crowd(gpu: &Gpu) -> Fallible<Vec<Measurement>> {
    let (mut session, floor) = (Session::new(gpu)?, Floor::new(gpu, Floor::BYTES));
    let bytes_a_ms = Floor::BYTES as f64 / session.clock.median(9, || floor.copy(gpu))?;
    session.report("crowd", "copy_rate", bytes_a_ms / 1.0e6, "GB/s");
    for (name, soil) in soils("crowd") {
        let outcome = session.run(&name, &Workload::boots(100_000, 80.0, soil), 10, 32)?;
        let floor = outcome.tiles * size_of::<TileCells>() as f64 / bytes_a_ms;
        session.report(&name, "floor", floor, session.clock.unit());
        session.report(&name, "over_floor", outcome.gpu_time / floor, "x");
    }
    Ok(session.results)
}

pub fn million(gpu: &Gpu) -> Fallible<Vec<Measurement>> {
    let mut session = Session::new(gpu)?;
    session.run(
        "million",
        &Workload::boots(1_000_000, 80.0, Soil::snow()),
        3,
        8,
    )?;
    Ok(session.results)
}

pub fn walkers(gpu: &Gpu) -> Fallible<Vec<Measurement>> {
    let workload = |snowfall| Workload {
        traffic: Traffic::Walkers {
            count: 10_000,
            side: 1000.0,
            snowfall,
        },
        soil: Soil::snow(),
        budget_mb: 768.0,
    };
    let mut session = Session::new(gpu)?;
    // The warm-up fills the budget, so that tiles are paged throughout the timed ticks.
    session.run("walkers", &workload(0.0), 100, 200)?;
    session.run("walkers_snowing", &workload(0.01), 100, 200)?;
    Ok(session.results)
}

pub fn query_lag(gpu: &Gpu) -> Fallible<Vec<Measurement>> {
    let workload = Workload::wheels(Soil::snow());
    let mut ground = workload.ground(GpuExecutor::new(gpu.device(), gpu.queue())?)?;
    let mark = |frame: u64| Contact::new(Shape::Disc, dvec2(frame as f64, 0.0));
    let (mut lags, mut seen) = (Times::default(), 0);
    for frame in 0..120 {
        ground.press(&mark(frame))?;
        step(&mut ground, &workload.contacts(frame))?;
        std::thread::sleep(Duration::from_secs(1) / 60);
        let shows = |&frame: &u64| {
            ground
                .probe(mark(frame).at)
                .is_some_and(|at| at.offset < 0.0)
        };
        seen += (seen..=frame).take_while(shows).count() as u64;
        lags.0.push((frame + 1 - seen) as f64);
    }
    check_on_gpu(&ground)?;
    Ok(vec![
        Measurement::new("query_lag", lags.median(), "frames"),
        Measurement::new("query_lag_most", lags.quantile(1.0), "frames"),
    ])
}

pub fn idle(gpu: &Gpu) -> Fallible<Vec<Measurement>> {
    let workload = Workload::boots(100, 8.0, Soil::sand());
    let (census, counts) = Census::new(GpuExecutor::new(gpu.device(), gpu.queue())?, u64::MAX);
    let mut ground = workload.ground(census)?;
    step(&mut ground, &workload.contacts(0))?;
    while !ground.is_settled() {
        step(&mut ground, &[])?;
    }
    ground.synchronize();
    let (jobs_before, mut readbacks, mut times) = (counts.jobs.load(Relaxed), 0, Times::default());
    for _ in 0..1000 {
        times.add(|| {
            step(&mut ground, &[])?;
            readbacks += u32::from(!ground.refresh()?);
            Ok(())
        })?;
    }
    check_on_gpu(&ground)?;
    // Only a job uploads or dispatches.
    let jobs = counts.jobs.load(Relaxed) - jobs_before;
    Ok(vec![
        Measurement::new("idle_jobs", jobs as f64, "in 1,000 ticks"),
        Measurement::new("idle_readbacks", readbacks.into(), "in 1,000 ticks"),
        Measurement::new("idle_tick", times.median() * 1000.0, "us"),
    ])
}
