//! The forces of soil on a body.

use std::sync::Mutex;

use bytemuck::{Contiguous, Pod, Zeroable};
use glam::{Mat3, Vec3};
use trodden::{Body, Hull, SoilForces, Traction};

use crate::ground::{TroddenGround, changing, reading};
use crate::pointer::{Growing, answer, create, free, get, init, out, read};
use crate::status::{Result, TroddenStatus, guard, invalid};
use crate::values::{TroddenQuat, TroddenVec3, variant};

/// One hull on the ground, from step to step: what it bears, and how far it has sheared the soil. See docs/physics.md.
pub struct TroddenTraction(Mutex<Traction>);

/// The shape of a hull.
#[repr(u32)]
#[derive(Clone, Copy, Contiguous)]
#[allow(dead_code, reason = "they are made from their numbers")]
pub enum TroddenSolid {
    /// A tyre of a radius and a width, whose axle is x.
    Wheel = 0,
    /// A capsule of a radius along z, with its length between the centres of its ends. With none it is a ball.
    Capsule = 1,
    /// A box of a width, a height and a length. One that lies on a face four times as long as wide is a ski.
    Box = 2,
}

/// A part of a body as the soil feels it. Sizes are 0.001 to 40. What has no other default is 0.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct TroddenHull {
    pub struct_size: u32,
    /// A TroddenSolid.
    pub solid: u32,
    /// Where its middle is.
    pub position: TroddenVec3,
    /// How it is turned. By default not at all.
    pub rotation: TroddenQuat,
    pub radius: f32,
    pub width: f32,
    pub height: f32,
    pub length: f32,
    /// The coefficient at which it slides, unless the soil shears first: 0 to 100. By default -1, which stands for
    /// 0.9 on a wheel and 0.5 on the others.
    pub friction: f32,
    /// Whether it is a wheel that rolls freely, though its body does not turn with it.
    pub rolls_freely: u32,
    /// Whether it is a tracked vehicle's belt.
    pub is_belt: u32,
    /// The speed at which that would drive it forwards.
    pub belt_speed: f32,
}

impl Default for TroddenHull {
    fn default() -> Self {
        Self {
            rotation: TroddenQuat::identity(),
            friction: -1.0,
            ..Self::zeroed()
        }
    }
}

impl Growing for TroddenHull {
    const FIRST_SIZE: usize = 80;
}

impl TroddenHull {
    fn hull(&self) -> Result<Hull> {
        let mut hull = match variant("solid", self.solid)? {
            TroddenSolid::Wheel => Hull::wheel(self.radius, self.width),
            TroddenSolid::Capsule => Hull::capsule(self.radius, self.length),
            TroddenSolid::Box => Hull::cuboid(Vec3::new(self.width, self.height, self.length)),
        };
        if self.friction != Self::default().friction {
            hull = hull.with_friction(self.friction);
        }
        if self.rolls_freely != 0 {
            hull = hull.rolling_freely();
        }
        if self.is_belt != 0 {
            hull = hull.with_belt(self.belt_speed);
        }
        Ok(hull)
    }
}

/// The rigid body that a hull is a part of. What has no other default is 0.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct TroddenBody {
    pub struct_size: u32,
    /// How many of its hulls are at the ground. By default 1.
    pub hulls: u32,
    /// That of its centre of mass.
    pub velocity: TroddenVec3,
    /// In radians a second. A wheel that rolls along -z turns about -x.
    pub angular_velocity: TroddenVec3,
    /// From its centre of mass to the hull's middle.
    pub lever: TroddenVec3,
    /// How its principal axes are turned in the world. By default not at all.
    pub inertia_rotation: TroddenQuat,
    /// Its moment of inertia about the first of those, in kg m^2, or 0 if it cannot turn about it.
    pub inertia_x: f32,
    pub inertia_y: f32,
    pub inertia_z: f32,
    /// It must be set.
    pub mass: f32,
}

impl Default for TroddenBody {
    fn default() -> Self {
        Self {
            hulls: 1,
            inertia_rotation: TroddenQuat::identity(),
            ..Self::zeroed()
        }
    }
}

impl Growing for TroddenBody {
    const FIRST_SIZE: usize = 112;
}

impl TroddenBody {
    fn body(&self) -> Result<Body> {
        let inertia = Vec3::new(self.inertia_x, self.inertia_y, self.inertia_z);
        if !inertia.cmpge(Vec3::ZERO).all() {
            return Err(invalid("a body's inertia", inertia, "at least 0"));
        }
        let inverse = Vec3::select(inertia.cmpeq(Vec3::ZERO), Vec3::ZERO, inertia.recip());
        let axes = Mat3::from_quat(self.inertia_rotation.checked("inertia_rotation")?);
        let inverse = axes * Mat3::from_diagonal(inverse) * axes.transpose();
        Ok(Body::new(self.mass, inverse)
            .with_velocity(
                self.velocity.checked("velocity")?.as_vec3(),
                self.angular_velocity.checked("angular_velocity")?.as_vec3(),
            )
            .with_lever(self.lever.checked("lever")?.as_vec3())
            .with_hulls(self.hulls))
    }
}

/// What the soil does to a hull, in newtons and newton metres.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct TroddenForces {
    pub struct_size: u32,
    /// Always 0.
    pub reserved: u32,
    /// All of it.
    pub force: TroddenVec3,
    /// Its moment about the body's centre of mass.
    pub moment: TroddenVec3,
    /// The part of the force along the ground's normal.
    pub support: f32,
    /// The part that drives it forwards: its thrust, less the soil's resistance.
    pub pull: f32,
    /// The part to its right.
    pub side: f32,
    /// What it takes to keep a wheel turning forwards.
    pub torque: f32,
}

impl Growing for TroddenForces {
    const FIRST_SIZE: usize = 72;
}

impl From<SoilForces> for TroddenForces {
    fn from(forces: SoilForces) -> Self {
        Self {
            force: forces.force.into(),
            moment: forces.moment.into(),
            support: forces.support,
            pull: forces.pull,
            side: forces.side,
            torque: forces.torque,
            ..Self::default()
        }
    }
}

/// Gives it its defaults. `size` is sizeof *hull.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_hull_init(hull: *mut TroddenHull, size: usize) -> TroddenStatus {
    init("hull", hull, size)
}

/// Gives it its defaults. `size` is sizeof *body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_body_init(body: *mut TroddenBody, size: usize) -> TroddenStatus {
    init("body", body, size)
}

/// Makes the traction of one hull.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_traction_new(
    traction: *mut *mut TroddenTraction,
) -> TroddenStatus {
    create("traction", traction, || {
        Ok(TroddenTraction(Mutex::default()))
    })
}

/// Frees a traction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_traction_free(traction: *mut TroddenTraction) {
    free(traction)
}

/// Reads the ground under the hull, once in each step of your physics. Unless `gap` is NULL, it gets how far the hull
/// is above where it would rest: negative below that, and infinite off the ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_traction_sense(
    traction: *mut TroddenTraction,
    ground: *const TroddenGround,
    hull: *const TroddenHull,
    gap: *mut f32,
) -> TroddenStatus {
    guard(|| {
        let (mut traction, hull) = (get("traction", traction)?.0.lock()?, read("hull", hull)?);
        let position = hull.position.checked("position")?;
        let rotation = hull.rotation.checked("rotation")?;
        traction.sense(&*reading(ground)?, &hull.hull()?, position, rotation)?;
        if !gap.is_null() {
            out("gap", gap)?.write(traction.gap().unwrap_or(f32::INFINITY));
        }
        Ok(())
    })
}

/// The forces on a rigid body for the next 0.00001 to 0.1 seconds, in each substep. Hard ground gives none: it is for
/// your engine's own collider.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_traction_step(
    traction: *mut TroddenTraction,
    body: *const TroddenBody,
    seconds: f32,
    forces: *mut TroddenForces,
) -> TroddenStatus {
    guard(|| {
        let (body, forces) = (read("body", body)?.body()?, answer("forces", forces)?);
        let mut traction = get("traction", traction)?.0.lock()?;
        forces.give(traction.step(&body, seconds)?.into())
    })
}

/// As trodden_traction_step, for the wheel of a ray-cast vehicle: you keep it where it rests, by its gap, while your
/// suspension puts `load` newtons on it. It grips on hard ground too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_traction_carry(
    traction: *mut TroddenTraction,
    body: *const TroddenBody,
    load: f32,
    seconds: f32,
    forces: *mut TroddenForces,
) -> TroddenStatus {
    guard(|| {
        let (body, forces) = (read("body", body)?.body()?, answer("forces", forces)?);
        let mut traction = get("traction", traction)?.0.lock()?;
        forces.give(traction.carry(load, &body, seconds)?.into())
    })
}

/// Queues the hull's track in the ground that it last sensed, once before each tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_traction_press(
    traction: *mut TroddenTraction,
    ground: *mut TroddenGround,
) -> TroddenStatus {
    guard(|| {
        let mut traction = get("traction", traction)?.0.lock()?;
        let mut ground = changing(ground)?;
        let contact = traction.take_contact(&ground);
        Ok(ground.press_all(contact.as_slice())?)
    })
}
