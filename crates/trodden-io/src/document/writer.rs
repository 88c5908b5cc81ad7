//! Stores the maps and meshes of a scene that differ from the files that it names.

use std::path::Path;

use glam::EulerRot;
use image::ExtendedColorType;
use toml_edit::{Array, InlineTable, Item, Table};
use trodden::{Grid, Material, MeshSurface, Surface, Terrain};

use super::data::Data;
use super::settings;
use super::text::{list, number, numbers, set, table};
use crate::output::encode_exr;
use crate::{Error, SceneMesh};

/// A key that names new files, and so is set after the others have been made relative.
pub(super) enum Edit {
    Single(&'static str, &'static str, toml_edit::Value),
    Listed(&'static str, usize, &'static str, toml_edit::Value),
}

pub(super) struct Writer<'a> {
    pub data: &'a mut Data,
    /// Whether a key names files that were imported.
    pub is_source: &'a dyn Fn(Option<&Item>) -> bool,
    pub edits: Vec<Edit>,
}

impl Writer<'_> {
    pub fn terrain(
        &mut self,
        root: &mut Table,
        terrain: &Terrain,
        old: Option<&Terrain>,
        height_range: [f64; 2],
    ) -> Result<(), Error> {
        let (field, own) = (terrain.sculpted(), table(root, "terrain"));
        let is_level = field.heights() == &Grid::uniform(0.0);
        if !(old.is_some_and(|old| old.sculpted() == field)
            && (self.is_source)(own.get("heightmap")))
        {
            own.retain(|key, _| key == "size" || key == "holes");
            own.set_implicit(false);
            set(own, "size", numbers(field.size().to_array()));
            if !is_level {
                let name = self.data.encoded("heights", "exr", |sink| {
                    encode_exr(
                        sink,
                        field.heights().size(),
                        "Y",
                        field.heights().samples().into_owned(),
                    )
                })?;
                self.edits
                    .push(Edit::Single("terrain", "heightmap", name.into()));
                // The file is in metres. With both ranges, a user's change to the heights means what it says.
                let [low, high] = height_range;
                for key in ["height_range", "value_range"] {
                    let range = numbers([low, if low < high { high } else { low + 1.0 }]);
                    self.edits.push(Edit::Single("terrain", key, range.into()));
                }
            }
        }
        if !(old.is_some_and(|old| old.holes() == terrain.holes())
            && (self.is_source)(own.get("holes")))
        {
            own.remove("holes");
            if let Some(mask) = terrain.holes() {
                let name = self.data.picture("holes", mask, ExtendedColorType::L8)?;
                self.edits
                    .push(Edit::Single("terrain", "holes", name.into()));
            }
        }
        let blend = table(root, "blend");
        if !(old.is_some_and(|old| old.painted() == terrain.painted())
            && (self.is_source)(blend.get("maps")))
            || old.is_some_and(|old| old.material().layers.len() != terrain.material().layers.len())
        {
            blend.remove("maps");
            let maps = self.blend_maps(terrain.painted())?;
            self.edits
                .extend(maps.map(|maps| Edit::Single("blend", "maps", maps)));
        }
        Ok(())
    }

    /// Those of the layers, the overlays and the scatter. The text's own gave those of `old`.
    pub fn masks(
        &mut self,
        root: &mut Table,
        material: &Material,
        old: &Material,
    ) -> Result<(), Error> {
        fn masks(material: &Material) -> [(&'static str, Vec<Option<&Grid<u8>>>); 3] {
            let layers = material
                .layers
                .iter()
                .map(|it| it.rule.as_ref()?.mask.as_ref());
            [
                ("layer", layers.collect()),
                (
                    "overlay",
                    material
                        .overlays
                        .iter()
                        .map(|it| it.mask.as_ref())
                        .collect(),
                ),
                (
                    "scatter",
                    material.scatter.iter().map(|it| it.mask.as_ref()).collect(),
                ),
            ]
        }
        if (material.overlays.iter().flat_map(|it| &it.layer.rule)).any(|rule| rule.mask.is_some())
        {
            let cause =
                "an overlay's rule has a mask, which a scene cannot hold: give it to the overlay";
            return Err(Error::file(Path::new("scene"), cause));
        }
        for ((name, new), (_, old)) in masks(material).into_iter().zip(masks(old)) {
            for (index, (table, mask)) in list(root, name).zip(new).enumerate() {
                if mask.is_some() && old.contains(&mask) && (self.is_source)(table.get("mask")) {
                    continue;
                }
                table.remove("mask");
                if let Some(mask) = mask {
                    let file = self.data.picture("mask", mask, ExtendedColorType::L8)?;
                    self.edits
                        .push(Edit::Listed(name, index, "mask", file.into()));
                }
            }
        }
        Ok(())
    }

    /// A mesh names its masks if they are not the overlays' own.
    pub fn mesh_masks(
        &mut self,
        table: &mut Table,
        index: usize,
        own: &Material,
        shared: &Material,
    ) -> Result<(), Error> {
        table.remove("masks");
        if (own.overlays.iter().zip(&shared.overlays)).all(|(own, shared)| own.mask == shared.mask)
        {
            return Ok(());
        }
        let mut entries = Array::new();
        for (overlay, mask) in own
            .overlays
            .iter()
            .enumerate()
            .filter_map(|(i, it)| Some((i, it.mask.as_ref()?)))
        {
            let mut entry = Table::new();
            settings::set_layer(
                &mut entry,
                "overlay",
                overlay,
                shared.overlays.iter().map(|it| &it.layer),
            );
            set(
                &mut entry,
                "file",
                self.data.picture("mask", mask, ExtendedColorType::L8)?,
            );
            entries.push(entry.into_inline_table());
        }
        self.edits
            .push(Edit::Listed("mesh", index, "masks", entries.into()));
        Ok(())
    }

    fn blend_maps(&mut self, maps: &[Grid<[u8; 4]>]) -> Result<Option<toml_edit::Value>, Error> {
        let mut names = Array::new();
        for map in maps {
            let mut entry = InlineTable::from_iter([(
                "file",
                self.data.picture("blend", map, ExtendedColorType::Rgba8)?,
            )]);
            entry.insert("alpha", true.into());
            names.push(entry);
        }
        Ok((!names.is_empty()).then(|| names.into()))
    }

    pub fn mesh(
        &mut self,
        table: &mut Table,
        index: usize,
        surface: &MeshSurface,
        mesh: &SceneMesh,
    ) -> Result<(), Error> {
        if table.is_empty() {
            let (y, x, z) = mesh.rotation.to_euler(EulerRot::YXZ);
            set(table, "position", numbers(mesh.position.to_array()));
            set(
                table,
                "rotation",
                numbers([x, y, z].map(|angle| number(angle.to_degrees()))),
            );
            set(table, "scale", numbers(mesh.scale.to_array().map(number)));
        }
        if !(mesh.has_weights_of(surface) && (self.is_source)(table.get("file"))) {
            table.retain(|key, _| key != "file" && key != "color_set");
            let name = self.data.encoded("mesh", "glb", |sink| {
                crate::glb::write_painted(sink, &mesh.geometry, surface.weights())
            })?;
            self.edits
                .push(Edit::Listed("mesh", index, "file", name.into()));
        }
        let surface = Surface::from(surface.clone());
        if !(surface.blend_maps() == mesh.blend_maps && (self.is_source)(table.get("blend_maps"))) {
            table.remove("blend_maps");
            let maps = self.blend_maps(surface.blend_maps())?;
            self.edits
                .extend(maps.map(|maps| Edit::Listed("mesh", index, "blend_maps", maps)));
        }
        Ok(())
    }
}
