//! A sparse map of tiles that snapshots share.

use std::sync::Arc;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::sector::{MASK, SHIFT, sector_of};
use crate::bits::Bits;

/// Values at some of 16 x 16 places. It is copied on write.
#[derive(Clone)]
struct Square<T>(Arc<Places<T>>);

/// A bit for each place that has a value, and those in order. Counting bits finds one without a search.
#[derive(Clone)]
struct Places<T> {
    taken: [u64; 4],
    values: Vec<T>,
}

impl<T> Default for Square<T> {
    fn default() -> Self {
        Self(Arc::new(Places {
            taken: [0; 4],
            values: Vec::new(),
        }))
    }
}

/// The word of a place, and its bit there.
fn bit_of(at: IVec2) -> (usize, u64) {
    let place = (at.y & MASK) << SHIFT | at.x & MASK;
    (place as usize / 64, 1 << (place % 64))
}

impl<T: Clone> Square<T> {
    /// Where the value of a place is, or else would be.
    fn search(&self, at: IVec2) -> Result<usize, usize> {
        let ((word, bit), taken) = (bit_of(at), &self.0.taken);
        let earlier = taken[..word]
            .iter()
            .copied()
            .chain([taken[word] & (bit - 1)]);
        let index = earlier.map(u64::count_ones).sum::<u32>() as usize;
        if taken[word] & bit != 0 {
            Ok(index)
        } else {
            Err(index)
        }
    }

    fn is_empty(&self) -> bool {
        self.0.values.is_empty()
    }

    fn get(&self, at: IVec2) -> Option<&T> {
        Some(&self.0.values[self.search(at).ok()?])
    }

    fn get_mut(&mut self, at: IVec2) -> Option<&mut T> {
        let index = self.search(at).ok()?;
        Some(&mut Arc::make_mut(&mut self.0).values[index])
    }

    /// Adds one that is not here.
    fn insert(&mut self, at: IVec2, value: T) {
        let (Ok(index) | Err(index), (word, bit)) = (self.search(at), bit_of(at));
        let places = Arc::make_mut(&mut self.0);
        places.taken[word] |= bit;
        places.values.insert(index, value);
    }

    fn remove(&mut self, at: IVec2) -> Option<T> {
        let (index, (word, bit)) = (self.search(at).ok()?, bit_of(at));
        let Places { taken, values } = Arc::make_mut(&mut self.0);
        taken[word] &= !bit;
        let value = values.remove(index);
        if values.capacity() > 4 * values.len() {
            values.shrink_to_fit();
        }
        Some(value)
    }

    /// With their places, if it is the square with that column and row.
    fn values(&self, square: IVec2) -> impl Iterator<Item = (IVec2, &T)> {
        let words = (0..).step_by(64).zip(self.0.taken);
        let places = words.flat_map(|(first, word)| Bits(word).map(move |bit| first + bit as i32));
        let at = move |place: i32| (square << SHIFT) + IVec2::new(place & MASK, place >> SHIFT);
        places.map(at).zip(&self.0.values)
    }
}

/// A value for each of some tiles. A clone costs a pointer for each 16 x 16 sectors.
#[derive(Clone)]
pub(super) struct TileMap<T> {
    squares: FxHashMap<IVec2, Square<Square<T>>>,
    sectors: usize,
    count: usize,
}

impl<T> Default for TileMap<T> {
    fn default() -> Self {
        Self {
            squares: FxHashMap::default(),
            sectors: 0,
            count: 0,
        }
    }
}

impl<T: Clone> TileMap<T> {
    pub fn len(&self) -> usize {
        self.count
    }

    /// With the slack of its lists.
    pub fn memory(&self) -> usize {
        (self.squares.len() + self.sectors) * 104 + self.count * size_of::<T>() * 3 / 2
    }

    pub fn get(&self, tile: IVec2) -> Option<&T> {
        let sector = sector_of(tile);
        self.squares.get(&(sector >> SHIFT))?.get(sector)?.get(tile)
    }

    pub fn tiles(&self) -> impl Iterator<Item = IVec2> {
        let sectors = self
            .squares
            .iter()
            .flat_map(|(&at, square)| square.values(at));
        sectors.flat_map(|(at, sector)| sector.values(at).map(|(tile, _)| tile))
    }

    pub fn insert(&mut self, tile: IVec2, value: T) {
        let at = sector_of(tile);
        let square = self.squares.entry(at >> SHIFT).or_default();
        if square.get(at).is_none() {
            square.insert(at, Square::default());
            self.sectors += 1;
        }
        if let Some(sector) = square.get_mut(at) {
            match sector.get_mut(tile) {
                Some(old) => *old = value,
                None => {
                    sector.insert(tile, value);
                    self.count += 1;
                }
            }
        }
    }

    pub fn remove(&mut self, tile: IVec2) -> Option<T> {
        self.get(tile)?;
        let at = sector_of(tile);
        let square = self.squares.get_mut(&(at >> SHIFT))?;
        let sector = square.get_mut(at)?;
        let value = sector.remove(tile);
        self.count -= 1;
        if sector.is_empty() {
            square.remove(at);
            self.sectors -= 1;
        }
        if square.is_empty() {
            self.squares.remove(&(at >> SHIFT));
        }
        value
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::with_cases(48) })]

        #[test]
        fn it_is_a_map_whose_clones_stay_as_they_were(steps in prop::collection::vec((-3..3, -3..3, prop::option::of(any::<u8>())), 1..150)) {
            let (mut map, mut plain, mut clones) = (TileMap::default(), BTreeMap::new(), Vec::new());
            for (x, z, value) in steps {
                let tile = IVec2::new(x * x * x * 11, z * 7);
                match value {
                    Some(value) => _ = (map.insert(tile, value), plain.insert(tile.to_array(), value)),
                    None => prop_assert_eq!(map.remove(tile), plain.remove(&tile.to_array())),
                }
                clones.push((map.clone(), plain.clone()));
            }
            for (map, plain) in clones {
                let found = BTreeMap::from_iter(map.tiles().map(|tile| (tile.to_array(), *map.get(tile).unwrap())));
                prop_assert_eq!((map.len(), found), (plain.len(), plain));
            }
        }
    }
}
