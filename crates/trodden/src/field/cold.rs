//! Tiles at rest: compressed in memory, and past their share of the budget on disk.

use std::collections::VecDeque;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::compression::CompressedTile;
use super::pages::{IoTask, Page, PageFile, PageIndex, Pages};
use super::tile_map::TileMap;
use crate::Error;

/// Bytes that a compressed tile takes in the map, the queue and the allocator.
const OVERHEAD: usize = 96;

/// Bytes that are paged out ahead of need. A tick pays for all of them at once.
const BATCH: usize = 1 << 17;

/// A tile, the number of its version, and where that is being written.
type Leaving = (IVec2, u64, Page);

/// Each with its version number.
type Compressed = TileMap<(u64, CompressedTile)>;

/// The tiles at rest as they were at one time.
pub(super) struct FrozenTiles(Compressed, Option<PageIndex>);

impl FrozenTiles {
    pub fn tiles(&self) -> impl Iterator<Item = IVec2> {
        tiles(&self.0, self.1.as_ref())
    }

    /// Waits for the disk if need be.
    pub fn get(&self, tile: IVec2) -> Result<Option<CompressedTile>, Error> {
        get(&self.0, self.1.as_ref(), tile)
    }
}

fn tiles(compressed: &Compressed, paged: Option<&PageIndex>) -> impl Iterator<Item = IVec2> {
    (compressed.tiles()).chain(paged.into_iter().flat_map(|index| index.pages.tiles()))
}

fn get(
    compressed: &Compressed,
    paged: Option<&PageIndex>,
    tile: IVec2,
) -> Result<Option<CompressedTile>, Error> {
    match compressed.get(tile) {
        Some((_, compressed)) => Ok(Some(compressed.clone())),
        None => paged.map_or(Ok(None), |index| index.get(tile)),
    }
}

#[derive(Default)]
pub(super) struct ColdTiles {
    compressed: Compressed,
    /// The oldest first. Entries whose number is out of date are skipped.
    queue: VecDeque<(IVec2, u64)>,
    insertions: u64,
    bytes: usize,
    pages: Option<Pages>,
    arriving: FxHashMap<IVec2, IoTask<CompressedTile>>,
    /// Tiles stay in `compressed` until they are written.
    leaving: Option<(IoTask<()>, Vec<Leaving>)>,
}

impl ColdTiles {
    /// Only the first file counts.
    pub fn set_page_file(&mut self, file: impl PageFile) {
        self.pages.get_or_insert_with(|| Pages::new(file));
    }

    /// Pages to the same file as `other` does.
    pub fn share_page_file(&mut self, other: &Self) {
        if self.pages.is_none() {
            self.pages = other.pages.as_ref().map(Pages::beside);
        }
    }

    pub fn memory(&self) -> usize {
        self.bytes + self.index_memory()
    }

    /// The part of its memory that paging cannot free.
    pub fn index_memory(&self) -> usize {
        self.index().map_or(0, |index| index.pages.memory())
    }

    fn index(&self) -> Option<&PageIndex> {
        Some(&self.pages.as_ref()?.index)
    }

    pub fn freeze(&self) -> FrozenTiles {
        FrozenTiles(self.compressed.clone(), self.index().cloned())
    }

    /// How many tiles are compressed in memory, and how many on disk.
    pub fn counts(&self) -> [usize; 2] {
        let paged = self.index().map_or(0, |index| index.pages.len());
        [self.compressed.len(), paged]
    }

    pub fn tiles(&self) -> impl Iterator<Item = IVec2> {
        tiles(&self.compressed, self.index())
    }

    fn page(&self, tile: IVec2) -> Option<(&Pages, Page)> {
        let pages = self.pages.as_ref()?;
        Some((pages, *pages.index.pages.get(tile)?))
    }

    pub fn is_paged(&self, tile: IVec2) -> bool {
        self.page(tile).is_some()
    }

    pub fn in_memory(&self, tile: IVec2) -> Option<&CompressedTile> {
        Some(&self.compressed.get(tile)?.1)
    }

    pub fn contains(&self, tile: IVec2) -> bool {
        self.in_memory(tile).is_some() || self.is_paged(tile)
    }

    /// Waits for the disk if need be.
    pub fn get(&self, tile: IVec2) -> Result<Option<CompressedTile>, Error> {
        get(&self.compressed, self.index(), tile)
    }

    /// Adds a tile that is not here.
    pub fn insert(&mut self, tile: IVec2, compressed: CompressedTile) {
        if self.queue.len() > 2 * self.compressed.len() + 64 {
            self.queue.retain(|(tile, number)| {
                self.compressed
                    .get(*tile)
                    .is_some_and(|now| now.0 == *number)
            });
        }
        self.insertions += 1;
        self.bytes += compressed.bytes().len() + OVERHEAD;
        self.queue.push_back((tile, self.insertions));
        self.compressed.insert(tile, (self.insertions, compressed));
    }

    /// Forgets a tile, and returns it if it was in memory.
    pub fn remove(&mut self, tile: IVec2) -> Option<CompressedTile> {
        self.arriving.remove(&tile);
        let Some((_, compressed)) = self.compressed.remove(tile) else {
            self.pages.iter_mut().for_each(|pages| pages.remove(tile));
            return None;
        };
        self.bytes -= compressed.bytes().len() + OVERHEAD;
        Some(compressed)
    }

    /// Brings a tile from the disk into memory, and returns whether that is done.
    pub fn fetch(&mut self, tile: IVec2, wait: bool) -> Result<bool, Error> {
        let Some((pages, page)) = self.page(tile) else {
            return Ok(true);
        };
        let compressed = match self.arriving.get(&tile) {
            _ if wait => pages.index.read(page)?,
            Some(task) if task.is_done() => task.wait().or_else(|_| pages.index.read(page))?,
            Some(_) => return Ok(false),
            None => {
                self.arriving.insert(tile, pages.start_reading(page));
                return Ok(false);
            }
        };
        self.remove(tile);
        self.insert(tile, compressed);
        Ok(true)
    }

    /// Starts paging out the oldest tiles at three quarters of `budget`, and waits for the disk only
    /// past all of it.
    pub fn trim(&mut self, budget: usize) -> Result<(), Error> {
        for _ in 0..2 {
            self.finish_writing(self.memory() > budget)?;
            if self.leaving.is_none() && self.memory() > budget / 4 * 3 {
                self.start_writing(self.memory() - budget / 4 * 3 + BATCH.min(budget / 8));
            }
        }
        Ok(())
    }

    fn start_writing(&mut self, mut bytes: usize) {
        let Some(pages) = &mut self.pages else {
            return;
        };
        let (mut writes, mut leaving) = (Vec::new(), Vec::new());
        while bytes > 0
            && let Some((tile, number)) = self.queue.pop_front()
        {
            if let Some((_, compressed)) = self.compressed.get(tile).filter(|now| now.0 == number) {
                let page = pages.reserve(compressed);
                bytes = bytes.saturating_sub(compressed.bytes().len() + OVERHEAD);
                writes.push((page, compressed.clone()));
                leaving.push((tile, number, page));
            }
        }
        self.leaving = (!writes.is_empty()).then(|| (pages.start_writing(writes), leaving));
    }

    fn finish_writing(&mut self, wait: bool) -> Result<(), Error> {
        let Some((task, leaving)) = self.leaving.take_if(|(task, _)| wait || task.is_done()) else {
            return Ok(());
        };
        let written = task.wait();
        for (tile, number, page) in leaving {
            let is_current = self.compressed.get(tile).is_some_and(|now| now.0 == number);
            let has_left = is_current && written.is_ok() && self.remove(tile).is_some();
            match &mut self.pages {
                Some(pages) if has_left => pages.index.pages.insert(tile, page),
                pages => pages.iter_mut().for_each(|pages| pages.free(page)),
            }
            if is_current && !has_left {
                self.queue.push_back((tile, number));
            }
        }
        written
    }
}
