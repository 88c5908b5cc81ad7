use std::sync::Arc;

use glam::{DVec2, DVec3, UVec2, Vec2};

use crate::error::check_range;
use crate::grid::within;
use crate::{Error, Grid};

/// The hard ground of a terrain: heights over a rectangle centred on the origin.
///
/// Heights are bilinear between samples. Slopes are smoothed across samples, so that light and
/// slope rules show no facets.
#[derive(Clone, Debug)]
pub struct Heightfield {
    heights: Grid<f32>,
    size: DVec2,
    relief: Relief,
    surroundings: Option<Arc<Surroundings>>,
}

/// The heights one sample past the borders at -x, +x, -z and +z, by row or column.
pub type Surroundings = [Vec<f32>; 4];

/// Bounds on height and slope, which let a ray march in long steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Relief {
    pub lowest: f32,
    pub highest: f32,
    /// No slope rises by more, in metres a metre.
    pub steepest: f32,
}

impl PartialEq for Heightfield {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size
            && self.heights == other.heights
            && self.surroundings() == other.surroundings()
    }
}

impl Heightfield {
    /// The longest side, in metres.
    pub const MAX_SIZE: f64 = 4.0e6;
    /// The farthest that a height may lie from 0, in metres.
    pub const MAX_HEIGHT: f32 = 1.0e6;

    /// `heights` in metres, stretched over `size` metres along x and z.
    pub fn new(heights: Grid<f32>, size: DVec2) -> Result<Self, Error> {
        for side in size.to_array() {
            check_range("the terrain's size", side, 0.01..=Self::MAX_SIZE)?;
        }
        let (samples, columns) = (&*heights.samples(), heights.size().x as usize);
        let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
        for &height in samples {
            check_range("a height", height, -Self::MAX_HEIGHT..=Self::MAX_HEIGHT)?;
            (lowest, highest) = (lowest.min(height), highest.max(height));
        }
        let greatest_step = |row: &[f32], apart: usize| {
            (row.iter().zip(&row[apart..])).fold(0.0f32, |most, (a, b)| most.max((a - b).abs()))
        };
        let across = samples
            .chunks(columns)
            .map(|row| greatest_step(row, 1))
            .fold(0.0, f32::max);
        let steps = Vec2::new(across, greatest_step(samples, columns));
        let steepest = (steps * heights.size().as_vec2() / size.as_vec2()).length();
        Ok(Self {
            heights: heights.clone(),
            size,
            relief: Relief {
                lowest,
                highest,
                steepest,
            },
            surroundings: None,
        })
    }

    /// Says how the ground goes on, for one chunk of a larger landscape. Normals and rules on slope,
    /// and so the depth of soil, then agree with the neighbour's along the border that they share.
    ///
    /// `height` is asked for the points one [`spacing`](Self::spacing) past each sample of the border,
    /// in this heightfield's own space. Sculpting leaves those heights as they are. An axis that has
    /// only one sample stays level.
    ///
    /// ```
    /// use trodden::{glam::*, *};
    ///
    /// let valley = |at: DVec2| (at.x - 1.0).abs() as f32;
    /// let heights = Grid::new(3, 1, vec![2.0, 1.0, 0.0])?;
    /// let chunk = Heightfield::new(heights, DVec2::splat(2.0))?.with_surroundings(valley)?;
    /// assert_eq!(chunk.normal(DVec2::X), DVec3::Y);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn with_surroundings(
        mut self,
        mut height: impl FnMut(DVec2) -> f32,
    ) -> Result<Self, Error> {
        let (samples, spacing) = (self.heights.size(), self.spacing());
        let mut sides = Surroundings::default();
        for (side, heights) in sides.iter_mut().enumerate() {
            let (across, along) = (side / 2, 1 - side / 2);
            for index in (0..samples[along]).filter(|_| samples[across] > 1) {
                let mut sample = DVec2::splat(index.into());
                sample[across] = [-1.0, samples[across].into()][side % 2];
                let height = height(sample * spacing - self.size / 2.0);
                let range = -Self::MAX_HEIGHT..=Self::MAX_HEIGHT;
                check_range("a height of the surroundings", height, range)?;
                heights.push(height);
            }
        }
        self.surroundings = Some(sides.into());
        Ok(self)
    }

    pub(crate) fn surroundings(&self) -> Option<&Surroundings> {
        self.surroundings.as_deref()
    }

    /// Sets a sample, within the limits on height.
    pub(crate) fn set(&mut self, at: UVec2, height: f32) {
        let height = height.clamp(-Self::MAX_HEIGHT, Self::MAX_HEIGHT);
        let step = |to: UVec2| (height - self.heights.get(to.x, to.y)).abs();
        let steps = UVec2::AXES.map(|axis| step(at + axis).max(step(at.saturating_sub(axis))));
        let steepest = (Vec2::from(steps) / self.spacing().as_vec2()).length();
        self.relief = Relief {
            lowest: self.relief.lowest.min(height),
            highest: self.relief.highest.max(height),
            steepest: self.relief.steepest.max(steepest),
        };
        self.heights.set(at, height);
    }

    /// Takes the samples of an edit of its own heights.
    pub(crate) fn take_edits(&mut self, edited: &Grid<f32>) {
        for [first, last] in edited.differences(&self.heights).unwrap_or_default() {
            within(first, last).for_each(|at| self.set(at, edited.get(at.x, at.y)));
        }
    }

    pub(crate) fn relief(&self) -> Relief {
        self.relief
    }

    /// Level ground at y = 0.
    pub fn level(size: DVec2) -> Result<Self, Error> {
        Self::new(Grid::uniform(0.0), size)
    }

    /// The samples, in metres.
    pub fn heights(&self) -> &Grid<f32> {
        &self.heights
    }

    /// The lowest and the highest of them. This reads them all.
    pub fn range(&self) -> [f32; 2] {
        let widen = |[low, high]: [f32; 2], &height| [low.min(height), high.max(height)];
        self.heights
            .samples()
            .iter()
            .fold([f32::MAX, f32::MIN], widen)
    }

    /// The same ground with other heights for its lowest and its highest point. Level ground goes to
    /// the first.
    pub fn with_range(&self, [low, high]: [f32; 2]) -> Result<Self, Error> {
        let [lowest, highest] = self.range().map(f64::from);
        let scale = f64::from(high - low) / (highest - lowest).max(f32::MIN_POSITIVE.into());
        let height = |at: UVec2| {
            (f64::from(low) + scale * (f64::from(self.heights.get(at.x, at.y)) - lowest)) as f32
        };
        Self::new(Grid::from_fn(self.heights.size(), height), self.size)
    }

    /// The extent along x and z, in metres.
    pub fn size(&self) -> DVec2 {
        self.size
    }

    /// Metres between samples along x and z.
    pub fn spacing(&self) -> DVec2 {
        self.size / (self.heights.size() - 1).max(UVec2::ONE).as_dvec2()
    }

    /// Whether a point lies on the terrain, its border included.
    pub fn contains(&self, at: DVec2) -> bool {
        at.abs().cmple(self.size / 2.0).all()
    }

    /// The height at a point. Outside the terrain, that of the nearest border.
    pub fn height(&self, at: DVec2) -> f64 {
        self.heights.interpolate(self.uv(at), f64::from)
    }

    /// The smoothed unit normal at a point.
    pub fn normal(&self, at: DVec2) -> DVec3 {
        let weighted = |(column, row, weight)| self.gradient(column, row).as_dvec2() * weight;
        let around = self.heights.around(self.uv(at));
        let gradient: DVec2 = around.into_iter().map(weighted).sum();
        DVec3::new(-gradient.x, 1.0, -gradient.y).normalize()
    }

    /// Rise per metre along x and z at a sample, between its neighbours.
    pub(crate) fn gradient(&self, column: u32, row: u32) -> Vec2 {
        let last = self.heights.size() - 1;
        let at = UVec2::new(column, row).min(last);
        let (low, high) = (at.saturating_sub(UVec2::ONE), (at + 1).min(last));
        let mut beside = [(low.x, at.y), (high.x, at.y), (at.x, low.y), (at.x, high.y)]
            .map(|(column, row)| self.heights.get(column, row));
        let mut steps = high - low;
        if let Some(sides) = self.surroundings() {
            for (side, heights) in sides.iter().enumerate() {
                let (across, along) = (side / 2, 1 - side / 2);
                if at[across] == [0, last[across]][side % 2]
                    && let Some(&height) = heights.get(at[along] as usize)
                {
                    beside[side] = height;
                    steps[across] += 1;
                }
            }
        }
        let rise = Vec2::new(beside[1] - beside[0], beside[3] - beside[2]);
        rise / (steps.max(UVec2::ONE).as_vec2() * self.spacing().as_vec2())
    }

    /// A point's place on the terrain's maps, from 0 to 1.
    pub(crate) fn uv(&self, at: DVec2) -> DVec2 {
        at / self.size + 0.5
    }
}
