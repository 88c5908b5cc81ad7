//! Where the soil lands that a piece has displaced, or pours.

use super::{CEILING, FAINT, Place, bed_at, channel, clamp, dither, triangle};
use crate::bits::Bits;
use crate::executor::{Form, Job, Lattice, Piece, SoilRule};
use crate::{Cell, TILE_SIDE};

/// How much of a piece's rim belongs on the cell `x` and `z` from its origin: 0 to 255.
#[inline(always)]
pub fn rim_weight(
    piece: &Piece,
    form: &Form,
    at: Place,
    distance: i32,
    [x, z]: [i32; 2],
    noise: u32,
) -> i32 {
    let out = ((clamp(distance + form.inset, 0, 1 << 14) * (form.rim >> 2)) >> 6).min(4096);
    let clods = match form.rule {
        1 => waves(piece, form, x, z),
        _ => 256 - (((255 - channel(noise, form.rim_noise)) * form.clods) >> 8),
    };
    if form.action == Form::POUR {
        return ((4096 - out) * clods * 255) >> 20;
    }
    let rest = ((4096 - out) * (4096 - out)) >> 12;
    let profile = ((((out * form.rise).min(4096) * rest) >> 12) * form.gain) >> 6;
    let ahead = clamp(
        128 + ((at.u * piece.ahead[0] + at.v * piece.ahead[1]) >> 12),
        0,
        255,
    );
    let aside = (((at.u * piece.across[0] + at.v * piece.across[1]) >> 10) - piece.aside).abs();
    let side = clamp(
        piece.swath + if piece.swath > 0 { -aside } else { aside },
        form.least_side,
        256,
    );
    (((profile * ahead * clods) >> 16) * side) >> 8
}

/// The clods of rule 1: three crossing waves, about as long as the rim is wide.
#[inline(always)]
fn waves(piece: &Piece, form: &Form, x: i32, z: i32) -> i32 {
    let step = form.rim >> (form.shift - 6);
    let wave = |along_x: i32, along_z: i32, seed: u32| {
        triangle((((x * along_x + z * along_z).wrapping_mul(step)) >> 1).wrapping_add(seed as i32))
    };
    let waves =
        wave(9, 4, piece.seed) + wave(-5, 12, piece.seed >> 8) + wave(-14, -11, piece.seed >> 16);
    64 + (waves >> 6)
}

/// The factor on a rim's weight at a cell that nothing holds down, Q8.
#[inline(always)]
pub fn rim_room(cell: Cell, depth: i32, soil: &SoilRule, conserves: bool) -> i32 {
    let least = if conserves { 256 } else { soil.refill };
    clamp(2 * i32::from(cell.offset()) + 256, least, 256).min(depth)
}

/// The height of rim for each unit of weight, Q12.
pub fn rim_share(spilled: u64, weight: u32) -> u32 {
    ((spilled << 12).checked_div(weight.into())).map_or(0, |share| share.min((1 << 23) - 1) as u32)
}

/// One piece's part of the rim on a cell, Q12.
#[inline(always)]
pub fn laid(piece: &Piece, form: &Form, weight: i32, share: u32, noise: u32) -> u32 {
    (weight as u32 * share + (dither(piece, noise) & form.rounding) as u32) & !form.rounding as u32
}

/// Adds that to the cell's `heap` of rim.
#[inline(always)]
pub fn heaped(heap: u32, laid: u32) -> u32 {
    (heap + laid).min(1 << 28)
}

/// A cell that soil was moved to or from. That leaves a faint mark, and loosens what was trodden.
#[inline(always)]
pub fn moved(cell: Cell, offset: i32, loosening: i32) -> Cell {
    let change = (offset - i32::from(cell.offset())).abs();
    let (packing, trail) = (i32::from(cell.packing()), i32::from(cell.trail()));
    let loosened = change * loosening;
    let mark = (offset.abs() >> 5 << 3).max(trail).min(FAINT);
    match change {
        0 => cell,
        _ => Cell::new(
            offset as i16,
            (packing - loosened).max(0) as u8,
            (trail - loosened).max(mark) as u8,
        ),
    }
}

/// A cell under its heap of rim. Unless the tile `conserves` its soil, that stops at the highest rim.
#[inline(always)]
pub fn raised(cell: Cell, heap: u32, soil: &SoilRule, noise: u32, conserves: bool) -> Cell {
    let offset = i32::from(cell.offset());
    let dip = ((255 - channel(noise, soil.crest_noise)) * soil.crest) >> 8;
    let highest = if conserves {
        CEILING
    } else {
        (soil.max_rim - dip) & !soil.rounding
    };
    moved(
        cell,
        (offset + (heap >> 12) as i32).min(highest.max(offset)),
        soil.loosening,
    )
}

/// Spreads a tile's `surplus` evenly over the cells that are disturbed and not `held`, which has a
/// bit for each. Returns how much of it fitted, and a bit for each row that has changed.
pub fn spread(
    cells: &mut [Cell],
    lattice: &Lattice,
    held: &[u32; TILE_SIDE],
    surplus: i64,
    job: &Job,
) -> (i64, u32) {
    let mut takers = [0u32; TILE_SIDE];
    for (row, cells) in cells
        .as_chunks::<TILE_SIDE>()
        .0
        .iter()
        .enumerate()
        .take(TILE_SIDE)
    {
        let bit = |column: usize| u32::from(cells[column].trail() > 0) << column;
        takers[row] = (0..TILE_SIDE).map(bit).fold(0, |all, bit| all | bit) & !held[row];
    }
    let count: u32 = takers.iter().map(|row| row.count_ones()).sum();
    if count == 0 {
        return (0, 0);
    }
    let amount = surplus.clamp(-1 << 20, 1 << 20) as i32;
    let (each, odd) = (amount.unsigned_abs() / count, amount.unsigned_abs() % count);
    // The odd units go to other cells in each tick.
    let (mut turn, mut fitted, mut rows) = (job.turn % count, 0, 0);
    for (row, takers) in takers.into_iter().enumerate() {
        for column in Bits(takers.into()) {
            let part = (each + u32::from(turn < odd)) as i32;
            turn = if turn + 1 < count { turn + 1 } else { 0 };
            if part > 0 {
                let (index, cell) = (row * TILE_SIDE + column, cells[row * TILE_SIDE + column]);
                let offset = i32::from(cell.offset());
                let to = shifted(offset, part * amount.signum(), bed_at(lattice, index).0);
                cells[index] = moved(cell, to, job.loosening());
                fitted += i64::from(to - offset);
                rows |= 1 << row;
            }
        }
    }
    (fitted, rows)
}

/// An offset after as much of a `change` as fits between the hard ground and the ceiling.
#[inline(always)]
fn shifted(offset: i32, change: i32, depth: i32) -> i32 {
    match depth {
        0 => offset,
        _ => clamp(offset + change, offset.min(-depth), CEILING),
    }
}
