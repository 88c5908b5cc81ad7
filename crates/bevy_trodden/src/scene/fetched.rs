//! What an asset source has answered so far, as a [`Source`] that never waits.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::asset::io::{AssetReaderError, ErasedAssetReader};
use bevy::tasks::futures_lite::StreamExt;
use trodden_io::Source;

#[derive(Clone, Default)]
pub(super) struct Fetched(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    entries: HashMap<PathBuf, Entry>,
    wanted: BTreeSet<PathBuf>,
}

enum Entry {
    File(Arc<[u8]>),
    /// Empty where there is nothing.
    Folder(Vec<PathBuf>),
    Unreadable(String),
}

impl Fetched {
    pub fn with_file(path: &Path, bytes: Vec<u8>) -> Self {
        let (files, file) = (Self::default(), Entry::File(bytes.into()));
        files.state().entries.insert(path.to_owned(), file);
        files
    }

    /// Fetches what has been asked for in vain, and returns whether there was any.
    pub async fn fetch_wanted(&self, reader: &dyn ErasedAssetReader) -> bool {
        let wanted = std::mem::take(&mut self.state().wanted);
        for path in &wanted {
            let entry = fetch(reader, path).await;
            self.state().entries.insert(path.clone(), entry);
        }
        !wanted.is_empty()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn want(&mut self, path: &Path) {
        if !self.entries.contains_key(path) {
            self.wanted.insert(path.to_owned());
        }
    }
}

impl Source for Fetched {
    fn read(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        let mut state = self.state();
        state.want(path);
        match state.entries.get(path) {
            // While another file is wanted this reading is in vain, and should decode nothing.
            Some(Entry::File(bytes)) if state.wanted.is_empty() => Ok(bytes.clone()),
            Some(Entry::File(_)) | None => Err(ErrorKind::WouldBlock.into()),
            Some(Entry::Folder(_)) => Err(ErrorKind::NotFound.into()),
            Some(Entry::Unreadable(cause)) => Err(io::Error::other(cause.clone())),
        }
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let mut state = self.state();
        state.want(folder);
        match state.entries.get(folder) {
            Some(Entry::Folder(paths)) => paths.clone(),
            _ => Vec::new(),
        }
    }
}

async fn fetch(reader: &dyn ErasedAssetReader, path: &Path) -> Entry {
    let mut bytes = Vec::new();
    let read = async { Ok(reader.read(path).await?.read_to_end(&mut bytes).await?) };
    match read.await {
        Ok(_) => Entry::File(bytes.into()),
        Err(AssetReaderError::NotFound(_)) => Entry::Folder(list(reader, path).await),
        Err(error) => match list(reader, path).await {
            paths if paths.is_empty() => Entry::Unreadable(error.to_string()),
            paths => Entry::Folder(paths),
        },
    }
}

async fn list(reader: &dyn ErasedAssetReader, folder: &Path) -> Vec<PathBuf> {
    // HTTP cannot list, and Bevy's reader for it logs an error when it is asked to.
    if cfg!(target_family = "wasm") {
        return Vec::new();
    }
    match reader.read_directory(folder).await {
        Ok(paths) => paths.collect().await,
        Err(_) => Vec::new(),
    }
}
