//! Plays the scene of `trodden-check`, for `scripts/test-web`.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use trodden::Ground;
use trodden_gpu::{Gpu, GpuExecutor, Pipelines};
use trodden_io::{LoadOptions, Scene};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// What the test does meanwhile.
    pub type Host;

    /// Lets the browser go on, which is when it hears from the GPU.
    #[wasm_bindgen(method)]
    async fn pause(this: &Host, tick: usize);
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    /// The text of each of the scene's files.
    files: BTreeMap<PathBuf, String>,
    is_on_gpu: bool,
    /// All cells come back after each so many ticks.
    batch: usize,
    memory_budget_mb: f64,
}

/// Takes a `Run`, and returns the hashes and who did the work, both as JSON.
#[wasm_bindgen(js_name = playCheck)]
pub async fn play_check(run: &str, host: &Host) -> Result<String, JsError> {
    let run: Run = serde_json::from_str(run)?;
    let files = (run.files.into_iter()).map(|(path, text)| (path, Arc::from(text.into_bytes())));
    let options = LoadOptions::default().with_source(BTreeMap::from_iter(files));
    let mut scene = Scene::load_with("check.ground.toml", &options.without_textures())?;
    scene.field = scene.field.with_memory_budget_mb(run.memory_budget_mb);
    let (mut grounds, mut playback) = (scene.grounds()?, scene.playback()?);
    if run.is_on_gpu {
        let gpu = Gpu::request().await?;
        let pipelines = Pipelines::new(gpu.device(), gpu.queue())?;
        for ground in &mut grounds {
            ground.set_executor(GpuExecutor::with_pipelines(&pipelines));
        }
    }
    for tick in 1..=trodden_check::TICKS {
        playback.press(&mut Vec::from_iter(&mut grounds))?;
        for ground in &mut grounds {
            match run.batch {
                1 => {
                    while ground.try_tick()?.is_none() {
                        host.pause(tick).await;
                    }
                }
                _ => drop(ground.tick()?),
            }
            while !ground.refresh()? && tick.is_multiple_of(run.batch) {
                host.pause(tick).await;
            }
        }
    }
    let outcome = json!({
        "hashes": trodden_check::hashes(&mut grounds)?,
        "executor": grounds[0].executor().name(),
        "replayedJobs": grounds.iter().map(replayed_jobs).sum::<usize>(),
        "pagedTiles": grounds[0].usage().paged_tiles,
    });
    Ok(outcome.to_string())
}

fn replayed_jobs(ground: &Ground) -> usize {
    let executor: &dyn Any = ground.executor();
    (executor.downcast_ref()).map_or(0, GpuExecutor::replayed_jobs)
}
