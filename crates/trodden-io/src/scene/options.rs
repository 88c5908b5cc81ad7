//! How to load a scene.

use std::sync::Arc;

use crate::progress::Callback;

/// How to load a scene.
#[derive(Clone, Default)]
pub struct LoadOptions {
    pub(super) skip_textures: bool,
    pub(super) stand_ins: bool,
    pub(super) progress: Option<Callback>,
}

impl LoadOptions {
    pub(crate) fn progress(&self) -> Option<Callback> {
        self.progress.clone()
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

    /// Calls `report` with the bytes read so far and the bytes in all, from any thread.
    pub fn with_progress(mut self, report: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(report));
        self
    }
}
