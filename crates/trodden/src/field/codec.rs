//! Compresses tiles for saves, without loss. Any change here is a new version of their format.
//!
//! Each cell is predicted from those before it, and the residual is range coded with adaptive
//! probabilities. One function does both directions, so the two cannot drift apart.

use crate::cell::BLANK_TILE;
use crate::executor::rule::FAINT;
use crate::range_coder::{Coder, Decoder, Encoder, Probability, Residual};
use crate::{Cell, TILE_SIDE, TileCells};

/// Classes of how much the offsets before a cell differ.
const ROUGHNESSES: usize = 24;
/// Bits of an offset's residual.
const WIDTHS: usize = 18;

pub(super) fn encode(tiles: &mut [TileCells]) -> Vec<u8> {
    let (mut encoder, mut model) = (Encoder::new(), Model::new());
    (tiles.iter_mut()).for_each(|cells| model.tile(&mut encoder, cells));
    encoder.finish()
}

/// Decoding cannot fail: any bytes decode to some cells.
pub(super) fn decode(bytes: &[u8]) -> impl Iterator<Item = TileCells> {
    let (mut decoder, mut model) = (Decoder::new(bytes), Model::new());
    std::iter::repeat_with(move || {
        let mut cells = BLANK_TILE;
        model.tile(&mut decoder, &mut cells);
        cells
    })
}

#[derive(bytemuck::Zeroable)]
struct Model {
    is_blank_row: [Probability; 3],
    /// By which of the four cells before it are blank, and then by roughness.
    is_blank: [[Probability; ROUGHNESSES]; 16],
    /// Whether the offset is a multiple of 8, by which of those before it are, and by sign.
    is_round: [[Probability; 2]; 16],
    /// By that, and by roughness.
    misses: [[Residual<WIDTHS>; ROUGHNESSES]; 2],
    /// The packing and the trail mark that each offset last had, in steps of 16.
    last_marks: [[u8; 2]; 4096],
    trail: Byte,
    packing: Byte,
}

/// One of three guesses, or else its bits.
#[derive(bytemuck::Zeroable)]
struct Byte {
    is_guess: [[Probability; 3]; 64],
    bits: [Probability; 256],
}

impl Model {
    fn new() -> Box<Self> {
        bytemuck::zeroed_box()
    }

    /// Writes the cells, or reads them into a blank tile.
    fn tile(&mut self, coder: &mut impl Coder, cells: &mut TileCells) {
        let mut context = 2;
        for row in 0..TILE_SIDE {
            let own = &cells[row * TILE_SIDE..][..TILE_SIDE];
            let is_blank = own.iter().all(|&cell| cell == Cell::UNDISTURBED);
            context = coder.bit(&mut self.is_blank_row[context], is_blank).into();
            for column in (0..TILE_SIDE).filter(|_| context == 0) {
                // Past the tile's edge, the nearest cell that is known stands in.
                let at = |x: usize, z: usize| cells[z * TILE_SIDE + x.min(TILE_SIDE - 1)];
                let before = match (column, row) {
                    (0, 0) => [Cell::UNDISTURBED; 4],
                    (x, 0) => [at(x - 1, 0); 4],
                    (0, z) => [at(0, z - 1), at(0, z - 1), at(0, z - 1), at(1, z - 1)],
                    (x, z) => [
                        at(x - 1, z),
                        at(x, z - 1),
                        at(x - 1, z - 1),
                        at(x + 1, z - 1),
                    ],
                };
                let index = row * TILE_SIDE + column;
                cells[index] = self.cell(coder, cells[index], before);
            }
        }
    }

    /// `before` has the cells to its left, above it, above left and above right.
    #[inline(always)]
    fn cell(&mut self, coder: &mut impl Coder, cell: Cell, before: [Cell; 4]) -> Cell {
        let bits_of = |test: fn(Cell) -> bool| {
            (before.iter()).fold(0, |bits, &cell| bits << 1 | usize::from(test(cell)))
        };
        let [left, above, corner, right] = before.map(|cell| i32::from(cell.offset()));
        let change = left.abs_diff(corner) + above.abs_diff(corner) + above.abs_diff(right);
        let roughness = (change * change.min(1 << 14))
            .checked_ilog2()
            .map_or(0, |log| log as usize + 1);
        let roughness = roughness.min(ROUGHNESSES - 1);
        let blanks = bits_of(|cell| cell == Cell::UNDISTURBED);
        if coder.bit(
            &mut self.is_blank[blanks][roughness],
            cell == Cell::UNDISTURBED,
        ) {
            return Cell::UNDISTURBED;
        }

        let predicted = left + above - corner;
        let rounds = bits_of(|cell| cell.offset() & 7 == 0);
        let is_round = coder.bit(
            &mut self.is_round[rounds][usize::from(predicted < 0)],
            cell.offset() & 7 == 0,
        );
        let shift = 3 * u32::from(is_round);
        let lean = ((right - above).signum() + 1) as usize;
        let miss = (i32::from(cell.offset()) >> shift) - (predicted >> shift);
        let miss =
            self.misses[usize::from(is_round)][roughness].code(coder, miss.into(), lean) as i32;
        let offset = (((predicted >> shift) + miss) << shift) as i16;

        let last = &mut self.last_marks[usize::from(offset as u16 >> 4)];
        let class = usize::from(offset < 0) + 2 * usize::from(offset.unsigned_abs() > 255);
        let usual = if offset < 0
            && before[..2]
                .iter()
                .all(|cell| cell.trail() == 0 || i32::from(cell.trail()) > FAINT)
        {
            (-2 * i32::from(offset)).clamp(FAINT + 1, 255)
        } else {
            (i32::from(offset).abs() >> 5 << 3).min(FAINT)
        };
        let trail = self.trail.code(
            coder,
            cell.trail(),
            [usual as u8, before[0].trail(), before[1].trail()],
            class,
        );
        let class = usize::from(offset < 0)
            + 2 * usize::from(trail == 255)
            + 4 * usize::from(i32::from(trail) > FAINT);
        let packing = self.packing.code(
            coder,
            cell.packing(),
            [
                last[usize::from(trail == 255)],
                before[0].packing(),
                before[1].packing(),
            ],
            class,
        );
        last[usize::from(trail == 255)] = packing;
        Cell::new(offset, packing, trail)
    }
}

impl Byte {
    /// `class` is below 8.
    #[inline(always)]
    fn code(
        &mut self,
        coder: &mut impl Coder,
        byte: u8,
        guesses @ [a, b, c]: [u8; 3],
        class: usize,
    ) -> u8 {
        let context =
            8 * class + usize::from(a == b) + 2 * usize::from(a == c) + 4 * usize::from(b == c);
        for (index, guess) in guesses.into_iter().enumerate() {
            if !guesses[..index].contains(&guess)
                && coder.bit(&mut self.is_guess[context][index], byte == guess)
            {
                return guess;
            }
        }
        let next = |node: usize, bit: u32| {
            node << 1 | usize::from(coder.bit(&mut self.bits[node], byte >> bit & 1 == 1))
        };
        (0..8).rev().fold(1, next) as u8
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::cell::TILE_AREA;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::with_cases(48) })]

        /// From one cell to noise all over, and from its lowest bits to all of them.
        #[test]
        fn any_cells_come_back(noise in prop::collection::vec(any::<u32>(), 3 * TILE_AREA), step in 0..12u32, mask: u32) {
            let kept = |(i, &bits): (usize, &u32)| if i.is_multiple_of(1usize << step) { bits & mask } else { 0 };
            let mut tiles: Vec<TileCells> = bytemuck::pod_collect_to_vec(&noise.iter().enumerate().map(kept).collect::<Vec<_>>());
            let given = tiles.clone();
            prop_assert_eq!(decode(&encode(&mut tiles)).take(3).collect::<Vec<_>>(), given);
        }
    }
}
