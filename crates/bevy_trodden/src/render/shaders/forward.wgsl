// The fragment stage of forward rendering.
#import bevy_pbr::pbr_functions::apply_pbr_lighting
#import bevy_trodden::{air::through_air, pbr::{directions, pbr_input}, varyings::{Varyings, interpolants_of}}
#import trodden_draw::{debug::debug_color, finish::finish_light, lights::{Receiver, sun_color, sun_count, sun_direction}, maps::is_hole, shading::shade}

#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
#import bevy_pbr::{mesh_view_bindings::screen_space_ambient_occlusion_texture, ssao_utils::ssao_multibounce}
#endif

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    let color = color_of(in);
#ifdef HOLES
    if is_hole(in.base_lift.xyz) {
        discard;
    }
#endif
    return color;
}

fn color_of(in: Varyings) -> vec4<f32> {
    let shading = shade(interpolants_of(in));
    let has_sun = f32(sun_count() > 0u);
    let world = directions(in, shading, has_sun * sun_direction(0u), has_sun * saturate(0.5 * sun_color(0u).r));
#ifdef DEBUG_VIEW
    return vec4(debug_color(interpolants_of(in), shading, world), 1.0);
#else
    var pbr = pbr_input(in, shading, world);
#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
    let ssao = textureLoad(screen_space_ambient_occlusion_texture, vec2<i32>(in.clip.xy), 0).r;
    pbr.diffuse_occlusion *= ssao_multibounce(ssao, shading.surface.color);
    pbr.specular_occlusion *= ssao;
#endif
    var color = apply_pbr_lighting(pbr).rgb;
#ifdef FINISH
    color += finish_light(shading, world, Receiver(pbr.world_position, pbr.world_normal, pbr.flags));
#endif
    return through_air(pbr, color);
#endif
}
