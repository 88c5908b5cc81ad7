//! Keeps what is drawn in step with each ground and the cameras.

use bevy::camera::visibility::RenderLayers;
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy::render::storage::ShaderBuffer;
use trodden::Surface;
use trodden_draw::{Layout, MAX_EYES, TrackPages, edited_part};

use super::material::PatchMaterial;
use super::patches::{PatchMeshes, PatchParts, Patches};
use super::uploads::Uploads;
use super::variant::{GroundView, Variant};
use super::writes::Writes;
use crate::{Ground, Sky, Subdivision};

/// How far the drawing of a [`Ground`] has come. The plugin adds this where there is a renderer.
#[derive(Component)]
pub struct Drawn {
    /// What the material was last made from, and how high tracks could be then.
    source: Option<(Surface, Subdivision, GroundView, f32)>,
    material: Handle<PatchMaterial>,
    layout: Layout,
    layout_buffer: Handle<ShaderBuffer>,
    pages: TrackPages,
    pages_buffer: Handle<ShaderBuffer>,
    /// The parent of the patches.
    holder: Entity,
    patches: Patches,
}

impl Drawn {
    /// Whether all tracks in range of the cameras are drawn. After a load or a jump of the camera
    /// that takes some frames, nearest tracks first.
    pub fn is_complete(&self) -> bool {
        self.pages.is_complete()
    }
}

/// A new device has nothing of what the lost one held.
pub(super) fn start_over(
    mut commands: Commands,
    drawn: Query<Entity, With<Drawn>>,
    mut skies: Query<&mut Sky>,
    mut uploads: Uploads,
) {
    uploads.release_stacks(true);
    skies.iter_mut().for_each(|mut sky| sky.set_changed());
    for entity in &drawn {
        commands.entity(entity).remove::<Drawn>();
    }
}

pub(super) fn forget_replaced_ground(replaced: On<Discard, Ground>, mut commands: Commands) {
    commands.entity(replaced.entity).try_remove::<Drawn>();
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

pub(super) fn start_drawing(
    mut commands: Commands,
    grounds: Query<(Entity, &Ground, Option<&Drawn>)>,
    mut materials: ResMut<Assets<PatchMaterial>>,
    mut uploads: Uploads,
) {
    uploads.release_stacks(false);
    for (entity, ground, drawn) in &grounds {
        let surface = ground.surface();
        let source = drawn.and_then(|drawn| drawn.source.as_ref());
        if source.is_some_and(|(before, ..)| is_edit_of(surface, before)) {
            continue;
        }
        let layout = Layout::new(surface, ground.settings().cell_size);
        let pages = TrackPages::new(ground);
        let mut material = PatchMaterial {
            patches: uploads.zeroed_buffer(Layout::BYTES),
            tracks: uploads.zeroed_buffer(pages.buffer_size()),
            mesh: uploads.buffer(layout.mesh_bytes().unwrap_or(&[0; 16])),
            ..default()
        };
        if let Some(terrain) = surface.as_terrain() {
            uploads.heights(terrain.heightfield(), &mut material);
        }
        let holder = (
            Name::new("Patches"),
            Transform::from_scale(ground.baked_scale.recip()),
            Visibility::Inherited,
            ChildOf(entity),
        );
        let drawn = Drawn {
            source: None,
            layout,
            layout_buffer: material.patches.clone(),
            pages,
            pages_buffer: material.tracks.clone(),
            material: materials.add(material),
            holder: commands.spawn(holder).id(),
            patches: default(),
        };
        commands.entity(entity).insert(drawn);
    }
}

/// Whether what draws `old` can be brought up to date, and need not be made anew.
fn is_edit_of(new: &Surface, old: &Surface) -> bool {
    match new
        .as_terrain()
        .zip(old.as_terrain())
        .map(|(new, old)| (new.heightfield(), old.heightfield()))
    {
        Some((new, old)) => {
            new.size() == old.size() && edited_part(new.heights(), old.heights()).is_some()
        }
        None => trodden::internal::reader::have_same_shape(new, old),
    }
}

pub(super) fn update_materials(
    mut grounds: Query<(&Ground, &Subdivision, &mut Drawn)>,
    view: Res<GroundView>,
    mut materials: ResMut<Assets<PatchMaterial>>,
    mut uploads: Uploads,
) {
    for (ground, &subdivision, mut drawn) in &mut grounds {
        let surface = ground.surface();
        // Replaced even by an equal one, since only clones compare quickly.
        let highest = trodden::internal::reader::highest(ground);
        let source = drawn
            .source
            .replace((surface.clone(), subdivision, *view, highest));
        if source == drawn.source {
            continue;
        }
        let Some(mut target) = materials.get_mut(&drawn.material) else {
            continue;
        };
        match (surface, source.as_ref().map(|was| &was.0)) {
            (Surface::Terrain(new), Some(Surface::Terrain(old))) => {
                let field = new.heightfield();
                if let Some(Some(samples)) =
                    edited_part(field.heights(), old.heightfield().heights())
                {
                    uploads.reshape(field, samples, &target);
                    drawn.layout.reshape(field, samples);
                }
            }
            (Surface::Mesh(new), Some(Surface::Mesh(old))) if new.weights() != old.weights() => {
                drawn.layout.repaint(new);
                uploads.writes.buffer(
                    &target.mesh,
                    0,
                    drawn.layout.mesh_bytes().unwrap_or_default().to_vec(),
                );
            }
            _ => {}
        }
        uploads.paint(surface, source.as_ref().map(|was| &was.0), &mut target);
        uploads.material(surface.material(), &mut target);
        let [near, far] = [subdivision.near, subdivision.far].map(f64::from);
        let detail =
            drawn
                .layout
                .configure(surface.material(), highest, near, far, subdivision.max);
        target
            .settings
            .set_detail(&detail, ground.settings().cell_size);
        target.settings.up = trodden::internal::reader::up(surface);
        target.variant = Variant::new(surface, *view);
    }
}

pub(super) fn follow_cameras(
    mut commands: Commands,
    mut grounds: Query<(&mut Ground, &mut Drawn, Option<&RenderLayers>)>,
    cameras: Query<(Entity, &Camera), With<Camera3d>>,
    transforms: TransformHelper,
    meshes: Res<PatchMeshes>,
    mut parts: PatchParts,
    mut writes: ResMut<Writes>,
) {
    let active = cameras.iter().filter(|(_, camera)| camera.is_active);
    let placed = active.filter_map(|(camera, _)| transforms.compute_global_transform(camera).ok());
    let cameras: Vec<DVec3> = placed
        .map(|camera| camera.translation().as_dvec3())
        .collect();
    for (mut ground, mut drawn, layers) in &mut grounds {
        let drawn = &mut *drawn;
        let to_local = ground.pose().inverse();
        let local = cameras
            .iter()
            .map(|&camera| to_local.transform_point3(camera));
        let local = local.filter(|camera| camera.is_finite());
        let eyes: Vec<_> = local
            .take(MAX_EYES)
            .map(|camera| drawn.layout.eye(camera))
            .collect();
        if eyes.is_empty() {
            continue;
        }
        let updated = drawn.pages.update(ground.bypass_change_detection(), &eyes);
        for (offset, bytes) in updated
            .inspect_err(|error| error_once!("{error}"))
            .unwrap_or_default()
        {
            writes.buffer(&drawn.pages_buffer, offset, bytes);
        }
        if let Some(changes) = drawn.layout.update(&eyes, &drawn.pages) {
            let material = MeshMaterial3d(drawn.material.clone());
            let shared = (
                ChildOf(drawn.holder),
                material,
                layers.cloned().unwrap_or_default(),
            );
            drawn
                .patches
                .apply(&mut commands, &mut parts, &changes, &meshes, shared);
            writes.buffer(&drawn.layout_buffer, 0, changes.bytes);
        }
    }
}
