//! Turns what Bevy would only log, a shader that does not compile above all, into an error.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};
use bevy::prelude::*;
use bevy::render::error_handler::{RenderErrorHandler, RenderErrorPolicy};
use bevy::render::render_resource::{CachedPipelineState, PipelineCache};
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy::shader::ShaderCacheError;

/// The first thing that went wrong in the renderer. Clones share it.
#[derive(Resource, Clone, Default)]
pub struct Faults(Arc<OnceLock<String>>);

impl Faults {
    pub fn check(&self) -> Result<()> {
        match self.0.get() {
            Some(fault) => bail!("{fault}"),
            None => Ok(()),
        }
    }

    fn report(&self, fault: String) {
        self.0.get_or_init(|| fault);
    }
}

impl Plugin for Faults {
    fn build(&self, app: &mut App) {
        app.insert_resource(self.clone())
            .insert_resource(RenderErrorHandler(|error, world, _| {
                let fault = format!("the GPU failed ({:?}): {}", error.ty, error.description);
                world.resource::<Faults>().report(fault);
                RenderErrorPolicy::StopRendering
            }))
            .add_systems(Last, quit_on_fault)
            .sub_app_mut(RenderApp)
            .insert_resource(self.clone())
            .add_systems(Render, find_broken_shaders.in_set(RenderSystems::Cleanup));
    }
}

fn find_broken_shaders(cache: Res<PipelineCache>, faults: Res<Faults>) {
    for pipeline in cache.pipelines() {
        if let CachedPipelineState::Err(
            error @ (ShaderCacheError::ProcessShaderError(_)
            | ShaderCacheError::CreateShaderModule(_)),
        ) = &pipeline.state
        {
            faults.report(format!("a shader did not compile: {error}"));
        }
    }
}

fn quit_on_fault(faults: Res<Faults>, mut exit: MessageWriter<AppExit>) {
    if faults.check().is_err() {
        exit.write(AppExit::error());
    }
}
