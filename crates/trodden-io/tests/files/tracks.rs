use glam::{DVec2, DVec3};
use serde_json::json;
use trodden::Ground;
use trodden_io::{
    ExportOptions, InspectOptions, Product, Scene, export, inspect, load_tracks, save_tracks,
};

use crate::support::{Folder, assert_says, each, inspected, played, tracks_of};

const SNOW: &str = "terrain.size = 40\n[[layer]]\nsoil = 'snow'\n";
const PRINTS: &str = "[[stamp]]\ndepth = 0.1\n[[stamp]]\nat = [10, 5]\ndepth = 0.05\n";
const MESH: &str = "[[mesh]]\nfile = 'terrain.glb'\nposition = [10, 3, 5]\n";

/// A folder with `terrain.glb`: a level mesh of 4 x 2 m.
fn with_mesh() -> Folder {
    let (folder, mut options) = (Folder::new(), ExportOptions::default());
    (
        options.products,
        options.mesh_resolution,
        options.texture_size,
    ) = (vec![Product::Mesh], Some(9), Some(1));
    export(
        &folder.scene("terrain.size = [4, 2]"),
        None,
        folder.path("."),
        &options,
    )
    .unwrap();
    folder
}

/// Each ground's hash and clock.
fn states(grounds: &mut [Ground]) -> Vec<(u64, u64)> {
    grounds
        .iter_mut()
        .map(|ground| (ground.summary().unwrap().hash, ground.ticks()))
        .collect()
}

/// Plays a scene into `a.save`.
fn saved(folder: &Folder, scene: &Scene) -> Vec<Ground> {
    let mut grounds = played(scene);
    save_tracks(folder.path("a.save"), &mut each(&mut grounds)).unwrap();
    grounds
}

#[test]
fn the_tracks_of_one_ground_or_several_come_back_and_can_be_inspected() {
    let (folder, name) = (with_mesh(), "a.save");
    for (mesh, surfaces) in [("", 1), (MESH, 2)] {
        let scene = folder.scene([SNOW, PRINTS, mesh].concat());
        let (mut before, mut after) = (saved(&folder, &scene), scene.grounds().unwrap());
        load_tracks(folder.path(name), &mut each(&mut after)).unwrap();
        assert_eq!(states(&mut after), states(&mut before));
        let tiles: Vec<usize> = after
            .iter_mut()
            .map(|ground| ground.summary().unwrap().tiles)
            .collect();
        assert!(!tiles.contains(&0));

        let bytes = std::fs::read(folder.path(name)).unwrap();
        let expected = json!({
            "kind": "tracks", "surfaces": surfaces, "tiles": tiles.iter().sum::<usize>(), "cell_size": 0.02,
            "rule": 2, "tick_rate": 60, "ticks": before[0].ticks(), "bytes": bytes.len(), "notes": [],
        });
        for name in [name, "misnamed.raw"] {
            assert_eq!(inspected(&folder.write(name, &bytes), None), expected);
        }
    }
}

#[test]
fn a_truncated_or_corrupt_file_is_refused_by_name_and_changes_nothing() {
    let folder = with_mesh();
    for mesh in ["", MESH] {
        saved(&folder, &folder.scene([SNOW, PRINTS, mesh].concat()));
        let bytes = std::fs::read(folder.path("a.save")).unwrap();
        let mut scene = folder.scene([SNOW, "[[stamp]]\nat = [9, 5]\n", mesh].concat());
        let mut grounds = played(&scene);
        let before = states(&mut grounds);
        scene.tracks_file = Some(folder.path("bad.save"));
        let cut = (0..bytes.len()).map(|length| bytes[..length].to_vec());
        let flipped =
            (0..bytes.len()).map(|at| [&bytes[..at], &[!bytes[at]], &bytes[at + 1..]].concat());
        for bad in cut.chain(flipped).chain([[&bytes[..], &[0]].concat()]) {
            let path = folder.write("bad.save", bad);
            for error in [
                load_tracks(&path, &mut each(&mut grounds)).unwrap_err(),
                scene.grounds().unwrap_err(),
                inspect(&path, &InspectOptions::default()).unwrap_err(),
            ] {
                assert_says(&error.to_string(), &["bad.save"]);
            }
        }
        assert_eq!(states(&mut grounds), before);
    }
}

#[test]
fn the_tracks_of_other_grounds_are_refused_by_name_and_change_nothing() {
    let folder = with_mesh();
    saved(&folder, &folder.scene([SNOW, PRINTS, MESH].concat()));
    for (rest, cause) in [
        ("".into(), "2 surfaces, expected 1"),
        (format!("{MESH}[field]\ncell_size = 0.04"), "cell"),
        // Only the second ground differs, so the first could have loaded.
        (format!("{MESH}scale = 2"), "were saved"),
    ] {
        let mut grounds = played(&folder.scene(format!("{SNOW}[[stamp]]\nat = [1, 1]\n{rest}")));
        let before = states(&mut grounds);
        let error = load_tracks(folder.path("a.save"), &mut each(&mut grounds)).unwrap_err();
        assert_says(&error.to_string(), &["a.save", cause]);
        assert_eq!(states(&mut grounds), before);
    }
}

#[test]
fn a_scene_starts_from_its_file_of_tracks_even_after_edits() {
    let folder = with_mesh();
    let grounds = |rest: &str| {
        folder
            .scene(format!("field.file = 'a.save'\n{SNOW}{rest}"))
            .grounds()
    };
    assert!(grounds("").unwrap()[0].tiles().is_empty());

    let before = states(&mut saved(&folder, &folder.scene([SNOW, PRINTS].concat())));
    let mut edited = grounds(&format!("depth = 0.4\n{MESH}")).unwrap();
    assert_eq!(states(&mut edited)[0], before[0]);
    assert!(edited[1].tiles().is_empty());

    saved(&folder, &folder.scene([SNOW, PRINTS, MESH].concat()));
    assert_says(
        &grounds("").unwrap_err().to_string(),
        &["a.save", "2 surfaces", "has 1"],
    );
}

#[test]
fn tiles_past_the_budget_go_to_a_page_file_and_come_back_the_same() {
    let folder = Folder::new();
    let track = "[[track]]\nkind = 'ball'\nwidth = 2\nmass = 500\nspeed = 20\npath = [[-18, -18], [18, -11], [-18, -4], [18, 3], [-18, 10], [18, 17]]";
    let play = |budget: f64| {
        played(&folder.scene(format!("field.memory_budget_mb = {budget}\n{SNOW}{track}")))
    };
    let (mut paged, mut resident) = (play(0.1), play(256.0));
    paged[0].refresh().unwrap();
    assert!(paged[0].usage().paged_tiles > 0, "{:?}", paged[0]);
    assert_eq!(resident[0].usage().paged_tiles, 0);
    assert_eq!(states(&mut paged), states(&mut resident));
}

#[test]
fn a_mesh_is_placed_turned_and_scaled_and_its_soil_keeps_its_depth() {
    let folder = with_mesh();
    let scene = folder.scene(format!(
        "[[layer]]\nsoil = 'snow'\n{MESH}scale = 3\nrotation = 90\n[[stamp]]\nat = [10, 9]\ndepth = 0.1"
    ));
    let ground = tracks_of(&scene);
    let height = |x, z| {
        ground
            .probe_near(DVec3::new(x, 3.2, z))
            .map(|probe| probe.position.y)
    };
    // Now 6 m along x and 12 along z.
    assert!((height(10.0, 1.0).unwrap() - 3.25).abs() < 1e-3);
    assert!((height(10.0, 9.0).unwrap() - 3.15).abs() < 1e-3);
    assert!((ground.probe(DVec2::new(4.0, 0.0)).unwrap().offset + 0.1).abs() < 1e-3);
    assert_eq!((height(15.0, 5.0), height(10.0, 13.0)), (None, None));

    let error = export(
        &folder.scene(SNOW),
        Some(&ground),
        folder.path("out"),
        &ExportOptions::default(),
    );
    assert_says(&error.unwrap_err().to_string(), &["those of a mesh"]);
}

#[test]
fn grounds_are_under_the_scenes_weather() {
    let scene = Folder::new().scene(format!("weather.wind = 7\n{SNOW}"));
    let mut ground = scene.grounds().unwrap().remove(0);
    ground.tick().unwrap();
    assert_eq!(ground.weather().wind, 7.0);
}

#[test]
fn pages_go_to_the_folder_that_is_named_and_errors_name_it() {
    let folder = Folder::new();
    let mut scene = folder.scene(format!(
        "field.memory_budget_mb = 0.1\n{SNOW}[[track]]\nkind = 'ball'\nwidth = 2\nmass = 500\nspeed = 20\npath = [[-18, -18], [18, -11], [-18, -4]]"
    ));
    scene.page_folder = Some(folder.path("pages").join("new"));
    let mut ground = tracks_of(&scene);
    ground.refresh().unwrap();
    assert!(ground.usage().paged_tiles > 0 && folder.path("pages/new").is_dir());

    let blocked = folder.write("file", "").join("pages");
    scene.page_folder = Some(blocked.clone());
    let (mut grounds, mut playback) = (scene.grounds().unwrap(), scene.playback().unwrap());
    let error = (0..1000).find_map(|_| {
        playback.press(&mut each(&mut grounds)).unwrap();
        grounds[0].tick().and_then(|_| grounds[0].refresh()).err()
    });
    assert_says(&error.unwrap().to_string(), &[blocked.to_str().unwrap()]);
}

#[test]
fn stamps_and_tracks_carry_their_ids() {
    let marks =
        "[[stamp]]\nid = 4000000000\n[[track]]\nkind = 'sled'\nid = 7\npath = [[2, 0], [6, 0]]\n";
    let grounds = played(&Folder::new().scene(format!("{SNOW}{marks}")));
    let last = |x, z| grounds[0].probe(DVec2::new(x, z)).unwrap().last_pass();
    assert_eq!(last(0.0, 0.0).unwrap().id, 4_000_000_000);
    let runner = last(4.0, 0.22).unwrap();
    assert_eq!((runner.id, runner.heading.round()), (7, 90.0));
    for (text, cause) in [
        (format!("{SNOW}[[stamp]]\nid = -1\n"), "a whole number"),
        (format!("field.rule = 1\n{SNOW}{marks}"), "needs rule 2"),
    ] {
        let message = Folder::new().try_scene(text).err().unwrap().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_script_goes_on_from_a_save_as_if_nothing_had_stopped() {
    let folder = Folder::new();
    let scene = folder.scene(
        "terrain.size = 16
        layer = [{soil = 'snow'}]
        stamp = [{action = 'heap', volume = 0.01}, {action = 'heap', at = [2, 2], volume = 0.01, time = 0.7}]
        track = [{kind = 'sled', path = [[-2, 0], [-2, 3]]}]
        forecast = [{time = 0.1, wind = 30}, {time = 0.2, snowfall = 0.01}, {time = 0.5, rain = 0.01}]",
    );
    let play = |ground: &mut Ground| {
        let mut playback = scene.playback().unwrap();
        playback.skip_to(ground.ticks());
        for _ in 0..30 {
            playback.press(&mut [ground]).unwrap();
            ground.tick().unwrap();
        }
    };
    let [mut first, mut second, mut whole] = [(); 3].map(|()| scene.grounds().unwrap().remove(0));
    play(&mut first);
    second.load(&first.save().unwrap()).unwrap();
    play(&mut second);
    let mut playback = scene.playback().unwrap();
    for _ in 0..60 {
        playback.press(&mut [&mut whole]).unwrap();
        whole.tick().unwrap();
    }
    assert_eq!(second.summary().unwrap(), whole.summary().unwrap());
    assert_eq!(second.weather(), whole.weather());
}
