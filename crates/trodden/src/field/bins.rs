//! Sorts a tick's pieces into the tiles that they reach.
//!
//! Each batch of pieces scatters its visits over shards, by the row of the tile. Each shard then
//! sorts its own tiles, so threads share nothing.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::{I64Vec2, IVec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bed::Bed;
use super::scratch::refit;
use super::store::Store;
use crate::cell::{corner_of, tile_of};
use crate::error::check_range;
use crate::executor::{Form, Piece};
use crate::{Error, TILE_SIDE};

/// A gibibyte of cells.
const MOST_TILES: usize = 1 << 18;
/// By rule. They take up to 32 bytes each.
const MOST_OVERLAPS: [u64; 2] = [1 << 24, 1 << 23];
/// A binner reports so many at a time, since threads would contend for each.
const REPORTED_OVERLAPS: u64 = 1 << 12;
const MOST_SHARDS: usize = 32;

/// A tile that is pressed or woken.
#[derive(Clone, Copy, Default)]
pub(super) struct Bin {
    pub tile: IVec2,
    /// None unless the tile is ready for use.
    pub slot: Option<u32>,
    /// Its part of the job's lists.
    pub first: u32,
    pub count: u32,
    /// How long its soil is to settle.
    pub ticks: u32,
    /// The sum of the fingerprints of the pieces that press it.
    pub fingerprint: u64,
    /// Whether any of those conserves its soil, and whether any shakes the walls.
    pub conserves: bool,
    pub is_shaken: bool,
}

/// A piece on a tile.
#[derive(Clone, Copy)]
struct Visit {
    tile: IVec2,
    fingerprint: u64,
    piece: u32,
    ticks: u16,
    /// Otherwise it only wakes the tile.
    presses: bool,
    /// Its form's `conserves`, and above that its `shakes`.
    flags: u8,
}

/// The visits of one batch to the tiles of one shard.
#[derive(Default)]
struct Bucket {
    visits: Vec<Visit>,
    presses: usize,
}

/// Sorts pieces by tile. It is kept from tick to tick for its allocations.
#[derive(Default)]
pub(super) struct Sorter {
    /// Batch after batch.
    buckets: Vec<Bucket>,
    shards: usize,
    /// The tiles around each piece, summed.
    overlaps: AtomicU64,
    most_overlaps: u64,
}

/// Puts the pieces of one batch into buckets by tile. It takes them in rising order.
pub(super) struct Binner<'a> {
    buckets: &'a mut [Bucket],
    overlaps: &'a AtomicU64,
    most_overlaps: u64,
    /// What it has not added to those yet.
    unreported: u64,
    /// Once it is not, the tick will be refused, and nothing more is added.
    is_within_limit: bool,
    field: [IVec2; 2],
}

impl Sorter {
    /// Starts a tick.
    pub fn binners(&mut self, batches: usize, bed: &Bed) -> Vec<Binner<'_>> {
        self.shards = ((2 * batches).saturating_sub(1).next_power_of_two()).min(MOST_SHARDS);
        self.buckets
            .resize_with(batches * self.shards, Bucket::default);
        self.overlaps = AtomicU64::new(0);
        self.most_overlaps = MOST_OVERLAPS[bed.rule as usize - 1];
        let (overlaps, most_overlaps) = (&self.overlaps, self.most_overlaps);
        let binner = |buckets| Binner {
            buckets,
            overlaps,
            most_overlaps,
            unreported: 0,
            is_within_limit: true,
            field: bed.tiles,
        };
        self.buckets.chunks_mut(self.shards).map(binner).collect()
    }

    /// Fills `lists` with the indices of each bin's pieces in turn, in rising order.
    pub fn sort(&self, store: &Store, lists: &mut Vec<u32>) -> Result<Vec<Bin>, Error> {
        check_range(
            "the number of tiles under a tick's contacts, summed",
            self.overlaps.load(Relaxed),
            0..=self.most_overlaps,
        )?;
        let buckets = |shard: usize| self.buckets.iter().skip(shard).step_by(self.shards);
        let sizes: Vec<usize> = (0..self.shards)
            .map(|shard| buckets(shard).map(|bucket| bucket.presses).sum())
            .collect();
        refit(lists, sizes.iter().sum());
        let (mut rest, mut end) = (&mut lists[..], 0);
        let part = |size: usize| {
            end += size;
            (end - size, rest.split_off_mut(..size).unwrap_or_default())
        };
        let parts: Vec<_> = sizes.into_iter().map(part).collect();
        let shards: Vec<_> = (parts.into_par_iter().enumerate())
            .map(|(shard, (start, lists))| sort_shard(buckets(shard), store, start as u32, lists))
            .collect();
        check_range(
            "the number of tiles that a tick touches",
            shards.iter().map(Vec::len).sum(),
            0..=MOST_TILES,
        )?;
        Ok(shards.concat())
    }
}

/// `lists` is the shard's part, which begins at `start`.
fn sort_shard<'a>(
    buckets: impl Iterator<Item = &'a Bucket> + Clone,
    store: &Store,
    start: u32,
    lists: &mut [u32],
) -> Vec<Bin> {
    let mut found = FxHashMap::with_capacity_and_hasher(lists.len().min(512), Default::default());
    let (mut bins, mut places) = (Vec::new(), Vec::with_capacity(lists.len()));
    for visits in buckets
        .clone()
        .flat_map(|bucket| bucket.visits.chunks(4096))
    {
        places.extend(visits.iter().map(|visit| {
            found.get(&word(visit.tile)).copied().unwrap_or_else(|| {
                found.insert(word(visit.tile), bins.len() as u32);
                bins.push(Bin {
                    tile: visit.tile,
                    ..Bin::default()
                });
                bins.len() as u32 - 1
            })
        }));
        if bins.len() > MOST_TILES {
            return bins;
        }
    }
    let mut rest = places.iter();
    for bucket in buckets.clone() {
        for (visit, &at) in bucket.visits.iter().zip(&mut rest) {
            let bin = &mut bins[at as usize];
            bin.ticks = bin.ticks.max(visit.ticks.into());
            if visit.presses {
                bin.count += 1;
                bin.conserves |= visit.flags & 1 != 0;
                bin.is_shaken |= visit.flags & 2 != 0;
                bin.fingerprint = bin.fingerprint.wrapping_add(visit.fingerprint);
            }
        }
    }
    let (mut ends, mut end) = (Vec::with_capacity(bins.len()), 0);
    for bin in &mut bins {
        (bin.first, bin.slot) = (start + end, store.prepared(bin.tile));
        ends.push(end);
        end += bin.count;
    }
    let mut rest = places.iter();
    for bucket in buckets {
        for (visit, &at) in bucket.visits.iter().zip(&mut rest) {
            if visit.presses {
                lists[ends[at as usize] as usize] = visit.piece;
                ends[at as usize] += 1;
            }
        }
    }
    bins
}

/// One word hashes faster than two.
fn word(tile: IVec2) -> u64 {
    bytemuck::cast(tile)
}

impl Binner<'_> {
    /// Drops the last tick's visits, and the room that those did not need.
    pub fn clear(&mut self) {
        for bucket in self.buckets.iter_mut() {
            let room = 4 * bucket.visits.len().min(1024) + 16;
            bucket.visits.clear();
            bucket.visits.shrink_to(room);
            bucket.presses = 0;
        }
    }

    #[inline(always)]
    pub fn add(&mut self, index: u32, piece: &Piece, form: &Form, fingerprint: u64) {
        let [low, high] = tiles_near(piece, 0, self.field);
        let visit = |tile: IVec2| Visit {
            tile,
            fingerprint,
            piece: index,
            ticks: form.ticks as u16,
            presses: (tile.cmpge(low) & tile.cmple(high)).all(),
            flags: (form.conserves | form.shakes << 1) as u8,
        };
        let [first, last] = tiles_near(piece, form.halo, self.field);
        let size = (last - first + 1).max(IVec2::ZERO);
        let (area, mask) = (size.as_u64vec2().element_product(), self.buckets.len() - 1);
        self.unreported += area;
        if self.unreported > REPORTED_OVERLAPS {
            self.report();
        }
        if !self.is_within_limit {
            return;
        }
        if size.max_element() <= 2 {
            // Whether a boot crosses a border cannot be predicted, so this does not branch on it.
            for row in 0..2 {
                let tile = first + IVec2::Y * row;
                let (bucket, two) = (
                    &mut self.buckets[tile.y as usize & mask],
                    [visit(tile), visit(tile + IVec2::X)],
                );
                let kept = bucket.visits.len() + (size.x * i32::from(row < size.y)) as usize;
                bucket.visits.extend_from_slice(&two);
                bucket.visits.truncate(kept);
                bucket.presses += usize::from(two[0].presses) + usize::from(two[1].presses);
            }
            return;
        }
        // Which tiles wake is part of the rule, and a piece on four or fewer wakes them all.
        let is_near = |&tile: &IVec2| area <= 4 || may_reach(piece, form, tile);
        for z in first.y..last.y + 1 {
            let bucket = &mut self.buckets[z as usize & mask];
            for tile in (first.x..last.x + 1)
                .map(|x| IVec2::new(x, z))
                .filter(is_near)
            {
                bucket.visits.push(visit(tile));
                bucket.presses += usize::from(visit(tile).presses);
            }
        }
    }

    /// Adds to the tick's count of overlaps. A batch ends with this.
    pub fn report(&mut self) {
        let more = std::mem::take(&mut self.unreported);
        self.is_within_limit = self.overlaps.fetch_add(more, Relaxed) + more <= self.most_overlaps;
    }
}

/// The first and the last tile within `halo` cells of a piece's reach.
#[inline(always)]
fn tiles_near(piece: &Piece, halo: i32, [first, last]: [IVec2; 2]) -> [IVec2; 2] {
    let (origin, reach) = (IVec2::from(piece.origin), IVec2::from(piece.reach) + halo);
    [
        tile_of(origin - reach).max(first),
        tile_of(origin + reach).min(last),
    ]
}

/// False for a tile beside a long piece that lies aslant.
#[inline(always)]
fn may_reach(piece: &Piece, form: &Form, tile: IVec2) -> bool {
    let half = TILE_SIDE as i32 / 2;
    let from_origin = (corner_of(tile) + half - IVec2::from(piece.origin)).as_i64vec2();
    let right = IVec2::from(piece.axis).as_i64vec2();
    let place = I64Vec2::new(from_origin.dot(right), from_origin.dot(right.perp())).abs();
    let margin = i64::from(half + 2) * right.abs().element_sum() + (i64::from(form.halo) << 16);
    let rim = (form.rim_width - 1).max(0);
    let extent = IVec2::from(piece.slide) + IVec2::from(form.core) + IVec2::from(form.radii) + rim;
    place
        .cmple((extent.as_i64vec2() << form.shift) + margin)
        .all()
}
