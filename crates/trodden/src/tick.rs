//! One step's input, and its bytes on the wire. `docs/formats.md` describes them.

use glam::IVec2;

use crate::bytes::{Reader, Writer};
use crate::edit::Edits;
use crate::error::check_range;
use crate::executor::rule;
use crate::stamp::{Extra, FARTHEST_CELL, Plain, Stamp};
use crate::{Error, Sole, Weather};

/// All that happens to a [`Ground`](crate::Ground) in one step of its time.
///
/// Grounds that are alike, and apply the same ticks, stay alike to the bit on any machine.
#[derive(Clone, Debug, PartialEq)]
pub struct Tick {
    /// Also the version of its format.
    pub(crate) rule: u32,
    pub(crate) number: u64,
    pub(crate) commands: Vec<Command>,
    pub(crate) stamps: Vec<Stamp>,
}

impl Default for Tick {
    fn default() -> Self {
        Self {
            rule: rule::VERSION,
            number: 0,
            commands: Vec::new(),
            stamps: Vec::new(),
        }
    }
}

/// What a tick does before it presses.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    Weather(Weather),
    /// The first and the last cell.
    Reset([IVec2; 2]),
    /// A shape that stamps name from now on.
    Sole(Sole),
    ResetSeason,
    Edit(Edits),
    /// From now on a terrain takes tracks past its border.
    Apron,
}

impl Tick {
    /// The most contacts in one tick.
    pub const MAX_CONTACTS: usize = 1 << 20;
    /// The most resets, edits, changes of weather and new shapes in one tick.
    pub const MAX_COMMANDS: usize = 4096;

    /// How many ticks came before it.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The [`rule`](crate::FieldSettings::rule) that it runs by, on any ground.
    pub fn rule(&self) -> u32 {
        self.rule
    }

    /// How many contacts press in it.
    pub fn contact_count(&self) -> usize {
        self.stamps.len()
    }

    /// Whether only time passes in it.
    pub fn is_empty(&self) -> bool {
        self.stamps.is_empty() && self.commands.is_empty()
    }

    /// The tick without its resets, edits and changes of weather, which a server may not want of a client.
    pub fn contacts_only(mut self) -> Self {
        (self.commands).retain(|command| matches!(command, Command::Sole(_)));
        self
    }

    /// A client's input without what it has passed across seams. The server does that itself.
    pub(crate) fn without_copies(mut self) -> Self {
        self.stamps.retain(|stamp| !stamp.is_copy());
        self.commands.retain(|command| *command != Command::Apron);
        self
    }

    /// 26 bytes, and 32 for each contact, or 48 for one with an action, a spin, an id or a negative
    /// depth. A [`Sole`] is in the first tick that uses it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Writer::default();
        out.put(self.rule as u16);
        out.put(self.number);
        out.put(self.commands.len() as u32);
        (self.commands.iter()).for_each(|command| command.write(&mut out, self.rule as u16));
        out.put(self.stamps.len() as u32);
        self.stamps.iter().for_each(|stamp| out.put(stamp.plain()));
        for (stamp, index) in self.stamps.iter().zip(0u32..) {
            if stamp.extra != Extra::default() {
                out.put(index);
                out.put(stamp.extra);
            }
        }
        out.seal()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, and checks every size and range in it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let mut input = Reader::new(bytes, "the tick");
        let rule: u32 = input.version(rule::VERSION as u16)?.into();
        input.unseal()?;
        let (number, count) = (input.get()?, input.get::<u32>()? as usize);
        Self::check_counts(0, count)?;
        let commands = (0..count)
            .map(|_| Command::read(&mut input, rule as u16))
            .collect::<Result<_, _>>()?;
        let plain: Vec<Plain> = input.list()?;
        Self::check_counts(plain.len(), 0)?;
        let mut stamps: Vec<_> = plain.into_iter().map(Stamp::from_plain).collect();
        while rule > 1 && !input.is_at_end() {
            let stamp = stamps.get_mut(input.get::<u32>()? as usize);
            stamp
                .ok_or_else(|| input.refuse("is corrupt: it adds to a contact that it lacks"))?
                .extra = input.get()?;
        }
        stamps.iter().try_for_each(Stamp::validate)?;
        input.finish()?;
        Ok(Self {
            rule,
            number,
            commands,
            stamps,
        })
    }

    pub(crate) fn check_counts(stamps: usize, commands: usize) -> Result<(), Error> {
        check_range(
            "the number of contacts in a tick",
            stamps,
            0..=Self::MAX_CONTACTS,
        )?;
        check_range(
            "the number of commands in a tick",
            commands,
            0..=Self::MAX_COMMANDS,
        )
    }

    pub(crate) fn soles(&self) -> impl Iterator<Item = &Sole> {
        self.commands.iter().filter_map(|command| match command {
            Command::Sole(sole) => Some(sole),
            _ => None,
        })
    }

    pub(crate) fn weathers(&self) -> impl Iterator<Item = &Weather> {
        self.commands.iter().filter_map(|command| match command {
            Command::Weather(weather) => Some(weather),
            _ => None,
        })
    }

    pub(crate) fn edits(&self) -> impl Iterator<Item = &Edits> {
        self.commands.iter().filter_map(|command| match command {
            Command::Edit(edits) => Some(edits),
            _ => None,
        })
    }

    pub(crate) fn resets(&self) -> impl Iterator<Item = [IVec2; 2]> {
        self.commands.iter().filter_map(|command| match command {
            Command::Reset(cells) => Some(*cells),
            _ => None,
        })
    }
}

impl Command {
    pub fn write(&self, out: &mut Writer, version: u16) {
        match self {
            Self::Weather(weather) => {
                out.put(0u8);
                out.weather(*weather, version);
            }
            Self::Reset(cells) => {
                out.put(1u8);
                out.put(*cells);
            }
            Self::Sole(sole) => {
                out.put(2u8);
                out.sole(sole);
            }
            Self::ResetSeason => out.put(3u8),
            Self::Edit(edits) => {
                out.put(4u8);
                edits.write(out);
            }
            Self::Apron => out.put(5u8),
        }
    }

    pub fn read(input: &mut Reader, version: u16) -> Result<Self, Error> {
        match input.get::<u8>()? {
            0 => input.weather(version).map(Self::Weather),
            1 => {
                let [first, last]: [IVec2; 2] = input.get()?;
                for axis in 0..2 {
                    check_range(
                        "a reset's first cell",
                        first[axis],
                        -FARTHEST_CELL..=FARTHEST_CELL,
                    )?;
                    check_range(
                        "a reset's last cell",
                        last[axis],
                        first[axis]..=FARTHEST_CELL,
                    )?;
                }
                Ok(Self::Reset([first, last]))
            }
            2 => input.sole().map(Self::Sole),
            3 if version > 1 => Ok(Self::ResetSeason),
            4 if version > 1 => Edits::read(input).map(Self::Edit),
            5 if version > 1 => Ok(Self::Apron),
            other => Err(input.refuse(format_args!("has a command of the unknown kind {other}"))),
        }
    }
}
