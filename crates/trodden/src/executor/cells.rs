//! A tile's cells, which snapshots share until they change.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use crate::Cell;

/// A tile's cells, copied on write. A tick pays nothing for that unless a snapshot holds them.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    /// Empty while they are shared.
    own: Box<[Cell]>,
    /// The count lies apart from the cells, so that sharing many tiles touches few pages of memory.
    shared: Option<SharedCells>,
}

#[allow(clippy::redundant_allocation)]
pub(crate) type SharedCells = Arc<Box<[Cell]>>;

impl Cells {
    /// Leaves it empty.
    #[inline(always)]
    pub fn take(&mut self) -> Box<[Cell]> {
        match self.shared.take() {
            Some(shared) => Arc::unwrap_or_clone(shared),
            None => std::mem::take(&mut self.own),
        }
    }

    pub(crate) fn share(&mut self) -> SharedCells {
        let Self { own, shared } = self;
        (shared.get_or_insert_with(|| Arc::new(std::mem::take(own)))).clone()
    }
}

impl From<Box<[Cell]>> for Cells {
    fn from(own: Box<[Cell]>) -> Self {
        Self { own, shared: None }
    }
}

impl Deref for Cells {
    type Target = [Cell];

    #[inline(always)]
    fn deref(&self) -> &[Cell] {
        self.shared.as_deref().unwrap_or(&self.own)
    }
}

impl DerefMut for Cells {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Cell] {
        if self.shared.is_some() {
            self.own = self.take();
        }
        &mut self.own
    }
}
