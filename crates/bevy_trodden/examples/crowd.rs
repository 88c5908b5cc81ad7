//! A hundred thousand walkers, ticked on the GPU. Space changes to the CPU and back, which changes no track.
//!
//! So many are no entities with a `Deformer` each. A squad of a hundred is one mesh, and a system
//! presses all the boots that have landed in a frame at once.

use std::f32::consts::TAU;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::math::DVec2;
use bevy::prelude::*;
use bevy_trodden::prelude::*;

pub(crate) const SQUADS: u16 = 1000;
/// In a squad, in ten ranks.
pub(crate) const WALKERS: u16 = 100;
/// Metres: the snow, the room of a walker along x and z, and how far each squad goes before it starts again.
const SNOW: f32 = 0.2;
const ROOM: Vec2 = Vec2::new(0.55, 0.6);
const MARCH: f32 = 450.0;
/// Metres that a walker goes in a second, in which each foot lands once.
const STRIDE: f32 = 1.2;
/// The meshes of that second, and the metres from the camera within which they are used.
const POSES: u16 = 24;
const NEAR: f32 = 50.0;

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, game)).run()
}

pub(crate) fn game(app: &mut App) {
    app.add_plugins(TroddenPlugin::default().with_backend(Backend::Gpu))
        .add_systems(Startup, spawn)
        .add_systems(Update, ((march, tread).chain(), switch_backend));
}

/// Where it is at the start, and which way it faces.
#[derive(Component)]
pub(crate) struct Squad(Transform);

#[derive(Resource)]
struct SquadMeshes {
    near: Vec<Handle<Mesh>>,
    far: Handle<Mesh>,
}

/// A walker's place in its squad, and how far into its stride it starts.
pub(crate) fn walker(index: u16) -> (Vec3, f32) {
    let random = |step: f32| (f32::from(index) * step).fract();
    let rank = Vec2::new(f32::from(index % 10), f32::from(index / 10)) - 4.5;
    let place = ROOM * (rank + 0.4 * Vec2::new(random(0.754_878), random(0.569_84)) - 0.2);
    (Vec3::new(place.x, 0.0, place.y), random(0.618_034))
}

/// One mesh of what `parts` gives for each walker, at its place in its stride.
fn squad_mesh(parts: impl Fn(f32) -> Vec<(Mesh, Color)>) -> Result<Mesh> {
    let mut all = (0..WALKERS).map(walker).flat_map(|(place, phase)| {
        parts(phase).into_iter().map(move |(mesh, color)| {
            let colors = vec![color.to_linear().to_f32_array(); mesh.count_vertices()];
            (mesh.translated_by(place)).with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
        })
    });
    let mut whole = all.next().ok_or("a squad is empty")?;
    all.try_for_each(|part| whole.merge(&part))?;
    Ok(whole)
}

fn coat(phase: f32) -> Color {
    Color::hsl(
        [8.0, 28.0, 205.0][(97.0 * phase) as usize % 3],
        0.5,
        0.2 + 0.2 * phase,
    )
}

fn skin(phase: f32) -> Color {
    Color::hsl(25.0, 0.35, 0.3 + 0.35 * phase)
}

fn near_mesh(time: f32) -> Result<Mesh> {
    squad_mesh(|phase| {
        let swing = 0.36 * (TAU * (time + phase)).cos();
        let leg = |side: f32| {
            let hanging =
                Mesh::from(Cuboid::new(0.12, 0.85, 0.14)).translated_by(Vec3::NEG_Y * 0.425);
            let hip = Transform::from_xyz(0.1 * side, 0.85, 0.0)
                .with_rotation(Quat::from_rotation_x(-swing * side));
            (hanging.transformed_by(hip), Color::hsl(220.0, 0.1, 0.15))
        };
        let round = |radius, length, height| {
            let capsule = Capsule3d::new(radius, length)
                .mesh()
                .longitudes(7)
                .latitudes(4);
            capsule.build().translated_by(Vec3::Y * height)
        };
        let body = round(0.19, 0.42, 1.1).scaled_by(Vec3::new(1.0, 1.0, 0.7));
        let head = (round(0.1, 0.03, 1.6), skin(phase));
        vec![leg(-1.0), leg(1.0), (body, coat(phase)), head]
    })
}

/// Eight triangles a walker.
fn far_mesh() -> Result<Mesh> {
    let spike = |radius, height, turn, middle| {
        let cone = Cone::new(radius, height).mesh().resolution(3).build();
        cone.transformed_by(
            Transform::from_xyz(0.0, middle, 0.0).with_rotation(Quat::from_rotation_x(turn)),
        )
    };
    squad_mesh(|phase| {
        vec![
            (spike(0.26, 1.7, TAU / 2.0, 0.55), coat(phase)),
            (spike(0.17, 0.35, TAU / 2.0, 1.53), skin(phase)),
        ]
    })
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    let snow = Layer::from(Builtin::Snow).with_soil(Soil::snow(), SNOW);
    let level = Heightfield::level(DVec2::splat(2000.0))?;
    // All ground that is being trodden must be in memory at once: here 3.3 hectares.
    let settings = FieldSettings::default().with_memory_budget_mb(2048.0);
    let mut ground =
        Ground::with_settings(Terrain::new(level, GroundMaterial::new([snow]))?, settings)?;
    // Without fresh snow they would soon have trodden it all flat.
    ground.set_weather(Weather::default().with_snowfall(0.004))?;
    commands.spawn(ground);

    let pose = |pose| Ok(assets.add(near_mesh(f32::from(pose) / f32::from(POSES))?));
    let (near, far) = (
        (0..POSES).map(pose).collect::<Result<_>>()?,
        assets.add(far_mesh()?),
    );
    let cloth = assets.add(StandardMaterial {
        perceptual_roughness: 0.9,
        ..default()
    });
    // Ten columns march both ways. Each has five regiments, of ten pairs of squads.
    for index in 0..SQUADS {
        let [side, pair, regiment, column] =
            [index % 2, index / 2 % 10, index / 20 % 5, index / 100].map(f32::from);
        let stray = (f32::from(index / 2) * 0.618_034).fract() - 0.5;
        let x = 15.0 * (column - 4.5) + 10.0 * ROOM.x * (side - 0.5) + stray;
        let z = MARCH / 5.0 * (regiment + 0.37 * column) + 10.0 * ROOM.y * pair + side * stray;
        let start = Transform::from_xyz(x, 0.3 * SNOW, z)
            .with_rotation(Quat::from_rotation_y(TAU / 2.0 * column));
        commands.spawn((
            Squad(start),
            Mesh3d(far.clone()),
            MeshMaterial3d(cloth.clone()),
        ));
    }
    commands.insert_resource(SquadMeshes { near, far });
    commands.spawn(Sky::default());
    commands.spawn((
        Camera3d::default(),
        Tonemapping::KhronosPbrNeutral,
        Transform::from_xyz(0.0, 6.0, 62.0).looking_at(Vec3::new(-6.0, 0.0, 46.0), Vec3::Y),
    ));
    Ok(())
}

fn march(
    mut squads: Query<(&Squad, &mut Transform, &mut Mesh3d)>,
    camera: Single<&GlobalTransform, With<Camera>>,
    meshes: Res<SquadMeshes>,
    time: Res<Time>,
) {
    let pose = &meshes.near[(time.elapsed_secs().fract() * f32::from(POSES)) as usize];
    for (Squad(start), mut transform, mut mesh) in &mut squads {
        let mut place = start.translation + start.forward() * STRIDE * time.elapsed_secs();
        place.z = place.z.rem_euclid(MARCH) - MARCH / 2.0;
        *transform = start.with_translation(place);
        let is_near = place.distance(camera.translation()) < NEAR;
        mesh.set_if_neq(Mesh3d(if is_near { pose } else { &meshes.far }.clone()));
    }
}

/// Presses a boot for each step that has ended in this frame.
fn tread(
    mut ground: Single<&mut Ground>,
    squads: Query<&Transform, With<Squad>>,
    time: Res<Time>,
) -> Result {
    let mut boots = Vec::new();
    for (place, phase) in (0..WALKERS).map(walker) {
        let steps = |elapsed: std::time::Duration| 2.0 * (elapsed.as_secs_f32() + phase);
        let (before, now) = (steps(time.elapsed() - time.delta()), steps(time.elapsed()));
        for step in before as u32 + 1..=now as u32 {
            let (shape, side) =
                [(Shape::LeftBoot, -1.0), (Shape::RightBoot, 1.0)][step as usize % 2].clone();
            let ahead = STRIDE / 2.0 * (0.5 - (now - step as f32));
            let foot = place + Vec3::new(0.1 * side, 0.0, -ahead);
            boots.extend(squads.iter().map(|squad| {
                let heading = Vec2::NEG_Y.angle_to(squad.forward().xz()).to_degrees() + 8.0 * side;
                let at = squad.transform_point(foot).xz().as_dvec2();
                Contact::new(shape.clone(), at)
                    .with_heading(heading)
                    .with_mass(75.0)
            }));
        }
    }
    Ok(ground.press_all(&boots)?)
}

fn switch_backend(mut backend: ResMut<Backend>, keys: Res<ButtonInput<KeyCode>>) {
    if keys.just_pressed(KeyCode::Space) {
        *backend = if *backend == Backend::Gpu {
            Backend::Cpu
        } else {
            Backend::Gpu
        };
        info!("ticking on {:?}", *backend);
    }
}
