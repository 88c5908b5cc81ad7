//! Reads tracks at points between cells.

use glam::{DVec2, IVec2, Vec2, Vec3};

use super::store::{Store, Stored};
use crate::cell::{index_of, tile_of};
use crate::executor::rule;
use crate::{Cell, FieldSettings, Weathering};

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

/// Reads cells that lie near one another, decompressing each tile once.
pub(crate) struct CellReader<'a> {
    store: &'a Store,
    settings: &'a FieldSettings,
    now: Weathering,
    /// The tiles last read, by the parity of their x and z.
    tiles: [(IVec2, Option<Stored<'a>>); 4],
}

impl<'a> CellReader<'a> {
    pub(super) fn new(store: &'a Store, settings: &'a FieldSettings, now: Weathering) -> Self {
        Self {
            store,
            settings,
            now,
            tiles: std::array::from_fn(|_| (IVec2::MAX, None)),
        }
    }

    pub fn rule(&self) -> u32 {
        self.settings.rule
    }

    fn tile(&mut self, tile: IVec2) -> Option<&Stored<'a>> {
        let entry = &mut self.tiles[((tile.x & 1) + 2 * (tile.y & 1)) as usize];
        if entry.0 != tile {
            let read = self.store.query(tile, self.now);
            *entry = (
                tile,
                read.map_err(|error| self.store.record_fault(error))
                    .unwrap_or(None),
            );
        }
        entry.1.as_ref()
    }

    /// The 3 x 3 cells from `first` on. None if they are known to be undisturbed.
    fn block(&mut self, first: IVec2) -> Option<[Cell; 9]> {
        let (now, mut block) = (self.now, [Cell::UNDISTURBED; 9]);
        if tile_of(first) == tile_of(first + 2) {
            let (cells, exposed) = self.tile(tile_of(first))?;
            if exposed.then == now {
                for (row, three) in block.chunks_exact_mut(3).enumerate() {
                    three.copy_from_slice(&cells[index_of(first + IVec2::Y * row as i32)..][..3]);
                }
                return Some(block);
            }
        }
        for (i, cell) in (0..).zip(&mut block) {
            let at = first + IVec2::new(i % 3, i / 3);
            if let Some((cells, exposed)) = self.tile(tile_of(at)) {
                *cell = exposed.weathered(cells[index_of(at)], index_of(at), now);
            }
        }
        Some(block)
    }

    /// The quadratic B-spline of the nearest 3 x 3 cells. `bricks.wgsl` has its twin.
    pub fn sample(&mut self, at: DVec2) -> TrackSample {
        let cell_size = self.settings.cell_size;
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
        let Some(cells) = self.block(first) else {
            return sample;
        };
        let ([across, down], [rise, fall]) = ([t.x, t.y].map(weights), [t.x, t.y].map(slopes));
        for (row, cells) in cells.chunks_exact(3).enumerate() {
            for (column, &cell) in cells.iter().enumerate() {
                let (across, down) = (across[column], down[row]);
                let offset = f32::from(cell.offset()) * Cell::UNIT;
                sample.offset += across * down * offset;
                sample.gradient += offset * Vec2::new(rise[column] * down, across * fall[row]);
                sample.unloaded += across * down * rule::unloaded(cell) as f32 * Cell::UNIT;
                sample.packing += across * down * f32::from(cell.packing());
                sample.mark += across * down * f32::from(cell.trail());
            }
        }
        (sample.packing, sample.mark) = (sample.packing / 255.0, sample.mark / 255.0);
        sample
    }
}
