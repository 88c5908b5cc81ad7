//! What autosaves, chunks and seams need of a ground, beyond the public API.

use glam::DVec2;

pub use crate::background::{Background, alone};
pub use crate::field::Baseline;
use crate::field::Save;
use crate::sync::Snapshot;
use crate::{Error, Ground, SaveInfo, Tick};

/// A save of all that differs from `baseline`, or a whole one without that. Also returns the baseline
/// for the next.
pub fn changes(
    snapshot: &Snapshot,
    baseline: Option<&Baseline>,
) -> Result<(Vec<u8>, Baseline), Error> {
    snapshot.changes(baseline)
}

/// Loads each ground's whole save with the [`changes`] after it, as [`Ground::load`] does or else
/// as [`Ground::load_anyway`]. After an error none has changed.
pub fn load_series(
    grounds: &mut [&mut Ground],
    series: &[Vec<&[u8]>],
    is_exact: bool,
) -> Result<(), Error> {
    let read = |(ground, series): (&&mut Ground, &Vec<&[u8]>)| {
        let save = Save::read_series(series)?;
        // One ground is checked as it loads.
        if grounds.len() > 1 {
            ground.field.fit(&save, is_exact)?;
        }
        Ok(save)
    };
    let saves: Vec<_> = grounds
        .iter()
        .zip(series)
        .map(read)
        .collect::<Result<_, Error>>()?;
    (grounds.iter_mut().zip(saves)).try_for_each(|(ground, save)| ground.restore(save, is_exact))
}

/// Checks a whole save with the [`changes`] after it, and describes the last.
pub fn describe_series(series: &[&[u8]]) -> Result<SaveInfo, Error> {
    Save::read_series(series).map(|save| save.info())
}

/// A client's input without what it has passed across seams.
pub fn without_copies(input: Tick) -> Tick {
    input.without_copies()
}

/// What to add to a place in one terrain's field for that in another's, if they meet at a seam.
pub fn seam_offset(from: &Ground, to: &Ground) -> Option<DVec2> {
    from.offset_to(to)
}
