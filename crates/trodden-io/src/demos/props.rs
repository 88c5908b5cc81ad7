//! The meshes of the `mesh` demo.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use trodden::Mesh;

use super::landscape::Noise;

/// Collects grids of quads, each with vertices of its own.
#[derive(Default)]
struct Sheets {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Sheets {
    /// `surface` takes two numbers from 0 to 1. Seen from outside, they run right and up.
    fn add(&mut self, [columns, rows]: [u32; 2], surface: impl Fn(Vec2) -> Vec3) {
        let first = self.positions.len() as u32;
        for i in 0..(columns + 1) * (rows + 1) {
            let (column, row) = (i % (columns + 1), i / (columns + 1));
            let at = vec2(column as f32 / columns as f32, row as f32 / rows as f32);
            let along = |step: Vec2| surface(at + step * 0.002) - surface(at - step * 0.002);
            // Rounded, so that sheets meet exactly.
            self.positions.push((surface(at) * 1024.0).round() / 1024.0);
            self.normals.push(along(Vec2::X).cross(along(Vec2::Y)));
            if column < columns && row < rows {
                let (here, above) = (first + i, first + i + columns + 1);
                self.triangles
                    .extend([[here, here + 1, above + 1], [here, above + 1, above]]);
            }
        }
    }
}

/// A stone arch along x with hard edges, in under a hundred triangles.
pub(super) fn bridge() -> Result<Mesh, trodden::Error> {
    // The deck or the underside, on the side at -z or +z.
    let corner = |along: f32, deck: f32, side: f32| {
        let x = 2.0 * along - 1.0;
        let (top, below) = (-0.2 + 1.15 * (1.0 - x * x), -2.3 + 2.8 * (1.0 - x * x));
        vec3(5.5 * x, below + deck * (top - below), 2.4 * side - 1.2)
    };
    let mut sheets = Sheets::default();
    sheets.add([12, 1], |at| corner(at.x, 1.0, 1.0 - at.y));
    sheets.add([12, 1], |at| corner(at.x, 0.0, at.y));
    sheets.add([12, 1], |at| corner(at.x, at.y, 1.0));
    sheets.add([12, 1], |at| corner(at.x, 1.0 - at.y, 0.0));
    let stone = vec![[0.0, 1.0, 0.0, 0.0]; sheets.positions.len()];
    Mesh::new(sheets.positions, sheets.triangles)?
        .with_normals(&sheets.normals)?
        .with_weights(stone)
}

/// A lumpy ball about 2 m wide, with moss painted low on its vertices.
pub(super) fn boulder(noise: &Noise) -> Result<Mesh, trodden::Error> {
    let mut sheets = Sheets::default();
    sheets.add([28, 14], |at| {
        let [around, up] =
            [at.x * TAU, at.y * PI].map(|angle| vec2(libm::cosf(angle), libm::sinf(angle)));
        let direction = vec3(up.y * around.y, -up.x, up.y * around.x);
        direction
            * (1.0 + 0.22 * noise.rough(direction.xz() + direction.y * vec2(0.9, 0.5), 1.7, 2))
    });
    let paint = |at: &Vec3| {
        let moss = (0.25 - 0.6 * at.y + 0.4 * noise.at(at.xz(), 0.9)).clamp(0.0, 0.6);
        [0.0, 1.0 - moss, moss, 0.0]
    };
    let weights = sheets.positions.iter().map(paint).collect();
    Mesh::new(sheets.positions, sheets.triangles)?.with_weights(weights)
}
