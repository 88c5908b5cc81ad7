//! Where each exported map is sampled.

use std::ops::RangeInclusive;

use glam::{DVec2, UVec2};
use trodden::{Grid, Terrain};

use super::lattice::{SampleGrid, Texels};
use super::{ExportOptions, Preset, Product, terrain3d};

const MAX_RESOLUTION: u32 = 20_000;
/// The most samples along a side that are spent unasked on showing tracks.
const TRACK_RESOLUTION: u32 = 2049;

/// The points of each map that is wanted.
pub(super) struct Layout {
    pub heights: Option<SampleGrid>,
    pub weights: Option<SampleGrid>,
    pub shares: Option<SampleGrid>,
    pub holes: Option<SampleGrid>,
    pub texels: Option<Texels>,
    pub mesh: Option<SampleGrid>,
    /// Of Terrain3D's control map and colour map.
    pub vertices: Option<SampleGrid>,
    /// What an engine's limits have cost.
    pub warnings: Vec<String>,
}

impl Layout {
    pub fn new(terrain: &Terrain, cell_size: f64, options: &ExportOptions) -> Result<Self, String> {
        let resolution = check("the resolution", options.resolution, 2..=MAX_RESOLUTION)?;
        let texture_size =
            check("the texture size", options.texture_size, 1..=8192)?.unwrap_or(2048);
        let mesh_resolution = check("the mesh's resolution", options.mesh_resolution, 2..=3000)?;
        let whole = terrain.heightfield().size();
        let region = region(whole, options.region)?;
        let as_fine_as = |map: UVec2| {
            region
                .with_spacing(whole / (map - 1).max(UVec2::ONE).as_dvec2())
                .samples
        };

        let source = terrain.heightfield().heights().size();
        let mut samples = as_fine_as(source);
        if let Some(resolution) = resolution {
            samples = region.with_longer_side(resolution).samples;
        } else if options.region.is_some() || source == UVec2::ONE {
            let cells = region
                .with_spacing(DVec2::splat(cell_size))
                .samples
                .max_element();
            samples = samples.max(region.with_longer_side(cells.min(TRACK_RESOLUTION)).samples);
        }
        let wanted = region.with_samples(samples);
        let mut warnings = Vec::new();
        let heights = match options.preset {
            Preset::Generic => wanted,
            Preset::Unity => region.with_samples(unity_size(samples)),
            Preset::Unreal => region.with_samples(unreal_size(samples)),
            Preset::Godot => {
                let spacing = match resolution {
                    Some(samples) => region.size.max_element() / f64::from(samples - 1),
                    None => wanted.spacing().min_element(),
                };
                let vertices = terrain3d::vertices(region, spacing)?;
                warnings = terrain3d::compromises(region, spacing, vertices);
                vertices
            }
        };
        let painted = terrain
            .blend_maps()
            .iter()
            .map(Grid::size)
            .reduce(UVec2::max);
        let painted = painted
            .filter(|_| resolution.is_none())
            .map_or(samples, as_fine_as);
        let (weights, shares) = match options.preset {
            Preset::Unity => (heights.samples - 1, heights.samples - 1),
            Preset::Unreal => (heights.samples, heights.samples),
            Preset::Generic | Preset::Godot => (painted, painted.max(samples)),
        };
        let holes = match (options.preset, terrain.holes(), resolution) {
            (Preset::Generic, Some(mask), None) => as_fine_as(mask.size()),
            (Preset::Unity, ..) => shares,
            _ => heights.samples,
        };
        let has_holes = terrain.holes().is_some() || !options.products.is_empty();
        let mesh = match mesh_resolution {
            None if samples.max_element() <= 513 => region.with_samples(samples),
            side => region.with_longer_side(side.unwrap_or(513)),
        };

        use Product::{Control, Exr, Holes, Mesh, Normal, Png, R16, Shares, Tracks, Weights};
        let wants = |products: &[Product]| products.iter().any(|&product| options.wants(product));
        Ok(Self {
            heights: wants(&[Png, R16, Exr]).then_some(heights),
            weights: wants(&[Weights]).then_some(region.with_samples(weights)),
            shares: wants(&[Shares]).then_some(region.with_samples(shares)),
            holes: (wants(&[Holes]) && has_holes).then_some(heights.with_samples(holes)),
            texels: (wants(&[Tracks, Normal, Mesh]) || options.wants_color_texture())
                .then_some(region.texels(texture_size)),
            mesh: wants(&[Mesh]).then_some(mesh),
            vertices: (wants(&[Control]) || options.wants_color_map()).then_some(heights),
            warnings,
        })
    }

    /// The number of points in all maps.
    pub fn samples(&self) -> u64 {
        let all = [
            self.heights,
            self.weights,
            self.shares,
            self.holes,
            self.texels.map(Texels::centers),
            self.mesh,
            self.vertices,
        ];
        all.into_iter()
            .flatten()
            .map(|lattice| lattice.len() as u64)
            .sum()
    }
}

/// The least size that Unity takes and that has as many `samples`, or else its largest.
fn unity_size(samples: UVec2) -> UVec2 {
    let cells = (samples.max_element() - 1).next_power_of_two();
    UVec2::splat(cells.clamp(32, 4096) + 1)
}

/// The same for Unreal. Both sides are made of the same components: 2 x 2 sections of 63 quads or,
/// in the largest landscapes, of 127.
fn unreal_size(samples: UVec2) -> UVec2 {
    let quads = if samples.max_element() <= 4033 {
        126
    } else {
        254
    };
    samples.map(|side| (side - 1).div_ceil(quads).next_power_of_two().min(32) * quads + 1)
}

fn check(
    name: &str,
    value: Option<u32>,
    range: RangeInclusive<u32>,
) -> Result<Option<u32>, String> {
    match value.filter(|value| !range.contains(value)) {
        Some(value) => Err(format!(
            "{name} is {value}, expected {} to {}",
            range.start(),
            range.end()
        )),
        None => Ok(value),
    }
}

/// The corners of what is exported from a terrain of that `size`.
fn region(size: DVec2, corners: Option<[DVec2; 2]>) -> Result<SampleGrid, String> {
    let half = size / 2.0;
    let [a, b] = corners.unwrap_or([-half, half]);
    let is_on_terrain = |corner: DVec2| corner.abs().cmple(half).all();
    if !(is_on_terrain(a) && is_on_terrain(b) && (a - b).abs().min_element() >= 0.01) {
        return Err(format!(
            "the region is {a} to {b}, expected at least 0.01 m each way within {} to {half}",
            -half
        ));
    }
    Ok(SampleGrid {
        min: a.min(b),
        size: (a - b).abs(),
        samples: UVec2::splat(2),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_of_a_landscape_are_made_of_one_size_of_component() {
        for (wanted, size) in [
            ([2, 128], [127, 253]),
            ([4033, 1000], [4033, 1009]),
            ([4097, 1000], [8129, 1017]),
            ([4033, 20_000], [4065, 8129]),
        ] {
            assert_eq!(unreal_size(wanted.into()), size.into());
        }
    }
}
