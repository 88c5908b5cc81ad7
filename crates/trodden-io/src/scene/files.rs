//! Decodes the files that a scene names, each once and all at the same time.
//!
//! A scene is read twice. The first reading checks every key and only lists the files, so a typing
//! error is found before any is decoded. The second reading gets their contents.

use std::any::Any;
use std::collections::{BTreeSet, HashMap};
use std::fmt::Debug;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::table::Value;
use crate::progress::{Callback, Progress};
use crate::reading::Reading;
use crate::source::FileSystem;
use crate::{Error, Note};

type Contents = Box<dyn Any + Send>;
type Job = Box<dyn FnOnce(&mut Reading) -> Result<Contents, Error> + Send>;

#[derive(Default)]
pub(super) struct Files {
    pub fs: FileSystem,
    /// Each job's place in the lists, by all that it depends on.
    indices: HashMap<String, usize>,
    jobs: Vec<Job>,
    results: Vec<Result<Contents, Error>>,
    bytes: u64,
    pub paths: BTreeSet<PathBuf>,
    pub notes: Vec<Note>,
}

impl Files {
    pub fn new(fs: FileSystem) -> Self {
        Self {
            fs,
            ..Self::default()
        }
    }

    /// What `read` makes of `request`, which takes the files at `paths`: nothing until
    /// [`decode`](Self::decode) has run. A failure is put on the line of `key`.
    pub fn get<R: Debug + Send + 'static, T: Clone + Send + 'static>(
        &mut self,
        key: Value,
        paths: &[&Path],
        request: R,
        read: fn(&R, &mut Reading) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let identity = format!("{} {request:?}", std::any::type_name::<T>());
        let Some(&index) = self.indices.get(&identity) else {
            self.indices.insert(identity, self.jobs.len());
            self.jobs.push(Box::new(move |reading| {
                Ok(Box::new(read(&request, reading)?))
            }));
            self.bytes += paths.iter().flat_map(|path| self.fs.len(path)).sum::<u64>();
            self.paths.extend(paths.iter().map(PathBuf::from));
            return Ok(None);
        };
        match self.results.get(index) {
            None => Ok(None),
            Some(Ok(contents)) => Ok(contents.downcast_ref().cloned()),
            Some(Err(error)) => Err(key.error(error)),
        }
    }

    /// Runs what the first reading asked for.
    pub fn decode(&mut self, callback: Option<Callback>) {
        let progress = Progress::new(callback, self.bytes);
        let run = |job: Job| {
            let mut reading = Reading::of(&self.fs, &progress);
            (job(&mut reading), reading.notes)
        };
        let finished: Vec<_> = std::mem::take(&mut self.jobs)
            .into_par_iter()
            .map(run)
            .collect();
        progress.finish();
        for (result, notes) in finished {
            self.results.push(result);
            self.notes.extend(notes);
        }
    }
}
