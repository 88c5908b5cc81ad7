// Noise that is fixed to the field, and so is as fine far from the origin as near it.
#define_import_path trodden_draw::noise

#import trodden_draw::bricks::FieldPoint

// At the four corners of a level square.
fn random_levels(corner: vec3<i32>) -> vec4<f32> {
    let steps = vec3(0x9e3779b1u, 0xc2b2ae3du, 0x85ebca77u);
    var bits = dot(bitcast<vec3<u32>>(corner), steps) + vec4(0u, steps.x, 0u, steps.x) + vec4(0u, 0u, steps.zz);
    bits = (bits ^ (bits >> vec4(15u))) * 0x2c1b3c6du;
    return vec4<f32>(bits >> vec4(16u)) / 65535.0;
}

// Value noise with bumps `cells` apart, at a `height` in cells: how fast it rises over that distance
// along x, y and z, then its value from 0 to 1.
fn bumps(place: FieldPoint, height: f32, cells: f32) -> vec4<f32> {
    // Turned, so that its lattice lines up with no cell or wall. It repeats every 4096 cells.
    let turn = mat3x3(0.8, 0.36, 0.48, 0.0, 0.8, -0.6, -0.6, 0.48, 0.64);
    let flat = vec2<f32>((place.cell + vec2<i32>(floor(place.within))) & vec2(4095)) + fract(place.within);
    let at = turn * vec3(flat.x, height, flat.y) / cells;
    let t = fract(at);
    let ease = t * t * (3.0 - 2.0 * t);
    let low = random_levels(vec3<i32>(floor(at)));
    let up = random_levels(vec3<i32>(floor(at)) + vec3(0, 1, 0)) - low;
    let level = low + up * ease.y;
    let sides = mix(level.xy, level.zw, ease.z);
    let ends = mix(level.xz, level.yw, ease.x);
    let ups = mix(up.xy, up.zw, ease.z);
    let rise = vec3(sides.y - sides.x, mix(ups.x, ups.y, ease.x), ends.y - ends.x) * 6.0 * t * (1.0 - t);
    return vec4(rise * turn, mix(sides.x, sides.y, ease.x));
}
