use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file is missing, damaged or beyond a limit, or could not be written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A scene is wrong, or names a file that is.
    #[error("{}:{line}: {cause}", path.display())]
    #[non_exhaustive]
    Scene {
        /// The scene file.
        path: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong, and what was expected.
        cause: String,
    },
    /// An argument is outside what it may be.
    #[error(transparent)]
    Invalid(#[from] trodden::Error),
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::File {
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }
}

/// What went wrong, where the caller knows which file it was.
pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Names the file that a failure concerns.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T, Error>;
}

impl<T, E: Display> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| Error::file(path, cause))
    }
}
