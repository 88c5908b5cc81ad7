//! Remembers a deformer's way, and cuts it into ticks.

use bevy::math::DVec2;
use bevy::prelude::*;
use trodden::Contact;

use crate::pace::{Move, Pace};
use crate::{Deformer, GroundContact};

/// Insert this when you move an entity by a jump that may be too short to be recognised: no
/// [`Deformer`] on it or below it sweeps in that frame. The plugin removes it again.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[component(storage = "SparseSet")]
pub struct Teleported;

/// What is remembered of a deformer. Its way is in a ground's own field, so moving the world's origin
/// changes nothing.
#[derive(Component, Default)]
pub(crate) struct Trace {
    /// The ground that it touches in this frame, and how.
    now: Option<(Entity, Contact)>,
    /// Its place and heading at the end of the last tick, if it has not lifted or jumped since.
    pressed: Option<(DVec2, f32)>,
    /// Metres that it may slide before its print follows: 0 once it has.
    pub slack: f32,
    /// Whether no tick has reached `now`.
    is_ahead: bool,
    /// The sweep that its last jump would have made.
    skipped: Option<(Entity, Contact)>,
    /// Contacts that no tick would reach: frames may be shorter than ticks.
    pub owed: Vec<(Entity, Contact)>,
    rolled: f64,
    /// For its speed while it touches nothing.
    position: Option<Vec3>,
    pace: Pace,
    pub report: Option<GroundContact>,
    pub has_warned: bool,
}

impl Trace {
    pub fn ground(&self) -> Option<Entity> {
        self.now.as_ref().map(|(ground, _)| *ground)
    }

    pub fn speed(&self) -> f32 {
        self.pace.speed()
    }

    /// Takes in a frame, and returns whether it has landed in it.
    pub fn follow(&mut self, position: Vec3, now: Option<(Entity, Contact)>, seconds: f32) -> bool {
        let in_world = position - self.position.replace(position).unwrap_or(position);
        let both = self.now.as_ref().zip(now.as_ref());
        let swept =
            both.filter(|(last, next)| last.0 == next.0)
                .map(|((ground, last), (_, next))| {
                    (*ground, next.clone().swept_from(last.at, last.heading))
                });
        let moved = swept
            .as_ref()
            .map_or(in_world, |(_, swept)| swept.sweep.extend(0.0).xzy());
        let kind = self.pace.follow(moved, seconds);
        let is_unbroken = kind != Move::Jump && swept.is_some();
        match kind {
            Move::Jump => self.skipped = swept.filter(|(_, swept)| swept.validate().is_ok()),
            Move::Launch => self.owed.extend(self.skipped.take()),
            Move::Steady => {}
        }
        if !is_unbroken {
            self.lift();
        }
        (self.now, self.is_ahead) = (now, true);
        !is_unbroken && self.now.is_some()
    }

    /// Whatever comes next is a new start.
    pub fn forget(&mut self) {
        self.lift();
        (self.position, self.skipped) = (None, None);
    }

    fn lift(&mut self) {
        if self.is_ahead {
            let last = self.ground().zip(self.advance(1));
            self.owed.extend(last);
        }
        (self.now, self.pressed) = (None, None);
    }

    /// Its contact in the first of the `ticks` that are left to reach where it is now.
    pub fn advance(&mut self, ticks: u32) -> Option<Contact> {
        let mut contact = self.now.as_ref()?.1.clone();
        if let Some((at, heading)) = self.pressed {
            match at.distance(contact.at) < self.slack.into() {
                true => (contact.at, contact.heading) = (at, heading),
                false => self.slack = 0.0,
            }
            contact = contact.swept_from(at, heading);
            contact.sweep = (contact.sweep / ticks as f32).clamp_length_max(Contact::MAX_SIZE);
            contact.turn /= ticks as f32;
            contact.at = at + contact.sweep.as_dvec2();
            contact.heading = (heading + contact.turn) % 360.0;
            let right = Vec2::from_angle(contact.heading.to_radians());
            self.rolled += f64::from(contact.sweep.perp_dot(right));
        }
        (self.pressed, self.is_ahead) = (Some((contact.at, contact.heading)), ticks > 1);
        Some(contact.with_rolled(self.rolled))
    }
}

pub(crate) fn forget_teleported(
    mut commands: Commands,
    teleported: Query<Entity, With<Teleported>>,
    children: Query<&Children>,
    mut traces: Query<&mut Trace>,
) {
    for root in &teleported {
        commands.entity(root).try_remove::<Teleported>();
        for entity in children.iter_descendants(root).chain([root]) {
            if let Ok(mut trace) = traces.get_mut(entity) {
                trace.forget();
            }
        }
    }
}

pub(crate) fn forget_removed(removed: On<Remove, Deformer>, mut traces: Query<&mut Trace>) {
    if let Ok(mut trace) = traces.get_mut(removed.entity) {
        trace.forget();
    }
}
