//! Gives the renderer Bevy's images and buffers.

use bevy::asset::RenderAssetUsages;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::storage::ShaderBuffer;
use trodden_draw::{Engine, Limits, TexelWrite, Texels};
use trodden_gpu::wgpu::{DeviceType, Features};

use super::images;
use super::writes::Writes;

/// How the layers' textures are kept on the GPU. It applies to those that are loaded from then on.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default)]
#[non_exhaustive]
pub enum TextureCompression {
    /// At a quarter of their size, where the GPU can read that. They are compressed in the background,
    /// once on a machine, and kept in the user's cache folder. A browser has no thread for that, and
    /// leaves them as they are.
    #[default]
    Bc7,
    /// As they are.
    Off,
}

#[derive(SystemParam)]
pub(super) struct BevyEngine<'w> {
    images: ResMut<'w, Assets<Image>>,
    buffers: ResMut<'w, Assets<ShaderBuffer>>,
    pub writes: ResMut<'w, Writes>,
    adapter: Res<'w, RenderAdapterInfo>,
    device: Res<'w, RenderDevice>,
    compression: Res<'w, TextureCompression>,
}

impl BevyEngine<'_> {
    /// Compressed textures and anisotropic filtering slow a software rasteriser several times over.
    fn is_software(&self) -> bool {
        self.adapter.device_type == DeviceType::Cpu
    }
}

impl Engine for BevyEngine<'_> {
    type Handle = UntypedHandle;

    fn limits(&self) -> Limits {
        let (limits, features) = (self.device.limits(), self.device.features());
        Limits {
            buffer_bytes: (limits.max_storage_buffer_binding_size).min(limits.max_buffer_size)
                as usize,
            texture_side: limits.max_texture_dimension_2d,
            texture_slices: limits.max_texture_array_layers,
            has_bc7: *self.compression == TextureCompression::Bc7
                && features.contains(Features::TEXTURE_COMPRESSION_BC)
                && !self.is_software(),
        }
    }

    fn create_map(&mut self, texels: Texels) -> UntypedHandle {
        self.images.add(images::maps(texels)).untyped()
    }

    fn create_look(&mut self, texels: Texels) -> UntypedHandle {
        let anisotropy = if self.is_software() { 1 } else { 8 };
        self.images
            .add(images::repeating(texels, anisotropy))
            .untyped()
    }

    fn write_texels(&mut self, texture: &UntypedHandle, writes: Vec<TexelWrite>) {
        self.writes.texture(&texture.clone().typed(), writes);
    }

    fn create_buffer(&mut self, bytes: usize) -> UntypedHandle {
        let buffer = ShaderBuffer::with_size(bytes, RenderAssetUsages::RENDER_WORLD);
        self.buffers.add(buffer).untyped()
    }

    fn write_buffer(&mut self, buffer: &UntypedHandle, offset: usize, bytes: Vec<u8>) {
        self.writes.buffer(&buffer.clone().typed(), offset, bytes);
    }
}
