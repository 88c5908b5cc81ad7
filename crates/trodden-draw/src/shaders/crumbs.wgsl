// Walls and rims are lumps and crumbs finer than any cell, most of all in snow; wet soil smears. A sole
// has pressed the floor smooth.
#define_import_path trodden_draw::crumbs

#import trodden_draw::bindings::settings
#import trodden_draw::bricks::{FieldPoint, TrackSample}
#import trodden_draw::noise::bumps

// In metres: from one lump to the next, and from their lowest to their highest.
const LUMP_SPACING: f32 = 0.055;
const LUMP_HEIGHT: f32 = 0.03;

// From 0 on a floor or on untouched ground to 1.
fn broken_share(track: TrackSample) -> f32 {
    return saturate(max(track.offset, 0.0) / 0.012 + 1.1 * length(track.gradient) - 0.25);
}

fn stickiness(finish: vec4<f32>) -> f32 {
    return saturate(finish.y + 0.55 * finish.z);
}

// A place in the noise, which goes on into a terrain's neighbours.
fn anchored(place: FieldPoint) -> FieldPoint {
    let cells = settings.anchor.xz / settings.cell_size;
    return FieldPoint(place.cell + vec2<i32>(floor(cells)), place.within + fract(cells));
}

// Metres along the normal, for vertices `spacing` metres apart.
fn lump_height(place: FieldPoint, track: TrackSample, finish: vec4<f32>, spacing: f32) -> f32 {
    let lumps = bumps(anchored(place), track.offset / settings.cell_size, LUMP_SPACING / settings.cell_size);
    return (lumps.w - 0.5) * LUMP_HEIGHT * stickiness(finish) * broken_share(track) * saturate(2.0 - 2.0 * spacing / LUMP_SPACING);
}

// A tilt, and how much deeper than its surroundings a point lies, from about -0.5 to 0.5.
fn crumbs(place: FieldPoint, track: TrackSample, finish: vec4<f32>, pixel: f32) -> vec4<f32> {
    let broken = broken_share(track);
    if broken == 0.0 || pixel > 0.05 {
        return vec4(0.0);
    }
    let sticky = stickiness(finish);
    var sum = vec4(0.0);
    var spacing = LUMP_SPACING;
    var slopes = vec3(0.06, 0.12, 0.16) + sticky * vec3(0.5, 0.42, 0.3);
#ifdef FINE_DETAIL
    let octaves = 3;
#else
    let octaves = 1;
#endif
    for (var i = 0; i < octaves && pixel < spacing; i++) {
        let noise = bumps(anchored(place), track.offset / settings.cell_size, spacing / settings.cell_size);
        sum -= vec4(noise.xyz, noise.w - 0.5) * slopes.x * smoothstep(0.0, 0.7, 1.0 - pixel / spacing);
        spacing *= 0.37;
        slopes = slopes.yzx;
    }
    return broken * sum;
}
