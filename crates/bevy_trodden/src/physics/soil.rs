//! The forces of soil on a body.

use avian3d::dynamics::rigid_body::forces::ForcesItem;
use avian3d::prelude::*;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use trodden::Shape;

use super::IgnoreSoil;
use super::foot::Foot;
use crate::{Deformer, Ground};

/// Radians a second of the spring that soil is to its load: it starts to bear 3 cm above rest.
const STIFFNESS: f32 = 18.0;
/// The most radians in one step at which that spring is stable.
const STABLE: f32 = 0.3;
/// Shares of critical damping, into the soil and along it.
const DAMPING: f32 = 0.7;
const SHEAR_DAMPING: f32 = 0.45;
/// The most that soil pushes up, in weights.
const HARDEST: f32 = 8.0;
/// Shares of the force that bears a collider.
const FRICTION: f32 = 0.7;
const ROLLING_RESISTANCE: f32 = 0.03;

/// Marks a deformer that follows its collider, and is not the game's own.
#[derive(Component)]
pub(super) struct FromCollider;

/// How far the soil is sheared under a collider. Being a spring until it yields, it holds a body
/// still on a slope, where a force against the velocity alone would let it creep.
#[derive(Component, Clone, Copy, Default)]
pub(super) struct Shear {
    under_points: [Vec3; 8],
    ahead: Vec3,
}

#[derive(QueryData)]
pub(super) struct Part {
    entity: Entity,
    collider: &'static Collider,
    place: &'static ColliderTransform,
    deformer: Option<&'static Deformer>,
    is_from_collider: Has<FromCollider>,
    shear: Option<&'static Shear>,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Body {
    entity: Entity,
    kind: &'static RigidBody,
    mass: &'static ComputedMass,
    inertia: &'static ComputedAngularInertia,
    centre: &'static ComputedCenterOfMass,
    parts: &'static RigidBodyColliders,
    forces: Forces,
}

type IsAwake = (
    Without<Sleeping>,
    Without<RigidBodyDisabled>,
    Without<IgnoreSoil>,
    Without<Ground>,
);
type IsSolid = (
    Without<Sensor>,
    Without<ColliderDisabled>,
    Without<IgnoreSoil>,
);

pub(super) fn release_ignored(
    mut commands: Commands,
    parts: Query<(Entity, Option<&ColliderOf>), With<FromCollider>>,
    solid: Query<(), (With<Collider>, IsSolid)>,
    ignored: Query<(), With<IgnoreSoil>>,
) {
    for (part, of) in &parts {
        if !solid.contains(part) || of.is_none_or(|of| ignored.contains(of.body)) {
            commands
                .entity(part)
                .try_remove::<(Deformer, FromCollider, Shear)>();
        }
    }
}

pub(super) fn bear_bodies(
    mut commands: Commands,
    mut bodies: Query<Body, IsAwake>,
    parts: Query<Part, IsSolid>,
    grounds: Query<&Ground>,
    (gravity, time): (Res<Gravity>, Res<Time>),
) {
    let (gravity, seconds) = (gravity.0.length().max(1.0), time.delta_secs());
    let stiffness = STIFFNESS.min(STABLE / seconds);
    for mut body in bodies.iter_mut().filter(|body| body.kind.is_dynamic()) {
        let (position, rotation) = (body.forces.position().0, body.forces.rotation().0);
        let step = Step {
            seconds,
            gravity,
            stiffness,
            inverse_mass: body.mass.inverse(),
            inertia: body.inertia.rotated(rotation),
            centre: position + rotation * body.centre.0,
        };
        let feet: Vec<_> = parts
            .iter_many(body.parts.iter())
            .filter_map(|part| {
                let origin = position + rotation * part.place.translation;
                let rotation = rotation * part.place.rotation.0;
                let own = part.deformer.filter(|_| !part.is_from_collider);
                let nearest = grounds
                    .iter()
                    .filter_map(|ground| Foot::new(ground, part.collider, origin, rotation, own))
                    .min_by(|a, b| a.immersion.abs().total_cmp(&b.immersion.abs()))?;
                Some((part, nearest, own.is_none()))
            })
            .collect();
        let is_down = |foot: &Foot| foot.immersion + foot.heap > -step.give();
        let down = feet.iter().filter(|(_, foot, _)| is_down(foot)).count();
        for (part, mut foot, follows_collider) in feet {
            foot.deformer
                .mass
                .get_or_insert(body.mass.value() / down.max(1) as f32);
            let (shear, is_child) = (
                part.shear.copied().unwrap_or_default(),
                part.entity != body.entity,
            );
            let shear = is_down(&foot).then(|| step.bear(&foot, &mut body.forces, shear, is_child));
            let mut part = commands.entity(part.entity);
            part.try_insert(shear.flatten().unwrap_or_default());
            if follows_collider {
                part.try_insert((foot.deformer, FromCollider));
            }
        }
    }
}

/// One step of one body.
struct Step {
    seconds: f32,
    gravity: f32,
    stiffness: f32,
    inverse_mass: f32,
    inertia: ComputedAngularInertia,
    centre: Vec3,
}

impl Step {
    /// Metres above its resting depth at which soil starts to bear a body.
    fn give(&self) -> f32 {
        self.gravity / self.stiffness.powi(2)
    }

    /// The shear after the step, if the soil bears it.
    fn bear(
        &self,
        foot: &Foot,
        forces: &mut ForcesItem,
        old: Shear,
        is_child: bool,
    ) -> Option<Shear> {
        let (contact, load, normal) = (foot.deformer.contact(), foot.deformer.mass?, foot.normal);
        contact.validate().ok()?;
        let squeeze = |&point: &Vec3| {
            let overshoot = foot.overshoot(point, &contact);
            overshoot.map_or(0.0, |metres| (1.0 + metres / self.give()).max(0.0))
        };
        let squeezes: Vec<f32> = foot.points.iter().map(squeeze).collect();
        // The deepest point sets the force, so it rests as deep on one point as on four.
        let most = squeezes
            .iter()
            .copied()
            .reduce(f32::max)
            .filter(|most| *most > 0.0)?;
        let lift = self.gravity * most * normal.dot(foot.up);
        let total: f32 = squeezes.iter().sum();
        let axle = (is_child && foot.deformer.shape == Shape::Wheel).then(|| {
            foot.right
                .reject_from_normalized(normal)
                .normalize_or_zero()
        });

        let (mut forces, mut new, mut borne) = (forces.non_waking(), Shear::default(), 0.0);
        for (index, &point) in foot
            .points
            .iter()
            .enumerate()
            .filter(|(index, _)| squeezes[*index] > 0.0)
        {
            let (share, velocity) = (squeezes[index] / total, forces.velocity_at_point(point));
            let damper = 2.0 * DAMPING * self.stiffness * self.steady(load, point, normal);
            let push = share
                * (load * lift - damper * velocity.dot(normal))
                    .clamp(0.0, load * HARDEST * self.gravity);
            let along = |vector: Vec3| match axle {
                Some(axle) => vector.project_onto_normalized(axle),
                None => vector.reject_from_normalized(normal),
            };
            let (first, second) = normal.any_orthonormal_pair();
            let mass = share
                * self
                    .steady(load, point, first)
                    .min(self.steady(load, point, second));
            let (friction, shear) = self.hold(
                along(old.under_points[index]),
                along(velocity),
                mass,
                FRICTION * push,
            );
            forces.apply_force_at_point(push * normal + friction, point);
            (new.under_points[index], borne) = (shear, borne + push);
        }

        let velocity = forces
            .velocity_at_point(foot.middle)
            .reject_from_normalized(normal);
        let ploughing = foot.resistance(&contact, old.ahead + velocity * self.seconds);
        let limit = ploughing.unwrap_or(0.0) + ROLLING_RESISTANCE * borne;
        let mass = self.steady(load, foot.middle, velocity.normalize_or_zero());
        let (drag, ahead) = self.hold(old.ahead, velocity, mass, limit);
        forces.apply_force_at_point(drag, foot.middle);
        if !is_child {
            // One point cannot stop a spin about itself.
            let spin = forces.angular_velocity().project_onto_normalized(normal);
            forces.apply_angular_acceleration(-spin * 0.2 * self.stiffness);
        }
        Some(Shear { ahead, ..new })
    }

    /// As much of a load as a force at a point may be sized for. A light wheel under a heavy chassis
    /// would be flung back and forth by more.
    fn steady(&self, load: f32, point: Vec3, direction: Vec3) -> f32 {
        let lever = (point - self.centre).cross(direction);
        let mobility = self.inverse_mass + lever.dot(self.inertia.inverse() * lever);
        load.min(3.0 / mobility)
    }

    /// The force of a shear that yields at `limit` newtons, and that shear after the step.
    fn hold(&self, shear: Vec3, velocity: Vec3, mass: f32, limit: f32) -> (Vec3, Vec3) {
        let spring = (mass * self.stiffness.powi(2)).max(f32::MIN_POSITIVE);
        let shear = (shear + velocity * self.seconds).clamp_length_max(limit / spring);
        let force = spring * (shear + 2.0 * SHEAR_DAMPING / self.stiffness * velocity);
        (-force.clamp_length_max(limit), shear)
    }
}
