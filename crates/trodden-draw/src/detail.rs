//! How finely ground is subdivided at a distance. `detail.wgsl` morphs by the same distances.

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
