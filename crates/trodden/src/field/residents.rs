//! Which slot each resident tile has, and whether that holds its current bed.
//!
//! Every thread of a tick looks tiles up here, and waits for memory more than it computes. So this lies
//! apart from what a tick writes, and neighbouring tiles share an entry.

use glam::IVec2;
use rustc_hash::FxHashMap;

/// Tiles along the side of a *cluster*. Each tile has an index in it, counted row after row.
pub(super) const CLUSTER_SIDE: i32 = 4;
const NONE: u32 = u32::MAX;

#[inline(always)]
pub(super) fn cluster_of(tile: IVec2) -> IVec2 {
    tile >> CLUSTER_SIDE.ilog2()
}

#[inline(always)]
pub(super) fn tile_in(cluster: IVec2, index: usize) -> IVec2 {
    CLUSTER_SIDE * cluster + IVec2::new(index as i32 % CLUSTER_SIDE, index as i32 / CLUSTER_SIDE)
}

#[inline(always)]
fn index_of(tile: IVec2) -> usize {
    let within = tile & (CLUSTER_SIDE - 1);
    (within.y * CLUSTER_SIDE + within.x) as usize
}

/// One word hashes faster than two.
#[inline(always)]
pub(super) fn key_of(cluster: IVec2) -> u64 {
    bytemuck::cast(cluster)
}

#[repr(C)]
struct Cluster {
    /// The [`Residents::bed`] that the next three hold for.
    bed: u32,
    /// A bit for each tile that has a lattice, and for those of them with `even_node` all over.
    prepared: u16,
    even: u16,
    even_node: u32,
    slots: [u32; 16],
}

#[derive(Default)]
pub(super) struct Residents {
    clusters: FxHashMap<u64, Cluster>,
    count: usize,
    /// Counts the changes of the bed.
    pub bed: u32,
}

impl Residents {
    /// About what a tile of a trail takes here.
    pub const BYTES: usize = size_of::<(u64, Cluster)>() / 2;

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn tiles(&self) -> impl Iterator<Item = IVec2> {
        self.clusters.iter().flat_map(|(&key, cluster)| {
            let taken = (0..16).filter(|&index| cluster.slots[index] != NONE);
            taken.map(move |index| tile_in(bytemuck::cast(key), index))
        })
    }

    #[inline(always)]
    fn cluster(&self, tile: IVec2) -> Option<&Cluster> {
        self.clusters.get(&key_of(cluster_of(tile)))
    }

    #[inline(always)]
    pub fn slot(&self, tile: IVec2) -> Option<u32> {
        Some(self.cluster(tile)?.slots[index_of(tile)]).filter(|&slot| slot != NONE)
    }

    /// The slot of a tile whose lattice is that of the current bed.
    #[inline(always)]
    pub fn prepared(&self, tile: IVec2) -> Option<u32> {
        let (cluster, index) = (self.cluster(tile)?, index_of(tile));
        (cluster.bed == self.bed && cluster.prepared >> index & 1 == 1)
            .then_some(cluster.slots[index])
    }

    /// [`Bed::even_node`](super::bed::Bed::even_node), if that is at hand.
    #[inline(always)]
    pub fn even_node(&self, tile: IVec2) -> Option<u32> {
        let cluster = self.cluster(tile)?;
        (cluster.bed == self.bed && cluster.even >> index_of(tile) & 1 == 1)
            .then_some(cluster.even_node)
    }

    /// Notes that a slot holds a tile, with a lattice of the current bed.
    pub fn insert(&mut self, tile: IVec2, slot: u32, even_node: Option<u32>) {
        let cluster = (self.clusters.entry(key_of(cluster_of(tile)))).or_insert(Cluster {
            bed: self.bed,
            prepared: 0,
            even: 0,
            even_node: 0,
            slots: [NONE; _],
        });
        if std::mem::replace(&mut cluster.bed, self.bed) != self.bed {
            (cluster.prepared, cluster.even) = (0, 0);
        }
        let index = index_of(tile);
        self.count += usize::from(std::mem::replace(&mut cluster.slots[index], slot) == NONE);
        cluster.prepared |= 1 << index;
        if let Some(node) = even_node.filter(|&node| cluster.even == 0 || node == cluster.even_node)
        {
            (cluster.even_node, cluster.even) = (node, cluster.even | 1 << index);
        }
    }

    /// Forgets a tile that is here.
    pub fn remove(&mut self, tile: IVec2) {
        let (key, index) = (key_of(cluster_of(tile)), index_of(tile));
        if let Some(cluster) = self.clusters.get_mut(&key) {
            cluster.slots[index] = NONE;
            cluster.prepared &= !(1 << index);
            cluster.even &= !(1 << index);
            self.count -= 1;
            if cluster.slots == [NONE; _] {
                self.clusters.remove(&key);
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
            let node = |tile: IVec2, bed: u32| (tile.x != 1).then_some(bed + tile.y as u32 / 2 % 2);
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
                    prop_assert!([None, prepared.and(node(tile, map.bed))].contains(&map.even_node(tile)));
                }
            }
        }
    }
}
