//! The compute pipelines and their buffers.

use std::sync::Arc;

use bytemuck::cast_slice;
use rayon::prelude::*;
use tracing::trace_span;
use trodden::internal::executor::{Job, Lattice, Ledger, Noise, TileCells};
use wgpu::{Buffer, BufferUsages, CommandEncoder, ComputePipeline, Device, Queue};

use crate::Error;
use crate::encode::{Input, Rims, length};

const SOURCE: &str = concat!(
    include_str!("shaders/cell.wgsl"),
    include_str!("shaders/job.wgsl"),
    include_str!("shaders/rule.wgsl"),
    include_str!("shaders/underside.wgsl"),
    include_str!("shaders/batch.wgsl"),
    include_str!("shaders/topple.wgsl"),
    include_str!("shaders/press.wgsl"),
    include_str!("shaders/spill.wgsl"),
    include_str!("shaders/settle.wgsl"),
    include_str!("shaders/spread.wgsl"),
    include_str!("shaders/download.wgsl"),
);

const TILE_BYTES: usize = size_of::<TileCells>();
/// A tile as it comes back: its cells and its surplus.
pub(crate) const DOWNLOAD_BYTES: usize = TILE_BYTES + 8;
/// The length of the ring buffer of receipts. A receipt is the volume that one scoop took.
pub(crate) const RECEIPTS: usize = 1024;
/// The volumes and those receipts, at the start of the buffer of sums.
pub(crate) const BOOKS_BYTES: usize = size_of::<Ledger>() + 8 * RECEIPTS;
/// A piece's sums, on both sides.
const RIM_BYTES: usize = 48;

/// Bytes that one thread copies in a row.
const CHUNK: usize = 1 << 18;
/// Fewer tiles than this would leave a GPU idle, so each is shared among four workgroups.
const FEW_TILES: usize = 512;
/// The most workgroups along an axis.
const MOST_GROUPS: usize = 65535;

#[derive(Clone, Copy)]
enum Binding {
    Input,
    Tables,
    Cells,
    Beds,
    Scratch,
    Sums,
}

/// In the order of their numbers in `job.wgsl`, which reads the input as three types.
const BINDINGS: [Binding; 8] = {
    use Binding::*;
    [Input, Input, Input, Tables, Cells, Beds, Scratch, Sums]
};

#[derive(Clone, Copy)]
enum Kernel {
    Topple,
    Press,
    Spill,
    SettleEarly,
    Snapshot,
    Settle,
    Download,
}

const ENTRY_POINTS: [&str; 7] = [
    "topple",
    "press",
    "spill",
    "settle_early",
    "snapshot",
    "settle",
    "download",
];

pub(crate) struct Kernels {
    pub device: Device,
    pub queue: Queue,
    /// By [`Kernel`].
    pipelines: [ComputePipeline; 7],
    layout: wgpu::BindGroupLayout,
    buffers: [Buffer; 6],
    /// None after a buffer has grown.
    group: Option<wgpu::BindGroup>,
    /// What is in the buffer of tables.
    atlas: Arc<Vec<u32>>,
    noise: Noise,
    largest_buffer: usize,
    /// For the next job.
    rims: Rims,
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
    pub fn new(device: &Device, queue: &Queue) -> Result<Self, Error> {
        let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let source = wgpu::ShaderSource::Wgsl(SOURCE.into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("trodden"),
            source,
        });
        let entries: [_; 8] = std::array::from_fn(|binding| wgpu::BindGroupLayoutEntry {
            binding: binding as u32,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage {
                    read_only: (BINDINGS[binding] as usize) < Binding::Cells as usize,
                },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        });
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        });
        let shared = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let pipelines = ENTRY_POINTS.map(|name| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: Some(&shared),
                module: &module,
                entry_point: Some(name),
                compilation_options: wgpu::PipelineCompilationOptions {
                    // The shaders clear what they need, on all of their threads.
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        });
        if let Some(error) = pollster::block_on(scope.pop()) {
            return Err(Error::Unsuitable(error.to_string()));
        }
        let limits = device.limits();
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            pipelines,
            layout,
            buffers: std::array::from_fn(|_| storage(device, TILE_BYTES)),
            group: None,
            atlas: Arc::default(),
            noise: Noise::default(),
            rims: Rims::default(),
            largest_buffer: limits
                .max_storage_buffer_binding_size
                .min(limits.max_buffer_size)
                .min(1 << 30) as usize,
        })
    }

    /// The most slots.
    pub fn capacity(&self) -> usize {
        self.largest_buffer / DOWNLOAD_BYTES
    }

    /// Whether a job is within the device's limits.
    pub fn can_run(&self, job: &Job, input: &Input, slots: usize) -> bool {
        let tables = 4 * (Noise::LENGTH + job.atlas.len());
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
        let errors = [inner, outer].map(|scope| pollster::block_on(scope.pop()));
        errors.iter().all(Option::is_none).then_some(outcome)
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
            self.write(Binding::Tables, &parts);
        }
        trace_span!("upload").in_scope(|| self.write(Binding::Input, &input.parts(Some(job))));
        let _span = trace_span!("submit").entered();
        self.reserve(Binding::Scratch, job.tiles.len() * TILE_BYTES);
        let kept = [
            (Binding::Cells, slots * TILE_BYTES),
            (Binding::Beds, slots * (size_of::<Lattice>() + 8)),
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
        let early = job
            .rounds()
            .skip(1)
            .flat_map(|_| [Kernel::SettleEarly, Kernel::Snapshot]);
        steps.extend(
            early
                .chain([Kernel::Settle])
                .map(|kernel| (kernel, 1, job.settling.len())),
        );
        self.dispatch(&mut encoder, &steps);
        self.queue.submit([encoder.finish()]);
    }

    /// Copies the volumes so far and the receipts, and then the slots that `input` lists, into `target`.
    pub fn download(&mut self, input: &Input, target: &Buffer) -> wgpu::SubmissionIndex {
        let (mut encoder, count) = (
            self.device.create_command_encoder(&Default::default()),
            input.tiles(),
        );
        self.write(Binding::Input, &input.parts(None));
        self.reserve(Binding::Scratch, count * DOWNLOAD_BYTES);
        self.dispatch(&mut encoder, &[(Kernel::Download, 1, count)]);
        let [ledger, cells] = [BOOKS_BYTES, count * DOWNLOAD_BYTES].map(|bytes| bytes as u64);
        encoder.copy_buffer_to_buffer(&self.buffers[Binding::Sums as usize], 0, target, 0, ledger);
        encoder.copy_buffer_to_buffer(
            &self.buffers[Binding::Scratch as usize],
            0,
            target,
            ledger,
            cells,
        );
        self.queue.submit([encoder.finish()])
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
                layout: &self.layout,
                entries: &entries,
            })
        });
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &*group, &[]);
        for (kernel, parts, tiles) in steps.iter().filter(|step| step.2 > 0) {
            pass.set_pipeline(&self.pipelines[*kernel as usize]);
            let layers = tiles.div_ceil(MOST_GROUPS);
            pass.dispatch_workgroups(*parts, tiles.div_ceil(layers) as u32, layers as u32);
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
        for &(start, bytes) in parts {
            let (targets, mut rest) = view
                .slice(start..start + bytes.len())
                .into_chunks::<CHUNK>();
            let (chunks, tail) = bytes.as_chunks::<CHUNK>();
            let copies: Vec<_> = targets.into_iter().zip(chunks).collect();
            copies.into_par_iter().for_each(|(target, chunk)| {
                wgpu::WriteOnly::<[u8]>::from(target).copy_from_slice(chunk)
            });
            rest.copy_from_slice(tail);
        }
    }

    /// Returns the old buffer if it had to grow.
    fn reserve(&mut self, binding: Binding, bytes: usize) -> Option<Buffer> {
        let buffer = &mut self.buffers[binding as usize];
        (buffer.size() < bytes as u64).then(|| {
            self.group = None;
            let roomy = (bytes + bytes / 4)
                .next_multiple_of(TILE_BYTES)
                .min(self.largest_buffer);
            std::mem::replace(buffer, storage(&self.device, roomy))
        })
    }
}

#[cfg(test)]
mod tests {
    use trodden::internal::executor::{Form, Piece, SoilRule};
    use wgpu::naga;

    #[test]
    fn structs_have_the_same_size_in_rust_and_wgsl() {
        let module = naga::front::wgsl::parse_str(super::SOURCE).unwrap();
        let find = |name| {
            module
                .types
                .iter()
                .find(|(_, ty)| ty.name.as_deref() == Some(name))
                .unwrap()
                .1
        };
        let size = |name| find(name).inner.size(module.to_ctx()) as usize;
        assert_eq!(size("Piece"), size_of::<Piece>());
        assert_eq!(size("Form"), size_of::<Form>());
        assert_eq!(size("SoilRule"), size_of::<SoilRule>());
        let naga::TypeInner::Struct { members, .. } = &find("Job").inner else {
            panic!("Job is a struct")
        };
        assert_eq!(
            members.last().unwrap().offset as usize,
            size_of::<crate::encode::Header>()
        );
    }
}
