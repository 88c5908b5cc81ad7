//! What the brushes do to a terrain.

use trodden::edit::{Brush, History, Stroke, Tool};
use trodden::glam::{DVec2, DVec3, dvec3};
use trodden::{Grid, Ground, Heightfield, Surface, Terrain};

use crate::support::Folder;

fn field(side: f64, samples: u32) -> Ground {
    let (material, count) = (
        Folder::new()
            .scene("layer = [{name='grass'}, {name='dirt'}, {name='rock'}]")
            .material,
        (samples * samples) as usize,
    );
    let terrain = Terrain::new(
        Heightfield::new(
            Grid::new(samples, samples, vec![0.0; count]).unwrap(),
            DVec2::splat(side),
        )
        .unwrap(),
        material,
    );
    let maps = vec![Grid::new(samples, samples, vec![[0, 255, 0, 0]; count]).unwrap()];
    Ground::new(
        terrain.unwrap().with_blend_maps(maps).unwrap(),
        Default::default(),
    )
    .unwrap()
}

fn weights(ground: &Ground) -> &Grid<[u8; 4]> {
    &ground.surface().blend_maps()[0]
}

#[test]
fn erasing_a_layer_that_is_alone_shows_the_first() {
    let mut ground = field(8.0, 9);
    ground
        .fill(&Tool::Erase(1), &Brush::new(1.0).with_strength(1.0))
        .unwrap();
    assert!(
        weights(&ground)
            .samples()
            .iter()
            .all(|&weights| weights == [255, 0, 0, 0])
    );
}

#[test]
fn a_dab_far_out_lands_under_the_cursor_and_costs_its_own_area() {
    let mut ground = field(16_384.0, 4097);
    let mut history = History::new(&mut [&mut ground], (), 1 << 20).unwrap();
    let at = dvec3(-8000.0, 0.0, -7000.0);
    for tool in [Tool::Paint(2), Tool::Raise] {
        Stroke::new(tool, Brush::new(20.0).with_strength(1.0))
            .to(&mut ground, at, 0.25)
            .unwrap();
    }
    assert_eq!(
        [48, 54].map(|column| weights(&ground).get(column, 298)),
        [[0, 0, 255, 0], [0, 255, 0, 0]]
    );
    let height = |x: f64| ground.probe_near(at + DVec3::X * x).unwrap().position.y;
    assert!(height(0.0) > height(8.0) && height(8.0) == height(-8.0) && height(24.0) == 0.0);
    history.commit(&mut [&mut ground], ()).unwrap();
    assert!(history.bytes() < 200_000, "{}", history.bytes());
    for step in 0..40 {
        Stroke::new(Tool::Raise, Brush::new(300.0))
            .to(&mut ground, DVec3::X * 150.0 * f64::from(step), 0.0)
            .unwrap();
        history.commit(&mut [&mut ground], ()).unwrap();
    }
    assert!(history.bytes() <= 1 << 20 && (2..40).contains(&history.undo_steps()));
}

#[test]
fn a_stroke_is_the_same_at_any_frame_rate_and_keeps_weights_summing_to_one() {
    let painted = [1, 7, 240].map(|frames| {
        let mut ground = field(16.0, 129);
        let mut stroke = Stroke::new(Tool::Paint(2), Brush::new(0.5).with_strength(0.3));
        stroke.to(&mut ground, DVec3::X * -6.0, 0.0).unwrap();
        for frame in 1..=frames {
            stroke
                .to(
                    &mut ground,
                    DVec3::X * (12.03 * f64::from(frame) / f64::from(frames) - 6.0),
                    0.2 / frames as f32,
                )
                .unwrap();
        }
        weights(&ground).clone()
    });
    assert!(
        (20..108).all(|column| painted[0].get(column, 64)[2] > 80),
        "it has no gap"
    );
    for other in &painted {
        assert!(
            other
                .samples()
                .iter()
                .all(|weights| weights.map(u32::from).iter().sum::<u32>() == 255)
        );
        assert!(
            other
                .samples()
                .iter()
                .zip(&*painted[0].samples())
                .all(|(a, b)| a[2].abs_diff(b[2]) <= 1)
        );
    }
}

#[test]
fn a_fill_keeps_within_its_limits_of_slope_and_altitude() {
    let mut ground = field(8.0, 9);
    let terrace = Grid::new(9, 1, vec![0.0, 0.0, 0.0, 0.0, 2.0, 4.0, 4.0, 4.0, 4.0]).unwrap();
    let Surface::Terrain(level) = ground.surface().clone() else {
        unreachable!()
    };
    let terrain = Terrain::new(
        Heightfield::new(terrace, DVec2::splat(8.0)).unwrap(),
        level.material().clone(),
    );
    ground.set_surface(
        terrain
            .unwrap()
            .with_blend_maps(level.blend_maps().to_vec())
            .unwrap(),
    );
    let full = Brush::new(1.0).with_strength(1.0);
    ground
        .fill(&Tool::Paint(2), &full.clone().with_slopes(50.0..=90.0))
        .unwrap();
    ground
        .fill(&Tool::Paint(0), &full.with_altitudes(3.0..=9.0))
        .unwrap();
    assert_eq!(
        [1, 4, 7].map(|column| weights(&ground).get(column, 3)),
        [[0, 255, 0, 0], [0, 0, 255, 0], [255, 0, 0, 0]]
    );
}
