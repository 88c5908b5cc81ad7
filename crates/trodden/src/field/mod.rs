//! The tracks on one surface, and the tick that changes them.

mod bed;
mod bins;
mod changes;
mod codec;
mod cold;
mod cut;
mod even;
mod form;
mod manner;
mod compression;
mod pages;
mod plan;
mod range_coder;
mod reading;
mod restore;
mod save;
mod scoops;
mod store;

use glam::IVec2;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tracing::trace_span;

use self::bed::Bed;
use self::bins::{Bin, Sorter};
use self::changes::Changes;
use self::cut::Cutter;
pub(crate) use self::compression::CompressedTile;
pub(crate) use self::pages::PageFile;
use self::pages::Pages;
pub(crate) use self::reading::{CellReader, TrackSample};
pub use self::reading::{Summary, Usage};
pub use self::save::SaveInfo;
pub use self::scoops::Scoop;
use self::scoops::Scoops;
use self::store::{LEAST_LOOKUPS, RESIDENT_BYTES, Store};
use crate::cell::{corner_of, index_of, points_between, tile_of};
use crate::executor::{Form, Freshness, Job, Ledger};
use crate::shape::Atlas;
use crate::stamp::Stamp;
use crate::tick::Command;
use crate::weather::WeatherSums;
use crate::{
    Cell, CpuExecutor, Error, Executor, FieldSettings, Sole, Surface, TILE_SIDE, Tick, Weathering,
};

pub(crate) struct Field {
    pub settings: FieldSettings,
    pub bed: Bed,
    pub atlas: Atlas,
    pub weather: WeatherSums,
    pub changes: Changes,
    pub executor: Box<dyn Executor>,
    pub ticks: u64,
    pub scoops: Scoops,
    /// Whether soil may lie higher than the soils' highest rim.
    pub has_heaps: bool,
    stamps: u64,
    ledger: Ledger,
    store: Store,
    /// The slots that settle in the next tick.
    awake: Vec<u32>,
    /// The slots whose thin walls are yet to topple.
    shaken: Vec<u32>,
    /// The weather that the last tick pressed in. None if cells or the bed have been edited since.
    pressed_in: Option<Weathering>,
    sorter: Sorter,
    /// A failure of the disk that no caller has been told of.
    fault: std::sync::OnceLock<Error>,
}

impl Field {
    pub fn new(surface: Surface, settings: FieldSettings) -> Self {
        Self {
            settings,
            bed: Bed::new(surface, settings.cell_size, settings.rule),
            atlas: Atlas::new(),
            weather: WeatherSums::default(),
            changes: Changes::default(),
            executor: Box::new(CpuExecutor::default()),
            ticks: 0,
            stamps: 0,
            ledger: Ledger::default(),
            store: Store::default(),
            awake: Vec::new(),
            pressed_in: None,
            shaken: Vec::new(),
            scoops: Scoops::default(),
            has_heaps: false,
            sorter: Sorter::default(),
            fault: Default::default(),
        }
    }

    pub fn set_surface(&mut self, surface: Surface) {
        let bed = Bed::new(surface, self.settings.cell_size, self.bed.rule);
        // An edit that leaves the soil as it is may be made by one peer alone.
        let tiles = self.store.states.iter().zip(&self.store.slots);
        let mut standing = tiles.filter(|(state, _)| state.stands(self.ticks));
        if bed.soils != self.bed.soils
            || standing.any(|(state, slot)| {
                bed.lattice(state.tile, bed.even_node(state.tile)).0 != *slot.lattice
            })
        {
            self.pressed_in = None;
        }
        self.set_bed(bed);
    }

    fn set_bed(&mut self, bed: Bed) {
        self.poll(Freshness::Exact);
        self.bed = bed;
        self.store
            .states
            .iter_mut()
            .for_each(|state| state.soils = None);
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
        self.awake.is_empty() && self.shaken.is_empty()
    }

    pub fn take_fault(&mut self) -> Option<Error> {
        self.fault.take()
    }

    /// Takes in what the executor has finished, and returns whether that is everything.
    pub fn poll(&mut self, freshness: Freshness) -> bool {
        let results = self.executor.poll(&mut self.store.slots, freshness);
        self.ledger += results.ledger;
        self.report_scoops(&results.scooped);
        let tiles = results
            .changed
            .iter()
            .map(|&slot| self.store.states[slot as usize].tile);
        self.changes.record(tiles.collect());
        results.is_complete
    }

    /// Refuses a tick whose stamps name a sole that is neither known nor among `more`.
    pub fn check_soles(&self, tick: &Tick, more: &Tick) -> Result<(), Error> {
        let new: FxHashSet<_> = tick.soles().chain(more.soles()).map(Sole::id).collect();
        let atlas = &self.atlas;
        let is_known = |id| id < Stamp::FIRST_SOLE || atlas.get(id).is_some() || new.contains(&id);
        let stamps = tick.stamps.par_iter().with_min_len(LEAST_LOOKUPS);
        match stamps.all(|stamp| is_known(stamp.shape)) {
            true => Ok(()),
            false => Err(Error::Mismatch(
                "the tick uses a shape that no earlier tick brought".into(),
            )),
        }
    }

    /// Runs a tick, or changes nothing. Without `wait` it returns false in place of waiting.
    pub fn apply(&mut self, tick: &Tick, wait: bool) -> Result<bool, Error> {
        let atlas = tick.soles().next().map(|_| self.atlas.clone());
        // From outside the pool, each parallel step would put this thread to sleep and wake it.
        let outcome = if tick.stamps.len() > LEAST_LOOKUPS {
            rayon::scope(|_| self.step(tick, wait))
        } else {
            self.step(tick, wait)
        };
        // Peers never see a tick that has not run, so a later one must bring its soles again.
        if let Some(atlas) = atlas.filter(|_| outcome != Ok(true)) {
            self.atlas = atlas;
        }
        outcome
    }

    fn step(&mut self, tick: &Tick, wait: bool) -> Result<bool, Error> {
        if tick.number != self.ticks {
            let (found, due) = (tick.number, self.ticks);
            return Err(Error::Mismatch(format!(
                "tick {found} arrived where tick {due} is due"
            )));
        }
        if tick.rule != self.bed.rule {
            self.set_bed(Bed::new(
                self.bed.surface.clone(),
                self.settings.cell_size,
                tick.rule,
            ));
        }
        let mut job = self.executor.spare_job();
        trace_span!("cut").in_scope(|| self.cut(tick, &mut job))?;
        let mut bins =
            trace_span!("sort").in_scope(|| self.sorter.sort(&self.store, &mut job.lists))?;
        if !trace_span!("gather").in_scope(|| self.gather(tick, &bins, wait))? {
            return Ok(false);
        }
        for command in &tick.commands {
            match command {
                Command::Weather(weather) => self.weather.current = *weather,
                Command::Reset(cells) => self.reset(*cells),
                Command::Sole(_) => {}
            }
        }
        self.weather.advance(self.settings.tick_rate);
        trace_span!("admit").in_scope(|| self.admit(&mut bins));
        trace_span!("plan").in_scope(|| self.plan(&bins, &mut job));
        if !job.scoops.is_empty() {
            self.expect_scoops(tick, !job.tiles.is_empty());
        }
        self.has_heaps |= job
            .forms
            .iter()
            .any(|form| form.conserves == 1 || form.action == Form::POUR);
        if !job.tiles.is_empty() {
            self.executor.run(job, &mut self.store.slots);
        }
        self.ticks += 1;
        self.stamps += tick.stamps.len() as u64;
        self.awake
            .retain(|&slot| self.store.states[slot as usize].sleeps_at > self.ticks);
        trace_span!("receive").in_scope(|| self.poll(Freshness::Any));
        trace_span!("evict").in_scope(|| self.keep_budget());
        Ok(true)
    }

    fn cut(&mut self, tick: &Tick, job: &mut Job) -> Result<(), Error> {
        self.check_soles(tick, &Tick::default())?;
        tick.soles().try_for_each(|sole| self.atlas.insert(sole))?;
        let cutter = Cutter {
            bed: &self.bed,
            store: &self.store,
            atlas: &self.atlas,
            tick_rate: self.settings.tick_rate,
            tick: self.ticks,
        };
        cutter.cut(&tick.stamps, job, &mut self.sorter)
    }

    /// Brings what a tick needs into memory, and returns whether it is all there.
    fn gather(&mut self, tick: &Tick, bins: &[Bin], wait: bool) -> Result<bool, Error> {
        let mut is_ready = tick.resets().next().is_none()
            || self.poll(if wait {
                Freshness::Exact
            } else {
                Freshness::Soon
            });
        if self.store.cold.counts()[1] == 0 {
            return Ok(is_ready);
        }
        let missing = bins.iter().filter(|bin| bin.slot.is_none());
        let mut tiles: Vec<_> = missing.map(|bin| bin.tile).collect();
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
        self.store.admit(cut, &self.bed, self.weather.weathering());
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
        self.pressed_in = None;
        self.changes.record(tiles);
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

/// Gives a list a length, and no particular content. It keeps its memory if that about fits.
fn refit<T: bytemuck::Pod>(list: &mut Vec<T>, length: usize) {
    if !(length..=2 * length + 64).contains(&list.capacity()) {
        *list = bytemuck::zeroed_vec(length + length / 16);
    }
    list.resize(length, T::zeroed());
}
