use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crate::Error;

/// Told the work done and the work in all, from any thread.
pub(crate) type Callback = Arc<dyn Fn(u64, u64) + Send + Sync>;

/// Counts the work of several threads towards a total.
#[derive(Default)]
pub(crate) struct Progress {
    callback: Option<Callback>,
    done: AtomicU64,
    total: u64,
}

impl Progress {
    pub fn new(callback: Option<Callback>, total: u64) -> Self {
        Self {
            callback,
            done: AtomicU64::new(0),
            total,
        }
    }

    pub fn advance(&self, work: u64) {
        let done = self.done.fetch_add(work, Ordering::Relaxed) + work;
        if let Some(callback) = &self.callback {
            callback(done.min(self.total), self.total);
        }
    }

    /// Decoders skip some bytes, so the count alone may stop short of the total.
    pub fn finish(&self) {
        self.advance(self.total);
    }
}

/// Set from another thread to stop some work.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cancel(pub Arc<AtomicBool>);

impl Cancel {
    pub fn check(&self) -> Result<(), Error> {
        match self.0.load(Ordering::Relaxed) {
            true => Err(Error::Cancelled),
            false => Ok(()),
        }
    }
}
