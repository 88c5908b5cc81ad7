//! Finds a mesh's hard edges. Faces on their two sides are displaced in different directions, so
//! soil must thin out towards them or the mesh would crack open.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::tree::{Tree, enclose, gap};
use crate::Mesh;

/// Normals at one position that are closer than 30 degrees are merged.
const SMOOTH_COSINE: f32 = 0.866;
/// The most hard edges that bear on one triangle.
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

        let ends = |edge: usize| hard[edge].map(|vertex| mesh.positions()[vertex]);
        let tree = Tree::new((0..hard.len()).map(|edge| (enclose(ends(edge)), edge)));
        let near = mesh.triangles().iter().map(|triangle| {
            let face = faces.find(smooth[triangle[0] as usize]);
            let bounds = enclose(triangle.map(|vertex| mesh.positions()[vertex as usize]));
            let distance = |edge: &[Vec3; 2]| gap(enclose(*edge), bounds);
            let mut edges = Vec::new();
            tree.search(bounds, reach, |edge| {
                if faces.find(hard[edge][0]) == face && distance(&ends(edge)) <= reach {
                    edges.push(ends(edge));
                }
                reach
            });
            edges.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
            edges.truncate(MAX_EDGES);
            edges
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
