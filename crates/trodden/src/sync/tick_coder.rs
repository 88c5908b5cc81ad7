//! Compresses a run of ticks, without loss.
//!
//! Each stamp is predicted from the one that the same wheel or foot made last, and the residuals are
//! range coded. One function does both directions, so the two cannot drift apart.

use bytemuck::Zeroable;
use glam::I64Vec2;

use crate::bytes::{Reader, Writer};
use crate::error::check_range;
use crate::range_coder::{Coder, Decoder, Encoder, Probability, Residual};
use crate::stamp::{Extra, SWEEP_UNITS, Stamp};
use crate::tick::Command;
use crate::{Error, FieldSettings, Tick};

/// The numbers of a stamp that are coded, and the classes of how far each was off the last time.
const PARTS: usize = 16;
const CLASSES: usize = 4;
/// Bits of a residual: a place has 40.
type Number = Residual<42>;
/// Makers that are remembered, at the least.
const MAKERS: usize = 512;
/// In 256ths of a cell: how near to its prediction a stamp is the same maker's.
const NEAR: u64 = 768;
/// Of more stamps than this in a tick, only those in the last tick's order are predicted well.
const MOST_SEARCHED: usize = 256;
/// The most ticks in a run.
pub(super) const MOST_TICKS: usize = 1024;

/// What made a stamp in an earlier tick.
#[derive(Clone, Copy, Zeroable)]
struct Maker {
    stamp: Stamp,
    classes: [u8; PARTS],
    is_reversing: bool,
    /// The maker that came after it.
    next: usize,
}

#[derive(Zeroable)]
struct Model {
    goes_on: Probability,
    /// By whether the last tick was one.
    is_repeat: [Probability; 2],
    commands: Number,
    count: Number,
    is_next: Probability,
    maker: Number,
    is_new: [Probability; 2],
    is_same: [Probability; 2],
    is_reversing: [Probability; 2],
    parts: [[Number; CLASSES]; PARTS],
}

/// One end of a stream of ticks. Both ends must see every run, in order.
pub(super) struct TickCoder {
    settings: FieldSettings,
    model: Box<Model>,
    makers: Vec<Maker>,
    /// The maker of the last stamp, and the one that a new maker replaces.
    latest: usize,
    oldest: usize,
    /// Of the last tick.
    stamps: Vec<Stamp>,
    was_repeat: bool,
}

impl TickCoder {
    pub fn new(settings: FieldSettings) -> Self {
        Self {
            settings,
            model: bytemuck::zeroed_box(),
            makers: vec![Maker::zeroed()],
            latest: 0,
            oldest: 0,
            stamps: Vec::new(),
            was_repeat: false,
        }
    }

    /// A run of up to [`MOST_TICKS`], without their numbers: the length and the bytes of their commands,
    /// and then the rest.
    pub fn encode<'a>(&mut self, ticks: impl Iterator<Item = &'a Tick>) -> Vec<u8> {
        let (mut coder, mut commands) = (Encoder::new(), Writer::default());
        for tick in ticks {
            coder.bit(&mut self.model.goes_on, true);
            (tick.commands.iter())
                .for_each(|own| own.write(&mut commands, self.settings.rule as u16));
            self.tick(&mut coder, tick.commands.len(), &tick.stamps, usize::MAX);
        }
        coder.bit(&mut self.model.goes_on, false);
        let (mut out, commands) = (Writer::default(), commands.finish());
        out.number(commands.len() as u64);
        out.bytes(&commands);
        out.bytes(&coder.finish());
        out.finish()
    }

    /// Refuses a run with more stamps or commands than those in all. Its ticks are numbered 0.
    pub fn decode(
        &mut self,
        bytes: &[u8],
        mut stamps: usize,
        mut commands: usize,
    ) -> Result<Vec<Tick>, Error> {
        let mut input = Reader::new(bytes, "a run of ticks");
        let length = input.number()? as usize;
        let mut listed = Reader::new(input.take(length)?, "a run of ticks");
        let (mut coder, mut ticks, rule) =
            (Decoder::new(input.rest()), Vec::new(), self.settings.rule);
        while coder.bit(&mut self.model.goes_on, false) {
            check_range(
                "the number of ticks in a run",
                ticks.len() + 1,
                0..=MOST_TICKS,
            )?;
            let counts = self.tick(&mut coder, 0, &[], stamps.min(Tick::MAX_CONTACTS));
            check_range(
                "the number of commands in a packet",
                counts[0],
                0..=commands,
            )?;
            check_range("the number of contacts in a packet", counts[1], 0..=stamps)?;
            Tick::check_counts(counts[1], counts[0])?;
            (commands, stamps) = (commands - counts[0], stamps - counts[1]);
            self.stamps.iter().try_for_each(Stamp::validate)?;
            if rule == 1
                && self
                    .stamps
                    .iter()
                    .any(|stamp| stamp.extra != Extra::default())
            {
                return Err(input.refuse("has contacts that need rule 2"));
            }
            let commands = (0..counts[0]).map(|_| Command::read(&mut listed, rule as u16));
            ticks.push(Tick {
                rule,
                number: 0,
                commands: commands.collect::<Result<_, _>>()?,
                stamps: self.stamps.clone(),
            });
        }
        listed.finish().map(|()| ticks)
    }

    /// Writes a tick or reads one, whose stamps it then holds unless they are more than `most`. Returns
    /// the number of its commands and of its stamps.
    fn tick(
        &mut self,
        coder: &mut impl Coder,
        commands: usize,
        stamps: &[Stamp],
        most: usize,
    ) -> [usize; 2] {
        let chance = &mut self.model.is_repeat[usize::from(self.was_repeat)];
        self.was_repeat = coder.bit(chance, commands == 0 && stamps == self.stamps);
        let before = self.stamps.len() as i64;
        if self.was_repeat {
            return [0, self.stamps.len()];
        }
        let commands = self.model.commands.code(coder, commands as i64, 0);
        let count = before
            + self
                .model
                .count
                .code(coder, stamps.len() as i64 - before, 0);
        let [commands, count] =
            [commands, count].map(|count| usize::try_from(count).unwrap_or(usize::MAX));
        self.stamps.clear();
        for index in (0..count).take_while(|_| count <= most) {
            let stamp = self.stamp(coder, stamps.get(index), count);
            self.stamps.push(stamp);
        }
        [commands, count]
    }

    /// `given` is None while decoding.
    fn stamp(&mut self, coder: &mut impl Coder, given: Option<&Stamp>, count: usize) -> Stamp {
        let next = self.makers[self.latest].next;
        let (mut index, distance) = given.map_or((0, 0), |stamp| self.nearest(stamp, next, count));
        let is_next = coder.bit(&mut self.model.is_next, index == next);
        index = match is_next {
            true => next,
            false => {
                let step = self.model.maker.code(coder, index as i64 - next as i64, 0);
                (next as i64 + step).rem_euclid(self.makers.len() as i64) as usize
            }
        };
        let is_new = coder.bit(
            &mut self.model.is_new[usize::from(is_next)],
            distance > NEAR,
        );
        let mut maker = self.makers[index];
        let given = given.copied().unwrap_or(maker.stamp);
        if is_new {
            maker.classes = [CLASSES as u8 - 1; PARTS];
            index = self.vacancy(count);
        }
        if !coder.bit(
            &mut self.model.is_same[usize::from(maker.stamp.is_still())],
            given == maker.stamp,
        ) {
            self.follow(coder, &mut maker, &given);
        }
        self.makers[index] = maker;
        self.makers[self.latest].next = index;
        self.latest = index;
        maker.stamp
    }

    fn vacancy(&mut self, count: usize) -> usize {
        if self.makers.len() < MAKERS.max(2 * count) {
            self.makers.push(Maker::zeroed());
            return self.makers.len() - 1;
        }
        self.oldest = (self.oldest + 1) % self.makers.len();
        self.oldest
    }

    /// The maker that predicts a stamp best, and by how much that is off.
    fn nearest(&self, stamp: &Stamp, next: usize, count: usize) -> (usize, u64) {
        let start = stamp.place() - travel(stamp, self.settings.cell_size);
        let distance = |index: usize| {
            let last = &self.makers[index].stamp;
            let is_alike = (last.shape, last.extra.id) == (stamp.shape, stamp.extra.id);
            let apart = (start - last.place()).abs().element_sum() as u64;
            (index, apart + (u64::from(!is_alike) << 16))
        };
        let likely = distance(next);
        let others =
            (0..self.makers.len()).take_while(|_| likely.1 > NEAR && count <= MOST_SEARCHED);
        others.map(distance).fold(
            likely,
            |best, other| if other.1 < best.1 { other } else { best },
        )
    }

    /// Takes a maker on to its next stamp.
    fn follow(&mut self, coder: &mut impl Coder, maker: &mut Maker, given: &Stamp) {
        let (last, mut stamp) = (maker.stamp, maker.stamp);
        let mut parts = self.model.parts.iter_mut().zip(&mut maker.classes);
        // A number of so many bits, which wraps.
        let mut code = |coder: &mut _, value: i64, predicted: i64, bits: u32| {
            let (numbers, class) = parts.next().expect("a stamp has no more parts");
            let miss = (value - predicted) << (64 - bits) >> (64 - bits);
            let miss = numbers[usize::from(*class)].code(coder, miss, 0);
            *class = [1, 4, 64]
                .iter()
                .filter(|&&least| miss.abs() >= least)
                .count() as u8;
            predicted + miss
        };
        macro_rules! code {
            ($($part:tt)+) => {
                let bits = 8 * size_of_val(&last.$($part)+) as u32;
                stamp.$($part)+ = code(coder, given.$($part)+.into(), last.$($part)+.into(), bits) as _;
            };
        }
        code!(shape);
        code!(size[0]);
        code!(size[1]);
        code!(sweep[0]);
        code!(sweep[1]);
        code!(turn);
        code!(load);
        code!(depth);
        code!(extra.id);
        code!(extra.amount);
        code!(extra.height);
        let kind = |extra: Extra| i64::from(extra.action) << 8 | i64::from(extra.marks);
        let kind = code(coder, kind(given.extra), kind(last.extra), 16);
        [stamp.extra.action, stamp.extra.marks] = (kind as u16).to_be_bytes();
        let turned = i64::from(last.heading) + i64::from(stamp.turn);
        stamp.heading = code(coder, given.heading.into(), turned, 16) as u16;
        let reached = last.place() + travel(&stamp, self.settings.cell_size);
        let place = [0, 1].map(|axis| code(coder, given.place()[axis], reached[axis], 40));
        stamp.set_place(place.into());

        let mut pattern = i64::from(last.pattern);
        if stamp.shape == Stamp::WHEEL {
            let cell_size = self.settings.cell_size;
            let metres = (stamp.place() - last.place()).as_dvec2().length() * cell_size / 256.0;
            let rolled = i64::from(
                (metres / f64::from(stamp.tread_period(cell_size as f32)) * 65536.0) as u32,
            );
            let miss =
                |predicted: i64| ((i64::from(given.pattern) - predicted) as i16).unsigned_abs();
            let chance = &mut self.model.is_reversing[usize::from(maker.is_reversing)];
            maker.is_reversing = coder.bit(chance, miss(pattern - rolled) < miss(pattern + rolled));
            pattern += if maker.is_reversing { -rolled } else { rolled };
        }
        stamp.pattern = code(coder, given.pattern.into(), pattern, 16) as u16;
        maker.stamp = stamp;
    }
}

/// A stamp's sweep in 256ths of a cell.
fn travel(stamp: &Stamp, cell_size: f64) -> I64Vec2 {
    let scale = (256.0 * 65536.0 / f64::from(SWEEP_UNITS) / cell_size) as i64;
    (I64Vec2::from(stamp.sweep.map(i64::from)) * scale + 32768) >> 16i32
}
