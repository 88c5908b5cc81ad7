//! A tick as executors see it. "Qn" means fixed point with n bits below the point.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::{Ledger, Noise};
use crate::{Exposed, Exposures, Weathering};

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
    /// The pieces of all of the tick's sweeps.
    pub pieces: Vec<Piece>,
    /// The forms that pieces index.
    pub forms: Vec<Form>,
    /// The tiles that can change.
    pub tiles: Vec<JobTile>,
    /// Each tile has a part, with the indices of the pieces that reach it in rising order.
    pub lists: Vec<u32>,
    /// The tiles whose soil can slump.
    pub settling: Vec<Neighbours>,
    /// How many rounds of exchanges those make.
    pub rounds: u32,
    /// For each exchange of a round, a bit for each axis along which soil flows in it.
    pub exchanges: [u8; 4],
    /// The tiles whose thin walls topple, before anything presses.
    pub toppling: Vec<Neighbours>,
    /// The first piece of each scoop, and the one after its last.
    pub scoops: Vec<[u32; 2]>,
    /// A hash of the tick's number, which picks the cells that get a surplus's odd units.
    pub turn: u32,
    /// The soils that lattices index.
    pub soils: [SoilRule; MAX_SOILS],
    /// The texels of every sole. It is the same allocation until a sole is added.
    pub atlas: Arc<Vec<u32>>,
    /// What breaks walls and rims up.
    pub noise: Noise,
    /// The weather that the tiles catch up with first.
    pub weathering: Weathering,
}

impl Job {
    /// The pieces that reach a tile, each with its index and its form.
    #[inline(always)]
    pub(crate) fn pieces_of(&self, tile: &JobTile) -> impl Iterator<Item = (usize, &Piece, &Form)> {
        self.list(tile).iter().map(|&index| {
            let (piece, form) = self.piece(index as usize);
            (index as usize, piece, form)
        })
    }

    /// A piece and its form.
    #[inline(always)]
    pub(crate) fn piece(&self, index: usize) -> (&Piece, &Form) {
        let piece = &self.pieces[index];
        (piece, &self.forms[piece.form as usize])
    }

    /// The loosening of the soils. They all have the same, since it depends only on the rule.
    pub(crate) fn loosening(&self) -> i32 {
        self.soils[0].loosening
    }

    /// What each scoop has taken.
    pub(crate) fn scooped(&self, rims: &[Rim]) -> impl Iterator<Item = u64> {
        (self.scoops.iter()).map(|&[first, end]| {
            let pieces = &rims[first as usize..end as usize];
            pieces.iter().map(|rim| rim.spilled).sum()
        })
    }

    /// The indices of the pieces that reach a tile.
    pub(crate) fn list(&self, tile: &JobTile) -> &[u32] {
        &self.lists[tile.first as usize..][..tile.count as usize]
    }
}

/// A tile that is pressed, settles or topples.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct JobTile {
    /// Its index among the field's slots.
    pub slot: u32,
    /// Its first cell.
    pub corner: [i32; 2],
    /// Where its part of [`Job::lists`] starts.
    pub first: u32,
    /// The length of that part.
    pub count: u32,
    /// How much its bed rises from cell to cell, along x and z.
    pub tilt: [i16; 2],
    /// Where its cells start in the noise.
    pub(crate) noise: u32,
    pub(crate) flags: u32,
    /// Which weather has reached its cells since the last job that it was in.
    pub exposures: Exposures,
}

impl JobTile {
    pub(crate) fn flags(conserves: bool, stays_awake: bool, topples: bool) -> u32 {
        u32::from(conserves) | u32::from(stays_awake) << 1 | u32::from(topples) << 2
    }

    /// Whether soil that finds no room in it goes to its surplus, where it would be packed.
    #[inline(always)]
    pub(crate) fn conserves(&self) -> bool {
        self.flags & 1 != 0
    }

    /// Whether it settles in the next tick too. Otherwise what is left of its surplus is packed.
    pub(crate) fn stays_awake(&self) -> bool {
        self.flags & 2 != 0
    }

    /// What its cells catch up from, if they have had the weather `then`.
    pub fn exposed(&self, then: Weathering) -> Exposed {
        Exposed {
            then,
            exposures: self.exposures,
        }
    }

    /// Of the tiles that a piece has displaced soil in, the one where this is greatest takes what
    /// was not laid down. It is never 0.
    #[inline(always)]
    pub(crate) fn rank(&self, piece: &Piece) -> u32 {
        let [x, z] = [0, 1].map(|axis| (self.corner[axis] - piece.origin[axis] + 32768) as u32);
        z << 16 | x
    }

    /// How much lower the bed is at a neighbour of a cell.
    #[inline(always)]
    pub(crate) fn fall(&self, (x, z): (isize, isize)) -> i32 {
        -i32::from(self.tilt[0]) * x as i32 - i32::from(self.tilt[1]) * z as i32
    }
}

/// A tile that settles or topples, and those around it that do the same.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Neighbours {
    /// The 3 x 3 tiles centred on it, as indices into [`Job::tiles`], or [`WALL`](Self::WALL).
    pub around: [u32; 9],
}

impl Neighbours {
    /// Stands for a tile that takes no part.
    pub const WALL: u32 = u32::MAX;

    /// The one in the middle.
    pub fn tile(&self) -> usize {
        self.around[4] as usize
    }
}

/// The sums of a piece's rim over all the tiles that it reaches.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rim {
    /// What it has displaced and not packed, or pours.
    pub spilled: u64,
    /// The total weight of the cells where that can land.
    pub weight: u32,
    /// The greatest [`rank`](JobTile::rank) of its tiles, or 0 while it has spilled nothing.
    pub home: u32,
    pub laid: u64,
}

impl Rim {
    /// Adds its part in a tile, and books what that takes away or brings.
    #[inline(always)]
    pub fn add(&mut self, form: &Form, rank: u32, spilled: u64, weight: u32, ledger: &mut Ledger) {
        if form.action == Form::POUR && weight > 0 && self.home == 0 {
            self.spilled = form.poured();
            ledger.added += self.spilled;
        }
        if spilled > 0 || (form.action == Form::POUR && weight > 0) {
            self.home = self.home.max(rank);
        }
        self.spilled += spilled;
        self.weight = self.weight.wrapping_add(weight);
    }

    /// What it leaves to the surplus of a tile of that `rank`. Dither can make this negative.
    pub fn remainder(&self, form: &Form, rank: u32) -> i64 {
        match form.conserves == 1 && self.home == rank {
            true => self.spilled.wrapping_sub(self.laid) as i64,
            false => 0,
        }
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
    /// The share of a step's excess that flows in an exchange, Q11: at most an eighth.
    pub(crate) rate: i32,
    /// The greatest step that holds between cells side by side, and corner to corner.
    pub(crate) talus: [i32; 2],
    /// The same above the undisturbed surface. It is no greater.
    pub(crate) loose_talus: [i32; 2],
    /// Levels of packing and trail mark that a cell loses for each unit that it is moved by.
    pub(crate) loosening: i32,
    /// The weight that a rim has in an older print, Q8.
    pub(crate) refill: i32,
    /// The most by which noise lowers the highest rim, and the channel of that noise.
    pub(crate) crest: i32,
    pub(crate) crest_noise: u32,
    /// The share of a thin wall that topples at a time, Q12, and about how much of it stays.
    pub(crate) topple: i32,
    pub(crate) stump: i32,
    /// A mask of the bits that what flows or topples is rounded by.
    pub(crate) rounding: i32,
    /// What a flow is multiplied by. It can be the greater, the fewer axes an exchange has.
    pub(crate) boost: i32,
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
    /// How a measure across its motion grows along `u` and `v`, Q10, and where that is 0.
    pub(crate) across: [i32; 2],
    pub(crate) aside: i32,
    /// If positive, the rim ends at this measure, and otherwise it starts at the negative of it.
    /// It fades over 256.
    pub(crate) swath: i32,
    /// A hash of the stamp, which breaks ties.
    pub(crate) key: u32,
    /// Places the rim's waves, or its dither.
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
    /// What it pours, in cells times units of offset. The low word comes first.
    pub(crate) volume: [u32; 2],
    pub(crate) rule: u32,
    pub(crate) action: u32,
    /// How far its load sinks into moved soil, or 0 if it takes no notice of that.
    pub(crate) sinkage: i32,
    /// The deepest that it goes below the undisturbed surface. It may be negative.
    pub(crate) limit: i32,
    /// How much steeper noise makes its wall at the most, Q8.
    pub(crate) tear: i32,
    /// The channels of noise for its wall, and for its rim and debris.
    pub(crate) wall_noise: u32,
    pub(crate) rim_noise: u32,
    /// The share of its depth that debris fills at the most, Q8, and how far inside that lies.
    pub(crate) debris: i32,
    pub(crate) scree: i32,
    /// The share of its depth that it digs on by in a tick, Q12.
    pub(crate) dig: i32,
    /// The least share of what it displaces that is not packed, Q12.
    pub(crate) thrown: i32,
    /// How far inside the top of its wall the rim starts.
    pub(crate) inset: i32,
    /// How steeply the rim rises from there, and what brings its crest to about 255, Q6.
    pub(crate) rise: i32,
    pub(crate) gain: i32,
    /// How much of the rim's weight is left to noise, Q8.
    pub(crate) clods: i32,
    /// The least of it that is left outside a piece's swath, Q8.
    pub(crate) least_side: i32,
    /// A mask of the bits that are dithered away from a cell's part of the rim.
    pub(crate) rounding: i32,
    /// 1 if all that it spills must be laid down, and none packed for want of room.
    pub(crate) conserves: u32,
    /// 1 if thin walls topple around it.
    pub(crate) shakes: u32,
    pub(crate) padding: [u32; 3],
}

impl Form {
    pub(crate) const FLAT: u32 = 0;
    pub(crate) const ROUND: u32 = 1;
    pub(crate) const WHEEL: u32 = 2;
    pub(crate) const SOLID: u32 = 3;
    pub(crate) const PICTURE: u32 = 4;
    pub(crate) const BRUSH: u32 = 5;

    /// Its actions. All but the first leave the soil under them loose.
    pub(crate) const PRESS: u32 = 0;
    pub(crate) const PUSH: u32 = 1;
    pub(crate) const TAKE: u32 = 2;
    pub(crate) const POUR: u32 = 3;

    pub(crate) fn poured(&self) -> u64 {
        bytemuck::cast(self.volume)
    }

    /// Books what a piece of this form has removed from cells.
    pub(super) fn book_dug(&self, ledger: &mut Ledger, volume: u64) {
        match self.action {
            Self::TAKE => ledger.taken += volume,
            _ => ledger.dug += volume,
        }
    }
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
