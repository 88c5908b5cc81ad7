//! A ground that follows a server.

use std::collections::{BTreeMap, VecDeque};

use bevy::prelude::*;
use trodden::{Error, Tick};

use crate::Ground;
use crate::ticking::most_ticks;

/// Seconds of ticks that may pile up before something is taken to be wrong.
const PATIENCE: usize = 10;

/// Makes a [`Ground`] follow a server: it runs the ticks that it receives, and no others.
///
/// What its own deformers press, and its resets and weather, wait for [`take_input`](Self::take_input).
/// The server passes that to `Ground::queue`, and they are drawn meanwhile. [`LocalPlayer`](crate::LocalPlayer)
/// says which deformers are its own. A [`GroundSubscriber`](crate::GroundSubscriber) does all this in far
/// fewer bytes, and joins without a stall.
#[derive(Component, Debug, Default)]
#[require(crate::sync::HasFollowed)]
pub struct Replica {
    received: BTreeMap<u64, Tick>,
    input: VecDeque<Tick>,
}

impl Replica {
    /// Hands it one of the server's ticks, in any order. A tick waits for those before it, or for a
    /// snapshot. One that it has run, or that is older than its snapshot, is skipped.
    pub fn receive(&mut self, tick: Tick) {
        self.received.insert(tick.number(), tick);
    }

    /// How many ticks it has received and not yet run. It runs up to 0.2 seconds of them in a frame.
    pub fn backlog(&self) -> usize {
        self.received.len()
    }

    /// What was pressed or asked for here since the last call, to send to the server. Past ten
    /// seconds of it, the oldest is dropped with a warning.
    pub fn take_input(&mut self) -> Vec<Tick> {
        std::mem::take(&mut self.input).into()
    }

    pub(crate) fn keep_input(&mut self, ground: &mut Ground) {
        let input = ground.take_tick();
        ground.predict(&input);
        // The server passes contacts across seams itself.
        let input = trodden::internal::world::without_copies(input);
        self.input
            .extend(Some(input).filter(|tick| !tick.is_empty()));
        if self.input.len() > too_many(ground) {
            warn_once!("a replica drops its oldest input, since nothing calls `take_input`");
            self.input.pop_front();
        }
    }

    pub(crate) fn catch_up(
        &mut self,
        ground: &mut Ground,
        mut report: impl FnMut(Tick),
    ) -> Result<(), Error> {
        self.received = self.received.split_off(&ground.ticks());
        for _ in 0..2 * most_ticks(ground) {
            let next = ground.ticks();
            let Some(tick) = self.received.remove(&next) else {
                if self.backlog() > too_many(ground) {
                    warn_once!("a replica is stuck: it needs tick {next}, or a snapshot");
                }
                break;
            };
            if !ground.try_apply(&tick)? {
                self.receive(tick);
                break;
            }
            report(tick);
        }
        Ok(())
    }
}

fn too_many(ground: &Ground) -> usize {
    PATIENCE * ground.settings().tick_rate as usize
}
