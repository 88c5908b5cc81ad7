use std::mem::take;
use std::sync::Arc;

use trodden::internal::executor::{Freshness, Job, JobResults, Ledger, Slot, Weathering};
use trodden::{CpuExecutor, Executor};

use crate::checkpoint::Checkpoints;
use crate::encode::Input;
use crate::journal::Journal;
use crate::kernels::{Kernels, RECEIPTS};
use crate::readback::Readback;
use crate::{Error, IS_BROWSER, Pipelines};

/// Runs ticks on a GPU. Each ground needs its own.
///
/// Ticks do not wait for it, so queries lag: they see the tiles as they last came back. Those are
/// sent for by [`Ground::refresh`](trodden::Ground::refresh), which makes queries a frame old, plus
/// as many as the GPU is behind. Once over 4,096 tiles wait to come back, that holds only around the
/// places that are being queried, and the others are up to 64 times as old. Saves, hashes and
/// [`Ground::synchronize`](trodden::Ground::synchronize) wait, and are exact.
///
/// If the device is lost, the ticks since all tiles last came back are run again on the CPU, and so are
/// all later ones. No track is lost.
///
/// A browser cannot wait for its GPU. What would wait there runs the ticks that have not come back on the CPU
/// instead, with the same result, and the next tick is on the GPU again.
pub struct GpuExecutor {
    /// None once the device is lost.
    kernels: Option<Kernels>,
    cpu: CpuExecutor,
    input: Input,
    journal: Journal,
    /// The jobs that last left the journal.
    spare_jobs: Vec<Job>,
    checkpoints: Checkpoints,
    readback: Option<Readback>,
    /// Whether something waits for all cells to be back.
    is_urgent: bool,
    spare_buffer: Option<wgpu::Buffer>,
    /// The GPU's volumes as they last came back.
    ledger: Ledger,
    /// That of the first scoop in the journal.
    next_receipt: usize,
    results: JobResults,
    replayed_jobs: usize,
}

impl GpuExecutor {
    /// Works on a device that it shares with the caller. WebGPU's default limits are enough for
    /// about 30,000 tiles in a tick; a tick with more than the device's buffers hold runs on the CPU.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        Ok(Self::with_pipelines(&Pipelines::new(device, queue)?))
    }

    /// As [`new`](Self::new), but without compiling anything.
    pub fn with_pipelines(pipelines: &Pipelines) -> Self {
        Self {
            kernels: Some(Kernels::new(pipelines)),
            cpu: CpuExecutor::default(),
            input: Input::default(),
            journal: Journal::default(),
            spare_jobs: Vec::new(),
            checkpoints: Checkpoints::default(),
            readback: None,
            is_urgent: false,
            spare_buffer: None,
            ledger: Ledger::default(),
            next_receipt: 0,
            results: JobResults::default(),
            replayed_jobs: 0,
        }
    }

    /// Whether it runs on those pipelines, and so on their device. For `bevy_trodden`.
    #[doc(hidden)]
    pub fn runs_on(&self, pipelines: &Pipelines) -> bool {
        (self.kernels.as_ref()).is_some_and(|kernels| kernels.pipelines == *pipelines)
    }

    /// Has each kernel write a timestamp before and after it runs, at twice its index among
    /// [`ENTRY_POINTS`](crate::ENTRY_POINTS). For `trodden-bench`.
    #[doc(hidden)]
    pub fn set_timestamps(&mut self, queries: Option<wgpu::QuerySet>) {
        if let Some(kernels) = &mut self.kernels {
            kernels.timestamps = queries;
        }
    }

    /// How many of the GPU's jobs the CPU has run again. For tests.
    #[doc(hidden)]
    pub fn replayed_jobs(&self) -> usize {
        self.replayed_jobs
    }

    /// Copies stale slots into a storage buffer, each as its cells and two more words. Drop it once
    /// what reads it is submitted. None if the device is lost. For `bevy_trodden`.
    #[doc(hidden)]
    pub fn copy_slots(&mut self, slots: Vec<u32>) -> Option<Arc<wgpu::Buffer>> {
        self.kernels
            .as_mut()?
            .attempt(|kernels| kernels.copy(slots))
    }

    /// Starts a readback, unless one is on its way or none is needed.
    fn send_for_tiles(&mut self, slots: &mut [Slot]) {
        if let (Some(kernels), None, false) =
            (&mut self.kernels, &self.readback, self.journal.is_empty())
        {
            let instalment = self.checkpoints.next_instalment(
                &mut self.journal,
                self.is_urgent,
                kernels.capacity(),
            );
            let spare = self.spare_buffer.take();
            self.readback = kernels.attempt(|kernels| Readback::start(kernels, instalment, spare));
            match &mut self.readback {
                Some(readback) => readback.errors = take(&mut kernels.errors),
                None => self.fall_back(slots),
            }
        }
    }

    fn receive(&mut self, slots: &mut [Slot], wait: bool) {
        let outcome = self
            .readback
            .as_mut()
            .zip(self.kernels.as_ref())
            .and_then(|(r, k)| r.outcome(&k.device, wait && !IS_BROWSER));
        if IS_BROWSER && wait && outcome.is_none() {
            return self.overtake(slots);
        }
        let Some(readback) = self.readback.take_if(|_| outcome.is_some()) else {
            return;
        };
        // A device that is lost takes its mapped buffers with it. Those of a browser have been copied.
        let mut is_readable = || IS_BROWSER || self.kernels.as_mut().is_some_and(Kernels::is_alive);
        if outcome == Some(false) || !is_readable() {
            return self.fall_back(slots);
        }
        let mut tiles = self.checkpoints.spare_tiles(&readback.instalment);
        let (ledger, receipts) = readback.read(&mut tiles);
        let (instalment, arrived) = ((&readback.instalment, tiles), &mut self.results.arrived);
        if let Some(job) = self
            .checkpoints
            .store(instalment, &self.journal, slots, arrived)
        {
            self.results.ledger += ledger - std::mem::replace(&mut self.ledger, ledger);
            self.spare_jobs = self.journal.drain_to(job, slots);
            for _ in self.spare_jobs.iter().flat_map(|job| &job.scoops) {
                self.results.scooped.push(receipts[self.next_receipt]);
                self.next_receipt = (self.next_receipt + 1) % RECEIPTS;
            }
        }
        self.spare_buffer = Some(readback.buffer);
    }

    fn catch_up(&mut self, slots: &mut [Slot]) {
        self.is_urgent = true;
        while !self.journal.is_empty() {
            if !IS_BROWSER {
                self.send_for_tiles(slots);
            }
            self.receive(slots, true);
        }
    }

    /// Gives the device up for good.
    fn fall_back(&mut self, slots: &mut [Slot]) {
        (self.kernels, self.readback) = (None, None);
        self.replay(slots);
    }

    /// Takes the place of waiting in a browser. The GPU gets the tiles anew with their next job.
    fn overtake(&mut self, slots: &mut [Slot]) {
        if let Some(kernels) = &mut self.kernels {
            if let Some(readback) = self.readback.take() {
                // Its memory would otherwise wait for the garbage collector.
                readback.buffer.destroy();
                kernels.errors.append(readback.errors);
            }
            if kernels.errors.poll().is_err() || kernels.attempt(Kernels::clear_sums).is_none() {
                self.kernels = None;
            }
        }
        (self.ledger, self.next_receipt) = Default::default();
        self.journal.take_news();
        self.replay(slots);
    }

    fn replay(&mut self, slots: &mut [Slot]) {
        self.checkpoints.roll_back(slots);
        for job in self.journal.drain_to(self.journal.end(), slots) {
            self.replayed_jobs += 1;
            self.run_on_cpu(job, slots);
        }
    }

    fn run_on_cpu(&mut self, job: Job, slots: &mut [Slot]) {
        job.tiles
            .iter()
            .for_each(|tile| slots[tile.slot as usize].mark_edited());
        self.cpu.run(job, slots);
        let results = self.cpu.poll(slots, Freshness::Exact);
        self.results.changed.extend(results.changed);
        self.results.scooped.extend(results.scooped);
        self.results.ledger += results.ledger;
    }
}

impl Executor for GpuExecutor {
    fn name(&self) -> &'static str {
        if self.kernels.is_some() { "gpu" } else { "cpu" }
    }

    fn run(&mut self, job: Job, slots: &mut [Slot]) {
        if self.journal.scoops() + job.scoops.len() > RECEIPTS {
            self.catch_up(slots);
        }
        let receipt = (self.next_receipt + self.journal.scoops()) as u32;
        let holds = |slot| self.journal.holds(slot);
        tracing::trace_span!("encode").in_scope(|| self.input.set_job(&job, slots, receipt, holds));
        let Some(kernels) = self
            .kernels
            .as_mut()
            .filter(|k| k.can_run(&job, &self.input, slots.len()))
        else {
            self.catch_up(slots);
            return self.run_on_cpu(job, slots);
        };
        if kernels
            .attempt(|kernels| kernels.run(&job, &mut self.input, slots.len()))
            .is_none()
        {
            self.fall_back(slots);
            return self.run_on_cpu(job, slots);
        }
        (self.results.started).extend(job.tiles.iter().map(|tile| tile.slot));
        self.journal.push(job, slots);
        self.is_urgent = false;
    }

    fn poll(&mut self, slots: &mut [Slot], freshness: Freshness) -> JobResults {
        self.receive(slots, self.journal.load() >= 2);
        self.is_urgent |= freshness == Freshness::Urgent;
        match freshness {
            Freshness::Exact => self.catch_up(slots),
            Freshness::Any if self.journal.load() == 0 => {}
            _ => self.send_for_tiles(slots),
        }
        JobResults {
            is_complete: self.journal.is_empty(),
            ..take(&mut self.results)
        }
    }

    fn lags(&self) -> bool {
        self.checkpoints.is_in_instalments()
    }

    fn watch(&mut self, slots: Vec<u32>) {
        self.checkpoints.watch(slots);
    }

    fn weathering(&self, slot: u32) -> Option<Weathering> {
        self.journal.weathering(slot)
    }

    fn spare_job(&mut self) -> Job {
        self.spare_jobs.pop().unwrap_or_default()
    }

    fn capacity(&self) -> usize {
        self.kernels.as_ref().map_or(usize::MAX, Kernels::capacity)
    }
}
