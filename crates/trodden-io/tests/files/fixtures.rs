//! A file of each format and version that has been written. They must always open, and never change.

use std::path::{Path, PathBuf};

use trodden::glam::dvec2;
use trodden::{Ground, Tick};
use trodden_io::Scene;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .join(name)
}

fn blank() -> Ground {
    let scene = Scene::load(fixture("v1/scene.toml")).unwrap();
    Ground::new(scene.terrain.unwrap(), scene.field).unwrap()
}

fn depth(ground: &Ground, x: f64) -> f32 {
    (-100.0 * ground.probe(dvec2(x, 0.0)).unwrap().offset).round()
}

/// The studio saved it with a dent of 5 cm in the terrain and one of 8 cm in the mesh.
#[test]
fn a_scene_of_version_1_opens_with_the_tracks_of_both_surfaces() {
    let grounds = Scene::load(fixture("v1/scene.toml"))
        .unwrap()
        .grounds()
        .unwrap();
    assert_eq!(
        [depth(&grounds[0], 0.0), depth(&grounds[1], 0.0)],
        [5.0, 8.0]
    );
    assert_eq!(
        grounds[0].surface().blend_maps()[0].get(2, 2),
        [0, 255, 0, 0]
    );
}

/// The tick clears the dent of the save, and presses a picture 3 cm in beside it.
#[test]
fn a_save_and_the_tick_after_it_of_version_1_open() {
    let mut ground = blank();
    ground
        .load(&std::fs::read(fixture("v1/single.tracks")).unwrap())
        .unwrap();
    assert_eq!((depth(&ground, 0.0), ground.weather().wind), (5.0, 1.0));
    ground
        .apply(&Tick::from_bytes(&std::fs::read(fixture("v1/next.tick")).unwrap()).unwrap())
        .unwrap();
    assert_eq!(
        (
            depth(&ground, 0.0),
            depth(&ground, 0.6),
            ground.weather().wind
        ),
        (0.0, 3.0, 2.0)
    );
}

/// The save has a heap and a pit in it, after rain. The tick scoops the heap's top off.
#[test]
fn a_save_and_the_tick_after_it_of_version_2_open() {
    let mut ground = blank();
    ground
        .load(&std::fs::read(fixture("v2/single.tracks")).unwrap())
        .unwrap();
    let summary = ground.summary().unwrap();
    assert_eq!(
        (depth(&ground, -0.5), (summary.added * 1000.0).round()),
        (5.0, 30.0)
    );
    assert!(depth(&ground, 0.4) < -15.0);
    let pit = ground.probe(dvec2(-0.5, 0.0)).unwrap();
    assert_eq!((pit.last_pass().unwrap().id, pit.wetness), (3, 1.0));
    let tick = Tick::from_bytes(&std::fs::read(fixture("v2/next.tick")).unwrap()).unwrap();
    ground.apply(&tick).unwrap();
    assert_eq!(
        (depth(&ground, 0.4), ground.take_scoops()[0].id),
        (-10.0, 7)
    );
}

/// Its first entry has a dent, and its second a mound and a hole in two corners. The tick mends the hole.
#[test]
fn an_autosave_of_version_1_and_a_tick_with_edits_open() {
    let mut ground = blank();
    trodden_io::load_tracks(fixture("v2/edited.tracks"), &mut [&mut ground]).unwrap();
    let height = |ground: &Ground, x| ground.probe(dvec2(x, x)).map(|probe| probe.position.y);
    assert_eq!((depth(&ground, 0.0), height(&ground, -1.0)), (5.0, None));
    assert!(height(&ground, 1.0) > height(&blank(), 1.0));
    let tick = Tick::from_bytes(&std::fs::read(fixture("v2/edited.tick")).unwrap()).unwrap();
    ground.apply(&tick).unwrap();
    assert_eq!(height(&ground, -1.0), height(&blank(), -1.0));
}

/// The studio saved it with all that a level of Trodden 0.1 lacks: holes, masks, a rule, a road, scatter, a
/// shelter and a mesh's own material. The numbers are those of its grounds before that save.
#[test]
fn a_level_with_a_set_of_saves_of_version_2_opens_whole() {
    let scene = Scene::load(fixture("v2/level/scene.toml")).unwrap();
    let mut grounds = scene.grounds().unwrap();
    let state = |ground: &mut Ground| {
        [
            ground.surface().fingerprint(),
            ground.summary().unwrap().hash,
        ]
    };
    assert_eq!(
        Vec::from_iter(grounds.iter_mut().map(state)),
        [
            [0x7050698d4ffae1cd, 0x814ea215692afed7],
            [0xfdbf91b1e283540c, 0]
        ]
    );
    assert_eq!(depth(&grounds[0], 2.0), 10.0);
    assert!(grounds[0].probe(dvec2(0.2, 6.0)).is_none());
    assert!(scene.material.scatter[0].mask.is_some());
    assert!(grounds[1].surface().as_mesh().unwrap().model().is_some());
    assert_eq!(scene.script.forecast.len(), 1);
}

#[test]
fn a_scene_of_a_newer_version_is_refused_as_that_and_not_for_its_keys() {
    let parse = |text| Scene::parse(text, ".", &Default::default());
    assert!(parse("version = 1").is_ok());
    let message = parse("tides = true\nversion = 2").unwrap_err().to_string();
    assert!(message.contains("of version 2"), "{message}");
}

/// Its mesh has since come to be turned upright, which changes its fingerprint.
#[test]
fn a_set_of_version_1_with_a_z_up_mesh_opens() {
    let scene = Scene::load(fixture("v1/z_up.toml")).unwrap();
    let mut grounds = scene.grounds().unwrap();
    let mut each: Vec<_> = grounds.iter_mut().collect();
    trodden_io::load_tracks(fixture("v1/z_up.tracks"), &mut each).unwrap();
    assert_eq!(depth(&grounds[0], 0.0), 5.0);
    assert!(grounds[1].probe(dvec2(1.0, 1.0)).is_some());
}
