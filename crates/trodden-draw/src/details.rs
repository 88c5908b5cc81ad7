//! What is drawn on a ground beside its surface, and is no part of its tracks: tread, spray and scatter.

use glam::{DVec3, Vec3Swizzles};
use trodden::internal::reader::{Event, is_scuff, take_events};
use trodden::{Contact, Ground, Scatter};

use crate::detail::distance_to_square;
use crate::impact::Impact;
use crate::instances::Clock;
use crate::layout::Layout;
use crate::scatter::Scattering;
use crate::spray::Spray;
use crate::treads::Treads;
use crate::{Engine, Quality, Request, SetFrame};

/// Metres from the eyes within which a contact's tread may be kept, for when a camera comes by.
const TREAD_RANGE: f64 = 150.0;

/// The most contacts for each tick that get tread, and that get spray: the nearest. Spray costs far more,
/// since each of its pieces reads the ground where it starts and lands.
const MOST_IMPACTS: [usize; 2] = [256, 40];

pub(crate) struct Details<H> {
    treads: Treads,
    spray: Option<Spray<H>>,
    /// None for one that is out of range.
    scatterings: Vec<Option<(Scatter, Scattering<H>)>>,
    quality: Quality,
}

impl<H: Clone> Details<H> {
    /// From now on the ground keeps what happens to it for [`update`](Self::update).
    pub fn new(ground: &mut Ground, treads: Treads) -> Self {
        take_events(ground);
        Self {
            treads,
            spray: None,
            scatterings: Vec::new(),
            quality: Quality::default(),
        }
    }

    /// Returns every set that is drawn. The treads go into the buffer of `tracks`.
    pub fn update(
        &mut self,
        ground: &mut Ground,
        (layout, anchor, is_edited): (&Layout, DVec3, bool),
        (request, eyes): (&Request, &[DVec3]),
        engine: &mut impl Engine<Handle = H>,
        tracks: &H,
    ) -> Vec<SetFrame<H>> {
        let is_lit = request.view.is_none();
        if std::mem::replace(&mut self.quality, request.quality) != request.quality || !is_lit {
            (self.spray, self.scatterings) = (None, Vec::new());
        }
        let has_spray = request.has_spray && is_lit;
        self.spray.take_if(|_| !has_spray);
        // On a terrain an eye's y is its distance to the ground. The field of a mesh may lie any way.
        let is_mesh = layout.mesh().is_some();
        let events = if eyes.is_empty() {
            Vec::new()
        } else {
            take_events(ground)
        };
        let cell_size = ground.settings().cell_size;
        let distance =
            |at: DVec3| (eyes.iter().map(|eye| eye.distance(at))).fold(f64::MAX, f64::min);
        let flat_distance = |contact: &Contact| distance(contact.at.extend(0.0).xzy());
        let [range, spray_range] = MOST_IMPACTS.map(|most| range_of(most, &events, flat_distance));
        for event in events {
            match event {
                Event::Reset(corners) => {
                    self.treads.reset(corners);
                    self.spray
                        .iter_mut()
                        .for_each(|spray| spray.reset(corners.map(|at| at / cell_size)));
                }
                Event::Pressed(tick, contact) => {
                    let flat = flat_distance(&contact);
                    let impact =
                        (is_mesh || flat < range).then(|| Impact::new(ground, tick, &contact));
                    let Some(impact) = impact.flatten() else {
                        continue;
                    };
                    if !is_scuff(&contact.shape) {
                        self.treads.press(&impact);
                    }
                    if has_spray && impact.layer.is_some() && (is_mesh || flat < spray_range) {
                        let distance = if is_mesh {
                            distance(impact.position.as_dvec3())
                        } else {
                            flat
                        };
                        let spray = self
                            .spray
                            .get_or_insert_with(|| Spray::new(request.quality, engine));
                        spray.throw(ground, &impact, distance);
                    }
                }
            }
        }
        if !eyes.is_empty() {
            let flat = |eye: &DVec3| if is_mesh { eye.with_y(0.0) } else { *eye };
            for (offset, bytes) in self
                .treads
                .take_writes(&eyes.iter().map(flat).collect::<Vec<_>>())
            {
                engine.write_buffer(tracks, offset, bytes);
            }
        }

        let clock = Clock {
            tick: ground.ticks(),
            overstep: request.overstep,
            tick_rate: ground.settings().tick_rate,
        };
        let spray = self
            .spray
            .iter_mut()
            .flat_map(|spray| spray.update(engine, eyes, clock, layout.reach()));
        let mut sets: Vec<_> = spray.collect();
        let wanted = ground
            .surface()
            .material()
            .scatter
            .iter()
            .filter(|_| is_lit);
        let mut kept = std::mem::take(&mut self.scatterings).into_iter();
        let ([min, max], is_chunk) = (ground.surface().extent(), layout.seams().any());
        let ticks = request.seconds * f64::from(clock.tick_rate);
        let shared = Clock {
            tick: ticks as u64,
            overstep: ticks.fract() as f32,
            ..clock
        };
        let clock = if is_chunk { shared } else { clock };
        for (seed, scatter) in wanted.enumerate() {
            // Its mask is among the paint maps.
            let mut scatter = scatter.clone();
            scatter.mask = None;
            let scatter = &scatter;
            let same = kept.next().flatten().filter(|(old, _)| old == scatter);
            // Its meshes take megabytes, which only the chunks near an eye need. They go later than they come.
            let range = Scattering::<H>::range(scatter, request.quality)
                * if same.is_some() { 1.5 } else { 1.1 };
            let is_far = match eyes {
                [] => same.is_none(),
                _ => distance_to_square(eyes, min, max) > range.into(),
            };
            if is_far && is_chunk {
                self.scatterings.push(None);
                continue;
            }
            let new = || {
                (
                    scatter.clone(),
                    Scattering::new(scatter, seed, request.quality, (layout, anchor), engine),
                )
            };
            let (scatter, mut scattering) = same.unwrap_or_else(new);
            sets.push(scattering.update(layout, engine, eyes, clock, is_edited));
            self.scatterings.push(Some((scatter, scattering)));
        }
        sets
    }
}

/// Metres from the eyes within which lie no more than `most` contacts for each tick of some events.
fn range_of(most: usize, events: &[Event], distance: impl Fn(&Contact) -> f64) -> f64 {
    let pressed = events.iter().filter_map(|event| match event {
        Event::Pressed(tick, contact) => Some((*tick, distance(contact))),
        Event::Reset(_) => None,
    });
    let (mut ticks, mut distances): (Vec<_>, Vec<_>) = pressed.unzip();
    ticks.dedup();
    let most = most * ticks.len();
    match distances.len() > most {
        true => TREAD_RANGE.min(*distances.select_nth_unstable_by(most, f64::total_cmp).1),
        false => TREAD_RANGE,
    }
}
