// Turns the ground at a pixel into what a physically based material asks for.
#define_import_path trodden_draw::pbr

#import trodden_draw::shading::Shading

// Unit vectors in the world.
struct Directions {
    to_eye: vec3<f32>,
    // With the normal maps, without them, and without soil and tracks too.
    normal: vec3<f32>,
    smooth_normal: vec3<f32>,
    outward: vec3<f32>,
}

struct PbrInputs {
    color: vec3<f32>,
    // Perceptual. A reflectance of 0.5 mirrors 4% of the light head on, as in Filament.
    roughness: f32,
    reflectance: f32,
    // What scales the light of the surroundings.
    diffuse_occlusion: vec3<f32>,
    specular_occlusion: f32,
}

// The share of ambient light that reaches a point that sees `open` of the sky. Bright walls pass
// most of it on: this sums the bounces between them.
fn with_bounces(open: f32, color: vec3<f32>) -> vec3<f32> {
    return open / (1.0 - 0.6 * saturate(color) * (1.0 - open));
}

fn pbr_inputs(shading: Shading, world: Directions) -> PbrInputs {
    let surface = shading.surface;
    var inputs: PbrInputs;
    inputs.roughness = surface.roughness_occlusion.x;
    // Blades and grains shadow their own highlights, so rough ground has no sheen against the sun. It
    // scatters that light evenly instead.
    let matte = smoothstep(0.25, 0.7, surface.roughness_occlusion.x);
    inputs.reflectance = mix(0.5, 0.12, matte);
    let color = mix(surface.color, vec3(1.0), 0.028 * matte);

    // A print is taken for a pit about 0.3 m wide.
    let depth = max(-shading.track.offset, 0.0);
    let open = surface.roughness_occlusion.y * (1.0 - 0.5 * saturate(depth / 0.3));
    // Where a print is too small to cast its shadow, the direct light is dimmed instead. Engines have no
    // input for that, but a darker colour under more ambient light comes to the same. Far away a print
    // is averaged with the ground around it, and is dimmed as if it filled more of its pixel.
    let unresolved = smoothstep(0.003, 0.03, shading.pixel);
    let pit = saturate(depth / 0.04) * unresolved + 1.6 * shading.track.mark * smoothstep(0.03, 0.12, shading.pixel);
    let sunlit = (1.0 - 0.25 * saturate(depth / 0.05)) * (1.0 - 0.75 * saturate(pit));
    inputs.color = color * sunlit;
    inputs.diffuse_occlusion = with_bounces(open, color) / sunlit;
    // Sunlit soil beside a wall or a steep rim lights it. In snow, `snow.wgsl` sees to that.
    let bounced = saturate(depth / 0.04 + smoothstep(0.6, 1.8, length(shading.track.gradient)));
    inputs.diffuse_occlusion *= 1.0 + vec3(1.0, 0.6, 0.4) * bounced * saturate(1.0 - surface.finish.y) * (1.0 - unresolved);
    // A wall that mirrors what is below the horizon mirrors the track, and not the far landscape.
    let mirrored = dot(reflect(-world.to_eye, world.normal), world.outward);
    inputs.specular_occlusion = open * mix(1.0, smoothstep(-0.05, 0.25, mirrored), saturate(length(shading.track.gradient)));
    return inputs;
}
