//! The compiled kernels.

use std::sync::Arc;

use trodden::internal::executor::CELL_WGSL;
use wgpu::{BindGroupLayout, ComputePipeline, Device, Queue};

use crate::Error;
use crate::errors::Errors;

const KERNELS: &str = concat!(
    include_str!("shaders/job.wgsl"),
    include_str!("shaders/rule.wgsl"),
    include_str!("shaders/underside.wgsl"),
    include_str!("shaders/batch.wgsl"),
    include_str!("shaders/topple.wgsl"),
    include_str!("shaders/press.wgsl"),
    include_str!("shaders/spill.wgsl"),
    include_str!("shaders/settle.wgsl"),
    include_str!("shaders/spread.wgsl"),
    include_str!("shaders/download.wgsl"),
);

/// The kernels' source, to check with other compilers. It changes with any release.
#[doc(hidden)]
pub fn kernels_wgsl() -> String {
    [CELL_WGSL, KERNELS].concat()
}

#[derive(Clone, Copy)]
pub(crate) enum Binding {
    Input,
    Tables,
    Cells,
    Beds,
    Scratch,
    Sums,
    /// No shader sees it.
    Checkpoint,
}

/// In the order of their numbers in `job.wgsl`, which reads the input as three types.
pub(crate) const BINDINGS: [Binding; 8] = {
    use Binding::*;
    [Input, Input, Input, Tables, Cells, Beds, Scratch, Sums]
};

#[derive(Clone, Copy)]
pub(crate) enum Kernel {
    Topple,
    Press,
    Spill,
    Settle,
    SettleEarly,
    Snapshot,
    Download,
}

/// The kernels' names. Every job has the first four, if only over no tiles.
#[doc(hidden)]
pub const ENTRY_POINTS: [&str; 7] = [
    "topple",
    "press",
    "spill",
    "settle",
    "settle_early",
    "snapshot",
    "download",
];

/// The compute pipelines of a device, which any number of executors can share.
///
/// Building them takes the driver up to some seconds, so do it once, and not during a frame. Clones
/// are cheap, and equal to each other alone.
#[derive(Clone)]
pub struct Pipelines {
    pub(crate) device: Device,
    pub(crate) queue: Queue,
    pub(crate) layout: BindGroupLayout,
    by_kernel: Arc<[ComputePipeline; ENTRY_POINTS.len()]>,
}

impl Pipelines {
    /// Compiles the kernels for a device that is shared with the caller. A browser refuses them only
    /// later, and their executors then go on on the CPU.
    pub fn new(device: &Device, queue: &Queue) -> Result<Self, Error> {
        let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let source = wgpu::ShaderSource::Wgsl(kernels_wgsl().into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("trodden"),
            source,
        });
        let entries: [_; 8] = std::array::from_fn(|binding| wgpu::BindGroupLayoutEntry {
            binding: binding as u32,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage {
                    read_only: (BINDINGS[binding] as usize) < Binding::Cells as usize,
                },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        });
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        });
        let shared = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let pipelines = ENTRY_POINTS.map(|name| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: Some(&shared),
                module: &module,
                entry_point: Some(name),
                compilation_options: wgpu::PipelineCompilationOptions {
                    // The shaders clear what they need, on all of their threads.
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        });
        let mut errors = Errors::default();
        errors.pop(scope);
        if let Err(error) = errors.poll() {
            return Err(Error::Unsuitable(error.to_string()));
        }
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            layout,
            by_kernel: Arc::new(pipelines),
        })
    }

    pub(crate) fn of(&self, kernel: Kernel) -> &ComputePipeline {
        &self.by_kernel[kernel as usize]
    }
}

impl PartialEq for Pipelines {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.by_kernel, &other.by_kernel)
    }
}

#[cfg(test)]
mod tests {
    use trodden::internal::executor::{Form, Piece, SoilRule};
    use wgpu::naga;

    #[test]
    fn structs_have_the_same_size_in_rust_and_wgsl() {
        let module = naga::front::wgsl::parse_str(&super::kernels_wgsl()).unwrap();
        let find = |name| {
            module
                .types
                .iter()
                .find(|(_, ty)| ty.name.as_deref() == Some(name))
                .unwrap()
                .1
        };
        let size = |name| find(name).inner.size(module.to_ctx()) as usize;
        assert_eq!(size("Piece"), size_of::<Piece>());
        assert_eq!(size("Form"), size_of::<Form>());
        assert_eq!(size("SoilRule"), size_of::<SoilRule>());
        let naga::TypeInner::Struct { members, .. } = &find("Job").inner else {
            panic!("Job is a struct")
        };
        assert_eq!(
            members.last().unwrap().offset as usize,
            size_of::<crate::encode::Header>()
        );
    }
}
