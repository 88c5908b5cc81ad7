//! What the tools do to the weights at one point.

use super::Tool;
use crate::Material;

/// Each layer's weight.
pub(crate) type Weights = [f32; Material::MAX_LAYERS];

/// Makes them sum to 1. Where nothing is painted, the first layer is.
pub(crate) fn normalised(mut weights: Weights) -> Weights {
    weights[0] += f32::from(weights.iter().all(|&weight| weight == 0.0));
    let sum: f32 = weights.iter().sum();
    weights.map(|weight| weight / sum)
}

/// `around` gives the mean of the weights nearby.
pub(super) fn painted(
    weights: Weights,
    tool: &Tool,
    amount: f32,
    around: impl FnOnce() -> Weights,
) -> Weights {
    let (layer, change) = match *tool {
        Tool::Paint(layer) => (layer, amount),
        Tool::Erase(layer) => (layer, -amount),
        Tool::ErasePaint => (0, amount),
        _ => {
            let mean = around();
            return std::array::from_fn(|i| weights[i] + amount.min(1.0) * (mean[i] - weights[i]));
        }
    };
    let own = (weights[layer] + change).clamp(0.0, 1.0);
    let mut others = weights;
    others[layer] = 0.0;
    let mut result = normalised(others).map(|weight| weight * (1.0 - own));
    result[layer] += own;
    result
}

/// As [`painted`], for weights that leave the rest of 1 to rules. Erasing gives back to those.
pub(super) fn painted_over_rules(
    mut weights: Weights,
    tool: &Tool,
    amount: f32,
    around: impl FnOnce() -> Weights,
) -> Weights {
    match *tool {
        Tool::Paint(layer) => {
            let (old, own) = (weights[layer], (weights[layer] + amount).min(1.0));
            weights = weights.map(|weight| weight * (1.0 - own) / (1.0 - old).max(1.0e-6));
            weights[layer] = own;
        }
        Tool::Erase(layer) => weights[layer] = (weights[layer] - amount).max(0.0),
        Tool::ErasePaint => {
            let sum: f32 = weights.iter().sum();
            weights = weights.map(|weight| weight * (sum - amount).max(0.0) / sum.max(1.0e-6));
        }
        _ => return painted(weights, tool, amount, around),
    }
    weights
}

/// Whole numbers that sum to exactly `total`.
pub(super) fn quantised(weights: Weights, total: f32) -> Weights {
    let (mut sum, mut given) = (0.0, 0.0);
    normalised(weights).map(|weight| {
        sum += weight;
        let before = std::mem::replace(&mut given, (sum * total).round().min(total));
        given - before
    })
}

/// The weights of the new layers, each of which is an old one or none.
pub(super) fn moved(weights: Weights, sources: &[Option<usize>]) -> Weights {
    std::array::from_fn(|layer| {
        sources
            .get(layer)
            .and_then(|&source| weights.get(source?))
            .copied()
            .unwrap_or(0.0)
    })
}
