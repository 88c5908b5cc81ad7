//! Finds where each deformer touches the ground.

use bevy::math::DVec3;
use bevy::prelude::*;
use trodden::internal::traction::BURIED;
use trodden::internal::world::seam_offset;
use trodden::{Contact, Shape, Soil};

use crate::passes::ContactIds;
use crate::trace::Trace;
use crate::{Deformer, Ground};

/// Metres above the soil at which a deformer touches.
const GRAZE: f32 = 0.01;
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
    /// Metres below the undisturbed surface that it presses to: negative on a heap.
    pub depth: f32,
    /// Metres a second.
    pub speed: f32,
    /// Metres a second that a spinning wheel's rim slides over the ground.
    pub spin: f32,
    /// Metres of rainwater that it splashes into.
    pub water: f32,
}

/// What a [`GroundContact`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GroundContactKind {
    /// It touches, and did not in the frame before. On hard ground too.
    Landed,
    /// It moves through soil, or spins in it. Sent in every frame in which it does.
    Ploughed,
}

struct Touch<'a> {
    entity: Entity,
    ground: &'a Ground,
    contact: Contact,
    position: DVec3,
    soil: Option<&'a Soil>,
    water: f32,
    /// Metres that its lowest point is under the undisturbed surface.
    immersion: f32,
    /// Its right, its up and its back on the ground, in the world.
    frame: Mat3,
}

pub(crate) fn find_contacts(
    mut deformers: Query<(Entity, &Deformer, &mut Trace)>,
    grounds: Query<(Entity, &Ground)>,
    transforms: TransformHelper,
    ids: ContactIds,
    time: Res<Time>,
    mut messages: MessageWriter<GroundContact>,
) {
    deformers
        .par_iter_mut()
        .for_each(|(entity, deformer, mut trace)| {
            let transform = match checked_pose(entity, deformer, &transforms) {
                Ok(transform) => transform,
                Err(fault) => {
                    if !std::mem::replace(&mut trace.has_warned, true) {
                        warn!("deformer {entity} is skipped while {fault}");
                    }
                    return trace.forget();
                }
            };
            let mut touch = grounds
                .iter()
                .filter_map(|(entity, ground)| touch(deformer, &transform, entity, ground))
                .min_by(|a, b| a.immersion.total_cmp(&b.immersion));
            if let (Some(touch), Some(load)) = (&mut touch, trace.load) {
                touch.contact.pressure = load.pressure;
                touch.contact.depth = Some(depth_limit(touch.ground, touch.immersion + load.cut));
            }
            if let Some(touch) = &touch {
                trace.cross(touch.entity, |from| {
                    seam_offset(grounds.get(from).ok()?.1, touch.ground)
                });
            }
            let now = touch
                .as_ref()
                .map(|touch| (touch.entity, touch.contact.clone().with_id(ids.of(entity))));
            let has_landed = trace.follow(transform.translation(), now, time.delta_secs());
            let turns = touch
                .as_ref()
                .filter(|touch| touch.ground.settings().rule > 1);
            let slid = trace.turn(
                turns.and_then(|touch| touch.axle_angle(deformer, &transform)),
                time.delta_secs(),
            );
            let spin = slid.abs() / time.delta_secs().max(1.0e-6);
            if has_landed {
                trace.slack = deformer.slack;
            }
            let (speed, is_planted) = (trace.speed(), trace.slack > 0.0);
            trace.report = touch.and_then(|touch| {
                let is_ploughing =
                    touch.soil.is_some() && !is_planted && speed.max(spin) > SLOWEST_PLOUGH;
                let kind = match has_landed {
                    true => GroundContactKind::Landed,
                    false => is_ploughing.then_some(GroundContactKind::Ploughed)?,
                };
                Some(touch.report(kind, entity, speed, spin))
            });
        });
    messages.write_batch(
        deformers
            .iter_mut()
            .filter_map(|(.., mut trace)| trace.report.take()),
    );
}

fn checked_pose(
    entity: Entity,
    deformer: &Deformer,
    transforms: &TransformHelper,
) -> Result<GlobalTransform, String> {
    deformer
        .contact()
        .validate()
        .map_err(|error| error.to_string())?;
    let pose = transforms
        .compute_global_transform(entity)
        .map_err(|error| error.to_string())?;
    let is_finite = pose.affine().is_finite()
        && deformer.offset.is_finite()
        && (deformer.sink + deformer.slack).is_finite();
    is_finite
        .then_some(pose)
        .ok_or_else(|| "its pose is not finite".into())
}

fn touch<'a>(
    deformer: &Deformer,
    transform: &GlobalTransform,
    entity: Entity,
    ground: &'a Ground,
) -> Option<Touch<'a>> {
    let origin = transform.translation().as_dvec3();
    // Its lowest point may be across a seam from its origin, or at the edge of a hole.
    let (near, outward) = match ground.surface().as_terrain() {
        Some(_) => (None, ground.pose().y_axis.normalize().as_vec3()),
        None => ground
            .probe_near(origin)
            .map(|probe| (Some(probe), probe.outward))?,
    };
    // The right axis does not swing as a foot pitches or a wheel spins.
    let right = transform.affine().transform_vector3(*deformer.right);
    let forward =
        (outward.cross(right).try_normalize()).unwrap_or_else(|| outward.any_orthonormal_vector());
    let frame = Mat3::from_cols(forward.cross(outward), outward, -forward);
    let lowest = origin + (frame * deformer.offset).as_dvec3();
    let probe = (near.filter(|_| deformer.offset.xz() == Vec2::ZERO))
        .or_else(|| ground.probe_near(lowest))?;
    let immersion = (probe.undisturbed() - lowest).as_vec3().dot(probe.outward);
    if !(-GRAZE - probe.offset.max(0.0)..trodden::internal::reader::deepest_soil(ground) + BURIED)
        .contains(&immersion)
    {
        return None;
    }
    let contact = (deformer.contact()).with_depth(depth_limit(ground, immersion + deformer.sink));
    let contact = ground.place(&contact, lowest, forward, Vec3::ZERO)?;
    Some(Touch {
        entity,
        ground,
        contact,
        position: probe.position,
        soil: probe.soil,
        water: probe.water,
        immersion,
        frame,
    })
}

/// Under rule 1 a contact cannot stay above the undisturbed surface.
fn depth_limit(ground: &Ground, metres: f32) -> f32 {
    let highest = if ground.settings().rule == 1 {
        0.0
    } else {
        -2.0
    };
    metres.clamp(highest, 100.0)
}

impl Touch<'_> {
    /// Radians that a wheel has turned forwards on its axle.
    fn axle_angle(&self, deformer: &Deformer, transform: &GlobalTransform) -> Option<f32> {
        let spoke = transform
            .affine()
            .transform_vector3(deformer.right.any_orthonormal_vector());
        let spoke = self.frame.transpose() * spoke;
        (deformer.shape == Shape::Wheel).then(|| (-spoke.z).atan2(spoke.y))
    }

    fn report(
        &self,
        kind: GroundContactKind,
        deformer: Entity,
        speed: f32,
        spin: f32,
    ) -> GroundContact {
        let bearing = self.ground.bearing(&self.contact).unwrap_or_default();
        GroundContact {
            kind,
            deformer,
            ground: self.entity,
            position: self.position.as_vec3(),
            soil: self.soil.cloned(),
            depth: bearing.sinkage.min(self.contact.depth.unwrap_or(0.0)),
            speed,
            spin,
            water: self.water,
        }
    }
}
