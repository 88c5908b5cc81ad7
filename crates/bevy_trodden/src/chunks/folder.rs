//! Where a world's tracks lie while their chunks are not loaded.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::prelude::*;
use tempfile::TempDir;
use trodden_io::{Autosave, load_tracks};

use crate::autosave::{INTERVAL, finish};

pub(super) enum Folder {
    Temporary(TempDir),
    /// With the file of the world's clock once that has been loaded, and the real time of the last save.
    Lasting(PathBuf, Option<(Box<Autosave>, Duration)>),
}

impl Folder {
    pub fn file_of(&self, chunk: IVec2) -> PathBuf {
        let folder: &Path = match self {
            Self::Temporary(folder) => folder.path(),
            Self::Lasting(folder, _) => folder,
        };
        folder.join(format!("{}_{}.tracks", chunk.x, chunk.y))
    }

    /// Does that only once.
    pub fn load_clock(&mut self, clock: &mut trodden::Ground, now: Duration) -> Result {
        let Self::Lasting(folder, saved @ None) = self else {
            return Ok(());
        };
        let path = folder.join("clock.tracks");
        *saved = Some((Autosave::new(&path).into(), now));
        if path.try_exists()? {
            load_tracks(path, &mut [clock])?;
        }
        Ok(())
    }

    /// Returns whether a save of the world is due, after starting that of its clock. None is the last one.
    pub fn save_clock(&mut self, clock: &mut trodden::Ground, now: Option<Duration>) -> bool {
        let Self::Lasting(_, Some((file, then))) = self else {
            return false;
        };
        let (is_due, mut started) = (now.is_none_or(|now| now - *then >= INTERVAL), Ok(()));
        if is_due {
            (*then, started) = (now.unwrap_or(*then), file.start(&mut [clock]));
        }
        if let Err(error) = started.and(finish(file, now.is_none())) {
            error!("the world's clock is not saved: {error}");
        }
        is_due
    }
}
