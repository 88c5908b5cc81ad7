//! The rule, for 16 cells at a time. Each function is the twin of the one of the same name in
//! `rule.rs`, which explains it.

use fearless_simd::{f32x16, i32x16, prelude::*};

use crate::executor::rule::{CLEAR, FAINT, FAR};
use crate::executor::{Form, Piece, SoilRule};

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

/// A cell at another offset, whose packing and trail mark are at least those given.
#[inline(always)]
fn marked<S: Simd>(
    cell: Lanes<S>,
    offset: Lanes<S>,
    packing: Lanes<S>,
    trail: Lanes<S>,
) -> Lanes<S> {
    let (packing, trail) = (
        packing.max((cell >> 16) & 255),
        trail.max((cell >> 24) & 255),
    );
    (offset & 0xffff) | (packing << 16) | (trail << 24)
}

#[derive(Clone, Copy)]
pub struct Place<S: Simd> {
    along: Lanes<S>,
    u: Lanes<S>,
    v: Lanes<S>,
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

#[inline(always)]
pub fn imprint<S: Simd>(
    form: &Form,
    distance: Lanes<S>,
    lift: Lanes<S>,
    sink: Lanes<S>,
) -> Lanes<S> {
    let lift = if form.kind == Form::PICTURE {
        (lift * sink) >> 14
    } else {
        lift
    };
    let inside = ((clamp(-distance, 0, 4096) * form.wall) >> 8).min(4096);
    let cover = (((inside * inside) >> 12) * (3 * 4096 - inside * 2)) >> 12;
    let open = ((4096 - inside) * (4096 - inside)) >> 12;
    let lip = (((open * open) >> 12) * sink.min(form.lip)) >> 12;
    let depth = sink - lift;
    let level = lip - depth.min(0) - ((depth.max(0) * cover) >> 12);
    let mark = clamp((-level * 2).min(cover >> 3), 0, 255);
    (inside.simd_gt(0) & sink.simd_gt(0)).select((level << 8) + 255 - mark, splat(sink, CLEAR << 8))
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
    marked(
        cell,
        after,
        none,
        after.simd_lt(before).select(clamp(-after, 0, 255), none),
    )
}

#[inline(always)]
pub fn pressed<S: Simd>(
    cell: Lanes<S>,
    imprint: Lanes<S>,
    depth: Lanes<S>,
    soil: &SoilRule,
) -> Lanes<S> {
    let level = imprint >> 8;
    let (mut rest, mut to_floor) = ((-level).max(0) * 16, splat(cell, 0));
    let floor = ((depth * soil.give) >> 12).max(1);
    for bit in [16, 8, 4, 2, 1] {
        let fits = rest.simd_ge(floor * bit);
        rest = fits.select(rest - floor * bit, rest);
        to_floor = fits.select(to_floor + bit, to_floor);
    }
    let packing = (to_floor.min(16) * ((4096 - soil.loose) * 255)) >> 16;
    level
        .simd_le(offset(cell))
        .select(marked(cell, level, packing, !imprint & 255), cell)
}

#[inline(always)]
pub fn rim_weight<S: Simd>(
    piece: &Piece,
    form: &Form,
    at: Place<S>,
    distance: Lanes<S>,
    [x, z]: [Lanes<S>; 2],
) -> Lanes<S> {
    let out = ((clamp(distance, 0, 1 << 14) * (form.rim >> 2)) >> 6).min(4096);
    let rest = ((4096 - out) * (4096 - out)) >> 12;
    let profile = (((out * rest) >> 12) * 27) >> 6;
    let ahead = clamp(
        ((at.u * piece.ahead[0] + at.v * piece.ahead[1]) >> 12) + 128,
        0,
        255,
    );
    let (step, mut waves) = (form.rim >> (form.shift - 6), splat(x, 0));
    for (along_x, along_z, shift) in [(9, 4, 0), (-5, 12, 8), (-14, -11, 16)] {
        let phase = (x * (along_x * step) + z * (along_z * step)) >> 1;
        waves += triangle(phase + (piece.seed >> shift) as i32);
    }
    (profile * ahead * ((waves >> 6) + 64)) >> 16
}

#[inline(always)]
pub fn rim_room<S: Simd>(cell: Lanes<S>, depth: Lanes<S>) -> Lanes<S> {
    clamp((offset(cell) * 2 + 256).min(depth), 0, 256)
}

#[inline(always)]
pub fn heaped<S: Simd>(heap: Lanes<S>, weight: Lanes<S>, share: u32) -> Lanes<S> {
    (heap + weight * share as i32)
        .cast_unsigned()
        .min(1 << 28)
        .cast_signed()
}

#[inline(always)]
pub fn moved<S: Simd>(cell: Lanes<S>, to: Lanes<S>) -> Lanes<S> {
    let mark = ((to.abs() >> 5) << 3).min(FAINT);
    to.simd_eq(offset(cell))
        .select(cell, marked(cell, to, splat(cell, 0), mark))
}

#[inline(always)]
pub fn raised<S: Simd>(cell: Lanes<S>, heap: Lanes<S>, max_rim: i32) -> Lanes<S> {
    moved(
        cell,
        (offset(cell) + (heap >> 12)).min(offset(cell).max(max_rim)),
    )
}
