//! Keeps one entity for each patch of a ground, so that Bevy culls and batches them for every view.

use bevy::asset::RenderAssetUsages;
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::NoAutoAabb;
use bevy::mesh::{Indices, MeshTag, PrimitiveTopology};
use bevy::prelude::*;
use trodden_draw::{Layout, PatchChanges};

/// The meshes that patches are instances of.
#[derive(Resource)]
pub(super) struct PatchMeshes(Vec<Handle<Mesh>>);

impl FromWorld for PatchMeshes {
    fn from_world(world: &mut World) -> Self {
        let meshes = Layout::meshes().map(|(vertices, indices)| {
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

/// The entities of a ground's patches, by their slot in its buffer.
#[derive(Default)]
pub(super) struct Patches(Vec<Option<Entity>>);

impl Patches {
    pub fn apply(
        &mut self,
        commands: &mut Commands,
        changes: &PatchChanges,
        meshes: &PatchMeshes,
        shared: impl Bundle + Clone,
    ) {
        for entity in changes
            .removed
            .iter()
            .filter_map(|&slot| self.0.get_mut(slot)?.take())
        {
            commands.entity(entity).try_despawn();
        }
        for added in &changes.added {
            let patch = (
                Mesh3d(meshes.0[added.mesh].clone()),
                MeshTag(added.slot as u32),
                Aabb::from_min_max(added.bounds[0], added.bounds[1]),
                NoAutoAabb,
                // Its triangles are not where the ground is.
                Pickable::IGNORE,
            );
            self.0.resize(self.0.len().max(added.slot + 1), None);
            self.0[added.slot] = Some(commands.spawn((patch, shared.clone())).id());
        }
        let resized = changes.resized.iter().filter_map(|patch| {
            Some((
                self.0[patch.slot]?,
                Aabb::from_min_max(patch.bounds[0], patch.bounds[1]),
            ))
        });
        commands.try_insert_batch(resized.collect::<Vec<_>>());
    }
}
