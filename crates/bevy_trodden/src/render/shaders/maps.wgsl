// The maps laid over the ground: heights, slopes and paint.
#define_import_path trodden::maps

#import trodden::settings::{settings, Tiling}

@group(#{MATERIAL_BIND_GROUP}) @binding(4) var paint_maps: texture_2d_array<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(5) var map_sampler: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(6) var slope_map: texture_2d_array<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(7) var height_map: texture_2d_array<f32>;

// A place on the maps, from 0 at the first sample to 1 at the last, and a pixel's two sides there.
struct MapPoint {
    uv: vec2<f32>,
    dx: vec2<f32>,
    dy: vec2<f32>,
}

struct InTile {
    // In samples from the tile's first.
    at: vec2<f32>,
    tile: u32,
}

fn find_tile(uv: vec2<f32>, tiling: Tiling, tile_size: vec2<u32>) -> InTile {
    let at = saturate(uv) * tiling.last;
    let stride = vec2<f32>(max(tile_size, vec2(2u)) - 1u);
    let tile = min(vec2<u32>(at / stride), tiling.tiles - 1u);
    return InTile(at - vec2<f32>(tile) * stride, tile.y * tiling.tiles.x + tile.x);
}

fn sample_map(maps: texture_2d_array<f32>, tiling: Tiling, map: u32, place: MapPoint) -> vec4<f32> {
    let size = textureDimensions(maps);
    let found = find_tile(place.uv, tiling, size);
    let slice = map * tiling.tiles.x * tiling.tiles.y + found.tile;
    let scale = tiling.last / vec2<f32>(size);
    let uv = (found.at + 0.5) / vec2<f32>(size);
    return textureSampleGrad(maps, map_sampler, uv, slice, place.dx * scale, place.dy * scale);
}

// Four layers' weights. The map after the last blend map holds the overlays' masks.
fn paint_map(map: u32, place: MapPoint) -> vec4<f32> {
    return sample_map(paint_maps, settings.paint_tiling, map, place);
}

fn terrain_normal(place: MapPoint) -> vec3<f32> {
    let gradient = sample_map(slope_map, settings.heights_tiling, 0u, place).xy;
    return normalize(vec3(-gradient.x, 1.0, -gradient.y));
}

// Interpolated here, since texture units round their weights to 8 bits.
fn terrain_height(uv: vec2<f32>) -> f32 {
    let size = textureDimensions(height_map);
    let found = find_tile(uv, settings.heights_tiling, size);
    let low = vec2<u32>(found.at);
    let high = min(low + 1u, size - 1u);
    let t = found.at - vec2<f32>(low);
    let first = mix(
        textureLoad(height_map, low, found.tile, 0).x,
        textureLoad(height_map, vec2(high.x, low.y), found.tile, 0).x,
        t.x,
    );
    let second = mix(
        textureLoad(height_map, vec2(low.x, high.y), found.tile, 0).x,
        textureLoad(height_map, high, found.tile, 0).x,
        t.x,
    );
    return mix(first, second, t.y);
}
