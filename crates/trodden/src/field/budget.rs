//! Shares the memory budget out, and keeps a field within it.

use tracing::trace_span;

use super::Field;
use super::store::RESIDENT_BYTES;
use crate::Tick;
use crate::executor::Freshness;

/// What each part of a field may take.
struct Shares {
    /// The most resident tiles.
    tiles: usize,
    /// Bytes of the tiles at rest, with the index of the disk.
    cold_bytes: usize,
    /// Bytes of the log of passes.
    pass_bytes: usize,
}

impl Field {
    /// The log of passes gets up to an eighth of what is not lent. Of what it leaves, resident tiles
    /// get half, and those at rest 3/8. The rest is for scratch.
    fn shares(&self) -> Shares {
        let whole = (self.settings.memory_budget_mb * 1_048_576.0) as usize;
        let own = whole - self.lent_bytes.min(whole / 2);
        let left = own - self.passes.memory().min(own / 4);
        Shares {
            tiles: (left / 2 / RESIDENT_BYTES).min(self.executor.capacity() / 2),
            cold_bytes: left / 8 * 3,
            pass_bytes: own / 8,
        }
    }

    /// Evicts what is past its share, and meanwhile records who passed in a tick. Returns whether it
    /// fell short because an executor holds the newest cells.
    pub(super) fn evict(&mut self, recording: Option<&Tick>) -> bool {
        let shares = self.shares();
        // Starting short of the limit, tiles that an executor holds have arrived by the time that they must go.
        let limits = [shares.tiles / 8 * 7, shares.cold_bytes];
        let recording = recording.map(|tick| (tick, trace_span!("record")));
        self.store.evict(limits, self.ticks, |residents| {
            if let Some((tick, span)) = recording {
                span.in_scope(|| (self.passes).record(tick, &self.bed, residents, &self.weather));
            }
        })
    }

    /// Waits for an executor only if the tiles that it holds are past their share.
    pub fn keep_budget(&mut self) {
        let pass_bytes = self.shares().pass_bytes;
        if let Err(error) = self.passes.trim(pass_bytes, self.ticks, &self.weather) {
            self.store.record_fault(error);
        }
        if !self.evict(None) {
            return;
        }
        let freshness = match self.store.resident_count() > self.shares().tiles {
            true => Freshness::Exact,
            false => Freshness::Soon,
        };
        if self.poll(freshness) {
            self.evict(None);
        }
    }
}
