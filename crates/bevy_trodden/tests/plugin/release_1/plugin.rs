//! What a game written against `bevy_trodden` 0.1.0 (commit 944c002) relies on: all that `docs/bevy.md`
//! shows, without a window or a GPU. It must keep compiling, unchanged, and succeed.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy::app::Plugins;
use bevy::asset::UnapprovedPathMode;
use bevy::ecs::system::RunSystemOnce;
use bevy::math::DVec2;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_trodden::prelude::*;
use bevy_trodden::trodden::{Grid, Sole};

const DEPTH: f32 = 0.2;

fn main() -> Result {
    let folder = std::env::temp_dir().join(format!("trodden-plugin-v1-{}", std::process::id()));
    std::fs::create_dir_all(&folder)?;
    let outcome = deformers()
        .and_then(|()| gameplay(&folder))
        .and_then(|()| meshes_and_scenes(&folder))
        .and_then(|()| multiplayer())
        .and_then(|()| physics());
    std::fs::remove_dir_all(&folder)?;
    outcome.inspect(|()| println!("plugin_v1 passes"))
}

#[derive(Resource, Default)]
struct Heard {
    contacts: Vec<GroundContact>,
    ticks: Vec<Vec<u8>>,
}

fn listen(
    mut contacts: MessageReader<GroundContact>,
    mut ticks: MessageReader<Ticked>,
    mut heard: ResMut<Heard>,
) {
    heard.contacts.extend(contacts.read().cloned());
    heard
        .ticks
        .extend(ticks.read().map(|Ticked { tick, .. }| tick.to_bytes()));
}

/// A frame is a tick.
fn game<M>(plugins: impl Plugins<M>) -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        plugins,
        TroddenPlugin::default().with_backend(Backend::Cpu),
    ))
    .init_resource::<Heard>()
    .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(
        1.0 / 60.0,
    )))
    .add_systems(PostUpdate, listen.after(TroddenSystems::Tick));
    app.finish();
    app.cleanup();
    app.update();
    app
}

fn material() -> GroundMaterial {
    GroundMaterial::new([Layer::from(Builtin::Snow).with_soil(Soil::snow(), DEPTH)])
}

fn snow() -> Result<Ground> {
    Ok(Ground::new(Terrain::new(
        Heightfield::level(DVec2::splat(100.0))?,
        material(),
    )?))
}

fn spawn(app: &mut App, bundle: impl Bundle) -> Entity {
    app.world_mut().spawn(bundle).id()
}

fn frames(app: &mut App, count: usize) {
    (0..count).for_each(|_| app.update());
}

fn go(app: &mut App, entity: Entity, to: Vec3) {
    app.world_mut()
        .get_mut::<Transform>(entity)
        .expect("it has one")
        .translation = to;
    app.update();
}

fn ground_of(app: &mut App, entity: Entity) -> Mut<'_, Ground> {
    app.world_mut().get_mut(entity).expect("it is a ground")
}

/// Metres that the tracks are deep at an x and z of the world.
fn depth(app: &mut App, x: f32, z: f32) -> f32 {
    let ask = move |grounds: Grounds| grounds.at(x, z).map(|hit| -hit.offset);
    app.world_mut()
        .run_system_once(ask)
        .expect("it runs")
        .expect("there is ground")
}

#[track_caller]
fn near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

fn deformers() -> Result {
    let mut app = game(());
    let settings = FieldSettings::default()
        .with_cell_size(0.01)
        .with_memory_budget_mb(64.0)
        .with_tick_rate(60);
    let terrain = Terrain::new(Heightfield::level(DVec2::splat(100.0))?, material())?;
    let ground = spawn(
        &mut app,
        (
            Ground::with_settings(terrain, settings)?,
            Subdivision::new(1.0, 25.0).with_max(64),
        ),
    );
    spawn(&mut app, Sky::new(290.0, 25.0));

    let pixels = (0..64).map(|index| {
        [
            f32::from(u8::from(
                (2..6).contains(&(index % 8)) && (2..6).contains(&(index / 8)),
            )),
            1.0,
        ]
    });
    let sole = Shape::Sole(Sole::from_image(
        &Grid::new(8, 8, pixels.collect())?,
        None,
        false,
    )?);
    let shapes = [
        Shape::Box,
        Shape::Disc,
        sole,
        Shape::LeftBoot,
        Shape::RightBoot,
        Shape::Paw,
        Shape::Hoof,
    ];
    for (x, shape) in shapes.into_iter().enumerate() {
        spawn(
            &mut app,
            (
                Deformer::new(shape),
                Transform::from_xyz(x as f32, DEPTH, 0.0),
            ),
        );
    }
    let block = || Deformer::new(Shape::Box).with_size(0.5, 0.5);
    spawn(
        &mut app,
        (
            block().with_sink(0.15).with_mass(10.0),
            Transform::from_xyz(0.0, DEPTH, 2.0),
        ),
    );
    spawn(
        &mut app,
        (block(), Transform::from_xyz(1.0, DEPTH + 0.1, 2.0)),
    );
    let hung = block()
        .with_offset(Vec3::NEG_Y)
        .with_right(Dir3::Z)
        .with_slack(0.1);
    spawn(&mut app, (hung, Transform::from_xyz(2.0, DEPTH + 1.0, 2.0)));
    frames(&mut app, 3);
    (0..3).for_each(|x| near(depth(&mut app, x as f32, 0.0), 0.05, 0.003));
    for x in 3..7 {
        let deepest = (-8..8)
            .map(|z| depth(&mut app, x as f32, z as f32 * 0.01))
            .fold(0.0, f32::max);
        near(deepest, 0.04, 0.02);
    }
    near(
        depth(&mut app, 0.0, 2.0),
        Soil::snow().sinkage(10.0 * 9.81 / 0.25, 0.5),
        0.002,
    );
    assert_eq!(depth(&mut app, 1.0, 2.0), 0.0);
    near(depth(&mut app, 2.0, 2.0), 0.05, 0.003);

    // Sweeps are unbroken, and teleports leave no line.
    for (deformer, x, radius) in [
        (Deformer::ball(0.25), -2.0, 0.25),
        (Deformer::wheel(0.4, 0.3), -4.0, 0.4),
    ] {
        let at = |z| Vec3::new(x, DEPTH + radius, z);
        let entity = spawn(&mut app, (deformer, Transform::from_translation(at(0.0))));
        (0..=10).for_each(|step| go(&mut app, entity, at(step as f32 * -0.4)));
        assert!((0..40).all(|step| depth(&mut app, x, step as f32 * -0.1) > 0.025));
        go(&mut app, entity, at(-30.0));
        assert_eq!(depth(&mut app, x, -15.0), 0.0);
        frames(&mut app, 10);
        app.world_mut().entity_mut(entity).insert(Teleported);
        go(&mut app, entity, at(-30.0) + Vec3::X * 0.48);
        assert!(
            depth(&mut app, x + 0.24, -30.0) < 0.01 && depth(&mut app, x + 0.48, -30.0) > 0.025
        );
        assert!(app.world().get::<Teleported>(entity).is_none());
    }
    let heard = &app.world().resource::<Heard>().contacts;
    assert!(
        heard
            .iter()
            .any(|contact| contact.kind == GroundContactKind::Ploughed && contact.speed > 20.0)
    );

    let bone = spawn(
        &mut app,
        (Name::new("foot.L"), Transform::from_xyz(0.1, 0.1, 0.0)),
    );
    let feet = Feet::new([("foot.L", Deformer::new(Shape::Disc))]);
    app.world_mut()
        .spawn((feet, Transform::from_xyz(10.0, DEPTH, 10.0)))
        .add_child(bone);
    frames(&mut app, 3);
    near(depth(&mut app, 10.1, 10.0), 0.05, 0.003);

    // Tracks follow their ground, and the back end may change at any time.
    app.insert_resource(Backend::Gpu);
    go(&mut app, ground, Vec3::new(20.0, -5.0, 0.0));
    ground_of(&mut app, ground).synchronize();
    near(depth(&mut app, 20.0, 0.0), 0.05, 0.003);
    Ok(())
}

#[derive(Component)]
struct Player;

#[derive(Resource, Default)]
struct Steps(Vec<(String, f32)>);

fn stand(mut player: Single<&mut Transform, With<Player>>, grounds: Grounds) {
    if let Some(hit) = grounds.below(player.translation + Vec3::Y) {
        player.translation.y = hit.position.y - hit.offset;
    }
}

fn footsteps(
    mut contacts: MessageReader<GroundContact>,
    grounds: Grounds,
    mut steps: ResMut<Steps>,
) {
    for step in contacts
        .read()
        .filter(|step| step.kind == GroundContactKind::Landed)
    {
        assert_eq!(step.soil.as_ref().map(Soil::name), Some("snow"));
        if let Some(layer) = grounds.layer(step.ground, step.position) {
            steps.0.push((layer.name.clone(), step.depth));
        }
    }
}

fn gameplay(folder: &Path) -> Result {
    let mut app = game(());
    app.init_resource::<Steps>()
        .add_systems(Update, (stand, footsteps));
    let entity = spawn(&mut app, snow()?);
    let player = spawn(
        &mut app,
        (
            Player,
            Deformer::new(Shape::Disc),
            Transform::from_xyz(0.0, 0.7, 0.0),
        ),
    );
    frames(&mut app, 10);
    near(
        app.world()
            .get::<Transform>(player)
            .expect("it has one")
            .translation
            .y,
        DEPTH,
        1e-4,
    );
    let steps = &app.world().resource::<Steps>().0;
    assert_eq!((steps.len(), &*steps[0].0), (1, "snow"));
    near(steps[0].1, 0.05, 0.003);
    assert_eq!(app.world().resource::<Heard>().contacts[0].deformer, player);

    let ask = move |grounds: Grounds| {
        near(
            grounds.height(0.0, 0.0).expect("there is ground"),
            DEPTH - 0.05,
            0.003,
        );
        assert!(grounds.height(60.0, 0.0).is_none() && grounds.below(Vec3::NEG_Y).is_none());
        let hit: GroundHit = grounds
            .raycast(Ray3d::new(Vec3::Y, Dir3::NEG_Y), 5.0)
            .expect("the ray hits");
        near(hit.position.y, DEPTH - 0.05, 0.003);
        assert!(
            hit.ground == entity && hit.normal.y > 0.99 && hit.packing > 0.0 && hit.soil.is_some()
        );
    };
    app.world_mut().run_system_once(ask).expect("it runs");

    app.world_mut().despawn(player);
    let path = folder.join("save.tracks");
    let mut ground = ground_of(&mut app, entity);
    save_tracks(&path, &mut [&mut ground])?;
    ground.reset()?;
    app.update();
    assert_eq!(depth(&mut app, 0.0, 0.0), 0.0);
    let mut ground = ground_of(&mut app, entity);
    load_tracks(&path, &mut [&mut ground])?;
    ground.set_weather(Weather::default().with_snowfall(0.02))?;
    frames(&mut app, 60);
    near(depth(&mut app, 0.0, 0.0), 0.03, 0.003);

    let save = ground_of(&mut app, entity).save()?;
    let snowy = Overlay::new(Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.5));
    let other = GroundMaterial::new([Builtin::Grass, Builtin::Rock])
        .with_cliff(Cliff::new(1))
        .with_overlay(snowy);
    let mut other = Ground::new(Terrain::new(
        Heightfield::level(DVec2::splat(100.0))?,
        other,
    )?);
    assert!(other.load(&save).is_err());
    Ok(other.load_anyway(&save)?)
}

fn meshes_and_scenes(folder: &Path) -> Result {
    let scene =
        "[terrain]\nsize = [16, 16]\n[[overlay]]\nname = 'snow'\nsoil = 'snow'\ndepth = 0.25\n";
    std::fs::write(folder.join("valley.toml"), scene)?;
    let assets = AssetPlugin {
        file_path: folder.display().to_string(),
        unapproved_path_mode: UnapprovedPathMode::Allow,
        watch_for_changes_override: Some(false),
        ..default()
    };
    let mut app = game((assets, bevy::mesh::MeshPlugin));
    let mesh: Handle<Mesh> = app
        .world_mut()
        .add_asset(Plane3d::default().mesh().size(4.0, 4.0));
    let bridge = GroundMesh::new(mesh, material()).with_mapping(TrackMapping::Plane);
    spawn(&mut app, (bridge, Transform::from_xyz(0.0, 3.0, 0.0)));
    spawn(
        &mut app,
        (
            Deformer::new(Shape::Box),
            Transform::from_xyz(0.0, 3.0 + DEPTH, 0.0),
        ),
    );
    frames(&mut app, 3);
    near(depth(&mut app, 0.0, 0.0), 0.05, 0.003);

    app.add_observer(|added: On<Add, Ground>, mut commands: Commands| {
        commands.entity(added.entity).insert(Replica::default());
    });
    let scene = GroundSceneRoot(app.world().resource::<AssetServer>().load("valley.toml"));
    let (root, start) = (spawn(&mut app, scene), Instant::now());
    while app.world().get::<Children>(root).is_none() {
        assert!(start.elapsed().as_secs() < 60, "the scene never loads");
        std::thread::sleep(Duration::from_millis(5));
        app.update();
    }
    let terrain = app.world().get::<Children>(root).expect("it has some")[0];
    assert!(app.world().get::<Replica>(terrain).is_some());
    let ask = |grounds: Grounds| {
        grounds
            .below(Vec3::Y * 2.0)
            .map(|hit| (hit.ground, hit.position.y))
    };
    let (under, height) = app
        .world_mut()
        .run_system_once(ask)
        .expect("it runs")
        .expect("there is ground");
    assert_eq!(under, terrain);
    near(height, 0.25, 1e-4);
    Ok(())
}

fn multiplayer() -> Result {
    let (mut server, mut client) = (game(()), game(()));
    let (own, copy) = (
        spawn(&mut server, snow()?),
        spawn(&mut client, (snow()?, Replica::default())),
    );
    let wheel = spawn(
        &mut server,
        (
            Deformer::wheel(0.5, 0.25).with_mass(200.0),
            Transform::from_xyz(0.0, 0.625, 0.0),
        ),
    );
    for step in 0..60 {
        go(
            &mut server,
            wheel,
            Vec3::new(0.0, 0.625, step as f32 * -0.125),
        );
        if step == 20 {
            // The client joins, and its player presses and tries to reset all tracks.
            let snapshot = ground_of(&mut server, own).save()?;
            ground_of(&mut client, copy).load(&snapshot)?;
            ground_of(&mut client, copy).reset()?;
            ground_of(&mut client, copy)
                .press(&Contact::new(Shape::Hoof, DVec2::new(-5.0, 0.0)).with_mass(100.0))?;
            spawn(
                &mut client,
                (
                    Deformer::new(Shape::Box),
                    Transform::from_xyz(5.0, DEPTH, 0.0),
                ),
            );
        }
        if step >= 20 && step % 4 == 3 {
            frames(&mut client, 4);
            let mut replica = client
                .world_mut()
                .get_mut::<Replica>(copy)
                .expect("it has one");
            for bytes in replica.take_input().iter().map(Tick::to_bytes) {
                ground_of(&mut server, own).queue(&Tick::from_bytes(&bytes)?.contacts_only())?;
            }
            // In any order, with those from before the snapshot.
            for bytes in server
                .world_mut()
                .resource_mut::<Heard>()
                .ticks
                .drain(..)
                .rev()
            {
                replica.receive(Tick::from_bytes(&bytes)?);
            }
        }
    }
    frames(&mut client, 2);
    assert_eq!(
        client
            .world()
            .get::<Replica>(copy)
            .expect("it has one")
            .backlog(),
        0
    );
    near(depth(&mut client, 5.0, 0.0), 0.05, 0.003);
    assert!(
        depth(&mut client, 0.0, -1.0) > 0.08,
        "a client's reset has got through"
    );
    let hash = ground_of(&mut server, own).summary()?.hash;
    println!("LOCKSTEP_HASH {hash:#018x}");
    assert_eq!(ground_of(&mut client, copy).summary()?.hash, hash);
    Ok(())
}

#[cfg(not(feature = "avian"))]
fn physics() -> Result {
    println!("physics is SKIPPED without the feature `avian`");
    Ok(())
}

/// Only what the guide promises, and loosely, so that the forces may improve.
#[cfg(feature = "avian")]
fn physics() -> Result {
    use avian3d::prelude::*;

    let mut app = game((
        TransformPlugin,
        PhysicsPlugins::default(),
        TroddenPhysicsPlugin::new(),
    ));
    spawn(&mut app, snow()?);
    app.update();
    let block = |x| {
        (
            RigidBody::Dynamic,
            Collider::cuboid(0.5, 0.5, 0.5),
            Mass(60.0),
            Transform::from_xyz(x, DEPTH + 0.27, 0.0),
        )
    };
    let (borne, sunk) = (
        spawn(&mut app, block(0.0)),
        spawn(&mut app, (block(3.0), IgnoreSoil)),
    );
    let on_its_side = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let wheel = |x, z| {
        (
            Collider::cylinder(0.4, 0.3),
            Mass(10.0),
            Transform::from_xyz(x, -0.2, z).with_rotation(on_its_side),
        )
    };
    let buggy = spawn(
        &mut app,
        (
            (
                RigidBody::Dynamic,
                Collider::cuboid(1.1, 0.35, 2.4),
                Mass(160.0),
                ConstantForce::new(0.0, 0.0, -800.0),
            ),
            Transform::from_xyz(-5.0, DEPTH + 0.6, 0.0),
            children![
                wheel(-0.75, -0.9),
                wheel(0.75, -0.9),
                wheel(-0.75, 0.9),
                wheel(0.75, 0.9)
            ],
        ),
    );
    frames(&mut app, 150);
    let at = |app: &App, body| {
        app.world()
            .get::<Transform>(body)
            .expect("it has one")
            .translation
    };
    let bekker = Soil::snow().sinkage(60.0 * 9.81 / 0.25, 0.5);
    near(at(&app, borne).y - 0.25, DEPTH - bekker, 0.01);
    near(depth(&mut app, 0.0, 0.0), bekker, 0.01);
    near(at(&app, sunk).y - 0.25, 0.0, 0.02);
    assert_eq!(depth(&mut app, 3.0, 0.0), 0.0);
    assert!(
        at(&app, buggy).z < -3.0,
        "the buggy is at {}",
        at(&app, buggy)
    );
    assert!(depth(&mut app, -5.75, -1.5) > 0.03);
    Ok(())
}

#[test]
fn still_works() {
    main().unwrap();
}
