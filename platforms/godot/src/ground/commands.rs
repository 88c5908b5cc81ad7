//! What scripts do to the ground.

use std::fmt::Display;

use glam::{DVec2, Vec3};
use godot::classes::ProjectSettings;
use godot::global::Error;
use godot::prelude::*;
use trodden::{Contact, Ground};

use super::TroddenGround;
use crate::convert::dvec3;

/// The most ticks in one [`TroddenGround::step`].
const MOST_TICKS: u32 = 100_000;

#[godot_api(secondary)]
impl TroddenGround {
    /// Takes the soil out of a round pit in the next tick, and then emits [signal scooped]. Returns
    /// `ERR_DOES_NOT_EXIST` where there is no ground, as [method heap], [method blast] and [method melt] do.
    #[func]
    fn scoop(&mut self, point: Vector3, width: f32, depth: f32) -> Error {
        self.stamp(point, Contact::scoop(DVec2::ZERO, width, depth))
    }

    /// Pours on so many cubic metres more of the soil that lies there.
    #[func]
    fn heap(&mut self, point: Vector3, volume: f32) -> Error {
        self.stamp(point, Contact::heap(DVec2::ZERO, volume))
    }

    /// Makes a crater, and throws its soil around it.
    #[func]
    fn blast(&mut self, point: Vector3, width: f32, depth: f32) -> Error {
        self.stamp(point, Contact::blast(DVec2::ZERO, width, depth))
    }

    /// Melts a round hole in snow.
    #[func]
    fn melt(&mut self, point: Vector3, width: f32, depth: f32) -> Error {
        self.stamp(point, Contact::melt(DVec2::ZERO, width, depth))
    }

    /// Removes all tracks in the next tick.
    #[func]
    fn clear_tracks(&mut self) -> Error {
        self.with_grounds(Error::FAILED, |all| {
            all.iter_mut().try_for_each(|own| own.reset())
        })
    }

    /// Runs up to 100,000 ticks at once, such as to play the scene's script before a level starts.
    #[func]
    fn step(&mut self, ticks: i64) -> Error {
        let Some(ticks) = u32::try_from(ticks).ok().filter(|&own| own <= MOST_TICKS) else {
            self.report(format_args!("ticks is {ticks}, expected 0 to {MOST_TICKS}"));
            return Error::ERR_INVALID_PARAMETER;
        };
        match self.run_ticks(ticks, true) {
            true => Error::OK,
            false => Error::FAILED,
        }
    }

    /// Saves all tracks to a file, such as `user://level.tracks`. Whatever happens, the old file or the
    /// new one is there whole. Trodden's other programs read it too.
    #[func]
    fn save_tracks(&mut self, path: GString) -> Error {
        self.with_grounds(Error::ERR_FILE_CANT_WRITE, |all| {
            trodden_io::save_tracks(on_disk(&path), all)
        })
    }

    /// Replaces all tracks with those saved from the same scene. After an error they are as they were.
    #[func]
    fn load_tracks(&mut self, path: GString) -> Error {
        let surfaces = |own: &Self| {
            let grounds = own.level.iter().flat_map(|level| &level.grounds);
            Vec::from_iter(grounds.map(|ground| ground.surface().clone()))
        };
        let before = surfaces(self);
        let outcome = self.with_grounds(Error::ERR_FILE_CANT_READ, |all| {
            trodden_io::load_tracks(on_disk(&path), all)
        });
        if surfaces(self) != before {
            self.follow_surfaces();
        }
        outcome
    }
}

impl TroddenGround {
    /// Reports the error of a `job`, and then returns `failure`.
    pub(super) fn with_grounds<E: Display>(
        &mut self,
        failure: Error,
        job: impl FnOnce(&mut [&mut Ground]) -> Result<(), E>,
    ) -> Error {
        let Some(level) = &mut self.level else {
            self.report("it has no scene loaded");
            return Error::ERR_UNCONFIGURED;
        };
        let outcome = job(&mut Vec::from_iter(&mut level.grounds));
        (outcome.inspect_err(|error| self.report(error))).map_or(failure, |()| Error::OK)
    }

    /// On the ground that is nearest to a point.
    fn stamp(&mut self, point: Vector3, contact: Contact) -> Error {
        let point = dvec3(point);
        let placed = self.placed_level().and_then(|level| {
            let (index, _) = level.nearest(point, |ground| ground.probe_near(point))?;
            let placed = level.grounds[index].place(&contact, point, Vec3::NEG_Z, Vec3::ZERO)?;
            Some((index, placed))
        });
        placed.map_or(Error::ERR_DOES_NOT_EXIST, |(index, contact)| {
            self.with_grounds(Error::ERR_INVALID_PARAMETER, |all| {
                all[index].press(&contact)
            })
        })
    }
}

fn on_disk(path: &GString) -> String {
    ProjectSettings::singleton().globalize_path(path).into()
}
