//! Snapshots, saves of what has changed, and grounds that catch up.

use std::io::Cursor;

use proptest::prelude::*;
use trodden::glam::{DVec2, dvec2};
use trodden::internal::world::{changes, load_series};
use trodden::*;

use crate::scenarios::*;

fn prints(ground: &mut Ground, count: u32, depth: f32) {
    for index in 0..count {
        let at = dvec2((index % 50).into(), (index / 50).into()) * 3.0;
        press(
            ground,
            Contact::new(Shape::Disc, at)
                .with_size(0.5, 0.5)
                .with_depth(depth),
        );
    }
}

#[test]
fn a_snapshot_stays_as_it_was_while_its_tiles_change_and_are_paged_again() {
    let settings = FieldSettings::default().with_memory_budget_mb(0.5);
    let ground = Ground::new(level(Soil::snow(), 0.3, 400.0), settings).unwrap();
    let mut ground = ground.with_page_file(Cursor::new(Vec::new()));
    prints(&mut ground, 1000, 0.05);
    let usage = ground.usage();
    assert!(
        usage.paged_tiles > 500 && usage.compressed_tiles > 0,
        "{usage:?}"
    );
    let (save, snapshot) = (ground.save().unwrap(), ground.snapshot().unwrap());
    prints(&mut ground, 1000, 0.1);
    assert!(snapshot.to_bytes().unwrap() == save && ground.save().unwrap() != save);
}

#[test]
fn changes_hold_only_the_sectors_that_changed_whatever_the_weather_does() {
    let mut ground = ground_of(Soil::snow(), 0.3);
    ground
        .set_weather(Weather::default().with_snowfall(0.001))
        .unwrap();
    prints(&mut ground, 1000, 0.1);
    (0..200).for_each(|_| drop(ground.tick()));
    let (whole, baseline) = changes(&ground.snapshot().unwrap(), None).unwrap();
    prints(&mut ground, 1, 0.2);
    (0..200).for_each(|_| drop(ground.tick()));
    let (later, _) = changes(&ground.snapshot().unwrap(), Some(&baseline)).unwrap();
    assert!(
        later.len() < whole.len() / 20,
        "{} of {}",
        later.len(),
        whole.len()
    );

    let mut loaded = ground_of(Soil::snow(), 0.3);
    assert!(
        loaded
            .load(&later)
            .unwrap_err()
            .to_string()
            .contains("only a part")
    );
    load_series(&mut [&mut loaded], &[vec![&whole, &later]], true).unwrap();
    assert!(state(&mut loaded) == state(&mut ground));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_save_and_the_changes_after_it_are_the_last_save(moves in any_moves()) {
        let (mut ground, mut loaded) = (playground(CpuExecutor::default(), 0.1), playground(CpuExecutor::default(), 256.0));
        let (mut series, mut baseline) = (Vec::new(), None);
        for moves in moves.chunks(2) {
            perform(&mut ground, moves);
            let (bytes, next) = changes(&ground.snapshot().unwrap(), baseline.as_ref()).unwrap();
            series.push(bytes);
            baseline = Some(next);
        }
        load_series(&mut [&mut loaded], &[series.iter().map(Vec::as_slice).collect()], true).unwrap();
        prop_assert!(state(&mut loaded) == state(&mut ground));
    }
}

#[test]
fn a_ground_that_catches_up_has_had_the_weather_that_it_missed() {
    let [mut ticked, mut away, mut clock] = [(); 3].map(|()| ground_of(Soil::snow(), 0.3));
    for ground in [&mut ticked, &mut away] {
        prints(ground, 1, 0.2);
        (0..120).for_each(|_| drop(ground.tick()));
    }
    (0..ticked.ticks()).for_each(|_| drop(clock.tick()));
    for weather in [
        Weather::default().with_snowfall(0.01),
        Weather::default().with_accumulation(0.01),
    ] {
        for ground in [&mut ticked, &mut clock] {
            ground.set_weather(weather).unwrap();
            (0..300).for_each(|_| drop(ground.tick()));
        }
    }
    away.catch_up(&clock).unwrap();
    // 5 cm have filled it, and 0.7 of the 5 cm that have accumulated.
    assert!((away.probe(DVec2::ZERO).unwrap().offset + 0.115).abs() < 0.002);
    assert_eq!(
        (away.summary(), away.ticks()),
        (ticked.summary(), ticked.ticks())
    );
    away.catch_up(&ground_of(Soil::snow(), 0.3)).unwrap();
    assert_eq!(
        away.summary(),
        ticked.summary(),
        "a clock that is behind erases nothing"
    );
}
