//! The built-in brushes.

use bevy::math::{Vec2, vec2};
use trodden::{Grid, Sole};

const SIDE: u32 = 128;

fn random(cell: Vec2) -> f32 {
    let mixed = (cell.x as i32 as u32).wrapping_mul(0x9e37_79b9)
        ^ (cell.y as i32 as u32).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 8) as f32 / (1 << 24) as f32
}

/// Value noise, from 0 to 1.
fn noise(at: Vec2) -> f32 {
    let (cell, t) = (at.floor(), (at - at.floor()).map(ease));
    let row = |y| vec2(random(cell + vec2(0.0, y)), random(cell + vec2(1.0, y)));
    row(0.0).lerp(row(1.0), t.y).dot(vec2(1.0 - t.x, t.x))
}

fn ease(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Four octaves, each folded by `fold`.
fn fractal(at: Vec2, fold: fn(f32) -> f32) -> f32 {
    let octave = |scale: f32| fold(noise(at * scale + 7.3 * scale)) / scale;
    [1.0, 2.0, 4.0, 8.0].map(octave).iter().sum::<f32>() / 1.875
}

/// A name, and a level from 0 to 1 for each point from -1 to 1.
type Recipe = (&'static str, fn(Vec2) -> f32);

const RECIPES: [Recipe; 5] = [
    ("Square", |at| ease(6.0 * (0.95 - at.abs().max_element()))),
    ("Cloud", |at| {
        ease(1.6 * (1.0 - at.length())) * ease(2.4 * fractal(3.0 * at, |it| it) - 0.6)
    }),
    ("Speckles", |at| {
        ease(3.0 * (1.0 - at.length())) * ease(8.0 * (noise(7.0 * at + 20.0) - 0.62))
    }),
    ("Mountain", |at| {
        let ridges = fractal(2.0 * at, |it| 1.0 - (2.0 * it - 1.0).abs());
        (1.0 - at.length()).max(0.0).powf(1.3) * (0.3 + 0.7 * ridges)
    }),
    ("Ring", |at| ease(1.0 - (at.length() - 0.62).abs() / 0.34)),
];

pub fn built_in() -> Vec<(String, Sole)> {
    let make = |(name, level): Recipe| {
        let place =
            |i: u32| vec2((i % SIDE) as f32, (i / SIDE) as f32) / (SIDE - 1) as f32 * 2.0 - 1.0;
        let pixels = (0..SIDE * SIDE).map(|i| [level(place(i)), 1.0]).collect();
        let image =
            Grid::new(SIDE, SIDE, pixels).and_then(|it| Sole::from_image(&it, Some(0.0), false));
        (name.into(), image.expect("each has levels from 0 to 1"))
    };
    RECIPES.map(make).into()
}
