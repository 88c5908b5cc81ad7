//! What touches the ground along a track.

use glam::DVec2;

use super::{Track, TrackKind};
use crate::{Contact, Shape};

/// Metres before and after a corner over which the heading turns.
const TURNING: f64 = 0.5;

/// The share of a step after the other foot has landed at which a foot lifts.
const TOE_OFF: f64 = 0.2;

/// A contact of a script, in the script's own space.
pub(super) enum Touch {
    Plain(Contact),
    /// A foot that lands, with where its last print is.
    Landing(Contact, Option<DVec2>),
    Lifting(Contact),
}

#[derive(Clone, Debug)]
pub(super) struct Route {
    pub track: Track,
    /// Metres along the path to each of its points.
    distances: Vec<f64>,
    pub length: f64,
    /// Its stride as a multiple of the usual one, so that walkers do not all step in the same rows.
    gait: f64,
}

/// From -0.5 to 0.5, and 0 for the first. Multiples of an irrational number spread evenly.
fn vary(index: u64, by: f64) -> f64 {
    (index as f64 * by + 0.5).fract() - 0.5
}

impl Route {
    pub fn new((index, track): (usize, &Track)) -> Self {
        let mut track = track.clone();
        track.path.dedup();
        let mut distances = vec![0.0];
        for pair in track.path.windows(2) {
            distances.push(distances[distances.len() - 1] + pair[0].distance(pair[1]));
        }
        Self {
            length: distances[distances.len() - 1],
            gait: 1.0 + 0.2 * vary(index as u64, 0.618_034),
            track,
            distances,
        }
    }

    fn point(&self, distance: f64) -> DVec2 {
        let distance = distance.clamp(0.0, self.length);
        let next = self
            .distances
            .partition_point(|&d| d <= distance)
            .min(self.distances.len() - 1);
        let (from, to) = (self.distances[next - 1], self.distances[next]);
        self.track.path[next - 1].lerp(
            self.track.path[next],
            (distance - from) / (to - from).max(1.0e-12),
        )
    }

    /// The point `aside` metres to the right of the path, and the heading there.
    fn pose(&self, distance: f64, aside: f64) -> (DVec2, f32) {
        let ahead = (self.point(distance + TURNING) - self.point(distance - TURNING))
            .normalize_or(DVec2::NEG_Y);
        (
            self.point(distance) + aside * ahead.perp(),
            libm::atan2(ahead.x, -ahead.y).to_degrees() as f32,
        )
    }

    /// Adds what touches the ground between two distances along the path.
    pub fn press(&self, from: f64, to: f64, rule: u32, contacts: &mut Vec<Touch>) {
        let Track {
            kind, mass, width, ..
        } = self.track;
        let sized =
            |shape, length: f32| Contact::new(shape, DVec2::ZERO).with_size(width, length * width);
        let gait = if rule == 1 { 1.0 } else { self.gait };
        match kind {
            TrackKind::Boots => self.step(from, to, 5.6 * gait, 0.85, contacts, |is_left| {
                sized(
                    if is_left {
                        Shape::LeftBoot
                    } else {
                        Shape::RightBoot
                    },
                    2.56,
                )
                .with_mass(mass)
            }),
            // Two paws bear the weight at a time, and hind paws step into the prints of fore paws.
            TrackKind::Paws => self.step(from, to, 3.6 * gait, 0.6, contacts, |_| {
                sized(Shape::Paw, 1.11).with_mass(mass / 2.0)
            }),
            TrackKind::Wheel => self.slide(
                from,
                to,
                0.0,
                sized(Shape::Wheel, 2.8).with_mass(mass),
                contacts,
            ),
            TrackKind::Ball => self.slide(
                from,
                to,
                0.0,
                sized(Shape::Sphere, 1.0).with_mass(mass),
                contacts,
            ),
            TrackKind::Plough => {
                let blade = Contact::plough(DVec2::ZERO, width, self.track.depth);
                self.slide(
                    from,
                    to,
                    0.0,
                    blade.with_heading(self.track.angle),
                    contacts,
                )
            }
            TrackKind::Sled => {
                let runner =
                    Contact::new(Shape::Box, DVec2::ZERO).with_size(0.12 * width, 1.8 * width);
                for side in [-0.44, 0.44] {
                    self.slide(
                        from,
                        to,
                        side * f64::from(width),
                        runner.clone().with_mass(mass / 2.0),
                        contacts,
                    );
                }
            }
        }
    }

    /// `stride` and `stance` are in widths of a foot.
    fn step(
        &self,
        from: f64,
        to: f64,
        stride: f64,
        stance: f64,
        contacts: &mut Vec<Touch>,
        foot: impl Fn(bool) -> Contact,
    ) {
        let width = f64::from(self.track.width);
        let stride = stride * width;
        let print = |step: u64| {
            // No two steps are alike.
            let vary = |by: f64| vary(step, by);
            let side = if step.is_multiple_of(2) { -1.0 } else { 1.0 };
            let distance = (step as f64 + 0.08 * vary(0.618_034)) * stride;
            let (at, heading) =
                self.pose(distance, (side * stance + 0.2 * vary(0.754_878)) * width);
            let heading = heading + (side * 6.0 + 7.0 * vary(0.569_840)) as f32;
            Contact {
                at,
                heading,
                ..foot(side < 0.0)
            }
        };
        // The steps that are `lag` steps behind a point of the way.
        let steps = |lag: f64| {
            let [first, end] = [from, to.min(self.length + 1.0e-9)]
                .map(|distance| (distance / stride - lag).ceil() as u64);
            first..end
        };
        for step in steps(0.0) {
            contacts.push(Touch::Landing(
                print(step),
                step.checked_sub(2).map(|last| print(last).at),
            ));
        }
        contacts.extend(steps(1.0 + TOE_OFF).map(|step| Touch::Lifting(print(step))));
    }

    /// One swept contact for each straight part of the way.
    fn slide(&self, mut from: f64, to: f64, aside: f64, shape: Contact, contacts: &mut Vec<Touch>) {
        let to = to.min(self.length);
        let corners = &self.distances[self.distances.partition_point(|&d| d <= from)..];
        for end in corners
            .iter()
            .copied()
            .take_while(|&corner| corner < to)
            .chain([to])
        {
            let ((at, heading), before) = (self.pose(end, aside), self.pose(from, aside));
            let slip = if shape.shape == Shape::Wheel {
                self.track.slip
            } else {
                0.0
            };
            let contact = Contact {
                at,
                heading: heading + shape.heading,
                rolled: end,
                spin: ((end - from) as f32 * slip / (1.0 - slip)).min(Contact::MAX_SIZE),
                ..shape.clone()
            };
            contacts.push(Touch::Plain(
                contact.swept_from(before.0, before.1 + shape.heading),
            ));
            from = end;
        }
    }
}
