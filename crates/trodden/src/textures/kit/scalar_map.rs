use std::f32::consts::SQRT_2;
use std::ops::Index;

use glam::{FloatExt, Vec2};
use rayon::prelude::*;

use super::{Random, SIDE, index, per_texel, split};

/// One number a texel.
pub struct ScalarMap(Vec<f32>);

impl ScalarMap {
    /// From a function of the texel's index and `uv`.
    pub fn new(value: impl Fn(usize, Vec2) -> f32 + Sync) -> Self {
        Self(per_texel(value))
    }

    /// Fractal noise of mean 0 and deviation 1.
    ///
    /// The first octave has `cells` columns and rows, powers of two from 4 up. Each further one has twice
    /// as many, and `gain` times the amplitude. Octaves are added while the lattice is refined, so
    /// their number hardly affects the cost.
    pub fn noise(random: &mut Random, cells: [usize; 2], octaves: usize, gain: f32) -> Self {
        let [columns, rows] = cells;
        let values = vec![0.0; columns * rows];
        let mut lattice = SplineGrid { columns, values };
        let mut amplitude = 1.0;
        for octave in 0..octaves {
            for value in &mut lattice.values {
                *value += amplitude * random.signed();
            }
            if octave == 0 {
                lattice.remove_blotches();
            }
            amplitude *= gain;
            lattice = lattice.refined();
        }
        lattice.into_field().standardized()
    }

    /// Shifted and scaled to mean 0 and deviation 1.
    pub fn standardized(mut self) -> Self {
        // A stride coprime to the side visits every column and row.
        let samples = || self.0.iter().step_by(37).map(|&value| f64::from(value));
        let count = samples().len() as f64;
        let mean = samples().sum::<f64>() / count;
        let variance = samples().map(|x| (x - mean) * (x - mean)).sum::<f64>() / count;
        let (mean, scale) = (mean as f32, 1.0 / variance.sqrt() as f32);
        self.0.iter_mut().for_each(|x| *x = (*x - mean) * scale);
        self
    }

    /// Blurred over a radius of about `texels`, a power of two from 2 up.
    pub fn blurred(&self, texels: usize) -> Self {
        let mut lattice = SplineGrid::halving(&self.0, SIDE);
        while lattice.columns > SIDE / texels {
            lattice = SplineGrid::halving(&lattice.values, lattice.columns);
        }
        lattice.into_field()
    }

    /// Cut down until no texel stands above a neighbour by more than its `steepest` rise, for cuts
    /// up to 32 texels wide.
    pub fn eroded(mut self, steepest: &Self) -> Self {
        // A chamfer distance transform. Each sweep overlaps its start, to carry over the border.
        const SWEEP: i32 = SIDE as i32 + 32;
        for step in [1, -1] {
            for y in (0..SWEEP).map(|y| y * step) {
                let mut before = f32::MAX;
                for x in (0..SWEEP).map(|x| x * step) {
                    let i = index(x, y);
                    let [left, above, right] = [-1, 0, 1].map(|dx| self[index(x + dx, y - step)]);
                    let diagonal = left.min(right) + SQRT_2 * steepest[i];
                    before = (self[i].min(diagonal)).min(before.min(above) + steepest[i]);
                    self.0[i] = before;
                }
            }
        }
        self
    }

    /// The value between texels.
    pub fn at(&self, uv: Vec2) -> f32 {
        let ((x, right), (y, down)) = (split(uv.x * SIDE as f32), split(uv.y * SIDE as f32));
        let row = |y| self[index(x, y)].lerp(self[index(x + 1, y)], right);
        row(y).lerp(row(y + 1), down)
    }

    /// Two unrelated values for the price of one field: this texel's and a far one's.
    pub fn pair(&self, i: usize) -> Vec2 {
        Vec2::new(self[i], self[(i + SIDE * SIDE / 3) % (SIDE * SIDE)])
    }

    /// The rise per texel.
    pub fn gradient(&self, i: usize) -> Vec2 {
        let (x, y) = ((i % SIDE) as i32, (i / SIDE) as i32);
        0.5 * Vec2::new(
            self[index(x + 1, y)] - self[index(x - 1, y)],
            self[index(x, y + 1)] - self[index(x, y - 1)],
        )
    }
}

impl Index<usize> for ScalarMap {
    type Output = f32;

    fn index(&self, i: usize) -> &f32 {
        &self.0[i]
    }
}

/// The control points of a periodic cubic B-spline.
struct SplineGrid {
    columns: usize,
    values: Vec<f32>,
}

impl SplineGrid {
    /// Half the columns and rows of a square of values, under a tent filter.
    fn halving(fine: &[f32], side: usize) -> Self {
        let (columns, last) = (side / 2, side - 1);
        let mut values = vec![0.0; columns * columns];
        (values.par_chunks_mut(columns).enumerate()).for_each(|(y, out)| {
            let [a, b, c] = [last, 0, 1].map(|dy| &fine[((2 * y + dy) & last) * side..][..side]);
            let row: Vec<f32> = (0..side).map(|x| a[x] + 2.0 * b[x] + c[x]).collect();
            for (x, out) in out.iter_mut().enumerate() {
                *out = (row[(2 * x + last) & last] + 2.0 * row[2 * x] + row[2 * x + 1]) / 16.0;
            }
        });
        Self { columns, values }
    }

    /// Makes every block of 4 x 4 points average 0. Blotches larger than that would show the tile.
    fn remove_blotches(&mut self) {
        for band in self.values.chunks_exact_mut(4 * self.columns) {
            for left in (0..self.columns).step_by(4) {
                let block: [usize; 16] =
                    std::array::from_fn(|n| n / 4 * self.columns + left + n % 4);
                let mean = block.iter().map(|&i| band[i]).sum::<f32>() / 16.0;
                block.iter().for_each(|&i| band[i] -= mean);
            }
        }
    }

    /// The same spline with twice the columns and rows, up to [`SIDE`] of each.
    fn refined(self) -> Self {
        let (width, height) = (self.columns, self.values.len() / self.columns);
        let (columns, rows) = (SIDE.min(2 * width), SIDE.min(2 * height));
        let weights = |i: usize, doubled: bool| match (doubled, i % 2) {
            (false, _) => (i, [0.0, 1.0, 0.0]),
            (true, 0) => (i / 2, [0.125, 0.75, 0.125]),
            (true, _) => (i / 2, [0.0, 0.5, 0.5]),
        };
        let mut values = vec![0.0; columns * rows];
        let lines = values.par_chunks_mut(columns).with_min_len(64);
        lines.enumerate().for_each(|(y, out)| {
            let (y, [u, v, w]) = weights(y, rows > height);
            let [a, b, c] =
                [height - 1, 0, 1].map(|dy| &self.values[(y + dy) % height * width..][..width]);
            let mut row = Vec::with_capacity(width + 2);
            row.push(0.0);
            row.extend((a.iter().zip(b).zip(c)).map(|((a, b), c)| u * a + v * b + w * c));
            row.push(row[1]);
            row[0] = row[width];
            if columns == width {
                return out.copy_from_slice(&row[1..=width]);
            }
            for (pair, near) in out.chunks_exact_mut(2).zip(row.windows(3)) {
                pair[0] = 0.125 * (near[0] + near[2]) + 0.75 * near[1];
                pair[1] = 0.5 * (near[1] + near[2]);
            }
        });
        Self { columns, values }
    }

    fn into_field(mut self) -> ScalarMap {
        while self.values.len() < SIDE * SIDE {
            self = self.refined();
        }
        ScalarMap(self.values)
    }
}
