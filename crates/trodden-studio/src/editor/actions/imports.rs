//! Edits that read files.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bevy::math::DVec3;
use trodden::{Ground, Material};
use trodden_io::{Document, FileKind, LoadOptions, MapImport, MapUse, Slot};

use super::{Action, Performer};
use crate::editor::jobs::{Effect, then};
use crate::editor::notices::file_name;
use crate::editor::panels::{Dialog, ImportDialog, Tab};
use crate::editor::placing::Placement;
use crate::stage::Viewpoint;

impl Performer<'_, '_> {
    /// Has a job `edit` copies of the document and of the grounds' surfaces, and takes those over.
    fn edit_copies<T: Send + 'static>(
        &mut self,
        file: &Path,
        edit: impl FnOnce(&mut Document, &mut [&mut Ground], &LoadOptions) -> Result<T> + Send + 'static,
        finish: impl FnOnce(&mut Performer, T) -> Result<()> + Send + 'static,
    ) {
        let (studio, grounds) = self.editing.split();
        let mut document = studio.document.clone();
        let parts: Vec<_> = (grounds.iter())
            .map(|it| (it.surface().clone(), it.settings()))
            .collect();
        let label = format!("Importing {}", file_name(file));
        self.jobs.start(label, Effect::Edits, move |monitor| {
            let copies = parts
                .into_iter()
                .map(|(surface, settings)| Ground::new(surface, settings));
            let mut copies = copies.collect::<Result<Vec<_>, _>>()?;
            let result = edit(
                &mut document,
                &mut Vec::from_iter(&mut copies),
                &monitor.load_options(),
            )?;
            then(move |performer| {
                let (studio, grounds) = performer.editing.split();
                for (ground, copy) in grounds.into_iter().zip(&copies) {
                    ground.set_surface(copy.surface().clone());
                }
                (studio.document, studio.is_changed) = (document, true);
                finish(performer, result)
            })
        });
    }

    pub(super) fn import(&mut self, path: PathBuf, usage: Option<MapUse>) -> Result<()> {
        if path.join("scene.toml").is_file() {
            return self.perform(Action::Open(path.join("scene.toml")));
        }
        match FileKind::of_path(&path)? {
            None | Some(FileKind::Heightmap) => self.ask_about_map(path, usage),
            Some(FileKind::Scene) => self.perform(Action::Open(path))?,
            Some(FileKind::Textures) => self.add_layer(path, false),
            Some(FileKind::Mesh) => self.add_mesh(path),
            Some(FileKind::Tracks) => {
                let (studio, mut grounds) = self.editing.split();
                studio.is_changed = true;
                trodden_io::load_tracks(&path, &mut grounds)?;
            }
            Some(kind) => bail!(
                "{}: the studio cannot import a {}",
                path.display(),
                kind.name()
            ),
        }
        Ok(())
    }

    fn ask_about_map(&mut self, path: PathBuf, usage: Option<MapUse>) {
        let (document, terrain) = (self.editing.studio.document.clone(), self.editing.terrain());
        let selected = self.toolbox.selected;
        self.jobs.start(
            format!("Reading {}", file_name(&path)),
            Effect::Edits,
            move |monitor| {
                let mut import = MapImport::read(path, &monitor.load_options())?;
                if let Some(terrain) = &terrain {
                    document.keep_scale(terrain, &mut import);
                }
                import.usage = match (usage.filter(|_| import.is_picture()), import.usage) {
                    (None, MapUse::Mask(_)) => MapUse::Mask(selected),
                    (meant, guessed) => meant.unwrap_or(guessed),
                };
                then(|performer| {
                    performer.panels.dialog =
                        Some(Dialog::Import(Box::new(ImportDialog::new(import))));
                    Ok(())
                })
            },
        );
    }

    pub(super) fn import_map(&mut self, import: MapImport) {
        let (path, usage) = (import.path().to_owned(), import.usage);
        self.edit_copies(
            &path.clone(),
            move |document, grounds, options| Ok(document.import(grounds, &import, options)?),
            move |performer, notes| {
                performer
                    .notices()
                    .tell(format!("Imported {}", file_name(&path)));
                performer.notices().warn_of(&notes);
                if usage == MapUse::Heights {
                    performer.editing.frame_terrain();
                    performer.panels.tab = Tab::Terrain;
                }
                Ok(())
            },
        );
    }

    pub(super) fn add_layer(&mut self, source: PathBuf, is_overlay: bool) {
        self.edit_copies(
            &source.clone(),
            move |document, grounds, _| match is_overlay {
                true => Ok(document.add_overlay(grounds, source)?),
                false => Ok(document.add_layer(grounds, source)?),
            },
            |performer, slot| {
                performer.toolbox.select(slot);
                performer.panels.tab = Tab::Layers;
                Ok(())
            },
        );
    }

    pub(super) fn set_textures(&mut self, slot: Slot, source: PathBuf) {
        self.edit_copies(
            &source.clone(),
            move |document, grounds, _| Ok(document.set_textures(grounds, slot, source)?),
            |_, ()| Ok(()),
        );
    }

    pub(super) fn add_scatter(&mut self, path: PathBuf) {
        let layer = self.toolbox.layer;
        self.edit_copies(
            &path.clone(),
            move |document, grounds, _| Ok(document.add_scatter(grounds, path, layer)?),
            |performer, ()| {
                performer.toolbox.scatter = Material::MAX_SCATTER;
                Ok(())
            },
        );
    }

    pub(super) fn use_own_material(&mut self, index: usize, is_own: bool) {
        let Some(mesh) = self.editing.studio.document.scene().meshes.get(index) else {
            return;
        };
        let (file, ground) = (mesh.file.clone(), self.editing.studio.ground_of_mesh(index));
        self.edit_copies(
            &file,
            move |document, grounds, _| {
                Ok(document.use_own_material(index, grounds[ground], is_own)?)
            },
            |_, ()| Ok(()),
        );
    }

    /// It stands on the ground where the camera looks. One with a texture keeps that.
    fn add_mesh(&mut self, path: PathBuf) {
        let Viewpoint { eye, target, .. } = self.editing.rig.viewpoint();
        let (eye, target, grounds) = (eye.as_dvec3(), target.as_dvec3(), self.editing.split().1);
        let hit = grounds
            .first()
            .and_then(|ground| ground.raycast(eye, target - eye, f64::MAX));
        let target = hit.map_or(target, |hit| hit.position);
        let name = file_name(&path);
        self.edit_copies(
            &path.clone(),
            move |document, grounds, _| {
                let first = grounds.first().map(|ground| ground.surface());
                let mut material = first
                    .map_or(&document.scene().material, |it| it.material())
                    .clone();
                material
                    .overlays
                    .iter_mut()
                    .for_each(|overlay| overlay.mask = None);
                let mut ground = document.add_mesh(&path, DVec3::ZERO, &material)?;
                let (index, plain) = (
                    document.scene().meshes.len() - 1,
                    (document.clone(), ground.surface().clone()),
                );
                let has_texture = document.use_own_material(index, &mut ground, true).is_ok()
                    && document.scene().meshes[index]
                        .model
                        .as_ref()
                        .is_some_and(|it| it.texture().is_some());
                if !has_texture {
                    *document = plain.0;
                    ground.set_surface(plain.1);
                }
                let mesh = &document.scene().meshes[index];
                let mut placement = Placement {
                    position: target,
                    ..Placement::of(mesh)
                };
                placement.drop_onto(first.and_then(|it| it.as_terrain()), mesh);
                placement.apply(document, index, &mut ground)?;
                Ok(ground)
            },
            move |performer, ground| {
                for warning in ground
                    .surface()
                    .as_mesh()
                    .into_iter()
                    .flat_map(|it| it.warnings())
                {
                    performer.notices().warn(format!("{name}: {warning}"));
                }
                performer.adopt(ground)
            },
        );
    }
}
