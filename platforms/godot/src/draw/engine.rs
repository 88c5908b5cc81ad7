//! Godot as the renderer's engine.

use std::rc::Rc;

use godot::classes::image::Format as ImageFormat;
use godot::classes::rendering_device::Limit;
use godot::classes::{Image, RenderingDevice, RenderingServer, Texture2DArray};
use godot::prelude::*;
use trodden_draw::{Engine, Format, Limits, TexelWrite, Texels};

use super::buffers::{Buffer, Kernels};
use crate::shaders::ROW_WORDS;

#[derive(Clone)]
pub enum Handle {
    Texture(Gd<Texture2DArray>),
    Buffer(Rc<Buffer>),
}

impl Handle {
    /// For a material.
    pub fn to_variant(&self) -> Variant {
        match self {
            Self::Texture(texture) => texture.to_variant(),
            Self::Buffer(buffer) => buffer.texture.to_variant(),
        }
    }

    pub fn buffer(&self) -> &Rc<Buffer> {
        match self {
            Self::Buffer(buffer) => buffer,
            Self::Texture(_) => unreachable!("the renderer took a texture for a buffer"),
        }
    }
}

impl PartialEq for Handle {
    fn eq(&self, other: &Self) -> bool {
        self.to_variant() == other.to_variant()
    }
}

pub struct GodotEngine {
    pub device: Gd<RenderingDevice>,
    pub kernels: Kernels,
}

impl Engine for GodotEngine {
    type Handle = Handle;

    fn limits(&self) -> Limits {
        let texture_side = self.device.limit_get(Limit::MAX_TEXTURE_SIZE_2D) as u32;
        Limits {
            buffer_bytes: 4 * ROW_WORDS * texture_side as usize,
            texture_side,
            texture_slices: self.device.limit_get(Limit::MAX_TEXTURE_ARRAY_LAYERS) as u32,
            has_bc7: RenderingServer::singleton().has_os_feature("bptc"),
        }
    }

    fn create_map(&mut self, texels: Texels) -> Handle {
        // The shader says which are sRGB.
        let format = match texels.format {
            Format::Rgba8 | Format::Rgba8Srgb => ImageFormat::RGBA8,
            Format::Bc7 | Format::Bc7Srgb => ImageFormat::BPTC_RGBA,
            Format::Rgba16Float => ImageFormat::RGBAH,
            Format::R32Float => ImageFormat::RF,
        };
        let (size, has_mipmaps) = (texels.size.as_ivec2(), texels.levels > 1);
        let slices = (texels.bytes).chunks(texels.bytes.len() / texels.slices as usize);
        let images = slices.filter_map(|bytes| {
            Image::create_from_data(size.x, size.y, has_mipmaps, format, &bytes.into())
        });
        let mut texture = Texture2DArray::new_gd();
        texture.create_from_images(&images.collect());
        Handle::Texture(texture)
    }

    /// The shader says how it is sampled.
    fn create_look(&mut self, texels: Texels) -> Handle {
        self.create_map(texels)
    }

    fn write_texels(&mut self, _: &Handle, _: Vec<TexelWrite>) {
        unreachable!("a ground has no neighbours, and gets a new renderer with a new surface")
    }

    fn create_buffer(&mut self, bytes: usize) -> Handle {
        Handle::Buffer(Rc::new(Buffer::new(self.device.clone(), bytes)))
    }

    fn write_buffer(&mut self, buffer: &Handle, offset: usize, bytes: Vec<u8>) {
        self.kernels.write(buffer.buffer(), offset, &bytes);
    }
}
