//! Changes to the material that a document's grounds share.

use std::path::Path;

use toml_edit::Table;
use trodden::{Ground, Layer, Material, Overlay, Surface, Textures};

use super::text::{self, absolute, set};
use super::{Document, Slot};
use crate::scene::file_keys;
use crate::{Error, LoadOptions, Scene};

/// For each layer, and for each overlay, the index that it had, if any.
type Sources = [Vec<Option<usize>>; 2];

fn in_place(material: &Material) -> Sources {
    [material.layers.len(), material.overlays.len()].map(|count| (0..count).map(Some).collect())
}

impl Document {
    /// Gives all grounds other settings for the layers and overlays that they have. Its masks are the
    /// first ground's, and the others keep their own.
    pub fn set_material(
        &mut self,
        grounds: &mut [&mut Ground],
        material: Material,
    ) -> Result<(), Error> {
        let old = material_of(grounds)?;
        if in_place(&old) != in_place(&material) {
            let cause = "layers and overlays are added and removed one by one, with their files";
            return Err(Error::file(Path::new("scene"), cause));
        }
        for (new, old) in material.all_layers().zip(old.all_layers()) {
            let namesakes = material.all_layers().filter(|other| other.name == new.name);
            if new.name != old.name && (new.name.trim().is_empty() || namesakes.count() > 1) {
                let cause = format!(
                    "a layer is named {:?}, expected a name that no other has",
                    new.name
                );
                return Err(Error::file(Path::new("scene"), cause));
            }
        }
        let rules = |material: &Material| {
            Vec::from_iter(material.layers.iter().map(|it| it.rule.is_some()))
        };
        let sources = in_place(&old);
        // Only then may the paint have to change, which is slow to find out.
        let moves_paint = rules(&old) != rules(&material);
        share(
            grounds,
            &material,
            &sources[1],
            |surface, material| match moves_paint {
                true => surface.rearrange(material, &sources[0]),
                false => surface.set_material(material),
            },
        )
    }

    /// Adds a layer. `source` is a folder of textures, a picture, or the name of a built-in set. One
    /// that is named for a soil is made of it.
    pub fn add_layer(
        &mut self,
        grounds: &mut [&mut Ground],
        source: impl AsRef<Path>,
    ) -> Result<Slot, Error> {
        self.add(grounds, source.as_ref(), false)
    }

    /// As [`add_layer`](Self::add_layer), for an overlay on top.
    pub fn add_overlay(
        &mut self,
        grounds: &mut [&mut Ground],
        source: impl AsRef<Path>,
    ) -> Result<Slot, Error> {
        self.add(grounds, source.as_ref(), true)
    }

    fn add(
        &mut self,
        grounds: &mut [&mut Ground],
        source: &Path,
        is_overlay: bool,
    ) -> Result<Slot, Error> {
        let mut material = material_of(grounds)?;
        let (table, layer) = text::new_layer(source, &material)?;
        let mut sources = in_place(&material);
        sources[usize::from(is_overlay)].push(None);
        let slot = if is_overlay {
            material.overlays.push(Overlay::new(layer));
            Slot::Overlay(material.overlays.len() - 1)
        } else {
            material.layers.push(layer);
            Slot::Layer(material.layers.len() - 1)
        };
        rearrange(grounds, &material, &sources)?;
        self.text.edit_tables(slot, |tables| tables.push(table));
        Ok(slot)
    }

    /// Gives a layer other textures, from a `source` as for [`add_layer`](Self::add_layer). Its name,
    /// its paint and its soil stay.
    pub fn set_textures(
        &mut self,
        grounds: &mut [&mut Ground],
        slot: Slot,
        source: impl AsRef<Path>,
    ) -> Result<(), Error> {
        let mut material = material_of(grounds)?;
        let (keys, new) = text::new_layer(source.as_ref(), &material)?;
        let layer = slot.layer_mut(&mut material)?;
        let old = std::mem::replace(&mut layer.look.textures, new.look.textures.clone());
        if let Some(trodden) = layer.trodden.as_mut().filter(|look| look.textures == old) {
            trodden.textures = new.look.textures.clone();
        }
        // Only a built-in set says how large it is.
        if [&old, &new.look.textures]
            .iter()
            .any(|it| matches!(it, Textures::Builtin(_)))
        {
            layer.tile_size = new.tile_size;
        }
        self.set_material(grounds, material)?;
        self.text.edit_tables(slot, |tables| {
            let table = &mut tables[slot.index()];
            table.retain(|key, _| key != "builtin" && !file_keys().contains(&key));
            for key in ["builtin", "textures"] {
                if let Some(item) = keys.get(key) {
                    table[key] = item.clone();
                }
            }
        });
        Ok(())
    }

    /// Scatters copies of a glTF model over a layer, by its index among all layers.
    pub fn add_scatter(
        &mut self,
        grounds: &mut [&mut Ground],
        path: impl AsRef<Path>,
        layer: usize,
    ) -> Result<(), Error> {
        let (mut material, mut table) = (material_of(grounds)?, Table::new());
        set(&mut table, "file", absolute(path.as_ref())?);
        let alone = Scene::parse(
            &format!("[[scatter]]\n{table}"),
            ".",
            &LoadOptions::default(),
        );
        let alone = alone.map_err(Error::without_line)?;
        let mut scatter = alone.material.scatter[0].clone();
        scatter.layer = layer;
        material.scatter.push(scatter);
        self.set_material(grounds, material)?;
        self.text.edit_list("scatter", |tables| tables.push(table));
        let sources = self.sources_mut();
        sources.material.scatter.extend(alone.material.scatter);
        sources.inputs.extend(alone.inputs);
        Ok(())
    }

    /// Removes a layer with its paint, or an overlay. Cliffs and scatter go with their layer, and roads
    /// are left unpaved.
    pub fn remove(&mut self, grounds: &mut [&mut Ground], slot: Slot) -> Result<(), Error> {
        self.reorder(grounds, slot, |order| _ = order.remove(slot.index()))
    }

    /// Moves a layer with its paint, or an overlay, to another index. A layer with a rule cannot come first.
    pub fn move_to(
        &mut self,
        grounds: &mut [&mut Ground],
        slot: Slot,
        to: usize,
    ) -> Result<(), Error> {
        let first = match (slot, to) {
            (Slot::Layer(index), 0) => Some(index),
            (Slot::Layer(0), _) => Some(1),
            _ => None,
        };
        let layers = material_of(grounds)?.layers;
        if let Some(layer) = first
            .and_then(|first| layers.get(first))
            .filter(|it| it.rule.is_some())
        {
            let cause = format!(
                "the first layer takes no rule, so remove that of \"{}\" to move it there",
                layer.name
            );
            return Err(Error::file(Path::new("scene"), cause));
        }
        self.reorder(grounds, slot, |order| {
            let moved = order.remove(slot.index());
            order.insert(to.min(order.len()), moved);
        })
    }

    fn reorder(
        &mut self,
        grounds: &mut [&mut Ground],
        slot: Slot,
        change: impl FnOnce(&mut Vec<usize>),
    ) -> Result<(), Error> {
        let mut material = material_of(grounds)?;
        slot.layer_mut(&mut material)?;
        let (mut sources, which) = (
            in_place(&material),
            usize::from(matches!(slot, Slot::Overlay(_))),
        );
        let mut order: Vec<_> = (0..sources[which].len()).collect();
        change(&mut order);
        sources[which] = order.iter().copied().map(Some).collect();
        let moved = |index: usize| order.iter().position(|&old| old == index);
        if let Slot::Layer(_) = slot {
            material.layers = order
                .iter()
                .map(|&old| material.layers[old].clone())
                .collect::<Vec<Layer>>();
            material.cliff = material.cliff.and_then(|mut cliff| {
                cliff.layer = moved(cliff.layer)?;
                Some(cliff)
            });
        } else {
            material.overlays = order
                .iter()
                .map(|&old| material.overlays[old].clone())
                .collect();
            let painted = material.layers.len();
            material.move_scatter(|layer| match layer.checked_sub(painted) {
                Some(overlay) => Some(painted + moved(overlay)?),
                None => Some(layer),
            });
        }
        rearrange(grounds, &material, &sources)?;
        self.text.edit_tables(slot, |tables| {
            *tables = order.iter().map(|&old| tables[old].clone()).collect()
        });
        Ok(())
    }
}

fn material_of(grounds: &[&mut Ground]) -> Result<Material, Error> {
    let first = (grounds.first())
        .ok_or_else(|| Error::file(Path::new("scene"), "it has no terrain and no mesh"))?;
    Ok(first.surface().material().clone())
}

fn rearrange(
    grounds: &mut [&mut Ground],
    material: &Material,
    [layers, overlays]: &Sources,
) -> Result<(), Error> {
    share(grounds, material, overlays, |surface, material| {
        surface.rearrange(material, layers)
    })
}

/// Changes all grounds, or none. Each but the first keeps the masks of the overlays that it had.
fn share(
    grounds: &mut [&mut Ground],
    material: &Material,
    overlays: &[Option<usize>],
    change: impl Fn(&mut Surface, Material) -> Result<(), trodden::Error>,
) -> Result<(), Error> {
    let mut surfaces: Vec<_> = grounds
        .iter()
        .map(|ground| ground.surface().clone())
        .collect();
    for (index, surface) in surfaces.iter_mut().enumerate() {
        let mut material = material.clone();
        for (overlay, source) in material
            .overlays
            .iter_mut()
            .zip(overlays)
            .filter(|_| index > 0)
        {
            overlay.mask =
                source.and_then(|old| surface.material().overlays.get(old)?.mask.clone());
        }
        change(surface, material)?;
    }
    (grounds.iter_mut().zip(surfaces)).for_each(|(ground, surface)| ground.set_surface(surface));
    Ok(())
}
