// What the vertex stage hands to the fragment stage, in every pass.
#define_import_path trodden::varyings

#import bevy_pbr::{mesh_functions, view_transformations::position_world_to_clip}

struct Varyings {
    // Invariant, so that the prepass and the main pass find the same depth.
    @builtin(position) @invariant clip: vec4<f32>,
    @location(0) world_position: vec4<f32>,
    // In the ground's own space: the hard ground, and how far soil and tracks lift it.
    @location(1) base_lift: vec4<f32>,
    @location(2) @interpolate(flat) cell: vec2<i32>,
    // From `cell`, in cells.
    @location(3) within: vec2<f32>,
    @location(4) @interpolate(flat) instance: u32,
    // The distance that detail is chosen by, and the level that it gave.
    @location(10) distance_level: vec2<f32>,
#ifdef VIEW_WIREFRAME
    // Whole numbers at vertices. Along an edge, one of them or their sum is whole.
    @location(12) lattice: vec2<f32>,
#endif
#ifdef MESH
    // The normal, and whether the point takes tracks.
    @location(5) normal_tracked: vec4<f32>,
    @location(6) uv: vec2<f32>,
    @location(7) weights: vec4<f32>,
    @location(11) @interpolate(flat) triangle: u32,
#endif
#ifdef MOTION_VECTOR_PREPASS
    @location(8) previous_world_position: vec4<f32>,
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    @location(9) unclipped_depth: f32,
#endif
}

// Fills in the positions of a vertex that lies at `local` in the ground's own space.
fn place_vertex(local: vec3<f32>, instance: u32) -> Varyings {
    var out: Varyings;
    out.instance = instance;
    out.world_position = mesh_functions::get_world_from_local(instance) * vec4(local, 1.0);
    out.clip = position_world_to_clip(out.world_position.xyz);
#ifdef MOTION_VECTOR_PREPASS
    out.previous_world_position = mesh_functions::get_previous_world_from_local(instance) * vec4(local, 1.0);
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.clip.z;
    out.clip.z = min(out.clip.z, 1.0);
#endif
    return out;
}
