// How layers share a point. Twins of the functions of the same name in `trodden::blend`.
#define_import_path trodden_draw::blend

const LEAST_SOFTNESS: f32 = 1.0e-6;

fn height_blend(additive: bool, painted: vec4<f32>, heights: vec4<f32>, softness: f32) -> vec4<f32> {
    let weights = select(painted, vec4(1.0, painted.yzw), all(painted <= vec4(0.0)));
    let gates = select(saturate(10.0 * weights), vec4(1.0), additive);
    let scores = weights + gates * heights;
    let best = max(max(scores.x, scores.y), max(scores.z, scores.w));
    // The `min` keeps a compiler from adding the softness first, which would round it away.
    let shares = gates * saturate(min(scores - best, vec4(0.0)) + max(softness, LEAST_SOFTNESS));
    return shares / max(dot(shares, vec4(1.0)), 1.0e-37);
}

fn height_lerp(transition: f32, height: f32, contrast: f32) -> f32 {
    return saturate(-contrast + (1.0 + 2.0 * contrast) * saturate(height - 1.0 + 2.0 * transition));
}

fn slope(normal_y: f32, range: f32) -> f32 {
    let tilt = saturate(1.0 - normal_y);
    return select(0.0, pow(max(tilt, 1.0e-30), range), tilt > 0.0);
}
