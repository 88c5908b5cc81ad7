//! What Trodden's other crates need of this one. It changes with any release.

use glam::{IVec2, Vec4};

pub use crate::cell::{Cell, TILE_SIDE, TileCells};
pub use crate::executor::{
    Form, Freshness, Job, JobTile, Lattice, Ledger, News, Piece, Settling, Slot, SoilRule,
};
pub use crate::mesh_surface::{Shell, ShellVertex};
pub use crate::weather::Weathering;
use crate::{Error, Ground, MeshSurface, Surface};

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

/// How much weather a ground has had.
pub fn weathering(ground: &Ground) -> Weathering {
    ground.field.sky.weathering()
}

/// A tile's cells, caught up with the weather. None while it is on its way from the disk.
pub fn read_tile(ground: &mut Ground, tile: IVec2) -> Result<Option<TileCells>, Error> {
    ground.field.read_tile(tile)
}
