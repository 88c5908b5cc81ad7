//! Questions that must be answered before work goes on.

use std::path::PathBuf;

use bevy_egui::egui::{self, Ui};

use super::Screen;
use super::browser::{Browser, Purpose};
use crate::editor::actions::Action;

pub enum Dialog {
    Browse(Browser),
    /// With what would lose the work.
    Unsaved(Action),
    /// With what was to follow the save.
    Conflict(PathBuf, Option<Box<Action>>),
}

/// Returns the index of the answer that was clicked. Enter gives the first, which loses nothing.
fn ask(ui: &mut Ui, question: &str, answers: &[&str]) -> Option<usize> {
    ui.set_max_width(420.0);
    ui.label(question);
    ui.horizontal(|ui| {
        answers
            .iter()
            .map(|answer| ui.button(*answer).clicked())
            .collect::<Vec<_>>()
    })
    .inner
    .iter()
    .position(|&is_clicked| is_clicked)
    .or(ui
        .input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Enter))
        .then_some(0))
}

impl Screen<'_, '_> {
    pub(super) fn dialogs(&mut self, context: &egui::Context) {
        let modal = egui::Modal::new("dialog".into());
        if self.editing.studio.recovery.is_offered {
            let question = "The studio was stopped while this scene had unsaved changes. A copy of them was kept.";
            match modal
                .show(context, |ui| {
                    ask(ui, question, &["Recover them", "Discard them"])
                })
                .inner
            {
                Some(0) => self.act(Action::Recover),
                Some(_) => self.editing.studio.recovery.take_over(),
                None => {}
            }
        } else if let Some(mut dialog) = self.panels.dialog.take() {
            let shown = modal.show(context, |ui| self.is_answered(ui, &mut dialog));
            if !shown.inner && !shown.should_close() {
                self.panels.dialog = Some(dialog);
            }
        }
    }

    fn is_answered(&mut self, ui: &mut Ui, dialog: &mut Dialog) -> bool {
        match dialog {
            Dialog::Browse(browser) => {
                browser.show(ui).map(|action| self.act(action)).is_some()
                    || ui.button("Cancel").clicked()
            }
            Dialog::Unsaved(action) => {
                let answer = ask(
                    ui,
                    "This scene has unsaved changes.",
                    &["Save", "Discard them", "Cancel"],
                );
                let action = Box::new(action.clone());
                match answer {
                    Some(0) => self.act(Action::Save(Some(action))),
                    Some(1) => self.act(Action::Anyway(action)),
                    _ => {}
                }
                answer.is_some()
            }
            Dialog::Conflict(path, then) => {
                let question = format!(
                    "Something else has saved {} since it was opened here. Nothing has been written.",
                    path.display()
                );
                let answer = ask(ui, &question, &["Save as…", "Replace it", "Cancel"]);
                match answer {
                    Some(0) => self.browse(Purpose::SaveAs(then.take())),
                    Some(1) => self.act(Action::SaveAs(path.clone(), then.take())),
                    _ => {}
                }
                answer.is_some()
            }
        }
    }
}
