//! The squares of ground that records are kept by.

use glam::{DVec2, I16Vec2, IVec2};

use crate::cell::points_between;
use crate::field::sector::sector_at;

/// A square of the field. Contacts up to 4 m across lie in small ones, and the rest in large ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Region {
    /// Twice its column, plus 1 if it is large; and its row.
    pub(super) key: IVec2,
}

impl Region {
    /// Metres along the side of a small and of a large one.
    const SIDES: [f64; 2] = [4.0, 64.0];
    /// The units along a side that its records are in.
    pub(super) const UNITS: i16 = 4096;
    /// No key is greater.
    pub(super) const FARTHEST: i32 = (1 << 23) - 1;
    /// Shares of a side by which a record's way, and its outline, may reach out of its region.
    pub(super) const OVERHANG: f64 = 1.0 / 128.0;
    pub(super) const REACH: f64 = 0.6;

    fn new(index: IVec2, level: usize) -> Self {
        Self {
            key: IVec2::new(2 * index.x + level as i32, index.y),
        }
    }

    #[inline(always)]
    fn index(at: DVec2, level: usize) -> IVec2 {
        let farthest = DVec2::splat((Self::FARTHEST / 2).into());
        // Unlike `clamp`, these leave no NaN.
        let index = (at / Self::SIDES[level]).max(-farthest).min(farthest);
        index.floor().as_ivec2()
    }

    /// The region for a contact at a point, that is so many metres from corner to corner.
    #[inline(always)]
    pub(super) fn of(at: DVec2, across: f32) -> Self {
        let level = usize::from(f64::from(across) > Self::SIDES[0]);
        Self::new(Self::index(at, level), level)
    }

    /// Those within a `margin` of a rectangle, as a share of their side, and how many they are.
    pub(super) fn around(
        [low, high]: [DVec2; 2],
        margin: f64,
    ) -> (impl Iterator<Item = Self>, u64) {
        let spans = [0, 1].map(|level| {
            let margin = margin * Self::SIDES[level];
            let [first, last] = [low - margin, high + margin].map(|at| Self::index(at, level));
            (first, last, level)
        });
        let counts =
            spans.map(|(first, last, _)| (last - first + 1).as_u64vec2().element_product());
        let regions = spans.into_iter().flat_map(|(first, last, level)| {
            points_between(first, last).map(move |index| Self::new(index, level))
        });
        (regions, counts[0] + counts[1])
    }

    /// In metres.
    pub(super) fn side(self) -> f64 {
        Self::SIDES[self.key.x as usize & 1]
    }

    /// Metres in one of its units.
    pub(super) fn unit(self) -> f32 {
        self.side() as f32 / f32::from(Self::UNITS)
    }

    pub(super) fn corner(self) -> DVec2 {
        IVec2::new(self.key.x >> 1, self.key.y).as_dvec2() * self.side()
    }

    /// The sector that its middle lies in, which it is sent and saved with.
    pub(in crate::field) fn sector(self, cell_size: f64) -> IVec2 {
        sector_at(self.corner() + self.side() / 2.0, cell_size)
    }

    /// Its least and greatest corner, with a margin as a share of its side.
    pub(super) fn bounds(self, margin: f64) -> [DVec2; 2] {
        [-margin, 1.0 + margin].map(|share| self.corner() + share * self.side())
    }

    /// A point of the field in its units.
    #[inline(always)]
    pub(super) fn local(self, at: DVec2) -> DVec2 {
        (at - self.corner()) / f64::from(self.unit())
    }

    /// Which of its 8 x 8 plots a point in its units lies in.
    #[inline(always)]
    pub(super) fn plot(local: I16Vec2) -> usize {
        let plot = local.clamp(I16Vec2::ZERO, I16Vec2::splat(Self::UNITS - 1)) / (Self::UNITS / 8);
        (8 * plot.y + plot.x) as usize
    }
}
