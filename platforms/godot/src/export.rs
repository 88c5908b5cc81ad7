//! Puts scenes into exported games. Godot would leave them out, and convert their pictures.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use godot::classes::editor_export_platform::ExportMessageType;
use godot::classes::{
    EditorExportPlugin, EditorPlugin, FileAccess, IEditorExportPlugin, IEditorPlugin,
};
use godot::prelude::*;

use crate::files::{SCENE_SUFFIX, godot_path, list, load_scene};

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TroddenEditorPlugin {
    exporter: Option<Gd<TroddenExportPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for TroddenEditorPlugin {
    fn enter_tree(&mut self) {
        let exporter = self.exporter.insert(TroddenExportPlugin::new_gd()).clone();
        self.base_mut().add_export_plugin(&exporter);
    }

    fn exit_tree(&mut self) {
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
struct TroddenExportPlugin {
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for TroddenExportPlugin {
    fn get_name(&self) -> GString {
        "Trodden".into()
    }

    fn export_begin(&mut self, _: PackedStringArray, _: bool, _: GString, _: u32) {
        let mut files = BTreeSet::new();
        for path in scenes_in(Path::new("res://")) {
            match load_scene(&godot_path(&path)) {
                Ok(scene) => files.extend(scene.inputs.into_iter().chain(scene.tracks_file)),
                Err(error) => self.complain(&error),
            }
        }
        for path in files.iter().map(|path| godot_path(path)) {
            if !path.begins_with("res://") {
                self.complain(&format!(
                    "{path} is outside the project, and is not exported"
                ));
            } else if FileAccess::file_exists(&path) {
                let bytes = FileAccess::get_file_as_bytes(&path);
                self.base_mut().add_file(&path, &bytes, false);
            }
        }
    }

    // The bindings ask for these three, which Godot calls only for a plugin that customises.
    fn customize_resource(&mut self, _: Gd<Resource>, _: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _: Gd<Node>, _: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}

impl TroddenExportPlugin {
    fn complain(&self, message: &str) {
        if let Some(mut platform) = self.base().get_export_platform() {
            platform.add_message(ExportMessageType::ERROR, "Trodden", message);
        }
    }
}

/// At any depth.
fn scenes_in(folder: &Path) -> Vec<PathBuf> {
    let within = |path: PathBuf| match path.to_string_lossy().ends_with(SCENE_SUFFIX) {
        true => vec![path],
        false => scenes_in(&path),
    };
    list(folder).into_iter().flat_map(within).collect()
}
