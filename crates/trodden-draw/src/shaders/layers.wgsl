// Blends painted layers, cliffs and overlays into the one surface that shows at a point.
#define_import_path trodden_draw::layers

#import trodden_draw::bindings::settings
#import trodden_draw::blend::{height_blend, height_lerp, slope}
#import trodden_draw::cover::{Cover, Paint, Site, paint_at}
#import trodden_draw::texturing::{Footprint, sample_slice, tiles_per_pixel, vary}

// Metres of a soft overlay under which the layers below start to show.
const THIN_COVER: f32 = 0.025;

struct Surface {
    color: vec3<f32>,
    height: f32,
    tilt: vec3<f32>,
    // Cosmetic displacement, in metres.
    relief: f32,
    roughness_occlusion: vec2<f32>,
    // Sparkle, translucency and wetness.
    finish: vec3<f32>,
    // Of the first three layers.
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
}

fn layer_surface(index: u32, request: Request) -> Surface {
    let layer = settings.layers[index];
    let footprint = request.footprint;
    var texel = sample_slice(layer.look.slice, footprint, layer.tiles_per_metre);
    let relief = layer.relief * (texel.color_height.a - layer.look.mean.a);
#ifdef BREAK_TILING
    let distant = smoothstep(0.003, 0.025, tiles_per_pixel(footprint, layer.tiles_per_metre));
    if request.shading && distant > 0.0 {
        texel = vary(texel, layer.look, footprint, layer.tiles_per_metre, distant);
    }
#endif
    var trodden = texel;
#ifdef TRODDEN_TEXTURES
    if request.shading && request.mark > 0.0 && layer.trodden.slice != layer.look.slice {
        trodden = sample_slice(layer.trodden.slice, footprint, layer.tiles_per_metre);
    }
#endif
    let mark = request.mark;
    return Surface(
        mix(texel.color_height.rgb * layer.look.tint, trodden.color_height.rgb * layer.trodden.tint, mark),
        texel.color_height.a,
        mix(texel.tilt, trodden.tilt * layer.trodden_bumps, mark) * layer.normal_strength,
        relief,
        mix(texel.roughness_occlusion, trodden.roughness_occlusion, mark),
        layer.finish,
        vec3<f32>(vec3(0u, 1u, 2u) == vec3(index)),
    );
}

// A bit for each share above 0. Looping over these, and not over all, lets neighbouring pixels that
// need different samples take them together.
fn bits_of(shares: vec4<f32>) -> u32 {
    return dot(vec4<u32>(shares > vec4(0.0)), vec4(1u, 2u, 4u, 8u));
}

fn painted_surface(paint: Paint, request: Request) -> Surface {
#ifdef ADDITIVE
    let additive = true;
#else
    let additive = false;
#endif
    var surfaces: array<Surface, 4>;
    var heights = vec4(0.0);
    let exists = paint.layers < vec4(settings.layer_count);
    for (var left = bits_of(select(vec4(0.0), paint.weights + f32(additive), exists)); left != 0u; left &= left - 1u) {
        let i = firstTrailingBit(left);
        surfaces[i] = layer_surface(paint.layers[i], request);
        heights = select(heights, vec4(surfaces[i].height), vec4(0u, 1u, 2u, 3u) == vec4(i));
    }
    // In additive mode even an unpainted layer competes, so one that does not exist must lose.
#ifdef LINEAR
    let shares = paint.weights;
#else
    let shares = height_blend(additive, paint.weights, select(vec4(-9.0), heights, exists), settings.softness);
#endif
    let firsts = mix_surfaces(surfaces[0], surfaces[1], shares.y / max(shares.x + shares.y, 1.0e-9));
    let lasts = mix_surfaces(surfaces[2], surfaces[3], shares.w / max(shares.z + shares.w, 1.0e-9));
    return mix_surfaces(firsts, lasts, shares.z + shares.w);
}

fn tilted(normal: vec3<f32>, tilt: vec3<f32>) -> vec3<f32> {
    return normalize(normal + tilt - normal * dot(normal, tilt));
}

fn with_cliffs(painted: Surface, site: Site, request: Request) -> Surface {
    // The cliff's normal map breaks up its edge, but must not raise cliffs from level ground.
    let normal_y = dot(site.normal, settings.up.xyz);
    let bumps = smoothstep(0.02, 0.15, 1.0 - normal_y);
    if bumps == 0.0 && height_lerp(slope(normal_y, settings.cliff_range), 1.0, settings.cliff_contrast) == 0.0 {
        return painted;
    }
    let cliff = layer_surface(settings.cliff_layer, request);
    let steepness = slope(dot(tilted(site.normal, bumps * cliff.tilt), settings.up.xyz), settings.cliff_range);
#ifdef CLIFFS_BY_FIRST_LAYER
    let driver = painted.shares.x;
#else
    let driver = cliff.height;
#endif
    return mix_surfaces(painted, cliff, height_lerp(steepness, driver, settings.cliff_contrast));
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
        surface = painted_surface(paint_at(site), request);
#ifdef CLIFFS
        surface = with_cliffs(surface, site, request);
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
