//! Saved tracks.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use trodden::Ground;
use trodden::internal::world::load_series;

use crate::error::{Cause, InFile};
use crate::{Error, journal, write_atomically};

/// Starts a file of several saves: their count, then each after its length. Its last byte is the
/// version.
const SEVERAL: &[u8; 8] = b"TRODSET1";

/// Saves the tracks of one ground, or of all of a scene's, so that the old file or the new one is
/// there whole whatever happens.
pub fn save_tracks(path: impl AsRef<Path>, grounds: &mut [&mut Ground]) -> Result<(), Error> {
    let path = path.as_ref();
    write_atomically(path, &tracks_to_bytes(grounds).in_file(path)?)
}

pub(crate) fn tracks_to_bytes(grounds: &mut [&mut Ground]) -> Result<Vec<u8>, trodden::Error> {
    let saves = grounds.iter_mut().map(|ground| ground.save());
    saves.collect::<Result<_, _>>().map(join)
}

/// One save as it is, or several as a set.
pub(crate) fn join(mut saves: Vec<Vec<u8>>) -> Vec<u8> {
    if saves.len() == 1 {
        return saves.remove(0);
    }
    let mut bytes = SEVERAL.to_vec();
    bytes.extend((saves.len() as u64).to_le_bytes());
    for save in saves {
        bytes.extend((save.len() as u64).to_le_bytes());
        bytes.extend(save);
    }
    bytes
}

/// Loads what [`save_tracks`] or an [`Autosave`](crate::Autosave) wrote into
/// the same grounds, in the same order. After an error, all
/// have the tracks that they had.
pub fn load_tracks(path: impl AsRef<Path>, grounds: &mut [&mut Ground]) -> Result<(), Error> {
    let path = path.as_ref();
    let load = |grounds: &mut [&mut Ground]| -> Result<(), Cause> {
        let bytes = std::fs::read(path)?;
        let saves = split(&bytes)?;
        if saves.len() != grounds.len() {
            let (found, expected) = (saves.len(), grounds.len());
            return Err(
                format!("it holds the tracks of {found} surfaces, expected {expected}").into(),
            );
        }
        Ok(load_series(grounds, &saves, true)?)
    };
    load(grounds).map_err(|cause| Error::file(path, cause))
}

/// As [`load_tracks`], for a level that has changed since the save. Only the size of a cell must be the
/// same, and grounds that were added at the end keep what they have.
pub fn load_tracks_anyway(
    path: impl AsRef<Path>,
    grounds: &mut [&mut Ground],
) -> Result<(), Error> {
    let path = path.as_ref();
    let bytes = std::fs::read(path).in_file(path)?;
    load_anyway(&bytes, grounds).map_err(|cause| Error::file(path, cause))
}

pub(crate) fn load_anyway(bytes: &[u8], grounds: &mut [&mut Ground]) -> Result<(), Cause> {
    let saves = split(bytes)?;
    if saves.len() > grounds.len() {
        let (found, most) = (saves.len(), grounds.len());
        return Err(
            format!("it holds the tracks of {found} surfaces, and the scene has {most}").into(),
        );
    }
    Ok(load_series(grounds, &saves, false)?)
}

const NEWER: &str = "the save is corrupt, or of a newer format than this Trodden reads";

/// For each surface in a file, its whole save and any changes after that.
pub(crate) fn split(bytes: &[u8]) -> Result<Vec<Vec<&[u8]>>, Cause> {
    let entries = match bytes.strip_prefix(journal::MAGIC) {
        Some(rest) => journal::entries(rest)?,
        None if bytes.starts_with(&journal::MAGIC[..7]) => return Err(NEWER.into()),
        None => vec![bytes],
    };
    let sets: Vec<_> = entries
        .into_iter()
        .map(split_set)
        .collect::<Result<_, _>>()?;
    let series = |index: usize| sets.iter().map(|set| set.get(index).copied()).collect();
    let all: Option<_> = (0..sets[0].len()).map(series).collect();
    all.ok_or_else(|| "the autosave is corrupt: an entry lacks a surface".into())
}

fn split_set(bytes: &[u8]) -> Result<Vec<&[u8]>, Cause> {
    let Some((version, rest)) = bytes
        .strip_prefix(&SEVERAL[..7])
        .and_then(<[u8]>::split_first)
    else {
        return Ok(vec![bytes]);
    };
    if *version != SEVERAL[7] {
        return Err(NEWER.into());
    }
    let truncated = "the save is truncated";
    let (count, mut rest) = rest.split_first_chunk().ok_or(truncated)?;
    let mut saves = Vec::new();
    for _ in 0..u64::from_le_bytes(*count) {
        let whole = rest
            .split_first_chunk()
            .and_then(|(length, rest)| rest.split_at_checked(u64::from_le_bytes(*length) as usize));
        let (save, after) = whole.ok_or(truncated)?;
        saves.push(save);
        rest = after;
    }
    if !rest.is_empty() {
        return Err("the save is corrupt: it goes on after its last surface".into());
    }
    Ok(saves)
}

/// Whether a file starts as one save does, or several.
pub(crate) fn holds_tracks(path: &Path) -> bool {
    let mut start = [0; 4];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && SEVERAL.starts_with(&start)
}
