// A ground's tracks, for a game's own materials. This module alone is public, and keeps its names.
#define_import_path trodden::tracks

#import trodden_draw::bricks::{FieldPoint, resident_level, sample_tracks}
#import trodden_draw::track_buffer::track_header

struct Track {
    // Metres above the undisturbed surface: below 0 in a print, and above it on a rim.
    offset: f32,
    // How fast the offset rises along each of the world's axes.
    gradient: vec3<f32>,
    // How trodden it looks: 0 on untouched ground, up to a quarter on a rim, and 1 in a print.
    mark: f32,
}

// The tracks straight above or below a point, averaged over about `blur` metres. In a fragment stage,
// `length(fwidth(world_position))` keeps far tracks from flickering. Any stage may call this.
fn track_at(world_position: vec3<f32>, blur: f32) -> Track {
    let header = track_header();
    let planes = mat2x4(header.field_from_world[0], header.field_from_world[1]);
    let at = vec4(world_position, 1.0) * planes;
    let flat = vec3(at.x, 0.0, at.y);
    let nearest = min(
        min(distance(flat, header.eyes[0].xyz), distance(flat, header.eyes[1].xyz)),
        min(distance(flat, header.eyes[2].xyz), distance(flat, header.eyes[3].xyz)),
    );
    let level = max(log2(max(0.5 * blur / header.cell_size, 1.0)), resident_level(nearest));
    let cells = at / header.cell_size;
    let found = sample_tracks(FieldPoint(vec2<i32>(floor(cells)), fract(cells)), level, header.cell_size);
    return Track(found.offset, (planes * found.gradient).xyz, found.mark);
}
