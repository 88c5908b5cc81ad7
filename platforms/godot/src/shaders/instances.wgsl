// The stages of scatter and spray, which `material.gdshader` calls.
#import trodden_draw::{
    instance::{Corner, InstanceInterpolants},
    instances::{instance_vertex, shade_instance},
    lights::{Receiver, set_sun_direction},
    pbr::PbrInputs,
    transmission::transmitted_light,
    view::set_shadow_texel,
}
#import trodden_godot::pixel::{Pixel, Surroundings}

struct Varyings {
    own: InstanceInterpolants,
}

struct Placed {
    position: vec3<f32>,
    spread: vec2<f32>,
    varyings: Varyings,
}

fn place(slot: u32, corner: Corner, shadow_texel: f32) -> Placed {
    set_shadow_texel(shadow_texel);
    let placed = instance_vertex(slot, corner);
    return Placed(placed.position, placed.spread, Varyings(placed.out));
}

fn pixel_at(in: Varyings, is_front: bool, around: Surroundings) -> Pixel {
    let shading = shade_instance(in.own, is_front);
    // As matte as rough ground is in `pbr.wgsl`.
    let color = mix(shading.color.rgb, vec3(1.0), 0.028);
    let reflectance = mix(0.5, 0.12, smoothstep(0.25, 0.7, shading.roughness));
    let pbr = PbrInputs(color, shading.roughness, reflectance, vec3(shading.occlusion), shading.occlusion, vec3(0.0));
    set_sun_direction(around.to_sun);
    let added = transmitted_light(shading, around.to_eye, Receiver());
    return Pixel(pbr, normalize(around.normal_from_ground * shading.normal), shading.color.a, added);
}
