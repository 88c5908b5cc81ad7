use glam::{DVec2, DVec3, Vec3Swizzles};

use super::brush::{Dab, turn};
use super::{Brush, Tool};
use crate::procedural::random;
use crate::{Action, Contact, Error, Ground, Shape};

/// At a brush's default spacing, dabs lie this share of the radius apart, and come this often a second
/// when it is held.
const SPACING: f64 = 0.2;
const DABS_A_SECOND: f64 = 20.0;
/// What such a dab of full strength does at its middle.
const AMOUNT: f32 = 0.25;
/// Limits on one call, so that a jump of the mouse or a long frame cannot stall the next.
const MOST_DABS: f64 = 400.0;
const LONGEST: f64 = 0.25;
/// The rectangles that erase a disc of tracks.
const STRIPS: u8 = 9;

/// A tool as it is dragged over one ground. Its marks are continuous and depend on the way and the
/// time, not on how often it is told of them.
#[derive(Clone, Debug)]
pub struct Stroke {
    tool: Tool,
    brush: Brush,
    /// The last point in the ground's own space, and in its field.
    last: Option<(DVec3, DVec2)>,
    /// The share of the next dab that is due.
    progress: f64,
    dabs: u32,
    level: f32,
    /// The tracks' offset where it began, in metres.
    offset: f32,
    heading: f32,
    rolled: f64,
}

impl Stroke {
    /// A stroke that has not touched the ground yet.
    pub fn new(tool: Tool, brush: Brush) -> Self {
        let heading = if let Tool::Press(contact) = &tool {
            contact.heading
        } else {
            0.0
        };
        Self {
            tool,
            brush,
            last: None,
            progress: 1.0,
            dabs: 0,
            level: 0.0,
            offset: 0.0,
            heading,
            rolled: 0.0,
        }
    }

    /// Moves it to a point of the world, over `seconds`. Beside the ground it lifts.
    pub fn to(&mut self, ground: &mut Ground, point: DVec3, seconds: f32) -> Result<(), Error> {
        self.brush.validate()?;
        let local = ground.pose().inverse().transform_point3(point);
        let Some(here) = ground
            .surface()
            .project(local)
            .map(|place| (place.site.position, place.at))
        else {
            self.last = None;
            return Ok(());
        };
        let is_first = self.last.is_none();
        let last = self.last.replace(here).unwrap_or_else(|| {
            self.offset = ground.probe(here.1).map_or(0.0, |probe| probe.offset);
            (self.level, self.progress) = (here.0.y as f32, 1.0);
            here
        });
        let seconds = f64::from(seconds.max(0.0)).min(LONGEST);
        // Where the UVs have a seam, the field jumps.
        let from = if last.1.distance(here.1) > 4.0 * last.0.distance(here.0) {
            here.1
        } else {
            last.1
        };
        match self.tool.clone() {
            Tool::Press(contact) if contact.action == Action::Blast && !is_first => Ok(()),
            Tool::Press(contact) => self.press(ground, contact, from, here.1, seconds),
            Tool::EraseTracks => self.erase(ground, from, here.1),
            Tool::Stamp(_) if self.dabs > 0 => Ok(()),
            tool => self.dab_along(ground, &tool, [last.0, here.0], seconds),
        }
    }

    fn dab_along(
        &mut self,
        ground: &mut Ground,
        tool: &Tool,
        [from, to]: [DVec3; 2],
        seconds: f64,
    ) -> Result<(), Error> {
        let brush = &self.brush;
        let distance = match ground.surface().as_terrain() {
            Some(_) => from.xz().distance(to.xz()),
            None => from.distance(to),
        };
        // Fewer dabs each do more.
        let sparseness = brush.spacing / Brush::SPACING;
        let dabs = (distance / (SPACING * f64::from(brush.radius)) + seconds * DABS_A_SECOND)
            / f64::from(sparseness);
        let (dabs, amount) = match tool {
            Tool::Stamp(_) => (0.0, 1.0),
            _ => (
                dabs.min(MOST_DABS),
                (AMOUNT * sparseness).min(1.0) * brush.strength,
            ),
        };
        let mut surface = ground.surface().clone();
        let count = (self.progress + dabs) as u32;
        for dab in 1..=count {
            let centre = from.lerp(to, (f64::from(dab) - self.progress) / dabs.max(1.0e-9));
            let seed = (centre.x.to_bits() ^ centre.z.to_bits().rotate_left(32)) as i64;
            let [x, z, angle] = [0, 1, 2].map(|which| {
                f64::from(brush.jitter)
                    * (2.0 * random(seed, (self.dabs + dab).into(), which) - 1.0)
            });
            let aside = DVec3::new(x, 0.0, z).clamp_length_max(brush.jitter.into());
            let dab = Dab {
                brush,
                centre: Some(centre + aside * f64::from(brush.radius)),
                amount,
                level: self.level,
                turn: turn(brush.rotation + 180.0 * angle as f32),
            };
            surface.dab(tool, &dab)?;
        }
        (self.progress, self.dabs) = ((self.progress + dabs).fract(), self.dabs + count);
        if count > 0 {
            surface.bake();
            ground.set_surface(surface);
        }
        Ok(())
    }

    fn press(
        &mut self,
        ground: &mut Ground,
        mut contact: Contact,
        from: DVec2,
        to: DVec2,
        seconds: f64,
    ) -> Result<(), Error> {
        let (way, before) = (to - from, self.heading);
        // It turns as a trailer does, so a trembling hand does not spin it.
        let turn =
            (libm::atan2(way.x, -way.y).to_degrees() as f32 - before + 540.0) % 360.0 - 180.0;
        self.heading = (before + turn * (2.0 * way.length() as f32 / contact.size.y).min(1.0))
            .rem_euclid(360.0);
        let parts = (way.length() / f64::from(Contact::MAX_SIZE / 8.0))
            .ceil()
            .clamp(1.0, MOST_DABS);
        if let Shape::Soft { strength, .. } = &mut contact.shape {
            *strength = (*strength
                * (seconds * f64::from(ground.settings().tick_rate) / parts) as f32)
                .min(20.0);
        }
        match &mut contact.action {
            Action::Press => {}
            Action::Heap { volume } => *volume *= (seconds / parts) as f32,
            _ => contact.depth = contact.depth.map(|depth| (depth - self.offset).min(100.0)),
        }
        let step = (way / parts).clamp_length_max(Contact::MAX_SIZE.into());
        for part in (0..parts as u32).rev() {
            let at = to - step * f64::from(part);
            self.rolled += step.length();
            if let Action::Heap { volume } = contact.action
                && (volume == 0.0 || ground.probe(at).is_none_or(|probe| probe.soil.is_none()))
            {
                continue;
            }
            ground.press(
                &Contact {
                    at,
                    heading: self.heading,
                    rolled: self.rolled,
                    ..contact.clone()
                }
                .swept_from(at - step, self.heading),
            )?;
        }
        Ok(())
    }

    fn erase(&self, ground: &mut Ground, from: DVec2, to: DVec2) -> Result<(), Error> {
        let radius = f64::from(self.brush.radius);
        let dabs = (2.0 * from.distance(to) / radius)
            .ceil()
            .clamp(1.0, MOST_DABS / 4.0);
        for centre in (1..=dabs as u32).map(|dab| from.lerp(to, f64::from(dab) / dabs)) {
            for strip in 0..STRIPS {
                let angle =
                    std::f64::consts::FRAC_PI_2 * (f64::from(strip) + 0.5) / f64::from(STRIPS);
                let corner = radius * DVec2::from_angle(angle);
                ground.reset_area(centre - corner, centre + corner)?;
            }
        }
        Ok(())
    }
}
