//! The tracks on one surface, and the tick that changes them.

mod bed;
mod bins;
mod block;
mod budget;
mod changes;
mod codec;
mod cold;
mod compression;
mod cut;
mod even;
mod events;
mod form;
mod frozen;
mod head;
mod manner;
mod pages;
mod passes;
mod plan;
mod prediction;
mod reader;
mod residents;
mod restore;
mod save;
mod scheduler;
mod scoops;
mod scratch;
mod sector;
mod snapshot;
mod store;
mod tally;
mod tile_map;

use glam::{DVec2, IVec2};
use rustc_hash::FxHashSet;
use tracing::trace_span;

use self::bed::Bed;
use self::bins::Sorter;
pub use self::changes::Changes;
pub(crate) use self::compression::CompressedTile;
use self::cut::{Cutter, Motion};
pub use self::events::Event;
use self::events::EventLog;
use self::pages::PageFile;
use self::passes::PassLog;
pub(crate) use self::passes::{Record, Region};
use self::plan::Moment;
pub(crate) use self::prediction::Prediction;
pub(crate) use self::reader::{CellReader, TrackSample};
pub use self::save::SaveInfo;
pub(crate) use self::save::{Save, Scope};
use self::scheduler::Scheduler;
pub use self::scoops::Scoop;
pub(crate) use self::sector::{Sectors, sector_at, sector_of, sector_side};
pub use self::snapshot::{Baseline, Snapshot};
use self::store::{LEAST_LOOKUPS, Store};
pub use self::store::{Stored, Usage};
pub use self::tally::Summary;
use self::tally::Tally;
use crate::cell::BLANK_TILE;
use crate::executor::{Freshness, Job, Slot};
use crate::shape::Atlas;
use crate::stamp::Stamp;
use crate::tick::Command;
use crate::weather::WeatherSums;
use crate::{CpuExecutor, Error, Executor, Exposed, FieldSettings, Season, Sole, Surface, Tick};

/// Takes each tick through its parts in turn, and waits for the executor wherever a part needs the
/// newest cells.
pub(crate) struct Field {
    pub settings: FieldSettings,
    pub bed: Bed,
    /// The surface before its edits. Only its maps count.
    pub level: Surface,
    /// The sectors that have yet to arrive from a server.
    pub awaited: Sectors,
    pub atlas: Atlas,
    pub weather: WeatherSums,
    /// That of the sums.
    pub season: Season,
    /// Whether the season has changed the bed under tiles that an executor may still hold.
    has_new_bed: bool,
    pub executor: Box<dyn Executor>,
    pub ticks: u64,
    /// Bytes of the memory budget that a renderer has taken.
    pub lent_bytes: usize,
    pub events: EventLog,
    pub passes: PassLog,
    sorter: Sorter,
    scheduler: Scheduler,
    store: Store,
    tally: Tally,
}

/// The tick.
impl Field {
    pub fn new(surface: Surface, settings: FieldSettings) -> Self {
        let mut store = Store::default();
        store.begin_epoch();
        Self {
            settings,
            level: surface.clone(),
            awaited: Sectors::default(),
            bed: Bed::new(surface, settings.cell_size, settings.rule, &Season::NONE),
            atlas: Atlas::new(),
            weather: WeatherSums::default(),
            season: Season::NONE,
            has_new_bed: false,
            executor: Box::new(CpuExecutor::default()),
            ticks: 0,
            lent_bytes: 0,
            events: EventLog::default(),
            passes: PassLog::new(settings),
            sorter: Sorter::default(),
            scheduler: Scheduler::default(),
            store,
            tally: Tally::default(),
        }
    }

    /// Refuses a tick whose stamps name a sole that is neither known nor among `more`.
    pub fn check_soles(&self, tick: &Tick, more: &Tick) -> Result<(), Error> {
        let new: FxHashSet<_> = tick.soles().chain(more.soles()).map(Sole::id).collect();
        let shapes = tick.stamps.iter().map(|stamp| stamp.shape);
        (shapes.filter(|id| !new.contains(id))).try_for_each(|id| self.atlas.check(id))
    }

    /// Runs a tick, or changes nothing. Without `wait` it returns false in place of waiting.
    pub fn apply(&mut self, tick: &Tick, wait: bool) -> Result<bool, Error> {
        let atlas = tick.soles().next().map(|_| self.atlas.clone());
        let reshapes = |command: &Command| matches!(command, Command::Edit(_) | Command::Apron);
        let bed = (tick.commands.iter().any(reshapes))
            .then(|| (self.bed.surface.clone(), self.bed.has_apron()));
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
        if let Some((surface, has_apron)) = bed.filter(|_| outcome.is_err()) {
            self.lay_bed(surface, self.bed.rule, has_apron);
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
        self.prepare_bed(tick)?;
        if self.has_new_bed && !self.refresh(wait) {
            return Ok(false);
        }
        self.has_new_bed = false;
        let mut job = self.executor.spare_job();
        trace_span!("cut").in_scope(|| self.cut(tick, &mut job))?;
        trace_span!("sort").in_scope(|| self.sorter.sort(&self.store.residents, &mut job.lists))?;
        if !trace_span!("gather").in_scope(|| self.gather(tick, wait))? {
            return Ok(false);
        }
        tick.commands.iter().for_each(|command| self.obey(command));
        self.events.record(tick, self.settings.cell_size);
        self.weather.advance(self.settings.tick_rate, tick.rule);
        let moment = Moment {
            tick: self.ticks,
            tick_rate: self.settings.tick_rate,
            weathering: self.weather.weathering(),
        };
        let (scheduler, store, bed) = (&mut self.scheduler, &mut self.store, &self.bed);
        let admitted = trace_span!("admit")
            .in_scope(|| scheduler.admit(&self.sorter, store, bed, moment.weathering));
        let runs = Vec::from_iter(self.sorter.runs().chain([&admitted[..]]));
        trace_span!("plan").in_scope(|| scheduler.plan(&runs, store, bed, moment, &mut job));
        self.tally.count(tick, &job, &self.settings);
        if !job.tiles.is_empty() {
            self.executor.run(job, &mut store.slots);
        }
        self.ticks += 1;
        scheduler.retire(store, self.ticks);
        self.tidy(tick);
        self.follow_season();
        Ok(true)
    }

    /// What is left of a tick once its job has started, and so goes on while a GPU runs that.
    fn tidy(&mut self, tick: &Tick) {
        trace_span!("tidy").in_scope(|| {
            self.evict(Some(tick));
            self.store.share_idle(self.ticks);
        });
        trace_span!("receive").in_scope(|| self.poll(Freshness::Any));
        trace_span!("budget").in_scope(|| self.keep_budget());
    }

    /// Makes a tick's edits, and lays the bed out for its rule.
    fn prepare_bed(&mut self, tick: &Tick) -> Result<(), Error> {
        let mut edited = None;
        for edits in tick.edits() {
            edits.apply(edited.get_or_insert_with(|| self.bed.surface.clone()))?;
        }
        // Whoever made the edits has them already.
        let edited = edited.filter(|edited| !edited.has_maps_of(&self.bed.surface));
        let has_apron = self.bed.has_apron() || tick.commands.contains(&Command::Apron);
        if edited.is_some() || (tick.rule, has_apron) != (self.bed.rule, self.bed.has_apron()) {
            let surface = edited.unwrap_or_else(|| self.bed.surface.clone());
            self.lay_bed(surface, tick.rule, has_apron);
        }
        Ok(())
    }

    fn follow_season(&mut self) {
        self.season = self.weather.season();
        if self.bed.follow(&self.season) {
            self.has_new_bed = true;
            self.store.forget_lattices();
            self.scheduler.mark_edited();
        }
    }

    /// The steps that refuse a tick for its size. Returns its tiles, and its presses on them.
    pub fn rehearse(&mut self, tick: &Tick) -> Result<[usize; 2], Error> {
        let mut job = self.executor.spare_job();
        self.cut(tick, &mut job)?;
        self.sorter.sort(&self.store.residents, &mut job.lists)?;
        Ok([self.sorter.len(), job.lists.len()])
    }

    fn cut(&mut self, tick: &Tick, job: &mut Job) -> Result<(), Error> {
        tick.soles().try_for_each(|sole| self.atlas.insert(sole))?;
        job.atlas = self.atlas.texels().clone();
        let cutter = Cutter {
            bed: &self.bed,
            residents: &self.store.residents,
            atlas: &self.atlas,
            tick_rate: self.settings.tick_rate,
            tick: self.ticks,
        };
        cutter.cut(&tick.stamps, job, &mut self.sorter)
    }

    /// How many pieces a stamp is cut into.
    pub fn pieces_of(&self, stamp: &Stamp) -> usize {
        Motion::of(stamp, self.settings.cell_size).pieces
    }

    /// Brings what a tick needs into memory, and returns whether it is all there.
    fn gather(&mut self, tick: &Tick, wait: bool) -> Result<bool, Error> {
        let is_current = tick.resets().next().is_none() || self.refresh(wait);
        let missing = self.sorter.missing().map(|bin| bin.tile);
        let is_fetched = self.store.fetch(missing, tick.resets(), wait)?;
        let is_here = self.passes.gather(tick, wait)? && is_current && is_fetched;
        let sectors = || (self.sorter.tiles().map(sector_of)).chain(self.passes.sectors(tick));
        let is_awaited = !self.awaited.is_empty()
            && (tick.resets().next().is_some() || sectors().any(|at| self.awaited.contains(&at)));
        match is_awaited && wait {
            true => Err(Self::not_arrived()),
            false => Ok(is_here && !is_awaited),
        }
    }

    fn obey(&mut self, command: &Command) {
        match command {
            Command::Weather(weather) => self.weather.current = *weather,
            Command::Reset(cells) => {
                self.store
                    .reset(*cells, &self.bed, self.weather.weathering());
                self.passes.reset(*cells, self.ticks, &self.weather);
                self.scheduler.mark_edited();
            }
            Command::ResetSeason => self.weather.newer.reset_season(),
            Command::Edit(_) | Command::Apron => self.scheduler.mark_edited(),
            Command::Sole(_) => {}
        }
    }

    /// Takes in what the executor has finished, and returns whether that is everything.
    pub fn poll(&mut self, freshness: Freshness) -> bool {
        if self.executor.lags() {
            self.executor.watch(self.store.take_watched());
        }
        let results = self.executor.poll(&mut self.store.slots, freshness);
        self.tally.book(&results, &self.settings);
        self.store.record_results(&results);
        results.is_complete
    }

    /// Sends for the executor's cells, and returns whether they are all here.
    fn refresh(&mut self, wait: bool) -> bool {
        self.poll(if wait {
            Freshness::Exact
        } else {
            Freshness::Urgent
        })
    }
}

/// Changes between ticks.
impl Field {
    pub fn set_surface(&mut self, surface: Surface) {
        let bed = self.new_bed(surface, self.bed.rule, self.bed.has_apron());
        if bed.surface.differs_only_in_scatter(&self.bed.surface) {
            self.bed = bed;
            return;
        }
        // An edit that leaves the soil as it is may be made by one peer alone.
        if bed.soils != self.bed.soils || self.store.differs_under_contacts(&bed, self.ticks) {
            self.scheduler.mark_edited();
        }
        self.set_bed(bed);
    }

    fn new_bed(&self, surface: Surface, rule: u32, has_apron: bool) -> Bed {
        Bed::new(surface, self.settings.cell_size, rule, &self.season).with_apron(has_apron)
    }

    fn lay_bed(&mut self, surface: Surface, rule: u32, has_apron: bool) {
        self.set_bed(self.new_bed(surface, rule, has_apron));
    }

    fn set_bed(&mut self, bed: Bed) {
        self.poll(Freshness::Exact);
        self.bed = bed;
        self.store.forget_lattices();
    }

    pub fn set_executor(&mut self, executor: Box<dyn Executor>) {
        self.poll(Freshness::Exact);
        self.executor = executor;
        self.store.slots.iter_mut().for_each(Slot::mark_edited);
    }

    pub fn set_page_file(&mut self, file: impl PageFile) {
        self.store.cold.set_page_file(file);
        self.passes.share_page_file(&self.store.cold);
    }

    /// Replaces tiles, for undoing, and stops all settling so that they stay as they are.
    pub fn restore<'a>(
        &mut self,
        tiles: impl Iterator<Item = (IVec2, Option<&'a CompressedTile>)>,
    ) {
        self.poll(Freshness::Exact);
        self.scheduler.halt(&mut self.store);
        self.store.replace(tiles, self.weather.weathering());
    }
}

/// Queries.
impl Field {
    pub fn summary(&mut self) -> Result<Summary, Error> {
        self.poll(Freshness::Exact);
        let hash = self.store.hash(self.weather.weathering())?;
        let surplus = |&slot: &u32| self.store.slots[slot as usize].surplus;
        let surpluses = self.scheduler.awake().iter().map(surplus);
        Ok(self.tally.summary(hash, surpluses, &self.settings))
    }

    pub fn reader(&self) -> CellReader<'_> {
        CellReader::new(&self.store, &self.settings, self.weather.weathering())
    }

    /// See [`PassLog::visit`].
    pub fn visit_passes(
        &self,
        area: [DVec2; 2],
        outlines: bool,
        visit: impl FnMut(Region, &Record),
    ) {
        if let Err(error) = self.passes.visit(area, outlines, &self.weather, visit) {
            self.store.record_fault(error);
        }
    }

    /// None while the tile is on its way from the disk.
    pub fn stored_tile(&mut self, tile: IVec2) -> Result<Option<Stored<'_>>, Error> {
        if !self.store.cold.fetch(tile, false)? {
            return Ok(None);
        }
        let now = self.weather.weathering();
        let blank = (BLANK_TILE.as_slice().into(), store::blank(now).1);
        Ok(Some(self.store.read(tile, now)?.unwrap_or(blank)))
    }

    pub fn stale_slot(&self, tile: IVec2) -> Option<(u32, Exposed)> {
        let slot = self.store.stale_slot(tile)?;
        let (then, exposures) = (
            self.executor.weathering(slot)?,
            self.store.slots[slot as usize].exposures,
        );
        Some((slot, Exposed { then, exposures }))
    }

    /// None for undisturbed ground.
    pub fn compressed(&self, tile: IVec2) -> Result<Option<CompressedTile>, Error> {
        let now = self.weather.weathering();
        let (cells, exposed) = self.store.caught_up(tile, now)?;
        Ok(CompressedTile::new(&cells, exposed))
    }

    /// The most metres of soil that lie on the hard ground.
    pub fn deepest_soil(&self) -> f32 {
        let material = self.bed.surface.material();
        let overlays = material
            .overlays
            .iter()
            .filter(|overlay| overlay.layer.melts());
        let melting =
            overlays.count() + usize::from(material.layers.iter().any(crate::Layer::melts));
        material.total_depth() + melting as f32 * self.season.deepening()
    }

    /// The most metres by which any cell may lie above the undisturbed surface.
    pub fn highest(&self) -> f32 {
        let heaps = if self.tally.has_heaps { 2.0 } else { 0.0 };
        self.bed.highest_rim().max(heaps)
    }

    pub fn tiles(&self) -> Vec<IVec2> {
        self.store.sorted_tiles()
    }

    pub fn changes(&self) -> &Changes {
        &self.store.changes
    }

    pub fn newest_changes(&self) -> &Changes {
        &self.store.newest_changes
    }

    pub fn usage(&self) -> Usage {
        let mut usage = self.store.usage(self.scheduler.awake().len());
        usage.bytes += self.passes.memory();
        usage
    }

    pub fn is_settled(&self) -> bool {
        self.scheduler.is_settled()
    }

    pub fn take_scoops(&mut self) -> Vec<Scoop> {
        self.tally.scoops.take_done()
    }

    pub fn take_fault(&mut self) -> Option<Error> {
        self.store.take_fault()
    }
}
