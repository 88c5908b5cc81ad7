//! A stream of frames from a server to a client, in packets of a bounded size and at a pace that the
//! client sets.

use std::collections::VecDeque;

use crate::Error;
use crate::bytes::{Reader, Writer};

/// A packet's first byte. Ticks do not wait behind the parts of a snapshot.
pub(super) const TICKS: u8 = 0;
pub(super) const PARTS: u8 = 1;

const PACKET: usize = 16 << 10;
/// The most bytes that may be unacknowledged, and how many are acknowledged at a time.
const WINDOW: usize = 256 << 10;
const RECEIPT: usize = 32 << 10;
/// The largest frame: a tick or a snapshot's first part, with all of a large terrain sculpted.
pub(super) const LARGEST_FRAME: usize = 1 << 28;

#[derive(Default)]
pub(super) struct Outbox {
    waiting: VecDeque<u8>,
    unacknowledged: usize,
}

impl Outbox {
    pub fn push(&mut self, frame: &[u8]) {
        let mut length = Writer::default();
        length.number(frame.len() as u64);
        self.waiting.extend(length.finish());
        self.waiting.extend(frame);
    }

    pub fn backlog(&self) -> usize {
        self.waiting.len()
    }

    pub fn is_busy(&self) -> bool {
        self.backlog() + self.unacknowledged >= RECEIPT
    }

    pub fn acknowledge(&mut self, bytes: usize) {
        self.unacknowledged = self.unacknowledged.saturating_sub(bytes);
    }

    pub fn take_packet(&mut self, lane: u8) -> Option<Vec<u8>> {
        let count = self.backlog().min(PACKET).min(WINDOW - self.unacknowledged);
        self.unacknowledged += count;
        (count > 0).then(|| {
            [lane]
                .into_iter()
                .chain(self.waiting.drain(..count))
                .collect()
        })
    }
}

#[derive(Default)]
pub(super) struct Inbox {
    /// The start of a frame.
    bytes: Vec<u8>,
    unacknowledged: usize,
}

impl Inbox {
    /// Returns the frames that these bytes complete.
    pub fn push(&mut self, bytes: &[u8]) -> Result<Vec<Vec<u8>>, Error> {
        self.bytes.extend(bytes);
        self.unacknowledged += bytes.len();
        let (mut frames, mut rest) = (Vec::new(), &self.bytes[..]);
        while rest.len() >= 10 || rest.iter().any(|&byte| byte < 128) {
            let mut input = Reader::new(rest, "the server's packet");
            let length = input.number()?;
            if length > LARGEST_FRAME as u64 {
                return Err(
                    input.refuse(format_args!("announces {length} bytes, which is too many"))
                );
            }
            let Some((frame, after)) = input.rest().split_at_checked(length as usize) else {
                break;
            };
            frames.push(frame.to_vec());
            rest = after;
        }
        self.bytes.drain(..self.bytes.len() - rest.len());
        Ok(frames)
    }

    /// The bytes to acknowledge, if that is due.
    pub fn take_receipt(&mut self) -> Option<usize> {
        (self.unacknowledged >= RECEIPT).then(|| std::mem::take(&mut self.unacknowledged))
    }
}
