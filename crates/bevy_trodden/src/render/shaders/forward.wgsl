// The fragment stage of forward rendering.
#import bevy_pbr::pbr_functions::{apply_pbr_lighting, main_pass_post_lighting_processing}
#import bevy_trodden::{pbr::{directions, pbr_input}, varyings::{Varyings, interpolants_of}}
#import trodden_draw::{debug::debug_color, lights::Receiver, shading::shade, snow::snow_light}

#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
#import bevy_pbr::{mesh_view_bindings::screen_space_ambient_occlusion_texture, ssao_utils::ssao_multibounce}
#endif

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    let shading = shade(interpolants_of(in));
    let world = directions(in, shading);
#ifdef DEBUG_VIEW
    return vec4(debug_color(interpolants_of(in), shading, world), 1.0);
#else
    var pbr = pbr_input(in, shading, world);
#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
    let ssao = textureLoad(screen_space_ambient_occlusion_texture, vec2<i32>(in.clip.xy), 0).r;
    pbr.diffuse_occlusion *= ssao_multibounce(ssao, shading.surface.color);
    pbr.specular_occlusion *= ssao;
#endif
    var color = apply_pbr_lighting(pbr);
#ifdef SNOW_LIGHT
    color += vec4(snow_light(shading, world, Receiver(pbr.world_position, pbr.world_normal, pbr.flags)), 0.0);
#endif
    return main_pass_post_lighting_processing(pbr, color);
#endif
}
