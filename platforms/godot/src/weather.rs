//! Weather as a resource.

use godot::prelude::*;
use trodden::Weather;

/// What falls on a [TroddenGround], blows over it and dries it.
///
/// It changes the ground alone: falling snow and rain are for the game to draw. Headings are in degrees
/// clockwise from the ground's -z.
#[derive(GodotClass)]
#[class(init, base = Resource)]
pub struct TroddenWeather {
    /// How fast all tracks refill. The snow gets no deeper for it.
    #[export(range = (0.0, 0.01, 0.00001, or_greater, suffix = "m/s"))]
    snowfall: f32,
    /// How fast snow deepens.
    #[export(range = (0.0, 0.01, 0.00001, or_greater, suffix = "m/s"))]
    accumulation: f32,
    /// The wind's speed. At 10 it lowers rims by 1 mm a second.
    #[export(range = (0.0, 100.0, 0.1, suffix = "m/s"))]
    wind: f32,
    /// Where the wind blows to.
    #[export(range = (0.0, 360.0, 1.0, degrees))]
    wind_heading: f32,
    /// How fast snow thins on level ground. Sunny slopes go faster.
    #[export(range = (0.0, 0.01, 0.00001, or_greater, suffix = "m/s"))]
    thaw: f32,
    /// Where the sun that thaws it stands.
    #[export(range = (0.0, 360.0, 1.0, degrees))]
    #[init(val = Weather::default().sun_heading)]
    sun_heading: f32,
    /// How fast water rises in hollows.
    #[export(range = (0.0, 0.01, 0.00001, or_greater, suffix = "m/s"))]
    rain: f32,
    /// How fast it falls, after which the soil dries.
    #[export(range = (0.0, 0.01, 0.00001, or_greater, suffix = "m/s"))]
    drying: f32,
}

impl TroddenWeather {
    pub fn weather(&self) -> Weather {
        Weather::default()
            .with_snowfall(self.snowfall)
            .with_accumulation(self.accumulation)
            .with_wind(self.wind)
            .with_wind_heading(self.wind_heading)
            .with_thaw(self.thaw)
            .with_sun_heading(self.sun_heading)
            .with_rain(self.rain)
            .with_drying(self.drying)
    }
}
