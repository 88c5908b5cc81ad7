use std::any::Any;

use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use trodden::CpuExecutor;
use trodden::internal::reader::executor;
use trodden_gpu::{Error, GpuExecutor, Pipelines};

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
    /// Compute shaders on Bevy's device, for crowds. The picture shows a tick at once, and queries are
    /// a frame or more old. The CPU is used while the shaders compile, and without a renderer.
    Gpu,
}

/// The pipelines that all grounds' executors share.
#[derive(Resource, Default)]
pub(crate) struct GpuPipelines {
    built: Option<Result<Pipelines, Error>>,
    building: Option<Task<Result<Pipelines, Error>>>,
    /// Whether the app has asked for pipelines to be compiled within the frame.
    is_synchronous: bool,
}

impl GpuPipelines {
    pub fn for_app(app: &App) -> Self {
        let renderers = app.get_added_plugins::<RenderPlugin>();
        Self {
            is_synchronous: renderers
                .iter()
                .any(|plugin| plugin.synchronous_pipeline_compilation),
            ..default()
        }
    }

    /// A ground's executor, if it runs on these, and so on Bevy's device.
    pub fn executor_of<'a>(&self, ground: &'a mut trodden::Ground) -> Option<&'a mut GpuExecutor> {
        let pipelines = self.built.as_ref()?.as_ref().ok()?;
        let executor: &mut dyn Any = executor(ground);
        executor
            .downcast_mut::<GpuExecutor>()
            .filter(|executor| executor.runs_on(pipelines))
    }

    /// Starts or goes on building them, and returns whether they have just been built.
    fn build(&mut self, device: &RenderDevice, queue: &RenderQueue, is_urgent: bool) -> bool {
        if self.built.is_some() {
            return false;
        }
        let (device, queue) = (device.clone(), queue.clone());
        let build = move || Pipelines::new(device.wgpu_device(), &queue);
        if is_urgent || self.is_synchronous {
            self.built = Some(build());
        } else {
            let start = || AsyncComputeTaskPool::get().spawn(async move { build() });
            self.built = check_ready(self.building.get_or_insert_with(start));
        }
        self.building.take_if(|_| self.built.is_some());
        self.built.is_some()
    }
}

/// Before the first frame, nobody sees the wait.
pub(crate) fn build_pipelines_at_startup(
    backend: Res<Backend>,
    gpu: Option<(Res<RenderDevice>, Res<RenderQueue>)>,
    mut pipelines: ResMut<GpuPipelines>,
) {
    if let (Backend::Gpu, Some((device, queue))) = (*backend, gpu) {
        pipelines.build(&device, &queue, true);
    }
}

pub(crate) fn choose_executors(
    backend: Res<Backend>,
    gpu: Option<(Res<RenderDevice>, Res<RenderQueue>)>,
    mut pipelines: ResMut<GpuPipelines>,
    mut grounds: Query<&mut Ground>,
) {
    let mut has_changed = backend.is_changed();
    if let Some((device, queue)) = &gpu {
        // It changes when a lost one is replaced.
        if device.is_changed() && !pipelines.is_added() {
            (pipelines.built, pipelines.building, has_changed) = (None, None, true);
        }
        has_changed |= *backend == Backend::Gpu && pipelines.build(device, queue, false);
    }
    for mut ground in grounds
        .iter_mut()
        .filter(|ground| has_changed || !ground.has_executor)
    {
        ground.has_executor = true;
        match (*backend, &pipelines.built) {
            (Backend::Gpu, _) if gpu.is_none() => {
                warn_once!("there is no renderer, so ground ticks on the CPU")
            }
            (Backend::Gpu, Some(Ok(built))) => {
                ground.set_executor(GpuExecutor::with_pipelines(built))
            }
            (Backend::Gpu, Some(Err(error))) => {
                warn_once!("ground ticks on the CPU, since {error}")
            }
            _ => ground.set_executor(CpuExecutor::default()),
        }
    }
}
