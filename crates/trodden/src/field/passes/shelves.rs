//! Every region's records, wherever they are kept.

use std::borrow::Cow;
use std::sync::Arc;

use glam::DVec2;
use rustc_hash::FxHashMap;
use twox_hash::XxHash3_64;

use super::record::Record;
use super::region::Region;
use crate::Error;
use crate::field::cold::{ColdTiles, FrozenTiles};
use crate::field::compression::CompressedTile;
use crate::weather::WeatherSums;

pub(super) const SHARDS: usize = 32;
/// The maps in a shard. A tick after a snapshot copies those that it changes.
const MAPS: usize = 16;
/// Bytes that a region takes in its map and the allocator.
const OVERHEAD: usize = 96;

/// Its map among those of all shards.
fn map_of(region: Region) -> usize {
    let [x, z] = region.key.as_uvec2().to_array();
    let hash = (x.wrapping_mul(0x85eb_ca77)).wrapping_add(z.wrapping_mul(0x9e37_79b1));
    (hash >> (32 - (SHARDS * MAPS).ilog2())) as usize
}

pub(super) fn shard_of(region: Region) -> usize {
    map_of(region) / MAPS
}

/// Each region's records, with the last tick that used it, plus 1.
type Map = FxHashMap<Region, (u64, Vec<Record>)>;

/// Regions that are ready for use. One thread works on a shard.
#[derive(Clone, Default)]
pub(super) struct Shard {
    maps: [Option<Arc<Map>>; MAPS],
    count: usize,
    bytes: usize,
}

/// By their number, since a copy of a shard has other capacities.
fn bytes_of(records: &[Record]) -> usize {
    match records.len() {
        0 => 0,
        count => count.next_power_of_two().max(4) * size_of::<Record>() + OVERHEAD,
    }
}

impl Shard {
    /// Changes the records of a region that is not at rest, in the tick with that number.
    pub fn edit(&mut self, region: Region, tick: u64, edit: impl FnOnce(&mut Vec<Record>)) {
        let map = Arc::make_mut(self.maps[map_of(region) % MAPS].get_or_insert_default());
        self.count -= map.len();
        let (used, records) = map.entry(region).or_default();
        *used = tick + 1;
        self.bytes -= bytes_of(records);
        edit(records);
        match records.is_empty() {
            true => _ = map.remove(&region),
            false => self.bytes += bytes_of(records),
        }
        self.count += map.len();
    }

    fn take(&mut self, region: Region) -> Vec<Record> {
        let mut taken = Vec::new();
        self.edit(region, 0, |records| taken = std::mem::take(records));
        taken
    }

    fn get(&self, region: Region) -> Option<&[Record]> {
        Some(&self.maps[map_of(region) % MAPS].as_ref()?.get(&region)?.1)
    }

    /// Each with the last tick that used it, plus 1.
    fn regions(&self) -> impl Iterator<Item = (u64, Region)> {
        let all = self.maps.iter().flatten().flat_map(|map| map.iter());
        all.map(|(&region, (used, _))| (*used, region))
    }
}

/// None for no records.
pub(super) fn pack(records: &[Record]) -> Option<CompressedTile> {
    (!records.is_empty()).then(|| CompressedTile::wrap(bytemuck::cast_slice(records)))
}

pub(super) fn unpack(packed: &CompressedTile) -> Vec<Record> {
    let records = packed.bytes().chunks_exact(size_of::<Record>());
    records.map(bytemuck::pod_read_unaligned).collect()
}

type Shards = [Shard; SHARDS];

fn ready(shards: &Shards) -> impl Iterator<Item = Region> {
    (shards.iter().flat_map(Shard::regions)).map(|(_, region)| region)
}

fn get(
    shards: &Shards,
    region: Region,
    at_rest: impl FnOnce() -> Result<Option<CompressedTile>, Error>,
) -> Result<Cow<'_, [Record]>, Error> {
    Ok(match shards[shard_of(region)].get(region) {
        Some(records) => records.into(),
        None => at_rest()?.as_ref().map(unpack).unwrap_or_default().into(),
    })
}

/// All records as they were at one tick.
pub(in crate::field) struct FrozenPasses(Shards, FrozenTiles);

impl FrozenPasses {
    pub fn regions(&self) -> impl Iterator<Item = Region> {
        ready(&self.0).chain(self.1.tiles().map(|key| Region { key }))
    }

    /// Waits for the disk if need be.
    pub fn get(&self, region: Region) -> Result<Cow<'_, [Record]>, Error> {
        get(&self.0, region, || self.1.get(region.key))
    }

    /// Of the records in some regions, in any order.
    pub fn hash(&self, regions: &[Region]) -> Result<u64, Error> {
        regions.iter().try_fold(0u64, |sum, &region| {
            let (seed, records) = (bytemuck::cast(region.key), self.get(region)?);
            Ok(sum.wrapping_add(XxHash3_64::oneshot_with_seed(
                seed,
                bytemuck::cast_slice(&records),
            )))
        })
    }
}

#[derive(Default)]
pub(super) struct Shelves {
    pub shards: Shards,
    /// Regions at rest, by their keys. They are paged as tiles are, and to the same file.
    pub cold: ColdTiles,
}

impl Shelves {
    pub fn memory(&self) -> usize {
        self.cold.memory() + self.shards.iter().map(|shard| shard.bytes).sum::<usize>()
    }

    pub fn regions(&self) -> impl Iterator<Item = Region> {
        ready(&self.shards).chain(self.cold.tiles().map(|key| Region { key }))
    }

    pub fn freeze(&self) -> FrozenPasses {
        FrozenPasses(self.shards.clone(), self.cold.freeze())
    }

    /// The regions that may have records, within a margin of a rectangle as for [`Region::around`].
    pub fn around(&self, area @ [low, high]: [DVec2; 2], margin: f64) -> Vec<Region> {
        let (regions, count) = Region::around(area, margin);
        let ready = self.shards.iter().map(|shard| shard.count);
        if count <= ready.chain(self.cold.counts()).sum::<usize>().max(256) as u64 {
            return regions.collect();
        }
        let is_near = |region: &Region| {
            let [first, last] = region.bounds(margin);
            first.cmple(high).all() && last.cmpge(low).all()
        };
        self.regions().filter(is_near).collect()
    }

    /// Waits for the disk if need be.
    pub fn get(&self, region: Region) -> Result<Cow<'_, [Record]>, Error> {
        get(&self.shards, region, || self.cold.get(region.key))
    }

    /// Readies a region for a tick, and returns whether that is done.
    pub fn fetch(&mut self, region: Region, tick: u64, wait: bool) -> Result<bool, Error> {
        let is_here = self.cold.fetch(region.key, wait)?;
        if is_here && let Some(packed) = self.cold.remove(region.key) {
            self.edit(region, tick, |records| *records = unpack(&packed));
        }
        Ok(is_here)
    }

    pub fn edit(&mut self, region: Region, tick: u64, edit: impl FnOnce(&mut Vec<Record>)) {
        self.shards[shard_of(region)].edit(region, tick, edit);
    }

    pub fn remove(&mut self, region: Region) {
        self.shards[shard_of(region)].take(region);
        self.cold.remove(region.key);
    }

    /// Keeps within `budget` bytes by laying to rest the regions that were used longest before tick
    /// `now - 1`.
    pub fn trim(&mut self, budget: usize, now: u64, weather: &WeatherSums) -> Result<(), Error> {
        let limit = budget / 4 * 3 / SHARDS;
        for shard in self.shards.iter_mut().filter(|shard| shard.bytes > limit) {
            let mut idle: Vec<_> = shard.regions().filter(|&(used, _)| used < now).collect();
            idle.sort_unstable_by_key(|&(used, _)| std::cmp::Reverse(used));
            while shard.bytes > limit / 8 * 7
                && let Some((_, region)) = idle.pop()
            {
                let mut records = shard.take(region);
                records.retain(|record| !record.is_erased(weather));
                if let Some(packed) = pack(&records) {
                    self.cold.insert(region.key, packed);
                }
            }
        }
        // The index of the disk grows, and must leave room to write in batches.
        self.cold.trim(budget / 4 + 2 * self.cold.index_memory())
    }
}
