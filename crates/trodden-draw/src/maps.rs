//! Heights, slopes and paint as textures.

use bytemuck::Pod;
use glam::{UVec2, UVec3, Vec2, Vec2Swizzles, Vec4, Vec4Swizzles};
use half::f16;
use trodden::internal::reader::{differences, gradient};
use trodden::{Grid, Heightfield, Surface};

use crate::texels::{Format, Texels, average_bytes, bilinear, tabulate};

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

    /// That of a map with so many columns and rows.
    pub fn of(size: UVec2) -> Self {
        Self::new(size, MAX_SIDE)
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

    /// New texels for all that depends on the samples from `first` to `last`, in the map of that
    /// index. A texel of a mipmap is the mean of up to 4 x 4 samples.
    fn rewrite<T: Pod + Send>(
        self,
        map: u32,
        [first, last]: [UVec2; 2],
        is_mipmapped: bool,
        sample: impl Fn(UVec2) -> Vec4 + Sync,
        pack: fn(Vec4) -> T,
    ) -> Vec<TexelWrite> {
        let (size, mut writes) = (self.tile_size(), Vec::new());
        let levels = if is_mipmapped {
            size.max_element().ilog2() + 1
        } else {
            1
        };
        for tile in 0..self.tiles.element_product() {
            let origin = UVec2::new(tile % self.tiles.x, tile / self.tiles.x) * (size - 1);
            for level in
                (0..levels).filter(|_| first.cmplt(origin + size).all() && last.cmpge(origin).all())
            {
                let end = (size >> level).max(UVec2::ONE) - 1;
                let [low, high] =
                    [first, last].map(|corner| (corner.saturating_sub(origin) >> level).min(end));
                let across = 1 << level.min(2);
                let texels = tabulate(high - low + 1, |at| {
                    let spread = |i: u32| {
                        ((low + at) << level)
                            + (UVec2::new(i % across, i / across) << level) / across
                    };
                    let sum: Vec4 = (0..across * across)
                        .map(|i| sample((origin + spread(i)).min(self.last)))
                        .sum();
                    pack(sum / (across * across) as f32)
                });
                let corner = low.extend(map * self.tiles.element_product() + tile);
                writes.push(TexelWrite {
                    corner,
                    level,
                    size: high - low + 1,
                    bytes: bytemuck::cast_slice(&texels).to_vec(),
                });
            }
        }
        writes
    }
}

/// New texels for a rectangle of a texture array.
pub struct TexelWrite {
    /// Its first column and row, and its slice.
    pub corner: UVec3,
    /// Its mipmap.
    pub level: u32,
    /// Its columns and rows.
    pub size: UVec2,
    /// Its texels, row after row.
    pub bytes: Vec<u8>,
}

/// A heightfield for the shaders.
pub struct HeightMaps {
    /// One `f32` a sample.
    pub heights: Texels,
    /// Rise per metre along x and z, as two `f16`.
    pub slopes: Texels,
}

fn pack_slope(slope: Vec2) -> [f16; 2] {
    slope.to_array().map(|s| f16::from_f32(s.clamp(-6e4, 6e4)))
}

impl HeightMaps {
    /// The maps of a heightfield.
    pub fn new(field: &Heightfield) -> Self {
        let tiling = Tiling::of(field.heights().size());
        let unpack = |slope: [f16; 2]| Vec2::from(slope.map(f16::to_f32));
        let heights = tiling.cut(|at| field.heights().get(at.x, at.y));
        let slopes = tiling.cut(|at| pack_slope(gradient(field, at)));
        Self {
            heights: Texels::plain(Format::R32Float, tiling.tile_size(), &heights),
            slopes: Texels::mipmapped(Format::Rg16Float, tiling.tile_size(), slopes, |four| {
                pack_slope(four.map(unpack).iter().sum::<Vec2>() / 4.0)
            }),
        }
    }

    /// What brings the heights, and the slopes, up to date after an edit between two samples.
    pub fn rewrite(field: &Heightfield, [first, last]: [UVec2; 2]) -> [Vec<TexelWrite>; 2] {
        let tiling = Tiling::of(field.heights().size());
        let beside = [first.saturating_sub(UVec2::ONE), last + 1];
        [
            tiling.rewrite(
                0,
                [first, last],
                false,
                |at| Vec4::splat(field.heights().get(at.x, at.y)),
                |height| height.x,
            ),
            tiling.rewrite(
                0,
                beside,
                true,
                |at| gradient(field, at).xyxy(),
                |slope| pack_slope(slope.xy()),
            ),
        ]
    }
}

/// Blend maps, and after them one map whose channels are the overlays' masks. All are brought to the
/// size of the largest, and an overlay without a mask is fully painted.
pub struct PaintMaps {
    /// Of every map.
    pub tiling: Tiling,
    blend_maps: Vec<Grid<[u8; 4]>>,
    masks: Vec<Option<Grid<u8>>>,
}

impl PaintMaps {
    /// The paint of a surface.
    pub fn of(surface: &Surface) -> Self {
        let masks = surface
            .material()
            .overlays
            .iter()
            .map(|overlay| overlay.mask.clone());
        Self::new(surface.blend_maps(), masks.collect())
    }

    fn new(blend_maps: &[Grid<[u8; 4]>], masks: Vec<Option<Grid<u8>>>) -> Self {
        let sizes = blend_maps
            .iter()
            .map(Grid::size)
            .chain(masks.iter().flatten().map(Grid::size));
        let tiling = Tiling::of(sizes.fold(UVec2::ONE, UVec2::max));
        Self {
            tiling,
            blend_maps: blend_maps.to_vec(),
            masks,
        }
    }

    fn sample(&self, map: usize, at: UVec2) -> [u8; 4] {
        let stretch =
            |size: UVec2| (at * (size - 1)).as_vec2() / self.tiling.last.max(UVec2::ONE).as_vec2();
        let level =
            |mask: &Grid<u8>| bilinear(stretch(mask.size()), |at| [mask.get(at.x, at.y); 4])[0];
        match self.blend_maps.get(map) {
            Some(map) if map.size() == self.tiling.last + 1 => map.get(at.x, at.y),
            Some(map) => bilinear(stretch(map.size()), |at| map.get(at.x, at.y)),
            None => std::array::from_fn(|i| {
                self.masks
                    .get(i)
                    .and_then(Option::as_ref)
                    .map_or(255, level)
            }),
        }
    }

    /// Four linear bytes a sample. All tiles of a map precede the next map.
    pub fn texels(&self) -> Texels {
        let has_masks = self.blend_maps.is_empty() || self.masks.iter().any(Option::is_some);
        let maps = 0..self.blend_maps.len() + usize::from(has_masks);
        let slices = maps
            .flat_map(|map| self.tiling.cut(|at| self.sample(map, at)))
            .collect();
        Texels::mipmapped(
            Format::Rgba8,
            self.tiling.tile_size(),
            slices,
            average_bytes,
        )
    }

    /// What turns the texels of `old` into these. None unless these are edits of its maps.
    pub fn rewrite(&self, old: &Self) -> Option<Vec<TexelWrite>> {
        let mut edits = Vec::new();
        for (index, (new, old)) in self.blend_maps.iter().zip(&old.blend_maps).enumerate() {
            edits.extend(edited_part(new, old)?.map(|part| (index, new.size(), part)));
        }
        for pair in self.masks.iter().zip(&old.masks) {
            match pair {
                (Some(new), Some(old)) => edits.extend(
                    edited_part(new, old)?.map(|part| (self.blend_maps.len(), new.size(), part)),
                ),
                (None, None) => {}
                _ => return None,
            }
        }
        let rewrite = |(map, size, [first, last]): (usize, UVec2, [UVec2; 2])| {
            let stretched = |at: UVec2| at * self.tiling.last / (size - 1).max(UVec2::ONE);
            let part = [
                stretched(first.saturating_sub(UVec2::ONE)),
                stretched(last + 1) + 1,
            ];
            let sample = |at| Vec4::from(self.sample(map, at).map(f32::from));
            self.tiling
                .rewrite(map as u32, part, true, sample, |levels| {
                    (levels + 0.5).as_u8vec4().to_array()
                })
        };
        let is_alike =
            (self.blend_maps.len(), self.masks.len()) == (old.blend_maps.len(), old.masks.len());
        is_alike.then(|| edits.into_iter().flat_map(rewrite).collect())
    }
}

/// The first and last sample of all that differs between two edits of one map, if anything does. None
/// for maps that are not that.
pub fn edited_part<T: Copy>(new: &Grid<T>, old: &Grid<T>) -> Option<Option<[UVec2; 2]>> {
    Some(
        differences(new, old)?
            .into_iter()
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]),
    )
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
        let maps = PaintMaps::new(&[weights], vec![None, Some(mask)]).texels();
        let texels: &[[u8; 4]] = bytemuck::cast_slice(&maps.bytes);
        assert_eq!(texels[4..7], [0, 100, 200].map(|m| [255, m, 255, 255]));
    }
}
