//! Tiles on their way from the GPU to the host.

use std::sync::{Arc, OnceLock};

use bytemuck::{cast_slice_mut, pod_collect_to_vec, pod_read_unaligned};
use rayon::prelude::*;
use trodden::internal::executor::{Ledger, TileCells};
use wgpu::{Buffer, BufferUsages, Device, PollType};

use crate::IS_BROWSER;
use crate::checkpoint::{Instalment, Tile};
use crate::errors::Errors;
use crate::kernels::{BOOKS_BYTES, DOWNLOAD_BYTES, Kernels};

/// Where in a tile that has come back its surplus starts.
const SURPLUS: usize = size_of::<TileCells>();

/// The volumes since the executor was made, and the ring of receipts.
pub(crate) type Books = (Ledger, Vec<u64>);

/// What has come of mapping the buffer.
enum Mapping {
    Failed,
    Mapped,
    /// With a copy of its bytes, since a browser can unmap it at any time.
    Copied(Vec<u8>),
}

pub(crate) struct Readback {
    pub instalment: Instalment,
    pub buffer: Buffer,
    submission: wgpu::SubmissionIndex,
    mapping: Arc<OnceLock<Mapping>>,
    /// Of all the work that its cells depend on.
    pub errors: Errors,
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
        let mapping = Arc::new(OnceLock::new());
        let (shared, to_copy) = (Arc::downgrade(&mapping), IS_BROWSER.then(|| buffer.clone()));
        buffer.map_async(wgpu::MapMode::Read, .., move |result| {
            let Some(mapping) = shared.upgrade() else {
                return;
            };
            _ = mapping.set(match (result, to_copy) {
                (Err(_), _) => Mapping::Failed,
                (_, Some(buffer)) => Mapping::Copied(buffer.get_mapped_range(..size).to_vec()),
                (_, None) => Mapping::Mapped,
            });
        });
        Self {
            instalment,
            buffer,
            submission,
            mapping,
            errors: Errors::default(),
        }
    }

    /// None while the readback is pending, and false if it has failed.
    pub fn outcome(&mut self, device: &Device, wait: bool) -> Option<bool> {
        let Ok(has_heard) = self.errors.poll() else {
            return Some(false);
        };
        while self.mapping.get().is_none() {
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
        let mapping = self.mapping.get().filter(|_| has_heard)?;
        Some(!matches!(mapping, Mapping::Failed))
    }

    /// Copies what has arrived into one of `tiles` each, and returns the checkpoint's books.
    pub fn read(&self, tiles: &mut [Tile]) -> Books {
        let books = match self.mapping.get() {
            Some(Mapping::Copied(bytes)) => unpack(bytes, tiles),
            _ => unpack(&self.buffer.get_mapped_range(..), tiles),
        };
        self.buffer.unmap();
        books
    }
}

fn unpack(bytes: &[u8], tiles: &mut [Tile]) -> Books {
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
    (pod_read_unaligned(ledger), pod_collect_to_vec(receipts))
}
