//! Tracks outlast the memory budget, and the program.

use std::io::{self, Cursor, Read, Seek, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use trodden::glam::{DVec2, UVec2, dvec2};
use trodden::*;

use crate::scenarios::*;

fn far_ground(budget_mb: f64) -> Ground {
    let settings = FieldSettings::default().with_memory_budget_mb(budget_mb);
    Ground::new(level(Soil::snow(), 0.3, 1.0e6), settings).unwrap()
}

fn drive(ground: &mut Ground, metres: u32, mut after_tick: impl FnMut(&mut Ground)) {
    for x in (1..=metres).map(f64::from) {
        let wheel = Contact::new(Shape::Wheel, dvec2(x, 0.3 * x))
            .with_heading(106.7)
            .with_rolled(x);
        press(
            ground,
            wheel.swept_from(dvec2(x - 1.0, 0.3 * (x - 1.0)), 106.7),
        );
        after_tick(ground);
    }
}

#[test]
fn a_long_drive_stays_within_the_budget_and_the_first_print_is_intact() {
    let mut ground = far_ground(1.0).with_page_file(Cursor::new(Vec::new()));
    let start = |ground: &Ground| {
        ground
            .height_patch(dvec2(-2.0, -1.0), dvec2(2.0, 1.0), UVec2::splat(99))
            .unwrap()
    };
    let mut first = None;
    drive(&mut ground, 3000, |ground| {
        assert!(ground.usage().bytes <= 1 << 20, "{:?}", ground.usage());
        first = first
            .take()
            .or_else(|| (ground.ticks() == 10).then(|| start(ground)));
    });
    assert!(ground.usage().paged_tiles > 5000, "{:?}", ground.usage());
    assert!(first == Some(start(&ground)));

    let mut roomy = far_ground(256.0);
    drive(&mut roomy, 3000, |_| ());
    let usage = roomy.usage();
    assert!(usage.bytes <= 6 * 1024 * usage.resident_tiles && usage.compressed_tiles == 0);

    roomy
        .press(&Contact::new(Shape::LeftBoot, DVec2::ZERO))
        .unwrap();
    let tick = roomy.tick().unwrap();
    assert!(
        !ground.try_apply(&tick).unwrap(),
        "a tile on disk delays the tick"
    );
    while !ground.try_apply(&tick).unwrap() {}
    assert_eq!(ground.summary(), roomy.summary());
}

struct Flaky(Cursor<Vec<u8>>, Arc<AtomicBool>);

impl Flaky {
    fn check(&mut self) -> io::Result<&mut Cursor<Vec<u8>>> {
        if self.1.load(Relaxed) {
            Err(io::ErrorKind::StorageFull.into())
        } else {
            Ok(&mut self.0)
        }
    }
}

impl Read for Flaky {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.check()?.read(bytes)
    }
}

impl Write for Flaky {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.check()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Flaky {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn a_full_disk_is_reported_and_loses_nothing() {
    let is_full = Arc::new(AtomicBool::new(true));
    let mut ground = far_ground(0.1).with_page_file(Flaky(Cursor::default(), is_full.clone()));
    let mut roomy = far_ground(256.0);
    drive(&mut ground, 100, |_| ());
    drive(&mut roomy, 100, |_| ());
    assert!(matches!(ground.refresh(), Err(Error::Paging(_))));
    is_full.store(false, Relaxed);
    _ = ground.refresh();
    assert!(ground.usage().paged_tiles > 0);
    assert_eq!(ground.summary(), roomy.summary());
}

#[test]
fn a_kilometre_of_boot_prints_saves_in_at_most_1_3_megabytes() {
    for soil in [Soil::snow(), Soil::sand(), Soil::mud()] {
        let mut ground = Ground::new(level(soil, 0.25, 4000.0), FieldSettings::default()).unwrap();
        let walk = Track::new(TrackKind::Boots, [(0.0, 0.0), (600.0, 800.0)]).with_speed(200.0);
        play(&mut ground, &Script::default().with_track(walk));
        let bytes = ground.save().unwrap();
        println!("{} bytes", bytes.len());
        assert!(bytes.len() < 1_300_000, "{}", bytes.len());
        assert_eq!(
            SaveInfo::read(&bytes).unwrap().tiles,
            ground.summary().unwrap().tiles
        );
    }
}

#[test]
fn a_bad_save_is_refused_by_name_and_changes_nothing() {
    let mut ground = playground(CpuExecutor::default(), 256.0);
    pinned_play(&mut ground);
    let good = ground.save().unwrap();
    press(&mut ground, Contact::new(Shape::Disc, DVec2::ZERO));
    let before = (ground.ticks(), ground.summary());
    let edited = |at: usize, byte: u8| [&good[..at], &[good[at] ^ byte], &good[at + 1..]].concat();
    let elsewhere = |settings| Ground::new(strips(5.0), settings).unwrap().save().unwrap();
    let cases = [
        (good[..good.len() / 2].to_vec(), "truncated"),
        (Vec::new(), "truncated"),
        (edited(good.len() / 2, 1), "corrupt"),
        (edited(8, 1), "version 3, newer"),
        (b"\x89PNG and so on".to_vec(), "not saved tracks"),
        (elsewhere(FieldSettings::default()), "on other ground"),
        (
            elsewhere(FieldSettings::default().with_cell_size(0.01)),
            "cell_size of 0.01",
        ),
    ];
    for (bytes, cause) in cases {
        let message = ground.load(&bytes).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
        assert_eq!((ground.ticks(), ground.summary()), before);
    }
    let mut other = Ground::new(strips(5.0), FieldSettings::default()).unwrap();
    other.load_anyway(&good).unwrap();
    assert_eq!(hash(&mut other), PINNED_HASH);
}
