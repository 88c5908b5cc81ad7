//! What drawing and physics read of a ground, beyond the public API.

use std::fmt::Display;

use glam::{IVec2, UVec2, Vec2, Vec4};

pub use crate::blend::{height_blend, height_lerp, slope};
pub use crate::cell::{CELL_WGSL, Cell, TILE_SIDE, TileCells, Weathering};
pub use crate::field::{Changes, Stored};
pub use crate::mesh_surface::{Shell, ShellVertex};
use crate::{Error, Executor, Grid, Ground, Heightfield, MeshSurface, Overlay, Surface};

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

/// A tile's cells as the host has them. None while it is on its way from the disk.
pub fn stored_tile(ground: &mut Ground, tile: IVec2) -> Result<Option<Stored<'_>>, Error> {
    ground.field.stored_tile(tile)
}

/// The slot in which the executor has newer cells of a tile, and the weather that they have had.
pub fn stale_slot(ground: &Ground, tile: IVec2) -> Option<(u32, Weathering)> {
    ground.field.stale_slot(tile)
}

/// The changes of the cells that the host has.
pub fn host_changes(ground: &Ground) -> &Changes {
    ground.field.changes()
}

/// The changes of the newest cells, whether the host or the executor has them.
pub fn newest_changes(ground: &Ground) -> &Changes {
    ground.field.newest_changes()
}

/// What runs a ground's ticks.
pub fn executor(ground: &mut Ground) -> &mut dyn Executor {
    &mut *ground.field.executor
}

/// Sets how many bytes of the memory budget drawing takes. Tiles keep half of it at the least.
pub fn lend_memory(ground: &mut Ground, bytes: usize) {
    ground.field.lent_bytes = bytes;
}

/// The error for a value that is outside what it may be.
pub fn invalid(name: impl Display, found: impl Display, expected: impl Display) -> Error {
    Error::invalid(name, found, expected)
}
