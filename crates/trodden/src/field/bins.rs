//! Sorts a tick's pieces into the tiles that they reach.
//!
//! Each batch of pieces deals its visits out to shards, by the row of the tile. Each shard then
//! sorts its own tiles, so threads share nothing.

use glam::{I64Vec2, IVec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::cell::{corner_of, tile_of};
use crate::error::check_range;
use crate::executor::{Form, Piece};
use crate::{Error, TILE_SIDE};

/// A gibibyte of cells.
const MOST_TILES: usize = 1 << 18;
const MOST_OVERLAPS: u64 = 1 << 24;
/// Pieces that one thread takes in a row.
const BATCH: usize = 1024;
const MOST_SHARDS: usize = 32;

/// A tile that is pressed or woken.
#[derive(Clone, Copy)]
pub(super) struct Bin {
    pub tile: IVec2,
    /// Its part of [`Bins::lists`].
    pub first: u32,
    pub count: u32,
    /// How long its soil is to settle.
    pub ticks: u32,
}

#[derive(Default)]
pub(super) struct Bins {
    pub bins: Vec<Bin>,
    /// For each bin in turn, the indices of its pieces, in rising order.
    pub lists: Vec<u32>,
}

/// A piece on a tile.
struct Visit {
    tile: IVec2,
    piece: u32,
    ticks: u16,
    /// Otherwise it only wakes the tile.
    presses: bool,
}

impl Bins {
    /// Only the tiles between the two of `field` exist.
    pub fn new(pieces: &[Piece], forms: &[Form], field: [IVec2; 2]) -> Result<Self, Error> {
        let overlaps =
            |piece: &Piece| area(tiles_near(piece, forms[piece.form as usize].halo, field));
        let overlaps: Vec<u64> = (pieces.par_chunks(BATCH))
            .map(|batch| batch.iter().map(overlaps).sum())
            .collect();
        let total = overlaps.iter().sum();
        check_range(
            "the number of tiles under a tick's contacts, summed",
            total,
            0..=MOST_OVERLAPS,
        )?;

        let shards = (2 * overlaps.len())
            .saturating_sub(1)
            .next_power_of_two()
            .min(MOST_SHARDS);
        let deal = |(batch, (pieces, overlaps)): (usize, (&[Piece], u64))| {
            let room = overlaps as usize / shards * 5 / 4;
            let mut hands: Vec<_> = (0..shards).map(|_| Vec::with_capacity(room)).collect();
            for (piece, index) in pieces.iter().zip((batch * BATCH) as u32..) {
                visit(index, piece, &forms[piece.form as usize], field, &mut hands);
            }
            hands
        };
        let dealt: Vec<_> = pieces
            .par_chunks(BATCH)
            .zip(overlaps)
            .enumerate()
            .map(deal)
            .collect();
        let sort = |shard: usize| Self::sort(dealt.iter().map(|hands| &hands[shard][..]));
        let parts: Vec<Self> = (0..shards).into_par_iter().map(sort).collect();
        let tiles = parts.iter().map(|part| part.bins.len()).sum();
        check_range(
            "the number of tiles that a tick touches",
            tiles,
            0..=MOST_TILES,
        )?;

        let mut all = Self {
            bins: Vec::with_capacity(tiles),
            lists: Vec::with_capacity(parts.iter().map(|part| part.lists.len()).sum()),
        };
        for part in parts {
            let start = all.lists.len() as u32;
            all.bins.extend(part.bins.iter().map(|&bin| Bin {
                first: start + bin.first,
                ..bin
            }));
            all.lists.extend(part.lists);
        }
        Ok(all)
    }

    fn sort<'a>(hands: impl Iterator<Item = &'a [Visit]> + Clone) -> Self {
        let visits = hands.clone().map(<[_]>::len).sum::<usize>();
        let mut found = FxHashMap::with_capacity_and_hasher(visits.min(2048), Default::default());
        let (mut bins, mut pairs) = (Vec::new(), Vec::with_capacity(visits));
        for visit in hands.flatten() {
            let at = *found.entry(visit.tile).or_insert_with(|| {
                bins.push(Bin {
                    tile: visit.tile,
                    first: 0,
                    count: 0,
                    ticks: 0,
                });
                bins.len() as u32 - 1
            });
            let bin = &mut bins[at as usize];
            bin.ticks = bin.ticks.max(visit.ticks.into());
            if visit.presses {
                bin.count += 1;
                pairs.push((at, visit.piece));
            }
            if bins.len() > MOST_TILES {
                break;
            }
        }
        let mut end = 0;
        for bin in &mut bins {
            end += bin.count;
            bin.first = end;
        }
        let mut lists = vec![0; pairs.len()];
        for &(at, piece) in pairs.iter().rev() {
            let bin = &mut bins[at as usize];
            bin.first -= 1;
            lists[bin.first as usize] = piece;
        }
        Self { bins, lists }
    }
}

/// Adds a piece's visits to the hands of the shards, whose number is a power of two.
fn visit(index: u32, piece: &Piece, form: &Form, field: [IVec2; 2], hands: &mut [Vec<Visit>]) {
    let (woken, [low, high]) = (
        tiles_near(piece, form.halo, field),
        tiles_near(piece, 0, field),
    );
    let is_small = area(woken) <= 4;
    for z in woken[0].y..woken[1].y + 1 {
        let hand = &mut hands[z as usize & (hands.len() - 1)];
        for tile in (woken[0].x..woken[1].x + 1).map(|x| IVec2::new(x, z)) {
            if is_small || may_reach(piece, form, tile) {
                let presses = (tile.cmpge(low) & tile.cmple(high)).all();
                hand.push(Visit {
                    tile,
                    piece: index,
                    ticks: form.ticks as u16,
                    presses,
                });
            }
        }
    }
}

/// The first and the last tile within `halo` cells of a piece's reach.
fn tiles_near(piece: &Piece, halo: i32, [first, last]: [IVec2; 2]) -> [IVec2; 2] {
    let (origin, reach) = (IVec2::from(piece.origin), IVec2::from(piece.reach) + halo);
    [
        tile_of(origin - reach).max(first),
        tile_of(origin + reach).min(last),
    ]
}

fn area([low, high]: [IVec2; 2]) -> u64 {
    (high - low + 1)
        .max(IVec2::ZERO)
        .as_u64vec2()
        .element_product()
}

/// False for a tile beside a long piece that lies aslant.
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
