//! Reads a scene and the files that it names from an asset source.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use bevy::asset::io::{AssetSourceId, Reader};
use bevy::asset::{AssetLoader, AssetPath, AssetServerMode, LoadContext};
use bevy::prelude::*;
use trodden_io::{LoadOptions, Scene};

use super::GroundScene;
use super::fetched::Fetched;

/// The server owns its loaders, so one that owned the server would keep it from ever being dropped.
#[derive(Resource, Deref)]
struct SharedServer(Arc<AssetServer>);

#[derive(TypePath)]
pub(super) struct Loader {
    server: Weak<AssetServer>,
    /// Where the default source has its files, unless the game has packed them.
    folder: Option<PathBuf>,
    is_drawn: bool,
}

impl Loader {
    /// None in an app without assets.
    pub fn of(app: &mut App) -> Option<Self> {
        let folder = asset_folder(app.get_added_plugins::<AssetPlugin>().first()?);
        let shared = SharedServer(Arc::new(app.world().resource::<AssetServer>().clone()));
        let server = Arc::downgrade(&shared);
        app.insert_resource(shared);
        Some(Self {
            server,
            folder,
            is_drawn: app.get_sub_app(bevy::render::RenderApp).is_some(),
        })
    }

    fn options(&self) -> LoadOptions {
        let options = LoadOptions::default().with_stand_ins();
        match self.is_drawn {
            true => options,
            false => options.without_textures(),
        }
    }

    /// The asset folder, if that is where the source found `text`.
    fn folder_with(&self, path: &AssetPath, text: &[u8]) -> Option<&Path> {
        let is_default = *path.source() == AssetSourceId::Default;
        let has_it =
            |folder: &&Path| std::fs::read(folder.join(path.path())).is_ok_and(|it| it == text);
        self.folder.as_deref().filter(|_| is_default).filter(has_it)
    }

    /// A scene on disk follows links, streams its large files, and has paths that a game can save to.
    /// Also returns the assets that it was made from.
    fn load_from_disk(&self, folder: &Path, path: &Path) -> Result<(Scene, Vec<PathBuf>)> {
        let scene = Scene::load_with(folder.join(path), &self.options())?;
        let folder = folder.canonicalize()?;
        let inputs = scene.inputs.iter().flat_map(|input| input.canonicalize());
        let inputs = inputs.filter_map(|input| Some(input.strip_prefix(&folder).ok()?.to_owned()));
        let inputs = inputs.collect();
        Ok((scene, inputs))
    }

    /// A source answers later, and a scene is read at once. So it is read again until it lacks nothing.
    async fn load_from_source(
        &self,
        server: &AssetServer,
        path: &AssetPath<'_>,
        text: Vec<u8>,
    ) -> Result<(Scene, Vec<PathBuf>)> {
        let source = server.get_source(path.source())?;
        let reader = match server.mode() {
            AssetServerMode::Unprocessed => source.reader(),
            AssetServerMode::Processed => source.processed_reader()?,
        };
        let files = Fetched::with_file(path.path(), text);
        let options = self.options().with_source(files.clone());
        loop {
            let scene = Scene::load_with(path.path(), &options);
            if !files.fetch_wanted(reader).await {
                let scene = scene?;
                let inputs = scene.inputs.clone();
                return Ok((scene, inputs));
            }
        }
    }
}

#[cfg(not(target_family = "wasm"))]
fn asset_folder(plugin: &AssetPlugin) -> Option<PathBuf> {
    Some(bevy::asset::io::file::FileAssetReader::get_base_path().join(&plugin.file_path))
}

#[cfg(target_family = "wasm")]
fn asset_folder(_: &AssetPlugin) -> Option<PathBuf> {
    None
}

impl AssetLoader for Loader {
    type Asset = GroundScene;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<GroundScene> {
        let server = self.server.upgrade().ok_or("the app has ended")?;
        let (path, mut text) = (context.path().clone_owned(), Vec::new());
        reader.read_to_end(&mut text).await?;
        let (scene, inputs) = match self.folder_with(&path, &text) {
            Some(folder) => self.load_from_disk(folder, path.path())?,
            None => self.load_from_source(&server, &path, text).await?,
        };
        let warnings = scene.notes.iter().filter(|note| note.is_warning);
        warnings.for_each(|note| warn!("{note}"));
        if server.watching_for_changes() {
            // Reading a file is what has Bevy watch it. One that it will not read goes unwatched.
            for input in inputs.into_iter().filter(|input| input != path.path()) {
                let input = AssetPath::from(input).with_source(path.source().clone_owned());
                _ = context.read_asset_bytes(input).await;
            }
        }
        Ok(GroundScene(scene))
    }

    fn extensions(&self) -> &[&str] {
        &["ground.toml"]
    }
}
