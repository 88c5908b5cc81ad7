//! Which samples of a map that is laid on a mesh by UV a dab reaches.

use glam::{UVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::brush::Dab;
use crate::MeshSurface;
use crate::grid::within;

/// Samples past a triangle's edge that are painted with it, so that no seam shows between islands.
const BLEED: f32 = 1.5;

/// Each sample of a map of that size, and how much the dab does there.
pub(super) fn reached(mesh: &MeshSurface, size: UVec2, dab: &Dab) -> Vec<(UVec2, f32)> {
    let (shell, last) = (&mesh.shell, (size - 1).as_vec2());
    let centre = dab.centre.unwrap_or_default().as_vec3();
    // A picture may be turned, and reaches its corners.
    let reach = dab.centre.map_or(f32::MAX, |_| 2.0 * dab.brush.radius);
    let mut amounts = FxHashMap::<UVec2, f32>::default();
    for triangle in &shell.triangles {
        let [a, b, c] = triangle.map(|index| &shell.vertices[index as usize]);
        let (low, high) = (
            a.position.min(b.position).min(c.position),
            a.position.max(b.position).max(c.position),
        );
        let corners = [a, b, c].map(|vertex| vertex.uv * last);
        if centre.distance(centre.clamp(low, high)) > reach {
            continue;
        }
        let first = corners[0].min(corners[1]).min(corners[2]) - BLEED;
        let end = corners[0].max(corners[1]).max(corners[2]) + BLEED;
        let [first, end] = [first.ceil(), end.floor()].map(|at| at.as_uvec2().min(size - 1));
        for at in within(first, end) {
            let Some(shares) = barycentric(corners, at.as_vec2()) else {
                continue;
            };
            let mix = |[a, b, c]: [Vec3; 3]| shares.x * a + shares.y * b + shares.z * c;
            let position = mix([a, b, c].map(|vertex| vertex.position));
            let normal = mix([a, b, c].map(|vertex| vertex.normal)).normalize_or_zero();
            let amount = dab.on_mesh(mesh, position, normal);
            if amount > 0.0 {
                let most = amounts.entry(at).or_default();
                *most = most.max(amount);
            }
        }
    }
    amounts.into_iter().collect()
}

/// Of a point in a triangle, or of one near it on its border. None for one without area.
fn barycentric(corners: [Vec2; 3], at: Vec2) -> Option<Vec3> {
    let sides = [1, 2, 0].map(|i| (corners[i], corners[(i + 1) % 3] - corners[i]));
    let areas = Vec3::from(sides.map(|(from, way)| way.perp_dot(at - from)));
    let whole = sides[0].1.perp_dot(sides[1].1);
    let lengths = Vec3::from(sides.map(|(_, way)| way.length()));
    let is_near = whole != 0.0 && (areas * whole.signum()).cmpge(-BLEED * lengths).all();
    let shares = (areas / whole).max(Vec3::ZERO);
    is_near.then(|| shares / shares.element_sum())
}
