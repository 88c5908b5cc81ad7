//! Proves that the bed is the same all over a tile, as it is on most, which saves 80 of 81 nodes.

use glam::{DVec2, Vec3};

use crate::cover::THIN_COVER;
use crate::{Grid, Overlay, Season, Terrain};

/// More samples than this under a tile take longer to check than they save.
const MOST_SAMPLES: u32 = 121;

/// Whether every point between two corners has the same soil at the same depth. False if in doubt.
pub(super) fn is_even(terrain: &Terrain, season: &Season, corners: [DVec2; 2]) -> bool {
    let (material, heightfield) = (terrain.material(), terrain.heightfield());
    let radius = corners[0].distance(corners[1]);
    if !corners.iter().all(|&corner| heightfield.contains(corner))
        || terrain
            .shelters()
            .iter()
            .any(|shelter| shelter.is_near(corners[0], radius))
        || season.is_sunny()
        || terrain.may_have_holes(corners)
    {
        return false;
    }
    let uvs = corners.map(|corner| heightfield.uv(corner));
    for (index, overlay) in material.overlays.iter().enumerate().rev() {
        let mask = terrain.baked_masks().get(index).unwrap_or(&overlay.mask);
        let Some(reach) = even_reach(terrain, overlay, mask.as_ref(), uvs) else {
            return false;
        };
        let mut depth = overlay.layer.soft_depth() * overlay.coverage * reach;
        if overlay.layer.melts() {
            depth = season.snow(depth, reach, Vec3::Y).depth;
        }
        if depth > 2.0 * THIN_COVER {
            return true;
        }
    }
    material.layers.iter().all(|layer| layer.soil.is_none())
        || (terrain.blend_maps().is_empty() && material.cliff.is_none())
}

/// An overlay's mask, if that is uniform and its other rules take nothing from it.
fn even_reach(
    terrain: &Terrain,
    overlay: &Overlay,
    mask: Option<&Grid<u8>>,
    uvs: [DVec2; 2],
) -> Option<f32> {
    let mut level = 255;
    if let Some(mask) = mask {
        let mut levels = samples(mask, uvs)?.map(|(column, row)| mask.get(column, row));
        level = levels.next()?;
        levels.all(|other| other == level).then_some(())?;
    }
    if level > 0 && (overlay.max_slope.is_some() || overlay.min_altitude.is_some()) {
        // Slopes and heights between samples are means of theirs. The margins cover rounding.
        let (heightfield, [_, gentle], [_, high]) = (
            terrain.heightfield(),
            overlay.slope_fade(),
            overlay.altitude_fade(),
        );
        let is_covered = |(column, row)| {
            let normal_y = (1.0 + heightfield.gradient(column, row).length_squared())
                .sqrt()
                .recip();
            normal_y > gentle + 1.0e-4 && heightfield.heights().get(column, row) > high + 0.25
        };
        samples(heightfield.heights(), uvs)?
            .all(is_covered)
            .then_some(())?;
    }
    Some(f32::from(level) / 255.0)
}

/// The column and row of each sample that counts between two places. None if there are too many.
fn samples<T: Copy>(grid: &Grid<T>, uvs: [DVec2; 2]) -> Option<impl Iterator<Item = (u32, u32)>> {
    let ((left, top, _), (right, bottom, _)) = (grid.around(uvs[0])[0], grid.around(uvs[1])[3]);
    ((right - left + 1) * (bottom - top + 1) <= MOST_SAMPLES).then(|| {
        (top..=bottom).flat_map(move |row| (left..=right).map(move |column| (column, row)))
    })
}

#[cfg(test)]
mod tests {
    use glam::IVec2;

    use super::*;
    use crate::cell::points_between;
    use crate::{Builtin, Heightfield, Layer, Material, Soil};

    #[test]
    fn an_even_square_has_one_cover_all_over() {
        let height = |i: u32| (i % 33) as f32 * (i % 33) as f32 / 40.0 + (i / 33) as f32 / 4.0;
        let heights = Grid::new(33, 33, (0..33 * 33).map(height).collect()).unwrap();
        let mask = Grid::new(9, 9, (0..81).map(|i| [0, 90, 255][i / 27]).collect()).unwrap();
        let snow = Overlay::new(Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.3));
        let material = Material::new([Layer::from(Builtin::Sand).with_soil(Soil::sand(), 0.2)])
            .with_overlay(
                snow.with_mask(mask)
                    .with_max_slope(45.0)
                    .with_min_altitude(5.0),
            );
        let heightfield = Heightfield::new(heights, DVec2::splat(32.0)).unwrap();
        let terrain = Terrain::new(heightfield, material).unwrap();
        let corners =
            points_between(IVec2::splat(-25), IVec2::splat(24)).map(|tile| tile.as_dvec2() * 0.64);
        let even: Vec<_> = corners
            .filter(|&at| is_even(&terrain, &Season::NONE, [at, at + 0.64]))
            .collect();
        assert!((700..2000).contains(&even.len()), "{}", even.len());
        for corner in even {
            for cell in points_between(IVec2::ZERO, IVec2::splat(32)) {
                assert_eq!(
                    terrain.cover(corner + cell.as_dvec2() * 0.02),
                    terrain.cover(corner)
                );
            }
        }
    }
}
