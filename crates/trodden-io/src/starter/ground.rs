//! Fits a new scene's terrain and paint to an artist's heightmap.

use std::path::Path;

use glam::{DVec2, UVec2};
use trodden::{Grid, Heightfield};

use crate::Error;
use crate::error::InFile;
use crate::heightmap::{HeightEncoding, Heightmap, HeightmapFile};
use crate::raster::{SampleType, level};
use crate::reading::Reading;

/// The mean rise per metre of hill country: steep enough for some cliffs, and mostly not.
const PLEASING_SLOPE: f64 = 0.25;
/// The most samples along a side of the first blend map, and of what is measured.
const SIDE: u32 = 513;

/// Gives a heightmap that does not say how large it is the slopes of hill country.
pub(crate) fn fit_scale(map: &mut Heightmap) {
    if !map.is_surveyed {
        let rise = map.mean_rise();
        let side = map.size.max_element();
        let is_levels = matches!(map.sample_type, SampleType::Unsigned(_)) && map.step() == 1.0;
        if map.height_range().is_some() || is_levels {
            let relief = f64::from(map.range[1] - map.range[0]);
            let metres = (PLEASING_SLOPE / rise).min(0.25 * side / relief);
            let top = (metres * map.sample_type.full()).min(1.0e5).ceil();
            map.set_height_range([0.0, if relief > 0.0 { top } else { 1.0 }]);
        } else {
            map.size *= (rise * map.step() / PLEASING_SLOPE)
                .ceil()
                .clamp(1.0, 100.0);
        }
    }
}

/// A heightmap, and the keys that make it look like ground.
pub(super) struct StarterTerrain {
    pub heightfield: Heightfield,
    pub height_range: Option<[f64; 2]>,
    pub encoding: Option<HeightEncoding>,
    pub smooth: bool,
    /// The heights of an even spread of points, from the lowest.
    sorted: Vec<f64>,
}

impl StarterTerrain {
    pub fn read(
        path: &Path,
        encoding: Option<HeightEncoding>,
        reading: &mut Reading,
    ) -> Result<Self, Error> {
        let mut map = HeightmapFile::new(path)
            .with_encoding(encoding)
            .read(reading)?;
        let smooth = map.has_terraces();
        fit_scale(&mut map);
        let (height_range, encoding) = (map.height_range(), map.encoding);
        let heightfield = map.into_heightfield().in_file(path)?;
        Ok(Self {
            height_range,
            encoding,
            smooth,
            ..Self::new(heightfield)
        })
    }

    pub fn new(heightfield: Heightfield) -> Self {
        let mut sorted: Vec<f64> = points(&heightfield)
            .map(|at| heightfield.height(at))
            .collect();
        sorted.sort_by(f64::total_cmp);
        Self {
            heightfield,
            height_range: None,
            encoding: None,
            smooth: false,
            sorted,
        }
    }

    pub fn is_level(&self) -> bool {
        self.height_above(0.0) == self.height_above(1.0)
    }

    /// The rise per metre that nineteen twentieths of the ground stay under.
    pub fn steepness(&self) -> f64 {
        let field = &self.heightfield;
        let step = field.size() / f64::from(SIDE);
        let rise = |at: DVec2, way: DVec2| field.height(at + way * step) - field.height(at);
        let slope = |at| (DVec2::new(rise(at, DVec2::X), rise(at, DVec2::Y)) / step).length();
        let mut slopes: Vec<_> = points(field).step_by(7).map(slope).collect();
        let index = slopes.len() * 19 / 20;
        *slopes.select_nth_unstable_by(index, f64::total_cmp).1
    }

    /// The height that a `share` of the ground lies below.
    pub fn height_above(&self, share: f64) -> f64 {
        self.sorted[(share * (self.sorted.len() - 1) as f64) as usize]
    }

    /// A blend map of the layers from `first` on, in which `bands` share the ground equally from
    /// low to high or, on level ground, from -x to +x.
    pub fn paint(&self, bands: &[usize], first: usize) -> Grid<[u8; 4]> {
        let weights = |at: DVec2| {
            let height = self.heightfield.height(at);
            let place = match self.is_level() {
                true => at.x / self.heightfield.size().x + 0.5,
                false => {
                    self.sorted.partition_point(|&other| other < height) as f64
                        / self.sorted.len() as f64
                }
            };
            let place = (place * bands.len() as f64 - 0.5).clamp(0.0, (bands.len() - 1) as f64);
            std::array::from_fn(|channel| {
                let band = bands.iter().position(|&layer| layer == first + channel);
                band.map_or(0, |band| level(1.0 - (place - band as f64).abs() as f32))
            })
        };
        Grid::new(SIDE, SIDE, points(&self.heightfield).map(weights).collect())
            .expect("a sample for each point")
    }
}

fn points(heightfield: &Heightfield) -> impl Iterator<Item = DVec2> {
    let share = |i| UVec2::new(i % SIDE, i / SIDE).as_dvec2() / f64::from(SIDE - 1);
    (0..SIDE * SIDE).map(move |i| (share(i) - 0.5) * heightfield.size())
}
