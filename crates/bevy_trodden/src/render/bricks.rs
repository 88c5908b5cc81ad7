//! Runs the compute passes that write tracks into bricks.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::binding_types::{
    storage_buffer_read_only_sized, storage_buffer_sized,
};
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::storage::{GpuShaderBuffer, ShaderBuffer};
use bevy::render::{Render, RenderApp, RenderStartup, RenderSystems};
use trodden_draw::BrickPass;
use trodden_draw::shaders::TRACKS_BINDING;
use trodden_gpu::wgpu;

use super::shaders::BUILD_BRICKS;
use super::writes::Writes;

/// A pass, the buffer of tracks that it is for, and the copy of the executor's slots that it reads.
pub(super) type BoundPass = (BrickPass, Handle<ShaderBuffer>, Option<Arc<wgpu::Buffer>>);

/// Whether the kernels have been compiled. Both worlds have it.
#[derive(Resource, Clone, Default)]
pub(super) struct TakesBricks(Arc<AtomicBool>);

impl TakesBricks {
    pub fn get(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Resource)]
struct Kernels {
    layout: BindGroupLayoutDescriptor,
    pipelines: [CachedComputePipelineId; 2],
    /// Stands in for an input that is empty.
    blank: Buffer,
}

pub(super) fn plugin(app: &mut App) {
    let takes_bricks = TakesBricks::default();
    app.insert_resource(takes_bricks.clone())
        .sub_app_mut(RenderApp)
        .insert_resource(takes_bricks)
        .add_systems(RenderStartup, queue_kernels)
        .add_systems(Render, run_passes.in_set(RenderSystems::PrepareResources));
}

fn storage(device: &RenderDevice, contents: &[u8]) -> Buffer {
    device.create_buffer_with_data(&BufferInitDescriptor {
        label: Some("trodden tiles"),
        contents,
        usage: BufferUsages::STORAGE,
    })
}

fn queue_kernels(
    mut commands: Commands,
    cache: Res<PipelineCache>,
    device: Res<RenderDevice>,
    takes_bricks: Res<TakesBricks>,
) {
    takes_bricks.0.store(false, Ordering::Relaxed);
    let inputs = (0..4).map(|binding| (binding, storage_buffer_read_only_sized(false, None)));
    let all = inputs.chain([(TRACKS_BINDING, storage_buffer_sized(false, None))]);
    let entries: Vec<_> = all
        .map(|(binding, entry)| entry.build(binding, ShaderStages::COMPUTE))
        .collect();
    let layout = BindGroupLayoutDescriptor::new("trodden bricks", &entries);
    let pipelines = ["prepare_bricks", "write_tiles"].map(|name| {
        cache.queue_compute_pipeline(ComputePipelineDescriptor {
            label: Some(name.into()),
            layout: vec![layout.clone()],
            shader: BUILD_BRICKS,
            shader_defs: vec!["BUILD_BRICKS".into()],
            entry_point: Some(name.into()),
            ..default()
        })
    });
    // It stands for any empty array, and must hold one element of it.
    let blank = storage(&device, &[0; 1024]);
    commands.insert_resource(Kernels {
        layout,
        pipelines,
        blank,
    });
}

fn run_passes(
    mut writes: ResMut<Writes>,
    kernels: Res<Kernels>,
    cache: Res<PipelineCache>,
    buffers: Res<RenderAssets<GpuShaderBuffer>>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    takes_bricks: Res<TakesBricks>,
) {
    let pipelines = kernels.pipelines.map(|id| cache.get_compute_pipeline(id));
    takes_bricks
        .0
        .store(pipelines.iter().all(Option::is_some), Ordering::Relaxed);
    let [Some(prepare), Some(write)] = pipelines else {
        return;
    };
    for (pass, tracks, copy) in writes.bricks.drain(..) {
        let Some(tracks) = buffers.get(&tracks).map(|tracks| &tracks.buffer) else {
            continue;
        };
        for (offset, bytes) in &pass.writes {
            queue.write_buffer(tracks, *offset as u64, bytes);
        }
        if pass.workgroups() == [0, 0] {
            continue;
        }
        let uploads =
            (pass.inputs()).map(|bytes| (!bytes.is_empty()).then(|| storage(&device, bytes)));
        let inputs = uploads
            .iter()
            .map(Option::as_deref)
            .chain([copy.as_deref()]);
        let inputs = inputs.map(|input| input.unwrap_or(&kernels.blank));
        let entries = (0..).zip(inputs).chain([(TRACKS_BINDING, &**tracks)]);
        let entries = entries.map(|(binding, buffer)| BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        });
        let layout = cache.get_bind_group_layout(&kernels.layout);
        let group =
            device.create_bind_group("trodden bricks", &layout, &entries.collect::<Vec<_>>());
        let mut encoder = device.create_command_encoder(&default());
        let mut compute = encoder.begin_compute_pass(&default());
        compute.set_bind_group(0, &*group, &[]);
        let steps = [prepare, write].into_iter().zip(pass.workgroups());
        // A browser warns of a dispatch of nothing.
        for (pipeline, workgroups) in steps.filter(|&(_, workgroups)| workgroups > 0) {
            compute.set_pipeline(pipeline);
            compute.dispatch_workgroups(workgroups, 1, 1);
        }
        drop(compute);
        queue.submit([encoder.finish()]);
    }
}
