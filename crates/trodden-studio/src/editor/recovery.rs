//! Keeps a copy of unsaved work, to offer after a crash.

use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use trodden_io::SceneFile;

use super::studio::Editing;

/// The least time between two copies.
const INTERVAL: Duration = Duration::from_secs(10);

pub struct Recovery {
    /// Beside the scene, or for one without a file in the user's own folder.
    pub path: PathBuf,
    /// Whether a copy was there at the start, and the user has not said what becomes of it.
    pub is_offered: bool,
    /// The version of the history that the copy holds, and when it was made.
    kept: Option<(u64, Instant)>,
    writing: Option<JoinHandle<Result<(), trodden_io::Error>>>,
}

impl Recovery {
    pub fn new(file: Option<&SceneFile>) -> Self {
        let untitled = || {
            std::env::home_dir()
                .unwrap_or_else(std::env::temp_dir)
                .join(".trodden/untitled.toml")
        };
        let path = file
            .map_or_else(untitled, |file| file.path().to_owned())
            .with_extension("unsaved.toml");
        Self {
            is_offered: path.exists(),
            path,
            kept: None,
            writing: None,
        }
    }

    /// Makes the copy that was offered its own, to replace or to discard.
    pub fn take_over(&mut self) {
        (self.is_offered, self.kept) = (false, Some((u64::MAX, Instant::now())));
    }

    /// Removes its own copy. One that cannot be removed is only offered again.
    pub fn discard(&mut self) {
        self.writing.take().map(JoinHandle::join);
        if self.kept.take().is_some() {
            _ = SceneFile::at(&self.path).and_then(SceneFile::remove);
        }
    }
}

pub fn keep_safe(mut editing: Editing) {
    let studio = &mut *editing.studio;
    if let Some(Ok(written)) = studio
        .recovery
        .writing
        .take_if(|writing| writing.is_finished())
        .map(JoinHandle::join)
    {
        studio.notices.check(
            written.map_err(|error| format!("no copy of the unsaved work could be kept: {error}")),
        );
    }
    let (version, recovery) = (studio.history.version(), &studio.recovery);
    if !studio.is_unsaved() {
        return studio.recovery.discard();
    }
    let is_due = recovery
        .kept
        .is_none_or(|(kept, when)| kept != version && when.elapsed() > INTERVAL);
    if is_due && !studio.is_changed && !recovery.is_offered && recovery.writing.is_none() {
        let (snapshot, studio) = (editing.snapshot(), &mut *editing.studio);
        let path = studio.recovery.path.clone();
        studio.recovery.kept = Some((version, Instant::now()));
        studio.recovery.writing = studio
            .notices
            .check(snapshot)
            .map(|snapshot| std::thread::spawn(move || snapshot.save(&mut SceneFile::at(path)?)));
    }
}
