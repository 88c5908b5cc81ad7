//! The range of a terrain's heights over any rectangle, for culling.

use glam::{DVec2, UVec2};
use trodden::Heightfield;

use crate::texels::tabulate;

/// Samples along the side of the smallest block.
const BLOCK: u32 = 8;

type Range = [f32; 2];

fn union(ranges: impl Iterator<Item = Range>) -> Range {
    ranges.fold([f32::MAX, f32::MIN], |a, b| {
        [a[0].min(b[0]), a[1].max(b[1])]
    })
}

/// The columns and rows from `low` to `high`, both included.
fn within(low: UVec2, high: UVec2) -> impl Iterator<Item = UVec2> {
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| UVec2::new(x, y)))
}

/// The lowest and highest samples in blocks that double in size from level to level.
pub(crate) struct HeightBounds {
    field: Heightfield,
    levels: Vec<(UVec2, Vec<Range>)>,
}

impl HeightBounds {
    pub fn new(field: &Heightfield) -> Self {
        let mut bounds = Self {
            field: field.clone(),
            levels: Vec::new(),
        };
        let mut size = field.heights().size();
        while size != UVec2::ONE {
            let below = bounds.levels.len();
            let step = if below == 0 { BLOCK } else { 2 };
            let last = size - 1;
            size = last / step + 1;
            let block =
                |at: UVec2| bounds.range(below, at * step, (at * step + step - 1).min(last));
            let ranges = tabulate(size, block);
            bounds.levels.push((size, ranges));
        }
        bounds
    }

    /// Takes a heightfield that differs between two samples.
    pub fn update(&mut self, field: &Heightfield, [mut low, mut high]: [UVec2; 2]) {
        self.field = field.clone();
        let mut last = field.heights().size() - 1;
        for level in 0..self.levels.len() {
            let (step, size) = (if level == 0 { BLOCK } else { 2 }, self.levels[level].0);
            (low, high) = (low / step, high / step);
            for at in within(low, high) {
                self.levels[level].1[(at.y * size.x + at.x) as usize] =
                    self.range(level, at * step, (at * step + step - 1).min(last));
            }
            last = size - 1;
        }
    }

    /// Over some entries of a level. Level 0 is the samples themselves.
    fn range(&self, level: usize, low: UVec2, high: UVec2) -> Range {
        let entries = within(low, high);
        match level.checked_sub(1).map(|index| &self.levels[index]) {
            None => union(entries.map(|at| [self.field.heights().get(at.x, at.y); 2])),
            Some((size, ranges)) => {
                union(entries.map(|at| ranges[(at.y * size.x + at.x) as usize]))
            }
        }
    }

    /// Heights that enclose the hard ground between two corners.
    pub fn over(&self, min: DVec2, max: DVec2) -> Range {
        let last = self.field.heights().size() - 1;
        let samples = |at: DVec2| (at + self.field.size() / 2.0) / self.field.spacing();
        let mut low = samples(min).floor().as_uvec2().min(last);
        let mut high = samples(max).ceil().as_uvec2().min(last);
        let mut level = 0;
        while (high - low).max_element() > BLOCK {
            let step = if level == 0 { BLOCK } else { 2 };
            (low, high, level) = (low / step, high / step, level + 1);
        }
        self.range(level, low, high)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use trodden::Grid;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn bounds_enclose_the_ground(
            (width, height) in (1..150u32, 1..150u32),
            corner in [-60.0..60.0, -60.0..60.0],
            side in 0.0..80.0,
        ) {
            let noise = (0..width * height).map(|i| (i.wrapping_mul(2_654_435_761) >> 16) as f32);
            let heights = Grid::new(width, height, noise.collect()).unwrap();
            let field = Heightfield::new(heights, DVec2::splat(100.0)).unwrap();
            let min = DVec2::from(corner);
            let [low, high] = HeightBounds::new(&field).over(min, min + side);
            for at in within(UVec2::ZERO, UVec2::splat(20)) {
                let height = field.height(min + at.as_dvec2() * side / 20.0) as f32;
                prop_assert!((low..=high).contains(&height));
            }
        }
    }
}
