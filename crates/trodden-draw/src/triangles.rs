//! Chooses the patches that draw a mesh. `mesh_vertex.wgsl` places their vertices.
//!
//! Every patch has 256 triangles. At level 0 they are the mesh's own; each level takes a quarter as
//! much of the mesh and cuts it four times as finely.

use glam::{DVec3, UVec3, UVec4, Vec3, Vec4};
use trodden::MeshSurface;
use trodden::internal::reader::{Shell, shell};

use crate::detail::{Detail, MAX_PATCHES};

/// The level at which a patch is one whole triangle.
const WHOLE: u32 = 4;
/// Barycentric coordinates up to this level are exact in `f32`.
const DEEPEST: u32 = 20;
/// A triangle's longest edge may be this many times the spacing of a terrain's vertices.
const EDGE_PER_SPACING: f64 = 3.0;

/// A node of the tree over a mesh: a run of triangles, or a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cluster {
    first: u32,
    level: u32,
    /// Barycentric. They sum to 1 for whole triangles, and to twice as much at each further level.
    corners: [UVec3; 3],
}

impl Cluster {
    /// Which of [`Triangles::mesh`] draws it.
    pub fn kind(self) -> u32 {
        self.level.min(WHOLE)
    }

    fn triangles(self) -> u32 {
        1 << (2 * (WHOLE - self.kind()))
    }

    fn quarters(self) -> [Self; 4] {
        let level = self.level + 1;
        if self.level < WHOLE {
            let first = |i| self.first + i * self.triangles() / 4;
            return [0, 1, 2, 3].map(|i| Self {
                first: first(i),
                level,
                ..self
            });
        }
        let [a, b, c] = self.corners;
        let parts = [
            [2 * a, a + b, a + c],
            [a + b, 2 * b, b + c],
            [a + c, b + c, 2 * c],
            [b + c, a + c, a + b],
        ];
        parts.map(|corners| Self {
            level,
            corners,
            ..self
        })
    }
}

/// Positions, with the longest edge at each in w.
type Bounds = [Vec4; 2];

fn enclose(points: impl IntoIterator<Item = Vec4>) -> Bounds {
    let widen = |[low, high]: Bounds, point| [low.min(point), high.max(point)];
    points.into_iter().fold([Vec4::MAX, Vec4::MIN], widen)
}

/// The tree over a mesh.
pub struct Triangles {
    pub mesh: MeshSurface,
    /// The mesh's triangles in the order that clusters count them in.
    pub order: Vec<usize>,
    /// By welded vertex.
    pub longest_edges: Vec<f32>,
    count: u32,
    /// Of the clusters at each level below [`WHOLE`].
    bounds: [Vec<Bounds>; WHOLE as usize],
}

impl Triangles {
    /// How many kinds of patch there are.
    pub const KINDS: u32 = WHOLE + 1;

    /// The vertices and triangles of a kind of patch. A vertex holds which of the mesh's triangles
    /// it belongs to, and two barycentric coordinates.
    pub fn mesh(kind: u32) -> (Vec<[f32; 3]>, Vec<u16>) {
        let side = 1u16 << kind;
        let (mut vertices, mut indices) = (Vec::new(), Vec::new());
        for triangle in 0..256 / (side * side) {
            for (row, length) in (1..=side + 1).rev().enumerate() {
                for column in 0..length {
                    let (here, above) = (vertices.len() as u16, vertices.len() as u16 + length);
                    vertices.push([triangle, column, row as u16].map(f32::from));
                    if column + 1 < length {
                        indices.extend([here, here + 1, above]);
                    }
                    if column + 2 < length {
                        indices.extend([here + 1, above + 1, above]);
                    }
                }
            }
        }
        (vertices, indices)
    }

    /// The tree over a mesh.
    pub fn new(mesh: &MeshSurface) -> Self {
        let shell = shell(mesh);
        let mut order: Vec<usize> = (0..shell.triangles.len()).collect();
        let centre = |triangle: usize| {
            let corners = shell.triangles[triangle].iter();
            corners.map(|&i| shell.vertices[i as usize].position).sum()
        };
        let centres: Vec<Vec3> = order.iter().copied().map(centre).collect();
        sort_spatially(&mut order, &|triangle| centres[triangle]);
        let mut triangles = Self {
            mesh: mesh.clone(),
            count: order.len() as u32,
            order,
            longest_edges: longest_edges(shell),
            bounds: Default::default(),
        };
        triangles.bounds = std::array::from_fn(|level| {
            let size = 256 >> (2 * level);
            let span = |first: u32| first..(first + size).min(triangles.count);
            let bounds = |first| enclose(span(first).flat_map(|t| triangles.corners(t)));
            (0..triangles.count)
                .step_by(size as usize)
                .map(bounds)
                .collect()
        });
        triangles
    }

    fn corners(&self, triangle: u32) -> [Vec4; 3] {
        let shell = shell(&self.mesh);
        let (corners, _) = welded_order(shell, self.order[triangle as usize]);
        corners.map(|i| {
            let vertex = shell.vertices[i as usize];
            vertex.position.extend(self.longest_edges[vertex.welded])
        })
    }

    /// A patch as the shader reads it.
    pub fn data(&self, cluster: Cluster) -> [UVec4; 3] {
        let [a, b, c] = cluster.corners;
        [
            a.extend(cluster.first),
            b.extend(self.count - 1),
            c.extend(cluster.level),
        ]
    }

    fn bounds_and_edges(&self, cluster: Cluster) -> Bounds {
        if let Some(bounds) = self.bounds.get(cluster.level as usize) {
            return bounds[(cluster.first / cluster.triangles()) as usize];
        }
        let [a, b, c] = self.corners(cluster.first);
        enclose(cluster.corners.map(|corner| {
            let weights = corner.as_vec3() / corner.element_sum() as f32;
            a * weights.x + b * weights.y + c * weights.z
        }))
    }

    /// The corners of a box around a patch's hard ground, wherever its vertices slide to.
    pub fn bounds(&self, cluster: Cluster) -> [Vec3; 2] {
        let [low, high] = self.bounds_and_edges(cluster);
        let slide = if cluster.level > WHOLE {
            4.0 * high.w / (1 << cluster.level) as f32
        } else {
            0.0
        };
        [low.truncate() - slide, high.truncate() + slide]
    }

    /// The limits that the shader must morph by, and the patches that cover the mesh for some
    /// cameras. No edge is cut into more than `segments`.
    pub fn select(
        &self,
        eyes: &[DVec3],
        detail: &Detail,
        segments: Option<u32>,
    ) -> (Vec4, Vec<Cluster>) {
        let deepest = segments.map_or(DEEPEST, |most| most.max(1).ilog2().min(DEEPEST));
        let mut stretch = EDGE_PER_SPACING;
        loop {
            match self.select_within_budget(eyes, detail, stretch, deepest) {
                Some(clusters) => {
                    return (
                        Vec4::new(stretch as f32, deepest as f32, 0.0, 0.0),
                        clusters,
                    );
                }
                // Slivers take far more triangles than their area needs.
                None => stretch *= 1.5,
            }
        }
    }

    fn select_within_budget(
        &self,
        eyes: &[DVec3],
        detail: &Detail,
        stretch: f64,
        deepest: u32,
    ) -> Option<Vec<Cluster>> {
        let root = |first| Cluster {
            first,
            level: 0,
            corners: UVec3::AXES,
        };
        let mut open: Vec<_> = (0..self.count).step_by(256).map(root).collect();
        let mut chosen = Vec::new();
        while let Some(cluster) = open.pop() {
            let [low, high] = self
                .bounds_and_edges(cluster)
                .map(|corner| corner.as_dvec4());
            let to_eye = |eye: &DVec3| eye.distance(eye.clamp(low.truncate(), high.truncate()));
            let spacing = detail.tracked_spacing(eyes.iter().map(to_eye).fold(f64::MAX, f64::min));
            if cluster.level < deepest && high.w / f64::from(1 << cluster.level) > stretch * spacing
            {
                open.extend(
                    cluster
                        .quarters()
                        .into_iter()
                        .filter(|part| part.first < self.count),
                );
            } else if chosen.len() == MAX_PATCHES {
                return None;
            } else {
                chosen.push(cluster);
            }
        }
        Some(chosen)
    }
}

/// The longest edge of the triangles around each welded vertex.
fn longest_edges(shell: &Shell) -> Vec<f32> {
    let mut longest = vec![1e-6f32; shell.vertices.len()];
    for triangle in &shell.triangles {
        let [a, b, c] = triangle.map(|i| shell.vertices[i as usize]);
        let edges = [(a, b), (b, c), (c, a)].map(|(a, b)| a.position.distance(b.position));
        for vertex in [a, b, c] {
            longest[vertex.welded] = edges.into_iter().fold(longest[vertex.welded], f32::max);
        }
    }
    longest
}

/// A triangle's vertices in the order that its neighbours have them in too, and whether that turns
/// it over.
pub fn welded_order(shell: &Shell, triangle: usize) -> ([u32; 3], bool) {
    let (mut corners, welded) = (shell.triangles[triangle], |i: u32| {
        shell.vertices[i as usize].welded
    });
    let [a, b, c] = corners.map(welded);
    corners.sort_by_key(|&i| welded(i));
    (corners, (a > b) ^ (b > c) ^ (a > c))
}

/// Orders triangles so that every aligned run of a power of two lies close together.
fn sort_spatially(triangles: &mut [usize], centre: &impl Fn(usize) -> Vec3) {
    if triangles.len() > 2 {
        let [low, high] = enclose(triangles.iter().map(|&t| centre(t).extend(0.0)));
        let axis = (high - low).truncate().max_position();
        let half = triangles.len().next_power_of_two() / 2;
        triangles
            .select_nth_unstable_by(half, |&a, &b| centre(a)[axis].total_cmp(&centre(b)[axis]));
        let (first, second) = triangles.split_at_mut(half);
        sort_spatially(first, centre);
        sort_spatially(second, centre);
    }
}
