//! The least that a tick can do to a tile: read it once and write it once.

use trodden_gpu::Gpu;
use trodden_gpu::wgpu::{Buffer, BufferUsages};

use super::{Kernel, buffer, submit};

const SOURCE: &str = "
    @group(0) @binding(0) var<storage> source: array<vec4<u32>>;
    @group(0) @binding(1) var<storage, read_write> copied: array<vec4<u32>>;
    @compute @workgroup_size(256)
    fn copy(@builtin(global_invocation_id) thread: vec3<u32>) {
        copied[thread.x] = source[thread.x];
    }";

pub struct Floor {
    buffers: [Buffer; 2],
    kernel: Kernel,
}

impl Floor {
    /// More than a GPU's cache holds.
    pub const BYTES: usize = 128 << 20;

    pub fn new(gpu: &Gpu, bytes: usize) -> Self {
        let buffers = [(); 2].map(|()| buffer(gpu, bytes, BufferUsages::STORAGE));
        let kernel = Kernel::new(gpu, SOURCE, "copy", &buffers.each_ref());
        Self { buffers, kernel }
    }

    pub fn copy(&self, gpu: &Gpu) {
        let groups = self.buffers[0].size() / (256 * 16);
        submit(gpu, |encoder| self.kernel.run(encoder, [groups as u32, 1]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_copied() {
        let (gpu, bytes) = (Gpu::new().unwrap(), [7; 8192]);
        let floor = Floor::new(&gpu, bytes.len());
        gpu.queue().write_buffer(&floor.buffers[0], 0, &bytes);
        floor.copy(&gpu);
        assert_eq!(
            super::super::download(&gpu, &floor.buffers[1]).unwrap(),
            bytes
        );
    }
}
