//! A ball circles through snow, and leaves a furrow.

use bevy::{core_pipeline::tonemapping::Tonemapping, math::DVec2, prelude::*};
use bevy_trodden::prelude::*;

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, game)).run()
}

pub(crate) fn game(app: &mut App) {
    app.add_plugins(TroddenPlugin::default())
        .add_systems(Startup, spawn)
        .add_systems(Update, circle);
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    let snow = Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.2);
    let level = Heightfield::level(DVec2::splat(200.0))?;
    let terrain = Terrain::new(level, GroundMaterial::new([snow]))?;
    commands.spawn(Ground::new(terrain));
    commands.spawn((
        Deformer::ball(0.3),
        Mesh3d(assets.add(Sphere::new(0.3).into())),
        MeshMaterial3d::<StandardMaterial>(assets.add(Color::srgb(0.8, 0.2, 0.1).into())),
    ));
    commands.spawn(Sky::default());
    commands.spawn((
        Camera3d::default(),
        Tonemapping::KhronosPbrNeutral,
        Transform::from_xyz(0.0, 3.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    Ok(())
}

fn circle(mut ball: Single<&mut Transform, With<Deformer>>, time: Res<Time>) {
    let (sin, cos) = time.elapsed_secs().sin_cos();
    ball.translation = Vec3::new(1.5 * cos, 0.42, 1.5 * sin);
}
