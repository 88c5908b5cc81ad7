//! One chunk, from when it is wanted until its tracks are on the disk again.

use std::path::{Path, PathBuf};

use bevy::math::DVec2;
use bevy::prelude::*;
use trodden::internal::reader::invalid;
use trodden::internal::world::Background;
use trodden::{FieldSettings, Ground, Surface, Terrain};
use trodden_io::{Autosave, PageFile, load_tracks};

pub(super) struct Slot {
    pub loading: Option<Background<Result<Option<Ground>>>>,
    pub entity: Option<Entity>,
    /// Whether it has been unloaded.
    pub has_left: bool,
    pub file: Autosave,
    /// Its ground's revision and surface when that was last loaded or saved.
    saved: Option<(u64, Surface)>,
}

impl Slot {
    /// Starts making its ground, with the tracks in that file.
    pub fn new(
        terrain: impl FnOnce() -> Result<Option<Terrain>> + Send + 'static,
        size: f64,
        settings: FieldSettings,
        path: PathBuf,
    ) -> Self {
        Self {
            file: Autosave::new(&path),
            loading: Some(Background::start(move || {
                (terrain()?.map(|terrain| make(terrain, size, settings, &path))).transpose()
            })),
            entity: None,
            has_left: false,
            saved: None,
        }
    }

    /// Notes the ground as it is on the disk, and returns whether that differs from the last note.
    pub fn note(&mut self, ground: &mut Ground) -> bool {
        ground.synchronize();
        let now = Some((ground.revision(), ground.surface().clone()));
        std::mem::replace(&mut self.saved, now) != self.saved
    }
}

fn make(terrain: Terrain, size: f64, settings: FieldSettings, path: &Path) -> Result<Ground> {
    let found = terrain.heightfield().size();
    if found != DVec2::splat(size) {
        return Err(invalid("its size", found, format!("{size} both ways")).into());
    }
    let mut ground = Ground::new(terrain, settings)?.with_page_file(PageFile::default());
    if path.try_exists()? {
        load_tracks(path, &mut [&mut ground])?;
    }
    Ok(ground)
}
