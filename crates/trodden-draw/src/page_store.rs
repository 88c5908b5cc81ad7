//! Pages of cells at several resolutions, laid out as `tracks.wgsl` reads them.

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};
use trodden::internal::{Cell, TILE_SIDE, Weathering};

use crate::census::Node;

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
    slots: FxHashMap<Node, usize>,
    pages: Vec<Page>,
    free: Vec<usize>,
    dirty: FxHashSet<usize>,
    table_is_dirty: bool,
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
            slots: FxHashMap::default(),
            pages: Vec::new(),
            free: Vec::new(),
            dirty: FxHashSet::default(),
            table_is_dirty: true,
            header: Header::zeroed(),
        }
    }

    /// The share of the pages that are in use.
    pub fn load(&self) -> f64 {
        self.slots.len() as f64 / self.capacity as f64
    }

    /// Probes stay short, above all for undisturbed ground, in a table that is mostly empty.
    fn table_entries(pages: usize) -> usize {
        (4 * pages).next_power_of_two().max(64)
    }

    fn page_offset(&self, slot: usize) -> usize {
        HEADER_BYTES + 12 * Self::table_entries(self.capacity) + slot * size_of::<Page>()
    }

    pub fn buffer_size(&self) -> usize {
        self.page_offset(self.capacity).next_multiple_of(16)
    }

    pub fn retain(&mut self, keep: impl Fn(Node) -> bool) {
        let before = self.free.len();
        self.free.extend(
            self.slots
                .extract_if(|&page, _| !keep(page))
                .map(|(_, slot)| slot),
        );
        self.table_is_dirty |= self.free.len() != before;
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
        for page in Node::four(level, tile >> level) {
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
            if low.cmpge(high).any() || (!self.slots.contains_key(&page) && is_blank()) {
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
    fn open(&mut self, page: Node, now: Weathering) -> Result<&mut Page, Full> {
        if !self.slots.contains_key(&page) {
            if self.slots.len() == self.capacity {
                return Err(Full);
            }
            let blank = Page {
                weathering: now,
                cells: Zeroable::zeroed(),
            };
            let slot = self.free.pop().unwrap_or_else(|| {
                self.pages.push(blank);
                self.pages.len() - 1
            });
            self.pages[slot] = blank;
            self.slots.insert(page, slot);
            self.table_is_dirty = true;
        }
        let slot = self.slots[&page];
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
        if std::mem::take(&mut self.table_is_dirty) {
            writes.push((HEADER_BYTES, cast_slice(&self.table()).to_vec()));
        }
        let header = Header {
            weathering,
            reach,
            table_mask: Self::table_entries(self.slots.len()) as u32 - 1,
            first_page: ((self.page_offset(0) - HEADER_BYTES) / 4) as u32,
        };
        if std::mem::replace(&mut self.header, header) != header {
            writes.push((0, bytes_of(&header).to_vec()));
        }
        writes
    }

    fn table(&self) -> Vec<[u32; 3]> {
        let mut table = vec![[0; 3]; Self::table_entries(self.slots.len())];
        for (page, &slot) in &self.slots {
            let key = page.index.as_uvec2().extend(page.level);
            let [x, y, level] = key
                .wrapping_mul([0x9e37_79b1, 0x85eb_ca77, 0xc2b2_ae3d].into())
                .to_array();
            let mut entry = (x.wrapping_add(y).wrapping_add(level) >> 16) as usize % table.len();
            while table[entry][2] != 0 {
                entry = (entry + 1) % table.len();
            }
            table[entry] = [key.x, key.y, (slot as u32 + 1) << 3 | page.level];
        }
        table
    }
}
