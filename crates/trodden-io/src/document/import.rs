//! A map that is about to be imported, and what its user says of it.

use std::path::{Path, PathBuf};

use glam::{DVec2, UVec2, Vec2, Vec3};
use trodden::{Grid, Heightfield};

use super::Slot;
use crate::error::InFile;
use crate::heightmap::HeightmapFile;
use crate::progress::Progress;
use crate::raster::{Channel, EXTENSIONS, Raster, level, read_raster};
use crate::reading::{Reading, extension, file_name};
use crate::{Error, FileKind, HeightEncoding, LoadOptions};

/// The most samples along a side of a preview.
const PREVIEW: u32 = 256;

/// What a map is imported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MapUse {
    /// The terrain's heights.
    Heights,
    /// Its hand paint, with a channel for each of the first layers.
    BlendMap,
    /// Where one layer or overlay lies.
    Mask(Slot),
    /// Where the terrain has holes.
    Holes,
}

/// A heightmap or a picture that has been looked at, with settings for [`Document::import`](super::Document::import).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MapImport {
    /// What it is for. At first a guess, by its channels and its name.
    pub usage: MapUse,
    /// The terrain's extent along x and z. At first what the file says, or else what suits it.
    pub size: DVec2,
    /// The heights of black and white if it [`has_levels`](Self::has_levels), or else of its lowest
    /// and its highest ground.
    pub height_range: [f64; 2],
    /// Heights along the longer side. By default as many as the file has.
    pub resolution: Option<u32>,
    /// Swaps the sides at -z and +z.
    pub flip_rows: bool,
    /// Swaps the sides at -x and +x.
    pub flip_columns: bool,
    /// Swaps black and white in a mask.
    pub invert: bool,
    pub(super) path: PathBuf,
    /// The range that a file in metres has by itself.
    pub(super) metres: Option<[f64; 2]>,
    pub(super) is_surveyed: bool,
    pub(super) smooth: bool,
    pub(super) encoding: Option<HeightEncoding>,
    samples: UVec2,
    /// Small copies: the heights, from 0 to 1 of the range, and a picture's colours.
    shape: Grid<f32>,
    colors: Option<Grid<[u8; 4]>>,
}

impl MapImport {
    /// Reads a file, to show it and to guess its settings.
    pub fn read(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        let progress = Progress::new(options.progress(), path.metadata().in_file(path)?.len());
        let (mut reading, file) = (Reading::new(&progress), HeightmapFile::new(path));
        let (mut usage, mut colors) = (MapUse::Heights, None);
        let mut map = match EXTENSIONS.contains(&extension(path).as_str()) {
            true => {
                let raster = read_raster(path, &reading)?;
                (usage, colors) = (guess(path, &raster), Some(thumbnail(&raster)));
                file.read_from(raster, &mut reading)?
            }
            false => file.read(&mut reading)?,
        };
        crate::starter::fit_scale(&mut map);
        let (levels, smooth) = (map.height_range(), map.has_terraces());
        let (is_surveyed, encoding, samples) = (map.is_surveyed, map.encoding, map.samples);
        let field = map.into_heightfield().in_file(path)?;
        let height_range @ [low, high] = levels.unwrap_or_else(|| field.range().map(f64::from));
        let share = |at: UVec2| {
            (f64::from(field.heights().get(at.x, at.y)) - low) / (high - low).max(1.0e-9)
        };
        Ok(Self {
            usage,
            size: field.size(),
            height_range,
            resolution: None,
            flip_rows: false,
            flip_columns: false,
            invert: false,
            path: path.to_owned(),
            metres: levels.is_none().then_some(height_range),
            is_surveyed,
            smooth,
            encoding,
            samples,
            shape: reduced(samples, |at| share(at) as f32),
            colors,
        })
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its columns and rows.
    pub fn samples(&self) -> UVec2 {
        self.samples
    }

    /// Whether it is a picture. Any other file can only be heights.
    pub fn is_picture(&self) -> bool {
        self.colors.is_some()
    }

    /// Whether its values are shares of a range, and not metres.
    pub fn has_levels(&self) -> bool {
        self.metres.is_none()
    }

    /// A small, opaque picture in sRGB of what the settings give. Heights are lit from the top left.
    pub fn preview(&self) -> Grid<[u8; 4]> {
        let picture = match (self.usage, &self.colors) {
            (MapUse::BlendMap, Some(colors)) => colors.clone(),
            (MapUse::Mask(_) | MapUse::Holes, Some(colors)) => tabulate(colors.size(), |at| {
                let [r, g, b, _] = colors.get(at.x, at.y);
                let grey = r.max(g).max(b) ^ (u8::MAX * u8::from(self.invert));
                [grey, grey, grey, u8::MAX]
            }),
            _ => return self.relief(&self.flipped(&self.shape)),
        };
        self.flipped(&picture)
    }

    fn relief(&self, shape: &Grid<f32>) -> Grid<[u8; 4]> {
        let spacing = self.size / shape.size().as_dvec2();
        let scale = ((self.height_range[1] - self.height_range[0]) / (2.0 * spacing)).as_vec2();
        tabulate(shape.size(), |UVec2 { x, y }| {
            let across = shape.get(x + 1, y) - shape.get(x.saturating_sub(1), y);
            let rise = scale
                * Vec2::new(
                    across,
                    shape.get(x, y + 1) - shape.get(x, y.saturating_sub(1)),
                );
            let light = (-rise)
                .extend(1.0)
                .normalize_or(Vec3::Z)
                .dot(Vec3::new(-0.5, -0.5, 0.707));
            let color =
                Vec3::new(0.42, 0.52, 0.38).lerp(Vec3::ONE, shape.get(x, y).clamp(0.0, 1.0));
            (color * (0.25 + 0.85 * light.max(0.0)))
                .extend(1.0)
                .to_array()
                .map(level)
        })
    }

    pub(super) fn flipped<T: Copy>(&self, map: &Grid<T>) -> Grid<T> {
        let (flips, last) = (
            glam::BVec2::new(self.flip_columns, self.flip_rows),
            map.size() - 1,
        );
        if !flips.any() {
            return map.clone();
        }
        tabulate(map.size(), |at| {
            let from = UVec2::select(flips, last - at, at);
            map.get(from.x, from.y)
        })
    }

    /// What no key of a scene does to the heights.
    pub(super) fn adjusted(&self, field: &Heightfield) -> Result<Heightfield, trodden::Error> {
        let mut field = Heightfield::new(self.flipped(field.heights()), field.size())?;
        if self.metres.is_some_and(|own| own != self.height_range) {
            field = field.with_range(self.height_range.map(|height| height as f32))?;
        }
        self.resolution
            .map_or(Ok(field.clone()), |side| at_resolution(&field, side))
    }
}

/// With so many samples along its longer side, and square cells.
pub(super) fn at_resolution(field: &Heightfield, side: u32) -> Result<Heightfield, trodden::Error> {
    let shares = field.size() / field.size().max_element();
    let last = (shares * f64::from(side.saturating_sub(1)))
        .round()
        .as_uvec2();
    field.resampled(last.max(UVec2::ONE) + 1)
}

fn guess(path: &Path, raster: &Raster) -> MapUse {
    let name = file_name(path).to_lowercase();
    match FileKind::of_picture(raster) {
        FileKind::BlendMap => MapUse::BlendMap,
        _ if name.contains("mask") => MapUse::Mask(Slot::Layer(1)),
        _ if name.contains("hole") => MapUse::Holes,
        _ => MapUse::Heights,
    }
}

fn thumbnail(raster: &Raster) -> Grid<[u8; 4]> {
    let full = raster.sample_type.full() as f32;
    reduced(raster.size, |at| {
        let pixel = at.y as usize * raster.size.x as usize + at.x as usize;
        let [r, g, b] = Channel::RGB.map(|channel| level(raster.value(pixel, channel) / full));
        [r, g, b, u8::MAX]
    })
}

/// An even spread of the samples of a map of that size.
fn reduced<T: Copy>(size: UVec2, sample: impl Fn(UVec2) -> T) -> Grid<T> {
    let small = (size * PREVIEW / size.max_element().max(PREVIEW)).max(UVec2::ONE);
    tabulate(small, |at| {
        sample(at * (size - 1) / (small - 1).max(UVec2::ONE))
    })
}

pub(super) fn tabulate<T: Copy>(size: UVec2, sample: impl Fn(UVec2) -> T) -> Grid<T> {
    let places = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
    Grid::new(size.x, size.y, places.map(sample).collect()).expect("the size is that of a map")
}
