//! Says what a file holds, and what reading it assumes.

mod report;

use std::path::Path;
use std::str::FromStr;

use glam::UVec2;
use rayon::prelude::*;
use serde_json::Value;
use trodden::SaveInfo;

pub use self::report::Report;
use self::report::{number, numbers};
use crate::error::InFile;
use crate::heightmap::{Heightmap, HeightmapFile, RAW_EXTENSIONS};
use crate::mesh::read_mesh;
use crate::progress::Progress;
use crate::raster::{Channel, EXTENSIONS, Raster};
use crate::reading::{Reading, extension};
use crate::textures::{Role, TextureFiles};
use crate::tracks::{holds_tracks, split};
use crate::weights::MapFile;
use crate::{Error, Scene};

/// What a file can be read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// Heights.
    Heightmap,
    /// The painted weights of up to four layers.
    BlendMap,
    /// An overlay's coverage, or one layer's weight.
    Mask,
    /// A folder of a layer's textures.
    Textures,
    /// A glTF or GLB file.
    Mesh,
    /// A scene file.
    Scene,
    /// Saved tracks.
    Tracks,
}

impl FileKind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Heightmap,
        Self::BlendMap,
        Self::Mask,
        Self::Textures,
        Self::Mesh,
        Self::Scene,
        Self::Tracks,
    ];

    /// The name that reports give, and that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Heightmap => "heightmap",
            Self::BlendMap => "blendmap",
            Self::Mask => "mask",
            Self::Textures => "textures",
            Self::Mesh => "mesh",
            Self::Scene => "scene",
            Self::Tracks => "tracks",
        }
    }

    /// The kind that a name or the first bytes tell. Nothing for a picture, which has to be looked at.
    fn of_path(path: &Path) -> Result<Option<Self>, Error> {
        Ok(Some(match extension(path).as_str() {
            _ if path.metadata().in_file(path)?.is_dir() => Self::Textures,
            _ if holds_tracks(path) => Self::Tracks,
            "gltf" | "glb" => Self::Mesh,
            "toml" => Self::Scene,
            raw if RAW_EXTENSIONS.contains(&raw) => Self::Heightmap,
            picture if EXTENSIONS.contains(&picture) => return Ok(None),
            _ => {
                let known = [EXTENSIONS, RAW_EXTENSIONS, &["gltf", "glb", "toml"]]
                    .concat()
                    .join(", ");
                return Err(Error::file(
                    path,
                    format!(
                        "unknown kind of file, expected a folder, saved tracks or one of {known}"
                    ),
                ));
            }
        }))
    }

    fn of_picture(raster: &Raster) -> Self {
        let is_used = |channel| raster.values(channel).any(|value| value != 0.0);
        let colors = || {
            Channel::RGB
                .into_iter()
                .filter(|&channel| is_used(channel))
                .count()
        };
        let has_fourth = || raster.channels == 4 && raster.varies(Channel::Alpha);
        if raster.is_nearly_grey() || colors() + usize::from(has_fourth()) <= 1 {
            return Self::Heightmap;
        }
        // Some engines keep a second value beside the heights in a float file's green.
        if raster.sample_type.is_float() && !is_used(Channel::Blue) && !has_fourth() {
            return Self::Heightmap;
        }
        Self::BlendMap
    }
}

/// Takes a kind's name, in any case, with any separators, and with or without "map" or a plural.
impl FromStr for FileKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text
            .to_lowercase()
            .replace(['-', '_', ' '], "")
            .replace("splat", "blend");
        let stem = |name: &str| name.trim_end_matches('s').replace("map", "");
        if let Some(&kind) = Self::ALL
            .iter()
            .find(|kind| stem(kind.name()) == stem(&name))
        {
            return Ok(kind);
        }
        let names: Vec<_> = Self::ALL.iter().map(|kind| kind.name()).collect();
        Err(format!("expected one of {}", names.join(", ")))
    }
}

/// What to ask of [`inspect`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct InspectOptions {
    /// What to read the file as. By default its name tells, and a picture that is nearly grey or
    /// has one channel in use is a heightmap.
    pub kind: Option<FileKind>,
    /// The column and row of a map whose value to report, counted from 0 in the file's own order.
    pub at: Option<[u32; 2]>,
}

/// Reads a file or a folder as a scene would, and says what it found and what it assumed.
pub fn inspect(path: impl AsRef<Path>, options: &InspectOptions) -> Result<Report, Error> {
    let path = path.as_ref();
    let progress = Progress::default();
    let mut reading = Reading::new(&progress);
    let kind = options
        .kind
        .map_or_else(|| FileKind::of_path(path), |kind| Ok(Some(kind)))?;
    let mut report = match kind {
        Some(FileKind::Heightmap) => {
            heightmap(&HeightmapFile::new(path).read(&mut reading)?, path, options)?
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
    report.add("min", number(map.range[0]));
    report.add("max", number(map.range[1]));
    report.add("mean", number(mean(map.values.iter().copied())));
    report.add("no_data_cells", map.no_data_cells);
    report.add("size", numbers(map.size.as_vec2().to_array()));
    if let Some(index) = index(map.samples, path, options)? {
        report.add("value", number(map.values[index]));
    }
    Ok(report)
}

fn picture(path: &Path, options: &InspectOptions, reading: &mut Reading) -> Result<Report, Error> {
    let raster = Raster::read(path, reading.progress)?;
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
    let saves = split(&bytes).in_file(path)?.into_iter().map(SaveInfo::read);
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
    report.add("layers", layers);
    report.add("overlays", overlays);
    report.add("meshes", scene.meshes.len());
    report.add("stamps", scene.script.stamps.len());
    report.add("tracks", scene.script.tracks.len());
    reading.notes = scene.notes;
    Ok(report)
}
