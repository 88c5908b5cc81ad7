// The fragment stage of forward rendering, and the debug views.
#import bevy_pbr::{
    mesh_functions::mesh_normal_local_to_world,
    pbr_functions::{apply_pbr_lighting, main_pass_post_lighting_processing},
}
#import trodden::{pbr::pbr_input, shading::shade, snow::snow_light, varyings::Varyings}

#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
#import bevy_pbr::{mesh_view_bindings::screen_space_ambient_occlusion_texture, ssao_utils::ssao_multibounce}
#endif

// Undoes the sRGB encoding of the target, so that it stores the values themselves.
fn verbatim(value: vec3<f32>) -> vec4<f32> {
    let v = saturate(value);
    return vec4(select(pow((v + 0.055) / 1.055, vec3(2.4)), v / 12.92, v <= vec3(0.04045)), 1.0);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    let shading = shade(in);
    var pbr = pbr_input(in, shading);
#ifdef VIEW_ALBEDO
    return vec4(shading.surface.color, 1.0);
#else ifdef VIEW_NORMALS
    return verbatim(0.5 * pbr.N + 0.5);
#else ifdef VIEW_WEIGHTS
    return verbatim(shading.surface.shares);
#else ifdef VIEW_TRACKS
    return verbatim(vec3(-shading.track.offset / 0.25, shading.track.offset / 0.05, shading.track.mark));
#else ifdef VIEW_WIREFRAME
    let lines = vec3(in.lattice, in.lattice.x + in.lattice.y);
    let pixels = abs(lines - round(lines)) / max(fwidth(lines), vec3(1.0e-6));
    let lit = shading.surface.color * (0.3 + 0.7 * max(pbr.world_normal.y, 0.0));
    return vec4(lit * mix(0.1, 1.0, saturate(min(pixels.x, min(pixels.y, pixels.z)))), 1.0);
#else ifdef VIEW_LOD
    let hue = 0.5 + 0.5 * cos(in.distance_level.y * 1.1 + vec3(0.0, 2.1, 4.2));
    return verbatim(hue * (0.6 + 0.4 * pbr.world_normal.y));
#else
#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
    let ssao = textureLoad(screen_space_ambient_occlusion_texture, vec2<i32>(in.clip.xy), 0).r;
    pbr.diffuse_occlusion *= ssao_multibounce(ssao, shading.surface.color);
    pbr.specular_occlusion *= ssao;
#endif
    var color = apply_pbr_lighting(pbr);
#ifdef SNOW_LIGHT
    color += vec4(snow_light(shading, pbr, mesh_normal_local_to_world(shading.outward, in.instance)), 0.0);
#endif
    return main_pass_post_lighting_processing(pbr, color);
#endif
}
