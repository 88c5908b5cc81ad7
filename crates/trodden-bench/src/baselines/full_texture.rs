//! The classic method: for each stamp, copy a texture and draw all of it again with the brush.

use trodden::Contact;
use trodden_gpu::Gpu;
use trodden_gpu::wgpu::{self, TextureUsages};

use super::brush::Brushes;
use super::compute::{bind, module, submit};

const SIDE: u32 = 1024;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;
const SOURCE: &str = concat!(
    include_str!("brush.wgsl"),
    include_str!("full_texture.wgsl")
);

pub struct FullTexture {
    brushes: Brushes,
    current: wgpu::Texture,
    previous: wgpu::Texture,
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
}

impl FullTexture {
    pub fn new(gpu: &Gpu) -> Self {
        let texture = |usage| {
            gpu.device().create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d {
                    width: SIDE,
                    height: SIDE,
                    depth_or_array_layers: 1,
                },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: FORMAT,
                usage,
                view_formats: &[],
            })
        };
        let module = module(gpu, SOURCE);
        let pipeline = gpu
            .device()
            .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: None,
                layout: None,
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    targets: &[Some(FORMAT.into())],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            });
        let brushes = Brushes::new(gpu);
        let previous = texture(TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
        let view = previous.create_view(&Default::default());
        let resources = [
            brushes.0.as_entire_binding(),
            wgpu::BindingResource::TextureView(&view),
        ];
        Self {
            group: bind(gpu, &pipeline.get_bind_group_layout(0), resources),
            current: texture(TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC),
            brushes,
            previous,
            pipeline,
        }
    }

    pub fn tick(&self, gpu: &Gpu, contacts: &[Contact]) {
        let count = self.brushes.write(gpu, contacts);
        let view = self.current.create_view(&Default::default());
        submit(gpu, |encoder| {
            for brush in 0..count {
                let (from, to) = (self.current.as_image_copy(), self.previous.as_image_copy());
                encoder.copy_texture_to_texture(from, to, self.current.size());
                let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                        view: &view,
                        depth_slice: None,
                        resolve_target: None,
                        ops: wgpu::Operations {
                            load: wgpu::LoadOp::Load,
                            store: wgpu::StoreOp::Store,
                        },
                    })],
                    ..Default::default()
                });
                pass.set_pipeline(&self.pipeline);
                pass.set_bind_group(0, &self.group, &[]);
                pass.draw(0..3, brush..brush + 1);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use trodden::{Shape, glam::dvec2};

    use super::super::{buffer, download};
    use super::*;

    #[test]
    fn each_stamp_adds_to_the_earlier_ones() {
        let gpu = Gpu::new().unwrap();
        let texture = FullTexture::new(&gpu);
        texture.tick(
            &gpu,
            &[0.0, 2.0].map(|x| Contact::new(Shape::Box, dvec2(x, 0.0))),
        );
        let target = buffer(
            &gpu,
            (16 * SIDE * SIDE) as usize,
            wgpu::BufferUsages::empty(),
        );
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(16 * SIDE),
            ..Default::default()
        };
        submit(&gpu, |encoder| {
            let to = wgpu::TexelCopyBufferInfo {
                buffer: &target,
                layout,
            };
            encoder.copy_texture_to_buffer(
                texture.current.as_image_copy(),
                to,
                texture.current.size(),
            );
        });
        let texels: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(&download(&gpu, &target).unwrap());
        let is_pressed = [512, 562, 612].map(|x| texels[512 * SIDE as usize + x][0] > 0.0);
        assert_eq!(is_pressed, [true, false, true]);
    }
}
