//! Where a scene's files come from: the disk, or a game's packed or downloaded assets.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read, Seek};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// Files that are not on disk, for [`LoadOptions::with_source`](crate::LoadOptions::with_source).
///
/// A path is the scene's folder joined with what the scene names, with `.` and `..` worked out.
/// The same one may be asked for several times, from any thread. A map of paths to bytes is a source:
///
/// ```
/// use std::{collections::BTreeMap, path::PathBuf, sync::Arc};
/// use trodden_io::{LoadOptions, Scene};
///
/// let files: BTreeMap<PathBuf, Arc<[u8]>> = BTreeMap::from([
///     ("level/scene.toml".into(), b"terrain.heightmap = '../hill.r8'".as_slice().into()),
///     ("hill.r8".into(), [0; 33 * 33].into()),
/// ]);
/// let scene = Scene::load_with("level/scene.toml", &LoadOptions::default().with_source(files))?;
/// assert!(scene.terrain.is_some());
/// # Ok::<(), trodden_io::Error>(())
/// ```
pub trait Source: Send + Sync + 'static {
    /// A file's bytes. Where there is no file, a folder included, the error's kind is `NotFound`.
    fn read(&self, path: &Path) -> io::Result<Arc<[u8]>>;

    /// The paths of the files and folders in a folder, and none where there is no folder. A source
    /// that cannot list leaves this out, and its scenes name each map of a texture set.
    fn list(&self, _folder: &Path) -> Vec<PathBuf> {
        Vec::new()
    }
}

impl Source for BTreeMap<PathBuf, Arc<[u8]>> {
    fn read(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        self.get(path).cloned().ok_or(ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let within = self.keys().flat_map(|path| path.strip_prefix(folder));
        let names: BTreeSet<_> = within.flat_map(|rest| rest.iter().next()).collect();
        names.into_iter().map(|name| folder.join(name)).collect()
    }
}

/// What every reader reads through.
#[derive(Clone, Default)]
pub(crate) enum FileSystem {
    #[default]
    Disk,
    Other(Arc<dyn Source>),
}

/// An open file.
pub(crate) trait Stream: Read + Seek + Send {}

impl<T: Read + Seek + Send> Stream for T {}

impl FileSystem {
    pub fn open(&self, path: &Path) -> io::Result<Box<dyn Stream>> {
        Ok(match self {
            Self::Disk => Box::new(File::open(path)?),
            Self::Other(source) => Box::new(Cursor::new(source.read(&normalized(path))?)),
        })
    }

    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self {
            Self::Disk => std::fs::read(path),
            Self::Other(source) => Ok(source.read(&normalized(path))?.to_vec()),
        }
    }

    /// A file's length in bytes.
    pub fn len(&self, path: &Path) -> io::Result<u64> {
        match self {
            Self::Disk => Ok(path.metadata()?.len()),
            Self::Other(source) => Ok(source.read(&normalized(path))?.len() as u64),
        }
    }

    pub fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        match self {
            Self::Disk => folder.read_dir()?.map(|entry| Ok(entry?.path())).collect(),
            Self::Other(source) => Some(source.list(&normalized(folder)))
                .filter(|paths| !paths.is_empty())
                .ok_or_else(not_there),
        }
    }

    /// A file that cannot be read counts, so that its reader reports why.
    pub fn is_file(&self, path: &Path) -> bool {
        match self {
            Self::Disk => path.is_file(),
            Self::Other(_) => {
                (self.len(path).err()).is_none_or(|e| e.kind() != ErrorKind::NotFound)
            }
        }
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        match self {
            Self::Disk => path.is_dir(),
            Self::Other(_) => self.list(path).is_ok(),
        }
    }

    /// Fails unless there is a file or a folder.
    pub fn find(&self, path: &Path) -> io::Result<()> {
        match self {
            Self::Disk => path.metadata().map(drop),
            Self::Other(_) if self.is_file(path) => Ok(()),
            Self::Other(_) => self.list(path).map(drop),
        }
    }

    /// The file that a `scene` in `folder` calls `text`.
    pub fn locate(&self, text: &str, scene: &Path, folder: &Path) -> PathBuf {
        match self {
            Self::Disk => crate::paths::locate(text, scene, folder),
            Self::Other(_) => normalized(&folder.join(text.replace('\\', "/"))),
        }
    }
}

fn not_there() -> io::Error {
    let cause = "there is no such file, and no folder that can be listed";
    io::Error::new(ErrorKind::NotFound, cause)
}

fn normalized(path: &Path) -> PathBuf {
    let mut parts = Vec::new();
    for part in path.components() {
        match (parts.last(), part) {
            (_, Component::CurDir) => {}
            (Some(Component::Normal(_)), Component::ParentDir) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.iter().collect()
}
