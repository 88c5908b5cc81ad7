//! How weather wears cells away. `cell.wgsl` has the twin.

use bytemuck::{Pod, Zeroable};

use crate::{Cell, TILE_SIDE};

/// How much weather a field has had. Only the differences between two readings matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Weathering {
    /// For every cell: units of offset that hollows have risen by and that rims have sunk by, and
    /// levels that packing and trail marks have faded by.
    pub(super) everywhere: [u32; 4],
    /// For cells with each bit of [`Exposure`]: units that wind has taken off rims, that snow has
    /// buried tracks by, and that have thawed.
    pub(super) exposed: [u32; 4],
}

impl Weathering {
    /// A counter that rises by no less than any cell's offset changes. It wraps around.
    pub(crate) fn most_wear(&self) -> u32 {
        (self.exposed.into_iter()).fold(self.everywhere[1], u32::wrapping_add)
    }
}

/// Which weather reaches a place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Exposure(pub(crate) u8);

impl Exposure {
    pub(crate) fn new(drifts: bool, is_snowed_on: bool, melts: bool) -> Self {
        Self(u8::from(drifts) | u8::from(is_snowed_on) << 1 | u8::from(melts) << 2)
    }

    pub(crate) fn drifts(self) -> bool {
        self.0 & 1 == 1
    }

    /// What counts here of a number for each bit.
    pub(super) fn sum<T: std::iter::Sum>(self, numbers: [T; 3]) -> T {
        let counted = (0..).zip(numbers).filter(|(bit, _)| self.0 >> bit & 1 == 1);
        counted.map(|(_, number)| number).sum()
    }
}

/// The `Exposure` of a tile's squares of 4 x 4 cells: for each of its bits, one for each square.
///
/// A tile keeps those of the last tick that worked on it. So it weathers alike whenever it is read,
/// however the ground has changed meanwhile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Exposures([[u32; 2]; 3]);

impl Exposures {
    pub(crate) fn all(exposure: Exposure) -> Self {
        Self([0, 1, 2].map(|bit| [u32::MAX * u32::from(exposure.0 >> bit & 1); 2]))
    }

    /// Adds to a square, counted row after row.
    pub(crate) fn add(&mut self, square: usize, exposure: Exposure) {
        for (bit, words) in self.0.iter_mut().enumerate() {
            words[square / 32] |= u32::from(exposure.0 >> bit & 1) << (square % 32);
        }
    }

    pub(crate) fn of_cell(&self, cell: usize) -> Exposure {
        let square = cell / (4 * TILE_SIDE) * 8 + cell % TILE_SIDE / 4;
        let [a, b, c] = self.0.map(|words| words[square / 32] >> (square % 32) & 1);
        Exposure((a | b << 1 | c << 2) as u8)
    }
}

/// The weather that a tile's cells have had, and which reaches them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Exposed {
    /// When they last caught up.
    pub then: Weathering,
    /// By their squares.
    pub exposures: Exposures,
}

impl Exposed {
    /// The cell with that index in its tile, caught up. Weathering from `a` to `b` and then to `c`
    /// equals weathering from `a` to `c`.
    pub fn weathered(&self, cell: Cell, index: usize, now: Weathering) -> Cell {
        match self.then == now {
            true => cell,
            false => worn(cell, self.wear(self.exposures.of_cell(index), now)),
        }
    }

    /// What hollows rise by, rims sink by, and marks fade by.
    fn wear(&self, exposure: Exposure, now: Weathering) -> [i32; 3] {
        // Counters are shifted before they are subtracted, so that remainders carry over.
        let since = |then: u32, now: u32, shift: u32| {
            ((now >> shift).wrapping_sub(then >> shift) & u32::MAX >> shift).min(1 << 16) as i32
        };
        let shifts = [[1, 0, 0], [0, 0, 0], [3, 2, 7]];
        std::array::from_fn(|i| {
            let exposed = |bit| since(self.then.exposed[bit], now.exposed[bit], shifts[i][bit]);
            since(self.then.everywhere[i], now.everywhere[i], 0)
                + exposure.sum([0, 1, 2].map(exposed))
        })
    }
}

#[inline(always)]
fn worn(cell: Cell, [fill, wear, fade]: [i32; 3]) -> Cell {
    let offset = i32::from(cell.offset());
    let faded = |mark: u8| (i32::from(mark) - fade).max(0) as u8;
    let offset = (offset + fill).min(0) + (offset - wear).max(0);
    Cell::new(offset as i16, faded(cell.packing()), faded(cell.trail()))
}

/// Catches all of a tile's cells up.
#[inline(always)]
pub(crate) fn weather_all(cells: &mut [Cell], exposed: &Exposed, now: Weathering) {
    let first = exposed.exposures.of_cell(0);
    if exposed.then == now {
    } else if exposed.then.exposed == now.exposed || exposed.exposures == Exposures::all(first) {
        let wear = exposed.wear(first, now);
        cells.iter_mut().for_each(|cell| *cell = worn(*cell, wear));
    } else {
        let wears: [_; 8] = std::array::from_fn(|bits| exposed.wear(Exposure(bits as u8), now));
        for (index, four) in cells.chunks_exact_mut(4).enumerate() {
            let wear = wears[usize::from(exposed.exposures.of_cell(4 * index).0)];
            four.iter_mut().for_each(|cell| *cell = worn(*cell, wear));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::cell::BLANK_TILE;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::with_cases(200) })]

        #[test]
        fn weathering_in_two_steps_is_weathering_in_one_though_the_counters_wrap(
            (cell, exposures) in any::<(u32, [u32; 6])>(),
            start in prop::array::uniform8(u32::MAX - 900..=u32::MAX),
            steps in prop::array::uniform2(prop::array::uniform8(0..700u32)),
        ) {
            let after = |a: [u32; 8], b: [u32; 8]| std::array::from_fn(|i| a[i].wrapping_add(b[i]));
            let middle: [u32; 8] = after(start, steps[0]);
            let [a, b, c] = [start, middle, after(middle, steps[1])].map(bytemuck::cast);
            let since = |then| Exposed { then, exposures: bytemuck::cast(exposures) };
            let mut cells = BLANK_TILE.map(|_| bytemuck::cast(cell));
            weather_all(&mut cells, &since(a), b);
            weather_all(&mut cells, &since(b), c);
            for (index, twice) in cells.into_iter().enumerate() {
                prop_assert_eq!(twice, since(a).weathered(bytemuck::cast(cell), index, c));
            }
        }
    }
}
