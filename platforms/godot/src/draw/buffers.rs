//! The renderer's storage buffers, and the compute shader that writes them.
//!
//! Godot's materials bind no buffers, so each is a texture with a word in each texel. The word is two
//! 16-bit integers, since Godot refuses a texture of 32-bit ones, and a float need not keep its bits.

use std::ops::Range;
use std::rc::Rc;

use godot::classes::rendering_device::{DataFormat, ShaderStage, TextureUsageBits, UniformType};
use godot::classes::{
    RdShaderSource, RdTextureFormat, RdTextureView, RdUniform, RenderingDevice, Texture2Drd,
};
use godot::prelude::*;
use trodden_draw::BrickPass;

use crate::shaders::ROW_WORDS;

/// In `kernels.glsl`. The kernels of a pass over the bricks follow.
const COPY: u32 = 0;
const THREADS: usize = 256;
const MOST_COPYING_GROUPS: usize = 4096;

pub struct Buffer {
    pub texture: Gd<Texture2Drd>,
    device: Gd<RenderingDevice>,
    image: Rid,
}

impl Buffer {
    /// Of zeros.
    pub fn new(mut device: Gd<RenderingDevice>, bytes: usize) -> Self {
        let mut format = RdTextureFormat::new_gd();
        format.set_format(DataFormat::R16G16_UINT);
        format.set_width(ROW_WORDS as u32);
        format.set_height(bytes.div_ceil(4 * ROW_WORDS).max(1) as u32);
        format.set_usage_bits(
            TextureUsageBits::SAMPLING_BIT
                | TextureUsageBits::STORAGE_BIT
                | TextureUsageBits::CAN_COPY_TO_BIT,
        );
        let image = device.texture_create(&format, &RdTextureView::new_gd());
        device.texture_clear(image, Color::TRANSPARENT_BLACK, 0, 1, 0, 1);
        let mut texture = Texture2Drd::new_gd();
        texture.set_texture_rd_rid(image);
        Self {
            texture,
            device,
            image,
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.texture.set_texture_rd_rid(Rid::Invalid);
        self.device.free_rid(self.image);
    }
}

struct Dispatch {
    target: Rc<Buffer>,
    /// As `kernels.glsl` has them.
    constants: [u32; 4],
    workgroups: u32,
    /// The words of the target that it may read or write.
    reach: Range<usize>,
}

/// Gathers a frame's writes, and makes them in order.
pub struct Kernels {
    device: Gd<RenderingDevice>,
    shader: Rid,
    pipeline: Rid,
    upload: Vec<u8>,
    dispatches: Vec<Dispatch>,
}

impl Kernels {
    pub fn new(mut device: Gd<RenderingDevice>, glsl: &str) -> Result<Self, String> {
        let mut source = RdShaderSource::new_gd();
        source.set_stage_source(ShaderStage::COMPUTE, glsl);
        let spirv = device.shader_compile_spirv_from_source(&source);
        let spirv = spirv.ok_or("Godot has no compiler for compute shaders")?;
        let fault = spirv.get_stage_compile_error(ShaderStage::COMPUTE);
        if !fault.is_empty() {
            return Err(fault.to_string());
        }
        let shader = device.shader_create_from_spirv(&spirv);
        Ok(Self {
            pipeline: device.compute_pipeline_create(shader),
            device,
            shader,
            upload: Vec::new(),
            dispatches: Vec::new(),
        })
    }

    /// Returns their first word in the upload.
    fn stage(&mut self, bytes: &[u8]) -> u32 {
        self.upload.extend(bytes);
        ((self.upload.len() - bytes.len()) / 4) as u32
    }

    pub fn write(&mut self, target: &Rc<Buffer>, offset: usize, bytes: &[u8]) {
        let (source, first, words) = (self.stage(bytes), offset / 4, bytes.len() / 4);
        self.dispatches.push(Dispatch {
            target: target.clone(),
            constants: [COPY, source, first as u32, words as u32],
            workgroups: words.div_ceil(THREADS).min(MOST_COPYING_GROUPS) as u32,
            reach: first..first + words,
        });
    }

    pub fn build_bricks(&mut self, tracks: &Rc<Buffer>, pass: &BrickPass) {
        for (offset, bytes) in &pass.writes {
            self.write(tracks, *offset, bytes);
        }
        let [bricks, jobs, cells] = pass.inputs().map(|input| self.stage(input));
        for (kernel, workgroups) in (COPY + 1..).zip(pass.workgroups()) {
            self.dispatches.push(Dispatch {
                target: tracks.clone(),
                constants: [kernel, bricks, jobs, cells],
                workgroups,
                reach: 0..usize::MAX,
            });
        }
    }

    /// Has them run before the next frame is drawn.
    pub fn submit(&mut self) {
        let mut dispatches = std::mem::take(&mut self.dispatches);
        let bytes = PackedByteArray::from(std::mem::take(&mut self.upload));
        dispatches.retain(|dispatch| dispatch.workgroups > 0);
        if dispatches.is_empty() {
            return;
        }
        let device = &mut self.device;
        let upload = device.storage_buffer_create_ex(bytes.len() as u32);
        let upload = upload.data(&bytes).done();
        for run in dispatches.chunk_by(|a, b| Rc::ptr_eq(&a.target, &b.target)) {
            let uniforms = array![
                &uniform(0, UniformType::IMAGE, run[0].target.image),
                &uniform(1, UniformType::STORAGE_BUFFER, upload),
            ];
            let set = device.uniform_set_create(&uniforms, self.shader, 0);
            let list = device.compute_list_begin();
            device.compute_list_bind_compute_pipeline(list, self.pipeline);
            device.compute_list_bind_uniform_set(list, set, 0);
            let mut after_barrier = 0;
            for (index, next) in run.iter().enumerate() {
                let meets = |other: &Dispatch| {
                    other.reach.start < next.reach.end && next.reach.start < other.reach.end
                };
                if run[after_barrier..index].iter().any(meets) {
                    device.compute_list_add_barrier(list);
                    after_barrier = index;
                }
                let constants = PackedByteArray::from(bytemuck::bytes_of(&next.constants));
                device.compute_list_set_push_constant(list, &constants, constants.len() as u32);
                device.compute_list_dispatch(list, next.workgroups, 1, 1);
            }
            device.compute_list_end();
        }
        // The sets go with it, once the GPU has done.
        device.free_rid(upload);
    }
}

impl Drop for Kernels {
    fn drop(&mut self) {
        self.device.free_rid(self.shader);
    }
}

fn uniform(binding: i32, kind: UniformType, resource: Rid) -> Gd<RdUniform> {
    let mut uniform = RdUniform::new_gd();
    uniform.set_binding(binding);
    uniform.set_uniform_type(kind);
    uniform.add_id(resource);
    uniform
}
