//! A scene that has loaded: its grounds, its script and its clock.

use glam::{DAffine3, DVec3, Vec3Swizzles};
use godot::prelude::*;
use trodden::{Error, Ground, Playback, Probe, Weather};
use trodden_figures::Floor;
use trodden_io::{LoadOptions, Scene};

use crate::files::{load_scene, with_godot_paths};

/// What a ground without a scene is.
const LEVEL_SNOW: &str = "terrain.size = [100, 100]\n[[overlay]]\nname = 'snow'\nsoil = 'snow'";

pub struct Level {
    pub scene: Scene,
    /// The terrain, and then each mesh.
    pub grounds: Vec<Ground>,
    /// Each one's pose in the scene.
    pub poses: Vec<DAffine3>,
    pub playback: Playback,
    /// The last that the game chose, in place of the scene's.
    weather: Option<Weather>,
    /// The share of a tick that has passed since the last.
    pub overstep: f64,
}

impl Level {
    pub fn load(path: &GString) -> Result<Self, String> {
        let scene = match path.is_empty() {
            true => {
                Scene::parse(LEVEL_SNOW, "", &LoadOptions::default()).map_err(with_godot_paths)?
            }
            false => load_scene(path)?,
        };
        let grounds = scene.grounds().map_err(with_godot_paths)?;
        Ok(Self {
            poses: grounds.iter().map(Ground::pose).collect(),
            playback: scene.playback().map_err(with_godot_paths)?,
            scene,
            grounds,
            weather: None,
            // Steps that are each a tick long, less some rounding, must not straddle the ticks.
            overstep: 0.25,
        })
    }

    /// Moves the whole scene in the world.
    pub fn set_pose(&mut self, pose: DAffine3) -> Result<(), Error> {
        let mut grounds = self.grounds.iter_mut().zip(&self.poses);
        grounds.try_for_each(|(ground, own)| ground.set_pose(pose * *own))?;
        self.playback.set_pose(pose);
        Ok(())
    }

    /// None for the scene's own.
    pub fn set_weather(&mut self, weather: Option<Weather>) -> Result<(), Error> {
        if std::mem::replace(&mut self.weather, weather) == weather {
            return Ok(());
        }
        let weather = weather.unwrap_or(self.scene.weather);
        (self.grounds.iter_mut()).try_for_each(|ground| ground.set_weather(weather))
    }

    /// Lets so many seconds pass, and returns the ticks that are due.
    pub fn take_due_ticks(&mut self, seconds: f64) -> u32 {
        let ticks = self.overstep + seconds * f64::from(self.scene.field.tick_rate);
        self.overstep = ticks.fract();
        ticks as u32
    }

    /// With `may_wait`, it waits for tracks that are on disk. Otherwise a ground runs that tick later.
    pub fn tick(&mut self, plays_script: bool, may_wait: bool) -> Result<(), Error> {
        if plays_script && self.playback.ticks_left() > 0 {
            (self.playback).press(&mut Vec::from_iter(&mut self.grounds))?;
        }
        self.grounds
            .iter_mut()
            .try_for_each(|ground| match may_wait {
                true => ground.tick().map(drop),
                false => ground.try_tick().map(drop),
            })
    }

    /// What `read` makes of the topmost surface at a point's x and z.
    pub fn topmost<T>(&self, point: DVec3, read: impl Fn(&Ground, &Probe) -> T) -> Option<T> {
        let grounds = Vec::from_iter(&self.grounds);
        let (index, probe) = Floor::new(&grounds, DAffine3::IDENTITY).probe(point.xz())?;
        Some(read(grounds[index], &probe))
    }

    /// Of the points that `find` gives on each ground, the nearest to `point`.
    pub fn nearest<'a>(
        &'a self,
        point: DVec3,
        find: impl Fn(&'a Ground) -> Option<Probe<'a>>,
    ) -> Option<(usize, Probe<'a>)> {
        let all = self.grounds.iter().enumerate();
        let distance = |own: &(usize, Probe)| own.1.position.distance_squared(point);
        all.filter_map(|(index, ground)| Some((index, find(ground)?)))
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }
}
