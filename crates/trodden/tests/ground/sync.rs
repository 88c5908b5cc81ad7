//! A server and its clients.

use std::collections::VecDeque;

use proptest::prelude::*;
use trodden::edit::{Brush, Stroke, Tool};
use trodden::glam::{DVec2, DVec3, dvec2, dvec3};
use trodden::internal::reader::{Cell, stored_tile};
use trodden::sync::{Limits, Publisher, Subscriber};
use trodden::*;

use crate::scenarios::*;

const CLIENT: u64 = 7;

/// Each way takes `delay` frames. A frame is a tick.
struct Session {
    server: Ground,
    publisher: Publisher,
    client: Ground,
    subscriber: Subscriber,
    down: VecDeque<Vec<sync::Packet>>,
    up: VecDeque<Vec<Vec<u8>>>,
    /// Bytes that the client has received of ticks and of snapshots, and that it has sent.
    bytes: [usize; 3],
    refusals: Vec<String>,
}

impl Session {
    fn new(server: Ground, client: Ground, delay: usize) -> Self {
        let mut publisher = Publisher::default();
        publisher.add(CLIENT);
        publisher.set_players(CLIENT, [DVec3::ZERO]);
        Self {
            server,
            publisher,
            client,
            subscriber: Subscriber::default(),
            down: vec![Vec::new(); delay].into(),
            up: vec![Vec::new(); delay].into(),
            bytes: [0; 3],
            refusals: Vec::new(),
        }
    }

    fn joined(soil: Soil, delay: usize) -> Self {
        let mut session = Self::new(ground_of(soil.clone(), 0.3), ground_of(soil, 0.3), delay);
        session.until(|session| session.subscriber.is_complete());
        session
    }

    fn frame(&mut self) {
        self.subscriber.take_input(&mut self.client).unwrap();
        self.publisher.queue_input(&mut self.server).unwrap();
        let tick = self.server.tick().unwrap();
        self.publisher.publish(&mut self.server, &tick).unwrap();
        self.exchange();
    }

    fn exchange(&mut self) {
        self.up.push_back(self.subscriber.take_packets());
        for bytes in self.up.pop_front().unwrap() {
            self.bytes[2] += bytes.len();
            let outcome = self.publisher.receive(CLIENT, &self.server, &bytes);
            self.refusals
                .extend(outcome.err().map(|error| error.to_string()));
        }
        self.down
            .push_back(self.publisher.take_packets(&mut self.server).unwrap());
        for packet in self.down.pop_front().unwrap() {
            self.bytes[usize::from(packet.is_bulk)] += packet.bytes.len();
            self.subscriber.receive(&packet.bytes).unwrap();
        }
        self.subscriber.update(&mut self.client, drop).unwrap();
        self.client.refresh().unwrap();
    }

    fn frames(&mut self, count: usize) {
        (0..count).for_each(|_| self.frame());
    }

    fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..60_000 {
            if is_done(self) {
                return;
            }
            self.frame();
            // Parts are encoded on other threads.
            std::thread::sleep(std::time::Duration::from_micros(300));
        }
        panic!("it never happens");
    }

    /// Brings the client to the server's tick, and checks that they have the same save.
    fn assert_agreement(&mut self) {
        self.until(|session| session.subscriber.is_complete());
        // A command is sent at once.
        self.server.set_weather(self.server.weather()).unwrap();
        self.frame();
        for _ in 0..10_000 {
            if self.client.ticks() == self.server.ticks() && self.subscriber.is_complete() {
                break;
            }
            self.exchange();
            std::thread::sleep(std::time::Duration::from_micros(300));
        }
        assert_eq!(self.client.summary(), self.server.summary());
        assert!(state(&mut self.client) == state(&mut self.server));
    }

    /// The offset of a cell as the client draws it, in metres.
    fn drawn(&mut self, at: DVec2) -> f32 {
        let cell = (at / 0.02).floor().as_ivec2();
        let (cells, _) = stored_tile(&mut self.client, cell >> 5).unwrap().unwrap();
        f32::from(cells[((cell.y & 31) * 32 + (cell.x & 31)) as usize].offset()) * Cell::UNIT
    }
}

fn wheel(tick: u32, speed: f64, z: f64) -> Contact {
    let x = |tick: f64| speed * tick / 60.0;
    let (from, to) = (x(f64::from(tick) - 1.0), x(tick.into()));
    let wheel = Contact::new(Shape::Wheel, dvec2(to, z)).with_heading(90.0);
    wheel.with_rolled(to).swept_from(dvec2(from, z), 90.0)
}

fn disc(x: f64) -> Contact {
    Contact::new(Shape::Disc, dvec2(x, 0.0))
        .with_size(0.3, 0.3)
        .with_depth(0.1)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_client_that_joins_in_any_play_ends_with_the_servers_save(
        (rule, moves) in prop_oneof![(Just(1), moves_of(any_press())), (Just(2), any_moves())],
        joins in any::<prop::sample::Index>(),
    ) {
        let settings = FieldSettings::default().with_rule(rule).with_memory_budget_mb(0.1);
        let [server, client] = [(); 2].map(|()| ground_on(strips(4.0), settings, CpuExecutor::default()));
        let mut session = Session::new(server, client, 1);
        let (before, after) = moves.split_at(joins.index(moves.len()));
        perform(&mut session.server, before);
        for one in after {
            queue(&mut session.server, one);
            if let Move::Wait(count) = one {
                session.frames(*count as usize);
            }
        }
        session.assert_agreement();
        prop_assert_eq!(session.subscriber.differences(), 0);
    }
}

#[test]
fn a_late_joiner_plays_near_its_player_while_the_rest_arrives_and_the_server_drives_on() {
    let mut server = ground_of(Soil::snow(), 0.3);
    server
        .set_weather(Weather::default().with_snowfall(0.001))
        .unwrap();
    for tick in 0..380 {
        for row in -4..4 {
            server
                .press(&wheel(tick, 30.0, 25.0 * f64::from(row)))
                .unwrap();
        }
        server.tick().unwrap();
    }
    (0..120).for_each(|_| drop(server.tick()));
    let whole = server.save().unwrap().len();
    let mut session = Session::new(server, ground_of(Soil::snow(), 0.3), 2);
    session
        .publisher
        .set_players(CLIENT, [dvec3(150.0, 0.0, 50.0)]);
    session.until(|session| session.subscriber.is_playing());
    let offset = |x, z| session.client.probe(dvec2(x, z)).unwrap().offset;
    assert!(offset(150.0, 50.0) < -0.05 && offset(10.0, -100.0) == 0.0);
    assert!(
        session.bytes[1] < whole / 4,
        "{} of {whole}",
        session.bytes[1]
    );
    assert!(
        session
            .client
            .save()
            .unwrap_err()
            .to_string()
            .contains("yet to arrive")
    );

    // Across ruts that the client lacks.
    for tick in 0..100 {
        session.server.press(&wheel(tick, 30.0, -99.9)).unwrap();
        session.frame();
    }
    session.assert_agreement();
    assert_eq!(session.subscriber.differences(), 0);
}

#[test]
fn a_wheel_takes_a_few_bytes_a_tick_and_what_stands_still_takes_none() {
    let mut session = Session::joined(Soil::snow(), 0);
    session.bytes = [0; 3];
    for tick in 0..600 {
        for row in 0..16 {
            session
                .server
                .press(&wheel(tick, 7.0 + f64::from(row) / 3.0, row.into()))
                .unwrap();
        }
        session.frame();
    }
    assert!(session.bytes[0] < 600 * 16 * 4, "{:?}", session.bytes);
    for tick in 0..40 * 60 {
        if tick == 20 * 60 {
            session.bytes = [0; 3];
        }
        (0..10).for_each(|index| session.server.press(&disc(-f64::from(index + 2))).unwrap());
        session.client.press(&disc(-1.0)).unwrap();
        session.frame();
    }
    assert!(
        session.bytes.iter().sum::<usize>() < 20 * 25,
        "{:?}",
        session.bytes
    );
    session.publisher.queue_input(&mut session.server).unwrap();
    assert_eq!(
        session.server.take_tick().contact_count(),
        1,
        "the client still stands there"
    );
    session.assert_agreement();
}

#[test]
fn a_print_is_drawn_at_once_and_stays_as_it_is_when_the_server_confirms_it() {
    let mut session = Session::joined(Soil::snow(), 6);
    session.client.press(&disc(0.0)).unwrap();
    session.frame();
    assert_eq!(session.client.probe(DVec2::ZERO).unwrap().offset, 0.0);
    for _ in 0..90 {
        assert!((session.drawn(DVec2::ZERO) + 0.1).abs() < 0.001);
        session.frame();
    }
    assert!(session.client.probe(DVec2::ZERO).unwrap().offset < -0.099);
    session.assert_agreement();
}

#[test]
fn a_predicted_heap_is_poured_once_and_does_not_spread_twice() {
    let mut session = Session::joined(Soil::sand(), 6);
    session
        .client
        .press(&Contact::heap(DVec2::ZERO, 0.05))
        .unwrap();
    let mut heights = Vec::new();
    for _ in 0..120 {
        session.frame();
        heights.push(session.drawn(DVec2::ZERO));
    }
    let last = session.server.probe(DVec2::splat(0.01)).unwrap().offset;
    assert!(
        last > 0.15 && (heights[119] - last).abs() < 0.01,
        "{last} {heights:?}"
    );
    assert!(
        heights.windows(2).all(|two| two[1] < two[0] + 0.003),
        "{heights:?}"
    );
}

#[test]
fn input_past_the_limits_is_refused_whole_and_its_prediction_goes() {
    let wide = disc(1.0).with_size(6.0, 1.0);
    let cases = [
        (vec![disc(21.0)], "distance of a client's contact"),
        (
            vec![disc(1.0).with_size(5.0, 4.0).swept_from(DVec2::X, 170.0); 10],
            "contacts in 3 seconds",
        ),
        (vec![wide], "size of a client's contact"),
        (vec![Contact::heap(DVec2::X, 1.5)], "volume"),
        (vec![disc(1.0); 7000], "number of contacts in a packet"),
        (
            vec![Contact::scoop(DVec2::X, 0.3, 0.1); 101],
            "contacts in 3 seconds",
        ),
    ];
    for (contacts, cause) in cases {
        let mut session = Session::joined(Soil::snow(), 0);
        session.client.press(&disc(0.0)).unwrap();
        session.client.press_all(&contacts).unwrap();
        session.frames(70);
        assert!(
            session.refusals[0].contains(cause),
            "{:?}",
            session.refusals
        );
        assert_eq!(session.server.summary().unwrap().contacts, 0);
        assert_eq!(session.drawn(DVec2::ZERO), 0.0);
        session.client.press(&disc(0.0)).unwrap();
        session.frames(5);
        assert!(session.server.probe(DVec2::ZERO).unwrap().offset < -0.099);
    }
    let mut session = Session::joined(Soil::snow(), 0);
    session
        .publisher
        .set_limits(Limits::default().with_earthworks(false));
    session
        .client
        .press(&Contact::blast(DVec2::ZERO, 1.0, 0.2))
        .unwrap();
    session.frames(5);
    assert!(session.refusals[0].contains("an earthwork"));
    let large = vec![0; Limits::MAX_PACKET + 1];
    assert!(
        session
            .publisher
            .receive(CLIENT, &session.server, &large)
            .is_err()
    );
}

#[test]
fn a_client_that_keeps_pressing_too_fast_is_held_to_its_rate() {
    let mut session = Session::joined(Soil::snow(), 0);
    session
        .publisher
        .set_limits(Limits::default().with_rate(100.0));
    for tick in 0..600 {
        (0..10).for_each(|row| session.client.press(&wheel(tick, 1.0, row.into())).unwrap());
        session.frame();
    }
    // 10 seconds, and the 3 that it may save up.
    let contacts = session.server.summary().unwrap().contacts;
    assert!((1200..=1300).contains(&contacts), "{contacts}");
}

#[test]
fn a_clients_own_shape_reaches_the_server() {
    let mut session = Session::joined(Soil::snow(), 3);
    let corners = [(-1.0, -1.0), (1.0, -1.0), (0.0, 1.0)].map(|(x, z)| dvec3(x, 0.0, z).as_vec3());
    let sole = Sole::from_mesh(&corners, &[0, 1, 2]).unwrap();
    for tick in 0..10 {
        let contact = Contact::new(Shape::Sole(sole.clone()), dvec2(tick.into(), 0.0));
        session
            .client
            .press(&contact.with_size(0.3, 0.3).with_depth(0.05))
            .unwrap();
        session.frame();
    }
    session.frames(20);
    assert!(
        session.refusals.is_empty()
            && session.server.probe(dvec2(9.0, 0.0)).unwrap().offset < -0.04
    );
    session.assert_agreement();
}

#[test]
fn a_sector_that_differs_is_reported_and_repaired_alone() {
    let mut session = Session::joined(Soil::sand(), 3);
    for tick in 0..200 {
        session.server.press(&wheel(tick, 30.0, 5.0)).unwrap();
        session.frame();
    }
    // The client's soil is another for a while, so it gives other cells.
    let own = session.client.surface().material().clone();
    session
        .client
        .set_material(level(Soil::mud(), 0.3, 400.0).material().clone())
        .unwrap();
    session
        .server
        .press(&Contact::new(Shape::Wheel, dvec2(5.0, 8.0)))
        .unwrap();
    session.frames(6);
    session.client.set_material(own).unwrap();
    session.bytes = [0; 3];
    session.until(|session| session.bytes[1] > 0);
    for tick in 200..300 {
        session.server.press(&wheel(tick, 30.0, 5.0)).unwrap();
        session.frame();
    }
    session.assert_agreement();
    assert!(session.subscriber.differences() > 0);
    assert!(session.bytes[1] < session.server.save().unwrap().len() / 3);
}

#[test]
fn the_servers_edits_arrive_and_a_clients_are_undone() {
    let mut session = Session::joined(Soil::snow(), 2);
    let mut stroke = Stroke::new(Tool::Raise, Brush::new(3.0));
    for step in 0..10 {
        stroke
            .to(&mut session.server, dvec3(step.into(), 0.0, 0.0), 0.1)
            .unwrap();
        session.server.press(&disc(step.into())).unwrap();
        session.frame();
    }
    session.frames(5);
    Stroke::new(Tool::Lower, Brush::new(3.0))
        .to(&mut session.client, DVec3::ZERO, 0.1)
        .unwrap();
    let error = session
        .subscriber
        .take_input(&mut session.client)
        .unwrap_err();
    assert!(error.to_string().contains("only the server"));
    session.assert_agreement();
    assert_eq!(session.client.surface(), session.server.surface());
    assert_eq!(session.subscriber.differences(), 0);
}

#[test]
fn a_load_on_either_side_leads_to_a_new_join() {
    let mut session = Session::joined(Soil::snow(), 2);
    let blank = session.server.save().unwrap();
    session.server.press(&disc(0.0)).unwrap();
    session.frames(70);
    session.server.load(&blank).unwrap();
    session.server.press(&disc(2.0)).unwrap();
    session.until(|session| session.client.probe(dvec2(2.0, 0.0)).unwrap().offset < 0.0);
    session.assert_agreement();

    session.client.load(&blank).unwrap();
    assert!(
        session
            .subscriber
            .update(&mut session.client, drop)
            .is_err()
    );
    session.assert_agreement();
}

#[test]
fn a_client_on_another_level_or_of_another_rule_is_told_so() {
    let rule_1 = Ground::new(
        level(Soil::snow(), 0.3, 400.0),
        FieldSettings::default().with_rule(1),
    );
    for (server, cause) in [
        (ground_of(Soil::snow(), 0.2), "other ground"),
        (rule_1.unwrap(), "rule 1"),
    ] {
        let mut session = Session::new(server, ground_of(Soil::snow(), 0.3), 0);
        let error = loop {
            for packet in session.publisher.take_packets(&mut session.server).unwrap() {
                session.subscriber.receive(&packet.bytes).unwrap();
            }
            if let Err(error) = session.subscriber.update(&mut session.client, drop) {
                break error.to_string();
            }
            assert!(!session.subscriber.is_playing());
        };
        assert!(error.contains(cause) && session.subscriber.take_packets().is_empty());
    }
}

#[test]
fn a_client_that_loses_its_server_in_a_join_goes_on_alone_without_its_prediction() {
    let mut server = ground_of(Soil::snow(), 0.3);
    (0..380).for_each(|tick| press(&mut server, wheel(tick, 30.0, 9.0)));
    let mut session = Session::new(server, ground_of(Soil::snow(), 0.3), 20);
    session.until(|session| session.subscriber.is_playing());
    session.client.press(&disc(0.0)).unwrap();
    session.frame();
    assert!(!session.subscriber.is_complete() && session.drawn(DVec2::ZERO) < -0.09);
    session.client.reset().unwrap();
    assert!(session.client.try_tick().unwrap().is_some());
    session.client.refresh().unwrap();
    assert!(session.client.save().is_ok() && session.drawn(DVec2::ZERO) == 0.0);
}

#[test]
fn an_edit_that_is_undone_between_a_join_and_the_next_tick_is_undone_for_the_joiner() {
    let mut session = Session::new(
        ground_of(Soil::snow(), 0.3),
        ground_of(Soil::snow(), 0.3),
        0,
    );
    let level = session.server.surface().clone();
    let mut stroke = Stroke::new(Tool::CutHole, Brush::new(3.0));
    stroke.to(&mut session.server, DVec3::ZERO, 0.1).unwrap();
    session.exchange();
    session.server.set_surface(level.clone());
    session.assert_agreement();
    assert_eq!(session.client.surface(), &level);
}

#[test]
fn what_stands_still_is_pressed_once_the_server_knows_where_its_player_is() {
    let mut session = Session::joined(Soil::snow(), 0);
    for players in [None, Some(DVec3::ZERO)] {
        assert_eq!(session.server.summary().unwrap().contacts, 0);
        session.publisher.set_players(CLIENT, players);
        for _ in 0..200 {
            session.client.press(&disc(0.0)).unwrap();
            session.frame();
        }
    }
    assert!(session.server.probe(DVec2::ZERO).unwrap().offset < -0.099);
}
