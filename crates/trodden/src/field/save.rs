//! A field's state as bytes: all of it, what has changed, or a part for a peer. `docs/formats.md`
//! describes them.

use glam::IVec2;
use rayon::prelude::*;

use super::bed::Bed;
use super::block::{BLOCK, Block};
use super::compression::CompressedTile;
use super::head::Head;
use super::passes::{SavedPasses, write_passes};
use super::sector::{Sectors, sector_of};
use super::snapshot::{Contents, Snapshot};
use crate::bytes::{Reader, Writer};
use crate::cell::tile_of;
use crate::edit::Edits;
use crate::stamp::FARTHEST_CELL;
use crate::{Error, FieldSettings, Surface};

const MAGIC: [u8; 8] = *b"TRODDEN\x1a";
const VERSION: u16 = 2;

/// The bits that say what follows the records.
const HAS_APRON: u8 = 1;
const IS_PARTIAL: u8 = 2;
const OMITS_EDITS: u8 = 4;

/// What saved tracks say of themselves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SaveInfo {
    /// The side of a cell, in metres.
    pub cell_size: f64,
    /// Ticks a second.
    pub tick_rate: u32,
    /// How many ticks had run.
    pub ticks: u64,
    /// How many tiles hold tracks.
    pub tiles: usize,
    /// The [`rule`](FieldSettings::rule) of the ground that saved them.
    pub rule: u32,
}

impl SaveInfo {
    /// Checks all of a save, and describes it.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        Save::read_whole(bytes).map(|save| save.info())
    }
}

/// How much of a field a save holds. By default all of it.
#[derive(Default, PartialEq)]
pub(crate) struct Scope {
    /// The sectors that it replaces, unless that is all of them.
    pub replaced: Option<Vec<IVec2>>,
    /// Those that are yet to follow.
    pub awaited: Vec<IVec2>,
    /// Whether the edits are those of the save before it.
    pub omits_edits: bool,
}

/// A save that has been read and checked.
pub(crate) struct Save {
    version: u16,
    pub(super) head: Head,
    pub(super) tiles: Vec<(IVec2, CompressedTile)>,
    pub(super) passes: SavedPasses,
    pub(super) scope: Scope,
    pub(super) has_apron: bool,
    edits: Edits,
}

impl Save {
    pub fn info(&self) -> SaveInfo {
        let header = &self.head.header;
        SaveInfo {
            cell_size: header.cell_size,
            tick_rate: header.tick_rate,
            ticks: self.head.ticks(),
            tiles: self.tiles.len(),
            rule: header.rule,
        }
    }

    /// Refuses one that is only a part.
    pub fn read_whole(bytes: &[u8]) -> Result<Self, Error> {
        Self::whole(Some(Self::read(bytes)?))
    }

    /// Reads a whole save and then the changes to it, the oldest first, as one.
    pub fn read_series(series: &[&[u8]]) -> Result<Self, Error> {
        let (mut merged, mut replaced) = (None::<Self>, Sectors::default());
        for bytes in series.iter().rev() {
            let mut save = Self::read(bytes)?;
            let (sectors, cell_size) = (save.scope.replaced.take(), save.head.cell_size());
            (save.tiles).retain(|(tile, _)| !replaced.contains(&sector_of(*tile)));
            (save.passes.regions)
                .retain(|(region, _)| !replaced.contains(&region.sector(cell_size)));
            match &mut merged {
                None => merged = Some(save),
                Some(newer)
                    if newer.head.ticks() < save.head.ticks()
                        || newer.head.cell_size() != cell_size =>
                {
                    return Err(Error::Unreadable("the changes are of another save".into()));
                }
                Some(newer) => {
                    newer.tiles.append(&mut save.tiles);
                    newer.passes.regions.append(&mut save.passes.regions);
                    if newer.scope.omits_edits {
                        (newer.edits, newer.scope.omits_edits) =
                            (save.edits, save.scope.omits_edits);
                    }
                }
            }
            match sectors {
                Some(sectors) => replaced.extend(sectors),
                None => return Self::whole(merged),
            }
        }
        Self::whole(None)
    }

    fn whole(save: Option<Self>) -> Result<Self, Error> {
        let whole = save.filter(|save| save.scope == Scope::default());
        whole.ok_or_else(|| Error::Unreadable("the save holds only a part of the tracks".into()))
    }

    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let mut input = Reader::new(bytes, "the save");
        if !bytes.starts_with(&MAGIC[..bytes.len().min(8)]) {
            return Err(Error::Unreadable("these are not saved tracks".into()));
        }
        input.get::<[u8; 8]>()?;
        let version = input.version(VERSION)?;
        input.unseal()?;
        let head = Head::read(&mut input, version)?;
        let blocks: Vec<Block> = (0..input.get::<u32>()?)
            .map(|_| Block::read(&mut input, version))
            .collect::<Result<_, _>>()?;
        let in_order = are_in_order(blocks.iter().flat_map(|block| block.tiles.iter().copied()));
        if !in_order || !are_in_order(head.live.iter().map(|live| live.tile)) {
            return Err(input.refuse("is corrupt: its tiles are out of order or out of range"));
        }
        let blocks: Option<Vec<_>> = blocks
            .par_iter()
            .map(|block| block.decompress(head.weather.weathering()))
            .collect();
        let tiles = blocks
            .ok_or_else(|| input.refuse("is corrupt: a block of tiles does not unpack"))?
            .concat();
        let passes = match version {
            1 => SavedPasses::default(),
            _ => SavedPasses::read(&mut input, head.ticks(), head.header.tick_rate)?,
        };
        let mut save = Self {
            version,
            head,
            tiles,
            passes,
            scope: Scope::default(),
            has_apron: false,
            edits: Edits::default(),
        };
        if version > 1 && !input.is_at_end() {
            save.read_end(&mut input)?;
        }
        input.finish().map(|()| save)
    }

    fn read_end(&mut self, input: &mut Reader) -> Result<(), Error> {
        let flags: u8 = input.get()?;
        let (replaced, awaited): (Vec<IVec2>, Vec<IVec2>) = (input.list()?, input.list()?);
        let [own, later] = [&replaced, &awaited].map(|all| Sectors::from_iter(all.iter().copied()));
        let regions = self.passes.regions.iter();
        let mut held = (self.tiles.iter().map(|(tile, _)| sector_of(*tile)))
            .chain(regions.map(|(region, _)| region.sector(self.head.cell_size())));
        let farthest = sector_of(tile_of(IVec2::splat(FARTHEST_CELL)));
        let is_sound = flags <= HAS_APRON | IS_PARTIAL | OMITS_EDITS
            && own.len() == replaced.len()
            && own
                .union(&later)
                .all(|&at| at == at.clamp(-farthest, farthest))
            && held.all(|at| flags & IS_PARTIAL == 0 || own.contains(&at))
            && !(self.head.live.iter()).any(|live| later.contains(&sector_of(live.tile)));
        if !is_sound {
            return Err(input.refuse("is corrupt: its lists of sectors make no sense"));
        }
        self.scope = Scope {
            replaced: (flags & IS_PARTIAL != 0).then_some(replaced),
            awaited,
            omits_edits: flags & OMITS_EDITS != 0,
        };
        (self.has_apron, self.edits) = (flags & HAS_APRON != 0, Edits::read(input)?);
        Ok(())
    }

    /// Gives the tiles of version 1 the exposures of the ground that they come to lie on.
    pub(super) fn expose(&mut self, bed: &Bed) {
        let now = self.head.weather.weathering();
        let expose = |(tile, compressed): &mut (IVec2, CompressedTile)| {
            let (cells, mut exposed) = compressed.decompress(now);
            exposed.exposures = bed.lattice(*tile, bed.even_node(*tile)).2;
            *compressed = CompressedTile::new(&cells, exposed).unwrap_or(compressed.clone());
        };
        if self.version == 1 {
            self.tiles.par_iter_mut().for_each(expose);
        }
    }

    /// The surface that its tracks lie on: `surface` if that is it, or else the `level` with the save's
    /// edits. With `is_exact`, refuses tracks that would not go on as they did where they were saved.
    pub(super) fn fit(
        &self,
        settings: &FieldSettings,
        surface: &Surface,
        level: &Surface,
        is_exact: bool,
    ) -> Result<Surface, String> {
        let header = &self.head.header;
        let is_same_ground = |surface: &Surface| match self.version {
            1 => surface.had_fingerprint(header.fingerprint),
            _ => surface.fingerprint() == header.fingerprint,
        };
        let FieldSettings {
            cell_size,
            tick_rate,
            rule,
            ..
        } = *settings;
        if header.cell_size != cell_size {
            Err(format!(
                "with a cell_size of {}, and this ground has {cell_size}",
                header.cell_size
            ))
        } else if !is_exact {
            Ok(surface.clone())
        } else if header.tick_rate != tick_rate {
            Err(format!(
                "with a tick_rate of {}, and this ground has {tick_rate}",
                header.tick_rate
            ))
        } else if header.rule > rule {
            Err(format!(
                "under rule {}, and this ground follows rule {rule}",
                header.rule
            ))
        } else if is_same_ground(surface) {
            Ok(surface.clone())
        } else {
            let mut edited = surface.clone().with_maps_of(level);
            (self.edits.apply(&mut edited).is_ok() && is_same_ground(&edited))
                .then_some(edited)
                .ok_or_else(|| "on other ground: its heights, paint or soils differ".into())
        }
    }
}

fn are_in_order(tiles: impl Iterator<Item = IVec2> + Clone) -> bool {
    let farthest = tile_of(IVec2::splat(FARTHEST_CELL));
    tiles
        .clone()
        .all(|tile| tile == tile.clamp(-farthest, farthest))
        && tiles.is_sorted_by(|a, b| (a.y, a.x) < (b.y, b.x))
}

pub(super) fn write_save(
    snapshot: &Snapshot,
    head: &Head,
    contents: &Contents,
    scope: &Scope,
    edits: &Edits,
) -> Result<Vec<u8>, Error> {
    let mut out = Writer::default();
    out.put(MAGIC);
    out.put(VERSION);
    head.write(&mut out, VERSION);
    let blocks: Vec<_> = (contents.tiles.par_chunks(BLOCK))
        .map(|tiles| Block::new(&snapshot.store, tiles, head.weather.weathering()))
        .collect::<Result<_, _>>()?;
    out.put(blocks.len() as u32);
    blocks.iter().for_each(|block| block.write(&mut out));
    write_passes(
        &snapshot.passes,
        contents.regions.iter().copied(),
        &head.weather,
        &mut out,
    )?;
    if snapshot.has_apron || *scope != Scope::default() || !edits.is_empty() {
        let flags = [
            (HAS_APRON, snapshot.has_apron),
            (IS_PARTIAL, scope.replaced.is_some()),
            (OMITS_EDITS, scope.omits_edits),
        ];
        out.put(
            flags
                .map(|(flag, is_set)| flag * u8::from(is_set))
                .iter()
                .sum::<u8>(),
        );
        out.list(scope.replaced.as_deref().unwrap_or_default());
        out.list(&scope.awaited);
        edits.write(&mut out);
    }
    Ok(out.seal())
}
