//! Where a ray meets the surface.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::probe::GroundPoint;
use crate::{Ground, Probe, Surface};

/// A ray that skims the soil for longer than this many steps takes ever longer ones.
const FINE_STEPS: f64 = 4000.0;

impl Ground {
    /// The first point within `max_distance` metres at which a ray of the world enters the ground,
    /// tracks included. `direction` may have any length. It passes through holes.
    pub fn raycast(&self, origin: DVec3, direction: DVec3, max_distance: f64) -> Option<Probe<'_>> {
        self.cast(origin, direction, max_distance, true)
    }

    /// As [`raycast`](Self::raycast), but as if there were no holes: to aim a tool that mends them.
    pub fn raycast_ignoring_holes(
        &self,
        origin: DVec3,
        direction: DVec3,
        max_distance: f64,
    ) -> Option<Probe<'_>> {
        self.march(origin, direction, max_distance, true, &|_| false)
    }

    /// Without tracks, the answer does not depend on how late the host sees them.
    pub(crate) fn cast(
        &self,
        origin: DVec3,
        direction: DVec3,
        max_distance: f64,
        has_tracks: bool,
    ) -> Option<Probe<'_>> {
        let is_hole = |at| self.surface().is_hole(at);
        self.march(origin, direction, max_distance, has_tracks, &is_hole)
    }

    /// A hole counts only where the ray crosses the surface, so its edge is no wall.
    fn march(
        &self,
        origin: DVec3,
        direction: DVec3,
        max_distance: f64,
        has_tracks: bool,
        is_hole: &dyn Fn(DVec2) -> bool,
    ) -> Option<Probe<'_>> {
        let along = self
            .inverse_pose
            .transform_vector3(direction.try_normalize()?);
        let (origin, direction) = (
            self.inverse_pose.transform_point3(origin),
            along.try_normalize()?,
        );
        // The most that soil and tracks reach above the hard ground, and a little more.
        let highest = if has_tracks {
            self.field.highest()
        } else {
            0.0
        };
        let shell =
            f64::from(self.field.deepest_soil() + highest) + 2.0 * self.settings().cell_size;
        let [mut distance, leaves] = within(self.bounds(), shell + 0.01, origin, direction)?;
        let end = leaves.min(max_distance * along.length());

        let mut cells = self.field.reader();
        let mut gap_at = |distance: f64| {
            let point = origin + distance * direction;
            let location = self.project(point)?;
            let ground_point = match has_tracks {
                true => GroundPoint::new(location, &mut cells),
                false => GroundPoint::undisturbed(location),
            };
            Some((
                (point - ground_point.position()).dot(ground_point.location.along.as_dvec3()),
                ground_point,
            ))
        };
        let (mut above, mut steps) = (None, 0.0);
        while max_distance >= 0.0 && distance <= end {
            let mut step = self.clearance(origin + distance * direction, direction, shell);
            let fine = 0.5 * self.settings().cell_size * (steps / FINE_STEPS).max(1.0).powi(2);
            if step < fine {
                (step, steps) = (fine, steps + 1.0);
                match (gap_at(distance), above) {
                    (Some((gap, _)), Some(from)) if gap <= 0.0 => {
                        let (_, ground_point) = bisect(from, distance, &mut gap_at)?;
                        if !is_hole(ground_point.location.at) {
                            return Some(self.describe(&ground_point));
                        }
                        above = None;
                    }
                    (found, _) => above = found.filter(|(gap, _)| *gap > 0.0).map(|_| distance),
                }
            } else {
                above = None;
            }
            distance = if distance < end {
                end.min(distance + step)
            } else {
                f64::INFINITY
            };
        }
        None
    }

    fn bounds(&self) -> [DVec3; 2] {
        match self.surface() {
            Surface::Terrain(terrain) => {
                let ([low, high], relief) =
                    (self.surface().extent(), terrain.heightfield().relief());
                [
                    DVec3::new(low.x, relief.lowest.into(), low.y),
                    DVec3::new(high.x, relief.highest.into(), high.y),
                ]
            }
            Surface::Mesh(mesh) => mesh.shell.bounds.map(|corner| corner.as_dvec3()),
        }
    }

    /// How far a ray can go from a point without coming within `shell` of the hard ground.
    fn clearance(&self, point: DVec3, direction: DVec3, shell: f64) -> f64 {
        match self.surface() {
            Surface::Terrain(terrain) => {
                let hard = terrain.heightfield();
                let gap = point.y - hard.height(point.xz());
                let closing = f64::from(hard.relief().steepest) * direction.xz().length()
                    - direction.y * gap.signum();
                (gap.abs() - shell) / closing.max(1.0e-9)
            }
            Surface::Mesh(mesh) => mesh.distance(point) - shell,
        }
    }
}

/// The distances at which a ray enters and leaves a box that is widened by `margin`.
fn within(
    [low, high]: [DVec3; 2],
    margin: f64,
    origin: DVec3,
    direction: DVec3,
) -> Option<[f64; 2]> {
    let (a, b) = (
        (low - margin - origin) / direction,
        (high + margin - origin) / direction,
    );
    let (enters, leaves) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
    (origin.is_finite() && enters <= leaves).then_some([enters, leaves])
}

fn bisect<T>(
    mut above: f64,
    mut below: f64,
    gap_at: &mut impl FnMut(f64) -> Option<(f64, T)>,
) -> Option<(f64, T)> {
    for _ in 0..12 {
        let middle = 0.5 * (above + below);
        match gap_at(middle) {
            Some((gap, _)) if gap <= 0.0 => below = middle,
            _ => above = middle,
        }
    }
    gap_at(below)
}
