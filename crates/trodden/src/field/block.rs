//! The tiles of a save. `docs/formats.md` describes the bytes.

use glam::IVec2;
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;

use super::codec;
use super::compression::{CompressedTile, from_planes};
use super::frozen::FrozenStore;
use crate::bytes::{Reader, Writer};
use crate::cell::{BLANK_TILE, TILE_AREA};
use crate::error::check_range;
use crate::{Error, Exposed, Exposures, TileCells, Weathering};

/// The most tiles in a block.
pub(super) const BLOCK: usize = 256;

/// Tiles that are compressed together.
pub(super) struct Block {
    pub tiles: Vec<IVec2>,
    /// One stream of the codec and a Deflate stream of the exposures, or in version 1 a Deflate stream for each plane.
    streams: Vec<Vec<u8>>,
}

impl Block {
    /// Those of some tiles that are disturbed at the time `now`.
    pub fn new(store: &FrozenStore, tiles: &[IVec2], now: Weathering) -> Result<Self, Error> {
        let (mut kept, mut all_cells, mut exposures) = (Vec::new(), Vec::new(), Vec::new());
        for &tile in tiles {
            let (cells, exposed) = store.caught_up(tile, now)?;
            if cells != BLANK_TILE {
                kept.push(tile);
                all_cells.push(cells);
                exposures.push(exposed.exposures);
            }
        }
        Ok(Self {
            tiles: kept,
            streams: vec![
                codec::encode(&mut all_cells),
                compress_to_vec(bytemuck::cast_slice(&exposures), 6),
            ],
        })
    }

    pub fn write(&self, out: &mut Writer) {
        out.list(&self.tiles);
        self.streams.iter().for_each(|stream| out.list(stream));
    }

    pub fn read(input: &mut Reader, version: u16) -> Result<Self, Error> {
        let tiles: Vec<_> = input.list()?;
        check_range("the number of tiles in a block", tiles.len(), 0..=BLOCK)?;
        let streams = (0..if version == 1 { 4 } else { 2 }).map(|_| input.list());
        let streams = streams.collect::<Result<_, _>>()?;
        Ok(Self { tiles, streams })
    }

    pub fn decompress(&self, now: Weathering) -> Option<Vec<(IVec2, CompressedTile)>> {
        let compress = |((&tile, cells), exposures): ((_, TileCells), _)| {
            Some((
                tile,
                CompressedTile::new(
                    &cells,
                    Exposed {
                        then: now,
                        exposures,
                    },
                )?,
            ))
        };
        if let [cells, exposures] = &self.streams[..] {
            let length = self.tiles.len() * size_of::<Exposures>();
            let exposures =
                decompress_to_vec_with_limit(exposures, BLOCK * size_of::<Exposures>()).ok();
            let exposures = exposures.filter(|bytes| bytes.len() == length)?;
            let exposures = exposures
                .chunks(size_of::<Exposures>())
                .map(bytemuck::pod_read_unaligned);
            let tiles = self.tiles.iter().zip(codec::decode(cells));
            return tiles.zip(exposures).map(compress).collect();
        }
        let inflate = |plane: &Vec<u8>| {
            let plane = decompress_to_vec_with_limit(plane, BLOCK * TILE_AREA).ok()?;
            (plane.len() == self.tiles.len() * TILE_AREA).then_some(plane)
        };
        let planes: Vec<_> = self.streams.iter().map(inflate).collect::<Option<_>>()?;
        let cells = |index: usize| {
            from_planes(&std::array::from_fn(|plane| {
                planes[plane].as_chunks().0[index]
            }))
        };
        self.tiles
            .iter()
            .zip((0..self.tiles.len()).map(cells))
            .zip(std::iter::repeat(Exposures::default()))
            .map(compress)
            .collect()
    }
}
