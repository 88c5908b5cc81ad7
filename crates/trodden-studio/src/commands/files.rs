//! `inspect`, `new` and `export`.

use anyhow::Result;
use trodden_io::{InspectOptions, NewOptions, Written};

use super::print;
use crate::cli::{Inspect, New};

pub fn inspect(inspect: &Inspect) -> Result<()> {
    let mut options = InspectOptions::default();
    (options.kind, options.at) = (inspect.kind, inspect.at);
    let report = trodden_io::inspect(&inspect.path, &options)?;
    if inspect.json { print(serde_json::to_string(&report)?) } else { print(report) }
}

pub fn new(new: New) -> Result<()> {
    let mut options = NewOptions::default();
    (options.heightmap, options.layers) = (new.heightmap, new.layer);
    report(trodden_io::new_scene(&new.dir, &options)?)
}

fn report(written: Written) -> Result<()> {
    for note in &written.notes {
        eprintln!("{}: {note}", if note.is_warning { "warning" } else { "note" });
    }
    written.files.iter().try_for_each(|file| print(file.display()))
}
