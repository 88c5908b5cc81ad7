// How finely the ground is subdivided, and what displaces a vertex. `detail.rs` has the reasons.
#define_import_path trodden_draw::detail

#import trodden_draw::bindings::{patch_entry, settings}
#import trodden_draw::bricks::{FieldPoint, TrackSample, resident_level, sample_tracks, within_soil}
#import trodden_draw::cover::{Site, cover_at}
#import trodden_draw::layers::{Request, surface_at}
#import trodden_draw::texturing::Footprint
#import trodden_draw::view::shadow_texel

const PLAIN_RATIO: f32 = 20.0;
const TRACKED_RATIO: f32 = 80.0;
// In metres. A shadow map with texels this wide has a bias as deep as a print.
const COARSE_SHADOW_TEXEL: f32 = 0.06;
// The buffer of patches starts with the eyes, and with the limits of a mesh's subdivision.
const MAX_EYES: u32 = 4u;
const FIRST_PATCH: u32 = MAX_EYES + 1u;

// On a terrain, `at` has y = 0, and an eye has its distance to the ground there.
fn eye_distance(at: vec3<f32>) -> f32 {
    var nearest = 1.0e30;
    for (var i = 0u; i < MAX_EYES; i++) {
        let away = at - bitcast<vec3<f32>>(patch_entry(i).xyz);
        nearest = min(nearest, dot(away, away));
    }
    return sqrt(nearest);
}

// The spacing of the finest patch that can lie at a distance.
fn spacing_at(distance: f32, is_tracked: bool) -> f32 {
    let plain = (distance - settings.near) / PLAIN_RATIO;
    let tracked = max(distance / TRACKED_RATIO, (distance - settings.far) / PLAIN_RATIO);
    return max(0.5 * select(plain, min(plain, tracked), is_tracked), settings.finest);
}

// Metres along the normal from the hard ground to the surface that queries give, then the relief.
// Both are filtered to what the vertices can carry, and depend on nothing but the point and its
// distance, so that patches agree wherever they meet.
fn displacement(site: Site, along: vec3<f32>, place: FieldPoint, tracked: f32, distance: f32) -> vec2<f32> {
    let cover = cover_at(site);
    var track: TrackSample;
    if tracked > 0.0 && shadow_texel() < COARSE_SHADOW_TEXEL {
        let level = max(log2(spacing_at(distance, true) / settings.cell_size) + 0.3, resident_level(distance));
        track = within_soil(sample_tracks(place, level, settings.cell_size), cover.total);
    }
    let lift = cover.total + tracked * track.offset;
    var relief = 0.0;
#ifdef RELIEF
    let strength = site.taper * (1.0 - tracked * track.mark) * (1.0 - smoothstep(settings.far, 3.0 * settings.far, distance));
    // Relief rises and sinks by half its range. A shadow map's bias, of over two texels, hides as much.
    if strength > 0.0 && shadow_texel() < 0.25 * settings.most_relief {
        let spacing = 1.5 * spacing_at(distance, false);
        let across = normalize(cross(site.normal, vec3(0.36, 0.48, 0.8)));
        let footprint = Footprint(site.position + lift * along, site.normal, spacing * across, spacing * cross(site.normal, across));
        relief = strength * surface_at(site, cover, tracked * track.offset, Request(footprint, 0.0, false)).relief;
    }
#endif
    return vec2(lift, relief);
}
