// Everything about the ground at a pixel, ready to be lit.
#define_import_path trodden_draw::shading

#import trodden_draw::bindings::settings
#import trodden_draw::bricks::{FieldPoint, TrackSample, sample_tracks, within_soil}
#import trodden_draw::cover::{Cover, Site, cover_at}
#import trodden_draw::layers::{Request, Surface, surface_at, tilted}
#import trodden_draw::maps::{MapPoint, terrain_normal}
#import trodden_draw::mesh::taper
#import trodden_draw::noise::bumps
#import trodden_draw::texturing::Footprint
#import trodden_draw::vertex::Interpolants
#import trodden_draw::view::mip_bias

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
}

// The ground before textures: its site, how fast soil and tracks rise there, and the track.
struct Geometry {
    site: Site,
    along: vec3<f32>,
    normal: vec3<f32>,
    track: TrackSample,
    cover: Cover,
}

// Reads the track at the level whose cells are about a pixel wide. Seen at a grazing angle that is
// a compromise between the pixel's sides: the longer would blur a trail away.
fn filtered_track(in: Interpolants) -> TrackSample {
    let sides = vec2(length(dpdx(in.within)), length(dpdy(in.within)));
    let cells = max(min(sides.x, sides.y), 0.3 * max(sides.x, sides.y));
    return sample_tracks(FieldPoint(in.cell, in.within), max(log2(max(cells, 1.0)), in.resident), settings.cell_size);
}

#ifdef MESH
fn geometry_at(in: Interpolants) -> Geometry {
    let base = in.base_lift.xyz;
    let normal = normalize(in.normal_tracked.xyz);
    let thinning = taper(in.edges, base);
    let site = Site(base, normal, MapPoint(in.uv, dpdx(in.uv), dpdy(in.uv)), in.weights, thinning.w, 0.0);
    let cover = cover_at(site);
    var track = within_soil(filtered_track(in), cover.total);
    let tracked = saturate(in.normal_tracked.w);
    track = TrackSample(tracked * track.offset, tracked * track.gradient, tracked * track.mark);
    // The mesh's field lies any way at all, so the gradient goes by way of the screen.
    let rise = settings.cell_size * vec2(
        dot(track.gradient, dpdx(in.within)),
        dot(track.gradient, dpdy(in.within)),
    );
    let across_y = cross(dpdy(base), normal);
    let across_x = cross(normal, dpdx(base));
    let area = dot(dpdx(base), across_y);
    let gradient = select(vec3(0.0), (rise.x * across_y + rise.y * across_x) / area, abs(area) > 1.0e-20);
    let soil = thinning.xyz * cover.total / max(thinning.w, 1.0e-6);
    return Geometry(site, normal, tilted(normal, -gradient - soil), track, cover);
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
    let cover = cover_at(site);
    let track = within_soil(filtered_track(in), cover.total);
    let hard = -site.normal.xz / site.normal.y;
    var gradient = hard + track.gradient;
#ifdef SOIL
    // Soil thins out over a few decimetres at the least, which far pixels cannot resolve.
    let step = 0.1;
    let near = saturate(2.0 - length(dx) / step);
#ifdef SOFT_LAYERS
    let is_even = false;
#else
    let is_even = all(cover.coverages * (1.0 - cover.coverages) * cover.depths == vec4(0.0));
#endif
    if near > 0.0 && !is_even {
        let east = cover_at(terrain_site(site.position + step * vec3(1.0, hard.x, 0.0), dx, dy)).total;
        let south = cover_at(terrain_site(site.position + step * vec3(0.0, hard.y, 1.0), dx, dy)).total;
        gradient += near * (vec2(east, south) - cover.total) / step;
    }
#endif
    return Geometry(site, vec3(0.0, 1.0, 0.0), normalize(vec3(-gradient.x, 1.0, -gradient.y)), track, cover);
}
#endif

// Walls and rims are crumbs finer than any cell, most of all in snow; wet soil smears. A sole has
// pressed the floor smooth. Returns a tilt.
fn crumbs(in: Interpolants, track: TrackSample, finish: vec3<f32>, pixel: f32) -> vec3<f32> {
    let broken = saturate(track.offset / 0.008 + 0.6 * length(track.gradient) - 0.15);
    if broken == 0.0 || pixel > 0.025 {
        return vec3(0.0);
    }
    let place = FieldPoint(in.cell, in.within);
    let height = track.offset / settings.cell_size;
    let sticky = saturate(finish.y + 0.15 * finish.z);
    let clods = bumps(place, height, 0.024 / settings.cell_size).xyz * (1.0 - smoothstep(0.008, 0.025, pixel)) * (0.1 + 0.35 * sticky);
    let grains = bumps(place, height, 0.008 / settings.cell_size).xyz * (1.0 - smoothstep(0.003, 0.008, pixel)) * (0.15 + 0.2 * sticky);
    return broken * (clods + grains);
}

// How much of a pixel is under water, which gathers here and there at the bottom of tracks in wet soil.
fn puddle(in: Interpolants, geometry: Geometry, surface: Surface, depth: f32) -> f32 {
    if surface.finish.z * geometry.track.mark == 0.0 {
        return 0.0;
    }
    let damp = bumps(FieldPoint(in.cell, in.within), 0.0, 1.1 / settings.cell_size).w;
    let water_level = (0.95 - 0.42 * damp * surface.finish.z) * clamp(depth, 0.06, 0.2);
    let is_level = smoothstep(0.96, 0.99, dot(geometry.site.normal, settings.up.xyz));
    return is_level * smoothstep(0.0, 0.005, -geometry.track.offset - water_level - 0.01 * (surface.height - 0.5));
}

fn shade(in: Interpolants) -> Shading {
    let geometry = geometry_at(in);
    let position = in.base_lift.xyz + in.base_lift.w * geometry.along;
    let sharpness = exp2(mip_bias());
    var footprint = Footprint(position, geometry.normal, dpdx(position) * sharpness, dpdy(position) * sharpness);
    var surface = surface_at(geometry.site, geometry.cover, geometry.track.offset, Request(footprint, geometry.track.mark, true));
    let pixel = sqrt(length(footprint.dx) * length(footprint.dy)) / sharpness;
#ifdef RELIEF
    surface.tilt += crumbs(in, geometry.track, surface.finish, pixel);
#endif

    let wet = surface.finish.z * saturate(2.0 * geometry.track.mark);
    let water = puddle(in, geometry, surface, geometry.cover.total);
    surface.color = mix(surface.color * (1.0 - 0.2 * wet), dot(surface.color, vec3(0.33)) * vec3(1.25, 1.05, 0.8), 0.7 * water);
    surface.roughness_occlusion = mix(surface.roughness_occlusion * vec2(1.0 - 0.35 * wet, 1.0), vec2(0.05, 1.0), water);
    let normal = normalize(mix(tilted(geometry.normal, surface.tilt), settings.up.xyz, water));
    footprint.normal = normalize(mix(footprint.normal, settings.up.xyz, water));
    return Shading(surface, geometry.track, footprint, normal, geometry.site.normal, pixel);
}
