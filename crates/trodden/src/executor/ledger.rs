//! The account of the volume that ticks move.

use std::ops::{AddAssign, Sub};

use bytemuck::{Pod, Zeroable, cast};

/// Volumes, in cells times units of offset. They wrap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Ledger {
    /// Displaced by contacts, or toppled.
    pub dug: u64,
    /// Laid down on cells, whether it was displaced or poured.
    pub raised: u64,
    /// Removed by soft brushes.
    pub brushed: u64,
    /// Poured on.
    pub added: u64,
    /// Scooped out or melted.
    pub taken: u64,
}

impl Ledger {
    fn zip(self, other: Self, join: fn(u64, u64) -> u64) -> Self {
        let [own, other]: [[u64; 5]; 2] = cast([self, other]);
        cast::<[u64; 5], _>(std::array::from_fn(|i| join(own[i], other[i])))
    }

    /// Books a change of a cell, or of several, that may be negative.
    pub(super) fn raise(&mut self, by: i64) {
        self.raised = self.raised.wrapping_add_signed(by);
    }
}

impl AddAssign for Ledger {
    fn add_assign(&mut self, other: Self) {
        *self = self.zip(other, u64::wrapping_add);
    }
}

impl Sub for Ledger {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, u64::wrapping_sub)
    }
}
