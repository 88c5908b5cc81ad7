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
    /// A scene was not saved, since its file has changed since it was opened or last saved.
    #[error("{}: something else has changed it since it was opened here", path.display())]
    #[non_exhaustive]
    Conflict {
        /// The scene file.
        path: PathBuf,
    },
    /// A save or an export was cancelled, and has replaced nothing.
    #[error("it was cancelled")]
    Cancelled,
    /// An argument is outside what it may be.
    #[error(transparent)]
    Invalid(#[from] trodden::Error),
}

impl Error {
    /// For a fault in a text that no user has seen.
    pub(crate) fn without_line(self) -> Self {
        match self {
            Self::Scene { path, cause, .. } => Self::File { path, cause },
            other => other,
        }
    }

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
