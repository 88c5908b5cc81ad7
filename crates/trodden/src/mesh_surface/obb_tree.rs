//! A hierarchy of oriented bounding boxes (Gottschalk, Lin and Manocha, 1996). They stay tight
//! around long thin triangles, whose axis-aligned boxes overlap by the thousand in a fan.

use glam::{Mat3, Vec2, Vec3};

use super::tree::{Bounds, enclose};
use super::triangle::{Triangle, longest_edge};

/// The most triangles in a leaf.
const LEAF: usize = 4;
/// The most that rounding moves a position or a distance, as a share of its size.
pub(super) const ROUNDING: f32 = 8.0 * f32::EPSILON;

/// A box whose x lies along the triangles and whose z is their normal, cut down to a wedge.
struct Obb {
    to_local: Mat3,
    bounds: Bounds,
    /// Two slabs, each a normal in the local x and y with the least and the greatest distance along
    /// it. They follow the outermost long edges, since boxes alone overlap near the hub of a fan.
    slabs: [(Vec2, [f32; 2]); 2],
}

impl Obb {
    /// A box that lies along the middle one of the triangles.
    fn around(triangles: &[(Triangle, usize)]) -> Self {
        let middle @ [a, b, c] = triangles[triangles.len() / 2].0;
        let along = longest_edge(middle).normalize_or(Vec3::X);
        // The normal of a triangle with no area is noise, and may even lie along it.
        let across = along.cross((b - a).cross(c - a)).try_normalize();
        let across = (across.filter(|across| across.dot(along).abs() < ROUNDING / 2.0))
            .unwrap_or_else(|| along.any_orthonormal_vector());
        let to_local = Mat3::from_cols(along, across, along.cross(across)).transpose();
        let local = || {
            triangles
                .iter()
                .map(|triangle| triangle.0.map(|corner| to_local * corner))
        };
        let [low, high] = enclose(local().flatten());
        let margin = ROUNDING * low.abs().max(high.abs()).length();
        let edges = local().flat_map(|[a, b, c]| [b - a, c - b, a - c]);
        let long = edges.filter(|edge| edge.x.abs() > (high.x - low.x) / 2.0);
        let slopes = span(long.map(|edge| edge.y / edge.x).chain([0.0]));
        let slab = |slope: f32| {
            let normal = Vec2::new(-slope, 1.0).normalize_or(Vec2::Y);
            let [low, high] = span(
                local()
                    .flatten()
                    .map(|corner| normal.dot(corner.truncate())),
            );
            (normal, [low - margin, high + margin])
        };
        Self {
            to_local,
            bounds: [low - margin, high + margin],
            slabs: slopes.map(slab),
        }
    }

    /// No more than the distance that is computed to any triangle in it.
    fn distance(&self, to: Vec3) -> f32 {
        let at = self.to_local * to;
        let outside = (self.bounds[0] - at)
            .max(at - self.bounds[1])
            .max(Vec3::ZERO);
        let [a, b] = self.slabs.map(|(normal, [low, high])| {
            let along = normal.dot(at.truncate());
            (low - along).max(along - high).max(0.0)
        });
        let aside = outside.truncate().length_squared().max(a * a).max(b * b);
        (aside + outside.z * outside.z).sqrt() * (1.0 - ROUNDING)
    }
}

/// The least and the greatest.
fn span(numbers: impl Iterator<Item = f32>) -> [f32; 2] {
    let widen = |[low, high]: [f32; 2], number: f32| [low.min(number), high.max(number)];
    numbers.fold([f32::MAX, f32::MIN], widen)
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
