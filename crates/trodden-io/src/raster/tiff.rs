//! TIFF, with the tags that make it a GeoTIFF.

use rayon::prelude::*;
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::SampleType::{Float, Signed, Unsigned};
use super::{Raster, Samples, check_size, geo};
use crate::error::Cause;
use crate::reading::Input;

const ADVICE: &str = "save it as grey or RGB, uncompressed or with LZW or Deflate";

pub(super) fn decode(input: Input) -> Result<Raster, Cause> {
    decode_first(input).map_err(|cause| match cause.downcast_ref() {
        Some(TiffError::UnsupportedError(what)) => format!("{what}: {ADVICE}").into(),
        _ => cause,
    })
}

/// Later pictures in a file are smaller copies, or masks.
fn decode_first(input: Input) -> Result<Raster, Cause> {
    let mut decoder = Decoder::new(input)?;
    let (width, height) = decoder.dimensions()?;
    let size = check_size(width.into(), height.into())?;
    let (channels, bits) = match decoder.colortype()? {
        ColorType::Gray(bits) => (1, bits),
        ColorType::GrayA(bits) => (2, bits),
        ColorType::RGB(bits) => (3, bits),
        ColorType::RGBA(bits) => (4, bits),
        ColorType::Multiband {
            bit_depth,
            num_samples: count @ 1..=4,
        } => (count.into(), bit_depth),
        other => return Err(format!("the colours are {other:?}, expected grey or RGB").into()),
    };
    if ![8, 16, 32, 64].contains(&bits) {
        return Err(format!("the samples have {bits} bits, expected 8, 16, 32 or 64").into());
    }
    let survey = geo::survey(&mut decoder, size)?;
    let is_planar = decoder.find_tag_unsigned(Tag::PlanarConfiguration)? == Some(2u16);

    // The decoder panics on the padding of such tiles.
    if is_planar && channels > 1 && decoder.get_chunk_type() == ChunkType::Tile {
        return Err("each channel is tiled apart: save it with its channels interleaved".into());
    }

    // A file may be one strip, so a strip may be as large as the picture.
    let pixels = width as usize * height as usize;
    let mut limits = Limits::default();
    let most = limits
        .decoding_buffer_size
        .max(2 * pixels * channels * usize::from(bits / 8));
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (most, most);
    let mut result = DecodingResult::U8(Vec::new());
    decoder
        .with_limits(limits)
        .read_image_to_buffer(&mut result)?;

    let layout = Layout {
        pixels,
        channels,
        is_planar,
    };
    let bits = u32::from(bits);
    let (samples, sample_type) = match result {
        DecodingResult::U8(all) => (Samples::U8(layout.interleave(all)?), Unsigned(bits)),
        DecodingResult::U16(all) => (Samples::U16(layout.interleave(all)?), Unsigned(bits)),
        DecodingResult::I16(all) => (Samples::I16(layout.interleave(all)?), Signed(bits)),
        DecodingResult::F32(all) => (Samples::F32(layout.interleave(all)?), Float(bits)),
        DecodingResult::U32(all) => (layout.floats(all, |x| x as f32)?, Unsigned(bits)),
        DecodingResult::U64(all) => (layout.floats(all, |x| x as f32)?, Unsigned(bits)),
        DecodingResult::I8(all) => (layout.floats(all, f32::from)?, Signed(bits)),
        DecodingResult::I32(all) => (layout.floats(all, |x| x as f32)?, Signed(bits)),
        DecodingResult::I64(all) => (layout.floats(all, |x| x as f32)?, Signed(bits)),
        DecodingResult::F16(all) => (layout.floats(all, f32::from)?, Float(bits)),
        DecodingResult::F64(all) => (layout.floats(all, |x| x as f32)?, Float(bits)),
    };
    Ok(Raster {
        size,
        channels,
        sample_type,
        samples,
        survey,
    })
}

/// How the decoder's samples are arranged.
struct Layout {
    pixels: usize,
    channels: usize,
    is_planar: bool,
}

impl Layout {
    fn interleave<T: Copy + Send + Sync>(&self, all: Vec<T>) -> Result<Vec<T>, Cause> {
        let count = self.pixels * self.channels;
        if all.len() < count || (!self.is_planar && all.len() > count) {
            return Err(format!("it holds {} samples, expected {count}", all.len()).into());
        }
        if self.channels == 1 || !self.is_planar {
            return Ok(all);
        }
        let sample = |i| all[i % self.channels * self.pixels + i / self.channels];
        Ok((0..count).into_par_iter().map(sample).collect())
    }

    fn floats<T>(&self, all: Vec<T>, convert: impl Fn(T) -> f32) -> Result<Samples, Cause> {
        let floats = all.into_iter().map(convert).collect();
        self.interleave(floats).map(Samples::F32)
    }
}
