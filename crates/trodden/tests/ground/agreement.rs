//! The same ticks give the same ground, however they are run and however they arrive.

use proptest::prelude::*;
use trodden::glam::{DVec2, UVec2, dvec2};
use trodden::internal::executor::ScalarExecutor;
use trodden::*;

use crate::scenarios::*;

#[test]
fn the_pinned_hash_holds_on_both_host_executors() {
    assert_eq!(
        pinned_play(&mut playground(ScalarExecutor::default(), 256.0)),
        PINNED_HASH
    );
    assert_eq!(
        pinned_play(&mut playground(CpuExecutor::default(), 0.1)),
        PINNED_HASH
    );
}

#[test]
fn rule_1_gives_the_hash_of_the_first_release() {
    let settings = FieldSettings::default().with_rule(1);
    assert_eq!(
        pinned_play(&mut ground_on(
            strips(4.0),
            settings,
            ScalarExecutor::default()
        )),
        RULE_1_HASH
    );
    assert_eq!(
        pinned_play(&mut ground_on(
            strips(4.0),
            settings,
            CpuExecutor::default()
        )),
        RULE_1_HASH
    );
}

/// So many that the CPU does not keep the weights of their rims.
#[test]
fn a_vast_tick_equals_the_scalar_reference() {
    let grain = |i: u32| {
        let at = dvec2(
            (f64::from(i) * 0.618_034).fract(),
            (f64::from(i) * 0.754_878).fract(),
        );
        Contact::new(Shape::Disc, (at * 8.0).floor() * 0.16 + 0.01 * at).with_size(0.04, 0.04)
    };
    let contacts: Vec<_> = (0..400_000).map(grain).collect();
    let [mut reference, mut fast] = [(); 2].map(|()| ground_of(Soil::sand(), 0.3));
    reference.set_executor(ScalarExecutor::default());
    for ground in [&mut reference, &mut fast] {
        ground.press_all(&contacts).unwrap();
        ground.tick().unwrap();
    }
    assert_eq!(fast.summary(), reference.summary());
    assert!(fast.summary().unwrap().raised > 0.0);
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn simd_and_threads_equal_the_scalar_reference((terrain, settings) in any_setting(), moves in any_moves(), threads in 1usize..5) {
        let mut reference = ground_on(terrain.clone(), settings, ScalarExecutor::default());
        perform(&mut reference, &moves);
        let mut fast = ground_on(terrain, settings.with_memory_budget_mb(0.1), CpuExecutor::default());
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| perform(&mut fast, &moves));
        prop_assert_eq!(fast.summary(), reference.summary());
        prop_assert_eq!(fast.take_scoops(), reference.take_scoops());
    }

    #[test]
    fn a_tick_runs_by_its_own_rule_on_any_ground(old in moves_of(any_press()), new in any_moves()) {
        let mut first = ground_on(strips(4.0), FieldSettings::default().with_rule(1), CpuExecutor::default());
        let [mut replayed, mut loaded] = [256.0, 0.1].map(|budget| playground(CpuExecutor::default(), budget));
        for tick in perform(&mut first, &old) {
            replayed.apply(&Tick::from_bytes(&tick.to_bytes()).unwrap()).unwrap();
        }
        prop_assert_eq!(replayed.summary(), first.summary());
        loaded.load(&first.save().unwrap()).unwrap();
        prop_assert_eq!(perform(&mut loaded, &new), perform(&mut replayed, &new));
        prop_assert_eq!(loaded.summary(), replayed.summary());
    }

    #[test]
    fn the_order_of_contacts_in_a_tick_does_not_matter(
        contacts in prop::collection::vec(any_contact(), 2..12).prop_flat_map(|all| (Just(all.clone()), Just(all).prop_shuffle())),
    ) {
        let [first, second] = [contacts.0, contacts.1].map(|order| {
            let mut ground = playground(CpuExecutor::default(), 256.0);
            perform(&mut ground, &order.into_iter().map(Move::Press).collect::<Vec<_>>());
            ground.summary()
        });
        prop_assert_eq!(first, second);
    }

    #[test]
    fn the_volumes_add_up_to_the_cells_and_sand_packs_nothing(
        (terrain, settings) in any_setting(),
        moves in any_moves(),
        is_sand: bool,
    ) {
        let sand = Terrain::new(terrain.heightfield().clone(), level(Soil::sand(), 0.3, 4.0).material().clone());
        let mut ground = Ground::new(if is_sand { sand.unwrap() } else { terrain }, settings).unwrap();
        let moves: Vec<_> = moves.into_iter().filter(|one| matches!(one, Move::Press(_) | Move::Wait(_))).collect();
        perform(&mut ground, &moves);
        settle(&mut ground);
        let (summary, cells) = (ground.summary().unwrap(), volume_of_cells(&mut ground));
        let from_outside = summary.added - summary.taken - summary.brushed;
        let unit = settings.cell_size.powi(2) / 16384.0;
        prop_assert!((cells - from_outside + summary.packed).abs() < unit / 2.0, "{cells} {summary:?}");
        prop_assert!(if is_sand { summary.packed == 0.0 } else { summary.packed >= 0.0 }, "{summary:?}");
    }

    /// After a reset, even of nothing, a tick leaves out no tile.
    #[test]
    fn under_rule_1_leaving_out_contacts_that_stand_still_changes_nothing(
        standing in prop::collection::vec(any_press(), 1..12),
        moves in moves_of(any_press()),
        slumps: bool,
    ) {
        let terrain = if slumps { strips(4.0) } else { level(Soil::snow(), 0.3, 4.0) };
        let summaries = [false, true].map(|is_thorough| {
            let mut ground = Ground::new(terrain.clone(), FieldSettings::default().with_rule(1)).unwrap();
            for (tick, one) in moves.iter().enumerate() {
                let down = standing.iter().enumerate().filter(|(foot, _)| (tick + foot) % 7 > 0);
                down.for_each(|(_, contact)| ground.press(contact).unwrap());
                queue(&mut ground, one);
                if is_thorough {
                    ground.reset_area(DVec2::splat(99.0), DVec2::splat(99.0)).unwrap();
                }
                ground.tick().unwrap();
            }
            ground.summary()
        });
        prop_assert_eq!(&summaries[0], &summaries[1]);
    }

    /// One peer is loaded anew before each tick, and another has its surface set again.
    #[test]
    fn peers_agree_on_which_contacts_stand_still(
        standing in prop::collection::vec(any_contact().prop_filter("it would pour on", |contact| !matches!(contact.action, Action::Heap { .. })), 1..12),
        moves in any_moves(),
        slumps: bool,
    ) {
        let terrain = if slumps { strips(4.0) } else { level(Soil::snow(), 0.3, 4.0) };
        let [mut server, mut joiner, mut painter] = [(); 3].map(|()| Ground::new(terrain.clone(), FieldSettings::default()).unwrap());
        for (tick, one) in moves.iter().enumerate() {
            joiner.load(&server.save().unwrap()).unwrap();
            painter.set_surface(terrain.clone());
            let down = standing.iter().enumerate().filter(|(foot, _)| (tick + foot) % 17 > 0);
            down.for_each(|(_, contact)| queue(&mut server, &Move::Press(contact.clone())));
            if tick % 4 == 0 {
                queue(&mut server, one);
            }
            let tick = server.tick().unwrap();
            for peer in [&mut joiner, &mut painter] {
                peer.apply(&tick).unwrap();
                prop_assert_eq!(peer.save(), server.save());
            }
        }
    }

    /// Also: saving in mid-settle and resuming equals never stopping.
    #[test]
    fn two_peers_and_a_late_joiner_reach_one_hash(early in any_moves(), late in any_moves()) {
        let [mut server, mut peer, mut joiner] = [256.0, 0.1, 0.1].map(|budget| playground(CpuExecutor::default(), budget));
        let receive = |ground: &mut Ground, ticks: &[Tick]| {
            ticks.iter().for_each(|tick| ground.apply(&Tick::from_bytes(&tick.to_bytes()).unwrap()).unwrap());
        };
        receive(&mut peer, &perform(&mut server, &early));
        joiner.load(&server.save().unwrap()).unwrap();
        let ticks = perform(&mut server, &late);
        receive(&mut peer, &ticks);
        receive(&mut joiner, &ticks);
        prop_assert_eq!(peer.summary(), server.summary());
        prop_assert_eq!(joiner.summary(), server.summary());
    }

    /// From a millimetre to the largest size, on the finest and the coarsest cells.
    #[test]
    fn extreme_contacts_stay_within_the_soil(
        mut contact in any_contact(),
        (width, length, sweep) in (-3.0f32..1.6, -3.0f32..1.6, -3.0f32..1.3),
        cell_size in prop::sample::select(vec![0.005, 0.25]),
        depth in prop::sample::select(vec![0.01, 2.0]),
    ) {
        (contact.size, contact.at) = ([width, length].map(|size| 10f32.powf(size)).into(), contact.at / 4.0);
        (contact.sweep, contact.depth) = (contact.sweep * 10f32.powf(sweep), contact.depth.map(|depth| depth * 8.0));
        let summaries = [true, false].map(|is_scalar| {
            let settings = FieldSettings::default().with_cell_size(cell_size);
            let mut ground = Ground::new(level(Soil::sand(), depth, 0.6), settings).unwrap();
            if is_scalar {
                ground.set_executor(ScalarExecutor::default());
            }
            perform(&mut ground, &[Move::Press(contact.clone())]);
            let heights = ground.height_patch(DVec2::splat(-0.3), DVec2::splat(0.3), UVec2::splat(30)).unwrap();
            assert!(heights.samples().iter().all(|height| (-0.001..=depth + 2.001).contains(height)));
            ground.summary()
        });
        prop_assert_eq!(&summaries[0], &summaries[1]);
    }
}

/// The noise that tears a print repeats every 6.4 m.
#[test]
fn a_boot_leaves_the_same_print_far_from_the_origin() {
    let print = |side: f64, centre: DVec2| {
        let mut ground =
            Ground::new(level(Soil::snow(), 0.3, side), FieldSettings::default()).unwrap();
        press(
            &mut ground,
            Contact::new(Shape::LeftBoot, centre + 0.013)
                .with_heading(33.0)
                .with_mass(80.0),
        );
        ground
            .height_patch(centre - 0.4, centre + 0.4, UVec2::splat(41))
            .unwrap()
    };
    let near = print(10.0, DVec2::ZERO);
    assert!(near.samples().iter().any(|&height| height < 0.1));
    for far in [
        print(20_000.0, dvec2(8000.0, -8000.0)),
        print(2.0e6, dvec2(-900_000.0, 700_000.0)),
    ] {
        assert!(
            near.samples()
                .iter()
                .zip(far.samples().iter())
                .all(|(a, b)| (a - b).abs() < 1.0e-6)
        );
    }
}

#[test]
fn a_contact_takes_32_bytes_on_the_wire() {
    let mut ground = ground_of(Soil::snow(), 0.3);
    assert_eq!(ground.take_tick().to_bytes().len(), 26);
    (0..100).for_each(|i| {
        ground
            .press(&Contact::new(Shape::Wheel, dvec2(i.into(), 0.0)))
            .unwrap()
    });
    assert_eq!(ground.take_tick().to_bytes().len(), 26 + 3200);
}

#[test]
fn a_tick_out_of_turn_or_with_an_unknown_shape_is_refused() {
    let [mut server, mut client] = [(); 2].map(|()| ground_of(Soil::snow(), 0.3));
    let custom = Contact::new(shapes().pop().unwrap(), DVec2::ZERO);
    press(&mut server, custom.clone());
    server.press(&custom).unwrap();
    let second = server.tick().unwrap();
    assert_eq!(
        client.apply(&second).unwrap_err().to_string(),
        "tick 1 arrived where tick 0 is due"
    );
    client.tick().unwrap();
    assert!(
        client
            .apply(&second)
            .unwrap_err()
            .to_string()
            .contains("a shape that no earlier tick brought")
    );
    assert!(client.queue(&second).is_err());
    assert_eq!(client.summary().unwrap().tiles, 0);
}

#[test]
fn a_shape_that_came_in_a_refused_tick_is_sent_again() {
    let [mut server, mut client] = [(); 2].map(|()| ground_of(Soil::snow(), 0.3));
    let custom = Contact::new(shapes().pop().unwrap(), DVec2::ZERO);
    server
        .press_all(&vec![custom.clone().with_size(40.0, 40.0); 9000])
        .unwrap();
    assert!(server.tick().is_err());
    server.press(&custom).unwrap();
    client.apply(&server.tick().unwrap()).unwrap();
    assert!(offset(&client, 0.0, 0.0) < -0.01);
}

#[test]
fn a_server_merges_the_contacts_that_its_clients_queued() {
    let [mut server, mut client] = [(); 2].map(|()| ground_of(Soil::snow(), 0.3));
    client
        .press(&Contact::new(shapes().pop().unwrap(), dvec2(3.0, 0.0)))
        .unwrap();
    server
        .press(&Contact::new(Shape::Disc, DVec2::ZERO))
        .unwrap();
    client
        .set_weather(Weather::default().with_wind(9.0))
        .unwrap();
    server.queue(&client.take_tick().contacts_only()).unwrap();
    client.apply(&server.tick().unwrap()).unwrap();
    assert!(offset(&client, 0.0, 0.0) < -0.1 && offset(&client, 3.0, 0.0) < -0.1);
    assert_eq!(hash(&mut client), hash(&mut server));
    assert_eq!(server.weather(), Weather::default());
}
