use std::f32::consts::TAU;

use glam::Vec2;

use super::direction;

/// A seeded stream of numbers (SplitMix64).
pub struct Random(u64);

impl Random {
    const STEP: u64 = 0x9e37_79b9_7f4a_7c15;

    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(Self::STEP);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    /// From 0 to 1.
    pub fn unit(&mut self) -> f32 {
        (self.bits() >> 40) as i32 as f32 / (1 << 24) as f32
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    /// From -1 to 1.
    pub fn signed(&mut self) -> f32 {
        self.between(-1.0, 1.0)
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.unit() < probability
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[(self.bits() % choices.len() as u64) as usize]
    }

    /// A point of the tile.
    pub fn point(&mut self) -> Vec2 {
        Vec2::new(self.unit(), self.unit())
    }

    /// A vector with both parts from -1 to 1.
    pub fn offset(&mut self) -> Vec2 {
        self.point() * 2.0 - 1.0
    }

    pub fn direction(&mut self) -> Vec2 {
        direction(TAU * self.unit())
    }

    /// A size as in broken rock: the number of fragments above a size falls with its square.
    pub fn size(&mut self, smallest: f32, largest: f32) -> f32 {
        let inverse_square = |size: f32| 1.0 / (size * size);
        1.0 / (self.between(inverse_square(largest), inverse_square(smallest))).sqrt()
    }
}
