//! The layers' textures, brought to one size and stacked.

use std::sync::LazyLock;

use glam::{UVec2, Vec3, Vec4};
use rayon::prelude::*;
use trodden::{Grid, Material, Textures};

use crate::texels::{Format, Texels, average_bytes, bilinear, halve, tabulate};

/// The largest side of a stacked texture.
const MAX_SIDE: u32 = 4096;
/// The most texels in a stack. With mipmaps, the two stacks then take 1.4 GiB.
const MAX_TEXELS: u32 = 32 * 2048 * 2048;

/// Which textures a stack's slices show.
pub struct Slices {
    pub textures: Vec<Textures>,
    /// In texels.
    pub side: u32,
    /// Each slice's mean linear colour and height.
    means: Vec<Vec4>,
}

impl Slices {
    /// The slice of some of its textures, and their mean.
    pub fn find(&self, textures: &Textures) -> (u32, Vec4) {
        let slice = self
            .textures
            .iter()
            .position(|t| t == textures)
            .unwrap_or(0);
        (slice as u32, self.means[slice])
    }
}

/// The distinct textures of a material.
pub fn textures_of(material: &Material) -> Vec<Textures> {
    let mut distinct = Vec::new();
    for layer in material.all_layers() {
        for look in [&layer.look].into_iter().chain(&layer.trodden) {
            if !distinct.contains(&look.textures) {
                distinct.push(look.textures.clone());
            }
        }
    }
    distinct
}

/// Stacks textures at the size of the largest, as far as memory allows. The first array has sRGB
/// colour and linear height. The second has the normal's x and y, roughness and occlusion.
pub fn stack(textures: &[Textures], most_side: u32) -> (Slices, [Texels; 2]) {
    let sets: Vec<_> = textures.par_iter().map(Textures::set).collect();
    let sides = sets.iter().map(|s| s.color_height().size().max_element());
    let mut side = sides.max().unwrap_or(1).next_power_of_two().min(MAX_SIDE);
    while sets.len() as u32 * side * side > MAX_TEXELS || side > most_side {
        side /= 2;
    }
    let colors = sets.par_iter().map(|set| set.color_height());
    let colors: Vec<_> = colors.map(|map| resize(map, side, average_srgb)).collect();
    let data = sets.par_iter().map(|set| set.normal_roughness_occlusion());
    let data = data.map(|map| resize(map, side, average_bytes)).collect();
    let means = std::iter::zip(&colors, &sets)
        .map(|(texels, set)| mean_color(texels).extend(set.mean_height()))
        .collect();
    let (textures, size) = (textures.to_vec(), UVec2::splat(side));
    let arrays = [
        Texels::mipmapped(Format::Rgba8Srgb, size, colors, average_srgb),
        Texels::mipmapped(Format::Rgba8, size, data, average_bytes),
    ];
    (
        Slices {
            textures,
            side,
            means,
        },
        arrays,
    )
}

/// A repeating map at another size.
fn resize(map: &Grid<[u8; 4]>, side: u32, average: fn([[u8; 4]; 4]) -> [u8; 4]) -> Vec<[u8; 4]> {
    let (mut size, mut texels) = (map.size(), map.samples().to_vec());
    while size.min_element() >= 2 * side {
        (size, texels) = halve(size, &texels, average);
    }
    if size == UVec2::splat(side) {
        return texels;
    }
    let scale = size.as_vec2() / side as f32;
    tabulate(UVec2::splat(side), |at| {
        let source = (at.as_vec2() + 0.5) * scale - 0.5 + size.as_vec2();
        bilinear(source, |at| {
            texels[(at.y % size.y * size.x + at.x % size.x) as usize]
        })
    })
}

/// The linear light of each sRGB level.
static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|level| match level as f32 / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    })
});

/// The nearest sRGB level to each 4095th of linear light.
static ENCODED: LazyLock<[u8; 4096]> = LazyLock::new(|| {
    let borders: Vec<f32> = LINEAR.windows(2).map(|w| (w[0] + w[1]) / 2.0).collect();
    std::array::from_fn(|i| borders.partition_point(|&border| border < i as f32 / 4095.0) as u8)
});

/// Averages colours as light, so that ground does not darken with distance.
fn average_srgb(texels: [[u8; 4]; 4]) -> [u8; 4] {
    let mut average = average_bytes(texels);
    let light = texels.iter().map(linear).sum::<Vec3>() * (4095.0 / 4.0) + 0.5;
    for (channel, light) in average.iter_mut().zip(light.to_array()) {
        *channel = ENCODED[light as usize];
    }
    average
}

fn linear(texel: &[u8; 4]) -> Vec3 {
    Vec3::from_array(std::array::from_fn(|c| LINEAR[usize::from(texel[c])]))
}

fn mean_color(texels: &[[u8; 4]]) -> Vec3 {
    let sum: glam::DVec3 = texels.iter().map(|texel| linear(texel).as_dvec3()).sum();
    (sum / texels.len() as f64).as_vec3()
}

#[cfg(test)]
mod tests {
    use trodden::TextureSet;

    use super::*;

    fn set(width: u32, height: u32, texel: impl Fn(u32) -> [u8; 4]) -> Textures {
        let map = Grid::new(width, height, (0..width * height).map(texel).collect()).unwrap();
        TextureSet::new(map.clone(), map).unwrap().into()
    }

    #[test]
    fn colour_averages_as_light_and_data_as_numbers() {
        let (slices, [colors, data]) = stack(&[set(2, 2, |i| [255 * (i % 2) as u8; 4])], 8);
        // Half of white's light is sRGB level 187.5.
        assert_eq!(colors.bytes[16..], [188, 188, 188, 128]);
        assert_eq!(data.bytes[16..], [128; 4]);
        assert!(slices.means[0].abs_diff_eq(Vec4::splat(0.5), 1e-6));
    }

    #[test]
    fn sets_of_any_size_are_stacked_at_the_largest() {
        let (_, [colors, _]) = stack(
            &[set(6, 3, |_| [10, 20, 30, 40]), set(1, 1, |_| [200; 4])],
            8,
        );
        let texels: &[[u8; 4]] = bytemuck::cast_slice(&colors.bytes);
        let (first, second) = texels.split_at(64 + 16 + 4 + 1);
        assert_eq!(colors.size, UVec2::splat(8));
        assert_eq!(first, [[10, 20, 30, 40]; 85]);
        assert_eq!(second, [[200; 4]; 85]);
    }
}
