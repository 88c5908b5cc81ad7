//! An Avian buggy in snow: drive with W, A, S and D or the arrow keys.
//!
//! Nothing here presses the ground or holds the buggy up: its colliders are enough. It labours through
//! fresh snow, and is quicker in its own ruts. Run it with `--features avian`.

use std::f32::consts::FRAC_PI_2;

use avian3d::prelude::*;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::math::DVec2;
use bevy::prelude::*;
use bevy_trodden::prelude::*;

/// Newtons.
const THRUST: f32 = 1300.0;
/// Metres a second.
const TOP_SPEED: f32 = 12.0;

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, game)).run()
}

pub(crate) fn game(app: &mut App) {
    app.add_plugins((
        TroddenPlugin::default(),
        PhysicsPlugins::default(),
        TroddenPhysicsPlugin::new(),
    ))
    .add_systems(Startup, (spawn_world, spawn_buggy))
    .add_systems(FixedUpdate, drive)
    .add_systems(Update, follow);
}

#[derive(Component)]
pub(crate) struct Buggy;

/// The radians that it steers by.
#[derive(Component)]
struct Wheel(f32);

fn spawn_world(mut commands: Commands) -> Result {
    let snow = Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.25);
    let level = Heightfield::level(DVec2::splat(1000.0))?;
    commands.spawn(Ground::new(Terrain::new(
        level,
        GroundMaterial::new([snow]),
    )?));
    commands.spawn(Sky::default());
    commands.spawn((Camera3d::default(), Tonemapping::KhronosPbrNeutral));
    Ok(())
}

fn spawn_buggy(mut commands: Commands, assets: Res<AssetServer>) {
    let look = |mesh: Mesh, color: Color| {
        (
            Mesh3d(assets.add(mesh)),
            MeshMaterial3d::<StandardMaterial>(assets.add(color.into())),
        )
    };
    // A cylinder on its side, as a child of the body, is a wheel that rolls freely.
    let wheel = |x, z, steering| {
        (
            Wheel(steering),
            Collider::cylinder(0.4, 0.3),
            Mass(20.0),
            Transform::from_xyz(x, -0.2, z).with_rotation(Quat::from_rotation_z(FRAC_PI_2)),
            look(Cylinder::new(0.4, 0.3).into(), Color::srgb(0.1, 0.1, 0.1)),
        )
    };
    commands.spawn((
        Buggy,
        RigidBody::Dynamic,
        Collider::cuboid(1.1, 0.35, 2.4),
        Mass(320.0),
        TransformInterpolation,
        Transform::from_xyz(0.0, 0.9, 0.0),
        look(
            Cuboid::new(1.1, 0.35, 2.4).into(),
            Color::srgb(0.9, 0.35, 0.05),
        ),
        children![
            wheel(-0.75, -0.9, 0.4),
            wheel(0.75, -0.9, 0.4),
            wheel(-0.75, 0.9, 0.0),
            wheel(0.75, 0.9, 0.0),
            (
                Transform::from_xyz(0.0, 0.35, 0.3),
                look(
                    Cuboid::new(0.9, 0.4, 1.0).into(),
                    Color::srgb(0.15, 0.2, 0.25)
                ),
            ),
        ],
    ));
}

fn drive(
    mut buggy: Single<Forces, With<Buggy>>,
    mut wheels: Query<(&Wheel, &mut Transform)>,
    keys: Res<ButtonInput<KeyCode>>,
) {
    use KeyCode::*;
    let held = |either: [KeyCode; 2]| f32::from(keys.any_pressed(either));
    let throttle = held([KeyW, ArrowUp]) - held([KeyS, ArrowDown]);
    let push = buggy.rotation().0 * Vec3::NEG_Z * throttle;
    let spare = 1.0 - buggy.linear_velocity().dot(push).max(0.0) / TOP_SPEED;
    buggy.apply_force(THRUST * spare * push);

    let turn = held([KeyA, ArrowLeft]) - held([KeyD, ArrowRight]);
    for (Wheel(steering), mut transform) in &mut wheels {
        let aim = Quat::from_rotation_y(turn * steering) * Quat::from_rotation_z(FRAC_PI_2);
        transform.rotation = transform.rotation.slerp(aim, 0.1);
    }
}

fn follow(
    buggy: Single<&Transform, With<Buggy>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Buggy>)>,
) {
    let eye = buggy.translation + buggy.back().with_y(0.0) * 8.0 + Vec3::Y * 3.5;
    **camera = Transform::from_translation(eye).looking_at(buggy.translation, Vec3::Y);
}
