//! `[[scatter]]`.

use trodden::{Material, Model, Scatter};

use super::files::Files;
use super::layers::layer_index;
use super::maps::mask;
use super::options::LoadOptions;
use super::table::{Table, Value};
use crate::Error;
use crate::keys::Keyed;
use crate::mesh::read_model;

/// What is scattered on the layers of `material`.
pub(super) fn scatter(
    root: Table,
    material: &Material,
    files: &mut Files,
    options: &LoadOptions,
) -> Result<Vec<Scatter>, Error> {
    let keys = [vec!["kind", "file", "layer", "mask"], Scatter::names()].concat();
    let (tables, most) = (root.tables("scatter", &keys)?, Material::MAX_SCATTER);
    if let Some(extra) = tables.get(most) {
        let cause = format!("{} of [[scatter]], expected at most {most}", tables.len());
        return Err(extra.value.error(cause));
    }
    let names: Vec<_> = material.all_layers().map(|layer| &*layer.name).collect();
    let read = |table| one(table, &names, files, options);
    tables.into_iter().map(read).collect()
}

fn one(
    table: Table,
    layers: &[&str],
    files: &mut Files,
    options: &LoadOptions,
) -> Result<Scatter, Error> {
    let mut scatter = if let Some(file) = table.get("file") {
        table.forbid(&["kind"], "does nothing beside `file`")?;
        // Until the file is decoded, stones stand in so that the other keys are checked.
        model(file, files, options)?.map_or(Scatter::stones(0), |model| Scatter::model(model, 0))
    } else {
        let lawn = layers
            .iter()
            .position(|name| name.eq_ignore_ascii_case("grass"));
        let kinds = [
            ("grass", Scatter::grass(lawn.unwrap_or(0))),
            ("stones", Scatter::stones(0)),
        ];
        let expected = "\"grass\" or \"stones\", or a `file` in its place";
        table.require("kind", expected)?.choice(&kinds)?
    };
    table.set("layer", &mut scatter.layer, |value| {
        layer_index(value, layers)
    })?;
    table.set("mask", &mut scatter.mask, |value| mask(value, files))?;
    table.fill(&mut scatter)?;
    table.check(scatter.validate())?;
    Ok(scatter)
}

fn model(value: Value, files: &mut Files, options: &LoadOptions) -> Result<Option<Model>, Error> {
    let file = value.path()?;
    let request = (file.clone(), !options.skip_textures);
    let contents = files.get(
        value,
        &[&file],
        request,
        |(path, with_textures), reading| read_model(path, *with_textures, reading),
    )?;
    let (model, others) = contents.unzip();
    files.paths.extend(others.into_iter().flatten());
    Ok(model)
}
