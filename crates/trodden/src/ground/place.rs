//! From the world into the field.

use glam::{DVec3, Vec3};

use crate::{Action, Contact, Ground};

impl Ground {
    /// Puts a contact of the world into the field: at the place that `point` lies over or under,
    /// pointing along `forward`, after it has moved by `sweep`. None beside the ground, in a hole, and
    /// on the faces of a mesh that take no tracks.
    ///
    /// Its lengths and its volume are converted if the ground's pose has a scale.
    pub fn place(
        &self,
        contact: &Contact,
        point: DVec3,
        forward: Vec3,
        sweep: Vec3,
    ) -> Option<Contact> {
        let point = self.inverse_pose.transform_point3(point);
        let location = self
            .surface()
            .locate(point)
            .filter(|location| location.tracked > 0.0)?;
        // How the field runs along a vector of the world. At an edge or a seam, the other way is tried.
        let in_field = |vector: Vec3| {
            let local = self.inverse_pose.transform_vector3(vector.as_dvec3());
            let step = 0.01 / local.length().max(1.0e-9);
            let tries = [step, -step].map(|step| {
                Some((self.surface().project(point + local * step)?.at - location.at) / step)
            });
            let shorter = tries
                .into_iter()
                .flatten()
                .min_by(|a, b| a.length().total_cmp(&b.length()));
            shorter.unwrap_or_default().as_vec2()
        };
        let ahead = in_field(forward);
        let scale = libm::cbrt(self.inverse_pose.matrix3.determinant().abs()) as f32;
        Some(Contact {
            at: location.at,
            heading: libm::atan2f(ahead.x, -ahead.y).to_degrees(),
            sweep: in_field(sweep).clamp_length_max(Contact::MAX_SIZE),
            size: contact.size * scale,
            depth: contact.depth.map(|depth| depth * scale),
            rolled: contact.rolled * f64::from(scale),
            spin: contact.spin * scale,
            action: match contact.action {
                Action::Heap { volume } => Action::heap(volume * scale * scale * scale),
                other => other,
            },
            ..contact.clone()
        })
    }
}
