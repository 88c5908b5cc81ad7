//! Hands egui the mouse and the keys in the order in which they were used, one click or key a frame.
//!
//! `bevy_egui` sorts a frame's events by kind, and gives all the modifiers that are held at its end.
//! After a slow frame that loses shortcuts, and puts clicks where the mouse ended up.

use std::collections::VecDeque;

use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;
use bevy::window::WindowEvent;
use bevy_egui::egui::{self, Event, Modifiers, PointerButton};
use bevy_egui::{EguiInput, helpers};

#[derive(Resource, Default)]
pub struct Backlog {
    /// The events that wait for a later frame.
    events: VecDeque<Event>,
    /// As they were after the last of those.
    modifiers: Modifiers,
    pointer: egui::Pos2,
    /// Whether a text has the keys, so that letters can all come at once.
    pub is_typing: bool,
    /// Whether the last frame had a click or a key.
    was_decisive: bool,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    fn add(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::CursorMoved(moved) => {
                self.pointer = moved.position.to_array().into();
                self.events.push_back(Event::PointerMoved(self.pointer));
            }
            WindowEvent::MouseButtonInput(input) => {
                let button = match input.button {
                    MouseButton::Left => PointerButton::Primary,
                    MouseButton::Right => PointerButton::Secondary,
                    MouseButton::Middle => PointerButton::Middle,
                    _ => return,
                };
                let (pos, pressed, modifiers) =
                    (self.pointer, input.state.is_pressed(), self.modifiers);
                self.events.push_back(Event::PointerButton {
                    pos,
                    button,
                    pressed,
                    modifiers,
                });
            }
            WindowEvent::KeyboardInput(input) => self.add_key(input),
            WindowEvent::WindowFocused(window) if !window.focused => {
                self.modifiers = Modifiers::NONE;
                self.events.extend([
                    Event::ModifiersChanged(self.modifiers),
                    Event::WindowFocused(false),
                ]);
            }
            _ => {}
        }
    }

    fn add_key(&mut self, input: &KeyboardInput) {
        let (pressed, before) = (input.state.is_pressed(), self.modifiers);
        match input.logical_key {
            Key::Shift => self.modifiers.shift = pressed,
            Key::Alt => self.modifiers.alt = pressed,
            Key::Control | Key::Super => {
                (self.modifiers.ctrl, self.modifiers.command) = (pressed, pressed)
            }
            _ => {}
        }
        let modifiers = self.modifiers;
        self.events
            .extend((modifiers != before).then_some(Event::ModifiersChanged(modifiers)));
        // A Mac types with Option. Elsewhere Alt is for shortcuts, and Ctrl with Alt is AltGr.
        let types = match cfg!(target_os = "macos") {
            true => !modifiers.ctrl,
            false => modifiers.ctrl == modifiers.alt,
        };
        let text = (input.text.as_ref())
            .filter(|text| pressed && types && !text.contains(char::is_control));
        self.events
            .extend(text.map(|text| Event::Text(text.to_string())));
        let physical_key = helpers::bevy_to_egui_physical_key(&input.key_code);
        if let Some(key) = helpers::bevy_to_egui_key(&input.logical_key).or(physical_key) {
            self.events.push_back(Event::Key {
                key,
                physical_key,
                pressed,
                repeat: input.repeat,
                modifiers,
            });
        }
    }
}

pub fn pace(
    mut input: Single<&mut EguiInput>,
    mut events: MessageReader<WindowEvent>,
    mut backlog: ResMut<Backlog>,
) {
    input.events.retain(|event| {
        !matches!(
            event,
            Event::PointerMoved(_)
                | Event::PointerButton { .. }
                | Event::Key { .. }
                | Event::Text(_)
                | Event::ModifiersChanged(_)
        )
    });
    events.read().for_each(|event| backlog.add(event));
    let is_decisive = |event: &Event| match *event {
        Event::Key {
            key,
            pressed: true,
            repeat: false,
            modifiers,
            ..
        } => {
            use egui::Key::{Enter, Escape, Tab};
            !backlog.is_typing || modifiers.command || matches!(key, Enter | Escape | Tab)
        }
        Event::PointerButton { .. } => true,
        _ => false,
    };
    let next = backlog.events.iter().position(is_decisive);
    let must_wait = next.is_some_and(|index| {
        // egui looks for what is clicked where things lay in the frame before, which the last event may have changed.
        let is_press = matches!(
            backlog.events[index],
            Event::PointerButton { pressed: true, .. }
        );
        let follows_text =
            (backlog.events.range(..index)).any(|event| matches!(event, Event::Text(_)));
        (is_press && backlog.was_decisive) || (follows_text && backlog.is_typing)
    });
    let count = next.map_or(backlog.events.len(), |index| {
        index + usize::from(!must_wait)
    });
    backlog.was_decisive = next.is_some() && !must_wait;
    input.events.extend(backlog.events.drain(..count));
}
