//! Turns a script into each tick's contacts.

use std::ops::Range;

use glam::{DAffine3, DVec3, Vec2};

use super::route::{Route, Touch};
use super::schedule::Schedule;
use super::stance::Stance;
use super::{Script, ScriptedStamp};
use crate::contact::check_position;
use crate::error::check_range;
use crate::{Action, Contact, Error, Ground, Weather};

/// A [`Script`] as it plays, one tick after another.
#[derive(Clone, Debug)]
pub struct Playback {
    pub(super) stamps: Vec<ScriptedStamp>,
    pub(super) routes: Vec<Route>,
    /// Of the stamps, and then the routes.
    pub(super) schedule: Schedule,
    /// By their ticks. The next is the last.
    forecast: Vec<(u64, Weather)>,
    tick_rate: f64,
    pose: DAffine3,
    pub(super) tick: u64,
    /// The first tick in which nothing presses any more.
    end: u64,
}

impl Playback {
    /// The start of a script, for grounds with that many ticks a second.
    pub fn new(script: &Script, tick_rate: u32) -> Result<Self, Error> {
        script.validate()?;
        check_range("tick_rate", tick_rate, 10..=1000)?;
        let routes: Vec<_> = script.tracks.iter().enumerate().map(Route::new).collect();
        let tick_rate = f64::from(tick_rate);
        let stamps = script.stamps.iter().map(|stamp| ticks_of(stamp, tick_rate));
        let tracks = routes.iter().map(|Route { track, length, .. }| {
            let tick = |seconds: f64| (seconds * tick_rate) as u64;
            // Rounding may move a start into the tick before.
            let first = tick(track.start - 1.0e-6);
            first..tick(track.start + length / track.speed) + 2
        });
        let ticks: Vec<_> = stamps.chain(tracks).collect();
        let at_tick = |&(time, weather): &(f64, _)| ((time * tick_rate + 1.0e-6) as u64, weather);
        let mut forecast: Vec<_> = script.forecast.iter().map(at_tick).collect();
        forecast.sort_by_key(|&(tick, _)| tick);
        forecast.reverse();
        let ends = ticks.iter().map(|ticks| ticks.end);
        Ok(Self {
            end: ends
                .chain(forecast.first().map(|(tick, _)| tick + 1))
                .max()
                .unwrap_or(0),
            forecast,
            stamps: script.stamps.clone(),
            routes,
            schedule: Schedule::new(ticks),
            tick_rate,
            pose: DAffine3::IDENTITY,
            tick: 0,
        })
    }

    /// Moves the script in the world, as [`Ground::set_pose`] does a ground.
    pub fn set_pose(&mut self, pose: DAffine3) {
        self.pose = pose;
    }

    /// Goes on from a later tick of the script, and leaves out all before that: for grounds that have
    /// loaded a save of that time. An earlier tick takes a new playback.
    pub fn skip_to(&mut self, tick: u64) {
        self.tick = self.tick.max(tick);
        self.forecast.retain(|&(due, _)| due >= tick);
    }

    /// How many ticks are left until the last stamp or track has ended.
    pub fn ticks_left(&self) -> u64 {
        self.end.saturating_sub(self.tick)
    }

    /// Queues the next tick's contacts. Each goes to the topmost of the grounds at its x and z,
    /// and is left out where there is none. A heap pours only where there is soil, and only while it
    /// stays under [`Action::MAX_HEIGHT`].
    pub fn press(&mut self, grounds: &mut [&mut Ground]) -> Result<(), Error> {
        while let Some((_, weather)) = self.forecast.pop_if(|(tick, _)| *tick <= self.tick) {
            grounds
                .iter_mut()
                .try_for_each(|ground| ground.set_weather(weather))?;
        }
        let rule = grounds.first().map_or(1, |ground| ground.settings().rule);
        let (touches, pose, is_alone) = (self.next_touches(rule), self.pose, grounds.len() == 1);
        for ground in grounds
            .iter_mut()
            .filter(|ground| ground.settings().rule == 1)
        {
            // Under rule 1 a contact lands on the tracks, which must not depend on the executor.
            let looks_at_tracks = !(is_alone && is_in_place(ground, pose));
            if looks_at_tracks && !touches.is_empty() {
                ground.synchronize();
            }
        }
        for touch in touches {
            let (Touch::Plain(contact) | Touch::Landing(contact, _) | Touch::Lifting(contact)) =
                &touch;
            let landing = topmost(contact, pose, grounds);
            // A foot or a wheel beside the farthest path is past what a contact may be.
            let Some((landed, ground)) =
                landing.filter(|(landed, _)| check_position("at", landed.at).is_ok())
            else {
                continue;
            };
            if let Action::Heap { volume } = landed.action {
                // Whether it fits must not depend on the executor.
                ground.synchronize();
                if ground.check_heap(&landed, volume).is_err() {
                    continue;
                }
            }
            let contacts = match touch {
                Touch::Plain(_) => vec![landed],
                Touch::Landing(ref foot, last) => {
                    let last = last
                        .and_then(|at| land(&Contact { at, ..foot.clone() }, pose, ground, true));
                    [
                        ground.heel_strike(&landed, last.map(|(_, last)| last.at)),
                        vec![landed],
                    ]
                    .concat()
                }
                Touch::Lifting(_) => ground.toe_off(&landed).into_iter().collect(),
            };
            contacts
                .iter()
                .try_for_each(|contact| ground.press(contact))?;
        }
        Ok(())
    }

    fn next_touches(&mut self, rule: u32) -> Vec<Touch> {
        let tick = self.tick;
        self.tick += 1;
        self.schedule.advance(tick);
        let mut touches = Vec::new();
        for &entry in &self.schedule.under_way {
            if let Some(stamp) = self.stamps.get(entry) {
                let (mut contact, ticks) = (stamp.contact.clone(), &self.schedule.ticks()[entry]);
                if let Action::Heap { volume } = &mut contact.action {
                    *volume /= (ticks.end - ticks.start) as f32;
                }
                touches.push(Touch::Plain(contact));
                continue;
            }
            let route = &self.routes[entry - self.stamps.len()];
            let (from, to) = (self.covered(route, tick), self.covered(route, tick + 1));
            if to > 0.0 && from <= route.length {
                route.press(from.max(0.0), to, rule, &mut touches);
            }
        }
        touches
    }

    /// Metres along a route before a tick, were the route endless both ways.
    fn covered(&self, route: &Route, tick: u64) -> f64 {
        (tick as f64 / self.tick_rate - route.track.start) * route.track.speed
    }

    pub(crate) fn stances(&self, rule: u32) -> impl Iterator<Item = Option<Stance>> {
        self.routes.iter().map(move |route| {
            let distance = self.covered(route, self.tick);
            (distance > 0.0).then(|| route.stance(distance, rule))
        })
    }
}

fn ticks_of(stamp: &ScriptedStamp, tick_rate: f64) -> Range<u64> {
    let first = (stamp.time * tick_rate + 1.0e-6) as u64;
    first..first + ((stamp.duration * tick_rate).round() as u64).max(1)
}

/// Whether a script with that `pose` shares its x and z with a ground's field.
fn is_in_place(ground: &Ground, pose: DAffine3) -> bool {
    ground.surface().as_terrain().is_some() && ground.pose() == pose
}

/// The ground that a contact of a script with that `pose` meets first, and the contact in its field.
pub(super) fn topmost<'a>(
    contact: &Contact,
    pose: DAffine3,
    grounds: &'a mut [&mut Ground],
) -> Option<(Contact, &'a mut Ground)> {
    let is_alone = grounds.len() == 1;
    let landings = grounds
        .iter_mut()
        .filter_map(|ground| Some((land(contact, pose, ground, is_alone)?, ground)));
    let ((_, landed), ground) = landings.max_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
    Some((landed, ground))
}

/// The height at which a contact of a script with that `pose` meets a ground from above, and the
/// contact in that ground's field.
pub(super) fn land(
    contact: &Contact,
    pose: DAffine3,
    ground: &Ground,
    is_alone: bool,
) -> Option<(f64, Contact)> {
    let has_tracks = ground.settings().rule == 1;
    if is_in_place(ground, pose) {
        let height = || match has_tracks {
            true => ground.probe(contact.at).map(|probe| probe.position.y),
            false => ground.undisturbed(contact.at).map(|position| position.y),
        };
        return Some((
            if is_alone {
                0.0
            } else {
                height().unwrap_or(f64::MIN)
            },
            contact.clone(),
        ));
    }
    let level = |vector: Vec2| {
        pose.transform_vector3(DVec3::new(vector.x.into(), 0.0, vector.y.into()))
            .as_vec3()
    };
    let high_above = pose.transform_point3(DVec3::new(contact.at.x, 1.0e5, contact.at.y));
    let hit = ground
        .cast(high_above, -pose.y_axis, f64::MAX, has_tracks)?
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
