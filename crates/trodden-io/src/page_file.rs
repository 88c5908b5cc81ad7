//! The file that tiles are paged to.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

const VARIABLE: &str = "TRODDEN_PAGE_DIR";

trait Storage: Read + Write + Seek {}

impl<T: Read + Write + Seek> Storage for T {}

/// A file for [`Ground::with_page_file`](trodden::Ground::with_page_file). It is made when it is
/// first needed, and the system removes it when the program ends, however that happens.
///
/// By default it lies in the folder that the environment variable `TRODDEN_PAGE_DIR` names, or
/// else in `trodden` in the user's cache folder. Errors name the folder.
///
/// A browser has no files, so there it is memory.
#[derive(Debug, Default)]
pub struct PageFile {
    named: Option<PathBuf>,
    /// With its folder.
    open: Option<(File, PathBuf)>,
    in_browser: Cursor<Vec<u8>>,
}

impl PageFile {
    /// One in `folder`, which is made if need be.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self {
            named: Some(folder.into()),
            ..Self::default()
        }
    }

    fn create(&self) -> io::Result<(File, PathBuf)> {
        let variable = std::env::var_os(VARIABLE).filter(|folder| !folder.is_empty());
        if let Some(folder) = self.named.clone().or(variable.map(PathBuf::from)) {
            return create_in(folder);
        }
        // A server's user may have no home. The temporary folder comes last, since it is memory
        // on many Linux systems.
        let user = etcetera::choose_base_strategy().ok();
        let cache = user.map(|folders| folders.cache_dir().join("trodden"));
        let shared = Some(PathBuf::from("/var/tmp")).filter(|path| cfg!(unix) && path.is_dir());
        let mut causes = Vec::new();
        for folder in [cache, shared, Some(std::env::temp_dir())]
            .into_iter()
            .flatten()
        {
            match create_in(folder) {
                Ok(open) => return Ok(open),
                Err(error) => causes.push(error.to_string()),
            }
        }
        let causes = causes.join("; ");
        Err(io::Error::other(format!(
            "{causes}; {VARIABLE} names another folder"
        )))
    }

    fn with<T>(&mut self, action: impl FnOnce(&mut dyn Storage) -> io::Result<T>) -> io::Result<T> {
        if cfg!(all(target_family = "wasm", target_os = "unknown")) {
            return action(&mut self.in_browser);
        }
        let (file, folder) = match &mut self.open {
            Some(open) => open,
            None => self.open.insert(self.create()?),
        };
        action(file).map_err(|error| naming(folder, error))
    }
}

fn create_in(folder: PathBuf) -> io::Result<(File, PathBuf)> {
    match std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)) {
        Ok(file) => Ok((file, folder)),
        Err(error) => Err(naming(&folder, error)),
    }
}

fn naming(folder: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", folder.display()))
}

impl Read for PageFile {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.with(|file| file.read(bytes))
    }
}

impl Write for PageFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with(|file| file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with(|file| file.flush())
    }
}

impl Seek for PageFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.with(|file| file.seek(to))
    }
}
