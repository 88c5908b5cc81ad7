//! A server and a client over bevy_replicon, in one process.

use bevy::math::DVec2;
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_replicon::prelude::*;
use bevy_replicon::test_app::{ServerTestAppExt, TestClientEntity};
use bevy_trodden::prelude::*;
use bevy_trodden::{GroundSubscriber, InputRefused};

use crate::support::*;

struct Pair {
    server: Game,
    client: Game,
    /// Of Trodden's messages, both ways.
    bytes: usize,
}

impl Pair {
    /// Both have those grounds, and the client a player at the origin.
    fn new(spawn: impl Fn(&mut Game)) -> Self {
        let [mut server, mut client] = [(); 2].map(|()| {
            let mut game = Game::server((
                StatesPlugin,
                RepliconPlugins,
                TroddenRepliconPlugin::default(),
            ));
            spawn(&mut game);
            game
        });
        server.listen::<InputRefused>();
        server.connect_client(&mut client);
        server.spawn(PlayerOf(**client.world().resource::<TestClientEntity>()));
        Self {
            server,
            client,
            bytes: 0,
        }
    }

    fn frame(&mut self) {
        self.server.update();
        self.client.update();
        let down = self.server.world().resource::<ServerMessages>().iter_sent();
        let up = self.client.world().resource::<ClientMessages>().iter_sent();
        self.bytes += (down
            .map(|sent| sent.2.len())
            .chain(up.map(|sent| sent.1.len())))
        .sum::<usize>();
        self.server.exchange_with_client(&mut self.client);
    }

    fn frames(&mut self, count: usize) {
        (0..count).for_each(|_| self.frame());
    }

    fn until(&mut self, is_done: impl Fn(&mut Game) -> bool) {
        for _ in 0..3000 {
            if is_done(&mut self.client) {
                return;
            }
            self.frame();
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        panic!("it never happens");
    }

    fn until_joined(&mut self, grounds: usize) {
        self.until(|client| {
            let all = client.all::<GroundSubscriber>().into_iter();
            all.filter(|&ground| client.get::<GroundSubscriber>(ground).is_complete())
                .count()
                == grounds
        });
    }
}

fn depth(game: &mut Game, x: f32, z: f32) -> f32 {
    let ask = |In(at): In<Vec2>, grounds: Grounds| {
        grounds.at(at.x, at.y).map_or(f32::NAN, |hit| -hit.offset)
    };
    game.world_mut()
        .run_system_cached_with(ask, Vec2::new(x, z))
        .unwrap()
}

fn chunks(game: &mut Game) {
    let level = Terrain::new(
        Heightfield::level(DVec2::splat(32.0)).unwrap(),
        covered_with(Soil::snow()),
    )
    .unwrap();
    game.spawn(Chunks::new(32.0, move |_| Ok(Some(level.clone()))).unwrap());
}

#[test]
fn only_a_local_player_presses_and_only_near_its_place_on_the_server() {
    let mut pair = Pair::new(|game| _ = game.spawn(snow()));
    pair.until_joined(1);
    let own = pair.client.spawn((LocalPlayer, block(1.0, 0.0)));
    pair.client.spawn(block(2.0, 0.0));
    pair.server.spawn(block(3.0, 0.0));
    pair.frames(20);
    for game in [&mut pair.server, &mut pair.client] {
        let depths = [1.0, 2.0, 3.0].map(|x| (100.0 * depth(game, x, 0.0)).round());
        assert_eq!(depths, [5.0, 0.0, 5.0]);
    }
    assert!(pair.server.heard::<InputRefused>().is_empty());
    pair.client
        .world_mut()
        .entity_mut(own)
        .insert((Teleported, block(50.0, 0.0)));
    pair.frames(20);
    assert!(
        pair.server.heard::<InputRefused>()[0]
            .error
            .to_string()
            .contains("distance")
    );
    assert_eq!(depth(&mut pair.server, 50.0, 0.0), 0.0);
}

#[test]
fn chunks_are_told_apart_share_a_seam_and_take_under_100_bytes_a_second_at_rest() {
    let mut pair = Pair::new(chunks);
    pair.client.spawn((LocalPlayer, block(15.95, 0.0)));
    for game in [&mut pair.server, &mut pair.client] {
        (0..10u8).for_each(|index| _ = game.spawn(block(-3.0 * f32::from(index), 5.0)));
    }
    pair.until_joined(7);
    pair.frames(300);
    for game in [&mut pair.server, &mut pair.client] {
        for (x, z, expected) in [
            (15.95, 0.0, 0.05),
            (16.03, 0.0, 0.05),
            (-27.0, 5.0, 0.05),
            (5.0, 5.0, 0.0),
        ] {
            assert_near(depth(game, x, z), expected, 0.003);
        }
    }
    pair.bytes = 0;
    pair.frames(16 * 60);
    assert!(pair.bytes < 16 * 100, "{} bytes", pair.bytes);
}

#[test]
fn a_client_follows_a_ground_that_its_server_spawns_late_and_again() {
    let mut pair = Pair::new(|_| {});
    let id = GroundId::new("yard");
    pair.client
        .spawn((snow(), id.clone(), Name::new("known by its id alone")));
    for x in [1.0, 2.0] {
        pair.frames(30);
        let ground = pair.server.spawn((snow(), id.clone()));
        let dent = Contact::new(Shape::Box, DVec2::X * f64::from(x)).with_depth(0.1);
        pair.server.get::<Ground>(ground).press(&dent).unwrap();
        pair.until(|client| depth(client, x, 0.0) > 0.09);
        assert_eq!(depth(&mut pair.client, 3.0 - x, 0.0), 0.0);
        pair.server.world_mut().despawn(ground);
    }
}
