//! `trodden-check CHECK write|read FOLDER` plays the scene in the folder CHECK and compares its hashes.
//! Then it writes saves and ticks to FOLDER, or goes on from those that another platform has written.

use std::error::Error;
use std::fs;
use std::path::Path;

use trodden::{Ground, Tick};
use trodden_check::{TICKS, hashes, play};
use trodden_io::{LoadOptions, Scene, load_tracks, save_tracks};

type Outcome = Result<(), Box<dyn Error>>;

/// The save is made while contacts press, soil slumps and it rains.
const SAVED_AT: usize = 35;

fn main() -> Outcome {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [check, verb, folder] = &arguments[..] else {
        return Err("usage: trodden-check CHECK write|read FOLDER".into());
    };
    let (check, folder) = (Path::new(check), Path::new(folder));
    let options = LoadOptions::default().without_textures();
    let scene = Scene::load_with(check.join("scene/check.ground.toml"), &options)?;
    let pinned = fs::read_to_string(check.join("hashes.txt"))?;
    let compare = |what: &str, grounds: &mut [Ground]| -> Outcome {
        let found = hashes(grounds)?;
        print!("{what}:\n{found}");
        match found.lines().eq(pinned.lines()) {
            true => Ok(()),
            false => Err("these are not the pinned hashes".into()),
        }
    };

    let (mut grounds, ticks) = play(&scene)?;
    compare("played", &mut grounds)?;
    match &verb[..] {
        "write" => write(&scene, &ticks, folder),
        "read" => compare("from the save and its ticks", &mut read(&scene, folder)?),
        _ => Err(format!("{verb} is neither write nor read").into()),
    }
}

fn write(scene: &Scene, ticks: &[Vec<Tick>], folder: &Path) -> Outcome {
    let mut grounds = scene.grounds()?;
    for (index, (ground, ticks)) in grounds.iter_mut().zip(ticks).enumerate() {
        let (before, after) = ticks.split_at(SAVED_AT);
        before.iter().try_for_each(|tick| ground.apply(tick))?;
        for tick in after {
            let name = format!("{index}-{}.tick", tick.number());
            fs::write(folder.join(name), tick.to_bytes())?;
        }
    }
    let path = folder.join("check.tracks");
    Ok(save_tracks(path, &mut Vec::from_iter(&mut grounds))?)
}

fn read(scene: &Scene, folder: &Path) -> Result<Vec<Ground>, Box<dyn Error>> {
    let mut grounds = scene.grounds()?;
    let path = folder.join("check.tracks");
    load_tracks(path, &mut Vec::from_iter(&mut grounds))?;
    for (index, ground) in grounds.iter_mut().enumerate() {
        for number in SAVED_AT..TICKS {
            let bytes = fs::read(folder.join(format!("{index}-{number}.tick")))?;
            ground.apply(&Tick::from_bytes(&bytes)?)?;
        }
    }
    Ok(grounds)
}
