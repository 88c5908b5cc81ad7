//! The real window, under Xvfb and driven by xdotool.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use bevy::math::DVec2;
use trodden_io::Scene;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};

use crate::commands::{json, trodden};

/// Seen from straight above, the picture spans 2 m from top to bottom.
const SCENE: &str = "# A comment to keep.\n[terrain]\nsize = 4\n[subdivision]\nmax = 16\n[[layer]]\nname = 'snow'\nsoil = 'snow'\n\
    [[layer]]\nname = 'rock'\n[camera]\nposition = [0, 2, 0]\nfov = 53.13\n";

/// A move of the mouse to a point of that scene.
fn over(x: f64, z: f64) -> String {
    format!(
        "mousemove {:.0} {:.0}",
        430.0 + 191.0 * x,
        220.0 + 191.0 * z
    )
}

/// Ends its process when it is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Screen {
    display: String,
    _server: Running,
}

impl Screen {
    fn new() -> Self {
        let server = Command::new("Xvfb")
            .args("-displayfd 1 -noreset -screen 0 940x440x24".split(' '))
            .stdout(Stdio::piped())
            .spawn();
        let mut server = Running(server.expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self {
            display: format!(":{number}"),
            _server: server,
        }
    }

    fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool")
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display)
            .output();
        String::from_utf8_lossy(&output.expect("xdotool is installed").stdout)
            .trim()
            .into()
    }

    fn wait_for_title(&self, title: &str) {
        wait_until(title, || {
            self.xdotool("search --name Trodden getwindowname") == title
        });
    }

    /// Waits until a pixel has the blue of a selected page, or of the first answer in a dialog.
    fn wait_for_blue(&self, x: i16, y: i16) {
        let (connection, screen) = x11rb::connect(Some(&self.display)).unwrap();
        let root = connection.setup().roots[screen].root;
        wait_until(&format!("blue at {x}, {y}"), || {
            let pixel = connection.get_image(ImageFormat::Z_PIXMAP, root, x, y, 1, 1, !0);
            let pixel = pixel.unwrap().reply().unwrap().data;
            pixel[0].saturating_sub(pixel[2]) > 90
        });
    }

    /// Replaces the text at a place of the window.
    fn fill_in(&self, place: &str, text: &str) {
        self.xdotool(&format!("mousemove {place} click 1 key ctrl+a type {text}"));
        self.xdotool("key Return");
    }

    /// Answers the dialog that asks for a file.
    fn choose(&self, path: &Path) {
        self.xdotool("key slash key ctrl+a");
        self.xdotool(&format!("type {}", path.display()));
        self.xdotool("key Return");
    }

    /// Waits for an edit, and saves it.
    fn save(&self) {
        self.wait_for_title("s.toml* - Trodden");
        self.xdotool("key ctrl+s");
        self.wait_for_title("s.toml - Trodden");
    }

    fn open(&self, folder: &Path) -> Running {
        let studio = Running(
            trodden(folder, "s.toml --size 940x440")
                .env("DISPLAY", &self.display)
                .env_remove("WAYLAND_DISPLAY")
                .spawn()
                .unwrap(),
        );
        self.wait_for_title("s.toml - Trodden");
        self.xdotool("search --name Trodden windowfocus");
        studio
    }
}

fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(
            start.elapsed() < Duration::from_secs(300),
            "still waiting for {what}"
        );
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[test]
fn a_user_dents_paints_undoes_saves_crashes_and_reopens() {
    let (screen, folder) = (Screen::new(), tempfile::tempdir().unwrap());
    let path = folder.path();
    std::fs::write(path.join("s.toml"), SCENE).unwrap();
    let probe =
        |at: &str| json(path, &format!("simulate s.toml --probe={at}"))["probes"][0].clone();
    let is_dented = |at: &str| probe(at)["offset"].as_f64().unwrap() < -0.05;

    let studio = screen.open(path);
    screen.xdotool(&format!("{} click 1", over(0.0, 0.0)));
    screen.wait_for_title("s.toml* - Trodden");
    // Selects the rock and paints it along the bottom; dents the top, and takes that back.
    let [left, right, top] = [(-0.85, 0.95), (0.85, 0.95), (0.0, -0.75)].map(|(x, z)| over(x, z));
    screen.xdotool(&format!(
        "mousemove 740 160 click 1 {left} mousedown 1 {right} {left} mouseup 1"
    ));
    screen.xdotool(&format!("key 1 {top} click 1 key ctrl+z key ctrl+s"));
    wait_until("the save", || {
        std::fs::read_to_string(path.join("s.toml"))
            .unwrap()
            .contains("maps")
    });
    screen.wait_for_title("s.toml - Trodden");
    assert!(is_dented("0,0") && !is_dented("0,-0.75") && !is_dented("0.3,0"));
    assert!(probe("0,0.95")["soil"].is_null() && probe("0,-0.75")["soil"] == "snow");
    assert!(
        std::fs::read_to_string(path.join("s.toml"))
            .unwrap()
            .starts_with("# A comment to keep.")
    );

    screen.xdotool(&format!("{} click 1", over(-0.5, 0.0)));
    wait_until("a copy of the unsaved work", || {
        path.join("s.unsaved.toml").exists()
    });
    drop(studio);
    wait_until("the window to go", || {
        screen.xdotool("search --name Trodden").is_empty()
    });
    assert!(!is_dented("-0.5,0"));
    let mut studio = screen.open(path);
    screen.xdotool("key Return");
    screen.wait_for_title("s.toml* - Trodden");
    screen.xdotool("key ctrl+q key Return");
    wait_until("the studio to quit", || {
        studio
            .0
            .try_wait()
            .unwrap()
            .is_some_and(|status| status.success())
    });
    assert!(is_dented("0,0") && is_dented("-0.5,0") && probe("0,0.95")["soil"].is_null());
    assert!(!path.join("s.unsaved.toml").exists());
}

#[test]
fn a_user_scoops_heaps_blasts_melts_and_cuts_a_hole() {
    let (screen, folder) = (Screen::new(), tempfile::tempdir().unwrap());
    let path = folder.path();
    std::fs::write(path.join("s.toml"), SCENE).unwrap();
    let _studio = screen.open(path);
    for (key, x, z, sign) in [
        ("9", -0.55, -0.55, -1.0),
        ("0", 0.55, -0.55, 1.0),
        ("b", -0.55, 0.55, -1.0),
        ("m", 0.55, 0.55, -1.0),
    ] {
        screen.xdotool(&format!("key {key} {} click 1", over(x, z)));
        screen.save();
        let result = json(path, &format!("simulate s.toml --probe={x},{z}"));
        let offset = result["probes"][0]["offset"].as_f64().unwrap();
        assert!(sign * offset > 0.0, "key {key} left an offset of {offset}");
    }
    for (key, is_ground) in [("h", false), ("j", true)] {
        screen.xdotool(&format!("key {key} {} click 1", over(0.0, 0.0)));
        screen.save();
        let probed = trodden(path, "simulate s.toml --probe=0,0").output();
        assert_eq!(probed.unwrap().status.success(), is_ground, "key {key}");
    }
}

#[test]
fn a_user_makes_a_level_from_files_and_exports_it() {
    let (screen, folder) = (Screen::new(), tempfile::tempdir().unwrap());
    let path = folder.path();
    // Hard layers, which are the quickest to draw.
    let scene = SCENE
        .replace("'snow'\nsoil = 'snow'", "'grass'")
        .replace("rock", "dirt");
    std::fs::write(path.join("s.toml"), scene).unwrap();
    std::fs::write(path.join("deck.toml"), "terrain.size = 0.5").unwrap();
    let deck = trodden(
        path,
        "export deck.toml -o . --only mesh --mesh-resolution 2 --texture-size 4",
    )
    .output();
    assert!(deck.unwrap().status.success());
    let ramp = image::ImageBuffer::from_fn(16, 16, |x, _| image::Luma([4369 * x as u16]));
    ramp.save(path.join("ramp.png")).unwrap();
    let _studio = screen.open(path);

    // A road, whose width is typed twice. One undo takes back all of the second number.
    screen.xdotool(&format!(
        "key r {} click 1 {} click 1",
        over(-0.6, -0.7),
        over(-0.6, 0.7)
    ));
    screen.fill_in("900 196", "0.75");
    screen.fill_in("900 196", "1.25");
    screen.xdotool("key ctrl+z key ctrl+i");
    // A mesh, which is moved and copied. The copy is removed, and brought back.
    screen.choose(&path.join("terrain.glb"));
    screen.wait_for_blue(838, 40);
    screen.fill_in("778 170", "0.5");
    screen.xdotool("key ctrl+d key Delete key ctrl+z key ctrl+i");
    screen.choose(&path.join("ramp.png"));
    screen.wait_for_blue(712, 353);
    for (place, number) in [("602 131", "8"), ("708 131", "8"), ("708 157", "0.5")] {
        screen.fill_in(place, number);
    }
    screen.xdotool("mousemove 733 361 click 1");
    screen.wait_for_blue(643, 40);
    // A rule for the dirt.
    screen.xdotool("mousemove 711 55 click 1 mousemove 740 160 click 1 mousemove 690 343 click 1");
    screen.save();

    let saved = Scene::load(path.join("s.toml")).unwrap();
    let terrain = saved.terrain.unwrap();
    assert_eq!(
        (terrain.sculpted().size(), terrain.sculpted().range()),
        (DVec2::splat(8.0), [0.0, 0.5])
    );
    let road = &terrain.roads()[0];
    assert_eq!((road.width, road.layer), (0.75, Some(1)));
    // It has stretched with the terrain.
    assert!(
        road.path[1].distance(DVec2::new(-1.2, 1.4)) < 0.05,
        "{road:?}"
    );
    assert_eq!(
        terrain.material().layers[1].rule.as_ref().unwrap().slope,
        Some([0.0, 15.0])
    );
    assert_eq!(
        Vec::from_iter(saved.meshes.iter().map(|mesh| mesh.position.x)),
        [0.5, 1.05]
    );

    screen.xdotool("key ctrl+e");
    screen.wait_for_blue(660, 396);
    screen.xdotool("mousemove 243 236 click 1");
    screen.fill_in("550 236", "8");
    screen.xdotool("mousemove 680 404 click 1");
    wait_until("the export", || {
        path.join("s.export/import_settings.json").exists()
    });
    assert_eq!(
        image::image_dimensions(path.join("s.export/color.png")).unwrap(),
        (8, 8)
    );

    screen.xdotool("key F12");
    screen.wait_for_blue(576, 309);
    screen.fill_in("472 149", "96");
    screen.fill_in("586 149", "32");
    screen.xdotool("mousemove 307 227 click 1 mousemove 604 317 click 1");
    screen.choose(&path.join("shot.png"));
    wait_until("the screenshot", || path.join("shot.png").exists());
    let shot = image::open(path.join("shot.png")).unwrap().into_rgb8();
    let (corner, [red, _, blue]) = (shot.get_pixel(0, 0).0, shot.get_pixel(48, 18).0);
    assert_eq!(shot.dimensions(), (96, 32));
    assert!(
        corner.iter().all(|&level| level < 3) && red > blue,
        "black around dirt: {corner:?}, {red}, {blue}"
    );
}
