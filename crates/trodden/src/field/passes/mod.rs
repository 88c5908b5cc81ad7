//! Who passed where, when and which way: a log on the host, made from the stamps alone.

mod intake;
mod record;
mod region;
mod saved;
mod shelves;

use glam::{DVec2, IVec2};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::intake::{Intake, Leg};
pub(crate) use self::record::Record;
pub(crate) use self::region::Region;
pub(super) use self::saved::{SavedPasses, write as write_passes};
pub(super) use self::shelves::FrozenPasses;
use self::shelves::Shelves;
use super::bed::Bed;
use super::cold::ColdTiles;
use super::compression::CompressedTile;
use super::sector::sector_side;
use crate::bytes::Writer;
use crate::weather::WeatherSums;
use crate::{Error, FieldSettings, TILE_SIDE, Tick};

/// Fewer stamps than this are not worth another thread.
const LEAST_STAMPS: usize = 1024;

pub(crate) struct PassLog {
    settings: FieldSettings,
    shelves: Shelves,
    /// Of the tick that was last gathered, in their order.
    legs: Vec<Leg>,
}

/// The tick.
impl PassLog {
    pub(super) fn new(settings: FieldSettings) -> Self {
        Self {
            settings,
            shelves: Shelves::default(),
            legs: Vec::new(),
        }
    }

    pub(super) fn share_page_file(&mut self, tiles: &ColdTiles) {
        self.shelves.cold.share_page_file(tiles);
    }

    /// Brings the regions that a tick changes into memory, and returns whether they are all there.
    pub(super) fn gather(&mut self, tick: &Tick, wait: bool) -> Result<bool, Error> {
        let stamps = if tick.rule > 1 { &tick.stamps[..] } else { &[] };
        let cell_size = self.settings.cell_size;
        let cut = |(batch, stamps): (usize, &[_])| {
            let mut legs = Vec::with_capacity(stamps.len());
            for (stamp, index) in stamps.iter().zip((batch * LEAST_STAMPS) as u32..) {
                Leg::cut(stamp, index, cell_size, &mut legs);
            }
            legs
        };
        let batches: Vec<_> = stamps
            .par_chunks(LEAST_STAMPS)
            .enumerate()
            .map(cut)
            .collect();
        self.legs = batches.concat();
        self.legs.par_sort_unstable_by_key(|leg| leg.order);

        let cold = &self.shelves.cold;
        if cold.counts() == [0; 2] {
            return Ok(true);
        }
        let resting = |legs: &[Leg]| {
            let regions = legs
                .chunk_by(Leg::shares_region)
                .map(|legs| legs[0].region());
            Vec::from_iter(regions.filter(|region| cold.contains(region.key)))
        };
        let mut wanted: Vec<_> = self.legs.par_chunks(LEAST_STAMPS).map(resting).collect();
        wanted.extend(tick.resets().map(|cells| self.split(self.area(cells)).1));
        let mut is_ready = true;
        for region in wanted.concat() {
            is_ready &= self.shelves.fetch(region, tick.number, wait)?;
        }
        Ok(is_ready)
    }

    /// The sectors whose records the tick that was gathered adds to.
    pub(super) fn gathered_sectors(&self) -> impl Iterator<Item = IVec2> {
        (self.legs.iter()).map(|leg| leg.region().sector(self.settings.cell_size))
    }

    /// Adds the stamps of the tick that was gathered, after its weather.
    pub(super) fn record(&mut self, tick: &Tick, bed: &Bed, weather: &WeatherSums) {
        let intake = Intake {
            stamps: &tick.stamps,
            bed,
            weather,
            tick: tick.number,
            tick_rate: self.settings.tick_rate,
        };
        let mut legs = std::mem::take(&mut self.legs);
        let least = if legs.len() < LEAST_STAMPS / 4 {
            usize::MAX
        } else {
            1
        };
        let (mut rest, mut work) = (&mut legs[..], Vec::new());
        for (index, shard) in self.shelves.shards.iter_mut().enumerate() {
            let count = rest.partition_point(|leg| leg.shard() == index);
            work.extend((rest.split_off_mut(..count).filter(|_| count > 0)).zip(Some(shard)));
        }
        work.into_par_iter()
            .with_min_len(least)
            .for_each(|(legs, shard)| {
                for legs in legs.chunk_by_mut(Leg::shares_region) {
                    shard.edit(legs[0].region(), tick.number, |records| {
                        intake.add(legs, records)
                    });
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
