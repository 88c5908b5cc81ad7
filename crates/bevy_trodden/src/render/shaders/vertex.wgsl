// The vertex stage of every pass.
#import bevy_pbr::{mesh_functions, view_transformations::position_world_to_clip}
#import bevy_trodden::varyings::Varyings
#import trodden_draw::{mesh_vertex::mesh_vertex, terrain_vertex::terrain_vertex}

@vertex
fn vertex(@builtin(instance_index) instance: u32, @location(0) corner: vec3<f32>) -> Varyings {
    var out: Varyings;
#ifdef MESH
    let placed = mesh_vertex(mesh_functions::get_tag(instance), corner);
    out.normal_tracked = placed.out.normal_tracked;
    out.uv = placed.out.uv;
    out.weights = placed.out.weights;
    out.edges = placed.out.edges;
#else
    let placed = terrain_vertex(mesh_functions::get_tag(instance), corner);
#endif
    let local = vec4(placed.position, 1.0);
    out.world_position = vec4((mesh_functions::get_world_from_local(instance) * local).xyz, placed.out.resident);
    out.clip = position_world_to_clip(out.world_position.xyz);
    out.cell_instance = vec3(placed.out.cell, i32(instance));
    out.base_lift = placed.out.base_lift;
    out.within = placed.out.within;
#ifdef DEBUG_VIEW
    out.lattice = placed.out.lattice;
#endif
#ifdef MOTION_VECTOR_PREPASS
    out.previous_world_position = mesh_functions::get_previous_world_from_local(instance) * local;
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.clip.z;
    out.clip.z = min(out.clip.z, 1.0);
#endif
    return out;
}
