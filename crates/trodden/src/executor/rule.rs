//! The rule, for one cell at a time. Its formulas have twins of the same names in `cpu/lanes.rs`
//! and in WGSL.
//!
//! The ranges of `Piece`, `Form` and `SoilRule` rule overflow out, so results are the same with and
//! without its checks.

use super::{Form, LATTICE_SIDE, Lattice, MAX_SOILS, Piece, SoilRule};
use crate::Cell;

/// Raised whenever the same stamps would give other cells.
pub const VERSION: u32 = 1;
/// Exchanges between neighbours in a tick.
pub const EXCHANGES: usize = 4;
/// The eight neighbours, those side by side first.
pub const NEIGHBOURS: [(isize, isize); 8] = [
    (-1, 0),
    (1, 0),
    (0, -1),
    (0, 1),
    (-1, -1),
    (1, -1),
    (-1, 1),
    (1, 1),
];
/// Higher than any cell.
pub const CLEAR: i32 = 1 << 20;
/// The greatest length whose square can be doubled within 30 bits.
pub const FAR: i32 = 23170;
/// The strongest trail mark of soil that was moved but not trodden on.
pub const FAINT: i32 = 64;

pub type Soils = [SoilRule; MAX_SOILS];

#[inline(always)]
fn clamp(x: i32, low: i32, high: i32) -> i32 {
    x.max(low).min(high)
}

/// The square root of 0 to 2^30, rounded down. The float only guesses; the result is exact.
#[inline(always)]
pub fn isqrt(x: i32) -> i32 {
    // Adding 2^23 leaves the nearest integer in the low bits.
    let root = ((x as f32).sqrt() + 8_388_608.0).to_bits() as i32 & 0xffff;
    root - i32::from(root * root > x)
}

/// 0 to 4096 and back, every 8192.
#[inline(always)]
fn triangle(phase: i32) -> i32 {
    ((phase & 8191) - 4096).abs()
}

/// The depth at a lattice node.
#[inline(always)]
pub fn node_depth(node: u32) -> i32 {
    (node & 0xffff) as i32
}

/// How far a piece sinks at a lattice node.
#[inline(always)]
pub fn node_sink(form: &Form, soils: &Soils, node: u32) -> i32 {
    let soil = (node >> 16) as usize & 7;
    let sink = (form.sinks[soil / 2] >> (soil % 2 * 16)) as i32 & 0xffff;
    let give = if form.loaded == 1 {
        soils[soil].give
    } else {
        4096
    };
    sink.min((node_depth(node) * give) >> 12)
}

/// Eight times what lies between two nodes, at the centre of a column or a row.
#[inline(always)]
pub fn across_square(from: i32, to: i32, cell: usize) -> i32 {
    8 * from + (to - from) * (cell as i32 % 4 * 2 + 1)
}

/// The values at the corners of a cell's square of the lattice, interpolated at its centre.
#[inline(always)]
pub fn between_nodes([a, b, c, d]: [i32; 4], column: usize, row: usize) -> i32 {
    across_square(
        across_square(a, b, column),
        across_square(c, d, column),
        row,
    ) >> 6
}

/// The corners of a cell's square of the lattice.
#[inline(always)]
pub fn nodes_around(lattice: &Lattice, column: usize, row: usize) -> [u32; 4] {
    let first = row / 4 * LATTICE_SIDE + column / 4;
    let below = first + LATTICE_SIDE;
    [
        lattice[first],
        lattice[first + 1],
        lattice[below],
        lattice[below + 1],
    ]
}

/// The index of the soil in the square that a node is the first corner of.
#[inline(always)]
pub fn square_soil(node: u32) -> usize {
    (node >> 20) as usize & 7
}

/// Where a cell lies from a piece.
#[derive(Clone, Copy)]
pub struct Place {
    /// Along the piece, from the middle of its slide.
    along: i32,
    /// `u` and `v` from the nearest point of its slide.
    u: i32,
    v: i32,
}

/// The place of the cell that lies `x` and `z` from a piece's origin.
#[inline(always)]
pub fn place(piece: &Piece, form: &Form, x: i32, z: i32) -> Place {
    let [cos, sin] = piece.axis;
    let u = (x * cos + z * sin + piece.start[0]) >> form.shift;
    let v = (z * cos - x * sin + piece.start[1]) >> form.shift;
    Place {
        along: v,
        u: clamp(u - clamp(u, -piece.slide[0], piece.slide[0]), -FAR, FAR),
        v: clamp(v - clamp(v, -piece.slide[1], piece.slide[1]), -FAR, FAR),
    }
}

/// A piece's underside over a cell.
#[derive(Clone, Copy)]
pub struct Underside {
    /// How far the cell lies outside the top of the wall.
    pub distance: i32,
    /// The height above the lowest point. For a picture, as a share of the sinkage, Q14.
    pub lift: i32,
}

/// The distance outside a rectangle with elliptical corners.
#[inline(always)]
fn outline(form: &Form, at: Place) -> i32 {
    let u = (at.u.abs() - form.core[0]).max(0);
    let v = (at.v.abs() - form.core[1]).max(0);
    let (round_u, round_v) = ((u * form.scale[0]) >> 14, (v * form.scale[1]) >> 14);
    let [a, b] = form.radii;
    // Each term is at most the true distance, so the greatest is the closest to it.
    (isqrt(round_u * round_u + round_v * round_v) - a.min(b))
        .max(u - a)
        .max(v - b)
}

/// The lift of an ellipsoid.
#[inline(always)]
fn dome(form: &Form, at: Place) -> i32 {
    let u = (((at.u.abs() - form.flat[0]).max(0) * form.curve[0]) >> 8).min(1 << 14);
    let v = (((at.v.abs() - form.flat[1]).max(0) * form.curve[1]) >> 8).min(1 << 14);
    (((1 << 14) - isqrt(((1 << 28) - u * u - v * v).max(0))) * form.height) >> 12
}

/// The lift of staggered, slanting lugs either side of a plain rib. They keep their place on the
/// ground as the wheel rolls.
#[inline(always)]
fn tread(piece: &Piece, form: &Form, at: Place) -> i32 {
    let (frequency, phase) = (form.pattern, piece.phase);
    let along = (at.along - at.u.abs() / 2).wrapping_mul(frequency);
    let stagger = if at.u < 0 { 4096 } else { 0 };
    let groove = clamp(
        triangle((phase.wrapping_sub(along) >> 11) + stagger) * 2 - 2048,
        0,
        4096,
    );
    let shoulder = clamp(
        ((at.u.abs().min(form.core[0] + form.radii[0]) * frequency) >> 10) - 3000,
        0,
        4096,
    );
    (((groove * shoulder) >> 12) * form.tread) >> 12
}

/// A sole's underside, interpolated between four texels.
#[inline(always)]
fn sole(form: &Form, atlas: &[u32], at: Place) -> Underside {
    let [core_u, core_v] = form.core;
    let (u, v) = (clamp(at.u, -core_u, core_u), clamp(at.v, -core_v, core_v));
    let (x, z) = (
        ((u + core_u) * form.scale[0]) >> 14,
        ((v + core_v) * form.scale[1]) >> 14,
    );
    let [first, width] = form.flat;
    let index = first + (z >> 8) * width + (x >> 8);
    // A texel past the level's edge has no weight.
    let texel = |index: i32| atlas[(index as u32 as usize).min(atlas.len() - 1)];
    let (a, b, c, d) = (
        texel(index),
        texel(index + 1),
        texel(index + width),
        texel(index + width + 1),
    );
    let mix = |from: i32, to: i32, t: i32| from + (((to - from) * (t & 255)) >> 8);
    let half = |shift: u32| {
        let part = |texel: u32| (texel >> shift) as i32 & 0xffff;
        mix(mix(part(a), part(b), x), mix(part(c), part(d), x), z)
    };
    let beyond = isqrt((at.u - u) * (at.u - u) + (at.v - v) * (at.v - v));
    Underside {
        distance: beyond + (((half(0) - 32768) * form.curve[0]) >> 14) - form.radii[0],
        lift: ((half(16) >> 2) * form.height) >> 12,
    }
}

/// The underside of a piece.
#[inline(always)]
pub fn underside(piece: &Piece, form: &Form, atlas: &[u32], at: Place) -> Underside {
    let lift = match form.kind {
        Form::SOLID | Form::PICTURE => return sole(form, atlas, at),
        Form::ROUND => dome(form, at),
        Form::WHEEL => dome(form, at) + tread(piece, form, at),
        _ => 0,
    };
    Underside {
        distance: outline(form, at),
        lift,
    }
}

/// The offset that a piece presses a cell down to, times 256, plus 255 less the trail mark that it
/// leaves: the lower, the more it wins. At least `CLEAR << 8` where the piece holds nothing down.
#[inline(always)]
pub fn imprint(form: &Form, underside: Underside, sink: i32) -> i32 {
    let lift = match form.kind {
        Form::PICTURE => (underside.lift * sink) >> 14,
        _ => underside.lift,
    };
    let inside = ((clamp(-underside.distance, 0, 4096) * form.wall) >> 8).min(4096);
    let cover = (((inside * inside) >> 12) * (3 * 4096 - 2 * inside)) >> 12;
    let open = ((4096 - inside) * (4096 - inside)) >> 12;
    let lip = (((open * open) >> 12) * sink.min(form.lip)) >> 12;
    let depth = sink - lift;
    let level = lip - depth.min(0) - ((depth.max(0) * cover) >> 12);
    let mark = clamp((-level * 2).min(cover >> 3), 0, 255);
    if inside > 0 && sink > 0 {
        (level << 8) + 255 - mark
    } else {
        CLEAR << 8
    }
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

/// A cell after the winning `imprint`, on `depth` of a soil with that `give` and `loose` share.
#[inline(always)]
pub fn pressed(cell: Cell, imprint: i32, depth: i32, give: i32, loose: i32) -> Cell {
    let level = imprint >> 8;
    // Comparing with each bit of the quotient in turn divides without a division.
    let (mut rest, mut to_floor) = ((-level).max(0) * 16, 0);
    let floor = ((depth * give) >> 12).max(1);
    for bit in [16, 8, 4, 2, 1] {
        let fits = rest >= floor * bit;
        rest -= if fits { floor * bit } else { 0 };
        to_floor += if fits { bit } else { 0 };
    }
    let packing = ((to_floor.min(16) * (4096 - loose) * 255) >> 16) as u8;
    let trail = 255 - imprint as u8;
    let lowered = Cell::new(
        level as i16,
        cell.packing().max(packing),
        cell.trail().max(trail),
    );
    if level <= i32::from(cell.offset()) {
        lowered
    } else {
        cell
    }
}

/// How much of a piece's rim belongs on the cell `x` and `z` from its origin: 0 to 255.
#[inline(always)]
pub fn rim_weight(piece: &Piece, form: &Form, at: Place, distance: i32, x: i32, z: i32) -> i32 {
    let out = ((clamp(distance, 0, 1 << 14) * (form.rim >> 2)) >> 6).min(4096);
    let rest = ((4096 - out) * (4096 - out)) >> 12;
    let profile = (((out * rest) >> 12) * 27) >> 6;
    let ahead = clamp(
        128 + ((at.u * piece.ahead[0] + at.v * piece.ahead[1]) >> 12),
        0,
        255,
    );
    // Three crossing waves, about as long as the rim is wide, make clods.
    let step = form.rim >> (form.shift - 6);
    let wave = |along_x: i32, along_z: i32, seed: u32| {
        triangle((((x * along_x + z * along_z).wrapping_mul(step)) >> 1).wrapping_add(seed as i32))
    };
    let waves =
        wave(9, 4, piece.seed) + wave(-5, 12, piece.seed >> 8) + wave(-14, -11, piece.seed >> 16);
    (profile * ahead * (64 + (waves >> 6))) >> 16
}

/// How much a cell that nothing holds down welcomes a rim, Q8. A rim never fills an older print.
#[inline(always)]
pub fn rim_room(cell: Cell, depth: i32) -> i32 {
    clamp((2 * i32::from(cell.offset()) + 256).min(depth), 0, 256)
}

/// The height of rim for each unit of weight, Q12.
pub fn rim_share(spilled: u64, weight: u32) -> u32 {
    ((spilled << 12).checked_div(weight.into())).map_or(0, |share| share.min((1 << 23) - 1) as u32)
}

/// Adds one piece's part to a cell's `heap` of rim, Q12.
#[inline(always)]
pub fn heaped(heap: u32, weight: i32, share: u32) -> u32 {
    (heap + weight as u32 * share).min(1 << 28)
}

/// A cell that soil was moved to or from, which leaves a faint mark.
#[inline(always)]
pub fn moved(cell: Cell, offset: i32) -> Cell {
    let mark = (offset.abs() >> 5 << 3).min(FAINT) as u8;
    let moved = Cell::new(offset as i16, cell.packing(), cell.trail().max(mark));
    if offset == i32::from(cell.offset()) {
        cell
    } else {
        moved
    }
}

/// A cell under its heap of rim.
#[inline(always)]
pub fn raised(cell: Cell, heap: u32, max_rim: i32) -> Cell {
    let offset = i32::from(cell.offset());
    moved(
        cell,
        (offset + (heap >> 12) as i32).min(max_rim.max(offset)),
    )
}

/// All that settling needs of a cell: 16 bits of offset, 12 of depth in eights and 3 of soil, with
/// the top bit set. 0 for a cell that is hard or held down, which is a wall.
#[inline(always)]
pub fn grain(cell: Cell, depth: i32, soil: usize, held: bool) -> u32 {
    let bits = u32::from(cell.offset() as u16) | (depth as u32 >> 3) << 16 | (soil as u32) << 28;
    if held || depth == 0 {
        0
    } else {
        bits | 1 << 31
    }
}

/// A grain's offset.
#[inline(always)]
pub fn grain_offset(grain: u32) -> i32 {
    (grain as i16).into()
}

/// A grain's soil.
#[inline(always)]
pub fn grain_soil(grain: u32) -> usize {
    (grain >> 28) as usize & 7
}

/// The most that may flow from a grain at that `offset` to each neighbour, so that the bed holds.
#[inline(always)]
pub fn grain_spare(grain: u32, offset: i32) -> i32 {
    ((offset >> 3) + ((grain >> 16) & 0xfff) as i32).max(0)
}

/// What flows down a step that is `excess` higher than the soil holds. It rounds up, so a slope
/// comes to rest exactly at the angle of repose.
#[inline(always)]
pub fn flow(excess: i32, rate: i32, spare: i32) -> i32 {
    clamp((excess * rate + 2047) >> 11, 0, spare)
}
