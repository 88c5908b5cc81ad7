//! Plays the scene of `platforms/check`, for `scripts/test-web`.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use trodden::{CpuExecutor, Executor};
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
    ticks: usize,
    /// So many of the first are the GPU's.
    gpu_ticks: usize,
    /// What follows each tick, over and over.
    steps: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Step {
    Nothing,
    /// Pauses until all cells have come back.
    Refresh,
    Synchronize,
}

/// Takes a `Run`, and returns what came of it, both as JSON.
#[wasm_bindgen(js_name = playCheck)]
pub async fn play_check(run: &str, host: &Host) -> Result<String, JsError> {
    let run: Run = serde_json::from_str(run)?;
    let files = (run.files.into_iter()).map(|(path, text)| (path, Arc::from(text.into_bytes())));
    let options = LoadOptions::default().with_source(BTreeMap::from_iter(files));
    let scene = Scene::load_with("check.ground.toml", &options.without_textures())?;
    let (mut grounds, mut playback) = (scene.grounds()?, scene.playback()?);
    if run.gpu_ticks > 0 {
        let gpu = Gpu::request().await?;
        let pipelines = Pipelines::new(gpu.device(), gpu.queue())?;
        for ground in &mut grounds {
            ground.set_executor(GpuExecutor::with_pipelines(&pipelines));
        }
    }
    let (mut executors, mut paged_tiles) = (Vec::new(), 0);
    for (tick, step) in (1..=run.ticks).zip(run.steps.iter().cycle()) {
        playback.press(&mut Vec::from_iter(&mut grounds))?;
        for ground in &mut grounds {
            while ground.try_tick()?.is_none() {
                host.pause(tick).await;
            }
            while !ground.refresh()? {
                match step {
                    Step::Nothing => break,
                    Step::Refresh => host.pause(tick).await,
                    Step::Synchronize => ground.synchronize(),
                }
            }
            paged_tiles = ground.usage().paged_tiles.max(paged_tiles);
            if tick == run.gpu_ticks {
                executors.push(describe(ground.executor()));
                ground.set_executor(CpuExecutor::default());
            }
        }
    }
    let (mut hashes, mut volumes) = (String::new(), Vec::new());
    for ground in &mut grounds {
        let (summary, fingerprint) = (ground.summary()?, ground.surface().fingerprint());
        hashes += &format!("{:016x} {fingerprint:016x}\n", summary.hash);
        volumes.push(format!("{summary:?} {:?}", ground.take_scoops()));
    }
    let outcome = json!({
        "hashes": hashes,
        "volumes": volumes,
        "executors": executors,
        "pagedTiles": paged_tiles,
    });
    Ok(outcome.to_string())
}

fn describe(executor: &dyn Executor) -> serde_json::Value {
    let gpu = (executor as &dyn Any).downcast_ref();
    json!({ "name": executor.name(), "replayedJobs": gpu.map(GpuExecutor::replayed_jobs) })
}
