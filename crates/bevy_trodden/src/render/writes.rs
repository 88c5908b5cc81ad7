//! Writes into parts of buffers. Changing a `ShaderBuffer` asset would upload all of it.

use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::renderer::RenderQueue;
use bevy::render::storage::{GpuShaderBuffer, ShaderBuffer};
use bevy::render::{MainWorld, Render, RenderApp, RenderSystems};

/// Writes that take effect together, in the frame that shows the world that made them.
#[derive(Resource, Default)]
pub(super) struct BufferWrites(Vec<(Handle<ShaderBuffer>, usize, Vec<u8>)>);

impl BufferWrites {
    pub fn push(&mut self, buffer: &Handle<ShaderBuffer>, offset: usize, bytes: Vec<u8>) {
        self.0.push((buffer.clone(), offset, bytes));
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<BufferWrites>()
        .sub_app_mut(RenderApp)
        .init_resource::<BufferWrites>()
        .add_systems(ExtractSchedule, extract)
        .add_systems(Render, write.in_set(RenderSystems::PrepareResources));
}

fn extract(mut main_world: ResMut<MainWorld>, mut writes: ResMut<BufferWrites>) {
    writes
        .0
        .append(&mut main_world.resource_mut::<BufferWrites>().0);
}

fn write(
    mut writes: ResMut<BufferWrites>,
    buffers: Res<RenderAssets<GpuShaderBuffer>>,
    queue: Res<RenderQueue>,
) {
    for (buffer, offset, bytes) in writes.0.drain(..) {
        // A buffer is missing only after a lost device, and then its ground is drawn anew.
        if let Some(target) = buffers.get(&buffer) {
            queue.write_buffer(&target.buffer, offset as u64, &bytes);
        }
    }
}
