//! Sorts a tick's pieces into the tiles that they reach.

use glam::{I64Vec2, IVec2};
use rustc_hash::FxHashMap;

use crate::cell::{corner_of, points_between, tile_of};
use crate::error::check_range;
use crate::executor::Piece;
use crate::{Error, TILE_SIDE};

/// A gibibyte of cells.
const MOST_TILES: usize = 1 << 18;
const MOST_OVERLAPS: u64 = 1 << 24;

/// A tile that is pressed or woken.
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

impl Bins {
    /// Only tiles from `first` to `last` exist.
    pub fn new(pieces: &[Piece], [first, last]: [IVec2; 2]) -> Result<Self, Error> {
        let tiles_near = |piece: &Piece, halo: i32| {
            let (origin, reach) = (IVec2::from(piece.origin), IVec2::from(piece.reach) + halo);
            [
                tile_of(origin - reach).max(first),
                tile_of(origin + reach).min(last),
            ]
        };
        let area = |[low, high]: [IVec2; 2]| {
            (high - low + 1)
                .max(IVec2::ZERO)
                .as_u64vec2()
                .element_product()
        };
        let overlaps: u64 = pieces
            .iter()
            .map(|piece| area(tiles_near(piece, piece.halo)))
            .sum();
        check_range(
            "the number of tiles under a tick's contacts, summed",
            overlaps,
            0..=MOST_OVERLAPS,
        )?;

        let (mut bins, mut found) = (Vec::new(), FxHashMap::default());
        let mut pairs = Vec::with_capacity(overlaps as usize);
        for (index, piece) in pieces.iter().enumerate() {
            let (woken, [low, high]) = (tiles_near(piece, piece.halo), tiles_near(piece, 0));
            let is_large = area(woken) > 4;
            for tile in points_between(woken[0], woken[1])
                .filter(|&tile| !is_large || may_reach(piece, tile))
            {
                let at = *found.entry(tile).or_insert_with(|| {
                    bins.push(Bin {
                        tile,
                        first: 0,
                        count: 0,
                        ticks: 0,
                    });
                    bins.len() as u32 - 1
                });
                let bin = &mut bins[at as usize];
                bin.ticks = bin.ticks.max(piece.ticks);
                if tile.cmpge(low).all() && tile.cmple(high).all() {
                    bin.count += 1;
                    pairs.push((at, index as u32));
                }
            }
            check_range(
                "the number of tiles that a tick touches",
                bins.len(),
                0..=MOST_TILES,
            )?;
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
        Ok(Self { bins, lists })
    }
}

/// False for a tile beside a long piece that lies aslant.
fn may_reach(piece: &Piece, tile: IVec2) -> bool {
    let half = TILE_SIDE as i32 / 2;
    let from_origin = (corner_of(tile) + half - IVec2::from(piece.origin)).as_i64vec2();
    let right = IVec2::from(piece.axis).as_i64vec2();
    let place = I64Vec2::new(from_origin.dot(right), from_origin.dot(right.perp())).abs();
    let margin = i64::from(half + 2) * right.abs().element_sum() + (i64::from(piece.halo) << 16);
    let rim = (1 << 20) / if piece.rim > 0 { piece.rim } else { i32::MAX };
    let extent =
        IVec2::from(piece.slide) + IVec2::from(piece.core) + IVec2::from(piece.radii) + rim;
    place
        .cmple((extent.as_i64vec2() << piece.shift) + margin)
        .all()
}
