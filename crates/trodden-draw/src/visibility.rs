//! How much sky each point of a terrain sees, and how the terrain curves there.
//!
//! Both come from the rises towards rings of heights around the point. They are computed at the nodes
//! of a lattice, which on a large map is coarser than its samples.

use std::f32::consts::{FRAC_PI_4, TAU};

use glam::{IVec2, UVec2, Vec2, Vec4, ivec2};
use trodden::Heightfield;

use crate::neighbours::Heights;
use crate::texels::tabulate;

/// The radii of the rings, in samples.
const RADII: [u32; 9] = [1, 2, 3, 5, 8, 12, 20, 32, REACH];
const REACH: u32 = 48;
/// Rings up to this radius count towards curvature.
const CURVATURE_REACH: u32 = 20;
/// The mean fall per metre around a point at which its curvature is 0.71.
const STRONG_FALL: f32 = 0.25;
/// In turn around a point.
const DIRECTIONS: [IVec2; 8] = [
    ivec2(1, 0),
    ivec2(1, 1),
    ivec2(0, 1),
    ivec2(-1, 1),
    ivec2(-1, 0),
    ivec2(-1, -1),
    ivec2(0, -1),
    ivec2(1, -1),
];

/// Nodes along a row that are computed together, one in each lane of a `Vec4`.
const LANES: u32 = 4;

/// A terrain's sky visibility and curvature.
pub(crate) struct Visibility<'a> {
    heights: Heights<'a>,
    stencil: Stencil,
    /// The first node that has been computed, and the columns and rows of those.
    first: UVec2,
    size: UVec2,
    nodes: Vec<Vec2>,
}

impl<'a> Visibility<'a> {
    /// How many samples away a height can matter.
    pub fn reach(field: &Heightfield) -> u32 {
        REACH + stride(field) - 1
    }

    /// Prepares for the samples from `first` to `last`. Others have the same values, but are slow.
    pub fn new(heights: Heights<'a>, [first, last]: [UVec2; 2]) -> Self {
        let stencil = Stencil::new(heights.field);
        let (stride, margin) = (stencil.stride, REACH / stencil.stride);
        let (first, size) = (first / stride, last / stride - first / stride + 2);
        let groups = size.with_x(size.x.div_ceil(LANES));
        let size = size.with_x(groups.x * LANES);
        let (corner, padded) = (first.as_ivec2() - margin as i32, size + 2 * margin);
        let around = tabulate(padded, |at| {
            heights.at((corner + at.as_ivec2()) * stride as i32)
        });
        let nodes = tabulate(groups, |at| {
            let index = |at: IVec2| at.y * padded.x as i32 + at.x;
            let centre = index((at.with_x(at.x * LANES) + margin).as_ivec2());
            stencil.apply(|offset| Vec4::from_slice(&around[(centre + index(offset)) as usize..]))
        });
        Self {
            heights,
            stencil,
            first,
            size,
            nodes: nodes.into_flattened(),
        }
    }

    /// At a sample: the cosine-weighted share of the sky that it sees, of what a plane of its slope
    /// does; and the curvature, from -1 in gullies to 1 on ridges.
    #[inline]
    pub fn at(&self, sample: UVec2) -> Vec2 {
        let stride = self.stencil.stride;
        let low = sample >> stride.trailing_zeros();
        let t = (sample - low * stride).as_vec2() / stride as f32;
        let within = low.wrapping_sub(self.first);
        let [a, b, c, d] = if within.cmplt(self.size - 1).all() {
            let (index, row) = (
                (within.y * self.size.x + within.x) as usize,
                self.size.x as usize,
            );
            [0, 1, row, row + 1].map(|offset| self.nodes[index + offset])
        } else {
            self.compute(low)
        };
        a.lerp(b, t.x).lerp(c.lerp(d, t.x), t.y)
    }

    /// The 2 x 2 nodes from `first` on.
    #[cold]
    fn compute(&self, first: UVec2) -> [Vec2; 4] {
        let stride = self.stencil.stride as i32;
        let nodes = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|at| (first + at).as_ivec2());
        let heights = |offset| nodes.map(|node| self.heights.at((node + offset) * stride));
        self.stencil.apply(|offset| heights(offset).into())
    }
}

/// Samples from node to node: a power of two that divides [`REACH`].
fn stride(field: &Heightfield) -> u32 {
    match field.heights().size().max_element() {
        ..=1025 => 1,
        1026..=2049 => 2,
        _ => 4,
    }
}

/// Where a node looks.
struct Stencil {
    stride: u32,
    /// Metres between nodes.
    spacing: Vec2,
    rays: [Ray; 8],
}

struct Ray {
    /// A unit vector on the ground.
    heading: Vec2,
    /// The share of the horizon that it stands for. They differ where cells are not square.
    share: f32,
    steps: Vec<Step>,
}

struct Step {
    /// In nodes.
    offset: IVec2,
    per_metre: f32,
    /// Its share in the curvature along its ray.
    weight: f32,
}

impl Stencil {
    fn new(field: &Heightfield) -> Self {
        let stride = stride(field);
        let spacing = field.spacing().as_vec2() * stride as f32;
        let mut radii = RADII.map(|radius| radius.div_ceil(stride)).to_vec();
        radii.dedup();
        let is_near = |radius: u32| radius * stride <= CURVATURE_REACH;
        let near = radii.iter().filter(|&&radius| is_near(radius)).count();
        let step = |direction: IVec2, radius: u32| {
            let offset = (direction.as_vec2().normalize() * radius as f32).round();
            Step {
                offset: offset.as_ivec2(),
                per_metre: (offset * spacing).length_recip(),
                weight: f32::from(is_near(radius)) / near as f32,
            }
        };
        let heading = |i: usize| (DIRECTIONS[i % 8].as_vec2() * spacing).normalize();
        let rays = std::array::from_fn(|i| Ray {
            heading: heading(i),
            share: heading(i + 7).angle_to(heading(i + 1)).abs() / (2.0 * TAU),
            steps: radii
                .iter()
                .map(|&radius| step(DIRECTIONS[i], radius))
                .collect(),
        });
        Self {
            stride,
            spacing,
            rays,
        }
    }

    /// The visibility and the curvature of [`LANES`] nodes, amid the `heights` at offsets from them.
    #[inline]
    fn apply(&self, heights: impl Fn(IVec2) -> Vec4) -> [Vec2; 4] {
        let centre = heights(IVec2::ZERO);
        let across = |axis: IVec2, metres: f32| (heights(axis) - heights(-axis)) / (2.0 * metres);
        let gradient = [
            across(IVec2::X, self.spacing.x),
            across(IVec2::Y, self.spacing.y),
        ];
        let [mut seen, mut open, mut fall] = [Vec4::ZERO; 3];
        for ray in &self.rays {
            let slope = gradient[0] * ray.heading.x + gradient[1] * ray.heading.y;
            let mut horizon = slope.max(Vec4::ZERO);
            open += sky_above(horizon, slope) * ray.share;
            for step in &ray.steps {
                let rise = (heights(step.offset) - centre) * step.per_metre;
                horizon = horizon.max(rise);
                fall -= rise * (step.weight * ray.share);
            }
            seen += sky_above(horizon, slope) * ray.share;
        }
        let visibility = (seen / open).clamp(Vec4::ZERO, Vec4::ONE);
        let curvature = fall / (fall * fall + STRONG_FALL * STRONG_FALL).map(f32::sqrt);
        std::array::from_fn(|lane| Vec2::new(visibility[lane], curvature[lane]))
    }
}

/// The light from the sky above a `horizon` in one direction, on ground that has that `slope` towards
/// it. Both are tangents. This is twice the integral of `(sin e - slope cos e) cos e` over the
/// elevation `e`, which leaves out only the normal's y.
#[inline(always)]
fn sky_above(horizon: Vec4, slope: Vec4) -> Vec4 {
    // The angle from the zenith, by a polynomial for the arctangent that is good to 0.001.
    let x = (1.0 - horizon) / (1.0 + horizon);
    let angle = FRAC_PI_4 + x * (0.995_354 + x * x * (0.079_331 * x * x - 0.288_679));
    (1.0 + slope * horizon) / (1.0 + horizon * horizon) - slope * angle
}

#[cfg(test)]
mod tests {
    use glam::{DVec2, uvec2};
    use trodden::Grid;

    use super::*;

    /// A terrain whose `height` is given by the metres from its middle.
    fn terrain(size: UVec2, spacing: Vec2, height: impl Fn(Vec2) -> f32 + Sync) -> Heightfield {
        let heights = tabulate(size, |at| {
            height((at.as_vec2() - (size / 2).as_vec2()) * spacing)
        });
        let metres = ((size - 1).as_vec2() * spacing).as_dvec2();
        Heightfield::new(
            Grid::new(size.x, size.y, heights).unwrap(),
            metres.max(DVec2::ONE),
        )
        .unwrap()
    }

    /// The same on each lattice.
    fn in_the_middle(height: impl Fn(Vec2) -> f32 + Sync) -> [Vec2; 3] {
        [129, 2049, 4097].map(|columns| {
            let middle = uvec2(columns, 129) / 2;
            let field = terrain(uvec2(columns, 129), Vec2::ONE, &height);
            Visibility::new(Heights::new(&field, &[]), [middle; 2]).at(middle)
        })
    }

    #[test]
    fn a_plane_is_open_and_flat_up_to_its_border() {
        for size in [uvec2(1, 1), uvec2(2, 3), uvec2(70, 9), uvec2(2051, 7)] {
            let field = terrain(size, Vec2::new(0.5, 2.0), |at| 1.5 * at.x - 0.25 * at.y);
            let visibility = Visibility::new(Heights::new(&field, &[]), [UVec2::ZERO, size - 1]);
            for found in tabulate(size, |at| visibility.at(at)) {
                assert!(found.abs_diff_eq(Vec2::X, 1e-3), "{size}: {found}");
            }
        }
    }

    #[test]
    fn a_groove_sees_the_cosine_of_its_walls_and_a_ridge_everything() {
        // The mean of |cos| is 2 / pi.
        let fall = std::f32::consts::FRAC_2_PI * 0.75;
        let curvature = fall / fall.hypot(STRONG_FALL);
        for found in in_the_middle(|at| 0.75 * at.x.abs()) {
            assert!(
                found.abs_diff_eq(Vec2::new(0.8, -curvature), 0.015),
                "{found}"
            );
        }
        for found in in_the_middle(|at| -0.75 * at.y.abs()) {
            assert!(
                found.abs_diff_eq(Vec2::new(1.0, curvature), 0.015),
                "{found}"
            );
        }
    }

    #[test]
    fn a_step_hides_the_sky_below_its_edge() {
        // A long wall that reaches up to an angle a leaves (1 + cos a) / 2.
        for found in in_the_middle(|at| if at.x >= 8.0 { 6.0 } else { 0.0 }) {
            assert!((found.x - 0.9).abs() < 0.02 && found.y < 0.0, "{found}");
        }
    }

    #[test]
    fn a_slope_is_compared_with_a_plane_of_its_own() {
        // Between planes at angles a and b, a point on the first sees (1 + cos(a + b)) / 2.
        let (a, b) = (0.5f32.atan(), FRAC_PI_4);
        let expected = (1.0 + (a + b).cos()) / (1.0 + a.cos());
        // The wall is 48 m high where the search ends.
        let found = in_the_middle(|at| (-0.5 * at.x).max(1.125 * at.x - 6.0))[0];
        assert!((found.x - expected).abs() < 0.03, "{found} for {expected}");
    }
}
