//! Keeps the tracks, the paint and the figures' places over a reload.

use bevy::prelude::*;
use bevy_trodden::Ground;

use crate::figures::{Places, Player};
use crate::page::{Input, Page};

/// A page gets no frame as it closes, and a save holds one up. So it comes once nothing has changed
/// for the first of these seconds, or else the second after a change.
const DELAYS: [f32; 2] = [0.6, 20.0];

/// What the page had stored.
#[derive(Resource)]
pub struct Stored {
    pub tracks: Option<Vec<u8>>,
    pub places: Option<String>,
}

impl Stored {
    /// None on a first visit.
    pub fn restore(
        &mut self,
        ground: &mut Ground,
    ) -> Result<Option<Places>, Box<dyn std::error::Error>> {
        let Some((tracks, places)) = self.tracks.take().zip(self.places.take()) else {
            return Ok(None);
        };
        let places = serde_json::from_str(&places)?;
        ground.load(&tracks)?;
        Ok(Some(places))
    }
}

#[derive(Default)]
pub struct Changes {
    revision: u64,
    settings: crate::settings::Settings,
    /// When the last and the first were made that are not saved.
    unsaved: Option<[f32; 2]>,
}

pub fn autosave(
    mut commands: Commands,
    ground: Single<&Ground>,
    (input, time): (Res<Input>, Res<Time>),
    mut changes: Local<Changes>,
) {
    let (now, state) = (time.elapsed_secs(), (ground.revision(), input.settings));
    let is_handled = !input.touches.is_empty() || input.stick != [0.0; 2] || input.is_reset;
    if is_handled || !ground.weather().is_calm() || state != (changes.revision, changes.settings) {
        (changes.revision, changes.settings) = state;
        changes.unsaved.get_or_insert([now; 2])[0] = now;
    }
    let is_due = |times: &mut [f32; 2]| (0..2).any(|which| now - times[which] > DELAYS[which]);
    if changes.unsaved.take_if(is_due).is_some() {
        commands.run_system_cached(save);
    }
}

pub fn save(
    mut ground: Single<&mut Ground>,
    players: Populated<(&Player, &Transform)>,
    page: NonSend<Page>,
) {
    let mut places = Places::default();
    for (&player, transform) in &players {
        places.set(player, transform);
    }
    match ground.save() {
        Ok(tracks) => page.store(tracks, serde_json::json!(places).to_string()),
        Err(error) => page.notify(&format!("Your tracks are not saved: {error}")),
    }
}
