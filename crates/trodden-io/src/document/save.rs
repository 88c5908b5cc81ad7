//! Saves a scene all or nothing.
//!
//! What has been edited goes into a folder beside the scene, under names that hold a hash of the
//! contents. Then the scene file is replaced in one step, and only then are the old files removed.

use std::fs::File;
use std::io::{Cursor, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use glam::EulerRot;
use image::ExtendedColorType;
use toml_edit::{Array, InlineTable, Item, Table};
use trodden::{Grid, Material, MeshSurface, Surface, Terrain};

use super::text::{Text, list, number, numbers, set, table};
use super::{Document, paths, roads, settings};
use crate::error::{Cause, InFile};
use crate::output::{encode_exr, encode_png, remove_leftovers};
use crate::paths::resolve;
use crate::progress::{Callback, Cancel, Progress};
use crate::{Camera, Error, SceneMesh, write_atomically};

/// A scene's place on the disk, and what was last seen there.
#[derive(Clone, Debug)]
pub struct SceneFile {
    path: PathBuf,
    seen: Option<Vec<u8>>,
}

impl SceneFile {
    /// Notes what is there now, if anything, as what a save may replace.
    pub fn at(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let path = resolve(path).in_file(path)?;
        Ok(Self {
            seen: contents(&path)?,
            path,
        })
    }

    /// Its whole path, past any symbolic links.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Removes the scene file, and the files that saving made for it.
    pub fn remove(self) -> Result<(), Error> {
        std::fs::remove_file(&self.path).in_file(&self.path)?;
        Data::of(&self.path).remove_unused();
        Ok(())
    }

    pub(super) fn text(&self) -> String {
        encoding_rs::UTF_8
            .decode(self.seen.as_deref().unwrap_or_default())
            .0
            .into_owned()
    }
}

fn contents(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).in_file(path),
    }
}

/// A scene at one moment, ready to be written.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) document: Document,
    pub(super) surfaces: Vec<Surface>,
    pub(super) tracks: Option<Vec<u8>>,
    pub(super) camera: Option<Camera>,
    pub(super) progress: Option<Callback>,
    pub(super) cancel: Cancel,
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Snapshot").field(&self.surfaces).finish()
    }
}

impl Snapshot {
    /// Has a save call `report` with the files written so far, and about how many there may be.
    pub fn with_progress(mut self, report: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(report));
        self
    }

    /// Once `flag` is set, a save stops at its next file with [`Error::Cancelled`].
    pub fn with_cancel(mut self, flag: Arc<AtomicBool>) -> Self {
        self.cancel = Cancel(flag);
        self
    }

    /// Writes the scene, so that whatever fails or is killed, the old or the new one opens whole. No
    /// file that it was imported from is changed.
    ///
    /// If something else has written the scene file since it was last seen, this is
    /// [`Error::Conflict`]. To replace it anyway, save to a fresh [`SceneFile::at`].
    pub fn save(&self, file: &mut SceneFile) -> Result<(), Error> {
        let path = file.path.clone();
        let is_origin = self.document.text.origin.as_ref() == Some(&path);
        if !is_origin {
            self.document.sources.check_output(&path)?;
        }
        let files = |surface: &Surface| 1 + surface.blend_maps().len() as u64;
        let mut data = Data {
            progress: Progress::new(
                self.progress.clone(),
                2 + self.surfaces.iter().map(files).sum::<u64>(),
            ),
            cancel: self.cancel.clone(),
            ..Data::of(&path)
        };
        std::fs::create_dir_all(&data.folder).in_file(&data.folder)?;
        let lock = File::create(data.folder.join(LOCK))
            .and_then(|lock| lock.lock().map(|()| lock))
            .in_file(&data.folder)?;
        if contents(&path)?.is_some_and(|now| Some(now) != file.seen) {
            return Err(Error::Conflict { path });
        }
        let text = self.write_data(&path, &mut data)?.tables.to_string();
        self.cancel.check()?;
        write_atomically(&path, text.as_bytes())?;
        data.progress.finish();
        file.seen = Some(text.into_bytes());
        data.remove_unused();
        drop(lock);
        Ok(())
    }

    fn write_data(&self, path: &Path, data: &mut Data) -> Result<Text, Error> {
        let (document, mut text) = (&self.document, self.document.text.clone());
        let material = self
            .surfaces
            .first()
            .map_or(&document.sources.material, Surface::material);
        settings::write(&mut text, document, material, self.camera)?;
        // An earlier save's files may be gone by now, so they are always written anew.
        let own = text
            .origin
            .as_deref()
            .map(|origin| format!("{}/", Data::of(origin).name));
        let is_source = |item: Option<&Item>| {
            item.is_some_and(|item| {
                own.as_ref()
                    .is_some_and(|own| !item.to_string().contains(own))
                    || item
                        .as_str()
                        .is_some_and(|path| Path::new(path).is_absolute())
            })
        };
        let mut writer = Writer {
            data,
            is_source: &is_source,
            edits: Vec::new(),
        };

        if let Some(terrain) = self.surfaces.first().and_then(Surface::as_terrain) {
            let old = document.sources.terrain.as_ref();
            writer.terrain(
                &mut text.tables,
                terrain,
                old,
                document.height_range(terrain),
            )?;
            roads::write(
                &mut text,
                terrain.roads(),
                material,
                old.map_or(&[], Terrain::roads),
            );
        }
        writer.masks(&mut text.tables, material, &document.sources.material)?;
        text.edit_list("mesh", |tables| {
            tables.resize(document.sources.meshes.len(), Table::new())
        });
        let meshes = self
            .surfaces
            .iter()
            .filter_map(Surface::as_mesh)
            .zip(&document.sources.meshes);
        for (index, (table, (surface, mesh))) in
            list(&mut text.tables, "mesh").zip(meshes).enumerate()
        {
            writer.mesh(table, index, surface, mesh)?;
            writer.mesh_masks(table, index, surface.material(), material)?;
        }
        let field = table(&mut text.tables, "field");
        field.retain(|key, _| key != "file" && key != "played");
        if let Some(tracks) = &self.tracks {
            writer.edits.push(Edit::Single(
                "field",
                "file",
                writer.data.store("tracks", "tracks", tracks)?.into(),
            ));
            if document.sources.script != Default::default() {
                writer
                    .edits
                    .push(Edit::Single("field", "played", true.into()));
            }
        }

        let from = text
            .origin
            .as_deref()
            .and_then(Path::parent)
            .unwrap_or(Path::new("."));
        paths::rebase(&mut text.tables, from, path.parent().unwrap_or(path))?;
        for edit in writer.edits {
            match edit {
                Edit::Single(name, key, value) => set(table(&mut text.tables, name), key, value),
                Edit::Listed(name, index, key, value) => list(&mut text.tables, name)
                    .nth(index)
                    .into_iter()
                    .for_each(|table| set(table, key, value.clone())),
            }
        }
        Ok(text)
    }
}

/// A key that names new files, and so is set after the others have been made relative.
enum Edit {
    Single(&'static str, &'static str, toml_edit::Value),
    Listed(&'static str, usize, &'static str, toml_edit::Value),
}

struct Writer<'a> {
    data: &'a mut Data,
    /// Whether a key names files that were imported.
    is_source: &'a dyn Fn(Option<&Item>) -> bool,
    edits: Vec<Edit>,
}

impl Writer<'_> {
    fn terrain(
        &mut self,
        root: &mut Table,
        terrain: &Terrain,
        old: Option<&Terrain>,
        height_range: [f64; 2],
    ) -> Result<(), Error> {
        let (field, own) = (terrain.sculpted(), table(root, "terrain"));
        let is_level = field.heights() == &Grid::uniform(0.0);
        if !(old.is_some_and(|old| old.sculpted() == field)
            && (self.is_source)(own.get("heightmap")))
        {
            own.retain(|key, _| key == "size" || key == "holes");
            own.set_implicit(false);
            set(own, "size", numbers(field.size().to_array()));
            if !is_level {
                let name = self.data.encoded("heights", "exr", |sink| {
                    encode_exr(
                        sink,
                        field.heights().size(),
                        "Y",
                        field.heights().samples().into_owned(),
                    )
                })?;
                self.edits
                    .push(Edit::Single("terrain", "heightmap", name.into()));
                // The file is in metres. With both ranges, a user's change to the heights means what it says.
                let [low, high] = height_range;
                for key in ["height_range", "value_range"] {
                    let range = numbers([low, if low < high { high } else { low + 1.0 }]);
                    self.edits.push(Edit::Single("terrain", key, range.into()));
                }
            }
        }
        if !(old.is_some_and(|old| old.holes() == terrain.holes())
            && (self.is_source)(own.get("holes")))
        {
            own.remove("holes");
            if let Some(mask) = terrain.holes() {
                let name = self.data.picture("holes", mask, ExtendedColorType::L8)?;
                self.edits
                    .push(Edit::Single("terrain", "holes", name.into()));
            }
        }
        let blend = table(root, "blend");
        if !(old.is_some_and(|old| old.painted() == terrain.painted())
            && (self.is_source)(blend.get("maps")))
            || old.is_some_and(|old| old.material().layers.len() != terrain.material().layers.len())
        {
            blend.remove("maps");
            let maps = self.blend_maps(terrain.painted())?;
            self.edits
                .extend(maps.map(|maps| Edit::Single("blend", "maps", maps)));
        }
        Ok(())
    }

    /// Those of the layers, the overlays and the scatter. The text's own gave those of `old`.
    fn masks(
        &mut self,
        root: &mut Table,
        material: &Material,
        old: &Material,
    ) -> Result<(), Error> {
        fn masks(material: &Material) -> [(&'static str, Vec<Option<&Grid<u8>>>); 3] {
            let layers = material
                .layers
                .iter()
                .map(|it| it.rule.as_ref()?.mask.as_ref());
            [
                ("layer", layers.collect()),
                (
                    "overlay",
                    material
                        .overlays
                        .iter()
                        .map(|it| it.mask.as_ref())
                        .collect(),
                ),
                (
                    "scatter",
                    material.scatter.iter().map(|it| it.mask.as_ref()).collect(),
                ),
            ]
        }
        if (material.overlays.iter().flat_map(|it| &it.layer.rule)).any(|rule| rule.mask.is_some())
        {
            let cause =
                "an overlay's rule has a mask, which a scene cannot hold: give it to the overlay";
            return Err(Error::file(Path::new("scene"), cause));
        }
        for ((name, new), (_, old)) in masks(material).into_iter().zip(masks(old)) {
            for (index, (table, mask)) in list(root, name).zip(new).enumerate() {
                if mask.is_some() && old.contains(&mask) && (self.is_source)(table.get("mask")) {
                    continue;
                }
                table.remove("mask");
                if let Some(mask) = mask {
                    let file = self.data.picture("mask", mask, ExtendedColorType::L8)?;
                    self.edits
                        .push(Edit::Listed(name, index, "mask", file.into()));
                }
            }
        }
        Ok(())
    }

    /// A mesh names its masks if they are not the overlays' own.
    fn mesh_masks(
        &mut self,
        table: &mut Table,
        index: usize,
        own: &Material,
        shared: &Material,
    ) -> Result<(), Error> {
        table.remove("masks");
        if (own.overlays.iter().zip(&shared.overlays)).all(|(own, shared)| own.mask == shared.mask)
        {
            return Ok(());
        }
        let mut entries = Array::new();
        for (overlay, mask) in own
            .overlays
            .iter()
            .enumerate()
            .filter_map(|(i, it)| Some((i, it.mask.as_ref()?)))
        {
            let mut entry = Table::new();
            settings::set_layer(
                &mut entry,
                "overlay",
                overlay,
                shared.overlays.iter().map(|it| &it.layer),
            );
            set(
                &mut entry,
                "file",
                self.data.picture("mask", mask, ExtendedColorType::L8)?,
            );
            entries.push(entry.into_inline_table());
        }
        self.edits
            .push(Edit::Listed("mesh", index, "masks", entries.into()));
        Ok(())
    }

    fn blend_maps(&mut self, maps: &[Grid<[u8; 4]>]) -> Result<Option<toml_edit::Value>, Error> {
        let mut names = Array::new();
        for map in maps {
            let mut entry = InlineTable::from_iter([(
                "file",
                self.data.picture("blend", map, ExtendedColorType::Rgba8)?,
            )]);
            entry.insert("alpha", true.into());
            names.push(entry);
        }
        Ok((!names.is_empty()).then(|| names.into()))
    }

    fn mesh(
        &mut self,
        table: &mut Table,
        index: usize,
        surface: &MeshSurface,
        mesh: &SceneMesh,
    ) -> Result<(), Error> {
        if table.is_empty() {
            let (y, x, z) = mesh.rotation.to_euler(EulerRot::YXZ);
            set(table, "position", numbers(mesh.position.to_array()));
            set(
                table,
                "rotation",
                numbers([x, y, z].map(|angle| number(angle.to_degrees()))),
            );
            set(table, "scale", numbers(mesh.scale.to_array().map(number)));
        }
        if !(mesh.has_weights_of(surface) && (self.is_source)(table.get("file"))) {
            table.retain(|key, _| key != "file" && key != "color_set");
            let name = self.data.encoded("mesh", "glb", |sink| {
                crate::glb::write_painted(sink, &mesh.geometry, surface.weights())
            })?;
            self.edits
                .push(Edit::Listed("mesh", index, "file", name.into()));
        }
        let surface = Surface::from(surface.clone());
        if !(surface.blend_maps() == mesh.blend_maps && (self.is_source)(table.get("blend_maps"))) {
            table.remove("blend_maps");
            let maps = self.blend_maps(surface.blend_maps())?;
            self.edits
                .extend(maps.map(|maps| Edit::Listed("mesh", index, "blend_maps", maps)));
        }
        Ok(())
    }
}

const LOCK: &str = ".lock";

/// The folder of a scene's own files.
struct Data {
    folder: PathBuf,
    name: String,
    used: Vec<String>,
    progress: Progress,
    cancel: Cancel,
}

impl Data {
    fn of(scene: &Path) -> Self {
        let name = format!(
            "{}.data",
            scene.file_stem().unwrap_or_default().to_string_lossy()
        );
        Self {
            folder: scene.with_file_name(&name),
            name,
            used: Vec::new(),
            progress: Progress::default(),
            cancel: Cancel::default(),
        }
    }

    /// Returns the path from the scene.
    fn store(&mut self, what: &str, extension: &str, bytes: &[u8]) -> Result<String, Error> {
        let name = format!(
            "{what}-{:016x}.{extension}",
            twox_hash::XxHash3_64::oneshot(bytes)
        );
        self.cancel.check()?;
        self.progress.advance(1);
        let path = self.folder.join(&name);
        if contents(&path)?.as_deref() != Some(bytes) {
            write_atomically(&path, bytes)?;
        }
        self.used.push(name.clone());
        Ok(format!("{}/{name}", self.name))
    }

    fn encoded(
        &mut self,
        what: &str,
        extension: &str,
        encode: impl FnOnce(&mut Cursor<Vec<u8>>) -> Result<(), Cause>,
    ) -> Result<String, Error> {
        let mut sink = Cursor::default();
        encode(&mut sink).in_file(&self.folder)?;
        self.store(what, extension, sink.get_ref())
    }

    fn picture<T: bytemuck::Pod>(
        &mut self,
        what: &str,
        map: &Grid<T>,
        color: ExtendedColorType,
    ) -> Result<String, Error> {
        self.encoded(what, "png", |sink| {
            encode_png(
                sink,
                map.size(),
                color,
                bytemuck::cast_slice(&map.samples()),
            )
        })
    }

    /// Only files that are named as [`store`](Self::store) names them. What stays is harmless.
    fn remove_unused(&self) {
        let is_ours = |name: &str| {
            let hash = name
                .split_once('-')
                .and_then(|(_, rest)| rest.split_once('.'))
                .map(|(hash, _)| hash);
            hash.is_some_and(|hash| {
                hash.len() == 16 && hash.bytes().all(|digit| digit.is_ascii_hexdigit())
            })
        };
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if (is_ours(&name) && !self.used.contains(&name))
                || (name == LOCK && self.used.is_empty())
            {
                _ = std::fs::remove_file(entry.path());
            }
        }
        remove_leftovers(&self.folder);
        _ = std::fs::remove_dir(&self.folder);
    }
}
