//! The same ticks give the same ground, however they are run and however they arrive.

use proptest::prelude::*;
use trodden::glam::{DVec2, UVec2, dvec2};
use trodden::internal::ScalarExecutor;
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

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn simd_and_threads_equal_the_scalar_reference(moves in any_moves(), threads in 1usize..5) {
        let mut reference = playground(ScalarExecutor::default(), 256.0);
        perform(&mut reference, &moves);
        let mut fast = playground(CpuExecutor::default(), 0.1);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| perform(&mut fast, &moves));
        prop_assert_eq!(fast.summary(), reference.summary());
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
    fn volume_is_conserved(moves in any_moves()) {
        let mut ground = playground(CpuExecutor::default(), 256.0);
        let moves: Vec<_> = moves.into_iter().filter(|one| matches!(one, Move::Press(_) | Move::Wait(_))).collect();
        perform(&mut ground, &moves);
        let mut units = 0;
        for tile in ground.tiles() {
            let cells = internal::read_tile(&mut ground, tile).unwrap().unwrap();
            units += cells.iter().map(|cell| i64::from(cell.offset())).sum::<i64>();
        }
        let (summary, unit) = (ground.summary().unwrap(), 0.02 * 0.02 / 16384.0);
        prop_assert_eq!(units, ((summary.raised - summary.dug - summary.brushed) / unit).round() as i64);
        prop_assert!((summary.dug - summary.raised - summary.packed).abs() < unit / 100.0);
        prop_assert!(summary.raised <= summary.dug);
    }

    /// After a new surface, even an equal one, a tick leaves out no tile.
    #[test]
    fn leaving_out_contacts_that_stand_still_changes_nothing(
        standing in prop::collection::vec(any_contact(), 1..12),
        moves in any_moves(),
        slumps: bool,
    ) {
        let terrain = if slumps { strips(4.0) } else { level(Soil::snow(), 0.3, 4.0) };
        let summaries = [false, true].map(|is_thorough| {
            let mut ground = Ground::new(terrain.clone(), FieldSettings::default()).unwrap();
            for (tick, one) in moves.iter().enumerate() {
                let down = standing.iter().enumerate().filter(|(foot, _)| (tick + foot) % 7 > 0);
                down.for_each(|(_, contact)| ground.press(contact).unwrap());
                queue(&mut ground, one);
                if is_thorough {
                    ground.set_surface(terrain.clone());
                }
                ground.tick().unwrap();
            }
            ground.summary()
        });
        prop_assert_eq!(&summaries[0], &summaries[1]);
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
            press(&mut ground, contact.clone());
            let heights = ground.height_patch(DVec2::splat(-0.3), DVec2::splat(0.3), UVec2::splat(30)).unwrap();
            assert!(heights.samples().iter().all(|height| (-0.001..=depth + 1.001).contains(height)));
            ground.summary()
        });
        prop_assert_eq!(&summaries[0], &summaries[1]);
    }
}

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
        print(2.0e6, dvec2(-900_000.0, 700_000.2)),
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
