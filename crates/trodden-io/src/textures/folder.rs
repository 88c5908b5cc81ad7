//! Finds the maps of a texture set among the pictures in a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::names::{Meaning, Name};
use super::{NormalConvention, Role, TextureFiles};
use crate::Error;
use crate::error::{Cause, InFile};
use crate::raster::EXTENSIONS;
use crate::reading::{Reading, extension, file_name};
use crate::weights::MapFile;

struct Picture {
    path: PathBuf,
    name: Name,
    meanings: Vec<Meaning>,
}

impl TextureFiles {
    /// Fills in the maps that are not yet named from the pictures in `folder`. A picture in place
    /// of the folder is the colour.
    pub fn complete_from(&mut self, folder: &Path, reading: &mut Reading) -> Result<(), Error> {
        if folder.is_file() {
            self.maps[Role::Color as usize].get_or_insert(MapFile::new(folder));
            return Ok(());
        }
        let pictures = pictures(folder).in_file(folder)?;
        let (set, is_alone) = self.choose_set(&pictures).in_file(folder)?;
        for role in Role::ALL {
            if self.maps[role as usize].is_none() {
                self.recognise(role, &pictures, &set, is_alone);
            }
        }
        let is_used = |path: &&PathBuf| self.maps.iter().flatten().any(|map| map.path == **path);
        let paths = pictures.iter().map(|picture| &picture.path);
        let mut unused: Vec<&PathBuf> = paths.filter(|path| !is_used(path)).collect();
        if self.map(Role::Color).is_none() {
            // The colour is often just called by the set's name, as in `rock` beside `rock_n`.
            let mut unnamed = pictures
                .iter()
                .filter(|picture| unused.contains(&&picture.path));
            let only = unnamed
                .clone()
                .filter(|picture| picture.meanings.is_empty());
            let color = match only.collect::<Vec<_>>()[..] {
                [only] => Some(only),
                _ => unnamed.find(|picture| picture.name.text == set),
            };
            let color = color.ok_or_else(|| Error::file(folder, no_color(&pictures)))?;
            let message = format!("no name says colour: took {}", file_name(&color.path));
            reading.note(folder, format!("{message}; `color` overrides this"));
            self.maps[Role::Color as usize] = Some(MapFile::new(&color.path));
            unused.retain(|path| **path != color.path);
        }
        if !unused.is_empty() {
            reading.note(folder, format!("not used: {}", list(unused.into_iter())));
        }
        Ok(())
    }

    /// The name of the set to read, and whether no other set in the folder has a colour.
    ///
    /// It is the name that explains the most files, which is what keeps a word in the set's own
    /// name, such as "rough", from being taken for a map's.
    fn choose_set(&self, pictures: &[Picture]) -> Result<(String, bool), Cause> {
        #[derive(Default)]
        struct Tally<'a> {
            files: usize,
            color: Option<&'a PathBuf>,
        }
        let stated = self.map(Role::Color).map(|map| &map.path);
        let mut sets = BTreeMap::<&str, Tally>::new();
        for picture in pictures {
            for meaning in &picture.meanings {
                let tally = sets.entry(&meaning.set).or_default();
                tally.files += 1;
                if meaning.content(Role::Color).is_some()
                    && (tally.color.is_none() || stated == Some(&picture.path))
                {
                    tally.color = Some(&picture.path);
                }
            }
        }
        let score = |tally: &Tally| {
            (
                stated.is_some() && tally.color == stated,
                tally.color.is_some(),
                tally.files,
            )
        };
        let Some((set, best)) = sets.iter().rev().max_by_key(|(_, tally)| score(tally)) else {
            return Ok((String::new(), true));
        };
        // A set whose name only adds to this one's is a map of another kind: `rock_specular_color`.
        let is_other = |(name, tally): &(&&str, &Tally)| {
            tally.color.is_some()
                && tally.color != best.color
                && (tally.files > 1 || !name.starts_with(set))
        };
        let others: Vec<&PathBuf> = sets
            .iter()
            .filter(is_other)
            .filter_map(|(_, tally)| tally.color)
            .collect();
        if stated.is_none()
            && sets
                .iter()
                .filter(is_other)
                .any(|(_, tally)| tally.files == best.files)
        {
            let colors = list(best.color.into_iter().chain(others));
            return Err(format!(
                "the folder holds several sets: choose one with `color`, of {colors}"
            )
            .into());
        }
        Ok(((*set).to_owned(), others.is_empty()))
    }

    fn recognise(&mut self, role: Role, pictures: &[Picture], set: &str, is_alone: bool) {
        let mut candidates = Vec::new();
        // A picture that has the set's own name is a preview, whatever word that name ends in.
        for picture in pictures.iter().filter(|picture| picture.name.text != set) {
            let is_in_set = picture.meanings.iter().any(|meaning| meaning.set == set);
            for meaning in &picture.meanings {
                // A stray file counts only by a whole word: `preview_b` is no colour.
                let is_stray = is_alone && !is_in_set && meaning.word.len() > 1;
                if let Some(content) = meaning
                    .content(role)
                    .filter(|_| meaning.set == set || is_stray)
                {
                    let is_lossy = extension(&picture.path).starts_with("jp");
                    let convention = match meaning.convention {
                        Some(NormalConvention::OpenGl) => 0,
                        Some(NormalConvention::DirectX) => 1,
                        None => 2,
                    };
                    let order = (is_stray, meaning.rank, convention, is_lossy);
                    candidates.push((order, picture, meaning, content));
                }
            }
        }
        let best = candidates.into_iter().min_by_key(|candidate| candidate.0);
        let Some((_, picture, meaning, (_, channel, invert))) = best else {
            return;
        };
        if role == Role::Normal {
            self.convention = self.convention.or(meaning.convention);
            self.is_named_for_unreal = meaning.word == "n";
        }
        self.is_recognised[role as usize] = true;
        self.maps[role as usize] = Some(MapFile {
            channel,
            invert,
            ..MapFile::new(&picture.path)
        });
    }
}

/// The pictures in a folder or, if none of them is a map, also those in its subfolders, where some
/// archives put them.
fn pictures(folder: &Path) -> std::io::Result<Vec<Picture>> {
    let paths = entries(folder)?;
    let mut pictures = named(&paths);
    if pictures.iter().all(|picture| picture.meanings.is_empty()) {
        for subfolder in paths.iter().filter(|path| path.is_dir()) {
            pictures.extend(named(&entries(subfolder)?));
        }
    }
    Ok(pictures)
}

/// What a folder holds, sorted, without hidden files such as the `._` twins that macOS adds.
fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| !file_name(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

/// Reads the pictures' names by their endings or, if that finds no colour, by their beginnings too.
fn named(paths: &[PathBuf]) -> Vec<Picture> {
    let is_picture = |path: &&PathBuf| EXTENSIONS.contains(&extension(path).as_str());
    let picture = |path: &PathBuf| {
        let name = Name::new(path);
        Picture {
            path: path.clone(),
            meanings: name.by_ending(),
            name,
        }
    };
    let mut pictures: Vec<Picture> = paths.iter().filter(is_picture).map(picture).collect();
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

fn no_color(pictures: &[Picture]) -> String {
    if pictures.is_empty() {
        return "the folder holds no PNG, JPEG, TGA, TIFF or EXR picture".into();
    }
    format!(
        "no colour map among {}: expected a name that ends in a word such as `color`, `albedo` or \
         `diffuse`, or a file stated with `color`",
        list(pictures.iter().map(|picture| &picture.path))
    )
}

fn list<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> String {
    paths
        .map(|path| file_name(path))
        .collect::<Vec<_>>()
        .join(", ")
}
