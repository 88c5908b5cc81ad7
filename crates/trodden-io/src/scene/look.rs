//! The keys that give a layer, or its `trodden` table, a look.

use std::path::{Path, PathBuf};

use trodden::{Builtin, Grid, Look, TextureSet, Textures};

use super::files::Files;
use super::maps::map_file_at;
use super::options::LoadOptions;
use super::table::{Table, Value};
use crate::Error;
use crate::error::InFile;
use crate::keys::Keyed;
use crate::progress::Progress;
use crate::reading::Reading;
use crate::textures::{NormalConvention, Role, TextureFiles};

/// Those of a look's keys that name its own textures.
pub(crate) fn file_keys() -> Vec<&'static str> {
    let maps = Role::ALL.map(Role::key);
    [&["textures"], &maps[..], &["normal_convention"]].concat()
}

pub(super) fn look_keys() -> Vec<&'static str> {
    [vec!["builtin"], Look::names(), file_keys()].concat()
}

/// The key that names a table's own textures, if it has any.
pub(super) fn own_textures(table: Table) -> Option<Value> {
    table.get("textures").or(table.get("color"))
}

pub(super) fn builtin(value: Value) -> Result<Builtin, Error> {
    let choices: Vec<_> = Builtin::ALL.iter().map(|&set| (set.name(), set)).collect();
    value.choice(&choices)
}

/// Replaces what the table states of `look`.
pub(super) fn read_look(
    table: Table,
    look: &mut Look,
    files: &mut Files,
    options: &LoadOptions,
) -> Result<(), Error> {
    table.fill(look)?;
    table.set("builtin", &mut look.textures, |value| {
        Ok(builtin(value)?.into())
    })?;
    let Some(key) = own_textures(table) else {
        return table.forbid(
            &file_keys(),
            "needs `textures` or `color` beside it: a built-in set is whole",
        );
    };
    table.forbid(&["builtin"], "does nothing beside `textures` or `color`")?;
    let (mut set, folder) = stated_files(table, options)?;

    let progress = Progress::default();
    let mut reading = Reading::of(&options.fs, &progress);
    let found = find_files(&mut set, folder.as_deref(), &mut reading);
    files
        .paths
        .extend(set.paths().into_iter().map(Path::to_owned));
    let textures = match found {
        Err(error) if options.stand_ins => {
            files.paths.extend(folder);
            Some(stand_in(error, &mut reading)?)
        }
        Err(error) => return Err(key.error(error)),
        Ok(()) if options.skip_textures => None,
        Ok(()) => {
            let name = folder.or(set.map(Role::Color).map(|map| map.path.clone()));
            let request = (set.clone(), name.unwrap_or_default(), options.stand_ins);
            files.get(
                key,
                &set.paths(),
                request,
                |(set, name, stand_ins), reading| match set.read(name, reading) {
                    Err(error) if *stand_ins => stand_in(error, reading),
                    read => read.map(Textures::from),
                },
            )?
        }
    };
    files.notes.extend(reading.notes);
    if let Some(textures) = textures {
        look.textures = textures;
    }
    Ok(())
}

/// The maps that the table names, and the folder of the others.
fn stated_files(
    table: Table,
    options: &LoadOptions,
) -> Result<(TextureFiles, Option<PathBuf>), Error> {
    let path = if options.stand_ins {
        Value::any_path
    } else {
        Value::path
    };
    let mut set = TextureFiles::default();
    for role in Role::ALL {
        let keys: &[&str] = match role {
            Role::Color | Role::Normal => &["file"],
            _ => &["file", "channel", "invert"],
        };
        set.maps[role as usize] = table.read(role.key(), |value| map_file_at(value, keys, path))?;
    }
    let conventions = [
        ("opengl", NormalConvention::OpenGl),
        ("directx", NormalConvention::DirectX),
    ];
    set.convention = table.read("normal_convention", |value| value.choice(&conventions))?;
    Ok((set, table.read("textures", path)?))
}

/// Completes `set` from the folder, and checks that every file of it is there.
fn find_files(
    set: &mut TextureFiles,
    folder: Option<&Path>,
    reading: &mut Reading,
) -> Result<(), Error> {
    if let Some(folder) = folder {
        set.complete_from(folder, reading)?;
    }
    set.paths()
        .into_iter()
        .try_for_each(|path| reading.fs.find(path).in_file(path))
}

/// Turns a file's error into a warning, and gives a checker that nobody could take for ground.
fn stand_in(error: Error, reading: &mut Reading) -> Result<Textures, Error> {
    const SIDE: u32 = 64;
    const SQUARE: u32 = 16;
    const COLORS: [[u8; 4]; 2] = [[255, 0, 255, 128], [128; 4]];
    const LEVEL_AND_MATT: [u8; 4] = [128, 128, 230, 255];
    let Error::File { path, cause } = error else {
        return Err(error);
    };
    reading.warn(
        &path,
        format!("{cause}; a checker stands in for these textures"),
    );
    let color = |i| COLORS[(i % SIDE / SQUARE + i / SIDE / SQUARE) as usize % 2];
    let colors = Grid::new(SIDE, SIDE, (0..SIDE * SIDE).map(color).collect())?;
    let normals = Grid::new(SIDE, SIDE, vec![LEVEL_AND_MATT; colors.samples().len()])?;
    Ok(TextureSet::new(colors, normals)?.into())
}
