//! Snow, drifted and scoured by a wind that blows along the rows.

use glam::{Vec2, Vec3, vec3};

use crate::textures::kit::{Canvas, Random, ScalarMap, Texel, ramp, split};

const WHITE: Vec3 = vec3(0.865, 0.88, 0.9);

pub fn surface(size: f32) -> Canvas {
    let random = &mut Random::new(6);
    let drifts = ScalarMap::noise(random, [8, 8], 3, 0.4);
    let gusts = ScalarMap::noise(random, [8, 8], 3, 0.35);
    let tongues = ScalarMap::noise(random, [8, 16], 6, 0.4);
    let fringes = ScalarMap::noise(random, [16, 64], 4, 0.5);
    let scour = ScalarMap::noise(random, [16, 16], 2, 0.4);
    let crust = ScalarMap::noise(random, [128, 128], 3, 1.0);
    let grain = ScalarMap::noise(random, [1024, 1024], 1, 1.0);
    Canvas::new(size, |i, uv| {
        let blown = uv + Vec2::new(0.0, 0.008 * gusts[i]);
        let scoured = ramp(-1.5, 1.5, scour[i]);
        let (tongue, fringe) = (tongues.at(blown), fringes.at(blown));
        // Crests cross the tile a whole number of times, so that they meet at the borders.
        let sastrugi = 0.013
            * ledge(7.0 * uv.x + 3.0 * uv.y + 0.2 * tongue + 0.02 * fringe)
            * (1.0 - 0.8 * scoured);
        let ripples =
            0.002 * ledge(20.0 * uv.x + 5.0 * uv.y + 0.25 * tongue + 0.24 * fringe) * scoured;
        Texel {
            height: 0.01 * drifts[i] + 0.002 * tongue + sastrugi + ripples,
            color: WHITE * (1.0 + 0.006 * grain[i]),
            roughness: 0.68 - 0.08 * scoured + 0.04 * grain[i],
            tilt: 0.05 * grain.pair(i) + crust.gradient(i) * (0.08 - 0.035 * scoured),
        }
    })
}

/// A long rise and a short drop for each whole step of `phase`, from -0.5 to 0.5.
fn ledge(phase: f32) -> f32 {
    let (_, phase) = split(phase);
    let climb = (phase / 0.75).min((1.0 - phase) / 0.25);
    ramp(0.0, 1.3, climb) * 1.15 - 0.5
}
