//! The server's end.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec3, IVec2, Vec3Swizzles};

use super::checker::Checker;
use super::gate::{Gate, Limits};
use super::lane::{LARGEST_FRAME, Outbox, PARTS, TICKS};
use super::message::{Notice, Request};
use super::tick_coder::{MOST_TICKS, TickCoder};
use super::transfer::Transfer;
use crate::background::Background;
use crate::error::check_range;
use crate::field::{Sectors, Snapshot, sector_at};
use crate::stamp::Stamp;
use crate::{Error, Ground, Tick, Weather};

/// Seconds between packets: while tracks change, while only the weather does, and while nothing does.
const PAUSES: [f64; 3] = [1.0 / 30.0, 1.0, 4.0];
/// A run of ticks ends with the one that takes it past so many stamps.
pub(super) const RUN_STAMPS: usize = 1 << 16;
/// The next part is encoded once fewer bytes than this wait.
const PART_BACKLOG: usize = 32 << 10;

/// Bytes for a client's [`Subscriber::receive`](super::Subscriber::receive): up to 16 KiB.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Packet {
    /// Whom it is for.
    pub client: u64,
    /// Whether it is part of a snapshot. Those need only keep their order among themselves, so on a
    /// channel of their own they hold no tick up.
    pub is_bulk: bool,
    /// What to send.
    pub bytes: Vec<u8>,
}

/// Sends one ground to its clients, and takes in what they press. See the [module](super).
///
/// In each tick call [`queue_input`](Self::queue_input), run the tick, and [`publish`](Self::publish) it.
/// In each frame send what [`take_packets`](Self::take_packets) gives.
#[derive(Default)]
pub struct Publisher {
    limits: Limits,
    clients: BTreeMap<u64, Client>,
    checker: Checker,
    /// The ground's epoch, ticks and revision after the last tick.
    seen: Option<([u64; 2], u64)>,
    /// The ticks that are yet to be encoded, and the stamps of the last.
    run: Vec<Tick>,
    stamps: Vec<Stamp>,
    /// Whether anything has moved in them.
    is_busy: bool,
}

/// A transfer unless it is done, and its next part.
type Part = (Option<Transfer>, Result<Vec<u8>, Error>);

#[derive(Default)]
struct Client {
    gate: Gate,
    lanes: [Outbox; 2],
    /// None until its join has begun.
    coder: Option<TickCoder>,
    /// The sectors that it has asked for again, and whether it has asked for all.
    wanted: Sectors,
    is_lost: bool,
    /// Counts its transfers, and has the tick of the last.
    transfers: u32,
    began: u64,
    transfer: Option<Transfer>,
    encoding: Option<Background<Part>>,
    /// The sectors of the contacts since the last part.
    pressed: Sectors,
}

impl Publisher {
    /// Sets what clients may press.
    pub fn set_limits(&mut self, limits: Limits) {
        self.limits = limits;
    }

    /// Starts sending to a new [`Subscriber`](super::Subscriber), which you know by that number.
    pub fn add(&mut self, client: u64) {
        self.clients.insert(client, Client::default());
    }

    /// Forgets a client.
    pub fn remove(&mut self, client: u64) {
        self.clients.remove(&client);
    }

    /// Whether a client has been added, and not removed.
    pub fn contains(&self, client: u64) -> bool {
        self.clients.contains_key(&client)
    }

    /// Whether a client has yet to receive much of a snapshot.
    pub fn is_joining(&self, client: u64) -> bool {
        (self.clients.get(&client)).is_some_and(|client| {
            client.coder.is_none()
                || client.is_transferring()
                || client.lanes[usize::from(PARTS)].is_busy()
        })
    }

    /// Says where in the world a client's players are. It gets the tracks near them first, and may press
    /// only there: without a player, nowhere.
    pub fn set_players(&mut self, client: u64, players: impl IntoIterator<Item = DVec3>) {
        if let Some(client) = self.clients.get_mut(&client) {
            client.gate.players = players.into_iter().collect();
        }
    }

    /// Takes in a client's packet. One that is damaged or past the [`Limits`] is refused, and presses
    /// nothing. Later ones still count.
    pub fn receive(&mut self, client: u64, ground: &Ground, bytes: &[u8]) -> Result<(), Error> {
        check_range(
            "the number of bytes in a client's packet",
            bytes.len(),
            0..=Limits::MAX_PACKET,
        )?;
        let unknown = || Error::invalid("the client", client, "one that has been added");
        let client = self.clients.get_mut(&client).ok_or_else(unknown)?;
        match Request::from_bytes(bytes)? {
            Request::Input(run) => client.gate.admit(&run, ground, &self.limits)?,
            Request::Sole(sole) => client.gate.admit_sole(sole, ground)?,
            Request::Receipt(lane, bytes) => {
                client.lanes[usize::from(lane == PARTS)].acknowledge(bytes)
            }
            Request::Repair(sectors) if client.wanted.len() < 4096 => client.wanted.extend(sectors),
            Request::Repair(_) | Request::Join => client.is_lost = true,
        }
        Ok(())
    }

    /// Queues the clients' contacts for the next tick.
    pub fn queue_input(&mut self, ground: &mut Ground) -> Result<(), Error> {
        let queue = |client: &mut Client| client.gate.queue(ground, &self.limits);
        self.clients
            .values_mut()
            .map(queue)
            .fold(Ok(()), Result::and)
    }

    /// Takes in the tick that the ground has just run.
    pub fn publish(&mut self, ground: &mut Ground, tick: &Tick) -> Result<(), Error> {
        let revision = self.follow(ground, tick.number);
        self.seen = Some(([ground.field.epoch(), ground.ticks()], ground.revision()));
        if self.clients.is_empty() {
            return Ok(());
        }
        let changed = revision.and_then(|revision| ground.tiles_changed_since(revision));
        let changed = changed.unwrap_or_default();
        self.checker.note(&changed);
        self.is_busy |=
            !changed.is_empty() || !tick.commands.is_empty() || tick.stamps != self.stamps;
        self.stamps.clone_from(&tick.stamps);
        self.run.push(tick.clone());
        let settings = ground.settings();
        for client in self
            .clients
            .values_mut()
            .filter(|client| client.is_transferring())
        {
            let sector =
                |stamp: &Stamp| sector_at(stamp.at(settings.cell_size), settings.cell_size);
            client.pressed.extend(tick.stamps.iter().map(sector));
        }
        let pause = match self.is_busy {
            true => PAUSES[0],
            false => PAUSES[1 + usize::from(ground.weather() == Weather::default())],
        };
        let most = ((pause * f64::from(settings.tick_rate)).round() as usize).min(MOST_TICKS);
        let stamps: usize = self.run.iter().map(Tick::contact_count).sum();
        if self.run.len() >= most || stamps > RUN_STAMPS || !tick.commands.is_empty() {
            self.flush();
        }
        let hashes = self.checker.check(ground)?;
        if !hashes.is_empty() {
            self.flush();
            let frame = Notice::Check(hashes).to_bytes();
            let joined = self
                .clients
                .values_mut()
                .filter(|client| client.coder.is_some());
            joined.for_each(|client| client.lanes[usize::from(TICKS)].push(&frame));
        }
        Ok(())
    }

    /// Has every client join again unless the ground went on from the last tick to the one with that
    /// number. Returns its revision then.
    fn follow(&mut self, ground: &Ground, number: u64) -> Option<u64> {
        let seen = self
            .seen
            .filter(|(then, _)| *then == [ground.field.epoch(), number]);
        if seen.is_none() {
            self.run.clear();
            self.seen = Some(([ground.field.epoch(), ground.ticks()], ground.revision()));
            self.clients
                .values_mut()
                .for_each(|client| client.coder = None);
        }
        seen.map(|(_, revision)| revision)
    }

    fn flush(&mut self) {
        for client in self.clients.values_mut().filter(|_| !self.run.is_empty()) {
            if let Some(coder) = &mut client.coder {
                let frame = Notice::Ticks(coder.encode(self.run.iter())).to_bytes();
                client.lanes[usize::from(TICKS)].push(&frame);
            }
        }
        self.run.clear();
        self.is_busy = false;
    }

    /// What is ready to be sent. Snapshots are encoded on other threads meanwhile, as fast as clients
    /// take them.
    ///
    /// A client that has fallen 256 MiB behind is removed, with an error.
    pub fn take_packets(&mut self, ground: &mut Ground) -> Result<Vec<Packet>, Error> {
        self.follow(ground, ground.ticks());
        if self.clients.values().any(|client| client.is_due(ground)) {
            self.flush();
            ground.queue_edits();
            let snapshot = Arc::new(ground.snapshot()?);
            let due = self
                .clients
                .values_mut()
                .filter(|client| client.is_due(ground));
            due.for_each(|client| client.begin(&snapshot, ground));
        }
        self.clients
            .values_mut()
            .try_for_each(|client| client.encode_parts(ground))?;
        let is_behind = |_: &u64, client: &mut Client| {
            client.lanes[usize::from(TICKS)].backlog() > LARGEST_FRAME
        };
        if let Some((client, _)) = self.clients.extract_if(.., is_behind).next() {
            return Err(Error::Mismatch(format!(
                "client {client} has stopped reading"
            )));
        }
        let mut packets = Vec::new();
        for (&number, client) in &mut self.clients {
            for (lane, outbox) in [TICKS, PARTS].into_iter().zip(&mut client.lanes) {
                packets.extend(
                    std::iter::from_fn(|| outbox.take_packet(lane)).map(|bytes| Packet {
                        client: number,
                        is_bulk: lane == PARTS,
                        bytes,
                    }),
                );
            }
        }
        Ok(packets)
    }
}

impl Client {
    fn is_transferring(&self) -> bool {
        self.transfer.is_some() || self.encoding.is_some()
    }

    /// Whether it needs a snapshot. It gets what it asks for once a second at the most.
    fn is_due(&self, ground: &Ground) -> bool {
        let has_waited = ground.ticks() >= self.began + u64::from(ground.settings().tick_rate);
        let asks = self.is_lost || (!self.wanted.is_empty() && !self.is_transferring());
        self.coder.is_none() || (asks && has_waited)
    }

    fn begin(&mut self, snapshot: &Arc<Snapshot>, ground: &Ground) {
        let wanted: Vec<IVec2> = self.wanted.drain().collect();
        let is_join = std::mem::take(&mut self.is_lost) || self.coder.is_none();
        (self.transfers, self.began) = (self.transfers + 1, ground.ticks());
        let notice = match is_join {
            true => {
                self.coder = Some(TickCoder::new(ground.settings()));
                Notice::Join(self.transfers)
            }
            false => Notice::Repair(self.transfers),
        };
        self.lanes[usize::from(TICKS)].push(&notice.to_bytes());
        self.transfer = Some(Transfer::new(
            snapshot.clone(),
            (!is_join).then_some(wanted),
        ));
        self.encoding = None;
    }

    fn encode_parts(&mut self, ground: &Ground) -> Result<(), Error> {
        let outbox = &mut self.lanes[usize::from(PARTS)];
        if let Some((transfer, part)) = Background::finish(&mut self.encoding, false) {
            let part = part.inspect_err(|_| self.is_lost = true)?;
            outbox.push(&[&self.transfers.to_le_bytes()[..], &part].concat());
            self.transfer = transfer;
        }
        if let Some(mut transfer) = self.transfer.take_if(|_| outbox.backlog() < PART_BACKLOG) {
            let in_field = |&player: &DVec3| {
                let own = ground.pose().inverse().transform_point3(player);
                ground
                    .surface()
                    .project(own)
                    .map_or(own.xz(), |place| place.at)
            };
            let players: Vec<_> = self.gate.players.iter().map(in_field).collect();
            let pressed = std::mem::take(&mut self.pressed);
            self.encoding = Some(Background::start(move || {
                let part = transfer.next_part(&pressed, &players);
                // Freeing the snapshot is for this thread too.
                (Some(transfer).filter(|transfer| !transfer.is_done()), part)
            }));
        }
        Ok(())
    }
}

impl std::fmt::Debug for Publisher {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Publisher({} clients)", self.clients.len())
    }
}
