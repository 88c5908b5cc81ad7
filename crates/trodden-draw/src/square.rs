use glam::IVec2;

/// A node of a quadtree, of patches or of tiles. Its side doubles with each level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Square {
    pub level: u32,
    pub index: IVec2,
}

impl Square {
    /// At level 0.
    pub fn of(index: IVec2) -> Self {
        Self { level: 0, index }
    }

    /// The 2 x 2 whose first has an index.
    #[inline]
    pub fn four(level: u32, first: IVec2) -> [Self; 4] {
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| Self {
            level,
            index: first + step,
        })
    }

    #[inline]
    pub fn children(self) -> [Self; 4] {
        Self::four(self.level - 1, self.index * 2)
    }

    /// The one that holds it, some levels up.
    pub fn above(self, levels: u32) -> Self {
        Self {
            level: self.level + levels,
            index: self.index >> levels,
        }
    }
}
