//! A tick as executors see it. "Qn" means fixed point with n bits below the point.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use crate::Weathering;

/// The most different soils under one field.
pub const MAX_SOILS: usize = crate::Material::MAX_SOILS;

/// Nodes along the side of a [`Lattice`]: one every 4 cells, on both edges of the tile.
pub const LATTICE_SIDE: usize = 9;

/// The bed under a tile, row after row.
///
/// From the lowest bit up, a node has 16 bits of depth in units of offset, 4 bits that index its
/// soil, and 4 that index the soil of the square of cells that it is the first corner of.
pub type Lattice = [u32; LATTICE_SIDE * LATTICE_SIDE];

/// One tick's work.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// What presses.
    pub pieces: Vec<Piece>,
    /// The forms that pieces index.
    pub forms: Vec<Form>,
    /// The tiles that can change.
    pub tiles: Vec<JobTile>,
    /// Each tile has a part, with the indices of the pieces that reach it in rising order.
    pub lists: Vec<u32>,
    /// The tiles whose soil can slump.
    pub settling: Vec<Settling>,
    /// The soils that lattices index.
    pub soils: [SoilRule; MAX_SOILS],
    /// The texels of every sole. It is the same allocation until a sole is added.
    pub atlas: Arc<Vec<u32>>,
    /// The weather that the tiles catch up with first.
    pub weathering: Weathering,
}

impl Job {
    /// The pieces that reach a tile, each with its index and its form.
    #[inline(always)]
    pub(crate) fn pieces_of(&self, tile: &JobTile) -> impl Iterator<Item = (usize, &Piece, &Form)> {
        self.list(tile).iter().map(|&index| {
            let piece = &self.pieces[index as usize];
            (index as usize, piece, &self.forms[piece.form as usize])
        })
    }

    /// The indices of the pieces that reach a tile.
    pub(crate) fn list(&self, tile: &JobTile) -> &[u32] {
        &self.lists[tile.first as usize..][..tile.count as usize]
    }
}

/// A tile that is pressed, or settles.
#[derive(Clone, Copy, Debug)]
pub struct JobTile {
    /// Its index among the field's slots.
    pub slot: u32,
    /// Its first cell.
    pub corner: [i32; 2],
    /// Where its part of [`Job::lists`] starts.
    pub first: u32,
    /// The length of that part.
    pub count: u32,
}

/// A tile that settles, and those that it exchanges soil with.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Settling {
    /// The 3 x 3 tiles centred on it, as indices into [`Job::tiles`], or [`WALL`](Self::WALL).
    pub around: [u32; 9],
}

impl Settling {
    /// Stands for a tile that does not settle.
    pub const WALL: u32 = u32::MAX;

    pub(crate) fn tile(&self) -> usize {
        self.around[4] as usize
    }
}

/// A [`Soil`](crate::Soil) in integers.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SoilRule {
    /// The share of the depth that lies above the packed floor, Q12.
    pub(crate) give: i32,
    /// The share of displaced soil that is not packed, Q12.
    pub(crate) loose: i32,
    pub(crate) max_rim: i32,
    /// The greatest step that holds between cells side by side, and corner to corner.
    pub(crate) talus: [i32; 2],
    /// The share of a step's excess that flows in an exchange, Q11: at most an eighth.
    pub(crate) rate: i32,
    pub(crate) padding: [i32; 2],
}

/// A part of a stamp that has one heading, and slides only along its own axes.
///
/// Lengths are in piece units, of which a cell has `65536 >> form.shift`, along `u` (to the right) and
/// `v` (backwards). Heights are in units of offset.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Piece {
    /// The cell that holds its centre.
    pub(crate) origin: [i32; 2],
    /// How many cells it reaches from there along x and z, rim included.
    pub(crate) reach: [i32; 2],
    /// The direction of `u`, Q16.
    pub(crate) axis: [i32; 2],
    /// The `u` and `v` of the origin's centre, in cells, Q16.
    pub(crate) start: [i32; 2],
    /// Half of how far it slides.
    pub(crate) slide: [i32; 2],
    /// How the rim grows along `u` and `v`, in 128ths a unit, Q12.
    pub(crate) ahead: [i32; 2],
    /// A hash of the stamp, which breaks ties.
    pub(crate) key: u32,
    /// Places the noise of the rim. It ignores the cell, so a print is the same anywhere.
    pub(crate) seed: u32,
    /// The phase of a wheel's tread at `v` = 0, Q24. A brush's dither, Q8.
    pub(crate) phase: i32,
    /// An index into [`Job::forms`].
    pub(crate) form: u32,
}

/// What pieces of one shape, size and load share wherever they lie. Units are those of [`Piece`].
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Form {
    /// Half the rectangle that the outline is drawn around.
    pub(crate) core: [i32; 2],
    /// The radii of the outline's corners, out to the top of the wall.
    pub(crate) radii: [i32; 2],
    /// Q14. For a sole, 256ths of a texel in a unit. Otherwise what makes the corners circular.
    pub(crate) scale: [i32; 2],
    /// Where the underside starts to curve. For a sole, its level's first texel and width.
    pub(crate) flat: [i32; 2],
    /// 2^22 over the radii of that curve. For a sole, first the units in a finest texel, Q8.
    pub(crate) curve: [i32; 2],
    /// Half a rectangle outside which it holds nothing down. Executors skip cells by it.
    pub(crate) bounds: [i32; 2],
    /// For each soil, 16 bits of how far it sinks.
    pub(crate) sinks: [u32; MAX_SOILS / 2],
    pub(crate) kind: u32,
    /// 1 if it stops at the packed floor, and 0 at the hard ground.
    pub(crate) loaded: u32,
    pub(crate) shift: u32,
    /// 2^20 over the width of the wall. For a brush, 2^26 over its radius.
    pub(crate) wall: i32,
    /// 2^20 over the width of the rim, or 0 for no rim.
    pub(crate) rim: i32,
    /// That width, rounded down, plus 1.
    pub(crate) rim_width: i32,
    /// A quarter of the underside's greatest lift. For a brush, what it digs at the centre, Q8.
    pub(crate) height: i32,
    /// Periods of a wheel's tread in a unit, Q24. A brush's falloff, Q5.
    pub(crate) pattern: i32,
    /// The depth of a wheel's tread.
    pub(crate) tread: i32,
    /// How high the wall flares on into an older rim.
    pub(crate) lip: i32,
    /// How many cells past its reach it wakes soil that slumps, and for how many ticks.
    pub(crate) halo: i32,
    pub(crate) ticks: u32,
}

impl Form {
    pub(crate) const FLAT: u32 = 0;
    pub(crate) const ROUND: u32 = 1;
    pub(crate) const WHEEL: u32 = 2;
    pub(crate) const SOLID: u32 = 3;
    pub(crate) const PICTURE: u32 = 4;
    pub(crate) const BRUSH: u32 = 5;
}

impl Piece {
    /// The first and last column, and the first and last row, that it reaches in a tile.
    #[inline(always)]
    pub(crate) fn span(&self, tile: &JobTile) -> [[usize; 2]; 2] {
        [0, 1].map(|axis| {
            let centre = self.origin[axis] - tile.corner[axis];
            let ends = [centre - self.reach[axis], centre + self.reach[axis]];
            ends.map(|end| end.clamp(0, crate::TILE_SIDE as i32 - 1) as usize)
        })
    }
}
