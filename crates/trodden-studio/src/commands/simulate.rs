use anyhow::{Context, Result};
use bevy::math::{DVec2, DVec3};
use serde_json::{Value, json};
use trodden::{Ground, Summary};
use trodden_gpu::Gpu;
use trodden_io::LoadOptions;

use super::print;
use crate::cli::{Backend, Simulate};
use crate::simulation::Simulation;

pub fn simulate(simulate: &Simulate) -> Result<()> {
    if let Some(threads) = simulate.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()?;
    }
    let scene = simulate
        .source
        .load(LoadOptions::default().without_textures())?;
    simulate
        .save
        .iter()
        .try_for_each(|path| scene.check_output(path))?;
    let gpu = (simulate.run.backend == Some(Backend::Gpu))
        .then(Gpu::new)
        .transpose()?;
    let mut grounds = simulate.run.start(&scene, gpu.as_ref())?;
    simulate
        .probe
        .iter()
        .try_for_each(|&at| probe(&grounds, at).map(drop))?;
    let mut simulation = Simulation::new(&scene)?;
    simulation.run(&mut grounds, simulate.run.time)?;
    if let Some(path) = &simulate.save {
        trodden_io::save_tracks(path, &mut grounds.iter_mut().collect::<Vec<_>>())?;
    }

    let summaries: Vec<_> = grounds
        .iter_mut()
        .map(Ground::summary)
        .collect::<Result<_, _>>()?;
    let volume =
        |part: fn(&Summary) -> f64| summaries.iter().map(part).fold(0.0, |sum, part| sum + part);
    let is_on_gpu = gpu.is_some()
        && grounds
            .iter()
            .all(|ground| ground.executor().name() == "gpu");
    let report = json!({
        "backend": if is_on_gpu { "gpu" } else { "cpu" },
        "adapter": gpu.as_ref().map(Gpu::name),
        "ticks": simulation.ticks,
        "stamps": simulation.contacts,
        "tiles": summaries.iter().map(|summary| summary.tiles).sum::<usize>(),
        "resident_bytes": grounds.iter().map(|ground| ground.usage().bytes).sum::<usize>(),
        "paged_tiles": grounds.iter().map(|ground| ground.usage().paged_tiles).sum::<usize>(),
        "hash": format!("{:016x}", summaries.iter().fold(0, |hash: u64, summary| hash.rotate_left(7) ^ summary.hash)),
        "volume": {
            "dug": volume(|summary| summary.dug),
            "raised": volume(|summary| summary.raised),
            "packed": volume(|summary| summary.packed),
            "brushed": volume(|summary| summary.brushed),
            "added": volume(|summary| summary.added),
            "taken": volume(|summary| summary.taken),
        },
        "probes": simulate.probe.iter().map(|&at| probe(&grounds, at)).collect::<Result<Vec<_>>>()?,
    });
    if simulate.json {
        print(report)
    } else {
        print(plain(&report))
    }
}

/// The topmost surface at an x and z.
fn probe(grounds: &[Ground], at: DVec2) -> Result<Value> {
    let hits = grounds
        .iter()
        .filter_map(|ground| match ground.surface().as_terrain() {
            Some(_) => ground.probe(at),
            None => ground.raycast(DVec3::new(at.x, 2.0e6, at.y), DVec3::NEG_Y, f64::MAX),
        });
    let top = hits.max_by(|a, b| a.position.y.total_cmp(&b.position.y));
    let top = top.with_context(|| {
        let mut terrains = grounds
            .iter()
            .filter_map(|ground| ground.surface().as_terrain());
        let is_hole =
            terrains.any(|terrain| terrain.heightfield().contains(at) && terrain.is_hole(at));
        let why = if is_hole { ": it lies in a hole" } else { "" };
        format!("there is no ground at the probe {},{}{why}", at.x, at.y)
    })?;
    let micrometres = |metres: f64| (metres * 1.0e6).round() / 1.0e6 + 0.0;
    Ok(json!({
        "x": at.x,
        "z": at.y,
        "height": micrometres(top.position.y),
        "offset": micrometres(top.offset.into()),
        "packing": micrometres(top.packing.into()),
        "water": micrometres(top.water.into()),
        "soil": top.soil.map(|soil| soil.name()),
        "last": top.last_pass().map(|pass| json!({
            "id": pass.id,
            "age": micrometres(pass.age),
            "heading": (f64::from(pass.heading) * 100.0).round() / 100.0 % 360.0,
        })),
    }))
}

/// A line for each fact, and for each item of a list.
fn plain(report: &Value) -> String {
    let facts = report
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, fact)| !fact.is_null());
    let lines = facts.flat_map(|(name, fact)| {
        let items = fact
            .as_array()
            .map_or(std::slice::from_ref(fact), Vec::as_slice);
        items
            .iter()
            .map(move |item| format!("{name:16}{}\n", in_words(item)))
    });
    lines.collect()
}

fn in_words(value: &Value) -> String {
    match value {
        Value::Object(parts) => parts
            .iter()
            .map(|(name, part)| format!("{name} {}", in_words(part)))
            .collect::<Vec<_>>()
            .join(", "),
        Value::String(text) => text.clone(),
        Value::Null => "none".into(),
        other => other.to_string(),
    }
}
