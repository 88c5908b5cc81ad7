//! The forces of soil on a body.

use avian3d::prelude::*;
use bevy::prelude::*;
use trodden::Shape;

use super::IgnoreSoil;
use super::footing::Footing;
use crate::{Deformer, Ground};

/// Metres above its resting depth at which soil starts to bear a body. As a spring of about 3 Hz it
/// is stable at Avian's default rate.
const GIVE: f32 = 0.03;
/// A share of critical damping.
const DAMPING: f32 = 0.6;
/// The most that soil pushes up, in weights.
const HARDEST: f32 = 8.0;
/// Of the weight on a point.
const FRICTION: f32 = 0.7;
/// The share of a slip or a spin that friction may take in one step.
const GRIP: f32 = 0.2;
/// Metres under the hard ground at which a body is below a bridge, and no longer on it.
const BURIED: f32 = 0.25;

/// Marks a deformer that follows its collider, and is not the game's own.
#[derive(Component)]
pub(super) struct FromCollider;

/// A collider that is in some ground's soil.
struct Foot<'a> {
    entity: Entity,
    ground: &'a Ground,
    origin: Vec3,
    right: Vec3,
    footing: Footing,
    is_own_deformer: bool,
}

type Colliders<'w, 's> = Query<
    'w,
    's,
    (
        &'static Collider,
        &'static ColliderTransform,
        Option<&'static Deformer>,
        Has<FromCollider>,
    ),
    (Without<Sensor>, Without<IgnoreSoil>),
>;
type IsAwake = (Without<Sleeping>, Without<IgnoreSoil>, Without<Ground>);

pub(super) fn bear_bodies(
    mut commands: Commands,
    mut bodies: Query<
        (
            Entity,
            &RigidBody,
            &ComputedMass,
            &RigidBodyColliders,
            Forces,
        ),
        IsAwake,
    >,
    colliders: Colliders,
    grounds: Query<&Ground>,
    (gravity, time): (Res<Gravity>, Res<Time>),
) {
    for (body, _, mass, parts, mut forces) in
        bodies.iter_mut().filter(|(_, kind, ..)| kind.is_dynamic())
    {
        let (position, rotation) = (forces.position().0, forces.rotation().0);
        let foot = |entity| {
            let (collider, place, deformer, is_from_collider) = colliders.get(entity).ok()?;
            let (origin, rotation) = (
                position + rotation * place.translation,
                rotation * place.rotation.0,
            );
            let own = deformer.filter(|_| !is_from_collider);
            grounds
                .iter()
                .find_map(|ground| Foot::new(entity, ground, collider, origin, rotation, own))
        };
        let feet: Vec<_> = parts.iter().filter_map(foot).collect();
        let share = mass.value() / feet.len() as f32;
        for mut foot in feet {
            let load = *foot.footing.deformer.mass.get_or_insert(share);
            foot.bear(
                &mut forces,
                load,
                gravity.0,
                time.delta_secs(),
                foot.entity != body,
            );
            if !foot.is_own_deformer {
                commands
                    .entity(foot.entity)
                    .insert((foot.footing.deformer, FromCollider));
            }
        }
    }
}

impl<'a> Foot<'a> {
    fn new(
        entity: Entity,
        ground: &'a Ground,
        collider: &Collider,
        origin: Vec3,
        rotation: Quat,
        own: Option<&Deformer>,
    ) -> Option<Self> {
        let probe = ground.probe_near(origin.as_dvec3())?;
        let mut footing = Footing::new(collider, rotation, probe.outward);
        let under = |point: &Vec3| immersion(ground, origin + *point).map(|(depth, _)| depth);
        let deepest = footing.points.iter().filter_map(under).reduce(f32::max)?;
        footing.deformer = own.cloned().unwrap_or(footing.deformer);
        let right = rotation * *footing.deformer.right;
        let is_in = (-GIVE..ground.surface().material().total_depth() + BURIED).contains(&deepest);
        is_in.then_some(Self {
            entity,
            ground,
            origin,
            right,
            footing,
            is_own_deformer: own.is_some(),
        })
    }

    /// The depth at which it rests follows from its `load`, and from deeper ruts. Its own rut is never
    /// deeper than that, so it cannot dig itself in.
    fn bear(
        &self,
        forces: &mut avian3d::dynamics::rigid_body::forces::ForcesItem,
        load: f32,
        gravity: Vec3,
        step: f32,
        is_child: bool,
    ) {
        let Some((_, up)) = immersion(self.ground, self.origin) else {
            return;
        };
        let (velocity, forward) = (
            forces.velocity_at_point(self.origin),
            up.cross(self.right).normalize_or(Vec3::Z),
        );
        let placed = self.ground.place(
            &self.footing.deformer.contact(),
            self.origin.as_dvec3(),
            forward,
            velocity * step,
        );
        let Some((Ok(bearing), contact)) =
            placed.map(|contact| (self.ground.bearing(&contact), contact))
        else {
            return;
        };
        if bearing.support == 0.0 {
            return;
        }
        let weight = gravity.length().max(1.0);
        let borne = |point: &Vec3| {
            let squeeze =
                (immersion(self.ground, self.origin + *point)?.0 - bearing.sinkage) / GIVE + 1.0;
            (squeeze > 0.0).then_some((self.origin + *point, squeeze))
        };
        let points: Vec<_> = self.footing.points.iter().filter_map(borne).collect();
        // As many as it rests on when it lies flat.
        let mass = load / self.footing.points.len().min(4) as f32;
        let normal = self.slope(up);
        let rolls_freely = is_child && self.footing.deformer.shape == Shape::Wheel;
        let mut forces = forces.non_waking();
        for &(point, squeeze) in &points {
            let velocity = forces.velocity_at_point(point);
            let damping =
                2.0 * DAMPING * (weight / GIVE).sqrt().min(0.3 / step) * velocity.dot(normal);
            let push = (weight * squeeze * normal.dot(up) - damping).clamp(0.0, HARDEST * weight);
            let mut hold = -(GRIP * velocity / step + gravity).reject_from_normalized(normal);
            if rolls_freely {
                hold = hold.project_onto_normalized(self.right);
            }
            forces.apply_force_at_point(
                mass * (push * normal + hold.clamp_length_max(FRICTION * push)),
                point,
            );
        }
        // Drag may stop a body, and never turns it back.
        let sliding = velocity.reject_from_normalized(normal);
        let lowest = self.origin + self.footing.deformer.offset.y * up;
        let depth =
            immersion(self.ground, lowest).map_or(0.0, |(depth, _)| depth.clamp(0.0, 100.0));
        let drag = self
            .ground
            .bearing(&contact.with_depth(depth))
            .map_or(0.0, |bearing| bearing.drag.length());
        forces.apply_force_at_point(
            -(sliding * load * 2.0 * GRIP / step).clamp_length_max(drag),
            self.origin,
        );
        if !is_child && !points.is_empty() {
            let spin = forces.angular_velocity().project_onto_normalized(normal);
            forces.apply_angular_acceleration(-spin * 0.25 * GRIP / step);
        }
    }

    /// The normal of the ground without its tracks.
    fn slope(&self, up: Vec3) -> Vec3 {
        let (first, second) = up.any_orthonormal_pair();
        let depth = |point| immersion(self.ground, point).map(|(depth, _)| depth);
        let rise = |along: Vec3| {
            Some(
                (depth(self.origin + 0.1 * along)? - depth(self.origin - 0.1 * along)?) / 0.2
                    * along,
            )
        };
        (up - rise(first).unwrap_or_default() - rise(second).unwrap_or_default()).normalize()
    }
}

/// Metres that a point is under the undisturbed surface, and the direction out of it.
fn immersion(ground: &Ground, point: Vec3) -> Option<(f32, Vec3)> {
    let probe = ground.probe_near(point.as_dvec3())?;
    Some((
        (probe.undisturbed() - point.as_dvec3())
            .as_vec3()
            .dot(probe.outward),
        probe.outward,
    ))
}
