//! Heights, slopes and paint as textures.

use bytemuck::Pod;
use glam::{UVec2, UVec3, Vec2};
use half::f16;
use trodden::internal::reader::{differences, masks};
use trodden::{Grid, Surface, Terrain};

use crate::neighbours::Heights;
use crate::texels::{
    Format, Texels, average_bytes, average_halves, bilinear, halve, tabulate, to_halves,
};
use crate::visibility::Visibility;

/// WebGPU's default limit on a texture's side.
const MAX_SIDE: u32 = 8192;
/// The mipmaps that an edit leaves exactly as a fresh upload would.
const EXACT_LEVELS: u32 = 4;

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
    /// index. `sampler` is told between which two samples most will be read.
    ///
    /// Given an `average` there are mipmaps. Those past [`EXACT_LEVELS`] take 4 x 4 samples a texel,
    /// since an exact one would take much of the map.
    fn rewrite<T: Pod + Send + Sync, S: Fn(UVec2) -> T + Sync>(
        self,
        map: u32,
        [first, last]: [UVec2; 2],
        sampler: impl Fn([UVec2; 2]) -> S,
        average: Option<fn([T; 4]) -> T>,
    ) -> Vec<TexelWrite> {
        let (size, mut writes) = (self.tile_size(), Vec::new());
        let block = average.map_or(1, |_| 1 << EXACT_LEVELS);
        for tile in 0..self.tiles.element_product() {
            let origin = UVec2::new(tile % self.tiles.x, tile / self.tiles.x) * (size - 1);
            if first.cmpge(origin + size).any() || last.cmplt(origin).any() {
                continue;
            }
            // Whole blocks, and at least one, so that they halve as the whole tile does.
            let last_block = size.saturating_sub(UVec2::splat(block));
            let low = first.saturating_sub(origin).min(last_block) / block * block;
            let high = ((last - origin) / block * block + block).min(size) - 1;
            let in_map = |at: UVec2| (origin + at).min(self.last);
            let sample = sampler([low, high].map(in_map));
            let sample = |at| sample(in_map(at));
            let mut write = |level, corner: UVec2, size, texels: &[T]| {
                writes.push(TexelWrite {
                    corner: corner.extend(map * self.tiles.element_product() + tile),
                    level,
                    size,
                    bytes: bytemuck::cast_slice(texels).to_vec(),
                });
            };
            let mut part = high - low + 1;
            let mut texels = tabulate(part, |at| sample(low + at));
            write(0, low, part, &texels);
            let Some(average) = average else { continue };
            for level in 1..=size.max_element().ilog2() {
                let end = (size >> level).max(UVec2::ONE) - 1;
                let [low, high] = [low, high].map(|corner| (corner >> level).min(end));
                (part, texels) = if level <= EXACT_LEVELS {
                    halve(part, &texels, average)
                } else {
                    // The middle of each of a texel's 4 x 4 parts.
                    let span = size.map(|side| 1 << level.min(side.ilog2()));
                    let spread = |at: UVec2| sample((8 * low + 2 * at + 1) * span / 8);
                    let fine = 4 * (high - low + 1);
                    let (half, texels) = halve(fine, &tabulate(fine, spread), average);
                    halve(half, &texels, average)
                };
                write(level, low, part, &texels);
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
pub(crate) struct HeightMaps {
    /// One `f32` a sample.
    pub heights: Texels,
    /// Four `f16`: the rise per metre along x and z, the sky's visibility from 0 to 1, and the
    /// curvature from -1 in gullies to 1 on ridges.
    pub slopes: Texels,
}

/// The texels of the slope map, which are quick between two samples.
fn slopes(heights: Heights, samples: [UVec2; 2]) -> impl Fn(UVec2) -> [f16; 4] + Sync {
    let visibility = Visibility::new(heights, samples);
    move |at| {
        let slope = heights
            .gradient(at)
            .clamp(Vec2::splat(-6e4), Vec2::splat(6e4));
        to_halves((slope, visibility.at(at)).into())
    }
}

impl HeightMaps {
    /// The maps of a heightfield.
    pub fn new(around: Heights) -> Self {
        let field = around.field;
        let tiling = Tiling::of(field.heights().size());
        let heights = tiling.cut(|at| field.heights().get(at.x, at.y));
        let slopes = tiling.cut(slopes(around, [UVec2::ZERO, tiling.last]));
        let size = tiling.tile_size();
        Self {
            heights: Texels::plain(Format::R32Float, size, &heights),
            slopes: Texels::mipmapped(Format::Rgba16Float, size, slopes, average_halves),
        }
    }

    /// What brings the heights, and the slopes, up to date after an edit between two samples.
    pub fn rewrite(heights: Heights, [first, last]: [UVec2; 2]) -> [Vec<TexelWrite>; 2] {
        let field = heights.field;
        let tiling = Tiling::of(field.heights().size());
        let height = |at: UVec2| field.heights().get(at.x, at.y);
        let reach = UVec2::splat(Visibility::reach(field));
        let around = [first.saturating_sub(reach), last + reach];
        [
            tiling.rewrite(0, [first, last], |_| height, None),
            tiling.rewrite(
                0,
                around,
                |samples| slopes(heights, samples),
                Some(average_halves),
            ),
        ]
    }
}

/// Blend maps, then one map whose channels are the overlays' masks, the mask of holes, and those of
/// the scatter, four to a map. All are brought to the size of the largest, and a missing mask is full.
pub struct PaintMaps {
    /// Of every map.
    pub tiling: Tiling,
    blend_maps: Vec<Grid<[u8; 4]>>,
    masks: Vec<Option<Grid<u8>>>,
    holes: Option<Grid<u8>>,
    /// Empty if none has one.
    scatter: Vec<Option<Grid<u8>>>,
}

impl PaintMaps {
    /// The paint of a surface.
    pub fn of(surface: &Surface) -> Self {
        let masks = masks(surface).map(Option::<&_>::cloned);
        let holes = surface.as_terrain().and_then(Terrain::holes);
        let scatter = (surface.material().scatter.iter()).map(|scatter| scatter.mask.clone());
        let is_planted = surface.as_terrain().is_some() && scatter.clone().any(|it| it.is_some());
        let scatter = scatter.filter(|_| is_planted).collect();
        Self::new(
            surface.blend_maps(),
            masks.collect(),
            holes.cloned(),
            scatter,
        )
    }

    fn new(
        blend_maps: &[Grid<[u8; 4]>],
        masks: Vec<Option<Grid<u8>>>,
        holes: Option<Grid<u8>>,
        scatter: Vec<Option<Grid<u8>>>,
    ) -> Self {
        let sizes = blend_maps.iter().map(Grid::size).chain(
            masks
                .iter()
                .chain(&scatter)
                .flatten()
                .chain(&holes)
                .map(Grid::size),
        );
        let tiling = Tiling::of(sizes.fold(UVec2::ONE, UVec2::max));
        Self {
            tiling,
            blend_maps: blend_maps.to_vec(),
            masks,
            holes,
            scatter,
        }
    }

    /// The index of the mask of holes.
    pub fn hole_map(&self) -> usize {
        let has_masks = self.blend_maps.is_empty() || self.masks.iter().any(Option::is_some);
        self.blend_maps.len() + usize::from(has_masks)
    }

    /// That of the first map of the scatter's masks. None if there are none.
    pub fn scatter_map(&self) -> Option<usize> {
        (!self.scatter.is_empty()).then(|| self.hole_map() + usize::from(self.holes.is_some()))
    }

    fn sample(&self, map: usize, at: UVec2) -> [u8; 4] {
        let stretch =
            |size: UVec2| (at * (size - 1)).as_vec2() / self.tiling.last.max(UVec2::ONE).as_vec2();
        let level =
            |mask: &Grid<u8>| bilinear(stretch(mask.size()), |at| [mask.get(at.x, at.y); 4])[0];
        let four = |masks: &[Option<Grid<u8>>]| {
            std::array::from_fn(|i| masks.get(i).and_then(Option::as_ref).map_or(255, level))
        };
        match self.blend_maps.get(map) {
            Some(map) if map.size() == self.tiling.last + 1 => map.get(at.x, at.y),
            Some(map) => bilinear(stretch(map.size()), |at| map.get(at.x, at.y)),
            None => match self.scatter_map().and_then(|first| map.checked_sub(first)) {
                Some(index) => four(&self.scatter[4 * index..]),
                None if map == self.hole_map() => [self.holes.as_ref().map_or(0, level); 4],
                None => four(&self.masks),
            },
        }
    }

    /// Four linear bytes a sample. All tiles of a map precede the next map.
    pub fn texels(&self) -> Texels {
        let maps =
            0..self.hole_map() + usize::from(self.holes.is_some()) + self.scatter.len().div_ceil(4);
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
        let masks = (self.masks.iter().zip(&old.masks)).map(|pair| (self.blend_maps.len(), pair));
        let scatter = (self.scatter.iter().zip(&old.scatter).enumerate())
            .map(|(index, pair)| (self.scatter_map().unwrap_or_default() + index / 4, pair));
        for (index, pair) in masks
            .chain([(self.hole_map(), (&self.holes, &old.holes))])
            .chain(scatter)
        {
            match pair {
                (Some(new), Some(old)) => {
                    edits.extend(edited_part(new, old)?.map(|part| (index, new.size(), part)))
                }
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
            let sample = |at| self.sample(map, at);
            (self.tiling).rewrite(map as u32, part, |_| sample, Some(average_bytes))
        };
        let counts = |maps: &Self| (maps.blend_maps.len(), maps.masks.len(), maps.scatter.len());
        let is_alike = counts(self) == counts(old);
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
    use trodden::Heightfield;

    use super::*;

    #[test]
    fn tiles_share_their_borders_and_cover_the_map() {
        let tiling = Tiling::new(UVec2::new(8, 1), 4);
        let expected = [[0, 1, 2, 3], [3, 4, 5, 6], [6, 7, 7, 7]];
        assert_eq!(tiling.cut(|at| at.x), expected);
    }

    /// The texels of each mipmap of the slopes, with its size.
    fn slope_levels(field: &Heightfield) -> Vec<(UVec2, Vec<[f16; 4]>)> {
        let slopes = HeightMaps::new(Heights::new(field, &[])).slopes;
        let mut texels = slopes.bytes.chunks(8).map(bytemuck::pod_read_unaligned);
        let level = |level: u32| {
            let size = (slopes.size >> level).max(UVec2::ONE);
            (
                size,
                texels
                    .by_ref()
                    .take(size.element_product() as usize)
                    .collect(),
            )
        };
        (0..slopes.levels).map(level).collect()
    }

    #[test]
    fn an_edit_rewrites_its_neighbourhood_as_a_fresh_upload_has_it() {
        // A spike shows how far an edit reaches. Without one, 4 x 4 samples are near the mean.
        for (size, edited, spike) in [
            ([257, 200], [127, 64], 30.0),
            ([257, 200], [256, 199], 30.0),
            ([2051, 7], [2002, 0], 30.0),
            ([1500, 130], [700, 129], 30.0),
            ([1500, 7], [700, 3], 0.0),
            ([257, 200], [127, 64], 0.0),
        ] {
            let (size, edited) = (UVec2::from(size), UVec2::from(edited));
            let [before, after] = [0.0, spike].map(|spike| {
                let hills = |at: Vec2| 9.0 * (at.x / 70.0).sin() * (at.y / 90.0).cos();
                let heights = tabulate(size, |at| {
                    hills(at.as_vec2()) + spike * f32::from(at == edited)
                });
                Heightfield::new(Grid::new(size.x, size.y, heights).unwrap(), size.as_dvec2())
                    .unwrap()
            });
            let mut levels = slope_levels(&before);
            let [_, writes] = HeightMaps::rewrite(Heights::new(&after, &[]), [edited; 2]);
            assert!(writes[0].size.max_element() <= 128);
            for write in writes {
                let (size, texels) = &mut levels[write.level as usize];
                assert!((write.corner.truncate() + write.size).cmple(*size).all());
                for (i, texel) in (0..).zip(write.bytes.chunks(8)) {
                    let at =
                        write.corner.truncate() + UVec2::new(i % write.size.x, i / write.size.x);
                    texels[(at.y * size.x + at.x) as usize] = bytemuck::pod_read_unaligned(texel);
                }
            }
            for (level, (found, fresh)) in (0..).zip(levels.iter().zip(slope_levels(&after))) {
                let tolerance = match level {
                    ..=EXACT_LEVELS => 0.0,
                    _ if spike == 0.0 => 0.02,
                    _ => break,
                };
                for (a, b) in found.1.as_flattened().iter().zip(fresh.1.as_flattened()) {
                    assert!(
                        (a.to_f32() - b.to_f32()).abs() <= tolerance,
                        "{size} {level}: {a} {b}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_small_mask_is_stretched_between_its_corners() {
        let weights = Grid::new(3, 1, vec![[1, 2, 3, 4]; 3]).unwrap();
        let mask = Grid::new(2, 1, vec![0, 200]).unwrap();
        let maps = PaintMaps::new(&[weights], vec![None, Some(mask)], None, Vec::new()).texels();
        let texels: &[[u8; 4]] = bytemuck::cast_slice(&maps.bytes);
        assert_eq!(texels[4..7], [0, 100, 200].map(|m| [255, m, 255, 255]));
    }
}
