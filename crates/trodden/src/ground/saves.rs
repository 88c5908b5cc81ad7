//! Saves, snapshots and loads.

use crate::field::{Save, Snapshot};
use crate::{Error, Ground};

impl Ground {
    /// All of its tracks, its edits and its clock. This waits until they are encoded, which a
    /// [`snapshot`](Self::snapshot) does not.
    pub fn save(&mut self) -> Result<Vec<u8>, Error> {
        self.snapshot()?.whole()
    }

    /// Its state at this tick, to encode on another thread. Only a GPU's last ticks are waited for.
    pub fn snapshot(&mut self) -> Result<Snapshot, Error> {
        self.field.snapshot()
    }

    /// Goes on exactly where a [`save`](Self::save) stopped, with the edits of that time. Refuses one
    /// that is damaged, newer or from other ground, and then nothing has changed. After a save of an
    /// older [`rule`](crate::FieldSettings::rule), new ticks follow this ground's own.
    pub fn load(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.restore(Save::read_whole(bytes)?, true)
    }

    /// As [`load`](Self::load), but takes tracks from a level that has changed since, or from a newer
    /// rule, and leaves the surface as it is. Only the size of a cell must be the same.
    pub fn load_anyway(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.restore(Save::read_whole(bytes)?, false)
    }

    pub(crate) fn restore(&mut self, save: Save, is_exact: bool) -> Result<(), Error> {
        self.field.load(save, is_exact)?;
        (self.queued, self.crossed, self.unedited, self.delayed) = Default::default();
        Ok(())
    }
}
