//! Shorthand for wgpu.

use trodden_gpu::Gpu;
use trodden_gpu::wgpu::{self, Buffer, BufferUsages, CommandEncoder};

use crate::Fallible;

/// A compute shader with its buffers, which are bound in order.
#[derive(Clone)]
pub struct Kernel {
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
}

impl Kernel {
    pub fn new(gpu: &Gpu, source: &str, entry: &str, buffers: &[&Buffer]) -> Self {
        let pipeline = gpu
            .device()
            .create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: None,
                module: &module(gpu, source),
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            });
        let resources = buffers.iter().map(|buffer| buffer.as_entire_binding());
        let group = bind(gpu, &pipeline.get_bind_group_layout(0), resources);
        Self { pipeline, group }
    }

    pub fn run(&self, encoder: &mut CommandEncoder, [x, y]: [u32; 2]) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.dispatch_workgroups(x, y, 1);
    }
}

pub fn module(gpu: &Gpu, source: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    gpu.device()
        .create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source,
        })
}

pub fn bind<'a>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> = (resources.into_iter().zip(0..))
        .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries,
    })
}

pub fn buffer(gpu: &Gpu, bytes: usize, usage: BufferUsages) -> Buffer {
    gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: bytes as u64,
        usage: usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

pub fn submit(gpu: &Gpu, record: impl FnOnce(&mut CommandEncoder)) {
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    record(&mut encoder);
    gpu.queue().submit([encoder.finish()]);
}

pub fn wait(gpu: &Gpu) -> Fallible<()> {
    gpu.device().poll(wgpu::PollType::wait_indefinitely())?;
    Ok(())
}

pub fn download(gpu: &Gpu, source: &Buffer) -> Fallible<Vec<u8>> {
    let target = gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: source.size(),
        usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    submit(gpu, |encoder| {
        encoder.copy_buffer_to_buffer(source, 0, &target, 0, None)
    });
    let (sender, receiver) = std::sync::mpsc::channel();
    target.map_async(wgpu::MapMode::Read, .., move |outcome| {
        _ = sender.send(outcome)
    });
    wait(gpu)?;
    receiver.recv()??;
    Ok(target.get_mapped_range(..).to_vec())
}
