//! Saves a scene all or nothing.
//!
//! What has been edited goes into a folder beside the scene, under names that hold a hash of the
//! contents. Then the scene file is replaced in one step, and only then are the old files removed.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use toml_edit::{Item, Table};
use trodden::{Surface, Terrain};

use super::data::{Data, LOCK, contents};
use super::text::{Text, list, set, table};
use super::writer::{Edit, Writer};
use super::{Document, paths, roads, settings};
use crate::error::InFile;
use crate::paths::resolve;
use crate::progress::{Callback, Cancel, Progress};
use crate::{Camera, Error, write_atomically};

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
        let files = 2 + self.surfaces.iter().map(files).sum::<u64>();
        let mut data = Data::of(&path);
        (data.progress, data.cancel) = (
            Progress::new(self.progress.clone(), files),
            self.cancel.clone(),
        );
        std::fs::create_dir_all(&data.folder).in_file(&data.folder)?;
        let _lock = File::create(data.folder.join(LOCK))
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
