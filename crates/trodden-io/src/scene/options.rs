//! How to load a scene.

use std::sync::Arc;

use crate::progress::Callback;
use crate::source::{FileSystem, Source};

/// How to load a scene.
#[derive(Clone, Default)]
pub struct LoadOptions {
    pub(super) skip_textures: bool,
    pub(super) stand_ins: bool,
    pub(super) progress: Option<Callback>,
    pub(super) fs: FileSystem,
}

impl LoadOptions {
    pub(crate) fn progress(&self) -> Option<Callback> {
        self.progress.clone()
    }

    /// What is edited is saved to the disk, so it must come from there.
    pub(crate) fn on_disk(&self) -> Self {
        Self {
            fs: FileSystem::Disk,
            ..self.clone()
        }
    }

    /// Decodes no texture, and gives each layer a built-in set instead. Heights, soils and tracks
    /// never depend on textures, so this suits whatever does not draw.
    pub fn without_textures(mut self) -> Self {
        self.skip_textures = true;
        self
    }

    /// Gives a layer whose textures are missing or unreadable a magenta and grey checker and a
    /// warning, in place of an error. Their paths are still among the scene's
    /// [`inputs`](crate::Scene::inputs), so that an editor can watch for them.
    pub fn with_stand_ins(mut self) -> Self {
        self.stand_ins = true;
        self
    }

    /// Reads a [`Scene`](crate::Scene) and all that it names from `source`, and nothing from the disk.
    /// A [`Document`](crate::Document) is always on disk.
    pub fn with_source(mut self, source: impl Source) -> Self {
        self.fs = FileSystem::Other(Arc::new(source));
        self
    }

    /// Calls `report` with the bytes read so far and the bytes in all, from any thread.
    pub fn with_progress(mut self, report: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(report));
        self
    }
}
