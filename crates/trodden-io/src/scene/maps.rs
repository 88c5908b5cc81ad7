//! Keys that name pictures: a path, or a table of a `file` and how to read it.

use std::path::{Path, PathBuf};

use trodden::{Grid, Material};

use super::files::Files;
use super::table::Value;
use crate::Error;
use crate::raster::Channel;
use crate::weights::{MapFile, read_blend_maps};

pub(super) fn channel(value: Value) -> Result<Channel, Error> {
    use Channel::{Alpha, Blue, Green, Red};
    value.choice(&[("r", Red), ("g", Green), ("b", Blue), ("a", Alpha)])
}

/// A picture, whose table may hold `keys`.
fn map_file(value: Value, keys: &[&str]) -> Result<MapFile, Error> {
    map_file_at(value, keys, Value::path)
}

/// The same, with `path` to read its path.
pub(super) fn map_file_at<'a>(
    value: Value<'a>,
    keys: &[&str],
    path: fn(Value<'a>) -> Result<PathBuf, Error>,
) -> Result<MapFile, Error> {
    if !value.is_table() {
        return Ok(MapFile::new(&path(value)?));
    }
    let table = value.table(keys)?;
    let mut map = MapFile::new(&path(table.require("file", "a path")?)?);
    map.channel = table.read("channel", channel)?;
    map.alpha = table.read("alpha", Value::boolean)?;
    table.set("invert", &mut map.invert, Value::boolean)?;
    table.set("flip_rows", &mut map.flip_rows, Value::boolean)?;
    Ok(map)
}

pub(super) fn mask(value: Value, files: &mut Files) -> Result<Option<Grid<u8>>, Error> {
    mask_with(value, &[], files)
}

/// The same, whose table may hold `others` too.
pub(super) fn mask_with(
    value: Value,
    others: &[&str],
    files: &mut Files,
) -> Result<Option<Grid<u8>>, Error> {
    let map = map_file(
        value,
        &[&["file", "channel", "invert", "flip_rows"], others].concat(),
    )?;
    files.get(value, &[&map.path], map.clone(), MapFile::read_mask)
}

pub(super) fn blend_maps(
    value: Value,
    material: &Material,
    files: &mut Files,
) -> Result<Vec<Grid<[u8; 4]>>, Error> {
    let items = value.one_or_more();
    if items.len() > Material::MAX_LAYERS {
        return Err(value.expected(format!("at most {} files", Material::MAX_LAYERS)));
    }
    let read = |item| map_file(item, &["file", "channel", "invert", "flip_rows", "alpha"]);
    let maps = items.into_iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let paths: Vec<&Path> = maps.iter().map(|map| &*map.path).collect();
    let request = (maps.clone(), material.layers.len());
    let grids = files.get(value, &paths, request, |(maps, layers), reading| {
        read_blend_maps(maps, *layers, reading)
    })?;
    Ok(grids.unwrap_or_default())
}
