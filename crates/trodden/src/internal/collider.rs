//! Cuts a terrain's hard ground into heightfields, for an engine's colliders.

use glam::{DVec2, UVec2, Vec2};

use crate::internal::reader::differences;
use crate::{Grid, Terrain};

/// Cells along a collider, so that an edit rebuilds little.
const TILE: u32 = 128;
/// Around holes, cells are halved while they stay this many metres wide.
const FINEST_CELL: f64 = 0.25;
/// But a terrain has no more along a side than this, or than its mask has.
const MOST_CELLS: u32 = 2048;

/// A rectangle of a terrain.
pub struct Part {
    /// Along x and z, in metres.
    pub middle: Vec2,
    /// In metres.
    pub size: Vec2,
    /// Along x and z.
    pub cells: UVec2,
    /// At the cells' corners. Those of the least x come first.
    pub heights: Vec<f32>,
    /// The cells to leave out.
    pub holes: Vec<UVec2>,
}

/// All of a terrain's, with None where one is as `before`.
pub fn parts(terrain: &Terrain, before: Option<&Terrain>) -> Vec<Option<Part>> {
    let lattice = Lattice::of(terrain);
    let edits = (before.filter(|before| Lattice::of(before) == lattice))
        .and_then(|before| lattice.edits(terrain, before));
    let tiles = lattice.cells.map(|side| side.div_ceil(TILE));
    let tile = |index: u32| {
        let first = UVec2::new(index % tiles.x, index / tiles.x) * TILE;
        let last = (first + TILE).min(lattice.cells);
        let touches = |[low, high]: &[UVec2; 2]| low.cmplt(last).all() && high.cmpgt(first).all();
        (edits.as_ref().is_none_or(|edits| edits.iter().any(touches)))
            .then(|| lattice.part(terrain, [first, last]))
    };
    (0..tiles.element_product()).map(tile).collect()
}

/// The finest cells that a terrain's colliders have.
#[derive(Clone, Copy, PartialEq)]
struct Lattice {
    /// Of the terrain, in metres.
    size: DVec2,
    cells: UVec2,
    /// Cells along a square of the heightmap: a power of two, and 1 without holes.
    splits: UVec2,
}

impl Lattice {
    fn of(terrain: &Terrain) -> Self {
        let (size, squares) = (
            terrain.heightfield().size(),
            squares(terrain.heightfield().heights()),
        );
        let wanted = terrain.holes().map_or(UVec2::ZERO, |mask| {
            let most = mask.size().max(UVec2::splat(MOST_CELLS));
            (size / FINEST_CELL).as_uvec2().min(most)
        });
        let splits = (wanted / squares).map(|times| 1 << times.max(1).ilog2());
        Self {
            size,
            cells: squares * splits,
            splits,
        }
    }

    /// The corners of each part that an edit may have changed. None if that is not known.
    fn edits(self, new: &Terrain, old: &Terrain) -> Option<Vec<[UVec2; 2]>> {
        let [new_heights, old_heights] = [new, old].map(|terrain| terrain.heightfield().heights());
        let mut edits = self.differences(new_heights, old_heights)?;
        match (new.holes(), old.holes()) {
            (Some(new), Some(old)) => edits.extend(self.differences(new, old)?),
            (None, None) => {}
            _ => return None,
        }
        Some(edits)
    }

    /// A sample counts as far as the next one.
    fn differences<T: Copy>(self, new: &Grid<T>, old: &Grid<T>) -> Option<Vec<[UVec2; 2]>> {
        let scale = self.cells.as_dvec2() / squares(new).as_dvec2();
        let reach = |[first, last]: [UVec2; 2]| {
            let [low, high] = [first.as_dvec2() - 1.0, last.as_dvec2() + 1.0].map(|at| at * scale);
            [low.as_uvec2(), high.ceil().as_uvec2()]
        };
        Some(differences(new, old)?.into_iter().map(reach).collect())
    }

    fn point(self, corner: DVec2) -> DVec2 {
        (corner / self.cells.as_dvec2() - 0.5) * self.size
    }

    /// Without a hole in it, its cells are as large as the heightmap's squares.
    fn part(self, terrain: &Terrain, [first, last]: [UVec2; 2]) -> Part {
        let [low, high] = [first, last].map(|corner| self.point(corner.as_dvec2()));
        let has_holes = terrain.may_have_holes([low, high]);
        let step = if has_holes {
            UVec2::ONE
        } else {
            self.splits.min(UVec2::splat(TILE))
        };
        let (field, cells) = (terrain.heightfield(), (last - first) / step);
        let height = |at: UVec2| match first + at * step {
            at if self.splits == UVec2::ONE => field.heights().get(at.x, at.y),
            at => field.height(self.point(at.as_dvec2())) as f32,
        };
        let is_hole = |at: &UVec2| terrain.is_hole(self.point((first + at).as_dvec2() + 0.5));
        Part {
            middle: low.midpoint(high).as_vec2(),
            size: (high - low).as_vec2(),
            cells,
            heights: by_columns(cells + 1).map(height).collect(),
            holes: Vec::from_iter(by_columns(cells).filter(|at| has_holes && is_hole(at))),
        }
    }
}

/// The squares between a map's samples.
fn squares<T: Copy>(map: &Grid<T>) -> UVec2 {
    (map.size() - 1).max(UVec2::ONE)
}

fn by_columns(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.x).flat_map(move |x| (0..size.y).map(move |y| UVec2::new(x, y)))
}
