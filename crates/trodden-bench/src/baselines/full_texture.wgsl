// One brush over the whole texture, which is centred on the origin. The instance picks the brush.

@group(0) @binding(0) var<storage> brushes: array<Brush>;
@group(0) @binding(1) var previous: texture_2d<f32>;

struct Pixel {
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(flat) brush: u32,
}

@vertex
fn cover(@builtin(vertex_index) vertex: u32, @builtin(instance_index) brush: u32) -> Pixel {
    return Pixel(vec4(vec2<f32>(vec2(vertex & 1u, vertex >> 1u)) * 4.0 - 1.0, 0.0, 1.0), brush);
}

@fragment
fn paint(pixel: Pixel) -> @location(0) vec4<f32> {
    let depth = depth_at(brushes[pixel.brush], pixel.position.xy - 512.0);
    return max(textureLoad(previous, vec2<u32>(pixel.position.xy), 0), vec4(depth));
}
