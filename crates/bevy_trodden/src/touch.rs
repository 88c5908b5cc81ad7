//! Finds where each deformer touches the ground, and cuts its way into ticks.

use bevy::math::{DVec2, DVec3};
use bevy::prelude::*;
use trodden::{Contact, Soil};

use crate::{Deformer, Ground};

/// Metres above the soil at which a deformer touches.
const GRAZE: f32 = 0.01;
/// Metres under the hard ground at which it is below a bridge, and no longer on it.
const BURIED: f32 = 0.25;
/// Metres a second that nothing gains in one frame.
const JUMP: f32 = 30.0;
/// Metres a second.
const SLOWEST_PLOUGH: f32 = 0.2;

/// A [`Deformer`] has landed on a ground, or ploughs through its soil: for sounds and spray.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroundContact {
    /// What happened.
    pub kind: GroundContactKind,
    /// The entity with the deformer.
    pub deformer: Entity,
    /// The entity with the ground.
    pub ground: Entity,
    /// Where, on the surface. [`Grounds::layer`](crate::Grounds::layer) says what shows there.
    pub position: Vec3,
    /// None on hard ground.
    pub soil: Option<Soil>,
    /// Metres below the undisturbed surface that it presses to.
    pub depth: f32,
    /// Metres a second.
    pub speed: f32,
}

/// What a [`GroundContact`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GroundContactKind {
    /// It touches, and did not in the frame before. On hard ground too.
    Landed,
    /// It moves through soil. Sent in every frame in which it does.
    Ploughed,
}

/// What is remembered of a deformer. It is all in a ground's own field, so moving the world's origin
/// changes nothing.
#[derive(Component, Default)]
pub(crate) struct Trace {
    /// The ground that it touches in this frame, and how.
    pub now: Option<(Entity, Contact)>,
    /// Its place and heading at the end of the last tick, if it has not lifted or jumped since.
    pressed: Option<(DVec2, f32)>,
    rolled: f64,
    /// For its speed while it touches nothing.
    position: Option<Vec3>,
    speed: f32,
    report: Option<GroundContact>,
    has_warned: bool,
}

struct Touch<'a> {
    entity: Entity,
    ground: &'a Ground,
    contact: Contact,
    position: DVec3,
    soil: Option<&'a Soil>,
    /// Metres that its lowest point is under the undisturbed surface.
    immersion: f32,
}

pub(crate) fn find_contacts(
    mut deformers: Query<(Entity, &Deformer, &mut Trace)>,
    grounds: Query<(Entity, &Ground)>,
    transforms: TransformHelper,
    time: Res<Time>,
    mut messages: MessageWriter<GroundContact>,
) {
    deformers
        .par_iter_mut()
        .for_each(|(entity, deformer, mut trace)| {
            let Ok(transform) = transforms.compute_global_transform(entity) else {
                return;
            };
            let is_finite = transform.affine().is_finite()
                && deformer.offset.is_finite()
                && deformer.sink.is_finite();
            let fault = deformer
                .contact()
                .validate()
                .err()
                .map(|error| error.to_string());
            if let Some(fault) =
                fault.or_else(|| (!is_finite).then(|| "its pose is not finite".into()))
            {
                if !trace.has_warned {
                    warn!("deformer {entity} is skipped while {fault}");
                }
                *trace = Trace {
                    has_warned: true,
                    ..default()
                };
                return;
            }
            let touches = grounds
                .iter()
                .filter_map(|(entity, ground)| touch(deformer, &transform, entity, ground));
            let shallowest = touches.min_by(|a, b| a.immersion.total_cmp(&b.immersion));
            trace.follow(
                entity,
                transform.translation(),
                shallowest,
                time.delta_secs(),
            );
        });
    messages.write_batch(
        deformers
            .iter_mut()
            .filter_map(|(.., mut trace)| trace.report.take()),
    );
}

fn touch<'a>(
    deformer: &Deformer,
    transform: &GlobalTransform,
    entity: Entity,
    ground: &'a Ground,
) -> Option<Touch<'a>> {
    let origin = transform.translation().as_dvec3();
    let probe = ground.probe_near(origin)?;
    // The right axis does not swing as a foot pitches or a wheel spins.
    let right = transform.affine().transform_vector3(*deformer.right);
    let forward = probe
        .outward
        .cross(right)
        .try_normalize()
        .unwrap_or_else(|| probe.outward.any_orthonormal_vector());
    let frame = Mat3::from_cols(forward.cross(probe.outward), probe.outward, -forward);
    let lowest = origin + (frame * deformer.offset).as_dvec3();
    let probe = if deformer.offset.xz() == Vec2::ZERO {
        probe
    } else {
        ground.probe_near(lowest)?
    };
    let immersion = (probe.undisturbed() - lowest).as_vec3().dot(probe.outward);
    if !(-GRAZE - probe.offset.max(0.0)..ground.surface().material().total_depth() + BURIED)
        .contains(&immersion)
    {
        return None;
    }
    let contact = deformer
        .contact()
        .with_depth((immersion + deformer.sink).max(0.0));
    let contact = ground.place(&contact, lowest, forward, Vec3::ZERO)?;
    Some(Touch {
        entity,
        ground,
        contact,
        position: probe.position,
        soil: probe.soil,
        immersion,
    })
}

impl Trace {
    fn follow(&mut self, deformer: Entity, position: Vec3, touch: Option<Touch>, seconds: f32) {
        let before = self
            .now
            .take()
            .filter(|(ground, _)| touch.as_ref().is_some_and(|touch| touch.entity == *ground));
        let in_world = self
            .position
            .replace(position)
            .map_or(0.0, |last| last.distance(position));
        let in_field = before
            .as_ref()
            .zip(touch.as_ref())
            .map(|((_, last), touch)| last.at.distance(touch.contact.at) as f32);
        let moved = in_field.unwrap_or(in_world);
        let has_jumped = moved > (self.speed + JUMP) * seconds
            || moved > Contact::MAX_SIZE / 8.0 + self.speed.min(200.0) * seconds;
        self.speed = if seconds > 0.0 {
            moved / seconds
        } else {
            self.speed
        };
        self.pressed = self.pressed.filter(|_| before.is_some() && !has_jumped);
        let Some(Touch {
            entity,
            ground,
            contact,
            position,
            soil,
            ..
        }) = touch
        else {
            return;
        };
        let is_ploughing = soil.is_some() && !has_jumped && self.speed > SLOWEST_PLOUGH;
        let kind = before.map_or(Some(GroundContactKind::Landed), |_| {
            is_ploughing.then_some(GroundContactKind::Ploughed)
        });
        self.report = kind.map(|kind| GroundContact {
            kind,
            deformer,
            ground: entity,
            position: position.as_vec3(),
            soil: soil.cloned(),
            depth: ground
                .bearing(&contact)
                .map_or(0.0, |bearing| bearing.sinkage)
                .min(contact.depth.unwrap_or(0.0)),
            speed: if has_jumped { 0.0 } else { self.speed },
        });
        self.now = Some((entity, contact));
    }

    /// Its contact in the first of the `ticks` that are left to reach where it is now.
    pub fn advance(&mut self, ticks: u32) -> Option<Contact> {
        let mut contact = self.now.as_ref()?.1.clone();
        if let Some((at, heading)) = self.pressed {
            contact = contact.swept_from(at, heading);
            contact.sweep = (contact.sweep / ticks as f32).clamp_length_max(Contact::MAX_SIZE);
            contact.turn /= ticks as f32;
            (contact.at, contact.heading) = (
                at + contact.sweep.as_dvec2(),
                (heading + contact.turn) % 360.0,
            );
            self.rolled += f64::from(
                contact
                    .sweep
                    .perp_dot(Vec2::from_angle(contact.heading.to_radians())),
            );
        }
        self.pressed = Some((contact.at, contact.heading));
        Some(contact.with_rolled(self.rolled))
    }
}
