//! What every reader shares: notes of what it assumed, and progress.

use std::fmt;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::error::Cause;
use crate::progress::Progress;
use crate::source::{FileSystem, Stream};

/// Something that was assumed about a file, or that looks wrong with it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// The file or folder.
    pub path: PathBuf,
    /// What was assumed, and which scene key overrides it.
    pub message: String,
    /// Whether the result is likely not what the user wants, so that this should be shown unasked.
    pub is_warning: bool,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.message)
    }
}

/// One reader's notes, where it reads from, and the progress that it adds to.
pub(crate) struct Reading<'a> {
    pub progress: &'a Progress,
    pub fs: &'a FileSystem,
    pub notes: Vec<Note>,
}

impl<'a> Reading<'a> {
    /// From the disk.
    pub fn new(progress: &'a Progress) -> Self {
        Self::of(&FileSystem::Disk, progress)
    }

    pub fn of(fs: &'a FileSystem, progress: &'a Progress) -> Self {
        Self {
            progress,
            fs,
            notes: Vec::new(),
        }
    }

    pub fn open(&self, path: &Path) -> io::Result<Input<'a>> {
        let file = Counted(self.fs.open(path)?, self.progress);
        Ok(BufReader::with_capacity(1 << 16, file))
    }

    /// A file of UTF-8, or of UTF-16 with its byte order mark.
    pub fn text(&self, path: &Path) -> Result<String, Cause> {
        const MAX_BYTES: u64 = 4_000_000_000;
        if self.fs.len(path)? > MAX_BYTES {
            return Err("it is outside the limit of 4 GB for text".into());
        }
        let bytes = self.fs.read(path)?;
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    pub fn note(&mut self, path: &Path, message: impl Into<String>) {
        self.push(path, message.into(), false);
    }

    pub fn warn(&mut self, path: &Path, message: impl Into<String>) {
        self.push(path, message.into(), true);
    }

    fn push(&mut self, path: &Path, message: String, is_warning: bool) {
        self.notes.push(Note {
            path: path.to_owned(),
            message,
            is_warning,
        });
    }
}

/// A file whose bytes count as progress when they are read.
pub(crate) struct Counted<'a>(Box<dyn Stream>, &'a Progress);

/// What decoders read from.
pub(crate) type Input<'a> = BufReader<Counted<'a>>;

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // One read of a whole file would show no progress.
        let most = buffer.len().min(1 << 22);
        let count = self.0.read(&mut buffer[..most])?;
        self.1.advance(count as u64);
        Ok(count)
    }
}

impl Seek for Counted<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

/// A file's extension in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    (path.extension().unwrap_or_default().to_string_lossy()).to_lowercase()
}

/// A file's name without its folder.
pub(crate) fn file_name(path: &Path) -> String {
    (path.file_name().unwrap_or_default().to_string_lossy()).into_owned()
}
