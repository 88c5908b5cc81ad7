//! Two terrains side by side, against one that is as large as both.

use trodden::glam::{DAffine3, DVec2, DVec3, Mat3, Quat, Vec3, dvec2, dvec3};
use trodden::*;

use crate::scenarios::*;

/// The whole, and its halves, which meet at x = 0.
fn grounds(soil: Soil) -> [Ground; 3] {
    [(25.6, 0.0), (12.8, -6.4), (12.8, 6.4)].map(|(side, x)| {
        let mut ground =
            Ground::new(level(soil.clone(), 0.3, side), FieldSettings::default()).unwrap();
        ground
            .set_pose(DAffine3::from_translation(DVec3::X * x))
            .unwrap();
        ground
    })
}

/// Presses a contact of the world into the whole and into the half under it, and ticks.
fn press_both([whole, west, east]: &mut [Ground; 3], contact: Option<Contact>) {
    if let Some(mut contact) = contact {
        whole.press(&contact).unwrap();
        let half = if contact.at.x < 0.0 {
            &mut *west
        } else {
            &mut *east
        };
        contact.at.x -= half.pose().translation.x;
        half.press(&contact).unwrap();
    }
    Ground::cross_seams(&mut [west, east]);
    for ground in [whole, west, east] {
        ground.tick().unwrap();
    }
}

/// The most that the halves differ from the whole, and from each other at the seam.
fn differences(grounds: &mut [Ground; 3]) -> [f32; 2] {
    (0..120).for_each(|_| press_both(grounds, None));
    let offset = |index: usize, x, z| grounds[index].probe_near(dvec3(x, 0.0, z)).unwrap().offset;
    let (mut most, mut step) = (0.0f32, 0.0f32);
    for z in (-100..100).map(|z| f64::from(z) / 100.0) {
        for x in (-50..50).map(|x| f64::from(x) / 100.0) {
            most = most.max((offset(1 + usize::from(x >= 0.0), x, z) - offset(0, x, z)).abs());
        }
        step = step.max((offset(1, -1.0e-6, z) - offset(2, 1.0e-6, z)).abs());
    }
    [most, step]
}

#[test]
fn a_print_a_rut_and_a_heap_cross_a_seam_as_if_it_were_not_there() {
    for soil in [Soil::snow(), Soil::sand(), Soil::mud()] {
        let boot = Contact::new(Shape::LeftBoot, dvec2(0.03, 0.0)).with_heading(70.0);
        let at = |tick: i32| dvec2(0.1, 0.03) * f64::from(tick);
        let wheel = |tick| {
            Contact::new(Shape::Wheel, at(tick))
                .with_heading(106.7)
                .swept_from(at(tick - 1), 106.7)
        };
        let plays = [
            vec![boot.with_mass(90.0)],
            (-20..20).map(wheel).collect(),
            vec![Contact::heap(dvec2(-0.1, 0.0), 0.05)],
        ];
        for contacts in plays {
            let mut grounds = grounds(soil.clone());
            contacts
                .into_iter()
                .for_each(|contact| press_both(&mut grounds, Some(contact)));
            let [most, step] = differences(&mut grounds);
            assert!(grounds[2].probe_near(DVec3::X * 0.01).unwrap().offset.abs() > 0.01);
            assert!(most < 0.002 && step < 0.002, "{most} {step}");
        }
    }
}

#[test]
fn a_scoop_on_a_seam_is_reported_once_and_whole_and_a_pass_is_recorded_once() {
    let mut grounds = grounds(Soil::sand());
    press_both(
        &mut grounds,
        Some(Contact::scoop(dvec2(0.05, 0.0), 0.5, 0.1)),
    );
    let [whole, west, east] = grounds.each_mut().map(Ground::take_scoops);
    assert!(west.is_empty() && (east[0].volume / whole[0].volume - 1.0).abs() < 0.001);
    let passes = grounds.map(|ground| {
        ground
            .passes(&PassSearch::new(DVec3::ZERO, 2.0))
            .unwrap()
            .len()
    });
    assert_eq!(passes, [1, 0, 1]);
}

#[test]
fn a_peer_and_a_save_get_what_has_crossed() {
    let ([_, mut west, mut east], [_, mut peer, _], [_, mut loaded, _]) = (
        grounds(Soil::sand()),
        grounds(Soil::sand()),
        grounds(Soil::sand()),
    );
    east.press(&Contact::new(Shape::Disc, dvec2(-6.39, 0.0)))
        .unwrap();
    Ground::cross_seams(&mut [&mut west, &mut east]);
    Ground::cross_seams(&mut [&mut west, &mut east]);
    let tick = west.tick().unwrap();
    assert_eq!(tick.contact_count(), 1);
    peer.apply(&Tick::from_bytes(&tick.to_bytes()).unwrap())
        .unwrap();
    loaded.load(&west.save().unwrap()).unwrap();
    for ground in [&mut west, &mut peer, &mut loaded] {
        press(ground, Contact::new(Shape::Disc, dvec2(6.39, 0.1)));
    }
    assert!(peer.save() == west.save() && loaded.save() == west.save());
}

#[test]
fn nothing_crosses_a_gap_or_a_ledge() {
    for shift in [dvec3(6.5, 0.0, 0.0), dvec3(6.4, -1.0, 0.0)] {
        let [_, mut west, mut east] = grounds(Soil::snow());
        east.set_pose(DAffine3::from_translation(shift)).unwrap();
        west.press(&Contact::new(Shape::Disc, DVec2::X * 6.39))
            .unwrap();
        Ground::cross_seams(&mut [&mut west, &mut east]);
        assert!(east.take_tick().is_empty());
    }
}

#[test]
fn a_crate_on_a_seam_is_borne_as_on_one_ground() {
    let [whole, west, east] = grounds(Soil::snow());
    let forces = |ground: &Ground, others: &[&Ground]| {
        let (mut traction, hull) = (Traction::default(), Hull::cuboid(Vec3::ONE));
        let at = dvec3(0.05, 0.75, 0.0);
        traction
            .sense_among(ground, others, &hull, at, Quat::IDENTITY)
            .unwrap();
        traction
            .step(&Body::new(100.0, Mat3::IDENTITY / 17.0), 0.01)
            .unwrap()
    };
    let (one, both, alone) = (
        forces(&whole, &[]),
        forces(&east, &[&west]),
        forces(&east, &[]),
    );
    assert!(one.support > 100.0 && alone.moment.length() > 10.0);
    assert!(both.force.abs_diff_eq(one.force, 1.0) && both.moment.abs_diff_eq(one.moment, 1.0));
}
