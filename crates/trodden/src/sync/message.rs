//! What a server and a client tell each other. `docs/formats.md` describes the bytes.

use glam::IVec2;

use crate::bytes::{Reader, Writer};
use crate::{Error, Sole};

/// Rises with any change to these bytes. Peers must have the same.
const PROTOCOL: u16 = 1;
/// The most sectors that a check or a request for repair names.
pub(super) const MOST_SECTORS: usize = 64;

/// A frame in the lane of ticks.
pub(super) enum Notice {
    /// From a [`TickCoder`](super::tick_coder::TickCoder).
    Ticks(Vec<u8>),
    /// All before this is void. The client goes on from the transfer with this number.
    Join(u32),
    /// It loads some sectors anew from the transfer with this number.
    Repair(u32),
    /// Sectors, each with the low half of the hash that it has at this point.
    Check(Vec<(IVec2, u32)>),
}

/// A packet of a client's.
pub(super) enum Request {
    /// Ticks of its own contacts, from a new coder.
    Input(Vec<u8>),
    Sole(Sole),
    /// It has received so many more bytes in a lane.
    Receipt(u8, usize),
    Repair(Vec<IVec2>),
    /// It has lost its place.
    Join,
}

impl Notice {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Writer::default();
        match self {
            Self::Ticks(bytes) => {
                out.put(0u8);
                out.bytes(bytes);
            }
            Self::Join(transfer) => {
                out.put(1u8);
                out.put(PROTOCOL);
                out.put(*transfer);
            }
            Self::Repair(transfer) => {
                out.put(2u8);
                out.put(*transfer);
            }
            Self::Check(hashes) => {
                out.put(3u8);
                for &(sector, hash) in hashes {
                    write_sector(&mut out, sector);
                    out.put(hash);
                }
            }
        }
        out.finish()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let mut input = Reader::new(bytes, "the server's packet");
        let notice = match input.get::<u8>()? {
            0 => return Ok(Self::Ticks(input.rest().to_vec())),
            1 => input
                .version(PROTOCOL)
                .and_then(|_| input.get())
                .map(Self::Join)?,
            2 => Self::Repair(input.get()?),
            3 => Self::Check(read_all(&mut input, |input| {
                Ok((read_sector(input)?, input.get()?))
            })?),
            other => return Err(input.refuse(format_args!("is of the unknown kind {other}"))),
        };
        input.finish().map(|()| notice)
    }
}

impl Request {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Writer::default();
        match self {
            Self::Input(bytes) => {
                out.put(0u8);
                out.bytes(bytes);
            }
            Self::Sole(sole) => {
                out.put(1u8);
                out.sole(sole);
            }
            Self::Receipt(lane, bytes) => {
                out.put([2, *lane]);
                out.number(*bytes as u64);
            }
            Self::Repair(sectors) => {
                out.put(3u8);
                sectors.iter().for_each(|&at| write_sector(&mut out, at));
            }
            Self::Join => out.put(4u8),
        }
        // Any bytes decode to some contacts, so only this tells damaged ones.
        out.seal()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let mut input = Reader::new(bytes, "the client's packet");
        input.unseal()?;
        let request = match input.get::<u8>()? {
            0 => return Ok(Self::Input(input.rest().to_vec())),
            1 => Self::Sole(input.sole()?),
            2 => Self::Receipt(input.get()?, input.number()? as usize),
            3 => Self::Repair(read_all(&mut input, read_sector)?),
            4 => Self::Join,
            other => return Err(input.refuse(format_args!("is of the unknown kind {other}"))),
        };
        input.finish().map(|()| request)
    }
}

fn write_sector(out: &mut Writer, sector: IVec2) {
    for part in sector.to_array() {
        out.number((part << 1 ^ part >> 31) as u32 as u64);
    }
}

fn read_sector(input: &mut Reader) -> Result<IVec2, Error> {
    let mut part = || match input.number()? {
        // No terrain is that large.
        4_000_000.. => Err(input.refuse("names a sector that is out of range")),
        zigzag => Ok((zigzag >> 1) as i32 ^ -((zigzag & 1) as i32)),
    };
    Ok(IVec2::new(part()?, part()?))
}

fn read_all<T>(
    input: &mut Reader,
    read: impl Fn(&mut Reader) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    let next = || (!input.is_at_end()).then(|| read(input));
    std::iter::from_fn(next).take(MOST_SECTORS).collect()
}
