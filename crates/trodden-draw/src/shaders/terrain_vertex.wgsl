// Places the vertices of a terrain's square patches.
//
// As a patch's level of detail grows, its odd vertices slide onto their neighbours (after Strugar,
// "Continuous Distance-Dependent Level of Detail for Rendering Heightmaps", 2010).
#define_import_path trodden_draw::terrain_vertex

#import trodden_draw::bindings::{patch_entry, settings}
#import trodden_draw::bricks::{FieldPoint, NO_LEVEL, resident_level}
#import trodden_draw::cover::Site
#import trodden_draw::crags::crag_share
#import trodden_draw::detail::{FIRST_PATCH, displacement, eye_distance}
#import trodden_draw::maps::{MapPoint, terrain_height, terrain_normal}
#import trodden_draw::vertex::Vertex
#import trodden_draw::view::shadow_texel

const QUADS: i32 = 16;

struct SquareData {
    // In half cells.
    origin: vec2<i32>,
    // Twice the level, plus 1 if there may be tracks on it.
    level_and_tracks: u32,
    // The level of detail: its own, and that of its borders at -x, +x, -z and +z.
    lod: f32,
    border_lods: vec4<f32>,
}

fn square_in(slot: u32) -> SquareData {
    let own = patch_entry(FIRST_PATCH + 2u * slot);
    let borders = patch_entry(FIRST_PATCH + 2u * slot + 1u);
    return SquareData(bitcast<vec2<i32>>(own.xy), own.z, bitcast<f32>(own.w), bitcast<vec4<f32>>(borders));
}

// Whether a vertex lies at -x, +x, -z and +z.
fn borders_at(index: vec2<i32>) -> vec4<bool> {
    return index.xxyy == vec4(0, QUADS, 0, QUADS);
}

// Hangs a vertex of a patch's outer ring under the neighbouring terrain, if there is one that `way`.
// The two skirts cross, and so close the seam from every side.
fn hang_skirt(placed: ptr<function, Vertex>, site: Site, way: vec2<f32>, spacing: f32) {
    let is_on_border = site.position.xz * way > 0.5 * settings.size - 0.3 * settings.cell_size;
    let outward = way * vec2<f32>(is_on_border) * select(settings.seams.xz, settings.seams.yw, way > vec2(0.0));
    if all(outward == vec2(0.0)) {
        return;
    }
    let run = 0.5 * spacing * outward;
    let rise = -dot(site.normal.xz, run) / max(site.normal.y, 0.1);
    let depth = 2.0 * spacing + 0.1 + settings.most_relief + (*placed).out.base_lift.w;
    // Crags overhang, so there it goes into the rock.
    let inward = -2.0 * settings.cliff_relief * crag_share(site.normal) * site.normal;
    (*placed).position += vec3(run.x, min(rise, 0.0) - depth, run.y) + inward;
    // It is shaded as if the ground went on.
    (*placed).out.base_lift += vec4(run.x, rise, run.y, 0.0);
    (*placed).out.within += run / settings.cell_size;
}

// `corner` holds the vertex's column and row, which on a skirt lie one past the patch's.
fn terrain_vertex(slot: u32, corner: vec3<f32>) -> Vertex {
    let square = square_in(slot);
    let index = clamp(vec2<i32>(corner.xy), vec2(0), vec2(QUADS));
    let own_level = square.level_and_tracks / 2u;
    // An inner vertex slides onto an even one, which may in turn follow a border.
    let is_inner = !any(borders_at(index));
    let goal = select(index, index & vec2(~1), is_inner);
    // A corner lies on two borders, but on a vertex of both neighbours too, and never moves.
    let lods = select(vec4(f32(own_level)), square.border_lods, borders_at(goal));
    let lod = max(max(lods.x, lods.y), max(lods.z, lods.w));
    let level = vec2(u32(lod));
    let snapped = ((square.origin + (goal << vec2(own_level))) >> level) << level;
    var slide = -fract(lod) * vec2<f32>(snapped & (vec2(1) << level));
    let unmorphed = vec2<f32>(square.origin + (index << vec2(own_level)) - snapped);
    slide += select(0.0, f32(own_level + 1u) - square.lod, is_inner) * (unmorphed - slide);

    let unbounded = (vec2<f32>(snapped) + slide) * (0.5 * settings.cell_size);
    let at = clamp(unbounded, -0.5 * settings.size, 0.5 * settings.size);
    let within = 0.5 * (vec2<f32>(snapped & vec2(1)) + slide) + (at - unbounded) / settings.cell_size;
    let field = FieldPoint(snapped >> vec2(1u), within);

    let place = MapPoint(at / settings.size + 0.5, vec2(0.0), vec2(0.0));
    let base = vec3(at.x, terrain_height(place.uv), at.y);
    let site = Site(base, terrain_normal(place), place, vec4(0.0), 1.0, 0.0);
    let distance = eye_distance(vec3(at.x, 0.0, at.y));
    let has_tracks = square.level_and_tracks % 2u == 1u;
    // Only in a shadow map may a border differ from its neighbour's by the faint edge of a track.
    let moved = displacement(site, vec3(0.0, 1.0, 0.0), field, f32(has_tracks || shadow_texel() == 0.0), distance);

    var placed: Vertex;
    placed.position = base + vec3(0.0, moved.lift, 0.0) + moved.relief;
    placed.out.base_lift = vec4(base, moved.lift);
    placed.out.cell = square.origin >> vec2(1u);
    placed.out.within = vec2<f32>(field.cell - placed.out.cell) + field.within;
    placed.out.resident = select(NO_LEVEL, resident_level(distance), has_tracks);
    hang_skirt(&placed, site, corner.xy - vec2<f32>(index), 0.5 * settings.cell_size * exp2(lod));
#ifdef DEBUG_VIEW
    placed.out.lattice = vec3(corner.x, -corner.y, max(lod, square.lod));
#endif
    return placed;
}
