// Light that engines' models lack: what scatters through a translucent soil, and glints of crystals.
#define_import_path trodden_draw::snow

#import trodden_draw::lights::{Receiver, sun_color, sun_count, sun_direction, sun_visibility}
#import trodden_draw::pbr::Directions
#import trodden_draw::shading::Shading

// Ice absorbs red most, so light that has travelled through snow comes out blue.
const SCATTER_COLOR: vec3<f32> = vec3(0.55, 0.78, 1.0);

fn random_numbers(cell: vec3<i32>, level: i32) -> vec4<f32> {
    let mixed = bitcast<vec3<u32>>(cell) * vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    var bits = mixed.x + mixed.y + mixed.z + bitcast<u32>(level) * 0x27d4eb2fu;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 12u)) * 0x297a2d39u;
    return unpack4x8unorm(bits ^ (bits >> 15u));
}

// One crystal in each cube of a lattice. It keeps its place and its facet, so it does not flicker,
// and fades in and out as the facet turns towards the halfway vector.
fn crystal(shading: Shading, level: f32, normal: vec3<f32>, halfway: vec3<f32>) -> f32 {
    let at = shading.footprint.position * exp2(-level);
    let random = random_numbers(vec3<i32>(floor(at)), i32(level));
    if random.w > 0.4 {
        return 0.0;
    }
    let facet = normalize(0.6 * normal + 2.0 * random.xyz - 1.0);
    let centred = 2.0 * fract(at) - 1.0;
    return smoothstep(0.965, 1.0, dot(facet, halfway)) * saturate(1.0 - dot(centred, centred));
}

// The lattice doubles with distance, so that a crystal stays about two pixels wide.
fn glint(shading: Shading, normal: vec3<f32>, halfway: vec3<f32>) -> f32 {
    if shading.pixel > 0.04 {
        return 0.0;
    }
    let level = log2(max(2.2 * shading.pixel, 0.001));
    let near = crystal(shading, floor(level), normal, halfway);
    let far = crystal(shading, floor(level) + 1.0, normal, halfway);
    return mix(near, far, fract(level)) * (1.0 - smoothstep(0.006, 0.04, shading.pixel));
}

// Radiance to add, in the units of `sun_color`.
fn snow_light(shading: Shading, world: Directions, receiver: Receiver) -> vec3<f32> {
    let sparkle = shading.surface.finish.x * (1.0 - 0.7 * shading.track.mark);
    let translucency = shading.surface.finish.y * saturate(4.0 * shading.track.mark);
    var radiance = vec3(0.0);
    for (var i = 0u; i < sun_count(); i++) {
        let to_light = sun_direction(i);
        var share = vec3(0.0);
        if translucency > 0.0 {
            // The light falls on the snow around a print, so its shadow is looked up there. It shows
            // most on what faces away from the sun, the far side of a rim above all.
            let around = sun_visibility(i, receiver, world.outward * (0.1 - min(shading.track.offset, 0.0)));
            let entering = saturate(dot(world.outward, to_light) + 0.1);
            let behind = saturate(0.45 - 0.55 * dot(world.smooth_normal, to_light));
            let reach = exp2(5.0 * min(shading.track.offset, 0.0));
            share += SCATTER_COLOR * shading.surface.color * (0.14 * translucency * around * entering * behind * reach);
        }
        if sparkle > 0.0 {
            let flash = sparkle * glint(shading, world.smooth_normal, normalize(to_light + world.to_eye));
            if flash > 0.0 {
                share += 1.2 * flash * saturate(8.0 * dot(world.smooth_normal, to_light)) * sun_visibility(i, receiver, vec3(0.0));
            }
        }
        radiance += share * sun_color(i);
    }
    return radiance;
}
