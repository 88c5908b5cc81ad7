//! Opening, saving and exporting.

use std::path::PathBuf;

use anyhow::{Context, Result};
use bevy::prelude::*;
use trodden_io::{ExportOptions, SceneFile};

use super::{Action, Performer};
use crate::editor::jobs::{Effect, then};
use crate::editor::notices::{file_name, with_file_name};
use crate::editor::panels::{Dialog, Purpose};
use crate::editor::recovery::Recovery;
use crate::editor::studio::{Opened, Studio};

#[derive(Clone)]
pub struct Export {
    pub folder: PathBuf,
    pub options: ExportOptions,
    pub has_tracks: bool,
}

impl Performer<'_, '_> {
    pub(super) fn leave(&mut self, action: Action) {
        let (path, demo) = match action {
            Action::New(demo) => (None, demo),
            Action::Open(path) => (Some(path), None),
            _ => {
                let studio = &mut *self.editing.studio;
                studio.recovery.discard();
                studio.saved = Some(studio.history.version());
                self.commands.write_message(AppExit::Success);
                return;
            }
        };
        self.jobs.start("Opening", Effect::Edits, move |monitor| {
            let opened = Opened::read(path.as_deref(), demo, monitor.load_options())?;
            then(|performer| performer.show(opened, |_| ()))
        });
    }

    pub(super) fn recover(&mut self) {
        let studio = &mut self.editing.studio;
        let (path, file) = (studio.recovery.path.clone(), studio.file.clone());
        self.jobs
            .start("Recovering", Effect::Edits, move |monitor| {
                let mut opened = Opened::read(Some(&path), None, monitor.load_options())?;
                opened.file = file;
                then(|performer| {
                    performer.show(opened, |studio| {
                        studio.saved = None;
                        studio.recovery.take_over();
                    })
                })
            });
    }

    fn show(&mut self, opened: Opened, adjust: fn(&mut Studio)) -> Result<()> {
        self.toolbox.forget_scene();
        self.panels.forget_scene();
        self.commands.queue(move |world: &mut World| {
            let outcome = opened.show(world);
            let mut studio = world.resource_mut::<Studio>();
            if studio.notices.check(outcome).is_some() {
                adjust(&mut studio);
            }
        });
        Ok(())
    }

    /// Without a `path`, to the scene's own file.
    pub(super) fn save(&mut self, path: Option<PathBuf>, next: Option<Box<Action>>) -> Result<()> {
        let Some(mut file) =
            path.map(SceneFile::at)
                .transpose()?
                .or(self.editing.studio.file.clone())
        else {
            self.panels.browse(Purpose::SaveAs(next), None);
            return Ok(());
        };
        let (snapshot, version) = (
            self.editing.snapshot()?,
            self.editing.studio.history.version(),
        );
        let label = format!("Saving {}", file_name(file.path()));
        self.jobs.start(label, Effect::Writes, move |monitor| {
            let snapshot = snapshot
                .with_progress(monitor.reporter())
                .with_cancel(monitor.cancel.clone());
            let outcome = snapshot.save(&mut file);
            if let Err(trodden_io::Error::Conflict { path, .. }) = outcome {
                return then(|performer| {
                    performer.panels.dialog = Some(Dialog::Conflict(path, next));
                    Ok(())
                });
            }
            outcome?;
            then(move |performer| {
                let studio = &mut *performer.editing.studio;
                studio
                    .notices
                    .tell(format!("Saved {}", file.path().display()));
                studio.recovery.discard();
                (studio.recovery, studio.saved) = (Recovery::new(Some(&file)), Some(version));
                studio.file = Some(file);
                // It asks again if there has been an edit meanwhile.
                next.into_iter()
                    .for_each(|action| performer.actions.push_front(*action));
                Ok(())
            })
        });
        Ok(())
    }

    pub(super) fn export(&mut self, export: Export) -> Result<()> {
        let (studio, mut grounds) = self.editing.split();
        let first = grounds
            .first_mut()
            .context("the scene has no terrain to export")?;
        let scene = studio.document.edited_scene(Some(first));
        let copy = export.has_tracks.then(|| copier(first)).transpose()?;
        self.jobs
            .start("Exporting", Effect::Writes, move |monitor| {
                let Export {
                    folder, options, ..
                } = export;
                let options = options
                    .with_progress(monitor.reporter())
                    .with_cancel(monitor.cancel.clone());
                let tracks = copy.map(|copy| copy()).transpose()?;
                let written = trodden_io::export(&scene, tracks.as_ref(), &folder, &options)?;
                let names: Vec<_> = written.files.iter().map(|path| file_name(path)).collect();
                let mut text = format!("Exported to {}: {}", folder.display(), names.join(", "));
                for note in written.notes.iter().filter(|note| !note.is_warning) {
                    text += &format!("\n{}", with_file_name(note));
                }
                then(move |performer| {
                    performer.notices().tell(text);
                    performer.notices().warn_of(&written.notes);
                    Ok(())
                })
            });
        Ok(())
    }
}

/// What makes a copy of a ground with its tracks, on another thread.
pub(super) fn copier(
    ground: &mut trodden::Ground,
) -> Result<impl FnOnce() -> Result<trodden::Ground> + use<>> {
    let (surface, settings, tracks) = (
        ground.surface().clone(),
        ground.settings(),
        ground.snapshot()?,
    );
    Ok(move || {
        let mut copy = trodden::Ground::new(surface, settings)?
            .with_page_file(trodden_io::PageFile::default());
        copy.load_anyway(&tracks.to_bytes()?)?;
        Ok(copy)
    })
}
