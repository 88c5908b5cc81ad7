// How finely the ground is subdivided, and what displaces a vertex.
// `trodden_draw::Detail` chooses the patches by the same distances.
#define_import_path trodden::detail

#import trodden::cover::{Site, cover_at}
#import trodden::layers::{Request, surface_at}
#import trodden::settings::settings
#import trodden::texturing::Spot
#import trodden::tracks::{FieldPoint, resident_level, track_at, within_soil}

// Plain ground is never seen from closer than this many times the spacing of its vertices.
const PLAIN_RATIO: f32 = 64.0;

// The distance up to which vertices are at most `spacing` apart.
fn reach(spacing: f32, tracked: bool) -> f32 {
    let plain = 2.0 * PLAIN_RATIO * spacing;
    return plain + max(settings.near, select(0.0, min(3.0 * plain, settings.far), tracked));
}

// The inverse of `reach`.
fn spacing_at(distance: f32, tracked: bool) -> f32 {
    let plain = distance - settings.near;
    let fine = min(plain, max(0.25 * distance, distance - settings.far));
    return max(select(plain, fine, tracked) / (2.0 * PLAIN_RATIO), settings.finest);
}

// Metres along the normal from the hard ground to the surface that queries give, then the relief.
// Both are filtered to what the vertices can carry, and depend on nothing but the point and its
// distance, so that patches agree wherever they meet.
fn displacement(site: Site, along: vec3<f32>, place: FieldPoint, tracked: f32, distance: f32) -> vec2<f32> {
    let cover = cover_at(site);
    let level = log2(spacing_at(distance, true) / settings.cell_size) + 0.3;
    let track = within_soil(track_at(place, max(level, resident_level(distance))), cover.total);
    let lift = cover.total + tracked * track.offset;
    var relief = 0.0;
#ifdef RELIEF
    let strength = site.taper * (1.0 - tracked * track.mark) * (1.0 - smoothstep(settings.far, 3.0 * settings.far, distance));
    if strength > 0.0 {
        let spacing = 1.5 * spacing_at(distance, false);
        let across = normalize(cross(site.normal, vec3(0.36, 0.48, 0.8)));
        let spot = Spot(site.position + lift * along, site.normal, spacing * across, spacing * cross(site.normal, across));
        relief = strength * surface_at(site, cover, tracked * track.offset, Request(spot, 0.0, false)).relief;
    }
#endif
    return vec2(lift, relief);
}
