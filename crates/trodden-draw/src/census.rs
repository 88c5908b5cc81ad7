//! Which tiles exist, as a quadtree: so that finding those near a camera costs the same however
//! many lie far away.

use glam::IVec2;
use rustc_hash::FxHashSet;

use crate::square::Square;

/// Above this level, every tile lies in one of the four nodes around the origin.
const TOP: u32 = 27;

fn roots() -> Vec<Square> {
    Square::four(TOP, IVec2::NEG_ONE).to_vec()
}

#[derive(Default)]
pub(crate) struct Census(FxHashSet<Square>);

impl Census {
    pub fn contains(&self, tile: IVec2) -> bool {
        self.0.contains(&Square::of(tile))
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
        self.walk_from(roots(), visit);
    }

    pub fn tiles(&self) -> Vec<IVec2> {
        self.tiles_in(roots())
    }

    /// A tile comes once for each of the nodes that it lies in.
    pub fn tiles_in(&self, nodes: Vec<Square>) -> Vec<IVec2> {
        let mut tiles = Vec::new();
        self.walk_from(nodes, |node| {
            tiles.extend((node.level == 0).then_some(node.index));
            true
        });
        tiles
    }

    fn walk_from(&self, mut open: Vec<Square>, mut visit: impl FnMut(Square) -> bool) {
        while let Some(node) = open.pop() {
            if self.0.contains(&node) && visit(node) && node.level > 0 {
                open.extend(node.children());
            }
        }
    }

    /// Whether there are tiles from `low` to `high`.
    pub fn any_between(&self, low: IVec2, high: IVec2) -> bool {
        let level = ((high - low).max_element() as u32 + 1)
            .next_power_of_two()
            .ilog2()
            .min(TOP);
        let four = Square::four(level, low >> level);
        four.into_iter().any(|node| self.any_in(node, low, high))
    }

    fn any_in(&self, node: Square, low: IVec2, high: IVec2) -> bool {
        let (first, last) = (
            node.index << node.level,
            ((node.index + 1) << node.level) - 1,
        );
        let is_inside = first.cmpge(low).all() && last.cmple(high).all();
        first.cmple(high).all()
            && last.cmpge(low).all()
            && self.0.contains(&node)
            && (is_inside
                || node
                    .children()
                    .into_iter()
                    .any(|child| self.any_in(child, low, high)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

        #[test]
        fn it_finds_exactly_the_tiles_in_a_rectangle(
            tiles in prop::collection::hash_set([-20..20, -20..20], 0..12),
            low in [-25..25, -25..25],
            size in [0..30, 0..30],
        ) {
            let (mut census, tiles) = (Census::default(), Vec::from_iter(tiles.into_iter().map(IVec2::from)));
            tiles.iter().for_each(|&tile| _ = census.insert(tile));
            let (gone, kept) = tiles.split_at(tiles.len() / 3);
            gone.iter().for_each(|&tile| _ = census.remove(tile));
            let (low, high) = (IVec2::from(low), IVec2::from(low) + IVec2::from(size));
            prop_assert_eq!(census.any_between(low, high), kept.iter().any(|&tile| tile.clamp(low, high) == tile));
        }
    }
}
