//! Where a terrain has no ground.

use trodden::edit::{Brush, History, Stroke, Tool};
use trodden::glam::{DVec2, DVec3, UVec2, Vec3, dvec2, dvec3};
use trodden::*;

use crate::scenarios::*;

fn snow() -> Terrain {
    level(smooth(Soil::snow()), 0.3, 16.0)
}

fn ground(terrain: Terrain) -> Ground {
    Ground::new(terrain, FieldSettings::default()).unwrap()
}

/// The mask is at half where x is -2 and 2.
fn chasm() -> Ground {
    ground(snow().with_holes(Grid::new(5, 1, vec![0, 0, 255, 0, 0]).unwrap()))
}

#[test]
fn queries_find_ground_up_to_the_edge_and_none_past_it() {
    let ground = chasm();
    for (x, is_ground) in [(-2.01, true), (-1.99, false), (1.99, false), (2.01, true)] {
        let (at, point) = (dvec2(x, 1.0), dvec3(x, 0.3, 1.0));
        let boot = Contact::new(Shape::LeftBoot, DVec2::ZERO);
        let found = [
            !ground.surface().as_terrain().unwrap().is_hole(at),
            ground.probe(at).is_some(),
            ground.probe_near(point).is_some(),
            ground.shares_near(point).is_some(),
            ground.raycast(point + DVec3::Y, -DVec3::Y, 9.0).is_some(),
            ground.place(&boot, point, Vec3::X, Vec3::ZERO).is_some(),
            ground.foothold(point, Vec3::X, 80.0).unwrap().is_some(),
        ];
        assert_eq!(found, [is_ground; 7], "at {x}");
    }
    let patch = ground.height_patch(-DVec2::ONE, DVec2::ONE, UVec2::splat(2));
    assert_eq!(*patch.unwrap().samples(), [0.3; 4]);
}

#[test]
fn a_ray_that_enters_a_hole_goes_on_under_its_edge() {
    let ground = chasm();
    // It falls by 1 in 10, and crosses the surface at x.
    let ray = |x: f64| (dvec3(x - 3.0, 0.6, 0.0), dvec3(10.0, -1.0, 0.0));
    let hit = |(origin, way)| Some(ground.raycast(origin, way, 99.0)?.at.x);
    assert_eq!(hit(ray(1.99)), None);
    assert!((hit(ray(2.002)).unwrap() - 2.002).abs() < 1.0e-4);
    let (origin, way) = ray(0.5);
    let aimed = ground.raycast_ignoring_holes(origin, way, 99.0).unwrap();
    assert!((aimed.at.x - 0.5).abs() < 1.0e-4);
}

#[test]
fn a_hole_takes_no_tracks_and_a_print_keeps_its_depth_up_to_it() {
    let mut ground = chasm();
    let plate = |x: f64| {
        Contact::new(Shape::Box, dvec2(x, 0.0))
            .with_size(1.0, 1.0)
            .with_depth(0.1)
    };
    press(&mut ground, plate(0.0));
    assert_eq!(ground.summary().unwrap().dug, 0.0);
    press(&mut ground, plate(2.0));
    assert_within(offset(&ground, 2.001, 0.0), -0.1, 0.01);
    // Half of the plate, and a strip of at most two nodes of 8 cm.
    let dug = ground.summary().unwrap().dug;
    assert!((0.05..0.067).contains(&dug), "{dug}");
}

#[test]
fn tracks_of_a_terrain_with_other_holes_are_refused() {
    let save = chasm().save().unwrap();
    assert!(chasm().load(&save).is_ok());
    assert!(ground(snow()).load(&save).is_err());
    let wider = Grid::new(5, 1, vec![0, 255, 255, 0, 0]).unwrap();
    assert!(ground(snow().with_holes(wider)).load(&save).is_err());
}

#[test]
fn a_click_cuts_a_round_hole_that_can_be_mended_and_undone() {
    let mut ground = ground(snow());
    let mut history = History::new(&mut [&mut ground], (), usize::MAX).unwrap();
    let mut click = |ground: &mut Ground, tool, radius| {
        let mut stroke = Stroke::new(tool, Brush::new(radius));
        stroke.to(ground, DVec3::ZERO, 0.0).unwrap();
        history.commit(&mut [ground], ()).unwrap()
    };
    let holes_at = |ground: &Ground, radius: f64| {
        let ring = (0..40).map(|i| radius * DVec2::from_angle(f64::from(i)));
        ring.filter(|&at| ground.probe(at).is_none()).count()
    };
    assert!(!click(&mut ground, Tool::MendHole, 1.0));
    click(&mut ground, Tool::CutHole, 2.0);
    // Samples lie 6 cm apart.
    assert_eq!([0.0, 1.99, 2.01].map(|r| holes_at(&ground, r)), [40, 40, 0]);
    click(&mut ground, Tool::MendHole, 1.0);
    assert_eq!([0.0, 0.99, 1.01].map(|r| holes_at(&ground, r)), [0, 0, 40]);
    // The second step holds four blocks of 64 x 64 samples.
    assert!(history.bytes() > 4 * 64 * 64, "{}", history.bytes());
    history.undo(&mut [&mut ground]).unwrap();
    assert_eq!(holes_at(&ground, 0.5), 40);
    history.undo(&mut [&mut ground]).unwrap();
    assert_eq!(*ground.surface(), snow().into());
}
