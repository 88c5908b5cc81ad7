//! Says what a file holds, and what reading it assumes.

mod kind;
mod report;

use std::path::Path;

use glam::UVec2;
use serde_json::Value;
use trodden::internal::world::describe_series;

pub use self::kind::FileKind;
pub use self::report::Report;
use self::report::{number, numbers};
use crate::error::InFile;
use crate::heightmap::{HeightEncoding, Heightmap, HeightmapFile};
use crate::mesh::read_mesh;
use crate::progress::Progress;
use crate::raster::read_raster;
use crate::reading::Reading;
use crate::textures::{Role, TextureFiles};
use crate::tracks::split;
use crate::weights::MapFile;
use crate::{Error, Scene};

/// What to ask of [`inspect`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct InspectOptions {
    /// What to read the file as. By default its name tells, and a picture that is nearly grey or
    /// has one channel in use is a heightmap.
    pub kind: Option<FileKind>,
    /// The column and row of a map whose value to report, counted from 0 in the file's own order.
    pub at: Option<[u32; 2]>,
    /// Reads the file as a heightmap with this encoding. By default its colours tell.
    pub encoding: Option<HeightEncoding>,
}

/// Reads a file or a folder as a scene would, and says what it found and what it assumed.
pub fn inspect(path: impl AsRef<Path>, options: &InspectOptions) -> Result<Report, Error> {
    let path = path.as_ref();
    let progress = Progress::default();
    let mut reading = Reading::new(&progress);
    let kind = match (options.kind, options.encoding) {
        (None, None) => FileKind::of_path(path)?,
        (None | Some(FileKind::Heightmap), _) => Some(FileKind::Heightmap),
        (kind, None) => kind,
        _ => return Err(Error::file(path, "only a heightmap has an encoding")),
    };
    let mut report = match kind {
        Some(FileKind::Heightmap) => {
            let file = HeightmapFile::new(path).with_encoding(options.encoding);
            heightmap(&file.read(&mut reading)?, path, options)?
        }
        Some(FileKind::BlendMap | FileKind::Mask) | None => picture(path, options, &mut reading)?,
        Some(kind) if options.at.is_some() => {
            return Err(Error::file(
                path,
                format!("a column and row mean nothing in {}", kind.name()),
            ));
        }
        Some(FileKind::Textures) => textures(path, &mut reading)?,
        Some(FileKind::Mesh) => mesh(path, &mut reading)?,
        Some(FileKind::Scene) => scene(path, &mut reading)?,
        Some(FileKind::Tracks) => tracks(path)?,
    };
    report.notes = reading.notes;
    Ok(report)
}

/// The index of the sample that is asked for.
fn index(size: UVec2, path: &Path, options: &InspectOptions) -> Result<Option<usize>, Error> {
    let Some([column, row]) = options.at else {
        return Ok(None);
    };
    if column >= size.x || row >= size.y {
        let UVec2 { x, y } = size - 1;
        let cause =
            format!("column {column}, row {row} is outside it, expected 0 to {x} and 0 to {y}");
        return Err(Error::file(path, cause));
    }
    Ok(Some(row as usize * size.x as usize + column as usize))
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let known = values.filter(|value| !value.is_nan());
    let (sum, count) = known.fold((0.0, 0.0), |(sum, count), value| {
        (sum + f64::from(value), count + 1.0)
    });
    (sum / count) as f32
}

fn heightmap(map: &Heightmap, path: &Path, options: &InspectOptions) -> Result<Report, Error> {
    let mut report = Report::new(FileKind::Heightmap);
    report.add("width", map.samples.x);
    report.add("height", map.samples.y);
    report.add("sample_type", map.sample_type.to_string());
    if let Some(encoding) = map.encoding {
        report.add("encoding", encoding.name());
    }
    report.add("min", number(map.range[0]));
    report.add("max", number(map.range[1]));
    report.add("mean", number(mean(map.values.iter().copied())));
    report.add("metres", numbers(map.metres().map(|height| height as f32)));
    report.add("no_data_cells", map.no_data_cells);
    report.add("size", numbers(map.size.as_vec2().to_array()));
    if let Some(index) = index(map.samples, path, options)? {
        report.add("value", number(map.values[index]));
    }
    Ok(report)
}

fn picture(path: &Path, options: &InspectOptions, reading: &mut Reading) -> Result<Report, Error> {
    let raster = read_raster(path, reading)?;
    let kind = options
        .kind
        .unwrap_or_else(|| FileKind::of_picture(&raster));
    if kind == FileKind::Heightmap {
        return heightmap(
            &HeightmapFile::new(path).read_from(raster, reading)?,
            path,
            options,
        );
    }
    let (stored, index) = (raster.stored(), index(raster.size, path, options)?);
    let ranges: Vec<[f32; 2]> = stored
        .iter()
        .map(|&channel| raster.range(channel))
        .collect();
    let mean = |&channel| mean((0..raster.pixels()).map(|pixel| raster.value(pixel, channel)));
    let mut report = Report::new(kind);
    report.add("width", raster.size.x);
    report.add("height", raster.size.y);
    report.add("sample_type", raster.sample_type.to_string());
    report.add("channels", raster.channels);
    report.add("min", numbers(ranges.iter().map(|range| range[0])));
    report.add("max", numbers(ranges.iter().map(|range| range[1])));
    report.add("mean", numbers(stored.iter().map(mean)));
    if let Some(index) = index {
        report.add(
            "value",
            numbers(stored.iter().map(|&channel| raster.value(index, channel))),
        );
    }
    let file = MapFile::new(path);
    if kind == FileKind::BlendMap && raster.has_color() {
        add_weights(
            &mut report,
            &file.weights(&raster, reading)?.samples(),
            index,
        );
    } else if let (mask, Some(index)) = (file.mask(&raster, reading)?, index) {
        report.add("weight", number(f32::from(mask.samples()[index]) / 255.0));
    }
    Ok(report)
}

fn add_weights(report: &mut Report, weights: &[[u8; 4]], index: Option<usize>) {
    let last_painted = (0..4).rfind(|&layer| weights.iter().any(|weights| weights[layer] > 0));
    report.add("layers", last_painted.unwrap_or(0) + 1);
    if let Some(index) = index {
        let levels = weights[index].map(f32::from);
        let sum: f32 = levels.iter().sum();
        let shares = if sum > 0.0 {
            levels.map(|level| level / sum)
        } else {
            [1.0, 0.0, 0.0, 0.0]
        };
        report.add("weights", numbers(shares));
    }
}

fn textures(folder: &Path, reading: &mut Reading) -> Result<Report, Error> {
    let mut files = TextureFiles::default();
    files.complete_from(folder, reading)?;
    let size = files.read(folder, reading)?.color_height().size();
    let name = |map: &MapFile| {
        let inside = map
            .path
            .strip_prefix(folder)
            .ok()
            .filter(|_| map.path != folder);
        inside
            .unwrap_or(&map.path)
            .to_string_lossy()
            .replace('\\', "/")
    };
    let mut report = Report::new(FileKind::Textures);
    let maps = Role::ALL.map(|role| (role.key(), files.map(role).map(name)));
    report.add("maps", Value::from_iter(maps));
    report.add("size", size.to_array().to_vec());
    Ok(report)
}

fn mesh(path: &Path, reading: &mut Reading) -> Result<Report, Error> {
    let file = read_mesh(path, None, reading)?;
    let [low, high] = file.mesh.bounds();
    let mut report = Report::new(FileKind::Mesh);
    report.add("vertices", file.mesh.positions().len());
    report.add("triangles", file.mesh.triangles().len());
    report.add("min", numbers(low.to_array()));
    report.add("max", numbers(high.to_array()));
    report.add("uvs", file.mesh.uvs().is_some());
    report.add("color_sets", file.color_sets);
    report.add("color_set", file.color_set);
    let mean =
        |weights: &[[f32; 4]]| numbers((0..4).map(|layer| mean(weights.iter().map(|w| w[layer]))));
    report.add("mean_weights", file.mesh.weights().map(mean));
    Ok(report)
}

fn tracks(path: &Path) -> Result<Report, Error> {
    let bytes = std::fs::read(path).in_file(path)?;
    let saves = (split(&bytes).in_file(path)?.into_iter()).map(|series| describe_series(&series));
    let saves = saves.collect::<Result<Vec<_>, _>>().in_file(path)?;
    let mut report = Report::new(FileKind::Tracks);
    report.add("surfaces", saves.len());
    report.add("tiles", saves.iter().map(|save| save.tiles).sum::<usize>());
    // A scene's grounds share their settings and their clock.
    if let Some(first) = saves.first() {
        report.add("cell_size", first.cell_size);
        report.add("tick_rate", first.tick_rate);
        report.add("rule", first.rule);
        report.add("ticks", first.ticks);
    }
    report.add("bytes", bytes.len());
    Ok(report)
}

fn scene(path: &Path, reading: &mut Reading) -> Result<Report, Error> {
    let scene = Scene::load(path)?;
    let names: Vec<&str> = scene
        .material
        .all_layers()
        .map(|layer| &*layer.name)
        .collect();
    let (layers, overlays) = names.split_at(scene.material.layers.len());
    let mut report = Report::new(FileKind::Scene);
    if let Some(heightfield) = scene.terrain.as_ref().map(|terrain| terrain.heightfield()) {
        let samples = heightfield.heights().samples();
        let heights = || samples.iter().copied();
        report.add("size", numbers(heightfield.size().as_vec2().to_array()));
        report.add("samples", heightfield.heights().size().to_array().to_vec());
        report.add("min", heights().reduce(f32::min).map(number));
        report.add("max", heights().reduce(f32::max).map(number));
    }
    if let Some(mask) = scene.terrain.as_ref().and_then(|terrain| terrain.holes()) {
        let samples = mask.samples();
        let share = mean(samples.iter().map(|&level| f32::from(level > 127)));
        report.add("holes", number(share));
    }
    report.add("layers", layers);
    report.add("overlays", overlays);
    report.add("meshes", scene.meshes.len());
    report.add("stamps", scene.script.stamps.len());
    report.add("tracks", scene.script.tracks.len());
    reading.notes = scene.notes;
    Ok(report)
}
