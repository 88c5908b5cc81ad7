// The maps laid over the ground: heights, slopes, paint and holes.
#define_import_path trodden_draw::maps

#import trodden_draw::bindings::{height_map, map_sampler, paint_maps, settings, slope_map}
#import trodden_draw::settings::Tiling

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

// Where to read any of the maps in one texture array.
struct Lookup {
    uv: vec2<f32>,
    tile: u32,
    level: f32,
}

fn look_up(place: MapPoint, tiling: Tiling, tile_size: vec2<u32>) -> Lookup {
    let found = find_tile(place.uv, tiling, tile_size);
    let samples = max(length(place.dx * tiling.last), length(place.dy * tiling.last));
    return Lookup((found.at + 0.5) / vec2<f32>(tile_size), found.tile, log2(max(samples, 1.0)));
}

fn look_up_paint(place: MapPoint) -> Lookup {
    return look_up(place, settings.paint_tiling, textureDimensions(paint_maps));
}

// Four layers' weights. The map after the last blend map holds the overlays' masks.
fn paint_map(map: u32, at: Lookup) -> vec4<f32> {
    let tiles = settings.paint_tiling.tiles;
    return textureSampleLevel(paint_maps, map_sampler, at.uv, map * tiles.x * tiles.y + at.tile, at.level);
}

// At a point of a terrain's hard ground. It reads no mipmap, so that all passes and queries agree.
fn is_hole(position: vec3<f32>) -> bool {
#ifdef HOLES
    let place = MapPoint(position.xz / settings.size + 0.5, vec2(0.0), vec2(0.0));
    return paint_map(settings.hole_map, look_up_paint(place)).x > 0.5;
#else
    return false;
#endif
}

// The rise along x and z, the share of the sky that is seen, and the curvature: from -1 in a gully to 1.
fn terrain_shape(place: MapPoint) -> vec4<f32> {
    let at = look_up(place, settings.heights_tiling, textureDimensions(slope_map));
    return textureSampleLevel(slope_map, map_sampler, at.uv, at.tile, at.level);
}

fn terrain_normal(place: MapPoint) -> vec3<f32> {
    let gradient = terrain_shape(place).xy;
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
