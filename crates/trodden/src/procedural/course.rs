//! A road as it lies on one heightfield.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Road;
use crate::Heightfield;
use crate::blend::smoothstep;

/// A line of points with their heights.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Course(pub Vec<DVec3>);

/// Pieces of a course, each from one point to the next.
pub(crate) struct Stretch(Vec<[DVec3; 2]>);

impl Course {
    /// Its heights are a mean under a triangular window. That shrinks towards the ends, so they meet
    /// the ground and an even slope stays as it is.
    pub(super) fn of(road: &Road, ground: &Heightfield) -> Self {
        let line = road.centre_line();
        let heights: Vec<_> = line.iter().map(|&at| ground.height(at)).collect();
        let mut along = vec![0.0];
        for (i, [from, to]) in line.array_windows().enumerate() {
            along.push(along[i] + from.distance(*to));
        }
        let last = line.len() - 1;
        let point = |i: usize| {
            let window = f64::from(road.smoothing)
                .min(along[i])
                .min(along[last] - along[i]);
            let first = along.partition_point(|&other| other <= along[i] - window);
            let (mut rise, mut total) = (0.0, 0.0);
            for j in (first..=last).take_while(|&j| along[j] < along[i] + window) {
                let length = along[(j + 1).min(last)] - along[j.saturating_sub(1)];
                let weight = length * (window - (along[j] - along[i]).abs());
                (rise, total) = (rise + weight * (heights[j] - heights[i]), total + weight);
            }
            let mean = if total > 0.0 { rise / total } else { 0.0 };
            DVec3::new(line[i].x, heights[i] + mean, line[i].y)
        };
        Self((0..=last).map(point).collect())
    }

    /// All that may come within `reach` metres of the rectangle between two corners.
    pub fn near(&self, [low, high]: [DVec2; 2], reach: f64) -> Stretch {
        let is_near = |[from, to]: &[DVec3; 2]| {
            let (from, to) = (from.xz(), to.xz());
            (from.min(to) - reach).cmple(high).all() && (from.max(to) + reach).cmpge(low).all()
        };
        Stretch(self.0.array_windows().copied().filter(is_near).collect())
    }
}

impl Stretch {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The height of its nearest point, and a share that falls from 1 within `inner` metres of that
    /// point to 0 at `outer`.
    pub fn at(&self, at: DVec2, [inner, outer]: [f64; 2]) -> (f64, f32) {
        let (mut height, mut least) = (0.0, outer * outer);
        for &[from, to] in &self.0 {
            let way = (to - from).xz();
            let t = ((at - from.xz()).dot(way) / way.length_squared().max(1.0e-12)).clamp(0.0, 1.0);
            let squared = at.distance_squared(from.xz() + t * way);
            if squared < least {
                (height, least) = (from.y + t * (to.y - from.y), squared);
            }
        }
        let beyond = (least.sqrt() - inner) / (outer - inner).max(1.0e-9);
        let share = 1.0 - smoothstep([0.0, 1.0], beyond as f32);
        (height, if least < outer * outer { share } else { 0.0 })
    }
}
