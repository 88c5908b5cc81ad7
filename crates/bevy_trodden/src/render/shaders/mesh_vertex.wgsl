// Places the vertices of a mesh's subdivided triangles.
//
// Each subdivision cuts a triangle in four. With distance, a vertex slides along the edge that it
// halves onto that edge's first corner. Where it ends up depends on the vertex alone, not on the
// patch that draws it, so there are no cracks.
#import bevy_pbr::mesh_functions::get_tag
#import trodden::cover::Site
#import trodden::detail::{displacement, spacing_at}
#import trodden::maps::MapPoint
#import trodden::mesh::{NORMAL_AND_TRACKED, POSITION_AND_EDGE_LENGTH, UV_AND_FIELD, WEIGHTS, interpolated, is_flipped, taper}
#import trodden::settings::settings
#import trodden::tracks::FieldPoint
#import trodden::varyings::{Varyings, place_vertex}

// A patch is 256, 64, 16, 4 or 1 whole triangles, or from level 5 on a part of one.
struct Piece {
    // Barycentric coordinates of the part, which sum to 2 ^ (level - 4). Then, in turn: the first
    // triangle, the last one, and how often the triangles are subdivided.
    corners: array<vec4<u32>, 3>,
}

struct Pieces {
    // Unused ones repeat the first.
    eyes: array<vec4<f32>, 4>,
    // How many times longer than usual edges may be, and the deepest subdivision.
    limits: vec4<f32>,
    pieces: array<Piece>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(9) var<storage> patches: Pieces;

fn eye_distance(at: vec3<f32>) -> f32 {
    var nearest = 1.0e30;
    for (var i = 0; i < 4; i++) {
        nearest = min(nearest, distance(at, patches.eyes[i].xyz));
    }
    return nearest;
}

// How often the triangle should be subdivided at a point.
fn wanted_level(triangle: u32, barycentric: vec3<f32>) -> f32 {
    let at = interpolated(triangle, POSITION_AND_EDGE_LENGTH, barycentric);
    return min(log2(at.w / (patches.limits.x * spacing_at(eye_distance(at.xyz), true))), patches.limits.y);
}

fn morphed(triangle: u32, vertex: vec3<u32>, finest: u32) -> vec3<f32> {
    var at = vertex;
    var result = vec3(0.0);
    var left = 1.0;
    for (var level = finest; level > 0u; level--) {
        let odd = at & vec3(1u);
        if any(odd == vec3(1u)) {
            let barycentric = vec3<f32>(at) / f32(1u << level);
            let slid = saturate((f32(level) - 0.4 - wanted_level(triangle, barycentric)) / 0.6);
            result += left * (1.0 - slid) * barycentric;
            left *= slid;
            if left == 0.0 {
                return result;
            }
        }
        // Two coordinates are odd, or none. The first of them rounds up and the other down.
        at = (at + vec3(odd.x, odd.y & odd.z, 0u)) >> vec3(1u);
    }
    return result + left * vec3<f32>(at);
}

// `corner` holds which of the patch's triangles, and two barycentric coordinates within it.
@vertex
fn vertex(@builtin(instance_index) instance: u32, @location(0) corner: vec3<f32>) -> Varyings {
    let corners = patches.pieces[get_tag(instance)].corners;
    let level = corners[2].w;
    let wanted = corners[0].w + u32(corner.x);
    let triangle = min(wanted, corners[1].w);
    // Triangles past the mesh's last collapse to a point.
    let own = select(vec2(0u), vec2<u32>(corner.yz), wanted == triangle);
    let steps = select(own, own.yx, is_flipped(triangle));
    let rest = (1u << min(level, 4u)) - steps.x - steps.y;
    let barycentric = morphed(triangle, rest * corners[0].xyz + steps.x * corners[1].xyz + steps.y * corners[2].xyz, level);

    let base = interpolated(triangle, POSITION_AND_EDGE_LENGTH, barycentric).xyz;
    let normal_tracked = interpolated(triangle, NORMAL_AND_TRACKED, barycentric);
    let normal = normalize(normal_tracked.xyz);
    let uv_field = interpolated(triangle, UV_AND_FIELD, barycentric);
    let weights = interpolated(triangle, WEIGHTS, barycentric);
    let site = Site(base, normal, MapPoint(uv_field.xy, vec2(0.0), vec2(0.0)), weights, taper(triangle, base).w, 0.0);
    let field = FieldPoint(vec2(0), uv_field.zw / settings.cell_size);
    let distance = eye_distance(base);
    let moved = displacement(site, normal, field, normal_tracked.w * saturate(8.0 * site.taper), distance);

    var out = place_vertex(base + normal * (moved.x + moved.y), instance);
    out.base_lift = vec4(base, moved.x);
#ifdef VIEW_WIREFRAME
    out.lattice = corner.yz;
#endif
    out.within = field.within;
    out.distance_level = vec2(distance, max(wanted_level(triangle, barycentric), 0.0));
    out.normal_tracked = normal_tracked;
    out.uv = uv_field.xy;
    out.weights = weights;
    out.triangle = triangle;
    return out;
}
