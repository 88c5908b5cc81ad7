//! The pinned hashes, and that all that is in the scene counts towards them.

use toml::{Table, Value};
use trodden::{Ground, Soil};
use trodden_io::{LoadOptions, Scene};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scene");
const PINNED: &str = include_str!("../hashes.txt");
const TICKS: usize = 240;

fn text() -> Value {
    let text = include_str!("../scene/check.ground.toml");
    text.parse::<Table>().unwrap().into()
}

fn scene(text: &Value) -> Scene {
    let options = LoadOptions::default().without_textures();
    Scene::parse(&toml::to_string(text).unwrap(), FOLDER, &options).unwrap()
}

fn played(text: &Value) -> Vec<Ground> {
    let scene = scene(text);
    let (mut grounds, mut playback) = (scene.grounds().unwrap(), scene.playback().unwrap());
    for _ in 0..TICKS {
        playback.press(&mut Vec::from_iter(&mut grounds)).unwrap();
        (grounds.iter_mut()).for_each(|ground| _ = ground.tick().unwrap());
    }
    grounds
}

/// As `hashes.txt` has them.
fn hashes(grounds: &mut [Ground]) -> String {
    let line = |ground: &mut Ground| {
        let hash = ground.summary().unwrap().hash;
        format!("{hash:016x} {:016x}\n", ground.surface().fingerprint())
    };
    grounds.iter_mut().map(line).collect()
}

/// Whether the cells of any ground differ from the pinned ones after a change to the scene.
fn matters(change: impl FnOnce(&mut Value)) -> bool {
    let mut text = text();
    change(&mut text);
    let cells = |hashes: &str| Vec::from_iter(hashes.lines().map(|line| line[..16].to_owned()));
    cells(&hashes(&mut played(&text))) != cells(PINNED)
}

fn remove(table: &mut Value, key: &str) {
    table.as_table_mut().unwrap().remove(key).unwrap();
}

fn keys(table: &Value) -> impl Iterator<Item = &String> {
    table.as_table().unwrap().keys()
}

/// The name and the index of each table in those arrays.
fn entries(arrays: &[&'static str]) -> Vec<(&'static str, usize)> {
    let count = |array: &str| text()[array].as_array().unwrap().len();
    let each = |&array| (0..count(array)).map(move |index| (array, index));
    arrays.iter().flat_map(each).collect()
}

#[test]
fn the_scene_has_the_pinned_hashes_and_keeps_them() {
    let mut grounds = played(&text());
    assert_eq!(hashes(&mut grounds), PINNED);
    for ground in &mut grounds {
        (0..TICKS).for_each(|_| _ = ground.tick().unwrap());
        assert!(ground.is_settled() && ground.weather().is_calm());
        assert!(ground.summary().unwrap().tiles > 0);
    }
    assert_eq!(hashes(&mut grounds), PINNED);
    assert!(scene(&text()).notes.iter().all(|note| !note.is_warning));
}

#[test]
fn every_soil_counts() {
    // Dry sand is sand under another name.
    let soils = Soil::presets().into_iter();
    for soil in soils.filter(|soil| soil.name() != "dry_sand") {
        let harder = toml::toml! { soil = [{ name = "", base = "", packed_floor = 0.9 }] };
        let harden = |text: &mut Value| {
            text.as_table_mut().unwrap().extend(harder);
            text["soil"][0]["name"] = soil.name().into();
            text["soil"][0]["base"] = soil.name().into();
        };
        assert!(matters(harden), "{}", soil.name());
    }
}

#[test]
fn every_stamp_track_and_road_counts() {
    for (array, index) in entries(&["stamp", "track", "road"]) {
        let without = |text: &mut Value| _ = text[array].as_array_mut().unwrap().remove(index);
        assert!(matters(without), "{array} {index}");
    }
}

#[test]
fn every_weather_counts() {
    // Where the wind blows to is in the picture and in queries, and not in the cells.
    for key in keys(&text()["weather"]).filter(|key| *key != "wind_heading") {
        assert!(matters(|text| remove(&mut text["weather"], key)), "{key}");
    }
    for (array, index) in entries(&["forecast"]) {
        for key in keys(&text()[array][index]).filter(|key| *key != "time") {
            let without = |text: &mut Value| remove(&mut text[array][index], key);
            assert!(matters(without), "{key}");
        }
    }
}

#[test]
fn every_part_of_a_rule_counts() {
    let parts = ["altitude", "noise", "slope", "aspect", "curvature"];
    for (layer, part) in (1..).zip(parts) {
        let without = |text: &mut Value| remove(&mut text["layer"][layer]["rule"], part);
        assert!(matters(without), "{part}");
    }
}

#[test]
fn each_turn_of_the_mesh_counts() {
    for axis in 0..3 {
        let turn = |text: &mut Value| {
            let degrees = &mut text["mesh"][0]["rotation"][axis];
            *degrees = (degrees.as_integer().unwrap() + 1).into();
        };
        assert!(matters(turn), "axis {axis}");
    }
}
