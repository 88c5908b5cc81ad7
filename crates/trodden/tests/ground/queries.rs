//! What a game asks of the ground.

use proptest::prelude::*;
use trodden::glam::{DAffine3, DQuat, DVec2, DVec3, IVec2, Quat, Vec2, Vec3, dvec2, dvec3};
use trodden::*;

use crate::scenarios::*;

fn snowy(heights: Grid<f32>, side: f64) -> Ground {
    let snow = Overlay::new(Layer::from(Builtin::Snow).with_soil(smooth(Soil::snow()), 0.3));
    let material = Material::new([Builtin::Rock]).with_overlay(snow);
    let terrain = Terrain::new(
        Heightfield::new(heights, DVec2::splat(side)).unwrap(),
        material,
    );
    Ground::new(terrain.unwrap(), FieldSettings::default()).unwrap()
}

#[test]
fn a_probe_gives_the_height_and_the_normal_of_a_slope() {
    let ground = snowy(Grid::new(2, 1, vec![0.0, 5.0]).unwrap(), 10.0);
    let probe = ground.probe(dvec2(1.0, 2.0)).unwrap();
    assert!((probe.position - dvec3(1.0, 3.3, 2.0)).length() < 1.0e-6);
    assert!(probe.normal.distance(Vec3::new(-0.5, 1.0, 0.0).normalize()) < 1.0e-5);
    assert_eq!((probe.offset, probe.soil_depth), (0.0, 0.3));
    assert!(ground.probe(dvec2(5.1, 0.0)).is_none() && ground.probe(DVec2::NAN).is_none());
}

#[test]
fn the_normal_in_a_dent_points_at_the_centre_of_the_ball_that_made_it() {
    let mut ground = ground_of(Soil::snow(), 0.5);
    press(
        &mut ground,
        Contact::new(Shape::Sphere, DVec2::ZERO)
            .with_size(1.0, 1.0)
            .with_depth(0.3),
    );
    let probe = ground.probe(dvec2(0.2, -0.1)).unwrap();
    assert!(
        probe.normal.distance(
            (dvec3(0.0, 0.7, 0.0) - probe.position)
                .normalize()
                .as_vec3()
        ) < 0.01
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    /// The trench runs along a seam between tiles, and across others.
    #[test]
    fn a_ray_stops_where_it_first_meets_the_surface(x in -0.4..0.4, z in -2.0..2.0, from in (-30.0..30.0, 1.0..30.0, -30.0..30.0)) {
        let mut ground = snowy(Grid::new(3, 2, vec![0.0, 1.0, 0.5, 0.3, 0.0, 2.0]).unwrap(), 40.0);
        press(&mut ground, Contact::new(Shape::Capsule, DVec2::ZERO).with_size(0.5, 5.0).with_depth(0.2));
        let target = ground.probe(dvec2(x, z)).unwrap().position;
        let origin = target + DVec3::from(from) + DVec3::Y * 2.0;
        let hit = ground.raycast(origin, target - origin, 100.0).unwrap().position;
        prop_assert!((hit - origin).reject_from(target - origin).length() < 0.001);
        prop_assert!(origin.distance(hit) < origin.distance(target) + 0.02);
        let is_clear = |point: DVec3| ground.probe_near(point).is_none_or(|probe| probe.position.y < point.y + 0.005);
        prop_assert!((0..1000).all(|i| is_clear(origin.lerp(hit, 1.0 - f64::from(i * i) / 1.0e6))));
        prop_assert!(ground.raycast(origin, target - origin, origin.distance(hit) - 0.05).is_none());
        prop_assert!(ground.raycast(origin, DVec3::Y, f64::MAX).is_none());
    }
}

#[test]
fn changed_tiles_are_listed_until_a_load() {
    let mut ground = ground_of(Soil::snow(), 0.3);
    press(&mut ground, Contact::new(Shape::Paw, dvec2(0.3, 0.3)));
    let revision = ground.revision();
    press(&mut ground, Contact::new(Shape::Paw, dvec2(-0.3, 1.0)));
    assert_eq!(
        ground.tiles_changed_since(revision),
        Some(vec![IVec2::new(-1, 1)])
    );
    assert_eq!(
        ground.tiles_changed_since(ground.revision()),
        Some(Vec::new())
    );
    let save = ground.save().unwrap();
    ground.load(&save).unwrap();
    assert_eq!(ground.tiles_changed_since(revision), None);
}

#[test]
fn soil_bears_and_drags_a_contact_except_along_its_own_rut() {
    let mut ground = ground_of(Soil::snow(), 0.5);
    let runner = Contact::new(Shape::Box, DVec2::ZERO)
        .with_size(0.1, 0.4)
        .with_pressure(37_200.0);
    let moving = |ground: &Ground, by: DVec2| {
        ground
            .bearing(&runner.clone().swept_from(-by, 0.0))
            .unwrap()
    };
    let fresh = moving(&ground, DVec2::NEG_Y);
    assert!((fresh.sinkage - 0.312).abs() < 0.001 && (fresh.support - 1488.0).abs() < 1.0);
    // Bekker's resistance to compaction: b p z / (n + 1).
    assert!(
        fresh.drag.distance(Vec2::Y * 0.1 * 37_200.0 * 0.312 / 2.6) < 2.0,
        "{fresh:?}"
    );

    press(&mut ground, runner.clone().with_size(0.1, 9.0));
    assert!(moving(&ground, DVec2::NEG_Y).drag.length() < 0.03 * fresh.drag.length());
    assert!(moving(&ground, DVec2::X).drag.x < -fresh.drag.length());
    assert_eq!(
        ground.bearing(&runner.with_depth(0.2)).unwrap().support,
        0.0
    );
}

#[test]
fn a_mesh_takes_tracks_under_any_pose_by_plane_and_by_uv() {
    for mapping in [TrackMapping::Plane, TrackMapping::Uv] {
        let mut ground = deck(mapping);
        let pose = DAffine3::from_scale_rotation_translation(
            DVec3::splat(2.0),
            DQuat::from_rotation_z(0.5),
            dvec3(9.0, 3.0, 0.0),
        );
        ground.set_pose(pose).unwrap();
        let (up, start) = (
            pose.transform_vector3(DVec3::Y).normalize(),
            pose.transform_point3(dvec3(0.5, 1.0, 0.5)),
        );
        let depth_at = |ground: &Ground, z: f64| {
            start
                .with_z(z)
                .distance(ground.raycast(start.with_z(z), -up, 9.0).unwrap().position)
        };
        assert!((depth_at(&ground, 1.0) - 1.6).abs() < 0.001);

        let bar = Contact::new(Shape::Box, DVec2::ZERO)
            .with_size(0.3, 2.0)
            .with_depth(0.2);
        let placed = ground.place(&bar, start, Vec3::Z, Vec3::ZERO).unwrap();
        press(&mut ground, placed);
        assert!((depth_at(&ground, 1.8) - 1.8).abs() < 0.001, "{mapping:?}");
        assert!(depth_at(&ground, 2.3) < 1.601, "{mapping:?}");
        assert_eq!(
            ground.summary().unwrap().raised == 0.0,
            mapping == TrackMapping::Uv
        );
    }
}

#[test]
fn a_script_marks_a_bridge_and_not_the_ground_below() {
    let (mut ground, mut bridge) = (ground_of(Soil::snow(), 0.3), deck(TrackMapping::Plane));
    bridge
        .set_pose(DAffine3::from_translation(DVec3::Y * 2.0))
        .unwrap();
    let script =
        Script::default().with_track(Track::new(TrackKind::Wheel, [(-5.0, 0.0), (5.0, 0.0)]));
    let mut playback = Playback::new(&script, 60).unwrap();
    while playback.ticks_left() > 0 {
        playback.press(&mut [&mut ground, &mut bridge]).unwrap();
        ground.tick().unwrap();
        bridge.tick().unwrap();
    }
    assert!(offset(&bridge, 0.0, 0.0) < -0.1 && offset(&ground, 4.0, 0.0) < -0.1);
    assert_eq!(offset(&ground, 0.0, 0.0), 0.0);
}

#[test]
fn the_layer_under_snow_shows_where_a_print_reaches_it() {
    let mut ground = snowy(Grid::uniform(0.0), 10.0);
    press(
        &mut ground,
        Contact::new(Shape::Disc, DVec2::ZERO).with_depth(1.0),
    );
    assert_eq!(
        [0.0, 2.0].map(|x| ground.shares_near(DVec3::X * x).unwrap().strongest()),
        [0, 1]
    );
}

/// Sines differ in their last bit from one platform to the next.
#[test]
fn a_turned_mesh_has_one_fingerprint_whatever_the_last_bits_of_its_rotation() {
    let mesh = deck(TrackMapping::Plane)
        .surface()
        .as_mesh()
        .unwrap()
        .clone();
    let fingerprint =
        |rotation| Surface::from(mesh.clone().with_orientation(rotation, 3.0)).fingerprint();
    for degrees in 0..360u16 {
        let [x, y, z, w] = Quat::from_rotation_y(f32::from(degrees).to_radians()).to_array();
        let [own, other] = [[x, y, z, w], [x, y.next_up(), z, w.next_down()]].map(Quat::from_array);
        assert_eq!(fingerprint(own), fingerprint(other), "{degrees}");
    }
    assert_ne!(
        fingerprint(Quat::from_rotation_x(0.01)),
        fingerprint(Quat::IDENTITY)
    );
}

#[test]
fn a_scripted_stamp_that_stands_on_a_tilted_mesh_digs_no_further() {
    let [brief, long] = [0.0, 0.2].map(|seconds| {
        let mut ground = deck(TrackMapping::Plane);
        ground.set_pose(DAffine3::from_rotation_x(0.26)).unwrap();
        let stamp = ScriptedStamp::new(Contact::new(Shape::Disc, DVec2::ZERO));
        play(
            &mut ground,
            &Script::default().with_stamp(stamp.with_duration(seconds)),
        );
        ground.summary().unwrap().dug
    });
    assert!(brief > 0.01);
    assert_within(long as f32, brief as f32, 0.001);
}
