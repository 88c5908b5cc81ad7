//! Which slot each resident tile has, and whether that holds its current bed.
//!
//! Every thread of a tick looks tiles up here, and waits for memory more than it computes. So this lies
//! apart from what a tick writes, and neighbouring tiles share an entry.

use glam::IVec2;
use rustc_hash::FxHashMap;

use crate::weather::Exposure;

/// The node all over a tile, and the weather that reaches it.
pub(super) type EvenBed = (u32, Exposure);

/// Tiles along the side of a *supertile*. Each tile has an index in it, counted row after row.
pub(super) const SUPERTILE_SIDE: i32 = 4;
const NONE: u32 = u32::MAX;

#[inline(always)]
pub(super) fn supertile_of(tile: IVec2) -> IVec2 {
    tile >> SUPERTILE_SIDE.ilog2()
}

#[inline(always)]
pub(super) fn tile_in(supertile: IVec2, index: usize) -> IVec2 {
    SUPERTILE_SIDE * supertile
        + IVec2::new(index as i32 % SUPERTILE_SIDE, index as i32 / SUPERTILE_SIDE)
}

#[inline(always)]
fn index_of(tile: IVec2) -> usize {
    let within = tile & (SUPERTILE_SIDE - 1);
    (within.y * SUPERTILE_SIDE + within.x) as usize
}

/// One word hashes faster than two.
#[inline(always)]
pub(super) fn key_of(supertile: IVec2) -> u64 {
    bytemuck::cast(supertile)
}

#[repr(C)]
struct Supertile {
    /// The [`Residents::bed`] that the next three hold for.
    bed: u32,
    /// A bit for each tile that has a lattice, and for those of them with `even_bed` all over.
    prepared: u16,
    even: u16,
    even_bed: EvenBed,
    slots: [u32; 16],
}

#[derive(Default)]
pub(super) struct Residents {
    supertiles: FxHashMap<u64, Supertile>,
    count: usize,
    /// Counts the changes of the bed.
    pub bed: u32,
}

impl Residents {
    /// About what a tile of a trail takes here.
    pub const BYTES: usize = size_of::<(u64, Supertile)>() / 2;

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn tiles(&self) -> impl Iterator<Item = IVec2> {
        self.supertiles.iter().flat_map(|(&key, supertile)| {
            let taken = (0..16).filter(|&index| supertile.slots[index] != NONE);
            taken.map(move |index| tile_in(bytemuck::cast(key), index))
        })
    }

    #[inline(always)]
    fn supertile(&self, tile: IVec2) -> Option<&Supertile> {
        self.supertiles.get(&key_of(supertile_of(tile)))
    }

    #[inline(always)]
    pub fn slot(&self, tile: IVec2) -> Option<u32> {
        Some(self.supertile(tile)?.slots[index_of(tile)]).filter(|&slot| slot != NONE)
    }

    /// The slot of a tile whose lattice is that of the current bed.
    #[inline(always)]
    pub fn prepared(&self, tile: IVec2) -> Option<u32> {
        let (supertile, index) = (self.supertile(tile)?, index_of(tile));
        (supertile.bed == self.bed && supertile.prepared >> index & 1 == 1)
            .then_some(supertile.slots[index])
    }

    /// None unless a tile is known to have one.
    #[inline(always)]
    pub fn even_bed(&self, tile: IVec2) -> Option<EvenBed> {
        let supertile = self.supertile(tile)?;
        (supertile.bed == self.bed && supertile.even >> index_of(tile) & 1 == 1)
            .then_some(supertile.even_bed)
    }

    /// Notes that a slot holds a tile, with a lattice of the current bed.
    pub fn insert(&mut self, tile: IVec2, slot: u32, even_bed: Option<EvenBed>) {
        let supertile = (self.supertiles.entry(key_of(supertile_of(tile)))).or_insert(Supertile {
            bed: self.bed,
            prepared: 0,
            even: 0,
            even_bed: EvenBed::default(),
            slots: [NONE; _],
        });
        if std::mem::replace(&mut supertile.bed, self.bed) != self.bed {
            (supertile.prepared, supertile.even) = (0, 0);
        }
        let index = index_of(tile);
        self.count += usize::from(std::mem::replace(&mut supertile.slots[index], slot) == NONE);
        supertile.prepared |= 1 << index;
        if let Some(bed) = even_bed.filter(|&bed| supertile.even == 0 || bed == supertile.even_bed)
        {
            (supertile.even_bed, supertile.even) = (bed, supertile.even | 1 << index);
        }
    }

    /// Forgets a tile that is here.
    pub fn remove(&mut self, tile: IVec2) {
        let (key, index) = (key_of(supertile_of(tile)), index_of(tile));
        if let Some(supertile) = self.supertiles.get_mut(&key) {
            supertile.slots[index] = NONE;
            supertile.prepared &= !(1 << index);
            supertile.even &= !(1 << index);
            self.count -= 1;
            if supertile.slots == [NONE; _] {
                self.supertiles.remove(&key);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::cell::points_between;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::with_cases(32) })]

        #[test]
        fn it_is_a_map_that_never_gives_what_an_earlier_bed_had(steps in prop::collection::vec((-5..3, -2..5, 0..10), 1..200)) {
            let (mut map, mut plain) = (Residents::default(), BTreeMap::new());
            let node = |tile: IVec2, bed: u32| (tile.x != 1).then_some((bed + tile.y as u32 / 2 % 2, Exposure(1)));
            for (slot, (x, z, action)) in (0..).zip(steps) {
                let tile = IVec2::new(x, z);
                match action {
                    0 => map.bed += 1,
                    1..=3 if plain.remove(&[x, z]).is_some() => map.remove(tile),
                    _ => _ = (map.insert(tile, slot, node(tile, map.bed)), plain.insert([x, z], (slot, map.bed))),
                }
                prop_assert_eq!([map.len(), map.tiles().count()], [plain.len(); 2]);
                for tile in points_between(IVec2::splat(-6), IVec2::splat(6)) {
                    let entry = plain.get(&tile.to_array());
                    let prepared = entry.filter(|entry| entry.1 == map.bed).map(|entry| entry.0);
                    prop_assert_eq!((map.slot(tile), map.prepared(tile)), (entry.map(|entry| entry.0), prepared));
                    prop_assert!([None, prepared.and(node(tile, map.bed))].contains(&map.even_bed(tile)));
                }
            }
        }
    }
}
