//! Running totals of what ticks have done.

use super::scoops::Scoops;
use crate::executor::{Form, Job, JobResults, Ledger};
use crate::{FieldSettings, Tick};

/// What a ground's tracks amount to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// A hash of every cell, and not of the clock. Grounds that agree have the same.
    pub hash: u64,
    /// How many tiles differ from undisturbed ground.
    pub tiles: usize,
    /// How many contacts have pressed.
    pub contacts: u64,
    /// Cubic metres that contacts have displaced or toppled: what they raised and packed together.
    pub dug: f64,
    /// Cubic metres of that which lie in rims and heaps, or wait under a contact for room to do so.
    pub raised: f64,
    /// Cubic metres packed into the soil.
    pub packed: f64,
    /// Cubic metres that soft brushes have removed.
    pub brushed: f64,
    /// Cubic metres that heaps have poured on.
    pub added: f64,
    /// Cubic metres that scoops have taken out, or that have melted.
    pub taken: f64,
}

#[derive(Default)]
pub(super) struct Tally {
    pub stamps: u64,
    pub ledger: Ledger,
    /// Whether soil may lie higher than the soils' highest rim.
    pub has_heaps: bool,
    pub scoops: Scoops,
}

impl Tally {
    /// Counts a tick whose job is about to run.
    pub fn count(&mut self, tick: &Tick, job: &Job, settings: &FieldSettings) {
        if !job.scoops.is_empty() {
            self.scoops.expect(tick, !job.tiles.is_empty(), settings);
        }
        let heaps = |form: &Form| form.conserves == 1 || form.action == Form::POUR;
        self.has_heaps |= job.forms.iter().any(heaps);
        self.stamps += tick.stamps.len() as u64;
    }

    /// Books what finished jobs have moved.
    pub fn book(&mut self, results: &JobResults, settings: &FieldSettings) {
        self.ledger += results.ledger;
        self.scoops.report(&results.scooped, settings);
    }

    /// `surpluses` is the soil that tiles have yet to lay down.
    pub fn summary(
        &self,
        (hash, tiles): (u64, usize),
        surpluses: impl Iterator<Item = i64>,
        settings: &FieldSettings,
    ) -> Summary {
        let (ledger, volume) = (self.ledger, |units: u64| settings.volume(units as i64));
        let laid = ledger.raised.wrapping_sub(ledger.added);
        let raised = surpluses.fold(laid, u64::wrapping_add_signed);
        Summary {
            hash,
            tiles,
            contacts: self.stamps,
            dug: volume(ledger.dug),
            raised: volume(raised),
            packed: volume(ledger.dug.wrapping_sub(raised)),
            brushed: volume(ledger.brushed),
            added: volume(ledger.added),
            taken: volume(ledger.taken),
        }
    }
}
