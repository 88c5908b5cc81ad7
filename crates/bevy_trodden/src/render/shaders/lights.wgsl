// Bevy's directional lights and their shadows, for Trodden's shaders.
#define_import_path trodden_draw::lights

#import bevy_pbr::{
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    mesh_view_bindings::{lights, view},
    mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT,
    shadows::fetch_directional_shadow,
}

struct Receiver {
    world_position: vec4<f32>,
    world_normal: vec3<f32>,
    frag_coord: vec2<f32>,
    mesh_flags: u32,
}

fn sun_count() -> u32 {
    return lights.n_directional_lights;
}

fn sun_direction(sun: u32) -> vec3<f32> {
    return lights.directional_lights[sun].direction_to_light;
}

fn sun_color(sun: u32) -> vec3<f32> {
    return lights.directional_lights[sun].color.rgb * view.exposure;
}

fn sun_visibility(sun: u32, receiver: Receiver, lift: vec3<f32>) -> f32 {
    let casts = (lights.directional_lights[sun].flags & DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u;
    if !casts || (receiver.mesh_flags & MESH_FLAGS_SHADOW_RECEIVER_BIT) == 0u {
        return 1.0;
    }
    let view_z = (view.view_from_world * receiver.world_position).z;
    return fetch_directional_shadow(sun, receiver.world_position + vec4(lift, 0.0), receiver.world_normal, view_z, receiver.frag_coord);
}
