//! What a shared world costs its server, its disk and its network.

use std::time::{Duration, Instant};

use trodden::glam::{DAffine3, DVec2, Vec3Swizzles};
use trodden::internal::world::changes;
use trodden::sync::{Publisher, Snapshot, Subscriber};
use trodden::{
    Builtin, Contact, FieldSettings, Grid, Ground, Heightfield, Layer, Material, Shape, Soil,
    Terrain, TrackKind,
};
use trodden_figures::{Driving, Floor, Steering};

use crate::timing::{Times, time};
use crate::{Fallible, Measurement};

const RATE: u64 = 60;

fn milliseconds(since: Instant) -> f64 {
    1000.0 * since.elapsed().as_secs_f64()
}

/// Two kilometres of snow on low hills.
fn ground() -> Fallible<Ground> {
    let height =
        |index: u32| 2.0 * ((index % 513) as f32 / 5.0).sin() * ((index / 513) as f32 / 7.0).cos();
    let heights = Grid::new(513, 513, (0..513 * 513).map(height).collect())?;
    let snow = Material::new([Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.15)]);
    let terrain = Terrain::new(Heightfield::new(heights, DVec2::splat(2048.0))?, snow)?;
    Ok(Ground::new(terrain, FieldSettings::default())?.with_page_file(tempfile::tempfile()?))
}

/// Walkers who wander, and trucks that the soil's own forces move.
struct Players {
    walkers: Vec<(DVec2, f32, Steering)>,
    trucks: Vec<Driving>,
}

impl Players {
    fn new() -> Self {
        let walker = |index: u8| {
            let (at, heading) = (DVec2::X * f64::from(index), 45.0 * f32::from(index));
            (at, heading, Steering::new(TrackKind::Boots, at, heading))
        };
        let truck =
            |index: u8| Driving::new(DVec2::Y * 9.0 * f64::from(index), 90.0 * f32::from(index));
        Self {
            walkers: (0..8).map(walker).collect(),
            trucks: (0..4).map(truck).collect(),
        }
    }

    fn press(&mut self, ground: &mut Ground) -> Fallible<()> {
        let (grounds, seconds) = ([&*ground], ground.ticks() as f32 / RATE as f32);
        let (floor, mut contacts) = (Floor::new(&grounds, DAffine3::IDENTITY), Vec::new());
        for ((at, heading, steering), id) in self.walkers.iter_mut().zip(1u8..) {
            *heading += 0.2 * (0.1 * f32::from(id) * seconds).sin();
            *at += DVec2::from_angle((f64::from(*heading) - 90.0).to_radians()) * 1.4 / RATE as f64;
            let touches = steering
                .follow(*at, *heading, 1.0 / RATE as f64)
                .into_iter();
            let landed = touches
                .flat_map(|touch| touch.land(&floor))
                .flat_map(|(_, own)| own);
            contacts.extend(landed.map(|contact| contact.with_id(id.into())));
        }
        for (truck, id) in self.trucks.iter_mut().zip(9u8..) {
            let homeward = if truck.place().0.length() > 600.0 {
                0.1
            } else {
                0.0
            };
            let steering = homeward + 0.08 * (0.02 * f32::from(id) * seconds).sin();
            let pressed = truck.drive(&floor, [1.0, steering], 1.0 / RATE as f32)?;
            contacts.extend(
                pressed
                    .into_iter()
                    .map(|(_, contact)| contact.with_id(id.into())),
            );
        }
        Ok(ground.press_all(&contacts)?)
    }
}

struct Server {
    ground: Ground,
    publisher: Publisher,
    /// With the bytes that each has received.
    clients: Vec<(Ground, Subscriber, usize)>,
    /// What the same ticks take by `Tick::to_bytes`.
    plain_bytes: usize,
    /// Milliseconds that sharing adds to each frame.
    waits: Times,
}

impl Server {
    fn join(&mut self, player: DVec2) -> Fallible<()> {
        let client = self.clients.len() as u64;
        self.publisher.add(client);
        self.publisher
            .set_players(client, [player.extend(0.0).xzy()]);
        self.clients.push((ground()?, Subscriber::default(), 0));
        Ok(())
    }

    /// Returns the milliseconds of its tick.
    fn frame(&mut self) -> Fallible<f64> {
        let start = Instant::now();
        let tick = self.ground.tick()?;
        let (ticked, start) = (milliseconds(start), Instant::now());
        self.publisher.publish(&mut self.ground, &tick)?;
        let packets = self.publisher.take_packets(&mut self.ground)?;
        self.waits.0.push(milliseconds(start));
        self.plain_bytes += tick.to_bytes().len();
        for packet in packets {
            let (_, subscriber, bytes) = &mut self.clients[packet.client as usize];
            *bytes += packet.bytes.len();
            subscriber.receive(&packet.bytes)?;
        }
        for ((ground, subscriber, _), client) in self.clients.iter_mut().zip(0..) {
            subscriber.update(ground, drop)?;
            for bytes in subscriber.take_packets() {
                self.publisher.receive(client, &self.ground, &bytes)?;
            }
        }
        Ok(ticked)
    }

    /// Runs some seconds, and returns the bytes a second of the stream and of plain ticks.
    fn run(
        &mut self,
        seconds: u64,
        mut press: impl FnMut(&mut Ground) -> Fallible<()>,
    ) -> Fallible<[f64; 2]> {
        let before = [self.clients[0].2, self.plain_bytes];
        for _ in 0..seconds * RATE {
            press(&mut self.ground)?;
            self.frame()?;
        }
        Ok(
            [self.clients[0].2 - before[0], self.plain_bytes - before[1]]
                .map(|bytes| bytes as f64 / seconds as f64),
        )
    }

    /// Also returns its milliseconds, with what copying on write adds to the next tick.
    fn snapshot(&mut self, players: &mut Players) -> Fallible<(Snapshot, f64)> {
        let mut ticks = Times::default();
        for _ in 0..11 {
            players.press(&mut self.ground)?;
            ticks.0.push(self.frame()?);
        }
        let start = Instant::now();
        let snapshot = self.ground.snapshot()?;
        let wait = milliseconds(start);
        players.press(&mut self.ground)?;
        Ok((snapshot, wait + (self.frame()? - ticks.median()).max(0.0)))
    }
}

pub fn coop() -> Fallible<Vec<Measurement>> {
    let mut results = Vec::new();
    let mut note = |name: &str, value: f64, unit| {
        results.push(Measurement::new(format!("sharing_{name}"), value, unit))
    };
    let mut server = Server {
        ground: ground()?,
        publisher: Publisher::default(),
        clients: Vec::new(),
        plain_bytes: 0,
        waits: Times::default(),
    };
    let mut players = Players::new();
    server.join(DVec2::ZERO)?;
    let [stream, plain] = server.run(600, |ground| players.press(ground))?;
    note("stream", stream / 1000.0, "kB/s");
    note("stream_plain", plain / 1000.0, "kB/s");
    note("stream_wait", server.waits.mean(), "ms");

    let (snapshot, wait) = server.snapshot(&mut players)?;
    note("snapshot_wait", wait, "ms");
    let (whole, baseline) = changes(&{ snapshot }, None)?;
    note(
        "save_wait",
        time(|| Ok(server.ground.save().map(drop)?))?,
        "ms",
    );
    note("save", whole.len() as f64 / 1.0e6, "MB");
    server.run(30, |ground| players.press(ground))?;
    let (snapshot, wait) = server.snapshot(&mut players)?;
    note("autosave_wait", wait, "ms");
    let (changed, _) = changes(&{ snapshot }, Some(&baseline))?;
    note("autosave", changed.len() as f64 / 1.0e6, "MB");

    // In real time, since parts are encoded beside the frames. The joiner stands where all began.
    server.waits.0.clear();
    server.join(DVec2::ZERO)?;
    let (start, mut playing) = (Instant::now(), None);
    while !server.clients[1].1.is_complete() {
        let due = Instant::now() + Duration::from_secs(1) / RATE as u32;
        players.press(&mut server.ground)?;
        server.frame()?;
        let (ground, subscriber, bytes) = &server.clients[1];
        // It plays once it has caught up with the server.
        if subscriber.is_playing() && ground.ticks() + 4 >= server.ground.ticks() {
            playing.get_or_insert(*bytes);
        }
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
    }
    note(
        "join_playing",
        playing.unwrap_or(server.clients[1].2) as f64 / 1.0e6,
        "MB",
    );
    note("join_whole", server.clients[1].2 as f64 / 1.0e6, "MB");
    note("join_time", start.elapsed().as_secs_f64(), "s");
    note("join_wait_first", server.waits.0[0], "ms");
    note("join_wait_p99", server.waits.quantile(0.99), "ms");
    note("join_wait_most", server.waits.quantile(1.0), "ms");

    let crates = |ground: &mut Ground| {
        let sleeping = |index: u8| {
            Contact::new(Shape::Box, DVec2::X * 2.0 * f64::from(index)).with_size(1.0, 1.0)
        };
        Ok(ground.press_all(&Vec::from_iter((0..10).map(sleeping)))?)
    };
    server.run(30, crates)?;
    let [idle, plain] = server.run(60, crates)?;
    note("idle", idle, "B/s");
    note("idle_plain", plain, "B/s");
    let hash = server.ground.summary()?.hash;
    for (ground, subscriber, _) in &mut server.clients {
        if ground.summary()?.hash != hash || subscriber.differences() > 0 {
            return Err("a client differs from the server".into());
        }
    }
    Ok(results)
}
