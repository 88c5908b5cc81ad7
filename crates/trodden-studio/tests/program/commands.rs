//! The command line, as a script would use it.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

use crate::support::sample_data;

const SCENE: &str = "[terrain]\nsize = 6\n[[layer]]\nname = 'sand'\nsoil = 'sand'\n[[track]]\npath = [[-2, 0], [2, 0]]\nspeed = 8\n\
    [[stamp]]\nat = [0, -2]\ndepth = 0.05\n[subdivision]\nmax = 16\n";

pub fn trodden(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_trodden"));
    command.current_dir(folder).args(arguments.split(' '));
    command
}

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("s.toml"), SCENE).unwrap();
    folder
}

fn run(folder: &Path, arguments: &str) -> Vec<u8> {
    let Output {
        status,
        stdout,
        stderr,
    } = trodden(folder, arguments).output().unwrap();
    assert!(
        status.success(),
        "{arguments}: {}",
        String::from_utf8_lossy(&stderr)
    );
    stdout
}

pub fn json(folder: &Path, arguments: &str) -> Value {
    serde_json::from_slice(&run(folder, &format!("{arguments} --json"))).unwrap()
}

#[track_caller]
fn assert_fails(command: &mut Command, status: i32, cause: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(status) && message.contains(cause) && output.stdout.is_empty(),
        "{:?}: {message}",
        output.status
    );
}

#[test]
fn simulate_gives_one_hash_on_both_back_ends_and_after_a_save() {
    let folder = folder();
    let path = folder.path();
    let cpu = json(
        path,
        "simulate s.toml --threads 1 --probe=0,-2 --probe -2.9,2.9 --save all.tracks",
    );
    let gpu = json(path, "simulate s.toml --backend gpu");
    assert_eq!(
        (&cpu["backend"], &gpu["backend"], &cpu["stamps"]),
        (&"cpu".into(), &"gpu".into(), &18.into())
    );
    assert_eq!(
        (&cpu["hash"], &cpu["volume"]),
        (&gpu["hash"], &gpu["volume"])
    );
    assert!(
        (cpu["probes"][0]["height"].as_f64().unwrap() - 0.1).abs() < 0.001
            && cpu["probes"][0]["soil"] == "sand"
    );
    assert_eq!(cpu["probes"][1]["offset"], 0.0);
    assert_eq!(cpu["probes"][0]["last"]["id"], 0);
    assert!(cpu["probes"][1]["last"].is_null());
    let (loaded, fresh) = (
        json(path, "simulate s.toml --load all.tracks --time 0"),
        json(path, "simulate s.toml --time 0"),
    );
    assert_eq!(
        (&loaded["hash"], &loaded["ticks"], &fresh["tiles"]),
        (&cpu["hash"], &0.into(), &0.into())
    );
    assert_eq!(json(path, "inspect all.tracks")["kind"], "tracks");
}

#[test]
fn every_demo_gives_one_hash_on_both_back_ends() {
    for name in trodden_io::Demo::ALL.iter().map(|demo| demo.name()) {
        // By then the walkers of `mesh` are on its bridge.
        let time = if name == "mesh" { 3.0 } else { 0.6 };
        let [cpu, gpu] = ["cpu", "gpu"].map(|backend| {
            json(
                Path::new("."),
                &format!("simulate --demo {name} --time {time} --backend {backend}"),
            )
        });
        assert!(cpu["hash"] == gpu["hash"] && cpu["tiles"] != 0, "{name}");
    }
}

/// The hashes are what Trodden 0.1.0 gave.
#[test]
#[ignore = "needs TRODDEN_TEST_DATA"]
fn a_level_of_the_first_release_opens_and_rule_1_gives_its_hashes() {
    let (samples, folder) = (sample_data().join(".."), tempfile::tempdir().unwrap());
    let level = json(&samples, "simulate release-1/winter.toml --time 0");
    assert_eq!(level["hash"], "0fd24a15998854d7");
    for (name, hash) in [
        ("scenes/mountain", "ec2d41ee73b11196"),
        ("scenes/plain/busy_mud", "2a6ede3c9160363b"),
        ("scenes/plain/busy_sand", "0d3fed90ef77f3ca"),
        ("scenes/plain/busy_snow", "19ae794c1da59d82"),
        ("faults/tilted_mesh", "0064309d110f6fc7"),
    ] {
        let text = std::fs::read_to_string(samples.join(name).with_extension("toml")).unwrap();
        let text = text.replace("../data", sample_data().to_str().unwrap());
        std::fs::write(folder.path().join("s.toml"), text + "\n[field]\nrule = 1\n").unwrap();
        assert_eq!(
            json(folder.path(), "simulate s.toml")["hash"],
            hash,
            "{name}"
        );
    }
}

#[test]
fn failures_have_a_status_and_a_cause() {
    let folder = folder();
    let path = folder.path();
    std::fs::write(path.join("bad.toml"), "[terrain]\n\nsizes = 3\n").unwrap();
    assert_fails(
        &mut trodden(path, "render bad.toml -o a.png"),
        1,
        "bad.toml:3",
    );
    assert_fails(
        &mut trodden(path, "render s.toml -o a.png --size 0x9"),
        2,
        "--size",
    );
    assert_fails(
        &mut trodden(path, "simulate s.toml --time nan"),
        2,
        "--time",
    );
    assert_fails(
        &mut trodden(path, "simulate s.toml --save s.toml"),
        1,
        "not overwritten",
    );
    assert_fails(
        &mut trodden(path, "simulate s.toml --load s.toml"),
        1,
        "not saved tracks",
    );
    assert_fails(
        &mut trodden(path, "simulate s.toml --probe 9,0"),
        1,
        "no ground",
    );
    let white = image::GrayImage::from_pixel(2, 2, [255].into());
    white.save(path.join("white.png")).unwrap();
    std::fs::write(path.join("hole.toml"), "terrain.holes = 'white.png'").unwrap();
    assert_fails(
        &mut trodden(path, "simulate hole.toml --probe 1,0"),
        1,
        "in a hole",
    );
    assert_fails(&mut trodden(path, "bench nothing"), 2, "cpu_vs_scalar");
    let without_driver = |arguments| {
        let mut command = trodden(path, arguments);
        command
            .env("WGPU_BACKEND", "vulkan")
            .env("VK_ICD_FILENAMES", "none")
            .env("VK_DRIVER_FILES", "none");
        command
    };
    assert_fails(
        &mut without_driver("render s.toml -o a.png"),
        1,
        "mesa-vulkan-drivers",
    );
    assert!(
        without_driver("simulate s.toml")
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn render_writes_frames_on_exactly_the_background() {
    let folder = folder();
    run(
        folder.path(),
        "render s.toml -o f.png --size 48x32 --frames 2 --backend gpu --background #102030 --camera 0,2,6 --no-figures",
    );
    let [first, last] = ["f_0000.png", "f_0001.png"]
        .map(|name| image::open(folder.path().join(name)).unwrap().into_rgb8());
    assert_eq!(
        (first.dimensions(), first.get_pixel(0, 0).0),
        ((48, 32), [0x10, 0x20, 0x30])
    );
    let sand = first.get_pixel(24, 22);
    assert!(
        sand[0] > 120 && sand[0] > sand[2] && first != last,
        "{sand:?}"
    );
}

#[test]
fn an_export_starts_a_new_scene_with_the_tracks_in_its_heights() {
    let folder = folder();
    let path = folder.path();
    run(path, "export s.toml -o out --only exr --resolution 301");
    run(path, "new again --heightmap out/height_metres.exr");
    run(
        path,
        "export again/scene.toml -o back --only exr --hard-ground",
    );
    let heights = json(path, "inspect back/height_metres.exr --at 150,50");
    assert!(
        (heights["value"].as_f64().unwrap() - 0.1).abs() < 0.001,
        "{heights}"
    );
}

#[test]
#[ignore = "needs TRODDEN_TEST_DATA"]
fn the_sample_scenes_agree_on_both_back_ends_and_the_valley_shows_three_layers() {
    let (scenes, out) = (
        sample_data().join("../scenes"),
        tempfile::tempdir().unwrap(),
    );
    for name in ["mountain", "valley", "plate"] {
        let [cpu, gpu] = ["cpu", "gpu"].map(|backend| {
            json(
                &scenes,
                &format!("simulate {name}.toml --time 2 --backend {backend}"),
            )
        });
        assert!(cpu["hash"] == gpu["hash"] && cpu["tiles"] != 0, "{name}");
    }
    let picture = out.path().join("weights.png");
    assert!(
        trodden(
            &scenes,
            "render valley.toml --size 96x54 --view weights --time 0 -o"
        )
        .arg(&picture)
        .status()
        .unwrap()
        .success()
    );
    let picture = image::open(picture).unwrap().into_rgb8();
    assert!((0..3).all(|layer| picture.pixels().filter(|pixel| pixel[layer] > 128).count() > 10));
}
