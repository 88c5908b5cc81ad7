//! What scripts ask of the ground.

use godot::prelude::*;

use super::TroddenGround;
use super::frames::Drawing;
use crate::convert::{dvec3, vec3, vector3};
use crate::hit::TroddenHit;

#[godot_api(secondary)]
impl TroddenGround {
    /// The height of the topmost surface at a point's x and z, tracks included. NAN beside the ground
    /// and over a hole.
    #[func]
    fn get_height(&mut self, point: Vector3) -> f64 {
        let level = self.placed_level();
        let height = level.and_then(|own| own.topmost(dvec3(point), |_, probe| probe.position.y));
        height.unwrap_or(f64::NAN)
    }

    /// The topmost surface at a point's x and z. Null beside the ground and over a hole.
    #[func]
    fn probe(&mut self, point: Vector3) -> Option<Gd<TroddenHit>> {
        self.placed_level()?.topmost(dvec3(point), TroddenHit::of)
    }

    /// Where the way between two points first meets the surface, or null. Unlike the collider, this
    /// has the soil and its tracks.
    #[func]
    fn raycast(&mut self, from: Vector3, to: Vector3) -> Option<Gd<TroddenHit>> {
        let (level, origin) = (self.placed_level()?, dvec3(from));
        let way = dvec3(to) - origin;
        let (index, probe) = level.nearest(origin, |own| own.raycast(origin, way, way.length()))?;
        Some(TroddenHit::of(&level.grounds[index], &probe))
    }

    /// What the soil leaves of a character's velocity in this physics step: it is slower in deep soil,
    /// and falls no farther than its soles sink. Pass the result to `move_and_slide`.
    #[func]
    fn wade(
        &mut self,
        soles: Vector3,
        velocity: Vector3,
        #[opt(default = 80.0)] mass: f32,
    ) -> Vector3 {
        let seconds = self.base().get_physics_process_delta_time() as f32;
        let foothold = self.foothold(soles, velocity, mass);
        foothold.map_or(velocity, |own| vector3(own.limit(vec3(velocity), seconds)))
    }

    /// Whether a character with its soles there stands on the ground, and so may jump. Godot's
    /// `is_on_floor` is false while soil holds it above the collider.
    #[func]
    fn bears(&mut self, soles: Vector3, #[opt(default = 80.0)] mass: f32) -> bool {
        (self.foothold(soles, Vector3::ZERO, mass)).is_some_and(|own| own.is_standing())
    }

    /// Whether the scene's script has ended, and all soil has stopped slumping.
    #[func]
    fn is_settled(&self) -> bool {
        self.level.iter().all(|level| {
            (!self.play_script || level.playback.ticks_left() == 0)
                && level.grounds.iter().all(|ground| ground.is_settled())
        })
    }

    /// Whether all tracks in range of the cameras are drawn. After a load or a jump of the camera
    /// that takes some frames.
    #[func]
    fn is_drawn(&self) -> bool {
        matches!(&self.drawing, Drawing::Running(picture) if picture.is_complete())
    }

    /// A hash of the tracks on the terrain, and then of those on each mesh. The same contacts give the
    /// same hashes on every machine and in every engine. This reads all tracks.
    #[func]
    fn get_hashes(&mut self) -> PackedStringArray {
        let grounds = self.level.iter_mut().flat_map(|level| &mut level.grounds);
        let hashes = grounds.map(|ground| Ok((&format!("{:016x}", ground.summary()?.hash)).into()));
        let hashes: Result<_, trodden::Error> = hashes.collect();
        (hashes.inspect_err(|error| self.report(error))).unwrap_or_default()
    }
}

impl TroddenGround {
    fn foothold(&mut self, soles: Vector3, way: Vector3, mass: f32) -> Option<trodden::Foothold> {
        let grounds = self.placed_level()?.grounds.iter();
        let all = grounds.map(|ground| ground.foothold(dvec3(soles), vec3(way), mass));
        let all: Result<Vec<_>, _> = all.collect();
        let all = all.inspect_err(|error| self.report(error)).ok()?;
        (all.into_iter().flatten()).min_by(|a, b| a.gap.abs().total_cmp(&b.gap.abs()))
    }
}
