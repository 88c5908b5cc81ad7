//! Puts a surface's textures and maps on the GPU.

use bevy::asset::RenderAssetUsages;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::render_resource::{BufferUsages, TextureFormat};
use bevy::render::renderer::RenderAdapterInfo;
use bevy::render::storage::ShaderBuffer;
use trodden::{Heightfield, Surface, Textures};
use trodden_draw::{HeightMaps, LookStack, PaintMaps};

use super::images;
use super::material::PatchMaterial;
use super::writes::Writes;

/// The texture arrays that exist, so that grounds with the same textures share them.
#[derive(Resource, Default)]
pub(super) struct Stacks(Vec<Stack>);

struct Stack {
    textures: Vec<Textures>,
    means: Vec<Vec4>,
    colors: AssetId<Image>,
    normals: AssetId<Image>,
}

#[derive(SystemParam)]
pub(super) struct Uploads<'w> {
    images: ResMut<'w, Assets<Image>>,
    buffers: ResMut<'w, Assets<ShaderBuffer>>,
    stacks: ResMut<'w, Stacks>,
    pub writes: ResMut<'w, Writes>,
    adapter: Res<'w, RenderAdapterInfo>,
}

impl Uploads<'_> {
    pub fn zeroed_buffer(&mut self, bytes: usize) -> Handle<ShaderBuffer> {
        self.buffers.add(ShaderBuffer::with_size(
            bytes,
            RenderAssetUsages::RENDER_WORLD,
        ))
    }

    pub fn buffer(&mut self, bytes: &[u8]) -> Handle<ShaderBuffer> {
        let mut buffer = ShaderBuffer::new(bytes, RenderAssetUsages::RENDER_WORLD);
        // After a lost device Bevy makes it anew, without its bytes, before it is replaced.
        buffer.buffer_description.size = bytes.len() as u64;
        buffer.buffer_description.usage |= BufferUsages::COPY_DST;
        self.buffers.add(buffer)
    }

    /// Forgets the texture arrays that no ground uses any more, or all of them.
    pub fn release_stacks(&mut self, all: bool) {
        self.stacks
            .0
            .retain(|stack| !all && self.images.contains(stack.colors));
    }

    pub fn heights(&mut self, field: &Heightfield, target: &mut PatchMaterial) {
        let maps = HeightMaps::new(field);
        target.heights = Some(
            self.images
                .add(images::maps(maps.heights, TextureFormat::R32Float)),
        );
        target.slopes = Some(
            self.images
                .add(images::maps(maps.slopes, TextureFormat::Rg16Float)),
        );
        target.settings.heights_tiling = maps.tiling.into();
        target.settings.size = field.size().as_vec2();
    }

    /// Uploads the heights between two samples.
    pub fn reshape(&mut self, field: &Heightfield, samples: [UVec2; 2], target: &PatchMaterial) {
        let images = [&target.heights, &target.slopes].into_iter().flatten();
        images
            .zip(HeightMaps::rewrite(field, samples))
            .for_each(|(image, writes)| self.writes.texture(image, writes));
    }

    /// Uploads blend maps and masks, or what has been painted on those that were drawn `before`.
    pub fn paint(
        &mut self,
        surface: &Surface,
        before: Option<&Surface>,
        target: &mut PatchMaterial,
    ) {
        let maps_of = |surface: &Surface| {
            let masks = surface
                .material()
                .overlays
                .iter()
                .map(|overlay| overlay.mask.clone());
            PaintMaps::new(surface.blend_maps(), masks.collect())
        };
        let maps = maps_of(surface);
        if let Some(writes) = before.and_then(|before| maps.rewrite(&maps_of(before))) {
            return self.writes.texture(&target.paint, writes);
        }
        target.paint = self
            .images
            .add(images::maps(maps.texels(), TextureFormat::Rgba8Unorm));
        target.settings.paint_tiling = maps.tiling.into();
        target.settings.blend_map_count = surface.blend_maps().len() as u32;
    }

    /// Sets the material's settings, and uploads its textures unless some ground has them already.
    pub fn material(&mut self, material: &trodden::Material, target: &mut PatchMaterial) {
        let textures = LookStack::textures_of(material);
        let shared = self.stacks.0.iter().find_map(|stack| {
            let mut revive = |id| {
                self.images
                    .get_strong_handle(id)
                    .filter(|_| stack.textures == textures)
            };
            Some((
                revive(stack.colors)?,
                revive(stack.normals)?,
                stack.means.clone(),
            ))
        });
        let (colors, normals, means) = shared.unwrap_or_else(|| self.stack(&textures));
        (target.colors, target.normals) = (colors, normals);
        target.settings.set_material(material, &textures, &means);
    }

    fn stack(&mut self, textures: &[Textures]) -> (Handle<Image>, Handle<Image>, Vec<Vec4>) {
        let stack = LookStack::new(textures);
        // Anisotropic filtering slows a software rasteriser several times over.
        let anisotropy = if self.adapter.device_type == trodden_gpu::wgpu::DeviceType::Cpu {
            1
        } else {
            8
        };
        let mut add = |texels, format| {
            self.images
                .add(images::repeating(texels, format, anisotropy))
        };
        let colors = add(stack.color_height, TextureFormat::Rgba8UnormSrgb);
        let normals = add(stack.normal_roughness_occlusion, TextureFormat::Rgba8Unorm);
        self.stacks.0.push(Stack {
            textures: textures.to_vec(),
            means: stack.means.clone(),
            colors: colors.id(),
            normals: normals.id(),
        });
        (colors, normals, stack.means)
    }
}
