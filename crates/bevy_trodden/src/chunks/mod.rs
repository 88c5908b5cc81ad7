//! A world that is a grid of terrains, which come and go around its players.

mod folder;
mod slot;
mod streaming;

use std::path::PathBuf;
use std::sync::Arc;

use bevy::math::DVec2;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use tempfile::TempDir;
use trodden::internal::reader::invalid;
use trodden::{Builtin, FieldSettings, Heightfield, Material, Terrain, Weather};

use self::folder::Folder;
use self::slot::Slot;
pub(crate) use self::streaming::{load, save_removed, unload};

/// The most chunks from a player to the farthest that loads.
const MOST_RADIUS: f64 = 32.0;
/// Mebibytes for each chunk's tracks.
const BUDGET: f64 = 64.0;

type Source = Arc<dyn Fn(IVec2) -> Result<Option<Terrain>> + Send + Sync>;

/// A world of square terrains side by side, which load and unload around each [`ChunkLoader`] and camera.
///
/// Each becomes a child with a [`Ground`](crate::Ground) and a [`Chunk`]. Making it, and reading and writing
/// its tracks, happens on other threads. Its tracks and edits outlive its entity, and have had the world's
/// weather when it returns.
///
/// ```
/// # use bevy::{math::DVec2, prelude::*};
/// # use bevy_trodden::prelude::*;
/// fn spawn(mut commands: Commands) -> Result {
///     let snow = GroundMaterial::new([Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.2)]);
///     let level = Terrain::new(Heightfield::level(DVec2::splat(128.0))?, snow)?;
///     commands.spawn(Chunks::new(128.0, move |_| Ok(Some(level.clone())))?.with_folder("tracks"));
///     Ok(())
/// }
/// ```
#[derive(Component)]
#[require(Transform, Visibility)]
pub struct Chunks {
    size: f64,
    radius: f64,
    source: Source,
    /// A ground without tracks that ticks all the time. Chunks catch up with it.
    clock: trodden::Ground,
    /// What the game has set, and whether the loaded chunks are yet to be told.
    weather: Option<(Weather, bool)>,
    folder: Folder,
    slots: HashMap<IVec2, Slot>,
    is_complete: bool,
}

/// A terrain of [`Chunks`]: its column and row. Its middle lies at that times their size.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Deref)]
pub struct Chunk(IVec2);

/// Has [`Chunks`] load around its entity, as they do around each 3D camera.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Transform)]
pub struct ChunkLoader;

impl Chunks {
    /// Chunks of `size` metres. `source` makes the terrain in a column and row, or None where the world
    /// has ended, and always the same. Tracks last until the program ends.
    ///
    /// Prints match across a seam to the millimetre if the size is a multiple of 320 cells, as 64 m is.
    pub fn new(
        size: f64,
        source: impl Fn(IVec2) -> Result<Option<Terrain>> + Send + Sync + 'static,
    ) -> Result<Self> {
        if cfg!(target_arch = "wasm32") {
            return Err("chunks keep their tracks in files, and a browser has none".into());
        }
        Heightfield::level(DVec2::splat(size))?;
        Ok(Self {
            size,
            radius: size,
            source: Arc::new(source),
            clock: clock(FieldSettings::default().with_memory_budget_mb(BUDGET))?,
            weather: None,
            folder: Folder::Temporary(TempDir::with_prefix("trodden-chunks-")?),
            slots: HashMap::default(),
            is_complete: false,
        })
    }

    /// Keeps the tracks in a folder from one run to the next, with a file for each chunk that has any.
    /// Those that are loaded are saved every 30 seconds, when this is despawned, and when the app exits.
    pub fn with_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Folder::Lasting(folder.into(), None);
        self
    }

    /// Sets the metres from a player within which chunks load: up to 32 times their size, and by
    /// default once that.
    pub fn with_radius(self, radius: f64) -> Result<Self> {
        let most = MOST_RADIUS * self.size;
        match (0.0..=most).contains(&radius) {
            true => Ok(Self { radius, ..self }),
            false => Err(invalid("the radius", radius, format!("0 to {most}")).into()),
        }
    }

    /// Sets each chunk's settings. By default they are a [`Ground`](crate::Ground)'s, with a budget of 64 MiB.
    pub fn with_settings(self, settings: FieldSettings) -> Result<Self> {
        let clock = clock(settings)?;
        Ok(Self { clock, ..self })
    }

    /// Changes the weather of all the world, loaded or not.
    pub fn set_weather(&mut self, weather: Weather) -> Result<(), trodden::Error> {
        self.clock.set_weather(weather)?;
        self.weather = Some((weather, true));
        Ok(())
    }

    /// The entity of the chunk in a column and row, while that is loaded.
    pub fn get(&self, chunk: IVec2) -> Option<Entity> {
        self.slots.get(&chunk)?.entity
    }

    /// Whether there is a player, and all chunks within the radius have loaded.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }
}

fn clock(settings: FieldSettings) -> Result<trodden::Ground, trodden::Error> {
    let terrain = Terrain::new(
        Heightfield::level(DVec2::ONE)?,
        Material::new([Builtin::Rock]),
    )?;
    trodden::Ground::new(terrain, settings)
}

impl std::fmt::Debug for Chunks {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Chunks({} of {} m)", self.slots.len(), self.size)
    }
}
