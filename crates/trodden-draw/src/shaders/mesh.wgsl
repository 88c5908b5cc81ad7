// A mesh's triangles, as `mesh_buffer.rs` packs them.
#define_import_path trodden_draw::mesh

#import trodden_draw::bindings::mesh_entry

// Metres over which soil thins out towards a hard edge.
const TAPER: f32 = 0.25;

struct Triangle {
    // The first entry of each vertex. They are in the same order in every triangle that shares them,
    // which turns some triangles over.
    corners: vec3<u32>,
    is_flipped: bool,
    // Its list of hard edges: the first word, and the one after the last.
    edges: vec2<u32>,
}

fn triangle_at(index: u32) -> Triangle {
    let entry = mesh_entry(0u).x + index;
    let own = mesh_entry(entry);
    return Triangle(own.xyz, own.w % 2u == 1u, vec2(own.w, mesh_entry(entry + 1u).w) / 2u);
}

fn floats_at(entry: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(mesh_entry(entry));
}

fn floats_between(entries: vec3<u32>, barycentric: vec3<f32>) -> vec4<f32> {
    return barycentric.x * floats_at(entries.x) + barycentric.y * floats_at(entries.y) + barycentric.z * floats_at(entries.z);
}

// And in w, the longest edge around there.
fn position_in(triangle: Triangle, barycentric: vec3<f32>) -> vec4<f32> {
    return floats_between(triangle.corners, barycentric);
}

// And in z and w, its place in the field.
fn uv_in(triangle: Triangle, barycentric: vec3<f32>) -> vec4<f32> {
    return floats_between(triangle.corners + 1u, barycentric);
}

fn unpacked(corner: u32) -> mat2x4<f32> {
    let words = mesh_entry(corner + 2u);
    return mat2x4(vec4(unpack2x16snorm(words.x), unpack2x16snorm(words.y)), vec4(unpack2x16float(words.z), unpack2x16float(words.w)));
}

// The normal and whether the point takes tracks, and then the weights of the first four layers.
fn normal_and_weights_in(triangle: Triangle, barycentric: vec3<f32>) -> mat2x4<f32> {
    let corners = triangle.corners;
    return barycentric.x * unpacked(corners.x) + barycentric.y * unpacked(corners.y) + barycentric.z * unpacked(corners.z);
}

// The gradient of the share of soil that is left near hard edges, then the share.
fn taper(edges: vec2<u32>, at: vec3<f32>) -> vec4<f32> {
    var away = vec3(TAPER, 0.0, 0.0);
    for (var i = edges.x; i < edges.y; i++) {
        let entry = mesh_entry(i / 4u)[i % 4u];
        let start = floats_at(entry).xyz;
        let edge = floats_at(entry + 1u).xyz - start;
        let from_edge = at - start - edge * saturate(dot(at - start, edge) / max(dot(edge, edge), 1.0e-20));
        away = select(away, from_edge, dot(from_edge, from_edge) < dot(away, away));
    }
    let t = length(away) / TAPER;
    return vec4(away / max(length(away), 1.0e-9) * 2.0 * (1.0 - t) / TAPER, t * (2.0 - t));
}
