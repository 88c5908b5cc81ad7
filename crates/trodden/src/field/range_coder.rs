//! Binary arithmetic coding without carries, with 32 bits of range.

use bytemuck::Zeroable;

/// How likely a bit is to be set. It starts at a half, and learns quickly at first.
#[derive(Clone, Copy, Default, Zeroable)]
pub(super) struct Probability {
    /// Q16, less a half.
    bias: i16,
    seen: u8,
}

/// Writes or reads bits.
pub(super) trait Coder {
    /// Writes `bit` and returns it, or takes no notice of it and returns the bit that it reads.
    fn bit(&mut self, chance: &mut Probability, bit: bool) -> bool;
}

/// The numbers that the bits so far allow, both ends included.
struct Range {
    low: u32,
    high: u32,
}

impl Range {
    const ALL: Self = Self {
        low: 0,
        high: u32::MAX,
    };

    /// The greatest number that stands for a set bit.
    #[inline(always)]
    fn split(&self, chance: &Probability) -> u32 {
        let share = (i32::from(chance.bias) + 32768) as u64;
        self.low + ((u64::from(self.high - self.low) * share) >> 16) as u32
    }

    /// Takes a bit, and calls `settled` with each byte that can no longer change.
    #[inline(always)]
    fn narrow(&mut self, chance: &mut Probability, bit: bool, mut settled: impl FnMut(u8)) {
        let split = self.split(chance);
        (self.low, self.high) = if bit {
            (self.low, split)
        } else {
            (split + 1, self.high)
        };
        let goal = if bit { 32700 } else { -32700 };
        chance.bias += ((goal - i32::from(chance.bias)) >> (chance.seen + 2).ilog2()) as i16;
        chance.seen += u8::from(chance.seen < 126);
        while (self.low ^ self.high) >> 24 == 0 {
            settled((self.low >> 24) as u8);
            (self.low, self.high) = (self.low << 8, self.high << 8 | 255);
        }
    }
}

pub(super) struct Encoder {
    range: Range,
    bytes: Vec<u8>,
}

impl Encoder {
    pub fn new() -> Self {
        Self {
            range: Range::ALL,
            bytes: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.extend(self.range.low.to_be_bytes());
        self.bytes
    }
}

impl Coder for Encoder {
    #[inline(always)]
    fn bit(&mut self, chance: &mut Probability, bit: bool) -> bool {
        self.range.narrow(chance, bit, |byte| self.bytes.push(byte));
        bit
    }
}

/// Past the end of its bytes it reads zeros.
pub(super) struct Decoder<'a> {
    range: Range,
    number: u32,
    bytes: std::slice::Iter<'a, u8>,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut bytes = bytes.iter();
        let number = u32::from_be_bytes([(); 4].map(|()| *bytes.next().unwrap_or(&0)));
        Self {
            range: Range::ALL,
            number,
            bytes,
        }
    }
}

impl Coder for Decoder<'_> {
    #[inline(always)]
    fn bit(&mut self, chance: &mut Probability, _: bool) -> bool {
        let bit = self.number <= self.range.split(chance);
        let next = |_| self.number = self.number << 8 | u32::from(*self.bytes.next().unwrap_or(&0));
        self.range.narrow(chance, bit, next);
        bit
    }
}
