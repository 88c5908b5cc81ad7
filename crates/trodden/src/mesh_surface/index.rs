//! Finds the triangles of a mesh at or near a point.

use glam::Vec3;

use super::obb_tree::ObbTree;
use super::tree::{Tree, enclose};
use super::triangle::{Triangle, longest_edge};

/// A sliver is this many times as long as it is wide.
const SLIVER_ASPECT: f32 = 32.0;
/// Fewer slivers than this cost a search less than a second tree does.
const LEAST_SLIVERS: usize = 256;

pub(super) struct TriangleIndex {
    tree: Tree,
    /// For a mesh with many slivers: picks the few ranks in `tree` that a search need visit. Ties
    /// are still broken by the order of `tree`.
    shortlist: Option<Shortlist>,
}

struct Shortlist {
    ranks: ObbTree,
    /// By rank.
    triangles: Vec<usize>,
}

impl TriangleIndex {
    pub fn new(
        triangles: impl Iterator<Item = usize>,
        corners: impl Fn(usize) -> Triangle,
    ) -> Self {
        let tree = Tree::new(triangles.map(|triangle| (enclose(corners(triangle)), triangle)));
        let slivers = tree.items().filter(|&item| is_sliver(corners(item)));
        let shortlist = (slivers.count() >= LEAST_SLIVERS).then(|| Shortlist {
            ranks: ObbTree::new(&mut tree.items().map(&corners).zip(0..).collect::<Vec<_>>()),
            triangles: tree.items().collect(),
        });
        Self { tree, shortlist }
    }

    /// Visits at least the triangles that a point lies on, in a fixed order.
    pub fn at(&self, point: Vec3, mut visit: impl FnMut(usize)) {
        let ranks = (self.shortlist.as_ref()).map(|list| list.within(point, 0.0));
        let visit = |triangle| {
            visit(triangle);
            0.0
        };
        self.tree.search([point; 2], 0.0, ranks.as_deref(), visit);
    }

    /// The triangle with the least `distance` from a point. Of equals, the first in a fixed order.
    pub fn nearest(&self, to: Vec3, distance: impl Fn(usize) -> f32) -> Option<usize> {
        let ranks = self.shortlist.as_ref().map(|list| {
            let mut least = f32::MAX;
            list.ranks.search(to, &mut least, &mut |rank, least| {
                *least = least.min(distance(list.triangles[rank]));
            });
            list.within(to, least)
        });
        let (mut least, mut nearest) = (f32::MAX, None);
        (self.tree).search([to; 2], least, ranks.as_deref(), |triangle| {
            let distance = distance(triangle);
            if distance < least {
                (least, nearest) = (distance, Some(triangle));
            }
            least
        });
        nearest
    }
}

impl Shortlist {
    /// At least the ranks within `reach` of a point, in rising order.
    fn within(&self, point: Vec3, mut reach: f32) -> Vec<usize> {
        let mut ranks = Vec::with_capacity(32);
        (self.ranks).search(point, &mut reach, &mut |rank, _| ranks.push(rank));
        ranks.sort_unstable();
        ranks
    }
}

fn is_sliver(triangle @ [a, b, c]: Triangle) -> bool {
    longest_edge(triangle).length_squared() > SLIVER_ASPECT * (b - a).cross(c - a).length()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::f32::consts::TAU;

    use super::*;
    use crate::mesh_surface::triangle::nearest_in_triangle;

    const COUNT: usize = 4000;

    /// The index of a fan whose triangles are shuffled, and the same without its shortlist.
    fn fan(height: f32) -> (impl Fn(usize) -> Triangle, [TriangleIndex; 2]) {
        let rim = |i: usize| {
            let (sin, cos) = ((i % COUNT) as f32 / COUNT as f32 * TAU).sin_cos();
            Vec3::new(cos, 0.0, sin) * 10.0
        };
        let corners = move |i: usize| [Vec3::Y * height, rim(i * 777 + 1), rim(i * 777)];
        let [quick, mut plain] = [(); 2].map(|()| TriangleIndex::new(0..COUNT, corners));
        plain.shortlist = None;
        (corners, [quick, plain])
    }

    #[test]
    fn a_point_on_a_fan_meets_few_triangles_in_the_trees_order() {
        let (corners, indices) = fan(0.0);
        for triangle in (0..COUNT).step_by(37) {
            // On the edge between two triangles.
            let point = corners(triangle)[1] * 0.4;
            let [few, mut all] = indices.each_ref().map(|index| {
                let mut met = Vec::new();
                index.at(point, |triangle| met.push(triangle));
                met
            });
            assert!(few.contains(&triangle) && few.len() < 64, "{few:?}");
            all.retain(|triangle| few.contains(triangle));
            assert_eq!(few, all);
        }
    }

    #[test]
    fn the_nearest_triangle_of_a_cone_is_found_in_few_steps_with_ties_unchanged() {
        for height in [0.0, 3.0, 40.0] {
            let (corners, indices) = fan(height);
            for triangle in (0..COUNT).step_by(37) {
                let [apex, rim, _] = corners(triangle);
                let to = apex.lerp(rim, 0.6) + Vec3::Y * 0.1 * (triangle % 3) as f32;
                let [quick, plain] = indices.each_ref().map(|index| {
                    let steps = Cell::new(0);
                    let nearest = index.nearest(to, |triangle| {
                        steps.set(steps.get() + 1);
                        let [a, b, c] = corners(triangle);
                        let weights = nearest_in_triangle([a, b, c], to);
                        to.distance(a * weights.x + b * weights.y + c * weights.z)
                    });
                    (nearest, steps.get())
                });
                assert_eq!(quick.0, plain.0);
                assert!(quick.1 < 160, "{} steps at a height of {height}", quick.1);
            }
        }
    }
}
