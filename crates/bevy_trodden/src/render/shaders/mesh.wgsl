// A mesh's triangles, as `trodden_draw::Triangles` packs them.
#define_import_path trodden::mesh

// Each triangle has a header and then four entries for each of its corners. Hard edges follow.
@group(#{MATERIAL_BIND_GROUP}) @binding(10) var<storage> entries: array<vec4<f32>>;

const TRIANGLE_ENTRIES: u32 = 13u;
// Metres over which soil thins out towards a hard edge.
const TAPER: f32 = 0.25;

const POSITION_AND_EDGE_LENGTH: u32 = 0u;
const NORMAL_AND_TRACKED: u32 = 1u;
const WEIGHTS: u32 = 2u;
const UV_AND_FIELD: u32 = 3u;

// Corners are in the same order in every triangle that shares them, which turns some triangles over.
fn is_flipped(triangle: u32) -> bool {
    return entries[triangle * TRIANGLE_ENTRIES].x > 0.0;
}

fn interpolated(triangle: u32, entry: u32, barycentric: vec3<f32>) -> vec4<f32> {
    let first = triangle * TRIANGLE_ENTRIES + 1u + entry;
    return barycentric.x * entries[first] + barycentric.y * entries[first + 4u] + barycentric.z * entries[first + 8u];
}

// The gradient of the share of soil that is left near hard edges, then the share.
fn taper(triangle: u32, at: vec3<f32>) -> vec4<f32> {
    let edges = vec2<u32>(entries[triangle * TRIANGLE_ENTRIES].yz);
    var away = vec3(TAPER, 0.0, 0.0);
    for (var i = edges.x; i < edges.y; i += 2u) {
        let start = entries[i].xyz;
        let edge = entries[i + 1u].xyz - start;
        let from_edge = at - start - edge * saturate(dot(at - start, edge) / max(dot(edge, edge), 1.0e-20));
        away = select(away, from_edge, dot(from_edge, from_edge) < dot(away, away));
    }
    let t = length(away) / TAPER;
    return vec4(away / max(length(away), 1.0e-9) * 2.0 * (1.0 - t) / TAPER, t * (2.0 - t));
}
