//! Runs the kernels on one ground's buffers.

use std::sync::Arc;

use bytemuck::cast_slice;
use rayon::prelude::*;
use tracing::trace_span;
use trodden::internal::executor::{Job, Lattice, Ledger, Noise, TileCells, Weathering};
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

use crate::checkpoint::Instalment;
use crate::encode::{Input, Rims, length};
use crate::errors::Errors;
use crate::pipelines::{BINDINGS, Binding, Kernel, Pipelines};

const TILE_BYTES: usize = size_of::<TileCells>();
/// A tile as it comes back: its cells and its surplus.
pub(crate) const DOWNLOAD_BYTES: usize = TILE_BYTES + 8;
/// The length of the ring buffer of receipts. A receipt is the volume that one scoop took.
pub(crate) const RECEIPTS: usize = 1024;
/// The volumes and those receipts, at the start of the buffer of sums.
pub(crate) const BOOKS_BYTES: usize = size_of::<Ledger>() + 8 * RECEIPTS;
/// A slot's lattice, its surplus and the weather that it has had.
const BED_BYTES: usize = size_of::<Lattice>() + 8 + size_of::<Weathering>();
/// A piece's sums, on both sides.
const RIM_BYTES: usize = 48;

/// Bytes that one thread copies in a row.
const CHUNK: usize = 1 << 16;
/// Fewer tiles than this would leave a GPU idle, so each is shared among four workgroups.
const FEW_TILES: usize = 512;
/// The most workgroups along an axis.
const MOST_GROUPS: usize = 65535;

pub(crate) struct Kernels {
    pub device: Device,
    pub queue: Queue,
    pub pipelines: Pipelines,
    buffers: [Buffer; 7],
    /// Those that [`copy`](Self::copy) has handed out.
    copies: Vec<Arc<Buffer>>,
    /// None after a buffer has grown.
    group: Option<wgpu::BindGroup>,
    /// What is in the buffer of tables.
    atlas: Arc<Vec<u32>>,
    noise: Noise,
    largest_buffer: usize,
    /// For the next job.
    rims: Rims,
    /// What a browser has yet to say of the work since the last readback started.
    pub errors: Errors,
    /// Two for each kernel: before and after it last ran.
    pub timestamps: Option<wgpu::QuerySet>,
}

fn storage(device: &Device, bytes: usize) -> Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("trodden"),
        size: bytes as u64,
        usage: BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

impl Kernels {
    pub fn new(pipelines: &Pipelines) -> Self {
        let Pipelines { device, queue, .. } = pipelines;
        let limits = device.limits();
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipelines: pipelines.clone(),
            buffers: std::array::from_fn(|_| storage(device, TILE_BYTES)),
            copies: Vec::new(),
            group: None,
            atlas: Arc::default(),
            noise: Noise::default(),
            rims: Rims::default(),
            errors: Errors::default(),
            timestamps: None,
            largest_buffer: limits
                .max_storage_buffer_binding_size
                .min(limits.max_buffer_size)
                .min(1 << 30) as usize,
        }
    }

    /// The most slots.
    pub fn capacity(&self) -> usize {
        self.largest_buffer.saturating_sub(BOOKS_BYTES) / DOWNLOAD_BYTES
    }

    /// Whether a job is within the device's limits.
    pub fn can_run(&self, job: &Job, input: &Input, slots: usize) -> bool {
        let tables = 4 * (Noise::LENGTH + job.atlas.len()) + TILE_BYTES;
        let sums = BOOKS_BYTES + RIM_BYTES * job.pieces.len();
        let largest = length(&input.parts(Some(job))).max(tables).max(sums);
        slots <= self.capacity() && largest <= self.largest_buffer && job.scoops.len() <= RECEIPTS
    }

    /// Does some work on the device. None if that is lost or out of memory, where wgpu would panic.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let filters = [
            wgpu::ErrorFilter::Validation,
            wgpu::ErrorFilter::OutOfMemory,
        ];
        let [outer, inner] = filters.map(|filter| self.device.push_error_scope(filter));
        let outcome = work(self);
        let mut errors = Errors::default();
        errors.pop(inner);
        errors.pop(outer);
        let outcome = errors.poll().is_ok().then_some(outcome);
        self.errors.append(errors);
        outcome
    }

    /// wgpu tells of a loss only to the device's owner, but then it refuses at once to map anything.
    pub fn is_alive(&mut self) -> bool {
        let (sender, refusals) = std::sync::mpsc::channel();
        let probe = self.attempt(|kernels| {
            let probe = kernels.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: wgpu::MAP_ALIGNMENT,
                usage: BufferUsages::MAP_READ,
                mapped_at_creation: false,
            });
            probe.map_async(wgpu::MapMode::Read, .., move |outcome| {
                _ = sender.send(outcome.is_err())
            });
            probe
        });
        probe.is_some() && refusals.try_recv() != Ok(true)
    }

    /// Starts the volumes, the receipts and the rims' sums again from nothing.
    pub fn clear_sums(&mut self) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.clear_buffer(&self.buffers[Binding::Sums as usize], 0, None);
        self.queue.submit([encoder.finish()]);
        self.rims = Rims::default();
    }

    pub fn run(&mut self, job: &Job, input: &mut Input, slots: usize) {
        input.set_rims(self.rims);
        self.rims = Rims {
            side: 1 - self.rims.side,
            stale: job.pieces.len() as u32,
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        if !Arc::ptr_eq(&self.atlas, &job.atlas) || self.noise != job.noise {
            (self.atlas, self.noise) = (job.atlas.clone(), job.noise.clone());
            let parts = [
                (0, cast_slice(job.noise.cells())),
                (4 * Noise::LENGTH, cast_slice(&job.atlas)),
            ];
            // A sole reads up to a row past its last texel, and gives that no weight.
            self.reserve(Binding::Tables, length(&parts) + TILE_BYTES);
            self.write(Binding::Tables, &parts);
        }
        trace_span!("upload").in_scope(|| self.write(Binding::Input, &input.parts(Some(job))));
        let _span = trace_span!("submit").entered();
        self.reserve(Binding::Scratch, job.tiles.len() * TILE_BYTES);
        let kept = [
            (Binding::Cells, slots * TILE_BYTES),
            (Binding::Beds, slots * BED_BYTES),
            (Binding::Sums, BOOKS_BYTES + RIM_BYTES * job.pieces.len()),
        ];
        for (binding, bytes) in kept {
            if let Some(old) = self.reserve(binding, bytes) {
                encoder.copy_buffer_to_buffer(
                    &old,
                    0,
                    &self.buffers[binding as usize],
                    0,
                    old.size(),
                );
            }
        }
        let parts = if job.tiles.len() < FEW_TILES { 4 } else { 1 };
        let mut steps = vec![
            (Kernel::Topple, 1, job.toppling.len()),
            (Kernel::Press, parts, job.tiles.len()),
            (Kernel::Spill, parts, job.tiles.len()),
        ];
        let early = (1..job.rounds).flat_map(|_| [Kernel::SettleEarly, Kernel::Snapshot]);
        steps.extend(
            early
                .chain([Kernel::Settle])
                .map(|kernel| (kernel, 1, job.settling.len())),
        );
        self.dispatch(&mut encoder, &steps);
        self.queue.submit([encoder.finish()]);
    }

    /// Copies the checkpoint's volumes and receipts, and then an instalment's tiles, into `target`.
    pub fn download(&mut self, instalment: &Instalment, target: &Buffer) -> wgpu::SubmissionIndex {
        let previews = instalment.previews.iter().map(|&(slot, _)| slot);
        let mut encoder = self.gather(instalment.begun.iter().copied().chain(previews).collect());
        let [begun, first, count, previews] = [
            instalment.begun.len(),
            instalment.range.start,
            instalment.range.len(),
            instalment.previews.len(),
        ]
        .map(|tiles| tiles * DOWNLOAD_BYTES);
        self.reserve(Binding::Checkpoint, BOOKS_BYTES + begun);
        let [sums, scratch, checkpoint] = [Binding::Sums, Binding::Scratch, Binding::Checkpoint]
            .map(|binding| &self.buffers[binding as usize]);
        let copies = [
            (sums, 0, checkpoint, 0, BOOKS_BYTES * usize::from(begun > 0)),
            (scratch, 0, checkpoint, BOOKS_BYTES, begun),
            (checkpoint, 0, target, 0, BOOKS_BYTES),
            (checkpoint, BOOKS_BYTES + first, target, BOOKS_BYTES, count),
            (scratch, begun, target, BOOKS_BYTES + count, previews),
        ];
        for (source, from, target, to, bytes) in copies.into_iter().filter(|copy| copy.4 > 0) {
            encoder.copy_buffer_to_buffer(source, from as u64, target, to as u64, bytes as u64);
        }
        self.queue.submit([encoder.finish()])
    }

    /// Copies some slots into the start of a storage buffer, which is used again once it is dropped.
    pub fn copy(&mut self, slots: Vec<u32>) -> Arc<Buffer> {
        let bytes = slots.len() * DOWNLOAD_BYTES;
        let free = (self.copies.iter()).position(|copy| Arc::strong_count(copy) == 1);
        let target = (free.map(|index| self.copies.swap_remove(index)))
            .filter(|copy| copy.size() >= bytes as u64)
            .unwrap_or_else(|| Arc::new(self.roomy(bytes)));
        self.copies.push(target.clone());
        let mut encoder = self.gather(slots);
        let scratch = &self.buffers[Binding::Scratch as usize];
        encoder.copy_buffer_to_buffer(scratch, 0, &target, 0, bytes as u64);
        self.queue.submit([encoder.finish()]);
        target
    }

    /// Copies some slots into the scratch.
    fn gather(&mut self, slots: Vec<u32>) -> CommandEncoder {
        let count = slots.len();
        let mut encoder = self.device.create_command_encoder(&Default::default());
        if count > 0 {
            self.write(Binding::Input, &Input::of_slots(slots).parts(None));
            self.reserve(Binding::Scratch, count * DOWNLOAD_BYTES);
            self.dispatch(&mut encoder, &[(Kernel::Download, 1, count)]);
        }
        encoder
    }

    /// Each step is a kernel, its workgroups for a tile, and its tiles.
    fn dispatch(&mut self, encoder: &mut CommandEncoder, steps: &[(Kernel, u32, usize)]) {
        let group = self.group.get_or_insert_with(|| {
            let entries: [_; 8] = std::array::from_fn(|binding| wgpu::BindGroupEntry {
                binding: binding as u32,
                resource: self.buffers[BINDINGS[binding] as usize].as_entire_binding(),
            });
            self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &self.pipelines.layout,
                entries: &entries,
            })
        });
        // Only a whole pass can be timed.
        let together = self.timestamps.as_ref().map_or(steps.len(), |_| 1);
        for steps in steps.chunks(together) {
            let first = 2 * steps[0].0 as u32;
            let writes = |query_set| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            };
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: None,
                timestamp_writes: self.timestamps.as_ref().map(writes),
            });
            pass.set_bind_group(0, &*group, &[]);
            for (kernel, parts, tiles) in steps.iter().filter(|step| step.2 > 0) {
                pass.set_pipeline(self.pipelines.of(*kernel));
                let layers = tiles.div_ceil(MOST_GROUPS);
                pass.dispatch_workgroups(*parts, tiles.div_ceil(layers) as u32, layers as u32);
            }
        }
    }

    /// Each part comes after its place in bytes.
    fn write(&mut self, binding: Binding, parts: &[(usize, &[u8])]) {
        self.reserve(binding, length(parts));
        let (buffer, size) = (
            &self.buffers[binding as usize],
            wgpu::BufferSize::new(length(parts) as u64),
        );
        let Some(mut view) = size.and_then(|size| self.queue.write_buffer_with(buffer, 0, size))
        else {
            return;
        };
        let (mut rest, mut end, mut copies) = (view.slice(..), 0, Vec::new());
        for &(start, bytes) in parts {
            rest.split_off(..start - std::mem::replace(&mut end, start + bytes.len()));
            let Some(target) = rest.split_off(..bytes.len()) else {
                continue;
            };
            let ((targets, mut last), (chunks, tail)) =
                (target.into_chunks::<CHUNK>(), bytes.as_chunks::<CHUNK>());
            copies.extend(targets.into_iter().zip(chunks));
            last.copy_from_slice(tail);
        }
        copies
            .into_par_iter()
            .with_min_len(4)
            .for_each(|(target, chunk)| {
                wgpu::WriteOnly::<[u8]>::from(target).copy_from_slice(chunk)
            });
    }

    /// Returns the old buffer if it had to grow.
    fn reserve(&mut self, binding: Binding, bytes: usize) -> Option<Buffer> {
        (self.buffers[binding as usize].size() < bytes as u64).then(|| {
            let new = self.roomy(bytes);
            self.group = None;
            std::mem::replace(&mut self.buffers[binding as usize], new)
        })
    }

    fn roomy(&self, bytes: usize) -> Buffer {
        let roomy = (bytes + bytes / 4).next_multiple_of(TILE_BYTES);
        storage(&self.device, roomy.min(self.largest_buffer))
    }
}
