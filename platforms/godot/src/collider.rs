//! The shapes of the hard ground.

use std::collections::HashSet;

use glam::{UVec2, Vec3};
use godot::classes::{ConcavePolygonShape3D, HeightMapShape3D, Shape3D};
use godot::prelude::*;
use trodden::Surface;
use trodden::internal::collider::{Part, parts};
use trodden::internal::reader::shell;

use crate::convert::vectors;

/// Each with its place in the surface's own space.
pub fn shapes(surface: &Surface) -> Vec<(Gd<Shape3D>, Transform3D)> {
    let of_terrain = (surface.as_terrain().into_iter()).flat_map(|terrain| parts(terrain, None));
    let of_terrain = of_terrain.flatten().filter_map(|part| {
        let middle = Vector3::new(part.middle.x, 0.0, part.middle.y);
        let (shape, basis) = match part.holes.is_empty() {
            true => height_map(&part),
            false => (with_holes(&part)?, Basis::IDENTITY),
        };
        Some((shape, Transform3D::new(basis, middle)))
    });
    let of_mesh = surface.as_mesh().map(shell).and_then(|mesh| {
        let corners = |own: &[u32; 3]| own.map(|index| mesh.vertices[index as usize].position);
        let shape = triangles(mesh.triangles.iter().map(corners))?;
        Some((shape, Transform3D::IDENTITY))
    });
    of_terrain.chain(of_mesh).collect()
}

fn height_at(part: &Part, corner: UVec2) -> f32 {
    part.heights[(corner.x * (part.cells.y + 1) + corner.y) as usize]
}

/// Row after row.
fn grid(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |z| (0..size.x).map(move |x| UVec2::new(x, z)))
}

/// Godot's has cells of 1 m, and so needs a scale. That is uniform where the cells are square.
fn height_map(part: &Part) -> (Gd<Shape3D>, Basis) {
    let (cell, corners) = (part.size / part.cells.as_vec2(), part.cells + 1);
    let mut shape = HeightMapShape3D::new_gd();
    shape.set_map_width(corners.x as i32);
    shape.set_map_depth(corners.y as i32);
    shape.set_map_data(
        &grid(corners)
            .map(|at| height_at(part, at) / cell.x)
            .collect(),
    );
    let scale = Vector3::new(cell.x, cell.x, cell.y);
    (shape.upcast(), Basis::from_scale(scale))
}

/// A height map can lack a corner with all its cells, but not one cell.
fn with_holes(part: &Part) -> Option<Gd<Shape3D>> {
    let holes: HashSet<_> = part.holes.iter().collect();
    let point = |corner: UVec2| {
        let at = (corner.as_vec2() / part.cells.as_vec2() - 0.5) * part.size;
        Vec3::new(at.x, height_at(part, corner), at.y)
    };
    let halves = |cell: UVec2| {
        let [a, b, c, d] = [cell, cell + UVec2::X, cell + UVec2::Y, cell + 1].map(point);
        [[a, c, b], [b, c, d]]
    };
    triangles((grid(part.cells).filter(|cell| !holes.contains(cell))).flat_map(halves))
}

/// None without any.
fn triangles(anticlockwise: impl Iterator<Item = [Vec3; 3]>) -> Option<Gd<Shape3D>> {
    let corners = vectors(anticlockwise.flat_map(|[a, b, c]| [c, b, a]));
    let mut shape = ConcavePolygonShape3D::new_gd();
    shape.set_faces(&corners);
    (!corners.is_empty()).then(|| shape.upcast())
}
