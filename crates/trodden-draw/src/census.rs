//! Which tiles exist, as a quadtree: so that finding those near a camera costs the same however
//! many lie far away.

use glam::IVec2;
use rustc_hash::FxHashSet;

use crate::square::Square;

/// Above this level, every tile lies in one of the four nodes around the origin.
const TOP: u32 = 27;

#[derive(Default)]
pub(crate) struct Census(FxHashSet<Square>);

impl Census {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns whether the tile is new.
    pub fn insert(&mut self, tile: IVec2) -> bool {
        let added = (0..=TOP).take_while(|&level| self.0.insert(Square::of(tile).above(level)));
        added.count() > 0
    }

    /// Returns the nodes that held nothing else.
    pub fn remove(&mut self, tile: IVec2) -> Vec<Square> {
        let mut emptied = Vec::new();
        for node in (0..=TOP).map(|level| Square::of(tile).above(level)) {
            if node.level > 0 && node.children().iter().any(|child| self.0.contains(child)) {
                break;
            }
            emptied.extend(self.0.take(&node));
        }
        emptied
    }

    /// Visits the nodes that hold tiles from the top down, and a node's children if `visit` says so.
    pub fn walk(&self, visit: impl FnMut(Square) -> bool) {
        self.walk_from(Square::four(TOP, IVec2::NEG_ONE).to_vec(), visit);
    }

    pub fn walk_from(&self, mut open: Vec<Square>, mut visit: impl FnMut(Square) -> bool) {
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
        let node = |x, y| Square {
            level,
            index: IVec2::new(x, y),
        };
        (low.y..=high.y).any(|y| (low.x..=high.x).any(|x| self.0.contains(&node(x, y))))
    }
}
