//! The weather.

use bytemuck::{Pod, Zeroable};
use trodden::Weather;

use crate::ground::{TroddenGround, changing, reading};
use crate::pointer::{Growing, answer, init, read};
use crate::status::{TroddenStatus, guard};

/// What falls on the ground, blows over it and dries it: see docs/weather.md. Rates are 0 (the default) to 10 metres
/// a second. Headings start at the ground's -z, and turn clockwise seen from above.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct TroddenWeather {
    pub struct_size: u32,
    /// How fast tracks refill, while the snow gets no deeper.
    pub snowfall: f32,
    /// The wind's speed: 0 to 100.
    pub wind: f32,
    /// Where it blows to.
    pub wind_heading: f32,
    /// How fast snow deepens.
    pub accumulation: f32,
    /// How fast snow thins.
    pub thaw: f32,
    /// Where the sun that thaws it stands. By default 180.
    pub sun_heading: f32,
    /// How fast water rises in hollows.
    pub rain: f32,
    /// How fast it falls.
    pub drying: f32,
}

impl From<Weather> for TroddenWeather {
    fn from(weather: Weather) -> Self {
        Self {
            struct_size: 0,
            snowfall: weather.snowfall,
            wind: weather.wind,
            wind_heading: weather.wind_heading,
            accumulation: weather.accumulation,
            thaw: weather.thaw,
            sun_heading: weather.sun_heading,
            rain: weather.rain,
            drying: weather.drying,
        }
    }
}

impl From<TroddenWeather> for Weather {
    fn from(weather: TroddenWeather) -> Self {
        Self::default()
            .with_snowfall(weather.snowfall)
            .with_wind(weather.wind)
            .with_wind_heading(weather.wind_heading)
            .with_accumulation(weather.accumulation)
            .with_thaw(weather.thaw)
            .with_sun_heading(weather.sun_heading)
            .with_rain(weather.rain)
            .with_drying(weather.drying)
    }
}

impl Default for TroddenWeather {
    fn default() -> Self {
        Weather::default().into()
    }
}

impl Growing for TroddenWeather {
    const FIRST_SIZE: usize = 36;
}

/// Makes it calm. `size` is sizeof *weather.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_weather_init(
    weather: *mut TroddenWeather,
    size: usize,
) -> TroddenStatus {
    init("weather", weather, size)
}

/// Queues a change of weather, which lasts until the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_set_weather(
    ground: *mut TroddenGround,
    weather: *const TroddenWeather,
) -> TroddenStatus {
    guard(|| Ok(changing(ground)?.set_weather(read("weather", weather)?.into())?))
}

/// The weather of the last tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_weather(
    ground: *const TroddenGround,
    weather: *mut TroddenWeather,
) -> TroddenStatus {
    guard(|| answer("weather", weather)?.give(reading(ground)?.weather().into()))
}
