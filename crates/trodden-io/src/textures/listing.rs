//! Lists the files of a texture folder.

use std::io;
use std::path::{Path, PathBuf};

use super::Role;
use super::names::{Meaning, Name};
use crate::raster::{EXTENSIONS, FORMATS};
use crate::reading::{Reading, extension, file_name};
use crate::source::FileSystem;

/// Formats of pictures that are not read.
const OTHER_EXTENSIONS: &[&str] = &[
    "astc", "avif", "basis", "crn", "ctex", "gif", "hdr", "heic", "jp2", "jxl", "kra", "ktx",
    "pfm", "pgm", "ppm", "psb", "psd", "pvr", "qoi", "rat", "tex", "tx", "uasset", "vtf", "xcf",
];

pub(super) struct Picture {
    pub path: PathBuf,
    pub name: Name,
    pub meanings: Vec<Meaning>,
}

#[derive(Default)]
pub(super) struct Listing {
    /// Of those with one name, the likely original comes first.
    pub pictures: Vec<Picture>,
    /// The files that are not read as pictures.
    others: Vec<PathBuf>,
}

impl Listing {
    /// The files in a folder or, if none of them is a map, also those in its subfolders, where some
    /// archives put them.
    pub fn new(folder: &Path, fs: &FileSystem) -> io::Result<Self> {
        let (paths, mut listing) = (entries(folder, fs)?, Self::default());
        listing.add(&paths, fs);
        if (listing.pictures.iter()).all(|picture| picture.meanings.is_empty()) {
            for subfolder in paths.iter().filter(|path| fs.is_folder(path)) {
                listing.add(&entries(subfolder, fs)?, fs);
            }
        }
        Ok(listing)
    }

    fn add(&mut self, paths: &[PathBuf], fs: &FileSystem) {
        // Engines keep a file's settings beside it, as in `rock.png.meta`.
        let is_sidecar = |path: &Path| {
            let owner = path.with_extension("");
            owner.extension().is_some() && paths.binary_search(&owner).is_ok()
        };
        let (mut pictures, others): (Vec<_>, Vec<_>) =
            (paths.iter().cloned()).partition(|path| EXTENSIONS.contains(&&*extension(path)));
        let others = others
            .into_iter()
            .filter(|path| !fs.is_folder(path) && !is_sidecar(path));
        self.others.extend(others);
        pictures.sort_by_key(|path| match &*extension(path) {
            "jpg" | "jpeg" => 1,
            "bmp" | "webp" | "dds" | "ktx2" => 2,
            _ => 0,
        });
        self.pictures.extend(named(pictures));
    }

    /// What is wrong with the files that look like maps, cannot be read and have no twin that can.
    pub fn unreadable(&self) -> Option<String> {
        let paths: Vec<_> = self
            .others
            .iter()
            .filter(|path| self.is_missed(path))
            .collect();
        let names = (!paths.is_empty()).then(|| list(paths.into_iter()))?;
        Some(format!("cannot read {names}: expected {FORMATS}"))
    }

    /// Names every file that is not read as a picture.
    pub fn report_others(&self, folder: &Path, reading: &mut Reading) {
        if let Some(message) = self.unreadable() {
            reading.warn(folder, message);
        }
        let mut rest = self
            .others
            .iter()
            .filter(|path| !self.is_missed(path))
            .peekable();
        if rest.peek().is_some() {
            reading.note(folder, format!("not read: {}", list(rest)));
        }
    }

    fn is_missed(&self, path: &Path) -> bool {
        let name = Name::new(path);
        let is_map = name
            .by_ending()
            .iter()
            .any(|meaning| meaning.word.len() > 1);
        (is_map || OTHER_EXTENSIONS.contains(&&*extension(path)))
            && (self.pictures.iter()).all(|picture| picture.name.text != name.text)
    }
}

/// What a folder holds, sorted, without hidden files such as the `._` twins that macOS adds.
fn entries(folder: &Path, fs: &FileSystem) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs.list(folder)?;
    paths.retain(|path| !file_name(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

/// Reads the pictures' names by their endings or, if that finds no colour, by their beginnings too.
fn named(paths: Vec<PathBuf>) -> Vec<Picture> {
    let picture = |path: PathBuf| {
        let name = Name::new(&path);
        Picture {
            path,
            meanings: name.by_ending(),
            name,
        }
    };
    let mut pictures: Vec<Picture> = paths.into_iter().map(picture).collect();
    let has_color =
        |meanings: &[Meaning]| meanings.iter().any(|m| m.content(Role::Color).is_some());
    if !pictures.iter().any(|picture| has_color(&picture.meanings))
        && pictures
            .iter()
            .any(|picture| has_color(&picture.name.by_beginning()))
    {
        for picture in &mut pictures {
            picture.meanings.extend(picture.name.by_beginning());
        }
    }
    pictures
}

pub(super) fn list<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> String {
    paths
        .map(|path| file_name(path))
        .collect::<Vec<_>>()
        .join(", ")
}
