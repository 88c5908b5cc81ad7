//! A truck crosses a world that is 30 km wide, in chunks that come and go around it. A and D steer,
//! and Space is for a blizzard. Turn back: its ruts are still there.
//!
//! With the argument `headless` it drives all the way as fast as it can, without a window.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::math::DVec2;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_trodden::Figure;
use bevy_trodden::prelude::*;
use bevy_trodden::trodden::Grid;

/// Metres: a chunk's side, and from the middle of the world to its edge.
const SIZE: f64 = 128.0;
const EDGE: f64 = 15_000.0;
const SAMPLES: u32 = 65;
/// Metres a second.
const SPEED: f32 = 18.0;

fn main() -> AppExit {
    let mut app = App::new();
    match std::env::args().nth(1).as_deref() {
        Some("headless") => {
            (app.add_plugins((MinimalPlugins, bevy::log::LogPlugin::default(), game)))
                .insert_resource(TimeUpdateStrategy::ManualDuration(
                    std::time::Duration::from_secs(1) / 60,
                ))
        }
        _ => (app.add_plugins((DefaultPlugins, game)))
            .add_systems(Startup, set_stage)
            .add_systems(Update, (steer, watch).chain().after(drive)),
    };
    app.run()
}

pub(crate) fn game(app: &mut App) {
    app.add_plugins(TroddenPlugin::default())
        .add_systems(Startup, spawn)
        .add_systems(Update, (drive, report));
}

fn height(at: DVec2) -> f32 {
    let hills = 9.0 * (at.x / 170.0).sin() * (at.y / 130.0).cos();
    (hills + 1.5 * (at.x / 31.0 + (at.y / 47.0).sin()).sin()) as f32
}

/// It runs on another thread, and could as well read a file.
fn terrain(chunk: IVec2) -> Result<Option<Terrain>> {
    let middle = chunk.as_dvec2() * SIZE;
    if middle.abs().max_element() > EDGE + SIZE {
        return Ok(None);
    }
    let sample = |index: u32| {
        let share =
            UVec2::new(index % SAMPLES, index / SAMPLES).as_dvec2() / f64::from(SAMPLES - 1);
        height(middle + (share - 0.5) * SIZE)
    };
    let heights = Grid::new(
        SAMPLES,
        SAMPLES,
        (0..SAMPLES * SAMPLES).map(sample).collect(),
    )?;
    let hills = Heightfield::new(heights, DVec2::splat(SIZE))?;
    // So that slopes agree along the borders.
    let hills = hills.with_surroundings(|at| height(middle + at))?;
    let snow = Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.2);
    Ok(Some(Terrain::new(hills, GroundMaterial::new([snow]))?))
}

fn spawn(mut commands: Commands) -> Result {
    commands.spawn(Chunks::new(SIZE, terrain)?.with_radius(2.0 * SIZE)?);
    let start =
        Transform::from_xyz(-EDGE as f32, 0.0, 0.0).looking_to(Vec3::new(1.0, 0.0, 0.1), Vec3::Y);
    commands.spawn((Figure::Truck, ChunkLoader, start));
    Ok(())
}

fn drive(mut truck: Single<&mut Transform, With<Figure>>, grounds: Grounds, time: Res<Time>) {
    let ahead = truck.translation + truck.forward() * SPEED * time.delta_secs();
    // It waits for a chunk that has yet to load, and stops at the edge of the world.
    if let Some(hit) = grounds.at(ahead.x, ahead.z) {
        truck.translation = ahead.with_y(hit.position.y - hit.offset);
    }
}

fn report(
    truck: Single<&Transform, With<Figure>>,
    grounds: Query<&Ground>,
    mut last: Local<i32>,
    mut exit: MessageWriter<AppExit>,
) {
    let kilometres = ((f64::from(truck.translation.x) + EDGE) / 1000.0) as i32;
    if std::mem::replace(&mut *last, kilometres) != kilometres {
        let bytes: usize = grounds.iter().map(|ground| ground.usage().bytes).sum();
        info!(
            "{kilometres} km: {} chunks, whose tracks take {} MiB",
            grounds.count(),
            bytes >> 20
        );
        exit.write_batch((kilometres >= 30).then_some(AppExit::Success));
    }
}

fn set_stage(mut commands: Commands) {
    commands.spawn(Sky::default());
    commands.spawn((Camera3d::default(), Tonemapping::KhronosPbrNeutral));
}

fn steer(
    mut truck: Single<&mut Transform, With<Figure>>,
    mut world: Single<&mut Chunks>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
) -> Result {
    let left = f32::from(keys.pressed(KeyCode::KeyA)) - f32::from(keys.pressed(KeyCode::KeyD));
    truck.rotate_y(0.6 * left * time.delta_secs());
    if keys.just_pressed(KeyCode::Space) || keys.just_released(KeyCode::Space) {
        let snowfall = 0.02 * f32::from(keys.pressed(KeyCode::Space));
        world.set_weather(Weather::default().with_snowfall(snowfall))?;
    }
    Ok(())
}

fn watch(
    mut camera: Single<&mut Transform, (With<Camera3d>, Without<Figure>)>,
    truck: Single<&Transform, With<Figure>>,
) {
    let eye = Transform::from_translation(truck.transform_point(Vec3::new(4.0, 6.0, 13.0)));
    **camera = eye.looking_at(truck.translation, Vec3::Y);
}
