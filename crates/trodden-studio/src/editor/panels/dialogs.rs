//! Questions that must be answered before work goes on.

use std::path::PathBuf;

use bevy_egui::egui::{self, Align, Button, Layout, RichText, Ui};
use trodden_io::Slot;

use super::{ImportDialog, Purpose, Screen, theme};
use crate::editor::actions::Action;

pub enum Dialog {
    /// With what would lose the work.
    Unsaved(Action),
    /// With what was to follow the save.
    Conflict(PathBuf, Option<Box<Action>>),
    /// With what else that does.
    RemoveLayer(Slot, String),
    Import(Box<ImportDialog>),
    Export,
    Screenshot,
    Keys,
}

const KEYS: [(&str, &str); 14] = [
    ("Left drag", "Uses the tool. With Ctrl, its opposite"),
    (
        "Shift and click",
        "Draws a straight stroke from the last one",
    ),
    (
        "Right drag, or Alt and left",
        "Circles the point ahead, or looks around",
    ),
    ("Middle drag, or Shift and right", "Pans"),
    ("Wheel", "Zooms"),
    (
        "W A S D, Q E",
        "Moves, faster with Shift, or steers the figure",
    ),
    ("F", "Centres on the cursor"),
    ("Home", "Shows the whole terrain"),
    ("[ and ]", "The brush's size"),
    (", and .", "The brush's rotation"),
    ("Ctrl D", "Duplicates the selected mesh"),
    ("Delete", "Removes the selected mesh or road"),
    ("Esc", "Puts the figure away, or deselects"),
    ("The letter on a tool", "Takes it up"),
];

pub fn title(ui: &mut Ui, text: &str, width: f32) {
    ui.set_width(width);
    ui.label(RichText::new(text).heading().color(theme::BRIGHT));
    ui.add_space(6.0);
}

/// Returns the index of the one that was clicked. Enter gives the first, unless it ends some typing.
pub fn answers(ui: &mut Ui, answers: &[&str]) -> Option<usize> {
    let id = ui.id().with("was typing");
    let is_typing = ui.ctx().egui_wants_keyboard_input();
    let was_typing =
        ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id), is_typing));
    let mut chosen =
        (!was_typing && ui.input(|input| input.key_pressed(egui::Key::Enter))).then_some(0);
    ui.add_space(10.0);
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for (index, &answer) in answers.iter().enumerate() {
                if ui
                    .add(
                        Button::new(answer)
                            .selected(index == 0)
                            .min_size(egui::vec2(0.0, 26.0)),
                    )
                    .clicked()
                {
                    chosen = Some(index);
                }
            }
        })
    });
    chosen
}

fn ask(ui: &mut Ui, heading: &str, question: &str, choices: &[&str]) -> Option<usize> {
    title(ui, heading, 380.0);
    ui.label(question);
    answers(ui, choices)
}

impl Screen<'_, '_> {
    pub(super) fn dialogs(&mut self, context: &egui::Context) {
        let frame = egui::Frame::window(&context.global_style()).inner_margin(16);
        let modal = egui::Modal::new("dialog".into()).frame(frame);
        if self.editing.studio.recovery.is_offered {
            if !self.jobs.is_editing() {
                modal.show(context, |ui| self.offer_recovery(ui));
            }
        } else if self.panels.browser.is_open() {
            self.show_browser(context);
        } else if let Some(mut dialog) = self.panels.dialog.take() {
            let shown = modal.show(context, |ui| self.is_answered(ui, &mut dialog));
            let is_escaped =
                !shown.any_popup_open && context.input(|it| it.key_pressed(egui::Key::Escape));
            if !shown.inner && !is_escaped {
                self.panels.dialog = Some(dialog);
            }
        }
    }

    fn offer_recovery(&mut self, ui: &mut Ui) {
        let question =
            "The studio was stopped while this scene had unsaved changes. A copy of them was kept.";
        match ask(
            ui,
            "Unsaved work",
            question,
            &["Recover them", "Discard them"],
        ) {
            Some(0) => self.actions.push_front(Action::Recover),
            Some(_) => self.editing.studio.recovery.take_over(),
            None => {}
        }
    }

    fn is_answered(&mut self, ui: &mut Ui, dialog: &mut Dialog) -> bool {
        let (answer, action) = match dialog {
            Dialog::Unsaved(action) => {
                let answer = ask(
                    ui,
                    "Save the scene?",
                    "It has unsaved changes.",
                    &["Save", "Discard them", "Cancel"],
                );
                let action = Box::new(action.clone());
                (
                    answer,
                    vec![Action::Save(Some(action.clone())), Action::Anyway(action)],
                )
            }
            Dialog::Conflict(path, next) => {
                let question = format!(
                    "Something else has saved {} since it was opened here. Nothing has been written.",
                    path.display()
                );
                let answer = ask(
                    ui,
                    "The file has changed",
                    &question,
                    &["Save as…", "Replace it", "Cancel"],
                );
                match answer {
                    Some(0) => self.browse(Purpose::SaveAs(next.take())),
                    Some(1) => self
                        .actions
                        .push_front(Action::SaveAs(path.clone(), next.take())),
                    _ => {}
                }
                (answer, Vec::new())
            }
            Dialog::RemoveLayer(slot, losses) => (
                ask(ui, "Remove the layer?", losses, &["Remove", "Cancel"]),
                vec![Action::RemoveLayer(*slot)],
            ),
            Dialog::Import(import) => (self.import_dialog(ui, import), vec![import.action()]),
            Dialog::Export => (
                self.export_dialog(ui),
                vec![Action::Export(self.export_settings().clone())],
            ),
            Dialog::Screenshot => (self.screenshot_dialog(ui), Vec::new()),
            Dialog::Keys => {
                title(ui, "Mouse and keys", 480.0);
                egui::Grid::new("keys").spacing([20.0, 0.0]).show(ui, |ui| {
                    for (keys, effect) in KEYS {
                        ui.strong(keys);
                        ui.label(effect);
                        ui.end_row();
                    }
                });
                (answers(ui, &["Close"]), Vec::new())
            }
        };
        if let Some(action) = answer.and_then(|index| action.into_iter().nth(index)) {
            self.actions.push_front(action);
        }
        answer.is_some()
    }
}
