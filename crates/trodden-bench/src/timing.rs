//! Clocks for the host and the GPU. All times are in milliseconds.

use std::any::Any;
use std::time::Instant;

use trodden::Ground;
use trodden::internal::reader;
use trodden_gpu::wgpu::{self, BufferUsages, Features};
use trodden_gpu::{ENTRY_POINTS, Gpu, GpuExecutor};

use crate::Fallible;
use crate::baselines::{Kernel, buffer, download, submit, wait};

#[derive(Default)]
pub struct Times(pub Vec<f64>);

impl Times {
    /// Adds how long some work takes.
    pub fn add(&mut self, work: impl FnOnce() -> Fallible<()>) -> Fallible<()> {
        self.0.push(time(work)?);
        Ok(())
    }

    pub fn quantile(&self, share: f64) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        let index = (share * sorted.len() as f64) as usize;
        sorted.get(index).or(sorted.last()).copied().unwrap_or(0.0)
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len().max(1) as f64
    }
}

pub fn time(work: impl FnOnce() -> Fallible<()>) -> Fallible<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64() * 1000.0)
}

/// Keeps one thread of the GPU busy, and leaves its caches alone.
const SPIN: &str = "
    @group(0) @binding(0) var<storage, read_write> state: u32;
    @compute @workgroup_size(1)
    fn spin() {
        var x = state;
        for (var i = 0u; i < 20000u; i++) { x = (x ^ (x >> 7u)) * 747796405u + 1u; }
        state = x;
    }";

/// Times all that some work puts on a GPU's queue, uploads included.
///
/// The GPU spins before the first timestamp until the host has queued the work and the second one,
/// so that it never waits for the host between the two.
pub struct GpuClock<'a> {
    gpu: &'a Gpu,
    /// None where timestamps are missing or wrong, and wall time stands in.
    queries: Option<wgpu::QuerySet>,
    spin: Kernel,
    spin_time: f64,
    host_time: f64,
}

impl<'a> GpuClock<'a> {
    pub fn new(gpu: &'a Gpu) -> Fallible<Self> {
        let needed = Features::TIMESTAMP_QUERY | Features::TIMESTAMP_QUERY_INSIDE_ENCODERS;
        let has_timestamps = !gpu.is_software() && gpu.device().features().contains(needed);
        let mut clock = Self {
            gpu,
            queries: has_timestamps.then(|| timestamps(gpu, 2)),
            spin: Kernel::new(gpu, SPIN, "spin", &[&buffer(gpu, 4, BufferUsages::STORAGE)]),
            spin_time: 1.0,
            host_time: 0.0,
        };
        let spin = clock.spin.clone();
        clock.spin_time = clock.median(9, || submit(gpu, |encoder| spin.run(encoder, [1, 1])))?;
        Ok(clock)
    }

    /// Keeps the GPU busy for a second. One that has been idle runs at a fifth of its clock, and a
    /// game's never is.
    pub fn warm_up(&self) -> Fallible<()> {
        if self.queries.is_some() {
            submit(self.gpu, |encoder| self.spin_for(encoder, 1000.0));
        }
        wait(self.gpu)
    }

    fn spin_for(&self, encoder: &mut wgpu::CommandEncoder, milliseconds: f64) {
        let spins = (milliseconds / self.spin_time.max(0.01)).ceil();
        (0..spins as u32).for_each(|_| self.spin.run(encoder, [1, 1]));
    }

    pub fn unit(&self) -> &'static str {
        if self.queries.is_some() {
            "ms"
        } else {
            "ms (wall)"
        }
    }

    pub fn median(&mut self, samples: usize, mut work: impl FnMut()) -> Fallible<f64> {
        self.warm_up()?;
        let mut sample = || {
            self.time(|| {
                work();
                Ok(())
            })
        };
        sample()?;
        Ok(Times((0..samples).map(|_| sample()).collect::<Fallible<_>>()?).median())
    }

    pub fn time(&mut self, work: impl FnOnce() -> Fallible<()>) -> Fallible<f64> {
        let gpu = self.gpu;
        let Some(queries) = &self.queries else {
            return time(|| work().and_then(|()| wait(gpu)));
        };
        submit(gpu, |encoder| {
            self.spin_for(encoder, (2.0 * self.host_time + 1.0).min(200.0));
            encoder.write_timestamp(queries, 0);
        });
        self.host_time = time(work)?;
        submit(gpu, |encoder| encoder.write_timestamp(queries, 1));
        wait(gpu)?;
        Ok(intervals(gpu, queries, 1)?[0])
    }

    /// Runs a tick of a ground on the GPU, and gives the time of each of its shaders by name. Where
    /// there are no timestamps it gives none.
    pub fn time_shaders(
        &mut self,
        ground: &mut Ground,
        tick: impl FnOnce(&mut Ground) -> Fallible<()>,
    ) -> Fallible<Vec<(&'static str, f64)>> {
        let count = 2 * ENTRY_POINTS.len() as u32;
        let queries = self.queries.as_ref().map(|_| timestamps(self.gpu, count));
        let set = |ground: &mut Ground, queries| {
            let executor: &mut dyn Any = reader::executor(ground);
            let executor = executor.downcast_mut::<GpuExecutor>();
            executor.map(|executor| executor.set_timestamps(queries))
        };
        set(ground, queries.clone()).ok_or("the ground does not tick on the GPU")?;
        self.time(|| tick(ground))?;
        set(ground, None);
        let times = queries.map_or(Ok(Vec::new()), |queries| intervals(self.gpu, &queries, 4))?;
        Ok(ENTRY_POINTS.into_iter().zip(times).collect())
    }
}

fn timestamps(gpu: &Gpu, count: u32) -> wgpu::QuerySet {
    gpu.device().create_query_set(&wgpu::QuerySetDescriptor {
        label: None,
        ty: wgpu::QueryType::Timestamp,
        count,
    })
}

/// The time between each of the first pairs of timestamps.
fn intervals(gpu: &Gpu, queries: &wgpu::QuerySet, pairs: u32) -> Fallible<Vec<f64>> {
    let resolved = buffer(gpu, 16 * pairs as usize, BufferUsages::QUERY_RESOLVE);
    submit(gpu, |encoder| {
        encoder.resolve_query_set(queries, 0..2 * pairs, &resolved, 0)
    });
    let pairs: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(&download(gpu, &resolved)?);
    let period = f64::from(gpu.queue().get_timestamp_period()) / 1.0e6;
    let interval = |[start, end]: [u64; 2]| end.saturating_sub(start) as f64 * period;
    Ok(pairs.into_iter().map(interval).collect())
}
