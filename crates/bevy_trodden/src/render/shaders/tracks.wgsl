// Reads the field's tracks from the pages that `trodden_draw::TrackPages` keeps near the cameras.
#define_import_path trodden::tracks

#import trodden::cell::{CELL_UNIT, cell_offset, cell_trail, weathered}
#import trodden::settings::settings

// Each level's cells are twice as wide as those of the one before.
const TOP_LEVEL: f32 = 5.0;
const PAGE_SIDE: u32 = 34u;
const PAGE_WORDS: u32 = 4u + PAGE_SIDE * PAGE_SIDE;

struct Tracks {
    weathering: vec4<u32>,
    // Level 0 is there up to this many metres from a camera, and each further level twice as far.
    reach: f32,
    table_mask: u32,
    first_page: u32,
    // A hash table whose entries are x, z, and the level under the page's number. Then the pages,
    // each the weather that it has had and its cells.
    words: array<u32>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(8) var<storage> tracks: Tracks;

// In cells. In two parts, so that a print far from the origin is as exact as one near it.
struct FieldPoint {
    cell: vec2<i32>,
    within: vec2<f32>,
}

struct Track {
    // In metres, and in metres a metre.
    offset: f32,
    gradient: vec2<f32>,
    // From 0 to 1.
    mark: f32,
}

// The finest level that is sure to be there at a distance from the cameras.
fn resident_level(distance: f32) -> f32 {
    return log2(max(2.0 * distance / tracks.reach, 1.0));
}

// The page's first word, or 0 where the ground is undisturbed.
fn find_page(signed: vec2<i32>, level: u32) -> u32 {
    let page = bitcast<vec2<u32>>(signed);
    let hash = (page.x * 0x9e3779b1u + page.y * 0x85ebca77u + level * 0xc2b2ae3du) >> 16u;
    for (var probe = 0u; probe <= tracks.table_mask; probe++) {
        let entry = 3u * ((hash + probe) & tracks.table_mask);
        let found = tracks.words[entry + 2u];
        if found == 0u {
            break;
        }
        if (found & 7u) == level && tracks.words[entry] == page.x && tracks.words[entry + 1u] == page.y {
            return tracks.first_page + ((found >> 3u) - 1u) * PAGE_WORDS;
        }
    }
    return 0u;
}

// The quadratic B-spline of the nearest 3 x 3 cells, as queries use: offset, gradient and mark.
fn read_level(place: FieldPoint, level: u32) -> vec4<f32> {
    let scale = 1.0 / f32(1u << level);
    let at = (vec2<f32>(place.cell & vec2((1 << level) - 1)) + place.within) * scale;
    // A page holds the last two rows and columns before its tile too, so that all nine are in it.
    let shifted = (place.cell >> vec2(level)) + vec2<i32>(floor(at)) + 1;
    let page = find_page(shifted >> vec2(5u), level);
    if page == 0u {
        return vec4(0.0);
    }
    let then = vec4(tracks.words[page], tracks.words[page + 1u], tracks.words[page + 2u], 0u);
    let first = page + 4u + u32(shifted.y & 31) * PAGE_SIDE + u32(shifted.x & 31);
    let t = fract(at);
    let across = vec3(0.5 * (1.0 - t.x) * (1.0 - t.x), 0.5 + t.x * (1.0 - t.x), 0.5 * t.x * t.x);
    let down = vec3(0.5 * (1.0 - t.y) * (1.0 - t.y), 0.5 + t.y * (1.0 - t.y), 0.5 * t.y * t.y);
    let across_slope = vec3(t.x - 1.0, 1.0 - 2.0 * t.x, t.x);
    let down_slope = vec3(t.y - 1.0, 1.0 - 2.0 * t.y, t.y);
    var sum = vec4(0.0);
    for (var row = 0u; row < 3u; row++) {
        let start = first + row * PAGE_SIDE;
        var cells = vec3(tracks.words[start], tracks.words[start + 1u], tracks.words[start + 2u]);
        if any(then != tracks.weathering) {
            let now = tracks.weathering;
            cells = vec3(weathered(cells.x, then, now), weathered(cells.y, then, now), weathered(cells.z, then, now));
        }
        let offsets = vec3<f32>(vec3(cell_offset(cells.x), cell_offset(cells.y), cell_offset(cells.z)));
        let marks = vec3<f32>(vec3(cell_trail(cells.x), cell_trail(cells.y), cell_trail(cells.z)));
        let offset = dot(offsets, across);
        sum += vec4(down[row] * offset, down[row] * dot(offsets, across_slope), down_slope[row] * offset, down[row] * dot(marks, across));
    }
    return sum * vec4(CELL_UNIT, vec2(CELL_UNIT * scale / settings.cell_size), 1.0 / 255.0);
}

// A track ends at the hard ground and goes with the soil, should that have been thinned or uncovered
// since. The twin of `Spot::new` in the core.
fn within_soil(track: Track, depth: f32) -> Track {
    let offset = clamp(track.offset, -depth, 400.0 * depth);
    // Moved soil has a faint mark, but a heap or a crater of it keeps none of the wind's ripples.
    let mark = max(track.mark, saturate(4.0 * track.mark) * smoothstep(0.03, 0.07, abs(offset)));
    return Track(offset, select(vec2(0.0), track.gradient, offset == track.offset), mark * saturate(200.0 * depth));
}

// Blends the two levels around `level`. Past the coarsest, tracks fade away.
fn track_at(place: FieldPoint, level: f32) -> Track {
    let within = clamp(level, 0.0, TOP_LEVEL);
    let fade = saturate(1.0 - 0.5 * (level - TOP_LEVEL));
    var sum = vec4(0.0);
    for (var i = u32(within); f32(i) < within + 1.0 && fade > 0.0; i++) {
        sum += fade * (1.0 - abs(f32(i) - within)) * read_level(place, i);
    }
    return Track(sum.x, sum.yz, sum.w);
}
