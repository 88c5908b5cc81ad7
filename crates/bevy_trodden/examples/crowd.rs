//! A thousand walkers, ticked on the GPU. Space changes to the CPU and back, which changes no track.

use std::f32::consts::TAU;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::math::DVec2;
use bevy::prelude::*;
use bevy_trodden::prelude::*;

pub(crate) const WALKERS: u16 = 1000;
/// Metres.
const SNOW: f32 = 0.2;
const STEP: f32 = 0.6;

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, game)).run()
}

pub(crate) fn game(app: &mut App) {
    app.add_plugins(TroddenPlugin::default().with_backend(Backend::Gpu))
        .add_systems(Startup, spawn)
        .add_systems(Update, (hop, switch_backend));
}

/// It hops around the origin, on a circle of its own.
#[derive(Component)]
struct Walker {
    radius: f32,
    start: f32,
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    let snow = Layer::from(Builtin::Snow).with_soil(Soil::snow(), SNOW);
    let level = Heightfield::level(DVec2::splat(400.0))?;
    let mut ground = Ground::new(Terrain::new(level, GroundMaterial::new([snow]))?);
    // Without fresh snow they would soon have trodden it all flat.
    ground.set_weather(Weather::default().with_snowfall(0.004))?;
    commands.spawn(ground);

    let body = Capsule3d::new(0.13, 0.4).mesh().longitudes(10).latitudes(6);
    let mesh = assets.add(body.build().translated_by(Vec3::Y * 0.3));
    let coats = [10.0, 40.0, 210.0]
        .map(|hue| assets.add(StandardMaterial::from(Color::hsl(hue, 0.7, 0.45))));
    for (index, coat) in (0..WALKERS).map(f32::from).zip(coats.iter().cycle()) {
        // The golden angle spreads them evenly.
        let walker = Walker {
            radius: (index + 4.0).sqrt(),
            start: index * 0.381_966 * TAU,
        };
        let hoof = Deformer::new(Shape::Hoof).with_size(0.2, 0.22);
        commands.spawn((
            walker,
            hoof,
            Mesh3d(mesh.clone()),
            MeshMaterial3d(coat.clone()),
        ));
    }
    commands.spawn(Sky::default());
    commands.spawn((
        Camera3d::default(),
        Tonemapping::KhronosPbrNeutral,
        Transform::from_xyz(0.0, 5.0, 12.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    Ok(())
}

fn hop(mut walkers: Query<(&Walker, &mut Transform)>, time: Res<Time>) {
    for (walker, mut transform) in &mut walkers {
        let steps = 2.0 * time.elapsed_secs() + walker.start.fract();
        let flight = (2.0 * steps.fract() - 1.0).max(0.0);
        let walked = STEP * (steps.floor() + EaseFunction::SmoothStep.sample_clamped(flight));
        transform.rotation = Quat::from_rotation_y(walker.start + walked / walker.radius);
        let height = SNOW + 0.6 * flight * (1.0 - flight);
        transform.translation = transform.rotation * Vec3::new(walker.radius, height, 0.0);
    }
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
