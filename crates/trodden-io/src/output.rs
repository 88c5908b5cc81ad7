//! Writes files whole or not at all.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, WritableImage};
use glam::UVec2;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use tempfile::TempPath;

use crate::error::{Cause, InFile};
use crate::{Error, Note, Scene};

/// The files that were written, and what their user should know.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Written {
    /// Their paths.
    pub files: Vec<PathBuf>,
    /// What was assumed, and what to enter in another tool.
    pub notes: Vec<Note>,
}

/// What encoders write to.
pub(crate) type Sink<'a> = BufWriter<&'a File>;

/// A file that is complete on the disk under a hidden name. Dropping it removes it.
pub(crate) struct Staged {
    temporary: TempPath,
    path: PathBuf,
}

impl Staged {
    /// Makes `path`'s folder if need be, and has `write` fill a file in it.
    pub fn new(
        path: &Path,
        write: impl FnOnce(&mut Sink) -> Result<(), Cause>,
    ) -> Result<Self, Error> {
        if path.is_dir() {
            return Err(Error::file(path, "a folder, expected a file"));
        }
        let folder = path.parent().unwrap_or(path);
        std::fs::create_dir_all(folder).in_file(folder)?;
        // Made as any file is, since a temporary one could be read by its owner alone.
        let file = tempfile::Builder::new()
            .make_in(folder, |path| File::create_new(path))
            .in_file(path)?;
        let mut sink = BufWriter::new(file.as_file());
        write(&mut sink).in_file(path)?;
        sink.into_inner().in_file(path)?.sync_all().in_file(path)?;
        Ok(Self {
            temporary: file.into_temp_path(),
            path: path.to_owned(),
        })
    }

    pub fn of_bytes(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        Self::new(path, |sink| Ok(sink.write_all(bytes)?))
    }

    pub fn of_png(
        path: &Path,
        size: UVec2,
        color: ExtendedColorType,
        samples: &[u8],
    ) -> Result<Self, Error> {
        Self::new(path, |sink| encode_png(sink, size, color, samples))
    }

    /// Gives the file its name, in place of any that has it.
    pub fn commit(self) -> Result<PathBuf, Error> {
        self.temporary.persist(&self.path).in_file(&self.path)?;
        Ok(self.path)
    }
}

/// 16-bit samples are in the machine's byte order.
pub(crate) fn encode_png(
    sink: impl Write,
    size: UVec2,
    color: ExtendedColorType,
    samples: &[u8],
) -> Result<(), Cause> {
    let encoder = PngEncoder::new_with_quality(sink, CompressionType::Fast, FilterType::Adaptive);
    Ok(encoder.write_image(samples, size.x, size.y, color)?)
}

/// One channel of 32-bit floats, without loss.
pub(crate) fn encode_exr(
    sink: impl Write + Seek,
    size: UVec2,
    samples: Vec<f32>,
) -> Result<(), Cause> {
    let channels = AnyChannels::sort(
        [AnyChannel::new("Y", FlatSamples::F32(samples))]
            .into_iter()
            .collect(),
    );
    let image = Image::from_encoded_channels(
        (size.x as usize, size.y as usize),
        Encoding::SMALL_LOSSLESS,
        channels,
    );
    Ok(image.write().to_buffered(sink)?)
}

/// Writes a file so that, whatever fails or is killed, either the old or the new one is there
/// whole. Its folder is made if need be.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
    Staged::of_bytes(path.as_ref(), bytes)?.commit().map(drop)
}

impl Scene {
    /// Refuses a path that leads to one of the scene's [`inputs`](Self::inputs), however it is
    /// spelled. Call it before writing a file whose name a user chose.
    pub fn check_output(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let Ok(target) = path.canonicalize() else {
            return Ok(());
        };
        let mut inputs = self.inputs.iter().flat_map(|input| input.canonicalize());
        if inputs.any(|input| input == target) {
            return Err(Error::file(
                path,
                "the scene is made from this file, so it is not overwritten",
            ));
        }
        Ok(())
    }
}
