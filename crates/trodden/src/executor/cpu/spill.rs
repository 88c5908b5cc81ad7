//! Lays rims down, for one tile.

use fearless_simd::{mask32x16, prelude::*};

use super::blocks::{self, Plane, TileBed};
use super::lanes::{self, Lanes, offset};
use super::work::TileWork;
use crate::bits::Bits;
use crate::executor::{Form, Job, Piece};

/// A job keeps its weights from pressing to spilling, unless they might take over 512 MiB. Then it
/// works them out again.
#[inline(always)]
pub fn keeps_weights(job: &Job) -> bool {
    job.lists.len() <= 1 << 19
}

/// The weights of a piece's rim in a block, if all of it had room.
#[inline(always)]
pub fn weigh<S: Simd>(site: TileBed<S>, piece: &Piece, form: &Form, block: usize) -> Lanes<S> {
    let (cells, is_reached) = site.cells(piece, block);
    let at = lanes::place(piece, form, cells);
    let distance = match form.kind {
        Form::SOLID | Form::PICTURE => lanes::sole(form, &site.job.atlas, at).0,
        _ => lanes::outline(form, at),
    };
    let weights = lanes::rim_weight(piece, form, at, distance, cells, site.noise(block));
    is_reached.select(weights, lanes::splat(weights, 0))
}

/// `shares` has each piece's height of rim for a unit of weight. `heaps` is scratch.
#[inline(always)]
pub fn spill<S: Simd>(site: TileBed<S>, work: &mut TileWork, shares: &[u32], heaps: &mut Plane) {
    let none = Lanes::splat(site.simd, 0);
    let (mut heaped, mut all_kept, mut unplaced) = (0, &work.weights[..], 0);
    for visit in &mut work.visits {
        let kept = all_kept.split_off(..visit.rim.count_ones() as usize);
        let (share, (piece, form)) = (
            shares[visit.piece as usize],
            site.job.piece(visit.piece as usize),
        );
        if share == 0 || visit.weight == 0 {
            continue;
        }
        for block in Bits(visit.rim & !heaped) {
            heaps[block] = [0; 16];
        }
        heaped |= visit.rim;
        let (mut kept, mut total) = (kept.unwrap_or_default().iter(), none);
        for block in Bits(visit.rim) {
            let weights = match kept.next() {
                Some(weights) => weights.lanes(site.simd),
                None => {
                    let (cells, (depth, soil)) =
                        (blocks::load(site.simd, &work.cells, block), site.bed(block));
                    let room = lanes::rim_room(cells, depth, soil, site.tile.conserves());
                    let row =
                        |row| (work.held[block / 8 * 4 + row] >> (block % 8 * 4) & 15) << (4 * row);
                    let is_held =
                        mask32x16::from_bitmask(site.simd, (0..4).map(row).sum::<u32>().into());
                    (weigh(site, piece, form, block) * is_held.select(none, room)) >> 8
                }
            };
            let laid = lanes::laid(piece, form, weights, share, site.noise(block));
            heaps[block] = lanes::heaped(site.lanes(heaps, block), laid).into();
            total += laid >> 12;
        }
        visit.laid = total.reduce_sum() as u32;
        unplaced += i64::from(visit.laid);
    }
    let mut raised = none;
    for block in Bits(heaped) {
        let (before, heap) = (
            blocks::load(site.simd, &work.cells, block),
            site.lanes(heaps, block),
        );
        let after = lanes::raised(
            before,
            heap,
            site.soil(block),
            site.noise(block),
            site.tile.conserves(),
        );
        blocks::store(&mut work.cells, block, after);
        raised += offset(after) - offset(before);
    }
    let raised = i64::from(raised.reduce_sum());
    work.ledger.raise(raised);
    work.has_changed |= raised > 0;
    if site.tile.conserves() {
        work.surplus += unplaced - raised;
    }
}
