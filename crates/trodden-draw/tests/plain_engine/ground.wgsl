// Draws a ground whose own space is the world.
#import trodden_draw::{
    debug::debug_color,
    finish::finish_light,
    haze::through_haze,
    lights::{Receiver, sun_direction},
    maps::is_hole,
    mesh_vertex::mesh_vertex,
    pbr::{Directions, pbr_inputs},
    shading::shade,
    terrain_vertex::terrain_vertex,
    vertex::Interpolants,
    view::view,
}

struct Varyings {
    @builtin(position) clip: vec4<f32>,
    @location(0) base_lift: vec4<f32>,
    @location(1) @interpolate(flat) cell: vec2<i32>,
    @location(2) within: vec2<f32>,
    @location(3) resident: f32,
#ifdef DEBUG_VIEW
    @location(4) lattice: vec3<f32>,
#endif
#ifdef MESH
    @location(5) normal_tracked: vec4<f32>,
    @location(6) uv: vec2<f32>,
    @location(7) weights: vec4<f32>,
    @location(8) @interpolate(flat) edges: vec2<u32>,
#endif
}

@vertex
fn vertex_stage(@builtin(instance_index) slot: u32, @location(0) corner: vec3<f32>) -> Varyings {
#ifdef MESH
    let placed = mesh_vertex(slot, corner);
#else
    let placed = terrain_vertex(slot, corner);
#endif
    let out = placed.out;
    return Varyings(
        view.clip_from_local * vec4(placed.position, 1.0), out.base_lift, out.cell, out.within, out.resident,
#ifdef DEBUG_VIEW
        out.lattice,
#endif
#ifdef MESH
        out.normal_tracked, out.uv, out.weights, out.edges,
#endif
    );
}

@fragment
fn fragment_stage(in: Varyings) -> @location(0) vec4<f32> {
    let interpolants = Interpolants(
        in.base_lift, in.cell, in.within, in.resident,
#ifdef DEBUG_VIEW
        in.lattice,
#endif
#ifdef MESH
        in.normal_tracked, in.uv, in.weights, in.edges,
#endif
    );
    let shading = shade(interpolants);
    let to_eye = normalize(view.eye - shading.footprint.position);
    let world = Directions(to_eye, sun_direction(0u), 1.0, shading.normal, shading.footprint.normal, shading.outward);
#ifdef DEBUG_VIEW
    let color = debug_color(interpolants, shading, world);
#else
    let inputs = pbr_inputs(shading, world);
    let light = saturate(dot(world.normal, sun_direction(0u))) + 0.2 * inputs.diffuse_occlusion;
    let lit = inputs.color * light + finish_light(shading, world, Receiver(world.smooth_normal));
    let color = through_haze(lit, shading.footprint.position - view.eye, vec4(0.6, 0.7, 0.9, 0.001));
#endif
#ifdef HOLES
    if is_hole(in.base_lift.xyz) {
        discard;
    }
#endif
    return vec4(color, 1.0);
}
