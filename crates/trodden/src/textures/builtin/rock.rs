//! Weathered rock. Its bedding runs along the rows, which is level on a cliff.

use glam::{FloatExt, Vec3, vec2, vec3};

use crate::textures::kit::{
    Canvas, Random, ScalarMap, Slabs, Texel, facets, per_texel, ramp, split,
};

const GREY: Vec3 = vec3(0.185, 0.183, 0.175);
const BUFF: Vec3 = vec3(0.245, 0.22, 0.185);
const RUST: Vec3 = vec3(0.25, 0.16, 0.09);
const LICHEN: Vec3 = vec3(0.34, 0.35, 0.28);
/// The height of the bottom of the cracks.
const FLOOR: f32 = -0.07;

pub fn surface(size: f32) -> Canvas {
    let random = &mut Random::new(2);
    let slabs = Slabs::new(random, size);
    let warp = [(); 2].map(|()| ScalarMap::noise(random, [8, 8], 7, 0.56));
    let facets = facets(random);
    let opening = ScalarMap::noise(random, [16, 16], 4, 0.6);
    let flakes = ScalarMap::noise(random, [8, 16], 7, 0.58);
    let strata = ScalarMap::noise(random, [4, 64], 5, 0.8);
    let rough = ScalarMap::noise(random, [64, 64], 5, 0.62);
    let grain = ScalarMap::noise(random, [512, 512], 2, 1.0);
    let stain = ScalarMap::noise(random, [16, 16], 6, 0.8);
    let mottle = ScalarMap::noise(random, [32, 32], 6, 0.9);
    let lichen = ScalarMap::noise(random, [64, 64], 4, 0.8);
    let chips = ScalarMap::new(|_, uv| facets.at(2.0 * vec2(uv.y + uv.x, uv.y - uv.x)));

    let faces = per_texel(|i, uv| {
        let warp = vec2(warp[0][i], warp[1][i]);
        let block = slabs.block(uv + 0.0045 * warp + 0.0035 * facets.pair(i), opening[i]);
        let own = uv + block.shift + 0.001 * warp;
        // Thin sheets have peeled off, and left steps.
        let (sheet, within) = split(1.1 * flakes.at(own));
        let sheets = sheet as f32 + ramp(0.0, 0.12, within);
        Face {
            height: block.height + 0.018 * facets.at(own) + 0.005 * sheets,
            crack: block.crack,
            tone: block.tone + 0.25 * (sheet % 2) as f32,
            stratum: strata.at(own + vec2(0.0, 0.002 * warp.y)),
        }
    });

    // With the hollows made shallower, the cracks are lowest. Their edges then break away.
    let broad = ScalarMap::new(|i, _| faces[i].height).blurred(64);
    let cracked = ScalarMap::new(|i, _| {
        let height = faces[i].height - 0.9 * broad[i];
        height.max(0.65 * height).lerp(FLOOR, faces[i].crack)
    });
    let steepest =
        ScalarMap::new(|i, _| 0.004 + 0.02 * ramp(-1.6, 2.2, 0.6 * chips[i] + 0.8 * facets[i]));
    let broken = cracked.eroded(&steepest);
    // Erosion combs steep faces along the grid, so those are smoothed and roughened afresh.
    let smooth = broken.blurred(2);
    let worn = ScalarMap::new(|i, uv| {
        let steep = ramp(0.0015, 0.0035, smooth.gradient(i).length());
        broken[i].lerp(
            smooth.at(uv + 0.0005 * rough.pair(i)),
            0.9 * steep.max(faces[i].crack),
        )
    });
    let around = worn.blurred(4);

    Canvas::new(size, |i, _| {
        let face = &faces[i];
        let detail = 0.0038 * chips[i] + 0.001 * face.stratum + 0.0013 * rough[i];
        let color = GREY.lerp(
            BUFF,
            ramp(-2.0, 2.0, face.tone - flakes[i] + 0.5 * mottle[i]),
        );
        let color = color.lerp(RUST, 0.45 * ramp(0.4, 2.8, stain[i] + 0.5 * face.stratum));
        let shade = 1.0 + 0.13 * mottle[i] + 0.06 * face.stratum + 0.1 * grain[i] + 0.1 * face.tone;
        let growth = ramp(
            2.0,
            2.4,
            lichen[i] + 0.4 * grain[i] - 0.7 * opening[i].max(-1.0),
        );
        // Edges wear pale, and dirt gathers in the corners.
        let exposure = ((worn[i] - around[i] + 0.4 * detail) / 0.007).clamp(-1.4, 1.0);
        let wear = (1.0 + 0.28 * exposure) * (1.0 - 0.5 * face.crack * face.crack);
        Texel {
            height: worn[i] + detail,
            color: (color * shade).lerp(LICHEN, 0.7 * growth) * wear,
            roughness: 0.8 + 0.04 * mottle[i] + 0.15 * growth.max(face.crack),
            tilt: 0.08 * grain.gradient(i),
        }
    })
}

/// A point of the rock before it weathers.
struct Face {
    height: f32,
    /// From 0 on a block to 1 in the middle of an open crack.
    crack: f32,
    tone: f32,
    stratum: f32,
}
