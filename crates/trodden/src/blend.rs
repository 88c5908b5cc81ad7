//! How layers share a point. Each function has a twin of the same name in WGSL.

/// How painted weights and texture heights decide which layer shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlendMode {
    /// A layer shows only where it is painted. Takes any number of layers.
    #[default]
    Painted,
    /// The classic formula, in which a tall layer can show where nobody painted it. Takes at most
    /// four layers.
    Additive,
    /// A plain cross-fade by the weights, which ignores heights. Takes any number of layers.
    Linear,
}

/// A softness below this counts as this, so that ties share instead of dividing 0 by 0.
const LEAST_SOFTNESS: f32 = 1.0e-6;

pub(crate) fn sat(x: f32) -> f32 {
    x.clamp(0.0, 1.0)
}

/// As in WGSL: 0 up to the first edge and 1 from the second.
pub(crate) fn smoothstep([from, to]: [f32; 2], x: f32) -> f32 {
    let t = sat((x - from) / (to - from));
    t * t * (3.0 - 2.0 * t)
}

/// The shares of up to four layers, which sum to 1, from their painted `weights` and texture
/// `heights`. `softness`, from 0 to 1, is how far below the best score a layer still shows.
///
/// Where no layer is painted, the first one shows.
pub fn height_blend(
    mode: BlendMode,
    mut weights: [f32; 4],
    heights: [f32; 4],
    softness: f32,
) -> [f32; 4] {
    if weights.iter().all(|&weight| weight <= 0.0) {
        weights[0] = 1.0;
    }
    let gates = match mode {
        BlendMode::Painted => weights.map(|weight| sat(10.0 * weight)),
        BlendMode::Additive => [1.0; 4],
        BlendMode::Linear => return weights.map(|weight| weight / weights.iter().sum::<f32>()),
    };
    let scores: [f32; 4] = std::array::from_fn(|i| weights[i] + gates[i] * heights[i]);
    let best = scores.into_iter().fold(f32::MIN, f32::max);
    let softness = softness.max(LEAST_SOFTNESS);
    let shares: [f32; 4] = std::array::from_fn(|i| gates[i] * sat(scores[i] - best + softness));
    let sum = shares.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    shares.map(|share| share / sum)
}

/// How much of a covering layer shows, for a `transition`, a `height` and a `contrast`, all from 0
/// to 1. The higher `height`, the sooner it shows.
pub fn height_lerp(transition: f32, height: f32, contrast: f32) -> f32 {
    sat(-contrast + (1.0 + 2.0 * contrast) * sat(height - 1.0 + 2.0 * transition))
}

/// Steepness from the y of a unit normal: 0 on level ground and 1 on a wall. The smaller `range`,
/// the sooner it rises.
pub fn slope(normal_y: f32, range: f32) -> f32 {
    let tilt = sat(1.0 - normal_y);
    // libm gives the same bits on every platform, and the bed depends on this.
    if tilt > 0.0 {
        libm::powf(tilt, range)
    } else {
        0.0
    }
}
