//! Keeps grounds in a file.

use std::path::PathBuf;
use std::time::Duration;

use bevy::prelude::*;

use crate::Ground;

/// How often a world is saved, unless the game says otherwise.
pub(crate) const INTERVAL: Duration = Duration::from_secs(30);

/// Keeps the tracks and edits of its entity's [`Ground`], or of its children's, in a file.
///
/// It loads the file if there is one, once the grounds exist. Then it saves what has changed every 30
/// seconds, on another thread. It also saves when it is despawned and when the app exits, and then waits.
/// A file that does not load is reported, and never written over.
#[derive(Component, Debug)]
pub struct GroundAutosave {
    file: trodden_io::Autosave,
    interval: Duration,
    state: State,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Unloaded,
    Unreadable,
    /// With the real time of the last save, or of the load.
    Saved(Duration),
    Due,
}

impl GroundAutosave {
    /// With the path of the file.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            file: trodden_io::Autosave::new(path),
            interval: INTERVAL,
            state: State::Unloaded,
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

    /// Starts a save if one is due. The last one always is, and is waited for.
    fn save(&mut self, mut grounds: Vec<&mut trodden::Ground>, now: Duration, is_last: bool) {
        let is_due = match self.state {
            State::Saved(then) => is_last || now - then >= self.interval,
            other => other == State::Due,
        };
        let mut started = Ok(());
        if is_due && !grounds.is_empty() {
            (self.state, started) = (State::Saved(now), self.file.start(&mut grounds));
        }
        if let Err(error) = started.and(finish(&mut self.file, is_last)) {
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

type Saved<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        &'static mut GroundAutosave,
        Option<&'static Children>,
    ),
>;

/// Its own and its children's, in that order.
fn grounds_of<'a>(
    entity: Entity,
    children: Option<&Children>,
    grounds: &'a mut Query<&mut Ground>,
) -> Vec<&'a mut trodden::Ground> {
    let all = [entity]
        .into_iter()
        .chain(children.into_iter().flatten().copied());
    let all = bevy::ecs::entity::EntityIndexSet::from_iter(all);
    let own = grounds.iter_many_unique_mut(all);
    own.map(|ground| &mut **ground.into_inner()).collect()
}

pub(crate) fn load(mut autosaves: Saved, mut grounds: Query<&mut Ground>, time: Res<Time<Real>>) {
    for (entity, mut autosave, children) in autosaves
        .iter_mut()
        .filter(|(_, own, _)| own.state == State::Unloaded)
    {
        let (mut own, path) = (
            grounds_of(entity, children, &mut grounds),
            autosave.file.path(),
        );
        if own.is_empty() {
            continue;
        }
        let loaded = match path.try_exists() {
            Ok(false) => Ok(()),
            _ => trodden_io::load_tracks(path, &mut own),
        };
        let loaded = loaded
            .inspect_err(|error| error!("{error}; it is left as it is, and nothing is saved"));
        autosave.state = loaded.map_or(State::Unreadable, |()| State::Saved(time.elapsed()));
    }
}

pub(crate) fn save(
    mut autosaves: Saved,
    mut grounds: Query<&mut Ground>,
    time: Res<Time<Real>>,
    exits: MessageReader<AppExit>,
) {
    for (entity, mut autosave, children) in &mut autosaves {
        let own = grounds_of(entity, children, &mut grounds);
        autosave.save(own, time.elapsed(), !exits.is_empty());
    }
}

pub(crate) fn save_removed(
    removed: On<Remove, GroundAutosave>,
    mut autosaves: Saved,
    mut grounds: Query<&mut Ground>,
) {
    if let Ok((entity, mut autosave, children)) = autosaves.get_mut(removed.entity) {
        autosave.save(
            grounds_of(entity, children, &mut grounds),
            Duration::ZERO,
            true,
        );
    }
}
