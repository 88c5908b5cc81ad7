//! Changes to a document's terrain: its scale, and maps from files.

use std::path::Path;

use glam::DVec2;
use toml_edit::Table;
use trodden::{Ground, Heightfield, Terrain};

use super::import::{at_resolution, tabulate};
use super::text::{absolute, numbers, set, table};
use super::{Document, MapImport, MapUse, Slot};
use crate::error::InFile;
use crate::progress::Progress;
use crate::reading::Reading;
use crate::weights::{MapFile, read_blend_maps};
use crate::{Error, FileKind, LoadOptions, Note, Scene};

fn terrain_of<'a>(ground: &'a Ground, path: &Path) -> Result<&'a Terrain, Error> {
    (ground.surface().as_terrain())
        .ok_or_else(|| Error::file(path, "the scene has no terrain to take it"))
}

/// The `height_range` of a table, if the ground lies about within that. For a file of floats it may be
/// a mere factor.
pub(super) fn stated_range(table: &Table, ground: &Heightfield) -> Option<[f64; 2]> {
    let numbers = table.get("height_range")?.as_array()?.iter();
    let numbers = numbers.map(|it| it.as_float().or(it.as_integer().map(|whole| whole as f64)));
    let range @ [low, high]: [f64; 2] = numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?;
    let ([lowest, highest], margin) = (ground.range().map(f64::from), (high - low) / 2.0);
    let is_factor = range == [0.0, 1.0] && !table.contains_key("value_range");
    (low < high && !is_factor && low - margin <= lowest && highest <= high + margin)
        .then_some(range)
}

impl Document {
    /// The heights that stand for a terrain's scale: the `height_range` that it was imported with, or
    /// else its lowest and its highest ground, which takes reading it all.
    pub fn height_range(&self, terrain: &Terrain) -> [f64; 2] {
        (self.height_range).unwrap_or_else(|| terrain.sculpted().range().map(f64::from))
    }

    /// Stretches a terrain with its paint and its roads to a `size` and another
    /// [`height_range`](Self::height_range), and gives it so many heights along its longer side.
    pub fn rescale(
        &mut self,
        ground: &mut Ground,
        size: DVec2,
        height_range: [f64; 2],
        resolution: Option<u32>,
    ) -> Result<(), Error> {
        let terrain = terrain_of(ground, Path::new("scene"))?;
        let ([low, high], old @ [bottom, top]) = (height_range, self.height_range(terrain));
        if !(low < high || (low == high && bottom == top)) {
            let cause = format!("the height range is {low} to {high}, expected the lower first");
            return Err(Error::file(Path::new("scene"), cause));
        }
        let mut heights = terrain.sculpted().heights().clone();
        if old != height_range {
            let scale = if bottom < top {
                (high - low) / (top - bottom)
            } else {
                0.0
            };
            heights = tabulate(heights.size(), |at| {
                (low + scale * (f64::from(heights.get(at.x, at.y)) - bottom)) as f32
            });
        }
        let mut field = Heightfield::new(heights, size)?;
        if let Some(side) = resolution {
            field = at_resolution(&field, side)?;
        }
        let new = stretched(terrain, field)?;
        ground.set_surface(new);
        self.height_range = self.height_range.map(|_| height_range);
        Ok(())
    }

    /// Gives an import the size and the heights that a terrain has now, unless that is still level or
    /// the file says how large it is.
    pub fn keep_scale(&self, terrain: &Terrain, import: &mut MapImport) {
        let range @ [low, high] = self.height_range(terrain);
        if low < high && !import.is_surveyed {
            import.size = terrain.sculpted().size();
            if import.has_levels() {
                import.height_range = range;
            }
        }
    }

    /// Replaces a terrain's heights, its paint, its holes or one mask. The rest of it stays, tracks
    /// included. The terrain is the first of the `grounds`.
    pub fn import(
        &mut self,
        grounds: &mut [&mut Ground],
        import: &MapImport,
        options: &LoadOptions,
    ) -> Result<Vec<Note>, Error> {
        let path = import.path();
        let first = grounds
            .first()
            .ok_or_else(|| Error::file(path, "the scene has no terrain to take it"))?;
        let terrain = terrain_of(first, path)?.clone();
        let progress = Progress::new(options.progress(), path.metadata().in_file(path)?.len());
        let (mut reading, mut file) = (Reading::new(&progress), MapFile::new(path));
        file.invert = import.invert && import.usage != MapUse::BlendMap;
        match import.usage {
            MapUse::Heights => return self.import_heights(grounds[0], import, options),
            MapUse::BlendMap => {
                let maps = read_blend_maps(&[file], terrain.material().layers.len(), &mut reading)?;
                let maps = maps.iter().map(|map| import.flipped(map)).collect();
                grounds[0].set_surface(terrain.with_blend_maps(maps)?);
            }
            MapUse::Holes => {
                let mask = import.flipped(&file.read_mask(&mut reading)?);
                grounds[0].set_surface(terrain.with_holes(mask));
            }
            MapUse::Mask(slot) => {
                let mut material = terrain.material().clone();
                let layer = slot.layer_mut(&mut material)?;
                let mask = Some(import.flipped(&file.read_mask(&mut reading)?));
                match slot {
                    Slot::Layer(0) => {
                        return Err(Error::file(
                            path,
                            "the first layer lies under all others, and takes no mask",
                        ));
                    }
                    Slot::Layer(_) => layer.rule.get_or_insert_default().mask = mask,
                    Slot::Overlay(index) => material.overlays[index].mask = mask,
                }
                self.set_material(grounds, material)?;
                // A save would keep the old file if the new mask equalled another layer's.
                (self.text).edit_tables(slot, |tables| {
                    _ = tables
                        .get_mut(slot.index())
                        .map(|table| table.remove("mask"))
                });
            }
        }
        Ok(reading.notes)
    }

    /// As [`import`](Self::import), for a blend map, or for a heightmap at the scale that suits it.
    pub fn import_map(
        &mut self,
        terrain: &mut Ground,
        path: impl AsRef<Path>,
        kind: FileKind,
    ) -> Result<Vec<Note>, Error> {
        let (path, options) = (path.as_ref(), LoadOptions::default());
        let usage = match kind {
            FileKind::Heightmap => MapUse::Heights,
            FileKind::BlendMap => MapUse::BlendMap,
            _ => return Err(Error::file(path, "expected a heightmap or a blend map")),
        };
        let mut import = MapImport::read(path, &options)?;
        import.usage = usage;
        self.import(&mut [terrain], &import, &options)
    }

    /// By way of the keys that the scene will have, so that it reads the same when it is opened again.
    fn import_heights(
        &mut self,
        ground: &mut Ground,
        import: &MapImport,
        options: &LoadOptions,
    ) -> Result<Vec<Note>, Error> {
        let mut keys = Table::new();
        set(&mut keys, "heightmap", absolute(import.path())?);
        set(&mut keys, "size", numbers(import.size.to_array()));
        if import.has_levels() {
            set(&mut keys, "height_range", numbers(import.height_range));
        }
        if import.smooth {
            set(&mut keys, "smooth", true);
        }
        if let Some(encoding) = import.encoding {
            set(&mut keys, "encoding", encoding.name());
        }
        let alone = Scene::parse(&format!("[terrain]\n{keys}"), ".", options)
            .map_err(Error::without_line)?;
        let read = alone.terrain.as_ref().expect("the text has one").sculpted();
        let field = import.adjusted(read).in_file(import.path())?;
        let new = stretched(terrain_of(ground, import.path())?, field)?;
        ground.set_surface(new);

        let own = table(&mut self.text.tables, "terrain");
        own.retain(|key, _| key == "holes" || keys.contains_key(key));
        for (key, value) in keys
            .iter()
            .filter_map(|(key, item)| Some((key, item.as_value()?)))
        {
            set(own, key, value.clone());
        }
        let [low, high] = import.height_range;
        self.height_range = (import.has_levels() && low < high).then_some(import.height_range);
        let sources = self.sources_mut();
        sources.terrain = sources
            .terrain
            .take()
            .map(|old| old.with_heightfield(read.clone()));
        sources.inputs.extend(alone.inputs);
        Ok(alone.notes)
    }
}

/// With other ground, on which its roads lie where they did on its maps.
fn stretched(terrain: &Terrain, field: Heightfield) -> Result<Terrain, trodden::Error> {
    let (mut roads, scale) = (
        terrain.roads().to_vec(),
        field.size() / terrain.sculpted().size(),
    );
    for point in roads.iter_mut().flat_map(|road| &mut road.path) {
        *point *= scale;
    }
    terrain
        .clone()
        .with_roads([])?
        .with_heightfield(field)
        .with_roads(roads)
}
