use crate::Error;
use crate::error::check_range;

/// What a [`Contact`](crate::Contact) does to the soil. All but a press take no notice of its load,
/// and leave the soil loose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Action {
    /// Sinks in, and packs the soil or raises it into a rim.
    #[default]
    Press,
    /// Takes soil away down to the contact's depth, and leaves no rim.
    /// [`Ground::take_scoops`](crate::Ground::take_scoops) tells how much it took.
    Scoop,
    /// Pours on more of the soil that lies there. The heap is round, and as wide as the contact or
    /// as its slope needs. See [`heap`](Self::heap).
    #[non_exhaustive]
    Heap {
        /// Cubic metres, in each tick that it is pressed.
        volume: f32,
    },
    /// Makes a round crater of the contact's size and depth, and throws its soil up to three radii
    /// from the middle. Without a depth it is a quarter as deep as it is wide.
    Blast,
    /// Takes away soil that [`melts`](crate::Soil::melts), down to the contact's depth.
    Melt,
    /// Cuts at the contact's depth, and pushes the soil ahead as a blade does. One that is turned
    /// from its sweep sheds the soil at its trailing end. A wide box that has no load and is pushed
    /// face first does this even as a press.
    Plough,
}

impl Action {
    /// Metres above the undisturbed surface that a heap can reach.
    pub const MAX_HEIGHT: f32 = 1.99;
    /// Degrees that a heap is poured at, unless its soil holds less.
    const STEEPEST_HEAP: f32 = 38.0;

    /// A [`Heap`](Self::Heap) of that many cubic metres.
    pub const fn heap(volume: f32) -> Self {
        Self::Heap { volume }
    }

    /// The radius and the height of a heap that is at least `width` wide, in a soil that holds
    /// `repose` degrees.
    pub(crate) fn cone(volume: f32, width: f32, repose: f32) -> (f32, f32) {
        use std::f32::consts::FRAC_PI_3;
        // A little under the repose, so that it need not slump.
        let slope = 0.92 * libm::tanf(repose.min(Self::STEEPEST_HEAP).to_radians());
        let radius = libm::cbrtf(volume / (FRAC_PI_3 * slope)).max(width / 2.0);
        (radius, volume / (FRAC_PI_3 * radius * radius))
    }

    /// Refuses a heap that is too high for a cell, on top of that `offset` in metres.
    pub(crate) fn check_heap(
        volume: f32,
        width: f32,
        repose: f32,
        offset: f32,
    ) -> Result<(), Error> {
        check_range("volume", volume, 0.0..=1000.0)?;
        let height = offset + Self::cone(volume, width, repose).1;
        if height <= Self::MAX_HEIGHT {
            return Ok(());
        }
        let expected = format!(
            "less, or a greater size: the heap would be {height:.2} m high, and the most is {} m",
            Self::MAX_HEIGHT
        );
        Err(Error::invalid("volume", volume, expected))
    }
}
