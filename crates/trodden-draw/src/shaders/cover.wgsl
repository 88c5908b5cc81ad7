// What lies at a point before any track: which layers are painted, and how deep the soil is.
// The twin of `cover.rs` in the core, so that what is drawn is what is queried.
#define_import_path trodden_draw::cover

#import trodden_draw::bindings::settings
#import trodden_draw::blend::{height_lerp, slope}
#import trodden_draw::maps::{MapPoint, look_up_paint, paint_map}
#import trodden_draw::season::{openness, snow_at}

// Lower than any track.
const NO_SNOW: f32 = -9.0;

// A point of the hard ground, in the ground's own space.
struct Site {
    position: vec3<f32>,
    normal: vec3<f32>,
    place: MapPoint,
    // A mesh's own weights for the first four layers, used where it has no blend map. Or its own colour.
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
    // From 0 under a shelter to 1.
    open: f32,
    // Metres above the surface that packed snow lasts to in a thaw, and 1 for the overlays that it is of.
    packed_snow: f32,
    lasts: vec4<f32>,
    // Whether wind moves the topmost soil.
    drifts: bool,
}

// Adds the soft painted layers.
fn add_paint(cover: ptr<function, Cover>, site: Site, normal_y: f32) {
    let paint = paint_at(site);
    var soil = vec2(paint.soft, paint.depth);
    var cliff = 0.0;
#ifdef CLIFFS
#ifdef CLIFFS_BY_FIRST_LAYER
    let driver = paint.first;
#else
    let driver = 0.5;
#endif
    cliff = height_lerp(slope(normal_y, settings.cliff_range), driver, settings.cliff_contrast);
    let depth = settings.layers[settings.cliff_layer].depth;
    soil = mix(soil, vec2(sign(depth), depth), cliff);
#endif
    let share = saturate(4.0 * soil.x - 1.0);
    (*cover).total = soil.y * share;
#ifdef WEATHER
    // The weight of the layers that melt, their depth, and the weight of those that drift.
    var sum = cliff * weathering_of(settings.cliff_layer);
    for (var i = 0; i < 4; i++) {
        sum += (1.0 - cliff) * paint.weights[i] * weathering_of(paint.layers[i]);
    }
    let snow = snow_at(sum.y * share, saturate(4.0 * sum.x - 1.0) * (*cover).open, site.normal);
    (*cover).total += snow.x - sum.y * share;
    (*cover).packed_snow = select(NO_SNOW, snow.z - snow.x, snow.z > 0.0);
    (*cover).drifts = sum.z > 0.5 * soil.x;
#endif
}

fn weathering_of(index: u32) -> vec3<f32> {
    return settings.layers[index].weathers.xxy * vec3(1.0, settings.layers[index].depth, 1.0);
}

fn cover_at(site: Site) -> Cover {
    let normal_y = dot(site.normal, settings.up.xyz);
    let altitude = dot(vec4(site.position, 1.0), settings.up);
    var cover: Cover;
#ifdef WEATHER
    cover.open = openness(site.position);
    cover.packed_snow = NO_SNOW;
#endif
#ifdef SOFT_LAYERS
#ifndef OWN_MODEL
    add_paint(&cover, site, normal_y);
#endif
#endif
#ifdef MASKS
    let masks = paint_map(settings.blend_map_count, look_up_paint(site.place));
#else
    let masks = vec4(1.0);
#endif
    for (var i = 0u; i < settings.overlay_count; i++) {
        let overlay = settings.overlays[i];
        let reach = masks[i]
            * smoothstep(overlay.fades.x - site.blur, overlay.fades.y + site.blur, normal_y)
            * smoothstep(overlay.fades.z, overlay.fades.w, altitude);
        let weathers = settings.layers[settings.layer_count + i].weathers;
        let which = vec4<f32>(vec4(0u, 1u, 2u, 3u) == vec4(i));
        var coverage = overlay.coverage * reach;
        var depth = coverage * settings.layers[settings.layer_count + i].depth;
        cover.soft += which * (depth + weathers.x);
#ifdef WEATHER
        var packed = 0.0;
        if weathers.x > 0.0 {
            let snow = snow_at(depth, reach * cover.open, site.normal);
            depth = snow.x;
            coverage = max(coverage, saturate(snow.y / 0.04));
            packed = snow.z;
        }
        if depth >= 0.02 || (depth > 0.0 && cover.total == 0.0) {
            cover.drifts = weathers.y > 0.0;
            cover.packed_snow = NO_SNOW;
        }
        cover.packed_snow = select(cover.packed_snow, (packed - depth) * site.taper, packed > 0.0);
        cover.lasts += which * f32(packed > 0.0);
#endif
        cover.coverages += which * coverage;
        cover.depths += which * (depth * site.taper);
        cover.total += depth;
    }
    cover.total *= site.taper;
    return cover;
}
