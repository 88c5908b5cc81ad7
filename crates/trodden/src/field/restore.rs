//! Takes a field's state out as snapshots, and puts it back from saves, whole or by sectors.

use glam::IVec2;

use super::Field;
use super::head::Head;
use super::passes::SavedPasses;
use super::save::Save;
use super::scheduler::{LiveTile, Scheduler};
use super::sector::{Sectors, tiles_of};
use super::snapshot::Snapshot;
use crate::executor::Freshness;
use crate::field::CompressedTile;
use crate::{Error, Surface, Weathering};

impl Field {
    pub fn snapshot(&mut self) -> Result<Snapshot, Error> {
        if !self.awaited.is_empty() {
            return Err(Self::not_arrived());
        }
        self.poll(Freshness::Exact);
        Ok(Snapshot {
            head: Head::of(self),
            surface: self.bed.surface.clone(),
            level: self.level.clone(),
            has_apron: self.bed.has_apron(),
            store: self.store.freeze(),
            passes: self.passes.freeze(),
            contents: Default::default(),
        })
    }

    pub(super) fn not_arrived() -> Error {
        Error::Mismatch("some of the tracks have yet to arrive from the server".into())
    }

    /// See [`Save::fit`].
    pub fn fit(&self, save: &Save, is_exact: bool) -> Result<Surface, Error> {
        (save.fit(&self.settings, &self.bed.surface, &self.level, is_exact))
            .map_err(|why| Error::Mismatch(format!("the tracks were saved {why}")))
    }

    /// Goes on from a save. One of some sectors leaves the others as they are.
    pub fn load(&mut self, mut save: Save, is_exact: bool) -> Result<(), Error> {
        let surface = self.fit(&save, is_exact)?;
        if save.scope.replaced.is_some() {
            let live = save.head.live.iter().map(|live| live.tile);
            self.store.fetch(live, std::iter::empty(), true)?;
        }
        self.lay_bed(surface, self.bed.rule, save.has_apron);
        save.expose(&self.bed);
        save.head.restore_totals(&mut self.tally);
        let is_unedited = save.head.is_unedited() && is_exact;
        (self.ticks, self.weather) = (save.head.ticks(), save.head.weather);
        self.atlas = save.head.atlas;
        self.follow_season();
        self.scheduler.halt(&mut self.store);
        match &save.scope.replaced {
            Some(sectors) => self.replace_sectors(sectors, &save.tiles, save.passes),
            None => {
                self.events.record_new_tracks();
                self.passes.load(save.passes, None, self.ticks);
                self.store.replace_all(save.tiles);
            }
        }
        self.store.begin_epoch();
        self.awaited = Sectors::from_iter(save.scope.awaited);
        self.resume(
            &save.head.live,
            is_unedited.then(|| self.weather.weathering()),
        );
        self.keep_budget();
        Ok(())
    }

    /// Takes in sectors that the last [`load`](Self::load) left it waiting for.
    pub fn receive(&mut self, save: Save) -> Result<(), Error> {
        let sectors = save.scope.replaced.unwrap_or_default();
        if !sectors.iter().all(|sector| self.awaited.contains(sector))
            || save.head.ticks() > self.ticks
            || (sectors.is_empty() && !save.tiles.is_empty())
        {
            return Err(Error::Mismatch(
                "tracks arrived that were not awaited".into(),
            ));
        }
        sectors
            .iter()
            .for_each(|sector| _ = self.awaited.remove(sector));
        self.replace_sectors(&sectors, &save.tiles, save.passes);
        self.keep_budget();
        Ok(())
    }

    fn replace_sectors(
        &mut self,
        sectors: &[IVec2],
        tiles: &[(IVec2, CompressedTile)],
        passes: SavedPasses,
    ) {
        let old: Vec<_> = sectors.iter().flat_map(|&at| self.tiles_in(at)).collect();
        let new = tiles.iter().map(|(tile, cells)| (*tile, Some(cells)));
        let both = old.into_iter().map(|tile| (tile, None)).chain(new);
        self.store.replace(both, self.weather.weathering());
        self.passes.load(passes, Some(sectors), self.ticks);
    }

    /// Has the tiles go on settling that did so elsewhere. The scheduler has been halted.
    pub(super) fn resume(&mut self, live: &[LiveTile], pressed_in: Option<Weathering>) {
        let (store, tiles) = (&mut self.store, live.iter().map(|live| live.tile));
        let slots = store.admit(tiles, &self.bed, self.weather.weathering());
        self.scheduler = Scheduler::resume(live, pressed_in, store, &slots, self.ticks);
    }

    /// Takes the clock and the weather of another field, whose past this one shares.
    pub fn catch_up(&mut self, clock: &Self) -> Result<(), Error> {
        let (own, other) = (self.settings.tick_rate, clock.settings.tick_rate);
        if own != other {
            let why =
                format!("a ground with a tick_rate of {own} cannot catch up with one of {other}");
            return Err(Error::Mismatch(why));
        }
        self.poll(Freshness::Exact);
        let live = self.scheduler.live_tiles(&self.store, self.ticks);
        self.scheduler.halt(&mut self.store);
        self.ticks = self.ticks.max(clock.ticks);
        self.weather = clock.weather.at_least(&self.weather);
        self.follow_season();
        self.resume(&live, None);
        Ok(())
    }

    /// A hash of each sector's cells, or None while some are on their way from the disk. Waits for a GPU.
    pub fn hash_sectors(&mut self, sectors: &[IVec2]) -> Result<Option<Vec<u64>>, Error> {
        let tiles: Vec<_> = sectors.iter().map(|&at| self.tiles_in(at)).collect();
        let all = tiles.iter().flatten().copied();
        if !self.store.fetch(all, std::iter::empty(), false)? {
            return Ok(None);
        }
        self.poll(Freshness::Exact);
        let now = self.weather.weathering();
        let sum = |tiles: &Vec<IVec2>| {
            let add = |sum: u64, &tile| Ok(sum.wrapping_add(self.store.hash_of(tile, now)?.0));
            tiles.iter().try_fold(0, add)
        };
        tiles.iter().map(sum).collect::<Result<_, _>>().map(Some)
    }

    pub fn tiles_in(&self, sector: IVec2) -> Vec<IVec2> {
        let [first, last] = tiles_of(sector);
        self.store.tiles_between(first, last)
    }

    /// Those that hold tracks at rest, or have held some.
    pub fn sectors(&self) -> impl Iterator<Item = IVec2> {
        self.store.shared.versions.tiles()
    }

    /// Changes whenever the field goes on from a save.
    pub fn epoch(&self) -> u64 {
        self.store.epoch
    }
}
