//! The real window, under Xvfb and driven by xdotool.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::commands::{json, trodden};

/// Seen from straight above, the picture's 400 rows or so span 2 m.
const SCENE: &str = "# A comment to keep.\n[terrain]\nsize = 4\n[subdivision]\nmax = 16\n[[layer]]\nname = 'snow'\nsoil = 'snow'\n\
    [[layer]]\nname = 'rock'\n[camera]\nposition = [0, 2, 0]\nfov = 53.13\n";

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
            .args("-displayfd 1 -noreset -screen 0 900x440x24".split(' '))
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

    fn open(&self, folder: &Path) -> Running {
        let studio = Running(
            trodden(folder, "s.toml --size 900x440")
                .env("DISPLAY", &self.display)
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
    screen.xdotool("mousemove 418 220 click 1");
    screen.wait_for_title("s.toml* - Trodden");
    // Selects the rock and paints it along the bottom; dents the top, and takes that back.
    screen.xdotool("mousemove 700 98 click 1 mousemove 250 410 mousedown 1 mousemove 590 410 mousemove 250 410 mouseup 1");
    screen.xdotool("key 1 mousemove 418 70 click 1 key ctrl+z key ctrl+s");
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

    screen.xdotool("mousemove 318 220 click 1");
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
    for (key, pixel, at, sign) in [
        ("9", "298 100", "-0.55,-0.55", -1.0),
        ("0", "538 100", "0.55,-0.55", 1.0),
        ("b", "298 340", "-0.55,0.55", -1.0),
        ("m", "538 340", "0.55,0.55", -1.0),
    ] {
        screen.xdotool(&format!("key {key} mousemove {pixel} click 1"));
        screen.wait_for_title("s.toml* - Trodden");
        screen.xdotool("key ctrl+s");
        screen.wait_for_title("s.toml - Trodden");
        let result = json(path, &format!("simulate s.toml --probe={at}"));
        let offset = result["probes"][0]["offset"].as_f64().unwrap();
        assert!(sign * offset > 0.0, "key {key} left an offset of {offset}");
    }
    for (key, is_ground) in [("h", false), ("j", true)] {
        screen.xdotool(&format!("key {key} mousemove 418 220 click 1"));
        screen.wait_for_title("s.toml* - Trodden");
        screen.xdotool("key ctrl+s");
        screen.wait_for_title("s.toml - Trodden");
        let probed = trodden(path, "simulate s.toml --probe=0,0").output();
        assert_eq!(probed.unwrap().status.success(), is_ground, "key {key}");
    }
}
