use std::ops::RangeInclusive;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use crate::blend::sat;
use crate::error::check_range;
use crate::{Contact, Error, Heightfield, Material, MeshSurface, Sole};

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
    /// Takes from the weight of a layer. Where no other is painted, the first appears, or what rules
    /// paint.
    Erase(usize),
    /// Takes from the weights of all layers, likewise.
    ErasePaint,
    /// Blurs the weights.
    SmoothPaint,
    /// Adds to the mask of an overlay. A mesh needs UVs for that.
    Cover(usize),
    /// Takes from the mask of an overlay. A mesh needs UVs for that.
    Uncover(usize),
    /// Adds to the mask of a kind of scatter, on a terrain.
    Plant(usize),
    /// Takes from that mask.
    Weed(usize),
    /// Raises a terrain.
    Raise,
    /// Lowers a terrain.
    Lower,
    /// Blurs a terrain's heights.
    Smooth,
    /// Brings a terrain to the height at which the stroke began.
    Flatten,
    /// Brings a terrain to a height, in metres.
    SetHeight(f32),
    /// Roughens a terrain, with bumps about half as wide as the brush's radius.
    Noise,
    /// Turns a terrain's slopes into steps of so many metres.
    Terrace(f32),
    /// Raises a terrain once, in the brush's shape and by so many metres at its highest, whatever its
    /// strength. A negative height digs.
    Stamp(f32),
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
            Self::Plant(kind) | Self::Weed(kind) => ("the scatter", kind, material.scatter.len()),
            Self::SetHeight(height) | Self::Stamp(height) => {
                let most = Heightfield::MAX_HEIGHT;
                return check_range("the height", height, -most..=most);
            }
            Self::Terrace(step) => return check_range("the step", step, 0.01..=10_000.0),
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
    /// Degrees by which the picture is turned clockwise. By default 0.
    pub rotation: f32,
    /// The share of the radius by which dabs lie apart: 0.05 to 8, by default 0.2.
    pub spacing: f32,
    /// From 0 (the default) to 1, where each dab is moved by up to the radius and turned any way.
    pub jitter: f32,
    /// It works only on slopes within these degrees: by default 0 to 180.
    pub slopes: RangeInclusive<f32>,
    /// It works only at heights within these metres: by default all.
    pub altitudes: RangeInclusive<f32>,
}

impl Brush {
    pub(super) const SPACING: f32 = 0.2;

    /// A soft, round brush.
    pub fn new(radius: f32) -> Self {
        let altitudes = -Heightfield::MAX_HEIGHT..=Heightfield::MAX_HEIGHT;
        Self {
            radius,
            strength: 0.5,
            falloff: 1.0,
            image: None,
            rotation: 0.0,
            spacing: Self::SPACING,
            jitter: 0.0,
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

    /// Sets [`rotation`](Self::rotation).
    pub fn with_rotation(self, rotation: f32) -> Self {
        Self { rotation, ..self }
    }

    /// Sets [`spacing`](Self::spacing).
    pub fn with_spacing(self, spacing: f32) -> Self {
        Self { spacing, ..self }
    }

    /// Sets [`jitter`](Self::jitter).
    pub fn with_jitter(self, jitter: f32) -> Self {
        Self { jitter, ..self }
    }

    /// Sets [`slopes`](Self::slopes).
    pub fn with_slopes(self, slopes: RangeInclusive<f32>) -> Self {
        Self { slopes, ..self }
    }

    /// Sets [`altitudes`](Self::altitudes).
    pub fn with_altitudes(self, altitudes: RangeInclusive<f32>) -> Self {
        Self { altitudes, ..self }
    }

    /// How strongly it works at so many radii from its middle along x and z, from 0 to 1.
    pub fn shape(&self, at: Vec2) -> f32 {
        self.turned_shape(at.extend(0.0).xzy(), turn(self.rotation))
    }

    fn turned_shape(&self, within: Vec3, turn: Vec2) -> f32 {
        let Some(image) = &self.image else {
            let is_inside = within.length() < 1.0;
            return if is_inside {
                libm::powf(1.0 - within.length(), self.falloff)
            } else {
                0.0
            };
        };
        let at = turn.rotate(within.xz());
        let uv = (0.5 * at * image.size().max_element() / image.size() + 0.5).as_dvec2();
        if at.abs().max_element().max(within.y.abs()) >= 1.0
            || uv != uv.clamp(DVec2::ZERO, DVec2::ONE)
        {
            return 0.0;
        }
        let depth = |lift| 1.0 - f64::from(lift) / f64::from(Sole::OUTSIDE);
        image.lifts().interpolate(uv, depth) as f32
    }

    /// Checks that every setting is within its range.
    pub fn validate(&self) -> Result<(), Error> {
        check_range("radius", self.radius, 0.01..=10_000.0)?;
        check_range("strength", self.strength, 0.0..=1.0)?;
        check_range("falloff", self.falloff, 0.0..=8.0)?;
        check_range("rotation", self.rotation, -360.0..=360.0)?;
        check_range("spacing", self.spacing, 0.05..=8.0)?;
        check_range("jitter", self.jitter, 0.0..=1.0)?;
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

/// What turns a point back into a picture that is turned clockwise by so many degrees.
pub(super) fn turn(degrees: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(degrees.to_radians());
    Vec2::new(cos, -sin)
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
    /// The [`turn`] of its picture.
    pub turn: Vec2,
}

impl Dab<'_> {
    /// What it does at `offset` from its centre, when it is no finer than `spacing`.
    pub fn profile(&self, offset: Vec3, spacing: f32) -> f32 {
        let within = offset / self.brush.radius.max(spacing);
        match self.centre {
            Some(_) => self.amount * self.brush.turned_shape(within, self.turn),
            None => self.amount,
        }
    }

    /// What it does at a point of a mesh, within its limits.
    pub fn on_mesh(&self, mesh: &MeshSurface, position: Vec3, normal: Vec3) -> f32 {
        let amount = self.profile(position - self.centre.unwrap_or_default().as_vec3(), 0.0);
        if amount == 0.0 {
            return 0.0;
        }
        let up = mesh.up();
        amount * self.within_limits(up.dot(normal.extend(0.0)), up.dot(position.extend(1.0)))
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
