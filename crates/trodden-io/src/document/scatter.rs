//! Writes a material's scatter into a scene's text.

use std::path::Path;

use toml_edit::Table;
use trodden::{Material, Scatter, ScatterKind};

use super::settings::{set_layer, update};
use super::text::{Text, list};
use crate::Error;

/// `given` is what the text's tables gave when it was read. Edits leave those tables alone.
pub(super) fn write(text: &mut Text, material: &Material, given: &[Scatter]) -> Result<(), Error> {
    let tables = list(&mut text.tables, "scatter").map(|table| table.clone());
    let originals: Vec<_> = tables.zip(given.iter().cloned()).collect();
    let (mut unused, mut tables) = (originals.clone(), Vec::new());
    for scatter in &material.scatter {
        let (mut table, old) = match take_likest(&mut unused, scatter) {
            Some(original) => original,
            None => new_table(scatter, &originals)?,
        };
        set_layer(&mut table, "layer", scatter.layer, material.all_layers());
        update(&mut table, scatter, &old);
        tables.push(table);
    }
    text.edit_list("scatter", |old| *old = tables);
    Ok(())
}

/// The table that most likely gave `scatter`, so that its comments stay with it.
fn take_likest(tables: &mut Vec<(Table, Scatter)>, scatter: &Scatter) -> Option<(Table, Scatter)> {
    let settings = |s: &Scatter| (s.density, s.size, s.tint, s.sway, s.range);
    let (index, _) = (tables.iter().enumerate())
        .filter(|(_, (_, old))| old.kind == scatter.kind)
        .min_by_key(|(_, (_, old))| {
            (old.mask != scatter.mask, settings(old) != settings(scatter))
        })?;
    Some(tables.remove(index))
}

/// A table for a scatter that has been added, and what it gives so far.
fn new_table(scatter: &Scatter, originals: &[(Table, Scatter)]) -> Result<(Table, Scatter), Error> {
    let of_kind = |kind| Table::from_iter([("kind", kind)]);
    match scatter.kind {
        ScatterKind::Grass => Ok((of_kind("grass"), Scatter::grass(0))),
        ScatterKind::Stones => Ok((of_kind("stones"), Scatter::stones(0))),
        _ => take_likest(&mut originals.to_vec(), scatter).ok_or_else(|| {
            let cause = "a scattered model cannot be saved: no [[scatter]] names its file";
            Error::file(Path::new("scene"), cause)
        }),
    }
}
