//! Writes into parts of buffers and textures. Changing an asset would upload all of it.

use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{
    Extent3d, Origin3d, TexelCopyBufferLayout, TexelCopyTextureInfo,
};
use bevy::render::renderer::RenderQueue;
use bevy::render::storage::{GpuShaderBuffer, ShaderBuffer};
use bevy::render::texture::GpuImage;
use bevy::render::{MainWorld, Render, RenderApp, RenderSystems};
use trodden_draw::TexelWrite;

use super::bricks::BoundPass;

/// Writes that take effect together, in the frame that shows the world that made them.
#[derive(Resource, Default)]
pub(super) struct Writes {
    buffers: Vec<(Handle<ShaderBuffer>, usize, Vec<u8>)>,
    textures: Vec<(Handle<Image>, TexelWrite)>,
    pub bricks: Vec<BoundPass>,
}

impl Writes {
    pub fn buffer(&mut self, buffer: &Handle<ShaderBuffer>, offset: usize, bytes: Vec<u8>) {
        self.buffers.push((buffer.clone(), offset, bytes));
    }

    pub fn texture(&mut self, image: &Handle<Image>, writes: Vec<TexelWrite>) {
        self.textures
            .extend(writes.into_iter().map(|write| (image.clone(), write)));
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Writes>()
        .sub_app_mut(RenderApp)
        .init_resource::<Writes>()
        .add_systems(ExtractSchedule, extract)
        .add_systems(Render, write.in_set(RenderSystems::PrepareResources));
}

fn extract(mut main_world: ResMut<MainWorld>, mut writes: ResMut<Writes>) {
    let mut new = main_world.resource_mut::<Writes>();
    writes.buffers.append(&mut new.buffers);
    writes.textures.append(&mut new.textures);
    writes.bricks.append(&mut new.bricks);
}

/// A target is missing only after a lost device, and then its ground is drawn anew.
fn write(
    mut writes: ResMut<Writes>,
    buffers: Res<RenderAssets<GpuShaderBuffer>>,
    images: Res<RenderAssets<GpuImage>>,
    queue: Res<RenderQueue>,
) {
    for (buffer, offset, bytes) in writes.buffers.drain(..) {
        if let Some(target) = buffers.get(&buffer) {
            queue.write_buffer(&target.buffer, offset as u64, &bytes);
        }
    }
    for (
        image,
        TexelWrite {
            corner,
            level,
            size,
            bytes,
        },
    ) in writes.textures.drain(..)
    {
        if let Some(target) = images.get(&image) {
            let origin = Origin3d {
                x: corner.x,
                y: corner.y,
                z: corner.z,
            };
            let place = TexelCopyTextureInfo {
                mip_level: level,
                origin,
                ..target.texture.as_image_copy()
            };
            let rows = TexelCopyBufferLayout {
                bytes_per_row: Some(bytes.len() as u32 / size.y),
                ..default()
            };
            queue.write_texture(
                place,
                &bytes,
                rows,
                Extent3d {
                    width: size.x,
                    height: size.y,
                    depth_or_array_layers: 1,
                },
            );
        }
    }
}
