//! The keys of a scene that each hold one setting, for reading it, writing it and the studio's panels.
//!
//! This changes with any release. Keys that name a file, a layer or a kind have code of their own.

use std::ops::RangeInclusive;

use trodden::{
    BlendMode, Cliff, CliffDriver, Contact, FieldSettings, Finish, Layer, Look, Material, Overlay,
    Road, Rule, Scatter, ScriptedStamp, Shelter, Soil, Track, Weather,
};

pub use self::setting::{Choice, Number, Setting};
use crate::{Camera, Subdivision, Sun};

mod setting;

/// A key of a table that describes a `T`. It has the name of the field that it sets.
pub struct Key<T> {
    pub name: &'static str,
    pub help: &'static str,
    pub unit: &'static str,
    /// What a slider spans.
    pub usual: Option<RangeInclusive<f64>>,
    /// What a scene may say, where `T` has no check of its own.
    pub limits: Option<RangeInclusive<f64>>,
    /// What an optional number starts as when it is switched on.
    pub first: Option<f64>,
    pub setting: fn(&mut T) -> Setting<'_>,
}

/// What a table of a scene describes.
pub trait Keyed: Clone + 'static {
    const KEYS: &'static [Key<Self>];

    fn names() -> Vec<&'static str> {
        Self::KEYS.iter().map(|key| key.name).collect()
    }
}

macro_rules! optional {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

macro_rules! keys {
    ($($type:ty { $(
        #[doc = $help:literal]
        $field:ident $(: $low:literal to $high:literal $($unit:literal)?)?
        $(| within $least:literal to $most:literal)? $(| first $first:literal)?,
    )* })*) => {$(
        impl Keyed for $type {
            const KEYS: &'static [Key<Self>] = &[$(Key {
                name: stringify!($field),
                help: $help.trim_ascii(),
                unit: concat!($($($unit)?)?),
                usual: optional!($($low..=$high)?),
                limits: optional!($($least..=$most)?),
                first: optional!($($first)?),
                setting: |described| (&mut described.$field).into(),
            }),*];
        }
    )*};
}

keys! {
    Layer {
        /// How much soil lies on the hard ground
        depth: 0.0 to 2.0 " m",
        /// How far the textures reach before they repeat
        tile_size: 0.1 to 100.0 " m",
        /// How far the height texture moves the surface. Physics ignores it.
        relief: 0.0 to 0.5 " m",
        /// Scales the slopes of the normal map
        normal_strength: 0.0 to 4.0,
        /// Scales the roughness map: glossy below 1, and matt above
        roughness_scale: 0.0 to 2.0,
    }
    Rule {
        /// It lies only on such slopes
        slope: 0.0 to 90.0 "°",
        /// It lies only at such heights
        altitude: -100.0 to 1000.0 " m",
        /// Below 0 in hollows and gullies, and above on ridges
        curvature: -45.0 to 45.0 "°",
        /// The headings that its slopes face, clockwise from -z
        aspect: 0.0 to 360.0 "°",
        /// Degrees, or metres of altitude, over which each limit fades
        feather: 0.0 to 40.0,
        /// The share that ragged patches take away
        noise: 0.0 to 1.0,
        /// How far across those patches are
        noise_size: 1.0 to 500.0 " m",
        /// Chooses the patches
        seed: 0.0 to 99.0,
    }
    Road {
        /// Across its level part
        width: 0.5 to 20.0 " m",
        /// How far it blends into the terrain on each side
        shoulder: 0.0 to 30.0 " m",
        /// How far ahead and behind its height is evened out
        smoothing: 0.0 to 100.0 " m",
        /// The share of snow and other overlays that it takes away
        clearing: 0.0 to 1.0,
    }
    Look {
        /// Multiplies the colour
        tint,
    }
    Finish {
        /// How brightly its crystals glint in the sun
        sparkle: 0.0 to 4.0,
        /// A broad, glittering highlight towards the sun
        sheen: 0.0 to 4.0,
        /// How much sunlight scatters through rims
        translucency: 0.0 to 4.0,
        /// How much water stands in its hollows
        wetness: 0.0 to 1.0,
    }
    Overlay {
        /// How much it covers, hollows first
        coverage: 0.0 to 1.0,
        /// The sharpness of its edge
        contrast: 0.0 to 1.0,
        /// It does not lie on steeper ground
        max_slope: 0.0 to 90.0 "°" | first 35.0,
        /// It does not lie on lower ground
        min_altitude: -100.0 to 1000.0 " m" | first 0.0,
    }
    Material {
        /// Painted: by height, where a layer is painted. Additive: by height everywhere, for up to four layers. Linear: a plain fade.
        mode,
        /// How gradually one layer gives way to another
        softness: 0.0 to 1.0,
        /// Keeps textures from stretching on steep ground
        side_projection,
        /// Hides the repetition of textures
        break_tiling,
    }
    Cliff {
        /// The smaller, the gentler the slopes that become cliffs
        range: 0.0 to 4.0,
        /// The sharpness of their edge
        contrast: 0.0 to 1.0,
        /// How far ledges and buttresses stand out
        relief: 0.0 to 2.0 " m",
        /// Where a cliff shows first: at its own high stones, or on the first layer
        driver,
    }
    Soil {
        /// Bekker's exponent: how resistance grows with depth
        n: 0.1 to 3.0,
        /// Bekker's modulus of cohesion, in kN / m^(n + 1)
        kc: 0.0 to 100.0,
        /// Bekker's modulus of friction, in kN / m^(n + 2). The higher, the harder.
        kphi: 1.0 to 10_000.0,
        /// The steepest slope that it holds
        repose: 15.0 to 90.0 "°",
        /// How quickly steeper slopes slump
        flow: 0.01 to 1.0,
        /// How much of what is displaced is packed, and not raised into a rim
        packed_share: 0.0 to 1.0,
        /// The share of its depth at which a load stops
        packed_floor: 0.0 to 1.0,
        /// The highest that a rim is piled
        max_rim: 0.0 to 1.0 " m",
        /// The steepest slope of a rim or a heap
        loose_repose: 15.0 to 90.0 "°",
        /// How much walls tear, topple and break into clods
        crumble: 0.0 to 1.0,
        /// How round walls are, and how low and wide rims
        smear: 0.0 to 1.0,
        /// Whether it accumulates and thaws, and heat takes it away
        melts,
        /// Whether wind moves it while it is dry
        drifts,
        /// How far it turns into mud when it is wet
        softening: 0.0 to 1.0,
        /// The grip that it gives whatever the load
        cohesion: 0.0 to 20.0 " kPa",
        /// How quickly its grip grows with the load
        friction_angle: 0.0 to 60.0 "°",
        /// How far a wheel slides in it before it grips
        shear_modulus: 0.001 to 0.1 " m",
    }
    Scatter {
        /// How many there are on a square metre
        density: 0.1 to 2000.0,
        /// How large each is
        size: 0.01 to 10.0 " m",
        /// How far the wind bends them
        sway: 0.0 to 1.0,
        /// How far from the camera they show
        range: 1.0 to 200.0 " m",
        /// Multiplies the colour
        tint,
    }
    Sun {
        /// The sun's direction, clockwise from -z
        azimuth: 0.0 to 360.0 "°",
        /// The sun's height above the horizon
        elevation: -10.0 to 90.0 "°" | within -90.0 to 90.0,
        /// How much cloud hides the sun
        overcast: 0.0 to 1.0 | within 0.0 to 1.0,
    }
    Weather {
        /// How fast snow deepens, and buries tracks
        accumulation: 0.0 to 0.02 " m/s",
        /// How fast snow thins
        thaw: 0.0 to 0.02 " m/s",
        /// Slopes that look this way thaw first
        sun_heading: 0.0 to 360.0 "°",
        /// How fast water rises in hollows
        rain: 0.0 to 0.02 " m/s",
        /// How fast water falls, and then the soil dries
        drying: 0.0 to 0.02 " m/s",
        /// Wears down rims of loose, dry soil, and fills its tracks
        wind: 0.0 to 50.0 " m/s",
        /// Where the wind blows to, clockwise from -z
        wind_heading: 0.0 to 360.0 "°",
        /// How fast all tracks refill, while the snow gets no deeper
        snowfall: 0.0 to 0.05 " m/s",
    }
    Shelter {
        /// Where its length points
        heading,
    }
    Subdivision {
        /// Within this distance the surface is densest
        near: 0.0 to 5.0 " m" | within 0.0 to 1.0e5,
        /// Beyond this distance tracks are no finer than plain ground
        far: 5.5 to 100.0 " m" | within 0.0 to 1.0e5,
        /// The most segments that an edge is cut into
        max: 1.0 to 1024.0 | within 1.0 to 65_536.0 | first 64.0,
    }
    Camera {
        /// The vertical field of view
        fov | within 1.0 to 170.0,
    }
    FieldSettings {
        /// The side of the cells that hold tracks
        cell_size,
        /// Mebibytes that tracks may take
        memory_budget_mb,
        /// Ticks a second
        tick_rate,
        /// 1 gives the cells of Trodden 0.1
        rule,
    }
    Contact {
        /// Where it points
        heading,
        /// How far below the undisturbed surface it reaches
        depth,
        /// Its load
        pressure,
        /// Who makes the mark
        id,
    }
    ScriptedStamp {
        /// When it is put down
        time,
        /// How long it is held
        duration,
    }
    Track {
        /// How fast it goes
        speed,
        /// Of the whole walker, sled, ball or truck, or on the one wheel
        mass,
        /// Across a boot, a paw, a tyre, the sled, the ball or the blade
        width,
        /// When it sets off
        start,
        /// How much its wheels slip
        slip,
        /// How far below the undisturbed surface its blade is held
        depth,
        /// How far its blade is turned clockwise
        angle,
        /// Who makes the track
        id,
    }
}

setting::choices! {
    BlendMode { Painted = "painted", Additive = "additive", Linear = "linear" }
    CliffDriver { Height = "height", FirstLayer = "first_layer" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_every_key() {
        let manual = include_str!("../../../../docs/scene.md");
        let tables = [
            Layer::names(),
            Rule::names(),
            Road::names(),
            Look::names(),
            Finish::names(),
            Overlay::names(),
            Material::names(),
            Cliff::names(),
            Soil::names(),
            Scatter::names(),
            Sun::names(),
            Weather::names(),
            Shelter::names(),
            Subdivision::names(),
            Camera::names(),
            FieldSettings::names(),
            Contact::names(),
            ScriptedStamp::names(),
            Track::names(),
        ];
        for name in tables.concat() {
            assert!(manual.contains(&format!("`{name}`")), "{name}");
        }
    }
}
