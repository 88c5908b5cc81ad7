//! A field at one tick, which shares its memory with the field until that changes.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::frozen::{FrozenStore, SectorVersion};
use super::head::Head;
use super::passes::{FrozenPasses, Region};
use super::save::{Scope, write_save};
use super::sector::sector_of;
use crate::edit::Edits;
use crate::{Error, Surface, background};

/// A [`Ground`](crate::Ground) as it was at one tick. Taking one costs a frame little, and it can be
/// encoded on any thread while the ground goes on.
///
/// It keeps the old cells of all that changes, and their room in the page file, until it is dropped.
pub struct Snapshot {
    pub(super) head: Head,
    pub(super) surface: Surface,
    /// The surface without its edits.
    pub(super) level: Surface,
    pub(super) has_apron: bool,
    pub(super) store: FrozenStore,
    pub(super) passes: FrozenPasses,
    /// By the row and the column of the sector. It is worked out by the thread that encodes.
    pub(super) contents: OnceLock<BTreeMap<[i32; 2], Contents>>,
}

/// What a sector holds.
#[derive(Default)]
pub(super) struct Contents {
    pub tiles: Vec<IVec2>,
    pub regions: Vec<Region>,
}

/// Tells what has changed since a snapshot, without keeping its tracks. Public only for autosaves.
pub struct Baseline {
    epoch: u64,
    surface: Surface,
    /// With a hash of each one's records.
    sectors: FxHashMap<IVec2, (SectorVersion, u64)>,
}

impl Snapshot {
    /// How many ticks the ground had run.
    pub fn ticks(&self) -> u64 {
        self.head.ticks()
    }

    /// What [`Ground::save`](crate::Ground::save) would have returned. This takes as long as that does
    /// on one core, and leaves the threads that run ticks alone.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        background::alone(|| self.whole())
    }

    pub(crate) fn whole(&self) -> Result<Vec<u8>, Error> {
        self.write(&Vec::from_iter(self.sectors()), &Scope::default())
    }

    /// A save of all that differs from `baseline`, or a whole one if that is of other tracks. Also
    /// returns the baseline for the next.
    pub(crate) fn changes(
        &self,
        baseline: Option<&Baseline>,
    ) -> Result<(Vec<u8>, Baseline), Error> {
        let version = |sector: IVec2| {
            let records = self.passes.hash(&self.contents()[&key(sector)].regions)?;
            Ok((sector, (self.store.version(sector), records)))
        };
        let now = Baseline {
            epoch: self.store.epoch,
            surface: self.surface.clone(),
            sectors: self.sectors().map(version).collect::<Result<_, Error>>()?,
        };
        let Some(then) = baseline.filter(|then| then.epoch == now.epoch) else {
            return Ok((self.whole()?, now));
        };
        let gone = (then.sectors.keys()).filter(|sector| !now.sectors.contains_key(sector));
        let differs = |sector: &IVec2| then.sectors.get(sector) != now.sectors.get(sector);
        let changed: Vec<_> = self
            .sectors()
            .filter(differs)
            .chain(gone.copied())
            .collect();
        let scope = Scope {
            replaced: Some(changed.clone()),
            omits_edits: then.surface.has_maps_of(&now.surface),
            ..Scope::default()
        };
        Ok((self.write(&changed, &scope)?, now))
    }

    /// A save with the tracks of those sectors.
    pub(crate) fn write(&self, sectors: &[IVec2], scope: &Scope) -> Result<Vec<u8>, Error> {
        let edits = match scope.omits_edits {
            true => Edits::default(),
            false => Edits::between(&self.level, &self.surface),
        };
        let head = self.head.on(&self.surface);
        write_save(self, &head, &self.contents_of(sectors), scope, &edits)
    }

    /// The tracks of some sectors, for a peer that has had the rest of the state.
    pub(crate) fn write_sectors(&self, sectors: &[IVec2]) -> Result<Vec<u8>, Error> {
        let scope = Scope {
            replaced: Some(sectors.to_vec()),
            omits_edits: true,
            ..Scope::default()
        };
        let contents = self.contents_of(sectors);
        write_save(
            self,
            &self.head.bare(),
            &contents,
            &scope,
            &Edits::default(),
        )
    }

    /// Those that may hold anything, row after row.
    pub(crate) fn sectors(&self) -> impl Iterator<Item = IVec2> {
        self.contents().keys().map(|&[z, x]| IVec2::new(x, z))
    }

    /// Those that the next tick works on, whatever is in it.
    pub(crate) fn live_sectors(&self) -> impl Iterator<Item = IVec2> {
        self.head.live.iter().map(|live| sector_of(live.tile))
    }

    pub(crate) fn tile_count(&self, sector: IVec2) -> usize {
        (self.contents().get(&key(sector))).map_or(0, |contents| contents.tiles.len())
    }

    pub(crate) fn cell_size(&self) -> f64 {
        self.head.cell_size()
    }

    fn contents_of(&self, sectors: &[IVec2]) -> Contents {
        let mut all = Contents::default();
        for own in sectors.iter().flat_map(|&at| self.contents().get(&key(at))) {
            all.tiles.extend(&own.tiles);
            all.regions.extend(&own.regions);
        }
        all.tiles.sort_unstable_by_key(|&tile| key(tile));
        all
    }

    fn contents(&self) -> &BTreeMap<[i32; 2], Contents> {
        self.contents.get_or_init(|| {
            let mut sectors = BTreeMap::<_, Contents>::new();
            for tile in self.store.tiles() {
                let own = sectors.entry(key(sector_of(tile))).or_default();
                own.tiles.push(tile);
            }
            for region in self.passes.regions() {
                let own = sectors.entry(key(region.sector(self.cell_size())));
                own.or_default().regions.push(region);
            }
            sectors
        })
    }
}

fn key(at: IVec2) -> [i32; 2] {
    [at.y, at.x]
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Snapshot({} ticks)", self.ticks())
    }
}
