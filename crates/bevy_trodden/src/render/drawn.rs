//! Runs a renderer for each ground, and hands its frames to Bevy.

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::pbr::RenderMaterialBindings;
use bevy::prelude::*;
use bevy::render::MainWorld;
use bevy::render::storage::ShaderBuffer;
use trodden::{Error, Surface};
use trodden_draw::{Frame, Landscape, LookCache, Renderer, Request};

use super::air::HazeThinning;
use super::bricks::TakesBricks;
use super::engine::BevyEngine;
use super::material::PatchMaterial;
use super::patches::{PatchEntities, PatchMeshes, Patches};
use super::sets::Sets;
use super::view::GroundView;
use crate::backend::GpuPipelines;
use crate::{Ground, LayerFilter, Quality, Sky, Spray, Subdivision};

/// How far the drawing of a [`Ground`] has come. The plugin inserts this where there is a renderer,
/// and again whenever it has to start over: for a surface of another shape, or on a new device.
#[derive(Component)]
pub struct Drawn {
    renderer: Renderer<UntypedHandle>,
    /// The parent of the patches.
    holder: Entity,
    patches: Patches,
    sets: Sets,
}

impl Drawn {
    /// Whether all tracks in range of the cameras are drawn. After a load or a jump of the camera
    /// that takes some frames, nearest tracks first. So does the light along a border, when a terrain
    /// gets a neighbour.
    pub fn is_complete(&self) -> bool {
        self.renderer.is_complete()
    }

    /// Whether the layers' textures are being compressed in the background. That happens once for
    /// each texture on a machine, and they are drawn uncompressed meanwhile.
    pub fn is_compressing(&self) -> bool {
        self.renderer.is_compressing()
    }

    /// The tracks, for a material of your own. Bind this with `#[storage(200, read_only)]`, and
    /// `#import trodden::tracks::track_at` in its shader. The `own_material` example shows how.
    pub fn tracks(&self) -> Handle<ShaderBuffer> {
        self.renderer.bindings().tracks.clone().typed()
    }
}

/// The GPU cannot hold this [`Ground`], so it is not drawn. It still ticks and answers queries, and is
/// tried again when its surface changes.
#[derive(Component, Debug)]
pub struct NotDrawn {
    error: Error,
    surface: Surface,
}

impl NotDrawn {
    /// Which limit it is past.
    pub fn error(&self) -> &Error {
        &self.error
    }
}

#[derive(Resource, Default)]
pub(super) struct Looks(LookCache<UntypedHandle>);

/// Each ground's, in this frame.
#[derive(Resource, Default)]
pub(super) struct Landscapes(EntityHashMap<Landscape>);

/// A new device has nothing of what the lost one held.
pub(super) fn start_over(
    mut commands: Commands,
    grounds: Query<Entity, With<Ground>>,
    mut skies: Query<&mut Sky>,
    mut looks: ResMut<Looks>,
) {
    *looks = default();
    skies.iter_mut().for_each(|mut sky| sky.set_changed());
    for entity in &grounds {
        commands.entity(entity).remove::<(Drawn, NotDrawn)>();
    }
}

pub(super) fn forget_replaced_ground(replaced: On<Discard, Ground>, mut commands: Commands) {
    commands
        .entity(replaced.entity)
        .try_remove::<(Drawn, NotDrawn)>();
}

pub(super) fn despawn_patches(
    removed: On<Discard, Drawn>,
    drawn: Query<&Drawn>,
    mut commands: Commands,
) {
    if let Ok(drawn) = drawn.get(removed.entity) {
        commands.entity(drawn.holder).try_despawn();
    }
}

fn give_up(commands: &mut Commands, entity: Entity, ground: &Ground, error: Error) {
    error!("ground {entity} is not drawn, since {error}");
    let surface = ground.surface().clone();
    commands
        .entity(entity)
        .remove::<Drawn>()
        .insert(NotDrawn { error, surface });
}

pub(super) fn join_terrains(
    grounds: Query<(Entity, &Ground, Option<&Drawn>)>,
    cameras: Cameras,
    mut landscapes: ResMut<Landscapes>,
) {
    let (entities, grounds): (Vec<_>, Vec<_>) = (grounds.iter())
        .map(|(entity, ground, drawn)| (entity, (&**ground, drawn.map(|drawn| &drawn.renderer))))
        .unzip();
    let found = Landscape::of_each(&grounds, &cameras.active());
    landscapes.0 = entities.into_iter().zip(found).collect();
}

pub(super) fn start_drawing(
    mut commands: Commands,
    mut grounds: Query<(Entity, &mut Ground, Option<&Drawn>, Option<&NotDrawn>)>,
    (materials, meshes): (Res<Assets<PatchMaterial>>, Res<PatchMeshes>),
    mut engine: BevyEngine,
    (mut looks, landscapes): (ResMut<Looks>, Res<Landscapes>),
) {
    for (entity, mut ground, drawn, refused) in &mut grounds {
        if drawn.is_some_and(|drawn| drawn.renderer.can_follow(ground.surface()))
            || refused.is_some_and(|refused| refused.surface == *ground.surface())
        {
            continue;
        }
        let Some(landscape) = landscapes.0.get(&entity) else {
            continue;
        };
        let ground = ground.bypass_change_detection();
        let renderer = match Renderer::new(ground, landscape, &mut engine, &mut looks.0) {
            Ok(renderer) => renderer,
            Err(error) => {
                give_up(&mut commands, entity, ground, error);
                continue;
            }
        };
        let holder = (
            Name::new("Patches"),
            ground.placement,
            Visibility::Inherited,
            ChildOf(entity),
        );
        let drawn = Drawn {
            patches: Patches::new(renderer.bands(), meshes.0.clone(), &materials),
            sets: Sets::default(),
            renderer,
            holder: commands.spawn(holder).id(),
        };
        commands.entity(entity).remove::<NotDrawn>().insert(drawn);
    }
}

pub(super) fn stand_meshes(
    mut drawn: Query<(&Ground, &mut Drawn)>,
    grounds: Query<&Ground>,
    mut engine: BevyEngine,
) {
    let is_terrain = |ground: &&trodden::Ground| ground.surface().as_terrain().is_some();
    let terrains: Vec<_> = grounds
        .iter()
        .map(|ground| &**ground)
        .filter(is_terrain)
        .collect();
    for (ground, mut drawn) in &mut drawn {
        drawn
            .renderer
            .stand_in(ground, terrains.iter().copied(), &mut engine);
    }
}

#[derive(SystemParam)]
pub(super) struct Cameras<'w, 's> {
    cameras: Query<'w, 's, (Entity, &'static Camera, &'static Projection), With<Camera3d>>,
    transforms: TransformHelper<'w, 's>,
}

impl Cameras<'_, '_> {
    fn active(&self) -> Vec<trodden_draw::Camera> {
        let active = self
            .cameras
            .iter()
            .filter(|(_, camera, _)| camera.is_active);
        let placed = active.filter_map(|(entity, camera, projection)| {
            let (clip, size) = (
                projection.get_clip_from_view(),
                camera.physical_viewport_size(),
            );
            // A smaller view is cut as finely, also since a target's size is known a frame late.
            let rows = size.map_or(0, |size| size.y).max(1080);
            let is_perspective = clip.w_axis.w == 0.0;
            Some(trodden_draw::Camera {
                position: self
                    .transforms
                    .compute_global_transform(entity)
                    .ok()?
                    .translation()
                    .as_dvec3(),
                focal_length: is_perspective
                    .then(|| f64::from(clip.y_axis.y) * f64::from(rows) / 2.0),
            })
        });
        placed.collect()
    }
}

type Grounds<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        &'static mut Ground,
        &'static mut Drawn,
        &'static Subdivision,
        Option<&'static RenderLayers>,
    ),
>;

pub(super) fn draw(
    mut commands: Commands,
    mut grounds: Grounds,
    (cameras, landscapes, view, time): (Cameras, Res<Landscapes>, Res<GroundView>, Res<Time>),
    (quality, spray, thinning, filter): (
        Res<Quality>,
        Res<Spray>,
        Res<HazeThinning>,
        Res<LayerFilter>,
    ),
    (takes_bricks, pipelines): (Res<TakesBricks>, Res<GpuPipelines>),
    (mut engine, mut looks): (BevyEngine, ResMut<Looks>),
    mut entities: PatchEntities,
) -> Result {
    let cameras = cameras.active();
    for (entity, mut ground, mut drawn, subdivision, layers) in &mut grounds {
        let (ground, drawn) = (ground.bypass_change_detection(), &mut *drawn);
        let request = Request {
            cameras: &cameras,
            landscape: landscapes.0.get(&entity),
            subdivision: trodden_draw::Subdivision {
                near: subdivision.near.into(),
                far: subdivision.far.into(),
                segments: subdivision.max,
            },
            quality: (*quality).into(),
            has_spray: *spray == Spray::On,
            overstep: crate::ticking::overstep(ground, &time),
            seconds: time.elapsed_secs_f64(),
            haze_thinning: thinning.0,
            view: view.debug_view(),
            filter: (&*filter).into(),
            takes_bricks: takes_bricks.get(),
            reads_executor: pipelines.executor_of(ground).is_some(),
        };
        let Frame {
            has_new_bindings,
            patches,
            sets,
            bricks,
            fault,
        } = match drawn
            .renderer
            .update(ground, &request, &mut engine, &mut looks.0)
        {
            Ok(frame) => frame,
            Err(error) => {
                give_up(&mut commands, entity, ground, error);
                continue;
            }
        };
        fault.inspect(|error| error_once!("{error}"));
        if has_new_bindings {
            drawn
                .patches
                .bind(&mut entities, drawn.renderer.bindings())?;
        }
        if let Some(mut pass) = bricks {
            let (slots, executor) = (
                std::mem::take(&mut pass.slots),
                pipelines.executor_of(ground),
            );
            let copy = executor
                .filter(|_| !slots.is_empty())
                .map(|executor| executor.copy_slots(slots));
            match copy {
                // The device is lost, or out of memory.
                Some(None) => _ = commands.entity(entity).remove::<Drawn>(),
                copy => engine
                    .writes
                    .bricks
                    .push((pass, drawn.tracks(), copy.flatten())),
            }
        }
        let shared = || (ChildOf(drawn.holder), layers.cloned().unwrap_or_default());
        drawn.patches.apply(&mut entities, &patches, shared);
        let bindings = (drawn.renderer.bindings(), has_new_bindings);
        drawn.sets.apply(&mut entities, sets, bindings, shared)?;
    }
    Ok(())
}

pub(super) fn sort_materials(
    mut main_world: ResMut<MainWorld>,
    bindings: Res<RenderMaterialBindings>,
) {
    for mut drawn in main_world.query::<&mut Drawn>().iter_mut(&mut main_world) {
        drawn.patches.sort_materials(&bindings);
    }
}
