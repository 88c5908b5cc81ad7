//! The folder beside a scene, whose files are named by a hash of their contents.

use std::io::{Cursor, ErrorKind};
use std::path::{Path, PathBuf};

use image::ExtendedColorType;
use trodden::Grid;

use crate::error::{Cause, InFile};
use crate::output::{encode_png, remove_leftovers};
use crate::progress::{Cancel, Progress};
use crate::{Error, write_atomically};

pub(super) const LOCK: &str = ".lock";

/// The folder of a scene's own files.
pub(super) struct Data {
    pub folder: PathBuf,
    pub name: String,
    used: Vec<String>,
    pub progress: Progress,
    pub cancel: Cancel,
}

impl Data {
    pub fn of(scene: &Path) -> Self {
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
    pub fn store(&mut self, what: &str, extension: &str, bytes: &[u8]) -> Result<String, Error> {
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

    pub fn encoded(
        &mut self,
        what: &str,
        extension: &str,
        encode: impl FnOnce(&mut Cursor<Vec<u8>>) -> Result<(), Cause>,
    ) -> Result<String, Error> {
        let mut sink = Cursor::default();
        encode(&mut sink).in_file(&self.folder)?;
        self.store(what, extension, sink.get_ref())
    }

    pub fn picture<T: bytemuck::Pod>(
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
    pub fn remove_unused(&self) {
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

/// None if there is no such file.
pub(super) fn contents(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).in_file(path),
    }
}
