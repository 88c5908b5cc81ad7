// Samples one look at a point: projected from above or from the side, with its repetition hidden.
// `texturing.rs` in the core is its twin, to say which layer shows.
#define_import_path trodden_draw::texturing

#import trodden_draw::bindings::{color_maps, look_sampler, normal_maps, settings}
#import trodden_draw::settings::Look

// The part of the surface that a pixel covers, in the ground's own space.
struct Footprint {
    position: vec3<f32>,
    normal: vec3<f32>,
    // Its two sides.
    dx: vec3<f32>,
    dy: vec3<f32>,
    // Where the origin of that space lies in the textures.
    anchor: vec3<f32>,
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
// Tiles in a pixel at which a texture has blurred to its mean.
const BLURRED: f32 = 0.12;

// A footprint in a texture, in tiles.
struct Projected {
    uv: vec2<f32>,
    dx: vec2<f32>,
    dy: vec2<f32>,
    // Only its fraction is added to `uv`, which thus stays precise however far out a terrain lies.
    anchor: vec2<f32>,
    // Anisotropic filtering costs several times as much as one mipmap level. The same for every pixel.
    is_anisotropic: bool,
}

fn random_shift(corner: vec2<i32>) -> vec2<f32> {
    var bits = bitcast<u32>(corner.x) * 0x9e3779b1u + bitcast<u32>(corner.y) * 0x85ebca77u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return unpack2x16unorm(bits ^ (bits >> 13u));
}

// Drops the shares that are well under the largest, so that most pixels need one sample.
fn sharpen(shares: vec3<f32>) -> vec3<f32> {
    let kept = max(shares - 0.75 * max(shares.x, max(shares.y, shares.z)), vec3(0.0));
    return kept / dot(kept, vec3(1.0));
}

// The first share that is above 0.
fn first_of(shares: vec3<f32>) -> vec3<bool> {
    return vec3(shares.x > 0.0, shares.x == 0.0 && shares.y > 0.0, shares.x + shares.y == 0.0);
}

fn added(sum: Sum, more: Sum, weight: f32) -> Sum {
    return Sum(sum.color_height + weight * more.color_height, sum.data + weight * more.data, sum.weight + weight * more.weight);
}

fn fetch(slice: u32, at: Projected, shift: vec2<f32>) -> Sum {
    let uv = at.uv + fract(at.anchor) + shift;
#ifdef FINEST_DETAIL
    let is_anisotropic = true;
#else ifdef FINE_DETAIL
    let is_anisotropic = at.is_anisotropic;
#else
    let is_anisotropic = false;
#endif
    if is_anisotropic {
        let color_height = textureSampleGrad(color_maps, look_sampler, uv, slice, at.dx, at.dy);
        return Sum(color_height, textureSampleGrad(normal_maps, look_sampler, uv, slice, at.dx, at.dy), 1.0);
    }
    let area = abs(at.dx.x * at.dy.y - at.dx.y * at.dy.x);
    let level = 0.5 * log2(max(area, 1.0e-20)) + settings.look_levels;
    let color_height = textureSampleLevel(color_maps, look_sampler, uv, slice, level);
    return Sum(color_height, textureSampleLevel(normal_maps, look_sampler, uv, slice, level), 1.0);
}

fn skew(uv: vec2<f32>) -> vec2<f32> {
    return 1.5 * vec2(uv.x - 0.57735 * uv.y, 1.1547 * uv.y);
}

// Each hexagon of a lattice shows the texture at its own random shift (after Mikkelsen, "Practical
// Real-Time Hex-Tiling", 2022). None is turned, so ripples and strata keep their direction.
fn sample_plane(slice: u32, at: Projected) -> Sum {
#ifdef BREAK_TILING
    let anchor = skew(at.anchor);
    let skewed = skew(at.uv) + fract(anchor);
    let within = fract(skewed);
    let is_upper = within.x + within.y > 1.0;
    var shares = sharpen(abs(vec3(1.0 - within.x - within.y, within - f32(is_upper))));
    var sum: Sum;
    loop {
        let is_taken = first_of(shares);
        let share = dot(shares, vec3<f32>(is_taken));
        shares = select(shares, vec3(0.0), is_taken);
        let more = fetch(slice, at, random_shift(vec2<i32>(floor(skewed) + floor(anchor)) + vec2<i32>(is_taken.yz != vec2(is_upper))));
        sum = added(sum, more, share * share * exp2(HEIGHT_PREFERENCE * more.color_height.a));
        if !(shares.y + shares.z > 0.0) {
            break;
        }
    }
    return sum;
#else
    let only = fetch(slice, at, vec2(0.0));
    return added(Sum(), only, exp2(HEIGHT_PREFERENCE * only.color_height.a));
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
        let is_taken = first_of(shares);
        let facing = sign(dot(footprint.normal, vec3<f32>(is_taken)));
        let right = select(vec3(facing, 0.0, 0.0), vec3(0.0, 0.0, -facing), is_taken.x);
        let down = select(vec3(0.0, -1.0, 0.0), vec3(0.0, 0.0, 1.0), is_taken.y);
        let project = mat2x3(right, down) * tiles_per_metre;
        let more = sample_plane(slice, Projected(footprint.position * project, footprint.dx * project, footprint.dy * project, footprint.anchor * project, false));
        let share = dot(shares * shares, vec3<f32>(is_taken));
        let slopes = slopes_of(more) * share * more.weight;
        tilt += slopes.x * right - slopes.y * down;
        sum = added(sum, more, share);
        shares = select(shares, vec3(0.0), is_taken);
        if !(shares.y + shares.z > 0.0) {
            break;
        }
    }
    return Texel(sum.color_height / sum.weight, tilt / sum.weight, sum.data.zw / sum.weight);
}

fn sample_slice(slice: u32, footprint: Footprint, tiles_per_metre: f32, is_anisotropic: bool) -> Texel {
#ifdef SIDE_PROJECTION
    // Flatter than this, the sides have no share.
    if footprint.normal.y < 0.74 {
        return sample_sides(slice, footprint, tiles_per_metre);
    }
#endif
    let sum = sample_plane(slice, Projected(footprint.position.xz * tiles_per_metre, footprint.dx.xz * tiles_per_metre, footprint.dy.xz * tiles_per_metre, footprint.anchor.xz * tiles_per_metre, is_anisotropic));
    let slopes = slopes_of(sum);
    return Texel(sum.color_height / sum.weight, vec3(slopes.x, 0.0, -slopes.y), sum.data.zw / sum.weight);
}

fn sample_macro(slice: u32, footprint: Footprint, tiles_per_metre: f32) -> Texel {
#ifdef FINE_DETAIL
    return sample_slice(slice, footprint, tiles_per_metre, false);
#else
    // One sample, from the nearest axis: it is faint enough to repeat and to have seams.
    let size = abs(footprint.normal);
    let is_side = size.y < 0.6;
    let right = select(vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0), is_side && size.x > size.z);
    let down = select(vec3(0.0, 0.0, 1.0), vec3(0.0, -1.0, 0.0), is_side);
    let project = mat2x3(right, down) * tiles_per_metre;
    let sum = fetch(slice, Projected(footprint.position * project, footprint.dx * project, footprint.dy * project, footprint.anchor * project, false), vec2(0.0));
    let slopes = slopes_of(sum);
    return Texel(sum.color_height, slopes.x * right - slopes.y * down, sum.data.zw);
#endif
}

// With distance, a texture blurs to its mean. A much larger copy of it then takes over, and a larger
// one from that, so that far ground keeps the character of near ground, and a plain texture stays plain.
fn sample_varied(look: Look, footprint: Footprint, tiles_per_metre: f32) -> Texel {
    var tiles_per_pixel = sqrt(length(footprint.dx) * length(footprint.dy)) * tiles_per_metre;
#ifdef FINE_DETAIL
    let copies = max(ceil(log2(tiles_per_pixel / BLURRED) / log2(MACRO_SCALE)), 0.0);
#else
    let copies = 0.0;
#endif
    let scale = pow(MACRO_SCALE, -copies);
    tiles_per_pixel *= scale;
    let blurred = smoothstep(0.05, BLURRED, tiles_per_pixel);
    var near = Texel(look.mean, vec3(0.0), vec2(0.0));
    if copies > 0.0 {
        near = enlarged(look, near, sample_slice(look.slice, footprint, tiles_per_metre * scale, false), copies, 1.0);
    } else if blurred < 1.0 {
        near = sample_slice(look.slice, footprint, tiles_per_metre, true);
    }
    let strength = select(smoothstep(0.005, 0.025, tiles_per_pixel), smoothstep(0.03, 0.08, tiles_per_pixel), copies > 0.0);
    if strength == 0.0 {
        return near;
    }
    let base = Texel(mix(near.color_height, look.mean, blurred), (1.0 - blurred) * near.tilt, near.roughness_occlusion);
    var varied = enlarged(look, base, sample_macro(look.slice, footprint, tiles_per_metre * scale / MACRO_SCALE), copies + 1.0, strength);
    varied.roughness_occlusion = mix(near.roughness_occlusion, varied.roughness_occlusion, blurred);
    return varied;
}

// Lays a copy that has been enlarged so many times over a texel. Each is fainter than the one before.
fn enlarged(look: Look, base: Texel, far: Texel, times: f32, strength: f32) -> Texel {
    let share = strength * select(0.7, 0.55, times > 1.0);
    let ratio = (far.color_height.rgb + 0.02) / (look.mean.rgb + 0.02);
    let color = base.color_height.rgb * mix(vec3(1.0), min(ratio, vec3(2.0)), share);
    let height = saturate(base.color_height.a + 1.15 * share * (far.color_height.a - look.mean.a));
    return Texel(vec4(color, height), base.tilt + share / times * far.tilt, far.roughness_occlusion);
}
