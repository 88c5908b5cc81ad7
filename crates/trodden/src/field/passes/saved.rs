//! Records in a save. `docs/formats.md` describes the bytes.

use glam::IVec2;
use rayon::prelude::*;

use super::intake::MOST_RECORDS;
use super::record::Record;
use super::region::Region;
use super::shelves::FrozenPasses;
use crate::bytes::{Reader, Writer};
use crate::weather::WeatherSums;
use crate::{Error, planes};

/// The most regions in a block.
const BLOCK: usize = 256;
const RECORD: usize = size_of::<Record>();

/// Each region's key and its number of records, and then all those records.
type Block = (Vec<[i32; 3]>, Vec<u8>);

/// The records of a save, read and checked.
#[derive(Default)]
pub(in crate::field) struct SavedPasses {
    pub regions: Vec<(Region, Vec<Record>)>,
    pub(super) tick_rate: u32,
}

impl SavedPasses {
    pub fn read(input: &mut Reader, ticks: u64, tick_rate: u32) -> Result<Self, Error> {
        let blocks: Vec<Block> = (0..input.get::<u32>()?)
            .map(|_| Ok((input.list()?, input.list()?)))
            .collect::<Result<_, Error>>()?;
        let keys = blocks.iter().flat_map(|block| &block.0);
        let is_in_order = keys.is_sorted_by(|a, b| (a[1], a[0]) < (b[1], b[0]));
        let read = blocks.par_iter().map(|block| read_block(block, ticks));
        let blocks = is_in_order.then(|| read.collect::<Option<Vec<_>>>());
        let blocks = blocks
            .flatten()
            .ok_or_else(|| input.refuse("is corrupt: its records of who passed make no sense"))?;
        Ok(Self {
            regions: blocks.into_iter().flatten().collect(),
            tick_rate,
        })
    }
}

fn read_block((regions, stream): &Block, ticks: u64) -> Option<Vec<(Region, Vec<Record>)>> {
    let is_sound = |&[x, z, count]: &[i32; 3]| {
        x.unsigned_abs().max(z.unsigned_abs()) <= Region::FARTHEST as u32
            && (1..=MOST_RECORDS as i32).contains(&count)
    };
    let count: usize = (regions.len() <= BLOCK && regions.iter().all(is_sound))
        .then(|| regions.iter().map(|region| region[2] as usize).sum())?;
    let bytes = planes::decompress(stream, RECORD, count)?;
    let mut records = bytes
        .chunks(RECORD)
        .map(bytemuck::pod_read_unaligned::<Record>);
    let region = |&[x, z, count]: &[i32; 3]| {
        let records: Vec<_> = records.by_ref().take(count as usize).collect();
        let is_valid = records.iter().all(|record| record.is_valid(ticks));
        let key = IVec2::new(x, z);
        (is_valid && records.is_sorted_by_key(|record| record.end))
            .then_some((Region { key }, records))
    };
    regions.iter().map(region).collect()
}

pub(in crate::field) fn write(
    shelves: &FrozenPasses,
    regions: impl Iterator<Item = Region>,
    weather: &WeatherSums,
    out: &mut Writer,
) -> Result<(), Error> {
    // Whether an erased region is still held depends on the budget, and the bytes must not.
    let with_records = |region: Region| {
        let is_left = |record: &Record| !record.is_erased(weather);
        let is_left = shelves.get(region).map(|all| all.iter().any(is_left));
        is_left.map(|is_left| is_left.then_some(region)).transpose()
    };
    let regions = regions.filter_map(with_records);
    let mut regions: Vec<_> = regions.collect::<Result<_, _>>()?;
    regions.sort_unstable_by_key(|region| (region.key.y, region.key.x));
    let blocks: Vec<_> = (regions.par_chunks(BLOCK))
        .map(|regions| write_block(shelves, regions, weather))
        .collect::<Result<_, _>>()?;
    out.put(blocks.len() as u32);
    for (regions, stream) in &blocks {
        out.list(regions);
        out.list(stream);
    }
    Ok(())
}

fn write_block(
    shelves: &FrozenPasses,
    regions: &[Region],
    weather: &WeatherSums,
) -> Result<Block, Error> {
    let (mut heads, mut records) = (Vec::new(), Vec::<Record>::new());
    for &region in regions {
        let first = records.len();
        records.extend((shelves.get(region)?.iter()).filter(|record| !record.is_erased(weather)));
        heads.push([region.key.x, region.key.y, (records.len() - first) as i32]);
    }
    Ok((
        heads,
        planes::compress(bytemuck::cast_slice(&records), RECORD, 4),
    ))
}
