// The stages of a ground, which `material.gdshader` calls.
#import trodden_draw::{
    debug::debug_color,
    finish::finish_light,
    instance::Corner,
    lights::{Receiver, set_sun_direction},
    maps::is_hole,
    mesh_vertex::mesh_vertex,
    pbr::{Directions, pbr_inputs},
    shading::shade,
    terrain_vertex::terrain_vertex,
    vertex::Interpolants,
    view::set_shadow_texel,
}
#import trodden_godot::pixel::{Pixel, Surroundings}

struct Varyings {
    own: Interpolants,
}

struct Placed {
    position: vec3<f32>,
    spread: vec2<f32>,
    varyings: Varyings,
}

fn place(slot: u32, corner: Corner, shadow_texel: f32) -> Placed {
    set_shadow_texel(shadow_texel);
#ifdef MESH
    let placed = mesh_vertex(slot, corner.position);
#else
    let placed = terrain_vertex(slot, corner.position);
#endif
    return Placed(placed.position, vec2(0.0), Varyings(placed.out));
}

fn pixel_at(in: Varyings, is_front: bool, around: Surroundings) -> Pixel {
    let shading = shade(in.own);
    let normals = around.normal_from_ground * mat3x3(shading.normal, shading.footprint.normal, shading.outward);
    let world = Directions(around.to_eye, around.to_sun, around.sunshine, normalize(normals[0]), normalize(normals[1]), normalize(normals[2]));
    var pixel = Pixel(pbr_inputs(shading, world), world.normal, f32(!is_hole(in.own.base_lift.xyz)), vec3(0.0));
#ifdef DEBUG_VIEW
    pixel.pbr.color = debug_color(in.own, shading, world);
    pixel.pbr.diffuse_occlusion = vec3(1.0);
#else ifdef FINISH
    set_sun_direction(around.to_sun);
    pixel.added = finish_light(shading, world, Receiver());
#endif
    return pixel;
}
