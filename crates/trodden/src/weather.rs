use crate::error::check_range;
use crate::{Cell, Error, Weathering};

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

/// The weather, and its sums so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WeatherSums {
    pub current: Weather,
    /// Fill, wear and fade, with [`Self::FRACTION`] bits below the point.
    pub sums: [u64; 3],
}

impl WeatherSums {
    const FRACTION: u32 = 32;
    /// Metres a second that a wind of 1 m/s takes off a rim.
    const WIND_WEAR: f64 = 1.0e-5;
    /// Metres of refill that hide a trail mark.
    const FADE_DEPTH: f64 = 0.08;

    /// Adds a tick's weather.
    pub fn advance(&mut self, tick_rate: u32) {
        let (snowfall, wind) = (
            f64::from(self.current.snowfall),
            f64::from(self.current.wind),
        );
        let blown = Self::WIND_WEAR * wind * wind;
        let fill = snowfall + blown / 2.0;
        let unit = f64::from(Cell::UNIT);
        let rates = [
            fill / unit,
            (snowfall + blown) / unit,
            fill / Self::FADE_DEPTH * 255.0,
        ];
        for (sum, rate) in self.sums.iter_mut().zip(rates) {
            let step = rate / f64::from(tick_rate) * (1u64 << Self::FRACTION) as f64;
            *sum = sum.wrapping_add(step.ceil() as u64);
        }
    }

    pub fn weathering(&self) -> Weathering {
        let [fill, wear, fade] = self.sums.map(|sum| (sum >> Self::FRACTION) as u32);
        Weathering {
            fill,
            wear,
            fade,
            padding: 0,
        }
    }
}
