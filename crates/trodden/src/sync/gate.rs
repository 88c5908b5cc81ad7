//! Decides what a client may press.

use std::collections::VecDeque;

use glam::DVec3;

use super::tick_coder::TickCoder;
use crate::error::check_range;
use crate::stamp::Stamp;
use crate::{Error, Ground, Sole, Tick};

/// An earthwork counts as so many contacts, and a contact as one for each so many square metres.
const EARTHWORK: f32 = 60.0;
const AREA: f32 = 4.0;
/// Seconds of contacts that a client may save up, for when its packets come late and together.
const BURST: f32 = 3.0;
/// The most that a client may bring.
const MOST_SOLES: usize = 32;
/// The most ticks of input that wait.
const MOST_TICKS: usize = 4096;

/// What a server lets each client press. A packet with anything else in it is refused whole.
///
/// Clients never reset tracks, set the weather or edit the surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// Metres from the nearest of its players: by default 20.
    pub reach: f32,
    /// Metres of a contact's width, length and sweep: by default 5.
    pub size: f32,
    /// Contacts a second: by default 2,000. A scoop, a heap, a blast or a melt counts as 60, and one that
    /// is large, or turns or slides far, by the work that it makes.
    pub rate: f32,
    /// Cubic metres in a heap: by default 1.
    pub volume: f32,
    /// Whether it may scoop, heap, blast and melt, which by default it may.
    pub allows_earthworks: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            reach: 20.0,
            size: 5.0,
            rate: 2000.0,
            volume: 1.0,
            allows_earthworks: true,
        }
    }
}

impl Limits {
    /// The most bytes in a client's packet.
    pub const MAX_PACKET: usize = 256 << 10;

    /// Sets [`reach`](Self::reach).
    pub fn with_reach(self, reach: f32) -> Self {
        Self { reach, ..self }
    }

    /// Sets [`size`](Self::size).
    pub fn with_size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    /// Sets [`rate`](Self::rate).
    pub fn with_rate(self, rate: f32) -> Self {
        Self { rate, ..self }
    }

    /// Sets [`volume`](Self::volume).
    pub fn with_volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Sets [`allows_earthworks`](Self::allows_earthworks).
    pub fn with_earthworks(self, allows_earthworks: bool) -> Self {
        Self {
            allows_earthworks,
            ..self
        }
    }
}

/// One client's input on its way into a server's ticks.
#[derive(Default)]
pub(super) struct Gate {
    /// In the world.
    pub players: Vec<DVec3>,
    soles: Vec<Sole>,
    /// A tick's stamps in each.
    waiting: VecDeque<Vec<Stamp>>,
    /// Those of its last input that stand still. They are pressed until it sends other input.
    held: Vec<Stamp>,
    /// The contacts that count against its rate.
    spent: f32,
}

/// The stamps that a server goes on pressing.
pub(super) fn held(stamps: &[Stamp]) -> Vec<Stamp> {
    let stands = |stamp: &&Stamp| stamp.is_still() && !stamp.goes_on() && !is_earthwork(stamp);
    stamps.iter().filter(stands).copied().collect()
}

fn is_earthwork(stamp: &Stamp) -> bool {
    !matches!(stamp.extra.action, Stamp::PRESS | Stamp::PLOUGH)
}

/// What a stamp counts as. One that turns or slides is pressed in many pieces, each with a rim.
fn cost(stamp: &Stamp, ground: &Ground) -> f32 {
    let (size, pieces) = (stamp.size() + 0.3, ground.field.pieces_of(stamp) as f32);
    let area = pieces * size.element_product() + stamp.sweep().length() * size.max_element();
    (area / AREA).max(if is_earthwork(stamp) { EARTHWORK } else { 1.0 })
}

impl Gate {
    pub fn admit_sole(&mut self, sole: Sole, ground: &Ground) -> Result<(), Error> {
        if self.soles.iter().any(|own| own.id() == sole.id()) {
            return Ok(());
        }
        // The other half is for the server's own.
        let is_full =
            ground.field.atlas.is_half_full() && ground.field.atlas.get(sole.id()).is_none();
        let most = if is_full { 0 } else { MOST_SOLES };
        check_range(
            "the number of a client's own shapes",
            self.soles.len() + 1,
            0..=most,
        )?;
        self.soles.push(sole);
        Ok(())
    }

    pub fn admit(&mut self, run: &[u8], ground: &Ground, limits: &Limits) -> Result<(), Error> {
        let checked = self.checked(run, ground, limits);
        // It may have said that its feet have lifted.
        let ticks = checked.inspect_err(|_| self.held.clear())?;
        self.waiting
            .extend(ticks.into_iter().map(|tick| tick.stamps));
        Ok(())
    }

    fn checked(
        &mut self,
        run: &[u8],
        ground: &Ground,
        limits: &Limits,
    ) -> Result<Vec<Tick>, Error> {
        let most = BURST * limits.rate;
        let ticks = TickCoder::new(ground.settings()).decode(run, most as usize, 0)?;
        let waiting = self.waiting.len() + ticks.len();
        check_range(
            "the number of a client's ticks that wait",
            waiting,
            0..=MOST_TICKS,
        )?;
        let mut spent = self.spent;
        for stamp in ticks.iter().flat_map(|tick| &tick.stamps) {
            self.check(stamp, ground, limits)?;
            spent += cost(stamp, ground);
        }
        check_range(
            "the number of a client's contacts in 3 seconds",
            spent,
            0.0..=most,
        )?;
        if let Some(last) = ticks.last() {
            let held: f32 = held(&last.stamps)
                .iter()
                .map(|stamp| cost(stamp, ground))
                .sum();
            let a_second = held * ground.settings().tick_rate as f32;
            check_range(
                "the number of a client's contacts in a second",
                a_second,
                0.0..=limits.rate,
            )?;
        }
        self.spent = spent;
        Ok(ticks)
    }

    fn check(&self, stamp: &Stamp, ground: &Ground, limits: &Limits) -> Result<(), Error> {
        let refuse = |found, expected| Err(Error::invalid("a client's contact", found, expected));
        let is_known = stamp.shape < Stamp::FIRST_SOLE
            || ground.field.atlas.get(stamp.shape).is_some()
            || self.soles.iter().any(|sole| sole.id() == stamp.shape);
        if !is_known || stamp.is_copy() {
            return refuse(
                "of an unknown shape, or from another ground",
                "one of its own",
            );
        }
        if is_earthwork(stamp) && !limits.allows_earthworks {
            return refuse("an earthwork", "a press");
        }
        let scale = libm::cbrt(ground.pose().matrix3.determinant().abs()) as f32;
        let size = stamp.size().max_element().max(stamp.sweep().length()) * scale;
        check_range("the size of a client's contact", size, 0.0..=limits.size)?;
        let volume = stamp.amount() * f32::from(stamp.extra.action == Stamp::HEAP) * scale.powi(3);
        check_range("the volume of a client's heap", volume, 0.0..=limits.volume)?;
        let distance = self.distance(stamp, ground) as f32;
        check_range(
            "the distance of a client's contact from its player",
            distance,
            0.0..=limits.reach,
        )
    }

    /// Metres from the nearest player. Infinite without one, or beside a mesh.
    fn distance(&self, stamp: &Stamp, ground: &Ground) -> f64 {
        let at = stamp.at(ground.settings().cell_size);
        let point = ground.hard_ground(at).or_else(|| ground.undisturbed(at));
        let distances = self
            .players
            .iter()
            .flat_map(|player| Some(player.distance(point?)));
        distances.fold(f64::INFINITY, f64::min)
    }

    /// Queues a tick of its input, or more to catch up.
    pub fn queue(&mut self, ground: &mut Ground, limits: &Limits) -> Result<(), Error> {
        self.spent = (self.spent - limits.rate / ground.settings().tick_rate as f32).max(0.0);
        let mut input = Tick::default();
        for stamps in self.waiting.drain(..self.waiting.len().div_ceil(6)) {
            self.held = held(&stamps);
            input.stamps.extend(stamps);
        }
        if input.stamps.is_empty() {
            let is_near = |stamp: &&Stamp| self.distance(stamp, ground) <= limits.reach.into();
            input.stamps.extend(self.held.iter().filter(is_near));
        }
        let is_used = |sole: &&Sole| input.stamps.iter().any(|stamp| stamp.shape == sole.id());
        (self.soles.iter().filter(is_used)).try_for_each(|sole| ground.bring_sole(sole))?;
        ground.queue(&input)
    }
}
