//! Finds where each deformer touches the ground.

use bevy::prelude::*;
use trodden::Soil;
use trodden::internal::deformer::{Report, Underside};

use crate::passes::ContactIds;
use crate::trace::Trace;
use crate::{Deformer, Ground};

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

impl GroundContact {
    fn new(deformer: Entity, report: Report<Entity>) -> Self {
        Self {
            kind: match report.has_landed {
                true => GroundContactKind::Landed,
                false => GroundContactKind::Ploughed,
            },
            deformer,
            ground: report.ground,
            position: report.position.as_vec3(),
            soil: report.soil.cloned(),
            depth: report.depth,
            speed: report.speed,
            spin: report.spin,
            water: report.water,
        }
    }
}

pub(crate) fn find_contacts(
    mut deformers: Query<(Entity, &Deformer, &mut Trace)>,
    grounds: Query<(Entity, &Ground)>,
    transforms: TransformHelper,
    ids: ContactIds,
    time: Res<Time>,
    mut messages: MessageWriter<GroundContact>,
) {
    let grounds = Vec::from_iter(grounds.iter().map(|(entity, ground)| (entity, &**ground)));
    deformers
        .par_iter_mut()
        .for_each(|(entity, deformer, mut trace)| {
            match underside(entity, deformer, &transforms, &ids) {
                Ok(underside) => {
                    let report =
                        trace.touch(&underside, grounds.iter().copied(), time.delta_secs());
                    trace.report = report.map(|report| GroundContact::new(entity, report));
                }
                Err(fault) => {
                    if !std::mem::replace(&mut trace.has_warned, true) {
                        warn!("deformer {entity} is skipped while {fault}");
                    }
                    trace.forget();
                }
            }
        });
    messages.write_batch(
        deformers
            .iter_mut()
            .filter_map(|(.., mut trace)| trace.report.take()),
    );
}

/// The error says what is wrong with the deformer.
fn underside(
    entity: Entity,
    deformer: &Deformer,
    transforms: &TransformHelper,
    ids: &ContactIds,
) -> Result<Underside, String> {
    let pose = transforms.compute_global_transform(entity);
    let underside = Underside {
        contact: deformer.contact().with_id(ids.of(entity)),
        pose: pose.map_err(|error| error.to_string())?.affine(),
        offset: deformer.offset,
        right: *deformer.right,
        sink: deformer.sink,
        slack: deformer.slack,
    };
    underside.validate().map(|()| underside)
}
