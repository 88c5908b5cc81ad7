//! A snowy bridge over snowy ground. One ball crosses it and one passes under it, and each marks only
//! the surface that it is on: the bridge is a mesh of the game's, with a field of its own.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::math::DVec2;
use bevy::prelude::*;
use bevy_trodden::prelude::*;

/// Metres.
const RADIUS: f32 = 0.3;

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, game)).run()
}

pub(crate) fn game(app: &mut App) {
    app.add_plugins(TroddenPlugin::default())
        .add_systems(Startup, spawn)
        .add_systems(Update, roll);
}

/// It swings to either side of `middle`, on the first surface below that.
#[derive(Component)]
struct Ball {
    middle: Vec3,
    reach: Vec3,
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    let snow = Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.15);
    let snowy_rock =
        GroundMaterial::new([Builtin::Rock]).with_overlay(Overlay::new(snow).with_max_slope(40.0));
    let level = Heightfield::level(DVec2::splat(200.0))?;
    commands.spawn(Ground::new(Terrain::new(level, snowy_rock.clone())?));

    // The deck and its piers. Any triangle mesh will do, such as one from a glTF file.
    let deck = (Vec3::new(8.0, 0.3, 2.0), Vec3::new(0.0, 1.5, 0.0));
    let piers = [-3.4, 3.4].map(|x| (Vec3::new(0.8, 1.4, 1.6), Vec3::new(x, 0.7, 0.0)));
    for (size, middle) in [deck, piers[0], piers[1]] {
        let mesh = assets.add(Cuboid::from_size(size).into());
        commands.spawn((
            GroundMesh::new(mesh, snowy_rock.clone()),
            Transform::from_translation(middle),
        ));
    }

    for (middle, reach) in [(Vec3::Y * 3.0, Vec3::X * 3.0), (Vec3::Y, Vec3::Z * 3.0)] {
        commands.spawn((
            Ball { middle, reach },
            Deformer::ball(RADIUS),
            Transform::from_translation(middle),
            Mesh3d(assets.add(Sphere::new(RADIUS).into())),
            MeshMaterial3d::<StandardMaterial>(assets.add(Color::srgb(0.8, 0.2, 0.1).into())),
        ));
    }
    commands.spawn(Sky::default());
    commands.spawn((
        Camera3d::default(),
        Tonemapping::KhronosPbrNeutral,
        Transform::from_xyz(3.5, 5.5, 8.0).looking_at(Vec3::Y * 0.7, Vec3::Y),
    ));
    Ok(())
}

fn roll(mut balls: Query<(&Ball, &mut Transform)>, grounds: Grounds, time: Res<Time>) {
    for (ball, mut transform) in &mut balls {
        if let Some(hit) = grounds.below(ball.middle + ball.reach * time.elapsed_secs().sin()) {
            transform.translation = hit.position + Vec3::Y * (RADIUS - hit.offset - 0.04);
        }
    }
}
