//! Heights, slopes and paint as textures.

use glam::{UVec2, Vec2};
use half::f16;
use trodden::{Grid, Heightfield};

use crate::texels::{Texels, average_bytes, bilinear, tabulate};

/// WebGPU's default limit on a texture's side.
const MAX_SIDE: u32 = 8192;

/// How a map is cut into textures. Neighbouring tiles share their border samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tiling {
    /// Columns and rows of the whole map, less one.
    pub last: UVec2,
    /// Tiles along each side.
    pub tiles: UVec2,
}

impl Tiling {
    fn new(size: UVec2, max_side: u32) -> Self {
        let last = size - 1;
        let tiles = last.map(|side| side.div_ceil(max_side - 1).max(1));
        Self { last, tiles }
    }

    fn tile_size(self) -> UVec2 {
        (self.last + self.tiles - 1) / self.tiles + 1
    }

    /// The tiles of a map, row after row.
    fn cut<T: Send>(self, sample: impl Fn(UVec2) -> T + Sync) -> Vec<Vec<T>> {
        let size = self.tile_size();
        let tile = |i| {
            let origin = UVec2::new(i % self.tiles.x, i / self.tiles.x) * (size - 1);
            tabulate(size, |at| sample((origin + at).min(self.last)))
        };
        (0..self.tiles.element_product()).map(tile).collect()
    }
}

/// A heightfield for the shaders.
pub struct HeightMaps {
    /// Of both maps.
    pub tiling: Tiling,
    /// One `f32` a sample.
    pub heights: Texels,
    /// Rise per metre along x and z, as two `f16`.
    pub slopes: Texels,
}

impl HeightMaps {
    /// The maps of a heightfield.
    pub fn new(field: &Heightfield) -> Self {
        let tiling = Tiling::new(field.heights().size(), MAX_SIDE);
        let pack = |slope: Vec2| slope.to_array().map(|s| f16::from_f32(s.clamp(-6e4, 6e4)));
        let unpack = |slope: [f16; 2]| Vec2::from(slope.map(f16::to_f32));
        let heights = tiling.cut(|at| field.heights().get(at.x, at.y));
        let slopes = tiling.cut(|at| pack(field.gradient(at.x, at.y)));
        Self {
            tiling,
            heights: Texels::plain(tiling.tile_size(), &heights),
            slopes: Texels::mipmapped(tiling.tile_size(), slopes, |four| {
                pack(four.map(unpack).iter().sum::<Vec2>() / 4.0)
            }),
        }
    }
}

/// Blend maps, and after them one map whose channels are the overlays' masks.
pub struct PaintMaps {
    /// Of every map.
    pub tiling: Tiling,
    /// Four linear bytes a sample. All tiles of a map precede the next map.
    pub texels: Texels,
}

impl PaintMaps {
    /// Brings the maps to the size of the largest. An overlay without a mask is fully painted.
    pub fn new(blend_maps: &[Grid<[u8; 4]>], masks: &[Option<Grid<u8>>]) -> Self {
        let mask_sizes = masks.iter().flatten().map(Grid::size);
        let sizes = blend_maps.iter().map(Grid::size).chain(mask_sizes);
        let tiling = Tiling::new(sizes.fold(UVec2::ONE, UVec2::max), MAX_SIDE);
        let stretch = |size: UVec2, at: UVec2| {
            (at * (size - 1)).as_vec2() / tiling.last.max(UVec2::ONE).as_vec2()
        };
        let mut slices = Vec::new();
        for map in blend_maps {
            let sample = |at| bilinear(stretch(map.size(), at), |at| map.get(at.x, at.y));
            slices.extend(tiling.cut(sample));
        }
        if slices.is_empty() || masks.iter().any(Option::is_some) {
            let level = |mask: &Grid<u8>, at| {
                bilinear(stretch(mask.size(), at), |at| [mask.get(at.x, at.y); 4])[0]
            };
            slices.extend(tiling.cut(|at| {
                let mask = |i| masks.get(i).and_then(Option::as_ref);
                std::array::from_fn(|i| mask(i).map_or(255, |mask| level(mask, at)))
            }));
        }
        Self {
            tiling,
            texels: Texels::mipmapped(tiling.tile_size(), slices, average_bytes),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_share_their_borders_and_cover_the_map() {
        let tiling = Tiling::new(UVec2::new(8, 1), 4);
        let expected = [[0, 1, 2, 3], [3, 4, 5, 6], [6, 7, 7, 7]];
        assert_eq!(tiling.cut(|at| at.x), expected);
    }

    #[test]
    fn a_small_mask_is_stretched_between_its_corners() {
        let weights = Grid::new(3, 1, vec![[1, 2, 3, 4]; 3]).unwrap();
        let mask = Grid::new(2, 1, vec![0, 200]).unwrap();
        let maps = PaintMaps::new(&[weights], &[None, Some(mask)]);
        let texels: &[[u8; 4]] = bytemuck::cast_slice(&maps.texels.bytes);
        assert_eq!(texels[4..7], [0, 100, 200].map(|m| [255, m, 255, 255]));
    }
}
