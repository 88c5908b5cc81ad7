//! Sectors: the squares of 16 x 16 tiles by which tracks are indexed, sent, compared and saved again.

use std::sync::Arc;

use glam::{DVec2, IVec2};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::TILE_SIDE;

const SHIFT: u32 = 4;
const MASK: i32 = (1 << SHIFT) - 1;

pub(crate) type Sectors = FxHashSet<IVec2>;

pub(crate) fn sector_of(tile: IVec2) -> IVec2 {
    tile >> SHIFT
}

/// Its first and last tile.
pub(super) fn tiles_of(sector: IVec2) -> [IVec2; 2] {
    [sector << SHIFT, (sector << SHIFT) + MASK]
}

/// In metres.
pub(crate) fn sector_side(cell_size: f64) -> f64 {
    cell_size * (TILE_SIDE << SHIFT) as f64
}

pub(crate) fn sector_at(at: DVec2, cell_size: f64) -> IVec2 {
    (at / sector_side(cell_size)).floor().as_ivec2()
}

/// A value for each of some tiles. A clone costs a pointer for each sector, which is copied on write.
#[derive(Clone)]
pub(super) struct BySector<T> {
    /// Each sector's values, in order of their tiles' places in it.
    sectors: FxHashMap<IVec2, Arc<Vec<(u8, T)>>>,
    count: usize,
}

impl<T> Default for BySector<T> {
    fn default() -> Self {
        Self {
            sectors: FxHashMap::default(),
            count: 0,
        }
    }
}

fn search<T>(values: &[(u8, T)], tile: IVec2) -> Result<usize, usize> {
    values.binary_search_by_key(&place_of(tile), |value| value.0)
}

fn place_of(tile: IVec2) -> u8 {
    ((tile.y & MASK) << SHIFT | tile.x & MASK) as u8
}

impl<T: Clone> BySector<T> {
    pub fn len(&self) -> usize {
        self.count
    }

    /// With the slack of its lists.
    pub fn memory(&self) -> usize {
        self.sectors.capacity() * 16
            + self.sectors.len() * 48
            + self.count * size_of::<(u8, T)>() * 3 / 2
    }

    pub fn get(&self, tile: IVec2) -> Option<&T> {
        let values = self.sectors.get(&sector_of(tile))?;
        Some(&values[search(values, tile).ok()?].1)
    }

    pub fn tiles(&self) -> impl Iterator<Item = IVec2> {
        self.sectors.iter().flat_map(|(&sector, values)| {
            let places = values.iter().map(|value| i32::from(value.0));
            places.map(move |place| (sector << SHIFT) + IVec2::new(place & MASK, place >> SHIFT))
        })
    }

    pub fn insert(&mut self, tile: IVec2, value: T) {
        let values = Arc::make_mut(self.sectors.entry(sector_of(tile)).or_default());
        match search(values, tile) {
            Ok(index) => values[index].1 = value,
            Err(index) => {
                values.insert(index, (place_of(tile), value));
                self.count += 1;
            }
        }
    }

    pub fn remove(&mut self, tile: IVec2) -> Option<T> {
        let values = self.sectors.get_mut(&sector_of(tile))?;
        let index = search(values, tile).ok()?;
        let values = Arc::make_mut(values);
        let (_, value) = values.remove(index);
        if values.is_empty() {
            self.sectors.remove(&sector_of(tile));
        } else if values.capacity() > 4 * values.len() {
            values.shrink_to_fit();
        }
        self.count -= 1;
        Some(value)
    }
}
