//! The marks of shapes, at rest and in motion.

use trodden::glam::{DVec2, Vec3, dvec2};
use trodden::*;

use crate::scenarios::*;

fn wheel(at: DVec2, heading: f32) -> Contact {
    Contact::new(Shape::Wheel, at)
        .with_heading(heading)
        .with_mass(60.0)
}

/// Rolls a wheel through the origin, in steps of that many metres.
fn rut(heading: f32, step: f64) -> (Ground, DVec2) {
    let mut ground = ground_of(Soil::snow(), 0.5);
    let forward = DVec2::from_angle(f64::from(heading - 90.0).to_radians());
    for distance in (0..(12.0 / step) as u32).map(|i| f64::from(i) * step - 6.0) {
        let contact = wheel(forward * (distance + step), heading).with_rolled(distance + step);
        press(&mut ground, contact.swept_from(forward * distance, heading));
    }
    (ground, forward)
}

fn depths_along(ground: &Ground, start: DVec2, step: DVec2) -> Vec<f32> {
    (0..200)
        .map(|i| -ground.probe(start + step * f64::from(i)).unwrap().offset)
        .collect()
}

fn spread(values: &[f32]) -> f32 {
    values.iter().copied().fold(0.0, f32::max) / values.iter().copied().fold(f32::MAX, f32::min)
        - 1.0
}

#[test]
fn a_fast_wheel_leaves_the_same_unbroken_rut_at_any_rate() {
    let mut depths = Vec::new();
    for rate in [15.0, 30.0, 144.0] {
        let (ground, forward) = rut(70.0, 60.0 / rate);
        depths.extend(depths_along(&ground, -4.0 * forward, 0.04 * forward));
    }
    assert!(
        depths[0] > 0.05 && spread(&depths) < 0.02,
        "{} {}",
        depths[0],
        spread(&depths)
    );
}

#[test]
fn a_rut_is_as_deep_and_as_smooth_on_sixteen_headings() {
    let mut depths = Vec::new();
    for heading in (0..16u8).map(|i| 22.5 * f32::from(i) + 3.0) {
        let (ground, forward) = rut(heading, 0.17);
        depths.extend(depths_along(&ground, -2.0 * forward, 0.02 * forward));

        let mut ground = ground_of(smooth(Soil::snow()), 0.5);
        let bar = Contact::new(Shape::Box, DVec2::ZERO)
            .with_size(0.3, 6.0)
            .with_heading(heading);
        press(&mut ground, bar.with_depth(0.1));
        // Halfway up the wall a step of one cell would change the depth by all of it.
        let wall = depths_along(&ground, 0.155 * forward.perp() - forward, 0.01 * forward);
        assert!(spread(&wall) < 0.15, "{heading} degrees: {}", spread(&wall));
    }
    assert!(spread(&depths) < 0.03, "{}", spread(&depths));
}

#[test]
fn a_wheel_that_slides_sideways_leaves_a_mark_as_wide_as_its_contact_is_long() {
    let mut ground = ground_of(Soil::snow(), 0.5);
    let contact = Contact::new(Shape::Wheel, dvec2(1.0, 0.0))
        .with_size(0.2, 1.0)
        .with_depth(0.1);
    press(&mut ground, contact.swept_from(dvec2(-1.0, 0.0), 0.0));
    let across = depths_along(&ground, dvec2(0.0, -1.0), dvec2(0.0, 0.01));
    // The chord of a circle of radius 0.5, at 0.1 from its rim.
    let width = 0.01 * across.iter().filter(|&&depth| depth > 0.002).count() as f32;
    assert!((width - 0.6).abs() < 0.05, "{width}");
}

#[test]
fn a_tread_keeps_its_place_as_the_wheel_rolls() {
    let shoulders = [0.05, 0.37].map(|step| {
        let (ground, _) = rut(0.0, step);
        depths_along(&ground, dvec2(0.07, -1.0), dvec2(0.0, 0.01))
    });
    assert!(
        spread(&shoulders[0]) > 0.06,
        "lugs show: {}",
        spread(&shoulders[0])
    );
    assert!(
        shoulders[0]
            .iter()
            .zip(&shoulders[1])
            .all(|(a, b)| (a - b).abs() < 0.002)
    );
}

#[test]
fn a_turning_contact_sweeps_all_that_it_passes() {
    let mut ground = ground_of(Soil::snow(), 0.5);
    let bar = Contact::new(Shape::Box, DVec2::ZERO)
        .with_size(0.1, 2.0)
        .with_depth(0.1)
        .with_heading(90.0);
    press(&mut ground, bar.swept_from(DVec2::ZERO, 0.0));
    for degrees in 0..90 {
        let at = 0.9 * DVec2::from_angle(f64::from(degrees - 90).to_radians());
        assert!(offset(&ground, at.x, at.y) < -0.099, "{degrees} degrees");
    }
    assert!(offset(&ground, 0.6, 0.6) >= 0.0);
}

#[test]
fn a_sphere_leaves_its_cap() {
    let mut ground = ground_of(Soil::snow(), 0.5);
    press(
        &mut ground,
        Contact::new(Shape::Sphere, DVec2::ZERO)
            .with_size(1.0, 1.0)
            .with_depth(0.2),
    );
    for radius in [0.0f32, 0.15, 0.3] {
        let expected = 0.3 - (0.25 - radius * radius).sqrt();
        assert!(
            (offset(&ground, radius.into(), 0.0) - expected).abs() < 0.002,
            "at {radius}"
        );
    }
}

#[test]
fn every_shape_presses_within_its_size_and_a_repeat_changes_nothing() {
    for shape in shapes()
        .into_iter()
        .filter(|shape| !matches!(shape, Shape::Soft { .. }))
    {
        let mut ground = ground_of(Soil::snow(), 0.5);
        let contact = Contact::new(shape.clone(), DVec2::ZERO)
            .with_size(0.4, 0.8)
            .with_depth(0.1);
        press(&mut ground, contact.clone());
        let points = (0..60 * 60).map(|i| dvec2(f64::from(i % 60), f64::from(i / 60)) * 0.02 - 0.6);
        let pressed: Vec<_> = points
            .filter(|at| offset(&ground, at.x, at.y) < -0.02)
            .collect();
        assert!(pressed.len() > 50, "{shape:?}");
        assert!(
            pressed
                .iter()
                .all(|at| at.x.abs() < 0.23 && at.y.abs() < 0.43),
            "{shape:?}"
        );
        let once = hash(&mut ground);
        press(&mut ground, contact);
        assert_eq!(hash(&mut ground), once, "{shape:?}");
    }
}

#[test]
fn a_mesh_leaves_its_underside() {
    let corners = [
        (-0.5, 0.0, -0.5),
        (0.5, 0.2, -0.5),
        (0.5, 0.2, 0.5),
        (-0.5, 0.0, 0.5),
    ]
    .map(Vec3::from);
    let ramp = Sole::from_mesh(&corners, &[0, 1, 2, 0, 2, 3]).unwrap();
    let mut ground = ground_of(Soil::snow(), 0.5);
    press(
        &mut ground,
        Contact::new(Shape::Sole(ramp), DVec2::ZERO)
            .with_heading(90.0)
            .with_depth(0.3),
    );
    for (z, expected) in [(-0.25, -0.25), (0.25, -0.15)] {
        assert!(
            (offset(&ground, 0.1, z) - expected).abs() < 0.003,
            "{}",
            offset(&ground, 0.1, z)
        );
    }
}

#[test]
fn ten_thousand_contacts_in_a_tick_all_press_and_a_limit_is_an_error() {
    let mut ground = ground_of(Soil::snow(), 0.3);
    let places = || (0..10_000).map(|i| dvec2(f64::from(i % 100), f64::from(i / 100)) * 0.5);
    places().for_each(|at| ground.press(&Contact::new(Shape::Paw, at)).unwrap());
    assert_eq!(ground.tick().unwrap().contact_count(), 10_000);
    assert!(places().all(|at| offset(&ground, at.x, at.y) < -0.1));

    let paw = Contact::new(Shape::Paw, DVec2::ZERO);
    (0..Tick::MAX_CONTACTS).for_each(|_| ground.press(&paw).unwrap());
    assert!(
        ground
            .press(&paw)
            .unwrap_err()
            .to_string()
            .contains("the number of contacts in a tick")
    );
    ground.take_tick();
    // Binning all of the smaller ones would take 20 GB.
    for (count, size) in [(9000, 40.0), (1_000_000, 18.0)] {
        (ground.press_all(&vec![paw.clone().with_size(size, size); count])).unwrap();
        let message = ground.tick().unwrap_err().to_string();
        assert!(message.contains("the number of tiles"), "{message}");
    }
    assert!(
        ground
            .press(&paw.with_heading(f32::NAN))
            .unwrap_err()
            .to_string()
            .starts_with("heading is NaN")
    );
}

#[test]
fn boots_alternate_left_and_right() {
    let mut ground = ground_of(Soil::snow(), 0.3);
    play(
        &mut ground,
        &Script::default().with_track(Track::new(TrackKind::Boots, [(0.0, 0.0), (0.0, -5.0)])),
    );
    // Each has the scuff of its heel, and all but the last two that of their toe.
    assert_eq!(ground.summary().unwrap().contacts, 8 + 8 + 6);
    for step in 0..8 {
        let (side, z) = (
            if step % 2 == 0 { -0.11 } else { 0.11 },
            -0.7 * f64::from(step),
        );
        assert!(
            offset(&ground, side, z) < -0.1 && offset(&ground, -side, z) > -0.02,
            "step {step}"
        );
    }
}
