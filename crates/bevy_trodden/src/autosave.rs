//! Keeps grounds in a file.

use std::path::PathBuf;
use std::time::Duration;

use bevy::ecs::entity::EntityIndexSet;
use bevy::prelude::*;

use crate::sync::HasFollowed;
use crate::{Ground, GroundMesh};

/// How often a world is saved, unless the game says otherwise.
pub(crate) const INTERVAL: Duration = Duration::from_secs(30);

/// Keeps the tracks and edits of its entity's [`Ground`], and of its children's, in a file.
///
/// It loads the file if there is one, once the grounds exist. Then it saves what has changed every 30
/// seconds, on another thread. A file that does not load is reported, and never written over.
///
/// It saves a last time, and waits for that, when the app exits, and when it or any of those grounds is
/// removed, replaced or begins to follow a server.
#[derive(Component, Debug)]
pub struct GroundAutosave {
    file: trodden_io::Autosave,
    interval: Duration,
    state: State,
    /// Those that the file was loaded into.
    grounds: EntityIndexSet,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Unloaded,
    /// With the real time of the last save, or of the load.
    Saved(Duration),
    Due,
    Stopped,
}

impl GroundAutosave {
    /// With the path of the file.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            file: trodden_io::Autosave::new(path),
            interval: INTERVAL,
            state: State::Unloaded,
            grounds: default(),
        }
    }

    /// Sets the time between saves.
    pub fn with_interval(self, interval: Duration) -> Self {
        Self { interval, ..self }
    }

    /// Makes a save due in this frame.
    pub fn save_now(&mut self) {
        if let State::Saved(_) = self.state {
            self.state = State::Due;
        }
    }

    fn own<'a>(&self, grounds: &'a mut Query<&mut Ground>) -> Vec<&'a mut trodden::Ground> {
        let own = grounds.iter_many_unique_mut(self.grounds.clone());
        own.map(|ground| &mut **ground.into_inner()).collect()
    }

    /// Starts a save if one is due at the real time `now`. None is the last one, which is waited for.
    fn save(&mut self, grounds: &mut Query<&mut Ground>, now: Option<Duration>) {
        let is_due = match self.state {
            State::Saved(then) => now.is_none_or(|now| now - then >= self.interval),
            other => other == State::Due,
        };
        let mut started = Ok(());
        if is_due {
            self.state = now.map_or(State::Stopped, State::Saved);
            started = self.file.start(&mut self.own(grounds));
        }
        if let Err(error) = started.and(finish(&mut self.file, now.is_none())) {
            error!("the autosave has failed: {error}");
        }
    }
}

/// Returns whether all is written.
pub(crate) fn finish(
    file: &mut trodden_io::Autosave,
    wait: bool,
) -> Result<bool, trodden_io::Error> {
    match wait {
        true => file.wait().map(|()| true),
        false => file.poll(),
    }
}

pub(crate) fn load(
    mut autosaves: Query<(Entity, &mut GroundAutosave, Option<&Children>)>,
    mut grounds: Query<&mut Ground>,
    (unmade, followers): (Query<(), With<GroundMesh>>, Query<(), With<HasFollowed>>),
    time: Res<Time<Real>>,
) {
    for (entity, mut autosave, children) in &mut autosaves {
        let all = (children.into_iter().flatten().copied()).chain([entity]);
        let is_late = |entity| unmade.contains(entity) || followers.contains(entity);
        if autosave.state != State::Unloaded || all.clone().any(is_late) {
            continue;
        }
        autosave.grounds = all.filter(|&entity| grounds.contains(entity)).collect();
        if autosave.grounds.is_empty() {
            continue;
        }
        let path = autosave.file.path();
        let loaded = match path.try_exists() {
            Ok(false) => Ok(()),
            _ => trodden_io::load_tracks(path, &mut autosave.own(&mut grounds)),
        };
        let loaded = loaded
            .inspect_err(|error| error!("{error}; it is left as it is, and nothing is saved"));
        autosave.state = loaded.map_or(State::Stopped, |()| State::Saved(time.elapsed()));
    }
}

pub(crate) fn save(
    mut autosaves: Query<&mut GroundAutosave>,
    mut grounds: Query<&mut Ground>,
    time: Res<Time<Real>>,
    exits: MessageReader<AppExit>,
) {
    for mut autosave in &mut autosaves {
        autosave.save(&mut grounds, exits.is_empty().then(|| time.elapsed()));
    }
}

/// Has the autosave on an entity, or of its ground, save for the last time.
pub(crate) fn stop<E: EntityEvent, C: Component>(
    event: On<E, C>,
    mut autosaves: Query<(Entity, &mut GroundAutosave)>,
    mut grounds: Query<&mut Ground>,
) {
    let target = event.event_target();
    for (entity, mut autosave) in &mut autosaves {
        if entity == target || autosave.grounds.contains(&target) {
            autosave.save(&mut grounds, None);
        }
    }
}
