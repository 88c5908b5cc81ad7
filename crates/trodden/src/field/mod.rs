//! The tracks on one surface, and the tick that changes them.

mod bed;
mod bins;
mod changes;
mod cold;
mod cut;
mod even;
mod form;
mod packing;
mod pages;
mod reading;
mod restore;
mod save;
mod store;

use glam::IVec2;
use rayon::prelude::*;

use self::bed::Bed;
use self::bins::Bins;
use self::changes::Changes;
use self::cut::Cutter;
pub(crate) use self::packing::Packed;
pub(crate) use self::pages::PageFile;
use self::pages::Pages;
pub(crate) use self::reading::{CellReader, Track};
pub use self::reading::{Summary, Usage};
pub use self::save::SaveInfo;
use self::store::{LEAST_LOOKUPS, RESIDENT_BYTES, Store};
use crate::cell::{corner_of, index_of, points_between, tile_of};
use crate::executor::{Form, Freshness, Job, JobTile, Ledger, Piece};
use crate::shape::Atlas;
use crate::stamp::Stamp;
use crate::tick::Command;
use crate::weather::Sky;
use crate::{Cell, CpuExecutor, Error, Executor, FieldSettings, Surface, TILE_SIDE, Tick};

pub(crate) struct Field {
    pub settings: FieldSettings,
    pub bed: Bed,
    pub atlas: Atlas,
    pub sky: Sky,
    pub changes: Changes,
    pub executor: Box<dyn Executor>,
    pub ticks: u64,
    stamps: u64,
    ledger: Ledger,
    store: Store,
    /// The slots that settle in the next tick.
    awake: Vec<u32>,
    /// A failure of the disk that no caller has been told of.
    fault: std::sync::OnceLock<Error>,
}

impl Field {
    pub fn new(surface: Surface, settings: FieldSettings) -> Self {
        Self {
            settings,
            bed: Bed::new(surface, settings.cell_size),
            atlas: Atlas::new(),
            sky: Sky::default(),
            changes: Changes::default(),
            executor: Box::new(CpuExecutor::default()),
            ticks: 0,
            stamps: 0,
            ledger: Ledger::default(),
            store: Store::default(),
            awake: Vec::new(),
            fault: Default::default(),
        }
    }

    pub fn set_surface(&mut self, surface: Surface) {
        self.poll(Freshness::Exact);
        self.bed = Bed::new(surface, self.settings.cell_size);
        self.store
            .notes
            .iter_mut()
            .for_each(|note| note.soils = None);
    }

    pub fn set_executor(&mut self, executor: Box<dyn Executor>) {
        self.poll(Freshness::Exact);
        self.executor = executor;
        self.store
            .slots
            .iter_mut()
            .for_each(|slot| slot.mark_edited());
    }

    /// A field keeps the first file that it is given.
    pub fn set_page_file(&mut self, file: impl PageFile) {
        self.store
            .cold
            .pages
            .get_or_insert_with(|| Pages::new(file));
    }

    pub fn is_settled(&self) -> bool {
        self.awake.is_empty()
    }

    pub fn take_fault(&mut self) -> Option<Error> {
        self.fault.take()
    }

    /// Takes in what the executor has finished, and returns whether that is everything.
    pub fn poll(&mut self, freshness: Freshness) -> bool {
        let news = self.executor.poll(&mut self.store.slots, freshness);
        self.ledger += news.ledger;
        let tiles = news
            .changed
            .iter()
            .map(|&slot| self.store.notes[slot as usize].tile);
        self.changes.record(tiles.collect());
        news.is_complete
    }

    /// Refuses a tick whose stamps name a sole that is neither known nor among `more`.
    pub fn check_soles(&self, tick: &Tick, more: &Tick) -> Result<(), Error> {
        let is_new = |id| tick.soles().chain(more.soles()).any(|sole| sole.id() == id);
        // A crowd takes turns with a few soles, so the latest are remembered.
        let mut known = [0; 4];
        for id in tick.stamps.iter().map(|stamp| stamp.shape) {
            if id < Stamp::FIRST_SOLE || known.contains(&id) {
                continue;
            } else if self.atlas.get(id).is_none() && !is_new(id) {
                return Err(Error::Mismatch(
                    "the tick uses a shape that no earlier tick brought".into(),
                ));
            }
            known = [id, known[0], known[1], known[2]];
        }
        Ok(())
    }

    /// Runs a tick, or changes no cell. Without `wait` it returns false in place of waiting.
    pub fn apply(&mut self, tick: &Tick, wait: bool) -> Result<bool, Error> {
        // From outside the pool, each parallel step would put this thread to sleep and wake it.
        if tick.stamps.len() > LEAST_LOOKUPS {
            rayon::scope(|_| self.step(tick, wait))
        } else {
            self.step(tick, wait)
        }
    }

    fn step(&mut self, tick: &Tick, wait: bool) -> Result<bool, Error> {
        if tick.number != self.ticks {
            let (found, due) = (tick.number, self.ticks);
            return Err(Error::Mismatch(format!(
                "tick {found} arrived where tick {due} is due"
            )));
        }
        self.check_soles(tick, &Tick::default())?;
        tick.soles().try_for_each(|sole| self.atlas.insert(sole))?;
        let cutter = Cutter {
            bed: &self.bed,
            atlas: &self.atlas,
            tick_rate: self.settings.tick_rate,
            tick: self.ticks,
        };
        let (pieces, forms) = cutter.cut(&tick.stamps, self.executor.spare_pieces())?;
        let bins = Bins::new(&pieces, &forms, self.bed.tiles)?;
        if !self.gather(tick, &bins, wait)? {
            return Ok(false);
        }
        for command in &tick.commands {
            match command {
                Command::Weather(weather) => self.sky.weather = *weather,
                Command::Reset(cells) => self.reset(*cells),
                Command::Sole(_) => {}
            }
        }
        self.sky.advance(self.settings.tick_rate);
        let job = self.plan(pieces, forms, bins);
        if !job.tiles.is_empty() {
            self.executor.run(job, &mut self.store.slots);
        }
        self.ticks += 1;
        self.stamps += tick.stamps.len() as u64;
        self.awake
            .retain(|&slot| self.store.notes[slot as usize].sleeps_at > self.ticks);
        self.poll(Freshness::Any);
        self.keep_budget();
        Ok(true)
    }

    /// Brings what a tick needs into memory, and returns whether it is all there.
    fn gather(&mut self, tick: &Tick, bins: &Bins, wait: bool) -> Result<bool, Error> {
        let mut is_ready = tick.resets().next().is_none()
            || self.poll(if wait {
                Freshness::Exact
            } else {
                Freshness::Soon
            });
        if self.store.cold.counts()[1] == 0 {
            return Ok(is_ready);
        }
        let resident = &self.store.resident;
        let touched = bins
            .bins
            .par_iter()
            .with_min_len(LEAST_LOOKUPS)
            .map(|bin| bin.tile);
        let mut tiles: Vec<_> = touched
            .filter(|tile| !resident.contains_key(tile))
            .collect();
        for cells in tick.resets() {
            let touched = self
                .store
                .tiles_between(tile_of(cells[0]), tile_of(cells[1]));
            tiles.extend(touched.into_iter().filter(|&tile| !covers(cells, tile)));
        }
        for tile in tiles
            .into_iter()
            .filter(|tile| !self.store.resident.contains_key(tile))
        {
            is_ready &= self.store.cold.fetch(tile, wait)?;
        }
        Ok(is_ready)
    }

    fn reset(&mut self, cells @ [first, last]: [IVec2; 2]) {
        let tiles = self.store.tiles_between(tile_of(first), tile_of(last));
        let cut = tiles.iter().copied().filter(|&tile| !covers(cells, tile));
        self.store.admit(cut, &self.bed, self.sky.weathering());
        for &tile in &tiles {
            let Some(&slot) = self.store.resident.get(&tile) else {
                self.store.cold.remove(tile);
                continue;
            };
            let slot = &mut self.store.slots[slot as usize];
            for cell in points_between(
                first.max(corner_of(tile)),
                last.min(corner_of(tile + 1) - 1),
            ) {
                slot.cells[index_of(cell)] = Cell::UNDISTURBED;
            }
            slot.mark_edited();
        }
        self.changes.record(tiles);
    }

    /// Wakes the tiles that the pieces reach, and lists all that are awake.
    fn plan(&mut self, pieces: Vec<Piece>, forms: Vec<Form>, Bins { bins, lists }: Bins) -> Job {
        let (now, weathering) = (self.ticks, self.sky.weathering());
        let settling: Vec<_> = self
            .awake
            .iter()
            .map(|&slot| self.store.notes[slot as usize].tile)
            .collect();
        let slots = self.store.admit(
            bins.iter().map(|bin| bin.tile).chain(settling),
            &self.bed,
            weathering,
        );
        let mut tiles = Vec::with_capacity(slots.len());
        for (index, &slot) in slots.iter().enumerate() {
            let (first, count, ticks) = bins
                .get(index)
                .map_or((0, 0, 0), |bin| (bin.first, bin.count, bin.ticks));
            let note = &mut self.store.notes[slot as usize];
            let soils = note.soils.unwrap_or(0);
            note.is_recent = true;
            if soils & self.bed.slumping != 0 && ticks > 0 {
                if note.sleeps_at <= now {
                    self.awake.push(slot);
                    self.store.slots[slot as usize].restless_rows = !0;
                }
                note.sleeps_at = note.sleeps_at.max(now + u64::from(ticks));
            }
            let is_first_visit = std::mem::replace(&mut note.used, now + 1) != now + 1;
            if is_first_visit && (note.sleeps_at > now || (count > 0 && soils != 0)) {
                note.in_job = tiles.len() as u32;
                tiles.push(JobTile {
                    slot,
                    corner: corner_of(note.tile).into(),
                    first,
                    count,
                });
            }
        }
        let (store, awake) = (
            &self.store,
            self.awake.par_iter().with_min_len(LEAST_LOOKUPS / 4),
        );
        let settling = awake.map(|&slot| store.neighbours(slot, now)).collect();
        let (soils, atlas) = (self.bed.rules, self.atlas.texels().clone());
        Job {
            pieces,
            forms,
            tiles,
            lists,
            settling,
            soils,
            atlas,
            weathering,
        }
    }

    /// Resident tiles get half of the budget, and compressed ones with the index of the disk 3/8.
    /// The rest is for scratch.
    pub fn keep_budget(&mut self) {
        let budget = (self.settings.memory_budget_mb * 1_048_576.0) as usize;
        let limit = (budget / 2 / RESIDENT_BYTES).min(self.executor.capacity() / 2);
        // Early, so that tiles which an executor holds have arrived by the time that they must go.
        if self.store.evict(limit / 8 * 7, self.ticks) {
            let is_late = self.store.resident.len() > limit;
            if self.poll(if is_late {
                Freshness::Exact
            } else {
                Freshness::Soon
            }) {
                self.store.evict(limit / 8 * 7, self.ticks);
            }
        }
        if let Err(error) = self.store.cold.trim(budget / 8 * 3) {
            self.fault.get_or_init(|| error);
        }
    }
}

/// Whether a whole tile lies between two cells.
fn covers([first, last]: [IVec2; 2], tile: IVec2) -> bool {
    first.cmple(corner_of(tile)).all() && last.cmpge(corner_of(tile) + (TILE_SIDE as i32 - 1)).all()
}
