//! What Godot's Terrain3D asks for: square cells, and a control map of two textures a vertex.
//!
//! The facts are from its `controlmap_format.md`, `Terrain3DData::import_images` and `main.glsl`.

use glam::DVec2;
use image::ExtendedColorType::Rgba8;
use rayon::prelude::*;

use super::appearance::Appearance;
use super::lattice::SampleGrid;
use super::{Exporter, Product};
use crate::Error;
use crate::output::encode_exr;
use crate::raster::level;

/// The range of its `vertex_spacing`, in metres.
const MIN_SPACING: f64 = 0.25;
const MAX_SPACING: f64 = 100.0;
/// Godot's images have at most 16,384 x 16,384 pixels.
const MAX_CELLS: f64 = 16_383.0;
const MAX_TEXTURES: usize = 32;
/// The bit of a control value that says that there is no ground.
const HOLE: u32 = 1 << 2;

/// The vertices that it can lay over a `region`, `wanted` metres apart if that is allowed. A side
/// that is no multiple of the spacing ends at the nearest one.
pub(super) fn vertices(region: SampleGrid, wanted: f64) -> Result<SampleGrid, String> {
    let side = region.size.max_element();
    let fewest = (side / MAX_SPACING).ceil();
    if fewest > MAX_CELLS {
        let most = MAX_CELLS * MAX_SPACING;
        return Err(format!(
            "the terrain is {side} m long, and Terrain3D takes at most {most} m: export a region"
        ));
    }
    let most = (side / MIN_SPACING).floor().clamp(1.0, MAX_CELLS);
    let finest = (side / most).max(MIN_SPACING);
    let spacing = wanted.min(side / fewest).max(finest);
    let cells = (region.size / spacing).round().max(DVec2::ONE);
    Ok(SampleGrid {
        min: region.min,
        size: cells * spacing,
        samples: cells.as_uvec2() + 1,
    })
}

/// Warnings of how the `vertices` fall short of the `region` and the spacing that were `wanted`.
pub(super) fn compromises(region: SampleGrid, wanted: f64, vertices: SampleGrid) -> Vec<String> {
    let mut warnings = Vec::new();
    let spacing = vertices.spacing().x;
    if spacing > 1.01 * wanted {
        warnings.push(format!(
            "the heights are {spacing:.3} m apart in place of {wanted:.3} m: Terrain3D has at most \
             {MAX_CELLS} cells a side, of at least {MIN_SPACING} m"
        ));
    }
    if (vertices.size / region.size - 1.0).abs().max_element() > 0.001 {
        let ([x, z], [wanted_x, wanted_z]) = (vertices.size.to_array(), region.size.to_array());
        warnings.push(format!(
            "the heights cover {x:.3} x {z:.3} m in place of {wanted_x} x {wanted_z} m: Terrain3D's \
             cells are square"
        ));
    }
    warnings
}

/// The least `region_size` from its default on whose 16 regions from the origin hold the vertices.
pub(super) fn region_size(vertices: SampleGrid) -> u32 {
    let size = vertices.samples.max_element().div_ceil(16);
    size.next_power_of_two().max(256)
}

impl Exporter<'_> {
    /// The control map and the colour map, in one pass since the shares are most of their cost.
    pub(super) fn write_vertex_maps(&mut self, vertices: SampleGrid) -> Result<(), Error> {
        let (terrain, texels) = (self.surface.terrain, vertices.texels_around());
        let appearance = Appearance::new(self.surface, texels.size.max_element())?;
        let wants_control = self.options.wants(Product::Control);
        let textures = match wants_control {
            true => self.choose_textures(vertices, &appearance),
            false => Vec::new(),
        };
        let marks = self.options.wants_color_map().then(|| self.marks(texels));
        let maps = vertices.sample(1, self.reading.progress, &|at,
                                                               maps: &mut [(
            f32,
            [u8; 4],
        )]| {
            let shares = appearance.shares(at);
            let control = encode(textures.iter().map(|&layer| shares.all()[layer]));
            maps[0].0 = f32::from_bits(control.to_bits() | (HOLE * u32::from(terrain.is_hole(at))));
            if let Some(marks) = &marks {
                let ([r, g, b], _) = appearance.shade(at, &shares, marks[texels.index(at)]);
                // Alpha is added to the roughness, less a half.
                maps[0].1 = [r, g, b, 128];
            }
        });
        let (control, color): (Vec<_>, Vec<_>) = maps.into_iter().unzip();
        if marks.is_some() {
            self.write_png("color.png", vertices, Rgba8, color.as_flattened())?;
            self.reading.note(
                &self.folder.join("color.png"),
                "Terrain3D multiplies its textures by this: import it only in place of them",
            );
        }
        if !wants_control {
            return Ok(());
        }
        for (id, &layer) in textures.iter().enumerate() {
            let layer = &mut self.settings.layers[layer];
            (layer.texture_id, layer.uv_scale) = (Some(id), Some(layer.tile_size.recip()));
        }
        // Godot reads a lone red channel as the format of the control map, with no conversion.
        self.write("control.exr", |sink| {
            encode_exr(sink, vertices.samples, "R", control)
        })
    }

    /// The layer of each texture id. Those past the last id take the places of those that show least.
    fn choose_textures(&mut self, vertices: SampleGrid, appearance: &Appearance) -> Vec<usize> {
        let count = self.settings.layers.len();
        if count <= MAX_TEXTURES {
            return (0..count).collect();
        }
        let row_areas = |row| {
            let mut areas = vec![0u64; count];
            for column in 0..vertices.samples.x {
                let shares = appearance.shares(vertices.point(column, row));
                for (area, &share) in areas.iter_mut().zip(shares.all()) {
                    *area += u64::from(level(share));
                }
            }
            areas
        };
        let add = |a: Vec<u64>, b: Vec<u64>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        let rows = (0..vertices.samples.y).into_par_iter();
        let areas = rows.map(row_areas).reduce(|| vec![0; count], add);

        let mut left_out: Vec<usize> = (0..count).rev().collect();
        left_out.sort_by_key(|&layer| areas[layer]);
        left_out.truncate(count - MAX_TEXTURES);
        for &layer in &left_out {
            let percent = areas[layer] as f64 / (2.55 * vertices.len() as f64);
            let message = format!(
                "Terrain3D takes {MAX_TEXTURES} textures, so {} is left out, which covers {percent:.2}%",
                self.settings.layers[layer].name
            );
            match areas[layer] {
                0 => self.reading.note(self.folder, message),
                _ => self.reading.warn(self.folder, message),
            }
        }
        let is_kept = |layer: &usize| !left_out.contains(layer);
        let mut spare = (MAX_TEXTURES..count).filter(is_kept);
        let layer_of = |id| Some(id).filter(is_kept).or_else(|| spare.next());
        (0..MAX_TEXTURES).filter_map(layer_of).collect()
    }
}

/// The two largest of the textures' `shares`, as the float that has the bits of a control value.
fn encode(shares: impl Iterator<Item = f32>) -> f32 {
    let [mut first, mut second] = [(0, 0.0); 2];
    for (id, share) in (0..).zip(shares) {
        if share > first.1 {
            (first, second) = ((id, share), first);
        } else if share > second.1 {
            second = (id, share);
        }
    }
    let pack = |base: u32, overlay: u32, blend: u8| {
        f32::from_bits(base << 27 | overlay << 22 | u32::from(blend) << 14)
    };
    let blend = level(second.1 / (first.1 + second.1));
    let control = pack(first.0, if blend > 0 { second.0 } else { 0 }, blend);
    // Texture 30 or 31 over 15 or 31 makes a NaN, which Terrain3D takes for no ground. The same
    // blend the other way round never does.
    match control.is_finite() {
        true => control,
        false => pack(second.0, first.0, u8::MAX - blend),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_of_textures_is_a_finite_float_that_decodes_to_its_shares() {
        for (a, b) in (0..32 * 32).map(|pair| (pair / 32, pair % 32)) {
            for level in [0, 1, 100, 128, 255] {
                let mut levels = [0; 32];
                levels[a] += 255 - level;
                levels[b] += level;
                let control = encode(levels.into_iter().map(|level| level as f32 / 255.0));
                let bits = control.to_bits() as usize;
                let mut decoded = [0; 32];
                decoded[bits >> 27] += 255 - (bits >> 14 & 255);
                decoded[bits >> 22 & 31] += bits >> 14 & 255;
                assert_eq!((decoded, bits & 0x3fff), (levels, 0));
                assert!(control.is_finite(), "{a} and {b}");
            }
        }
    }
}
