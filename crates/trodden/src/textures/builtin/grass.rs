//! A meadow: soil, a mat of dead blades, tufts of living ones, and clover.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec3};

use crate::textures::kit::{Canvas, Random, ScalarMap, Strand, Texel, direction, ramp};

const SOIL: Vec3 = vec3(0.034, 0.026, 0.014);
const LUSH: Vec3 = vec3(0.065, 0.135, 0.022);
const YELLOWED: Vec3 = vec3(0.19, 0.225, 0.036);
const STRAW: Vec3 = vec3(0.32, 0.265, 0.095);
const CLOVER: Vec3 = vec3(0.085, 0.155, 0.028);
/// The sward is pressed into this height: at its true one, every normal would be a blade's edge.
const SWARD: f32 = 0.008;
/// Tufts along a side.
const TUFTS: usize = 54;

pub fn surface(size: f32) -> Canvas {
    let random = &mut Random::new(1);
    let crumbs = ScalarMap::noise(random, [128, 128], 3, 0.8);
    let vigour = ScalarMap::noise(random, [32, 32], 2, 0.8);
    let dryness = ScalarMap::noise(random, [16, 16], 3, 1.3);
    let lean = [(); 2].map(|()| ScalarMap::noise(random, [16, 16], 2, 0.8));
    let mut surface = Canvas::new(size, |i, _| Texel {
        height: 0.0001 * crumbs[i],
        color: SOIL * (1.0 + 0.25 * crumbs[i]),
        roughness: 0.95,
        tilt: Vec2::ZERO,
    });

    for tuft in 0..TUFTS * TUFTS {
        let cell = Vec2::new((tuft % TUFTS) as f32, (tuft / TUFTS) as f32);
        let center = (cell + random.offset()) / TUFTS as f32;
        for _ in 0..7 {
            let root = center + random.offset() * 0.03 / size;
            let reach = random.direction() * random.between(0.03, 0.08);
            let color = STRAW.lerp(YELLOWED, random.unit()) * random.between(0.4, 1.0);
            let top = random.between(0.1, 0.3);
            blade(&mut surface, random, root, reach, top, color);
        }

        let growth = ramp(-2.5, 2.5, vigour.at(center) + 1.5 * random.signed());
        let dry = ramp(-2.5, 2.5, dryness.at(center) + 1.5 * random.signed());
        let lean = 0.35 * Vec2::from(lean.each_ref().map(|lean| lean.at(center)));
        for _ in 0..(12.0 + 18.0 * growth) as usize {
            let outward = random.direction();
            let root = center + (outward + random.offset()) * 0.008 / size;
            let length = random.between(0.03, 0.075) * (0.7 + 0.7 * growth);
            let reach = (outward + lean).normalize_or(outward) * length;
            let color = if random.chance(0.03 + 0.16 * dry * dry) {
                STRAW
            } else {
                LUSH.lerp(YELLOWED, 0.55 * dry + 0.45 * random.unit())
            };
            let color = color * random.between(0.75, 1.25);
            let top = random.between(0.55, 1.0) * (0.5 + 0.5 * growth);
            blade(&mut surface, random, root, reach, top, color);
        }
    }

    for _ in 0..45 {
        let patch = random.point();
        for _ in 0..random.between(2.0, 10.0) as usize {
            let center = patch + random.offset() * 0.07 / size;
            clover(&mut surface, random, center);
        }
    }
    surface
}

/// A blade that arches up to `top`, a share of the sward's height.
fn blade(
    surface: &mut Canvas,
    random: &mut Random,
    root: Vec2,
    reach: Vec2,
    top: f32,
    color: Vec3,
) {
    let strand = Strand {
        root,
        reach,
        curl: 0.55 * random.signed(),
        width: random.between(0.0028, 0.0052),
    };
    let forward = reach.normalize();
    let (twist, roughness) = (0.5 * random.signed(), random.between(0.65, 0.85));
    let outline = |along: f32| (0.6 + 2.0 * along).min(1.0) * (1.0 - along * along * along);
    strand.draw(surface, outline, |along, across| {
        let level = top * (0.3 + 0.7 * along * (2.0 - along));
        Texel {
            height: SWARD * level,
            // Little sun gets down between the blades, and no shadow map resolves them.
            color: color * (0.22 + 1.25 * level),
            roughness,
            tilt: forward * (0.6 - 0.9 * along) + forward.perp() * (twist + 0.4 * across),
        }
    });
}

fn clover(surface: &mut Canvas, random: &mut Random, root: Vec2) {
    let (turn, length) = (TAU * random.unit(), random.between(0.009, 0.015));
    let level = random.between(0.7, 0.9);
    let color = CLOVER * (0.22 + 1.25 * level) * random.between(0.85, 1.2);
    for leaflet in 0..3 {
        let forward = direction(turn + leaflet as f32 * TAU / 3.0);
        let strand = Strand {
            root,
            reach: forward * length,
            curl: 0.0,
            width: 0.9 * length,
        };
        let tilt = 0.3 * (forward + random.offset());
        let outline = |along: f32| 2.6 * along * (1.0 - along).max(0.0).sqrt();
        strand.draw(surface, outline, |along, across| Texel {
            height: SWARD * level,
            color: color + 0.025 * ramp(0.2, 0.0, (along - 0.5).abs()),
            roughness: 0.65,
            tilt: tilt + forward.perp() * 0.3 * across,
        });
    }
}
