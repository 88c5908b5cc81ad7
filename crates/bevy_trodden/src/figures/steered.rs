//! A figure that a game moves.

use bevy::math::{DAffine3, DVec2};
use bevy::prelude::*;
use trodden::{Contact, TrackKind};
use trodden_figures::{Floor, Steering};

use super::puppet::{Puppeteer, Puppets};
use crate::Ground;
use crate::ownership::Ownership;
use crate::passes::ContactIds;

/// Metres above its entity up to which a figure finds ground. It passes under what is higher.
const HEADROOM: f32 = 2.5;

/// A ready-made walker, dog or truck that goes where its entity goes and leaves tracks: a stand-in for a
/// game's own character.
///
/// Move the entity along the ground, facing its `forward`. The figure finds its own height and tilt.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
#[require(Transform, Visibility, Puppets, Steered)]
#[non_exhaustive]
pub enum Figure {
    /// 1.8 m tall and 80 kg. It looks natural up to about 2 m/s.
    Walker,
    /// 2000 kg. The entity is the middle of its rear axle, about which it turns.
    Truck,
    /// 25 kg. The entity is between its fore paws.
    Dog,
}

/// What a figure was in the last frame, and how it stood.
#[derive(Component, Default)]
pub(super) struct Steered(Option<(Figure, Steering)>);

/// Its place and its heading, seen from above.
pub(super) fn place(transform: &GlobalTransform) -> (DVec2, f32) {
    let back = transform.affine().z_axis;
    (
        transform.translation().xz().as_dvec2(),
        (-back.x).atan2(back.z).to_degrees(),
    )
}

pub(super) fn floor<'a>(
    grounds: &'a [&'a trodden::Ground],
    transform: &GlobalTransform,
) -> Floor<'a> {
    Floor {
        ceiling: (transform.translation().y + HEADROOM).into(),
        ..Floor::new(grounds, DAffine3::IDENTITY)
    }
}

pub(super) fn steer(
    mut figures: Query<(Entity, &Figure, &mut Steered)>,
    mut grounds: Query<(Entity, &mut Ground)>,
    transforms: TransformHelper,
    (ids, ownership): (ContactIds, Ownership),
    time: Res<Time>,
) {
    for (entity, &figure, mut steered) in &mut figures {
        let transform = transforms.compute_global_transform(entity).ok();
        let Some(transform) = transform.filter(|pose| pose.affine().inverse().is_finite()) else {
            continue;
        };
        let (at, heading) = place(&transform);
        let kind = match figure {
            Figure::Walker => TrackKind::Boots,
            Figure::Truck => TrackKind::Truck,
            Figure::Dog => TrackKind::Paws,
        };
        steered.0.take_if(|(before, _)| *before != figure);
        let (_, steering) =
            (steered.0).get_or_insert_with(|| (figure, Steering::new(kind, at, heading)));
        let named = |contact: Contact| contact.with_id(ids.of(entity));
        for touch in steering.follow(at, heading, time.delta_secs_f64()) {
            let all: Vec<_> = grounds.iter().map(|(_, ground)| &**ground).collect();
            if let Some((index, contacts)) = touch.land(&floor(&all, &transform))
                && let Some((under, mut ground)) = grounds.iter_mut().nth(index)
                && ownership.presses(entity, under)
                && let Err(error) =
                    ground.press_all(&Vec::from_iter(contacts.into_iter().map(named)))
            {
                warn_once!("figure {entity} leaves no track, since {error}");
            }
        }
    }
}

pub(super) fn show(
    mut figures: Query<(Entity, &Steered, &mut Puppets), With<Figure>>,
    grounds: Query<&Ground>,
    transforms: TransformHelper,
    mut puppeteer: Puppeteer,
) {
    for (entity, steered, mut puppets) in &mut figures {
        let Ok(transform) = transforms.compute_global_transform(entity) else {
            continue;
        };
        let all: Vec<_> = grounds.iter().map(|ground| &**ground).collect();
        let stance = (steered.0.as_ref()).map(|(_, steering)| steering.stance().clone());
        let (floor, to_entity) = (floor(&all, &transform), transform.affine().inverse());
        puppeteer.show(entity, &mut puppets, &[stance], &floor, to_entity);
    }
}
