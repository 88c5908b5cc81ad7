//! Once a step: which ground each collider is at, how that lies, and what the collider presses with.

use avian3d::dynamics::solver::solver_body::SolverBody;
use avian3d::prelude::*;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use trodden::internal::deformer::Load;
use trodden::internal::reader::deepest_soil;
use trodden::internal::traction::{BURIED, imprint};
use trodden::{Action, SoilForces, Traction};

use super::bed::{Bed, BedTile, Carrier};
use super::{Belt, IgnoreSoil, hull};
use crate::trace::Trace;
use crate::{Deformer, Ground};

/// A sleeping collider looks at the ground in one of this many steps.
const DOZE: u32 = 8;
/// Metres by which the ground must drop to wake it.
const DROP: f32 = 0.004;
/// Metres above the ground within which a collider counts as on it.
const NEAR: f32 = 0.1;
/// Metres or radians a second from which a ground moves.
const MOVING: f32 = 0.01;

/// What the soil does to a collider of a dynamic body. The plugin adds it.
#[derive(Component, Debug, Default)]
pub struct SoilContact {
    pub(super) traction: Traction,
    pub(super) forces: SoilForces,
    /// The body that its ground moves with.
    pub(super) carrier: Option<Entity>,
    /// From where physics has that body to where the ground's pose has it, which lags behind.
    pub(super) to_pose: Isometry3d,
    /// From its body's centre of mass to its hull's middle.
    pub(super) lever: Vec3,
    /// How many colliders of its body are on the ground.
    pub(super) hulls: u32,
    /// Its pose when it was sensed, and where its hull is in its own space.
    pose: Isometry3d,
    hull: Isometry3d,
    /// Its gap when it was last awake.
    gap: Option<f32>,
}

impl SoilContact {
    /// The newtons that the soil bears under it, as a mean over 0.2 s.
    pub fn load(&self) -> f32 {
        self.traction.load()
    }

    /// The forces on it in the last substep.
    pub fn forces(&self) -> SoilForces {
        self.forces
    }
}

/// Marks a deformer that follows its collider, and is not the game's own.
#[derive(Component)]
pub(super) struct FromCollider;

type IsSolid = (
    With<Collider>,
    Without<Sensor>,
    Without<ColliderDisabled>,
    Without<IgnoreSoil>,
    Without<BedTile>,
);

#[derive(SystemParam)]
pub(super) struct Eligible<'w, 's> {
    colliders: Query<'w, 's, &'static ColliderOf, IsSolid>,
    bodies: Query<'w, 's, &'static RigidBody, Without<IgnoreSoil>>,
}

impl Eligible<'_, '_> {
    fn contains(&self, collider: Entity) -> bool {
        let body = self
            .colliders
            .get(collider)
            .and_then(|of| self.bodies.get(of.body));
        body.is_ok_and(RigidBody::is_dynamic)
    }
}

pub(super) fn enlist(
    mut commands: Commands,
    bodies: Query<&RigidBodyColliders, With<SolverBody>>,
    enlisted: Query<(), With<SoilContact>>,
    eligible: Eligible,
) {
    for collider in bodies.iter().flat_map(|colliders| colliders.iter()) {
        if !enlisted.contains(collider) && eligible.contains(collider) {
            commands.entity(collider).try_insert(SoilContact::default());
        }
    }
}

type Enlisted = (Entity, Has<FromCollider>, Option<&'static mut Trace>);

pub(super) fn release(
    mut commands: Commands,
    mut enlisted: Query<Enlisted, With<SoilContact>>,
    eligible: Eligible,
) {
    for (collider, is_from_collider, trace) in &mut enlisted {
        if !eligible.contains(collider) {
            commands.entity(collider).try_remove::<SoilContact>();
            trace.into_iter().for_each(|mut trace| trace.load = None);
            if is_from_collider {
                commands
                    .entity(collider)
                    .try_remove::<(Deformer, FromCollider)>();
            }
        }
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Part {
    entity: Entity,
    collider: &'static Collider,
    place: &'static ColliderTransform,
    friction: Option<&'static Friction>,
    belt: Option<&'static Belt>,
    deformer: Option<&'static Deformer>,
    is_from_collider: Has<FromCollider>,
    contact: &'static mut SoilContact,
}

#[derive(QueryData)]
pub(super) struct Body {
    entity: Entity,
    position: &'static Position,
    rotation: &'static Rotation,
    centre: &'static ComputedCenterOfMass,
    friction: Option<&'static Friction>,
    parts: &'static RigidBodyColliders,
}

#[derive(SystemParam)]
pub(super) struct Grounds<'w, 's> {
    grounds: Query<'w, 's, (&'static Ground, Option<&'static Carrier>)>,
    carriers: Query<'w, 's, (&'static Position, &'static Rotation)>,
    moving: Query<'w, 's, &'static SolverBody>,
    friction: Res<'w, DefaultFriction>,
}

impl Grounds<'_, '_> {
    /// The ground that a point is nearest to and not under, with its carrier and the way to its pose.
    fn at(&self, point: Vec3, body: Entity) -> Option<(&Ground, Option<Entity>, Isometry3d)> {
        let all = self.grounds.iter().filter_map(|(ground, carrier)| {
            let Some(carrier) = carrier else {
                return Some((ground, None, Isometry3d::IDENTITY));
            };
            let (position, rotation) = self.carriers.get(carrier.body).ok()?;
            let to_pose = carrier.pose * Isometry3d::new(position.0, rotation.0).inverse();
            (carrier.body != body).then_some((ground, Some(carrier.body), to_pose))
        });
        if self.grounds.count() == 1 {
            return all.last();
        }
        let measured = all.filter_map(|found @ (ground, _, to_pose)| {
            let point = Vec3::from(to_pose.transform_point(point)).as_dvec3();
            let probe = ground.probe_near(point)?;
            let depth = (probe.undisturbed() - point).as_vec3().dot(probe.outward);
            (depth < deepest_soil(ground) + BURIED).then_some((depth.abs(), found))
        });
        Some(measured.min_by(|a, b| a.0.total_cmp(&b.0))?.1)
    }

    fn is_moving(&self, carrier: Option<Entity>) -> bool {
        let carrier = carrier.and_then(|carrier| self.moving.get(carrier).ok());
        carrier.is_some_and(|body| {
            body.linear_velocity
                .length()
                .max(body.angular_velocity.length())
                > MOVING
        })
    }

    fn sense(&self, body: &BodyItem, part: &mut PartItem) {
        let own = part.deformer.filter(|_| !part.is_from_collider);
        let (mut hull, in_collider) = hull::of(part.collider, own);
        let pose = Isometry3d::new(body.position.0, body.rotation.0)
            * Isometry3d::new(part.place.translation, part.place.rotation.0);
        let place = pose * in_collider;
        let lever =
            Vec3::from(place.translation) - body.position.0 - body.rotation.0 * body.centre.0;

        let friction = part.friction.or(body.friction).unwrap_or(&self.friction.0);
        hull = hull.with_friction(friction.dynamic_coefficient.min(100.0));
        if let Some(belt) = part.belt {
            hull = hull.with_belt(belt.speed);
        }
        // A body that is itself the wheel, or its axle, often has the collider as a child.
        if part.entity != body.entity && lever.cross(place.rotation * Vec3::X).length() > 0.02 {
            hull = hull.rolling_freely();
        }

        let contact = &mut *part.contact;
        let Some((ground, carrier, to_pose)) = self.at(place.translation.into(), body.entity)
        else {
            return contact.traction.leave();
        };
        let place = to_pose * place;
        let others = self.grounds.iter().map(|(other, _)| &**other);
        let others: Vec<_> = others
            .filter(|other| !std::ptr::eq(*other, &**ground))
            .collect();
        let position = place.translation.as_dvec3();
        if let Err(error) =
            (contact.traction).sense_among(ground, &others, &hull, position, place.rotation)
        {
            warn_once!("soil does not bear collider {}, since {error}", part.entity);
        }
        (contact.carrier, contact.to_pose, contact.lever) = (carrier, to_pose, lever);
        (contact.pose, contact.hull) = (to_pose * pose, in_collider);
    }
}

pub(super) fn sense(
    mut commands: Commands,
    mut bodies: Query<(Body, Option<&mut SleepTimer>), With<SolverBody>>,
    mut parts: Query<Part>,
    grounds: Grounds,
) {
    for (body, timer) in &mut bodies {
        let (mut hulls, mut is_restless) = (0, false);
        let mut each = parts.iter_many_mut(body.parts.iter());
        while let Some(mut part) = each.fetch_next() {
            grounds.sense(&body, &mut part);
            let contact = &mut *part.contact;
            contact.gap = contact.traction.gap().filter(|gap| *gap < NEAR);
            hulls += u32::from(contact.gap.is_some() || contact.load() > 0.01);
            is_restless |= !contact.traction.is_settled()
                || (contact.gap.is_some() && grounds.is_moving(contact.carrier));
            // It may have to give way.
            let carrier = contact.carrier.filter(|_| !contact.traction.is_settled());
            if let Some(carrier) = carrier.filter(|carrier| !grounds.moving.contains(*carrier)) {
                commands.queue_silenced(WakeBody(carrier));
            }
        }
        let mut each = parts.iter_many_mut(body.parts.iter());
        while let Some(mut part) = each.fetch_next() {
            part.contact.hulls = hulls;
        }
        // Avian would put it to sleep while it still sinks or slides slowly.
        if let Some(mut timer) = timer.filter(|_| is_restless) {
            timer.0 = 0.0;
        }
    }
}

/// Wakes what the ground has dropped from under, been sculpted under, or started to move under. Snow
/// that falls around it does not.
pub(super) fn wake(
    mut commands: Commands,
    bodies: Query<Body, With<Sleeping>>,
    mut parts: Query<Part>,
    grounds: Grounds,
    sculpted: Query<(), Changed<Bed>>,
    mut step: Local<u32>,
) {
    *step = (*step + 1) % DOZE;
    let is_sculpted = !sculpted.is_empty();
    for body in &bodies {
        let is_due = is_sculpted || body.entity.index_u32() % DOZE == *step;
        let mut each = parts.iter_many_mut(body.parts.iter());
        while let Some(mut part) = each.fetch_next() {
            let Some(before) = part.contact.gap else {
                continue;
            };
            if is_due {
                grounds.sense(&body, &mut part);
            }
            let drop = part
                .contact
                .traction
                .gap()
                .map_or(f32::MAX, |gap| gap - before);
            if drop > DROP
                || (is_sculpted && drop < -DROP)
                || grounds.is_moving(part.contact.carrier)
            {
                commands.queue_silenced(WakeBody(body.entity));
            }
        }
    }
}

type Pressing<'a> = (
    Entity,
    &'a SoilContact,
    Option<(&'a mut Deformer, &'a mut Trace)>,
    Has<FromCollider>,
);

pub(super) fn press(mut commands: Commands, mut parts: Query<Pressing, Changed<SoilContact>>) {
    for (entity, contact, existing, is_from_collider) in &mut parts {
        let Some(imprint) = imprint(&contact.traction) else {
            continue;
        };
        let right = contact.hull.rotation * imprint.right;
        let forward = imprint
            .up
            .cross(contact.pose.rotation * right)
            .normalize_or_zero();
        let frame = Mat3::from_cols(forward.cross(imprint.up), imprint.up, -forward);
        let lowest = (imprint.lowest - contact.pose.translation.as_dvec3()).as_vec3();
        let own = Deformer::new(imprint.contact.shape.clone())
            .with_size(imprint.contact.size.x, imprint.contact.size.y)
            .with_offset(frame.transpose() * lowest)
            .with_right(Dir3::new(right).unwrap_or(Dir3::X))
            .with_mass(contact.load() / 9.81)
            .with_sink(0.0);
        match existing {
            Some((mut deformer, mut trace)) => {
                trace.load = (deformer.action == Action::Press).then_some(Load {
                    pressure: imprint.contact.pressure,
                    cut: imprint.cut,
                    slide: imprint.slide,
                });
                if is_from_collider {
                    *deformer = own;
                }
            }
            None => _ = commands.entity(entity).try_insert((own, FromCollider)),
        }
    }
}
