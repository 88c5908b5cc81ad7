//! A client's end.

use std::collections::VecDeque;

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::gate::held;
use super::lane::{Inbox, PARTS, TICKS};
use super::message::{Notice, Request};
use super::publisher::RUN_STAMPS;
use super::tick_coder::TickCoder;
use crate::background::Background;
use crate::bytes::Reader;
use crate::field::Save;
use crate::shape::FEET;
use crate::stamp::Stamp;
use crate::tick::Command;
use crate::{Error, Ground, Tick};

/// Packets of input a second.
const INPUT_RATE: u32 = 30;
/// Seconds after which what stands still is sent again, in case it was refused.
const REMINDER: u32 = 5;
/// The most seconds of busy ticks that one update runs.
const CATCH_UP: f64 = 0.2;

/// Makes a ground follow a server's [`Publisher`](super::Publisher). See the [module](super).
///
/// The ground starts as the server's level did. Call [`take_input`](Self::take_input) in each tick of
/// the client's own time. In each frame call [`update`](Self::update), and send what
/// [`take_packets`](Self::take_packets) gives. After a reconnection start with a new one.
#[derive(Default)]
pub struct Subscriber {
    lanes: [Inbox; 2],
    notices: VecDeque<Notice>,
    /// Those of the run that was decoded last.
    ticks: VecDeque<Tick>,
    /// Each with the number of its transfer.
    parts: VecDeque<(u32, Vec<u8>)>,
    decoding: Option<Background<(u32, Result<Save, Error>)>>,
    decoded: Option<(u32, Save)>,
    /// The transfer that it has gone on from.
    transfer: u32,
    /// While it follows: the coder, and the epoch and the ticks that the ground must have.
    following: Option<(TickCoder, [u64; 2])>,
    awaited: usize,
    differences: u64,
    input: Vec<Tick>,
    /// What the server goes on pressing.
    held: Vec<Stamp>,
    /// Ticks since its last input.
    silence: u32,
    soles: FxHashSet<u32>,
    /// They wait until it has heard from the server.
    requests: Vec<Request>,
    has_heard: bool,
}

impl Subscriber {
    /// Takes in the bytes of a [`Packet`](super::Packet). After an error, connect anew.
    pub fn receive(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let mut input = Reader::new(bytes, "the server's packet");
        let lane: u8 = input.get()?;
        self.has_heard = true;
        let inbox = self.lanes.get_mut(usize::from(lane));
        let inbox = inbox.ok_or_else(|| input.refuse("is corrupt: it is of no lane"))?;
        for mut frame in inbox.push(input.rest())? {
            if lane == PARTS {
                let transfer = Reader::new(&frame, "the server's packet").get()?;
                self.parts.push_back((transfer, frame.split_off(4)));
                continue;
            }
            let notice = Notice::from_bytes(&frame)?;
            if let Notice::Join(_) = notice {
                self.stop();
            }
            self.notices.push_back(notice);
        }
        Ok(())
    }

    fn stop(&mut self) {
        (self.notices, self.ticks, self.following) = Default::default();
    }

    /// Whether it has the tracks near its player, and runs the server's ticks.
    pub fn is_playing(&self) -> bool {
        self.following.is_some()
    }

    /// Whether all of the tracks have arrived too.
    pub fn is_complete(&self) -> bool {
        self.is_playing() && self.awaited == 0
    }

    /// How many sectors of 16 x 16 tiles have differed from the server's, and been asked for again.
    pub fn differences(&self) -> u64 {
        self.differences
    }

    /// Takes what the ground has queued: its contacts are [predicted](Ground::predict) and sent.
    ///
    /// Resets, weather and edits are the server's alone. They are undone, with an error.
    pub fn take_input(&mut self, ground: &mut Ground) -> Result<(), Error> {
        let was_edited = undo_edits(ground);
        let input = ground.take_tick();
        ground.predict(&input);
        for stamp in &input.stamps {
            let sole = ground.field.atlas.sole(stamp.shape, &input);
            let new = sole.filter(|sole| self.soles.insert(sole.id()) && !FEET.contains(sole));
            self.requests.extend(new.cloned().map(Request::Sole));
        }
        let mut input = input.without_copies();
        let is_sole = |command: Command| matches!(command, Command::Sole(_));
        let is_allowed = input.commands.drain(..).all(is_sole) && !was_edited;
        self.silence = self.silence.saturating_add(1);
        let is_due = !self.held.is_empty() && self.silence > REMINDER * ground.settings().tick_rate;
        if input.stamps != self.held || is_due || !self.input.is_empty() {
            self.silence = 0;
            self.held = held(&input.stamps);
            self.input.push(input);
        }
        if self.input.len() >= (ground.settings().tick_rate / INPUT_RATE).max(1) as usize {
            let run = TickCoder::new(ground.settings()).encode(self.input.iter());
            // A server that is slow to answer gets a second of it at the most.
            if !self.has_heard && self.requests.len() > INPUT_RATE as usize {
                self.requests
                    .retain(|request| !matches!(request, Request::Input(_)));
            }
            self.requests.push(Request::Input(run));
            self.input.clear();
        }
        is_allowed.then_some(()).ok_or_else(not_allowed)
    }

    /// The bytes for the server's [`Publisher::receive`](super::Publisher::receive), in order.
    pub fn take_packets(&mut self) -> Vec<Vec<u8>> {
        if !self.has_heard {
            return Vec::new();
        }
        for (lane, inbox) in [TICKS, PARTS].into_iter().zip(&mut self.lanes) {
            (self.requests).extend(
                inbox
                    .take_receipt()
                    .map(|bytes| Request::Receipt(lane, bytes)),
            );
        }
        self.requests
            .drain(..)
            .map(|request| request.to_bytes())
            .collect()
    }

    /// Loads the parts and runs the ticks that have arrived, and calls `ran` with each tick. It waits only
    /// for a GPU: a tick whose tiles are still on their way is tried again in the next call.
    ///
    /// If a tick cannot be run, it asks for a new snapshot. If that is from another level, it stops.
    pub fn update(&mut self, ground: &mut Ground, mut ran: impl FnMut(Tick)) -> Result<(), Error> {
        let was_edited = undo_edits(ground);
        let outcome = self.follow(ground, &mut ran);
        if outcome.is_err() {
            self.requests
                .extend(self.is_playing().then_some(Request::Join));
            self.stop();
        }
        self.awaited = ground.field.awaited.len();
        outcome.and((!was_edited).then_some(()).ok_or_else(not_allowed))
    }

    fn follow(&mut self, ground: &mut Ground, ran: &mut impl FnMut(Tick)) -> Result<(), Error> {
        let place = |ground: &Ground| [ground.field.epoch(), ground.ticks()];
        if self
            .following
            .as_ref()
            .is_some_and(|(_, due)| *due != place(ground))
        {
            return Err(Error::Mismatch(
                "the ground has gone on without its server".into(),
            ));
        }
        self.decode_parts(ground)?;
        let mut budget = (CATCH_UP * f64::from(ground.settings().tick_rate)).ceil() as u32;
        while budget > 0 {
            if let Some(mut tick) = self.ticks.pop_front() {
                let revision = ground.field.newest_changes().revision;
                tick.number = ground.ticks();
                if !ground.try_apply(&tick)? {
                    self.ticks.push_front(tick);
                    break;
                }
                budget -= u32::from(ground.field.newest_changes().revision != revision);
                ran(tick);
            } else if !self.obey_notice(ground)? {
                break;
            }
            (self.following.iter_mut()).for_each(|(_, due)| *due = place(ground));
        }
        Ok(())
    }

    /// Returns false if there is none, or it must wait.
    fn obey_notice(&mut self, ground: &mut Ground) -> Result<bool, Error> {
        match (self.notices.front(), &mut self.following) {
            (None, _) => return Ok(false),
            (Some(&Notice::Join(transfer)), _) | (Some(&Notice::Repair(transfer)), Some(_)) => {
                let Some((_, save)) = self.decoded.take_if(|(own, _)| *own == transfer) else {
                    return Ok(false);
                };
                self.transfer = transfer;
                let (rule, own) = (save.info().rule, ground.settings().rule);
                if rule != own {
                    let why = format!("the server follows rule {rule}, and this ground rule {own}");
                    return Err(Error::Mismatch(why));
                }
                self.held.clear();
                ground.field.load(save, true)?;
                (self.following).get_or_insert_with(|| (TickCoder::new(ground.settings()), [0; 2]));
            }
            (_, None) => {}
            (Some(Notice::Ticks(run)), Some((coder, _))) => {
                let stamps = RUN_STAMPS + Tick::MAX_CONTACTS;
                self.ticks = coder.decode(run, stamps, Tick::MAX_COMMANDS)?.into();
            }
            (Some(Notice::Check(hashes)), _) => {
                let arrived = hashes
                    .iter()
                    .filter(|(at, _)| !ground.field.awaited.contains(at));
                let (sectors, hashes): (Vec<IVec2>, Vec<u32>) = arrived.copied().unzip();
                let Some(own) = ground.field.hash_sectors(&sectors)? else {
                    return Ok(false);
                };
                let pairs = sectors.into_iter().zip(own.into_iter().zip(hashes));
                let differing = pairs.filter(|&(_, (own, hash))| own as u32 != hash);
                let differing: Vec<_> = differing.map(|(sector, _)| sector).collect();
                self.differences += differing.len() as u64;
                (self.requests)
                    .extend((!differing.is_empty()).then_some(Request::Repair(differing)));
            }
        }
        self.notices.pop_front();
        Ok(true)
    }

    /// Takes in the part that another thread has decoded, and hands that the next. The first part of a
    /// transfer waits for its notice.
    fn decode_parts(&mut self, ground: &mut Ground) -> Result<(), Error> {
        if let Some((transfer, save)) = Background::finish(&mut self.decoding, false) {
            self.decoded = Some((transfer, save?));
        }
        let least = match self.notices.front() {
            Some(&Notice::Join(transfer)) => transfer,
            _ => self.transfer + u32::from(!self.is_playing()),
        };
        self.decoded.take_if(|(transfer, _)| *transfer < least);
        self.parts.retain(|(transfer, _)| *transfer >= least);
        if let Some((_, save)) = self.decoded.take_if(|(own, _)| *own == self.transfer) {
            ground.field.receive(save)?;
        }
        if self.decoding.is_none()
            && self.decoded.is_none()
            && let Some((transfer, bytes)) = self.parts.pop_front()
        {
            self.decoding = Some(Background::start(move || (transfer, Save::read(&bytes))));
        }
        Ok(())
    }
}

/// Returns whether there were any.
fn undo_edits(ground: &mut Ground) -> bool {
    let before = ground.unedited.take();
    let restored = before.map(|before| ground.surface().clone().with_maps_of(&before));
    restored
        .map(|surface| ground.field.set_surface(surface))
        .is_some()
}

fn not_allowed() -> Error {
    Error::Mismatch("only the server resets a shared ground, sets its weather or edits it".into())
}

impl std::fmt::Debug for Subscriber {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Subscriber({} sectors awaited)", self.awaited)
    }
}
