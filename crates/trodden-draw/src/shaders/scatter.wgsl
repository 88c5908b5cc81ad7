// Places the copies of a scatter wherever its layer shows, and shades them. `scatter.rs` chooses the plots.
#define_import_path trodden_draw::scatter

#import trodden_draw::bindings::{look_sampler, model_texture, patch_entry, settings}
#import trodden_draw::bricks::{FieldPoint, TrackSample, resident_level, sample_tracks, within_soil}
#import trodden_draw::cover::{Site, cover_at, paint_at}
#import trodden_draw::detail::eye_distance
#import trodden_draw::instance::{AFTER_HEADER, Corner, InstanceInterpolants, InstanceShading, InstanceVertex, chipped, frame_around, seconds_now, set_floats}
#import trodden_draw::layers::{Request, may_be_cliff, surface_at, tilted, transitions}
#import trodden_draw::maps::{MapPoint, is_hole, look_up_paint, paint_map, terrain_height, terrain_normal}
#import trodden_draw::mesh::{normal_and_weights_in, position_in, taper, triangle_at, uv_in}
#import trodden_draw::noise::{random_numbers, value_noise}
#import trodden_draw::water::rained_on
#import trodden_draw::texturing::Footprint
#import trodden_draw::tread::heading_at
#import trodden_draw::view::shadow_texel

const PIECES: u32 = 256u;

struct ScatterSettings {
    tint: vec3<f32>,
    layer: u32,
    // In metres.
    size: f32,
    side: f32,
    // All copies show within `full`, fewer by the square of the distance from there, and none past `range`.
    full: f32,
    range: f32,
    sway: f32,
    seed: i32,
    padding: vec2<f32>,
}

fn scatter_settings() -> ScatterSettings {
    let first = set_floats(AFTER_HEADER);
    let lengths = set_floats(AFTER_HEADER + 1u);
    let last = AFTER_HEADER + 2u;
    return ScatterSettings(first.xyz, patch_entry(AFTER_HEADER).w, lengths.x, lengths.y, lengths.z, lengths.w, set_floats(last).x, i32(patch_entry(last).y), vec2(0.0));
}

// A copy before the ground has been looked at.
struct Spot {
    site: Site,
    along: vec3<f32>,
    place: FieldPoint,
    random: vec4<f32>,
    // From 0 for the copy that is seen farthest to 1.
    rank: f32,
    distance: f32,
    // From 0 where it is not drawn to 1.
    grown: f32,
}

fn grown_at(scatter: ScatterSettings, rank: f32, distance: f32) -> f32 {
    let farthest = min(scatter.full * inverseSqrt(rank), scatter.range);
    return f32(rank < 1.0) * smoothstep(0.0, 0.3, 1.0 - distance / farthest);
}

// A plot's first entry has its place, and how many copies it has.
#ifdef MESH
fn spot_of(scatter: ScatterSettings, slot: u32, copy: u32) -> Spot {
    let first = AFTER_HEADER + 3u + slot * (1u + PIECES);
    var spot: Spot;
    spot.random = random_numbers(vec3(bitcast<vec2<i32>>(patch_entry(first).xy), i32(copy)), scatter.seed);
    spot.rank = (f32(copy) + 0.01 + 0.98 * spot.random.w) / set_floats(first).z;
    let piece = patch_entry(first + 1u + copy % PIECES);
    let own = fract(spot.random.xy + spot.random.zw / 255.0);
    let within = select(own, 1.0 - own, own.x + own.y > 1.0);
    let two = mat3x2(unpack2x16unorm(piece.y), unpack2x16unorm(piece.z), unpack2x16unorm(piece.w)) * vec3(within, 1.0 - within.x - within.y);
    let barycentric = vec3(two, 1.0 - two.x - two.y);
    let triangle = triangle_at(piece.x);
    let base = position_in(triangle, barycentric).xyz;
    spot.distance = eye_distance(base);
    spot.grown = grown_at(scatter, spot.rank, spot.distance);
    if spot.grown > 0.0 {
        let normal_weights = normal_and_weights_in(triangle, barycentric);
        let uv_field = uv_in(triangle, barycentric);
        spot.along = normalize(normal_weights[0].xyz);
        spot.site = Site(base, spot.along, MapPoint(uv_field.xy, vec2(0.0), vec2(0.0)), normal_weights[1], taper(triangle.edges, base).w, 0.0);
        spot.place = FieldPoint(vec2<i32>(floor(uv_field.zw / settings.cell_size)), fract(uv_field.zw / settings.cell_size));
        spot.random = random_numbers(vec3<i32>(spot.random.xyz * 255.0), i32(copy));
    }
    return spot;
}
#else
fn spot_of(scatter: ScatterSettings, slot: u32, copy: u32) -> Spot {
    let first = AFTER_HEADER + 3u + slot;
    let plot = bitcast<vec2<i32>>(patch_entry(first).xy);
    var spot: Spot;
    spot.random = random_numbers(vec3(plot, i32(copy)), scatter.seed);
    spot.rank = (f32(copy) + 0.01 + 0.98 * spot.random.w) / set_floats(first).z;
    // Any run of the R2 sequence is evenly spread (Roberts, 2018). The jitter hides its rows.
    let even = vec2<f32>(vec2(3242174889u, 2447445414u) * copy) / 4294967296.0 + random_numbers(vec3(plot, -1), scatter.seed).xy;
    let jitter = random_numbers(vec3(plot, i32(copy)), -1 - scatter.seed).xy * inverseSqrt(f32(copy) + 1.0);
    let at = (vec2<f32>(plot) + fract(even + jitter)) * scatter.side - settings.anchor.xz;
    spot.distance = eye_distance(vec3(at.x, 0.0, at.y));
    spot.grown = grown_at(scatter, spot.rank, spot.distance) * f32(all(abs(at) < 0.5 * settings.size));
    if spot.grown > 0.0 {
        let place = MapPoint(at / settings.size + 0.5, vec2(0.0), vec2(0.0));
        spot.site = Site(vec3(at.x, terrain_height(place.uv), at.y), terrain_normal(place), place, vec4(0.0), 1.0, 0.0);
        spot.along = vec3(0.0, 1.0, 0.0);
        spot.grown *= f32(!is_hole(spot.site.position));
        if settings.scatter_map > 0u {
            // The seed is the scatter's index.
            let masks = paint_map(settings.scatter_map + u32(scatter.seed) / 4u, look_up_paint(place));
            spot.grown *= f32(spot.rank < masks[u32(scatter.seed) % 4u]);
        }
        spot.place = FieldPoint(vec2<i32>(floor(at / settings.cell_size)), fract(at / settings.cell_size));
    }
    return spot;
}
#endif

// Where a copy stands, and what has happened there.
struct Root {
    position: vec3<f32>,
    // Of the ground around it.
    color: vec3<f32>,
    // From 0 where it is not drawn to 1.
    grown: f32,
    // Metres of soil that lie on its layer.
    buried: f32,
    // The way that it has been pressed. Its length is 1 where it lies flat.
    pressed: vec3<f32>,
}

fn may_show(layer: u32, site: Site) -> bool {
    if layer >= settings.layer_count {
        return true;
    }
#ifdef CLIFFS
    if layer == settings.cliff_layer && may_be_cliff(site) {
        return true;
    }
#endif
#ifdef ADDITIVE
    return true;
#else
    let paint = paint_at(site);
    return dot(paint.weights, vec4<f32>(paint.layers == vec4(layer))) > 0.0;
#endif
}

// A copy is `height` metres tall.
fn root_of(scatter: ScatterSettings, spot: Spot, height: f32) -> Root {
    var root: Root;
    var cover = cover_at(spot.site);
    let is_above = settings.layer_count + vec4(0u, 1u, 2u, 3u) > vec4(scatter.layer);
    let above = dot(cover.depths, vec4<f32>(is_above));
    if above > height || !may_show(scatter.layer, spot.site) {
        return root;
    }
    let total = cover.total;
    // Soil above its layer buries it, and does not take its place.
    cover.coverages = select(cover.coverages, vec4(0.0), is_above & (cover.soft > vec4(0.0)));
    let position = spot.site.position + spot.along * (total - above);
    let sides = frame_around(spot.site.normal, 0.0) * 0.05;
    let surface = surface_at(spot.site, cover, 0.0, Request(Footprint(position, spot.site.normal, sides[0], sides[2], settings.anchor), 0.0, false, scatter.layer));
    root.grown = spot.grown * saturate(4.0 * (surface.shares.z - 0.2 - 0.5 * spot.random.z));
    if root.grown == 0.0 {
        return root;
    }
    var track: TrackSample;
    if total > 0.0 {
        track = within_soil(sample_tracks(spot.place, max(resident_level(spot.distance), 1.0), settings.cell_size), total);
    }
    // Soil that has been moved has buried it, or taken it along.
    root.grown *= 1.0 - smoothstep(0.5, 1.0, abs(min(track.offset + above, 0.0) + max(track.offset, 0.0)) / height);
    root.position = position + spot.along * (min(track.offset + above, 0.0) + min(surface.relief, 0.0));
    root.color = surface.color;
#ifdef WEATHER
    root.color = rained_on(surface, cover.open).color;
#endif
    root.buried = max(above + track.offset, 0.0);
    if scatter.sway > 0.0 {
        let heading = heading_at(spot.place.cell + vec2<i32>(4.0 * spot.random.xy) - 2);
        let way = normalize(heading + 0.5 * (spot.random.yz - 0.4999));
        root.pressed = vec3(way.x, 0.0, way.y) * max(length(heading), smoothstep(0.3, 0.8, track.mark));
    }
    return root;
}

// With bumps so many metres apart.
fn noise_at(spot: Spot, metres: f32) -> vec4<f32> {
    return value_noise((spot.site.position + settings.anchor) / metres);
}

// How far the wind pushes a top, over its height. Gusts roll across the ground, and each copy flutters.
fn wind_at(own: vec3<f32>, phase: f32) -> vec3<f32> {
    let position = own + settings.anchor;
    let way = vec3(0.8, 0.0, 0.6);
    let turns = 6.2831853 * seconds_now();
    let travel = dot(position, way) + 1.5 * sin(0.4 * dot(position, way.zyx * vec3(1.0, 0.0, -1.0)));
    let gust = 0.5 + 0.3 * sin(0.31 * turns - 0.9 * travel) + 0.2 * sin(0.13 * turns - 0.23 * travel);
    return way * gust * (0.35 + 0.1 * sin(1.1 * turns + 6.2831853 * phase));
}

// A corner's x is its side, from -1 to 1, and its y the share of the blade's length.
fn grass_vertex(slot: u32, corner: Corner) -> InstanceVertex {
    let scatter = scatter_settings();
    let spot = spot_of(scatter, slot, corner.copy);
    if spot.grown == 0.0 || shadow_texel() > 0.02 {
        return InstanceVertex();
    }
    // Blades are tallest in the middle of a clump, and lean away from there.
    let clump = noise_at(spot, 0.9 * scatter.size);
    let sward = noise_at(spot, 11.0 * scatter.size).w;
    let random = spot.random;
    var height = scatter.size * (0.3 + 1.2 * clump.w * clump.w + 0.7 * sward) * (0.65 + 0.65 * random.x * random.x);
    let root = root_of(scatter, spot, height);
    if root.grown == 0.0 {
        return InstanceVertex();
    }
    let far = saturate(log(max(spot.distance / scatter.full, 1.0)) / log(max(0.8 * scatter.range / scatter.full, 1.5)));
    height *= sqrt(root.grown);
    let up = normalize(2.0 * settings.up.xyz + spot.site.normal);
    let frame = frame_around(up, 6.2831853 * random.y);
    let flat = length(root.pressed) * scatter.sway;
    var lean = 0.9 * random.z * frame[2] - 0.5 * clump.xyz + scatter.sway * wind_at(root.position, random.x);
    lean = (lean - up * dot(lean, up)) * saturate(1.0 - 0.7 * root.buried / height);
    let t = corner.position.y;
    let standing = normalize(up + lean * (0.2 + 0.9 * t));
    let lying = tilted(spot.site.normal, 9.0 * root.pressed);
    let way = normalize(mix(standing, lying, flat));
    let across = normalize(cross(mix(frame[2], -up, flat), way) + 1.0e-4 * frame[0]);
    // Fewer and wider with distance, they cover as much.
    let width = scatter.size * (0.018 + 0.014 * random.w) * root.grown * max(spot.distance / scatter.full, 1.0);
    let position = root.position + way * (t * height) + across * (corner.position.x * width) + spot.along * (flat * root.buried);

    let dry = smoothstep(0.9, 1.0, fract(7.0 * random.z) + 0.25 * (0.5 - sward)) + 12.0 * min(root.buried, 0.05);
    let green = root.color * mix(vec3(0.9, 1.25, 0.9), vec3(1.7, 1.7, 1.1), 0.5 * t + 0.5 * fract(5.0 * random.x) * (1.2 - sward));
    let own = mix(green, dot(root.color, vec3(0.5, 1.0, 0.2)) * vec3(1.7, 1.3, 0.6), saturate(dry)) * (1.0 + vec3(0.4, 0.25, 0.6) * flat);
    let open = mix(saturate(0.25 + 0.95 * t * height / scatter.size + 20.0 * root.buried), 0.9, max(far, flat));
    let normal = normalize(spot.site.normal + (1.0 - far) * (0.6 * lean * t + 0.35 * corner.position.x * across + 0.4 * frame[2]));
    let color = mix(own * scatter.tint * (0.35 + 0.65 * open), root.color, far * far);
    return InstanceVertex(position, vec2(0.0), InstanceInterpolants(normal, vec4(color, open), vec4((1.0 - far) * (1.0 - far) * (1.0 - flat) * t)));
}

fn shade_grass(in: InstanceInterpolants) -> InstanceShading {
    // Multisampling reads a thin blade's interpolants outside of it.
    return InstanceShading(vec4(saturate(in.color.rgb), 1.0), normalize(in.normal), 0.75, saturate(in.color.a), 0.5 * saturate(in.detail.x));
}

// What lies on the highest layer that covers a place, and how much.
fn dusting_at(scatter: ScatterSettings, site: Site) -> vec4<f32> {
    let coverages = transitions(cover_at(site), 0.0);
    var dusting = vec4(0.0);
    for (var i = 0u; i < settings.overlay_count; i++) {
        let look = settings.layers[settings.layer_count + i].look;
        if settings.layer_count + i > scatter.layer && coverages[i] > dusting.a {
            dusting = vec4(look.mean.rgb * look.tint, coverages[i]);
        }
    }
    return dusting;
}

// `detail` is a place in the stone, in metres, and how much of it an overlay covers.
fn stone_vertex(slot: u32, corner: Corner) -> InstanceVertex {
    let scatter = scatter_settings();
    let spot = spot_of(scatter, slot, corner.copy);
    // Few are large, and those are seen farthest. They lie in drifts.
    var radius = 0.5 * scatter.size * min(0.2 * pow(spot.rank, -0.42), 1.0) * (0.8 + 0.4 * spot.random.x);
    if spot.grown == 0.0 || radius < shadow_texel() || noise_at(spot, 9.0 * scatter.size).w < 0.6 * spot.random.y {
        return InstanceVertex();
    }
    let root = root_of(scatter, spot, radius);
    radius *= root.grown;
    let frame = frame_around(tilted(spot.site.normal, 0.6 * spot.random.zxy - 0.3), 6.2831853 * spot.random.y);
    let axes = vec3(1.25, 0.55 + 0.35 * spot.random.w, 0.8 + 0.3 * spot.random.x);
    let own = frame * (chipped(corner.position, spot.random) * axes) * radius;
    let normal = normalize(frame * (corner.normal / axes));
    let height = dot(own, spot.site.normal) + 0.2 * radius;
    let grey = vec3(0.25, 0.235, 0.215) * (0.55 + 0.9 * fract(9.0 * spot.random.x));
    let dusting = dusting_at(scatter, spot.site);
    let color = mix(grey * scatter.tint, root.color, 0.7 - 0.5 * saturate(3.0 * height / max(radius, 1.0e-6)));
    let covered = smoothstep(0.0, 0.3, dot(normal, settings.up.xyz) - 1.15 + 0.7 * dusting.a) * step(0.01, dusting.a);
    let open = saturate(0.45 + 1.3 * (height - root.buried) / max(radius, 1.0e-6));
    let out = InstanceInterpolants(normal, vec4(mix(color, dusting.rgb, covered), open), vec4(own + spot.random.xyz, covered));
    return InstanceVertex(root.position + own + 0.2 * radius * spot.site.normal, vec2(0.0), out);
}

fn shade_stone(in: InstanceInterpolants) -> InstanceShading {
    let at = in.detail.xyz;
    let facet = normalize(cross(dpdy(at), dpdx(at)) + 1.0e-12 * in.normal);
    let bare = 1.0 - saturate(in.detail.w);
    let mottle = value_noise(45.0 * at);
    let grit = value_noise(190.0 * at) * saturate(1.5 - 250.0 * length(fwidth(at)));
    let normal = tilted(normalize(in.normal + 0.9 * bare * facet * sign(dot(facet, in.normal))), bare * (0.18 * mottle.xyz + 0.15 * grit.xyz));
    return InstanceShading(vec4(saturate(in.color.rgb) * (1.0 + 0.5 * bare * (mottle.w - 0.5)), 1.0), normal, 0.8, saturate(in.color.a), 0.0);
}

// The model is 1 high. `detail` is a place in its texture.
fn model_vertex(slot: u32, corner: Corner) -> InstanceVertex {
    let scatter = scatter_settings();
    let spot = spot_of(scatter, slot, corner.copy);
    if spot.grown == 0.0 || scatter.size < 2.0 * shadow_texel() {
        return InstanceVertex();
    }
    let height = scatter.size * (0.75 + 0.5 * spot.random.x);
    let root = root_of(scatter, spot, height);
    let t = saturate(corner.position.y);
    let bent = scatter.sway * t * (0.4 * wind_at(root.position, spot.random.x) + 6.0 * root.pressed);
    let frame = frame_around(normalize(2.0 * settings.up.xyz + spot.site.normal), 6.2831853 * spot.random.y);
    let own = mat3x3(frame[0], tilted(frame[1], bent), frame[2]) * corner.position;
    let color = vec4(corner.color * scatter.tint * (0.85 + 0.3 * spot.random.w), saturate(0.6 + 2.0 * t));
    return InstanceVertex(root.position + own * height * root.grown, vec2(0.0), InstanceInterpolants(frame * corner.normal, color, vec4(corner.uv, scatter.sway, 0.0)));
}

fn shade_model(in: InstanceInterpolants, is_front: bool) -> InstanceShading {
    let texel = textureSample(model_texture, look_sampler, in.detail.xy, 0);
    let normal = normalize(in.normal) * select(-1.0, 1.0, is_front);
    return InstanceShading(vec4(saturate(in.color.rgb), 1.0) * texel, normal, 0.8, saturate(in.color.a), 0.4 * in.detail.z);
}
