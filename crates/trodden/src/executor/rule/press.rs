//! What brushes and presses do to a cell.

use super::{CLEAR, FAINT, Place, Underside, channel, clamp, isqrt, outline};
use crate::Cell;
use crate::executor::{Form, Piece, SoilRule};

/// The marks of an imprint that leaves moved soil loose, and of one in which it bears a load.
pub const LOOSE: i32 = FAINT - 1;
pub const BEARING: i32 = FAINT;
/// Moved soil remembers how far it has sunk in steps of 2^6 units: 4 mm, up to 75 cm.
pub const STEP_BITS: u32 = 6;
/// A load flattens a rim that is lower than it sinks, up to this height: 8 cm.
pub const FLATTENED: i32 = 1311;

/// What a piece meets at a cell.
#[derive(Clone, Copy)]
pub struct Target {
    pub cell: Cell,
    pub noise: u32,
    /// How far the piece sinks into undisturbed soil, and how far down the packed floor is.
    pub sink: i32,
    pub floor: i32,
}

/// The offset that a cell's soil had before any load pressed it.
///
/// Trodden soil was undisturbed. Moved soil has a faint mark, and keeps the steps that it has sunk
/// by in the part of its packing above `FAINT`, which a print that fades has left by then.
#[inline(always)]
pub fn unloaded(cell: Cell) -> i32 {
    let sunk = (i32::from(cell.packing()) - FAINT).max(0);
    match i32::from(cell.trail()) > FAINT {
        true => 0,
        false => (steps(cell.offset().into()) + sunk) << STEP_BITS,
    }
}

/// An offset to the nearest step. On this fixed ladder no rounding adds up from press to press.
#[inline(always)]
pub fn steps(offset: i32) -> i32 {
    (offset + (1 << (STEP_BITS - 1))) >> STEP_BITS
}

/// The offset from which a load sinks: that of a heap or a pit, and 0 among rims and refilled prints
/// of its own scale. So ruts have level floors, and traffic digs no deeper with each pass.
#[inline(always)]
pub fn base(unloaded: i32, sink: i32) -> i32 {
    let slack = 1 << STEP_BITS;
    let heap = clamp(
        2 * (unloaded - sink.min(FLATTENED) - slack),
        0,
        unloaded.max(0),
    );
    let pit = clamp(2 * (-unloaded - sink - slack), 0, (-unloaded).max(0));
    heap - pit
}

/// The offset that a piece presses a cell down to, times 256, plus 255 less the trail mark that it
/// leaves. The lowest imprint on a cell wins. At least `CLEAR << 8` where the piece holds nothing down.
#[inline(always)]
pub fn imprint(piece: &Piece, form: &Form, underside: Underside, target: Target) -> i32 {
    let base = match form.sinkage {
        0 => 0,
        _ => base(unloaded(target.cell), target.sink),
    };
    let sink = match base {
        0 => target.sink,
        _ => form.sinkage.min(target.floor + base),
    };
    let sink = sink.min(form.limit + base);
    let sunk = sink.max(0);
    let lift = match form.kind {
        Form::PICTURE => (underside.lift * sunk) >> 14,
        _ => underside.lift,
    };
    // The wall keeps its foot, and noise makes it steeper here and there.
    let up = 4096 - ((clamp(-underside.distance, 0, 4096) * form.wall) >> 8).min(4096);
    let steepness = 256 + ((channel(target.noise, form.wall_noise) * form.tear) >> 8);
    let inside = 4096 - ((up * steepness) >> 8).min(4096);
    let cover = (((inside * inside) >> 12) * (3 * 4096 - 2 * inside)) >> 12;
    let open = ((4096 - inside) * (4096 - inside)) >> 12;
    let lip = (((open * open) >> 12) * sunk.min(form.lip)) >> 12;
    let depth = sink - lift;
    let hollow = (depth.max(0) * cover) >> 12;
    let near = ((clamp(underside.distance + form.scree, 0, 4096) * form.wall) >> 7).min(4096);
    let debris = (((channel(target.noise, form.rim_noise) * form.debris) >> 4) * near) >> 12;
    let level = base + lip - depth.min(0) - hollow + ((hollow * debris) >> 12);
    // The floor is exact, and the rest is rounded as a rim is.
    let mut level = (level & !(form.rounding >> 12)).max(base - sink);
    if form.dig > 0 && hollow > 0 {
        let dug = (hollow * form.dig + (dither(piece, target.noise) & 4095)) >> 12;
        level = level.min((level.min(target.cell.offset().into()) - dug).max(-target.floor));
    }
    let mark = if form.rule == 1 {
        clamp((-level * 2).min(cover >> 3), 0, 255)
    } else if base != 0 {
        BEARING
    } else if form.action != Form::PRESS || (form.loaded == 0 && level > 0) {
        LOOSE
    } else {
        clamp(-level * 2, FAINT + 1, 255)
    };
    if inside > 0 && target.sink > 0 {
        (level << 8) + 255 - mark
    } else {
        CLEAR << 8
    }
}

/// Dither: bits that are uniform over cells and ticks, so that rounding by them is unbiased.
#[inline(always)]
pub fn dither(piece: &Piece, noise: u32) -> i32 {
    (noise >> 24 << 7).wrapping_add(piece.seed) as i32
}

/// What a brush digs from a cell in this tick.
#[inline(always)]
pub fn brush_depth(piece: &Piece, form: &Form, at: Place) -> i32 {
    let (falloff, dither) = (form.pattern, piece.phase);
    let radius = form.radii[0].min(form.radii[1]);
    let inside = ((clamp(-outline(form, at), 0, radius) * form.wall) >> 12).min(1 << 14);
    let (mut power, mut square, mut root) = (1 << 14, inside, inside);
    for bit in 0..5 {
        root = isqrt(root << 14);
        power = if falloff & (16 >> bit) != 0 {
            (power * root) >> 14
        } else {
            power
        };
        power = if falloff & (32 << bit) != 0 {
            (power * square) >> 14
        } else {
            power
        };
        square = (square * square) >> 14;
    }
    let depth = (((form.height >> 8) * power) >> 6) + (((form.height & 255) * power) >> 14);
    if inside > 0 {
        (depth + dither) >> 8
    } else {
        -1
    }
}

/// A cell after brushes that dig `depth` in all, and go no deeper than `sink`.
#[inline(always)]
pub fn brushed(cell: Cell, depth: i32, sink: i32) -> Cell {
    let before = i32::from(cell.offset());
    let offset = (before - depth).max((-sink).min(before));
    let mark = if offset < before {
        clamp(-offset, 0, 255)
    } else {
        0
    };
    Cell::new(offset as i16, cell.packing(), cell.trail().max(mark as u8))
}

/// The offset that a load stops at, negated, on that `depth` of a soil.
#[inline(always)]
pub fn floor(depth: i32, soil: &SoilRule) -> i32 {
    (depth * soil.give) >> 12
}

/// A cell after the winning `imprint`, on `depth` of a soil.
#[inline(always)]
pub fn pressed(cell: Cell, imprint: i32, depth: i32, soil: &SoilRule) -> Cell {
    let (level, mark) = (imprint >> 8, 255 - (imprint & 255));
    if level > i32::from(cell.offset()) {
        return cell;
    }
    let (packing, trail) = (i32::from(cell.packing()), i32::from(cell.trail()));
    let (packing, trail) = if soil.loosening > 0 && mark <= FAINT {
        let sunk = (unloaded(cell) >> STEP_BITS) - steps(level);
        (i32::from(mark == BEARING) * (FAINT + sunk).min(255), FAINT)
    } else {
        let to_floor = ((-level).max(0) * 16 / floor(depth, soil).max(1)).min(16);
        let was_moved = soil.loosening > 0 && trail <= FAINT;
        let packing = if was_moved { 0 } else { packing };
        let packed = (to_floor * (4096 - soil.loose) * 255) >> 16;
        (packing.max(packed), trail.max(mark))
    };
    Cell::new(level as i16, packing as u8, trail as u8)
}

/// How much of what a piece has `dug` from a cell it moves elsewhere. The rest is packed.
#[inline(always)]
pub fn spilled(piece: &Piece, form: &Form, soil: &SoilRule, dug: i32, noise: u32) -> i32 {
    (dug * soil.loose.max(form.thrown) + (dither(piece, noise) & form.rounding & 4095)) >> 12
}
