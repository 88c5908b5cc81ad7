use std::borrow::Cow;
use std::sync::Arc;

use glam::{DVec2, UVec2};
use rayon::prelude::*;

use crate::Error;
use crate::error::check_range;

/// Samples along the side of the blocks that edits are kept in.
const BLOCK: u32 = 64;

/// A map laid over the ground: heights, painted weights or a mask.
///
/// The first row lies at -z and the first column at -x. The corner samples lie on the corners of
/// what the map covers, whatever its size. Clones share their samples, and an edit copies only the
/// blocks that it touches.
#[derive(Clone)]
pub struct Grid<T> {
    size: UVec2,
    samples: Arc<Vec<T>>,
    /// For each block in turn, what replaces its samples. Empty until the first edit.
    edits: Arc<Vec<Option<Arc<[T]>>>>,
}

impl<T: Copy> Grid<T> {
    /// The most samples along a side.
    pub const MAX_SIDE: u32 = 32769;

    /// A map from its samples, row after row.
    pub fn new(width: u32, height: u32, samples: Vec<T>) -> Result<Self, Error> {
        check_range("a map's width", width, 1..=Self::MAX_SIDE)?;
        check_range("a map's height", height, 1..=Self::MAX_SIDE)?;
        let expected = width as usize * height as usize;
        if samples.len() != expected {
            let name = format!("the number of samples in a {width} x {height} map");
            return Err(Error::invalid(name, samples.len(), expected));
        }
        Ok(Self {
            size: UVec2::new(width, height),
            samples: Arc::new(samples),
            edits: Arc::default(),
        })
    }

    /// A map that holds `value` everywhere.
    pub fn uniform(value: T) -> Self {
        Self {
            size: UVec2::ONE,
            samples: Arc::new(vec![value]),
            edits: Arc::default(),
        }
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// All samples, row after row. Only those of a map that has been edited are a copy.
    pub fn samples(&self) -> Cow<'_, [T]> {
        match self.edits.is_empty() {
            true => Cow::Borrowed(&self.samples),
            false => within(UVec2::ZERO, self.size - 1)
                .map(|at| self.get(at.x, at.y))
                .collect(),
        }
    }

    /// The sample in a column and row, or the nearest one if that lies outside.
    pub fn get(&self, column: u32, row: u32) -> T {
        let (column, row) = (column.min(self.size.x - 1), row.min(self.size.y - 1));
        match self.edit_of(row / BLOCK * self.size.x.div_ceil(BLOCK) + column / BLOCK) {
            Some(block) => block[(row % BLOCK * BLOCK + column % BLOCK) as usize],
            None => self.samples[row as usize * self.size.x as usize + column as usize],
        }
    }

    fn edit_of(&self, block: u32) -> Option<&Arc<[T]>> {
        self.edits.get(block as usize)?.as_ref()
    }

    /// A map from a function of column and row. `size` is within the limits.
    pub(crate) fn from_fn(size: UVec2, sample: impl FnMut(UVec2) -> T) -> Self {
        let samples = within(UVec2::ZERO, size - 1).map(sample).collect();
        Self {
            size,
            samples: Arc::new(samples),
            edits: Arc::default(),
        }
    }

    /// Sets a sample that lies inside.
    pub(crate) fn set(&mut self, at: UVec2, sample: T) {
        let blocks = self.size.map(|side| side.div_ceil(BLOCK));
        let index = at.y / BLOCK * blocks.x + at.x / BLOCK;
        let copy = self.edit_of(index).is_none().then(|| {
            let first = at / BLOCK * BLOCK;
            within(first, first + BLOCK - 1)
                .map(|at| self.get(at.x, at.y))
                .collect()
        });
        let edits = Arc::make_mut(&mut self.edits);
        edits.resize(blocks.element_product() as usize, None);
        if let Some(block) = copy.map_or(edits[index as usize].take(), Some) {
            Arc::make_mut(edits[index as usize].insert(block))
                [(at.y % BLOCK * BLOCK + at.x % BLOCK) as usize] = sample;
        }
    }

    /// Computes the blocks that meet some areas again, whose corners are from 0 to 1. `sampler` is
    /// told each block's first and last sample. One that comes out the same stays shared.
    pub(crate) fn recompute<S: Fn(UVec2) -> T>(
        &mut self,
        areas: &[[DVec2; 2]],
        sampler: impl Fn([UVec2; 2]) -> S + Sync,
    ) where
        T: PartialEq + Send + Sync,
    {
        let (last, blocks) = (self.size - 1, self.size.map(|side| side.div_ceil(BLOCK)));
        let mut is_due = vec![false; blocks.element_product() as usize];
        for [low, high] in areas {
            let corners = [
                (low * last.as_dvec2()).floor(),
                (high * last.as_dvec2()).ceil(),
            ];
            let [first, end] = corners.map(|corner| corner.as_uvec2().min(last) / BLOCK);
            within(first, end).for_each(|at| is_due[(at.y * blocks.x + at.x) as usize] = true);
        }
        let due: Vec<_> = (0..is_due.len()).filter(|&index| is_due[index]).collect();
        let compute = |index: usize| {
            let corners @ [first, _] = corners_of(index as u32, self.size);
            let places = || within(first, first + BLOCK - 1).map(|at| at.min(last));
            let samples: Arc<[T]> = places().map(sampler(corners)).collect();
            let old = places().map(|at| self.get(at.x, at.y));
            old.ne(samples.iter().copied()).then_some((index, samples))
        };
        for (index, samples) in Vec::from_par_iter(due.into_par_iter().filter_map(compute)) {
            let edits = Arc::make_mut(&mut self.edits);
            edits.resize(is_due.len(), None);
            edits[index] = Some(samples);
        }
    }

    /// The first and last sample of each block that may differ from another map's. None unless both
    /// are edits of one map.
    pub(crate) fn differences(&self, other: &Self) -> Option<Vec<[UVec2; 2]>> {
        let count = if Arc::ptr_eq(&self.edits, &other.edits) {
            0
        } else {
            self.edits.len().max(other.edits.len())
        };
        let differs = |&block: &u32| {
            self.edit_of(block).map(Arc::as_ptr) != other.edit_of(block).map(Arc::as_ptr)
        };
        let corners = |block: u32| corners_of(block, self.size);
        Arc::ptr_eq(&self.samples, &other.samples)
            .then(|| (0..count as u32).filter(differs).map(corners).collect())
    }

    /// The bytes that it does not share with any of some maps.
    pub(crate) fn own_bytes<'a>(&self, others: impl Iterator<Item = &'a Self>) -> usize
    where
        T: 'a,
    {
        let block_bytes = (BLOCK * BLOCK) as usize * size_of::<T>();
        let table = |blocks: usize| blocks.min(1) * size_of_val(&self.edits[..]);
        let shared = others
            .filter_map(|other| self.differences(other))
            .map(|blocks| blocks.len() * block_bytes + table(blocks.len()));
        shared.min().unwrap_or_else(|| {
            size_of_val(&self.samples[..]) + self.edits.iter().flatten().count() * block_bytes
        })
    }

    /// The column, row and bilinear weight of the four samples around `uv`, which is 0 at the
    /// first sample and 1 at the last.
    pub(crate) fn around(&self, uv: DVec2) -> [(u32, u32, f64); 4] {
        let last = self.size - 1;
        let at = uv.clamp(DVec2::ZERO, DVec2::ONE) * last.as_dvec2();
        let low = at.as_uvec2();
        let high = (low + 1).min(last);
        let t = at - low.as_dvec2();
        [
            (low.x, low.y, (1.0 - t.x) * (1.0 - t.y)),
            (high.x, low.y, t.x * (1.0 - t.y)),
            (low.x, high.y, (1.0 - t.x) * t.y),
            (high.x, high.y, t.x * t.y),
        ]
    }

    /// One number of each sample, interpolated at `uv`.
    pub(crate) fn interpolate(&self, uv: DVec2, read: impl Fn(T) -> f64) -> f64 {
        let weighted = |(column, row, weight)| weight * read(self.get(column, row));
        self.around(uv).into_iter().map(weighted).sum()
    }
}

/// The first and last sample of a block, in a map of that size.
fn corners_of(block: u32, size: UVec2) -> [UVec2; 2] {
    let across = size.x.div_ceil(BLOCK);
    let first = UVec2::new(block % across, block / across) * BLOCK;
    [first, (first + BLOCK).min(size) - 1]
}

/// Those of every block.
pub(crate) fn blocks_of(size: UVec2) -> Vec<[UVec2; 2]> {
    let count = size.map(|side| side.div_ceil(BLOCK)).element_product();
    (0..count).map(|block| corners_of(block, size)).collect()
}

/// Comparing a map with an unchanged clone of it takes no time.
impl<T: Copy + PartialEq> PartialEq for Grid<T> {
    fn eq(&self, other: &Self) -> bool {
        let is_equal = |at: UVec2| self.get(at.x, at.y) == other.get(at.x, at.y);
        let blocks = self
            .differences(other)
            .unwrap_or(vec![[UVec2::ZERO, self.size - 1]]);
        self.size == other.size
            && blocks
                .into_iter()
                .all(|[first, last]| within(first, last).all(is_equal))
    }
}

/// The columns and rows from `first` to `last`, both included, row after row.
pub(crate) fn within(first: UVec2, last: UVec2) -> impl Iterator<Item = UVec2> {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| UVec2::new(x, y)))
}

impl<T> std::fmt::Debug for Grid<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Grid({} x {})", self.size.x, self.size.y)
    }
}
