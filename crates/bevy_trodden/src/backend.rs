use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use trodden::CpuExecutor;
use trodden_gpu::GpuExecutor;

use crate::Ground;

/// What runs the ticks of every ground. Both give the same tracks, to the bit, so it can change at
/// any time and differ between peers.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default)]
#[non_exhaustive]
pub enum Backend {
    /// SIMD and threads: fast enough for hundreds of contacts. Queries see a tick at once.
    #[default]
    Cpu,
    /// Compute shaders on Bevy's device, for crowds. Queries and the picture are a frame or more
    /// old. Without a renderer the CPU is used, with a warning.
    Gpu,
}

/// The device changes when a lost one is replaced.
pub(crate) fn choose_executors(
    backend: Res<Backend>,
    device: Option<Res<RenderDevice>>,
    queue: Option<Res<RenderQueue>>,
    mut grounds: Query<&mut Ground>,
) {
    let has_changed = backend.is_changed() || device.as_ref().is_some_and(Res::is_changed);
    for mut ground in grounds
        .iter_mut()
        .filter(|ground| has_changed || !ground.has_executor)
    {
        ground.has_executor = true;
        match (*backend, device.as_ref().zip(queue.as_ref())) {
            (Backend::Cpu, _) => ground.set_executor(CpuExecutor::default()),
            (Backend::Gpu, None) => warn_once!("there is no renderer, so ground ticks on the CPU"),
            (Backend::Gpu, Some((device, queue))) => {
                match GpuExecutor::new(device.wgpu_device(), queue) {
                    Ok(executor) => ground.set_executor(executor),
                    Err(error) => warn_once!("ground ticks on the CPU, since {error}"),
                }
            }
        }
    }
}
