//! A game's own material reads the tracks: a ball breaks through the crust of a lava field. The ground
//! is hidden, and only keeps the tracks.

use bevy::asset::uuid_handle;
use bevy::light::NotShadowCaster;
use bevy::math::DVec2;
use bevy::pbr::{ExtendedMaterial, MaterialExtension};
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::render::storage::ShaderBuffer;
use bevy::shader::ShaderRef;
use bevy_trodden::Drawn;
use bevy_trodden::prelude::*;

const SHADER: Handle<Shader> = uuid_handle!("0b7f6f0e-52c1-4f0a-8f43-6a1d2c9e5b10");
/// Metres.
const SIDE: f32 = 8.0;
const DEPTH: f32 = 0.15;
const RADIUS: f32 = 0.3;

#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Crust {
    #[storage(200, read_only)]
    tracks: Handle<ShaderBuffer>,
}

impl MaterialExtension for Crust {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }
}

type FloorMaterial = ExtendedMaterial<StandardMaterial, Crust>;

#[derive(Component)]
struct Floor;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, TroddenPlugin::default(), game))
        .run()
}

pub(crate) fn game(app: &mut App) {
    app.add_plugins(MaterialPlugin::<FloorMaterial>::default())
        .add_systems(Startup, spawn)
        .add_systems(Update, roll)
        .add_observer(bind_tracks);
}

fn spawn(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut shaders: ResMut<Assets<Shader>>,
) -> Result {
    // A game would load this from its assets.
    let shader = Shader::from_wgsl(include_str!("own_material.wgsl"), "own_material.wgsl");
    shaders.insert(&SHADER, shader)?;

    let crust = Layer::from(Builtin::Rock).with_soil(Soil::snow(), DEPTH);
    let terrain = Terrain::new(
        Heightfield::level(DVec2::splat(SIDE.into()))?,
        GroundMaterial::new([crust]),
    )?;
    commands.spawn((Ground::new(terrain), Visibility::Hidden));
    let floor = Plane3d::default().mesh().size(SIDE, SIDE).subdivisions(199);
    commands.spawn((
        Floor,
        Mesh3d(assets.add(floor.into())),
        Transform::from_xyz(0.0, DEPTH, 0.0),
        NotShadowCaster,
    ));
    commands.spawn((
        Deformer::ball(RADIUS),
        Mesh3d(assets.add(Sphere::new(RADIUS).into())),
        MeshMaterial3d::<StandardMaterial>(assets.add(Color::WHITE.into())),
    ));
    commands.spawn(Sky::default());
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(0.0, 4.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    Ok(())
}

/// The buffer of tracks is new whenever `Drawn` is.
fn bind_tracks(
    inserted: On<Insert, Drawn>,
    grounds: Query<&Drawn>,
    floor: Single<Entity, With<Floor>>,
    mut materials: ResMut<Assets<FloorMaterial>>,
    mut commands: Commands,
) -> Result {
    let base = StandardMaterial::from(Color::srgb(0.16, 0.15, 0.15));
    let extension = Crust {
        tracks: grounds.get(inserted.entity)?.tracks(),
    };
    let material = materials.add(FloorMaterial { base, extension });
    commands.entity(*floor).insert(MeshMaterial3d(material));
    Ok(())
}

fn roll(mut ball: Single<&mut Transform, With<Deformer>>, time: Res<Time>) {
    let angle = time.elapsed_secs();
    let at = Vec2::from_angle(angle) * (1.6 + 0.8 * (0.37 * angle).sin());
    ball.translation = Vec3::new(at.x, RADIUS + 0.03, at.y);
}
