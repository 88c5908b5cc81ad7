//! Scene files through the asset server.

use std::path::{Path, PathBuf};

use bevy::asset::io::AssetSourceBuilder;
use bevy::asset::io::memory::{Dir, MemoryAssetReader};
use bevy::prelude::*;
use bevy_trodden::prelude::*;

use crate::support::*;

const SCENE: &str = r#"
[terrain]
size = 20

[[layer]]
name = "snow"
soil = "snow"
depth = 0.3

[[track]]
kind = "sled"
path = [[5, 0], [5, 1]]
speed = 10
"#;

/// A game that watches a folder of its own, the root of a scene there, and the scene's file.
fn open(name: &str, scene: &str) -> (Game, Entity, PathBuf) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("scenes")
        .join(name);
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("scene.toml"), scene).unwrap();
    let mut game = Game::server(AssetPlugin {
        file_path: folder.to_str().unwrap().into(),
        watch_for_changes_override: Some(true),
        ..default()
    });
    let scene = game.world().load_asset("scene.toml");
    let root = game.spawn(GroundSceneRoot(scene));
    game.until("the scene", |game| game.all::<Ground>().len() == 1);
    (game, root, folder.join("scene.toml"))
}

#[test]
fn a_scene_plays_its_script_and_despawns_with_its_root() {
    let (mut game, root, _) = open("script", SCENE);
    let ground = game.all::<Ground>()[0];
    game.frames(20);
    assert!(game.summary(ground).dug > 0.001);
    game.world_mut().despawn(root);
    game.update();
    assert_eq!(game.all::<Ground>(), []);
}

#[test]
fn a_changed_scene_reloads_and_keeps_its_tracks_even_past_a_mistake() {
    let (mut game, _, file) = open("reload", SCENE);
    let (ground, foot) = (game.all::<Ground>()[0], game.spawn(block(0.0, 0.0)));
    game.update();
    game.world_mut().despawn(foot);

    std::fs::write(&file, SCENE.replace("depth", "deepness")).unwrap();
    game.until("the error", |_| times_logged("deepness") > 0);
    std::fs::write(&file, SCENE.replace("0.3", "0.5")).unwrap();
    game.until("deeper snow", |game| {
        game.get::<Ground>(ground)
            .surface()
            .material()
            .total_depth()
            == 0.5
    });
    assert_near(game.depth(ground, 0.0, 0.0), 0.05, 0.002);
    assert_eq!(game.all::<Ground>(), [ground]);
}

#[test]
fn a_missing_texture_logs_its_path_and_gets_a_stand_in() {
    let (mut game, ..) = open(
        "missing",
        &SCENE.replace("soil =", "color = \"nowhere.png\"\nsoil ="),
    );
    assert!(times_logged("nowhere.png") > 0);
    let ground = game.all::<Ground>()[0];
    let textures = game.get::<Ground>(ground).surface().material().layers[0]
        .look
        .textures
        .clone();
    assert!(matches!(textures, trodden::Textures::Set(_)));
}

/// A game whose source `pack` holds those files, and which has begun to load `level/scene.toml` there.
fn packed(files: &[(&str, &[u8])]) -> Game {
    let root = Dir::default();
    for (path, bytes) in files {
        root.insert_asset(Path::new(path), bytes.to_vec());
    }
    let register = move |app: &mut App| {
        let reader = MemoryAssetReader { root: root.clone() };
        let source = AssetSourceBuilder::new(move || Box::new(reader.clone()));
        app.register_asset_source("pack", source);
    };
    let mut game = Game::server((register, AssetPlugin::default()));
    let scene = game.world().load_asset("pack://level/scene.toml");
    game.spawn(GroundSceneRoot(scene));
    game
}

#[test]
fn a_packed_scene_finds_its_heightmap_its_sidecar_and_its_folder_of_textures() {
    let scene = b"terrain.heightmap = '../maps/hill.r8'\nlayer = [{textures = 'moss'}]";
    let sidecar =
        br#"{"width": 9, "height": 9, "bbp": 8, "size": [8, 8], "height_range": [0, 255]}"#;
    let mut game = packed(&[
        ("level/scene.toml", scene),
        ("maps/hill.r8", &[51; 81]),
        ("maps/hill.json", sidecar),
        // A server decodes no texture.
        ("level/moss/moss_color.png", b""),
    ]);
    game.until("the scene", |game| game.all::<Ground>().len() == 1);
    let ground = game.all::<Ground>()[0];
    let ground = game.get::<Ground>(ground);
    let probe = ground.probe([1.0, 1.0].into());
    assert_near(probe.unwrap().position.y as f32, 51.0, 0.001);
    let scenes = game.world().resource::<Assets<bevy_trodden::GroundScene>>();
    let inputs = &scenes.iter().next().unwrap().1.inputs;
    assert!(
        inputs.contains(&"level/moss/moss_color.png".into()),
        "{inputs:?}"
    );
}

#[test]
fn a_packed_scene_names_the_file_that_it_lacks() {
    let mut game = packed(&[("level/scene.toml", b"terrain.heightmap = 'unpacked.r16'")]);
    game.until("the error", |_| {
        times_logged("unpacked.r16: there is no such file") > 0
    });
}
