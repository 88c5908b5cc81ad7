// Hands the ground at a pixel to Bevy's lighting.
#define_import_path trodden::pbr

#import bevy_pbr::{
    mesh_bindings::mesh,
    mesh_functions::mesh_normal_local_to_world,
    mesh_view_bindings::view,
    pbr_functions::calculate_view,
    pbr_types::{PbrInput, STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT, pbr_input_new},
}
#import trodden::{shading::Shading, varyings::Varyings}

// The share of ambient light that reaches a point that sees `open` of the sky. Bright walls pass
// most of it on: this sums the bounces between them.
fn with_bounces(open: f32, color: vec3<f32>) -> vec3<f32> {
    return open / (1.0 - 0.6 * saturate(color) * (1.0 - open));
}

fn pbr_input(in: Varyings, shading: Shading) -> PbrInput {
    let surface = shading.surface;
    var pbr = pbr_input_new();
    pbr.flags = mesh[in.instance].flags;
    pbr.frag_coord = in.clip;
    pbr.world_position = in.world_position;
    pbr.is_orthographic = view.clip_from_view[3].w == 1.0;
    pbr.V = calculate_view(in.world_position, pbr.is_orthographic);
    pbr.world_normal = mesh_normal_local_to_world(shading.spot.normal, in.instance);
    pbr.N = mesh_normal_local_to_world(shading.normal, in.instance);
    pbr.material.flags |= STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    pbr.material.perceptual_roughness = surface.roughness_occlusion.x;
    // Blades and grains shadow their own highlights, so rough ground has no sheen against the sun. It
    // scatters that light evenly instead.
    let matte = smoothstep(0.25, 0.7, surface.roughness_occlusion.x);
    pbr.material.reflectance = vec3(mix(0.5, 0.12, matte));
    let color = mix(surface.color, vec3(1.0), 0.028 * matte);

    // A print is taken for a pit about 0.3 m wide.
    let depth = max(-shading.track.offset, 0.0);
    let open = surface.roughness_occlusion.y * (1.0 - 0.5 * saturate(depth / 0.3));
    // Where a print is too small to cast its shadow, the direct light is dimmed instead. Bevy has no
    // input for that, but a darker colour under more ambient light comes to the same. Far away a print
    // is averaged with the ground around it, and is dimmed as if it filled more of its pixel.
    let unresolved = smoothstep(0.003, 0.03, shading.pixel);
    let pit = saturate(depth / 0.04) * unresolved + 1.6 * shading.track.mark * smoothstep(0.03, 0.12, shading.pixel);
    let sunlit = (1.0 - 0.25 * saturate(depth / 0.05)) * (1.0 - 0.75 * saturate(pit));
    pbr.material.base_color = vec4(color * sunlit, 1.0);
    pbr.diffuse_occlusion = with_bounces(open, color) / sunlit;
    // Sunlit soil beside a wall or a steep rim lights it. In snow, `snow.wgsl` sees to that.
    let bounced = saturate(depth / 0.04 + smoothstep(0.6, 1.8, length(shading.track.gradient)));
    pbr.diffuse_occlusion *= 1.0 + vec3(1.0, 0.6, 0.4) * bounced * saturate(1.0 - surface.finish.y) * (1.0 - unresolved);
    // A wall that mirrors what is below the horizon mirrors the track, and not the far landscape.
    let mirrored = dot(reflect(-pbr.V, pbr.N), mesh_normal_local_to_world(shading.outward, in.instance));
    pbr.specular_occlusion = open * mix(1.0, smoothstep(-0.05, 0.25, mirrored), saturate(length(shading.track.gradient)));
    return pbr;
}
