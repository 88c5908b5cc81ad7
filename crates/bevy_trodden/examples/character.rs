//! Walk through snow with W, A and D or the arrow keys, and run with Shift.
//!
//! With no arguments the figure is built in, and each boot is an entity with a `Deformer`. Or name a
//! glTF file, its scale and its foot bones, which `Feet` finds. Its `Walk` and `Run` clips are played:
//!
//! ```sh
//! cargo run --example character -- Fox.glb 0.01 \
//!     b_LeftHand_011 b_RightHand_08 b_LeftFoot02_018 b_RightFoot02_022
//! ```

use std::f32::consts::PI;
use std::path::PathBuf;

use bevy::asset::UnapprovedPathMode;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::math::DVec2;
use bevy::prelude::*;
use bevy_trodden::prelude::*;

/// Metres a second.
const WALK: f32 = 1.0;
const RUN: f32 = 2.7;
/// Metres from one print of a boot to its next.
const STRIDE: f32 = 1.1;

fn main() -> Result<AppExit> {
    let mut app = App::new();
    let mut arguments = std::env::args().skip(1);
    if let Some(path) = arguments.next() {
        let scale = arguments.next().and_then(|scale| scale.parse().ok());
        let (Some(scale @ 1.0e-6..=1.0e6), 1..) = (scale, arguments.len()) else {
            return Err("usage: character [FILE.glb SCALE BONE...]".into());
        };
        let path = std::fs::canonicalize(&path).map_err(|error| format!("{path}: {error}"))?;
        app.insert_resource(Model {
            path,
            scale,
            bones: arguments.collect(),
        });
    }
    // The model may be anywhere.
    let assets = AssetPlugin {
        unapproved_path_mode: UnapprovedPathMode::Allow,
        watch_for_changes_override: Some(false),
        ..default()
    };
    Ok(app.add_plugins((DefaultPlugins.set(assets), game)).run())
}

pub(crate) fn game(app: &mut App) {
    let has_model = resource_exists::<Model>;
    let figure = (
        spawn_model.run_if(has_model),
        spawn_figure.run_if(not(has_model)),
    );
    app.add_plugins((TroddenPlugin::default(), register_gltf_types))
        .add_systems(Startup, (spawn_world, figure))
        .add_systems(Update, (steer, (step, animate, follow)).chain());
}

/// What a model is made of. A game with Bevy's default `reflect_auto_register` needs none of this.
fn register_gltf_types(app: &mut App) {
    use bevy::animation::{AnimatedBy, AnimationTargetId};
    use bevy::camera::{primitives::Aabb, visibility::*};
    use bevy::gltf::*;
    use bevy::mesh::{morph::*, skinning::SkinnedMesh};
    app.register_type::<(
        Transform,
        GlobalTransform,
        TransformTreeChanged,
        Name,
        ChildOf,
        Children,
    )>()
    .register_type::<(
        Visibility,
        InheritedVisibility,
        ViewVisibility,
        VisibilityClass,
        Aabb,
    )>()
    .register_type::<(
        Mesh3d,
        SkinnedMesh,
        DynamicSkinnedMeshBounds,
        MorphWeights,
        MeshMorphWeights,
    )>()
    .register_type::<(AnimationPlayer, AnimationTargetId, AnimatedBy)>()
    .register_type::<(GltfSceneName, GltfMeshName, GltfMaterialName)>()
    .register_type::<(
        GltfExtras,
        GltfSceneExtras,
        GltfMeshExtras,
        GltfMaterialExtras,
    )>();
}

#[derive(Resource)]
pub(crate) struct Model {
    pub path: PathBuf,
    pub scale: f32,
    pub bones: Vec<String>,
}

/// It faces +z, as glTF characters do.
#[derive(Component, Default)]
#[require(Transform, Visibility)]
struct Player {
    speed: f32,
    walked: f32,
}

/// How far it is ahead of the left boot, in strides.
#[derive(Component)]
struct Boot(f32);

#[derive(Component)]
struct Clips(Handle<Gltf>);

fn spawn_world(mut commands: Commands) -> Result {
    let snow = Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.15);
    let terrain = Terrain::new(
        Heightfield::level(DVec2::splat(400.0))?,
        GroundMaterial::new([snow]),
    )?;
    // Toes and treads need finer cells than the default 2 cm.
    commands.spawn(Ground::with_settings(
        terrain,
        FieldSettings::default().with_cell_size(0.01),
    )?);
    commands.spawn(Sky::new(290.0, 22.0));
    commands.spawn((Camera3d::default(), Tonemapping::KhronosPbrNeutral));
    Ok(())
}

fn spawn_figure(mut commands: Commands, assets: Res<AssetServer>) {
    let part = |mesh: Mesh, middle: f32, color: Color| {
        let mesh = assets.add(mesh.translated_by(Vec3::Y * middle));
        (
            Mesh3d(mesh),
            MeshMaterial3d::<StandardMaterial>(assets.add(color.into())),
        )
    };
    let boot = |shape, x, phase| {
        (
            // The right of what faces +z is -x.
            Deformer::new(shape).with_right(Dir3::NEG_X).with_sink(0.07),
            Boot(phase),
            Transform::from_xyz(x, 0.0, 0.0),
            part(
                Cuboid::new(0.12, 0.12, 0.3).into(),
                0.05,
                Color::srgb(0.2, 0.13, 0.1),
            ),
        )
    };
    commands.spawn((
        Player::default(),
        children![
            part(
                Capsule3d::new(0.22, 0.35).into(),
                0.7,
                Color::srgb(0.8, 0.2, 0.1)
            ),
            part(Sphere::new(0.15).into(), 1.22, Color::srgb(0.9, 0.7, 0.55)),
            boot(Shape::LeftBoot, 0.12, 0.0),
            boot(Shape::RightBoot, -0.12, 0.5),
        ],
    ));
}

fn spawn_model(mut commands: Commands, model: Res<Model>, assets: Res<AssetServer>) {
    let foot = |bone: &String| {
        let shape = match (model.bones.len(), bone.to_lowercase().contains("left")) {
            (2, true) => Shape::LeftBoot,
            (2, false) => Shape::RightBoot,
            _ => Shape::Paw,
        };
        (bone.clone(), Deformer::new(shape).with_sink(0.03))
    };
    commands.spawn((
        Player::default(),
        Transform::from_scale(Vec3::splat(model.scale)),
        WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset(model.path.clone()))),
        Feet::new(model.bones.iter().map(foot)),
        Clips(assets.load(model.path.clone())),
    ));
}

fn steer(
    player: Single<(&mut Player, &mut Transform)>,
    keys: Res<ButtonInput<KeyCode>>,
    grounds: Grounds,
    time: Res<Time>,
) {
    use KeyCode::*;
    let (mut player, mut transform) = player.into_inner();
    let held = |either: [KeyCode; 2]| f32::from(keys.any_pressed(either));
    let turn = held([KeyA, ArrowLeft]) - held([KeyD, ArrowRight]);
    transform.rotate_y(1.5 * turn * time.delta_secs());
    player.speed = held([KeyW, ArrowUp]) * WALK.lerp(RUN, held([ShiftLeft, ShiftRight]));
    let distance = player.speed * time.delta_secs();
    let next = transform.translation + transform.back() * distance;
    if let Some(hit) = grounds.at(next.x, next.z) {
        // On the undisturbed surface, or it would bob in and out of its own prints.
        transform.translation = next.with_y(hit.position.y - hit.offset);
        player.walked += distance;
    }
}

/// A boot stays where it is for half a stride, and swings in the other half.
fn step(player: Single<&Player>, mut boots: Query<(&Boot, &mut Transform)>) {
    for (Boot(ahead), mut transform) in &mut boots {
        let phase = (player.walked / STRIDE + ahead).fract();
        let swing = (2.0 * phase - 1.0).max(0.0);
        let swung = EaseFunction::SmoothStep.sample_clamped(swing);
        transform.translation.y = 0.14 * (PI * swing).sin();
        transform.translation.z = STRIDE * (0.25 + swung - phase);
    }
}

fn animate(
    mut commands: Commands,
    player: Single<(&Player, &Clips)>,
    animated: Single<(Entity, &mut AnimationPlayer, Has<AnimationGraphHandle>)>,
    (models, assets): (Res<Assets<Gltf>>, Res<AssetServer>),
    mut gaits: Local<Vec<AnimationNodeIndex>>,
) {
    let ((player, Clips(model)), (entity, mut animation, has_graph)) =
        (*player, animated.into_inner());
    if let Some(model) = models.get(model).filter(|_| !has_graph) {
        let clip = |name| {
            model
                .named_animations
                .get(name)
                .or(model.animations.first())
                .cloned()
        };
        let (graph, nodes) =
            AnimationGraph::from_clips(["Walk", "Run"].into_iter().filter_map(clip));
        commands
            .entity(entity)
            .insert(AnimationGraphHandle(assets.add(graph)));
        *gaits = nodes;
    }
    if let Some(&gait) = gaits.get(usize::from(player.speed > WALK)) {
        if !animation.is_playing_animation(gait) {
            animation.stop_all();
        }
        animation
            .play(gait)
            .repeat()
            .set_speed(f32::from(player.speed > 0.0));
    }
}

fn follow(
    player: Single<&Transform, With<Player>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Player>)>,
) {
    let target = player.translation + player.rotation * Vec3::new(0.0, 0.25, -0.7);
    let eye = player.translation + player.rotation * Vec3::new(2.0, 2.0, -2.4);
    **camera = Transform::from_translation(eye).looking_at(target, Vec3::Y);
}
