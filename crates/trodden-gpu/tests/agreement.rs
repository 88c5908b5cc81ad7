//! The GPU gives the scalar reference's ground, to the bit. Without an adapter these tests fail.

#[path = "../../trodden/tests/ground/scenarios.rs"]
mod scenarios;

use std::sync::{Arc, LazyLock, Mutex};

use proptest::prelude::*;
use scenarios::*;
use trodden::glam::{DAffine3, DQuat, DVec2, dvec2};
use trodden::internal::executor::{Freshness, Job, JobResults, ScalarExecutor, Slot};
use trodden::*;
use trodden_gpu::{Gpu, GpuExecutor, Pipelines};

fn on(gpu: &Gpu) -> GpuExecutor {
    GpuExecutor::new(gpu.device(), gpu.queue()).unwrap()
}

fn executor() -> GpuExecutor {
    static PIPELINES: LazyLock<Pipelines> = LazyLock::new(|| {
        let gpu = Gpu::new().unwrap();
        Pipelines::new(gpu.device(), gpu.queue()).unwrap()
    });
    GpuExecutor::with_pipelines(&PIPELINES)
}

/// One executor for ground after ground, which fails if a job falls back to the CPU.
#[derive(Clone)]
struct Shared(Arc<Mutex<GpuExecutor>>);

impl Executor for Shared {
    fn name(&self) -> &'static str {
        self.0.lock().unwrap().name()
    }

    fn run(&mut self, job: Job, slots: &mut [Slot]) {
        self.0.lock().unwrap().run(job, slots);
        assert_eq!(self.name(), "gpu");
    }

    fn poll(&mut self, slots: &mut [Slot], freshness: Freshness) -> JobResults {
        self.0.lock().unwrap().poll(slots, freshness)
    }
}

#[test]
fn the_pinned_hash_holds_on_a_small_budget() {
    let mut ground = playground(executor(), 0.1);
    assert_eq!(pinned_play(&mut ground), PINNED_HASH);
    assert_eq!(ground.executor().name(), "gpu");
}

#[test]
fn tiles_that_the_budget_evicts_come_back_whole() {
    let settings = FieldSettings::default().with_memory_budget_mb(0.1);
    let snow = || level(Soil::snow(), 0.3, 400.0);
    let mut grounds = [
        ground_on(snow(), settings, executor()),
        ground_on(snow(), FieldSettings::default(), CpuExecutor::default()),
    ];
    for ground in &mut grounds {
        // There and back, with each print across an older one.
        for (step, heading) in (0..40)
            .map(|x| (x, 0.0))
            .chain((0..40).rev().map(|x| (x, 90.0)))
        {
            let boot = Contact::new(Shape::LeftBoot, dvec2(0.7 * f64::from(step), 0.0));
            press(ground, boot.with_heading(heading));
        }
    }
    let [own, reference] = &mut grounds;
    assert!(own.usage().compressed_tiles + own.usage().paged_tiles > 0);
    assert_eq!(own.summary(), reference.summary());
    assert_eq!(own.executor().name(), "gpu");
}

#[test]
fn rule_1_gives_the_hash_of_the_first_release() {
    let settings = FieldSettings::default().with_rule(1);
    assert_eq!(
        pinned_play(&mut ground_on(strips(4.0), settings, executor())),
        RULE_1_HASH
    );
}

/// `PROPTEST_CASES` asks for more.
#[test]
fn random_play_equals_the_scalar_reference() {
    let gpu = Shared(Arc::new(Mutex::new(executor())));
    proptest!(seeded(24), |((terrain, settings) in any_setting(), moves in any_moves())| {
        let mut reference = ground_on(terrain.clone(), settings, ScalarExecutor::default());
        perform(&mut reference, &moves);
        let mut ground = ground_on(terrain, settings.with_memory_budget_mb(0.1), gpu.clone());
        perform(&mut ground, &moves);
        prop_assert_eq!(ground.save(), reference.save());
        let [own, expected] = [ground, reference].map(|mut ground| {
            let mut scoops = ground.take_scoops();
            scoops.sort_by_key(|scoop| scoop.tick);
            scoops
        });
        prop_assert_eq!(own, expected);
    });
}

/// The host sees a GPU's tracks late, so where a script lands must not depend on them.
#[test]
fn scripts_over_a_terrain_and_a_tilted_mesh_equal_the_cpu() {
    let gpus = [(); 2].map(|()| Shared(Arc::new(Mutex::new(executor()))));
    let point = || (-1.9..1.9, -1.9..1.9).prop_map(DVec2::from);
    let kinds = vec![
        TrackKind::Boots,
        TrackKind::Paws,
        TrackKind::Wheel,
        TrackKind::Sled,
        TrackKind::Ball,
    ];
    let track = (prop::sample::select(kinds), point(), point())
        .prop_map(|(kind, from, to)| Track::new(kind, [from, to]).with_speed(15.0));
    let stamp = any_press().prop_map(|contact| ScriptedStamp::new(contact).with_duration(0.1));
    let parts = (
        prop::collection::vec(track, 1..3),
        prop::collection::vec(stamp, 1..4),
    );
    proptest!(seeded(8), |((tracks, stamps) in parts, turns in [-0.5..0.5, 0.0..6.0], by_uv: bool, rule in 1u32..=2)| {
        let mut script = Script::default();
        (script.tracks, script.stamps) = (tracks, stamps);
        let rotation = DQuat::from_rotation_y(turns[1]) * DQuat::from_rotation_x(turns[0]);
        let deck = deck(if by_uv { TrackMapping::Uv } else { TrackMapping::Plane });
        let deck = deck.surface().as_mesh().unwrap().clone().with_orientation(rotation.as_quat(), 0.0);
        let [own, expected] = [true, false].map(|is_gpu| {
            let surfaces: [Surface; 2] = [strips(4.0).into(), deck.clone().into()];
            let mut grounds = surfaces.map(|surface| Ground::new(surface, FieldSettings::default().with_rule(rule)).unwrap());
            grounds[1].set_pose(DAffine3::from_quat(rotation)).unwrap();
            for (ground, gpu) in grounds.iter_mut().zip(&gpus).filter(|_| is_gpu) {
                ground.set_executor(gpu.clone());
            }
            let mut playback = Playback::new(&script, 60).unwrap();
            while playback.ticks_left() > 0 {
                playback.press(&mut grounds.each_mut()).unwrap();
                grounds.iter_mut().for_each(|ground| _ = ground.tick().unwrap());
            }
            grounds.map(|mut ground| ground.summary())
        });
        prop_assert_eq!(own, expected);
    });
}

#[test]
fn more_scoops_than_the_gpu_keeps_receipts_for_are_all_reported() {
    let [own, expected] = [true, false].map(|is_gpu| {
        let mut ground = ground_of(Soil::snow(), 0.3);
        if is_gpu {
            ground.set_executor(executor());
        }
        for (tick, count) in [700, 700, 1500, 3].into_iter().enumerate() {
            for i in 0..count {
                let at = dvec2(f64::from(i % 40), f64::from(i / 40)) * 0.05;
                ground
                    .press(&Contact::scoop(at, 0.05, 0.05 + 0.05 * tick as f32).with_id(i))
                    .unwrap();
            }
            ground.tick().unwrap();
        }
        ground.synchronize();
        ground.take_scoops()
    });
    assert!(own == expected && own.len() == 2903 && own[2902].volume > 0.0);
}

/// More pieces on a tile than a workgroup takes at once, and more volume than 32 bits hold.
#[test]
fn a_dense_crowd_and_a_huge_plate_equal_the_cpu() {
    let summaries = [true, false].map(|is_gpu| {
        let mut ground = ground_of(Soil::sand(), 2.0);
        if is_gpu {
            ground.set_executor(executor());
        }
        for i in (0..700).map(f64::from) {
            let at = dvec2((i * 0.618).fract(), (i * 0.7549).fract()) + 20.0;
            ground
                .press(
                    &Contact::new(Shape::Hoof, at)
                        .with_heading(i as f32)
                        .with_mass(9.0 * i as f32),
                )
                .unwrap();
        }
        press(
            &mut ground,
            Contact::new(Shape::Box, DVec2::ZERO)
                .with_size(8.0, 8.0)
                .with_depth(2.0),
        );
        ground.summary().unwrap()
    });
    assert_eq!(summaries[0], summaries[1]);
    assert!(summaries[0].dug / (0.02 * 0.02 / 16384.0) > 2f64.powi(32));
}

#[test]
fn queries_catch_up_without_waiting() {
    let mut ground = playground(executor(), 256.0);
    press(&mut ground, Contact::new(Shape::Disc, dvec2(-1.5, 0.0)));
    assert_eq!(offset(&ground, -1.5, 0.0), 0.0);
    while !ground.refresh().unwrap() {}
    assert!(offset(&ground, -1.5, 0.0) < -0.1);
    assert!(!ground.tiles_changed_since(0).unwrap().is_empty());
}

#[test]
fn a_boot_that_stands_in_snow_gives_the_gpu_no_work() {
    let mut ground = ground_of(Soil::snow(), 0.3);
    ground.set_executor(executor());
    let boot = Contact::new(Shape::LeftBoot, DVec2::ZERO).with_mass(40.0);
    for (contact, has_work) in [
        (&boot, true),
        (&boot, false),
        (&boot.clone().with_mass(41.0), true),
    ] {
        ground.synchronize();
        let before = ground.revision();
        press(&mut ground, contact.clone());
        ground.synchronize();
        assert_eq!(ground.revision() > before, has_work);
    }
}

#[test]
fn tracks_survive_a_lost_device() {
    let gpu = Gpu::new().unwrap();
    let [mut ground, mut reference] = [
        playground(on(&gpu), 256.0),
        playground(CpuExecutor::default(), 256.0),
    ];
    for step in 0..12 {
        let boot = Contact::new(Shape::LeftBoot, dvec2(0.2 * f64::from(step) - 1.8, 0.0));
        press(&mut ground, boot.clone());
        press(&mut reference, boot);
        match step {
            3 => ground.synchronize(),
            7 => gpu.device().destroy(),
            _ => {}
        }
    }
    assert_eq!(ground.summary(), reference.summary());
    assert_eq!(ground.executor().name(), "cpu");
    ground.set_executor(executor());
    assert_eq!(pinned_play(&mut ground), pinned_play(&mut reference));
}

/// A crowd on over 4,096 tiles, whose cells come back in instalments, and a walker beside it who is watched.
#[test]
fn queries_keep_up_in_a_crowd_and_a_device_lost_halfway_loses_nothing() {
    let gpu = Gpu::new().unwrap();
    let settings = FieldSettings::default().with_cell_size(0.1);
    let sand = || level(Soil::sand(), 0.3, 400.0);
    let mut ground = ground_on(sand(), settings, on(&gpu));
    let mut reference = ground_on(sand(), settings, CpuExecutor::default());
    let spot = |i: i32| 3.2 * dvec2(f64::from(i % 66), f64::from(i / 66)) - 110.4;
    let disc = |at| {
        Contact::new(Shape::Disc, at)
            .with_size(0.4, 0.4)
            .with_depth(0.02)
    };
    let crowd = Vec::from_iter((0..66 * 66).map(|i| disc(spot(i)).with_depth(0.005)));
    for own in [&mut ground, &mut reference] {
        own.set_weather(Weather::default().with_snowfall(0.001))
            .unwrap();
        own.press_all(&crowd).unwrap();
    }
    let (walked, far) = (spot(0), spot(66 * 66 - 1));
    for frame in 0..3 {
        for own in [&mut ground, &mut reference] {
            press(own, disc(walked).with_depth(0.1 + 0.05 * frame as f32));
        }
        assert!(!ground.refresh().unwrap());
        // A query that misses the cells is what sends for them.
        ground.probe(walked);
        gpu.device()
            .poll(trodden_gpu::wgpu::PollType::wait_indefinitely())
            .unwrap();
    }
    assert!(offset(&ground, walked.x, walked.y) < -0.1);
    assert!(offset(&ground, far.x, far.y) == 0.0 && offset(&reference, far.x, far.y) < 0.0);
    // The last instalment is mapped by now, and polling frees it.
    gpu.device().destroy();
    _ = gpu.device().poll(trodden_gpu::wgpu::PollType::Poll);
    assert_eq!(ground.summary(), reference.summary());
    assert_eq!(ground.executor().name(), "cpu");
}

#[test]
fn a_tick_that_needs_a_crowds_cells_gets_them_at_once() {
    let gpu = Gpu::new().unwrap();
    let settings = FieldSettings::default().with_cell_size(0.1);
    let mut ground = ground_on(level(smooth(Soil::snow()), 0.3, 400.0), settings, on(&gpu));
    let spot = |i: i32| 3.2 * dvec2(f64::from(i % 66), f64::from(i / 66)) - 110.4;
    let crowd = (0..66 * 66).map(|i| Contact::new(Shape::Disc, spot(i)));
    ground.press_all(&Vec::from_iter(crowd)).unwrap();
    ground.tick().unwrap();
    ground.reset_area(spot(0) - 1.0, spot(0) + 1.0).unwrap();
    assert!(ground.try_tick().unwrap().is_none());
    gpu.device()
        .poll(trodden_gpu::wgpu::PollType::wait_indefinitely())
        .unwrap();
    assert!(ground.try_tick().unwrap().is_some());
    let [first, second] = [0, 1].map(|i| offset(&ground, spot(i).x, spot(i).y));
    assert!(first == 0.0 && second < -0.02);
}

#[test]
fn a_server_and_a_client_on_the_gpu_agree_through_a_late_join_and_a_prediction() {
    let [mut server, mut client] = [(); 2].map(|()| playground(executor(), 256.0));
    let (mut publisher, mut subscriber) = (sync::Publisher::default(), sync::Subscriber::default());
    press(&mut server, Contact::heap(dvec2(-0.5, 1.0), 0.03));
    publisher.add(0);
    publisher.set_players(0, [glam::DVec3::ZERO]);
    let mut played = 0;
    while played < 40 || client.ticks() < server.ticks() {
        if played < 40 {
            played += i32::from(subscriber.is_playing());
            let at = dvec2(0.08 * f64::from(played) - 1.8, 0.0);
            client.press(&Contact::new(Shape::LeftBoot, at)).unwrap();
            subscriber.take_input(&mut client).unwrap();
            for bytes in subscriber.take_packets() {
                publisher.receive(0, &server, &bytes).unwrap();
            }
            publisher.queue_input(&mut server).unwrap();
            // A tick with a command is sent at once.
            server
                .set_weather(Weather::default().with_wind(3.0))
                .unwrap();
            let tick = server.tick().unwrap();
            publisher.publish(&mut server, &tick).unwrap();
        }
        for packet in publisher.take_packets(&mut server).unwrap() {
            subscriber.receive(&packet.bytes).unwrap();
        }
        subscriber.update(&mut client, drop).unwrap();
        client.refresh().unwrap();
    }
    assert!(server.summary().unwrap().contacts > 35);
    assert!(state(&mut client) == state(&mut server));
    assert_eq!(
        (subscriber.differences(), client.executor().name()),
        (0, "gpu")
    );
}
