// What lies at a point before any track: which layers are painted, and how deep the soil is.
// The twin of `cover.rs` in the core, so that what is drawn is what is queried.
#define_import_path trodden_draw::cover

#import trodden_draw::bindings::settings
#import trodden_draw::blend::{height_lerp, slope}
#import trodden_draw::maps::{MapPoint, look_up_paint, paint_map}

// A point of the hard ground, in the ground's own space.
struct Site {
    position: vec3<f32>,
    normal: vec3<f32>,
    place: MapPoint,
    // A mesh's own weights for the first four layers, used where it has no blend map.
    weights: vec4<f32>,
    // The share of the soil's depth that is left near a mesh's hard edges.
    taper: f32,
    // How much the normal's y changes over a pixel. A rule on slope fades over that too, or it would alias.
    blur: f32,
}

// The four strongest painted layers.
struct Paint {
    layers: vec4<u32>,
    // They sum to 1.
    weights: vec4<f32>,
    // Over all layers: the weight of the first, that of the soft ones, and their weighted depth.
    first: f32,
    soft: f32,
    depth: f32,
}

// Four layers' weights, and 0 for those that do not exist.
fn existing(map: u32, weights: vec4<f32>) -> vec4<f32> {
    return select(vec4(0.0), weights, 4u * map + vec4(0u, 1u, 2u, 3u) < vec4(settings.layer_count));
}

// The sum of some weights, of the soft ones among them, and of their depths.
fn totals_of(map: u32, weights: vec4<f32>) -> vec3<f32> {
    let depths = settings.depths[map];
    return vec3(dot(weights, vec4(1.0)), dot(weights, sign(depths)), dot(weights, depths));
}

// The first layer makes up for less than one level of paint.
fn lacking(sum: f32) -> vec4<f32> {
    return vec4(max(1.0 / 255.0 - sum, 0.0), 0.0, 0.0, 0.0);
}

// The strongest layers so far, in order. Each is the bits of its weight, of which the last five say
// which layer it is. Of equals, the earlier layer ranks higher.
struct Ranking {
    four: vec4<u32>,
    fifth: u32,
}

fn ranked(before: Ranking, map: u32, weights: vec4<f32>) -> Ranking {
    let keys = (bitcast<vec4<u32>>(weights) & vec4(~31u)) | (vec4(31u, 30u, 29u, 28u) - 4u * map);
    var top = before;
    for (var i = 0; i < 4; i++) {
        top = Ranking(max(top.four, min(vec4(keys[i], top.four.xyz), vec4(keys[i]))), max(top.fifth, min(top.four.w, keys[i])));
    }
    return top;
}

fn paint_at(site: Site) -> Paint {
    let at = look_up_paint(site.place);
    var weights = site.weights;
    if settings.blend_map_count > 0u {
        weights = paint_map(0u, at);
    }
    weights = existing(0u, weights);
    var layers = vec4(0u, 1u, 2u, 3u);
    var totals = totals_of(0u, weights);
    var first = weights.x;
#ifdef MANY_LAYERS
    var ranking = ranked(Ranking(), 0u, weights);
    for (var map = 1u; map < settings.blend_map_count; map++) {
        let painted = paint_map(map, at);
        if dot(painted, vec4(1.0)) == 0.0 {
            continue;
        }
        let more = existing(map, painted);
        totals += totals_of(map, more);
        ranking = ranked(ranking, map, more);
    }
    layers = 31u - (ranking.four & vec4(31u));
    // A layer fades to nothing before it drops out of the four. Five that tie would leave nothing.
    weights = bitcast<vec4<f32>>(ranking.four & vec4(~31u)) - 0.999 * bitcast<f32>(ranking.fifth & ~31u);
#endif
    let extra = lacking(totals.x);
    weights += select(vec4(0.0), extra.xxxx, layers == vec4(0u));
    totals += totals_of(0u, extra);
    let shares = vec3(first + extra.x, totals.yz) / totals.x;
    return Paint(layers, weights / dot(weights, vec4(1.0)), shares.x, shares.y, shares.z);
}

struct Cover {
    // Of each overlay.
    coverages: vec4<f32>,
    depths: vec4<f32>,
    // Above 0 for the soft ones.
    soft: vec4<f32>,
    // Metres of all soil together.
    total: f32,
}

fn painted_depth(paint: Paint, normal_y: f32) -> f32 {
    var soil = vec2(paint.soft, paint.depth);
#ifdef CLIFFS
#ifdef CLIFFS_BY_FIRST_LAYER
    let driver = paint.first;
#else
    let driver = 0.5;
#endif
    let share = height_lerp(slope(normal_y, settings.cliff_range), driver, settings.cliff_contrast);
    let depth = settings.layers[settings.cliff_layer].depth;
    soil = mix(soil, vec2(sign(depth), depth), share);
#endif
    return soil.y * saturate(4.0 * soil.x - 1.0);
}

fn cover_at(site: Site) -> Cover {
    let normal_y = dot(site.normal, settings.up.xyz);
    let altitude = dot(vec4(site.position, 1.0), settings.up);
    var cover: Cover;
#ifdef MASKS
    let masks = paint_map(settings.blend_map_count, look_up_paint(site.place));
#else
    let masks = vec4(1.0);
#endif
    for (var i = 0u; i < settings.overlay_count; i++) {
        let overlay = settings.overlays[i];
        let coverage = overlay.coverage * masks[i]
            * smoothstep(overlay.fades.x - site.blur, overlay.fades.y + site.blur, normal_y)
            * smoothstep(overlay.fades.z, overlay.fades.w, altitude);
        let which = vec4<f32>(vec4(0u, 1u, 2u, 3u) == vec4(i));
        cover.coverages += which * coverage;
        cover.depths += which * coverage * settings.layers[settings.layer_count + i].depth;
    }
    cover.total = dot(cover.depths, vec4(1.0));
#ifdef SOFT_LAYERS
    cover.total += painted_depth(paint_at(site), normal_y);
#endif
    return Cover(cover.coverages, cover.depths * site.taper, cover.depths, cover.total * site.taper);
}
