//! The hash table in which `tracks.wgsl` finds a page's slot.

use std::collections::BTreeSet;

use glam::IVec2;

use crate::page_store::Write;
use crate::square::Square;

/// A page's x and z, then its slot plus 1 above three bits of its level. All 0 where there is none.
type Entry = [u32; 3];

/// Entries that are written together.
const CHUNK: usize = 256;

/// Probes are linear. They stay short, above all for undisturbed ground, since it is mostly empty.
pub(crate) struct PageTable {
    entries: Vec<Entry>,
    pages: usize,
    dirty_chunks: BTreeSet<usize>,
}

fn entries_for(pages: usize) -> usize {
    (4 * pages).next_power_of_two().max(CHUNK)
}

fn decode([x, z, rest]: Entry) -> Option<(Square, usize)> {
    let (level, index) = (rest & 7, IVec2::new(x as i32, z as i32));
    Some((
        Square { level, index },
        (rest as usize >> 3).checked_sub(1)?,
    ))
}

impl PageTable {
    pub fn new() -> Self {
        Self {
            entries: vec![[0; 3]; CHUNK],
            pages: 0,
            dirty_chunks: BTreeSet::new(),
        }
    }

    pub fn most_bytes(pages: usize) -> usize {
        entries_for(pages) * size_of::<Entry>()
    }

    pub fn len(&self) -> usize {
        self.pages
    }

    pub fn mask(&self) -> usize {
        self.entries.len() - 1
    }

    /// Where a page is, or where it would go.
    fn find(&self, page: Square) -> usize {
        let key = page.index.as_uvec2().extend(page.level);
        let [x, z, level] =
            (key.wrapping_mul([0x9e37_79b1, 0x85eb_ca77, 0xc2b2_ae3d].into())).into();
        let mut at = (x.wrapping_add(z).wrapping_add(level) >> 16) as usize & self.mask();
        while decode(self.entries[at]).is_some_and(|(other, _)| other != page) {
            at = (at + 1) & self.mask();
        }
        at
    }

    fn replace(&mut self, at: usize, entry: Entry) -> Option<(Square, usize)> {
        self.dirty_chunks.insert(at / CHUNK);
        decode(std::mem::replace(&mut self.entries[at], entry))
    }

    fn put(&mut self, (page, slot): (Square, usize)) {
        let [x, z] = page.index.as_uvec2().into();
        self.replace(self.find(page), [x, z, (slot as u32 + 1) << 3 | page.level]);
    }

    pub fn get(&self, page: Square) -> Option<usize> {
        decode(self.entries[self.find(page)]).map(|(_, slot)| slot)
    }

    /// The page is not here yet.
    pub fn insert(&mut self, page: Square, slot: usize) {
        self.pages += 1;
        let wanted = entries_for(self.pages);
        if wanted > self.entries.len() {
            let old = std::mem::replace(&mut self.entries, vec![[0; 3]; wanted]);
            self.dirty_chunks.extend(0..wanted / CHUNK);
            (old.into_iter().filter_map(decode)).for_each(|entry| self.put(entry));
        }
        self.put((page, slot));
    }

    pub fn remove(&mut self, page: Square) -> Option<usize> {
        let (slot, mut at) = (self.get(page)?, self.find(page));
        self.replace(at, [0; 3]);
        self.pages -= 1;
        // Those that follow may have probed past it.
        while let Some(follower) = self.replace((at + 1) & self.mask(), [0; 3]) {
            self.put(follower);
            at += 1;
        }
        Some(slot)
    }

    /// What has changed since the last call, for a table at `offset` in a buffer of zeros.
    pub fn take_writes(&mut self, offset: usize) -> impl Iterator<Item = Write> {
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
    use rustc_hash::FxHashMap;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), ..ProptestConfig::with_cases(16) })]

        #[test]
        fn it_agrees_with_a_map_and_its_writes_rebuild_it(
            toggles in prop::collection::vec((0..6u32, [-9..9, -9..9]), 0..3000),
        ) {
            let (mut table, mut map) = (PageTable::new(), FxHashMap::default());
            let mut buffer = vec![0; PageTable::most_bytes(2000)];
            for (slot, (level, index)) in toggles.into_iter().enumerate() {
                let page = Square { level, index: index.into() };
                let removed = table.remove(page);
                prop_assert_eq!(removed, map.remove(&page));
                if removed.is_none() {
                    table.insert(page, slot);
                    map.insert(page, slot);
                }
                for (offset, bytes) in table.take_writes(0) {
                    buffer[offset..][..bytes.len()].copy_from_slice(&bytes);
                }
            }
            prop_assert!(map.iter().all(|(&page, &slot)| table.get(page) == Some(slot)));
            prop_assert!(buffer.starts_with(bytemuck::cast_slice(&table.entries)));
        }
    }
}
