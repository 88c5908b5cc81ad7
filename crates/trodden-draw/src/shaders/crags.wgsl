// The relief of a terrain's cliffs: strata of blocks, each of which stands out by its own amount.
#define_import_path trodden_draw::crags

#import trodden_draw::bindings::settings
#import trodden_draw::noise::{random_levels, value_noise}

// Metres from one ledge to the next, and how many times larger the crags are that show from afar.
const STRATUM: f32 = 1.9;
const FAR_SCALE: f32 = 5.5;

// From 0 on ground that can be walked on to 1.
fn crag_share(normal: vec3<f32>) -> f32 {
    return 1.0 - smoothstep(0.66, 0.82, normal.y);
}

// From 0 to 1, mostly within the middle of that range, and then its slope. `width` is that of the step.
fn stepped(t: vec3<f32>, width: f32) -> mat2x3<f32> {
    let s = saturate((t - 0.5) / width + 0.5);
    return mat2x3(0.25 * t + 0.75 * s * s * (3.0 - 2.0 * s), 0.25 + 4.5 * s * (1.0 - s) / width);
}

// One stratum's blocks, which lie differently in each: the slopes along x and z, then the height.
fn blocks(at: vec2<f32>, stratum: f32, width: f32) -> vec3<f32> {
    let along = vec2(cos(2.4 * stratum), sin(2.4 * stratum));
    let axes = mat2x2(along, vec2(-along.y, along.x)) * 0.6;
    let own = at * axes + 0.37 * stratum;
    let levels = random_levels(vec3<i32>(vec3(floor(own), stratum).xzy));
    let ease = stepped(fract(own).xyx, width);
    let sides = mix(levels.xy, levels.zw, ease[0].y);
    let ends = mix(levels.xz, levels.yw, ease[0].x);
    return vec3(axes * (vec2(sides.y - sides.x, ends.y - ends.x) * ease[1].xy), mix(sides.x, sides.y, ease[0].x));
}

// With strata 1 apart: the gradient, then the height, from -0.8 to 0.8. Steps are at least `blur` wide.
fn strata(position: vec3<f32>, blur: f32) -> vec4<f32> {
    // They dip and are folded, and their edges are ragged.
    let folds = value_noise(0.45 * position) * vec4(vec3(0.45), 1.0);
    let warp = 1.1 * folds + 0.16 * value_noise(2.3 * position) * vec4(vec3(2.3), 1.0) * saturate(1.5 - 3.0 * blur);
    let dip = vec3(0.22, 1.0, 0.1);
    let height = dot(position, dip) + warp.w;
    let width = clamp(2.0 * blur, 0.22, 1.0);
    let below = blocks(position.xz + 0.6 * warp.w, floor(height), width);
    let up = blocks(position.xz + 0.6 * warp.w, floor(height) + 1.0, width) - below;
    let ease = stepped(vec3(fract(height)), width);
    let level = below + up * ease[0].x;
    let gradient = vec3(level.x, 0.0, level.y) + 0.6 * (level.x + level.y) * warp.xyz + up.z * ease[1].x * (dip + warp.xyz);
    return 1.6 * vec4(gradient, level.z - 0.5);
}

// The gradient and the height in metres, without what is finer than `blur` metres. From afar the
// larger crags are shaded as if they were deeper.
fn crags(own: vec3<f32>, blur: f32) -> vec4<f32> {
    let position = own + settings.anchor;
    var sum = vec4(0.0);
    let near = 1.0 - smoothstep(0.3, 0.8, blur / STRATUM);
    if near > 0.0 {
        sum = near * strata(position / STRATUM, blur / STRATUM) / vec4(vec3(STRATUM), 1.0);
    }
    let size = FAR_SCALE * STRATUM;
    let far = 1.0 - smoothstep(0.3, 0.8, blur / size);
    if far > 0.0 {
        sum += far * strata(position.zyx / size, max(blur / size, 0.16)).zyxw * vec4(vec3(mix(0.6 / STRATUM, 1.6 / size, near)), 1.6);
    }
    return settings.cliff_relief * sum;
}
