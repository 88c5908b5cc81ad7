//! The forces of soil on a body, for any physics engine. `docs/physics.md` describes the model.

mod body;
mod digging;
mod grip;
mod hull;
mod law;
mod pad;
mod sense;
mod wading;

use glam::{DVec2, DVec3, Quat, Vec2, Vec3};

pub use self::body::Body;
pub use self::digging::DIGS_FROM;
use self::digging::Digging;
pub use self::hull::Hull;
use self::hull::{Curve, MOST_PADS};
use self::pad::{Footing, Pad, Stand, Step};
use self::sense::Sensor;
pub use self::wading::Foothold;
use crate::error::check_range;
use crate::ground::{Column, Patch};
use crate::{Contact, Error, Ground, Shape};

const GRAVITY: f32 = Contact::GRAVITY;
/// Metres under the hard ground at which a thing is below a bridge, and no longer on it.
pub const BURIED: f32 = 0.25;
/// Metres of the highest heap that a hull rests on.
const HIGHEST_HEAP: f32 = 2.0;
/// Seconds over which a hull's load is averaged.
const MEMORY: f32 = 0.2;
/// Metres a second below which a hull stands still.
const STILL: f32 = 0.02;

/// One [`Hull`] on the ground, from step to step: what it bears, and how far it has sheared the soil.
///
/// [`sense`](Self::sense) the ground once in each step of your physics. Then ask for the forces in each
/// substep: by [`step`](Self::step) for a rigid body, or by [`carry`](Self::carry) for the wheel of a
/// ray-cast vehicle. Press [`take_contact`](Self::take_contact) into the ground in each tick.
///
/// ```
/// use trodden::{glam::*, *};
///
/// let sand = Layer::from(Builtin::Sand).with_soil(Soil::sand(), 0.4);
/// let terrain = Terrain::new(Heightfield::level(DVec2::splat(100.0))?, Material::new([sand]))?;
/// let mut ground = Ground::new(terrain, FieldSettings::default())?;
///
/// // A wheel under 375 kg goes along -z at 2 m/s, and its rim at 2.4.
/// let (tyre, mut traction) = (Hull::wheel(0.4, 0.3), Traction::default());
/// let wheel = Body::new(375.0, Mat3::from_diagonal(Vec3::X / 2.0))
///     .with_velocity(Vec3::NEG_Z * 2.0, Vec3::NEG_X * 6.0);
/// let (mut hub, mut forces) = (dvec3(0.0, 0.8, 0.0), SoilForces::default());
/// for _ in 0..60 {
///     hub.z -= 2.0 / 60.0;
///     traction.sense(&ground, &tyre, hub, Quat::IDENTITY)?;
///     hub.y -= f64::from(traction.gap().unwrap_or(0.0));
///     forces = traction.carry(3680.0, &wheel, 1.0 / 60.0)?;
///     ground.press_all(traction.take_contact(&ground).as_slice())?;
///     ground.tick()?;
/// }
/// assert!(forces.pull > 300.0 && forces.torque > 400.0);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Traction {
    pads: [Pad; MOST_PADS],
    stand: Stand,
    imprint: Option<Imprint>,
    /// Whether the pads' depths are of this moment.
    is_fresh: bool,
    /// The newtons of a given mass.
    given: Option<f32>,
    /// Means over [`MEMORY`]: of the support, and of how it has been sped upwards, in gravities.
    support: f32,
    surge: f32,
    /// Of its middle, in the last step, and the last direction in which that went.
    velocity: Vec3,
    way: Vec3,
    is_restless: bool,
    digging: Digging,
    /// The last contact, and the metres that a rim has turned since.
    pressed: Option<Pressed>,
    turned: f32,
    rolled: f64,
}

#[derive(Clone, Copy, Debug)]
struct Pressed {
    /// Tells its ground from others.
    epoch: u64,
    /// In that one's field, and in the world.
    at: DVec2,
    lowest: DVec3,
    heading: f32,
}

/// What a hull presses with. Public only for engines' plugins.
#[derive(Clone, Debug)]
pub struct Imprint {
    /// Without its place.
    pub contact: Contact,
    /// Metres of its depth that lie below the hull.
    pub cut: f32,
    /// Metres a second that a spinning wheel's rim slides backwards.
    pub slide: f32,
    /// Its right, in the hull's own axes.
    pub right: Vec3,
    /// In the world: the hull's middle, and the point under it that is as deep as its deepest.
    pub middle: DVec3,
    /// See `middle`.
    pub lowest: DVec3,
    /// The direction in which soil lies on the hard ground.
    pub up: Vec3,
}

/// What the soil does to a hull, in newtons and newton metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SoilForces {
    /// All of it, in the world.
    pub force: Vec3,
    /// Its moment about the body's centre of mass.
    pub moment: Vec3,
    /// The part of the force along the ground's normal.
    pub support: f32,
    /// The part that drives it forwards: its thrust, less the soil's resistance.
    pub pull: f32,
    /// The part to its right.
    pub side: f32,
    /// What it takes to keep a wheel turning forwards.
    pub torque: f32,
}

impl Traction {
    /// Reads the ground under a hull whose middle is at `position`, in the world.
    pub fn sense(
        &mut self,
        ground: &Ground,
        hull: &Hull,
        position: DVec3,
        rotation: Quat,
    ) -> Result<(), Error> {
        self.sense_among(ground, &[], hull, position, rotation)
    }

    /// As [`sense`](Self::sense), for a hull whose middle is over `ground`, and that may reach across a
    /// seam to some of the `others`.
    pub fn sense_among(
        &mut self,
        ground: &Ground,
        others: &[&Ground],
        hull: &Hull,
        position: DVec3,
        rotation: Quat,
    ) -> Result<(), Error> {
        let checked = (hull.validate())
            .and(check_range(
                "a hull's distance from the origin",
                position.length(),
                0.0..=1.0e12,
            ))
            .and(check_range(
                "the length of a hull's rotation",
                rotation.length(),
                0.99..=1.01,
            ));
        self.given = hull
            .mass
            .map(|mass| mass * GRAVITY)
            .filter(|_| checked.is_ok());
        let patch = checked
            .is_ok()
            .then(|| Patch::new(ground, position))
            .flatten();
        let near = patch.filter(|(patch, middle)| {
            (-hull.reach() - HIGHEST_HEAP..patch.soil_depth(middle) + BURIED)
                .contains(&middle.depth)
        });
        match near {
            Some((patch, middle)) => {
                let across = |point: DVec3| {
                    let mut met = others
                        .iter()
                        .filter(|other| ground.offset_to(other).is_some());
                    met.find_map(|other| Patch::new(other, point))
                };
                self.read(
                    (patch, &middle),
                    across,
                    hull,
                    position,
                    rotation.normalize(),
                )
            }
            None => self.leave(),
        }
        checked
    }

    /// Takes it off the ground.
    pub fn leave(&mut self) {
        *self = Self {
            support: self.given.unwrap_or(0.0),
            given: self.given,
            rolled: self.rolled,
            ..Self::default()
        };
    }

    fn read<'a>(
        &mut self,
        (patch, middle): (Patch<'a>, &Column<'a>),
        across: impl Fn(DVec3) -> Option<(Patch<'a>, Column<'a>)>,
        hull: &Hull,
        position: DVec3,
        rotation: Quat,
    ) {
        let (up, normal) = (patch.up, patch.normal);
        let outline = hull.outline(rotation, normal, self.way);
        let has_lugs = outline.shape == Shape::Wheel || hull.belt.is_some();
        self.stand = Stand {
            up,
            normal,
            axes: outline.axes,
            rolls: outline.curves.map(|curve| matches!(curve, Curve::Round(_))),
            radius: outline.radius,
            friction: (!has_lugs).then_some(hull.friction),
            belt: rotation * Vec3::Z * hull.belt.unwrap_or(0.0),
            is_idler: hull.is_idler && outline.shape == Shape::Wheel,
            is_runner: outline.is_runner(),
        };
        let mut places = [const { None }; MOST_PADS];
        for (slot, place) in places.iter_mut().zip(outline.places()) {
            *slot = Some(place);
        }
        let load = self.load();
        let mut sensor = Sensor {
            patch,
            hull,
            outline,
            load,
        };
        let (mut deepest, mut soil, mut mean) = (f32::MIN, None, 0.0);
        for (pad, place) in self.pads.iter_mut().zip(places) {
            pad.footing = place.and_then(|place| {
                let (other, column) = match sensor.patch.beside(middle, position, place.at) {
                    Some(column) => (None, column),
                    None => across(position + place.at.as_dvec3())
                        .filter(|(patch, column)| column.depth < patch.soil_depth(column) + BURIED)
                        .map(|(patch, column)| (Some(patch), column))?,
                };
                mean += column.depth * place.shares.element_product();
                if column.depth > deepest {
                    (deepest, soil) = (column.depth, column.soil);
                }
                let own = other.map(|other| std::mem::replace(&mut sensor.patch, other));
                let footing = sensor.footing(&column, &place);
                own.into_iter().for_each(|own| sensor.patch = own);
                footing
            });
        }
        let cut = soil.and_then(|soil| self.digging.cut(deepest, sensor.sinkage(soil)));
        let (pressure, cut) = match cut {
            Some(cut) => (Contact::MAX_PRESSURE, cut),
            None => (soil.map_or(0.0, |soil| sensor.pressure(soil)), 0.0),
        };
        let Sensor { outline, .. } = &sensor;
        let contact = Contact::new(outline.shape.clone(), DVec2::ZERO)
            .with_size(outline.size.x, outline.size.y)
            .with_pressure(pressure)
            .with_depth((deepest + cut).clamp(-HIGHEST_HEAP, 100.0));
        self.imprint = (deepest > f32::MIN).then(|| Imprint {
            contact,
            cut,
            slide: self.digging.slide,
            right: outline.own_right,
            middle: position,
            lowest: position + (outline.middle - up * (deepest - mean)).as_dvec3(),
            up,
        });
        self.is_fresh = true;
    }

    fn footings(&self) -> impl Iterator<Item = &Footing> {
        self.pads.iter().filter_map(|pad| pad.footing.as_ref())
    }

    /// The forces on a rigid body for the next `seconds`, 0.00001 to 0.1. Apply them before you solve
    /// joints and contacts. Hard ground gives none: it is for your engine's own collider.
    pub fn step(&mut self, body: &Body, seconds: f32) -> Result<SoilForces, Error> {
        let forces = self.bear(body, seconds, |footing, step| footing.support(step))?;
        let velocity = body.velocity_at(Vec3::ZERO);
        let surge = (velocity - self.velocity).dot(self.stand.normal) / (seconds * GRAVITY);
        let (support, surge) = match forces.support > 0.0 {
            true => (forces.support, surge),
            false => (self.given.unwrap_or(0.0), 0.0),
        };
        self.support += (support - self.support) * seconds / MEMORY;
        self.surge += (surge - self.surge) * seconds / MEMORY;
        self.is_restless = forces.support > 0.0
            && (velocity.length() > STILL || (support / self.load() - 1.0).abs() > 0.01);
        self.velocity = velocity;
        Ok(forces)
    }

    /// As [`step`](Self::step), for a hull that you keep where it rests, by [`gap`](Self::gap), while
    /// your suspension puts `load` newtons on it. It grips on hard ground too.
    pub fn carry(&mut self, load: f32, body: &Body, seconds: f32) -> Result<SoilForces, Error> {
        check_range("a hull's load", load, 0.0..=1.0e10)?;
        let all: f32 = self.footings().map(|footing| footing.share).sum();
        let forces = self.bear(body, seconds, |footing, _| load * footing.share / all)?;
        (self.support, self.surge) = (load, 0.0);
        Ok(forces)
    }

    fn bear(
        &mut self,
        body: &Body,
        seconds: f32,
        support: impl Fn(&Footing, &Step) -> f32,
    ) -> Result<SoilForces, Error> {
        body.validate()?;
        check_range("a step's seconds", seconds, 1.0e-5..=0.1)?;
        let step = Step {
            stand: &self.stand,
            body,
            seconds,
            load: self.load(),
            pads: self.footings().count() as f32 * body.hulls as f32,
        };
        let (mut force, mut moment) = (Vec3::ZERO, Vec3::ZERO);
        for pad in &mut self.pads {
            let borne = pad.footing.as_mut().and_then(|footing| {
                if !self.is_fresh {
                    footing.advance(&step);
                }
                Some((*footing, support(footing, &step))).filter(|(_, support)| *support > 0.0)
            });
            match borne {
                Some((footing, support)) => {
                    let wrench = pad.bear(&footing, support, &step);
                    (force, moment) = (force + wrench[0], moment + wrench[1]);
                }
                None => pad.release(),
            }
        }
        let Stand {
            normal,
            axes: [right, forward],
            radius,
            ..
        } = self.stand;
        let travel = body
            .velocity_at(Vec3::ZERO)
            .reject_from(normal.normalize_or(Vec3::Y));
        if travel.length() > STILL {
            self.way = travel.normalize();
        }
        let rim = -body.angular_velocity.dot(right) * radius;
        self.turned += rim * seconds;
        if self.stand.friction.is_none() && !self.stand.is_idler {
            self.digging.step(rim, travel.dot(forward), seconds);
        }
        self.is_fresh = false;
        Ok(SoilForces {
            force,
            moment: moment + body.lever.cross(force),
            support: force.dot(normal),
            pull: force.dot(forward),
            side: force.dot(right),
            torque: moment.dot(right),
        })
    }

    /// The newtons that it bears: the support that it has had lately, without what only stopped its fall.
    pub fn load(&self) -> f32 {
        self.support / (1.0 + self.surge).max(0.5)
    }

    /// Metres that it is above where it would rest, or below if negative. None off the ground.
    pub fn gap(&self) -> Option<f32> {
        let all: f32 = self.footings().map(|footing| footing.share).sum();
        let gaps = self
            .footings()
            .map(|footing| (footing.rest - footing.depth) * footing.share);
        (all > 0.0).then(|| gaps.sum::<f32>() / all)
    }

    /// Whether it has stopped sinking and sliding, so that its body may sleep.
    pub fn is_settled(&self) -> bool {
        !self.is_restless
    }

    /// What it presses into the ground that it last sensed, swept from the last one that was taken.
    /// None while it bears nothing.
    pub fn take_contact(&mut self, ground: &Ground) -> Option<Contact> {
        let (turned, last) = (std::mem::take(&mut self.turned), self.pressed.take());
        let imprint = self.imprint.as_ref().filter(|_| self.load() > 0.0)?;
        // A place in the field across a seam means nothing here.
        let (epoch, lowest) = (ground.field.epoch(), imprint.lowest);
        let crossed = last.filter(|last| last.epoch != epoch);
        let way = crossed.map_or(Vec3::ZERO, |last| (lowest - last.lowest).as_vec3());
        let mut contact = ground.place(&imprint.contact, lowest, self.stand.axes[1], way)?;
        if let Some(last) = last {
            let from = crossed.map_or(last.at, |_| contact.at - contact.sweep.as_dvec2());
            contact.sweep = Vec2::ZERO;
            if from.distance(contact.at) < 0.99 * f64::from(Contact::MAX_SIZE) {
                contact = contact.swept_from(from, last.heading);
            }
        }
        self.pressed = Some(Pressed {
            epoch,
            at: contact.at,
            lowest,
            heading: contact.heading,
        });
        self.rolled += f64::from(contact.advance());
        if ground.settings().rule == 1 {
            contact.depth = contact.depth.map(|depth| depth.max(0.0));
        } else if contact.shape == Shape::Wheel
            && turned.abs() > DIGS_FROM * contact.advance().abs() + 0.001
        {
            contact.spin =
                (turned - contact.advance()).clamp(-Contact::MAX_SIZE, Contact::MAX_SIZE);
        }
        Some(contact.with_rolled(self.rolled))
    }

    pub(crate) fn normal(&self) -> Option<Vec3> {
        self.stand.normal.try_normalize()
    }

    pub(crate) fn imprint(&self) -> Option<&Imprint> {
        self.imprint.as_ref()
    }
}

/// Limits for a spring at a pad, within which explicit steps are stable.
#[derive(Clone, Copy)]
struct Spring {
    /// Kilograms of the body itself that it moves. A light wheel under a heavy chassis would be flung
    /// back and forth by a spring that is sized for the chassis.
    own: f32,
    /// Kilograms that it has to calm.
    borne: f32,
    seconds: f32,
}

impl Spring {
    /// Newtons a metre.
    fn stiffest(&self) -> f32 {
        0.8 * self.own / (self.seconds * self.seconds)
    }

    /// Newton seconds a metre that damp a stiffness critically, if that is stable.
    fn damper(&self, stiffness: f32) -> f32 {
        (2.0 * (stiffness * self.borne).sqrt()).min(0.5 * self.own / self.seconds)
    }
}
