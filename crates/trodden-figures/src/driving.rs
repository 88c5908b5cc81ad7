//! A truck that the soil's forces move. Its body stays on its wheels, so it needs no physics engine.

use glam::{DVec2, DVec3, Mat3, Quat, Vec3, Vec3Swizzles};
use trodden::internal::script::{Chassis, Stance};
use trodden::{Body, Contact, Error, Hull, Traction};

use crate::Floor;
use crate::models::wheel::{RADIUS, WIDTH};
use crate::steering::ahead;

/// Kilograms, and kilogram square metres about its upright and about a wheel's axle.
const MASS: f32 = 2000.0;
const YAW_INERTIA: f32 = 3500.0;
const WHEEL_INERTIA: f32 = 6.0;
/// Newton metres at a wheel, of the engine and of the brake.
const TORQUE: f32 = 1300.0;
/// Metres a second.
const TOP_SPEED: f32 = 9.0;
/// By how much its rims may outrun it: metres a second, and a share of its speed.
const WHEELSPIN: [f32; 2] = [0.4, 0.2];
/// Degrees that its front wheels turn, and how many in a second.
const LOCK: f32 = 32.0;
const LOCK_RATE: f32 = 90.0;
/// Seconds of the longest step, and the substeps in one.
const STEP: f32 = 1.0 / 60.0;
const SUBSTEPS: usize = 4;
/// Metres a second below which its brakes hold it.
const PARKED: f32 = 0.05;

#[derive(Clone, Debug, Default)]
struct Wheel {
    traction: Traction,
    /// The index of the ground that it is on, and that ground's normal.
    ground: Option<(usize, Vec3)>,
    /// Metres below the undisturbed surface.
    sinkage: f32,
    /// Metres a second of its rim, and metres so far.
    speed: f32,
    rolled: f64,
}

/// The pickup, with four driven wheels. Its floor's space must be the world.
#[derive(Clone, Debug, Default)]
pub struct Driving {
    /// Amid its wheels.
    at: DVec2,
    heading: f32,
    velocity: Vec3,
    /// Radians a second to the left.
    yaw: f32,
    lock: f32,
    wheels: [Wheel; 4],
}

impl Driving {
    /// One that stands at a place. Headings are in degrees.
    pub fn new(at: DVec2, heading: f32) -> Self {
        Self {
            at,
            heading,
            ..Self::default()
        }
    }

    /// Its place and its heading.
    pub fn place(&self) -> (DVec2, f32) {
        (self.at, self.heading)
    }

    /// How it stands now.
    pub fn stance(&self) -> Stance {
        let mut contacts = self.contacts();
        for (contact, wheel) in contacts.iter_mut().zip(&self.wheels) {
            (contact.depth, contact.rolled) = (Some(wheel.sinkage), wheel.rolled);
        }
        Stance::Truck(contacts)
    }

    fn contacts(&self) -> [Contact; 4] {
        let (ahead, tyre) = (ahead(self.heading), WIDTH);
        let front = self.at + ahead * Chassis::WHEELBASE * f64::from(tyre) / 2.0;
        let steering = self.heading + self.lock;
        Chassis {
            front,
            ahead,
            steering,
            tyre,
            rolled: 0.0,
        }
        .wheels()
    }

    /// Drives for some seconds, with controls from -1 to 1: forwards, and to the right. Returns what it
    /// has pressed, each with the index of its ground.
    pub fn drive(
        &mut self,
        floor: &Floor,
        [throttle, steering]: [f32; 2],
        seconds: f32,
    ) -> Result<Vec<(usize, Contact)>, Error> {
        let turn = LOCK_RATE * seconds;
        self.lock += (LOCK * steering - self.lock).clamp(-turn, turn);
        let has_settled = |wheel: &Wheel| {
            wheel.traction.load() > 0.0 && wheel.traction.gap().is_some_and(|gap| gap.abs() < 0.002)
        };
        let speed = (self.wheels.iter())
            .fold(self.velocity.length() + self.yaw.abs(), |speed, wheel| {
                speed.max(wheel.speed.abs())
            });
        if throttle == 0.0 && speed < PARKED && self.wheels.iter().all(has_settled) {
            (self.velocity, self.yaw) = Default::default();
            return Ok(Vec::new());
        }
        let steps = (seconds / STEP).ceil();
        for _ in (0..steps as u32).filter(|_| seconds > 0.001) {
            self.step(floor, throttle, seconds / steps)?;
        }
        let pressed = self.wheels.iter_mut().filter_map(|wheel| {
            let (index, _) = wheel.ground?;
            Some((index, wheel.traction.take_contact(floor.grounds[index])?))
        });
        Ok(pressed.collect())
    }

    fn step(&mut self, floor: &Floor, throttle: f32, seconds: f32) -> Result<(), Error> {
        let (contacts, from) = (self.contacts(), self.at);
        for (wheel, contact) in self.wheels.iter_mut().zip(&contacts) {
            wheel.sense(floor, contact)?;
        }
        let seconds = seconds / SUBSTEPS as f32;
        for _ in 0..SUBSTEPS {
            let (mut force, mut torque) = (Vec3::ZERO, 0.0);
            for (wheel, contact) in self.wheels.iter_mut().zip(&contacts) {
                let lever = (contact.at - from).as_vec2().extend(0.0).xzy();
                let velocity = self.velocity + self.yaw * Vec3::Y.cross(lever);
                let own = wheel.roll(contact.heading, velocity, throttle, seconds)?;
                (force, torque) = (force + own, torque + lever.cross(own).y);
            }
            self.velocity += force.with_y(0.0) / MASS * seconds;
            self.yaw += torque / YAW_INERTIA * seconds;
            self.at += (self.velocity.xz() * seconds).as_dvec2();
            self.heading = (self.heading - (self.yaw * seconds).to_degrees()) % 360.0;
        }
        if floor.probe(self.at).is_none() {
            (self.at, self.velocity) = (from, Vec3::ZERO);
        }
        Ok(())
    }
}

impl Wheel {
    fn sense(&mut self, floor: &Floor, contact: &Contact) -> Result<(), Error> {
        let Some((index, probe)) = floor.probe(contact.at) else {
            self.ground = None;
            return Ok(());
        };
        let ground = floor.grounds[index];
        let normal = trodden::internal::traction::normal(&self.traction).unwrap_or(Vec3::Y);
        let rotation = Quat::from_rotation_arc(Vec3::Y, normal)
            * Quat::from_rotation_y(-contact.heading.to_radians());
        let hub = probe.undisturbed() + (normal * RADIUS).as_dvec3()
            - DVec3::from(probe.outward * self.sinkage);
        self.traction.sense_among(
            ground,
            floor.grounds,
            &Hull::wheel(RADIUS, WIDTH),
            hub,
            rotation,
        )?;
        self.sinkage += self.traction.gap().unwrap_or(0.0);
        self.ground = Some((index, normal));
        Ok(())
    }

    /// Returns the force on it.
    fn roll(
        &mut self,
        heading: f32,
        level: Vec3,
        throttle: f32,
        seconds: f32,
    ) -> Result<Vec3, Error> {
        let Some((_, normal)) = self.ground else {
            return Ok(Vec3::ZERO);
        };
        let forward = ahead(heading).as_vec2().extend(0.0).xzy();
        let axle = forward.cross(normal).normalize_or(Vec3::X);
        let velocity = level.with_y(-level.dot(normal) / normal.y.max(0.2));
        let inverse_inertia =
            Mat3::from_cols(axle * axle.x, axle * axle.y, axle * axle.z) / WHEEL_INERTIA;
        let body = Body::new(MASS / 4.0, inverse_inertia)
            .with_velocity(velocity, -axle * self.speed / RADIUS);
        let load = MASS / 4.0 * 9.81 * normal.y.max(0.0);
        let forces = self.traction.carry(load, &body, seconds)?;

        let travel = velocity.dot(forward);
        let spin = WHEELSPIN[0] + WHEELSPIN[1] * travel.abs();
        let wanted = (throttle * TOP_SPEED).clamp(travel - spin, travel + spin);
        let gain = RADIUS / WHEEL_INERTIA * seconds;
        self.speed -= forces.torque * gain;
        self.speed += (wanted - self.speed).clamp(-TORQUE * gain, TORQUE * gain);
        self.rolled += f64::from(self.speed * seconds);
        Ok(forces.force)
    }
}
