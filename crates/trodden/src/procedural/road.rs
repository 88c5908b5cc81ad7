use glam::DVec2;

use super::noise::random;
use crate::contact::check_position;
use crate::error::check_range;
use crate::{Error, Script, Track, TrackKind};

/// The most pieces that the way between two points of a path is cut into.
const MOST_STEPS: f64 = 256.0;
/// Metres across the wheels of a [`TrackKind::Truck`].
const TRUCK_WIDTH: f64 = 1.95;

/// A spline that grades a [`Terrain`](crate::Terrain), paints a layer on it and clears its overlays.
///
/// It is level across, follows the ground's smoothed height along its way, and changes nothing for
/// good: without it the terrain is as it was.
///
/// ```
/// use trodden::{glam::DVec2, *};
///
/// let hillside = Heightfield::new(Grid::new(2, 1, vec![0.0, 10.0])?, DVec2::splat(40.0))?;
/// let terrain = Terrain::new(hillside, Material::new([Builtin::Grass, Builtin::Dirt]))?
///     .with_roads([Road::new([(0.0, -15.0), (0.0, 15.0)], 4.0).with_layer(1)])?;
/// assert!((terrain.height(DVec2::X * 1.9) - 5.0).abs() < 0.001);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Road {
    /// The points that it passes through: x and z in metres, 2 to [`MAX_POINTS`](Self::MAX_POINTS).
    pub path: Vec<DVec2>,
    /// Metres across: 0.2 to 200.
    pub width: f32,
    /// What it is paved with, as an index into [`Material::layers`](crate::Material::layers). By
    /// default it leaves the paint alone.
    pub layer: Option<usize>,
    /// Metres on each side over which it blends into the terrain: 0 to 200, by default 4.
    pub shoulder: f32,
    /// Metres ahead and behind over which its height is evened out: 0 to 200, by default 20.
    pub smoothing: f32,
    /// The share of the overlays, such as snow, that it takes away: 0 to 1 (the default).
    pub clearing: f32,
}

impl Road {
    /// The most on one terrain.
    pub const MAX: usize = 256;
    /// The most points of a path.
    pub const MAX_POINTS: usize = 1024;

    /// A road of `width` metres.
    pub fn new(path: impl IntoIterator<Item = impl Into<DVec2>>, width: f32) -> Self {
        Self {
            path: path.into_iter().map(Into::into).collect(),
            width,
            layer: None,
            shoulder: 4.0,
            smoothing: 20.0,
            clearing: 1.0,
        }
    }

    /// Sets [`layer`](Self::layer).
    pub fn with_layer(mut self, layer: usize) -> Self {
        self.layer = Some(layer);
        self
    }

    /// Sets [`shoulder`](Self::shoulder).
    pub fn with_shoulder(self, shoulder: f32) -> Self {
        Self { shoulder, ..self }
    }

    /// Sets [`smoothing`](Self::smoothing).
    pub fn with_smoothing(self, smoothing: f32) -> Self {
        Self { smoothing, ..self }
    }

    /// Sets [`clearing`](Self::clearing).
    pub fn with_clearing(self, clearing: f32) -> Self {
        Self { clearing, ..self }
    }

    /// Checks that every setting is within its range. Its terrain checks the layer.
    pub fn validate(&self) -> Result<(), Error> {
        (self.path.iter()).try_for_each(|&point| check_position("path", point))?;
        if self.path.len() > Self::MAX_POINTS || self.path.iter().all(|&it| it == self.path[0]) {
            let expected = format!("2 to {}, not all the same", Self::MAX_POINTS);
            let found = format!("{} points", self.path.len());
            return Err(Error::invalid("path", found, expected));
        }
        check_range("width", self.width, 0.2..=200.0)?;
        check_range("shoulder", self.shoulder, 0.0..=200.0)?;
        check_range("smoothing", self.smoothing, 0.0..=200.0)?;
        check_range("clearing", self.clearing, 0.0..=1.0)
    }

    /// Points along its middle, about a quarter of its width apart.
    pub fn centre_line(&self) -> Vec<DVec2> {
        let mut path = self.path.clone();
        path.dedup();
        // Tangents as long as their own span keep a cubic from overshooting where spans are uneven.
        let way = |from: usize, to: usize| (path[to] - path[from]).normalize_or_zero();
        let tangent = |i: usize| {
            let (before, after) = (
                way(i.saturating_sub(1), i),
                way(i, (i + 1).min(path.len() - 1)),
            );
            (before + after).normalize_or_zero()
        };
        let mut line = Vec::from_iter(path.first().copied());
        for (i, &[from, to]) in path.array_windows().enumerate() {
            let length = from.distance(to);
            let (leaving, arriving) = (
                from + tangent(i) * length / 3.0,
                to - tangent(i + 1) * length / 3.0,
            );
            let step = f64::from(self.width / 4.0).max(0.5);
            let steps = (length / step).ceil().clamp(1.0, MOST_STEPS);
            line.extend((1..=steps as u32).map(|step| {
                let t = f64::from(step) / steps;
                let u = 1.0 - t;
                u * u * (u * from + 3.0 * t * leaving) + t * t * (3.0 * u * arriving + t * to)
            }));
        }
        line
    }

    /// So many trucks that drive its length at once, in turns there and back, each wandering in a line
    /// of its own. They leave ruts wherever it has soil.
    pub fn traffic(&self, trucks: u32) -> Script {
        let line = self.centre_line();
        let room = (f64::from(self.width) - TRUCK_WIDTH).max(0.0) / 2.0;
        let truck = |truck: u32| {
            // Two lanes where they fit.
            let lane = if room > 1.4 {
                f64::from(self.width) / 4.0
            } else {
                0.0
            };
            let wander = (room - lane).min(0.35);
            let [phase, rate] = [0, 1].map(|which| random(truck.into(), which, 0));
            let mut line = line.clone();
            if truck % 2 == 1 {
                line.reverse();
            }
            let mut distance = 0.0;
            let path = (0..line.len()).map(|i| {
                let (before, after) =
                    (line[i.saturating_sub(1)], line[(i + 1).min(line.len() - 1)]);
                distance += line[i].distance(before);
                let angle = std::f64::consts::TAU * (phase + distance / (40.0 + 50.0 * rate));
                line[i]
                    + (after - before).normalize_or_zero().perp()
                        * (lane + wander * libm::sin(angle))
            });
            Track::new(TrackKind::Truck, path)
                .with_speed(15.0)
                .with_start(0.5 * f64::from(truck / 2))
        };
        (0..trucks)
            .map(truck)
            .fold(Script::default(), Script::with_track)
    }
}
