//! The weather, the sun, the blend and the quality.

use bevy::ecs::system::SystemParam;
use bevy::light::DirectionalLightShadowMap;
use bevy::prelude::*;
use bevy_trodden::{Backend, Ground, Sky};
use serde::Deserialize;
use trodden::BlendMode;
use trodden::internal::reader::season;

use crate::figures::Player;
use crate::page::Input;

/// Metres of new snow after which more of it only fills tracks, so that the truck still gets through.
const DEEPEST: f32 = 0.1;

/// Those of the page's form.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub struct Settings {
    pub player: Player,
    weather: Weather,
    azimuth: f32,
    elevation: f32,
    overcast: f32,
    blend: Blend,
    softness: f32,
    quality: Quality,
    backend: Processor,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Weather {
    #[default]
    Calm,
    Snow,
    Rain,
    Wind,
    Thaw,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Blend {
    #[default]
    Painted,
    Linear,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Quality {
    Low,
    #[default]
    Medium,
    High,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Processor {
    #[default]
    Cpu,
    Gpu,
}

impl Settings {
    /// Far quicker than nature's, so that it shows within seconds.
    fn weather(&self, ground: &Ground) -> trodden::Weather {
        let calm = trodden::Weather::default();
        match self.weather {
            Weather::Calm => calm,
            Weather::Snow if season(ground).deepening() > DEEPEST => calm.with_snowfall(0.004),
            Weather::Snow => calm.with_accumulation(0.004),
            Weather::Rain => calm.with_rain(0.008),
            Weather::Wind => calm.with_wind(22.0).with_wind_heading(70.0),
            Weather::Thaw => {
                (calm.with_thaw(0.008).with_drying(0.02)).with_sun_heading(self.azimuth)
            }
        }
    }

    fn sky(&self) -> Sky {
        Sky::new(self.azimuth, self.elevation)
            .with_overcast(self.overcast)
            .with_ground(Color::linear_rgb(0.7, 0.7, 0.72))
    }
}

#[derive(SystemParam)]
pub struct Picture<'w, 's> {
    sky: Single<'w, 's, &'static mut Sky>,
    msaa: Single<'w, 's, &'static mut Msaa>,
    quality: ResMut<'w, bevy_trodden::Quality>,
    shadows: ResMut<'w, DirectionalLightShadowMap>,
}

pub fn apply(
    input: Res<Input>,
    mut picture: Picture,
    mut backend: ResMut<Backend>,
    mut grounds: Query<&mut Ground>,
) -> Result {
    let settings = input.settings;
    let (quality, msaa, shadows) = match settings.quality {
        Quality::Low => (bevy_trodden::Quality::Low, Msaa::Off, 1024),
        Quality::Medium => (bevy_trodden::Quality::Medium, Msaa::Sample4, 2048),
        Quality::High => (bevy_trodden::Quality::High, Msaa::Sample4, 4096),
    };
    picture.sky.set_if_neq(settings.sky());
    picture.msaa.set_if_neq(msaa);
    picture.quality.set_if_neq(quality);
    picture.shadows.size = shadows;
    backend.set_if_neq(match settings.backend {
        Processor::Cpu => Backend::Cpu,
        Processor::Gpu => Backend::Gpu,
    });
    let mode = match settings.blend {
        Blend::Painted => BlendMode::Painted,
        Blend::Linear => BlendMode::Linear,
    };
    for mut ground in &mut grounds {
        let weather = settings.weather(&ground);
        if weather != ground.weather() {
            ground.set_weather(weather)?;
        }
        let material = ground.surface().material();
        if (material.mode, material.softness) != (mode, settings.softness) {
            let mut material = material.clone();
            (material.mode, material.softness) = (mode, settings.softness);
            ground.set_material(material)?;
        }
    }
    Ok(())
}
