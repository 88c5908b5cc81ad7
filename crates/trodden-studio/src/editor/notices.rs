//! Messages for the user.

use std::fmt::Display;

use trodden_io::Note;

/// The most that are kept to be read again.
const MOST: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub enum Severity {
    News,
    Warning,
    Error,
}

pub struct Notice {
    pub text: String,
    pub severity: Severity,
    /// How much longer it shows by itself.
    pub seconds_left: f32,
}

/// The oldest first.
#[derive(Default)]
pub struct Notices(pub Vec<Notice>);

impl Notices {
    pub fn tell(&mut self, text: impl Into<String>) {
        self.post(text.into(), Severity::News);
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.post(text.into(), Severity::Warning);
    }

    pub fn warn_of(&mut self, notes: &[Note]) {
        for note in notes.iter().filter(|note| note.is_warning) {
            self.warn(with_file_name(note));
        }
    }

    /// Shows an error in the window, where the work goes on.
    pub fn check<T>(&mut self, outcome: Result<T, impl Display>) -> Option<T> {
        let fail = |error| self.post(format!("{error:#}"), Severity::Error);
        outcome.map_err(fail).ok()
    }

    fn post(&mut self, text: String, severity: Severity) {
        self.0.retain(|notice| notice.text != text);
        // Long enough to read it, and longer for what has gone wrong.
        let seconds = if severity == Severity::News { 3.0 } else { 8.0 };
        self.0.push(Notice {
            seconds_left: seconds + text.len() as f32 / 25.0,
            text,
            severity,
        });
        self.0.drain(..self.0.len().saturating_sub(MOST));
    }
}

pub fn file_name(path: &std::path::Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

pub fn with_file_name(note: &Note) -> String {
    format!("{}: {}", file_name(&note.path), note.message)
}
