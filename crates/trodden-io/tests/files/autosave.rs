//! Saves that append what has changed, and outlast a kill.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use trodden::edit::{Brush, Stroke, Tool};
use trodden::glam::{DVec2, DVec3, dvec2};
use trodden::*;
use trodden_io::{Autosave, InspectOptions, inspect, load_tracks};

fn ground() -> Ground {
    let snow = Material::new([Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.3)]);
    let heights = Grid::new(17, 17, vec![0.0; 17 * 17]).unwrap();
    let terrain = Terrain::new(Heightfield::new(heights, DVec2::splat(60.0)).unwrap(), snow);
    Ground::new(terrain.unwrap(), FieldSettings::default()).unwrap()
}

/// A tick that follows from its number alone.
fn step(ground: &mut Ground) {
    let tick = ground.ticks();
    let at = dvec2((tick * 7 % 5) as f64, (tick * 3 % 4) as f64) * 11.0 - 22.0;
    let print = Contact::new(Shape::Disc, at).with_depth(0.02 + (tick % 13) as f32 / 100.0);
    ground.press(&print).unwrap();
    match tick % 50 {
        0 => ground
            .set_weather(Weather::default().with_snowfall(0.02))
            .unwrap(),
        20 => ground.reset_area(DVec2::splat(-30.0), DVec2::ZERO).unwrap(),
        30 => Stroke::new(Tool::Raise, Brush::new(8.0))
            .to(ground, DVec3::ZERO, 0.0)
            .unwrap(),
        _ => {}
    }
    ground.tick().unwrap();
}

fn loaded(path: &Path) -> Result<Ground, trodden_io::Error> {
    let mut ground = ground();
    load_tracks(path, &mut [&mut ground]).map(|()| ground)
}

/// Saves after each tick for ever, and says which ticks are on the disk.
fn save_until_killed(path: &Path) {
    let (mut ground, mut autosave) = (loaded(path).unwrap(), Autosave::new(path));
    loop {
        step(&mut ground);
        autosave.start(&mut [&mut ground]).unwrap();
        autosave.wait().unwrap();
        println!("saved {}", ground.ticks());
    }
}

#[test]
fn a_kill_at_any_moment_of_a_thousand_saves_leaves_the_last_whole_one() {
    const FILE: &str = "TRODDEN_TEST_AUTOSAVE";
    if let Some(path) = std::env::var_os(FILE) {
        return save_until_killed(path.as_ref());
    }
    let folder = tempfile::tempdir().unwrap();
    let (path, mut truth, mut random) = (folder.path().join("world"), ground(), 1u64);
    trodden_io::save_tracks(&path, &mut [&mut truth]).unwrap();
    while truth.ticks() < 1200 {
        let mut child = Command::new(std::env::current_exe().unwrap())
            .args(["a_kill_at_any_moment", "--nocapture"])
            .env(FILE, &path)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .map(Result::unwrap);
        let mut saves = lines.filter_map(|line| line.split_once("saved ")?.1.parse::<u64>().ok());
        random = random.wrapping_mul(6364136223846793005).wrapping_add(1);
        // The first save of a run is whole, and one kill in eight comes around that.
        let first = saves.by_ref().take((random >> 61) as usize * 2).last();
        std::thread::sleep(Duration::from_micros((random >> 32) % 6000));
        child.kill().unwrap();
        child.wait().unwrap();
        let reported = saves.last().or(first).unwrap_or(truth.ticks());

        let mut opened = loaded(&path).unwrap();
        assert!((reported..=reported + 1).contains(&opened.ticks()));
        while truth.ticks() < opened.ticks() {
            step(&mut truth);
        }
        assert!(opened.save() == truth.save(), "after {reported} ticks");
    }
}

/// A file of four entries, and its length after each.
fn journal(path: &Path) -> (Vec<u8>, Vec<usize>) {
    let (mut ground, mut autosave) = (ground(), Autosave::new(path));
    let save = |_| {
        step(&mut ground);
        autosave.start(&mut [&mut ground]).unwrap();
        autosave.wait().unwrap();
        autosave.written() as usize
    };
    let ends = (0..4).map(save).collect();
    (std::fs::read(path).unwrap(), ends)
}

#[test]
fn a_file_that_ends_anywhere_opens_as_its_last_whole_entry() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world");
    let (bytes, ends) = journal(&path);
    assert_eq!(ends[3], bytes.len());
    for length in (ends[0]..=ends[3]).step_by(13).chain(ends.clone()) {
        std::fs::write(&path, &bytes[..length]).unwrap();
        let whole = ends.iter().filter(|&&end| end <= length).count();
        assert_eq!(loaded(&path).unwrap().ticks(), whole as u64);
    }
    std::fs::write(&path, [&bytes[..], &[0; 999]].concat()).unwrap();
    let report = inspect(&path, &InspectOptions::default()).unwrap();
    assert!(
        report
            .to_string()
            .lines()
            .any(|line| line.starts_with("ticks") && line.ends_with('4'))
    );
}

#[test]
fn damage_before_the_last_entry_is_an_error_and_not_an_older_world() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world");
    let (bytes, ends) = journal(&path);
    for at in (7..ends[2]).step_by(29).chain([ends[0] + 3, ends[1]]) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x40;
        std::fs::write(&path, damaged).unwrap();
        assert!(loaded(&path).unwrap_err().to_string().contains("corrupt"));
    }
}

#[test]
fn a_save_that_fails_is_kept_and_a_file_that_has_gone_is_written_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (obstacle, path) = (
        folder.path().join("saves"),
        folder.path().join("saves/world"),
    );
    std::fs::write(&obstacle, "").unwrap();
    let (mut first, mut second, mut autosave) = (ground(), ground(), Autosave::new(&path));
    step(&mut first);
    autosave.start(&mut [&mut first, &mut second]).unwrap();
    assert!(autosave.wait().is_err());
    std::fs::remove_file(obstacle).unwrap();
    autosave.wait().unwrap();
    for is_removed in [true, false] {
        if is_removed {
            std::fs::remove_file(&path).unwrap();
        }
        step(&mut second);
        autosave.start(&mut [&mut first, &mut second]).unwrap();
        autosave.wait().unwrap();
        let [mut a, mut b] = [ground(), ground()];
        load_tracks(&path, &mut [&mut a, &mut b]).unwrap();
        assert!(a.save() == first.save() && b.save() == second.save());
    }
}
