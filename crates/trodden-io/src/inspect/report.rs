use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

use super::kind::FileKind;
use crate::Note;

/// What [`inspect`](crate::inspect) found. It displays as a fact a line, and serialises as one
/// object of `kind`, the facts and `notes`.
#[derive(Clone, Debug)]
pub struct Report {
    kind: FileKind,
    facts: Vec<(&'static str, Value)>,
    pub(super) notes: Vec<Note>,
}

impl Report {
    pub(super) fn new(kind: FileKind) -> Self {
        Self {
            kind,
            facts: Vec::new(),
            notes: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, name: &'static str, fact: impl Into<Value>) {
        self.facts.push((name, fact.into()));
    }

    /// What the file was read as.
    pub fn kind(&self) -> FileKind {
        self.kind
    }

    /// What was assumed about it.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }
}

/// A number with no more digits than an `f32` holds, and none after the point if it is whole.
pub(super) fn number(value: f32) -> Value {
    value.to_string().parse().unwrap_or(Value::Null)
}

pub(super) fn numbers(values: impl IntoIterator<Item = f32>) -> Value {
    values.into_iter().map(number).collect()
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.facts.len() + 2))?;
        map.serialize_entry("kind", self.kind.name())?;
        for (name, fact) in &self.facts {
            map.serialize_entry(name, fact)?;
        }
        let notes: Vec<&str> = self.notes.iter().map(|note| &*note.message).collect();
        map.serialize_entry("notes", &notes)?;
        map.end()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:15}{}", "kind", self.kind.name())?;
        let mut line =
            |name: &str, text: String| write!(f, "\n{:15}{text}", name.replace('_', " "));
        for (name, fact) in &self.facts {
            match fact.as_object() {
                Some(parts) => parts
                    .iter()
                    .try_for_each(|(name, part)| line(name, plain(part)))?,
                None => line(name, plain(fact))?,
            }
        }
        for note in &self.notes {
            let text = match self.kind {
                FileKind::Scene | FileKind::Textures => note.to_string(),
                _ => note.message.clone(),
            };
            line(if note.is_warning { "warning" } else { "note" }, text)?;
        }
        Ok(())
    }
}

fn plain(fact: &Value) -> String {
    match fact {
        Value::Null => "none".into(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
