// What the vertex stages of terrains and meshes share.
#define_import_path trodden_draw::vertex

// What a vertex hands to the fragment stage. Whole numbers are not interpolated.
struct Interpolants {
    // In the ground's own space: the hard ground, and how far soil and tracks lift it.
    base_lift: vec4<f32>,
    cell: vec2<i32>,
    // From `cell`, in cells.
    within: vec2<f32>,
    // The finest level of tracks that is there.
    resident: f32,
#ifdef DEBUG_VIEW
    // x and y are whole at vertices. Along an edge, one of them or their sum is whole. z is the level
    // of detail.
    lattice: vec3<f32>,
#endif
#ifdef MESH
    // The normal, and whether the point takes tracks.
    normal_tracked: vec4<f32>,
    uv: vec2<f32>,
    weights: vec4<f32>,
    // The first of its triangle's hard edges, and the one after the last.
    edges: vec2<u32>,
#endif
}

struct Vertex {
    // In the ground's own space.
    position: vec3<f32>,
    out: Interpolants,
}
