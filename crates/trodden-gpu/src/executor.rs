use std::collections::VecDeque;

use trodden::internal::{Freshness, Job, Ledger, News, Piece, Slot, Weathering};
use trodden::{CpuExecutor, Executor};

use crate::Error;
use crate::encode::Input;
use crate::kernels::Kernels;
use crate::readback::Readback;

/// Past either of these the tiles are sent for, and past twice that they are waited for.
const JOURNAL_JOBS: usize = 120;
const JOURNAL_BYTES: usize = 64 << 20;

/// Runs ticks on a GPU. Each ground needs its own.
///
/// Ticks do not wait for it, so queries lag: they see the tiles as they last came back. Those are
/// sent for by [`Ground::refresh`](trodden::Ground::refresh), which makes queries one to three frames
/// old. Saves, hashes and [`Ground::synchronize`](trodden::Ground::synchronize) wait, and are exact.
///
/// If the device is lost, the ticks since tiles last came back are run again on the CPU, and so are
/// all later ones. No track is lost.
pub struct GpuExecutor {
    /// None once the device is lost.
    kernels: Option<Kernels>,
    cpu: CpuExecutor,
    input: Input,
    /// The jobs that the host's slots have not had, and how many jobs have been started in all.
    journal: VecDeque<Job>,
    jobs: u64,
    /// The pieces of the jobs that last left the journal.
    spare_pieces: Vec<Vec<Piece>>,
    /// For each slot on the GPU: its weather, and the number of the last job that it was in.
    weatherings: Vec<Weathering>,
    last_jobs: Vec<u64>,
    stale: Vec<u32>,
    readback: Option<Readback>,
    spare_buffer: Option<wgpu::Buffer>,
    /// The GPU's volumes as they last came back.
    ledger: Ledger,
    news: News,
}

impl GpuExecutor {
    /// Works on a device that it shares with the caller. WebGPU's default limits are enough for
    /// about 30,000 tiles in a tick; a tick with more than the device's buffers hold runs on the CPU.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        Ok(Self {
            kernels: Some(Kernels::new(device, queue)?),
            cpu: CpuExecutor::default(),
            input: Input::default(),
            journal: VecDeque::new(),
            jobs: 0,
            spare_pieces: Vec::new(),
            weatherings: Vec::new(),
            last_jobs: Vec::new(),
            stale: Vec::new(),
            readback: None,
            spare_buffer: None,
            ledger: Ledger::default(),
            news: News::default(),
        })
    }

    /// Always for all stale tiles, so that the host's slots are a state that jobs can be run on.
    fn send_for_tiles(&mut self, slots: &mut [Slot]) {
        if let (Some(kernels), None, false) =
            (&mut self.kernels, &self.readback, self.stale.is_empty())
        {
            let wanted = self
                .stale
                .iter()
                .map(|&slot| (slot, self.weatherings[slot as usize]))
                .collect();
            let spare = self.spare_buffer.take();
            self.readback =
                kernels.attempt(|kernels| Readback::start(kernels, wanted, self.jobs, spare));
            if self.readback.is_none() {
                self.replay(slots);
            }
        }
    }

    fn receive(&mut self, slots: &mut [Slot], wait: bool) {
        let outcome = self
            .readback
            .as_ref()
            .zip(self.kernels.as_ref())
            .and_then(|(r, k)| r.outcome(&k.device, wait));
        let Some(readback) = self.readback.take_if(|_| outcome.is_some()) else {
            return;
        };
        if outcome == Some(false) {
            return self.replay(slots);
        }
        let before = std::mem::replace(&mut self.ledger, readback.store(slots));
        self.news.ledger += Ledger {
            dug: self.ledger.dug.wrapping_sub(before.dug),
            raised: self.ledger.raised.wrapping_sub(before.raised),
            brushed: self.ledger.brushed.wrapping_sub(before.brushed),
        };
        self.news
            .changed
            .extend(readback.slots.iter().map(|&(slot, _)| slot));
        self.stale.retain(|&slot| {
            slots[slot as usize].stale = self.last_jobs[slot as usize] > readback.jobs;
            slots[slot as usize].stale
        });
        let done = self.journal.len() - (self.jobs - readback.jobs) as usize;
        self.spare_pieces = self.journal.drain(..done).map(|job| job.pieces).collect();
        self.spare_buffer = Some(readback.buffer);
    }

    fn catch_up(&mut self, slots: &mut [Slot]) {
        while !self.stale.is_empty() {
            self.send_for_tiles(slots);
            self.receive(slots, true);
        }
    }

    fn replay(&mut self, slots: &mut [Slot]) {
        (self.kernels, self.readback) = (None, None);
        self.stale
            .drain(..)
            .for_each(|slot| slots[slot as usize].stale = false);
        while let Some(job) = self.journal.pop_front() {
            self.run_on_cpu(job, slots);
        }
    }

    fn run_on_cpu(&mut self, job: Job, slots: &mut [Slot]) {
        job.tiles
            .iter()
            .for_each(|tile| slots[tile.slot as usize].mark_edited());
        self.cpu.run(job, slots);
        let news = self.cpu.poll(slots, Freshness::Exact);
        self.news.changed.extend(news.changed);
        self.news.ledger += news.ledger;
    }

    /// How full the journal is: 1 when it is time to empty it.
    fn journal_load(&self) -> usize {
        let bytes = |job: &Job| {
            size_of_val(&job.pieces[..]) + size_of_val(&job.tiles[..]) + size_of_val(&job.lists[..])
        };
        (self.journal.len() / JOURNAL_JOBS)
            .max(self.journal.iter().map(bytes).sum::<usize>() / JOURNAL_BYTES)
    }
}

impl Executor for GpuExecutor {
    fn name(&self) -> &'static str {
        if self.kernels.is_some() { "gpu" } else { "cpu" }
    }

    fn run(&mut self, job: Job, slots: &mut [Slot]) {
        let count = slots.len().max(self.weatherings.len());
        self.weatherings.resize(count, Weathering::default());
        self.last_jobs.resize(count, 0);
        self.input.set_job(&job, slots, &self.weatherings);
        let Some(kernels) = self
            .kernels
            .as_mut()
            .filter(|k| k.can_run(&job, &self.input, slots.len()))
        else {
            self.catch_up(slots);
            return self.run_on_cpu(job, slots);
        };
        if kernels
            .attempt(|kernels| kernels.run(&job, &self.input, slots.len()))
            .is_none()
        {
            self.replay(slots);
            return self.run_on_cpu(job, slots);
        }
        self.jobs += 1;
        for tile in &job.tiles {
            let index = tile.slot as usize;
            (
                self.weatherings[index],
                self.last_jobs[index],
                slots[index].edited,
            ) = (job.weathering, self.jobs, false);
            if !std::mem::replace(&mut slots[index].stale, true) {
                self.stale.push(tile.slot);
            }
        }
        self.journal.push_back(job);
    }

    fn poll(&mut self, slots: &mut [Slot], freshness: Freshness) -> News {
        self.receive(slots, self.journal_load() >= 2);
        match freshness {
            Freshness::Exact => self.catch_up(slots),
            Freshness::Any if self.journal_load() == 0 => {}
            _ => self.send_for_tiles(slots),
        }
        News {
            is_complete: self.stale.is_empty(),
            ..std::mem::take(&mut self.news)
        }
    }

    fn spare_pieces(&mut self) -> Vec<Piece> {
        self.spare_pieces.pop().unwrap_or_default()
    }

    fn capacity(&self) -> usize {
        self.kernels.as_ref().map_or(usize::MAX, Kernels::capacity)
    }
}
