//! Saves that do not stall.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use trodden::Ground;
use trodden::internal::world::Background;
use trodden::sync::Snapshot;

use crate::Error;
use crate::error::InFile;
use crate::journal::Journal;

/// From a failure to the next try.
const PAUSE: Duration = Duration::from_secs(5);

/// What was to be written, and the journal with the bytes that were.
type Outcome = (Vec<Snapshot>, Result<(Journal, u64), Error>);

/// Saves the tracks of some grounds to one file again and again, on another thread. The first save is
/// whole, and each later one appends the sectors that have changed.
///
/// Whenever the program is killed, [`load_tracks`](crate::load_tracks) opens the last save that was
/// finished.
///
/// ```no_run
/// # fn play(ground: &mut trodden::Ground) -> Result<(), trodden_io::Error> {
/// let mut autosave = trodden_io::Autosave::new("world.tracks");
/// autosave.start(&mut [ground])?; // Now and then.
/// autosave.poll()?; // In each frame.
/// autosave.wait() // At the end.
/// # }
/// ```
pub struct Autosave {
    path: PathBuf,
    journal: Option<Journal>,
    writing: Option<Background<Outcome>>,
    /// The newest state that is not being written yet.
    next: Option<Vec<Snapshot>>,
    failed_at: Option<Instant>,
    written: u64,
}

impl Autosave {
    /// Its first save replaces that file.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            journal: None,
            writing: None,
            next: None,
            failed_at: None,
            written: 0,
        }
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Takes a [snapshot](Ground::snapshot) of each ground, and writes them once any earlier save is done.
    pub fn start(&mut self, grounds: &mut [&mut Ground]) -> Result<(), Error> {
        let snapshots = grounds.iter_mut().map(|ground| ground.snapshot());
        self.next = Some(snapshots.collect::<Result<_, _>>().in_file(&self.path)?);
        self.begin();
        Ok(())
    }

    /// Returns whether all is written, without waiting. A save that fails is reported once, kept, and
    /// tried again after five seconds.
    pub fn poll(&mut self) -> Result<bool, Error> {
        self.finish(false)?;
        if self.failed_at.is_none_or(|then| then.elapsed() > PAUSE) {
            self.begin();
        }
        Ok(self.writing.is_none() && self.next.is_none())
    }

    /// Waits until all is written.
    pub fn wait(&mut self) -> Result<(), Error> {
        // After a failure the next save is whole, so only its outcome counts.
        _ = self.finish(true);
        self.begin();
        self.finish(true)
    }

    /// The bytes that it has written so far.
    pub fn written(&self) -> u64 {
        self.written
    }

    fn begin(&mut self) {
        if let Some(snapshots) = self.next.take_if(|_| self.writing.is_none()) {
            let (path, last) = (self.path.clone(), self.journal.take());
            self.writing = Some(Background::start(move || {
                match Journal::write(&path, &snapshots, last) {
                    // Freeing them is for this thread too.
                    Ok(written) => (Vec::new(), Ok(written)),
                    Err(error) => (snapshots, Err(error)),
                }
            }));
        }
    }

    fn finish(&mut self, wait: bool) -> Result<(), Error> {
        match Background::finish(&mut self.writing, wait) {
            Some((_, Ok((journal, bytes)))) => {
                (self.journal, self.failed_at) = (Some(journal), None);
                self.written += bytes;
            }
            Some((snapshots, Err(error))) => {
                self.next.get_or_insert(snapshots);
                self.failed_at = Some(Instant::now());
                return Err(error);
            }
            None => {}
        }
        Ok(())
    }
}

impl std::fmt::Debug for Autosave {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Autosave({})", self.path.display())
    }
}
