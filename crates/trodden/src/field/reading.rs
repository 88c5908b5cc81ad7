//! Reads a field: between its cells, tile by tile, and as a whole.

use glam::{DVec2, IVec2, Vec2, Vec3};
use rayon::prelude::*;
use twox_hash::XxHash3_64;

use super::Field;
use super::store::Stored;
use crate::cell::{BLANK_TILE, index_of, tile_of};
use crate::executor::{Freshness, rule};
use crate::{Cell, Error, TileCells, Weathering};

/// What tracks have done to a point.
#[derive(Clone, Copy, Default)]
pub(crate) struct TrackSample {
    /// In metres, and in metres a metre.
    pub offset: f32,
    pub gradient: Vec2,
    /// The offset before any load pressed it, in metres.
    pub unloaded: f32,
    /// From 0 to 1.
    pub packing: f32,
    pub mark: f32,
}

/// What a ground's tracks amount to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// A hash of every cell, and not of the clock. Grounds that agree have the same.
    pub hash: u64,
    /// How many tiles differ from undisturbed ground.
    pub tiles: usize,
    /// How many contacts have pressed.
    pub contacts: u64,
    /// Cubic metres that contacts have displaced or toppled: what they raised and packed together.
    pub dug: f64,
    /// Cubic metres of that which lie in rims and heaps, or wait under a contact for room to do so.
    pub raised: f64,
    /// Cubic metres packed into the soil.
    pub packed: f64,
    /// Cubic metres that soft brushes have removed.
    pub brushed: f64,
    /// Cubic metres that heaps have poured on.
    pub added: f64,
    /// Cubic metres that scoops have taken out, or that have melted.
    pub taken: f64,
}

/// Where a ground's tracks are kept just now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Tiles that are ready for use.
    pub resident_tiles: usize,
    /// Those of them whose soil is still settling.
    pub awake_tiles: usize,
    /// Tiles that are compressed in memory.
    pub compressed_tiles: usize,
    /// Tiles on disk.
    pub paged_tiles: usize,
    /// The memory that all of them take on the host.
    pub bytes: usize,
}

/// Reads cells that lie near one another, decompressing each tile once.
pub(crate) struct CellReader<'a> {
    field: &'a Field,
    now: Weathering,
    /// The tiles last read, by the parity of their x and z.
    tiles: [(IVec2, Option<Stored<'a>>); 4],
}

impl CellReader<'_> {
    pub fn rule(&self) -> u32 {
        self.field.settings.rule
    }

    fn cell(&mut self, cell: IVec2) -> Cell {
        let tile = tile_of(cell);
        let entry = &mut self.tiles[((tile.x & 1) + 2 * (tile.y & 1)) as usize];
        if entry.0 != tile {
            let read = self.field.store.read(tile, self.now);
            *entry = (
                tile,
                read.map_err(|error| self.field.fault.get_or_init(|| error))
                    .unwrap_or(None),
            );
        }
        let weathered = |(cells, then): &Stored| cells[index_of(cell)].weathered(*then, self.now);
        entry.1.as_ref().map_or(Cell::UNDISTURBED, weathered)
    }

    /// The quadratic B-spline of the nearest 3 x 3 cells. `tracks.wgsl` has its twin.
    pub fn sample(&mut self, at: DVec2) -> TrackSample {
        let cell_size = self.field.settings.cell_size;
        let at = (at / cell_size).clamp(DVec2::splat(-1.0e9), DVec2::splat(1.0e9));
        let (first, t) = (at.floor().as_ivec2() - 1, at.fract_gl().as_vec2());
        let weights = |t: f32| {
            Vec3::new(
                0.5 * (1.0 - t) * (1.0 - t),
                0.5 + t * (1.0 - t),
                0.5 * t * t,
            )
        };
        let slopes = |t: f32| Vec3::new(t - 1.0, 1.0 - 2.0 * t, t) / cell_size as f32;
        let mut sample = TrackSample::default();
        for (row, column) in (0..9).map(|i| (i / 3, i % 3)) {
            let cell = self.cell(first + IVec2::new(column as i32, row as i32));
            let (across, down) = (weights(t.x)[column], weights(t.y)[row]);
            let offset = f32::from(cell.offset()) * Cell::UNIT;
            sample.offset += across * down * offset;
            sample.gradient +=
                offset * Vec2::new(slopes(t.x)[column] * down, across * slopes(t.y)[row]);
            sample.unloaded += across * down * rule::unloaded(cell) as f32 * Cell::UNIT;
            sample.packing += across * down * f32::from(cell.packing()) / 255.0;
            sample.mark += across * down * f32::from(cell.trail()) / 255.0;
        }
        sample
    }
}

impl Field {
    pub fn reader(&self) -> CellReader<'_> {
        let tiles = std::array::from_fn(|_| (IVec2::MAX, None));
        CellReader {
            field: self,
            now: self.weather.weathering(),
            tiles,
        }
    }

    /// The most metres by which any cell may lie above the undisturbed surface.
    pub fn highest(&self) -> f32 {
        let rims = self.bed.soils.iter().map(|(soil, _)| soil.max_rim);
        rims.fold(if self.has_heaps { 2.0 } else { 0.0 }, f32::max)
    }

    pub fn tiles(&self) -> Vec<IVec2> {
        let mut tiles: Vec<_> = self.store.tiles().collect();
        tiles.sort_unstable_by_key(|tile| (tile.y, tile.x));
        tiles
    }

    /// None while the tile is on its way from the disk.
    pub fn read_tile(&mut self, tile: IVec2) -> Result<Option<TileCells>, Error> {
        let is_here = self.store.cold.fetch(tile, false)?;
        is_here
            .then(|| self.store.caught_up(tile, self.weather.weathering()))
            .transpose()
    }

    pub fn summary(&mut self) -> Result<Summary, Error> {
        self.poll(Freshness::Exact);
        let (store, now) = (&self.store, self.weather.weathering());
        let hash_of = |tile: IVec2| {
            let cells = store.caught_up(tile, now)?;
            let hash =
                XxHash3_64::oneshot_with_seed(bytemuck::cast(tile), bytemuck::cast_slice(&cells));
            Ok(if cells == BLANK_TILE {
                (0, 0)
            } else {
                (hash, 1)
            })
        };
        let add =
            |a: (u64, usize), b: (u64, usize)| Ok::<_, Error>((a.0.wrapping_add(b.0), a.1 + b.1));
        let (hash, tiles) = self
            .tiles()
            .into_par_iter()
            .map(hash_of)
            .try_reduce(|| (0, 0), add)?;
        let (ledger, volume) = (self.ledger, |units: u64| self.settings.volume(units as i64));
        let surpluses = self
            .awake
            .iter()
            .map(|&slot| store.slots[slot as usize].surplus);
        let raised = surpluses.fold(
            ledger.raised.wrapping_sub(ledger.added),
            u64::wrapping_add_signed,
        );
        Ok(Summary {
            hash,
            tiles,
            contacts: self.stamps,
            dug: volume(ledger.dug),
            raised: volume(raised),
            packed: volume(ledger.dug.wrapping_sub(raised)),
            brushed: volume(ledger.brushed),
            added: volume(ledger.added),
            taken: volume(ledger.taken),
        })
    }

    pub fn usage(&self) -> Usage {
        let [compressed_tiles, paged_tiles] = self.store.cold.counts();
        Usage {
            resident_tiles: self.store.resident.len(),
            awake_tiles: self.awake.len(),
            compressed_tiles,
            paged_tiles,
            bytes: self.store.memory(),
        }
    }
}
