//! The file that tiles are paged to, and where each one lies in it.

use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::compression::CompressedTile;
use super::tile_map::TileMap;
use crate::Error;

/// Space in the file is handed out in multiples of this many bytes.
const BLOCK: usize = 64;

pub(crate) trait PageFile: Read + Write + Seek + Send + 'static {}

impl<T: Read + Write + Seek + Send + 'static> PageFile for T {}

/// Packed, so that a tile costs the index only 6 bytes.
#[derive(Clone, Copy)]
#[repr(Rust, packed(2))]
pub(super) struct Page {
    block: u32,
    length: u16,
}

type Operation<T> = Box<dyn FnOnce() -> Result<T, Error> + Send>;

/// A read or a write that is queued on rayon's pool. A thread that waits for it before it has
/// started runs it itself.
pub(super) struct IoTask<T>(Arc<LazyLock<Result<T, Error>, Operation<T>>>);

impl<T: Clone + Send + Sync + 'static> IoTask<T> {
    fn start(work: impl FnOnce() -> Result<T, Error> + Send + 'static) -> Self {
        let task = Self(Arc::new(LazyLock::new(Box::new(work))));
        let shared = task.0.clone();
        crate::background::spawn(move || _ = LazyLock::force(&shared));
        task
    }

    pub fn is_done(&self) -> bool {
        LazyLock::get(&self.0).is_some()
    }

    pub fn wait(&self) -> Result<T, Error> {
        LazyLock::force(&self.0).clone()
    }
}

#[derive(Clone)]
struct Disk(Arc<Mutex<dyn PageFile>>);

impl Disk {
    fn at(
        &self,
        page: Page,
        transfer: impl FnOnce(&mut dyn PageFile) -> std::io::Result<()>,
    ) -> Result<(), Error> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let sought = file.seek(SeekFrom::Start(u64::from(page.block) * BLOCK as u64));
        sought
            .and_then(|_| transfer(&mut *file))
            .map_err(|error| Error::Paging(error.to_string()))
    }

    fn read(&self, page: Page) -> Result<CompressedTile, Error> {
        let mut bytes = vec![0; page.length.into()];
        self.at(page, |file| file.read_exact(&mut bytes))?;
        CompressedTile::from_bytes(bytes)
    }
}

/// Where tiles lie in the file. A clone can read them whatever is written later.
#[derive(Clone)]
pub(super) struct PageIndex {
    disk: Disk,
    pub pages: TileMap<Page>,
    /// Counts the clones.
    readers: Arc<()>,
}

impl PageIndex {
    pub fn read(&self, page: Page) -> Result<CompressedTile, Error> {
        self.disk.read(page)
    }

    pub fn get(&self, tile: IVec2) -> Result<Option<CompressedTile>, Error> {
        self.pages
            .get(tile)
            .map(|&page| self.read(page))
            .transpose()
    }
}

pub(super) struct Pages {
    pub index: PageIndex,
    /// The first blocks of the gaps in the file, by their length in blocks.
    gaps: FxHashMap<usize, Vec<u32>>,
    /// Of the file, which other pages may share.
    end: Arc<AtomicU32>,
}

impl Pages {
    pub fn new(file: impl PageFile) -> Self {
        Self::on(Disk(Arc::new(Mutex::new(file))), Arc::default())
    }

    /// Another index, of other pages in the same file.
    pub fn beside(&self) -> Self {
        Self::on(self.index.disk.clone(), self.end.clone())
    }

    fn on(disk: Disk, end: Arc<AtomicU32>) -> Self {
        Self {
            index: PageIndex {
                disk,
                pages: TileMap::default(),
                readers: Arc::default(),
            },
            gaps: FxHashMap::default(),
            end,
        }
    }

    pub fn start_reading(&self, page: Page) -> IoTask<CompressedTile> {
        let disk = self.index.disk.clone();
        IoTask::start(move || disk.read(page))
    }

    /// Finds room for a tile. It is then either put in the index or [`free`](Self::free)d.
    pub fn reserve(&mut self, compressed: &CompressedTile) -> Page {
        let length = compressed.bytes().len();
        let blocks = length.div_ceil(BLOCK);
        // A gap may hold a tile of a snapshot.
        let is_unread = Arc::get_mut(&mut self.index.readers).is_some();
        let block = (self.gaps.get_mut(&blocks).filter(|_| is_unread))
            .and_then(Vec::pop)
            .unwrap_or_else(|| self.end.fetch_add(blocks as u32, Relaxed));
        Page {
            block,
            length: length as u16,
        }
    }

    pub fn start_writing(&self, tiles: Vec<(Page, CompressedTile)>) -> IoTask<()> {
        let disk = self.index.disk.clone();
        let write = move |(page, compressed): (Page, CompressedTile)| {
            disk.at(page, |file| file.write_all(compressed.bytes()))
        };
        IoTask::start(move || tiles.into_iter().try_for_each(write))
    }

    pub fn free(&mut self, page: Page) {
        self.gaps
            .entry(usize::from(page.length).div_ceil(BLOCK))
            .or_default()
            .push(page.block);
    }

    pub fn remove(&mut self, tile: IVec2) {
        if let Some(page) = self.index.pages.remove(tile) {
            self.free(page);
        }
    }
}
