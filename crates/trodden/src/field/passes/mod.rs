//! Who passed where, when and which way: a log on the host, made from the stamps alone.

mod intake;
mod record;
mod region;
mod saved;
mod shelves;

use glam::{DVec2, IVec2};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::intake::{Intake, Leg, Legs};
pub(crate) use self::record::Record;
pub(crate) use self::region::Region;
pub(super) use self::saved::{SavedPasses, write as write_passes};
pub(super) use self::shelves::FrozenPasses;
use self::shelves::{SHARDS, Shelves, shard_of};
use super::bed::Bed;
use super::cold::ColdTiles;
use super::compression::CompressedTile;
use super::residents::Residents;
use super::scratch::clear;
use super::sector::sector_side;
use crate::bytes::Writer;
use crate::stamp::Stamp;
use crate::weather::WeatherSums;
use crate::{Error, FieldSettings, TILE_SIDE, Tick};

/// Fewer stamps than this are not worth another thread.
const LEAST_STAMPS: usize = 1024;

pub(crate) struct PassLog {
    settings: FieldSettings,
    shelves: Shelves,
    /// A tick's legs by batch and shard. They are kept for their allocations.
    batches: Vec<[Vec<Leg>; SHARDS]>,
}

/// Rule 1 keeps no records.
fn recorded(tick: &Tick) -> &[Stamp] {
    if tick.rule > 1 { &tick.stamps } else { &[] }
}

/// The tick.
impl PassLog {
    pub(super) fn new(settings: FieldSettings) -> Self {
        Self {
            settings,
            shelves: Shelves::default(),
            batches: Vec::new(),
        }
    }

    pub(super) fn share_page_file(&mut self, tiles: &ColdTiles) {
        self.shelves.cold.share_page_file(tiles);
    }

    /// The regions that a tick adds records to, some of them more than once.
    fn regions_of(&self, tick: &Tick, is_wanted: impl Fn(Region) -> bool + Sync) -> Vec<Region> {
        let regions = |stamps: &[Stamp]| {
            let mut regions = Vec::new();
            Leg::cut_all(stamps, 0, self.settings.cell_size, |leg| {
                regions.extend(Some(leg.region).filter(|&region| is_wanted(region)))
            });
            regions
        };
        let batches = recorded(tick).par_chunks(LEAST_STAMPS).map(regions);
        batches.collect::<Vec<_>>().concat()
    }

    /// Brings the regions that a tick changes into memory, and returns whether they are all there.
    pub(super) fn gather(&mut self, tick: &Tick, wait: bool) -> Result<bool, Error> {
        let cold = &self.shelves.cold;
        if cold.counts() == [0; 2] {
            return Ok(true);
        }
        let mut wanted = self.regions_of(tick, |region| cold.contains(region.key));
        wanted.extend((tick.resets()).flat_map(|cells| self.split(self.area(cells)).1));
        let mut is_ready = true;
        for region in wanted {
            is_ready &= self.shelves.fetch(region, tick.number, wait)?;
        }
        Ok(is_ready)
    }

    /// The sectors whose records a tick adds to.
    pub(super) fn sectors(&self, tick: &Tick) -> impl Iterator<Item = IVec2> {
        let regions = self.regions_of(tick, |_| true).into_iter();
        regions.map(|region| region.sector(self.settings.cell_size))
    }

    /// Adds the stamps of a tick that was gathered, after its weather.
    pub(super) fn record(
        &mut self,
        tick: &Tick,
        bed: &Bed,
        residents: &Residents,
        weather: &WeatherSums,
    ) {
        let stamps = recorded(tick);
        let intake = Intake {
            stamps,
            bed,
            residents,
            weather,
            tick: tick.number,
            tick_rate: self.settings.tick_rate,
        };
        let batch = LEAST_STAMPS.max(stamps.len().div_ceil(SHARDS));
        (self.batches).resize_with(stamps.len().div_ceil(batch), Default::default);
        let batches = (self.batches.par_iter_mut().zip(stamps.par_chunks(batch))).enumerate();
        batches.for_each(|(index, (by_shard, stamps))| {
            by_shard.iter_mut().for_each(clear);
            Leg::cut_all(stamps, (index * batch) as u32, bed.cell_size, |leg| {
                by_shard[shard_of(leg.region)].push(leg)
            });
        });
        let least = match stamps.len() < LEAST_STAMPS / 4 {
            true => SHARDS,
            false => 1,
        };
        let shards = self.shelves.shards.par_iter_mut().enumerate();
        shards.with_min_len(least).for_each(|(index, shard)| {
            let mut regions = FxHashMap::<Region, Legs>::default();
            for leg in self.batches.iter().flat_map(|by_shard| &by_shard[index]) {
                intake.gather(regions.entry(leg.region).or_default(), *leg);
            }
            for (region, legs) in regions {
                shard.edit(region, tick.number, |records| intake.add(legs, records));
            }
        });
    }

    /// Removes the records between two cells, in the tick that was gathered.
    pub(super) fn reset(&mut self, cells: [IVec2; 2], tick: u64, weather: &WeatherSums) {
        let area = self.area(cells);
        let (covered, cut) = self.split(area);
        covered
            .into_iter()
            .for_each(|region| self.shelves.remove(region));
        for region in cut {
            self.shelves.edit(region, tick, |records| {
                let left = records
                    .iter()
                    .flat_map(|record| record.outside(region, area));
                *records = left.flatten().collect();
                records.sort_by(|a, b| a.end.total_cmp(&b.end));
                intake::tidy(records, weather);
            });
        }
    }

    fn area(&self, [first, last]: [IVec2; 2]) -> [DVec2; 2] {
        [first, last + 1].map(|cell| cell.as_dvec2() * self.settings.cell_size)
    }

    /// The regions that lie wholly within an area, and those that its border cuts.
    fn split(&self, area @ [low, high]: [DVec2; 2]) -> (Vec<Region>, Vec<Region>) {
        let regions = self.shelves.around(area, Region::OVERHANG);
        regions.into_iter().partition(|region| {
            let [first, last] = region.bounds(Region::OVERHANG);
            low.cmple(first).all() && high.cmpgt(last).all()
        })
    }

    /// Pages out what is past `budget` bytes, before the tick `now`.
    pub(super) fn trim(
        &mut self,
        budget: usize,
        now: u64,
        weather: &WeatherSums,
    ) -> Result<(), Error> {
        self.shelves.trim(budget, now, weather)
    }

    pub(super) fn memory(&self) -> usize {
        self.shelves.memory()
    }
}

/// Queries.
impl PassLog {
    /// Calls `visit` with the records whose way, or `with_outlines` whose outline, may meet an area.
    /// Returns a failure of the disk, after visiting all that it could read.
    pub(super) fn visit(
        &self,
        area: [DVec2; 2],
        with_outlines: bool,
        weather: &WeatherSums,
        mut visit: impl FnMut(Region, &Record),
    ) -> Result<(), Error> {
        let margin = if with_outlines {
            Region::REACH
        } else {
            Region::OVERHANG
        };
        // Looking all of them up first lets their waits for memory overlap.
        let regions = self.shelves.around(area, margin);
        let mut outcome = Ok(());
        for regions in regions.chunks(64) {
            let read = |&region: &Region| {
                let records = self
                    .shelves
                    .get(region)
                    .map_err(|error| outcome = Err(error));
                Some((region, records.ok()?))
            };
            for (region, records) in regions.iter().filter_map(read).collect::<Vec<_>>() {
                let left = records.iter().filter(|record| !record.is_erased(weather));
                left.for_each(|record| visit(region, record));
            }
        }
        outcome
    }
}

/// Saves and undo.
impl PassLog {
    pub(super) fn freeze(&self) -> FrozenPasses {
        self.shelves.freeze()
    }

    /// Replaces the records of some sectors, or all. They keep their ages at the tick `now`, whatever
    /// the save's tick rate.
    pub(super) fn load(&mut self, saved: SavedPasses, sectors: Option<&[IVec2]>, now: u64) {
        let cell_size = self.settings.cell_size;
        let own = |&sector: &IVec2| {
            let area = [0.0, 1.0].map(|side| (sector.as_dvec2() + side) * sector_side(cell_size));
            let near = self.shelves.around(area, 0.0).into_iter();
            near.filter(move |region| region.sector(cell_size) == sector)
        };
        let old = sectors.map_or_else(|| self.regions(), |all| all.iter().flat_map(own).collect());
        old.into_iter()
            .for_each(|region| self.shelves.remove(region));
        let (tick_rate, end) = (self.settings.tick_rate, now as f64);
        let scale = f64::from(tick_rate) / f64::from(saved.tick_rate);
        for (region, mut records) in saved.regions {
            for record in records.iter_mut().filter(|_| tick_rate != saved.tick_rate) {
                let times = [record.start, record.end].map(|time| end - (end - time) * scale);
                [record.start, record.end] = times.map(|time| time.max(-1.0e30));
            }
            self.shelves.edit(region, 0, |all| *all = records);
        }
    }

    /// The bytes that a save takes for them.
    pub fn saved_bytes(&self, weather: &WeatherSums) -> Result<usize, Error> {
        let mut out = Writer::default();
        saved::write(&self.freeze(), self.shelves.regions(), weather, &mut out)?;
        Ok(out.seal().len() - size_of::<u64>())
    }

    pub fn regions(&self) -> Vec<Region> {
        self.shelves.regions().collect()
    }

    /// The regions whose records may have changed with some tiles.
    pub fn regions_near(&self, tiles: &[IVec2]) -> FxHashSet<Region> {
        let side = TILE_SIDE as f64 * self.settings.cell_size;
        let near = |&tile: &IVec2| {
            Region::around(
                [tile, tile + 1].map(|at| at.as_dvec2() * side),
                Region::REACH,
            )
            .0
        };
        tiles.iter().flat_map(near).collect()
    }

    /// A region's records, for [`restore`](Self::restore). None if it has none.
    pub fn packed(&self, region: Region) -> Result<Option<CompressedTile>, Error> {
        Ok(shelves::pack(&self.shelves.get(region)?))
    }

    /// Replaces a region's records, before the tick `now`.
    pub fn restore(&mut self, region: Region, packed: Option<&CompressedTile>, now: u64) {
        self.shelves.remove(region);
        let mut records = packed.map(shelves::unpack).unwrap_or_default();
        // A load may have turned the clock back since.
        for record in &mut records {
            [record.start, record.end] =
                [record.start, record.end].map(|time| time.min(now as f64));
        }
        self.shelves.edit(region, 0, |all| *all = records);
    }
}
