//! The built-in soles. They are drawn in plain arithmetic, so every machine draws the same ones.

use std::sync::LazyLock;

use glam::{UVec2, Vec2, vec2};

use super::{Shape, Sole};
use crate::Grid;
use crate::blend::sat;

/// The left boot, the right boot, the paw and the hoof; then the scuff that any of them leaves.
pub(crate) static FEET: LazyLock<[Sole; 5]> = LazyLock::new(|| {
    [
        draw(&Shape::LeftBoot, |at| boot(vec2(-at.x, at.y))),
        draw(&Shape::RightBoot, boot),
        draw(&Shape::Paw, paw),
        draw(&Shape::Hoof, hoof),
        scuff(),
    ]
});

/// Samples in a centimetre.
const DETAIL: f32 = 4.0;
/// The highest lift, in centimetres.
const HEIGHT: f32 = 5.0;

/// `lift_at` takes a point right of and ahead of the centre, and gives the height of the underside
/// there, all in centimetres at the shape's default size.
fn draw(shape: &Shape, lift_at: impl Fn(Vec2) -> Option<f32>) -> Sole {
    let extent = shape.default_size() * 100.0;
    let size = (extent * DETAIL).round().as_uvec2();
    let sample = |index: u32| {
        let share = (UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5) / size.as_vec2();
        let at = (share - 0.5) * extent * vec2(1.0, -1.0);
        lift_at(at).map_or(Sole::OUTSIDE, |lift| Sole::lift(lift / HEIGHT))
    };
    let lifts = (0..size.element_product()).map(sample).collect();
    Grid::new(size.x, size.y, lifts)
        .and_then(|lifts| Sole::new(lifts, Some(HEIGHT / extent.x), shape.default_size()))
        .expect("a built-in sole has an area")
}

/// A groove that is deepest at its back, and rises and narrows to a point ahead.
fn scuff() -> Sole {
    const SIZE: UVec2 = UVec2::new(24, 48);
    let sample = |index: u32| {
        let at = (UVec2::new(index % SIZE.x, index / SIZE.x).as_vec2() + 0.5) / SIZE.as_vec2();
        let across = (2.0 * at.x - 1.0) / (0.3 + 0.7 * at.y.sqrt());
        let depth = at.y * (0.35 + 0.65 * at.y) * (1.0 - 0.6 * across * across);
        if across.abs() < 1.0 {
            Sole::lift(1.0 - depth)
        } else {
            Sole::OUTSIDE
        }
    };
    Grid::new(
        SIZE.x,
        SIZE.y,
        (0..SIZE.element_product()).map(sample).collect(),
    )
    .and_then(|lifts| Sole::new(lifts, None, vec2(0.1, 0.2)))
    .expect("the scuff has an area")
}

fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let t = sat((x - from) / (to - from));
    t * t * (3.0 - 2.0 * t)
}

/// The squared distance from an ellipse's centre: 1 on its edge.
fn ellipse(at: Vec2, centre: Vec2, radii: Vec2) -> f32 {
    ((at - centre) / radii).length_squared()
}

/// A right boot: a heel, a raised arch cut into the inner side, and chevrons under the forefoot.
fn boot(at: Vec2) -> Option<f32> {
    // Lugs any closer would not survive 1 cm cells and the spline between them.
    const PITCH: f32 = 4.8;
    let forefoot = smoothstep(-7.0, 5.0, at.y);
    let outer = 4.9 + 1.35 * forefoot;
    let inner = 4.9 + 1.35 * smoothstep(-2.0, 6.0, at.y)
        - 1.2 * (1.0 - smoothstep(0.0, 6.0, (at.y + 3.0).abs()));
    let (toe, heel) = (sat((at.y - 6.0) / 10.0), sat((-at.y - 11.0) / 5.0));
    let taper = (1.0 - toe * toe * toe.sqrt()).sqrt() * (1.0 - heel * heel).sqrt();
    let across = at.x + 1.3 * toe * toe;
    if across > outer * taper || across < -inner * taper {
        return None;
    }
    let phase = (at.y + 0.55 * across.abs()) / PITCH;
    let groove = smoothstep(0.3, 0.7, ((phase - phase.floor()) * 2.0 - 1.0).abs());
    let arch = smoothstep(-7.0, -6.0, at.y) * (1.0 - smoothstep(-3.5, 0.0, at.y));
    let tread = 1.3 * groove * (1.0 - arch);
    Some(tread + 2.2 * arch + 0.8 * toe * toe)
}

/// A dog's paw: a broad pad and four toes, with fur between them.
fn paw(at: Vec2) -> Option<f32> {
    let at = vec2(at.x.abs(), at.y);
    let pad = ellipse(at, vec2(0.0, -2.6), vec2(2.9, 2.4));
    let inner_toe = ellipse(at, vec2(1.45, 3.2), vec2(1.2, 1.8));
    let outer_toe = ellipse(at, vec2(3.35, 0.6), vec2(1.15, 1.6));
    let nearest = pad.min(inner_toe).min(outer_toe);
    let within = nearest < 1.0 || ellipse(at, Vec2::ZERO, vec2(3.0, 3.2)) < 1.0;
    within.then(|| 1.6 * smoothstep(0.3, 1.5, nearest))
}

/// A shod hoof: a deep rim that is open at the heel, around a hollow sole and a wedge of frog.
fn hoof(at: Vec2) -> Option<f32> {
    let radius = ellipse(at, Vec2::ZERO, vec2(6.5, 7.0)).sqrt();
    let cleft = -at.y - 4.0 - 0.9 * at.x.abs();
    let frog = smoothstep(-0.8, 0.8, 0.35 * (1.5 - at.y) - at.x.abs());
    let hollow = 1.0 - smoothstep(0.5, 0.68, radius);
    (radius < 1.0 && cleft < 0.0).then_some(2.0 * hollow * (1.0 - frog) + 1.1 * frog)
}
