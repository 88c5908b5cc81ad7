//! Soil that is scooped, heaped, blasted, melted, ploughed and dug by wheels.

use std::f32::consts::PI;

use trodden::glam::{DVec2, UVec2, dvec2};
use trodden::*;

use crate::scenarios::*;

fn soils() -> [Soil; 3] {
    [Soil::snow(), Soil::sand(), Soil::mud()]
}

/// The offsets every 2 cm between two corners, each with its place.
fn offsets(ground: &Ground, min: DVec2, max: DVec2) -> Vec<(DVec2, f32)> {
    let count = ((max - min) / 0.02).as_uvec2();
    let at = |i: u32| min + (UVec2::new(i % count.x, i / count.x).as_dvec2() + 0.5) * 0.02;
    (0..count.element_product())
        .map(at)
        .map(|at| (at, offset(ground, at.x, at.y)))
        .collect()
}

/// Cubic metres above the undisturbed surface between two corners.
fn piled(ground: &Ground, min: (f64, f64), max: (f64, f64)) -> f32 {
    offsets(ground, min.into(), max.into())
        .iter()
        .map(|(_, offset)| offset.max(0.0) * 0.0004)
        .sum()
}

#[test]
fn a_scoop_reports_what_it_took_and_a_heap_puts_that_back() {
    for soil in soils() {
        let mut ground = ground_of(soil, 0.4);
        press(
            &mut ground,
            Contact::scoop(dvec2(1.0, 2.0), 1.0, 0.2).with_id(7),
        );
        let [scoop] = ground.take_scoops()[..] else {
            panic!("there is one scoop")
        };
        assert_eq!((scoop.id, scoop.tick, scoop.at), (7, 0, dvec2(1.0, 2.0)));
        assert_within(scoop.volume, PI * 0.25 * 0.2, 0.1);
        assert_within(-volume_of_cells(&mut ground) as f32, scoop.volume, 1.0e-6);
        assert_within(-offset(&ground, 1.0, 2.0), 0.2, 0.002);
        assert_eq!(piled(&ground, (0.0, 1.0), (2.0, 3.0)), 0.0);

        press(&mut ground, Contact::heap(dvec2(-2.0, 0.0), scoop.volume));
        settle(&mut ground);
        let summary = ground.summary().unwrap();
        assert_eq!(volume_of_cells(&mut ground), 0.0);
        assert_eq!(
            (summary.added, summary.dug, summary.raised),
            (summary.taken, 0.0, 0.0)
        );
        assert!(offset(&ground, -2.0, 0.0) > 0.25 && ground.take_scoops().is_empty());
    }
}

#[test]
fn a_scoop_of_rock_or_of_its_own_pit_reports_nothing_taken() {
    let mut ground = Ground::new(strips(16.0), FieldSettings::default()).unwrap();
    for x in [6.0, -6.0, -6.0] {
        press(&mut ground, Contact::scoop(dvec2(x, 0.0), 0.4, 0.1));
    }
    let took: Vec<_> = ground
        .take_scoops()
        .iter()
        .map(|scoop| scoop.volume > 0.0)
        .collect();
    assert_eq!(took, [false, true, false]);
}

#[test]
fn shovel_after_shovel_makes_a_round_heap_at_the_angle_of_repose() {
    let mut ground = ground_of(Soil::sand(), 0.2);
    for tick in 0..1200 {
        if tick % 30 == 0 {
            ground.press(&Contact::heap(DVec2::ZERO, 0.005)).unwrap();
        }
        ground.tick().unwrap();
    }
    settle(&mut ground);
    // A cone of 0.2 cubic metres at 34 degrees is 0.44 m high, and 0.66 m in radius.
    assert_within(offset(&ground, 0.0, 0.0), 0.44, 0.1);
    for way in (0..16).map(|i| DVec2::from_angle(f64::from(i) * std::f64::consts::TAU / 16.0)) {
        assert_within(offset(&ground, 0.3 * way.x, 0.3 * way.y), 0.24, 0.12);
    }
}

#[test]
fn a_blast_throws_all_of_its_crater_within_three_radii() {
    for soil in soils() {
        let mut ground = ground_of(soil, 0.6);
        press(&mut ground, Contact::blast(DVec2::ZERO, 2.0, 0.4));
        assert_within(-offset(&ground, 0.0, 0.0), 0.4, 0.02);
        settle(&mut ground);
        assert_eq!(
            (
                volume_of_cells(&mut ground),
                ground.summary().unwrap().packed
            ),
            (0.0, 0.0)
        );
        let all = offsets(&ground, DVec2::splat(-3.5), DVec2::splat(3.5));
        let reach = |test: fn(f32) -> bool| {
            all.iter()
                .filter(|(_, offset)| test(*offset))
                .map(|(at, _)| at.length())
                .fold(0.0, f64::max)
        };
        let (crater, thrown) = (
            reach(|offset| offset < -0.01),
            reach(|offset| offset > 0.0005),
        );
        assert!(
            (0.9..1.2).contains(&crater) && (2.4..3.02).contains(&thrown),
            "{crater} {thrown}"
        );
    }
}

#[test]
fn only_snow_melts_and_only_down_to_what_lies_under_it() {
    let snow = Overlay::new(Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.1));
    let mut ground = ground_of(Soil::sand(), 0.3);
    press(&mut ground, Contact::melt(DVec2::ZERO, 1.0, 0.5));
    assert_eq!(ground.summary().unwrap().tiles, 0);
    ground
        .set_material(ground.surface().material().clone().with_overlay(snow))
        .unwrap();
    press(&mut ground, Contact::melt(DVec2::ZERO, 1.0, 0.5));
    assert_within(-offset(&ground, 0.0, 0.0), 0.1, 0.002);
    assert_within(ground.summary().unwrap().taken as f32, PI * 0.25 * 0.1, 0.1);
    assert!(ground.take_scoops().is_empty());
}

fn plough(soil: Soil, length: f64, angle: f32, speed: f64) -> Ground {
    let track = Track::new(TrackKind::Plough, [(0.0, length), (0.0, 0.0)]);
    let mut ground = ground_of(soil, 0.3);
    play(
        &mut ground,
        &Script::default().with_track(track.with_angle(angle).with_speed(speed)),
    );
    ground
}

#[test]
fn a_plough_builds_a_heap_that_grows_and_spills_off_its_ends() {
    let ahead = |ground: &Ground| piled(ground, (-1.0, -2.0), (1.0, 0.0));
    for soil in soils() {
        let [short, long] = [0.5, 12.0].map(|length| plough(soil.clone(), length, 0.0, 1.5));
        // After half a metre it still pushes most of the 2 m by 10 cm that it has cut.
        assert!(
            ahead(&short) > 0.6 * 0.12 && ahead(&long) > 2.0 * ahead(&short),
            "{} {}",
            ahead(&short),
            ahead(&long)
        );
        let [left, right] = [-3.0, 0.0].map(|x| piled(&long, (x, 0.5), (x + 3.0, 2.5)));
        assert_within(left, right, 0.15);
        assert_within(left + right, 0.4, 0.3);
        assert_within(-offset(&long, 0.0, 2.0), 0.1, 0.002);
        assert_eq!(volume_of_cells(&mut { long }), 0.0);
    }
    let [slow, fast] = [0.3, 4.0].map(|speed| ahead(&plough(Soil::snow(), 4.0, 0.0, speed)));
    assert_within(slow, fast, 0.25);
}

#[test]
fn an_angled_plough_leaves_a_windrow_at_its_trailing_end() {
    for (angle, side) in [(30.0, 1), (-30.0, 0)] {
        let ground = plough(Soil::sand(), 6.0, angle, 1.5);
        let rows = [-3.0, 0.0].map(|x| piled(&ground, (x, 1.0), (x + 3.0, 3.0)));
        assert!(
            rows[side] > 0.2 && rows[side] > 10.0 * rows[1 - side],
            "{rows:?}"
        );
    }
}

#[test]
fn a_wheel_digs_deeper_the_more_it_slips_at_any_speed() {
    let rut = |slip: f32, speed: f64| {
        let track = Track::new(TrackKind::Wheel, [(0.0, 4.0), (0.0, 0.0)]);
        let mut ground = ground_of(Soil::sand(), 0.5);
        play(
            &mut ground,
            &Script::default().with_track(track.with_slip(slip).with_speed(speed)),
        );
        assert_eq!(volume_of_cells(&mut ground), 0.0);
        (0..100)
            .map(|z| -offset(&ground, 0.0, 1.0 + 0.02 * f64::from(z)))
            .sum::<f32>()
            / 100.0
    };
    let depths = [0.0, 0.1, 0.3, 0.5, 0.7].map(|slip| rut(slip, 1.0));
    assert!(
        depths.is_sorted() && depths[3] > 1.25 * depths[0],
        "{depths:?}"
    );
    assert_within(rut(0.5, 6.0), depths[3], 0.15);
}

#[test]
fn a_wheel_that_spins_in_place_digs_in_and_throws_the_soil_behind_it() {
    for (spin, behind) in [(0.05, 1), (-0.05, 0)] {
        let mut ground = ground_of(Soil::sand(), 0.4);
        let wheel = Contact::new(Shape::Wheel, DVec2::ZERO)
            .with_mass(400.0)
            .with_spin(spin);
        (0..120).for_each(|_| press(&mut ground, wheel.clone()));
        assert!(offset(&ground, 0.0, 0.0) < -0.3);
        let halves = [-2.0, 0.0].map(|z| piled(&ground, (-2.0, z), (2.0, z + 2.0)));
        assert!(
            halves[behind] > 0.005 && halves[behind] > 5.0 * halves[1 - behind],
            "{halves:?}"
        );
    }
}

#[test]
fn a_heap_and_a_pit_bear_a_load_by_their_soils_law_for_as_long_as_it_stands() {
    let wide = |contact: Contact| contact.with_size(3.0, 3.0);
    for earthwork in [
        wide(Contact::heap(DVec2::ZERO, 1.2)),
        Contact::scoop(DVec2::ZERO, 3.0, 0.3),
    ] {
        for (soil, pascals) in [
            (Soil::sand(), 60_000.0),
            (Soil::snow(), 3000.0),
            (Soil::mud(), 9000.0),
            (Soil::snow(), 55.0),
        ] {
            let mut ground = ground_of(soil.clone(), 0.6);
            press(&mut ground, earthwork.clone());
            settle(&mut ground);
            let plate = Contact::new(Shape::Box, dvec2(0.4, 0.0)).with_pressure(pascals);
            let (before, bearing) = (offset(&ground, 0.4, 0.0), ground.bearing(&plate).unwrap());
            (0..3).for_each(|_| press(&mut ground, plate.clone()));
            let after = offset(&ground, 0.4, 0.0);
            // It remembers its own surface in steps of 4 mm.
            assert!(
                (before - after - soil.sinkage(pascals, 0.3)).abs() < 0.003,
                "{before} {after} in {}",
                soil.name()
            );
            assert!(
                (after + bearing.sinkage).abs() < 0.003,
                "{after} {bearing:?}"
            );
            for tick in 0..200u8 {
                press(
                    &mut ground,
                    plate.clone().with_pressure(pascals - f32::from(tick % 2)),
                );
            }
            assert_eq!(offset(&ground, 0.4, 0.0), after);
        }
    }
}

#[test]
fn traffic_in_one_rut_does_not_dig_on_and_on() {
    let mut ground = ground_of(Soil::sand(), 0.5);
    let pass =
        Script::default().with_track(Track::new(TrackKind::Wheel, [(0.0, 2.0), (0.0, -2.0)]));
    play(&mut ground, &pass);
    let first = offset(&ground, 0.0, 0.0);
    (0..20).for_each(|_| play(&mut ground, &pass));
    assert_within(offset(&ground, 0.0, 0.0), first, 0.05);
}

#[test]
fn soil_that_has_no_room_waits_until_it_has() {
    let mut ground = ground_of(Soil::sand(), 0.3);
    let plate = Contact::new(Shape::Box, DVec2::ZERO)
        .with_size(3.0, 3.0)
        .with_depth(0.01);
    ground.press(&plate).unwrap();
    press(
        &mut ground,
        Contact::new(Shape::Disc, DVec2::ZERO).with_depth(0.1),
    );
    assert!(volume_of_cells(&mut ground) < -0.005 && ground.summary().unwrap().packed == 0.0);
    let mut loaded = ground_of(Soil::sand(), 0.3);
    loaded.load(&ground.save().unwrap()).unwrap();
    settle(&mut loaded);
    assert_eq!(volume_of_cells(&mut loaded), 0.0);
}

#[test]
fn bad_values_are_refused_by_name_and_change_nothing() {
    let mut ground = Ground::new(strips(16.0), FieldSettings::default()).unwrap();
    let (snow, rock) = (dvec2(-6.0, 0.0), dvec2(6.0, 0.0));
    press(&mut ground, Contact::heap(snow, 4.0));
    let before = ground.save().unwrap();
    let cases = [
        (Contact::heap(DVec2::ZERO, f32::NAN), "volume is NaN"),
        (Contact::heap(DVec2::ZERO, -1.0), "volume is -1"),
        (Contact::heap(DVec2::ZERO, 50.0), "the most is 1.99 m"),
        (Contact::heap(snow, 4.0), "the heap would be 2.5"),
        (Contact::heap(rock, 0.1), "one with soil"),
        (Contact::blast(snow, 1.0, f32::NAN), "depth is NaN"),
        (
            Contact::new(Shape::Wheel, snow).with_spin(f32::INFINITY),
            "spin is inf",
        ),
        (
            Contact::new(Shape::soft(1.0, 1.0), snow).with_action(Action::Scoop),
            "soft brush",
        ),
    ];
    for (contact, cause) in cases {
        let fine = Contact::new(Shape::Disc, snow);
        for error in [ground.press(&contact), ground.press_all(&[fine, contact])] {
            assert!(
                error.clone().unwrap_err().to_string().contains(cause),
                "{error:?}"
            );
        }
    }
    assert!(ground.take_tick().is_empty() && ground.save().unwrap() == before);

    let mut old = Ground::new(strips(16.0), FieldSettings::default().with_rule(1)).unwrap();
    let scoop = Contact::scoop(snow, 1.0, 0.1);
    assert!(
        old.press(&scoop)
            .unwrap_err()
            .to_string()
            .contains("under rule 1")
    );
    ground.press(&scoop).unwrap();
    assert!(old.queue(&ground.take_tick()).is_err());
    assert!(
        old.load(&before)
            .unwrap_err()
            .to_string()
            .contains("under rule 2")
    );
}
