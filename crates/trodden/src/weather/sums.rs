//! The weather summed over the ticks, in integers, so that it is the same at any tick rate and on
//! any machine.

use bytemuck::{Pod, Zeroable};

use super::season::{FULL, SUNNY};
use super::{Exposure, Season, Weather, Weathering, towards};
use crate::{Cell, Layer};

/// Sums have this many bits below the point.
const FRACTION: u32 = 32;
const ONE: f64 = (1u64 << FRACTION) as f64;
/// Metres a second that a wind of 1 m/s takes off a rim.
const WIND_WEAR: f64 = 1.0e-5;
/// Metres of refill that hide a trail mark.
const FADE_DEPTH: f64 = 0.08;
/// The share of what accumulates by which it fills tracks and buries rims.
const BURIAL: f64 = 0.7;
/// Metres of rain that soak the soil, of drying that undo that, and of drift that turn ripples.
const SOAKING: f64 = 0.005;
const DRYING: f64 = 0.02;
const TURNING: f64 = 0.02;
/// The sine of the steepest slope that snow is likely to lie on.
const STEEP: f32 = 0.6;
/// The most metres that fall or thaw in a period.
const MOST_METRES: f64 = 1.0e6;

/// The weather, and its sums so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WeatherSums {
    pub current: Weather,
    /// Those of [`Weathering::everywhere`].
    pub sums: [u64; 3],
    pub newer: NewerSums,
}

/// What rule 2 has added to them.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NewerSums {
    /// Those of [`Weathering::exposed`].
    exposed: [u64; 3],
    /// The rest are those of [`Season`].
    periods: [[i64; 4]; 3],
    water: i64,
    damp: i64,
    turned: i64,
    ripple_headings: [f32; 2],
}

fn fixed(number: f64) -> i64 {
    (number * ONE).round() as i64
}

fn float(sum: i64) -> f32 {
    (sum as f64 / ONE) as f32
}

impl WeatherSums {
    /// Adds a tick's weather.
    pub fn advance(&mut self, tick_rate: u32, rule: u32) {
        let (snowfall, wind) = (
            f64::from(self.current.snowfall),
            f64::from(self.current.wind),
        );
        let blown = WIND_WEAR * wind * wind;
        // Under rule 1 the wind moves any soil.
        let everywhere = if rule == 1 { blown } else { 0.0 };
        let (fill, unit) = (snowfall + everywhere / 2.0, f64::from(Cell::UNIT));
        let rates = [
            fill / unit,
            (snowfall + everywhere) / unit,
            fill / FADE_DEPTH * 255.0,
        ];
        for (sum, rate) in self.sums.iter_mut().zip(rates) {
            *sum = sum.wrapping_add((rate / f64::from(tick_rate) * ONE).ceil() as u64);
        }
        if rule > 1 {
            self.newer
                .advance(&self.current, blown, f64::from(tick_rate).recip());
        }
    }

    /// With no less wear than other sums have, since tracks cannot weather backwards.
    pub fn at_least(mut self, other: &Self) -> Self {
        let own = self.sums.iter_mut().chain(&mut self.newer.exposed);
        for (own, other) in own.zip(other.sums.into_iter().chain(other.newer.exposed)) {
            *own = other.max(*own);
        }
        self
    }

    pub fn weathering(&self) -> Weathering {
        let whole = |[a, b, c]: [u64; 3]| [a, b, c, 0].map(|sum| (sum >> FRACTION) as u32);
        Weathering {
            everywhere: whole(self.sums),
            exposed: whole(self.newer.exposed),
        }
    }

    /// Units of offset by which hollows with that exposure have risen since the start.
    pub fn filled(&self, exposure: Exposure) -> u64 {
        let [drift, burial, thaw] = self.newer.exposed.map(|sum| sum >> FRACTION);
        (self.sums[0] >> FRACTION) + exposure.sum([drift / 2, burial, thaw])
    }

    pub fn season(&self) -> Season {
        let sums = &self.newer;
        let blown = (sums.exposed[0] >> FRACTION) as f32 * Cell::UNIT / TURNING as f32;
        let ripples = (blown > 0.0).then(|| sums.ripple_headings.map(towards));
        Season {
            periods: sums.periods.map(|period| period.map(float)),
            ripples: ripples.unwrap_or_default(),
            turned: float(sums.turned) * f32::from(blown > 0.0),
            blown: blown.min(1.0),
            water: float(sums.water),
            damp: float(sums.damp),
        }
    }
}

impl NewerSums {
    /// Whether ticks could have come to them.
    pub fn are_valid(&self) -> bool {
        let within = |sum: i64, least: f64, most: f64| (fixed(least)..=fixed(most)).contains(&sum);
        let mut periods = self.periods.as_flattened().iter();
        periods.all(|&sum| within(sum, -MOST_METRES, MOST_METRES))
            && within(self.water, 0.0, FULL.into())
            && within(self.damp, -1.0, 1.0)
            && within(self.turned, 0.0, 1.0)
            && self
                .ripple_headings
                .iter()
                .all(|heading| heading.abs() <= 1.0e6)
    }

    /// Takes snow and water back to what they were at the start.
    pub fn reset_season(&mut self) {
        (self.periods, self.water, self.damp) = Default::default();
    }

    /// `blown` is what the wind takes off dry rims in a second.
    fn advance(&mut self, weather: &Weather, blown: f64, seconds: f64) {
        let snow = f64::from(weather.accumulation - weather.thaw) * seconds;
        let (fallen, thawed) = (snow.max(0.0), (-snow).max(0.0));
        let drift = blown * seconds * f64::from(1.0 - float(self.damp).max(0.0));
        self.turn_ripples(weather.wind_heading, drift);
        self.add_snow(fallen, thawed, weather.sun_heading);
        self.add_water(
            f64::from(weather.rain - weather.drying) * seconds,
            fallen,
            thawed,
        );
        for (sum, metres) in self
            .exposed
            .iter_mut()
            .zip([drift, BURIAL * fallen, thawed])
        {
            *sum = sum.wrapping_add((metres / f64::from(Cell::UNIT) * ONE).ceil() as u64);
        }
    }

    fn add_snow(&mut self, fallen: f64, thawed: f64, sun_heading: f32) {
        let [_, level, sunny] = &mut self.periods;
        if fallen > 0.0 {
            for (period, faster) in [(level, 1.0), (sunny, 1.0 + SUNNY * STEEP)] {
                if float(period[0]) <= faster * float(period[1]) {
                    *period = [0; 4];
                }
            }
        }
        let room = fixed(Layer::MAX_DEPTH.into()) - (self.periods[1][0] - self.periods[1][1]);
        let sun = towards(sun_heading).as_dvec2() * thawed;
        let step = [
            fixed(fallen).min(room.max(0)),
            fixed(thawed),
            fixed(sun.x),
            fixed(sun.y),
        ];
        for period in &mut self.periods {
            for (sum, step) in period.iter_mut().zip(step) {
                *sum = (*sum + step).clamp(-fixed(MOST_METRES), fixed(MOST_METRES));
            }
        }
    }

    /// `rain` is negative while it dries. Fresh snow freezes what is wet.
    fn add_water(&mut self, rain: f64, fallen: f64, thawed: f64) {
        let water = self.water + fixed(rain - fallen);
        self.water = water.clamp(0, fixed(FULL.into()));
        let soaked = fixed((rain.max(0.0) + thawed) / SOAKING);
        let dried = (-water).max(0) * (1.0 / DRYING) as i64;
        let driest = if rain < 0.0 {
            fixed(-1.0)
        } else {
            self.damp.min(0)
        };
        self.damp = (self.damp + soaked - dried).clamp(driest, fixed(1.0));
    }

    /// Ripples turn to one heading, and only then to the next.
    fn turn_ripples(&mut self, heading: f32, drift: f64) {
        let is_first = self.turned == 0 && self.ripple_headings == [0.0; 2];
        if is_first {
            (self.ripple_headings, self.turned) = ([heading; 2], fixed(1.0));
        } else if self.turned == fixed(1.0) && heading != self.ripple_headings[1] {
            (self.ripple_headings, self.turned) = ([self.ripple_headings[1], heading], 0);
        }
        self.turned = (self.turned + fixed(drift / TURNING)).min(fixed(1.0));
    }
}
