// Blends painted layers, cliffs and overlays into the one surface that shows at a point.
#define_import_path trodden_draw::layers

#import trodden_draw::bindings::settings
#import trodden_draw::blend::{height_blend, height_lerp, slope}
#import trodden_draw::cover::{Cover, Paint, Site, paint_at}
#import trodden_draw::texturing::{Footprint, Texel, sample_slice, sample_varied}
#import trodden_draw::track_buffer::track_header

// Metres of a soft overlay under which the layers below start to show.
const THIN_COVER: f32 = 0.025;

struct Surface {
    color: vec3<f32>,
    height: f32,
    tilt: vec3<f32>,
    // Cosmetic displacement, in metres. Only for a vertex.
    relief: f32,
    roughness_occlusion: vec2<f32>,
    // Sparkle, translucency, wetness and sheen.
    finish: vec4<f32>,
    // Of the first two layers, and of the one that was asked for.
    shares: vec3<f32>,
}

fn mix_surfaces(a: Surface, b: Surface, t: f32) -> Surface {
    return Surface(
        mix(a.color, b.color, t),
        mix(a.height, b.height, t),
        mix(a.tilt, b.tilt, t),
        mix(a.relief, b.relief, t),
        mix(a.roughness_occlusion, b.roughness_occlusion, t),
        mix(a.finish, b.finish, t),
        mix(a.shares, b.shares, t),
    );
}

// What a point is asked for.
struct Request {
    footprint: Footprint,
    // The trail mark, from 0 to 1.
    mark: f32,
    // False for a vertex, which needs heights only, and the same ones at every distance.
    shading: bool,
    // The layer whose share is wanted.
    layer: u32,
}

fn sample_look(index: u32, footprint: Footprint, shading: bool) -> Texel {
    let layer = settings.layers[index];
#ifdef BREAK_TILING
    if shading {
        return sample_varied(layer.look, footprint, layer.tiles_per_metre);
    }
#endif
    return sample_slice(layer.look.slice, footprint, layer.tiles_per_metre, shading);
}

// The ripples of a soil that drifts lie across the wind, and fade from one heading to the next.
fn sample_blown(index: u32, footprint: Footprint, shading: bool) -> Texel {
    let season = track_header().season;
    let is_blown = season.blown > 0.0 && settings.layers[index].weathers.y > 0.0;
    let turned = select(1.0, season.turned, is_blown);
    var sum: Texel;
    for (var i = u32(turned == 1.0); i < 2u; i++) {
        let ahead = select(vec2(0.0, -1.0), select(season.ripples[0], season.ripples[1], i == 1u), is_blown);
        let axes = mat3x3(-ahead.y, 0.0, ahead.x, 0.0, 1.0, 0.0, -ahead.x, 0.0, -ahead.y);
        let texel = sample_look(index, Footprint(footprint.position * axes, footprint.normal * axes, footprint.dx * axes, footprint.dy * axes, footprint.anchor * axes), shading);
        let share = select(1.0 - turned, turned, i == 1u);
        sum = Texel(sum.color_height + share * texel.color_height, sum.tilt + share * (axes * texel.tilt), sum.roughness_occlusion + share * texel.roughness_occlusion);
    }
    return sum;
}

fn layer_surface(index: u32, request: Request) -> Surface {
    let layer = settings.layers[index];
    let footprint = request.footprint;
    var finish = layer.finish;
#ifdef WEATHER
    var texel = sample_blown(index, footprint, request.shading);
    let damp = track_header().season.damp;
    finish.z = max(finish.z * saturate(1.0 + damp), 0.2 * layer.softening * damp);
#else
    var texel = sample_look(index, footprint, request.shading);
#endif
    var trodden = texel;
#ifdef TRODDEN_TEXTURES
    if request.shading && request.mark > 0.0 && layer.trodden.slice != layer.look.slice {
        trodden = sample_slice(layer.trodden.slice, footprint, layer.tiles_per_metre, false);
    }
#endif
    let mark = request.mark;
#ifndef DEBUG_VIEW
    // From afar, the ground's own colour stands for the blades.
    let canopy = f32(request.shading) * layer.canopy * (1.0 - smoothstep(0.004, 0.02, length(footprint.dx)));
    texel.color_height *= vec4(vec3(1.0 - canopy), 1.0);
#endif
    return Surface(
        mix(texel.color_height.rgb * layer.look.tint, trodden.color_height.rgb * layer.trodden.tint, mark),
        texel.color_height.a,
        mix(texel.tilt, trodden.tilt * layer.trodden_bumps, mark) * layer.normal_strength,
        layer.relief * (texel.color_height.a - layer.look.mean.a),
        saturate(mix(texel.roughness_occlusion, trodden.roughness_occlusion, mark) * vec2(layer.roughness, 1.0)),
        finish,
        vec3<f32>(vec3(0u, 1u, request.layer) == vec3(index)),
    );
}

// Colour, tilt, roughness and occlusion as 16-bit floats. The fewer registers a pixel takes, the more
// pixels are under way at once.
fn packed(surface: Surface) -> vec4<u32> {
    return vec4(
        pack2x16float(surface.color.rg),
        pack2x16float(vec2(surface.color.b, surface.tilt.x)),
        pack2x16float(surface.tilt.yz),
        pack2x16float(surface.roughness_occlusion),
    );
}

fn unpacked(words: vec4<u32>) -> mat2x4<f32> {
    return mat2x4(vec4(unpack2x16float(words.x), unpack2x16float(words.y)), vec4(unpack2x16float(words.z), unpack2x16float(words.w)));
}

fn tilted(normal: vec3<f32>, tilt: vec3<f32>) -> vec3<f32> {
    return normalize(normal + tilt - normal * dot(normal, tilt));
}

// How much the cliff's normal map breaks up its edge. It must not raise cliffs from level ground.
fn cliff_bumps(site: Site) -> f32 {
    return smoothstep(0.02, 0.15, 1.0 - dot(site.normal, settings.up.xyz));
}

fn may_be_cliff(site: Site) -> bool {
    let steepness = slope(dot(site.normal, settings.up.xyz), settings.cliff_range);
    return cliff_bumps(site) > 0.0 || height_lerp(steepness, 1.0, settings.cliff_contrast) > 0.0;
}

// `first_share` is that of the first layer among the painted ones.
fn cliff_share(site: Site, cliff: Surface, first_share: f32) -> f32 {
    let normal = tilted(site.normal, cliff_bumps(site) * cliff.tilt);
#ifdef CLIFFS_BY_FIRST_LAYER
    let driver = first_share;
#else
    let driver = cliff.height;
#endif
    return height_lerp(slope(dot(normal, settings.up.xyz), settings.cliff_range), driver, settings.cliff_contrast);
}

// A bit for each that holds.
fn bits_of(flags: vec4<bool>) -> u32 {
    return dot(vec4<u32>(flags), vec4(1u, 2u, 4u, 8u));
}

// Above the bits of the four painted layers.
const CLIFF_BIT: u32 = 16u;

// The painted layers under the cliffs. One loop samples them all, so that neighbouring pixels which need
// different layers take them together, and no layer is sampled twice.
fn painted_surface(site: Site, paint: Paint, request: Request) -> Surface {
#ifdef ADDITIVE
    let additive = true;
#else
    let additive = false;
#endif
    let exists = paint.layers < vec4(settings.layer_count);
    var left = bits_of(exists & (paint.weights + f32(additive) > vec4(0.0)));
#ifdef CLIFFS
    left |= select(0u, CLIFF_BIT, may_be_cliff(site));
#endif
    var cliff: Surface;
    var words: array<vec4<u32>, 4>;
    var heights = vec4(0.0);
    var reliefs = vec4(0.0);
    while left != 0u {
        let is_cliff = left >= CLIFF_BIT;
        let next = dot(paint.layers, vec4<u32>(vec4(0u, 1u, 2u, 3u) == vec4(firstTrailingBit(left))));
        let index = select(next, settings.cliff_layer, is_cliff);
        let sampled = layer_surface(index, request);
        let own = paint.layers == vec4(index);
        left &= ~(bits_of(own) | CLIFF_BIT);
        if is_cliff {
            cliff = sampled;
            left = select(left, 0u, cliff_share(site, cliff, 0.0) >= 1.0);
        }
        let new_words = packed(sampled);
        words = array(select(words[0], new_words, own.x), select(words[1], new_words, own.y), select(words[2], new_words, own.z), select(words[3], new_words, own.w));
        heights = select(heights, vec4(sampled.height), own);
        reliefs = select(reliefs, vec4(sampled.relief), own);
    }
#ifdef LINEAR
    let shares = paint.weights;
#else
    // In additive mode even an unpainted layer competes, so one that does not exist must lose.
    let shares = height_blend(additive, paint.weights, select(vec4(-9.0), heights, exists), settings.softness);
#endif
    let sum = shares.x * unpacked(words[0]) + shares.y * unpacked(words[1]) + shares.z * unpacked(words[2]) + shares.w * unpacked(words[3]);
    let layers = paint.layers;
    let finishes = mat4x4(settings.layers[layers.x].finish, settings.layers[layers.y].finish, settings.layers[layers.z].finish, settings.layers[layers.w].finish);
    let firsts = shares * mat3x4(vec4<f32>(layers == vec4(0u)), vec4<f32>(layers == vec4(1u)), vec4<f32>(layers == vec4(request.layer)));
    let painted = Surface(sum[0].rgb, dot(heights, shares), vec3(sum[0].w, sum[1].xy), dot(reliefs, shares), sum[1].zw, finishes * shares, firsts);
#ifdef CLIFFS
    if may_be_cliff(site) {
        return mix_surfaces(painted, cliff, cliff_share(site, cliff, firsts.x));
    }
#endif
    return painted;
}

// How much of each overlay is left after a track has changed the height by `offset`.
fn transitions(cover: Cover, offset: f32) -> vec4<f32> {
    let d = cover.depths;
    let left = d + min(vec4(d.y + d.z + d.w, d.z + d.w, d.w, 0.0) + offset, vec4(0.0));
    return select(cover.coverages, min(cover.coverages, saturate(left / THIN_COVER)), cover.soft > vec4(0.0));
}

fn surface_at(site: Site, cover: Cover, offset: f32, request: Request) -> Surface {
    let shown = transitions(cover, offset);
    // Nothing under an overlay that hides even the highest stone needs sampling.
    var lowest = 0u;
    var hidden = false;
    for (var i = 0u; i < settings.overlay_count; i++) {
        if height_lerp(shown[i], 0.0, settings.overlays[i].contrast) >= 1.0 {
            lowest = i;
            hidden = true;
        }
    }
    var surface: Surface;
    if !hidden {
#ifdef OWN_MODEL
        surface = Surface(site.weights.rgb, 0.5, vec3(0.0), 0.0, vec2(0.8, 1.0), vec4(0.0), vec3(0.0));
#else
        surface = painted_surface(site, paint_at(site), request);
#endif
    }
    for (var i = lowest; i < settings.overlay_count; i++) {
        let share = height_lerp(shown[i], 1.0 - surface.height, settings.overlays[i].contrast);
        if share > 0.0 {
            surface = mix_surfaces(surface, layer_surface(settings.layer_count + i, request), share);
        }
    }
    return surface;
}
