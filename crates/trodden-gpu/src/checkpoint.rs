//! Decides which tiles come back to the host, and keeps a state there that the journal can be replayed on.
//!
//! A *checkpoint* is every stale tile as it was after one job. The GPU sets a large one aside, and
//! sends it in instalments over some frames. Meanwhile the tiles that queries read come early, as *previews*.

use std::mem::{replace, take};
use std::ops::Range;

use rustc_hash::FxHashMap;
use trodden::internal::executor::{Cell, Slot, Weathering};

use crate::journal::Journal;

/// A checkpoint of up to so many tiles comes at once: 16 MiB. No instalment has under a quarter of that.
const SMALL: usize = 4096;
/// The instalments of a larger one. Its tiles cannot be evicted until it is whole, so it takes the fewer, the
/// faster new tiles are trodden: an instalment has `LEAD` tiles for each that has become stale.
const INSTALMENTS: [usize; 2] = [8, 32];
const LEAD: usize = 4;
/// An instalment has a tile for so many bytes of new jobs at the least, which bounds the journal.
const JOB_BYTES_A_TILE: usize = 8192;

/// What jobs change of a slot.
#[derive(Default)]
pub(crate) struct Tile {
    pub cells: Box<[Cell]>,
    pub surplus: i64,
    weathering: Weathering,
}

impl Tile {
    /// Puts it into a slot, and returns what was there.
    fn swap_into(self, slot: &mut Slot) -> Self {
        let cells = slot.cells.take();
        (slot.cells, slot.restless_rows) = (self.cells.into(), !0);
        Self {
            cells,
            surplus: replace(&mut slot.surplus, self.surplus),
            weathering: replace(&mut slot.weathering, self.weathering),
        }
    }
}

/// What one readback brings.
pub(crate) struct Instalment {
    /// The slots of a checkpoint that begins with it.
    pub begun: Vec<u32>,
    /// Which of the checkpoint's tiles it has.
    pub range: Range<usize>,
    /// The slots whose newest cells follow those, each with the last job that it was in.
    pub previews: Vec<(u32, u64)>,
}

impl Instalment {
    pub fn tiles(&self) -> usize {
        self.range.len() + self.previews.len()
    }
}

struct Checkpoint {
    /// The number of its job.
    job: u64,
    /// Each slot, with the last job that it had been in.
    slots: Vec<(u32, u64)>,
    arrived: Vec<Tile>,
}

/// What a slot held before a preview took its place, and the job that this is of.
struct Preview {
    displaced: Tile,
    job: u64,
}

#[derive(Default)]
pub(crate) struct Checkpoints {
    /// The one that is arriving.
    current: Option<Checkpoint>,
    /// Whether the last one to begin was too large to come at once.
    is_in_instalments: bool,
    /// The slots that queries have read since the last instalment.
    watched: Vec<u32>,
    previews: FxHashMap<u32, Preview>,
    /// Kept for their allocations.
    spare: Vec<Tile>,
}

impl Checkpoints {
    pub fn is_in_instalments(&self) -> bool {
        self.is_in_instalments
    }

    pub fn watch(&mut self, slots: Vec<u32>) {
        self.watched.extend(slots);
        self.watched.sort_unstable();
        self.watched.dedup();
    }

    /// The next instalment to send for. One that `is_urgent` brings every stale tile as it is now. The GPU's
    /// buffers have `room` for so many tiles.
    pub fn next_instalment(
        &mut self,
        journal: &mut Journal,
        is_urgent: bool,
        room: usize,
    ) -> Instalment {
        let is_outdated = |old: &mut Checkpoint| is_urgent && old.job < journal.end();
        (self.spare).extend(
            self.current
                .take_if(is_outdated)
                .into_iter()
                .flat_map(|old| old.arrived),
        );
        let mut begun = Vec::new();
        let checkpoint = self.current.get_or_insert_with(|| {
            begun = journal.stale_slots().to_vec();
            self.is_in_instalments = begun.len() > SMALL;
            self.spare.truncate(2 * begun.len());
            Checkpoint {
                job: journal.end(),
                slots: Vec::from_iter(begun.iter().map(|&slot| (slot, journal.last_job(slot)))),
                arrived: Vec::with_capacity(begun.len()),
            }
        });
        let (first, all) = (checkpoint.arrived.len(), checkpoint.slots.len());
        let (news, [most, least]) = (
            journal.take_news(),
            INSTALMENTS.map(|instalments| all.div_ceil(instalments)),
        );
        let count = (LEAD * news.slots)
            .clamp(least, most)
            .max(news.bytes / JOB_BYTES_A_TILE)
            .max(SMALL / 4);
        let range = match is_urgent || all <= SMALL + self.watched.len() {
            true => first..all,
            false => first..all.min(first + count),
        };
        let is_news = |&(slot, job): &(u32, u64)| {
            let is_previewed = (self.previews.get(&slot)).is_some_and(|old| old.job == job);
            journal.holds(slot) && !is_previewed && (range.end < all || job > checkpoint.job)
        };
        let watched = take(&mut self.watched).into_iter();
        let previews = watched.map(|slot| (slot, journal.last_job(slot)));
        Instalment {
            previews: previews.filter(is_news).take(room - all).collect(),
            begun,
            range,
        }
    }

    /// Room for the tiles of an instalment.
    pub fn spare_tiles(&mut self, instalment: &Instalment) -> Vec<Tile> {
        let mut tiles = (self.spare).split_off(self.spare.len().saturating_sub(instalment.tiles()));
        tiles.resize_with(instalment.tiles(), Tile::default);
        tiles
    }

    /// Takes in an instalment's tiles, and lists the slots that get new cells in `changed`. If that
    /// completes the checkpoint, returns the number of its job.
    pub fn store(
        &mut self,
        (instalment, mut tiles): (&Instalment, Vec<Tile>),
        journal: &Journal,
        slots: &mut [Slot],
        changed: &mut Vec<u32>,
    ) -> Option<u64> {
        for (&(slot, job), mut tile) in instalment
            .previews
            .iter()
            .zip(tiles.drain(instalment.range.len()..))
        {
            tile.weathering = journal.weathering_after(job);
            let displaced = tile.swap_into(&mut slots[slot as usize]);
            match self.previews.get_mut(&slot) {
                Some(preview) => preview.job = job,
                None => _ = self.previews.insert(slot, Preview { displaced, job }),
            }
            changed.push(slot);
        }
        self.current.as_mut()?.arrived.append(&mut tiles);
        let whole = (self.current).take_if(|own| own.arrived.len() == own.slots.len())?;
        for ((slot, job), mut tile) in whole.slots.into_iter().zip(whole.arrived) {
            tile.weathering = journal.weathering_after(job);
            match self.previews.get_mut(&slot).filter(|newer| newer.job > job) {
                Some(preview) => preview.displaced = tile,
                None => {
                    self.spare.push(tile.swap_into(&mut slots[slot as usize]));
                    changed.push(slot);
                }
            }
        }
        self.previews.retain(|_, preview| preview.job > whole.job);
        Some(whole.job)
    }

    /// Takes the slots back to the last whole checkpoint.
    pub fn roll_back(&mut self, slots: &mut [Slot]) {
        for (slot, preview) in take(self).previews {
            preview.displaced.swap_into(&mut slots[slot as usize]);
        }
    }
}
