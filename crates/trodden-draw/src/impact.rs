//! A contact as the details of the picture need it: where it lies, and how far it has sunk in.

use glam::{Vec2, Vec3};
use trodden::internal::reader::{soil_of, undisturbed};
use trodden::{Action, Contact, Ground, Layer};

/// A contact on the ground.
pub(crate) struct Impact<'a> {
    pub tick: u64,
    pub contact: &'a Contact,
    /// Of the undisturbed surface, in the ground's own space.
    pub position: Vec3,
    /// The layer that it sinks into, and its index. None on hard ground.
    pub layer: Option<(usize, &'a Layer)>,
    /// Metres that it would sink into undisturbed soil.
    pub sinkage: f32,
}

impl<'a> Impact<'a> {
    /// None beside the ground, unless it reaches over the border, as from a neighbouring terrain.
    pub fn new(ground: &'a Ground, tick: u64, contact: &'a Contact) -> Option<Self> {
        let [min, max] = ground.surface().extent();
        let reach = f64::from(contact.size.length() / 2.0 + contact.sweep.length());
        let nearest =
            Some(contact.at.clamp(min, max)).filter(|at| at.distance(contact.at) <= reach)?;
        let (position, _, cover) = undisturbed(ground, nearest)?;
        let mut layers = ground.surface().material().all_layers().enumerate();
        let layer = cover.layer.and_then(|index| layers.nth(index));
        let soil = cover.layer.map(|layer| soil_of(ground, layer));
        let load = contact.pressure.filter(|_| contact.action == Action::Press);
        let borne = soil.zip(load).map_or(cover.depth, |(soil, pascals)| {
            let floor = cover.depth * (1.0 - soil.packed_floor);
            soil.sinkage(pascals, contact.size.min_element()).min(floor)
        });
        Some(Self {
            tick,
            contact,
            position: position.as_vec3(),
            layer,
            sinkage: borne.min(contact.depth.unwrap_or(f32::MAX)).max(0.0),
        })
    }

    /// The unit vector to its right, in the field. Its back is the perpendicular of that.
    pub fn right(&self) -> Vec2 {
        Vec2::from_angle(self.contact.heading.to_radians())
    }

    /// The share of a wheel's turning that is sliding, from 0 to 1.
    pub fn slip(&self) -> f32 {
        let spin = self.contact.spin.abs();
        spin / (spin + self.contact.sweep.length()).max(1.0e-9)
    }
}
