//! What menus, keys and dropped files ask for.

mod edits;
mod files;
mod imports;

use std::collections::VecDeque;
use std::path::PathBuf;

use anyhow::Result;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::window::WindowCloseRequested;
use trodden_io::{Demo, MapImport, MapUse, Slot};

pub use self::files::Export;
use super::jobs::Jobs;
use super::notices::Notices;
use super::panels::{Dialog, Panels};
use super::screenshot::{Shot, Shots};
use super::studio::Editing;
use super::tools::Toolbox;

#[derive(Clone)]
pub enum Action {
    /// A demo, or an empty scene.
    New(Option<Demo>),
    Open(PathBuf),
    Quit,
    /// One of the three above, whatever is unsaved.
    Anyway(Box<Action>),
    /// Saves, and then does one of them.
    Save(Option<Box<Action>>),
    SaveAs(PathBuf, Option<Box<Action>>),
    Recover,
    Export(Export),
    Screenshot(PathBuf, Shot),
    /// A file or folder of any kind. A map is asked about, and may be meant for something already.
    Import(PathBuf, Option<MapUse>),
    ImportMap(Box<MapImport>),
    LoadBrush(PathBuf),
    /// From a folder of textures, a picture or the name of a built-in set.
    AddLayer {
        source: PathBuf,
        is_overlay: bool,
    },
    SetTextures(Slot, PathBuf),
    AddScatter(PathBuf),
    RemoveLayer(Slot),
    MoveLayer(Slot, usize),
    DuplicateMesh(usize),
    RemoveMesh(usize),
    UseOwnMaterial(usize, bool),
    /// On the road of that index.
    AddTraffic(usize),
    Undo,
    Redo,
    Fill,
    Replay,
}

/// Those that wait for a job to end, or for a question to be answered.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Actions(VecDeque<Action>);

pub fn listen(
    mut closes: MessageReader<WindowCloseRequested>,
    mut drops: MessageReader<FileDragAndDrop>,
    (mut actions, mut panels): (ResMut<Actions>, ResMut<Panels>),
) {
    if closes.read().count() > 0 {
        panels.close_dialogs();
        actions.push_front(Action::Quit);
    }
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            actions.push_back(Action::Import(path_buf.clone(), None));
        }
    }
}

#[derive(SystemParam)]
pub struct Performer<'w, 's> {
    editing: Editing<'w, 's>,
    commands: Commands<'w, 's>,
    panels: ResMut<'w, Panels>,
    toolbox: ResMut<'w, Toolbox>,
    shots: ResMut<'w, Shots>,
    jobs: ResMut<'w, Jobs>,
    actions: ResMut<'w, Actions>,
}

/// One thing in a frame, since the next may need the entities that it spawns.
pub fn perform(mut performer: Performer) {
    let outcome = match performer.jobs.take_finished() {
        Some(finished) => finished.and_then(|finish| finish(&mut performer)),
        None => performer.next_action().map_or(Ok(()), |action| {
            performer.editing.commit()?;
            performer.perform(action)
        }),
    };
    performer.notices().check(outcome);
}

impl Performer<'_, '_> {
    pub fn notices(&mut self) -> &mut Notices {
        &mut self.editing.studio.notices
    }

    fn next_action(&mut self) -> Option<Action> {
        use Action::{Anyway, New, Open, Quit, Recover, Save, SaveAs};
        let must_wait = match self.actions.front()? {
            New(_) | Open(_) | Quit | Anyway(_) | Save(_) | SaveAs(..) | Recover => {
                !self.jobs.0.is_empty()
            }
            _ => self.jobs.is_editing(),
        };
        (!must_wait && !self.panels.is_asking()).then(|| self.actions.pop_front())?
    }

    fn perform(&mut self, action: Action) -> Result<()> {
        match action {
            Action::New(_) | Action::Open(_) | Action::Quit if self.editing.studio.is_unsaved() => {
                self.panels.dialog = Some(Dialog::Unsaved(action))
            }
            Action::New(_) | Action::Open(_) | Action::Quit => self.leave(action),
            Action::Anyway(action) => self.leave(*action),
            Action::Save(then) => self.save(None, then)?,
            Action::SaveAs(path, then) => self.save(Some(path), then)?,
            Action::Recover => self.recover(),
            Action::Export(export) => self.export(export)?,
            Action::Screenshot(path, shot) => {
                self.editing.studio.document.scene().check_output(&path)?;
                self.shots.take(path, shot);
            }
            Action::Import(path, usage) => self.import(path, usage)?,
            Action::ImportMap(import) => self.import_map(*import),
            Action::LoadBrush(path) => self.toolbox.load_image(&path)?,
            Action::AddLayer { source, is_overlay } => self.add_layer(source, is_overlay),
            Action::SetTextures(slot, source) => self.set_textures(slot, source),
            Action::AddScatter(path) => self.add_scatter(path),
            Action::RemoveLayer(slot) => self.remove_layer(slot)?,
            Action::MoveLayer(slot, to) => self.move_layer(slot, to)?,
            Action::DuplicateMesh(index) => self.duplicate_mesh(index)?,
            Action::RemoveMesh(index) => self.remove_mesh(index)?,
            Action::UseOwnMaterial(index, is_own) => self.use_own_material(index, is_own),
            Action::AddTraffic(road) => self.add_traffic(road)?,
            Action::Undo => self.editing.travel(true)?,
            Action::Redo => self.editing.travel(false)?,
            Action::Fill => self.fill()?,
            Action::Replay => self.replay()?,
        }
        Ok(())
    }
}
