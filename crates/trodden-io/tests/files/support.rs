//! Makes files to read.

use std::path::{Path, PathBuf};

use image::{ImageBuffer, Luma, Rgb, Rgba};
use serde_json::Value;
use trodden::{Ground, Playback};
use trodden_io::{Error, InspectOptions, Scene};

/// A temporary folder.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// The path of a file in it, whose own folder then exists.
    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    pub fn grey(&self, name: &str, [width, height]: [u32; 2], level: impl Fn(u32, u32) -> u8) {
        let picture = ImageBuffer::from_fn(width, height, |x, y| Luma([level(x, y)]));
        picture.save(self.path(name)).unwrap();
    }

    pub fn grey16(&self, name: &str, [width, height]: [u32; 2], level: impl Fn(u32, u32) -> u16) {
        let picture = ImageBuffer::from_fn(width, height, |x, y| Luma([level(x, y)]));
        picture.save(self.path(name)).unwrap();
    }

    pub fn rgb(&self, name: &str, [width, height]: [u32; 2], color: impl Fn(u32, u32) -> [u8; 3]) {
        let picture = ImageBuffer::from_fn(width, height, |x, y| Rgb(color(x, y)));
        picture.save(self.path(name)).unwrap();
    }

    pub fn rgba(&self, name: &str, [width, height]: [u32; 2], color: impl Fn(u32, u32) -> [u8; 4]) {
        let picture = ImageBuffer::from_fn(width, height, |x, y| Rgba(color(x, y)));
        picture.save(self.path(name)).unwrap();
    }

    pub fn try_scene(&self, text: impl AsRef<[u8]>) -> Result<Scene, Error> {
        Scene::load(self.write("scene.toml", text))
    }

    #[track_caller]
    pub fn scene(&self, text: impl AsRef<[u8]>) -> Scene {
        self.try_scene(text)
            .unwrap_or_else(|error| panic!("{error}"))
    }

    #[track_caller]
    pub fn error(&self, text: impl AsRef<[u8]>) -> String {
        self.try_scene(text).unwrap_err().to_string()
    }
}

/// A scene's grounds, once its script has ended and they have settled.
pub fn played(scene: &Scene) -> Vec<Ground> {
    let mut grounds = scene.grounds().unwrap();
    let mut playback = Playback::new(&scene.script, scene.field.tick_rate).unwrap();
    while playback.ticks_left() > 0 || !grounds.iter().all(Ground::is_settled) {
        playback.press(&mut each(&mut grounds)).unwrap();
        for ground in &mut grounds {
            ground.tick().unwrap();
        }
    }
    grounds
}

/// The first of them.
pub fn tracks_of(scene: &Scene) -> Ground {
    played(scene).remove(0)
}

pub fn each(grounds: &mut [Ground]) -> Vec<&mut Ground> {
    grounds.iter_mut().collect()
}

/// A scene's notes, a line each.
pub fn notes(scene: &Scene) -> String {
    scene
        .notes
        .iter()
        .map(|note| format!("{}\n", note.message))
        .collect()
}

/// A value for each sample of a map, row after row.
pub fn samples<T>([width, height]: [u32; 2], value: impl Fn(u32, u32) -> T) -> Vec<T> {
    (0..width * height)
        .map(|i| value(i % width, i / width))
        .collect()
}

/// A letter F that fills a map: no turn or mirror image of it looks the same.
pub fn letter_f([width, height]: [u32; 2], x: u32, y: u32) -> bool {
    let (x, y) = (5 * x / width, 5 * y / height);
    x == 0 || y == 0 || (y == 2 && x < 3)
}

/// A scene's warnings, a line each.
pub fn warnings(scene: &Scene) -> String {
    let warnings = scene.notes.iter().filter(|note| note.is_warning);
    warnings.map(|note| format!("{}\n", note.message)).collect()
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}

/// What `inspect` says, as JSON.
#[track_caller]
pub fn inspected(path: &Path, at: Option<[u32; 2]>) -> Value {
    let mut options = InspectOptions::default();
    options.at = at;
    let report = trodden_io::inspect(path, &options).unwrap_or_else(|error| panic!("{error}"));
    serde_json::to_value(report).unwrap()
}

/// The same `cases` on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
