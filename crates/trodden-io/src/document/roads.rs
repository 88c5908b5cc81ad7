//! Writes a terrain's roads into a scene's text.

use toml_edit::{Array, Table};
use trodden::{Material, Road};

use super::settings::{set_layer, update};
use super::text::{Text, list, numbers, set};

/// `given` is what the text's tables gave when it was read. Edits leave those tables alone.
pub(super) fn write(text: &mut Text, roads: &[Road], material: &Material, given: &[Road]) {
    let tables = list(&mut text.tables, "road").map(|table| table.clone());
    let mut unused: Vec<_> = tables.zip(given).collect();
    let mut write = |road: &Road| {
        // The table that most likely gave it, so that its comments stay with it.
        let likest =
            (unused.iter()).position(|(_, old)| old.path.iter().any(|at| road.path.contains(at)));
        let blank = Road::new([(0.0, 0.0); 0], 0.0);
        let (mut table, old) = likest.map_or((Table::new(), &blank), |index| unused.remove(index));
        if road.path != old.path {
            let points = road.path.iter().map(|point| numbers(point.to_array()));
            set(&mut table, "path", Array::from_iter(points));
        }
        update(&mut table, road, old);
        match road.layer {
            Some(index) => set_layer(&mut table, "layer", index, material.layers.iter()),
            None => _ = table.remove("layer"),
        }
        table
    };
    text.edit_list("road", |tables| {
        *tables = roads.iter().map(&mut write).collect()
    });
}
