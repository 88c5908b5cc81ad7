//! Finds the triangles of a mesh at or near a point.

use glam::Vec3;

use super::obb_tree::{ObbTree, ROUNDING};
use super::tree::{Tree, enclose};
use super::triangle::{Triangle, longest_edge};

/// A sliver is this many times as long as it is wide.
const SLIVER_ASPECT: f32 = 32.0;
/// Fewer slivers than this cost a search less than a second tree does.
const LEAST_SLIVERS: usize = 256;
/// How far outside a triangle a point may still lie on it, as a share of its longest edge. It
/// covers barycentric coordinates down to -1e-5.
const TOLERANCE: f32 = 3.0e-5;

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
    /// In metres: the longest edge, and the most that rounding moves a point of the mesh.
    longest: f32,
    rounding: f32,
}

impl TriangleIndex {
    pub fn new(
        triangles: impl Iterator<Item = usize>,
        corners: impl Fn(usize) -> Triangle,
    ) -> Self {
        let tree = Tree::new(triangles.map(|triangle| (enclose(corners(triangle)), triangle)));
        let slivers = tree.items().filter(|&item| is_sliver(corners(item)));
        let shortlist = (slivers.count() >= LEAST_SLIVERS).then(|| Shortlist::new(&tree, &corners));
        Self { tree, shortlist }
    }

    /// Visits at least the triangles that a point lies on, in a fixed order.
    pub fn at(&self, point: Vec3, mut visit: impl FnMut(usize)) {
        let ranks = (self.shortlist.as_ref()).map(|list| list.at(point));
        let visit = |triangle| {
            visit(triangle);
            0.0
        };
        self.tree.search([point; 2], 0.0, ranks.as_deref(), visit);
    }

    /// The triangle with the least `distance` from a point. Of equals, the first in a fixed order.
    pub fn nearest(&self, to: Vec3, distance: impl Fn(usize) -> f32) -> Option<usize> {
        let ranks = (self.shortlist.as_ref()).map(|list| list.nearest(to, &distance));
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
    fn new(tree: &Tree, corners: impl Fn(usize) -> Triangle) -> Self {
        let mut ranked: Vec<_> = tree.items().map(corners).zip(0..).collect();
        let edges = ranked.iter().map(|ranked| longest_edge(ranked.0).length());
        let [low, high] = enclose(ranked.iter().flat_map(|ranked| ranked.0));
        Self {
            longest: edges.fold(0.0, f32::max),
            rounding: ROUNDING * low.abs().max(high.abs()).length(),
            ranks: ObbTree::new(&mut ranked),
            triangles: tree.items().collect(),
        }
    }

    /// At least the ranks of the triangles that a point lies on, in rising order.
    fn at(&self, point: Vec3) -> Vec<usize> {
        let (mut ranks, mut reach) = (Vec::with_capacity(16), TOLERANCE * self.longest);
        (self.ranks).search(point, &mut reach, &mut |rank, _| ranks.push(rank));
        ranks.sort_unstable();
        ranks
    }

    /// The ranks of the triangles that are nearest but for rounding, in rising order.
    fn nearest(&self, to: Vec3, distance: impl Fn(usize) -> f32) -> Vec<usize> {
        let (mut met, mut least) = (Vec::with_capacity(32), f32::MAX);
        self.ranks.search(to, &mut least, &mut |rank, least| {
            let distance = distance(self.triangles[rank]);
            *least = least.min(distance);
            met.push((rank, distance));
        });
        met.retain(|met| met.1 <= least * (1.0 + ROUNDING) + self.rounding);
        let mut ranks: Vec<_> = met.into_iter().map(|met| met.0).collect();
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
