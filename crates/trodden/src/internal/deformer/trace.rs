//! Remembers a deformer's way, and cuts it into ticks.

use std::f32::consts::{PI, TAU};

use glam::{DVec2, Vec3, Vec3Swizzles};

use super::pace::{Move, Pace};
use crate::traction::DIGS_FROM;
use crate::{Contact, Ground};

/// What physics has found a deformer to press with. See [`Imprint`](crate::traction::Imprint).
#[derive(Clone, Copy)]
pub struct Load {
    /// In pascals.
    pub pressure: Option<f32>,
    /// Metres that it digs below its pose.
    pub cut: f32,
    /// Metres a second that a wheel's rim slides.
    pub slide: f32,
}

/// A part of a step, for the ground to scuff by.
pub enum Footfall {
    /// With where the foot's last print is.
    Landing(Contact, DVec2),
    /// From its print.
    Lifting(Contact),
}

impl Footfall {
    /// What to press for it.
    pub fn scuffs(&self, ground: &Ground) -> Vec<Contact> {
        match self {
            Self::Landing(foot, last) => ground.heel_strike(foot, Some(*last)),
            Self::Lifting(foot) => ground.toe_off(foot).into_iter().collect(),
        }
    }
}

/// What is remembered of a deformer. Its way is in a ground's own field, so moving the world's origin
/// changes nothing. `G` is how an engine names a ground.
pub struct Trace<G> {
    /// The ground that it touches in this frame, and how.
    now: Option<(G, Contact)>,
    /// Its place and heading at the end of the last tick, if it has not lifted or jumped since.
    pressed: Option<(DVec2, f32)>,
    /// Metres that it may slide before its print follows: 0 once it has.
    pub(super) slack: f32,
    /// Whether no tick has reached `now`.
    is_ahead: bool,
    /// The sweep that its last jump would have made.
    skipped: Option<(G, Contact)>,
    /// Contacts that no tick would reach: frames may be shorter than ticks.
    pub owed: Vec<(G, Contact)>,
    /// Steps that have not been scuffed yet.
    pub footfalls: Vec<(G, Footfall)>,
    /// Where it last lifted off and how deep it had stood, unless it has jumped since.
    last_print: Option<(G, DVec2, f32)>,
    /// The greatest depth of its contact since it landed.
    deepest: f32,
    rolled: f64,
    /// A wheel's angle on its axle in the last frame, and the metres that it has moved forwards in it.
    angle: Option<f32>,
    advanced: f32,
    /// Metres that its rim has slid and no tick has dug by yet.
    spin: f32,
    /// For its speed while it touches nothing.
    position: Option<Vec3>,
    pace: Pace,
    /// In place of the deformer's own.
    pub load: Option<Load>,
}

impl<G> Default for Trace<G> {
    fn default() -> Self {
        Self {
            now: None,
            pressed: None,
            slack: 0.0,
            is_ahead: false,
            skipped: None,
            owed: Vec::new(),
            footfalls: Vec::new(),
            last_print: None,
            deepest: 0.0,
            rolled: 0.0,
            angle: None,
            advanced: 0.0,
            spin: 0.0,
            position: None,
            pace: Pace::default(),
            load: None,
        }
    }
}

impl<G: Copy + PartialEq> Trace<G> {
    /// The one that it touches.
    pub fn ground(&self) -> Option<G> {
        self.now.as_ref().map(|(ground, _)| *ground)
    }

    pub(super) fn speed(&self) -> f32 {
        self.pace.speed()
    }

    /// Takes its way over into the field of another ground, if `offset_from` gives one for a seam.
    pub(super) fn cross(&mut self, to: G, offset_from: impl Fn(G) -> Option<DVec2>) {
        if let Some((ground, contact)) = self.now.as_mut().filter(|now| now.0 != to)
            && let Some(offset) = offset_from(*ground)
        {
            (*ground, contact.at) = (to, contact.at + offset);
            self.pressed = self.pressed.map(|(at, heading)| (at + offset, heading));
        }
        if let Some((ground, at, _)) = self.last_print.as_mut().filter(|last| last.0 != to)
            && let Some(offset) = offset_from(*ground)
        {
            (*ground, *at) = (to, *at + offset);
        }
    }

    /// Takes in a frame, and returns whether it has landed in it.
    pub(super) fn follow(
        &mut self,
        position: Vec3,
        now: Option<(G, Contact)>,
        seconds: f32,
    ) -> bool {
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
        self.advanced = swept.as_ref().map_or(0.0, |(_, swept)| swept.advance());
        let kind = self.pace.follow(moved, seconds);
        let is_unbroken = kind != Move::Jump && swept.is_some();
        match kind {
            Move::Jump => self.skipped = swept.filter(|(_, swept)| swept.validate().is_ok()),
            Move::Launch => self.owed.extend(self.skipped.take()),
            Move::Steady => {}
        }
        if !is_unbroken {
            self.lift();
            let last = self
                .last_print
                .take_if(|_| now.is_some() || kind == Move::Jump);
            if let Some((ground, foot)) = now.clone().filter(|(_, foot)| foot.shape.is_foot()) {
                let last = last.filter(|last| last.0 == ground && kind != Move::Jump);
                // One that is spawned standing, or is put down from far away, has not taken a step.
                if let Some((_, last, deepest)) = last {
                    // It has only just touched, and will sink about as it did before.
                    let depth = foot.depth.map_or(deepest, |depth| depth.max(deepest));
                    let foot = foot.with_depth(depth);
                    self.footfalls.push((ground, Footfall::Landing(foot, last)));
                }
            }
        }
        (self.now, self.is_ahead) = (now, true);
        !is_unbroken && self.now.is_some()
    }

    /// Takes in a wheel's angle on its axle, after [`follow`](Self::follow). Returns the metres that
    /// its rim has slid backwards.
    pub(super) fn turn(&mut self, angle: Option<f32>, seconds: f32) -> f32 {
        let before = std::mem::replace(&mut self.angle, angle);
        let (Some(before), Some(angle), Some((_, wheel))) = (before, angle, &self.now) else {
            return 0.0;
        };
        let rim = ((angle - before + PI).rem_euclid(TAU) - PI) * wheel.size.y / 2.0;
        let slid = match self.load {
            // Angles cannot tell more than half a turn in a frame.
            Some(load) => load.slide * seconds,
            None if rim.abs() > DIGS_FROM * self.advanced.abs() + 0.001 => rim - self.advanced,
            None => 0.0,
        };
        self.spin += slid;
        slid
    }

    /// Whatever comes next is a new start.
    pub fn forget(&mut self) {
        self.lift();
        (self.position, self.skipped, self.last_print) = (None, None, None);
    }

    fn lift(&mut self) {
        if self.is_ahead {
            let last = self.ground().zip(self.advance(1));
            self.owed.extend(last);
        }
        if let (Some((ground, foot)), Some((at, heading))) = (self.now.take(), self.pressed.take())
            && foot.shape.is_foot()
        {
            // As it lifts it barely touches, so the scuff goes by how deep it has stood.
            let mut foot = foot.with_heading(heading).with_depth(self.deepest);
            foot.at = at;
            self.footfalls.push((ground, Footfall::Lifting(foot)));
            self.last_print = Some((ground, at, self.deepest));
        }
        (self.angle, self.spin, self.deepest) = (None, 0.0, f32::MIN);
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
            self.rolled += f64::from(contact.advance());
        }
        contact.spin = (self.spin / ticks as f32).clamp(-Contact::MAX_SIZE, Contact::MAX_SIZE);
        self.spin -= contact.spin;
        self.deepest = self.deepest.max(contact.depth.unwrap_or(0.0));
        (self.pressed, self.is_ahead) = (Some((contact.at, contact.heading)), ticks > 1);
        Some(contact.with_rolled(self.rolled))
    }
}
