//! From a scene to the grounds that it describes.

use std::path::Path;
use std::sync::Arc;

use glam::DAffine3;
use trodden::{Ground, MeshSurface, Playback, Script, Surface};

use super::{Scene, SceneMesh};
use crate::error::InFile;
use crate::source::FileSystem;
use crate::{Error, PageFile, tracks};

/// Where the bytes of a scene's `tracks_file` are.
#[derive(Clone, Debug)]
pub(super) enum SavedTracks {
    /// A game may save there after the scene has loaded.
    OnDisk,
    /// What a [`Source`](crate::Source) had when the scene loaded.
    Read(Option<Arc<[u8]>>),
}

impl SavedTracks {
    pub fn new(path: Option<&Path>, fs: &FileSystem) -> Result<Self, Error> {
        let FileSystem::Other(source) = fs else {
            return Ok(Self::OnDisk);
        };
        let path = path.filter(|path| fs.is_file(path));
        let bytes = path.map(|path| source.read(path).in_file(path));
        bytes.transpose().map(Self::Read)
    }

    fn exist(&self, path: &Path) -> bool {
        match self {
            Self::OnDisk => path.exists(),
            Self::Read(bytes) => bytes.is_some(),
        }
    }

    fn load(&self, path: &Path, grounds: &mut [&mut Ground]) -> Result<(), Error> {
        match self {
            Self::Read(Some(bytes)) => {
                tracks::load_anyway(bytes, grounds).map_err(|cause| Error::file(path, cause))
            }
            _ => tracks::load_tracks_anyway(path, grounds),
        }
    }
}

impl Scene {
    /// The terrain if there is one, and then each mesh: in their places, under the scene's weather,
    /// and with its saved tracks if their file exists. Those are kept even if the ground has been
    /// edited since. The script has not been played.
    pub fn grounds(&self) -> Result<Vec<Ground>, Error> {
        let names = self.terrain.iter().map(|_| Path::new("scene"));
        let names = names.chain(self.meshes.iter().map(|mesh| &*mesh.file));
        let mut grounds: Vec<_> = (self.bare_grounds().zip(names))
            .map(|(ground, name)| ground.in_file(name))
            .collect::<Result<_, _>>()?;
        if let Some(path) = self.saved_tracks() {
            self.saved.load(path, &mut Vec::from_iter(&mut grounds))?;
        }
        for ground in &mut grounds {
            ground
                .set_weather(self.weather)
                .in_file(Path::new("scene"))?;
        }
        Ok(grounds)
    }

    /// The script from its start, or an empty one if the saved tracks hold its marks already.
    pub fn playback(&self) -> Result<Playback, Error> {
        let is_saved = self.is_script_played && self.saved_tracks().is_some();
        let script = if is_saved {
            &Script::default()
        } else {
            &self.script
        };
        Ok(Playback::new(script, self.field.tick_rate)?)
    }

    fn saved_tracks(&self) -> Option<&Path> {
        self.tracks_file
            .as_deref()
            .filter(|path| self.saved.exist(path))
    }

    /// As [`grounds`](Self::grounds), without tracks or weather.
    pub(super) fn bare_grounds(&self) -> impl Iterator<Item = Result<Ground, trodden::Error>> {
        let terrain = self.terrain.iter().cloned();
        (terrain.map(|terrain| self.ground(terrain.into())))
            .chain(self.meshes.iter().map(|mesh| self.mesh_ground(mesh)))
    }

    fn ground(&self, surface: Surface) -> Result<Ground, trodden::Error> {
        let pages = self.page_folder.as_ref().map(PageFile::in_folder);
        Ok(Ground::new(surface, self.field)?.with_page_file(pages.unwrap_or_default()))
    }

    fn mesh_ground(&self, mesh: &SceneMesh) -> Result<Ground, trodden::Error> {
        self.placed(mesh.surface(self.material.clone(), self.field.rule)?, mesh)
    }

    pub(crate) fn placed(
        &self,
        surface: MeshSurface,
        mesh: &SceneMesh,
    ) -> Result<Ground, trodden::Error> {
        let pose = pose_of(&surface, mesh);
        let mut ground = self.ground(surface.into())?;
        ground.set_pose(pose).map(|()| ground)
    }
}

pub(crate) fn pose_of(surface: &MeshSurface, mesh: &SceneMesh) -> DAffine3 {
    DAffine3::from_rotation_translation(surface.rotation().as_dquat(), mesh.position)
}
