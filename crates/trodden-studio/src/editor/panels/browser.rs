//! Asks for a file or a folder.

use std::path::{Path, PathBuf};

use bevy_egui::egui::{self, Key, Ui};
use trodden_io::Preset;

use super::widgets::choice;
use crate::editor::actions::Action;

/// What a path is asked for.
#[derive(Clone)]
pub enum Purpose {
    Open,
    Import,
    Brush,
    Add {
        is_overlay: bool,
    },
    /// With what to do afterwards.
    SaveAs(Option<Box<Action>>),
    Export(Preset),
    Screenshot,
}

pub struct Browser {
    purpose: Purpose,
    folder: PathBuf,
    /// As typed: within the folder, or a whole path.
    name: String,
    /// What is in the folder, and whether each is one itself.
    entries: Option<Vec<(bool, String)>>,
}

impl Browser {
    pub fn new(purpose: Purpose, near: Option<&Path>) -> Self {
        let folder = near.and_then(Path::parent).map_or_else(
            || std::env::current_dir().unwrap_or_default(),
            Path::to_owned,
        );
        Self {
            purpose,
            folder,
            name: String::new(),
            entries: None,
        }
    }

    /// Its title, the extension of a file that it writes, and whether it takes a folder.
    fn wants(&self) -> (&'static str, Option<&'static str>, bool) {
        match self.purpose {
            Purpose::Open => ("Open a scene", None, false),
            Purpose::Import => (
                "Import a heightmap, a blend map, a mesh, tracks or a folder of textures",
                None,
                true,
            ),
            Purpose::Brush => ("Choose a grey picture", None, false),
            Purpose::Add { .. } => ("Choose a folder of textures", None, true),
            Purpose::SaveAs(_) => ("Save the scene as", Some("toml"), false),
            Purpose::Export(_) => ("Export into a folder", None, true),
            Purpose::Screenshot => ("Save the picture as", Some("png"), false),
        }
    }

    fn enter(&mut self, folder: PathBuf) {
        (self.folder, self.name, self.entries) = (folder, String::new(), None);
    }

    /// Returns what to do once a path has been chosen.
    pub fn show(&mut self, ui: &mut Ui) -> Option<Action> {
        let (title, extension, takes_folder) = self.wants();
        ui.set_width(480.0);
        ui.strong(title);
        ui.horizontal(|ui| {
            if ui.button("Up").clicked() {
                self.enter(self.folder.parent().unwrap_or(&self.folder).to_owned());
            }
            ui.add(egui::Label::new(self.folder.to_string_lossy()).truncate());
        });
        let is_double_clicked = self.list(ui);
        ui.add(
            egui::TextEdit::singleline(&mut self.name)
                .hint_text("A name, or a whole path")
                .desired_width(f32::INFINITY),
        )
        .request_focus();
        if let Purpose::Export(preset) = &mut self.purpose {
            choice(
                ui,
                "For",
                preset,
                &Preset::ALL
                    .iter()
                    .map(|&preset| (preset, preset.name()))
                    .collect::<Vec<_>>(),
            );
        }
        let mut path = self.folder.join(self.name.trim().trim_matches('"'));
        if let Some(extension) = extension.filter(|&wanted| {
            !path.is_dir()
                && path
                    .extension()
                    .is_none_or(|own| !own.eq_ignore_ascii_case(wanted))
        }) {
            path.add_extension(extension);
        }
        // Enter alone does not replace a file.
        let replaces = extension.is_some() && path.is_file();
        let is_entered =
            !replaces && (is_double_clicked || ui.input(|input| input.key_pressed(Key::Enter)));
        if !(ui
            .button(if replaces { "Replace the file" } else { "OK" })
            .clicked()
            || is_entered)
        {
            return None;
        } else if path.is_dir() && !takes_folder {
            self.enter(path);
            return None;
        }
        Some(match self.purpose.clone() {
            Purpose::Open => Action::Open(path),
            Purpose::Import => Action::Import(path),
            Purpose::Brush => Action::LoadBrush(path),
            Purpose::Add { is_overlay } => Action::Add {
                source: path.components().collect(),
                is_overlay,
            },
            Purpose::SaveAs(then) => Action::SaveAs(path, then),
            Purpose::Export(preset) => Action::Export(path, preset),
            Purpose::Screenshot => Action::Screenshot(path),
        })
    }

    /// Returns whether a file was double-clicked.
    fn list(&mut self, ui: &mut Ui) -> bool {
        let entries = self.entries.get_or_insert_with(|| {
            let named = self
                .folder
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| {
                    (
                        entry.path().is_dir(),
                        entry.file_name().to_string_lossy().into_owned(),
                    )
                });
            let mut entries: Vec<_> = named.filter(|(_, name)| !name.starts_with('.')).collect();
            entries.sort_by_key(|(is_folder, name)| (!is_folder, name.to_lowercase()));
            entries
        });
        let (mut entered, mut is_double_clicked) = (None, false);
        let area = egui::ScrollArea::vertical()
            .max_height(260.0)
            .min_scrolled_height(260.0)
            .auto_shrink(false);
        area.show_rows(ui, 18.0, entries.len(), |ui, rows| {
            for (is_folder, name) in &entries[rows] {
                let row = ui.selectable_label(
                    *name == self.name,
                    format!("{} {name}", if *is_folder { "🗀" } else { "🗋" }),
                );
                if row.clicked() && *is_folder {
                    entered = Some(self.folder.join(name));
                } else if row.clicked() {
                    (self.name, is_double_clicked) = (name.clone(), row.double_clicked());
                }
            }
        });
        entered.into_iter().for_each(|folder| self.enter(folder));
        is_double_clicked
    }
}
