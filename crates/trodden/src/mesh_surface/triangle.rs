//! The geometry of one triangle.

use glam::Vec3;

use crate::blend::sat;

pub(super) type Triangle = [Vec3; 3];

pub(super) fn longest_edge([a, b, c]: Triangle) -> Vec3 {
    let longer = |a: Vec3, b: Vec3| match a.length_squared() > b.length_squared() {
        true => a,
        false => b,
    };
    longer(longer(b - a, c - b), a - c)
}

/// How far along a segment its nearest point to `to` lies, from 0 to 1.
pub(super) fn along_segment([a, b]: [Vec3; 2], to: Vec3) -> f32 {
    sat((to - a).dot(b - a) / (b - a).length_squared().max(1e-20))
}

/// The barycentric coordinates of the nearest point.
pub(super) fn nearest_in_triangle(corners: [Vec3; 3], to: Vec3) -> Vec3 {
    let [a, b, c] = corners.map(|corner| corner - to);
    let normal = (b - a).cross(c - a);
    let areas = Vec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|area| area.dot(normal)));
    if areas.min_element() > 0.0 {
        return areas / areas.element_sum();
    }
    let on_edges = [(0, 1), (1, 2), (2, 0)].map(|(from, next)| {
        Vec3::AXES[from].lerp(
            Vec3::AXES[next],
            along_segment([corners[from], corners[next]], to),
        )
    });
    let distance =
        |weights: &Vec3| (a * weights.x + b * weights.y + c * weights.z).length_squared();
    let nearer = |best, other| {
        if distance(&other) < distance(&best) {
            other
        } else {
            best
        }
    };
    on_edges.into_iter().fold(on_edges[0], nearer)
}
