//! Tests that no bytes, however damaged, panic a decoder or the ground that takes them, or make them
//! take much memory.

use std::alloc::System;
use std::sync::LazyLock;

use cap::Cap;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trodden::edit::{Brush, Stroke, Tool};
use trodden::glam::{DVec2, DVec3, Vec3};
use trodden::internal::world::{changes, load_series};
use trodden::sync::{Publisher, Subscriber};
use trodden::*;
use twox_hash::XxHash3_64;

/// Past this an allocation fails, which ends the program. It is for all tests at once.
#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, 192 << 20);

type Edits = Vec<(usize, u8)>;

fn corrupt(mut bytes: Vec<u8>, edits: &Edits, cut: usize) -> Vec<u8> {
    for &(at, byte) in edits {
        let at = at % bytes.len();
        bytes[at] = byte;
    }
    bytes.truncate(bytes.len().saturating_sub(cut));
    bytes
}

/// Corrupts bytes and mends their checksum, to test the checks that come after it.
fn forge(sealed: &[u8], edits: &Edits, cut: usize) -> Vec<u8> {
    let body = corrupt(sealed[..sealed.len() - 8].to_vec(), edits, cut);
    [&body[..], &XxHash3_64::oneshot(&body).to_le_bytes()].concat()
}

fn ground() -> Ground {
    let material = Material::new([Layer::from(Builtin::Sand).with_soil(Soil::sand(), 0.3)]);
    let terrain = Terrain::new(
        Heightfield::new(Grid::new(9, 9, vec![0.0; 81]).unwrap(), DVec2::ONE).unwrap(),
        material,
    )
    .unwrap();
    Ground::new(terrain, FieldSettings::default().with_cell_size(0.05)).unwrap()
}

/// Queues some of everything.
fn play(ground: &mut Ground) {
    let sole = Sole::from_mesh(
        &[Vec3::ZERO, Vec3::X, Vec3::new(0.0, 0.1, 0.01)],
        &[0, 1, 2],
    )
    .unwrap();
    ground
        .set_weather(Weather::default().with_wind(3.0))
        .unwrap();
    ground.reset_area(DVec2::ZERO, DVec2::ONE).unwrap();
    for shape in [
        Shape::Sole(sole),
        Shape::Wheel,
        Shape::soft(1.0, 1.0),
        Shape::Paw,
        Shape::Capsule,
    ] {
        ground
            .press(&Contact::new(shape, DVec2::splat(0.1)).swept_from(DVec2::ZERO, 9.0))
            .unwrap();
    }
    let wheel = Contact::new(Shape::Wheel, DVec2::ZERO).with_spin(0.1);
    let more = [
        wheel,
        Contact::heap(DVec2::X / 4.0, 0.01),
        Contact::blast(DVec2::ZERO, 0.3, 0.1),
    ];
    ground.press_all(&more).unwrap();
    let mut stroke = Stroke::new(Tool::Raise, Brush::new(0.2));
    stroke.to(ground, DVec3::ZERO, 0.1).unwrap();
}

struct Samples {
    tick: Vec<u8>,
    save: Vec<u8>,
    /// What has changed in the tick after the save.
    changes: Vec<u8>,
    /// A server's packets: a join and ticks, and the snapshot.
    ticks: Vec<u8>,
    part: Vec<u8>,
    /// A client's packets.
    requests: Vec<Vec<u8>>,
}

static SAMPLES: LazyLock<Samples> = LazyLock::new(|| {
    let (mut server, mut publisher) = (ground(), Publisher::default());
    play(&mut server);
    let tick = server.tick().unwrap().to_bytes();
    let (save, baseline) = changes(&server.snapshot().unwrap(), None).unwrap();
    publisher.add(0);
    let mut packets = Vec::new();
    while !packets.iter().any(|packet: &sync::Packet| packet.is_bulk) {
        packets.extend(publisher.take_packets(&mut server).unwrap());
    }
    play(&mut server);
    let next = server.tick().unwrap();
    publisher.publish(&mut server, &next).unwrap();
    packets.extend(publisher.take_packets(&mut server).unwrap());
    let (part, ticks): (Vec<_>, Vec<_>) = packets.into_iter().partition(|packet| packet.is_bulk);

    let (mut client, mut subscriber) = (ground(), Subscriber::default());
    subscriber.receive(&ticks[0].bytes).unwrap();
    for _ in 0..2 {
        play(&mut client);
        subscriber.take_input(&mut client).unwrap_err();
    }
    Samples {
        tick,
        save,
        changes: changes(&server.snapshot().unwrap(), Some(&baseline))
            .unwrap()
            .0,
        ticks: [&ticks[0].bytes, &ticks[1].bytes[1..]].concat(),
        part: part[0].bytes.clone(),
        requests: subscriber.take_packets(),
    }
});

/// Follows a server until it has run its tick, has failed, or has had time for both.
fn follow(packets: [&[u8]; 2]) -> Ground {
    let (mut client, mut subscriber) = (ground(), Subscriber::default());
    if packets
        .iter()
        .all(|bytes| subscriber.receive(bytes).is_ok())
    {
        for _ in 0..40 {
            if subscriber.update(&mut client, drop).is_err() || subscriber.is_playing() {
                break;
            }
            std::thread::sleep(std::time::Duration::from_micros(500));
        }
    }
    client
}

fn assert_usable(ground: &mut Ground) {
    ground
        .press(&Contact::new(Shape::Paw, DVec2::splat(0.1)))
        .unwrap();
    if ground.try_tick().unwrap().is_some() {
        assert!(ground.probe(DVec2::ZERO).unwrap().position.is_finite());
    }
    let passes = ground.passes(&PassSearch::new(DVec3::ZERO, 9.0)).unwrap();
    assert!(passes.iter().all(|pass| pass.age >= 0.0));
}

fn cuts() -> impl Strategy<Value = usize> {
    prop_oneof![9 => Just(0), 1 => 0..99usize]
}

/// Mostly near the ends of the bytes, where the numbers that matter are.
fn edits(length: usize) -> impl Strategy<Value = Edits> {
    let at = prop_oneof![0..160usize, length.saturating_sub(310)..length, 0..length];
    prop::collection::vec(
        (at, prop_oneof![Just(0), Just(255), Just(128), any::<u8>()]),
        1..6,
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn accidents_are_noticed(at in any::<prop::sample::Index>(), flip in 1u8..) {
        let [tick, save] = [SAMPLES.tick.clone(), SAMPLES.save.clone()].map(|mut bytes| {
            let (at, short) = (at.index(bytes.len()), bytes[..at.index(bytes.len())].to_vec());
            bytes[at] ^= flip;
            [bytes, short]
        });
        prop_assert!(tick.iter().all(|bytes| Tick::from_bytes(bytes).is_err()));
        prop_assert!(save.iter().all(|bytes| ground().load(bytes).is_err()));
    }

    #[test]
    fn a_forged_tick_is_refused_or_runs_within_the_soil(edits in edits(SAMPLES.tick.len()), cut in cuts()) {
        let mut ground = ground();
        let outcome = Tick::from_bytes(&forge(&SAMPLES.tick, &edits, cut)).and_then(|tick| ground.apply(&tick));
        prop_assert_eq!(ground.ticks(), u64::from(outcome.is_ok()));
        prop_assert!((-0.301..=2.0).contains(&ground.probe(DVec2::ZERO).unwrap().offset));
    }

    #[test]
    fn a_forged_save_is_refused_or_runs(edits in edits(SAMPLES.save.len()), cut in cuts()) {
        let mut ground = ground();
        let forged = forge(&SAMPLES.save, &edits, cut);
        match ground.load(&forged).or_else(|_| ground.load_anyway(&forged)) {
            Ok(()) => {
                assert_usable(&mut ground);
                prop_assert!(ground.save().is_ok());
            }
            Err(_) => prop_assert_eq!((ground.summary().unwrap().tiles, ground.surface()), (0, &self::ground().surface().clone())),
        }
    }

    #[test]
    fn forged_changes_are_refused_or_run(edits in edits(SAMPLES.changes.len()), cut in cuts()) {
        let (mut ground, forged) = (ground(), forge(&SAMPLES.changes, &edits, cut));
        match load_series(&mut [&mut ground], &[vec![&SAMPLES.save, &forged]], true) {
            Ok(()) => assert_usable(&mut ground),
            Err(_) => prop_assert_eq!(ground.summary().unwrap().tiles, 0),
        }
    }

    #[test]
    fn a_forged_stream_of_ticks_is_refused_or_runs(edits in edits(SAMPLES.ticks.len()), cut in cuts()) {
        let ticks = corrupt(SAMPLES.ticks.clone(), &edits, cut);
        assert_usable(&mut follow([&ticks, &SAMPLES.part]));
    }

    #[test]
    fn a_forged_snapshot_is_refused_or_runs(edits in edits(SAMPLES.part.len())) {
        // After the lane, the frame's length and the number of the transfer.
        let (frame, save) = SAMPLES.part.split_at(7);
        assert_usable(&mut follow([&SAMPLES.ticks, &[frame, &forge(save, &edits, 0)].concat()]));
    }

    #[test]
    fn a_forged_request_is_refused_and_presses_nothing_or_runs(edits in edits(400), cut in cuts(), kind in 0..2usize) {
        let (mut server, mut publisher) = (ground(), Publisher::default());
        publisher.add(0);
        publisher.set_players(0, [DVec3::ZERO]);
        let mut requests = SAMPLES.requests.clone();
        requests[kind] = forge(&requests[kind], &edits, cut);
        let [_, input] = [0, 1].map(|index| publisher.receive(0, &server, &requests[index]));
        publisher.queue_input(&mut server).unwrap();
        let tick = server.tick().unwrap();
        prop_assert!(input.is_ok() || tick.is_empty());
    }
}

/// Or the tests above would only see them refused.
#[test]
fn the_samples_are_sound() {
    let Samples {
        ticks,
        part,
        requests,
        ..
    } = &*SAMPLES;
    assert!(part[7..].starts_with(b"TRODDEN"));
    assert!((0..100).any(|_| follow([ticks, part]).ticks() == 2));
    let mut publisher = Publisher::default();
    publisher.add(0);
    publisher.set_players(0, [DVec3::ZERO]);
    assert_eq!(requests.len(), 2);
    (requests.iter()).for_each(|bytes| publisher.receive(0, &ground(), bytes).unwrap());
}
