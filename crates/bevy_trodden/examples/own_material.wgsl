// A floor that sinks, tilts and glows where the ground has tracks.
#import bevy_pbr::{
    forward_io::{Vertex, VertexOutput},
    mesh_functions::get_world_from_local,
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions::{apply_pbr_lighting, main_pass_post_lighting_processing},
    view_transformations::position_world_to_clip,
}
#import trodden::tracks::track_at

// Metres between the floor's vertices.
const SPACING: f32 = 0.04;

@vertex
fn vertex(in: Vertex) -> VertexOutput {
    var out: VertexOutput;
    out.instance_index = in.instance_index;
    out.world_position = get_world_from_local(in.instance_index) * vec4(in.position, 1.0);
    out.world_position.y += track_at(out.world_position.xyz, SPACING).offset;
    out.world_normal = vec3(0.0, 1.0, 0.0);
    out.position = position_world_to_clip(out.world_position.xyz);
    return out;
}

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    let track = track_at(in.world_position.xyz, length(fwidth(in.world_position.xz)));
    var pbr = pbr_input_from_standard_material(in, is_front);
    pbr.N = normalize(pbr.N - track.gradient);
    pbr.material.emissive = vec4(vec3(1.0, 0.25, 0.02) * track.mark * saturate(-track.offset / 0.1), 0.0);
    return main_pass_post_lighting_processing(pbr, apply_pbr_lighting(pbr));
}
