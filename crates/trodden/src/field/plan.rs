//! Decides which tiles a tick works on.

use rayon::prelude::*;

use super::Field;
use super::bins::Bin;
use super::store::LEAST_LOOKUPS;
use crate::cell::corner_of;
use crate::executor::{Job, JobTile};

impl Field {
    /// Gives a slot to every tile that is pressed, woken or awake.
    pub(super) fn admit(&mut self, bins: &mut [Bin]) {
        let mut missing: Vec<_> = bins.iter_mut().filter(|bin| bin.slot.is_none()).collect();
        let awake = (self.awake.iter()).map(|&slot| &self.store.notes[slot as usize]);
        let outdated = awake.filter(|note| note.soils.is_none());
        let tiles: Vec<_> = (missing.iter().map(|bin| bin.tile))
            .chain(outdated.map(|note| note.tile))
            .collect();
        let slots = (self.store).admit(tiles.into_iter(), &self.bed, self.sky.weathering());
        for (bin, slot) in missing.iter_mut().zip(slots) {
            bin.slot = Some(slot);
        }
    }

    /// Wakes the tiles that the pieces reach, and lists in the job all that can change.
    ///
    /// Pressing again changes nothing, so a piece that stands where it did a tick ago digs nowhere
    /// and has no rim. A tile under only such pieces is left out, unless its soil settles.
    pub(super) fn plan(&mut self, bins: &[Bin], job: &mut Job) {
        let (now, weathering) = (self.ticks, self.sky.weathering());
        let is_calm = self.pressed_in.replace(weathering) == Some(weathering);
        let settling = self.awake.iter().map(|&slot| Bin {
            slot: Some(slot),
            ..Bin::default()
        });
        let settling: Vec<_> = settling.collect();
        job.tiles.clear();
        job.tiles.shrink_to(2 * (bins.len() + settling.len()));
        for (slot, bin) in (bins.iter().chain(&settling)).filter_map(|bin| Some((bin.slot?, bin))) {
            let note = &mut self.store.notes[slot as usize];
            let used = std::mem::replace(&mut note.used, now + 1);
            if used == now + 1 {
                continue;
            }
            let soils = note.soils.unwrap_or(0);
            note.is_recent = true;
            if soils & self.bed.slumping != 0 && bin.ticks > 0 {
                if note.sleeps_at <= now {
                    self.awake.push(slot);
                    self.store.slots[slot as usize].restless_rows = !0;
                }
                note.sleeps_at = note.sleeps_at.max(now + u64::from(bin.ticks));
            }
            let before = std::mem::replace(&mut note.fingerprint, bin.fingerprint);
            let is_repeat = is_calm && used == now && before == bin.fingerprint;
            if note.sleeps_at > now || (bin.count > 0 && soils != 0 && !is_repeat) {
                note.in_job = job.tiles.len() as u32;
                job.tiles.push(JobTile {
                    slot,
                    corner: corner_of(note.tile).into(),
                    first: bin.first,
                    count: bin.count,
                });
            }
        }
        let store = &self.store;
        (self.awake.par_iter().with_min_len(LEAST_LOOKUPS / 4))
            .map(|&slot| store.neighbours(slot, now))
            .collect_into_vec(&mut job.settling);
        (job.soils, job.weathering) = (self.bed.rules, weathering);
        job.atlas = self.atlas.texels().clone();
    }
}
