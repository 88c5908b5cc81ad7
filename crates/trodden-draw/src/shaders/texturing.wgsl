// Samples one look at a point: projected from above or from the side, with its repetition hidden.
// `texturing.rs` in the core is its twin, to say which layer shows.
#define_import_path trodden_draw::texturing

#import trodden_draw::bindings::{color_maps, look_sampler, normal_maps}
#import trodden_draw::settings::Look

// The part of the surface that a pixel covers, in the ground's own space.
struct Footprint {
    position: vec3<f32>,
    normal: vec3<f32>,
    // Its two sides.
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

// A weighted sum of what the two texture arrays hold.
struct Sum {
    color_height: vec4<f32>,
    data: vec4<f32>,
    weight: f32,
}

// Where samples overlap, one that is higher by 0.1 counts twice. Stones then keep their outlines.
const HEIGHT_PREFERENCE: f32 = 10.0;
// The large-scale copy is this many times larger; not a whole number, or the two would align.
const MACRO_SCALE: f32 = 7.3;

fn weighted_sample(slice: u32, uv: vec2<f32>, dx: vec2<f32>, dy: vec2<f32>, share: f32) -> Sum {
    let color_height = textureSampleGrad(color_maps, look_sampler, uv, slice, dx, dy);
    let weight = share * share * exp2(HEIGHT_PREFERENCE * color_height.a);
    return Sum(weight * color_height, weight * textureSampleGrad(normal_maps, look_sampler, uv, slice, dx, dy), weight);
}

fn random_shift(corner: vec2<i32>) -> vec2<f32> {
    var bits = bitcast<u32>(corner.x) * 0x9e3779b1u + bitcast<u32>(corner.y) * 0x85ebca77u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return unpack2x16unorm(bits ^ (bits >> 13u));
}

// Drops the shares that are under half of the largest, so that most pixels need one sample.
fn sharpen(shares: vec3<f32>) -> vec3<f32> {
    let kept = max(shares - 0.5 * max(shares.x, max(shares.y, shares.z)), vec3(0.0));
    return kept / dot(kept, vec3(1.0));
}

// Each hexagon of a lattice shows the texture at its own random shift (after Mikkelsen, "Practical
// Real-Time Hex-Tiling", 2022). None is turned, so ripples and strata keep their direction.
fn sample_plane(slice: u32, uv: vec2<f32>, dx: vec2<f32>, dy: vec2<f32>) -> Sum {
#ifdef BREAK_TILING
    let skewed = 1.5 * vec2(uv.x - 0.57735 * uv.y, 1.1547 * uv.y);
    let within = fract(skewed);
    let is_upper = within.x + within.y > 1.0;
    var shares = sharpen(abs(vec3(1.0 - within.x - within.y, within - f32(is_upper))));
    var sum: Sum;
    // Each turn takes the first share that is left.
    loop {
        let is_taken = vec3(shares.x > 0.0, shares.x == 0.0 && shares.y > 0.0, shares.x + shares.y == 0.0);
        let corner = vec2<i32>(floor(skewed)) + vec2<i32>(is_taken.yz != vec2(is_upper));
        let more = weighted_sample(slice, uv + random_shift(corner), dx, dy, dot(shares, vec3<f32>(is_taken)));
        sum = Sum(sum.color_height + more.color_height, sum.data + more.data, sum.weight + more.weight);
        shares = select(shares, vec3(0.0), is_taken);
        if !(shares.y + shares.z > 0.0) {
            break;
        }
    }
    return sum;
#else
    return weighted_sample(slice, uv, dx, dy, 1.0);
#endif
}

fn slopes_of(sum: Sum) -> vec2<f32> {
    let normal = (sum.data.xy / sum.weight * 255.0 - 128.0) / 127.0;
    return normal * inverseSqrt(max(1.0 - dot(normal, normal), 0.04));
}

// Seen from outside, each face shows the texture upright and unmirrored.
fn sample_sides(slice: u32, footprint: Footprint, tiles_per_metre: f32) -> Texel {
    let squared = footprint.normal * footprint.normal;
    var shares = sharpen(squared * squared);
    var sum: Sum;
    var tilt: vec3<f32>;
    loop {
        let is_taken = vec3(shares.x > 0.0, shares.x == 0.0 && shares.y > 0.0, shares.x + shares.y == 0.0);
        let facing = sign(dot(footprint.normal, vec3<f32>(is_taken)));
        let right = select(vec3(facing, 0.0, 0.0), vec3(0.0, 0.0, -facing), is_taken.x);
        let down = select(vec3(0.0, -1.0, 0.0), vec3(0.0, 0.0, 1.0), is_taken.y);
        let project = mat2x3(right, down) * tiles_per_metre;
        let more = sample_plane(slice, footprint.position * project, footprint.dx * project, footprint.dy * project);
        let share = dot(shares * shares, vec3<f32>(is_taken));
        let slopes = slopes_of(more) * share * more.weight;
        tilt += slopes.x * right - slopes.y * down;
        sum = Sum(sum.color_height + share * more.color_height, sum.data + share * more.data, sum.weight + share * more.weight);
        shares = select(shares, vec3(0.0), is_taken);
        if !(shares.y + shares.z > 0.0) {
            break;
        }
    }
    return Texel(sum.color_height / sum.weight, tilt / sum.weight, sum.data.zw / sum.weight);
}

fn sample_slice(slice: u32, footprint: Footprint, tiles_per_metre: f32) -> Texel {
#ifdef SIDE_PROJECTION
    // Flatter than this, the sides have no share.
    if footprint.normal.y < 0.77 {
        return sample_sides(slice, footprint, tiles_per_metre);
    }
#endif
    let sum = sample_plane(slice, footprint.position.xz * tiles_per_metre, footprint.dx.xz * tiles_per_metre, footprint.dy.xz * tiles_per_metre);
    let slopes = slopes_of(sum);
    return Texel(sum.color_height / sum.weight, vec3(slopes.x, 0.0, -slopes.y), sum.data.zw / sum.weight);
}

// How many tiles a pixel spans.
fn tiles_per_pixel(footprint: Footprint, tiles_per_metre: f32) -> f32 {
    return sqrt(length(footprint.dx) * length(footprint.dy)) * tiles_per_metre;
}

// With distance, a texture blurs to its mean. A much larger copy of it then takes over, so that
// far ground keeps the character of near ground, and a plain texture stays plain.
fn vary(near: Texel, look: Look, footprint: Footprint, tiles_per_metre: f32, strength: f32) -> Texel {
    let far = sample_slice(look.slice, footprint, tiles_per_metre / MACRO_SCALE);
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
