//! The noise that breaks walls and rims up. It belongs to the ground, so that a rut has the same
//! clods however fast it was made.
//!
//! It is a table, since that costs a tick one load for a cell. Only integer hashes and correctly
//! rounded operations make it, so it is the same on every machine.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{IVec2, Vec2, ivec2};

use super::JobTile;
use crate::TILE_SIDE;
use crate::blend::sat;
use crate::cell::{TILE_AREA, corner_of, points_between, tile_of};

/// Tiles after which it repeats: 6.4 m of the default cells.
const PERIOD: i32 = 10;
const CELLS: f32 = (PERIOD * TILE_SIDE as i32) as f32;
/// Tables that are kept for the next ground with the same cells.
const KEPT: usize = 4;

/// Four channels of a byte for each cell, tile after tile. The last is white.
#[derive(Clone, Debug, Default)]
pub struct Noise(Arc<Vec<u32>>);

/// Tables are equal only if one is a clone of the other.
impl PartialEq for Noise {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Noise {
    /// The lowest bit of a channel. Slabs are level plates about 17 cm across, most of them high.
    pub(crate) const SLABS: u32 = 0;
    /// Lumps of 3 to 12 cm that come in clusters, with 0 between them.
    pub(crate) const CLODS: u32 = 8;
    /// Smooth swells of about 25 cm, with creases between them.
    pub(crate) const FOLDS: u32 = 16;
    /// How many cells it has.
    pub const LENGTH: usize = (PERIOD * PERIOD) as usize * TILE_AREA;

    pub(crate) fn new(cell_size: f64) -> Self {
        static TABLES: Mutex<Vec<(f64, Noise)>> = Mutex::new(Vec::new());
        let mut tables = TABLES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, noise)) = tables.iter().find(|(size, _)| *size == cell_size) {
            return noise.clone();
        }
        let noise = Self(Arc::new(generate(cell_size as f32)));
        tables.insert(0, (cell_size, noise.clone()));
        tables.truncate(KEPT);
        noise
    }

    /// Every cell.
    pub fn cells(&self) -> &[u32] {
        &self.0
    }

    /// Where the cells of the tile with that first cell start.
    pub(crate) fn start(corner: [i32; 2]) -> usize {
        let within = tile_of(corner.into()).rem_euclid(IVec2::splat(PERIOD));
        (within.y * PERIOD + within.x) as usize * TILE_AREA
    }

    /// A tile's cells, row after row.
    #[inline(always)]
    pub(crate) fn of(&self, tile: &JobTile) -> &[u32] {
        &self.0[tile.noise as usize..][..TILE_AREA]
    }
}

/// By the finaliser of MurmurHash3.
fn hash(at: IVec2, seed: u32) -> u32 {
    let mut bits = (at.y as u32) << 16 ^ at.x as u32 ^ seed.wrapping_mul(0x9e37_79b1);
    bits = (bits ^ bits >> 16).wrapping_mul(0x85eb_ca6b);
    bits = (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35);
    bits ^ bits >> 16
}

/// One random point in each square of a grid that repeats.
struct Points {
    /// Squares along a side.
    side: i32,
    /// Each one's place in its square and a value, with a border of one square.
    points: Vec<(Vec2, f32)>,
}

impl Points {
    /// They are `spacing` cells apart, or two if that is more.
    fn new(spacing: f32, seed: u32) -> Self {
        let side = ((CELLS / spacing.max(2.0) + 0.5) as i32).max(1);
        let point = |square: IVec2| {
            let bytes = hash(square.rem_euclid(IVec2::splat(side)), seed).to_le_bytes();
            let [x, z, value, _] = bytes.map(|byte| f32::from(byte) / 255.0);
            (Vec2::new(x, z), value)
        };
        let squares = points_between(IVec2::NEG_ONE, IVec2::splat(side));
        let points = squares.map(point).collect();
        Self { side, points }
    }

    /// The squared distance in squares, and the value, of each of the nine points around a cell.
    fn around(&self, cell: IVec2) -> [(f32, f32); 9] {
        let at = (cell.as_vec2() + 0.5) * (self.side as f32 / CELLS);
        let own = at.as_ivec2();
        std::array::from_fn(|i| {
            let square = own + ivec2(i as i32 % 3 - 1, i as i32 / 3 - 1);
            let (place, value) =
                self.points[((square.y + 1) * (self.side + 2) + square.x + 1) as usize];
            ((square.as_vec2() + place).distance_squared(at), value)
        })
    }

    /// The value of the nearest point. The next fade in over `softness` of squared distance.
    fn patches(&self, cell: IVec2, softness: f32) -> f32 {
        let around = self.around(cell);
        let nearest = around
            .iter()
            .fold(f32::MAX, |least, point| least.min(point.0));
        let (mut sum, mut total) = (0.0, 0.0);
        for (distance, value) in around {
            let weight = sat(1.0 - (distance - nearest) / softness);
            (sum, total) = (sum + weight * weight * value, total + weight * weight);
        }
        sum / total
    }

    /// A dome around each point whose value is above `least`, the larger the higher that is.
    fn lumps(&self, cell: IVec2, least: f32) -> f32 {
        let dome = |(distance, value): (f32, f32)| {
            let size = sat((value - least) / (1.0 - least));
            (size * (0.6 + 0.4 * size) - 2.2 * distance).max(0.0).sqrt()
        };
        self.around(cell).map(dome).into_iter().fold(0.0, f32::max)
    }
}

fn generate(cell_size: f32) -> Vec<u32> {
    let points = |metres: f32, seed| Points::new(metres / cell_size, seed);
    let [slabs, chips, clusters] = [(0.17, 1), (0.06, 2), (0.25, 3)].map(|(m, s)| points(m, s));
    let [clods, crumbs, folds] = [(0.1, 4), (0.05, 5), (0.14, 6)].map(|(m, s)| points(m, s));
    let channels = |cell: IVec2| {
        let cluster = clusters.patches(cell, 0.9);
        let slab = 0.84 * slabs.patches(cell, 0.25) + 0.16 * chips.patches(cell, 0.6);
        let clod = (clods.lumps(cell, sat(1.15 - 1.3 * cluster).min(0.95)))
            .max(0.4 * crumbs.lumps(cell, 0.9 - 0.6 * cluster));
        let fold = 0.6 * cluster + 0.4 * folds.patches(cell, 0.9);
        let [slab, clod, fold] = [
            sat(1.7 * slab - 0.4) * sat(1.7 * slab - 0.4),
            clod,
            2.2 * fold - 0.6,
        ]
        .map(|share| (sat(share) * 255.0 + 0.5) as u8);
        u32::from_le_bytes([slab, clod, fold, hash(cell, 7) as u8])
    };
    points_between(IVec2::ZERO, IVec2::splat(PERIOD - 1))
        .flat_map(|tile| points_between(corner_of(tile), corner_of(tile + 1) - 1))
        .map(channels)
        .collect()
}
