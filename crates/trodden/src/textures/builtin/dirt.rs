//! Dry earth with clods, half-buried pebbles and twigs.

use glam::{Vec2, Vec3, vec3};

use crate::textures::kit::{Canvas, Random, ScalarMap, Stone, Strand, Texel, direction, ramp};

const EARTH: Vec3 = vec3(0.14, 0.09, 0.052);
const DUST: Vec3 = vec3(0.225, 0.163, 0.105);
const PEBBLES: [Vec3; 5] = [
    vec3(0.24, 0.21, 0.17),
    vec3(0.3, 0.25, 0.18),
    vec3(0.145, 0.125, 0.1),
    vec3(0.21, 0.145, 0.095),
    vec3(0.25, 0.195, 0.13),
];
const TWIGS: [Vec3; 2] = [vec3(0.09, 0.06, 0.038), vec3(0.24, 0.19, 0.13)];

pub fn surface(size: f32) -> Canvas {
    let random = &mut Random::new(4);
    let ground = ScalarMap::noise(random, [32, 32], 4, 0.55);
    let loose = ScalarMap::noise(random, [16, 16], 4, 0.8);
    let crumbs = ScalarMap::noise(random, [128, 128], 4, 0.65);
    let mottle = ScalarMap::noise(random, [32, 32], 5, 0.9);
    let grain = ScalarMap::noise(random, [512, 512], 2, 1.0);
    let earth = |i: usize, height: f32| {
        let loose = ramp(-1.5, 1.5, loose[i]);
        Texel {
            height: height + (0.0003 + 0.0005 * loose) * crumbs[i],
            color: DUST.lerp(EARTH, 0.2 + 0.4 * loose + 0.13 * mottle[i]) * (1.0 + 0.1 * grain[i]),
            roughness: 0.93,
            tilt: 0.075 * grain.pair(i),
        }
    };
    let level = |at: Vec2| 0.0025 * ground.at(at);
    let mut surface = Canvas::new(size, |i, uv| earth(i, level(uv)));

    for (count, smallest, largest) in [(3000, 0.009, 0.04), (30_000, 0.003, 0.01)] {
        for _ in 0..count {
            let clod = Stone {
                center: random.point(),
                radius: random.size(smallest, largest),
                rise: 0.6,
                angularity: 0.9,
            };
            if loose.at(clod.center) < 1.8 * random.signed() {
                continue;
            }
            let rim = level(clod.center) - 0.1 * clod.radius;
            let shade = random.between(0.85, 1.2);
            clod.draw(&mut surface, random, |i, rise| {
                let mut texel = earth(i, rim + rise + 0.0005 * crumbs[i]);
                texel.color *= shade;
                texel
            });
        }
    }

    for (count, smallest, largest) in [(420, 0.013, 0.045), (7000, 0.0035, 0.014)] {
        for _ in 0..count {
            let pebble = Stone {
                center: random.point(),
                radius: random.size(smallest, largest),
                rise: random.between(0.4, 0.7),
                angularity: random.between(0.7, 1.0),
            };
            let ground = level(pebble.center);
            let rim = ground - pebble.radius * random.between(0.0, 0.25);
            let color = random.pick(&PEBBLES) * random.between(0.8, 1.2);
            pebble.draw(&mut surface, random, |i, rise| {
                let clean = ramp(
                    -0.1,
                    0.35,
                    (rim + rise - ground) / pebble.radius + 0.07 * mottle[i],
                );
                Texel {
                    height: rim + rise + 0.0003 * crumbs[i] + 0.0005 * mottle[i],
                    color: EARTH.lerp(color, clean)
                        * (1.0 + 0.09 * (grain[i] + crumbs[i] + mottle[i])),
                    roughness: 0.93 - 0.18 * clean,
                    tilt: Vec2::ZERO,
                }
            });
        }
    }

    for _ in 0..90 {
        let twig = Strand {
            root: random.point(),
            reach: random.direction() * random.size(0.04, 0.14),
            curl: 0.4 * random.signed(),
            width: random.size(0.0025, 0.007),
        };
        let fork = Strand {
            root: twig.root + (twig.reach + 0.4 * twig.curl * twig.reach.perp()) * 0.4 / size,
            reach: direction(random.signed()).rotate(twig.reach) * 0.4 * random.unit(),
            curl: -twig.curl,
            width: 0.7 * twig.width,
        };
        let rest = surface.height_at(twig.root) + 0.002;
        let color = random.pick(&TWIGS) * random.between(0.8, 1.2);
        for wood in [twig, fork] {
            let bark = |along: f32, across: f32| Texel {
                height: rest + 0.6 * wood.width * (1.0 - across * across),
                color: color * (1.0 + 0.25 * crumbs.at(wood.root + 0.05 * along)),
                roughness: 0.85,
                tilt: Vec2::ZERO,
            };
            wood.draw(&mut surface, |along| 1.0 - 0.4 * along, bark);
        }
    }

    // What stands proud dries pale, and the ground beside it stays damp.
    let around = surface.heights().blurred(4);
    surface.update(|i, texel| {
        texel.color *= 1.0 + 0.3 * ((texel.height - around[i]) / 0.003).clamp(-1.0, 0.4);
    });
    surface
}
