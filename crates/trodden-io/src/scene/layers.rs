//! `[[layer]]`, `[[overlay]]`, `[[soil]]`, `[cliff]` and `[blend]`: the material.

use std::path::Path;

use trodden::{Builtin, Cliff, Finish, Layer, Material, Overlay, Rule, Soil};

use super::files::Files;
use super::look::{builtin, look_keys, own_textures, read_look};
use super::maps::mask;
use super::options::LoadOptions;
use super::table::{Table, Value};
use crate::Error;
use crate::keys::Keyed;

pub(super) fn blend(root: Table) -> Result<Option<Table>, Error> {
    root.table("blend", &[vec!["maps"], Material::names()].concat())
}

/// The tile size of a user's own textures, in metres, whether or not they are decoded.
const OWN_TILE_SIZE: f32 = 2.0;

/// A soil, and what a layer of it has by default.
#[derive(Clone)]
struct SoilPreset {
    soil: Soil,
    depth: f32,
    relief: f32,
}

pub(super) fn material(
    root: Table,
    files: &mut Files,
    options: &LoadOptions,
) -> Result<Material, Error> {
    let mut reader = LayerReader {
        soil_presets: soil_presets(root)?,
        files,
        options,
    };
    let own = vec!["name", "soil", "trodden", "rule", "mask"];
    let keys = [own, Layer::names(), Finish::names(), look_keys()].concat();
    let layers = root.tables("layer", &keys)?;
    let overlays = root.tables("overlay", &[keys, Overlay::names()].concat())?;
    for (tables, most, what) in [
        (&layers, Material::MAX_LAYERS, "layers"),
        (&overlays, Material::MAX_OVERLAYS, "overlays"),
    ] {
        if let Some(extra) = tables.get(most) {
            return Err(extra
                .value
                .error(format!("{} {what}, expected at most {most}", tables.len())));
        }
    }
    let mut material = Material::new([Builtin::Grass]);
    if !layers.is_empty() {
        material.layers = layers
            .iter()
            .map(|&table| reader.painted_layer(table))
            .collect::<Result<_, _>>()?;
    }
    let idle = layers
        .first()
        .and_then(|first| first.get("rule").or(first.get("mask")));
    let does = "does nothing on the first layer, which lies under all others";
    reader
        .files
        .notes
        .extend(idle.map(|value| value.warning(does)));
    for &table in &overlays {
        material.overlays.push(reader.overlay(table)?);
    }
    let own = material.layers.iter().take(layers.len());
    let all = own.chain(material.overlays.iter().map(|overlay| &overlay.layer));
    check_soils(all.zip([layers, overlays].concat()))?;
    material.cliff = cliff(root, &material.layers)?;
    if let Some(table) = blend(root)? {
        table.fill(&mut material)?;
        table.blaming("mode").check(material.validate())?;
    }
    Ok(material)
}

/// Blames the layer that brings one soil too many.
fn check_soils<'a>(layers: impl Iterator<Item = (&'a Layer, Table<'a>)>) -> Result<(), Error> {
    let (mut soils, most) = (Vec::new(), Material::MAX_SOILS);
    for (layer, table) in layers {
        soils.extend(layer.soil.as_ref().filter(|soil| !soils.contains(soil)));
        if soils.len() > most {
            let cause = format!("{} different soils, expected at most {most}", soils.len());
            return Err(table.blaming("soil").value.error(cause));
        }
    }
    Ok(())
}

/// The base of a `[[soil]]` that names none. Scenes had soils of their own called `slush` or `dirt`
/// before those were built in, and must keep them.
pub(crate) fn default_base(name: &str) -> &str {
    if matches!(name, "snow" | "mud") {
        name
    } else {
        "sand"
    }
}

/// The built-in soils, and the scene's own, which replace those of the same name.
fn soil_presets(root: Table) -> Result<Vec<SoilPreset>, Error> {
    let builtin = Vec::from_iter(Soil::presets().into_iter().map(|soil| {
        let (depth, relief) = match soil.name() {
            "powder" => (0.5, 0.04),
            "snow" => (0.25, 0.04),
            "slush" => (0.08, 0.02),
            "dirt" => (0.12, 0.02),
            _ => (0.15, 0.02),
        };
        SoilPreset {
            soil,
            depth,
            relief,
        }
    }));
    let mut soil_presets: Vec<SoilPreset> = Vec::new();
    let named = |soil_presets: &[SoilPreset], name: &str| {
        soil_presets
            .iter()
            .find(|preset| preset.soil.name() == name)
            .cloned()
    };
    for table in root.tables("soil", &[vec!["name", "base"], Soil::names()].concat())? {
        let value = table.require("name", "what layers call it")?;
        let name = value.text()?;
        if named(&soil_presets, name).is_some() {
            return Err(value.expected("a name that no other [[soil]] has"));
        }
        let base = table.read("base", |value| choose_soil_preset(value, &builtin))?;
        let mut preset = base
            .or(named(&builtin, default_base(name)))
            .expect("it is built in");
        preset.soil = preset.soil.with_name(name);
        table.fill(&mut preset.soil)?;
        table.check(preset.soil.validate())?;
        soil_presets.push(preset);
    }
    for preset in builtin {
        if named(&soil_presets, preset.soil.name()).is_none() {
            soil_presets.push(preset);
        }
    }
    Ok(soil_presets)
}

fn choose_soil_preset(value: Value, soil_presets: &[SoilPreset]) -> Result<SoilPreset, Error> {
    let choices: Vec<_> = soil_presets
        .iter()
        .map(|preset| (preset.soil.name(), preset))
        .collect();
    value.choice(&choices).cloned()
}

fn cliff(root: Table, layers: &[Layer]) -> Result<Option<Cliff>, Error> {
    let Some(table) = root.table("cliff", &[vec!["layer"], Cliff::names()].concat())? else {
        return Ok(None);
    };
    let names: Vec<_> = layers
        .iter()
        .map(|layer| layer.name.as_str())
        .zip(0..)
        .collect();
    let rock = names.iter().find(|(name, _)| *name == "rock");
    let mut cliff = Cliff::new(match (table.get("layer"), rock) {
        (None, Some(&(_, index))) => index,
        _ => {
            let value = table.require("layer", "the name of a [[layer]]")?;
            let index: usize = value.choice(&names)?;
            if names
                .iter()
                .filter(|(name, _)| *name == names[index].0)
                .count()
                > 1
            {
                return Err(value.expected("a name that only one [[layer]] has"));
            }
            index
        }
    });
    table.fill(&mut cliff)?;
    table.check(cliff.validate())?;
    Ok(Some(cliff))
}

struct LayerReader<'a> {
    soil_presets: Vec<SoilPreset>,
    files: &'a mut Files,
    options: &'a LoadOptions,
}

impl LayerReader<'_> {
    fn painted_layer(&mut self, table: Table) -> Result<Layer, Error> {
        let mut layer = self.layer(table)?;
        if let Some(mask) = table.read("mask", |value| mask(value, self.files))? {
            layer.rule.get_or_insert_default().mask = mask;
        }
        Ok(layer)
    }

    fn overlay(&mut self, table: Table) -> Result<Overlay, Error> {
        let mut overlay = Overlay::new(self.layer(table)?);
        table.fill(&mut overlay)?;
        table.set("mask", &mut overlay.mask, |value| mask(value, self.files))?;
        table.check(overlay.validate())?;
        Ok(overlay)
    }

    fn layer(&mut self, table: Table) -> Result<Layer, Error> {
        let name = name(table)?;
        let builtin = table
            .read("builtin", builtin)?
            .or(Builtin::named(&name.to_lowercase()));
        let mut layer = Layer::new(name, builtin.unwrap_or(Builtin::Grass));
        if own_textures(table).is_some() {
            layer.tile_size = OWN_TILE_SIZE;
        } else if builtin.is_none() {
            let names: Vec<&str> = Builtin::ALL.iter().map(|builtin| builtin.name()).collect();
            let expected = format!(
                "a built-in set ({}), or `textures` or `builtin` beside it",
                names.join(", ")
            );
            return Err(table.require("name", &expected)?.expected(&expected));
        }
        read_look(table, &mut layer.look, self.files, self.options)?;
        if let Some(table) = table.table("trodden", &look_keys())? {
            let mut look = layer.look.clone();
            read_look(table, &mut look, self.files, self.options)?;
            layer.trodden = Some(look);
        }
        if let Some(preset) = table.read("soil", |value| {
            choose_soil_preset(value, &self.soil_presets)
        })? {
            layer = layer
                .with_soil(preset.soil, preset.depth)
                .with_relief(preset.relief);
        } else if let Some(depth) = table.get("depth") {
            self.files
                .notes
                .push(depth.warning("does nothing without a `soil`"));
        }
        if let Some(table) = table.table("rule", &Rule::names())? {
            let rule = layer.rule.insert(Rule::default());
            table.fill(rule)?;
            table.check(rule.validate())?;
        }
        let mut finish = layer.finish();
        table.fill(&mut layer)?;
        table.fill(&mut finish)?;
        if finish != layer.finish() {
            layer.finish = Some(finish);
        }
        table.check(layer.validate())?;
        Ok(layer)
    }
}

/// A layer without a name is called after what it is made of.
fn name(table: Table) -> Result<String, Error> {
    if let Some(name) = table.read("name", Value::text)? {
        return Ok(name.to_owned());
    }
    let mut sources = ["textures", "color", "builtin", "soil"]
        .into_iter()
        .filter_map(|key| table.get(key));
    let path = sources.find_map(|value| value.any_path().ok());
    let stem = path.as_deref().and_then(Path::file_stem);
    Ok(stem.map_or("layer".into(), |stem| stem.to_string_lossy().into_owned()))
}

/// By its name, or by its number since names need not differ.
pub(super) fn layer_index(value: Value, names: &[&str]) -> Result<usize, Error> {
    if value.number().is_ok() {
        return Ok(value.whole_in(1..=names.len() as u32)? as usize - 1);
    }
    let choices: Vec<_> = names.iter().copied().zip(0..).collect();
    let index: usize = value.choice(&choices)?;
    if names[index + 1..].contains(&names[index]) {
        let expected = "a name that only one layer or overlay has, or a number from 1";
        return Err(value.expected(expected));
    }
    Ok(index)
}
