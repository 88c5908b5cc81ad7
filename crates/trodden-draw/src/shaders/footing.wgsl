// How a mesh takes on the terrain that it stands in. `footing.rs` makes the map.
#define_import_path trodden_draw::footing

#import trodden_draw::bindings::{map_sampler, settings, slope_map}
#import trodden_draw::noise::value_noise

struct Footing {
    // The terrain's, in the mesh's space.
    normal: vec3<f32>,
    // From 1 where the mesh meets the terrain to 0, 10 to 25 cm above, and a metre below, as in a cave.
    share: f32,
    // The mesh's layer that looks as the terrain does there, or -1.
    layer: i32,
}

fn footing_at(position: vec3<f32>) -> Footing {
    let planes = mat3x4(settings.footing[0], settings.footing[1], settings.footing[2]);
    let at = vec4(position, 1.0) * planes;
    let terrain = textureSampleLevel(slope_map, map_sampler, at.xz, 0, 0.0);
    var footing = Footing(vec3(0.0), 0.0, -1);
    if at.y - terrain.z < 0.25 {
        let noise = value_noise(5.0 * position);
        let size = vec2<f32>(textureDimensions(slope_map));
        let nearest = vec2<u32>(clamp(at.xz * size + 0.4 * noise.xz, vec2(0.0), size - 1.0));
        let axes = mat3x3(normalize(planes[0].xyz), normalize(planes[1].xyz), normalize(planes[2].xyz));
        footing.normal = axes * vec3(terrain.x, sqrt(saturate(1.0 - dot(terrain.xy, terrain.xy))), terrain.y);
        footing.share = saturate(1.0 - (at.y - terrain.z) / (0.1 + 0.15 * noise.w)) * saturate(2.0 + 2.0 * (at.y - terrain.z));
        footing.layer = i32(round(textureLoad(slope_map, nearest, 0, 0).w));
    }
    return footing;
}
