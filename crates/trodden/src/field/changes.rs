//! Which tiles have changed lately.

use std::collections::VecDeque;

use glam::IVec2;
use rayon::prelude::*;

/// Revisions are forgotten once there are more than both of these.
const KEPT_REVISIONS: usize = 64;
const KEPT_TILES: usize = 4096;

/// A log of changed tiles. Public only for the renderer.
#[derive(Default)]
pub struct Changes {
    /// Counts the changes.
    pub revision: u64,
    /// The tiles of each of the latest revisions, the newest last.
    log: VecDeque<Vec<IVec2>>,
    tiles: usize,
}

impl Changes {
    pub(super) fn record(&mut self, tiles: Vec<IVec2>) {
        if tiles.is_empty() {
            return;
        }
        self.revision += 1;
        self.tiles += tiles.len();
        self.log.push_back(tiles);
        while self.log.len() > KEPT_REVISIONS && self.tiles > KEPT_TILES {
            self.tiles -= self.log.pop_front().map_or(0, |tiles| tiles.len());
        }
    }

    /// Any tile may have changed.
    pub(super) fn record_all(&mut self) {
        *self = Self {
            revision: self.revision + 1,
            ..Self::default()
        };
    }

    /// Each tile once, in order. None if the revision is forgotten.
    pub fn since(&self, revision: u64) -> Option<Vec<IVec2>> {
        let first = self
            .log
            .len()
            .checked_sub(self.revision.checked_sub(revision)? as usize)?;
        let mut tiles: Vec<_> = self.log.range(first..).flatten().copied().collect();
        tiles.par_sort_unstable_by_key(|tile| (tile.y, tile.x));
        tiles.dedup();
        Some(tiles)
    }
}
