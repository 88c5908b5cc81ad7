//! Moving soil, and what feet and wheels do to it by how they move.

use std::f32::consts::PI;

use bevy::math::DVec2;
use bevy::prelude::*;
use bevy_trodden::prelude::*;

use crate::support::*;

fn sandy() -> (Game, Entity) {
    let mut game = Game::server(());
    let ground = game.spawn(level(covered_with(Soil::sand())));
    game.update();
    (game, ground)
}

fn work(game: &mut Game, earthwork: Earthwork) {
    earthwork.apply(game.world_mut());
    game.update();
}

#[test]
fn a_shovel_digs_deeper_each_time_and_carries_what_it_took_on_a_moved_and_scaled_ground() {
    let mut game = Game::server(());
    let place = Transform::from_xyz(10.0, 5.0, 0.0).with_scale(Vec3::splat(2.0));
    let (_below, ground) = (game.spawn(snow()), game.spawn((snow(), place)));
    game.update();
    for _ in 0..2 {
        work(
            &mut game,
            Earthwork::scoop(Vec3::new(10.0, 5.6, 0.0), 1.0, 0.1).with_id(3),
        );
    }
    assert_near(game.depth(ground, 0.0, 0.0), 0.1, 0.001);
    let scoops = game.heard::<Scooped>();
    assert_eq!(
        (scoops.len(), scoops[1].ground, scoops[1].id),
        (2, ground, 3)
    );
    assert!(scoops[1].position.distance(Vec3::new(10.0, 5.4, 0.0)) < 0.005);
    assert_near(scoops[0].volume, PI * 0.25 * 0.1, 0.008);
    work(
        &mut game,
        Earthwork::heap(
            Vec3::new(14.0, 5.6, 0.0),
            scoops[0].volume + scoops[1].volume,
        ),
    );
    let summary = game.summary(ground);
    assert!((summary.added - summary.taken).abs() < 1.0e-7 && game.depth(ground, 2.0, 0.0) < -0.1);
}

#[test]
fn a_blast_and_a_melt_take_a_line_and_a_bad_one_is_logged() {
    let (mut game, ground) = Game::snowy();
    work(&mut game, Earthwork::blast(Vec3::ZERO, 1.0, 0.2));
    work(&mut game, Earthwork::melt(Vec3::X * 4.0, 1.0, 0.15));
    assert_near(game.depth(ground, 0.0, 0.0), 0.2, 0.005);
    assert_near(game.depth(ground, 4.0, 0.0), 0.15, 0.001);
    game.frames(300);
    let before = game.summary(ground);
    work(&mut game, Earthwork::heap(Vec3::ZERO, -2.5));
    work(&mut game, Earthwork::heap(Vec3::X * 900.0, 1.0));
    assert_eq!(
        (game.summary(ground), times_logged("volume is -2.5")),
        (before, 1)
    );
}

#[test]
fn a_blade_pushes_a_heap_ahead() {
    let (mut game, ground) = sandy();
    let at = |step: u8| Vec3::new(0.0, DEPTH - 0.1, -0.03 * f32::from(step));
    let blade = game.spawn((Deformer::blade(1.5), Transform::from_translation(at(0))));
    (0..=100).for_each(|step| game.go(blade, at(step)));
    assert_near(game.depth(ground, 0.0, -1.5), 0.1, 0.001);
    assert!(game.depth(ground, 0.0, -3.2) < -0.2 && game.summary(ground).packed == 0.0);
}

#[test]
fn a_wheel_digs_only_if_it_turns_faster_than_it_rolls() {
    let [locked, rolling, spinning] = [0.0, 1.0, 3.0].map(|turning: f32| {
        let (mut game, ground) = sandy();
        let wheel = game.spawn(Deformer::wheel(0.35, 0.25).with_mass(400.0));
        for way in (0..100u8).map(|step| 0.03 * f32::from(step)) {
            game.get::<Transform>(wheel).rotation = Quat::from_rotation_x(-turning * way / 0.35);
            game.go(wheel, Vec3::new(0.0, DEPTH + 0.35, -way));
        }
        let behind = (5..15u8)
            .map(|z| -game.depth(ground, 0.0, 0.05 * f32::from(z)))
            .fold(0.0, f32::max);
        (game.depth(ground, 0.0, -2.0), behind)
    });
    assert_eq!(locked, rolling);
    assert!(
        spinning.0 > 1.4 * rolling.0 && spinning.1 > rolling.1,
        "{rolling:?} {spinning:?}"
    );
}

/// A character walks 8 m along -z on top of the snow. Returns the deepest point across its way, every
/// centimetre.
fn walk(depth: f32, boot: Deformer) -> Vec<f32> {
    let mut game = Game::server(());
    let snow = Layer::from(Builtin::Snow).with_soil(Soil::snow(), depth);
    let ground = game.spawn(level(GroundMaterial::new([snow])));
    let names = ["left", "right"];
    let body = game.spawn((
        Feet::new(names.map(|name| (name, boot.clone()))),
        Transform::from_xyz(0.0, depth, 0.0),
    ));
    let feet = names.map(|name| game.spawn((Name::new(name), Transform::default(), ChildOf(body))));
    game.update();
    for frame in 0..360u16 {
        for (side, foot) in [0.0, 1.0].into_iter().zip(feet) {
            // It swings through one step of 0.7 m in two, and stands through the other.
            let steps = f32::from(frame) / 30.0 + side;
            let swing = (steps % 2.0).min(1.0);
            let z = -0.7 * (2.0 * ((steps / 2.0).floor() + swing) - side);
            game.get::<Transform>(foot).translation = Vec3::new(
                0.2 * side - 0.1,
                0.15 * (PI * swing).sin().max(0.0).sqrt(),
                z,
            );
        }
        game.update();
    }
    let ground = game.get::<Ground>(ground);
    let depth_at = |x: i32, z: i32| {
        -ground
            .probe(DVec2::new(x.into(), z.into()) * 0.01)
            .unwrap()
            .offset
    };
    (-700..-140)
        .map(|z| (-25..25).map(|x| depth_at(x, z)).fold(0.0, f32::max))
        .collect()
}

#[test]
fn a_character_scuffs_and_in_deep_snow_wades() {
    let share = |profile: Vec<f32>, cut: f32| {
        profile.iter().filter(|&&depth| depth >= cut).count() as f32 / 560.0
    };
    let boot = Deformer::new(Shape::LeftBoot).with_mass(80.0);
    assert!(share(walk(0.7, boot.clone().with_sink(1.0)), 0.1) > 0.9);
    // The boot alone is 32 cm of each 70.
    let scuffed = share(walk(0.08, boot), 0.003);
    assert!((0.56..0.9).contains(&scuffed), "{scuffed}");
}
