//! Tiles on their way from the GPU to the host.

use std::sync::{Arc, OnceLock};

use bytemuck::{cast_slice_mut, pod_collect_to_vec, pod_read_unaligned};
use rayon::prelude::*;
use trodden::internal::executor::{Ledger, TileCells};
use wgpu::{Buffer, BufferUsages, Device, PollType};

use crate::checkpoint::{Instalment, Tile};
use crate::kernels::{BOOKS_BYTES, DOWNLOAD_BYTES, Kernels};

/// Where in a tile that has come back its surplus starts.
const SURPLUS: usize = size_of::<TileCells>();

/// The volumes since the executor was made, and the ring of receipts.
pub(crate) type Books = (Ledger, Vec<u64>);

pub(crate) struct Readback {
    pub instalment: Instalment,
    pub buffer: Buffer,
    submission: wgpu::SubmissionIndex,
    /// Whether the buffer could be mapped, once that is known.
    outcome: Arc<OnceLock<bool>>,
}

impl Readback {
    /// Uses the `spare` buffer if that is about the right size.
    pub fn start(kernels: &mut Kernels, instalment: Instalment, spare: Option<Buffer>) -> Self {
        let size = (BOOKS_BYTES + instalment.tiles() * DOWNLOAD_BYTES) as u64;
        let buffer = spare
            .filter(|spare| (size..16 * size).contains(&spare.size()))
            .unwrap_or_else(|| {
                kernels.device.create_buffer(&wgpu::BufferDescriptor {
                    label: Some("trodden readback"),
                    size: (size + size / 4).next_multiple_of(8),
                    usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
                    mapped_at_creation: false,
                })
            });
        let submission = kernels.download(&instalment, &buffer);
        let outcome = Arc::new(OnceLock::new());
        let shared = outcome.clone();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| {
            _ = shared.set(result.is_ok())
        });
        Self {
            instalment,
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

    /// Copies what has arrived into one of `tiles` each, and returns the checkpoint's books.
    pub fn read(&self, tiles: &mut [Tile]) -> Books {
        let bytes = self.buffer.get_mapped_range(..);
        let (books, rest) = bytes.split_at(BOOKS_BYTES);
        let copies = tiles
            .par_iter_mut()
            .zip(rest.as_chunks::<DOWNLOAD_BYTES>().0);
        copies.with_min_len(64).for_each(|(tile, bytes)| {
            match tile.cells.is_empty() {
                true => tile.cells = pod_collect_to_vec(&bytes[..SURPLUS]).into(),
                false => cast_slice_mut(&mut tile.cells).copy_from_slice(&bytes[..SURPLUS]),
            }
            tile.surplus = pod_read_unaligned(&bytes[SURPLUS..]);
        });
        let (ledger, receipts) = books.split_at(size_of::<Ledger>());
        let books = (pod_read_unaligned(ledger), pod_collect_to_vec(receipts));
        drop(bytes);
        self.buffer.unmap();
        books
    }
}
