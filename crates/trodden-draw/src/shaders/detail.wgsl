// How finely the ground is subdivided, and what displaces a vertex. `detail.rs` has the reasons.
#define_import_path trodden_draw::detail

#import trodden_draw::bindings::{patch_entry, settings}
#import trodden_draw::bricks::{FieldPoint, TrackSample, resident_level}
#import trodden_draw::cover::{Site, cover_at}
#import trodden_draw::covered_tracks::track_in
#import trodden_draw::crags::{crag_share, crags}
#import trodden_draw::crumbs::{LUMP_SPACING, broken_share, lump_height}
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

struct Displacement {
    // Metres from the hard ground to the surface that queries give.
    lift: f32,
    // From there to the surface that is drawn.
    relief: vec3<f32>,
}

// It is filtered to what the vertices can carry, and depends on nothing but the point and its distance,
// so that patches agree wherever they meet. Soil lies `along` that direction.
fn displacement(site: Site, along: vec3<f32>, place: FieldPoint, tracked: f32, distance: f32) -> Displacement {
    var cover = cover_at(site);
    var track: TrackSample;
    let finest = spacing_at(distance, true);
    if tracked > 0.0 && shadow_texel() < COARSE_SHADOW_TEXEL {
        let level = max(log2(finest / settings.cell_size) + 0.3, resident_level(distance));
        track = track_in(&cover, place, level);
    }
    var moved = Displacement(cover.total + tracked * track.offset, vec3(0.0));
    let spacing = 1.5 * spacing_at(distance, false);
#ifdef RELIEF
#ifdef FINE_DETAIL
    let strength = site.taper * (1.0 - tracked * track.mark) * (1.0 - smoothstep(settings.far, 3.0 * settings.far, distance));
    let has_lumps = finest < LUMP_SPACING && broken_share(track) > 0.0;
    // Relief rises and sinks by half its range. A shadow map's bias, of over two texels, hides as much.
    if has_lumps || (strength > 0.0 && shadow_texel() < 0.25 * settings.most_relief) {
        let across = normalize(cross(site.normal, vec3(0.36, 0.48, 0.8)));
        let footprint = Footprint(site.position + moved.lift * along, site.normal, spacing * across, spacing * cross(site.normal, across), settings.anchor);
        let surface = surface_at(site, cover, tracked * track.offset, Request(footprint, 0.0, false, 0u));
        moved.relief = along * (strength * surface.relief);
        if has_lumps {
#ifdef MESH
            let normal = along;
#else
            let normal = normalize(vec3(-track.gradient.x, 1.0, -track.gradient.y));
#endif
            moved.relief += normal * (tracked * lump_height(place, track, surface.finish, finest));
        }
    }
#endif
#endif
#ifdef CRAGS
    let rocky = crag_share(site.normal) * saturate(1.0 - 20.0 * cover.total);
    if rocky > 0.0 {
        // Such ground is cut finer.
        moved.relief += site.normal * (rocky * crags(site.position, 0.5 * spacing).w);
    }
#endif
    return moved;
}
