use crate::Error;
use crate::error::check_range;

/// What wears tracks away. By default nothing does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Weather {
    /// Metres a second that tracks refill by, and rims are buried by: 0 to 10.
    pub snowfall: f32,
    /// The wind's speed, in metres a second: 0 to 100. At 10 it lowers rims by 1 mm a second and
    /// fills tracks by half that. The effect grows with the square of the speed.
    pub wind: f32,
}

impl Weather {
    /// Sets [`snowfall`](Self::snowfall).
    pub fn with_snowfall(self, snowfall: f32) -> Self {
        Self { snowfall, ..self }
    }

    /// Sets [`wind`](Self::wind).
    pub fn with_wind(self, wind: f32) -> Self {
        Self { wind, ..self }
    }

    /// Checks that every setting is within its range.
    pub fn validate(&self) -> Result<(), Error> {
        check_range("snowfall", self.snowfall, 0.0..=10.0)?;
        check_range("wind", self.wind, 0.0..=100.0)
    }
}
