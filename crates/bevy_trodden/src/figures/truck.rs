//! The pickup: one that drives by itself, and its look on a game's own bodies.

use std::f32::consts::PI;

use bevy::math::{Affine3A, DVec3};
use bevy::prelude::*;
use trodden_figures::{Driving, Model, Pose};

use super::puppet::{Puppeteer, Puppets};
use super::steered::{floor, place};
use crate::Ground;
use crate::ownership::Ownership;
use crate::passes::ContactIds;

/// Metres or degrees from where it was left at which a game has put it elsewhere.
const MOVED: f32 = 0.1;
/// Seconds of the longest frame that it keeps up with.
const LONGEST_FRAME: f32 = 0.5;

/// A ready-made pickup of 2000 kg that moves its own entity by the forces of the soil, with no physics
/// engine. It slides, labours, digs in and follows ruts, but meets no obstacle and never leaves the
/// ground. The entity is amid its wheels.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[require(Transform, Visibility, Puppets, Driven)]
#[non_exhaustive]
pub struct Truck {
    /// From -1 for backwards to 1. At 0 it brakes.
    pub throttle: f32,
    /// From -1 for left to 1.
    pub steering: f32,
}

#[derive(Component, Default)]
pub(super) struct Driven(Option<Driving>);

/// Draws the pickup on a game's own chassis and wheels, whose axles are their x. The entity is amid the
/// hubs, and those are 1.65 m apart across and 3 m along. A tyre's radius is 0.42 m, and its width 0.3.
#[derive(Component, Clone, Copy, Debug)]
#[require(Transform, Visibility, Puppets)]
pub struct Bodywork {
    wheels: [Entity; 4],
}

impl Bodywork {
    /// With the wheels in the order front left, front right, rear left and rear right.
    pub fn new(wheels: [Entity; 4]) -> Self {
        Self { wheels }
    }
}

pub(super) fn drive(
    mut trucks: Query<(Entity, &Truck, &mut Driven)>,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
    mut grounds: Query<(Entity, &mut Ground)>,
    (ids, ownership): (ContactIds, Ownership),
    time: Res<Time>,
) {
    for (entity, truck, mut driven) in &mut trucks {
        let before = transforms.p0().compute_global_transform(entity).ok();
        let Some(before) = before.filter(|pose| pose.affine().inverse().is_finite()) else {
            continue;
        };
        let (at, heading) = place(&before);
        driven.0.take_if(|driving| {
            let (own_at, own_heading) = driving.place();
            let turned = ((own_heading - heading) / 2.0)
                .to_radians()
                .sin()
                .to_degrees();
            (own_at.distance(at) as f32).max(turned.abs()) > MOVED
        });
        let driving = driven.0.get_or_insert_with(|| Driving::new(at, heading));

        let all: Vec<_> = grounds.iter().map(|(_, ground)| &**ground).collect();
        let floor = floor(&all, &before);
        let controls = [truck.throttle, truck.steering].map(|value| {
            if value.is_nan() {
                0.0
            } else {
                value.clamp(-1.0, 1.0)
            }
        });
        let pressed = driving.drive(&floor, controls, time.delta_secs().min(LONGEST_FRAME));
        let (at, heading) = driving.place();
        let has_moved = pressed.as_ref().is_ok_and(|pressed| !pressed.is_empty());
        if let Some((_, probe)) = floor.probe(at).filter(|_| has_moved)
            && let Ok(mut own) = transforms.p1().get_mut(entity)
        {
            let rotation = Quat::from_rotation_y(-heading.to_radians());
            let after = Affine3A::from_scale_rotation_translation(
                before.scale(),
                rotation,
                probe.undisturbed().as_vec3(),
            );
            *own = Transform::from_matrix(
                (own.compute_affine() * before.affine().inverse() * after).into(),
            );
        }
        let result = pressed.and_then(|pressed| {
            pressed.into_iter().try_for_each(|(index, contact)| {
                match grounds.iter_mut().nth(index) {
                    Some((under, mut ground)) if ownership.presses(entity, under) => {
                        ground.press(&contact.with_id(ids.of(entity)))
                    }
                    _ => Ok(()),
                }
            })
        });
        if let Err(error) = result {
            warn_once!("truck {entity} does not drive, since {error}");
        }
    }
}

pub(super) fn show(
    mut trucks: Query<(Entity, &Driven, &mut Puppets), With<Truck>>,
    grounds: Query<&Ground>,
    transforms: TransformHelper,
    mut puppeteer: Puppeteer,
) {
    for (entity, driven, mut puppets) in &mut trucks {
        let Ok(transform) = transforms.compute_global_transform(entity) else {
            continue;
        };
        let all: Vec<_> = grounds.iter().map(|ground| &**ground).collect();
        let stance = driven.0.as_ref().map(Driving::stance);
        let (floor, to_entity) = (floor(&all, &transform), transform.affine().inverse());
        puppeteer.show(entity, &mut puppets, &[stance], &floor, to_entity);
    }
}

pub(super) fn show_bodywork(
    mut chassis: Query<(Entity, &Bodywork, &mut Puppets)>,
    transforms: TransformHelper,
    mut puppeteer: Puppeteer,
) {
    let affine = |entity| Some(transforms.compute_global_transform(entity).ok()?.affine());
    for (entity, bodywork, mut puppets) in &mut chassis {
        let to_chassis = affine(entity).unwrap_or_default().inverse();
        // A wheel that has come off is not drawn.
        let wheels = (bodywork.wheels).map(|wheel| {
            affine(wheel).map_or(Affine3A::from_scale(Vec3::splat(1.0e-4)), |wheel| {
                to_chassis * wheel
            })
        });
        let body = Affine3A::from_translation(Vec3::NEG_Y * Model::WHEEL_RADIUS);
        let bones = [body].into_iter().chain(wheels);
        let pose = Pose {
            origin: DVec3::ZERO,
            scale: 1.0,
            bones: bones
                .map(|bone| bone * Affine3A::from_rotation_y(PI))
                .collect(),
        };
        let figure = to_chassis.is_finite().then_some((Model::Truck, pose));
        puppeteer.pose(entity, &mut puppets, vec![figure], Affine3A::IDENTITY);
    }
}
