//! Pages of cells at several resolutions, laid out as `tracks.wgsl` reads them.

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use glam::IVec2;
use rustc_hash::FxHashSet;
use trodden::internal::reader::{Cell, TILE_SIDE, Weathering};

use crate::page_table::PageTable;
use crate::square::Square;

const SIDE: i32 = TILE_SIDE as i32;
/// A page repeats this many rows and columns from before its own, so that the 3 x 3 cells around
/// any point are in one page.
const APRON: i32 = 2;
const PAGE_SIDE: usize = TILE_SIDE + APRON as usize;
const HEADER_BYTES: usize = 28;

/// An offset into the buffer, and what to write there.
pub type Write = (usize, Vec<u8>);

#[derive(Clone, Copy)]
#[repr(C)]
struct Page {
    weathering: Weathering,
    cells: [[Cell; PAGE_SIDE]; PAGE_SIDE],
}

/// The buffer has no room for another page.
pub(crate) struct Full;

pub(crate) struct PageStore {
    capacity: usize,
    table: PageTable,
    pages: Vec<Page>,
    free: Vec<usize>,
    dirty: FxHashSet<usize>,
    header: Header,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Header {
    weathering: Weathering,
    reach: f32,
    table_mask: u32,
    first_page: u32,
}

impl PageStore {
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity,
            table: PageTable::new(),
            pages: Vec::new(),
            free: Vec::new(),
            dirty: FxHashSet::default(),
            header: Header::zeroed(),
        }
    }

    /// The share of the pages that are in use.
    pub fn load(&self) -> f64 {
        self.table.len() as f64 / self.capacity as f64
    }

    fn page_offset(&self, slot: usize) -> usize {
        HEADER_BYTES + PageTable::most_bytes(self.capacity) + slot * size_of::<Page>()
    }

    pub fn buffer_size(&self) -> usize {
        self.page_offset(self.capacity).next_multiple_of(16)
    }

    pub fn remove(&mut self, page: Square) {
        self.free.extend(self.table.remove(page));
    }

    /// Copies a tile's square of `cells` at a level into every page that holds a part of it.
    pub fn put(
        &mut self,
        tile: IVec2,
        level: u32,
        cells: &[Cell],
        now: Weathering,
    ) -> Result<(), Full> {
        let side = SIDE >> level;
        let start = tile * side;
        for page in Square::four(level, tile >> level) {
            let origin = page.index * SIDE - APRON;
            let (low, high) = (start.max(origin), (start + side).min(origin + SIDE + APRON));
            let row = |y: i32| {
                &cells[((y - start.y) * side) as usize..]
                    [(low.x - start.x) as usize..(high.x - start.x) as usize]
            };
            let is_blank = || {
                (low.y..high.y)
                    .flat_map(row)
                    .all(|&cell| cell == Cell::UNDISTURBED)
            };
            if low.cmpge(high).any() || (self.table.get(page).is_none() && is_blank()) {
                continue;
            }
            let target = self.open(page, now)?;
            for y in low.y..high.y {
                target.cells[(y - origin.y) as usize][(low.x - origin.x) as usize..]
                    [..row(y).len()]
                    .copy_from_slice(row(y));
            }
        }
        Ok(())
    }

    /// A page to write to, caught up with the weather.
    fn open(&mut self, page: Square, now: Weathering) -> Result<&mut Page, Full> {
        let slot = match self.table.get(page) {
            Some(slot) => slot,
            None if self.table.len() == self.capacity => return Err(Full),
            None => {
                let blank = Page {
                    weathering: now,
                    cells: Zeroable::zeroed(),
                };
                let slot = self.free.pop().unwrap_or(self.pages.len());
                match self.pages.get_mut(slot) {
                    Some(page) => *page = blank,
                    None => self.pages.push(blank),
                }
                self.table.insert(page, slot);
                slot
            }
        };
        self.dirty.insert(slot);
        let page = &mut self.pages[slot];
        let then = std::mem::replace(&mut page.weathering, now);
        if then != now {
            (page.cells.as_flattened_mut().iter_mut())
                .for_each(|cell| *cell = cell.weathered(then, now));
        }
        Ok(page)
    }

    /// What has changed since the last call.
    pub fn take_writes(&mut self, weathering: Weathering, reach: f32) -> Vec<Write> {
        let written = |slot: usize| {
            let page = &self.pages[slot];
            let cells = cast_slice(page.cells.as_flattened());
            (
                self.page_offset(slot),
                [bytes_of(&page.weathering), cells].concat(),
            )
        };
        let mut writes: Vec<Write> = self.dirty.iter().copied().map(written).collect();
        self.dirty.clear();
        writes.extend(self.table.take_writes(HEADER_BYTES));
        let header = Header {
            weathering,
            reach,
            table_mask: self.table.mask() as u32,
            first_page: ((self.page_offset(0) - HEADER_BYTES) / 4) as u32,
        };
        if std::mem::replace(&mut self.header, header) != header {
            writes.push((0, bytes_of(&header).to_vec()));
        }
        writes
    }
}
