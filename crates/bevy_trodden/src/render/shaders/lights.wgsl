// Bevy's directional lights and their shadows, for Trodden's shaders.
#define_import_path trodden_draw::lights

#import bevy_pbr::{
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    mesh_view_bindings::{lights, view},
    mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT,
    shadow_sampling::sample_shadow_map_hardware,
    shadows::{get_cascade_index, world_to_directional_light_local},
}

struct Receiver {
    world_position: vec4<f32>,
    world_normal: vec3<f32>,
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

// One sample of one cascade, where `fetch_directional_shadow` takes up to 18. The few pixels that
// need this hold up all their neighbours.
fn sun_visibility(sun: u32, receiver: Receiver, lift: vec3<f32>) -> f32 {
    let light = &lights.directional_lights[sun];
    let casts = ((*light).flags & DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u;
    let cascade = get_cascade_index(sun, (view.view_from_world * receiver.world_position).z);
    if !casts || (receiver.mesh_flags & MESH_FLAGS_SHADOW_RECEIVER_BIT) == 0u || cascade >= (*light).num_cascades {
        return 1.0;
    }
    let bias = (*light).shadow_normal_bias * (*light).cascades[cascade].texel_size * receiver.world_normal
        + (*light).shadow_depth_bias * (*light).direction_to_light;
    let at = world_to_directional_light_local(sun, cascade, receiver.world_position + vec4(lift + bias, 0.0));
    return select(sample_shadow_map_hardware(at.xy, at.z, i32((*light).depth_texture_base_index + cascade)), 1.0, at.w == 0.0);
}
