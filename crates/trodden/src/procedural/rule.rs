use glam::{DVec2, Vec2, Vec3Swizzles};

use super::patches;
use crate::blend::{sat, smoothstep};
use crate::error::check_range;
use crate::{Error, Grid, Heightfield};

/// Curvature is measured over this many samples, and at least this many metres.
const CURVATURE_SAMPLES: f64 = 4.0;
const CURVATURE_METRES: f64 = 2.0;
/// Degrees. Ground that is flatter faces no way in particular.
const LEAST_FACING: f32 = 2.0;

/// Where a [`Layer`](crate::Layer) lies on a terrain by itself: where all of its parts hold.
///
/// It follows sculpting and roads. Later layers lie over earlier ones, and hand paint over them all.
/// On an overlay it multiplies the coverage. Meshes take no notice of it.
///
/// ```
/// use trodden::{glam::DVec2, *};
///
/// let scree = Layer::from(Builtin::Dirt).with_rule(Rule::default().with_slope(20.0, 40.0));
/// let hillside = Heightfield::new(Grid::new(2, 1, vec![0.0, 30.0])?, DVec2::splat(50.0))?;
/// let terrain = Terrain::new(hillside, Material::new([Builtin::Grass.into(), scree]))?;
/// assert_eq!(terrain.shares(DVec2::ZERO, 0.0).strongest(), 1);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rule {
    /// The least and the greatest slope: 0 to 90 degrees.
    pub slope: Option<[f32; 2]>,
    /// The lowest and the highest hard ground, in metres.
    pub altitude: Option<[f32; 2]>,
    /// The least and the greatest curvature, from -90 degrees in a hollow to 90 on a peak: how steeply
    /// the ground falls to its mean height four samples, and at least 2 m, away.
    pub curvature: Option<[f32; 2]>,
    /// The headings that slopes face, clockwise from the first to the second: -360 to 360 degrees.
    pub aspect: Option<[f32; 2]>,
    /// About the share that ragged patches take away: 0 (the default) to 1.
    pub noise: f32,
    /// Metres across those patches: 0.1 to 100,000, by default 12.
    pub noise_size: f32,
    /// Chooses the patches. By default 0.
    pub seed: u32,
    /// Degrees, or metres of altitude, over which each limit fades, half on either side: 0 to 1,000,
    /// by default 4.
    pub feather: f32,
    /// Multiplies the rest, from 0 to 255.
    pub mask: Option<Grid<u8>>,
}

/// One that holds everywhere.
impl Default for Rule {
    fn default() -> Self {
        Self {
            slope: None,
            altitude: None,
            curvature: None,
            aspect: None,
            noise: 0.0,
            noise_size: 12.0,
            seed: 0,
            feather: 4.0,
            mask: None,
        }
    }
}

impl Rule {
    /// Sets [`slope`](Self::slope).
    pub fn with_slope(mut self, least: f32, greatest: f32) -> Self {
        self.slope = Some([least, greatest]);
        self
    }

    /// Sets [`altitude`](Self::altitude).
    pub fn with_altitude(mut self, lowest: f32, highest: f32) -> Self {
        self.altitude = Some([lowest, highest]);
        self
    }

    /// Sets [`curvature`](Self::curvature).
    pub fn with_curvature(mut self, least: f32, greatest: f32) -> Self {
        self.curvature = Some([least, greatest]);
        self
    }

    /// Sets [`aspect`](Self::aspect).
    pub fn with_aspect(mut self, from: f32, to: f32) -> Self {
        self.aspect = Some([from, to]);
        self
    }

    /// Sets [`noise`](Self::noise) and [`noise_size`](Self::noise_size).
    pub fn with_noise(mut self, share: f32, metres: f32) -> Self {
        (self.noise, self.noise_size) = (share, metres);
        self
    }

    /// Sets [`feather`](Self::feather).
    pub fn with_feather(self, feather: f32) -> Self {
        Self { feather, ..self }
    }

    /// Sets [`mask`](Self::mask).
    pub fn with_mask(mut self, mask: Grid<u8>) -> Self {
        self.mask = Some(mask);
        self
    }

    /// Checks that every setting is within its range.
    pub fn validate(&self) -> Result<(), Error> {
        let most = Heightfield::MAX_HEIGHT;
        for (name, limits, least, greatest) in [
            ("slope", self.slope, 0.0, 90.0),
            ("altitude", self.altitude, -most, most),
            ("curvature", self.curvature, -90.0, 90.0),
        ] {
            if let Some([low, high]) = limits.filter(|&[low, high]| {
                ![least, low, high, greatest].is_sorted() // which a NaN is not
            }) {
                let expected = format!("two numbers from {least} to {greatest}, the lower first");
                return Err(Error::invalid(name, format!("[{low}, {high}]"), expected));
            }
        }
        for heading in self.aspect.into_iter().flatten() {
            check_range("aspect", heading, -360.0..=360.0)?;
        }
        check_range("noise", self.noise, 0.0..=1.0)?;
        check_range("noise_size", self.noise_size, 0.1..=1.0e5)?;
        check_range("feather", self.feather, 0.0..=1000.0)
    }

    /// How far it holds at a point, from 0 to 1.
    pub fn weight(&self, ground: &Heightfield, at: DVec2) -> f32 {
        let level = |mask: &Grid<u8>| mask.interpolate(ground.uv(at), f64::from) as f32 / 255.0;
        let mut weight = self.mask.as_ref().map_or(1.0, level);
        if let Some([low, high]) = self.altitude {
            let height = ground.height(at) as f32;
            weight *= self.inside(height - low) * self.inside(high - height);
        }
        if weight > 0.0 && (self.slope.is_some() || self.aspect.is_some()) {
            let normal = ground.normal(at).as_vec3();
            let slope = libm::atan2f(normal.xz().length(), normal.y).to_degrees();
            weight *= self.on_slope(slope) * self.facing(normal.xz(), slope);
        }
        if let Some([low, high]) = self.curvature.filter(|_| weight > 0.0) {
            let curvature = curvature(ground, at);
            weight *= self.inside(curvature - low) * self.inside(high - curvature);
        }
        if weight > 0.0 && self.noise > 0.0 {
            let fade = (self.feather / 40.0).clamp(1.0e-3, 1.0);
            let start = self.noise * (1.0 + fade) - fade;
            let noise = patches(at / f64::from(self.noise_size), self.seed);
            weight *= smoothstep([start, start + fade], noise);
        }
        weight
    }

    /// For a value that is so far inside a limit.
    fn inside(&self, margin: f32) -> f32 {
        match self.feather / 2.0 {
            0.0 => f32::from(margin >= 0.0),
            half => smoothstep([-half, half], margin),
        }
    }

    /// No ground lies past 0 or 90 degrees, so those limits do not fade.
    fn on_slope(&self, slope: f32) -> f32 {
        let [low, high] = self.slope.unwrap_or([0.0, 90.0]);
        let above = if low > 0.0 { slope - low } else { f32::MAX };
        let below = if high < 90.0 { high - slope } else { f32::MAX };
        self.inside(above) * self.inside(below)
    }

    fn facing(&self, downhill: Vec2, slope: f32) -> f32 {
        let Some([from, to]) = self.aspect.filter(|[from, to]| (to - from).abs() < 360.0) else {
            return 1.0;
        };
        let half = (to - from).rem_euclid(360.0) / 2.0;
        let heading = libm::atan2f(downhill.x, -downhill.y).to_degrees();
        let aside = (heading - (from + half) + 180.0).rem_euclid(360.0) - 180.0;
        self.inside(half - aside.abs()) * sat(slope / LEAST_FACING)
    }

    /// Metres from a height within which it counts for a rule.
    pub(super) fn reach(ground: &Heightfield) -> DVec2 {
        curvature_step(ground) + 2.0 * ground.spacing()
    }
}

fn curvature_step(ground: &Heightfield) -> f64 {
    (CURVATURE_SAMPLES * ground.spacing().min_element()).max(CURVATURE_METRES)
}

/// In degrees. Near a border the step shrinks, so that a plane has none there either.
fn curvature(ground: &Heightfield, at: DVec2) -> f32 {
    let step = curvature_step(ground);
    let room = (ground.size() / 2.0 - at.abs()).clamp(DVec2::ZERO, DVec2::splat(step));
    let [x, z] =
        DVec2::AXES.map(|axis| ground.height(at + axis * room) + ground.height(at - axis * room));
    libm::atan2(ground.height(at) - (x + z) / 4.0, step).to_degrees() as f32
}
