//! What drawing and physics read of a ground, beyond the public API.

use glam::{IVec2, UVec2, Vec2, Vec4};

pub use crate::blend::{height_blend, height_lerp, slope};
pub use crate::cell::{Cell, TILE_SIDE, TileCells, Weathering};
pub use crate::mesh_surface::{Shell, ShellVertex};
use crate::{Error, Grid, Ground, Heightfield, MeshSurface, Overlay, Surface};

/// A mesh as it is prepared to carry soil.
pub fn shell(mesh: &MeshSurface) -> &Shell {
    &mesh.shell
}

/// The world's y, as a plane in a surface's own space.
pub fn up(surface: &Surface) -> Vec4 {
    surface.up()
}

/// Whether two surfaces differ in material and paint at the most.
pub fn have_same_shape(a: &Surface, b: &Surface) -> bool {
    match (a, b) {
        (Surface::Terrain(a), Surface::Terrain(b)) => a.heightfield() == b.heightfield(),
        (Surface::Mesh(a), Surface::Mesh(b)) => std::sync::Arc::ptr_eq(&a.shell, &b.shell),
        _ => false,
    }
}

/// The first and last sample of each block in which two maps may differ. None unless both are edits
/// of one map.
pub fn differences<T: Copy>(a: &Grid<T>, b: &Grid<T>) -> Option<Vec<[UVec2; 2]>> {
    a.differences(b)
}

/// Rise per metre along x and z at a sample.
pub fn gradient(field: &Heightfield, sample: UVec2) -> Vec2 {
    field.gradient(sample.x, sample.y)
}

/// Where an overlay's coverage is none and full: by the normal's y, then by altitude.
pub fn fades(overlay: &Overlay) -> Vec4 {
    bytemuck::cast([overlay.slope_fade(), overlay.altitude_fade()])
}

/// The most metres by which a ground's tracks may lie above its undisturbed surface.
pub fn highest(ground: &Ground) -> f32 {
    ground.field.highest()
}

/// How much weather a ground has had.
pub fn weathering(ground: &Ground) -> Weathering {
    ground.field.weather.weathering()
}

/// A tile's cells, caught up with the weather. None while it is on its way from the disk.
pub fn read_tile(ground: &mut Ground, tile: IVec2) -> Result<Option<TileCells>, Error> {
    ground.field.read_tile(tile)
}
