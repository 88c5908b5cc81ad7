use std::ops::RangeInclusive;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use crate::blend::sat;
use crate::error::check_range;
use crate::{Contact, Error, Heightfield, Material, Sole};

/// What a [`Stroke`](super::Stroke) does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Tool {
    /// Drags a contact along, pointing the way that it goes. The brush plays no part.
    ///
    /// A heap pours its volume each second, and a blast goes off once. The depth of any action but a
    /// press counts from the surface where the stroke began.
    Press(Contact),
    /// Removes tracks.
    EraseTracks,
    /// Adds to the weight of a layer, and takes from the others.
    Paint(usize),
    /// Takes from the weight of a layer. Where no other is painted, the first appears.
    Erase(usize),
    /// Blurs the weights.
    SmoothPaint,
    /// Adds to the mask of an overlay, on a terrain.
    Cover(usize),
    /// Takes from the mask of an overlay, on a terrain.
    Uncover(usize),
    /// Raises a terrain.
    Raise,
    /// Lowers a terrain.
    Lower,
    /// Blurs a terrain's heights.
    Smooth,
    /// Brings a terrain to the height at which the stroke began.
    Flatten,
    /// Cuts a hole in a terrain, as wide as the brush and at once, whatever its strength and falloff.
    CutHole,
    /// Brings back the ground in a hole, likewise.
    MendHole,
}

impl Tool {
    pub(super) fn check(&self, material: &Material) -> Result<(), Error> {
        let (name, index, count) = match *self {
            Self::Paint(layer) | Self::Erase(layer) => ("the layer", layer, material.layers.len()),
            Self::Cover(overlay) | Self::Uncover(overlay) => {
                ("the overlay", overlay, material.overlays.len())
            }
            _ => return Ok(()),
        };
        if index < count {
            Ok(())
        } else {
            Err(Error::invalid(
                name,
                index,
                format!("one of the {count} that there are"),
            ))
        }
    }
}

/// Where and how strongly a tool works.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Brush {
    /// In metres: 0.01 to 10,000.
    pub radius: f32,
    /// From 0 to 1, by default 0.5. At 1, one pass paints the middle of a stroke fully.
    pub strength: f32,
    /// From 0 (a hard edge) to 8 (a spike), by default 1.
    pub falloff: f32,
    /// A picture in place of the round falloff. Its first row lies at -z.
    pub image: Option<Sole>,
    /// It works only on slopes within these degrees: by default 0 to 180.
    pub slopes: RangeInclusive<f32>,
    /// It works only at heights within these metres: by default all.
    pub altitudes: RangeInclusive<f32>,
}

impl Brush {
    /// A soft, round brush.
    pub fn new(radius: f32) -> Self {
        let altitudes = -Heightfield::MAX_HEIGHT..=Heightfield::MAX_HEIGHT;
        Self {
            radius,
            strength: 0.5,
            falloff: 1.0,
            image: None,
            slopes: 0.0..=180.0,
            altitudes,
        }
    }

    /// Sets [`strength`](Self::strength).
    pub fn with_strength(self, strength: f32) -> Self {
        Self { strength, ..self }
    }

    /// Sets [`falloff`](Self::falloff).
    pub fn with_falloff(self, falloff: f32) -> Self {
        Self { falloff, ..self }
    }

    /// Sets [`image`](Self::image).
    pub fn with_image(self, image: Sole) -> Self {
        Self {
            image: Some(image),
            ..self
        }
    }

    /// Sets [`slopes`](Self::slopes).
    pub fn with_slopes(self, slopes: RangeInclusive<f32>) -> Self {
        Self { slopes, ..self }
    }

    /// Sets [`altitudes`](Self::altitudes).
    pub fn with_altitudes(self, altitudes: RangeInclusive<f32>) -> Self {
        Self { altitudes, ..self }
    }

    /// Checks that every setting is within its range.
    pub fn validate(&self) -> Result<(), Error> {
        check_range("radius", self.radius, 0.01..=10_000.0)?;
        check_range("strength", self.strength, 0.0..=1.0)?;
        check_range("falloff", self.falloff, 0.0..=8.0)?;
        check_range(
            "the least slope",
            *self.slopes.start(),
            0.0..=*self.slopes.end(),
        )?;
        check_range(
            "the least altitude",
            *self.altitudes.start(),
            f32::MIN..=*self.altitudes.end(),
        )
    }
}

/// One touch of a brush, in a surface's own space.
pub(super) struct Dab<'a> {
    pub brush: &'a Brush,
    /// None for all of the surface.
    pub centre: Option<DVec3>,
    /// What it does at its middle, where 1 paints fully.
    pub amount: f32,
    /// The height that it flattens to.
    pub level: f32,
}

impl Dab<'_> {
    /// What it does at `offset` from its centre, when it is no finer than `spacing`.
    pub fn profile(&self, offset: Vec3, spacing: f32) -> f32 {
        let within = offset / self.brush.radius.max(spacing);
        let share = match &self.brush.image {
            _ if self.centre.is_none() => 1.0,
            Some(_) if within.abs().max_element() >= 1.0 => 0.0,
            Some(image) => {
                let uv = (0.5 * within.xz() * image.size().max_element() / image.size() + 0.5)
                    .as_dvec2();
                let depth = image
                    .lifts()
                    .interpolate(uv, |lift| 1.0 - f64::from(lift) / f64::from(Sole::OUTSIDE));
                if uv == uv.clamp(DVec2::ZERO, DVec2::ONE) {
                    depth as f32
                } else {
                    0.0
                }
            }
            None if within.length() < 1.0 => libm::powf(1.0 - within.length(), self.brush.falloff),
            None => 0.0,
        };
        self.amount * share
    }

    /// From 0 outside the brush's limits to 1 inside them. They fade over 2 degrees and 0.2 m.
    pub fn within_limits(&self, normal_y: f32, altitude: f32) -> f32 {
        let inside = |range: &RangeInclusive<f32>, value: f32| {
            Vec2::new(value - range.start(), range.end() - value).min_element()
        };
        let slope = libm::acosf(normal_y.clamp(-1.0, 1.0)).to_degrees();
        sat(1.0 + inside(&self.brush.slopes, slope) / 2.0)
            * sat(1.0 + inside(&self.brush.altitudes, altitude) / 0.2)
    }
}
