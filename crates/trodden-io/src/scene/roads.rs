//! `[[road]]`.

use trodden::{Material, Road};

use super::layers::layer_index;
use super::script::path_points;
use super::table::Table;
use crate::Error;
use crate::keys::Keyed;

/// Metres across a road that is given no width.
const DEFAULT_WIDTH: f32 = 5.0;

pub(super) fn roads(root: Table, material: &Material) -> Result<Vec<Road>, Error> {
    let tables = root.tables("road", &[vec!["path", "layer"], Road::names()].concat())?;
    if let Some(extra) = tables.get(Road::MAX) {
        let cause = format!("{} roads, expected at most {}", tables.len(), Road::MAX);
        return Err(extra.value.error(cause));
    }
    let names: Vec<_> = material.layers.iter().map(|layer| &*layer.name).collect();
    let read = |table: Table| {
        let mut road = Road::new(path_points(table)?, DEFAULT_WIDTH);
        road.layer = table.read("layer", |value| layer_index(value, &names))?;
        table.fill(&mut road)?;
        table.check(road.validate()).map(|()| road)
    };
    tables.into_iter().map(read).collect()
}
