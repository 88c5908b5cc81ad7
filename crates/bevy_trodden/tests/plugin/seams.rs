//! Two grounds side by side, which meet at x = 0.

use bevy::math::DVec2;
use bevy::prelude::*;
use bevy_trodden::Truck;
use bevy_trodden::prelude::*;

use crate::support::*;

fn spawn_grounds(game: &mut Game, is_split: bool) {
    let halves = [(25.6, -12.8), (25.6, 12.8)];
    for &(side, x) in if is_split {
        &halves[..]
    } else {
        &[(51.2, 0.0)]
    } {
        let terrain = Terrain::new(
            Heightfield::level(DVec2::splat(side)).unwrap(),
            covered_with(Soil::snow()),
        );
        game.spawn((
            Ground::new(terrain.unwrap()),
            Transform::from_xyz(x, 0.0, 0.0),
        ));
    }
}

/// The offsets along x within half a metre of the seam.
fn profile(game: &mut Game, z: f32) -> Vec<f32> {
    let ask = |In(z): In<f32>, grounds: Grounds| {
        Vec::from_iter((-50..50i8).map(|x| grounds.at(f32::from(x) / 100.0, z).unwrap().offset))
    };
    game.world_mut().run_system_cached_with(ask, z).unwrap()
}

fn assert_alike([whole, split]: [Vec<f32>; 2]) {
    assert!(whole.iter().all(|&offset| offset < -0.04), "{whole:?}");
    (whole.into_iter().zip(split)).for_each(|(whole, split)| assert_near(split, whole, 0.004));
}

#[test]
fn a_fast_wheel_leaves_no_ridge_at_a_seam() {
    assert_alike([false, true].map(|is_split| {
        let mut game = Game::server(());
        spawn_grounds(&mut game, is_split);
        let pose = Transform::from_xyz(-3.0, DEPTH + 0.3, 0.0).looking_to(Vec3::X, Vec3::Y);
        let wheel = game.spawn((Deformer::wheel(0.35, 0.3), pose));
        (0..20u8)
            .for_each(|frame| game.go(wheel, pose.translation + Vec3::X * 0.37 * f32::from(frame)));
        profile(&mut game, 0.0)
    }));
}

#[test]
fn a_truck_drives_over_a_seam_as_over_one_ground() {
    let [whole, split] = [false, true].map(|is_split| {
        let mut game = Game::server(());
        spawn_grounds(&mut game, is_split);
        let truck = game.spawn((
            Truck::default(),
            Transform::from_xyz(-6.0, DEPTH, 0.0).looking_to(Vec3::X, Vec3::Y),
        ));
        game.get::<Truck>(truck).throttle = 1.0;
        game.frames(260);
        (game.position(truck), profile(&mut game, 0.825))
    });
    assert!(
        whole.0.x > 3.0 && whole.0.distance(split.0) < 0.1,
        "{} {}",
        whole.0,
        split.0
    );
    assert_alike([whole.1, split.1]);
}

#[cfg(feature = "avian")]
#[test]
fn a_crate_on_a_seam_lies_level_and_as_deep_as_on_one_ground_and_sleeps_without_a_change() {
    use avian3d::prelude::*;
    let [whole, split] = [false, true].map(|is_split| {
        let mut game = Game::server((
            TransformPlugin,
            PhysicsPlugins::default(),
            TroddenPhysicsPlugin::new(),
        ));
        spawn_grounds(&mut game, is_split);
        game.set_rate(16.0);
        let pose = Transform::from_xyz(0.05, DEPTH + 0.7, 0.0);
        let body = game.spawn((
            RigidBody::Dynamic,
            Collider::cuboid(1.3, 1.3, 1.3),
            Mass(900.0),
            pose,
        ));
        game.frames(100);
        assert!(game.get::<Transform>(body).up().y > 0.5f32.to_radians().cos());
        // Ticks that repeat themselves take no bytes.
        game.heard::<Ticked>();
        game.frames(4);
        let ticks = game.heard::<Ticked>();
        let own = ticks
            .iter()
            .filter(|ticked| ticked.ground == ticks[0].ground);
        let bytes = Vec::from_iter(own.map(|ticked| ticked.tick.to_bytes()));
        assert!(
            bytes
                .iter()
                .all(|own| own.len() > 26 && own[10..own.len() - 8] == bytes[0][10..own.len() - 8])
        );
        (game.position(body), profile(&mut game, 0.0))
    });
    assert!(whole.0.distance(split.0) < 0.005, "{} {}", whole.0, split.0);
    assert_alike([whole.1, split.1]);
}
