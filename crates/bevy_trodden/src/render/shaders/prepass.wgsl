// The fragment stage of the prepasses and of deferred rendering.
#import bevy_trodden::varyings::{Varyings, instance_of, interpolants_of, world_position_of}
#import trodden_draw::maps::is_hole

#ifdef PREPASS_FRAGMENT
#import bevy_pbr::prepass_io::FragmentOutput
#endif
#ifdef NORMAL_PREPASS_OR_DEFERRED_PREPASS
#import bevy_pbr::mesh_functions::mesh_normal_local_to_world
#import bevy_trodden::pbr::{directions, pbr_input}
#import trodden_draw::shading::{geometry_at, shade}
#endif
#ifdef DEFERRED_PREPASS
#import bevy_pbr::pbr_deferred_functions::deferred_gbuffer_from_pbr_input
#endif
#ifdef MOTION_VECTOR_PREPASS
#import bevy_pbr::pbr_prepass_functions::calculate_motion_vector
#endif

fn discard_hole(in: Varyings) {
#ifdef HOLES
    if is_hole(in.base_lift.xyz) {
        discard;
    }
#endif
}

#ifdef PREPASS_FRAGMENT
@fragment
fn fragment(in: Varyings) -> FragmentOutput {
    var out: FragmentOutput;
#ifdef NORMAL_PREPASS
    // Without the normal maps: they bring their own occlusion, and would double the cost.
    out.normal = vec4(0.5 * mesh_normal_local_to_world(geometry_at(interpolants_of(in)).normal, instance_of(in)) + 0.5, 1.0);
#endif
#ifdef DEFERRED_PREPASS
    let shading = shade(interpolants_of(in));
    let pbr = pbr_input(in, shading, directions(in, shading, vec3(0.0), 1.0));
    out.deferred = deferred_gbuffer_from_pbr_input(pbr);
    out.deferred_lighting_pass_id = pbr.material.deferred_lighting_pass_id;
#endif
#ifdef MOTION_VECTOR_PREPASS
    out.motion_vector = calculate_motion_vector(world_position_of(in), in.previous_world_position);
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.frag_depth = in.unclipped_depth;
#endif
    discard_hole(in);
    return out;
}
#else
@fragment
fn fragment(in: Varyings) {
    discard_hole(in);
}
#endif
