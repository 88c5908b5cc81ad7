// Places the vertices of a terrain's square patches.
//
// With distance, a vertex slides onto its neighbour in the next coarser grid (Strugar, "Continuous
// Distance-Dependent Level of Detail for Rendering Heightmaps", 2010). A vertex on a patch's border
// follows the coarser of the two patches that meet there, so there are no cracks.
#import bevy_pbr::mesh_functions::get_tag
#import trodden::cover::Site
#import trodden::detail::{displacement, reach}
#import trodden::maps::{MapPoint, terrain_height, terrain_normal}
#import trodden::settings::settings
#import trodden::tracks::FieldPoint
#import trodden::varyings::{Varyings, place_vertex}

const QUADS: i32 = 16;

struct Square {
    // In half cells.
    origin: vec2<i32>,
    // Twice the level, plus 1 if refined for tracks: the patch's own, and in four bytes those of
    // its borders at -x, +x, -z and +z.
    grain: u32,
    border_grains: u32,
}

struct Squares {
    // x and z, and in y the distance to the ground. Unused ones repeat the first.
    eyes: array<vec4<f32>, 4>,
    squares: array<Square>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(9) var<storage> patches: Squares;

fn eye_distance(at: vec2<f32>) -> f32 {
    var nearest = 1.0e30;
    for (var i = 0; i < 4; i++) {
        nearest = min(nearest, distance(vec3(at.x, 0.0, at.y), patches.eyes[i].xyz));
    }
    return nearest;
}

@vertex
fn vertex(@builtin(instance_index) instance: u32, @location(0) corner: vec3<f32>) -> Varyings {
    let square = patches.squares[get_tag(instance)];
    let index = vec2<i32>(corner.xy);
    let on_border = vec4(index.x == 0, index.x == QUADS, index.y == 0, index.y == QUADS);
    let borders = (vec4(square.border_grains) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u);
    // A corner lies on two borders, but on a vertex of both neighbours too, and never moves.
    let on_x = select(select(square.grain, borders.x, on_border.x), borders.y, on_border.y);
    let grain = select(select(on_x, borders.z, on_border.z), borders.w, on_border.w);
    let level = grain >> 1u;
    let tracked = (grain & 1u) == 1u;

    let unit = 0.5 * settings.cell_size;
    let own = square.origin + (index << vec2(square.grain >> 1u));
    let snapped = (own >> vec2(level)) << vec2(level);
    let spacing = unit * f32(1 << level);
    // The morph starts beyond the farthest vertex that a finer patch can have.
    let start = reach(0.5 * spacing, tracked) + 1.5 * f32(QUADS) * spacing;
    let end = reach(spacing, tracked);
    let morph = saturate((eye_distance(vec2<f32>(snapped) * unit) - start) / (end - start));
    let slide = -morph * vec2<f32>(snapped & vec2(1 << level));

    let unbounded = (vec2<f32>(snapped) + slide) * unit;
    let at = clamp(unbounded, -0.5 * settings.size, 0.5 * settings.size);
    let within = 0.5 * (vec2<f32>(snapped & vec2(1)) + slide) + (at - unbounded) / settings.cell_size;
    let field = FieldPoint(snapped >> vec2(1u), within);

    let place = MapPoint(at / settings.size + 0.5, vec2(0.0), vec2(0.0));
    let base = vec3(at.x, terrain_height(place.uv), at.y);
    let site = Site(base, terrain_normal(place), place, vec4(0.0), 1.0, 0.0);
    let distance = eye_distance(at);
    let moved = displacement(site, vec3(0.0, 1.0, 0.0), field, 1.0, distance);

    var out = place_vertex(base + vec3(0.0, moved.x + moved.y, 0.0), instance);
    out.base_lift = vec4(base, moved.x);
#ifdef VIEW_WIREFRAME
    out.lattice = vec2(corner.x, -corner.y);
#endif
    out.cell = square.origin >> vec2(1u);
    out.within = vec2<f32>(field.cell - out.cell) + field.within;
    out.distance_level = vec2(distance, f32(level) + morph);
    return out;
}
