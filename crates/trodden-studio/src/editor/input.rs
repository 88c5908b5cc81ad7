//! Hands egui one click or key a frame. Given several at once, as after a slow frame, it would take all
//! to have happened where the mouse ended up.

use std::collections::VecDeque;

use bevy::prelude::*;
use bevy_egui::EguiInput;
use bevy_egui::egui::Event;

/// The events that wait for a later frame.
#[derive(Resource, Default)]
pub struct Backlog(VecDeque<Event>);

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

pub fn pace(mut input: Single<&mut EguiInput>, mut backlog: ResMut<Backlog>) {
    backlog.0.extend(input.events.drain(..));
    let is_decisive = |event: &Event| {
        matches!(
            event,
            Event::PointerButton { .. } | Event::Key { pressed: true, .. }
        )
    };
    let count = backlog
        .0
        .iter()
        .position(is_decisive)
        .map_or(backlog.0.len(), |index| index + 1);
    input.events.extend(backlog.0.drain(..count));
}
