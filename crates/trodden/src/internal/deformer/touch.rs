//! Finds where a deformer touches the ground.

use glam::{Affine3A, DVec3, Mat3, Vec2, Vec3, Vec3Swizzles};

use super::Trace;
use crate::internal::reader::deepest_soil;
use crate::internal::traction::BURIED;
use crate::internal::world::seam_offset;
use crate::{Contact, Ground, Shape, Soil};

/// Metres above the soil at which a deformer touches.
const GRAZE: f32 = 0.01;
/// Metres a second.
const SLOWEST_PLOUGH: f32 = 0.2;

/// A deformer in one frame.
pub struct Underside {
    /// Without its place.
    pub contact: Contact,
    /// Of its origin, in the world.
    pub pose: Affine3A,
    /// From there to the middle of its underside: to its right, up from the ground, and backwards.
    pub offset: Vec3,
    /// Its own unit axis that points to its right, or along its axle.
    pub right: Vec3,
    /// Metres that it may press below its pose.
    pub sink: f32,
    /// Metres that it may slide from where it landed before it drags its print along.
    pub slack: f32,
}

impl Underside {
    /// The error says what is wrong with it.
    pub fn validate(&self) -> Result<(), String> {
        self.contact.validate().map_err(|error| error.to_string())?;
        let is_finite = self.pose.is_finite()
            && self.offset.is_finite()
            && (self.sink + self.slack).is_finite();
        (is_finite.then_some(())).ok_or_else(|| "its pose is not finite".into())
    }
}

/// A deformer has landed, or ploughs through soil.
pub struct Report<'a, G> {
    /// Otherwise it ploughs.
    pub has_landed: bool,
    /// The one that it touches.
    pub ground: G,
    /// On the surface.
    pub position: DVec3,
    /// None on hard ground.
    pub soil: Option<&'a Soil>,
    /// Metres below the undisturbed surface that it presses to.
    pub depth: f32,
    /// Metres a second.
    pub speed: f32,
    /// Metres a second that a spinning wheel's rim slides over the ground.
    pub spin: f32,
    /// Metres of rainwater there.
    pub water: f32,
}

impl<G: Copy + PartialEq> Trace<G> {
    /// Takes in a frame of so many seconds, for a deformer that is valid.
    pub fn touch<'a>(
        &mut self,
        deformer: &Underside,
        grounds: impl Iterator<Item = (G, &'a Ground)> + Clone,
        seconds: f32,
    ) -> Option<Report<'a, G>> {
        let touches = grounds.clone();
        let mut touch = touches
            .filter_map(|(key, ground)| Some((key, Touch::new(deformer, ground)?)))
            .min_by(|a, b| a.1.immersion.total_cmp(&b.1.immersion));
        if let Some((key, touch)) = &mut touch {
            if let Some(load) = self.load {
                touch.contact.pressure = load.pressure;
                touch.contact.depth = Some(depth_limit(touch.ground, touch.immersion + load.cut));
            }
            self.cross(*key, |from| {
                seam_offset(grounds.clone().find(|own| own.0 == from)?.1, touch.ground)
            });
        }
        let now = (touch.as_ref()).map(|(key, touch)| (*key, touch.contact.clone()));
        let has_landed = self.follow(deformer.pose.translation.into(), now, seconds);
        let turns = (touch.as_ref()).filter(|(_, touch)| touch.ground.settings().rule > 1);
        let angle = turns.and_then(|(_, touch)| touch.axle_angle(deformer));
        let spin = self.turn(angle, seconds).abs() / seconds.max(1.0e-6);
        if has_landed {
            self.slack = deformer.slack;
        }
        let ((ground, touch), speed, is_planted) = (touch?, self.speed(), self.slack > 0.0);
        let is_ploughing = touch.soil.is_some() && !is_planted && speed.max(spin) > SLOWEST_PLOUGH;
        (has_landed || is_ploughing).then(|| {
            let bearing = touch.ground.bearing(&touch.contact).unwrap_or_default();
            Report {
                has_landed,
                ground,
                position: touch.position,
                soil: touch.soil,
                depth: bearing.sinkage.min(touch.contact.depth.unwrap_or(0.0)),
                speed,
                spin,
                water: touch.water,
            }
        })
    }
}

struct Touch<'a> {
    ground: &'a Ground,
    contact: Contact,
    position: DVec3,
    soil: Option<&'a Soil>,
    water: f32,
    /// Metres that its lowest point is under the undisturbed surface.
    immersion: f32,
    /// Its right, its up and its back on the ground, in the world.
    frame: Mat3,
}

impl<'a> Touch<'a> {
    fn new(deformer: &Underside, ground: &'a Ground) -> Option<Self> {
        let origin = deformer.pose.translation.as_dvec3();
        // Its lowest point may be across a seam from its origin, or at the edge of a hole.
        let (near, outward) = match ground.surface().as_terrain() {
            Some(_) => (None, ground.pose().y_axis.normalize().as_vec3()),
            None => ground
                .probe_near(origin)
                .map(|probe| (Some(probe), probe.outward))?,
        };
        // The right axis does not swing as a foot pitches or a wheel spins.
        let right = deformer.pose.transform_vector3(deformer.right);
        let forward = (outward.cross(right).try_normalize())
            .unwrap_or_else(|| outward.any_orthonormal_vector());
        let frame = Mat3::from_cols(forward.cross(outward), outward, -forward);
        let lowest = origin + (frame * deformer.offset).as_dvec3();
        let probe = (near.filter(|_| deformer.offset.xz() == Vec2::ZERO))
            .or_else(|| ground.probe_near(lowest))?;
        let immersion = (probe.undisturbed() - lowest).as_vec3().dot(probe.outward);
        if !(-GRAZE - probe.offset.max(0.0)..deepest_soil(ground) + BURIED).contains(&immersion) {
            return None;
        }
        let depth = depth_limit(ground, immersion + deformer.sink);
        let contact = deformer.contact.clone().with_depth(depth);
        Some(Self {
            ground,
            contact: ground.place(&contact, lowest, forward, Vec3::ZERO)?,
            position: probe.position,
            soil: probe.soil,
            water: probe.water,
            immersion,
            frame,
        })
    }

    /// Radians that a wheel has turned forwards on its axle.
    fn axle_angle(&self, deformer: &Underside) -> Option<f32> {
        let spoke = (deformer.pose).transform_vector3(deformer.right.any_orthonormal_vector());
        let spoke = self.frame.transpose() * spoke;
        (deformer.contact.shape == Shape::Wheel).then(|| (-spoke.z).atan2(spoke.y))
    }
}

/// Under rule 1 a contact cannot stay above the undisturbed surface.
fn depth_limit(ground: &Ground, metres: f32) -> f32 {
    let highest = if ground.settings().rule == 1 {
        0.0
    } else {
        -2.0
    };
    metres.clamp(highest, 100.0)
}
