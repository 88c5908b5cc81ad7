//! A scene that is being edited.

mod paths;
mod save;
mod scatter;
mod settings;
mod slot;
mod text;

use std::path::Path;

use trodden::internal::reader::season;
use trodden::{Ground, Layer, Material, Overlay, Surface, Terrain, Weather};

pub use self::save::{SceneFile, Snapshot};
pub use self::slot::Slot;
use self::text::Text;
use crate::error::InFile;
use crate::progress::Progress;
use crate::reading::Reading;
use crate::weights::{MapFile, read_blend_maps};
use crate::{Camera, Demo, Error, FileKind, LoadOptions, Note, Scene, Subdivision, Sun};

/// What an editor holds of a scene beside its grounds: the text, with its comments, and the settings
/// that no ground has. Clones are cheap, and are what a [`History`](trodden::edit::History) keeps.
///
/// Materials, paint, heights and tracks are edited on the grounds themselves. Only a change in which
/// layers there are, or in the files that they come from, goes through here.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Document {
    /// Where the light comes from.
    pub sun: Sun,
    /// What wears tracks away.
    pub weather: Weather,
    /// How finely surfaces are drawn.
    pub subdivision: Subdivision,
    text: Text,
    /// The scene as the files that the text names have it.
    sources: std::sync::Arc<Scene>,
}

impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        (self.sun, self.weather, self.subdivision, &self.text)
            == (other.sun, other.weather, other.subdivision, &other.text)
    }
}

const NEW_SCENE: &str = r#"[terrain]
size = [64, 64]

[[layer]]
name = "grass"

[[layer]]
name = "rock"

[[layer]]
name = "sand"
soil = "sand"

[cliff]
layer = "rock"

[[overlay]]
name = "snow"
soil = "snow"
depth = 0.15
max_slope = 38

[camera]
position = [0, 3, 5]
"#;

impl Document {
    /// Reads a scene file, and notes what it held so as to notice another editor's save.
    pub fn open(path: impl AsRef<Path>, options: &LoadOptions) -> Result<(Self, SceneFile), Error> {
        let path = path.as_ref();
        let file = SceneFile::at(path)?;
        let scene = Scene::load_with(path, options)?;
        let text = Text::new(&file.text(), Some(file.path())).in_file(path)?;
        Ok((Self::of(text, scene), file))
    }

    /// A built-in scene, or with none, level ground under snow.
    pub fn builtin(demo: Option<Demo>) -> Result<Self, Error> {
        let scene = demo.map_or_else(
            || Scene::parse(NEW_SCENE, ".", &LoadOptions::default()),
            |demo| Ok(demo.scene()),
        )?;
        Ok(Self::of(
            Text::new(demo.map_or(NEW_SCENE, Demo::text), None).in_file(Path::new("scene"))?,
            scene,
        ))
    }

    fn of(mut text: Text, scene: Scene) -> Self {
        text.name_layers(&scene.material);
        Self {
            sun: scene.sun,
            weather: scene.weather,
            subdivision: scene.subdivision,
            text,
            sources: scene.into(),
        }
    }

    /// The scene as it was opened: for its grounds, its script and its camera.
    pub fn scene(&self) -> &Scene {
        &self.sources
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
        let mut sources: Vec<_> = (0..material.layers.len()).map(Some).collect();
        let slot = if is_overlay {
            material.overlays.push(Overlay::new(layer));
            Slot::Overlay(material.overlays.len() - 1)
        } else {
            material.layers.push(layer);
            sources.push(None);
            Slot::Layer(sources.len() - 1)
        };
        rearrange(grounds, material, &sources)?;
        self.text.edit_tables(slot, |tables| tables.push(table));
        Ok(slot)
    }

    /// Removes a layer with its paint, or an overlay. Cliffs and scatter go with their layer.
    pub fn remove(&mut self, grounds: &mut [&mut Ground], slot: Slot) -> Result<(), Error> {
        self.reorder(grounds, slot, |order, index| _ = order.remove(index))
    }

    /// Moves a layer with its paint, or an overlay, to another index.
    pub fn move_to(
        &mut self,
        grounds: &mut [&mut Ground],
        slot: Slot,
        to: usize,
    ) -> Result<(), Error> {
        self.reorder(grounds, slot, |order, index| {
            let moved = order.remove(index);
            order.insert(to.min(order.len()), moved);
        })
    }

    fn reorder(
        &mut self,
        grounds: &mut [&mut Ground],
        slot: Slot,
        change: impl FnOnce(&mut Vec<usize>, usize),
    ) -> Result<(), Error> {
        let mut material = material_of(grounds)?;
        let (index, count) = match slot {
            Slot::Layer(index) => (index, material.layers.len()),
            Slot::Overlay(index) => (index, material.overlays.len()),
        };
        if index >= count {
            return Err(Error::file(
                Path::new("scene"),
                format!("it has no layer or overlay number {}", index + 1),
            ));
        }
        let mut order: Vec<_> = (0..count).collect();
        change(&mut order, index);
        let mut sources: Vec<_> = (0..material.layers.len()).map(Some).collect();
        if let Slot::Layer(_) = slot {
            material.layers = order
                .iter()
                .map(|&old| material.layers[old].clone())
                .collect::<Vec<Layer>>();
            material.cliff = material.cliff.and_then(|mut cliff| {
                cliff.layer = order.iter().position(|&old| old == cliff.layer)?;
                Some(cliff)
            });
            sources = order.iter().copied().map(Some).collect();
        } else {
            material.overlays = order
                .iter()
                .map(|&old| material.overlays[old].clone())
                .collect();
            let painted = material.layers.len();
            material.move_scatter(|layer| match layer.checked_sub(painted) {
                Some(overlay) => Some(painted + order.iter().position(|&old| old == overlay)?),
                None => Some(layer),
            });
        }
        rearrange(grounds, material, &sources)?;
        self.text.edit_tables(slot, |tables| {
            *tables = order.iter().map(|&old| tables[old].clone()).collect()
        });
        Ok(())
    }

    /// Replaces a terrain's paint with a blend map, or its heights and its size with those of a
    /// heightmap. The rest of it stays, tracks included.
    pub fn import_map(
        &mut self,
        terrain: &mut Ground,
        path: impl AsRef<Path>,
        kind: FileKind,
    ) -> Result<Vec<Note>, Error> {
        let path = path.as_ref();
        let old = terrain
            .surface()
            .as_terrain()
            .ok_or_else(|| Error::file(path, "the scene has no terrain to take it"))?;
        let progress = Progress::default();
        let mut reading = Reading::new(&progress);
        let (heights, maps) = match kind {
            FileKind::BlendMap => (
                old.heightfield().clone(),
                read_blend_maps(
                    &[MapFile::new(path)],
                    old.material().layers.len(),
                    &mut reading,
                )?,
            ),
            FileKind::Heightmap => (
                crate::starter::heightfield(path, &mut reading)?,
                old.blend_maps().to_vec(),
            ),
            _ => return Err(Error::file(path, "expected a heightmap or a blend map")),
        };
        let new = Terrain::new(heights, old.material().clone())?.with_blend_maps(maps)?;
        let new = old
            .holes()
            .cloned()
            .into_iter()
            .fold(new, Terrain::with_holes);
        terrain.set_surface(new.with_shelters(old.shelters().to_vec())?);
        Ok(reading.notes)
    }

    /// Adds a mesh and returns its ground, which comes after all the others.
    pub fn add_mesh(
        &mut self,
        path: impl AsRef<Path>,
        position: glam::DVec3,
        material: &Material,
    ) -> Result<Ground, Error> {
        let (table, text) = text::new_mesh(path.as_ref(), position)?;
        let mut alone = Scene::parse(&text, ".", &LoadOptions::default())?;
        (alone.material, alone.field) = (material.clone(), self.sources.field);
        let ground = alone.grounds()?.remove(0);
        let mut scene = Scene::clone(&self.sources);
        self.text.add_mesh(table, scene.meshes.len());
        scene.meshes.extend(alone.meshes);
        scene.inputs.extend(alone.inputs);
        self.sources = scene.into();
        Ok(ground)
    }

    /// All that a save needs, which can then be written on another thread. `grounds` are those of
    /// [`Scene::grounds`], and the camera is saved if one is given.
    pub fn snapshot(
        &self,
        grounds: &mut [&mut Ground],
        camera: Option<Camera>,
    ) -> Result<Snapshot, Error> {
        // The scene's own files hold the maps.
        grounds.iter_mut().for_each(|ground| ground.forget_edits());
        let is_tracked = grounds
            .iter()
            .any(|ground| !ground.tiles().is_empty() || *season(ground) != Default::default())
            || self.sources.script != Default::default();
        let tracks = is_tracked
            .then(|| crate::tracks::tracks_to_bytes(grounds))
            .transpose()?;
        let surfaces = grounds
            .iter()
            .map(|ground| ground.surface().clone())
            .collect();
        Ok(Snapshot {
            document: self.clone(),
            surfaces,
            tracks,
            camera,
        })
    }

    /// The scene as it is now, for [`export`](crate::export).
    pub fn edited_scene(&self, first_ground: Option<&Ground>) -> Scene {
        let mut scene = Scene::clone(&self.sources);
        (scene.sun, scene.weather, scene.subdivision) = (self.sun, self.weather, self.subdivision);
        if let Some(surface) = first_ground.map(Ground::surface) {
            (scene.material, scene.terrain) =
                (surface.material().clone(), surface.as_terrain().cloned());
        }
        scene
    }
}

fn material_of(grounds: &[&mut Ground]) -> Result<Material, Error> {
    let first = grounds
        .first()
        .ok_or_else(|| Error::file(Path::new("scene"), "it has no terrain and no mesh"))?;
    Ok(first.surface().material().clone())
}

/// Changes all grounds, or none.
fn rearrange(
    grounds: &mut [&mut Ground],
    material: Material,
    sources: &[Option<usize>],
) -> Result<(), Error> {
    let mut surfaces: Vec<Surface> = grounds
        .iter()
        .map(|ground| ground.surface().clone())
        .collect();
    surfaces
        .iter_mut()
        .try_for_each(|surface| surface.rearrange(material.clone(), sources))?;
    grounds
        .iter_mut()
        .zip(surfaces)
        .for_each(|(ground, surface)| ground.set_surface(surface));
    Ok(())
}
