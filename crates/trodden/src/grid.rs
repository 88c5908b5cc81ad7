use std::sync::Arc;

use glam::{DVec2, UVec2};

use crate::Error;
use crate::error::check_range;

/// A map laid over the ground: heights, painted weights or a mask.
///
/// The first row lies at -z and the first column at -x. The corner samples lie on the corners of
/// what the map covers, whatever its size. Clones share their samples.
#[derive(Clone)]
pub struct Grid<T> {
    size: UVec2,
    samples: Arc<Vec<T>>,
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
        })
    }

    /// A map that holds `value` everywhere.
    pub fn uniform(value: T) -> Self {
        Self {
            size: UVec2::ONE,
            samples: Arc::new(vec![value]),
        }
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// All samples, row after row.
    pub fn samples(&self) -> &[T] {
        &self.samples
    }

    /// The sample in a column and row, or the nearest one if that lies outside.
    pub fn get(&self, column: u32, row: u32) -> T {
        let (column, row) = (column.min(self.size.x - 1), row.min(self.size.y - 1));
        self.samples[row as usize * self.size.x as usize + column as usize]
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

/// Comparing a map with an unchanged clone of it takes no time.
impl<T: PartialEq> PartialEq for Grid<T> {
    fn eq(&self, other: &Self) -> bool {
        let shared = Arc::ptr_eq(&self.samples, &other.samples);
        self.size == other.size && (shared || self.samples == other.samples)
    }
}

impl<T> std::fmt::Debug for Grid<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Grid({} x {})", self.size.x, self.size.y)
    }
}
