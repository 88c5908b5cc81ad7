//! Scenes whose files are not on disk.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use trodden_io::{LoadOptions, Scene, Source, save_tracks};

use crate::meshes::Model;
use crate::support::{Folder, assert_says, each, notes, played};

type Pack = BTreeMap<PathBuf, Arc<[u8]>>;

const SCENE: &str = r#"
terrain = {heightmap = '..\maps\hill.png'}
layer = [{textures = './moss', soil = 'snow', depth = 0.2}]
mesh = [{file = 'deck.gltf', position = [0, 9, 0]}]
stamp = [{at = [2, 2]}]
field = {file = 'saved.tracks', played = true}
"#;

/// A level with a file of each kind, in a folder and in a pack.
fn level() -> (Folder, Pack) {
    let folder = Folder::new();
    folder.grey16("maps/hill.png", [17, 17], |x, y| (900 * x + 400 * y) as u16);
    let sidecar = r#"{"width": 17, "height": 17, "size": [16, 16], "height_range": [0, 4]}"#;
    folder.write("maps/hill.json", sidecar);
    folder.rgb("level/moss/2k/moss_color.png", [8, 8], |x, _| {
        [9, 30 * x as u8, 0]
    });
    folder.write("level/moss/2k/licence.txt", "");
    folder.write("level/deck.gltf", Model::new().text());
    let scene = Scene::load(folder.write("level/scene.toml", SCENE)).unwrap();
    let grounds = played(&scene);
    save_tracks(
        folder.path("level/saved.tracks"),
        &mut each(&mut { grounds }),
    )
    .unwrap();

    let names = [
        "maps/hill.png",
        "maps/hill.json",
        "level/moss/2k/moss_color.png",
        "level/moss/2k/licence.txt",
        "level/deck.gltf",
        "level/scene.toml",
        "level/saved.tracks",
    ];
    let file = |name: &str| {
        (
            name.into(),
            std::fs::read(folder.path(name)).unwrap().into(),
        )
    };
    let pack = names.map(file).into();
    (folder, pack)
}

fn load(source: impl Source) -> Result<Scene, String> {
    let options = LoadOptions::default().with_source(source);
    Scene::load_with("level/scene.toml", &options).map_err(|error| error.to_string())
}

#[test]
fn a_pack_gives_the_grounds_that_its_folder_does() {
    let (folder, pack) = level();
    let on_disk = Scene::load(folder.path("level/scene.toml")).unwrap();
    let packed = load(pack).unwrap();
    let state = |scene: &Scene| -> Vec<_> {
        let grounds = scene.grounds().unwrap().into_iter();
        grounds.map(|mut ground| ground.save().unwrap()).collect()
    };
    assert_eq!(state(&packed), state(&on_disk));
    assert!(packed.grounds().unwrap()[0].summary().unwrap().dug > 0.0);
    assert_eq!(packed.playback().unwrap().ticks_left(), 0);
    let [packed_colors, colors] = [&packed, &on_disk].map(|scene| {
        let set = scene.material.layers[0].look.textures.set();
        set.color_height().samples().to_vec()
    });
    assert_eq!(packed_colors, colors);
    assert_says(
        &notes(&packed),
        &["read hill.json", "not read: licence.txt"],
    );
}

#[test]
fn a_pack_without_saved_tracks_plays_its_script() {
    let mut pack = level().1;
    pack.remove(Path::new("level/saved.tracks"));
    assert!(load(pack).unwrap().playback().unwrap().ticks_left() > 0);
}

#[test]
fn what_a_source_cannot_give_is_named_with_the_cause() {
    struct Web(Pack, &'static str);
    impl Source for Web {
        fn read(&self, path: &Path) -> io::Result<Arc<[u8]>> {
            match path.ends_with(self.1) {
                true => Err(io::Error::other("status 500")),
                false => self.0.read(path),
            }
        }
    }
    let mut pack = level().1;
    let error = load(Web(pack.clone(), "nothing")).unwrap_err();
    assert_says(&error, &["moss", "no folder that can be listed"]);
    let named = SCENE.replace("textures = './moss'", "color = 'moss/2k/moss_color.png'");
    pack.insert("level/scene.toml".into(), named.as_bytes().into());
    load(Web(pack.clone(), "nothing")).unwrap();
    for file in ["hill.png", "deck.gltf", "saved.tracks"] {
        assert_says(
            &load(Web(pack.clone(), file)).unwrap_err(),
            &[file, "status 500"],
        );
    }
}
