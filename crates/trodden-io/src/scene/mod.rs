//! The scene file: one TOML file that names everything a ground is made of.

mod files;
mod grounds;
mod layers;
mod look;
mod maps;
mod mesh;
mod options;
mod rehearsal;
mod roads;
mod scatter;
mod script;
mod table;
mod terrain;
mod view;
mod weather;

use std::path::{Path, PathBuf};

use trodden::{FieldSettings, Material, Script, Terrain, Weather};

use self::files::Files;
use self::grounds::SavedTracks;
pub(crate) use self::grounds::pose_of;
pub(crate) use self::layers::default_base;
pub(crate) use self::look::file_keys;
pub use self::mesh::SceneMesh;
pub(crate) use self::mesh::rotation_of;
pub use self::options::LoadOptions;
pub use self::script::load_sole;
pub(crate) use self::table::with_forward_slashes;
use self::table::{SceneText, Table, Value};
pub use self::view::{Camera, Subdivision, Sun};
use crate::error::InFile;
use crate::keys::Keyed;
use crate::{Error, Note};

/// The longest scene file. Paths of a million points fit.
const MAX_BYTES: u64 = 64 << 20;

/// Of the scene file. One that names none has the first.
const VERSION: u32 = 1;
const TABLES: &[&str] = &[
    "terrain",
    "layer",
    "blend",
    "cliff",
    "overlay",
    "soil",
    "scatter",
    "road",
    "subdivision",
    "field",
    "weather",
    "forecast",
    "shelter",
    "mesh",
    "stamp",
    "track",
    "camera",
    "sun",
    "version",
];

/// A scene file, with the files that it names read and every setting checked.
///
/// ```
/// use trodden_io::{LoadOptions, Scene};
///
/// let text = r#"
/// [terrain]
/// size = [64, 64]
///
/// [[overlay]]
/// name = "snow"
/// soil = "snow"
/// "#;
/// let scene = Scene::parse(text, ".", &LoadOptions::default())?;
/// assert_eq!(scene.material.layers[0].name, "grass");
/// # Ok::<(), trodden_io::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// What the meshes are made of. A change here does not reach the terrain's copy.
    pub material: Material,
    /// The terrain, with a copy of the material. None without a `[terrain]` table.
    pub terrain: Option<Terrain>,
    /// The meshes that carry the material.
    pub meshes: Vec<SceneMesh>,
    /// How finely surfaces are drawn.
    pub subdivision: Subdivision,
    /// How tracks are held.
    pub field: FieldSettings,
    /// Where tracks are saved. The file need not exist yet. One on disk is not read before [`grounds`](Self::grounds).
    pub tracks_file: Option<PathBuf>,
    /// Where its [`grounds`](Self::grounds) page tracks to. No key sets it, since it depends on the
    /// machine. By default, where a [`PageFile`](crate::PageFile) lies.
    pub page_folder: Option<PathBuf>,
    /// Whether the saved tracks hold the marks of the script already.
    pub is_script_played: bool,
    /// The weather at the start. The script may change it.
    pub weather: Weather,
    /// The stamps and tracks to lay down.
    pub script: Script,
    /// Where to look from. None without a `[camera]` table.
    pub camera: Option<Camera>,
    /// Where the light comes from.
    pub sun: Sun,
    /// What was assumed about the files.
    pub notes: Vec<Note>,
    /// Every file that the scene is made from: those to watch for changes, and never to overwrite.
    pub inputs: Vec<PathBuf>,
    saved: SavedTracks,
}

impl Scene {
    /// Reads a scene file and, in parallel, the files that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// As [`load`](Self::load), with options.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        let length = options.fs.len(path).in_file(path)?;
        if length > MAX_BYTES {
            let cause = format!("{length} bytes, expected a scene of at most {MAX_BYTES}");
            return Err(Error::file(path, cause));
        }
        let bytes = options.fs.read(path).in_file(path)?;
        let text = &encoding_rs::UTF_8.decode(&bytes).0;
        let folder = path.parent().unwrap_or(path);
        let mut scene = Self::from_text(
            &SceneText {
                path,
                folder,
                text,
                fs: &options.fs,
            },
            options,
        )?;
        scene.inputs.push(path.to_owned());
        Ok(scene)
    }

    /// Reads a scene from its text. Its paths are relative to `folder`, and errors call it `scene`.
    pub fn parse(
        text: &str,
        folder: impl AsRef<Path>,
        options: &LoadOptions,
    ) -> Result<Self, Error> {
        let (path, folder) = (Path::new("scene"), folder.as_ref());
        Self::from_text(
            &SceneText {
                path,
                folder,
                text,
                fs: &options.fs,
            },
            options,
        )
    }

    fn from_text(text: &SceneText, options: &LoadOptions) -> Result<Self, Error> {
        let document = text.parse()?;
        let root = text.root(&document);
        // First, since a newer scene may have keys that this version does not know.
        root.any_table()?.read("version", check_version)?;
        let root = root.table(TABLES)?;
        let mut files = Files::new(options.fs.clone());
        Self::read(root, &mut files, options)?;
        files.decode(options.progress.clone());
        let mut scene = Self::read(root, &mut files, options)?;
        scene.notes.extend(rehearsal::check(&scene, root)?);
        Ok(scene)
    }

    fn read(root: Table, files: &mut Files, options: &LoadOptions) -> Result<Self, Error> {
        let mut material = layers::material(root, files, options)?;
        material.scatter = scatter::scatter(root, &material, files, options)?;
        let (field, tracks_file, is_script_played) = field(root)?;
        let (sun, mut script) = (view::sun(root)?, script::script(root, files, field.rule)?);
        let weather;
        (weather, script.forecast) = weather::weather(root, field.rule, sun)?;
        let idle_snow = weather::idle_snow(root, &material);
        Ok(Self {
            terrain: terrain::terrain(root, &material, files)?,
            meshes: mesh::meshes(root, &material, files)?,
            material,
            subdivision: view::subdivision(root)?,
            field,
            saved: SavedTracks::new(tracks_file.as_deref(), &options.fs)?,
            tracks_file,
            page_folder: None,
            is_script_played,
            weather,
            script,
            camera: view::camera(root)?,
            sun,
            notes: files.notes.drain(..).chain(idle_snow).collect(),
            inputs: files.paths.iter().cloned().collect(),
        })
    }
}

fn check_version(version: Value) -> Result<(), Error> {
    match version.whole_in(1..=u32::MAX)? {
        ..=VERSION => Ok(()),
        newer => Err(version.error(format!(
            "the scene is of version {newer}, and this Trodden reads up to {VERSION}"
        ))),
    }
}

fn field(root: Table) -> Result<(FieldSettings, Option<PathBuf>, bool), Error> {
    let mut field = FieldSettings::default();
    let keys = [FieldSettings::names(), vec!["file", "played"]].concat();
    let Some(table) = root.table("field", &keys)? else {
        return Ok((field, None, false));
    };
    table.fill(&mut field)?;
    table.check(field.validate())?;
    let is_played = table.read("played", Value::boolean)?.unwrap_or(false);
    Ok((field, table.read("file", Value::any_path)?, is_played))
}
