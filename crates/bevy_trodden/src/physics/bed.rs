//! The colliders of the hard ground.

use avian3d::parry::shape::{HeightField, HeightFieldCellStatus, HeightFieldFlags, SharedShape};
use avian3d::parry::utils::Array2;
use avian3d::prelude::*;
use bevy::prelude::*;
use trodden::Surface;
use trodden::internal::collider::{Part, parts};
use trodden::internal::reader::{have_same_shape, shell};

use crate::Ground;

/// A ground's colliders, and what they were made from. They keep their entities when it changes.
#[derive(Component)]
pub(super) struct Bed {
    tiles: Vec<Entity>,
    surface: Surface,
    placement: Transform,
}

#[derive(Component)]
pub(super) struct BedTile;

/// The body that a ground moves with, and where that was when the ground took its pose.
#[derive(Component)]
pub(super) struct Carrier {
    pub body: Entity,
    pub pose: Isometry3d,
}

#[derive(bevy::ecs::system::SystemParam)]
pub(super) struct Bodies<'w, 's> {
    kinds: Query<'w, 's, &'static RigidBody>,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl Bodies<'_, '_> {
    fn of(&self, entity: Entity) -> Option<(Entity, RigidBody)> {
        let mut lineage = [entity]
            .into_iter()
            .chain(self.parents.iter_ancestors(entity));
        lineage.find_map(|entity| Some((entity, *self.kinds.get(entity).ok()?)))
    }
}

pub(super) fn shape_colliders(
    mut commands: Commands,
    grounds: Query<(Entity, &Ground, Option<&Bed>)>,
    bodies: Bodies,
) {
    for (entity, ground, bed) in &grounds {
        let (surface, placement) = (ground.surface(), ground.placement);
        let before = bed
            .filter(|bed| bed.placement == placement)
            .map(|bed| &bed.surface);
        if before.is_some_and(|before| have_same_shape(before, surface)) {
            continue;
        }
        if bodies.of(entity).is_none() {
            commands.entity(entity).insert(RigidBody::Static);
        }
        let colliders = colliders(surface, before);
        let mut tiles = bed.map_or(Vec::new(), |bed| bed.tiles.clone());
        for spare in tiles.split_off(colliders.len().min(tiles.len())) {
            commands.entity(spare).try_despawn();
        }
        tiles.resize_with(colliders.len(), || {
            commands.spawn((BedTile, ChildOf(entity))).id()
        });
        for (&tile, collider) in tiles.iter().zip(colliders) {
            if let Some((collider, middle)) = collider {
                let place = placement * Transform::from_translation(middle);
                commands.entity(tile).try_insert((collider, place));
            }
        }
        let surface = surface.clone();
        commands.entity(entity).insert(Bed {
            tiles,
            surface,
            placement,
        });
    }
}

/// Each with its middle, and None where it is as `before`.
fn colliders(surface: &Surface, before: Option<&Surface>) -> Vec<Option<(Collider, Vec3)>> {
    let Some(terrain) = surface.as_terrain() else {
        let of_mesh = |mesh| {
            let positions = shell(mesh).vertices.iter().map(|vertex| vertex.position);
            Some((
                Collider::trimesh(positions.collect(), shell(mesh).triangles.clone()),
                Vec3::ZERO,
            ))
        };
        return surface.as_mesh().map(of_mesh).into_iter().collect();
    };
    let parts = parts(terrain, before.and_then(Surface::as_terrain));
    parts
        .into_iter()
        .map(|part| part.map(heightfield))
        .collect()
}

/// With its middle.
fn heightfield(part: Part) -> (Collider, Vec3) {
    let Part {
        middle,
        size,
        cells,
        ..
    } = part;
    let heights = Array2::new(cells.y as usize + 1, cells.x as usize + 1, part.heights);
    // Or what slides would trip over the edges between its triangles.
    let flags = HeightFieldFlags::FIX_INTERNAL_EDGES;
    let mut shape = HeightField::with_flags(heights, Vec3::new(size.x, 1.0, size.y), flags);
    for at in part.holes {
        let removed = HeightFieldCellStatus::CELL_REMOVED;
        shape.set_cell_status(at.y as usize, at.x as usize, removed);
    }
    (
        SharedShape::new(shape).into(),
        Vec3::new(middle.x, 0.0, middle.y),
    )
}

type HasNews<C> = Or<(Changed<Bed>, Changed<C>)>;

/// Gives a ground's component to its colliders. Avian does so only for `Friction`.
pub(super) fn share<C: Component + Copy>(
    mut commands: Commands,
    beds: Query<(&Bed, Ref<C>), HasNews<C>>,
    new: Query<(), Added<BedTile>>,
) {
    for (bed, setting) in &beds {
        for &tile in (bed.tiles.iter()).filter(|tile| setting.is_changed() || new.contains(**tile))
        {
            commands.entity(tile).try_insert(*setting);
        }
    }
}

pub(super) fn find_carriers(
    mut commands: Commands,
    grounds: Query<(Entity, Has<Carrier>), With<Ground>>,
    bodies: Bodies,
    transforms: TransformHelper,
) {
    for (entity, had_carrier) in &grounds {
        let body = bodies.of(entity).filter(|(_, kind)| !kind.is_static());
        let carrier = body.and_then(|(body, _)| {
            let pose = transforms
                .compute_global_transform(body)
                .ok()?
                .to_isometry();
            Some(Carrier { body, pose })
        });
        match carrier {
            Some(carrier) => _ = commands.entity(entity).insert(carrier),
            None if had_carrier => _ = commands.entity(entity).remove::<Carrier>(),
            None => {}
        }
    }
}

pub(super) fn remove_colliders(
    removed: On<Remove, Ground>,
    beds: Query<&Bed>,
    mut commands: Commands,
) {
    if let Ok(bed) = beds.get(removed.entity) {
        for &tile in &bed.tiles {
            commands.entity(tile).try_despawn();
        }
        commands
            .entity(removed.entity)
            .try_remove::<(Bed, Carrier)>();
    }
}
