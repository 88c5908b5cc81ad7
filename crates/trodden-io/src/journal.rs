//! The file of an autosave: a whole save, and then what has changed, entry after entry.
//! `docs/formats.md` describes it.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use trodden::internal::world::{Baseline, alone, changes};
use trodden::sync::Snapshot;
use twox_hash::XxHash3_64;

use crate::error::{Cause, InFile};
use crate::tracks::join;
use crate::{Error, write_atomically};

/// Its last byte is the version.
pub(crate) const MAGIC: &[u8; 8] = b"TRODLOG1";
/// An entry's length, the checksum of that, and the checksum of its bytes.
const HEADER: usize = 16;
/// The file is written anew once it is twice as long as a whole save was, and this much more.
const SLACK: u64 = 1 << 20;

/// What is known of the file after a write that succeeded.
pub(crate) struct Journal {
    baselines: Vec<Baseline>,
    length: u64,
    /// That after its first entry.
    whole: u64,
}

impl Journal {
    /// Appends what has changed since `last`, or else replaces the file. Returns the bytes written too.
    pub fn write(
        path: &Path,
        snapshots: &[Snapshot],
        last: Option<Self>,
    ) -> Result<(Self, u64), Error> {
        let last = last.filter(|last| {
            last.baselines.len() == snapshots.len()
                && last.length < 2 * last.whole + SLACK
                && path.metadata().is_ok_and(|file| file.len() == last.length)
        });
        let encode =
            |(index, snapshot)| changes(snapshot, last.as_ref().map(|last| &last.baselines[index]));
        let encoded = alone(|| {
            snapshots
                .iter()
                .enumerate()
                .map(encode)
                .collect::<Result<Vec<_>, _>>()
        });
        let (saves, baselines): (Vec<_>, Vec<_>) = encoded.in_file(path)?.into_iter().unzip();
        let entry = entry(&join(saves));
        let (written, length, whole) = match last {
            Some(last) => {
                let append =
                    |mut file: File| file.write_all(&entry).and_then(|()| file.sync_data());
                File::options()
                    .append(true)
                    .open(path)
                    .and_then(append)
                    .in_file(path)?;
                (
                    entry.len() as u64,
                    last.length + entry.len() as u64,
                    last.whole,
                )
            }
            None => {
                write_atomically(path, &[MAGIC, &entry[..]].concat())?;
                [(MAGIC.len() + entry.len()) as u64; 3].into()
            }
        };
        let journal = Self {
            baselines,
            length,
            whole,
        };
        Ok((journal, written))
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (XxHash3_64::oneshot(bytes) as u32).to_le_bytes()
}

fn entry(bytes: &[u8]) -> Vec<u8> {
    let length = (bytes.len() as u64).to_le_bytes();
    [&length[..], &checksum(&length), &checksum(bytes), bytes].concat()
}

/// The entries after the magic. A last one that was not written to its end is left out.
pub(crate) fn entries(mut rest: &[u8]) -> Result<Vec<&[u8]>, Cause> {
    let mut entries = Vec::new();
    // A file system may have made the file longer before the power failed.
    while let Some((header, after)) = rest.split_at_checked(HEADER)
        && rest.iter().any(|&byte| byte != 0)
    {
        let damaged = || format!("the autosave is corrupt in its entry {}", entries.len() + 1);
        if checksum(&header[..8]) != header[8..12] {
            return Err(damaged().into());
        }
        let length = bytemuck::pod_read_unaligned::<u64>(&header[..8]);
        match after.split_at_checked(length as usize) {
            Some((bytes, after)) if checksum(bytes) == header[12..] => {
                entries.push(bytes);
                rest = after;
            }
            Some((_, [_, ..])) => return Err(damaged().into()),
            _ => break,
        }
    }
    match entries.is_empty() {
        true => Err("the autosave is truncated or corrupt".into()),
        false => Ok(entries),
    }
}
