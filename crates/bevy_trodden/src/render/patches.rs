//! Keeps one entity for each patch of a ground, so that Bevy culls and batches them for every view.

use bevy::asset::RenderAssetUsages;
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::NoAutoAabb;
use bevy::ecs::system::SystemParam;
use bevy::mesh::{Indices, MeshTag, PrimitiveTopology};
use bevy::prelude::*;
use trodden_draw::{PatchChanges, patch_meshes};

/// The meshes that patches are instances of.
#[derive(Resource)]
pub(super) struct PatchMeshes(Vec<Handle<Mesh>>);

impl FromWorld for PatchMeshes {
    fn from_world(world: &mut World) -> Self {
        let meshes = patch_meshes().map(|(vertices, indices)| {
            let mesh = Mesh::new(
                PrimitiveTopology::TriangleList,
                RenderAssetUsages::default(),
            )
            // No shader reads these, but Bevy's normal prepass warns of a mesh without any.
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; vertices.len()])
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vertices)
            .with_inserted_indices(Indices::U16(indices));
            world.add_asset(mesh)
        });
        Self(meshes.collect())
    }
}

/// What a patch's entity is reused by.
type Parts<'w, 's> = Query<
    'w,
    's,
    (
        &'static mut Aabb,
        &'static mut Mesh3d,
        &'static mut Visibility,
    ),
    With<MeshTag>,
>;

#[derive(SystemParam)]
pub(super) struct PatchEntities<'w, 's> {
    commands: Commands<'w, 's>,
    parts: Parts<'w, 's>,
    meshes: Res<'w, PatchMeshes>,
}

/// The entities of a ground's patches, by their slot in its buffer. Dozens change in each frame of
/// a moving camera, so a slot keeps its entity, which is hidden while the slot is free.
#[derive(Default)]
pub(super) struct Patches(Vec<Entity>);

impl Patches {
    pub fn apply<B: Bundle>(
        &mut self,
        entities: &mut PatchEntities,
        changes: &PatchChanges,
        shared: impl Fn() -> B,
    ) {
        let PatchEntities {
            commands,
            parts,
            meshes,
        } = entities;
        for &slot in &changes.removed {
            if let Ok((.., mut visibility)) = parts.get_mut(self.0[slot]) {
                *visibility = Visibility::Hidden;
            }
        }
        for patch in &changes.added {
            let (aabb, mesh) = (
                Aabb::from_min_max(patch.bounds[0], patch.bounds[1]),
                &meshes.0[patch.mesh],
            );
            match self.0.get(patch.slot).map(|&entity| parts.get_mut(entity)) {
                Some(Ok((mut bounds, mut own, mut visibility))) => {
                    *bounds = aabb;
                    visibility.set_if_neq(Visibility::Inherited);
                    if own.0 != *mesh {
                        own.0 = mesh.clone();
                    }
                }
                Some(Err(_)) => {}
                // Its triangles are not where the ground is, so they are not to be picked.
                None => {
                    let new = (
                        Mesh3d(mesh.clone()),
                        MeshTag(patch.slot as u32),
                        aabb,
                        NoAutoAabb,
                        Pickable::IGNORE,
                    );
                    self.0
                        .push(commands.spawn((new, Visibility::Inherited, shared())).id());
                }
            }
        }
    }
}
