//! Snow, drifted and scoured by a wind that blows along the rows.

use glam::{Vec2, Vec3, vec3};

use crate::textures::kit::{Field, Random, Surface, Texel, ramp, split};

const WHITE: Vec3 = vec3(0.865, 0.88, 0.9);

pub fn surface(size: f32) -> Surface {
    let random = &mut Random::new(6);
    let drifts = Field::noise(random, [8, 8], 3, 0.4);
    let gusts = Field::noise(random, [8, 8], 3, 0.35);
    let tongues = Field::noise(random, [8, 16], 5, 0.45);
    let fringes = Field::noise(random, [16, 32], 4, 0.5);
    let scour = Field::noise(random, [16, 16], 2, 0.4);
    let crust = Field::noise(random, [128, 128], 3, 0.7);
    let grain = Field::noise(random, [1024, 1024], 1, 1.0);
    Surface::new(size, |i, uv| {
        let blown = uv + Vec2::new(0.0, 0.008 * gusts[i]);
        let scoured = ramp(-1.5, 1.5, scour[i]);
        let (tongue, fringe) = (tongues.at(blown), fringes.at(blown));
        let sastrugi =
            0.011 * ledge(7.0 * uv.x + 3.0 * uv.y + 0.36 * tongue) * (1.0 - 0.8 * scoured);
        let ripples =
            0.0025 * ledge(22.0 * uv.x + 6.0 * uv.y + 0.7 * tongue + 0.35 * fringe) * scoured;
        Texel {
            height: 0.009 * drifts[i] + 0.002 * tongue + sastrugi + ripples,
            color: WHITE * (1.0 + 0.006 * grain[i]),
            roughness: 0.68 - 0.08 * scoured + 0.04 * grain[i],
            tilt: 0.05 * grain.facet(i) + crust.gradient(i) * (0.11 - 0.05 * scoured),
        }
    })
}

/// A long rise and a short drop for each whole step of `phase`, from -0.5 to 0.5.
fn ledge(phase: f32) -> f32 {
    let (_, phase) = split(phase);
    ramp(0.0, 0.9, phase) * ramp(1.0, 0.72, phase) * 1.1 - 0.5
}
