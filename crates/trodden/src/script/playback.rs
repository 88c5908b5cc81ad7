//! Turns a script into each tick's contacts.

use glam::{DAffine3, DVec2, DVec3, Vec2};

use super::{Script, ScriptedStamp, Track, TrackKind};
use crate::error::check_range;
use crate::{Contact, Error, Ground, Shape};

/// Metres before and after a corner over which the heading turns.
const TURNING: f64 = 0.5;

/// A [`Script`] as it plays, one tick after another.
#[derive(Clone, Debug)]
pub struct Playback {
    stamps: Vec<ScriptedStamp>,
    routes: Vec<Route>,
    tick_rate: f64,
    pose: DAffine3,
    tick: u64,
    /// The first tick in which nothing presses any more.
    end: u64,
}

#[derive(Clone, Debug)]
struct Route {
    track: Track,
    /// Metres along the path to each of its points.
    distances: Vec<f64>,
    length: f64,
}

impl Playback {
    /// The start of a script, for grounds with that many ticks a second.
    pub fn new(script: &Script, tick_rate: u32) -> Result<Self, Error> {
        script.validate()?;
        check_range("tick_rate", tick_rate, 10..=1000)?;
        let routes: Vec<_> = script.tracks.iter().map(Route::new).collect();
        let tick_rate = f64::from(tick_rate);
        let last_tick = |route: &Route| {
            ((route.track.start + route.length / route.track.speed) * tick_rate) as u64
        };
        let ends = routes.iter().map(|route| last_tick(route) + 2);
        let end = ends
            .chain(
                script
                    .stamps
                    .iter()
                    .map(|stamp| ticks_of(stamp, tick_rate).end),
            )
            .max();
        Ok(Self {
            stamps: script.stamps.clone(),
            routes,
            tick_rate,
            pose: DAffine3::IDENTITY,
            tick: 0,
            end: end.unwrap_or(0),
        })
    }

    /// Moves the script in the world, as [`Ground::set_pose`] does a ground.
    pub fn set_pose(&mut self, pose: DAffine3) {
        self.pose = pose;
    }

    /// How many ticks are left until the last stamp or track has ended.
    pub fn ticks_left(&self) -> u64 {
        self.end.saturating_sub(self.tick)
    }

    /// Queues the next tick's contacts. Each goes to the topmost of the grounds at its x and z,
    /// and is left out where there is none.
    pub fn press(&mut self, grounds: &mut [&mut Ground]) -> Result<(), Error> {
        for contact in self.next_contacts() {
            let is_alone = grounds.len() == 1;
            let landings = grounds
                .iter_mut()
                .filter_map(|ground| Some((land(&contact, self.pose, ground, is_alone)?, ground)));
            if let Some(((_, contact), ground)) = landings.max_by(|a, b| a.0.0.total_cmp(&b.0.0)) {
                ground.press(&contact)?;
            }
        }
        Ok(())
    }

    fn next_contacts(&mut self) -> Vec<Contact> {
        let tick = self.tick;
        self.tick += 1;
        let held = self
            .stamps
            .iter()
            .filter(|stamp| ticks_of(stamp, self.tick_rate).contains(&tick));
        let mut contacts: Vec<_> = held.map(|stamp| stamp.contact.clone()).collect();
        for route in &self.routes {
            let covered =
                |tick: u64| (tick as f64 / self.tick_rate - route.track.start) * route.track.speed;
            let (from, to) = (covered(tick), covered(tick + 1));
            if to > 0.0 && from <= route.length {
                route.press(from.max(0.0), to, &mut contacts);
            }
        }
        contacts
    }
}

fn ticks_of(stamp: &ScriptedStamp, tick_rate: f64) -> std::ops::Range<u64> {
    let first = (stamp.time * tick_rate + 1.0e-6) as u64;
    first..first + ((stamp.duration * tick_rate).round() as u64).max(1)
}

/// The height at which a contact of a script with that `pose` meets a ground from above, and the
/// contact in that ground's field.
fn land(
    contact: &Contact,
    pose: DAffine3,
    ground: &Ground,
    is_alone: bool,
) -> Option<(f64, Contact)> {
    if ground.surface().as_terrain().is_some() && ground.pose() == pose {
        let height = || {
            ground
                .probe(contact.at)
                .map_or(f64::MIN, |probe| probe.position.y)
        };
        return Some((if is_alone { 0.0 } else { height() }, contact.clone()));
    }
    let level = |vector: Vec2| {
        pose.transform_vector3(DVec3::new(vector.x.into(), 0.0, vector.y.into()))
            .as_vec3()
    };
    let high_above = pose.transform_point3(DVec3::new(contact.at.x, 1.0e5, contact.at.y));
    let hit = ground
        .raycast(high_above, -pose.y_axis, f64::MAX)?
        .undisturbed();
    let (sin, cos) = libm::sincosf(contact.heading.to_radians());
    Some((
        hit.y,
        ground.place(
            contact,
            hit,
            level(Vec2::new(sin, -cos)),
            level(contact.sweep),
        )?,
    ))
}

impl Route {
    fn new(track: &Track) -> Self {
        let mut track = track.clone();
        track.path.dedup();
        let mut distances = vec![0.0];
        for pair in track.path.windows(2) {
            distances.push(distances[distances.len() - 1] + pair[0].distance(pair[1]));
        }
        Self {
            length: distances[distances.len() - 1],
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
    fn press(&self, from: f64, to: f64, contacts: &mut Vec<Contact>) {
        let Track {
            kind, mass, width, ..
        } = self.track;
        let sized =
            |shape, length: f32| Contact::new(shape, DVec2::ZERO).with_size(width, length * width);
        match kind {
            TrackKind::Boots => self.step(from, to, 5.6, 0.85, contacts, |is_left| {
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
            TrackKind::Paws => self.step(from, to, 3.6, 0.6, contacts, |_| {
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
        contacts: &mut Vec<Contact>,
        foot: impl Fn(bool) -> Contact,
    ) {
        let width = f64::from(self.track.width);
        let stride = stride * width;
        for step in
            (from / stride).ceil() as u64..(to.min(self.length + 1.0e-9) / stride).ceil() as u64
        {
            // No two steps are alike. Multiples of irrational numbers vary them evenly.
            let vary = |by: f64| (step as f64 * by + 0.5).fract() - 0.5;
            let side = if step % 2 == 0 { -1.0 } else { 1.0 };
            let distance = (step as f64 + 0.08 * vary(0.618_034)) * stride;
            let (at, heading) =
                self.pose(distance, (side * stance + 0.2 * vary(0.754_878)) * width);
            let heading = heading + (side * 6.0 + 7.0 * vary(0.569_840)) as f32;
            contacts.push(Contact {
                at,
                heading,
                ..foot(side < 0.0)
            });
        }
    }

    /// One swept contact for each straight part of the way.
    fn slide(
        &self,
        mut from: f64,
        to: f64,
        aside: f64,
        shape: Contact,
        contacts: &mut Vec<Contact>,
    ) {
        let to = to.min(self.length);
        let corners = &self.distances[self.distances.partition_point(|&d| d <= from)..];
        for end in corners
            .iter()
            .copied()
            .take_while(|&corner| corner < to)
            .chain([to])
        {
            let ((at, heading), before) = (self.pose(end, aside), self.pose(from, aside));
            contacts.push(
                Contact {
                    at,
                    heading,
                    rolled: end,
                    ..shape.clone()
                }
                .swept_from(before.0, before.1),
            );
            from = end;
        }
    }
}
