// The twin of `brush.rs`.

struct Brush {
    centre: vec2<f32>,
    right: vec2<f32>,
    half: vec2<f32>,
    reach: f32,
    depth: f32,
}

fn depth_at(brush: Brush, at: vec2<f32>) -> f32 {
    let offset = at - brush.centre;
    let along = vec2(dot(offset, brush.right), dot(offset, vec2(-brush.right.y, brush.right.x)));
    let outside = length(max(abs(along) - brush.half + 1.0, vec2(0.0)));
    return brush.depth * max(1.0 - outside / 2.0, 0.0);
}
