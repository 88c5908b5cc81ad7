//! Avian's bodies on soil.

use std::f32::consts::FRAC_PI_2;

use avian3d::prelude::*;
use bevy::math::DVec2;
use bevy::prelude::*;
use bevy_trodden::prelude::*;
use trodden::Grid;
use trodden::edit::{Brush, Stroke, Tool};

use crate::support::*;

/// Its ground rises by `slope` towards +x. A frame is four steps.
pub fn hill(material: GroundMaterial, slope: f32) -> (Game, Entity) {
    let mut game = Game::server((
        TransformPlugin,
        PhysicsPlugins::default(),
        TroddenPhysicsPlugin::new(),
    ));
    let heights = Grid::new(3, 2, [-20.0 * slope, 0.0, 20.0 * slope].repeat(2)).unwrap();
    let terrain = Terrain::new(
        Heightfield::new(heights, DVec2::splat(40.0)).unwrap(),
        material,
    );
    let ground = game.spawn(Ground::new(terrain.unwrap()));
    game.update();
    game.set_rate(16.0);
    (game, ground)
}

/// It never sleeps, which would hide any jitter.
pub fn body(collider: Collider, mass: f32, at: Vec3) -> impl Bundle {
    (
        RigidBody::Dynamic,
        SleepingDisabled,
        collider,
        Mass(mass),
        Transform::from_translation(at),
    )
}

fn bekker(soil: &Soil, shape: Shape, size: Vec2, mass: f32) -> f32 {
    let contact = Contact::new(shape, DVec2::ZERO)
        .with_size(size.x, size.y)
        .with_mass(mass);
    soil.sinkage(contact.pressure.unwrap(), size.min_element())
}

/// Drops a box, a ball and a lying capsule.
fn come_to_rest(soil: Soil, slope: f32, mass: f32) {
    let (mut game, ground) = hill(covered_with(soil.clone()), slope);
    let capsule = Collider::capsule_endpoints(0.25, Vec3::Z * -0.15, Vec3::Z * 0.15);
    let shapes = [
        (
            Collider::cuboid(0.5, 0.5, 0.5),
            Shape::Box,
            Vec2::splat(0.5),
            -3.0,
        ),
        (Collider::sphere(0.25), Shape::Sphere, Vec2::splat(0.5), 0.0),
        (capsule, Shape::Capsule, Vec2::new(0.5, 0.8), 3.0),
    ];
    let bodies = shapes.map(|(collider, shape, size, z)| {
        (
            game.spawn(body(collider, mass, Vec3::new(0.0, DEPTH + 0.4, z))),
            bekker(&soil, shape, size, mass),
        )
    });
    game.frames(48);
    let (rested, dug) = (
        bodies.map(|(body, _)| game.position(body)),
        game.summary(ground).dug,
    );
    for _ in 0..32 {
        game.update();
        for ((body, _), rested) in bodies.iter().zip(rested) {
            let moved = game.position(*body) - rested;
            assert!(
                moved.length() < 0.001,
                "the body at {rested} has moved by {moved}"
            );
        }
    }
    assert!(game.summary(ground).dug < 1.01 * dug, "they dig");
    for ((_, expected), at) in bodies.into_iter().zip(rested) {
        let sunk = DEPTH + slope * at.x + 0.25 * slope.hypot(1.0) - at.y;
        assert_near(sunk, expected, 0.003 + 0.01 * slope);
        assert_near(game.depth(ground, at.x, at.z), expected, 0.006);
        assert!(at.x.abs() < 0.5, "it has slid to {at}");
    }
}

#[test]
fn bodies_rest_at_bekkers_depth_in_snow() {
    come_to_rest(Soil::snow(), 0.0, 60.0);
}

#[test]
fn bodies_rest_at_bekkers_depth_in_sand() {
    come_to_rest(Soil::sand(), 0.0, 500.0);
}

#[test]
fn bodies_rest_at_bekkers_depth_on_a_slope() {
    come_to_rest(Soil::snow(), 0.1, 130.0);
}

#[test]
fn a_box_holds_on_a_steep_dune_where_a_ball_rolls_away() {
    let (mut game, _) = hill(covered_with(Soil::sand()), 0.4);
    let held = game.spawn(body(
        Collider::cuboid(0.6, 0.2, 0.6),
        100.0,
        Vec3::new(0.0, 0.55, 2.0),
    ));
    let ball = game.spawn(body(Collider::sphere(0.3), 20.0, Vec3::Y * 0.65));
    game.frames(24);
    let rested = game.position(held);
    game.frames(16);
    assert_near(game.position(held).distance(rested), 0.0, 0.001);
    assert!(game.position(ball).x < -3.0);
}

#[test]
fn an_upright_capsule_and_a_thin_plank_rest_at_their_depth() {
    let (mut game, _) = hill(covered_with(Soil::snow()), 0.0);
    let walker = game.spawn((
        body(Collider::capsule(0.3, 1.0), 80.0, Vec3::Y * 1.1),
        LockedAxes::ROTATION_LOCKED,
    ));
    let plank = game.spawn(body(
        Collider::cuboid(0.3, 0.02, 2.0),
        10.0,
        Vec3::new(3.0, 0.4, 0.0),
    ));
    game.frames(32);
    let sinkage = |shape, size, mass| DEPTH - bekker(&Soil::snow(), shape, size, mass);
    assert_near(
        game.position(walker).y - 0.8,
        sinkage(Shape::Capsule, Vec2::splat(0.6), 80.0),
        0.003,
    );
    assert_near(
        game.position(plank).y - 0.01,
        sinkage(Shape::Box, Vec2::new(0.3, 2.0), 10.0),
        0.003,
    );
    assert!(game.get::<AngularVelocity>(plank).length() < 0.01);
}

#[test]
fn a_ball_drops_into_a_rut_that_a_wide_box_spans() {
    let (mut game, ground) = hill(covered_with(Soil::snow()), 0.0);
    let rut = Contact::new(Shape::Box, DVec2::ZERO)
        .with_size(0.4, 8.0)
        .with_depth(0.2);
    game.get::<Ground>(ground).press(&rut).unwrap();
    let ball = game.spawn(body(Collider::sphere(0.15), 1.0, Vec3::Y * 0.5));
    let wide = game.spawn(body(
        Collider::cuboid(1.5, 0.2, 1.0),
        10.0,
        Vec3::new(0.0, 0.5, 2.0),
    ));
    game.frames(32);
    assert_near(game.position(ball).y - 0.15, DEPTH - 0.2, 0.003);
    assert_near(game.position(wide).y - 0.1, DEPTH, 0.02);
}

#[test]
fn a_light_wheel_bears_the_load_that_its_deformer_states() {
    let (mut game, _) = hill(covered_with(Soil::snow()), 0.0);
    let deformer = Deformer::wheel(0.4, 0.3)
        .with_right(Dir3::Y)
        .with_mass(100.0);
    // As a chassis on soft springs would, this adds weight and no inertia.
    let chassis = (
        ConstantForce::new(0.0, -80.0 * 9.81, 0.0),
        LockedAxes::new().lock_rotation_z(),
    );
    let wheel = game.spawn((
        body(Collider::cylinder(0.4, 0.3), 20.0, Vec3::Y * 0.7),
        deformer,
        chassis,
    ));
    game.get::<Transform>(wheel).rotation = Quat::from_rotation_z(FRAC_PI_2);
    game.frames(48);
    let expected = bekker(&Soil::snow(), Shape::Wheel, Vec2::new(0.3, 0.8), 100.0);
    for _ in 0..8 {
        game.update();
        assert_near(game.position(wheel).y - 0.4, DEPTH - expected, 0.005);
        assert_near(game.get::<LinearVelocity>(wheel).length(), 0.0, 0.02);
    }
}

#[test]
fn what_ignores_soil_lies_on_the_hard_ground_until_that_is_despawned() {
    let (mut game, ground) = hill(covered_with(Soil::snow()), 0.1);
    let sunk = game.spawn(body(
        Collider::cuboid(0.5, 0.5, 0.5),
        10.0,
        Vec3::new(5.0, 1.1, 0.0),
    ));
    game.frames(8);
    game.world_mut().entity_mut(sunk).insert(IgnoreSoil);
    game.update();
    let contacts = game.summary(ground).contacts;
    game.frames(16);
    let at = game.position(sunk);
    assert_near(at.y, 0.1 * at.x + 0.25, 0.01);
    assert_eq!(game.summary(ground).contacts, contacts);

    game.world_mut().despawn(ground);
    game.frames(8);
    assert_eq!(game.all::<Collider>(), [sunk]);
    assert!(game.position(sunk).y < 0.0);
}

#[test]
fn bodies_rest_on_a_scaled_bridge_and_under_it() {
    let physics = (
        TransformPlugin,
        PhysicsPlugins::default(),
        TroddenPhysicsPlugin::new(),
    );
    let mut game = Game::server((AssetPlugin::default(), bevy::mesh::MeshPlugin, physics));
    let mesh = game.world_mut().add_asset::<Mesh>(Plane3d::default());
    let place = Transform::from_xyz(0.0, 2.0, 0.0).with_scale(Vec3::splat(4.0));
    game.spawn((GroundMesh::new(mesh, covered_with(Soil::snow())), place));
    game.spawn(snow());
    game.update();
    game.set_rate(16.0);
    let ball = |x, y| body(Collider::sphere(0.25), 30.0, Vec3::new(x, y, 0.0));
    let [over, under] = [2.7, 1.2].map(|y| game.spawn(ball(1.0, y)));
    let sunk = game.spawn((ball(-1.5, 2.7), IgnoreSoil));
    let beside = game.spawn((ball(-2.5, 2.7), IgnoreSoil));
    game.frames(32);
    let rest = 0.25 + DEPTH - bekker(&Soil::snow(), Shape::Sphere, Vec2::splat(0.5), 30.0);
    for (body, height) in [
        (over, 2.0 + rest),
        (under, rest),
        (sunk, 2.25),
        (beside, 0.25),
    ] {
        assert_near(game.position(body).y, height, 0.005);
    }
}

#[test]
fn a_pause_stores_up_no_force() {
    let (mut game, _) = hill(covered_with(Soil::snow()), 0.0);
    let ball = game.spawn(body(Collider::sphere(0.25), 30.0, Vec3::Y * 0.55));
    game.frames(24);
    let rested = game.position(ball);
    game.world_mut().resource_mut::<Time<Physics>>().pause();
    game.frames(8);
    game.world_mut().resource_mut::<Time<Physics>>().unpause();
    game.frames(2);
    assert_near(game.position(ball).distance(rested), 0.0, 0.001);
}

#[test]
fn a_light_crate_rests_on_top_of_a_heap() {
    let (mut game, ground) = hill(covered_with(Soil::snow()), 0.0);
    let heap = Contact::heap(DVec2::ZERO, 0.9).with_size(4.0, 4.0);
    game.get::<Ground>(ground).press(&heap).unwrap();
    game.frames(2);
    let top = -game.depth(ground, 0.0, 0.0);
    let load = game.spawn(body(
        Collider::cuboid(0.3, 0.3, 0.3),
        0.5,
        Vec3::Y * (DEPTH + 0.45),
    ));
    game.frames(48);
    assert_near(top, 0.215, 0.015);
    assert_near(-game.depth(ground, 0.0, 0.0), top, 0.025);
    assert_near(game.position(load).y - 0.15, DEPTH + top, 0.03);
}

fn sleeper(collider: Collider, mass: f32, at: Vec3) -> impl Bundle {
    (
        RigidBody::Dynamic,
        collider,
        Mass(mass),
        Transform::from_translation(at),
    )
}

#[test]
fn a_sleeping_crate_falls_into_the_pit_that_is_dug_under_it() {
    let (mut game, ground) = hill(covered_with(Soil::sand()), 0.0);
    let load = game.spawn(sleeper(
        Collider::cuboid(0.4, 0.4, 0.4),
        20.0,
        Vec3::Y * 0.51,
    ));
    game.frames(40);
    assert_eq!(game.all::<Sleeping>(), [load]);
    let scoop = Contact::scoop(DVec2::ZERO, 2.0, 0.2).with_size(2.0, 2.0);
    game.get::<Ground>(ground).press(&scoop).unwrap();
    game.frames(16);
    let pit = game.depth(ground, 0.0, 0.0);
    assert!(pit > 0.15);
    assert_near(game.position(load).y - 0.2, DEPTH - pit, 0.02);
}

#[test]
fn a_dab_rebuilds_only_the_colliders_near_it_and_keeps_the_games_settings() {
    let (mut game, ground) = hill(covered_with(Soil::snow()), 0.0);
    let heights = Grid::new(513, 513, vec![0.0; 513 * 513]).unwrap();
    let field = Heightfield::new(heights, DVec2::splat(128.0)).unwrap();
    let terrain = Terrain::new(field, GroundMaterial::new([Builtin::Rock])).unwrap();
    game.get::<Ground>(ground).set_surface(terrain);
    let layers = CollisionLayers::new(0b10, 0b01);
    game.world_mut().entity_mut(ground).insert((
        Friction::ZERO.with_combine_rule(CoefficientCombine::Min),
        layers,
    ));
    game.frames(2);
    let tiles = game.all::<Collider>();
    let shapes = |game: &mut Game| {
        Vec::from_iter(
            tiles
                .iter()
                .map(|&tile| game.get::<Collider>(tile).shape().0.clone()),
        )
    };
    let before = shapes(&mut game);

    let cube = |x| {
        sleeper(
            Collider::cuboid(0.4, 0.4, 0.4),
            20.0,
            Vec3::new(x, 0.2, 16.0),
        )
    };
    let lowered = game.spawn(cube(16.0));
    game.frames(24);
    let mut dab = Stroke::new(Tool::Lower, Brush::new(6.0).with_strength(1.0));
    dab.to(
        &mut game.get::<Ground>(ground),
        (16.0, 0.0, 16.0).into(),
        0.3,
    )
    .unwrap();
    game.update();
    let after = shapes(&mut game);
    let rebuilt = before
        .iter()
        .zip(&after)
        .filter(|(a, b)| !std::sync::Arc::ptr_eq(a, b));
    assert!((1..=4).contains(&rebuilt.count()) && tiles.len() == 16);

    let slider = game.spawn((cube(-10.0), LinearVelocity(Vec3::X * 2.0)));
    let ghost = game.spawn((cube(-20.0), CollisionLayers::new(0b100, 0b100)));
    game.frames(16);
    let dent = game
        .get::<Ground>(ground)
        .probe(DVec2::splat(16.0))
        .unwrap()
        .position
        .y as f32;
    assert!(dent < -0.05 && game.position(ghost).y < -1.0);
    assert_near(game.position(lowered).y - 0.2, dent, 0.08);
    assert_near(game.position(slider).x, -8.0, 0.05);
}

#[test]
fn soil_on_a_moving_deck_carries_a_crate() {
    let (mut game, ground) = hill(covered_with(Soil::snow()), 0.0);
    game.world_mut()
        .entity_mut(ground)
        .insert(RigidBody::Kinematic);
    let load = game.spawn(sleeper(
        Collider::cuboid(0.5, 0.5, 0.5),
        40.0,
        Vec3::new(2.0, 0.55, 0.0),
    ));
    game.frames(40);
    let on_deck = |game: &mut Game| {
        let to_deck = game.get::<Transform>(ground).compute_affine().inverse();
        to_deck.transform_point3(game.position(load))
    };
    let before = on_deck(&mut game);
    for frame in 0..48 {
        let share = (frame as f32 / 32.0).min(1.0);
        game.get::<LinearVelocity>(ground).0 = Vec3::new(3.0, 0.5, 0.0) * share;
        game.get::<AngularVelocity>(ground).y = 0.3 * share;
        game.update();
    }
    assert!(game.position(load).x > 6.0);
    assert_near(on_deck(&mut game).distance(before), 0.0, 0.05);
    assert!(
        [1.55, 2.45]
            .iter()
            .all(|&x| game.depth(ground, x, 0.0) < 0.005),
        "it has left a trail"
    );
}

/// The heightmap's squares are 20 m and 40 m wide, so only finer cells can have the hole.
#[test]
fn a_ball_falls_through_a_hole_once_it_is_cut_and_one_beside_it_does_not() {
    let (mut game, ground) = hill(GroundMaterial::new([Builtin::Rock]), 0.0);
    let balls = [3.0, 4.6, -9.0]
        .map(|x| game.spawn(body(Collider::sphere(0.2), 5.0, Vec3::new(x, 0.2, 7.0))));
    let mut cut = |x: f64| {
        let mut stroke = Stroke::new(Tool::CutHole, Brush::new(1.0));
        (stroke.to(&mut game.get::<Ground>(ground), [x, 0.0, 7.0].into(), 0.0)).unwrap();
        game.frames(16);
        balls.map(|ball| game.position(ball).y)
    };
    let [fallen, beside, far] = cut(3.0);
    assert!(fallen < -2.0, "{fallen}");
    assert_near(beside, 0.2, 0.01);
    assert_near(far, 0.2, 0.01);
    let [_, beside, far] = cut(-9.0);
    assert!(far < -2.0, "{far}");
    assert_near(beside, 0.2, 0.01);
}
