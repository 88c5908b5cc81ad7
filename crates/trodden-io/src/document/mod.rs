//! A scene that is being edited.

mod data;
mod import;
mod layers;
mod meshes;
mod paths;
mod roads;
mod save;
mod scatter;
mod settings;
mod slot;
mod terrain;
mod text;
mod writer;

use std::path::Path;
use std::sync::Arc;

use trodden::internal::reader::season;
use trodden::{Ground, Weather};

pub use self::import::{MapImport, MapUse};
pub use self::save::{SceneFile, Snapshot};
pub use self::slot::Slot;
use self::text::Text;
use crate::error::InFile;
use crate::{Camera, Demo, Error, LoadOptions, Scene, Subdivision, Sun};

/// What an editor holds of a scene beside its grounds: the text, with its comments, and the settings
/// that no ground has. Clones are cheap, and are what a [`History`](trodden::edit::History) keeps.
///
/// Paint, heights, roads and tracks are edited on the grounds themselves. What comes from a file, or
/// concerns all grounds, goes through here.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Document {
    /// Where the light comes from.
    pub sun: Sun,
    /// What wears tracks away.
    pub weather: Weather,
    /// How finely surfaces are drawn.
    pub subdivision: Subdivision,
    text: Text,
    /// The scene as the files that the text names have it.
    sources: Arc<Scene>,
    /// What the terrain was imported or last scaled with, if that is known.
    height_range: Option<[f64; 2]>,
}

impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        (self.sun, self.weather, self.subdivision, &self.text)
            == (other.sun, other.weather, other.subdivision, &other.text)
            && self.height_range == other.height_range
            && self.sources.meshes.len() == other.sources.meshes.len()
    }
}

const NEW_SCENE: &str = r#"[terrain]
size = [64, 64]

[[layer]]
name = "grass"

[[layer]]
name = "rock"

[[layer]]
name = "sand"
soil = "sand"

[cliff]
layer = "rock"

[[overlay]]
name = "snow"
soil = "snow"
depth = 0.15
max_slope = 38

[camera]
position = [0, 3, 5]
"#;

impl Document {
    /// Reads a scene file, and notes what it held so as to notice another editor's save.
    pub fn open(path: impl AsRef<Path>, options: &LoadOptions) -> Result<(Self, SceneFile), Error> {
        let path = path.as_ref();
        let file = SceneFile::at(path)?;
        let scene = Scene::load_with(path, &options.on_disk())?;
        let text = Text::new(&file.text(), Some(file.path())).in_file(path)?;
        Ok((Self::of(text, scene), file))
    }

    /// A built-in scene, or with none, level ground under snow.
    pub fn builtin(demo: Option<Demo>) -> Result<Self, Error> {
        let scene = demo.map_or_else(
            || Scene::parse(NEW_SCENE, ".", &LoadOptions::default()),
            |demo| Ok(demo.scene()),
        )?;
        Ok(Self::of(
            Text::new(demo.map_or(NEW_SCENE, Demo::text), None).in_file(Path::new("scene"))?,
            scene,
        ))
    }

    fn of(mut text: Text, scene: Scene) -> Self {
        text.name_layers(&scene.material);
        let table = text.tables.get("terrain").and_then(|item| item.as_table());
        Self {
            height_range: (table.zip(scene.terrain.as_ref()))
                .and_then(|(table, terrain)| terrain::stated_range(table, terrain.sculpted())),
            sun: scene.sun,
            weather: scene.weather,
            subdivision: scene.subdivision,
            text,
            sources: scene.into(),
        }
    }

    /// The scene as it was opened, with its meshes as they are now: for its grounds, its script and its camera.
    pub fn scene(&self) -> &Scene {
        &self.sources
    }

    fn sources_mut(&mut self) -> &mut Scene {
        Arc::make_mut(&mut self.sources)
    }

    /// All that a save needs, which can then be written on another thread. `grounds` are those of
    /// [`Scene::grounds`], and the camera is saved if one is given.
    pub fn snapshot(
        &self,
        grounds: &mut [&mut Ground],
        camera: Option<Camera>,
    ) -> Result<Snapshot, Error> {
        // The scene's own files hold the maps.
        grounds.iter_mut().for_each(|ground| ground.forget_edits());
        let is_tracked = grounds
            .iter()
            .any(|ground| !ground.tiles().is_empty() || *season(ground) != Default::default())
            || self.sources.script != Default::default();
        let tracks = is_tracked
            .then(|| crate::tracks::tracks_to_bytes(grounds))
            .transpose()?;
        let surfaces = grounds
            .iter()
            .map(|ground| ground.surface().clone())
            .collect();
        Ok(Snapshot {
            document: self.clone(),
            surfaces,
            tracks,
            camera,
            progress: None,
            cancel: Default::default(),
        })
    }

    /// The scene as it is now, for [`export`](crate::export).
    pub fn edited_scene(&self, first_ground: Option<&Ground>) -> Scene {
        let mut scene = Scene::clone(&self.sources);
        (scene.sun, scene.weather, scene.subdivision) = (self.sun, self.weather, self.subdivision);
        if let Some(surface) = first_ground.map(Ground::surface) {
            (scene.material, scene.terrain) =
                (surface.material().clone(), surface.as_terrain().cloned());
        }
        scene
    }
}
