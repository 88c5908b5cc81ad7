//! Turns prepared texels into Bevy images.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use bevy::render::render_resource::{
    Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
};
use trodden_draw::Texels;

fn image(texels: Texels, format: TextureFormat, dimension: TextureViewDimension) -> Image {
    let size = Extent3d {
        width: texels.size.x,
        height: texels.size.y,
        depth_or_array_layers: texels.slices,
    };
    let usage = RenderAssetUsages::RENDER_WORLD;
    let mut image = Image::new_uninit(size, TextureDimension::D2, format, usage);
    image.data = Some(texels.bytes);
    image.texture_descriptor.mip_level_count = texels.levels;
    image.texture_view_descriptor = Some(TextureViewDescriptor {
        dimension: Some(dimension),
        ..default()
    });
    image.sampler = ImageSampler::linear();
    image
}

/// An array of maps that end at their borders.
pub(super) fn maps(texels: Texels, format: TextureFormat) -> Image {
    image(texels, format, TextureViewDimension::D2Array)
}

/// An array of textures that repeat.
pub(super) fn repeating(texels: Texels, format: TextureFormat, anisotropy: u16) -> Image {
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    sampler.anisotropy_clamp = anisotropy;
    Image {
        sampler: ImageSampler::Descriptor(sampler),
        ..maps(texels, format)
    }
}

/// A cube map of radiance.
pub(super) fn cube(texels: Texels) -> Image {
    image(
        texels,
        TextureFormat::Rgba16Float,
        TextureViewDimension::Cube,
    )
}
