//! The `coop` example: a server and three clients, each a process, with a bad network between them.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, UdpSocket};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_replicon_renet::RenetClient;
use bevy_trodden::prelude::*;
use bevy_trodden::{GroundSubscriber, InputRefused};

#[expect(dead_code, reason = "its `main` is not run")]
#[path = "../../examples/coop.rs"]
mod example;

/// Makes a run of this test one of the peers: `server FILE`, or a client's part and its relay's address.
const ROLE: &str = "TRODDEN_TEST_ROLE";

fn be(role: &str) {
    let (role, argument) = role.split_once(' ').unwrap();
    let mut app = App::new();
    app.add_plugins(example::headless);
    if role == "server" {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        println!("\nport {}", socket.local_addr().unwrap().port());
        let autosave = GroundAutosave::new(argument).with_interval(Duration::from_millis(500));
        example::serve(&mut app, socket, autosave).unwrap();
    } else {
        example::join(&mut app, argument.parse().unwrap(), 4).unwrap();
    }
    let (sender, orders) = channel();
    std::thread::spawn(move || {
        std::io::stdin()
            .lines()
            .for_each(|line| sender.send(line.unwrap()).unwrap());
        // The test has ended.
        std::process::exit(0)
    });
    let (role, orders, mut frames, mut is_playing) = (role.to_owned(), Mutex::new(orders), 0, true);
    let act = move |world: &mut World| {
        frames += 1;
        match orders.lock().unwrap().try_recv().as_deref() {
            Ok("stop") => is_playing = false,
            Ok("reconnect") => world.resource_mut::<RenetClient>().disconnect(),
            _ => {}
        }
        let has_joined = world
            .query::<&GroundSubscriber>()
            .iter(world)
            .any(|own| own.is_playing());
        if let Some(mut controls) = world.get_resource_mut::<example::Controls>() {
            let is_playing = is_playing && has_joined;
            *controls = example::Controls {
                stick: Vec2::new(0.4, 1.0) * f32::from(is_playing),
                is_driving: role == "driver",
                shovels: is_playing && role == "shoveller" && frames % 20 == 0,
                raises_mound: is_playing && role == "walker" && frames % 60 == 0,
            };
        }
        if frames % 15 == 0 {
            world.run_system_cached(report).unwrap();
        }
    };
    let refusals = |mut refusals: MessageReader<InputRefused>| {
        refusals
            .read()
            .for_each(|refusal| eprintln!("{}", refusal.error));
    };
    app.add_systems(First, (act, refusals)).run();
}

fn report(
    ground: Single<(&mut Ground, Option<&GroundSubscriber>)>,
    server: Option<Res<bevy_replicon_renet::RenetServer>>,
) {
    let (mut ground, subscriber) = ground.into_inner();
    let summary = ground.summary().unwrap();
    let ids = ground.passes(&PassSearch::new(Vec3::ZERO, 100.0)).unwrap();
    let ids = std::collections::HashSet::<_>::from_iter(
        ids.iter().map(|pass| pass.id).filter(|&id| id != 0),
    );
    let numbers = [
        (server.is_some() || subscriber.is_some_and(|own| own.is_complete())).into(),
        summary.hash,
        ground.surface().fingerprint(),
        summary.tiles as u64,
        ids.len() as u64,
        (summary.added * 1000.0) as u64,
        subscriber.map_or(0, |own| own.differences()),
    ];
    println!(
        "\nstatus {}",
        numbers.map(|number| number.to_string()).join(" ")
    );
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Status {
    is_complete: bool,
    hash: u64,
    fingerprint: u64,
    tiles: u64,
    /// How many players have left tracks.
    makers: u64,
    litres_heaped: u64,
    differences: u64,
}

struct Peer {
    process: Child,
    /// Its last report, and how often it has come to be complete.
    heard: Arc<Mutex<(Status, u32)>>,
}

impl Peer {
    /// A server sets `address`.
    fn start(role: String, address: &Arc<Mutex<Option<SocketAddr>>>) -> Self {
        let mut process = Command::new(std::env::current_exe().unwrap())
            .args(["three_clients_and_a_server", "--nocapture"])
            .env(ROLE, role)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (lines, heard) = (
            BufReader::new(process.stdout.take().unwrap()).lines(),
            Arc::new(Mutex::new((Status::default(), 0))),
        );
        let (address, shared) = (address.clone(), heard.clone());
        std::thread::spawn(move || {
            for line in lines.map_while(Result::ok) {
                let numbers: Vec<u64> = line.split(' ').flat_map(str::parse).collect();
                match (line.split(' ').next(), &numbers[..]) {
                    (Some("port"), &[port]) => {
                        *address.lock().unwrap() = Some(([127, 0, 0, 1], port as u16).into())
                    }
                    (
                        Some("status"),
                        &[
                            is_complete,
                            hash,
                            fingerprint,
                            tiles,
                            makers,
                            litres_heaped,
                            differences,
                        ],
                    ) => {
                        let (status, joins) = &mut *shared.lock().unwrap();
                        *joins += u32::from(is_complete == 1 && !status.is_complete);
                        *status = Status {
                            is_complete: is_complete == 1,
                            hash,
                            fingerprint,
                            tiles,
                            makers,
                            litres_heaped,
                            differences,
                        };
                    }
                    _ => {}
                }
            }
        });
        Self { process, heard }
    }

    fn status(&self) -> Status {
        self.heard.lock().unwrap().0
    }

    fn joins(&self) -> u32 {
        self.heard.lock().unwrap().1
    }

    fn order(&mut self, order: &str) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{order}").unwrap();
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// Carries one client's packets on loopback. It drops one in ten, and delays the rest by 20 to 100 ms,
/// which reorders them. Returns the address to send to.
fn relay(server: Weak<Mutex<Option<SocketAddr>>>, mut random: u64) -> SocketAddr {
    let front = UdpSocket::bind("127.0.0.1:0").unwrap();
    front.set_nonblocking(true).unwrap();
    let address = front.local_addr().unwrap();
    std::thread::spawn(move || {
        // Each of the client's sockets has its own towards the server, as behind a router.
        let mut routes = Vec::<(SocketAddr, UdpSocket)>::new();
        let (mut flying, mut buffer) = (Vec::<(Instant, usize, bool, Vec<u8>)>::new(), [0; 2048]);
        while let Some(server) = server.upgrade().map(|address| *address.lock().unwrap()) {
            let mut send = |route: usize, is_up: bool, bytes: &[u8]| {
                random = random.wrapping_mul(6364136223846793005).wrapping_add(1);
                let arrives = Instant::now() + Duration::from_millis(20 + (random >> 33) % 80);
                flying.extend(
                    (!(random >> 48).is_multiple_of(10))
                        .then(|| (arrives, route, is_up, bytes.to_vec())),
                );
            };
            while let Ok((length, client)) = front.recv_from(&mut buffer) {
                let route = routes
                    .iter()
                    .position(|route| route.0 == client)
                    .unwrap_or_else(|| {
                        let back = UdpSocket::bind("127.0.0.1:0").unwrap();
                        back.set_nonblocking(true).unwrap();
                        routes.push((client, back));
                        routes.len() - 1
                    });
                send(route, true, &buffer[..length]);
            }
            for (route, (_, back)) in routes.iter().enumerate() {
                while let Ok(length) = back.recv(&mut buffer) {
                    send(route, false, &buffer[..length]);
                }
            }
            for (_, route, is_up, bytes) in
                flying.extract_if(.., |packet| packet.0 <= Instant::now())
            {
                match server {
                    Some(server) if is_up => _ = routes[route].1.send_to(&bytes, server),
                    Some(_) => _ = front.send_to(&bytes, routes[route].0),
                    None => {}
                }
            }
            std::thread::sleep(Duration::from_millis(3));
        }
    });
    address
}

fn wait_until(what: &str, peers: &[&Peer], is_done: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_done() {
        let all = Vec::from_iter(peers.iter().map(|peer| peer.status()));
        assert!(
            start.elapsed().as_secs() < 120,
            "waited in vain until {what}: {all:#?}"
        );
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn three_clients_and_a_server_end_on_one_hash_after_a_late_join_a_reconnection_and_a_restart() {
    if let Ok(role) = std::env::var(ROLE) {
        return be(&role);
    }
    let folder = tempfile::tempdir().unwrap();
    let (path, address) = (folder.path().join("world.tracks"), Arc::default());
    let serve = || Peer::start(format!("server {}", path.display()), &address);
    let join = |part: &str, seed| {
        Peer::start(
            format!("{part} {}", relay(Arc::downgrade(&address), seed)),
            &address,
        )
    };

    let (server, mut driver, mut shoveller) = (serve(), join("driver", 1), join("shoveller", 2));
    let has_played = || server.status().tiles > 100 && server.status().litres_heaped > 20;
    wait_until(
        "two have played",
        &[&server, &driver, &shoveller],
        has_played,
    );
    let (level, mut walker) = (server.status().fingerprint, join("walker", 3));
    driver.order("reconnect");
    let have_joined = || {
        driver.joins() >= 2 && server.status().makers == 3 && server.status().fingerprint != level
    };
    wait_until("all have joined", &[&server, &driver, &walker], have_joined);

    // What the server has reported before two more saves is in the second.
    let before = server.status();
    for _ in 0..2 {
        let length = || path.metadata().map(|file| file.len()).ok();
        let last = length();
        wait_until("it has saved", &[&server], || length() != last);
    }
    *address.lock().unwrap() = None;
    drop(server);
    let joins = [&driver, &shoveller, &walker].map(Peer::joins);
    let server = serve();
    wait_until("it has restarted", &[&server], || {
        server.status().is_complete
    });
    let after = server.status();
    assert!(after.tiles >= before.tiles && after.makers == 3 && after.fingerprint != level);

    let are_back = || {
        let mut each = [&driver, &shoveller, &walker].into_iter().zip(joins);
        each.all(|(peer, joins)| peer.joins() > joins) && server.status().tiles > after.tiles + 30
    };
    wait_until(
        "all are back",
        &[&server, &driver, &shoveller, &walker],
        are_back,
    );
    for peer in [&mut driver, &mut shoveller, &mut walker] {
        peer.order("stop");
    }
    let all = [&server, &driver, &shoveller, &walker];
    wait_until("all agree", &all, || {
        all.iter().all(|peer| peer.status() == server.status())
    });
}
