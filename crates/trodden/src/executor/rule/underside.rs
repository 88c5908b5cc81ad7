//! The shape of a piece over a cell.

use super::{clamp, isqrt, triangle};
use crate::executor::{Form, Piece};

/// The greatest length whose square can be doubled within 30 bits.
pub const FAR: i32 = 23170;

/// Where a cell lies from a piece.
#[derive(Clone, Copy)]
pub struct Place {
    /// Along the piece, from the middle of its slide.
    along: i32,
    /// `u` and `v` from the nearest point of its slide.
    pub u: i32,
    pub v: i32,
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
pub fn outline(form: &Form, at: Place) -> i32 {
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
