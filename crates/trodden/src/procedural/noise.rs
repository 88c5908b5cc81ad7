//! Value noise.

use glam::DVec2;

/// A number from 0 to 1 for a point of the integer lattice. The mixing is SplitMix64's.
pub(crate) fn random(x: i64, y: i64, seed: u32) -> f64 {
    let mut bits = (x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        ^ (y as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f)
        ^ (u64::from(seed) + 1).wrapping_mul(0x1656_67b1_9e37_79f9);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((bits ^ (bits >> 31)) >> 11) as f64 / (1u64 << 53) as f64
}

fn octave(at: DVec2, seed: u32) -> f64 {
    let (cell, t) = (at.floor().as_i64vec2(), at - at.floor());
    let t = t * t * (3.0 - 2.0 * t);
    let row = |y| {
        let [left, right] = [0, 1].map(|x| random(cell.x.wrapping_add(x), y, seed));
        left + (right - left) * t.x
    };
    let (near, far) = (row(cell.y), row(cell.y.wrapping_add(1)));
    near + (far - near) * t.y
}

/// Ragged patches about 1 across. Its values are spread nearly evenly from 0 to 1.
pub(crate) fn patches(mut at: DVec2, seed: u32) -> f32 {
    let mut sum = 0.0;
    for weight in [4.0, 2.0, 1.0] {
        // Turned, so that the lattices do not show.
        at = DVec2::new(0.8, 0.6).rotate(at);
        sum += weight / 7.0 * (octave(at, seed) - 0.5);
        at = 2.0 * at + 17.3;
    }
    // The sum is about normal, with a deviation of 0.14. This is its distribution function.
    (0.5 + 0.5 * libm::erf(sum / (0.14 * std::f64::consts::SQRT_2))) as f32
}
