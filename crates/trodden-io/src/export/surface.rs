//! The heights and slopes that are exported.

use glam::{DVec2, Vec2, Vec3};
use trodden::Terrain;

use super::tracks::Tracks;

#[derive(Clone, Copy)]
pub(super) struct Surface<'a> {
    pub terrain: &'a Terrain,
    pub tracks: Option<&'a Tracks<'a>>,
    /// Whether the soil is left out.
    pub is_hard: bool,
}

impl Surface<'_> {
    pub fn height(&self, at: DVec2) -> f64 {
        self.terrain.heightfield().height(at) + self.soil(at)
    }

    /// Metres that tracks have raised it.
    pub fn offset(&self, at: DVec2) -> f32 {
        let probe = self.tracks.and_then(|tracks| tracks.probe(at));
        probe.map_or(0.0, |probe| probe.offset)
    }

    /// The rise per metre along x and z, for a map whose points are `step` apart.
    pub fn gradient(&self, at: DVec2, step: f64) -> Vec2 {
        let (hard, reach) = (self.terrain.heightfield(), DVec2::splat(step / 2.0));
        // Between points nearer than the heightmap's own samples, its facets would show.
        self.rise(at, reach.max(hard.spacing()), |at| hard.height(at))
            + self.rise(at, reach, |at| self.soil(at))
    }

    fn soil(&self, at: DVec2) -> f64 {
        if self.is_hard {
            return 0.0;
        }
        f64::from(self.terrain.cover(at).total_depth + self.offset(at))
    }

    /// Central differences, which stop at the terrain's border.
    fn rise(&self, at: DVec2, reach: DVec2, height: impl Fn(DVec2) -> f64) -> Vec2 {
        let half = self.terrain.heightfield().size() / 2.0;
        let (low, high) = ((at - reach).max(-half), (at + reach).min(half));
        let rise = DVec2::new(
            height(at.with_x(high.x)) - height(at.with_x(low.x)),
            height(at.with_y(high.y)) - height(at.with_y(low.y)),
        );
        (rise / (high - low)).as_vec2()
    }
}

pub(super) fn normal(gradient: Vec2) -> Vec3 {
    Vec3::new(-gradient.x, 1.0, -gradient.y).normalize()
}
