//! Asks for a file or a folder.

use std::path::{Path, PathBuf};

use bevy_egui::egui;
use egui_file_dialog::{DialogState, FileDialog, FileDialogConfig, Filter, OpeningMode};
use egui_phosphor::regular as icon;
use trodden_io::{MapUse, Slot};

use super::Screen;
use crate::editor::actions::Action;

/// What a path is asked for.
#[derive(Clone)]
pub enum Purpose {
    Open,
    /// With what a map is meant for.
    Import(Option<MapUse>),
    Brush,
    Mesh,
    Scatter,
    AddLayer {
        is_overlay: bool,
    },
    SetTextures(Slot),
    /// With what to do afterwards.
    SaveAs(Option<Box<Action>>),
    ExportFolder,
    Screenshot,
}

/// With the extensions that are listed, or written.
enum Wanted {
    File(&'static [&'static str]),
    Folder,
    /// With the name that is offered.
    NewFile(&'static str, &'static [&'static str]),
}

impl Purpose {
    fn wants(&self) -> (&'static str, Wanted) {
        match self {
            Self::Open => ("Open a scene", Wanted::File(&["toml"])),
            Self::Import(None) => (
                "Import a heightmap, a mask, a blend map, a mesh or tracks",
                Wanted::File(&[]),
            ),
            Self::Import(_) => ("Import a map", Wanted::File(&[])),
            Self::Brush => ("Choose a grey picture", Wanted::File(&[])),
            Self::Mesh | Self::Scatter => ("Choose a glTF file", Wanted::File(&["glb", "gltf"])),
            Self::AddLayer { .. } | Self::SetTextures(_) => {
                ("Choose a folder of textures", Wanted::Folder)
            }
            Self::SaveAs(_) => (
                "Save the scene as",
                Wanted::NewFile("level.toml", &["toml"]),
            ),
            Self::ExportFolder => ("Choose the folder to export into", Wanted::Folder),
            Self::Screenshot => (
                "Save the picture as",
                Wanted::NewFile("screenshot.png", &["png", "jpg", "jpeg"]),
            ),
        }
    }
}

fn has_one_of(path: &Path, extensions: &[&str]) -> bool {
    (path.extension()).is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

#[derive(Default)]
pub struct Browser {
    open: Option<(FileDialog, Purpose)>,
    /// Where the last path was chosen.
    folder: Option<PathBuf>,
}

impl Browser {
    pub fn open(&mut self, purpose: Purpose, near: Option<&Path>) {
        let ((title, wanted), beside) = (
            purpose.wants(),
            near.and_then(Path::parent).map(Path::to_owned),
        );
        // A scene is saved among its own files, and not among the last that were imported.
        let folder = match wanted {
            Wanted::NewFile(..) => beside,
            _ => self.folder.clone().or(beside),
        };
        let config = FileDialogConfig {
            initial_directory: folder
                .unwrap_or_else(|| std::env::current_dir().unwrap_or_default()),
            opening_mode: OpeningMode::AlwaysInitialDir,
            allow_path_edit_to_save_file_without_extension: false,
            default_file_icon: icon::FILE.into(),
            default_folder_icon: icon::FOLDER.into(),
            parent_directory_icon: icon::ARROW_UP.into(),
            back_icon: icon::ARROW_LEFT.into(),
            forward_icon: icon::ARROW_RIGHT.into(),
            new_folder_icon: icon::FOLDER_PLUS.into(),
            menu_icon: icon::LIST.into(),
            search_icon: icon::MAGNIFYING_GLASS.into(),
            path_edit_icon: icon::PENCIL_SIMPLE.into(),
            ..Default::default()
        };
        let mut dialog = FileDialog::with_config(config)
            .title(title)
            .default_size([720.0, 420.0]);
        dialog = dialog.anchor(egui::Align2::CENTER_CENTER, [0.0; 2]);
        match wanted {
            Wanted::File([]) => dialog.pick_file(),
            Wanted::File(extensions) => {
                let (name, filter) = (
                    extensions.join(", "),
                    Filter::new(|path: &Path| has_one_of(path, extensions)),
                );
                dialog = dialog
                    .add_file_filter(&name, filter)
                    .default_file_filter(&name);
                dialog.pick_file();
            }
            Wanted::Folder => dialog.pick_directory(),
            Wanted::NewFile(name, _) => {
                dialog = dialog.default_file_name(name);
                dialog.save_file();
            }
        }
        self.open = Some((dialog, purpose));
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn close(&mut self) {
        self.open = None;
    }
}

impl Screen<'_, '_> {
    pub(super) fn show_browser(&mut self, context: &egui::Context) {
        let Some((mut dialog, purpose)) = self.panels.browser.open.take() else {
            return;
        };
        match dialog.update(context).state().clone() {
            DialogState::Open => self.panels.browser.open = Some((dialog, purpose)),
            DialogState::Picked(mut path) => {
                self.panels.browser.folder = path.parent().map(Path::to_owned);
                if let (_, Wanted::NewFile(_, extensions)) = purpose.wants()
                    && !has_one_of(&path, extensions)
                {
                    path.add_extension(extensions[0]);
                    // The dialog has not asked whether to replace this one.
                    if path.exists() {
                        let text = format!(
                            "{} is there already. To replace it, choose it by its whole name.",
                            path.display()
                        );
                        self.editing.studio.notices.warn(text);
                        return self.panels.browse(purpose, Some(&path));
                    }
                }
                self.answer(purpose, path);
            }
            _ => {}
        }
    }

    pub(super) fn answer(&mut self, purpose: Purpose, path: PathBuf) {
        let action = match purpose {
            Purpose::Open => Action::Open(path),
            Purpose::Import(usage) => Action::Import(path, usage),
            Purpose::Mesh => Action::Import(path, None),
            Purpose::Brush => Action::LoadBrush(path),
            Purpose::Scatter => Action::AddScatter(path),
            Purpose::AddLayer { is_overlay } => Action::AddLayer {
                source: path,
                is_overlay,
            },
            Purpose::SetTextures(slot) => Action::SetTextures(slot, path),
            Purpose::SaveAs(next) => Action::SaveAs(path, next),
            Purpose::Screenshot => Action::Screenshot(path, self.panels.shot),
            Purpose::ExportFolder => return self.export_settings().folder = path,
        };
        self.actions.push_front(action);
    }
}
