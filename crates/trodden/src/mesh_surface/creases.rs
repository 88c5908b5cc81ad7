//! Finds a mesh's hard edges. Faces on their two sides are displaced in different directions, so
//! soil must thin out towards them or the mesh would crack open.

use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::tree::{Bounds, Tree, enclose, gap};
use crate::Mesh;

/// Normals at one position that are closer than 30 degrees are merged.
const SMOOTH_COSINE: f32 = 0.866;
/// The most hard edges that are kept for one triangle.
const MAX_EDGES: usize = 64;

/// The vertices at each position, in the order of their first appearance.
pub(super) fn weld(mesh: &Mesh) -> Vec<usize> {
    let mut firsts = FxHashMap::default();
    // Adding 0 turns -0 into 0.
    let key = |position: Vec3| (position + 0.0).to_array().map(f32::to_bits);
    let positions = mesh.positions().iter().enumerate();
    positions
        .map(|(vertex, &at)| *firsts.entry(key(at)).or_insert(vertex))
        .collect()
}

pub(super) struct Creases {
    /// For each vertex, with slight creases smoothed away.
    pub normals: Vec<Vec3>,
    /// For each triangle, the hard edges of its own smooth face that lie near it.
    pub near: Vec<Vec<[Vec3; 2]>>,
    pub count: usize,
}

impl Creases {
    /// `welded` is from [`weld`], and `reach` is how near is near.
    pub fn new(mesh: &Mesh, welded: &[usize], reach: f32) -> Self {
        let smooth = smooth_groups(mesh, welded);
        let mut sums = vec![Vec3::ZERO; smooth.len()];
        let mut faces = Sets::new(smooth.len());
        for (&group, &normal) in smooth.iter().zip(mesh.normals()) {
            sums[group] += normal;
        }
        // An edge is hard if the triangles on it do not agree on the groups at its ends.
        let mut sides = FxHashMap::<_, Vec<_>>::default();
        for triangle in mesh.triangles() {
            for corner in 0..3 {
                let mut ends = [triangle[corner], triangle[(corner + 1) % 3]].map(|v| v as usize);
                ends.sort_by_key(|&vertex| welded[vertex]);
                faces.join(smooth[ends[0]], smooth[ends[1]]);
                let groups = ends.map(|vertex| smooth[vertex]);
                sides
                    .entry(ends.map(|vertex| welded[vertex]))
                    .or_default()
                    .push(groups);
            }
        }
        sides.retain(|_, sides| sides.iter().any(|side| *side != sides[0]));
        let mut hard: Vec<[usize; 2]> = sides.values().flatten().copied().collect();
        hard.sort_unstable();

        let faces: Vec<_> = smooth.iter().map(|&group| faces.find(group)).collect();
        let ends = |edge: &[usize; 2]| edge.map(|vertex| mesh.positions()[vertex]);
        let edges = HardEdges::new(
            hard.iter()
                .map(|edge| (ends(edge), faces[edge[0]]))
                .collect(),
        );
        let near = mesh.triangles().par_iter().map(|triangle| {
            let bounds = enclose(triangle.map(|vertex| mesh.positions()[vertex as usize]));
            edges.near(bounds, faces[triangle[0] as usize], reach)
        });
        Self {
            near: near.collect(),
            normals: smooth
                .iter()
                .map(|&group| sums[group].normalize())
                .collect(),
            count: sides.len(),
        }
    }
}

/// The hard edges of a mesh, by the smooth face that each borders.
struct HardEdges {
    /// The ends and the face of each.
    edges: Vec<([Vec3; 2], usize)>,
    tree: Tree,
    /// The ranks in the tree of each face's edges, in rising order.
    ranks: FxHashMap<usize, Vec<usize>>,
}

impl HardEdges {
    fn new(edges: Vec<([Vec3; 2], usize)>) -> Self {
        let tree = Tree::new(edges.iter().map(|edge| enclose(edge.0)).zip(0..));
        let mut ranks = FxHashMap::<_, Vec<_>>::default();
        for (rank, edge) in tree.items().enumerate() {
            ranks.entry(edges[edge].1).or_default().push(rank);
        }
        Self { edges, tree, ranks }
    }

    /// Up to [`MAX_EDGES`] of a face's edges within `reach` of a box, the nearest first.
    fn near(&self, bounds: Bounds, face: usize, mut reach: f32) -> Vec<[Vec3; 2]> {
        let ranks = self.ranks.get(&face).map_or(&[][..], Vec::as_slice);
        let mut nearest: Vec<(f32, usize)> = Vec::new();
        self.tree.search(bounds, reach, Some(ranks), |edge| {
            let distance = gap(enclose(self.edges[edge].0), bounds);
            if distance <= reach {
                let place = nearest.partition_point(|other| other.0 <= distance);
                nearest.truncate(MAX_EDGES - 1);
                nearest.insert(place, (distance, edge));
                if nearest.len() == MAX_EDGES {
                    // From now on only a nearer edge counts: of equals, the first one stays.
                    reach = nearest[MAX_EDGES - 1].0.next_down();
                }
            }
            reach
        });
        nearest.iter().map(|near| self.edges[near.1].0).collect()
    }
}

/// For each vertex, the first one that has its position and about its normal.
fn smooth_groups(mesh: &Mesh, welded: &[usize]) -> Vec<usize> {
    let normals = mesh.normals();
    let mut groups_at = FxHashMap::<usize, Vec<usize>>::default();
    let group = |(vertex, &position): (usize, &usize)| {
        let groups = groups_at.entry(position).or_default();
        let alike = |&first: &usize| normals[first].dot(normals[vertex]) > SMOOTH_COSINE;
        groups.iter().copied().find(alike).unwrap_or_else(|| {
            groups.push(vertex);
            vertex
        })
    };
    welded.iter().enumerate().map(group).collect()
}

/// Disjoint sets, by union and find.
struct Sets(Vec<usize>);

impl Sets {
    fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a] = b;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_edges_of_a_face_are_those_that_a_whole_search_finds() {
        // On a lattice many are equally near, so the order of the search counts.
        let start = |i: usize| Vec3::new((i % 40) as f32, 0.0, (i / 40) as f32) / 64.0;
        let edge = |i: usize| ([start(i), start(i) + Vec3::X / 64.0], i % 3);
        let edges = HardEdges::new((0..1600).map(edge).collect());
        for i in (0..1600).step_by(7) {
            let bounds = [start(i), start(i) + (i % 5) as f32 / 16.0];
            let (distance, mut all) = (|ends: &[Vec3; 2]| gap(*ends, bounds), Vec::new());
            edges.tree.search(bounds, 0.25, None, |other| {
                all.extend(
                    Some(edge(other).0).filter(|ends| other % 3 == 1 && distance(ends) <= 0.25),
                );
                0.25
            });
            all.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
            assert!(all.len() > MAX_EDGES);
            assert_eq!(edges.near(bounds, 1, 0.25), all[..MAX_EDGES]);
        }
    }
}
