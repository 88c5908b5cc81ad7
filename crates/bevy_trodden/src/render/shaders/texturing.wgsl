// Samples one look at a point: projected from above or from the side, with its repetition hidden.
// `texturing.rs` in the core is its twin, to say which layer shows.
#define_import_path trodden::texturing

#import trodden::settings::Look

@group(#{MATERIAL_BIND_GROUP}) @binding(1) var color_maps: texture_2d_array<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var texture_sampler: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(3) var normal_maps: texture_2d_array<f32>;

// Where textures are read, in the ground's own space.
struct Spot {
    position: vec3<f32>,
    normal: vec3<f32>,
    // A pixel's two sides.
    dx: vec3<f32>,
    dy: vec3<f32>,
}

struct Texel {
    color_height: vec4<f32>,
    // What the normal map adds to a unit normal. Unlike normals, these can be summed and averaged
    // (Mikkelsen, "Surface Gradient-Based Bump Mapping Framework", 2020).
    tilt: vec3<f32>,
    roughness_occlusion: vec2<f32>,
}

// A weighted sum of texels.
struct Sum {
    texel: Texel,
    weight: f32,
}

// Where samples overlap, one that is higher by 0.1 counts twice. Stones then keep their outlines.
const HEIGHT_PREFERENCE: f32 = 10.0;
// The large-scale copy is this many times larger; not a whole number, or the two would align.
const MACRO_SCALE: f32 = 7.3;

// Adds one sample, projected so that the texture's columns count along `right` and its rows along `down`.
fn add_sample(sum: ptr<function, Sum>, slice: u32, spot: Spot, right: vec3<f32>, down: vec3<f32>, shift: vec2<f32>, share: f32) {
    let project = mat2x3(right, down);
    let uv = spot.position * project + shift;
    let dx = spot.dx * project;
    let dy = spot.dy * project;
    let color_height = textureSampleGrad(color_maps, texture_sampler, uv, slice, dx, dy);
    let data = textureSampleGrad(normal_maps, texture_sampler, uv, slice, dx, dy);
    let normal = (data.xy * 255.0 - 128.0) / 127.0;
    let slopes = normal * inverseSqrt(max(1.0 - dot(normal, normal), 0.04));
    let weight = share * share * exp2(HEIGHT_PREFERENCE * color_height.a);
    (*sum).texel.color_height += weight * color_height;
    (*sum).texel.tilt += weight * (slopes.x * right - slopes.y * down);
    (*sum).texel.roughness_occlusion += weight * data.zw;
    (*sum).weight += weight;
}

fn random_shift(corner: vec2<i32>) -> vec2<f32> {
    var bits = bitcast<u32>(corner.x) * 0x9e3779b1u + bitcast<u32>(corner.y) * 0x85ebca77u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return unpack2x16unorm(bits ^ (bits >> 13u));
}

// A bit for each share above 0. Looping over these, and not over all, lets neighbouring pixels that
// need different samples take them together.
fn bits_of(shares: vec4<f32>) -> u32 {
    return dot(vec4<u32>(shares > vec4(0.0)), vec4(1u, 2u, 4u, 8u));
}

// Drops the shares that are under half of the largest, so that most pixels need one sample.
fn sharpen(shares: vec3<f32>) -> vec3<f32> {
    let kept = max(shares - 0.5 * max(shares.x, max(shares.y, shares.z)), vec3(0.0));
    return kept / dot(kept, vec3(1.0));
}

// Each hexagon of a lattice shows the texture at its own random shift (after Mikkelsen, "Practical
// Real-Time Hex-Tiling", 2022). None is turned, so ripples and strata keep their direction.
fn add_projection(sum: ptr<function, Sum>, slice: u32, spot: Spot, right: vec3<f32>, down: vec3<f32>, share: f32) {
#ifdef BREAK_TILING
    let uv = spot.position * mat2x3(right, down);
    let skewed = 1.5 * vec2(uv.x - 0.57735 * uv.y, 1.1547 * uv.y);
    let within = fract(skewed);
    let upper = f32(within.x + within.y > 1.0);
    let shares = sharpen(abs(vec3(1.0 - within.x - within.y, within.x - upper, within.y - upper)));
    for (var left = bits_of(vec4(shares, 0.0)); left != 0u; left &= left - 1u) {
        let i = firstTrailingBit(left);
        let step = vec2<i32>(vec2(i == 1u, i == 2u));
        let corner = vec2<i32>(floor(skewed)) + select(step, 1 - step, upper > 0.0);
        add_sample(sum, slice, spot, right, down, random_shift(corner), share * shares[i]);
    }
#else
    add_sample(sum, slice, spot, right, down, vec2(0.0), share);
#endif
}

fn sample_slice(slice: u32, in_metres: Spot, tiles_per_metre: f32) -> Texel {
    let spot = Spot(
        in_metres.position * tiles_per_metre,
        in_metres.normal,
        in_metres.dx * tiles_per_metre,
        in_metres.dy * tiles_per_metre,
    );
    var sum: Sum;
#ifdef SIDE_PROJECTION
    let squared = spot.normal * spot.normal;
    let shares = sharpen(squared * squared);
    for (var left = bits_of(vec4(shares, 0.0)); left != 0u; left &= left - 1u) {
        let axis = firstTrailingBit(left);
        // Seen from outside, each face shows the texture upright and unmirrored.
        let facing = sign(spot.normal[axis]);
        let right = select(vec3(facing, 0.0, 0.0), vec3(0.0, 0.0, -facing), axis == 0u);
        let down = select(vec3(0.0, -1.0, 0.0), vec3(0.0, 0.0, 1.0), axis == 1u);
        add_projection(&sum, slice, spot, right, down, shares[axis]);
    }
#else
    add_projection(&sum, slice, spot, vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0), 1.0);
#endif
    let scale = 1.0 / sum.weight;
    return Texel(sum.texel.color_height * scale, sum.texel.tilt * scale, sum.texel.roughness_occlusion * scale);
}

// How many tiles a pixel spans.
fn tiles_per_pixel(spot: Spot, tiles_per_metre: f32) -> f32 {
    return sqrt(length(spot.dx) * length(spot.dy)) * tiles_per_metre;
}

// With distance, a texture blurs to its mean. A much larger copy of it then takes over, so that
// far ground keeps the character of near ground, and a plain texture stays plain.
fn vary(near: Texel, look: Look, spot: Spot, tiles_per_metre: f32, strength: f32) -> Texel {
    let far = sample_slice(look.slice, spot, tiles_per_metre / MACRO_SCALE);
    let ratio = (far.color_height.rgb + 0.02) / (look.mean.rgb + 0.02);
    return Texel(
        vec4(
            near.color_height.rgb * mix(vec3(1.0), min(ratio, vec3(2.0)), 0.7 * strength),
            saturate(near.color_height.a + 0.8 * strength * (far.color_height.a - look.mean.a)),
        ),
        near.tilt + 0.7 * strength * far.tilt,
        near.roughness_occlusion,
    );
}
