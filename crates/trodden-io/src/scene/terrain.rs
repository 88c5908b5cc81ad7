//! `[terrain]`, and the maps of `[blend]`.

use std::path::Path;

use glam::{DVec2, UVec2};
use trodden::{Grid, Heightfield, Material, Terrain};

use super::files::Files;
use super::layers::blend;
use super::maps::{blend_maps, channel, mask};
use super::table::{Table, Value};
use crate::Error;
use crate::error::InFile;
use crate::heightmap::{ByteOrder, HeightEncoding, HeightmapFile, RawFormat};

/// Metres along each side of level ground that is given no size.
const DEFAULT_SIZE: f64 = 256.0;

const FILE_KEYS: &[&str] = &[
    "height_range",
    "value_range",
    "flip_rows",
    "smooth",
    "channel",
    "encoding",
    "no_data",
];
const RAW_KEYS: &[&str] = &["raw_size", "raw_format", "byte_order"];

pub(super) fn terrain(
    root: Table,
    material: &Material,
    files: &mut Files,
) -> Result<Option<Terrain>, Error> {
    let maps = blend(root)?.and_then(|blend| blend.get("maps"));
    let keys = [&["heightmap", "size", "holes"], FILE_KEYS, RAW_KEYS].concat();
    let shelters = super::weather::shelters(root)?;
    let roads = super::roads::roads(root, material)?;
    let Some(table) = root.table("terrain", &keys)? else {
        files.notes.extend(
            root.get("shelter")
                .map(|value| value.warning("covers only a [terrain]")),
        );
        (files.notes).extend(
            root.get("road")
                .map(|value| value.warning("lies only on a [terrain]")),
        );
        if let Some(maps) = maps {
            files
                .notes
                .push(maps.warning("paints only a [terrain]; a [[mesh]] takes `blend_maps`"));
        }
        return Ok(None);
    };
    let size = table.read("size", size)?;
    let heightfield = match table.get("heightmap") {
        Some(value) => {
            let file = heightmap_file(table, &value.path()?, size)?;
            let sidecars = file.sidecars(&files.fs);
            let mut paths = vec![&*file.path];
            paths.extend(sidecars.iter().map(|path| &**path));
            files.get(value, &paths, file.clone(), |file, reading| {
                file.read(reading)?.into_heightfield().in_file(&file.path)
            })?
        }
        None => {
            table.read("height_range", height_range)?;
            let unused = FILE_KEYS
                .iter()
                .chain(RAW_KEYS)
                .filter_map(|key| table.get(key));
            files
                .notes
                .extend(unused.map(|value| value.warning("does nothing without a heightmap")));
            None
        }
    };
    let level = || Heightfield::level(size.unwrap_or(DVec2::splat(DEFAULT_SIZE)));
    let heightfield = table.check(heightfield.map_or_else(level, Ok))?;
    let maps = maps
        .map(|value| blend_maps(value, material, files))
        .transpose()?;
    let holes = table.read("holes", |value| mask(value, files))?.flatten();
    let terrain = Terrain::new(heightfield, material.clone())
        .map(|terrain| holes.into_iter().fold(terrain, Terrain::with_holes))
        .and_then(|terrain| terrain.with_shelters(shelters));
    let terrain = terrain.and_then(|terrain| terrain.with_blend_maps(maps.unwrap_or_default()));
    table
        .check(terrain.and_then(|terrain| terrain.with_roads(roads)))
        .map(Some)
}

fn size(value: Value) -> Result<DVec2, Error> {
    let size = DVec2::from(value.extents("[x, z]")?);
    Heightfield::level(size).map_err(|error| value.error(error))?;
    Ok(size)
}

fn height_range(value: Value) -> Result<[f64; 2], Error> {
    let [low, high] = value.numbers("[low, high]")?;
    let most = f64::from(Heightfield::MAX_HEIGHT);
    if !(-most <= low && low <= high && high <= most) {
        return Err(value.expected(format!(
            "[low, high], the lower first, from -{most} to {most}"
        )));
    }
    Ok([low, high])
}

fn value_range(value: Value) -> Result<[f64; 2], Error> {
    let range = Some(value.numbers("[low, high]")?).filter(|[low, high]| low < high);
    range.ok_or_else(|| value.expected("[low, high], the lower first"))
}

fn heightmap_file(table: Table, path: &Path, size: Option<DVec2>) -> Result<HeightmapFile, Error> {
    use RawFormat::{F16, F32, I16, U8, U16, U32};
    let formats = [
        ("uint8", U8),
        ("uint16", U16),
        ("int16", I16),
        ("uint32", U32),
        ("float16", F16),
        ("float32", F32),
    ];
    let orders = [("little", ByteOrder::Little), ("big", ByteOrder::Big)];
    let encodings: Vec<_> = HeightEncoding::ALL
        .iter()
        .map(|&it| (it.name(), it))
        .collect();
    let file = HeightmapFile {
        path: path.to_owned(),
        size,
        height_range: table.read("height_range", height_range)?,
        value_range: table.read("value_range", value_range)?,
        channel: table.read("channel", channel)?,
        encoding: table.read("encoding", |value| value.choice(&encodings))?,
        no_data: table.read("no_data", Value::float)?,
        flip_rows: table.read("flip_rows", Value::boolean)?,
        smooth: table.read("smooth", Value::boolean)?.unwrap_or(false),
        raw_size: table.read("raw_size", raw_size)?,
        raw_format: table.read("raw_format", |value| value.choice(&formats))?,
        byte_order: table.read("byte_order", |value| value.choice(&orders))?,
    };
    if file.height_range.is_none() {
        table.forbid(&["value_range"], "needs `height_range` beside it")?;
    }
    if file.encoding.is_some() {
        let reason = "does not go with `encoding`, which makes metres of three channels";
        table.forbid(&["height_range", "channel"], reason)?;
    }
    if !file.is_raw() {
        table.forbid(
            RAW_KEYS,
            "is only for raw files: this one has a header that states it",
        )?;
    }
    Ok(file)
}

fn raw_size(value: Value) -> Result<UVec2, Error> {
    let size = DVec2::from(value.extents("[columns, rows]")?);
    let most = Grid::<f32>::MAX_SIDE;
    let whole = size.as_uvec2().clamp(UVec2::ONE, UVec2::splat(most));
    if whole.as_dvec2() != size {
        return Err(value.expected(format!("[columns, rows], whole numbers from 1 to {most}")));
    }
    Ok(whole)
}
