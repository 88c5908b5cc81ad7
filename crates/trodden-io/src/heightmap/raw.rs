//! Files without a header. Ground is smooth and misread bytes are noise, which tells what they hold.

use std::io::Read;

use exr::prelude::f16;
use glam::UVec2;
use rayon::prelude::*;

use super::file::{ByteOrder, HeightmapFile, RawFormat};
use super::srtm;
use crate::error::Cause;
use crate::raster::{Raster, Samples, Survey, check_size};
use crate::reading::{Reading, extension};

pub(crate) const EXTENSIONS: &[&str] = &["raw", "r8", "r16", "r32", "f32", "hgt"];

/// One way to read the bytes.
#[derive(Clone, Copy)]
struct View<'a> {
    bytes: &'a [u8],
    format: RawFormat,
    order: ByteOrder,
}

impl View<'_> {
    fn len(self) -> usize {
        self.bytes.len() / self.format.bytes()
    }

    fn word<const N: usize>(self, index: usize) -> [u8; N] {
        let mut word = self.bytes.as_chunks().0[index];
        if self.order == ByteOrder::Big {
            word.reverse();
        }
        word
    }

    fn get(self, index: usize) -> f32 {
        match self.format {
            RawFormat::U8 => self.bytes[index].into(),
            RawFormat::U16 => u16::from_le_bytes(self.word(index)).into(),
            RawFormat::I16 => i16::from_le_bytes(self.word(index)).into(),
            RawFormat::U32 => u32::from_le_bytes(self.word(index)) as f32,
            RawFormat::F16 => f16::from_le_bytes(self.word(index)).into(),
            RawFormat::F32 => f32::from_le_bytes(self.word(index)),
        }
    }

    /// How much samples `lag` apart differ, against how much all do: near 0 for ground, and 1 or
    /// more for noise.
    fn roughness(self, lag: usize) -> f64 {
        let count = self.len().saturating_sub(lag);
        // An odd stride meets every byte of a sample.
        let indices = (0..count).step_by((count / 50_000) | 1);
        let is_height = |value: &f64| self.format == RawFormat::U32 || is_height(*value);
        let pairs: Vec<[f64; 2]> = (indices.clone())
            .map(|i| [self.get(i).into(), self.get(i + lag).into()])
            .filter(|pair| pair.iter().all(is_height))
            .collect();
        let mean = pairs.iter().map(|[a, _]| a).sum::<f64>() / pairs.len() as f64;
        let spread: f64 = pairs.iter().map(|[a, _]| (a - mean).abs()).sum();
        let steps: f64 = pairs.iter().map(|[a, b]| (a - b).abs()).sum();
        let ratio = if spread > 0.0 { steps / spread } else { 0.0 };
        let heights = pairs.len() as f64 / indices.len().max(1) as f64;
        ratio * heights + 2.0 * (1.0 - heights)
    }

    /// Another format of the same length that the values suggest. Floats sort as their bits do, so
    /// either reads as smooth ground, and only the spread of the values tells.
    fn rival(self) -> Option<RawFormat> {
        let indices = (0..self.len()).step_by((self.len() / 50_000) | 1);
        // No-data says nothing.
        let values = indices
            .map(|i| self.get(i))
            .filter(|value| value.abs() < 1.0e38);
        let mut values: Vec<f32> = values.collect();
        values.sort_by(f32::total_cmp);
        let (low, middle, high) = (values.first()?, values[values.len() / 2], values.last()?);
        let odd = values
            .iter()
            .filter(|&&value| !is_height(value.into()))
            .count();
        // The halves from 0.25 to 1.1. Most of the way up to them is taken by tiny values.
        let ends_near_one = (13312.0..15462.0).contains(high);
        // The halves from there to 9000. Each doubling takes only 1024 of them.
        let ends_in_metres = (15462.0..28773.0).contains(high);
        // Signed metres from -11000 to 9000 lie at both ends. -1 and -32768 may be anything.
        let wraps = values
            .iter()
            .any(|value| (54536.0..65535.0).contains(value))
            && (values.iter())
                .all(|&value| value == 32768.0 || !(9000.0..54536.0).contains(&value));
        match self.format {
            RawFormat::U16 if wraps => Some(RawFormat::I16),
            RawFormat::U16 if ends_in_metres && low < high && middle > 0.87 * high => {
                Some(RawFormat::F16)
            }
            RawFormat::F32 if 4 * odd > values.len() => Some(RawFormat::U32),
            RawFormat::U16 if ends_near_one && *low < 0.5 * high && middle > 0.75 * high => {
                Some(RawFormat::F16)
            }
            _ => None,
        }
    }
}

fn is_height(value: f64) -> bool {
    value == 0.0 || (1.0e-20..1.0e7).contains(&value.abs())
}

pub(super) fn decode(file: &HeightmapFile, reading: &mut Reading) -> Result<Raster, Cause> {
    let path = &file.path;
    let is_srtm = extension(path) == "hgt";
    let length = reading.fs.len(path)?;
    let formats = formats(file, length);
    let known_size = (file.raw_size).or(srtm::published_size(length).filter(|_| is_srtm));
    let cut_tile = || {
        let whole = "a whole SRTM tile has 2884802 (1201 x 1201) or 25934402 (3601 x 3601)";
        Cause::from(format!(
            "it is cut short, with {length} bytes where {whole}{HOW}"
        ))
    };
    let size_as = |format: RawFormat| match size(length, format, known_size) {
        Err(_) if is_srtm && known_size.is_none() => Err(cut_tile()),
        result => result,
    };
    if formats.iter().all(|&format| size_as(format).is_err()) {
        size_as(formats[0])?;
    }
    let mut bytes = Vec::with_capacity(length as usize);
    reading.open(path)?.read_to_end(&mut bytes)?;

    let stated_order = file.byte_order.or(is_srtm.then_some(ByteOrder::Big));
    let orders = stated_order.map_or(vec![ByteOrder::Little, ByteOrder::Big], |order| vec![order]);
    let view = smoothest(&bytes, &formats, &orders);
    let size = size(bytes.len() as u64, view.format, known_size)?;
    let sample_type = view.format.sample_type();
    if file.raw_size.is_none() {
        if is_srtm && srtm::is_cut_short(size, |lag| view.roughness(lag)) {
            return Err(cut_tile());
        }
        // In a square of ground, the next row is more alike than the one after it.
        let row = size.x as usize;
        if row > 4 && view.roughness(row) > 2.0 * view.roughness(2 * row) + 0.1 {
            return Err(
                format!("the rows of its {length} bytes do not line up as a square{HOW}").into(),
            );
        }
        let (UVec2 { x, y }, keys) = (size, "`raw_size` and `raw_format` override this");
        reading.note(
            path,
            format!("read as {x} x {y} samples of {sample_type}; {keys}"),
        );
    }
    if let Some(rival) = view.rival().filter(|_| file.raw_format.is_none()) {
        let key = format!("`raw_format = \"{}\"`", rival.sample_type());
        let doubt = format!("read as {sample_type}, but its values suggest {key}");
        // Too high for a terrain, and too low to pass for no-data: loading would fail later.
        if (0..view.len()).any(|i| (1.0e6..1.0e9).contains(&view.get(i).abs())) {
            return Err(doubt.into());
        }
        reading.warn(path, doubt);
    }
    if file.byte_order.is_none() && view.format != RawFormat::U8 {
        let order = match view.order {
            ByteOrder::Little => "little-endian",
            ByteOrder::Big => "big-endian",
        };
        reading.note(
            path,
            format!("read as {order}; `byte_order` overrides this"),
        );
    }
    let values = (0..view.len()).into_par_iter().map(|i| view.get(i));
    Ok(Raster {
        size,
        channels: 1,
        sample_type,
        samples: Samples::F32(values.collect()),
        survey: if is_srtm {
            srtm::survey(path)
        } else {
            Survey::default()
        },
    })
}

/// The formats that the file may be in, the likeliest first.
fn formats(file: &HeightmapFile, length: u64) -> Vec<RawFormat> {
    use RawFormat::{F32, I16, U8, U16};
    let fits = |format| size(length, format, file.raw_size).is_ok();
    match (file.raw_format, extension(&file.path).as_str()) {
        (Some(format), _) => vec![format],
        (_, "hgt") => vec![I16],
        (_, "r8") => vec![U8],
        (_, "r16") => vec![U16],
        (_, "r32" | "f32") => vec![F32],
        _ if fits(U16) => vec![U16],
        // The same length can be a square of bytes, a square of floats, or half a 16-bit square.
        _ => vec![U16, U8, F32],
    }
}

/// The way to read the bytes that looks most like ground. Of two alike, the earlier.
fn smoothest<'a>(bytes: &'a [u8], formats: &[RawFormat], orders: &[ByteOrder]) -> View<'a> {
    let view = |format, order| View {
        bytes,
        format,
        order,
    };
    let mut best = (f64::MAX, view(formats[0], orders[0]));
    for &format in formats {
        for &order in orders {
            let roughness = view(format, order).roughness(1);
            if roughness < 0.95 * best.0 {
                best = (roughness, view(format, order));
            }
        }
    }
    best.1
}

const HOW: &str =
    ": if the file is whole, state `raw_size = [columns, rows]` or `raw_format` under [terrain]";

/// The columns and rows of a file of `length` bytes.
fn size(length: u64, format: RawFormat, stated: Option<UVec2>) -> Result<UVec2, Cause> {
    let (bytes, sample_type) = (format.bytes() as u64, format.sample_type());
    let side = (length / bytes).isqrt();
    let (columns, rows) = stated.map_or((side, side), |size| (size.x.into(), size.y.into()));
    if stated.is_none() && (side * side * bytes != length || side == 0) {
        return Err(
            format!("{length} bytes are not a square of {sample_type} samples{HOW}").into(),
        );
    }
    let size = check_size(columns, rows)?;
    let needed = columns * rows * bytes;
    if needed != length {
        return Err(format!(
            "it has {length} bytes, but {columns} x {rows} samples of {sample_type} take {needed}: \
             it is cut short, or `raw_size` or `raw_format` is wrong"
        )
        .into());
    }
    Ok(size)
}
