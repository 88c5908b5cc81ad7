// A ground's uniforms. `settings.rs` fills them in.
#define_import_path trodden_draw::settings

struct Look {
    tint: vec3<f32>,
    // Which slice of the texture arrays.
    slice: u32,
    // The textures' mean colour and height.
    mean: vec4<f32>,
}

struct Layer {
    look: Look,
    trodden: Look,
    // Sparkle, translucency, wetness and sheen.
    finish: vec4<f32>,
    tiles_per_metre: f32,
    relief: f32,
    normal_strength: f32,
    // How much of the normal map is left in a track.
    trodden_bumps: f32,
    depth: f32,
    // The share of the light that the grass on it takes.
    canopy: f32,
    // 1 if its soil melts, and if it drifts.
    weathers: vec2<f32>,
    softening: f32,
    // Scales the roughness map.
    roughness: f32,
    padding: vec2<f32>,
}

struct Overlay {
    // Where coverage is none and full: by the normal's y, then by altitude.
    fades: vec4<f32>,
    coverage: f32,
    contrast: f32,
    padding: vec2<f32>,
}

struct Shelter {
    at: vec2<f32>,
    size: vec2<f32>,
    ahead: vec2<f32>,
    padding: vec2<f32>,
}

// A map too large for one texture is cut into tiles that share their border samples.
struct Tiling {
    // Columns and rows of the whole map, less one.
    last: vec2<f32>,
    tiles: vec2<u32>,
}

struct Settings {
    // The painted layers, then the overlays' layers.
    layers: array<Layer, 36>,
    overlays: array<Overlay, 4>,
    shelters: array<Shelter, 64>,
    // The painted layers' depths, four to a blend map.
    depths: array<vec4<f32>, 8>,
    // The world's y as a plane in the ground's own space: the direction of up, and an offset.
    up: vec4<f32>,
    // The planes that give a mesh's place on the map of its footing, in x and z, and its height there.
    footing: array<vec4<f32>, 3>,
    // 1 where a terrain has a neighbour: at -x, +x, -z and +z.
    seams: vec4<f32>,
    // Where a terrain's origin lies in its patterns, so that they go on into its neighbours.
    anchor: vec3<f32>,
    // Which of the paint maps is the first of the scatter's masks, or 0.
    scatter_map: u32,
    heights_tiling: Tiling,
    paint_tiling: Tiling,
    // Of the terrain, in metres.
    size: vec2<f32>,
    layer_count: u32,
    overlay_count: u32,
    blend_map_count: u32,
    softness: f32,
    cliff_layer: u32,
    cliff_range: f32,
    cliff_contrast: f32,
    cell_size: f32,
    near: f32,
    far: f32,
    // The least distance between vertices, in metres.
    finest: f32,
    // The largest of the layers' reliefs.
    most_relief: f32,
    // How often the looks' textures can be halved.
    look_levels: f32,
    // In metres.
    cliff_relief: f32,
    // The haze is thinner by a factor of e for each 1 / this metres of height.
    haze_thinning: f32,
    // How many times steeper a gentle terrain is shaded from kilometres away.
    exaggeration: f32,
    shelter_count: u32,
    // Which of the paint maps is the mask of holes.
    hole_map: u32,
}
