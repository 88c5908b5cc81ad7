//! What presses into the ground.

use bytemuck::{Contiguous, Pod, Zeroable};
use glam::DVec3;
use trodden::{Action, Contact, Ground, Shape};

use crate::ground::{TroddenGround, changing};
use crate::pointer::{Growing, init, optional, read, read_all};
use crate::status::{Result, TroddenStatus, guard, invalid};
use crate::values::{TroddenVec3, variant};

/// The underside of a contact, with its default width and length.
#[repr(u32)]
#[derive(Clone, Copy, Contiguous)]
#[allow(dead_code, reason = "they are made from their numbers")]
pub enum TroddenShape {
    /// Flat and round: 0.3 x 0.3.
    Disc = 0,
    /// Flat and rectangular: 0.3 x 0.3.
    Box = 1,
    /// A ball: 0.3 x 0.3.
    Sphere = 2,
    /// A lying rod with round ends: 0.2 x 0.6.
    Capsule = 3,
    /// 0.125 x 0.32.
    LeftBoot = 4,
    /// 0.125 x 0.32.
    RightBoot = 5,
    /// 0.09 x 0.1.
    Paw = 6,
    /// 0.13 x 0.14.
    Hoof = 7,
    /// An upright tyre, whose length is its diameter: 0.25 x 0.7.
    Wheel = 8,
    /// A brush that digs for as long as it is held, and raises no rim: 0.5 x 0.5.
    Soft = 9,
}

/// What a contact does. All but a press take no notice of its load.
#[repr(u32)]
#[derive(Clone, Copy, Contiguous)]
#[allow(dead_code, reason = "they are made from their numbers")]
pub enum TroddenAction {
    /// Sinks in, and packs the soil or raises it into a rim.
    Press = 0,
    /// Takes soil away, down to its depth.
    Scoop = 1,
    /// Pours on its volume of the soil that lies there.
    Heap = 2,
    /// Makes a crater, and throws the soil around it.
    Blast = 3,
    /// Takes snow away, down to its depth.
    Melt = 4,
    /// Cuts at its depth, and pushes the soil along its sweep.
    Plough = 5,
}

/// Something that touches the ground during one tick. What has no other default is 0.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct TroddenContact {
    pub struct_size: u32,
    /// A TroddenShape.
    pub shape: u32,
    /// A TroddenAction.
    pub action: u32,
    /// Whether `depth` counts.
    pub has_depth: u32,
    /// A point over or under its middle, at the end of the tick. Its height does not decide how deep it sinks.
    pub position: TroddenVec3,
    /// Where it points, at any length. By default -z.
    pub forward: TroddenVec3,
    /// How far it has moved during the tick, of which the last 40 metres count. It presses all the way.
    pub sweep: TroddenVec3,
    /// How far a wheel has rolled so far, which places its tread.
    pub rolled: f64,
    /// Its full width: 0.001 to 40, or 0 for that of its shape.
    pub width: f32,
    /// The same for its length.
    pub length: f32,
    /// The load on it. With no mass, pressure or depth it presses as a walker does.
    pub mass: f32,
    /// The load, in place of a mass: up to 10^9.
    pub pressure: f32,
    /// How far below the undisturbed surface it reaches: -2 to 100. With a load too, the shallower wins.
    pub depth: f32,
    /// How far it has turned during the tick, clockwise seen from above: -180 to 180.
    pub turn: f32,
    /// How far a wheel's rim has slid backwards during the tick, by which it digs: -40 to 40.
    pub spin: f32,
    /// The cubic metres that a heap pours.
    pub volume: f32,
    /// Metres a second that a soft brush digs in its middle: 0 to 20, by default 1.
    pub strength: f32,
    /// From a soft brush's flat bottom (0) to a spike (8). By default 1.
    pub falloff: f32,
}

impl Default for TroddenContact {
    fn default() -> Self {
        Self {
            forward: DVec3::NEG_Z.into(),
            strength: 1.0,
            falloff: 1.0,
            ..Self::zeroed()
        }
    }
}

impl Growing for TroddenContact {
    const FIRST_SIZE: usize = 136;
}

impl TroddenContact {
    fn shape(&self) -> Result<Shape> {
        Ok(match variant("shape", self.shape)? {
            TroddenShape::Disc => Shape::Disc,
            TroddenShape::Box => Shape::Box,
            TroddenShape::Sphere => Shape::Sphere,
            TroddenShape::Capsule => Shape::Capsule,
            TroddenShape::LeftBoot => Shape::LeftBoot,
            TroddenShape::RightBoot => Shape::RightBoot,
            TroddenShape::Paw => Shape::Paw,
            TroddenShape::Hoof => Shape::Hoof,
            TroddenShape::Wheel => Shape::Wheel,
            TroddenShape::Soft => Shape::soft(self.strength, self.falloff),
        })
    }

    fn action(&self) -> Result<Action> {
        Ok(match variant("action", self.action)? {
            TroddenAction::Press => Action::Press,
            TroddenAction::Scoop => Action::Scoop,
            TroddenAction::Heap => Action::heap(self.volume),
            TroddenAction::Blast => Action::Blast,
            TroddenAction::Melt => Action::Melt,
            TroddenAction::Plough => Action::Plough,
        })
    }

    /// In a ground's field. None beside it.
    fn placed(&self, ground: &Ground) -> Result<Option<Contact>> {
        let given = |value: f32| (value != 0.0).then_some(value);
        let mut contact = Contact::new(self.shape()?, Default::default());
        contact.action = self.action()?;
        contact.size.x = given(self.width).unwrap_or(contact.size.x);
        contact.size.y = given(self.length).unwrap_or(contact.size.y);
        contact.pressure = given(self.pressure);
        contact.depth = (self.has_depth != 0).then_some(self.depth);
        (contact.turn, contact.rolled, contact.spin) = (self.turn, self.rolled, self.spin);
        match (given(self.mass), contact.pressure) {
            (None, _) => {}
            (Some(mass @ 0.0..), None) => contact = contact.with_mass(mass),
            (Some(mass), _) => {
                return Err(invalid("mass", mass, "at least 0, and 0 with a pressure"));
            }
        }
        contact.validate()?;
        Ok(ground.place(
            &contact,
            self.position.checked("position")?,
            self.forward.direction("forward")?.as_vec3(),
            self.sweep.checked("sweep")?.as_vec3(),
        ))
    }
}

/// Gives it its defaults. `size` is sizeof *contact.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_contact_init(
    contact: *mut TroddenContact,
    size: usize,
) -> TroddenStatus {
    init("contact", contact, size)
}

/// Queues contacts for the next tick: up to 1,048,576 in all. Press each again for as long as it stays.
/// Those beside the ground are left out. If one is invalid, none is queued.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_press(
    ground: *mut TroddenGround,
    contacts: *const TroddenContact,
    count: usize,
) -> TroddenStatus {
    guard(|| {
        let contacts = read_all("contacts", contacts, count)?;
        let mut ground = changing(ground)?;
        let placed = contacts.iter().map(|contact| contact.placed(&ground));
        let placed: Vec<_> = placed
            .filter_map(Result::transpose)
            .collect::<Result<_>>()?;
        Ok(ground.press_all(&placed)?)
    })
}

/// Queues a whole footstep: the print, the scuffs of heel and toe, and in deep soil the trench that the leg has cut
/// since this foot's `last` print, which may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_step(
    ground: *mut TroddenGround,
    foot: *const TroddenContact,
    last: *const TroddenVec3,
) -> TroddenStatus {
    guard(|| {
        let last = optional("last", last)?.map(|last| last.checked("last"));
        let (last, mut ground) = (last.transpose()?, changing(ground)?);
        let Some(foot) = read("foot", foot)?.placed(&ground)? else {
            return Ok(());
        };
        let last = last.and_then(|last| Some(ground.probe_near(last)?.at));
        let mut contacts = ground.heel_strike(&foot, last);
        contacts.extend(ground.toe_off(&foot).into_iter().chain([foot]));
        Ok(ground.press_all(&contacts)?)
    })
}

/// Queues the removal of all tracks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_reset(ground: *mut TroddenGround) -> TroddenStatus {
    guard(|| Ok(changing(ground)?.reset()?))
}
