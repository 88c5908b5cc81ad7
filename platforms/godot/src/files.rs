//! Loads a scene through Godot's file system, which also reads exported packs.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use godot::classes::{DirAccess, FileAccess};
use godot::prelude::*;
use trodden_io::{LoadOptions, Scene, Source};

/// How the name of a scene that is exported ends.
pub const SCENE_SUFFIX: &str = ".ground.toml";

/// The scene at a path of Godot's, such as `res://level.ground.toml`. A texture that cannot be read
/// gets a stand-in, and a note.
pub fn load_scene(path: &GString) -> Result<Scene, String> {
    let (path, (errands, queue)) = (path.to_string(), mpsc::channel::<Errand>());
    let loading = std::thread::spawn(move || {
        let options = LoadOptions::default().with_stand_ins();
        Scene::load_with(path, &options.with_source(Files(errands)))
    });
    // Until the options are dropped.
    queue.into_iter().for_each(|errand| errand());
    let scene = loading.join().map_err(|_| "the loader has panicked")?;
    scene.map_err(with_godot_paths)
}

pub fn godot_path(path: &Path) -> GString {
    (&with_godot_paths(path.to_string_lossy().replace('\\', "/"))).into()
}

/// The loader tidies paths, which leaves `res://` with one slash.
pub fn with_godot_paths(text: impl ToString) -> String {
    let mend = |text: String, [tidied, whole]: [&str; 2]| {
        text.replace(whole, tidied).replace(tidied, whole)
    };
    let schemes = [["res:/", "res://"], ["user:/", "user://"]];
    schemes.into_iter().fold(text.to_string(), mend)
}

type Errand = Box<dyn FnOnce() + Send>;

/// The loader's threads may not call Godot, so they have the main thread do it.
struct Files(mpsc::Sender<Errand>);

impl Files {
    fn ask<T: Send + 'static>(&self, path: &Path, errand: fn(&Path) -> T) -> Option<T> {
        let (path, (reply, answer)) = (path.to_owned(), mpsc::channel());
        let errand = Box::new(move || _ = reply.send(errand(&path)));
        self.0.send(errand).ok()?;
        answer.recv().ok()
    }
}

impl Source for Files {
    fn read(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        self.ask(path, read).ok_or(ErrorKind::BrokenPipe)?
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        self.ask(folder, list).unwrap_or_default()
    }
}

fn read(path: &Path) -> io::Result<Arc<[u8]>> {
    let path = godot_path(path);
    if !FileAccess::file_exists(&path) {
        return Err(io::Error::new(ErrorKind::NotFound, "there is no such file"));
    }
    let bytes = FileAccess::get_file_as_bytes(&path);
    match FileAccess::get_open_error() {
        godot::global::Error::OK => Ok(bytes.as_slice().into()),
        error => Err(io::Error::other(error.as_str())),
    }
}

/// The paths of a folder's files and folders, without Godot's own.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let Some(open) = DirAccess::open(&godot_path(folder)) else {
        return Vec::new();
    };
    let names = [open.get_files().to_vec(), open.get_directories().to_vec()].concat();
    let names = names.iter().filter(|name| !name.ends_with(".import"));
    names.map(|name| folder.join(name.to_string())).collect()
}
