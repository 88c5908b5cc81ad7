//! A scene's text, with its comments and its order.

use std::path::{Path, PathBuf};

use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, value};
use trodden::{Builtin, Layer, Material};

use super::slot::Slot;
use crate::error::{Cause, InFile};
use crate::keys::Number;
use crate::{Error, LoadOptions, Scene};

#[derive(Clone, Debug)]
pub(super) struct Text {
    pub tables: DocumentMut,
    /// The file that it was read from, which its paths are relative to.
    pub origin: Option<PathBuf>,
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.tables.to_string() == other.tables.to_string()
    }
}

impl Text {
    pub fn new(text: &str, origin: Option<&Path>) -> Result<Self, Cause> {
        let mut tables: DocumentMut = crate::scene::with_forward_slashes(text).parse()?;
        // Inline tables, and lists of them, mean the same as the long forms, which are easier to edit.
        for (_, item) in tables.iter_mut().filter(|(_, item)| item.is_value()) {
            *item = match item.clone().into_array_of_tables() {
                Ok(tables) => Item::ArrayOfTables(tables),
                Err(item) => item.into_table().map(Item::Table).unwrap_or_default(),
            };
        }
        Ok(Self {
            tables,
            origin: origin.map(Path::to_owned),
        })
    }

    /// Gives each layer a table and a name, and keeps its textures from following that name.
    pub fn name_layers(&mut self, material: &Material) {
        self.edit_tables(Slot::Layer(0), |tables| {
            tables.resize(material.layers.len(), Table::new())
        });
        let overlays: Vec<_> = material
            .overlays
            .iter()
            .map(|overlay| overlay.layer.clone())
            .collect();
        for (key, layers) in [("layer", &material.layers), ("overlay", &overlays)] {
            for (table, layer) in list(&mut self.tables, key).zip(layers) {
                table.entry("name").or_insert(value(&layer.name));
            }
        }
    }

    pub fn edit_tables(&mut self, slot: Slot, change: impl FnOnce(&mut Vec<Table>)) {
        self.edit_list(
            if let Slot::Layer(_) = slot {
                "layer"
            } else {
                "overlay"
            },
            change,
        );
    }

    /// Tables keep the places in the file that their list had.
    pub fn edit_list(&mut self, key: &str, change: impl FnOnce(&mut Vec<Table>)) {
        let mut tables: Vec<Table> = list(&mut self.tables, key)
            .map(|table| table.clone())
            .collect();
        let places: Vec<_> = tables.iter().map(Table::position).collect();
        change(&mut tables);
        for (index, table) in tables.iter_mut().enumerate() {
            let place = places.get(index).or(places.last()).copied().flatten();
            table.set_position(place);
            table
                .iter_mut()
                .filter_map(|(_, item)| item.as_table_mut())
                .for_each(|inner| inner.set_position(place));
        }
        self.tables[key] = Item::ArrayOfTables(ArrayOfTables::from_iter(tables));
    }
}

/// The tables of a list such as `[[layer]]`.
pub(super) fn list<'a>(
    root: &'a mut Table,
    key: &str,
) -> impl Iterator<Item = &'a mut Table> + use<'a> {
    root.get_mut(key)
        .and_then(Item::as_array_of_tables_mut)
        .into_iter()
        .flat_map(|tables| tables.iter_mut())
}

/// A table such as `[sun]`, which is added if need be, and then shows only once it has a key.
pub(super) fn table<'a>(root: &'a mut Table, key: &str) -> &'a mut Table {
    let item = root.entry(key).or_insert(Item::None);
    if !item.is_table() {
        let mut table = std::mem::take(item).into_table().unwrap_or_default();
        table.set_implicit(table.is_empty());
        *item = Item::Table(table);
    }
    item.as_table_mut().expect("it has just been made one")
}

/// Sets a key, and keeps the comment after it.
pub(super) fn set(table: &mut Table, key: &str, new: impl Into<toml_edit::Value>) {
    let mut new = new.into();
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        None => table[key] = value(new),
    }
}

/// With the fewest digits that read back as the same `f32`.
pub(super) fn number(number: f32) -> f64 {
    Number::get(&number).unwrap_or_default()
}

pub(super) fn numbers(numbers: impl IntoIterator<Item = f64>) -> Array {
    Array::from_iter(numbers)
}

pub(super) fn absolute(path: &Path) -> Result<String, Error> {
    let whole = std::path::absolute(path).in_file(path)?;
    whole
        .to_str()
        .map(|text| text.replace('\\', "/"))
        .ok_or_else(|| Error::file(path, "the path is not UTF-8"))
}

/// A new layer's table, and the layer.
pub(super) fn new_layer(source: &Path, material: &Material) -> Result<(Table, Layer), Error> {
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let is_free = |name: &String| material.all_layers().all(|layer| layer.name != *name);
    let name = [stem.to_string()]
        .into_iter()
        .chain((2..).map(|n| format!("{stem} {n}")))
        .find(is_free)
        .unwrap_or_default();
    let mut table = Table::new();
    table["name"] = value(&name);
    match source.to_str().and_then(Builtin::named) {
        Some(builtin) => table["builtin"] = value(builtin.name()),
        None => table["textures"] = value(absolute(source)?),
    }
    if let Some(soil) = crate::starter::soil_named(&name) {
        table["soil"] = value(soil);
    }
    let mut layer = Scene::parse(&format!("[[layer]]\n{table}"), ".", &LoadOptions::default())
        .map_err(Error::without_line)?
        .material
        .layers
        .remove(0);
    // A soil of that name may have been edited.
    let same_name = material
        .all_layers()
        .filter_map(|other| other.soil.as_ref())
        .find(|soil| Some(soil.name()) == layer.soil.as_ref().map(|own| own.name()));
    layer.soil = same_name.cloned().or(layer.soil);
    Ok((table, layer))
}
