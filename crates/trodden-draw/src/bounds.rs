//! A terrain's heights over any rectangle: their range, for culling, and how much they bend.

use glam::{DVec2, UVec2};
use trodden::Heightfield;

use crate::texels::tabulate;

/// Samples along the side of the smallest block.
const BLOCK: u32 = 8;

#[derive(Clone, Copy)]
struct Block {
    low: f32,
    high: f32,
    /// The most metres by which a sample lies off the line between two others, that are up to a
    /// quarter of the block apart.
    bend: f32,
}

fn union(blocks: impl Iterator<Item = Block>) -> Block {
    let empty = Block {
        low: f32::MAX,
        high: f32::MIN,
        bend: 0.0,
    };
    blocks.fold(empty, |a, b| Block {
        low: a.low.min(b.low),
        high: a.high.max(b.high),
        bend: a.bend.max(b.bend),
    })
}

/// The columns and rows from `low` to `high`, both included.
fn within(low: UVec2, high: UVec2) -> impl Iterator<Item = UVec2> {
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| UVec2::new(x, y)))
}

/// A pyramid of blocks that double in size from level to level.
pub(crate) struct HeightBounds {
    field: Heightfield,
    levels: Vec<(UVec2, Vec<Block>)>,
}

impl HeightBounds {
    pub fn new(field: &Heightfield) -> Self {
        let mut bounds = Self {
            field: field.clone(),
            levels: Vec::new(),
        };
        for level in 0.. {
            let size = bounds.last() / (BLOCK << level) + 1;
            let blocks = tabulate(size, |at| bounds.block(level, at));
            bounds.levels.push((size, blocks));
            if size == UVec2::ONE {
                break;
            }
        }
        bounds
    }

    /// Takes a heightfield that differs between two samples.
    pub fn update(&mut self, field: &Heightfield, [low, high]: [UVec2; 2]) {
        self.field = field.clone();
        for level in 0..self.levels.len() {
            let (stride, size) = (UVec2::splat(1 << level), self.levels[level].0);
            let [low, high] = [low.saturating_sub(stride), (high + stride).min(self.last())];
            for at in within(low / BLOCK / stride, high / BLOCK / stride) {
                self.levels[level].1[(at.y * size.x + at.x) as usize] = self.block(level, at);
            }
        }
    }

    fn last(&self) -> UVec2 {
        self.field.heights().size() - 1
    }

    fn height(&self, at: UVec2) -> f32 {
        self.field.heights().get(at.x, at.y)
    }

    /// From the level below.
    fn block(&self, level: usize, at: UVec2) -> Block {
        let (first, last) = (
            at * BLOCK,
            (at * BLOCK + BLOCK - 1).min(self.last() >> level as u32),
        );
        let inner = match level.checked_sub(1) {
            None => self.samples(first, last),
            Some(below) => self.blocks(below, at * 2, (at * 2 + 1).min(self.levels[below].0 - 1)),
        };
        let stride = 1 << level;
        let bend = |at: UVec2| {
            // Along the edges of the triangles.
            let steps = [UVec2::X, UVec2::Y, UVec2::ONE].map(|step| step * stride);
            let inside =
                |&step: &UVec2| at.cmpge(step).all() && (at + step).cmple(self.last()).all();
            let between = |step| (self.height(at - step) + self.height(at + step)) / 2.0;
            let middle = self.height(at);
            (steps.into_iter().filter(inside)).fold(0.0, |most: f32, step| {
                most.max((between(step) - middle).abs())
            })
        };
        let bends = within(first, last).map(|at| bend(at * stride));
        Block {
            bend: bends.fold(inner.bend, f32::max),
            ..inner
        }
    }

    fn samples(&self, low: UVec2, high: UVec2) -> Block {
        let heights = within(low, high).map(|at| self.height(at));
        union(heights.map(|height| Block {
            low: height,
            high: height,
            bend: 0.0,
        }))
    }

    fn blocks(&self, level: usize, low: UVec2, high: UVec2) -> Block {
        let (size, blocks) = &self.levels[level];
        union(within(low, high).map(|at| blocks[(at.y * size.x + at.x) as usize]))
    }

    /// The first and last sample around two corners.
    fn samples_around(&self, min: DVec2, max: DVec2) -> [UVec2; 2] {
        let samples = |at: DVec2| (at + self.field.size() / 2.0) / self.field.spacing();
        [samples(min).floor(), samples(max).ceil()].map(|at| at.as_uvec2().min(self.last()))
    }

    /// Heights that enclose the hard ground between two corners.
    pub fn over(&self, min: DVec2, max: DVec2) -> [f32; 2] {
        let [low, high] = self.samples_around(min, max);
        let found = match ((high - low).max_element() / BLOCK).checked_ilog2() {
            None => self.samples(low, high),
            Some(doublings) => {
                let level = doublings.saturating_sub(2);
                self.blocks(
                    level as usize,
                    (low / BLOCK) >> level,
                    (high / BLOCK) >> level,
                )
            }
        };
        [found.low, found.high]
    }

    /// About the most metres by which vertices that are `spacing` apart miss the heights between
    /// two corners.
    pub fn error(&self, min: DVec2, max: DVec2, spacing: f64) -> f64 {
        let [low, high] = self.samples_around(min, max);
        let strides = spacing / self.field.spacing().min_element() / 2.0;
        let level = (strides as u32)
            .max(1)
            .ilog2()
            .min(self.levels.len() as u32 - 1);
        let found = self.blocks(
            level as usize,
            (low / BLOCK) >> level,
            (high / BLOCK) >> level,
        );
        // In proportion, as across a ridge.
        f64::from(found.bend) * strides / f64::from(1 << level)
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

    /// A chord of length `c` misses the parabola `y = x * x` by `c * c / 4`.
    #[test]
    fn the_error_is_that_of_a_chord_and_follows_an_edit() {
        let field = |height: fn(f32) -> f32| {
            let heights = (0..65 * 65).map(|i| height((i % 65) as f32)).collect();
            Heightfield::new(Grid::new(65, 65, heights).unwrap(), DVec2::splat(64.0)).unwrap()
        };
        let errors = |bounds: &HeightBounds| {
            [2.0, 4.0, 8.0].map(|spacing| bounds.error(DVec2::ZERO, DVec2::ONE, spacing))
        };
        let mut bounds = HeightBounds::new(&field(|x| 3.0 * x));
        assert_eq!(errors(&bounds), [0.0; 3]);
        bounds.update(&field(|x| x * x), [UVec2::ZERO, UVec2::splat(64)]);
        assert_eq!(errors(&bounds), [1.0, 4.0, 16.0]);
    }
}
