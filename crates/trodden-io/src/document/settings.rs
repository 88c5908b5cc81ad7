//! Writes settings into a scene's text: those that it does not give already, and no others.

use glam::Vec3;
use toml_edit::{DocumentMut, Item, Table, Value};
use trodden::{BlendMode, Builtin, Layer, Material, Rule, Soil, Textures, Weather};

use super::Document;
use super::text::{Text, list, number, numbers, set, table};
use crate::color::encode_srgb;
use crate::keys::{Keyed, Setting};
use crate::scene::{default_base, file_keys};
use crate::{Camera, Error, LoadOptions, Scene};

/// Sets the keys in which `described` differs from what the table has `given`.
pub(super) fn update<T: Keyed>(table: &mut Table, described: &T, given: &T) {
    let (mut described, mut given) = (described.clone(), given.clone());
    for key in T::KEYS {
        let [new, old] = [&mut described, &mut given].map(|of| value_of((key.setting)(of)));
        match new {
            _ if new.as_ref().map(Value::to_string) == old.as_ref().map(Value::to_string) => {}
            Some(new) => set(table, key.name, new),
            None => _ = table.remove(key.name),
        }
    }
}

/// Names one of some layers, or numbers it where another has its name.
pub(super) fn set_layer<'a>(
    table: &mut Table,
    key: &str,
    index: usize,
    layers: impl Iterator<Item = &'a Layer>,
) {
    let names: Vec<_> = layers.map(|layer| &layer.name).collect();
    match names.iter().filter(|&&name| name == names[index]).count() {
        1 => set(table, key, names[index]),
        _ => set(table, key, index as i64 + 1),
    }
}

fn value_of(setting: Setting) -> Option<Value> {
    Some(match setting {
        Setting::Number(number) if number.is_whole() => (number.get()? as i64).into(),
        Setting::Number(number) => number.get()?.into(),
        Setting::Limits(limits) => numbers((*limits)?.map(number)).into(),
        Setting::Switch(is_on) => (*is_on).into(),
        Setting::Color(color) => hex(*color).into(),
        Setting::Choice(choice) => choice.get().into(),
    })
}

pub(super) fn write(
    text: &mut Text,
    document: &Document,
    material: &Material,
    camera: Option<Camera>,
) -> Result<(), Error> {
    let soils: Vec<_> = material
        .all_layers()
        .filter_map(|layer| layer.soil.as_ref())
        .collect();
    soils.iter().for_each(|soil| name_soil(text, soil));
    let root = &mut text.tables;
    let overlays = material.overlays.iter().map(|overlay| &overlay.layer);
    list(root, "layer")
        .zip(&material.layers)
        .for_each(|(table, layer)| name_layer(table, layer));
    list(root, "overlay")
        .zip(overlays)
        .for_each(|(table, layer)| name_layer(table, layer));
    match material.cliff {
        Some(cliff) => set(
            table(root, "cliff"),
            "layer",
            &material.layers[cliff.layer].name,
        ),
        None => _ = root.remove("cliff"),
    }
    // More than four layers would not load in the mode that the text had.
    if material.mode != BlendMode::Additive
        && root
            .get("blend")
            .and_then(|blend| blend.get("mode")?.as_str())
            == Some("additive")
    {
        set(table(root, "blend"), "mode", "painted");
    }

    let given = settings_in(root)?;
    for soil in soils {
        let old = given
            .material
            .all_layers()
            .filter_map(|layer| layer.soil.as_ref())
            .find(|old| old.name() == soil.name());
        let own = list(root, "soil")
            .find(|table| table.get("name").and_then(Item::as_str) == Some(soil.name()));
        own.zip(old)
            .into_iter()
            .for_each(|(table, old)| update(table, soil, old));
    }
    for ((table, layer), old) in list(root, "layer")
        .zip(&material.layers)
        .zip(&given.material.layers)
    {
        write_layer(table, layer, old);
    }
    for ((table, overlay), old) in list(root, "overlay")
        .zip(&material.overlays)
        .zip(&given.material.overlays)
    {
        write_layer(table, &overlay.layer, &old.layer);
        update(table, overlay, old);
    }
    update(table(root, "blend"), material, &given.material);
    if let Some((cliff, old)) = material.cliff.zip(given.material.cliff) {
        update(table(root, "cliff"), &cliff, &old);
    }
    write_view(root, document, &given, camera);
    super::scatter::write(text, material, &document.sources.material.scatter)
}

/// The scene that a text gives, without reading any of its files.
fn settings_in(root: &DocumentMut) -> Result<Scene, Error> {
    let mut root = root.clone();
    root.retain(|key, _| {
        ![
            "terrain", "mesh", "scatter", "road", "stamp", "track", "field",
        ]
        .contains(&key)
    });
    table(&mut root, "blend").remove("maps");
    for key in ["layer", "overlay"] {
        for layer in list(&mut root, key) {
            if without_files(layer) {
                layer.entry("tile_size").or_insert(toml_edit::value(2));
            }
            if layer.contains_key("trodden") {
                without_files(table(layer, "trodden"));
            }
        }
    }
    Scene::parse(&root.to_string(), ".", &LoadOptions::default()).map_err(Error::without_line)
}

/// Returns whether a look had textures of its own.
fn without_files(look: &mut Table) -> bool {
    let had_own = look.contains_key("textures") || look.contains_key("color");
    look.retain(|key, _| key != "mask" && !file_keys().contains(&key));
    if had_own {
        // The set of the layer's name has the finish that its own textures have by default.
        let name = look.get("name").and_then(Item::as_str);
        let stand_in = name.and_then(Builtin::named).unwrap_or(Builtin::Grass);
        look["builtin"] = toml_edit::value(stand_in.name());
    }
    had_own
}

/// Gives a soil a table, unless it is a built-in one as it comes.
fn name_soil(text: &mut Text, soil: &Soil) {
    let has_table = list(&mut text.tables, "soil")
        .any(|table| table.get("name").and_then(Item::as_str) == Some(soil.name()));
    if !has_table && Soil::named(soil.name()).as_ref() != Some(soil) {
        let mut table = Table::from_iter([("name", soil.name())]);
        if Soil::named(soil.name()).is_some() && default_base(soil.name()) != soil.name() {
            set(&mut table, "base", soil.name());
        }
        text.edit_list("soil", |tables| tables.push(table));
    }
}

/// Sets the keys that the defaults of the others depend on.
fn name_layer(table: &mut Table, layer: &Layer) {
    if table.get("name").and_then(Item::as_str) != Some(&layer.name) {
        set(table, "name", &layer.name);
        if let (Textures::Builtin(builtin), false) = (
            &layer.look.textures,
            table.contains_key("textures") || table.contains_key("color"),
        ) {
            set(table, "builtin", builtin.name());
        }
    }
    match &layer.soil {
        Some(soil) => set(table, "soil", soil.name()),
        None => table.retain(|key, _| key != "soil" && key != "depth"),
    }
}

fn hex(color: Vec3) -> String {
    let [r, g, b] = color
        .to_array()
        .map(|linear| (255.0 * encode_srgb(linear) + 0.5) as u8);
    format!("#{r:02x}{g:02x}{b:02x}")
}

fn write_layer(own: &mut Table, layer: &Layer, old: &Layer) {
    // A hard layer's depth does nothing.
    let [soft, old_soft] = [layer, old].map(|layer| {
        let mut layer = layer.clone();
        layer.depth = layer.soft_depth();
        layer
    });
    update(own, &soft, &old_soft);
    update(own, &layer.finish(), &old.finish());
    update(own, &layer.look, &old.look);
    write_rule(own, layer.rule.as_ref(), old.rule.as_ref());
    let is_retinted = layer.look.tint != old.look.tint;
    match layer.trodden.as_ref().map(|look| look.tint) {
        Some(tint) if is_retinted || Some(tint) != old.trodden.as_ref().map(|look| look.tint) => {
            set(table(own, "trodden"), "tint", hex(tint))
        }
        Some(_) => {}
        None => _ = own.remove("trodden"),
    }
}

/// Its mask has a key of its own, which `old` does not count.
fn write_rule(own: &mut Table, rule: Option<&Rule>, old: Option<&Rule>) {
    let Some(mut rule) = rule.cloned() else {
        own.remove("rule");
        return;
    };
    let is_only_a_mask = rule.mask.take().is_some() && rule == Rule::default();
    if old != Some(&rule) && !(is_only_a_mask && old.is_none()) {
        let has_header = own.get("rule").is_some_and(Item::is_table);
        let keys = table(own, "rule");
        update(keys, &rule, old.unwrap_or(&Rule::default()));
        keys.set_implicit(false);
        if !has_header {
            own["rule"] = toml_edit::value(keys.clone().into_inline_table());
            own.key_mut("rule")
                .into_iter()
                .for_each(|mut key| key.fmt());
        }
    }
}

fn write_view(root: &mut Table, document: &Document, old: &Scene, camera: Option<Camera>) {
    update(table(root, "sun"), &document.sun, &old.sun);
    // With a thaw, the text's own default for this is the sun's azimuth.
    let mut given = old.weather;
    if table(root, "weather").get("sun_heading").is_none() {
        let thaws = document.weather.thaw > 0.0;
        given.sun_heading = if thaws {
            document.sun.azimuth
        } else {
            Weather::default().sun_heading
        };
    }
    update(table(root, "weather"), &document.weather, &given);
    update(
        table(root, "subdivision"),
        &document.subdivision,
        &old.subdivision,
    );
    if let Some(camera) = camera {
        for (key, point) in [("position", camera.position), ("look_at", camera.look_at)] {
            set(
                table(root, "camera"),
                key,
                numbers(((point * 100.0).round() / 100.0).to_array()),
            );
        }
    }
}
