//! What drawing and physics read of a ground, beyond the public API.

use std::fmt::Display;

use glam::{DVec2, DVec3, IVec2, UVec2, Vec2, Vec3, Vec4};

pub use crate::blend::{height_blend, height_lerp, slope};
pub use crate::cell::{CELL_WGSL, Cell, TILE_SIDE, TileCells};
pub use crate::field::{Changes, Event, Stored};
pub use crate::heightfield::Surroundings;
pub use crate::mesh_surface::{Shell, ShellVertex};
use crate::shape::FEET;
pub use crate::stamp::tread_period;
pub use crate::weather::{Exposed, Exposures, Season, Weathering};
use crate::{
    Cover, Error, Executor, Grid, Ground, Heightfield, MeshSurface, Overlay, Shape, Sole, Surface,
    Terrain,
};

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
        (Surface::Terrain(a), Surface::Terrain(b)) => {
            a.heightfield() == b.heightfield() && a.holes() == b.holes()
        }
        (Surface::Mesh(a), Surface::Mesh(b)) => {
            std::sync::Arc::ptr_eq(&a.shell, &b.shell) && a.model == b.model
        }
        _ => false,
    }
}

/// Each overlay's mask, with what rules and roads make of it.
pub fn masks(surface: &Surface) -> impl Iterator<Item = Option<&Grid<u8>>> {
    surface.masks()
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

/// The heights past a heightfield's borders, if it was given any.
pub fn surroundings(field: &Heightfield) -> Option<&Surroundings> {
    field.surroundings()
}

/// Heights that enclose a heightfield's.
pub fn height_range(field: &Heightfield) -> [f32; 2] {
    [field.relief().lowest, field.relief().highest]
}

/// Says where a terrain's origin lies in its textures, in metres, so that shares follow the picture.
pub fn set_anchor(ground: &mut Ground, anchor: DVec3) {
    if let Surface::Terrain(terrain) = &mut ground.field.bed.surface {
        terrain.anchor.0 = anchor;
    }
}

/// Where an overlay's coverage is none and full: by the normal's y, then by altitude.
pub fn fades(overlay: &Overlay) -> Vec4 {
    bytemuck::cast([overlay.slope_fade(), overlay.altitude_fade()])
}

/// The most metres of soil that lie on a ground's hard ground now.
pub fn deepest_soil(ground: &Ground) -> f32 {
    ground.field.deepest_soil()
}

/// The most metres by which a ground's tracks may lie above its undisturbed surface.
pub fn highest(ground: &Ground) -> f32 {
    ground.field.highest()
}

/// The unit vector of a heading, along x and z.
pub fn towards(heading: f32) -> Vec2 {
    crate::weather::towards(heading)
}

/// How much weather a ground has had.
pub fn weathering(ground: &Ground) -> Weathering {
    ground.field.weather.weathering()
}

/// What the weather so far has made of a ground.
pub fn season(ground: &Ground) -> &Season {
    &ground.field.season
}

/// A terrain whose heights and shares are those after that weather.
pub fn in_season(mut terrain: Terrain, season: &Season) -> Terrain {
    terrain.season = *season;
    terrain
}

/// A tile's cells as the host has them or predicts them. None while it is on its way from the disk.
pub fn stored_tile(ground: &mut Ground, tile: IVec2) -> Result<Option<Stored<'_>>, Error> {
    match ground.prediction.tile(tile) {
        Some(predicted) => Ok(Some(predicted)),
        None => ground.field.stored_tile(tile),
    }
}

/// The slot in which the executor has newer cells of a tile, and the weather that they have had.
pub fn stale_slot(ground: &Ground, tile: IVec2) -> Option<(u32, Exposed)> {
    (ground.field.stale_slot(tile)).filter(|_| ground.prediction.tile(tile).is_none())
}

/// The changes of the cells that the host has.
pub fn host_changes(ground: &Ground) -> &Changes {
    ground.field.changes()
}

/// The changes of the newest cells, whether the host or the executor has them.
pub fn newest_changes(ground: &Ground) -> &Changes {
    ground.field.newest_changes()
}

/// What has happened to a ground since the last call. Nothing is kept before the first.
pub fn take_events(ground: &mut Ground) -> Vec<Event> {
    let field = &mut ground.field;
    field.events.take(&field.atlas, field.settings.cell_size)
}

/// A place of the field before any track, in the ground's own space: the surface, the direction in
/// which soil lies on it, and that soil. None beside the field.
pub fn undisturbed(ground: &Ground, at: DVec2) -> Option<(DVec3, Vec3, Cover)> {
    let location = ground.location(at)?;
    let cover = location.site.cover();
    let lift = location.along * cover.total_depth;
    Some((
        location.site.position + lift.as_dvec3(),
        location.along,
        cover,
    ))
}

/// The soil of a soft layer, as soft as rain has made it.
pub fn soil_of(ground: &Ground, layer: usize) -> &crate::Soil {
    ground.field.bed.soil_of(layer)
}

/// The sole of a foot, or one that a game has made.
pub fn sole(shape: &Shape) -> Option<&Sole> {
    match shape {
        Shape::LeftBoot => Some(&FEET[0]),
        Shape::RightBoot => Some(&FEET[1]),
        Shape::Paw => Some(&FEET[2]),
        Shape::Hoof => Some(&FEET[3]),
        Shape::Sole(sole) if !is_scuff(shape) => Some(sole),
        _ => None,
    }
}

/// Whether it is the groove that a heel or a toe drags.
pub fn is_scuff(shape: &Shape) -> bool {
    matches!(shape, Shape::Sole(sole) if sole.id() == FEET[4].id())
}

/// A hash of a sole's shape.
pub fn sole_id(sole: &Sole) -> u32 {
    sole.id()
}

/// The height of a sole's underside, from 0 to 1, at a share of its width and of its length from the
/// toe. None outside its outline.
pub fn sole_lift(sole: &Sole, at: Vec2) -> Option<f32> {
    let lifts = sole.lifts();
    let (mut sum, mut inside) = (0.0, 0.0);
    for (column, row, share) in lifts.around(at.as_dvec2()) {
        let lift = lifts.get(column, row);
        let share = share as f32 * f32::from(lift != Sole::OUTSIDE);
        (sum, inside) = (sum + share * f32::from(lift), inside + share);
    }
    (inside > 0.5).then(|| sum / inside / f32::from(Sole::OUTSIDE))
}

/// A sole's greatest lift over its width. None for a picture, which is as high as it sinks.
pub fn sole_height(sole: &Sole) -> Option<f32> {
    sole.height()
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

/// The bytes of a save that say who passed.
pub fn saved_pass_bytes(ground: &Ground) -> Result<usize, Error> {
    ground.field.passes.saved_bytes(&ground.field.weather)
}
