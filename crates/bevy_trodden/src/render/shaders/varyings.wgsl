// What the vertex stage hands to the fragment stage, in every pass.
#define_import_path bevy_trodden::varyings

#import trodden_draw::vertex::Interpolants

struct Varyings {
    // Invariant, so that the prepass and the main pass find the same depth.
    @builtin(position) @invariant clip: vec4<f32>,
    // And in w, `Interpolants::resident`.
    @location(0) world_position: vec4<f32>,
    @location(1) @interpolate(flat) cell_instance: vec3<i32>,
    @location(2) base_lift: vec4<f32>,
    @location(3) within: vec2<f32>,
#ifdef DEBUG_VIEW
    @location(4) lattice: vec3<f32>,
#endif
#ifdef MESH
    @location(5) normal_tracked: vec4<f32>,
    @location(6) uv: vec2<f32>,
    @location(7) weights: vec4<f32>,
    @location(8) @interpolate(flat) edges: vec2<u32>,
#endif
#ifdef MOTION_VECTOR_PREPASS
    @location(9) previous_world_position: vec4<f32>,
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    @location(10) unclipped_depth: f32,
#endif
}

fn instance_of(in: Varyings) -> u32 {
    return u32(in.cell_instance.z);
}

fn world_position_of(in: Varyings) -> vec4<f32> {
    return vec4(in.world_position.xyz, 1.0);
}

fn interpolants_of(in: Varyings) -> Interpolants {
    return Interpolants(
        in.base_lift, in.cell_instance.xy, in.within, in.world_position.w,
#ifdef DEBUG_VIEW
        in.lattice,
#endif
#ifdef MESH
        in.normal_tracked, in.uv, in.weights, in.edges,
#endif
    );
}
