//! Dune sand, rippled by a wind that blows towards the last row.

use std::f32::consts::TAU;

use glam::{FloatExt, Vec2, Vec3, vec3};

use crate::textures::kit::{Canvas, Random, ScalarMap, Texel, ramp, split};

const FINE: Vec3 = vec3(0.53, 0.38, 0.215);
const COARSE: Vec3 = vec3(0.47, 0.315, 0.165);
/// Crests crossed along each side. Whole numbers, so that they meet at the borders.
const CRESTS: Vec2 = Vec2::new(5.0, 20.0);
const RIPPLE_HEIGHT: f32 = 0.0075;
/// The share of a ripple that faces the wind.
const WINDWARD: f32 = 0.68;

pub fn surface(size: f32) -> Canvas {
    let random = &mut Random::new(3);
    let phasor = [(); 2].map(|()| ScalarMap::noise(random, [8, 8], 3, 0.35));
    let meander = ScalarMap::noise(random, [16, 16], 5, 0.45);
    let swell = ScalarMap::noise(random, [16, 16], 3, 0.45);
    let patches = ScalarMap::noise(random, [16, 32], 5, 0.85);
    let grain = ScalarMap::noise(random, [256, 256], 2, 1.0);
    let specks = ScalarMap::noise(random, [1024, 1024], 1, 1.0);
    let dark = ScalarMap::noise(random, [512, 512], 2, 0.7);
    Canvas::new(size, |i, uv| {
        // The phase gains a whole turn around each zero of the phasor, so a crest forks there.
        let phasor = Vec2::new(phasor[0][i] + 0.5, phasor[1][i]);
        let shift = libm::atan2f(phasor.y, phasor.x) / TAU;
        let (_, phase) = split(uv.dot(CRESTS) + shift + 0.07 * meander[i]);
        let climb = (phase / WINDWARD).min((1.0 - phase) / (1.0 - WINDWARD));
        // Round in the trough and sharper at the crest.
        let profile = ramp(0.0, 1.25, climb) / 0.9 - 0.5;
        let strength = phasor.length() / (phasor.length_squared() + 0.12).sqrt();
        let ripple = profile * strength;
        // The wind leaves the coarse grains on the crests.
        let coarse = ramp(-0.7, 0.9, ripple + 0.22 * patches[i]);
        let shade = 1.0 + (0.04 + 0.04 * coarse) * specks[i] + 0.015 * grain[i];
        Texel {
            height: RIPPLE_HEIGHT * ripple + 0.0013 * swell[i] + 0.00012 * patches[i],
            color: FINE.lerp(COARSE, coarse) * shade * (1.0 - 0.45 * ramp(2.1, 3.0, dark[i])),
            roughness: 0.86 + 0.03 * specks[i],
            tilt: (specks.pair(i) + grain.gradient(i)) * 0.04.lerp(0.07, coarse),
        }
    })
}
