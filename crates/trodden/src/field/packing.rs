//! Turns cells into bytes that compress well, and back.

use std::sync::Arc;

use crate::cell::{BLANK_TILE, TILE_AREA, weather_all};
use crate::{Cell, Error, TILE_SIDE, TileCells, Weathering};

/// Four planes of bytes: the low and the high half of how far each offset is from its prediction,
/// then packing, then how each trail mark differs from its prediction.
pub(super) type Planes = [[u8; TILE_AREA]; 4];

/// Offsets with a row above and a column to the left that are 0.
type Padded = [[i16; TILE_SIDE + 1]; TILE_SIDE + 1];

/// The median predictor of LOCO-I (Weinberger, Seroussi and Sapiro, 2000): slopes go on, and so do edges.
#[inline(always)]
fn predicted_offset(offsets: &Padded, row: usize, column: usize) -> i16 {
    let (left, above) = (offsets[row + 1][column], offsets[row][column + 1]);
    let slope = left.wrapping_add(above).wrapping_sub(offsets[row][column]);
    slope.max(left.min(above)).min(left.max(above))
}

/// What a rim or a deep print of that offset mostly has.
#[inline(always)]
fn predicted_trail(offset: i16) -> u8 {
    if offset < 0 {
        255
    } else {
        (offset >> 5 << 3).min(64) as u8
    }
}

pub(super) fn to_planes(cells: &[Cell]) -> Planes {
    let (mut planes, mut offsets): (Planes, Padded) = ([[0; _]; _], [[0; _]; _]);
    for (row, cells) in cells
        .as_chunks::<TILE_SIDE>()
        .0
        .iter()
        .enumerate()
        .take(TILE_SIDE)
    {
        offsets[row + 1][1..].copy_from_slice(&cells.map(Cell::offset));
        for (column, cell) in cells.iter().enumerate() {
            let (i, miss) = (
                row * TILE_SIDE + column,
                cell.offset()
                    .wrapping_sub(predicted_offset(&offsets, row, column)),
            );
            // Zigzag coding keeps the high half 0 for a small miss of either sign.
            [planes[0][i], planes[1][i]] = (miss << 1 ^ miss >> 15).to_le_bytes();
            [planes[2][i], planes[3][i]] = [
                cell.packing(),
                cell.trail() ^ predicted_trail(cell.offset()),
            ];
        }
    }
    planes
}

pub(super) fn from_planes(planes: &Planes) -> TileCells {
    let mut offsets: Padded = [[0; _]; _];
    std::array::from_fn(|i| {
        let (row, column) = (i / TILE_SIDE, i % TILE_SIDE);
        let coded = u16::from_le_bytes([planes[0][i], planes[1][i]]);
        let miss = (coded >> 1) as i16 ^ -((coded & 1) as i16);
        let offset = predicted_offset(&offsets, row, column).wrapping_add(miss);
        offsets[row + 1][column + 1] = offset;
        Cell::new(offset, planes[2][i], planes[3][i] ^ predicted_trail(offset))
    })
}

/// A compressed tile: the weather that it has had, its planes in LZ4, and a checksum.
#[derive(Clone)]
pub(crate) struct Packed(Arc<[u8]>);

impl Packed {
    /// None for undisturbed ground.
    pub fn new(cells: &[Cell], weathering: Weathering) -> Option<Self> {
        (cells != BLANK_TILE).then(|| {
            let planes = lz4_flex::block::compress(to_planes(cells).as_flattened());
            let mut bytes = [bytemuck::bytes_of(&weathering), &planes].concat();
            bytes.extend(checksum(&bytes));
            Self(bytes.into())
        })
    }

    /// Takes back [`bytes`](Self::bytes) that were stored.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Error> {
        match bytes.split_last_chunk() {
            Some((body, sum)) if checksum(body) == *sum => Ok(Self(bytes.into())),
            _ => Err(Error::Paging("a tile came back changed".into())),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The cells, caught up with the weather.
    pub fn unpack(&self, now: Weathering) -> TileCells {
        let (then, compressed) = self.0[..self.0.len() - 4].split_at(size_of::<Weathering>());
        let mut planes = [[0; TILE_AREA]; 4];
        lz4_flex::block::decompress_into(compressed, planes.as_flattened_mut())
            .expect("it is what was compressed");
        let mut cells = from_planes(&planes);
        weather_all(&mut cells, bytemuck::pod_read_unaligned(then), now);
        cells
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (twox_hash::XxHash3_64::oneshot(bytes) as u32).to_le_bytes()
}
