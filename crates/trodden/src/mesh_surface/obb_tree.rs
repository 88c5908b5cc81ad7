//! A hierarchy of oriented bounding boxes (Gottschalk, Lin and Manocha, 1996). They stay tight
//! around long thin triangles, whose axis-aligned boxes overlap by the thousand in a fan.

use glam::{Mat3, Vec3};

use super::tree::{Bounds, enclose, gap};
use super::triangle::{Triangle, longest_edge};

/// The most triangles in a leaf.
const LEAF: usize = 8;
/// Boxes grow by this share of their diagonal, since a point counts as inside a triangle up to a
/// barycentric coordinate of -1e-5.
const TOLERANCE: f32 = 3.0e-5;
/// The most that rounding moves a position or a distance, as a share of its size.
const ROUNDING: f32 = 8.0 * f32::EPSILON;

struct Obb {
    to_local: Mat3,
    bounds: Bounds,
}

impl Obb {
    /// A box that lies along the middle one of the triangles.
    fn around(triangles: &[(Triangle, usize)]) -> Self {
        let middle @ [a, b, c] = triangles[triangles.len() / 2].0;
        let along = longest_edge(middle).normalize_or(Vec3::X);
        // The normal of a triangle with no area is noise, and may even lie along it.
        let across = along.cross((b - a).cross(c - a)).try_normalize();
        let across = (across.filter(|across| across.dot(along).abs() < f32::EPSILON))
            .unwrap_or_else(|| along.any_orthonormal_vector());
        let to_local = Mat3::from_cols(along, across, along.cross(across)).transpose();
        let corners = triangles.iter().flat_map(|triangle| triangle.0);
        let [low, high] = enclose(corners.map(|corner| to_local * corner));
        let margin = TOLERANCE * low.distance(high) + ROUNDING * low.abs().max(high.abs()).length();
        Self {
            to_local,
            bounds: [low - margin, high + margin],
        }
    }

    /// No more than the distance that is computed to any triangle in it.
    fn distance(&self, to: Vec3) -> f32 {
        gap(self.bounds, [self.to_local * to; 2]) * (1.0 - ROUNDING)
    }
}

pub(super) struct ObbTree {
    bounds: Obb,
    content: Content,
}

enum Content {
    Leaf(Vec<usize>),
    Halves(Box<[ObbTree; 2]>),
}

impl ObbTree {
    /// Takes at least one numbered triangle.
    pub fn new(triangles: &mut [(Triangle, usize)]) -> Self {
        let centre = |&([a, b, c], _): &(Triangle, usize)| a + b + c;
        let [low, high] = enclose(triangles.iter().map(centre));
        let (axis, half) = ((high - low).max_position(), triangles.len() / 2);
        triangles.select_nth_unstable_by(half, |a, b| centre(a)[axis].total_cmp(&centre(b)[axis]));
        Self {
            bounds: Obb::around(triangles),
            content: if triangles.len() <= LEAF {
                Content::Leaf(triangles.iter().map(|triangle| triangle.1).collect())
            } else {
                let (first, second) = triangles.split_at_mut(half);
                Content::Halves(Box::new([first, second].map(Self::new)))
            },
        }
    }

    /// Visits at least the triangles within `reach` of a point, in no particular order. `visit` may
    /// shorten the reach.
    pub fn search(&self, near: Vec3, reach: &mut f32, visit: &mut impl FnMut(usize, &mut f32)) {
        match &self.content {
            Content::Leaf(numbers) => numbers.iter().for_each(|&number| visit(number, reach)),
            Content::Halves(halves) => {
                let distances = halves.each_ref().map(|half| half.bounds.distance(near));
                let nearer = usize::from(distances[1] < distances[0]);
                for half in [nearer, 1 - nearer] {
                    if distances[half] <= *reach {
                        halves[half].search(near, reach, visit);
                    }
                }
            }
        }
    }
}
