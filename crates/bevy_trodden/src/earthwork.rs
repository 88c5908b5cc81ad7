//! Scoops, heaps, blasts and melting, at points of the world.

use bevy::math::DVec2;
use bevy::prelude::*;
use trodden::{Action, Contact, Error};

use crate::Ground;

/// A command that moves soil once, on the [`Ground`] nearest to a point of the world.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_trodden::prelude::*;
/// fn dig(mut commands: Commands, mut scooped: MessageReader<Scooped>) {
///     commands.queue(Earthwork::scoop(Vec3::ZERO, 0.4, 0.15));
///     for scoop in scooped.read() {
///         commands.queue(Earthwork::heap(scoop.position + Vec3::X, scoop.volume));
///     }
/// }
/// ```
///
/// Depths count from the surface as it is now, so a second scoop digs deeper. Beside all grounds it
/// does nothing. A bad value is logged, and changes nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Earthwork {
    contact: Contact,
    position: Vec3,
}

impl Earthwork {
    /// Any contact at a point. Its own place is not used, and its heading is the world's.
    pub fn new(position: Vec3, contact: Contact) -> Self {
        Self { contact, position }
    }

    /// Takes soil out of a round pit, `width` metres across. [`Scooped`] then says how much.
    pub fn scoop(position: Vec3, width: f32, depth: f32) -> Self {
        Self::new(position, Contact::scoop(DVec2::ZERO, width, depth))
    }

    /// Pours on `volume` cubic metres of the soil that lies there.
    pub fn heap(position: Vec3, volume: f32) -> Self {
        Self::new(position, Contact::heap(DVec2::ZERO, volume))
    }

    /// Makes a crater `width` metres across, and throws its soil around it.
    pub fn blast(position: Vec3, width: f32, depth: f32) -> Self {
        Self::new(position, Contact::blast(DVec2::ZERO, width, depth))
    }

    /// Melts a hole `width` metres across, in snow and nothing else.
    pub fn melt(position: Vec3, width: f32, depth: f32) -> Self {
        Self::new(position, Contact::melt(DVec2::ZERO, width, depth))
    }

    /// Sets the number that comes back in [`Scooped`], such as a player's.
    pub fn with_id(mut self, id: u32) -> Self {
        self.contact.id = id;
        self
    }

    fn press(mut self, world: &mut World) -> Result<(), Error> {
        self.contact.validate()?;
        let (point, mut grounds) = (self.position.as_dvec3(), world.query::<&mut Ground>());
        let candidates = grounds.iter_mut(world).filter_map(|ground| {
            let probe = ground.probe_near(point)?;
            let place = (probe.position, probe.undisturbed(), probe.outward);
            Some((probe.position.distance(point), place, ground))
        });
        let Some((_, (surface, undisturbed, outward), mut ground)) =
            candidates.min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            return Ok(());
        };
        let sunk = (undisturbed - surface).as_vec3().dot(outward);
        if self.contact.action == Action::Blast {
            self.contact
                .depth
                .get_or_insert(self.contact.size.min_element() / 4.0);
        }
        self.contact.depth = self
            .contact
            .depth
            .map(|depth| (depth + sunk).clamp(-2.0, 100.0));
        let forward = Quat::from_rotation_y(-self.contact.heading.to_radians()) * Vec3::NEG_Z;
        let placed = ground.place(&self.contact, surface, forward, Vec3::ZERO);
        placed.map_or(Ok(()), |contact| ground.press(&contact))
    }
}

impl Command for Earthwork {
    type Out = ();

    fn apply(self, world: &mut World) {
        if let Err(error) = self.press(world) {
            error!("an earthwork is refused: {error}");
        }
    }
}

/// A scoop has taken soil out of a ground. A [`Replica`](crate::Replica) hears of its server's too.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scooped {
    /// The entity with the ground.
    pub ground: Entity,
    /// That of the [`Earthwork`] or the contact.
    pub id: u32,
    /// Where, on the surface.
    pub position: Vec3,
    /// Cubic metres.
    pub volume: f32,
}

pub(crate) fn report_scoops(
    mut grounds: Query<(Entity, &mut Ground)>,
    mut messages: MessageWriter<Scooped>,
) {
    for (entity, mut ground) in &mut grounds {
        let scoops = ground.bypass_change_detection().take_scoops();
        let scale = ground.pose().matrix3.determinant().abs() as f32;
        messages.write_batch(scoops.into_iter().map(|scoop| {
            let beside = || ground.pose().transform_point3(scoop.at.extend(0.0).xzy());
            Scooped {
                ground: entity,
                id: scoop.id,
                position: (ground
                    .probe(scoop.at)
                    .map_or_else(beside, |probe| probe.position))
                .as_vec3(),
                volume: scoop.volume * scale,
            }
        }));
    }
}
