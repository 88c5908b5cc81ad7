//! Sorts a tick's pieces into the tiles that they reach.
//!
//! Each batch of pieces scatters its visits over shards, by their supertile of tiles. Each shard
//! then sorts its own tiles, so threads share nothing.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::{I64Vec2, IVec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bed::Bed;
use super::residents::{Residents, SUPERTILE_SIDE, key_of, supertile_of, tile_in};
use super::scratch::{clear, refit};
use crate::bits::Bits;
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
    pub ticks: u16,
    /// The sum of the fingerprints of the pieces that press it.
    pub fingerprint: u64,
    /// Whether any of those conserves its soil, and whether any shakes the walls.
    pub conserves: bool,
    pub is_shaken: bool,
}

/// A piece on a supertile. Most pieces lie on one supertile, but on four tiles.
#[derive(Clone, Copy)]
struct Visit {
    supertile: IVec2,
    fingerprint: u64,
    piece: u32,
    /// A bit for each tile that it wakes, and for those of them that it presses.
    wakes: u16,
    presses: u16,
    ticks: u16,
    conserves: bool,
    shakes: bool,
}

/// The bits of a supertile's tiles from one tile to another.
#[inline(always)]
fn bits_between([first, last]: [IVec2; 2], supertile: IVec2) -> u16 {
    let within = |tile: IVec2| {
        (tile - SUPERTILE_SIDE * supertile).clamp(IVec2::ZERO, IVec2::splat(SUPERTILE_SIDE))
    };
    let [from, to] = [within(first), within(last + 1)];
    let run = |from: i32, to: i32| !0u32 << from & !(!0 << to);
    (run(from.x, to.x) * (run(SUPERTILE_SIDE * from.y, SUPERTILE_SIDE * to.y) & 0x1111)) as u16
}

/// The visits of one batch to the tiles of one shard.
#[derive(Default)]
struct Bucket {
    visits: Vec<Visit>,
    presses: usize,
}

/// What one thread sorts. Its lists are kept for their allocations, since fresh memory costs more
/// than the sorting does.
#[derive(Default)]
struct Shard {
    /// For each tile of a supertile, its index among the bins.
    supertiles: FxHashMap<u64, [u32; 16]>,
    /// Each a bin and a piece.
    presses: Vec<[u32; 2]>,
    bins: Vec<Bin>,
}

/// Sorts pieces by tile, and holds the bins until the next tick.
#[derive(Default)]
pub(super) struct Sorter {
    /// Batch after batch.
    buckets: Vec<Bucket>,
    shards: Vec<Shard>,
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
        let shards = ((2 * batches).saturating_sub(1).next_power_of_two()).min(MOST_SHARDS);
        self.shards.resize_with(shards, Shard::default);
        self.buckets.resize_with(batches * shards, Bucket::default);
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
        self.buckets.chunks_mut(shards).map(binner).collect()
    }

    /// Fills `lists` with the indices of each bin's pieces in turn, in rising order.
    pub fn sort(&mut self, residents: &Residents, lists: &mut Vec<u32>) -> Result<(), Error> {
        check_range(
            "the number of tiles under a tick's contacts, summed",
            self.overlaps.load(Relaxed),
            0..=self.most_overlaps,
        )?;
        let shards = self.shards.len();
        let buckets = |shard: usize| self.buckets.iter().skip(shard).step_by(shards);
        let sizes: Vec<usize> = (0..shards)
            .map(|shard| buckets(shard).map(|bucket| bucket.presses).sum())
            .collect();
        refit(lists, sizes.iter().sum());
        let (mut rest, mut end) = (&mut lists[..], 0);
        let part = |size: usize| {
            end += size;
            (end - size, rest.split_off_mut(..size).unwrap_or_default())
        };
        let parts: Vec<_> = sizes.into_iter().map(part).collect();
        (self.shards.par_iter_mut().zip(parts).enumerate()).for_each(
            |(index, (shard, (start, lists)))| {
                shard.sort(buckets(index), residents, start as u32, lists)
            },
        );
        check_range(
            "the number of tiles that a tick touches",
            self.len(),
            0..=MOST_TILES,
        )
    }

    /// How many bins there are.
    pub fn len(&self) -> usize {
        self.runs().map(<[_]>::len).sum()
    }

    /// All bins, in some runs that are each in order of slot.
    pub fn runs(&self) -> impl Iterator<Item = &[Bin]> {
        self.shards.iter().map(|shard| &shard.bins[..])
    }

    pub fn tiles(&self) -> impl Iterator<Item = IVec2> {
        self.runs().flatten().map(|bin| bin.tile)
    }

    /// The bins that have no slot.
    pub fn missing(&self) -> impl Iterator<Item = &Bin> {
        (self.runs()).flat_map(|run| run.iter().take_while(|bin| bin.slot.is_none()))
    }
}

impl Shard {
    /// `lists` is its part, which begins at `start`.
    fn sort<'a>(
        &mut self,
        buckets: impl Iterator<Item = &'a Bucket>,
        residents: &Residents,
        start: u32,
        lists: &mut [u32],
    ) {
        const NONE: u32 = u32::MAX;
        let Self {
            supertiles,
            presses,
            bins,
        } = self;
        supertiles.shrink_to(2 * supertiles.len());
        supertiles.clear();
        clear(presses);
        clear(bins);
        for visit in buckets.flat_map(|bucket| &bucket.visits) {
            let places = supertiles
                .entry(key_of(visit.supertile))
                .or_insert([NONE; _]);
            for index in Bits(visit.wakes.into()) {
                let place = &mut places[index % 16];
                if *place == NONE {
                    *place = bins.len() as u32;
                    bins.push(Bin {
                        tile: tile_in(visit.supertile, index),
                        ..Bin::default()
                    });
                }
                let bin = &mut bins[*place as usize];
                bin.ticks = bin.ticks.max(visit.ticks);
                if visit.presses >> index & 1 == 1 {
                    bin.count += 1;
                    bin.conserves |= visit.conserves;
                    bin.is_shaken |= visit.shakes;
                    bin.fingerprint = bin.fingerprint.wrapping_add(visit.fingerprint);
                    presses.push([*place, visit.piece]);
                }
            }
            if bins.len() > MOST_TILES {
                return;
            }
        }
        // Each part is filled from its end.
        let mut end = start;
        for bin in bins.iter_mut() {
            end += bin.count;
            (bin.first, bin.slot) = (end, residents.prepared(bin.tile));
        }
        for &[place, piece] in presses.iter().rev() {
            let first = &mut bins[place as usize].first;
            *first -= 1;
            lists[(*first - start) as usize] = piece;
        }
        bins.sort_unstable_by_key(|bin| bin.slot);
    }
}

impl Binner<'_> {
    /// Drops the last tick's visits, and the room that those did not need.
    pub fn clear(&mut self) {
        for bucket in self.buckets.iter_mut() {
            clear(&mut bucket.visits);
            bucket.presses = 0;
        }
    }

    #[inline(always)]
    pub fn add(&mut self, index: u32, piece: &Piece, form: &Form, fingerprint: u64) {
        let woken @ [first, last] = tiles_near(piece, form.halo, self.field);
        let area = ((last - first + 1).max(IVec2::ZERO).as_u64vec2()).element_product();
        self.unreported += area;
        if self.unreported > REPORTED_OVERLAPS {
            self.report();
        }
        if !self.is_within_limit || area == 0 {
            return;
        }
        let (first, end) = (supertile_of(first), supertile_of(last) + 1);
        for z in first.y..end.y {
            for x in first.x..end.x {
                let supertile = IVec2::new(x, z);
                let mut wakes = bits_between(woken, supertile);
                // Which tiles wake is part of the rule, and a piece on four or fewer wakes them all.
                if area > 4 {
                    for bit in Bits(wakes.into()) {
                        wakes ^= u16::from(!may_reach(piece, form, tile_in(supertile, bit))) << bit;
                    }
                    if wakes == 0 {
                        continue;
                    }
                }
                let presses = match form.halo {
                    0 => wakes,
                    _ => wakes & bits_between(tiles_near(piece, 0, self.field), supertile),
                };
                let shard = (x + 7 * z) as usize & (self.buckets.len() - 1);
                let bucket = &mut self.buckets[shard];
                bucket.presses += presses.count_ones() as usize;
                bucket.visits.push(Visit {
                    supertile,
                    fingerprint,
                    piece: index,
                    wakes,
                    presses,
                    ticks: form.ticks as u16,
                    conserves: form.conserves == 1,
                    shakes: form.shakes == 1,
                });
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
