//! A field's whole state as bytes: a save, or a snapshot for a late joiner. `docs/formats.md`
//! describes them.

use bytemuck::{Pod, Zeroable};
use glam::IVec2;
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use rayon::prelude::*;

use super::Field;
use super::packing::{Packed, from_planes, to_planes};
use crate::bytes::{Reader, Writer};
use crate::cell::{BLANK_TILE, TILE_AREA, tile_of};
use crate::error::check_range;
use crate::executor::{Freshness, Ledger, rule};
use crate::shape::Atlas;
use crate::stamp::FARTHEST_CELL;
use crate::weather::Sky;
use crate::{Error, FieldSettings, Weathering};

const MAGIC: [u8; 8] = *b"TRODDEN\x1a";
const VERSION: u16 = 1;
/// Tiles that are compressed together.
const BLOCK: usize = 64;
const DEFLATE_LEVEL: u8 = 6;
const MOST_AWAKE: usize = 1 << 20;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    rule: u32,
    tick_rate: u32,
    cell_size: f64,
    fingerprint: u64,
    ticks: u64,
    stamps: u64,
    volumes: [u64; 3],
    weather_sums: [u64; 3],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Awake {
    tile: IVec2,
    ticks_left: u32,
}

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
}

impl SaveInfo {
    /// Checks all of a save, and describes it.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let Save { header, tiles, .. } = Save::read(bytes)?;
        Ok(Self {
            cell_size: header.cell_size,
            tick_rate: header.tick_rate,
            ticks: header.ticks,
            tiles: tiles.len(),
        })
    }
}

struct Save {
    header: Header,
    sky: Sky,
    atlas: Atlas,
    awake: Vec<Awake>,
    tiles: Vec<(IVec2, Packed)>,
}

impl Save {
    fn read(bytes: &[u8]) -> Result<Self, Error> {
        let mut input = Reader::new(bytes, "the save");
        if !bytes.starts_with(&MAGIC[..bytes.len().min(8)]) {
            return Err(Error::Unreadable("these are not saved tracks".into()));
        }
        input.get::<[u8; 8]>()?;
        input.version(VERSION)?;
        input.unseal()?;
        let header: Header = input.get()?;
        FieldSettings::default()
            .with_cell_size(header.cell_size)
            .with_tick_rate(header.tick_rate)
            .validate()?;
        check_range(
            "the save's count of ticks",
            header.ticks.max(header.stamps),
            0..=1 << 62,
        )?;
        let sky = Sky {
            weather: input.weather()?,
            sums: header.weather_sums,
        };
        let mut atlas = Atlas::new();
        for _ in 0..input.get::<u32>()? {
            atlas.insert(&input.sole()?)?;
        }
        let awake: Vec<Awake> = input.list()?;
        check_range(
            "the number of the save's awake tiles",
            awake.len(),
            0..=MOST_AWAKE,
        )?;
        let blocks: Vec<Block> = (0..input.get::<u32>()?)
            .map(|_| Block::read(&mut input))
            .collect::<Result<_, _>>()?;
        let in_order = are_in_order(blocks.iter().flat_map(|block| block.tiles.iter().copied()));
        if !in_order || !are_in_order(awake.iter().map(|awake| awake.tile)) {
            return Err(input.refuse("is corrupt: its tiles are out of order or out of range"));
        }
        let blocks: Option<Vec<_>> = blocks
            .par_iter()
            .map(|block| block.unpack(sky.weathering()))
            .collect();
        let tiles = blocks
            .ok_or_else(|| input.refuse("is corrupt: a block of tiles does not unpack"))?
            .concat();
        input.finish()?;
        Ok(Self {
            header,
            sky,
            atlas,
            awake,
            tiles,
        })
    }
}

fn are_in_order(tiles: impl Iterator<Item = IVec2> + Clone) -> bool {
    let farthest = tile_of(IVec2::splat(FARTHEST_CELL));
    tiles
        .clone()
        .all(|tile| tile == tile.clamp(-farthest, farthest))
        && tiles.is_sorted_by(|a, b| (a.y, a.x) < (b.y, b.x))
}

/// Some tiles, with each of their planes deflated apart, since each has its own statistics.
struct Block {
    tiles: Vec<IVec2>,
    planes: [Vec<u8>; 4],
}

impl Block {
    fn read(input: &mut Reader) -> Result<Self, Error> {
        Ok(Self {
            tiles: input.list()?,
            planes: [input.list()?, input.list()?, input.list()?, input.list()?],
        })
    }

    fn unpack(&self, now: Weathering) -> Option<Vec<(IVec2, Packed)>> {
        let inflate = |plane: &Vec<u8>| {
            let plane = decompress_to_vec_with_limit(plane, BLOCK * TILE_AREA).ok()?;
            (plane.len() == self.tiles.len() * TILE_AREA).then_some(plane)
        };
        let planes: Vec<_> = self.planes.iter().map(inflate).collect::<Option<_>>()?;
        let pack = |(index, &tile): (usize, _)| {
            let own = std::array::from_fn(|plane| planes[plane].as_chunks().0[index]);
            Some((tile, Packed::new(&from_planes(&own), now)?))
        };
        self.tiles.iter().enumerate().map(pack).collect()
    }
}

impl Field {
    pub fn save(&mut self) -> Result<Vec<u8>, Error> {
        self.poll(Freshness::Exact);
        let mut out = Writer::default();
        out.put(MAGIC);
        out.put(VERSION);
        out.put(Header {
            rule: rule::VERSION,
            tick_rate: self.settings.tick_rate,
            cell_size: self.settings.cell_size,
            fingerprint: self.bed.surface.fingerprint(),
            ticks: self.ticks,
            stamps: self.stamps,
            volumes: [self.ledger.dug, self.ledger.raised, self.ledger.brushed],
            weather_sums: self.sky.sums,
        });
        out.weather(self.sky.weather);
        let soles = self.atlas.custom_soles();
        out.put(soles.len() as u32);
        soles.iter().for_each(|sole| out.sole(sole));

        let notes = self
            .awake
            .iter()
            .map(|&slot| self.store.notes[slot as usize]);
        let mut awake: Vec<_> = notes
            .map(|note| Awake {
                tile: note.tile,
                ticks_left: (note.sleeps_at - self.ticks) as u32,
            })
            .collect();
        awake.sort_unstable_by_key(|awake| (awake.tile.y, awake.tile.x));
        out.list(&awake);

        let blocks: Vec<_> = self
            .tiles()
            .par_chunks(BLOCK)
            .map(|tiles| self.write_block(tiles))
            .collect::<Result<_, _>>()?;
        out.put(blocks.len() as u32);
        for block in &blocks {
            out.list(&block.tiles);
            block.planes.iter().for_each(|plane| out.list(plane));
        }
        Ok(out.seal())
    }

    fn write_block(&self, tiles: &[IVec2]) -> Result<Block, Error> {
        let (mut kept, mut planes) = (Vec::new(), [const { Vec::new() }; 4]);
        for &tile in tiles {
            let cells = self.store.caught_up(tile, self.sky.weathering())?;
            if cells != BLANK_TILE {
                kept.push(tile);
                planes
                    .iter_mut()
                    .zip(to_planes(&cells))
                    .for_each(|(all, own)| all.extend(own));
            }
        }
        Ok(Block {
            tiles: kept,
            planes: planes.map(|plane| compress_to_vec(&plane, DEFLATE_LEVEL)),
        })
    }

    /// With `is_exact`, refuses tracks that would not go on as they did where they were saved.
    pub fn load(&mut self, bytes: &[u8], is_exact: bool) -> Result<(), Error> {
        let Save {
            header,
            sky,
            atlas,
            mut awake,
            tiles,
        } = Save::read(bytes)?;
        self.check_fit(&header, is_exact)
            .map_err(|why| Error::Mismatch(format!("the tracks were saved {why}")))?;
        self.poll(Freshness::Exact);
        let [dug, raised, brushed] = header.volumes;
        (self.ticks, self.stamps, self.ledger) = (
            header.ticks,
            header.stamps,
            Ledger {
                dug,
                raised,
                brushed,
            },
        );
        (self.sky, self.atlas) = (sky, atlas);
        self.store.clear();
        self.pressed_in = None;
        tiles
            .into_iter()
            .for_each(|(tile, packed)| self.store.cold.insert(tile, packed));
        awake.retain(|awake| awake.ticks_left > 0);
        self.awake = self.store.admit(
            awake.iter().map(|awake| awake.tile),
            &self.bed,
            sky.weathering(),
        );
        for (&slot, awake) in self.awake.iter().zip(awake) {
            self.store.notes[slot as usize].sleeps_at =
                self.ticks + u64::from(awake.ticks_left.min(1 << 16));
        }
        self.changes.record_all();
        self.keep_budget();
        Ok(())
    }

    fn check_fit(&self, header: &Header, is_exact: bool) -> Result<(), String> {
        let FieldSettings {
            cell_size,
            tick_rate,
            ..
        } = self.settings;
        if header.cell_size != cell_size {
            Err(format!(
                "with a cell_size of {}, and this ground has {cell_size}",
                header.cell_size
            ))
        } else if !is_exact {
            Ok(())
        } else if header.tick_rate != tick_rate {
            Err(format!(
                "with a tick_rate of {}, and this ground has {tick_rate}",
                header.tick_rate
            ))
        } else if header.rule != rule::VERSION {
            Err(format!(
                "under version {} of the rule, and this Trodden has {}",
                header.rule,
                rule::VERSION
            ))
        } else if header.fingerprint != self.bed.surface.fingerprint() {
            Err("on other ground: its heights, paint or soils differ".into())
        } else {
            Ok(())
        }
    }
}
