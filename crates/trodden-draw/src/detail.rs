//! How finely ground is subdivided at a distance. `detail.wgsl` morphs by the same distances.

use glam::{DVec2, DVec3, Vec3Swizzles};

/// Plain ground is never seen from closer than this many times the spacing of its vertices.
const PLAIN_RATIO: f64 = 64.0;

/// The most cameras that ground is subdivided for.
pub const MAX_EYES: usize = 4;

/// The most patches that draw one ground.
pub const MAX_PATCHES: usize = 16384;

/// The settings of subdivision, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detail {
    /// Within this distance, vertices are `finest` apart.
    pub near: f64,
    /// Up to this distance, ground with tracks is four times as fine as plain ground.
    pub far: f64,
    /// The least distance between vertices.
    pub finest: f64,
}

impl Detail {
    /// The distance up to which vertices are at most `spacing` apart.
    pub(crate) fn reach(&self, spacing: f64, tracked: bool) -> f64 {
        let plain = 2.0 * PLAIN_RATIO * spacing;
        let for_tracks = if tracked {
            self.far.min(3.0 * plain)
        } else {
            0.0
        };
        plain + self.near.max(for_tracks)
    }

    /// The inverse of [`reach`](Self::reach) for ground with tracks.
    pub(crate) fn tracked_spacing(&self, distance: f64) -> f64 {
        let fine = (distance - self.near).min((distance - self.far).max(distance / 4.0));
        self.finest.max(fine / (2.0 * PLAIN_RATIO))
    }
}

/// From the nearest of some eyes to the nearest point of a square at y = 0.
pub(crate) fn distance_to_square(eyes: &[DVec3], min: DVec2, max: DVec2) -> f64 {
    let to_eye = |eye: &DVec3| {
        let nearest = eye.xz().clamp(min, max);
        eye.distance(DVec3::new(nearest.x, 0.0, nearest.y))
    };
    eyes.iter().map(to_eye).fold(f64::MAX, f64::min)
}

/// The most that any distance from the eyes can have changed by.
pub(crate) fn farthest_move(before: &[DVec3], now: &[DVec3]) -> f64 {
    let moves = before.iter().zip(now).map(|(a, b)| a.distance(*b));
    match before.len() == now.len() {
        true => moves.fold(0.0, f64::max),
        false => f64::INFINITY,
    }
}
