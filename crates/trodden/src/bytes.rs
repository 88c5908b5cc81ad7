//! What saves and ticks have in common: little-endian numbers, lists, soles and a checksum.

use bytemuck::Pod;
use glam::{UVec2, Vec2};
use twox_hash::XxHash3_64;

use crate::error::check_range;
use crate::{Error, Grid, Sole, Weather};

#[cfg(target_endian = "big")]
compile_error!("Trodden's formats are written for little-endian machines only");

#[derive(Default)]
pub(crate) struct Writer(Vec<u8>);

impl Writer {
    pub fn put<T: Pod>(&mut self, value: T) {
        self.0.extend(bytemuck::bytes_of(&value));
    }

    pub fn list<T: Pod>(&mut self, values: &[T]) {
        self.put(values.len() as u32);
        self.0.extend(bytemuck::cast_slice::<T, u8>(values));
    }

    /// Seven bits in each byte, the lowest first. The top bit says that more follow.
    pub fn number(&mut self, mut number: u64) {
        while number >= 128 {
            self.0.push(number as u8 | 128);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }

    /// The bytes, without a checksum.
    pub fn finish(self) -> Vec<u8> {
        self.0
    }

    pub fn weather(&mut self, weather: Weather, version: u16) {
        let numbers = weather.numbers();
        let count = if version == 1 { 2 } else { numbers.len() };
        numbers[..count].iter().for_each(|&number| self.put(number));
    }

    pub fn sole(&mut self, sole: &Sole) {
        self.put(sole.lifts().size());
        self.put(sole.size());
        self.put(sole.height().unwrap_or(0.0));
        self.list(&sole.lifts().samples());
    }

    /// The bytes, followed by their checksum.
    pub fn seal(mut self) -> Vec<u8> {
        self.put(XxHash3_64::oneshot(&self.0));
        self.0
    }
}

/// Reads bytes that may have come from anywhere. It allocates no more than they hold.
pub(crate) struct Reader<'a> {
    whole: &'a [u8],
    rest: &'a [u8],
    /// What messages call the bytes.
    what: &'static str,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], what: &'static str) -> Self {
        Self {
            whole: bytes,
            rest: bytes,
            what,
        }
    }

    pub fn refuse(&self, why: impl std::fmt::Display) -> Error {
        Error::Unreadable(format!("{} {why}", self.what))
    }

    /// Refuses a version after `known`. Call it before `unseal`, as a newer format may be sealed
    /// in another way.
    pub fn version(&mut self, known: u16) -> Result<u16, Error> {
        match self.get::<u16>()? {
            0 => Err(self.refuse("is corrupt: it has no version")),
            version if version > known => Err(self.refuse(format_args!(
                "is of format version {version}, newer than the {known} that this Trodden reads"
            ))),
            version => Ok(version),
        }
    }

    /// Checks and removes the checksum.
    pub fn unseal(&mut self) -> Result<(), Error> {
        let (rest, sum) = self
            .rest
            .split_last_chunk()
            .ok_or_else(|| self.refuse("is truncated"))?;
        self.rest = rest;
        if XxHash3_64::oneshot(&self.whole[..self.whole.len() - 8]) != u64::from_le_bytes(*sum) {
            return Err(self.refuse("is truncated or corrupt: its checksum does not match"));
        }
        Ok(())
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8], Error> {
        self.rest
            .split_off(..count)
            .ok_or_else(|| self.refuse("is truncated"))
    }

    pub fn get<T: Pod>(&mut self) -> Result<T, Error> {
        self.take(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    pub fn list<T: Pod>(&mut self) -> Result<Vec<T>, Error> {
        let count = self.get::<u32>()? as usize;
        let bytes = self.take(count.saturating_mul(size_of::<T>()))?;
        Ok(bytes
            .chunks_exact(size_of::<T>())
            .map(bytemuck::pod_read_unaligned)
            .collect())
    }

    pub fn number(&mut self) -> Result<u64, Error> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte: u8 = self.get()?;
            number |= u64::from(byte & 127) << shift;
            if byte < 128 {
                return Ok(number);
            }
        }
        Err(self.refuse("is corrupt: a number in it has no end"))
    }

    /// All that is left.
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn weather(&mut self, version: u16) -> Result<Weather, Error> {
        let weather = match version {
            1 => Weather::default()
                .with_snowfall(self.get()?)
                .with_wind(self.get()?),
            _ => Weather::from_numbers(self.get()?),
        };
        weather.validate().map(|()| weather)
    }

    pub fn sole(&mut self) -> Result<Sole, Error> {
        let (samples, size, height): (UVec2, Vec2, f32) = (self.get()?, self.get()?, self.get()?);
        for axis in 0..2 {
            check_range("a sole's samples", samples[axis], 1..=Sole::MAX_SIDE)?;
            check_range("a sole's size", size[axis], 0.0..=1.0e5)?;
        }
        check_range("a sole's height", height, 0.0..=1.0e9)?;
        let lifts = Grid::new(samples.x, samples.y, self.list()?)?;
        Sole::new(lifts, (height > 0.0).then_some(height), size)
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn finish(self) -> Result<(), Error> {
        match self.rest.len() {
            0 => Ok(()),
            more => Err(self.refuse(format_args!("is corrupt: {more} bytes follow its end"))),
        }
    }
}
