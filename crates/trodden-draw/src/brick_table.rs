//! The hash table in which `bricks.wgsl` finds a brick's slot.

use std::collections::BTreeSet;

use glam::{IVec2, IVec4};

use crate::square::Square;

/// 32 MiB. Ground that is tracked all over then has its finest level up to 500 cells from a camera.
pub(crate) const MOST_BRICKS: usize = 8192;
/// At least half are empty, so probes stay short.
pub(crate) const ENTRIES: usize = 2 * MOST_BRICKS;
/// Entries that are written together.
const CHUNK: usize = 256;

/// A brick's x, z and level, and its slot plus 1. All 0 where there is none.
type Entry = IVec4;

/// Open addressing with linear probing. It hands out the slots too.
pub(crate) struct BrickTable {
    entries: Vec<Entry>,
    dirty_chunks: BTreeSet<usize>,
    capacity: usize,
    /// How many slots have ever been used, and those of them that are not now.
    used: u32,
    free: Vec<u32>,
}

fn decode(entry: Entry) -> Option<(Square, u32)> {
    let (level, index) = (entry.z as u32, IVec2::new(entry.x, entry.y));
    Some((Square { level, index }, (entry.w as u32).checked_sub(1)?))
}

impl BrickTable {
    pub const BYTES: usize = ENTRIES * size_of::<Entry>();

    /// For up to [`MOST_BRICKS`].
    pub fn new(capacity: usize) -> Self {
        Self {
            entries: vec![Entry::ZERO; ENTRIES],
            dirty_chunks: BTreeSet::new(),
            capacity,
            used: 0,
            free: Vec::new(),
        }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn len(&self) -> usize {
        self.used as usize - self.free.len()
    }

    /// Every slot is below this.
    pub fn end(&self) -> u32 {
        self.used
    }

    /// Where a brick is, or where it would go.
    fn find(&self, brick: Square) -> usize {
        let key = brick.index.as_uvec2().extend(brick.level);
        let [x, z, level] =
            (key.wrapping_mul([0x9e37_79b1, 0x85eb_ca77, 0xc2b2_ae3d].into())).into();
        let mut at = (x.wrapping_add(z).wrapping_add(level) >> 16) as usize % ENTRIES;
        while decode(self.entries[at]).is_some_and(|(other, _)| other != brick) {
            at = (at + 1) % ENTRIES;
        }
        at
    }

    fn replace(&mut self, at: usize, entry: Entry) -> Option<(Square, u32)> {
        self.dirty_chunks.insert(at / CHUNK);
        decode(std::mem::replace(&mut self.entries[at], entry))
    }

    fn put(&mut self, (brick, slot): (Square, u32)) {
        let entry = brick
            .index
            .extend(brick.level as i32)
            .extend(slot as i32 + 1);
        self.replace(self.find(brick), entry);
    }

    pub fn get(&self, brick: Square) -> Option<u32> {
        decode(self.entries[self.find(brick)]).map(|(_, slot)| slot)
    }

    /// Gives a slot to a brick that has none. None if all are taken.
    pub fn insert(&mut self, brick: Square) -> Option<u32> {
        if self.len() == self.capacity {
            return None;
        }
        let slot = self.free.pop().unwrap_or(self.used);
        self.used = self.used.max(slot + 1);
        self.put((brick, slot));
        Some(slot)
    }

    pub fn remove(&mut self, brick: Square) {
        let (Some(slot), mut at) = (self.get(brick), self.find(brick)) else {
            return;
        };
        self.free.push(slot);
        self.replace(at, Entry::ZERO);
        // Those that follow may have probed past it.
        while let Some(follower) = self.replace((at + 1) % ENTRIES, Entry::ZERO) {
            self.put(follower);
            at += 1;
        }
    }

    /// What has changed since the last call, for a table at `offset` in a buffer of zeros.
    pub fn take_writes(&mut self, offset: usize) -> impl Iterator<Item = (usize, Vec<u8>)> {
        let chunks = self.entries.as_chunks::<CHUNK>().0;
        (std::mem::take(&mut self.dirty_chunks).into_iter()).map(move |chunk| {
            let bytes = bytemuck::cast_slice(&chunks[chunk]);
            (offset + chunk * bytes.len(), bytes.to_vec())
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rustc_hash::{FxHashMap, FxHashSet};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), ..ProptestConfig::with_cases(8) })]

        #[test]
        fn it_agrees_with_a_map_and_its_writes_rebuild_it(
            toggles in prop::collection::vec((0..6u32, [-30..30, -30..30]), 0..20_000),
        ) {
            let (mut table, mut map) = (BrickTable::new(5000), FxHashMap::default());
            let mut buffer = vec![0; BrickTable::BYTES];
            for (level, index) in toggles {
                let brick = Square { level, index: index.into() };
                prop_assert_eq!(table.get(brick), map.get(&brick).copied());
                if map.remove(&brick).is_some() {
                    table.remove(brick);
                } else if let Some(slot) = table.insert(brick) {
                    map.insert(brick, slot);
                }
                for (offset, bytes) in table.take_writes(0) {
                    buffer[offset..][..bytes.len()].copy_from_slice(&bytes);
                }
            }
            let slots: FxHashSet<_> = map.values().collect();
            prop_assert!(slots.len() == map.len() && slots.iter().all(|&&slot| slot < 5000));
            prop_assert!(map.iter().all(|(&brick, &slot)| table.get(brick) == Some(slot)));
            prop_assert!(buffer == bytemuck::cast_slice(&table.entries));
        }
    }
}
