//! Grounds that follow a server.

use bevy::prelude::*;
use bevy_trodden::prelude::*;

use crate::support::*;

fn client() -> (Game, Entity) {
    let mut game = Game::server(());
    let ground = game.spawn((snow(), Replica::default()));
    (game, ground)
}

fn walk(server: &mut Game, z: f32, frames: u8) {
    let deformer = server.spawn(block(0.0, z));
    (0..frames).for_each(|frame| server.go(deformer, Vec3::new(f32::from(frame) / 10.0, DEPTH, z)));
}

#[test]
fn a_players_print_shows_after_one_round_trip() {
    let ((mut server, truth), (mut client, copy)) = (Game::snowy(), client());
    let foot = client.spawn(block(0.0, 0.0));
    client.update();
    client.world_mut().despawn(foot);
    // A network may be served less often than frames are drawn.
    client.frames(5);
    assert_eq!(
        (
            client.depth(copy, 0.0, 0.0),
            client.get::<Ground>(copy).ticks()
        ),
        (0.0, 0)
    );

    for input in client.get::<Replica>(copy).take_input() {
        server.get::<Ground>(truth).queue(&input).unwrap();
    }
    server.update();
    for ticked in server.heard::<Ticked>() {
        client.get::<Replica>(copy).receive(ticked.tick);
    }
    client.update();
    assert_near(client.depth(copy, 0.0, 0.0), 0.05, 0.002);
    assert_eq!(client.summary(copy), server.summary(truth));
}

#[test]
fn ticks_may_come_twice_out_of_order_and_before_the_snapshot() {
    let ((mut server, truth), (mut client, copy)) = (Game::snowy(), client());
    walk(&mut server, 0.0, 10);
    let snapshot = server.get::<Ground>(truth).save().unwrap();
    walk(&mut server, 1.0, 30);
    let ticks = &server.heard::<Ticked>()[5..];
    for ticked in ticks.iter().rev().chain(ticks) {
        client.get::<Replica>(copy).receive(ticked.tick.clone());
    }
    client.frames(3);
    assert_eq!(client.get::<Replica>(copy).backlog(), 35);

    client.get::<Ground>(copy).load(&snapshot).unwrap();
    client.update();
    assert_eq!(
        client.get::<Replica>(copy).backlog(),
        30 - 12,
        "it catches up over several frames"
    );
    client.frames(2);
    assert_eq!(client.summary(copy).hash, server.summary(truth).hash);
}

#[test]
fn input_that_is_never_taken_is_bounded_and_warned_of() {
    let (mut client, copy) = client();
    client.spawn(block(0.0, 0.0));
    client.set_rate(10.0);
    client.frames(110);
    assert_eq!(client.get::<Replica>(copy).take_input().len(), 600);
    assert_eq!(times_logged("nothing calls `take_input`"), 1);
}
