//! Compresses looks to BC7, a quarter of their size, and keeps the result on disk.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use block_compression::{BC7Settings, CompressionVariant, encode::compress_rgba8};
use rayon::prelude::*;
use twox_hash::XxHash3_128;

use crate::texels::{Format, Texels};

/// Texels along a block's side.
pub(crate) const BLOCK: usize = 4;
/// The next slower setting takes four times as long, for a tenth less error.
const BC7: CompressionVariant = CompressionVariant::BC7(BC7Settings::alpha_ultrafast());
/// The oldest files go once the folder holds more than this.
const FOLDER_BYTES: u64 = 1 << 30;

/// A folder with a file for each compressed slice, named by the hash of its texels. Whatever is
/// missing or damaged there is compressed again.
#[derive(Clone)]
pub(crate) struct DiskCache(pub Option<PathBuf>);

impl DiskCache {
    fn path(&self, slice: &[u8]) -> Option<PathBuf> {
        Some(
            self.0
                .as_ref()?
                .join(format!("{:032x}.bc7", XxHash3_128::oneshot(slice))),
        )
    }

    fn read(&self, slice: &[u8]) -> Option<Vec<u8>> {
        let mut blocks = fs::read(self.path(slice)?).ok()?;
        let sum = blocks.split_off(blocks.len().checked_sub(size_of::<u128>())?);
        (sum == checksum(&blocks)).then_some(blocks)
    }

    fn write(&self, slice: &[u8], blocks: &[u8]) -> io::Result<()> {
        let Some((folder, path)) = self.0.as_ref().zip(self.path(slice)) else {
            return Ok(());
        };
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&[blocks, &checksum(blocks)].concat())?;
        file.persist(path)?;
        trim(folder, FOLDER_BYTES)
    }

    /// The compressed array, if every slice of it is here.
    pub fn load(&self, texels: &Texels) -> Option<Texels> {
        let slices: Option<_> = slices(texels).map(|slice| self.read(slice)).collect();
        Some(compressed(texels, slices?))
    }

    /// Compresses the slices that are not here yet. That takes seconds.
    pub fn compress(&self, texels: &Texels) -> Texels {
        let compress = |slice| {
            self.read(slice).unwrap_or_else(|| {
                let blocks = compress_slice(slice, texels.size.x as usize);
                // A folder that cannot be written costs only the time to do this again.
                _ = self.write(slice, &blocks);
                blocks
            })
        };
        compressed(texels, slices(texels).map(compress).collect())
    }
}

fn checksum(blocks: &[u8]) -> [u8; 16] {
    XxHash3_128::oneshot(blocks).to_le_bytes()
}

/// Removes the oldest files past some bytes.
fn trim(folder: &Path, mut bytes: u64) -> io::Result<()> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let (path, metadata) = entry.and_then(|entry| Ok((entry.path(), entry.metadata()?)))?;
        if path.extension().is_some_and(|extension| extension == "bc7") {
            files.push((metadata.modified()?, metadata.len(), path));
        }
    }
    files.sort_unstable();
    for (_, length, path) in files.into_iter().rev() {
        if length > bytes {
            fs::remove_file(path)?;
        }
        bytes = bytes.saturating_sub(length);
    }
    Ok(())
}

fn slices(texels: &Texels) -> rayon::slice::Chunks<'_, u8> {
    texels
        .bytes
        .par_chunks(texels.bytes.len() / texels.slices as usize)
}

fn compressed(texels: &Texels, slices: Vec<Vec<u8>>) -> Texels {
    let is_srgb = texels.format == Format::Rgba8Srgb;
    Texels {
        format: if is_srgb {
            Format::Bc7Srgb
        } else {
            Format::Bc7
        },
        bytes: slices.concat(),
        ..*texels
    }
}

/// A square slice and its mipmaps. Those smaller than a block are repeated to fill one.
fn compress_slice(slice: &[u8], side: usize) -> Vec<u8> {
    let (mut rest, mut blocks) = (slice.as_chunks::<4>().0, Vec::new());
    for side in (0..=side.ilog2()).map(|level| side >> level) {
        let (texels, width) = (&rest[..side * side], side.max(BLOCK));
        rest = &rest[side * side..];
        let row_of_blocks = |row: usize| {
            let texel = |i: usize| texels[(row * BLOCK + i / width) % side * side + i % side];
            let rows: Vec<_> = (0..BLOCK * width).map(texel).collect();
            let (mut blocks, width) = (vec![0; BLOCK * width], width as u32);
            compress_rgba8(
                BC7,
                rows.as_flattened(),
                &mut blocks,
                width,
                BLOCK as u32,
                4 * width,
            );
            blocks
        };
        blocks.par_extend(
            (0..width / BLOCK)
                .into_par_iter()
                .flat_map_iter(row_of_blocks),
        );
    }
    blocks
}

#[cfg(test)]
mod tests {
    use block_compression::decode::decompress_blocks_as_rgba8;
    use trodden::Builtin;

    use super::*;
    use crate::looks::stack;

    fn rock_and_snow(side: u32) -> [Texels; 2] {
        stack(&[Builtin::Rock.into(), Builtin::Snow.into()], side).1
    }

    #[test]
    fn looks_take_a_quarter_and_stay_within_a_few_levels() {
        // The four channels of the second array vary on their own, which BC7 follows less well.
        for (texels, most) in rock_and_snow(128).into_iter().zip([3, 10]) {
            let small = DiskCache(None).compress(&texels);
            // A slice has 1365 blocks down to 4 x 4 texels, and two more.
            assert_eq!(
                (small.bytes.len(), texels.bytes.len()),
                (2 * 1367 * 16, 2 * 21845 * 4)
            );
            for slice in 0..2 {
                let (mut decoded, blocks) =
                    (vec![0; 4 * 128 * 128], &small.bytes[slice * 1367 * 16..]);
                decompress_blocks_as_rgba8(BC7, 128, 128, &blocks[..128 * 128], &mut decoded);
                let pairs = decoded.iter().zip(&texels.bytes[slice * 21845 * 4..]);
                let error: usize = pairs.map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
                assert!(error < most * decoded.len(), "{error}");
            }
        }
    }

    #[test]
    fn the_cache_returns_what_was_compressed_unless_a_file_is_damaged_or_too_old() {
        let folder = tempfile::tempdir().unwrap();
        let cache = DiskCache(Some(folder.path().join("new")));
        let [colors, normals] = rock_and_snow(16);
        let small = cache.compress(&colors).bytes;
        assert_eq!(cache.load(&colors).unwrap().bytes, small);
        assert!(cache.load(&normals).is_none());

        let files = || {
            fs::read_dir(folder.path().join("new"))
                .unwrap()
                .map(|file| file.unwrap().path())
        };
        fs::write(files().next().unwrap(), vec![0; small.len() / 2 + 16]).unwrap();
        assert!(cache.load(&colors).is_none());
        assert_eq!(cache.compress(&colors).bytes, small);
        assert!(cache.load(&colors).is_some());

        trim(&folder.path().join("new"), small.len() as u64).unwrap();
        assert_eq!(files().count(), 1);
    }
}
