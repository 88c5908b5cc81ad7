//! Finds the maps of a texture set among the pictures in a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::listing::{Listing, Picture, list};
use super::names::{Name, is_word};
use super::{NormalConvention, Role, TextureFiles};
use crate::Error;
use crate::error::{Cause, InFile};
use crate::raster::FORMATS;
use crate::reading::{Reading, file_name};
use crate::weights::MapFile;

impl TextureFiles {
    /// Fills in the maps that are not yet named from the pictures in `folder`. A picture in place
    /// of the folder is the colour.
    pub fn complete_from(&mut self, folder: &Path, reading: &mut Reading) -> Result<(), Error> {
        if reading.fs.is_file(folder) {
            self.maps[Role::Color as usize].get_or_insert(MapFile::new(folder));
            return Ok(());
        }
        let listing = Listing::new(folder, reading.fs).in_file(folder)?;
        let pictures = &listing.pictures;
        let (set, is_alone) = self.choose_set(pictures).in_file(folder)?;
        for role in Role::ALL {
            if self.maps[role as usize].is_none() {
                self.recognise(role, pictures, &set, is_alone);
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
            let color = color.ok_or_else(|| Error::file(folder, no_color(&listing)))?;
            let message = format!("no name says colour: took {}", file_name(&color.path));
            reading.note(folder, format!("{message}; `color` overrides this"));
            self.maps[Role::Color as usize] = Some(MapFile::new(&color.path));
            unused.retain(|path| **path != color.path);
        }
        // Other tools call an opacity so, too.
        let is_mask = |path: &&&PathBuf| Name::new(path).text.strip_prefix(&set) == Some("mask");
        let has_its_maps = self
            .map(Role::Occlusion)
            .and(self.map(Role::Roughness))
            .is_some();
        if let Some(mask) = unused.iter().find(is_mask).filter(|_| !has_its_maps) {
            let keys = "`occlusion = { file = ..., channel = \"g\" }` and \
                        `roughness = { file = ..., channel = \"a\", invert = true }`";
            reading.warn(
                mask,
                format!("not used: if it is Unity's mask map, {keys} read it"),
            );
        }
        if !unused.is_empty() {
            reading.note(folder, format!("not used: {}", list(unused.into_iter())));
        }
        listing.report_others(folder, reading);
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
                    // A packed occlusion is often blank, so a file of its own wins even as a stray.
                    // One such as `rock_rough_ao` is a mix of two maps, though.
                    let is_mix = meaning.set.strip_prefix(set).is_some_and(is_word);
                    let is_own = role == Role::Occlusion && content.1.is_none() && !is_mix;
                    let convention = match meaning.convention {
                        Some(NormalConvention::OpenGl) => 0,
                        Some(NormalConvention::DirectX) => 1,
                        None => 2,
                    };
                    let order = (!is_own, is_stray, meaning.rank, convention);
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

fn no_color(listing: &Listing) -> String {
    let cause = match &listing.pictures[..] {
        [] => format!("the folder holds no {FORMATS} picture"),
        pictures => format!(
            "no colour map among {}: expected a name that ends in a word such as `color`, `albedo` \
             or `diffuse`, or a file stated with `color`",
            list(pictures.iter().map(|picture| &picture.path))
        ),
    };
    match listing.unreadable() {
        Some(unreadable) if listing.pictures.is_empty() => unreadable,
        Some(unreadable) => format!("{cause}; {unreadable}"),
        None => cause,
    }
}
