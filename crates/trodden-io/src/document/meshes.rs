//! Changes to a document's meshes. A mesh's index counts those of [`Scene::meshes`].

use std::path::Path;

use glam::{DVec3, Vec3};
use toml_edit::Table;
use trodden::{Ground, Material, MeshSurface};

use super::Document;
use super::data::Data;
use super::text::{absolute, number, numbers, set};
use crate::error::InFile;
use crate::scene::{pose_of, rotation_of};
use crate::{Error, LoadOptions, Scene, SceneMesh};

fn parse(table: &Table) -> Result<Scene, Error> {
    Scene::parse(&format!("[[mesh]]\n{table}"), ".", &LoadOptions::default())
        .map_err(Error::without_line)
}

impl Document {
    /// Adds a mesh and returns its ground, which comes after all the others.
    pub fn add_mesh(
        &mut self,
        path: impl AsRef<Path>,
        position: DVec3,
        material: &Material,
    ) -> Result<Ground, Error> {
        let mut table = Table::new();
        set(&mut table, "file", absolute(path.as_ref())?);
        set(
            &mut table,
            "position",
            numbers(((position * 1000.0).round() / 1000.0).to_array()),
        );
        let mut alone = parse(&table)?;
        let mesh = alone.meshes.remove(0);
        let surface = mesh
            .surface(material.clone(), self.sources.field.rule)
            .in_file(path.as_ref())?;
        let ground = self.sources.placed(surface, &mesh)?;
        self.edit_meshes(|meshes| meshes.push((table, mesh)));
        self.sources_mut().inputs.extend(alone.inputs);
        Ok(ground)
    }

    /// Adds a copy of a mesh with the paint of its `ground`, and returns the copy's, which comes after
    /// all the others.
    pub fn duplicate_mesh(&mut self, index: usize, ground: &Ground) -> Result<Ground, Error> {
        let (mesh, surface) = self.mesh(index, ground)?;
        let copy = self.sources.placed(surface.clone(), mesh)?;
        self.edit_meshes(|meshes| {
            let (mut table, mesh) = meshes[index].clone();
            table.decor_mut().clear();
            meshes.push((table, mesh));
        });
        Ok(copy)
    }

    /// Removes a mesh. Leave its ground out from now on.
    pub fn remove_mesh(&mut self, index: usize) -> Result<(), Error> {
        self.sources
            .meshes
            .get(index)
            .ok_or_else(|| no_mesh(index))?;
        if self.sources.terrain.is_none() && self.sources.meshes.len() == 1 {
            let cause = "its last mesh cannot be removed, since it has no terrain";
            return Err(Error::file(Path::new("scene"), cause));
        }
        self.edit_meshes(|meshes| _ = meshes.remove(index));
        Ok(())
    }

    /// Moves a mesh and its `ground`, which keeps its paint. `rotation` is in degrees about x, y and z,
    /// as a scene has it.
    pub fn place_mesh(
        &mut self,
        index: usize,
        ground: &mut Ground,
        position: DVec3,
        rotation: Vec3,
        scale: Vec3,
    ) -> Result<(), Error> {
        let (old, surface) = self.mesh(index, ground)?;
        let (degrees, factors) = (
            rotation.to_array().map(number),
            scale.to_array().map(number),
        );
        let is_within = position.abs().cmple(DVec3::splat(4.0e6)).all()
            && rotation.is_finite()
            && scale.abs().cmpge(Vec3::splat(1.0e-6)).all()
            && scale.abs().cmple(Vec3::splat(1.0e6)).all();
        if !is_within {
            let cause = format!(
                "a mesh at {position}, turned by {rotation} and scaled by {scale}: expected a place within \
                 4000000 m, finite angles and factors of 0.000001 to 1000000"
            );
            return Err(Error::file(Path::new("scene"), cause));
        }
        let mesh = SceneMesh {
            position,
            rotation: rotation_of(degrees),
            scale,
            ..old.clone()
        };
        let surface = match (mesh.rotation, mesh.scale) == (old.rotation, old.scale) {
            true => surface
                .clone()
                .with_orientation(surface.rotation(), position.y as f32),
            false => self.with_paint(&mesh, surface)?,
        };
        ground.set_pose(pose_of(&surface, &mesh))?;
        ground.set_surface(surface);
        self.edit_meshes(|meshes| {
            let table = &mut meshes[index].0;
            set(table, "position", numbers(position.to_array()));
            set(table, "rotation", numbers(degrees));
            set(table, "scale", numbers(factors));
            meshes[index].1 = mesh;
        });
        Ok(())
    }

    /// Has a mesh show the colours of its file under the overlays, or else the scene's layers. It loses
    /// what has been painted on it.
    pub fn use_own_material(
        &mut self,
        index: usize,
        ground: &mut Ground,
        is_own: bool,
    ) -> Result<(), Error> {
        let (old, surface) = self.mesh(index, ground)?;
        if old.file.as_os_str().is_empty() {
            return Err(Error::file(
                Path::new("scene"),
                "a built-in mesh has no material of its own",
            ));
        }
        let folder = old.file.parent().and_then(Path::file_name);
        if is_own
            && (self.text.origin.as_deref())
                .is_some_and(|scene| folder == Some(Data::of(scene).name.as_ref()))
        {
            let cause =
                "it was saved with its paint and without its own material: add the original again";
            return Err(Error::file(&old.file, cause));
        }
        let mut keys = Table::new();
        set(&mut keys, "file", absolute(&old.file)?);
        set(&mut keys, "material", if is_own { "own" } else { "layers" });
        let mut alone = parse(&keys)?;
        let SceneMesh {
            geometry, model, ..
        } = alone.meshes.remove(0);
        let mesh = SceneMesh {
            geometry,
            model,
            blend_maps: Vec::new(),
            masks: None,
            ..old.clone()
        };
        let mut material = surface.material().clone();
        material
            .overlays
            .iter_mut()
            .for_each(|overlay| overlay.mask = None);
        ground.set_surface(
            mesh.surface(material, self.sources.field.rule)
                .in_file(&mesh.file)?,
        );
        self.edit_meshes(|meshes| {
            let table = &mut meshes[index].0;
            table.retain(|key, _| !["material", "blend_maps", "color_set"].contains(&key));
            if is_own {
                set(table, "material", "own");
            }
            meshes[index].1 = mesh;
        });
        self.sources_mut().inputs.extend(alone.inputs);
        Ok(())
    }

    fn mesh<'a>(
        &self,
        index: usize,
        ground: &'a Ground,
    ) -> Result<(&SceneMesh, &'a MeshSurface), Error> {
        (self
            .sources
            .meshes
            .get(index)
            .zip(ground.surface().as_mesh()))
        .ok_or_else(|| no_mesh(index))
    }

    /// A mesh's surface with the material, the masks and the weights of an `old` one.
    fn with_paint(
        &self,
        mesh: &SceneMesh,
        old: &MeshSurface,
    ) -> Result<MeshSurface, trodden::Error> {
        let blend_maps = trodden::Surface::from(old.clone()).blend_maps().to_vec();
        let mut painted = SceneMesh {
            blend_maps,
            masks: None,
            ..mesh.clone()
        };
        if !mesh.has_weights_of(old) {
            painted.geometry = (*mesh.geometry)
                .clone()
                .with_weights(old.weights().to_vec())?
                .into();
        }
        painted.surface(old.material().clone(), self.sources.field.rule)
    }

    /// The meshes of a built-in scene have empty tables.
    fn edit_meshes(&mut self, change: impl FnOnce(&mut Vec<(Table, SceneMesh)>)) {
        let mut meshes = std::mem::take(&mut self.sources_mut().meshes);
        self.text.edit_list("mesh", |tables| {
            tables.resize(meshes.len(), Table::new());
            let mut both = tables.drain(..).zip(meshes.drain(..)).collect();
            change(&mut both);
            (*tables, meshes) = both.into_iter().unzip();
        });
        self.sources_mut().meshes = meshes;
    }
}

fn no_mesh(index: usize) -> Error {
    Error::file(
        Path::new("scene"),
        format!("it has no mesh number {}", index + 1),
    )
}
