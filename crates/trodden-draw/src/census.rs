//! Which tiles exist, as a quadtree: so that finding those near a camera costs the same however
//! many lie far away.

use glam::IVec2;
use rustc_hash::FxHashSet;

/// Above this level, every tile lies in one of the four nodes around the origin.
const TOP: u32 = 27;

/// A square of 2 ^ `level` tiles a side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub level: u32,
    pub index: IVec2,
}

impl Node {
    pub fn above(tile: IVec2, level: u32) -> Self {
        Self {
            level,
            index: tile >> level,
        }
    }

    /// The square of four nodes whose first has an index.
    pub fn four(level: u32, first: IVec2) -> [Self; 4] {
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| Self {
            level,
            index: first + step,
        })
    }

    fn children(self) -> [Self; 4] {
        Self::four(self.level - 1, self.index * 2)
    }
}

#[derive(Default)]
pub(crate) struct Census(FxHashSet<Node>);

impl Census {
    /// Returns whether the tile is new.
    pub fn insert(&mut self, tile: IVec2) -> bool {
        let added = (0..=TOP).take_while(|&level| self.0.insert(Node::above(tile, level)));
        added.count() > 0
    }

    pub fn remove(&mut self, tile: IVec2) {
        for node in (0..=TOP).map(|level| Node::above(tile, level)) {
            if node.level > 0 && node.children().iter().any(|child| self.0.contains(child)) {
                return;
            }
            self.0.remove(&node);
        }
    }

    /// Visits the nodes that hold tiles from the top down, and a node's children if `visit` says so.
    pub fn walk(&self, visit: impl FnMut(Node) -> bool) {
        self.walk_from(Node::four(TOP, IVec2::NEG_ONE).to_vec(), visit);
    }

    pub fn walk_from(&self, mut open: Vec<Node>, mut visit: impl FnMut(Node) -> bool) {
        while let Some(node) = open.pop() {
            if self.0.contains(&node) && visit(node) && node.level > 0 {
                open.extend(node.children());
            }
        }
    }

    /// Whether there are tiles from `low` to `high`, or near: within a third of that extent.
    pub fn any_near(&self, low: IVec2, high: IVec2) -> bool {
        let level = ((high - low).max_element() / 3).max(1).ilog2().min(TOP);
        let (low, high) = (low >> level, high >> level);
        let node = |x, y| Node {
            level,
            index: IVec2::new(x, y),
        };
        (low.y..=high.y).any(|y| (low.x..=high.x).any(|x| self.0.contains(&node(x, y))))
    }
}
