//! Each example, without its window.

use bevy::prelude::*;
use bevy_trodden::prelude::*;

use crate::support::*;

#[cfg(feature = "avian")]
#[expect(dead_code, reason = "its `main` is not run")]
#[path = "../../examples/character.rs"]
pub mod character;
#[expect(dead_code, reason = "its `main` is not run")]
#[path = "../../examples/crowd.rs"]
mod crowd;
#[expect(dead_code, reason = "its `main` is not run")]
#[path = "../../examples/lockstep.rs"]
mod lockstep;
#[expect(dead_code, reason = "its `main` is not run")]
#[path = "../../examples/minimal.rs"]
mod minimal;
#[expect(dead_code, reason = "its `main` is not run")]
#[path = "../../examples/own_mesh.rs"]
mod own_mesh;
#[expect(dead_code, reason = "its `main` is not run")]
#[path = "../../examples/tracker.rs"]
mod tracker;
#[cfg(feature = "avian")]
#[expect(dead_code, reason = "its `main` is not run")]
#[path = "../../examples/truck.rs"]
mod truck;
#[cfg(feature = "avian")]
#[expect(dead_code, reason = "its `main` is not run")]
#[path = "../../examples/vehicle.rs"]
mod vehicle;

#[test]
fn minimal_leaves_a_furrow_in_fifty_lines() {
    let mut game = Game::example(minimal::game);
    game.set_rate(20.0);
    game.frames(35);
    let ground = game.all::<Ground>()[0];
    for angle in [0.0, 0.5, 1.0, 1.5] {
        let Vec2 { x, y } = 1.5 * Vec2::from_angle(angle);
        assert_near(game.depth(ground, x, y), 0.13, 0.01);
    }
    assert_eq!(game.depth(ground, 0.7, 0.0), 0.0);
    assert!(include_str!("../../examples/minimal.rs").lines().count() <= 50);
}

#[cfg(feature = "avian")]
#[test]
fn character_stands_at_its_sinkage_wades_and_is_quicker_in_a_lane() {
    let mut game = Game::example(character::game);
    game.set_rate(30.0);
    game.frames(15);
    let (ground, player) = (game.all::<Ground>()[0], game.all::<character::Player>()[0]);
    let boot = Contact::new(Shape::LeftBoot, default());
    let sinkage = Soil::snow().sinkage(80.0 * 9.81 / boot.area(), boot.size.x);
    assert_near(game.position(player).y, character::SNOW - sinkage, 0.01);

    let lane = Contact::new(Shape::Box, (0.0, 9.0).into()).with_size(0.8, 10.0);
    game.get::<Ground>(ground)
        .press(&lane.with_depth(sinkage))
        .unwrap();
    game.hold(&[KeyCode::KeyW]);
    let mut speed = |frames| {
        let start = game.position(player);
        game.frames(frames);
        assert_near(game.position(player).y, character::SNOW - sinkage, 0.03);
        (game.position(player) - start).z * 30.0 / frames as f32
    };
    let [wading, _, in_lane, _, at_wall] = [60, 150, 60, 190, 15].map(&mut speed);
    // Pandolf's effort, 1 + 0.082 a centimetre, goes with the square of the speed.
    assert_near(wading, 1.0 / (1.0 + 8.2 * sinkage).sqrt(), 0.08);
    assert_near(in_lane, 1.0, 0.05);
    assert_near(at_wall, 0.0, 0.01);
    let prints = (0..30).map(|z| game.depth(ground, 0.1, z as f32 / 20.0));
    assert_near(prints.fold(0.0, f32::max), sinkage, 0.03);
}

#[cfg(feature = "avian")]
#[test]
fn truck_crosses_the_snow_bogs_down_and_is_winched_out() {
    let mut game = Game::example(truck::game);
    game.set_rate(16.0);
    game.frames(1);
    let chassis = game.all::<truck::Chassis>()[0];
    let mut drive = |keys: &[KeyCode], seconds: usize| {
        let start = game.position(chassis);
        game.hold(keys);
        game.frames(16 * seconds);
        assert!(game.get::<Transform>(chassis).up().y > 0.9);
        game.position(chassis) - start
    };
    assert!(drive(&[], 4).xz().length() < 0.05);
    assert!(drive(&[KeyCode::KeyW], 5).z < -20.0);
    drive(&[KeyCode::Space], 3);
    drive(&[KeyCode::KeyW], 9);
    assert!(drive(&[KeyCode::KeyW], 1).length() < 0.2, "it is stuck");
    assert!(drive(&[KeyCode::KeyW, KeyCode::KeyE], 5).z < -4.0);
    assert!(drive(&[KeyCode::KeyW, KeyCode::KeyD], 2).x > 1.0);
}

#[cfg(feature = "avian")]
#[test]
fn vehicle_is_quicker_in_its_own_ruts_and_steers() {
    let mut game = Game::example(vehicle::game);
    game.set_rate(20.0);
    game.frames(20);
    let (ground, buggy) = (game.all::<Ground>()[0], game.all::<vehicle::Buggy>()[0]);
    let drive = |game: &mut Game, keys: &[KeyCode], frames| {
        let start = game.position(buggy);
        game.hold(keys);
        game.frames(frames);
        game.position(buggy) - start
    };
    let fresh = -drive(&mut game, &[KeyCode::KeyW], 30).z;
    drive(&mut game, &[], 40);
    assert!(drive(&mut game, &[], 2).length() < 0.01, "snow stops it");
    let in_ruts = drive(&mut game, &[KeyCode::KeyS], 30).z;
    assert!(
        fresh > 1.0 && in_ruts > 1.3 * fresh,
        "{fresh} m in fresh snow, {in_ruts} m in ruts"
    );
    assert!(game.depth(ground, 0.75, -1.5) > 0.1 && game.depth(ground, 0.0, -1.5) == 0.0);

    drive(&mut game, &[KeyCode::KeyW, KeyCode::KeyA], 90);
    let pose = *game.get::<Transform>(buggy);
    assert!(pose.forward().x < -0.3 && pose.up().y > 0.98, "{pose:?}");
}

#[test]
fn own_mesh_marks_the_bridge_and_not_the_ground_below() {
    let mut game = Game::example(own_mesh::game);
    game.set_rate(20.0);
    game.until("the meshes", |game| game.all::<Ground>().len() == 4);
    game.frames(130);
    let ask = |grounds: Grounds| {
        let depth = |x, y, z| -grounds.below(Vec3::new(x, y, z)).unwrap().offset;
        assert!(depth(2.0, 3.0, 0.0) > 0.07 && depth(0.0, 1.0, 0.7) > 0.07);
        assert_eq!([depth(2.0, 1.0, 0.0), depth(0.0, 3.0, 0.7)], [0.0; 2]);
    };
    game.world_mut().run_system_cached(ask).unwrap();
}

#[test]
fn lockstep_reaches_one_hash() {
    let peers = lockstep::play().unwrap();
    let (executors, tracks): (Vec<_>, Vec<_>) = peers.into_iter().unzip();
    assert_eq!(executors, ["cpu", "gpu", "cpu"]);
    assert!(
        tracks[0].contacts > 230 && tracks[0].dug > 0.0,
        "both have pressed"
    );
    assert_eq!([tracks[1].hash, tracks[2].hash], [tracks[0].hash; 2]);
}

#[test]
fn crowd_has_100_000_walkers_who_each_land_twice_a_second() {
    let mut game = Game::example(crowd::game);
    game.set_rate(10.0);
    game.frames(6);
    let (ground, squads) = (game.all::<Ground>()[0], game.all::<crowd::Squad>());
    assert_eq!(squads.len() * usize::from(crowd::WALKERS), 100_000);
    let mut own = game.get::<Ground>(ground);
    let (seconds, contacts) = (own.ticks() as f64 / 60.0, own.summary().unwrap().contacts);
    assert!(seconds >= 0.5 && (contacts as f64 / seconds - 200_000.0).abs() < 10_000.0);
    // Each has left a print within a step of where it is now.
    for &squad in squads.iter().step_by(111) {
        let pose = *game.get::<Transform>(squad);
        for (place, _) in (0..crowd::WALKERS).step_by(7).map(crowd::walker) {
            let around =
                (-3..=3).flat_map(|step| [-0.1, 0.1].map(|x| Vec3::new(x, 0.0, 0.1 * step as f32)));
            let mut points = around.map(|by| pose.transform_point(place + by));
            assert!(points.any(|at| game.depth(ground, at.x, at.z) > 0.1));
        }
    }
}

#[test]
fn tracker_follows_the_trail_round_a_corner_and_loses_it_under_snow() {
    use tracker::{Dog, Player};
    let mut game = Game::example(tracker::game);
    game.set_rate(10.0);
    game.frames(1);
    let (player, dog) = (game.all::<Player>()[0], game.all::<Dog>()[0]);
    let mut way = Vec::new();
    for (keys, frames) in [
        (&[KeyCode::KeyW][..], 50),
        (&[KeyCode::KeyD], 50),
        (&[], 100),
    ] {
        game.hold(keys);
        for _ in 0..frames {
            game.update();
            way.push(game.position(dog));
        }
    }
    let corner = game.position(player).with_x(0.0);
    assert!(corner.z < -7.0 && way.iter().any(|at| at.distance(corner) < 1.0));
    let apart = |game: &mut Game| game.position(player).distance(game.position(dog));
    assert!(apart(&mut game) < 2.0, "it has found the player");

    game.hold(&[KeyCode::KeyD, KeyCode::Space]);
    game.frames(150);
    assert!(game.get::<Dog>(dog).scent.is_none() && apart(&mut game) > 10.0);
}
