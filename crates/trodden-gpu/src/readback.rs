//! A copy of tiles on its way from the GPU to the host.

use std::sync::{Arc, OnceLock};

use bytemuck::{pod_collect_to_vec, pod_read_unaligned};
use rayon::prelude::*;
use trodden::internal::executor::{Ledger, Slot, TileCells, Weathering};
use wgpu::{Buffer, BufferUsages, Device, PollType};

use crate::kernels::{BOOKS_BYTES, DOWNLOAD_BYTES, Kernels};

/// Where in a tile that has come back its surplus starts.
const SURPLUS: usize = size_of::<TileCells>();

pub(crate) struct Readback {
    /// Each slot, with the weather that it had had.
    pub slots: Vec<(u32, Weathering)>,
    /// How many jobs had been started.
    pub jobs: u64,
    pub buffer: Buffer,
    submission: wgpu::SubmissionIndex,
    /// Whether the buffer could be mapped, once that is known.
    outcome: Arc<OnceLock<bool>>,
}

impl Readback {
    /// Uses the `spare` buffer if that is about the right size.
    pub fn start(
        kernels: &mut Kernels,
        slots: Vec<(u32, Weathering)>,
        jobs: u64,
        spare: Option<Buffer>,
    ) -> Self {
        let size = (BOOKS_BYTES + slots.len() * DOWNLOAD_BYTES) as u64;
        let buffer = spare
            .filter(|spare| (size..8 * size).contains(&spare.size()))
            .unwrap_or_else(|| {
                kernels.device.create_buffer(&wgpu::BufferDescriptor {
                    label: Some("trodden readback"),
                    size: (size + size / 4).next_multiple_of(8),
                    usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
                    mapped_at_creation: false,
                })
            });
        let submission = kernels.download(slots.iter().map(|&(slot, _)| slot).collect(), &buffer);
        let outcome = Arc::new(OnceLock::new());
        let shared = outcome.clone();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| {
            _ = shared.set(result.is_ok())
        });
        Self {
            slots,
            jobs,
            buffer,
            submission,
            outcome,
        }
    }

    /// None while the readback is pending, and false if it has failed.
    pub fn outcome(&self, device: &Device, wait: bool) -> Option<bool> {
        while self.outcome.get().is_none() {
            let until_done = PollType::Wait {
                submission_index: Some(self.submission.clone()),
                timeout: None,
            };
            if device
                .poll(if wait { until_done } else { PollType::Poll })
                .is_err()
            {
                return Some(false);
            } else if !wait {
                break;
            }
            // Another thread that polls the device may be just about to set the outcome.
            std::thread::yield_now();
        }
        self.outcome.get().copied()
    }

    /// Stores the tiles that have arrived, and returns the volumes since the executor was made, and the
    /// ring of receipts.
    pub fn store(&self, slots: &mut [Slot]) -> (Ledger, Vec<u64>) {
        let bytes = self.buffer.get_mapped_range(..);
        let (books, tiles) = bytes.split_at(BOOKS_BYTES);
        let tiles = tiles.as_chunks::<DOWNLOAD_BYTES>().0;
        let take = |&(slot, _): &(u32, _)| slots[slot as usize].cells.take();
        let mut taken: Vec<_> = self.slots.iter().map(take).collect();
        let copies = taken.par_iter_mut().zip(tiles);
        (copies.with_min_len(256)).for_each(|(cells, tile)| {
            bytemuck::cast_slice_mut(cells).copy_from_slice(&tile[..SURPLUS])
        });
        for ((&(slot, weathering), cells), tile) in self.slots.iter().zip(taken).zip(tiles) {
            let slot = &mut slots[slot as usize];
            (slot.cells, slot.surplus) = (cells.into(), pod_read_unaligned(&tile[SURPLUS..]));
            (slot.weathering, slot.restless_rows) = (weathering, !0);
        }
        let (ledger, receipts) = books.split_at(size_of::<Ledger>());
        let books = (pod_read_unaligned(ledger), pod_collect_to_vec(receipts));
        drop(bytes);
        self.buffer.unmap();
        books
    }
}
