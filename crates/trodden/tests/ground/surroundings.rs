//! A heightfield that knows how the ground goes on past its borders.

use trodden::glam::{DVec2, DVec3, dvec2};
use trodden::*;

/// Central differences give the slope of a paraboloid exactly.
fn bowl(at: DVec2) -> f32 {
    (at.x * at.x + 0.5 * at.y * at.y + at.x * at.y) as f32
}

/// 5 x 3 samples, 1 m and 2 m apart.
fn chunk() -> Heightfield {
    let height = |i: i32| bowl(dvec2((i % 5 - 2).into(), (2 * (i / 5) - 2).into()));
    let heights = Grid::new(5, 3, (0..15).map(height).collect()).unwrap();
    Heightfield::new(heights, DVec2::splat(4.0)).unwrap()
}

fn terrain(field: Heightfield) -> Terrain {
    Terrain::new(field, Material::new([Builtin::Rock])).unwrap()
}

#[test]
fn slopes_at_the_border_are_those_of_the_whole_landscape_even_after_sculpting() {
    let terrain = terrain(chunk().with_surroundings(bowl).unwrap());
    let mut ground = Ground::new(terrain, FieldSettings::default()).unwrap();
    let mut stroke = edit::Stroke::new(edit::Tool::Raise, edit::Brush::new(0.1));
    stroke.to(&mut ground, DVec3::ZERO, 0.0).unwrap();
    let field = ground.surface().as_terrain().unwrap().heightfield();
    assert!(field.height(DVec2::ZERO) > 0.0);
    for [x, z] in [[-2.0, -2.0], [2.0, -2.0], [-2.0, 2.0], [2.0, 2.0]] {
        let expected = DVec3::new(-(2.0 * x + z), 1.0, -(x + z)).normalize();
        assert!(field.normal(dvec2(x, z)).abs_diff_eq(expected, 1.0e-6));
        assert!(!chunk().normal(dvec2(x, z)).abs_diff_eq(expected, 0.01));
    }
}

#[test]
fn surroundings_are_checked_and_are_part_of_the_fingerprint() {
    let error = chunk().with_surroundings(|_| f32::NAN).unwrap_err();
    assert!(error.to_string().contains("surroundings"), "{error}");
    let [plain, one, other] = [
        Ok(chunk()),
        chunk().with_surroundings(bowl),
        chunk().with_surroundings(|_| 0.0),
    ]
    .map(|field| Surface::from(terrain(field.unwrap())).fingerprint());
    assert!(plain != one && one != other);
}
