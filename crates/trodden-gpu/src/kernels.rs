//! The compute pipelines and their buffers.

use std::sync::Arc;

use bytemuck::cast_slice;
use trodden::internal::{Job, Lattice, TileCells};
use wgpu::{Buffer, BufferUsages, CommandEncoder, ComputePipeline, Device, Queue};

use crate::Error;
use crate::encode::Words;

const SOURCE: &str = concat!(
    include_str!("shaders/cell.wgsl"),
    include_str!("shaders/job.wgsl"),
    include_str!("shaders/rule.wgsl"),
    include_str!("shaders/press.wgsl"),
    include_str!("shaders/settle.wgsl"),
    include_str!("shaders/copy.wgsl"),
);

pub(crate) const TILE_BYTES: usize = size_of::<TileCells>();
/// The volumes, at the start of the buffer of sums.
pub(crate) const LEDGER_BYTES: usize = 24;

/// In the order of their numbers in `job.wgsl`.
#[derive(Clone, Copy)]
enum Binding {
    Job,
    Pieces,
    Atlas,
    Cells,
    Lattices,
    Scratch,
    Sums,
}

pub(crate) struct Kernels {
    pub device: Device,
    pub queue: Queue,
    upload: ComputePipeline,
    press: ComputePipeline,
    spill: ComputePipeline,
    settle: ComputePipeline,
    download: ComputePipeline,
    layout: wgpu::BindGroupLayout,
    buffers: [Buffer; 7],
    /// None after a buffer has grown.
    group: Option<wgpu::BindGroup>,
    atlas: Arc<Vec<u32>>,
    largest_buffer: usize,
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
        let entries: [_; 7] = std::array::from_fn(|binding| wgpu::BindGroupLayoutEntry {
            binding: binding as u32,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage {
                    read_only: binding < Binding::Cells as usize,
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
        let [upload, press, spill, settle, download] =
            ["upload", "press", "spill", "settle", "download"].map(|name| {
                device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: Some(name),
                    layout: Some(&shared),
                    module: &module,
                    entry_point: Some(name),
                    compilation_options: Default::default(),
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
            upload,
            press,
            spill,
            settle,
            download,
            layout,
            buffers: std::array::from_fn(|_| storage(device, TILE_BYTES)),
            group: None,
            atlas: Arc::default(),
            largest_buffer: limits
                .max_storage_buffer_binding_size
                .min(limits.max_buffer_size)
                .min(1 << 30) as usize,
        })
    }

    /// The most slots.
    pub fn capacity(&self) -> usize {
        (self.largest_buffer / TILE_BYTES)
            .min(self.device.limits().max_compute_workgroups_per_dimension as usize)
    }

    /// Whether a job is within the device's limits.
    pub fn can_run(&self, job: &Job, words: &Words, slots: usize) -> bool {
        let sizes = [
            size_of_val(&words.words[..]),
            size_of_val(&job.pieces[..]),
            size_of_val(&job.atlas[..]),
        ];
        slots <= self.capacity() && sizes.iter().all(|&size| size <= self.largest_buffer)
    }

    pub fn run(&mut self, job: &Job, words: &Words, slots: usize) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        if !Arc::ptr_eq(&self.atlas, &job.atlas) {
            self.atlas = job.atlas.clone();
            self.write(Binding::Atlas, cast_slice(&job.atlas));
        }
        self.write(Binding::Job, cast_slice(&words.words));
        self.write(Binding::Pieces, cast_slice(&job.pieces));
        self.reserve(Binding::Scratch, job.tiles.len() * TILE_BYTES);
        let rim_bytes = 12 * job.pieces.len();
        let kept = [
            (Binding::Cells, slots * TILE_BYTES),
            (Binding::Lattices, slots * size_of::<Lattice>()),
            (Binding::Sums, LEDGER_BYTES + rim_bytes),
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
        encoder.clear_buffer(
            &self.buffers[Binding::Sums as usize],
            LEDGER_BYTES as u64,
            Some(rim_bytes as u64),
        );
        let steps = [
            (self.upload.clone(), 1, words.uploads),
            (self.press.clone(), 4, job.tiles.len()),
            (self.spill.clone(), 4, job.tiles.len()),
            (self.settle.clone(), 1, job.settling.len()),
        ];
        self.dispatch(&mut encoder, &steps);
        self.queue.submit([encoder.finish()]);
    }

    /// Copies the volumes so far, and then the `count` slots that `words` lists, into `target`.
    pub fn download(
        &mut self,
        words: &Words,
        count: usize,
        target: &Buffer,
    ) -> wgpu::SubmissionIndex {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.write(Binding::Job, cast_slice(&words.words));
        self.reserve(Binding::Scratch, count * TILE_BYTES);
        self.dispatch(&mut encoder, &[(self.download.clone(), 1, count)]);
        let [ledger, cells] = [LEDGER_BYTES, count * TILE_BYTES].map(|bytes| bytes as u64);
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

    /// Each step is a pipeline, its workgroups for a tile, and its tiles.
    fn dispatch(&mut self, encoder: &mut CommandEncoder, steps: &[(ComputePipeline, u32, usize)]) {
        let group = self.group.get_or_insert_with(|| {
            let entries: [_; 7] = std::array::from_fn(|binding| wgpu::BindGroupEntry {
                binding: binding as u32,
                resource: self.buffers[binding].as_entire_binding(),
            });
            self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &self.layout,
                entries: &entries,
            })
        });
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &*group, &[]);
        for (pipeline, parts, tiles) in steps.iter().filter(|step| step.2 > 0) {
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups(*parts, *tiles as u32, 1);
        }
    }

    fn write(&mut self, binding: Binding, bytes: &[u8]) {
        self.reserve(binding, bytes.len());
        self.queue
            .write_buffer(&self.buffers[binding as usize], 0, bytes);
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
    use trodden::internal::{Piece, SoilRule};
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
