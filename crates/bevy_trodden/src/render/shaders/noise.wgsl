// Noise that is fixed to the field, and so is as fine far from the origin as near it.
#define_import_path trodden::noise

#import trodden::tracks::FieldPoint

fn random_level(corner: vec2<i32>) -> f32 {
    var bits = bitcast<u32>(corner.x) * 0x9e3779b1u + bitcast<u32>(corner.y) * 0x85ebca77u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return f32((bits ^ (bits >> 13u)) & 0xffffu) / 65535.0;
}

// Value noise from 0 to 1 with bumps `cells` apart, then how fast it rises over that distance.
fn bumps(place: FieldPoint, cells: f32) -> vec3<f32> {
    // Turned, so that its lattice does not line up with the cells. It repeats every 4096 of them.
    let turn = mat2x2(0.8, 0.6, -0.6, 0.8);
    let whole = place.cell + vec2<i32>(floor(place.within));
    let at = turn * (vec2<f32>(whole & vec2(4095)) + fract(place.within)) / cells;
    let corner = vec2<i32>(floor(at));
    let t = fract(at);
    let ease = t * t * (3.0 - 2.0 * t);
    let near = vec2(random_level(corner), random_level(corner + vec2(1, 0)));
    let far = vec2(random_level(corner + vec2(0, 1)), random_level(corner + vec2(1, 1)));
    let sides = mix(near, far, ease.y);
    let rise = vec2(sides.y - sides.x, mix(far.x - near.x, far.y - near.y, ease.x)) * 6.0 * t * (1.0 - t);
    return vec3(mix(sides.x, sides.y, ease.x), rise * turn);
}
