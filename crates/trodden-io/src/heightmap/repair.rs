//! Mends heights, in time linear in their number and with the same result on any number of threads.

use glam::UVec2;
use rayon::prelude::*;

/// Replaces each NaN by a blend of the values around it. At least one value must be a number.
///
/// Holes are read from a copy of half the size, which is filled first in the same way.
pub(super) fn fill(values: &mut [f32], size: UVec2) {
    if size == UVec2::ONE || !values.par_iter().any(|value| value.is_nan()) {
        return;
    }
    let half = (size + 1) / 2;
    let index = |x: u32, y: u32, size: UVec2| {
        y.min(size.y - 1) as usize * size.x as usize + x.min(size.x - 1) as usize
    };
    let mean = |i: u32| {
        let (x, y) = (i % half.x * 2, i / half.x * 2);
        let block = [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)];
        let block = block.map(|(x, y)| values[index(x, y, size)]);
        let known = block.iter().filter(|value| !value.is_nan());
        known.clone().sum::<f32>() / known.count() as f32
    };
    let mut coarse: Vec<f32> = (0..half.x * half.y).into_par_iter().map(mean).collect();
    fill(&mut coarse, half);

    // A sample lies a quarter of the way from its own coarse sample to the next nearest.
    let around = |i: u32| {
        [
            (i / 2, 0.75),
            ((i / 2 + 2 * (i % 2)).saturating_sub(1), 0.25),
        ]
    };
    let fill_row = |(y, row): (usize, &mut [f32])| {
        for (x, value) in (0..).zip(row).filter(|(_, value)| value.is_nan()) {
            *value = 0.0;
            for (y, down) in around(y as u32) {
                for (x, across) in around(x) {
                    *value += down * across * coarse[index(x, y, half)];
                }
            }
        }
    };
    values
        .par_chunks_mut(size.x as usize)
        .enumerate()
        .for_each(fill_row);
}

/// Turns the stairs of whole numbers back into slopes. No value moves by more than half a step, so
/// the result is one of the surfaces that the file could have been rounded from, and cliffs stay.
pub(super) fn smooth_terraces(values: &mut Vec<f32>, size: UVec2) {
    let width = size.x as usize;
    let rounded = values.clone();
    let mut blurred = vec![0.0; values.len()];
    // Far neighbours first, to level wide terraces; near ones then remove what those leave.
    for reach in [8, 4, 2, 2, 1, 1] {
        let blur_row = |(y, row): (usize, &mut [f32])| {
            // Reaching equally far both ways keeps a plane a plane at the border.
            let down = reach.min(y).min(size.y as usize - 1 - y) * width;
            for (x, target) in row.iter_mut().enumerate() {
                let (i, across) = (y * width + x, reach.min(x).min(width - 1 - x));
                let line = |i: usize| values[i - across] + 2.0 * values[i] + values[i + across];
                let mean = (line(i - down) + 2.0 * line(i) + line(i + down)) / 16.0;
                *target = mean.clamp(rounded[i] - 0.5, rounded[i] + 0.5);
            }
        };
        blurred.par_chunks_mut(width).enumerate().for_each(blur_row);
        std::mem::swap(values, &mut blurred);
    }
}
