//! What the renderer asks of an engine.

use trodden::Error;
use trodden::internal::reader::invalid;

use crate::{TexelWrite, Texels};

/// Makes and fills textures and buffers. All that is asked for during one update must take effect
/// in the same frame.
pub trait Engine {
    /// A texture or a buffer, which lasts while any clone of its handle does.
    type Handle: Clone + PartialEq;

    /// What the device can hold. Nothing larger is asked for.
    fn limits(&self) -> Limits;

    /// A texture array that ends at its borders, filtered linearly.
    fn create_map(&mut self, texels: Texels) -> Self::Handle;

    /// A texture array that repeats, filtered anisotropically.
    fn create_look(&mut self, texels: Texels) -> Self::Handle;

    /// Replaces parts of a texture array.
    fn write_texels(&mut self, texture: &Self::Handle, writes: Vec<TexelWrite>);

    /// A storage buffer of zeros.
    fn create_buffer(&mut self, bytes: usize) -> Self::Handle;

    /// Replaces a part of a buffer.
    fn write_buffer(&mut self, buffer: &Self::Handle, offset: usize, bytes: Vec<u8>);
}

/// What a device can hold. By default, the least that WebGPU promises.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Bytes in a storage buffer that a shader reads.
    pub buffer_bytes: usize,
    /// Texels along a texture's side.
    pub texture_side: u32,
    /// Slices in a texture array.
    pub texture_slices: u32,
    /// Whether to compress looks to BC7.
    pub has_bc7: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            buffer_bytes: 128 << 20,
            texture_side: 8192,
            texture_slices: 256,
            has_bc7: false,
        }
    }
}

impl Limits {
    /// Refuses a buffer that the device cannot bind.
    pub(crate) fn check_buffer(&self, name: &str, bytes: usize) -> Result<(), Error> {
        at_most(
            &format!("the size in bytes of {name}"),
            bytes,
            self.buffer_bytes,
        )
    }

    /// Refuses a texture array that the device cannot make.
    pub(crate) fn check_texture(&self, name: &str, texels: Texels) -> Result<Texels, Error> {
        let side = texels.size.max_element();
        at_most(&format!("the side of {name}"), side, self.texture_side)?;
        at_most(
            &format!("the number of slices of {name}"),
            texels.slices,
            self.texture_slices,
        )?;
        Ok(texels)
    }
}

fn at_most<T: PartialOrd + std::fmt::Display>(name: &str, found: T, most: T) -> Result<(), Error> {
    match found <= most {
        true => Ok(()),
        false => Err(invalid(name, found, format!("at most {most} on this GPU"))),
    }
}
