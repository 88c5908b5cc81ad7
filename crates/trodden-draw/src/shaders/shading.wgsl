// Everything about the ground at a pixel, ready to be lit.
#define_import_path trodden_draw::shading

#import trodden_draw::bindings::{look_sampler, model_texture, settings}
#import trodden_draw::blend::height_lerp
#import trodden_draw::bricks::{FieldPoint, TrackSample, sample_tracks, within_soil}
#import trodden_draw::cover::{Cover, Site, cover_at}
#import trodden_draw::covered_tracks::track_in
#import trodden_draw::crags::{crag_share, crags}
#import trodden_draw::crumbs::{broken_share, crumbs}
#import trodden_draw::footing::footing_at
#import trodden_draw::layers::{Request, Surface, layer_surface, mix_surfaces, surface_at, tilted}
#import trodden_draw::maps::{MapPoint, terrain_normal, terrain_shape}
#import trodden_draw::mesh::taper
#import trodden_draw::noise::gradient_noise
#import trodden_draw::season::water_level
#import trodden_draw::texturing::Footprint
#import trodden_draw::tread::tread_at
#import trodden_draw::vertex::Interpolants
#import trodden_draw::view::mip_bias
#import trodden_draw::water::{rained_on, soaked, water_depth}

// In the ground's own space.
struct Shading {
    surface: Surface,
    track: TrackSample,
    footprint: Footprint,
    // With the normal maps; `footprint.normal` is without them.
    normal: vec3<f32>,
    // The normal of the hard ground.
    outward: vec3<f32>,
    // Metres across a pixel.
    pixel: f32,
    // Metres that a track lies below the mean of its surroundings.
    hollow: f32,
    // From 0 to 1 on a wall or a rim.
    broken: f32,
    // Above 0 between crumbs and under lugs.
    crevice: f32,
    // The share of the pixel that is under water, and how many metres deep.
    water: vec2<f32>,
}

// The ground before textures: its site, how fast soil and tracks rise there, and the track.
struct Geometry {
    site: Site,
    along: vec3<f32>,
    normal: vec3<f32>,
    // The same without crags, which says from which side textures are projected.
    plain_normal: vec3<f32>,
    track: TrackSample,
    cover: Cover,
    // The directions of the field's axes, each over the metres that one of the field's takes.
    field_axes: mat2x3<f32>,
    // The share of the sky that the terrain leaves open, and its curvature.
    landform: vec2<f32>,
}

// Tracks are read at the level whose cells are about a pixel wide. Seen at a grazing angle that is
// a compromise between the pixel's sides: the longer would blur a trail away.
fn cells_in_pixel(in: Interpolants) -> f32 {
    let sides = vec2(length(dpdx(in.within)), length(dpdy(in.within)));
    return max(min(sides.x, sides.y), 0.3 * max(sides.x, sides.y));
}

fn track_level(in: Interpolants) -> f32 {
    return max(log2(max(cells_in_pixel(in), 1.0)), in.resident);
}

#ifdef MESH
fn geometry_at(in: Interpolants) -> Geometry {
    let base = in.base_lift.xyz;
    let normal = normalize(in.normal_tracked.xyz);
    let thinning = taper(in.edges, base);
#ifdef OWN_MODEL
    let weights = in.weights * textureSample(model_texture, look_sampler, in.uv, 0);
#else
    let weights = in.weights;
#endif
    let site = Site(base, normal, MapPoint(in.uv, dpdx(in.uv), dpdy(in.uv)), weights, thinning.w, 0.0);
    var cover = cover_at(site);
    var track = track_in(&cover, FieldPoint(in.cell, in.within), track_level(in));
    let tracked = saturate(in.normal_tracked.w);
    track = TrackSample(tracked * track.offset, tracked * track.gradient, tracked * track.mark);
    // The mesh's field lies any way at all, so its axes are found by way of the screen.
    let across = mat2x3(cross(dpdy(base), normal), cross(normal, dpdx(base)));
    let area = dot(dpdx(base), across[0]);
    let field_axes = across * transpose(mat2x2(dpdx(in.within), dpdy(in.within))) * select(0.0, settings.cell_size / area, abs(area) > 1.0e-20);
    let soil = thinning.xyz * cover.total / max(thinning.w, 1.0e-6);
    let sloped = tilted(normal, -(field_axes * track.gradient) - soil);
    return Geometry(site, normal, sloped, sloped, track, cover, field_axes, vec2(1.0, 0.0));
}
#else
fn terrain_site(position: vec3<f32>, dx: vec2<f32>, dy: vec2<f32>) -> Site {
    let place = MapPoint(position.xz / settings.size + 0.5, dx / settings.size, dy / settings.size);
    return Site(position, terrain_normal(place), place, vec4(0.0), 1.0, 0.0);
}

fn geometry_at(in: Interpolants) -> Geometry {
    // Taken from the field's coordinates, which keep their precision far from the origin.
    let dx = dpdx(in.within) * settings.cell_size;
    let dy = dpdy(in.within) * settings.cell_size;
    var site = terrain_site(in.base_lift.xyz, dx, dy);
    let blur = min(1.2 * fwidth(site.normal.y), 0.15);
    site.blur = blur * smoothstep(0.1, 0.2, length(dx));
    var cover = cover_at(site);
    let depth = cover.total;
    let track = track_in(&cover, FieldPoint(in.cell, in.within), track_level(in));
    let hard = -site.normal.xz / site.normal.y;
    var gradient = hard + track.gradient;
    var landform = terrain_shape(site.place).zw;
#ifndef DEBUG_VIEW
    // As on a map. Real land shows its slight relief by what grows on it.
    let more = (settings.exaggeration - 1.0) * smoothstep(1.0, 6.0, length(dx));
    gradient += more * hard / (1.0 + 0.5 * more * length(hard));
    landform.y = clamp(landform.y * (1.0 + more), -1.0, 1.0);
#endif
#ifdef SOIL
    // Soil thins out over a few decimetres at the least, which far pixels cannot resolve.
    let step = 0.1;
    let near = saturate(2.0 - length(dx) / step);
#ifdef SOFT_LAYERS
    let is_even = false;
#else ifdef WEATHER
    let is_even = false;
#else
    let is_even = all(cover.coverages * (1.0 - cover.coverages) * cover.depths == vec4(0.0));
#endif
    if near > 0.0 && !is_even {
        let east = cover_at(terrain_site(site.position + step * vec3(1.0, hard.x, 0.0), dx, dy)).total;
        let south = cover_at(terrain_site(site.position + step * vec3(0.0, hard.y, 1.0), dx, dy)).total;
        gradient += near * (vec2(east, south) - depth) / step;
    }
#endif
    let plain_normal = normalize(vec3(-gradient.x, 1.0, -gradient.y));
    var normal = plain_normal;
#ifdef CRAGS
    // The rules on slope see the ledges, which thus hold snow and grass.
    let rocky = crag_share(site.normal) * saturate(1.0 - 20.0 * cover.total);
    let metres = 1.2 * length(fwidth(site.position));
    if rocky > 0.0 {
        let crag = rocky * crags(site.position, metres);
        site.normal = tilted(site.normal, -crag.xyz);
        normal = tilted(normal, -crag.xyz);
        cover = cover_at(site);
        landform = vec2(landform.x * (1.0 + 0.6 * clamp(crag.w, -1.0, 0.0)), clamp(landform.y + 1.5 * crag.w, -1.4, 1.0));
    }
#endif
    return Geometry(site, vec3(0.0, 1.0, 0.0), normal, plain_normal, track, cover, mat2x3(1.0, 0.0, 0.0, 0.0, 0.0, 1.0), landform);
}
#endif

// The wind has left ridges of about 2.3 m by 12 cm, and ripples that are strong here and faint there. Returns
// the ridges' tilt, and a factor for the ripples.
fn drifts(position: vec3<f32>, pixel: f32) -> vec4<f32> {
    let exposure = gradient_noise(position.zx / 17.0);
    let wind = mat2x2(0.4, 0.16, -0.08, 0.2);
    let ridges = gradient_noise(position.xz * wind + 0.8 * exposure.z);
    let slope = wind * ridges.xy * (0.24 + 0.3 * exposure.z) * (1.0 - smoothstep(0.5, 2.0, pixel)) + 0.03 * exposure.yx;
    return vec4(-slope.x, 0.0, -slope.y, clamp(0.9 + 1.1 * ridges.z - 0.9 * exposure.z, 0.3, 1.4));
}

fn shade(in: Interpolants) -> Shading {
    let geometry = geometry_at(in);
    let track = geometry.track;
    let position = in.base_lift.xyz + in.base_lift.w * geometry.along;
    let sharpness = exp2(mip_bias());
    let footprint = Footprint(position, geometry.plain_normal, dpdx(position) * sharpness, dpdy(position) * sharpness, settings.anchor);
    let request = Request(footprint, track.mark, true, 2u);
    var out = Shading(surface_at(geometry.site, geometry.cover, track.offset, request), track, footprint, geometry.normal, geometry.site.normal, 0.0, 0.0, 0.0, 0.0, vec2(0.0));
    out.footprint.normal = geometry.normal;
    out.pixel = sqrt(length(footprint.dx) * length(footprint.dy)) / sharpness;
#ifdef FOOTING
    let footing = footing_at(position);
    out.footprint.normal = normalize(mix(geometry.normal, footing.normal, footing.share));
    out.outward = normalize(mix(out.outward, footing.normal, footing.share));
    let share = height_lerp(footing.share, 1.0 - out.surface.height, 0.3);
    if footing.layer >= 0 && share > 0.0 {
        out.surface = mix_surfaces(out.surface, layer_surface(u32(footing.layer), request), share);
    }
#endif
    out.surface.roughness_occlusion.y *= geometry.landform.x;
    out.surface.color *= 1.0 + 0.22 * geometry.landform.y * smoothstep(0.02, 0.3, out.pixel) * saturate(1.0 - out.surface.finish.y);
#ifdef FINISH
    let blown = saturate(out.surface.finish.y + out.surface.finish.w) * (1.0 - track.mark);
    if blown > 0.0 {
        let drift = drifts(position + settings.anchor, out.pixel);
        // Sand that slides down a slip face keeps no ripples.
        let slip = min(out.surface.finish.w, 1.0) * (1.0 - smoothstep(0.84, 0.94, dot(geometry.normal, settings.up.xyz)));
        out.surface.tilt = out.surface.tilt * mix(1.0, drift.w * (1.0 - 0.8 * slip), blown) + drift.xyz * (blown * mix(0.35, 1.0, saturate(out.surface.finish.y)));
        // This is what gives snow its form at noon and under cloud.
        out.crevice = blown * (0.17 * (0.55 - out.surface.height) + 0.16 * (1.1 - drift.w));
    }
#endif
#ifdef SOIL
    add_track_detail(in, geometry, &out);
#endif
    out.normal = tilted(out.footprint.normal, out.surface.tilt);
#ifdef WATER
    var depth = -9.0;
    if out.surface.finish.z > 0.0 {
        depth = water_depth(position + settings.anchor, geometry.site.normal, out.surface, track, out.hollow, geometry.cover.total);
    }
    var holds = out.surface.finish.z;
#ifdef WEATHER
    out.surface = rained_on(out.surface, geometry.cover.open);
    let level = water_level(geometry.cover.total, dot(geometry.site.normal, settings.up.xyz)) - 0.3 * (1.0 - geometry.cover.open);
    let rain = level - track.offset + 0.008 * out.crevice;
    depth = max(depth, rain);
    holds = max(holds, smoothstep(-0.02, -0.005, rain) * saturate(-track.offset / 0.004));
#endif
    if holds > 0.0 {
        let crest = saturate(-out.hollow / 0.02 + 1.5 * (out.surface.height - 0.65) * (1.0 - track.mark));
        out.surface = soaked(out.surface, holds, depth, crest);
        let water = smoothstep(0.0, 0.002 + 0.3 * out.pixel, depth) * smoothstep(0.2, 0.5, holds);
        out.water = vec2(water, max(depth, 0.0));
        out.surface.roughness_occlusion = mix(out.surface.roughness_occlusion, vec2(0.04, 1.0), water);
        out.normal = normalize(mix(out.normal, settings.up.xyz, water));
        out.footprint.normal = normalize(mix(out.footprint.normal, settings.up.xyz, water));
    }
#endif
    return out;
}

// What is finer than the cells, and what takes a wider view of them.
fn add_track_detail(in: Interpolants, geometry: Geometry, out: ptr<function, Shading>) {
    let track = geometry.track;
    let place = FieldPoint(in.cell, in.within);
    let level = track_level(in);
    let blur = cells_in_pixel(in);
    if track.mark == 0.0 && track.offset == 0.0 {
        return;
    }
    // Over cells of about 16 cm, and from afar over a few pixels.
    let wide = max(round(log2(0.16 / settings.cell_size)), min(level + 1.5, 5.0));
    let around = within_soil(sample_tracks(place, wide, settings.cell_size), geometry.cover.total);
    (*out).hollow = around.offset - track.offset;
    (*out).broken = broken_share(track);
    var detail = crumbs(place, track, (*out).surface.finish, (*out).pixel);
#ifdef WEATHER
    // A track whose mark has faded has been snowed or drifted over, which rounds it.
    let softened = 1.0 - saturate(8.0 * track.mark);
    detail = mix(detail, vec4(geometry.field_axes * (track.gradient - around.gradient) / sqrt(1.0 + dot(track.gradient, track.gradient)), 0.0), 0.8 * softened);
#endif
#ifdef FINE_DETAIL
    let floor = smoothstep(0.3, 0.8, track.mark) * (1.0 - smoothstep(0.7, 1.6, length(track.gradient)));
    if floor > 0.0 && blur < 2.0 {
        let tread = tread_at(place, blur);
        (*out).broken *= 1.0 - floor * tread.share;
        detail = detail * (1.0 - 0.7 * floor * tread.share) - floor * vec4(geometry.field_axes * tread.gradient, 0.35 * tread.height);
    }
#endif
    (*out).surface.tilt += detail.xyz;
    (*out).crevice += detail.w;
    (*out).surface.roughness_occlusion.y *= saturate(1.0 - 0.7 * detail.w);
}
