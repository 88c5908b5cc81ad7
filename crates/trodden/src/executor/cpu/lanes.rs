//! The rule, for 16 cells at a time. Each function is the twin of the one of the same name in
//! `rule`, which explains it.

use fearless_simd::{f32x16, i32x16, prelude::*};

use crate::executor::rule::{BEARING, CEILING, CLEAR, FAINT, FAR, FLATTENED, LOOSE, STEP_BITS};
use crate::executor::{Form, Noise, Piece, SoilRule};

pub type Lanes<S> = i32x16<S>;

#[inline(always)]
fn clamp<S: Simd>(x: Lanes<S>, low: i32, high: i32) -> Lanes<S> {
    x.max(low).min(high)
}

#[inline(always)]
pub fn splat<S: Simd>(like: Lanes<S>, value: i32) -> Lanes<S> {
    Lanes::splat(like.simd, value)
}

#[inline(always)]
fn isqrt<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let root: Lanes<S> = (x.to_float::<f32x16<S>>().sqrt() + 0.5).to_int();
    (root * root).simd_gt(x).select(root - 1, root)
}

#[inline(always)]
fn triangle<S: Simd>(phase: Lanes<S>) -> Lanes<S> {
    ((phase & 8191) - 4096).abs()
}

#[inline(always)]
pub fn offset<S: Simd>(cell: Lanes<S>) -> Lanes<S> {
    (cell << 16) >> 16
}

#[inline(always)]
fn packing<S: Simd>(cell: Lanes<S>) -> Lanes<S> {
    (cell >> 16) & 255
}

#[inline(always)]
fn trail<S: Simd>(cell: Lanes<S>) -> Lanes<S> {
    (cell >> 24) & 255
}

#[inline(always)]
fn new_cell<S: Simd>(offset: Lanes<S>, packing: Lanes<S>, trail: Lanes<S>) -> Lanes<S> {
    (offset & 0xffff) | (packing << 16) | (trail << 24)
}

#[inline(always)]
fn channel<S: Simd>(noise: Lanes<S>, shift: u32) -> Lanes<S> {
    (noise >> shift) & 255
}

#[derive(Clone, Copy)]
pub struct Place<S: Simd> {
    along: Lanes<S>,
    u: Lanes<S>,
    v: Lanes<S>,
}

impl<S: Simd> Place<S> {
    #[inline(always)]
    pub fn store(self) -> [[i32; 16]; 3] {
        [self.along.into(), self.u.into(), self.v.into()]
    }

    #[inline(always)]
    pub fn load(simd: S, &[along, u, v]: &[[i32; 16]; 3]) -> Self {
        Self {
            along: along.simd_into(simd),
            u: u.simd_into(simd),
            v: v.simd_into(simd),
        }
    }
}

#[inline(always)]
pub fn place<S: Simd>(piece: &Piece, form: &Form, [x, z]: [Lanes<S>; 2]) -> Place<S> {
    let [cos, sin] = piece.axis;
    let u = (x * cos + z * sin + piece.start[0]) >> form.shift;
    let v = (z * cos - x * sin + piece.start[1]) >> form.shift;
    Place {
        along: v,
        u: clamp(u - clamp(u, -piece.slide[0], piece.slide[0]), -FAR, FAR),
        v: clamp(v - clamp(v, -piece.slide[1], piece.slide[1]), -FAR, FAR),
    }
}

#[inline(always)]
pub fn outline<S: Simd>(form: &Form, at: Place<S>) -> Lanes<S> {
    let (u, v) = (
        (at.u.abs() - form.core[0]).max(0),
        (at.v.abs() - form.core[1]).max(0),
    );
    let (round_u, round_v) = ((u * form.scale[0]) >> 14, (v * form.scale[1]) >> 14);
    let [a, b] = form.radii;
    (isqrt(round_u * round_u + round_v * round_v) - a.min(b))
        .max(u - a)
        .max(v - b)
}

#[inline(always)]
pub fn dome<S: Simd>(form: &Form, at: Place<S>) -> Lanes<S> {
    let u = (((at.u.abs() - form.flat[0]).max(0) * form.curve[0]) >> 8).min(1 << 14);
    let v = (((at.v.abs() - form.flat[1]).max(0) * form.curve[1]) >> 8).min(1 << 14);
    ((16384 - isqrt((splat(u, 1 << 28) - u * u - v * v).max(0))) * form.height) >> 12
}

#[inline(always)]
pub fn tread<S: Simd>(piece: &Piece, form: &Form, at: Place<S>) -> Lanes<S> {
    let along = (at.along - (at.u.abs() >> 1)) * form.pattern;
    let stagger = (at.u >> 31) & 4096;
    let groove = clamp(
        triangle(((piece.phase - along) >> 11) + stagger) * 2 - 2048,
        0,
        4096,
    );
    let across = at.u.abs().min(form.core[0] + form.radii[0]);
    let shoulder = clamp(((across * form.pattern) >> 10) - 3000, 0, 4096);
    (((groove * shoulder) >> 12) * form.tread) >> 12
}

/// The four texels around each cell.
pub struct Texels<S: Simd> {
    corners: [Lanes<S>; 4],
    x: Lanes<S>,
    z: Lanes<S>,
}

impl<S: Simd> Texels<S> {
    #[inline(always)]
    fn mix(&self, shift: u32) -> Lanes<S> {
        let [a, b, c, d] = self.corners;
        let (a, c) = ((a >> shift) & 0xffff, (c >> shift) & 0xffff);
        let above = a + (((((b >> shift) & 0xffff) - a) * self.x) >> 8);
        let below = c + (((((d >> shift) & 0xffff) - c) * self.x) >> 8);
        above + (((below - above) * self.z) >> 8)
    }

    #[inline(always)]
    pub fn lift(&self, form: &Form) -> Lanes<S> {
        ((self.mix(16) >> 2) * form.height) >> 12
    }
}

/// The texel at each index, and the next one.
#[inline(always)]
fn gather<S: Simd>(atlas: &[u32], indices: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let mut pairs = [[0; 2]; 16];
    if indices
        .cast_unsigned()
        .simd_lt(atlas.len().saturating_sub(1) as u32)
        .all_true()
    {
        for (pair, &index) in pairs.iter_mut().zip(indices.as_array()) {
            pair.copy_from_slice(&atlas[index as u32 as usize..][..2]);
        }
    } else {
        pairs = gather_near_end(atlas, indices.to_array());
    }
    let [low, high]: [[i32; 16]; 2] = bytemuck::cast(pairs);
    Lanes::simd_from(indices.simd, low).deinterleave(high)
}

#[cold]
fn gather_near_end(atlas: &[u32], indices: [i32; 16]) -> [[u32; 2]; 16] {
    indices
        .map(|index| [index, index + 1].map(|at| atlas[(at as u32 as usize).min(atlas.len() - 1)]))
}

/// The distance outside a sole, and the texels that its lift follows from.
#[inline(always)]
pub fn sole<S: Simd>(form: &Form, atlas: &[u32], at: Place<S>) -> (Lanes<S>, Texels<S>) {
    let ([core_u, core_v], [first, width]) = (form.core, form.flat);
    let (u, v) = (clamp(at.u, -core_u, core_u), clamp(at.v, -core_v, core_v));
    let (x, z) = (
        ((u + core_u) * form.scale[0]) >> 14,
        ((v + core_v) * form.scale[1]) >> 14,
    );
    let index = (z >> 8) * width + (x >> 8) + first;
    let ((a, b), (c, d)) = (gather(atlas, index), gather(atlas, index + width));
    let texels = Texels {
        corners: [a, b, c, d],
        x: x & 255,
        z: z & 255,
    };
    let beyond = isqrt((at.u - u) * (at.u - u) + (at.v - v) * (at.v - v));
    let distance = beyond + (((texels.mix(0) - 32768) * form.curve[0]) >> 14) - form.radii[0];
    (distance, texels)
}

#[derive(Clone, Copy)]
pub struct Target<S: Simd> {
    pub cell: Lanes<S>,
    pub noise: Lanes<S>,
    pub sink: Lanes<S>,
    pub floor: Lanes<S>,
}

#[inline(always)]
fn unloaded<S: Simd>(cell: Lanes<S>) -> Lanes<S> {
    let sunk = (packing(cell) - FAINT).max(0);
    (trail(cell).simd_gt(FAINT)).select(splat(cell, 0), (steps(offset(cell)) + sunk) << STEP_BITS)
}

#[inline(always)]
fn steps<S: Simd>(offset: Lanes<S>) -> Lanes<S> {
    (offset + (1 << (STEP_BITS - 1))) >> STEP_BITS
}

#[inline(always)]
fn base<S: Simd>(unloaded: Lanes<S>, sink: Lanes<S>) -> Lanes<S> {
    let is_heap = unloaded.simd_gt(0);
    let slack = is_heap.select(sink.min(FLATTENED), sink) + (1 << STEP_BITS);
    let size = ((unloaded.abs() - slack) << 1).max(0).min(unloaded.abs());
    is_heap.select(size, -size)
}

#[inline(always)]
pub fn imprint<S: Simd>(
    piece: &Piece,
    form: &Form,
    [distance, lift]: [Lanes<S>; 2],
    target: Target<S>,
) -> Lanes<S> {
    let base = match form.sinkage {
        0 => splat(lift, 0),
        _ => base(unloaded(target.cell), target.sink),
    };
    let sink = (base.simd_eq(0)).select(target.sink, (target.floor + base).min(form.sinkage));
    let sink = sink.min(base + form.limit);
    let sunk = sink.max(0);
    let lift = match form.kind {
        Form::PICTURE => (lift * sunk) >> 14,
        _ => lift,
    };
    let mut up = 4096 - ((clamp(-distance, 0, 4096) * form.wall) >> 8).min(4096);
    if form.tear > 0 {
        let steepness = ((channel(target.noise, form.wall_noise) * form.tear) >> 8) + 256;
        up = ((up * steepness) >> 8).min(4096);
    }
    let inside = 4096 - up;
    let cover = (((inside * inside) >> 12) * (3 * 4096 - (inside << 1))) >> 12;
    let open = (up * up) >> 12;
    let lip = (((open * open) >> 12) * sunk.min(form.lip)) >> 12;
    let depth = sink - lift;
    let hollow = (depth.max(0) * cover) >> 12;
    let mut level = base + lip - depth.min(0) - hollow;
    if form.debris > 0 {
        let near = ((clamp(distance + form.scree, 0, 4096) * form.wall) >> 7).min(4096);
        let debris = (((channel(target.noise, form.rim_noise) * form.debris) >> 4) * near) >> 12;
        level += (hollow * debris) >> 12;
    }
    level = (level & !(form.rounding >> 12)).max(base - sink);
    if form.dig > 0 {
        let dug = (hollow * form.dig + (dither(piece, target.noise) & 4095)) >> 12;
        let deeper = (level.min(offset(target.cell)) - dug).max(-target.floor);
        level = hollow.simd_gt(0).select(level.min(deeper), level);
    }
    let mark = if form.rule == 1 {
        clamp((-level << 1).min(cover >> 3), 0, 255)
    } else {
        let (loose, trodden) = (splat(level, LOOSE), clamp(-level << 1, FAINT + 1, 255));
        let mark = match (form.action, form.loaded) {
            (Form::PRESS, 0) => level.simd_gt(0).select(loose, trodden),
            (Form::PRESS, _) => trodden,
            _ => loose,
        };
        base.simd_eq(0).select(mark, splat(mark, BEARING))
    };
    (inside.simd_gt(0) & target.sink.simd_gt(0))
        .select((level << 8) + 255 - mark, splat(sink, CLEAR << 8))
}

#[inline(always)]
fn dither<S: Simd>(piece: &Piece, noise: Lanes<S>) -> Lanes<S> {
    (channel(noise, 24) << 7) + piece.seed as i32
}

#[inline(always)]
pub fn brush_depth<S: Simd>(piece: &Piece, form: &Form, at: Place<S>) -> Lanes<S> {
    let radius = form.radii[0].min(form.radii[1]);
    let inside = ((clamp(-outline(form, at), 0, radius) * form.wall) >> 12).min(1 << 14);
    let (mut power, mut square, mut root) = (splat(inside, 1 << 14), inside, inside);
    for bit in 0..5 {
        root = isqrt(root << 14);
        if form.pattern & (16 >> bit) != 0 {
            power = (power * root) >> 14;
        }
        if form.pattern & (32 << bit) != 0 {
            power = (power * square) >> 14;
        }
        square = (square * square) >> 14;
    }
    let depth = ((power * (form.height >> 8)) >> 6) + ((power * (form.height & 255)) >> 14);
    inside
        .simd_gt(0)
        .select((depth + piece.phase) >> 8, splat(inside, -1))
}

#[inline(always)]
pub fn brushed<S: Simd>(cell: Lanes<S>, depth: Lanes<S>, sink: Lanes<S>) -> Lanes<S> {
    let (before, none) = (offset(cell), splat(cell, 0));
    let after = (before - depth).max((-sink).min(before));
    let mark = after.simd_lt(before).select(clamp(-after, 0, 255), none);
    new_cell(after, packing(cell), trail(cell).max(mark))
}

#[inline(always)]
pub fn floor<S: Simd>(depth: Lanes<S>, soil: &SoilRule) -> Lanes<S> {
    (depth * soil.give) >> 12
}

#[inline(always)]
pub fn pressed<S: Simd>(
    cell: Lanes<S>,
    imprint: Lanes<S>,
    depth: Lanes<S>,
    soil: &SoilRule,
) -> Lanes<S> {
    let (level, mark, none) = (imprint >> 8, !imprint & 255, splat(cell, 0));
    // Comparing with each bit of the quotient in turn divides without a division.
    let (mut rest, mut to_floor) = ((-level).max(0) << 4, none);
    let floor = floor(depth, soil).max(1);
    for bit in [4, 3, 2, 1, 0] {
        let fits = rest.simd_ge(floor << bit);
        rest = fits.select(rest - (floor << bit), rest);
        to_floor = fits.select(to_floor + (1 << bit), to_floor);
    }
    let mut packed = (to_floor.min(16) * ((4096 - soil.loose) * 255)) >> 16;
    let mut marked = trail(cell).max(mark);
    if soil.loosening == 0 {
        packed = packed.max(packing(cell));
    } else {
        let sunk = (unloaded(cell) >> STEP_BITS) - steps(level);
        let kept = mark.simd_eq(BEARING).select((sunk + FAINT).min(255), none);
        let trodden = packed.max(trail(cell).simd_gt(FAINT).select(packing(cell), none));
        packed = mark.simd_gt(FAINT).select(trodden, kept);
        marked = mark.simd_gt(FAINT).select(marked, splat(cell, FAINT));
    }
    (level.simd_le(offset(cell))).select(new_cell(level, packed, marked), cell)
}

#[inline(always)]
pub fn spilled<S: Simd>(
    piece: &Piece,
    form: &Form,
    soil: &SoilRule,
    dug: Lanes<S>,
    noise: Lanes<S>,
) -> Lanes<S> {
    (dug * soil.loose.max(form.thrown) + (dither(piece, noise) & (form.rounding & 4095))) >> 12
}

#[inline(always)]
pub fn rim_weight<S: Simd>(
    piece: &Piece,
    form: &Form,
    at: Place<S>,
    distance: Lanes<S>,
    cells: [Lanes<S>; 2],
    noise: Lanes<S>,
) -> Lanes<S> {
    let out = ((clamp(distance + form.inset, 0, 1 << 14) * (form.rim >> 2)) >> 6).min(4096);
    let clods = match form.rule {
        1 => waves(piece, form, cells),
        _ => 256 - (((255 - channel(noise, form.rim_noise)) * form.clods) >> 8),
    };
    if form.action == Form::POUR {
        return ((4096 - out) * clods * 255) >> 20;
    }
    let rest = ((4096 - out) * (4096 - out)) >> 12;
    let profile = ((((out * form.rise).min(4096) * rest) >> 12) * form.gain) >> 6;
    let ahead = clamp(
        ((at.u * piece.ahead[0] + at.v * piece.ahead[1]) >> 12) + 128,
        0,
        255,
    );
    let aside = (((at.u * piece.across[0] + at.v * piece.across[1]) >> 10) - piece.aside).abs();
    let side = clamp(
        if piece.swath > 0 { -aside } else { aside } + piece.swath,
        form.least_side,
        256,
    );
    (((profile * ahead * clods) >> 16) * side) >> 8
}

#[inline(always)]
fn waves<S: Simd>(piece: &Piece, form: &Form, [x, z]: [Lanes<S>; 2]) -> Lanes<S> {
    let (step, mut waves) = (form.rim >> (form.shift - 6), splat(x, 0));
    for (along_x, along_z, shift) in [(9, 4, 0), (-5, 12, 8), (-14, -11, 16)] {
        let phase = (x * (along_x * step) + z * (along_z * step)) >> 1;
        waves += triangle(phase + (piece.seed >> shift) as i32);
    }
    (waves >> 6) + 64
}

#[inline(always)]
pub fn rim_room<S: Simd>(
    cell: Lanes<S>,
    depth: Lanes<S>,
    soil: &SoilRule,
    conserves: bool,
) -> Lanes<S> {
    let least = if conserves { 256 } else { soil.refill };
    clamp((offset(cell) << 1) + 256, least, 256).min(depth)
}

#[inline(always)]
pub fn laid<S: Simd>(
    piece: &Piece,
    form: &Form,
    weight: Lanes<S>,
    share: u32,
    noise: Lanes<S>,
) -> Lanes<S> {
    (weight * share as i32 + (dither(piece, noise) & form.rounding)) & !form.rounding
}

#[inline(always)]
pub fn heaped<S: Simd>(heap: Lanes<S>, laid: Lanes<S>) -> Lanes<S> {
    (heap + laid).cast_unsigned().min(1 << 28).cast_signed()
}

#[inline(always)]
pub fn moved<S: Simd>(cell: Lanes<S>, to: Lanes<S>, loosening: i32) -> Lanes<S> {
    let loosened = (to - offset(cell)).abs() * loosening;
    let mark = ((to.abs() >> 5) << 3).max(trail(cell)).min(FAINT);
    let (packing, trail) = (packing(cell) - loosened, trail(cell) - loosened);
    (to.simd_eq(offset(cell))).select(cell, new_cell(to, packing.max(0), trail.max(mark)))
}

#[inline(always)]
pub fn raised<S: Simd>(
    cell: Lanes<S>,
    heap: Lanes<S>,
    soil: &SoilRule,
    noise: Lanes<S>,
    conserves: bool,
) -> Lanes<S> {
    let highest = match conserves {
        true => splat(cell, CEILING),
        false => {
            (soil.max_rim - (((255 - channel(noise, soil.crest_noise)) * soil.crest) >> 8))
                & !soil.rounding
        }
    };
    let to = (offset(cell) + (heap >> 12)).min(offset(cell).max(highest));
    moved(cell, to, soil.loosening)
}

#[inline(always)]
pub fn toppled<S: Simd>(
    cell: Lanes<S>,
    opened: Lanes<S>,
    depth: Lanes<S>,
    soil: &SoilRule,
    noise: Lanes<S>,
) -> Lanes<S> {
    let stump = ((channel(noise, Noise::FOLDS) + 64) * soil.stump) >> 8;
    let clod = clamp(opened + soil.max_rim, 0, soil.max_rim);
    let thin = offset(cell) - opened.max(-floor(depth, soil)) - stump - clod;
    let fallen = depth.simd_gt(0).select(thin.max(0), splat(cell, 0));
    let after = offset(cell) - ((fallen * soil.topple) >> 12 & !soil.rounding);
    let sunk = (packing(cell) + steps(offset(cell)) - steps(after)).min(255);
    let bears = packing(cell).simd_gt(FAINT) & trail(cell).simd_le(FAINT);
    bears.select(
        new_cell(after, sunk, trail(cell)),
        moved(cell, after, soil.loosening),
    )
}
