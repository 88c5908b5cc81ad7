//! Binary arithmetic coding without carries, with 32 bits of range.

use bytemuck::Zeroable;

/// How likely a bit is to be set. It starts at a half, and learns quickly at first.
#[derive(Clone, Copy, Default, Zeroable)]
pub(crate) struct Probability {
    /// Q16, less a half.
    bias: i16,
    seen: u8,
}

/// Writes or reads bits.
pub(crate) trait Coder {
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

pub(crate) struct Encoder {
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
        // The ends of the range differ in their top byte, and the decoder fills up with zeros.
        self.bytes.push((self.range.low >> 24) as u8 + 1);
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
pub(crate) struct Decoder<'a> {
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

/// A signed number, as its width in unary, its sign and its other bits.
#[derive(Zeroable)]
pub(crate) struct Residual<const WIDTHS: usize> {
    is_wider: [Probability; WIDTHS],
    is_negative: [Probability; 3],
    second_bit: [Probability; WIDTHS],
}

impl<const WIDTHS: usize> Residual<WIDTHS> {
    /// `lean`, from 0 to 2, is what its sign is likely to go with.
    #[inline(always)]
    pub fn code(&mut self, coder: &mut impl Coder, miss: i64, lean: usize) -> i64 {
        let (size, mut width) = (miss.unsigned_abs(), 0);
        while width < WIDTHS && coder.bit(&mut self.is_wider[width], size >> width != 0) {
            width += 1;
        }
        if width == 0 {
            return 0;
        }
        let (is_negative, mut found) = (coder.bit(&mut self.is_negative[lean], miss < 0), 1);
        for bit in (0..width - 1).rev() {
            let mut even = Probability::default();
            let chance = if found == 1 {
                &mut self.second_bit[width - 1]
            } else {
                &mut even
            };
            found = found << 1 | i64::from(coder.bit(chance, size >> bit & 1 == 1));
        }
        if is_negative { -found } else { found }
    }
}
