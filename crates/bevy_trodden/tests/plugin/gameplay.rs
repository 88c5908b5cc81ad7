//! What a game's systems can ask of the ground, and hear from it.

use bevy::ecs::system::RunSystemOnce;
use bevy::picking::backend::PointerHits;
use bevy::picking::backend::ray::{RayId, RayMap};
use bevy::picking::pointer::PointerId;
use bevy::prelude::*;
use bevy_trodden::prelude::*;

use crate::support::*;

/// Snow with one print, 5 cm deep at the origin.
fn printed() -> (Game, Entity) {
    let (mut game, ground) = Game::snowy();
    let deformer = game.spawn(block(0.0, 0.0));
    game.update();
    game.world_mut().despawn(deformer);
    (game, ground)
}

#[test]
fn a_contact_lands_once_and_ploughs_while_it_moves() {
    let (mut game, ground) = Game::snowy();
    let deformer = game.spawn(Deformer::new(Shape::Box));
    for height in [0.1, 0.05, 0.0] {
        game.go(deformer, Vec3::new(1.0, DEPTH + height, 2.0));
    }
    let [landed] = &game.heard::<GroundContact>()[..] else {
        panic!("one message was expected")
    };
    assert_eq!(
        (landed.kind, landed.deformer, landed.ground),
        (GroundContactKind::Landed, deformer, ground)
    );
    assert_eq!(landed.soil, Some(Soil::snow()));
    assert!(
        landed
            .position
            .abs_diff_eq(Vec3::new(1.0, DEPTH, 2.0), 1.0e-3)
    );
    assert_near(landed.depth, 0.05, 1.0e-3);
    assert_near(landed.speed, 3.0, 0.01);

    game.frames(10);
    assert_eq!(game.heard::<GroundContact>(), [], "it stands still");
    game.go(deformer, Vec3::new(1.1, DEPTH, 2.0));
    let [ploughed] = &game.heard::<GroundContact>()[..] else {
        panic!("one message was expected")
    };
    assert_eq!(ploughed.kind, GroundContactKind::Ploughed);
    assert_near(ploughed.speed, 6.0, 0.01);
}

#[test]
fn rock_is_landed_on_and_never_ploughed() {
    let mut game = Game::server(());
    game.spawn(level(GroundMaterial::new([Builtin::Rock])));
    let deformer = game.spawn(Deformer::default());
    [0.0, 0.1, 0.2]
        .into_iter()
        .for_each(|x| game.go(deformer, Vec3::X * x));
    let heard: Vec<_> = game
        .heard::<GroundContact>()
        .into_iter()
        .map(|it| (it.kind, it.soil, it.depth))
        .collect();
    assert_eq!(heard, [(GroundContactKind::Landed, None, 0.0)]);
}

#[test]
fn queries_see_the_last_tick_and_every_ground() {
    let (mut game, ground) = printed();
    let roof = game.spawn((
        level(GroundMaterial::new([Builtin::Rock])),
        Transform::from_xyz(205.0, 3.0, 0.0),
    ));
    game.update();
    let ask = move |grounds: Grounds| {
        let print = grounds.at(0.0, 0.0).unwrap();
        assert_eq!((print.ground, print.soil), (ground, Some(&Soil::snow())));
        assert_near(print.position.y, DEPTH - 0.05, 0.002);
        assert!(print.normal.y > 0.99 && print.packing > 0.0);
        assert_eq!(grounds.layer(ground, print.position).unwrap().name, "snow");

        assert_eq!(grounds.height(10.0, 0.0), Some(3.0));
        assert_eq!(
            grounds.at(10.0, 0.0).map(|hit| (hit.ground, hit.soil)),
            Some((roof, None))
        );
        assert_eq!(
            grounds.below(Vec3::new(10.0, 2.0, 0.0)).unwrap().ground,
            ground
        );
        assert_eq!(
            [grounds.height(0.0, 300.0), grounds.height(f32::NAN, 0.0)],
            [None; 2]
        );

        let ray = Ray3d::new(
            print.position + Vec3::ONE,
            Dir3::new(Vec3::NEG_ONE).unwrap(),
        );
        assert!(
            grounds
                .raycast(ray, 10.0)
                .unwrap()
                .position
                .abs_diff_eq(print.position, 0.005)
        );
        assert_eq!(grounds.raycast(ray, 1.0), None);
        assert_eq!(
            grounds
                .raycast(Ray3d::new(Vec3::splat(9.0), Dir3::NEG_Y), 99.0)
                .unwrap()
                .ground,
            roof
        );
    };
    game.world_mut().run_system_once(ask).unwrap();
}

#[test]
fn a_pointer_hits_the_bottom_of_a_print_unless_the_ground_is_hidden() {
    let (mut game, ground) = printed();
    let camera = game.spawn(Camera::default());
    let mut rays = RayMap::default();
    rays.map.insert(
        RayId::new(camera, PointerId::Mouse),
        Ray3d::new(Vec3::Y, Dir3::NEG_Y),
    );
    game.insert_resource(rays).add_message::<PointerHits>();
    game.listen::<PointerHits>();
    for visibility in [InheritedVisibility::VISIBLE, InheritedVisibility::HIDDEN] {
        game.world_mut().entity_mut(ground).insert(visibility);
        game.update();
    }
    let [hits] = &game.heard::<PointerHits>()[..] else {
        panic!("one hit was expected")
    };
    assert_eq!(hits.picks[0].0, ground);
    assert_near(hits.picks[0].1.depth, 1.0 - DEPTH + 0.05, 0.002);
}

#[test]
fn a_system_saves_resets_loads_and_lets_it_snow() {
    let (mut game, ground) = printed();
    let before = game.summary(ground).hash;
    let save_and_reset = |mut ground: Single<&mut Ground>| {
        ground.reset().unwrap();
        ground.save().unwrap()
    };
    let saved = game.world_mut().run_system_once(save_and_reset).unwrap();
    game.update();
    assert_eq!(game.depth(ground, 0.0, 0.0), 0.0);

    let load = move |mut ground: Single<&mut Ground>| ground.load(&saved).unwrap();
    game.world_mut().run_system_once(load).unwrap();
    game.update();
    assert_eq!(game.summary(ground).hash, before);

    let snow = |mut ground: Single<&mut Ground>| {
        ground
            .set_weather(Weather::default().with_snowfall(0.02))
            .unwrap()
    };
    game.world_mut().run_system_once(snow).unwrap();
    game.frames(60);
    assert_near(game.depth(ground, 0.0, 0.0), 0.03, 0.002);
}
