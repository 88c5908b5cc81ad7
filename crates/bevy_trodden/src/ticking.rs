//! Runs each ground's ticks as time passes, or as they arrive from a server.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use trodden::{Error, Playback, Tick};

use crate::ownership::Ownership;
use crate::trace::Trace;
use crate::{Ground, GroundPublisher, GroundSubscriber, Replica};

/// The most seconds of ticks that one frame runs. The ground's clock loses the rest of a long frame,
/// so that it cannot cause another. Sweeps stay whole.
const LONGEST_FRAME: f64 = 0.1;

/// A ground has run a tick. A server sends its bytes to each [`Replica`].
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ticked {
    /// The entity with the ground.
    pub ground: Entity,
    /// What it ran.
    pub tick: Tick,
}

/// Plays scripted stamps and tracks on the grounds that are its entity's children, or on its own.
#[derive(Component, Clone, Debug, Deref, DerefMut)]
#[require(Transform)]
pub struct ScriptPlayer(Playback);

impl ScriptPlayer {
    /// Plays on from where the playback is.
    pub fn new(playback: Playback) -> Self {
        Self(playback)
    }
}

pub(crate) fn most_ticks(ground: &trodden::Ground) -> u32 {
    (LONGEST_FRAME * f64::from(ground.settings().tick_rate)).ceil() as u32
}

/// Ticks since the app began. Grounds of one rate thus tick together.
fn ticks_in(time: std::time::Duration, ground: &trodden::Ground) -> f64 {
    // Frames that are each a tick long, less some rounding, must not straddle the ticks.
    time.as_secs_f64() * f64::from(ground.settings().tick_rate) + 0.25
}

/// The share of a tick that has passed since the last one was due.
pub(crate) fn overstep(ground: &trodden::Ground, time: &Time) -> f32 {
    ticks_in(time.elapsed(), ground).fract() as f32
}

pub(crate) fn due_ticks(ground: &trodden::Ground, time: &Time) -> u32 {
    let ticks = |time| ticks_in(time, ground) as u64;
    (ticks(time.elapsed()) - ticks(time.elapsed() - time.delta())).min(most_ticks(ground).into())
        as u32
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Ticking {
    entity: Entity,
    ground: &'static mut Ground,
    replica: Option<&'static mut Replica>,
    subscriber: Option<&'static mut GroundSubscriber>,
    publisher: Option<&'static mut GroundPublisher>,
    parent: Option<&'static ChildOf>,
}

fn log(outcome: Result<(), Error>) {
    _ = outcome.inspect_err(|error| error!("ground: {error}"));
}

impl TickingItem<'_, '_> {
    /// A tick of its own time. On a client that only takes its input.
    fn tick(&mut self) -> Result<Option<Tick>, Error> {
        if let Some(subscriber) = &mut self.subscriber {
            let taken = subscriber.take_input(&mut self.ground);
            _ = taken.inspect_err(|error| warn_once!("ground {}: {error}", self.entity));
        } else if let Some(replica) = &mut self.replica {
            replica.keep_input(&mut self.ground);
        } else if let Some(tick) = self.ground.try_tick()? {
            if let Some(publisher) = &mut self.publisher {
                log(publisher.publish(&mut self.ground, &tick));
            }
            return Ok(Some(tick));
        }
        Ok(None)
    }

    /// Runs the ticks that have arrived from a server.
    fn follow(&mut self, ran: impl FnMut(Tick)) -> Result<(), Error> {
        match (&mut self.subscriber, &mut self.replica) {
            (Some(subscriber), _) => subscriber.update(&mut self.ground, ran),
            (_, Some(replica)) => replica.catch_up(&mut self.ground, ran),
            _ => Ok(()),
        }
    }
}

/// Presses what deformers have done between ticks. What another peer presses is dropped.
pub(crate) fn press_owed(
    mut grounds: Query<&mut Ground>,
    mut traces: Query<(Entity, &mut Trace)>,
    ownership: Ownership,
) {
    for (entity, mut trace) in &mut traces {
        trace.is_foreign =
            (trace.ground()).is_some_and(|ground| !ownership.presses(entity, ground));
        for (ground, contact) in trace.owed.drain(..) {
            if ownership.presses(entity, ground)
                && let Ok(mut ground) = grounds.get_mut(ground)
            {
                log(ground.press(&contact));
            }
        }
        for (ground, footfall) in trace.footfalls.drain(..) {
            if ownership.presses(entity, ground)
                && let Ok(mut ground) = grounds.get_mut(ground)
            {
                let scuffs = footfall.scuffs(&ground);
                log(ground.press_all(&scuffs));
            }
        }
    }
}

pub(crate) fn run_ticks(
    mut grounds: Query<Ticking>,
    mut traces: Query<&mut Trace>,
    mut scripts: Query<(Entity, &mut ScriptPlayer)>,
    transforms: TransformHelper,
    time: Res<Time>,
    mut messages: MessageWriter<Ticked>,
) {
    let most = grounds.iter().map(|own| due_ticks(own.ground, &time)).max();
    for left in (1..=most.unwrap_or(0)).rev() {
        let is_due = |own: &TickingItem| due_ticks(&own.ground, &time) >= left;
        for mut trace in &mut traces {
            let touched = (trace.ground()).and_then(|ground| grounds.get_mut(ground).ok());
            if let Some(mut own) = touched.filter(is_due)
                && let Some(contact) = trace.advance(left).filter(|_| !trace.is_foreign)
            {
                log(own.ground.press(&contact));
            }
        }
        for (player, mut script) in scripts
            .iter_mut()
            .filter(|(_, script)| script.ticks_left() > 0)
        {
            let own = grounds.iter_mut().filter(|own| {
                (own.entity == player || own.parent.is_some_and(|parent| parent.0 == player))
                    && own.replica.is_none()
                    && own.subscriber.is_none()
                    && is_due(own)
            });
            let mut own: Vec<_> = own.map(|own| &mut **own.ground.into_inner()).collect();
            if let (Ok(transform), false) =
                (transforms.compute_global_transform(player), own.is_empty())
            {
                script.set_pose(transform.affine().as_daffine3());
                log(script.press(&mut own));
            }
        }
        let mut due: Vec<_> = grounds.iter_mut().filter(is_due).collect();
        for own in &mut due {
            if let Some(publisher) = &mut own.publisher {
                log(publisher.queue_input(&mut own.ground));
            }
        }
        trodden::Ground::cross_seams(&mut Vec::from_iter(
            due.iter_mut().map(|own| &mut **own.ground),
        ));
        for own in &mut due {
            let ground = own.entity;
            log(own
                .tick()
                .map(|tick| _ = messages.write_batch(tick.map(|tick| Ticked { ground, tick }))));
        }
    }
    for mut own in &mut grounds {
        let ground = own.entity;
        log(own.follow(|tick| _ = messages.write(Ticked { ground, tick })));
        log(own.ground.bypass_change_detection().refresh().map(drop));
    }
}
