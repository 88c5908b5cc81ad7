use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use twox_hash::XxHash3_64;

use crate::error::check_range;
use crate::{Error, Grid};

/// A shape of one's own: a grey picture, or the underside of a mesh. Clones share their data.
#[derive(Clone, Debug, PartialEq)]
pub struct Sole(Arc<Data>);

#[derive(Debug, PartialEq)]
struct Data {
    id: u32,
    lifts: Grid<u16>,
    height: Option<f32>,
    size: Vec2,
    bearing_share: f32,
}

impl Sole {
    /// Lower ids stand for the shapes that are not soles.
    pub(crate) const FIRST_ID: u32 = 256;
    /// The most samples along a side. Larger pictures are averaged down.
    pub(crate) const MAX_SIDE: u32 = 256;
    /// The lift of a sample that is no part of the shape.
    pub(crate) const OUTSIDE: u16 = u16::MAX;
    /// Pictures are noisy: a share of the full depth under this leaves the ground untouched.
    const FAINTEST: f32 = 0.02;
    /// Samples along the longer side of a mesh.
    const MESH_SIDE: f32 = 96.0;

    /// A grey picture, whose pixels are a level and an opacity, each from 0 to 1. Its first row
    /// points along the contact's heading.
    ///
    /// Transparent pixels and the `neutral` level, by default that of the border, leave the ground
    /// untouched. The level farthest from it is full depth. `invert` digs the levels on the other
    /// side of `neutral` instead or, if there are none, swaps untouched and full depth.
    pub fn from_image(
        pixels: &Grid<[f32; 2]>,
        neutral: Option<f32>,
        invert: bool,
    ) -> Result<Self, Error> {
        check_range("neutral", neutral.unwrap_or(0.0), 0.0..=1.0)?;
        for &value in pixels.samples().as_flattened() {
            check_range("a level of the image", value, 0.0..=1.0)?;
        }
        let depth_of = depth_scale(pixels, neutral, invert)?;
        let size = pixels.size().min(UVec2::splat(Self::MAX_SIDE));
        let mut sums = vec![(0.0, 0.0); size.element_product() as usize];
        for row in 0..pixels.size().y {
            for column in 0..pixels.size().x {
                let [level, opacity] = pixels.get(column, row);
                let to = UVec2::new(column, row) * size / pixels.size();
                let (sum, count) = &mut sums[(to.y * size.x + to.x) as usize];
                *sum += depth_of(level) * opacity;
                *count += 1.0;
            }
        }
        let lift = |&(sum, count): &(f32, f32)| match sum / count {
            depth if depth < Self::FAINTEST => Self::OUTSIDE,
            depth => Self::lift(1.0 - depth),
        };
        let lifts = Grid::new(size.x, size.y, sums.iter().map(lift).collect())?;
        let aspect = pixels.size().as_vec2() / pixels.size().max_element() as f32;
        Self::new(lifts, None, aspect * 0.5)
    }

    /// The underside of a mesh, in metres, as seen from below. Every three `indices` are a triangle.
    ///
    /// The mesh's origin lies at the contact's position, its -z points along the heading, and depth
    /// is that of its lowest point. A contact of another size scales it; stretched to many times its
    /// own proportions, it prints more faintly.
    pub fn from_mesh(positions: &[Vec3], indices: &[u32]) -> Result<Self, Error> {
        if indices.is_empty() || !indices.len().is_multiple_of(3) {
            let expected = "a multiple of 3, and at least 3";
            return Err(Error::invalid(
                "the number of indices",
                indices.len(),
                expected,
            ));
        }
        let (mut half, mut low, mut high) = (Vec2::splat(0.001), f32::MAX, f32::MIN);
        for &index in indices {
            let Some(position) = positions.get(index as usize) else {
                let expected = format!("less than {}", positions.len());
                return Err(Error::invalid("an index", index, expected));
            };
            for coordinate in position.to_array() {
                check_range("a coordinate of the mesh", coordinate, -1.0e4..=1.0e4)?;
            }
            half = half.max(position.xz().abs());
            (low, high) = (low.min(position.y), high.max(position.y));
        }
        let size = (half / half.max_element() * Self::MESH_SIDE).ceil();
        let size = size.as_uvec2().max(UVec2::splat(8));
        let height = (high - low).max(0.001);
        let mut lifts = vec![Self::OUTSIDE; size.element_product() as usize];
        for triangle in indices.as_chunks::<3>().0 {
            let corners = triangle.map(|index| {
                let position = positions[index as usize];
                let at = (position.xz() / half + 1.0) / 2.0 * size.as_vec2() - 0.5;
                at.extend((position.y - low) / height)
            });
            rasterise(corners, size, &mut lifts);
        }
        let lifts = Grid::new(size.x, size.y, lifts)?;
        Self::new(lifts, Some(height / (2.0 * half.x)), 2.0 * half)
    }

    /// `lifts` are heights above the lowest point. The greatest is `height` times the contact's
    /// width or, with no height, however deep the contact sinks.
    pub(crate) fn new(lifts: Grid<u16>, height: Option<f32>, size: Vec2) -> Result<Self, Error> {
        let inside = |lift: &&u16| **lift != Self::OUTSIDE;
        let area = lifts.samples().iter().filter(inside).count();
        if area == 0 {
            return Err(Error::invalid("the shape", "empty", "some area from below"));
        }
        let seed = u64::from(height.map_or(0, f32::to_bits)) << 32 | u64::from(lifts.size().x);
        let hash = XxHash3_64::oneshot_with_seed(seed, bytemuck::cast_slice(&lifts.samples()));
        Ok(Self(Arc::new(Data {
            id: (hash as u32).max(Self::FIRST_ID),
            bearing_share: area as f32 / lifts.samples().len() as f32,
            lifts,
            height,
            size,
        })))
    }

    /// A lift from 0 to 1, as it is stored.
    pub(crate) fn lift(share: f32) -> u16 {
        (share.clamp(0.0, 1.0) * f32::from(Self::OUTSIDE - 1)) as u16
    }

    /// Its natural width and length in metres: a mesh's own, and half a metre for a picture.
    pub fn size(&self) -> Vec2 {
        self.0.size
    }

    /// A hash of everything that decides its print.
    pub(crate) fn id(&self) -> u32 {
        self.0.id
    }

    pub(crate) fn lifts(&self) -> &Grid<u16> {
        &self.0.lifts
    }

    pub(crate) fn height(&self) -> Option<f32> {
        self.0.height
    }

    pub(crate) fn bearing_share(&self) -> f32 {
        self.0.bearing_share
    }
}

/// How a picture's levels map to shares of the full depth.
fn depth_scale(
    pixels: &Grid<[f32; 2]>,
    neutral: Option<f32>,
    invert: bool,
) -> Result<impl Fn(f32) -> f32, Error> {
    let samples = pixels.samples();
    let visible = || samples.iter().filter(|pixel| pixel[1] > 0.0);
    let darkest = visible().map(|pixel| pixel[0]).fold(1.0, f32::min);
    let lightest = visible().map(|pixel| pixel[0]).fold(0.0, f32::max);
    // A cut-out has no level at its border, and is measured from the end farther from its own.
    let farther_end = || {
        let balance: f64 =
            (visible().map(|[level, opacity]| f64::from((level - 0.5) * opacity))).sum();
        if balance < 0.0 { 1.0 } else { 0.0 }
    };
    let mut neutral = (neutral.or_else(|| border_level(pixels))).unwrap_or_else(farther_end);
    let (mut full, other) = if lightest - neutral >= neutral - darkest {
        (lightest, darkest.min(neutral))
    } else {
        (darkest, lightest.max(neutral))
    };
    if darkest > lightest || full == neutral {
        return Err(Error::invalid(
            "image",
            "blank",
            "a shape on a plain background",
        ));
    }
    if invert && (other - neutral).abs() > 0.1 * (full - neutral).abs() {
        full = other;
    } else if invert {
        (neutral, full) = (full, neutral);
    }
    Ok(move |level: f32| ((level - neutral) / (full - neutral)).clamp(0.0, 1.0))
}

/// The median level of the border, unless most of it is transparent.
fn border_level(pixels: &Grid<[f32; 2]>) -> Option<f32> {
    let last = pixels.size() - 1;
    let across = (0..=last.x).flat_map(|x| [pixels.get(x, 0), pixels.get(x, last.y)]);
    let down = (0..=last.y).flat_map(|y| [pixels.get(0, y), pixels.get(last.x, y)]);
    let opaque = across.chain(down).filter(|pixel| pixel[1] > 0.5);
    let mut levels: Vec<f32> = opaque.map(|pixel| pixel[0]).collect();
    levels.sort_by(f32::total_cmp);
    (levels.len() > pixels.size().element_sum() as usize).then(|| levels[levels.len() / 2])
}

/// Lowers the samples under a triangle, whose corners are a column, a row and a lift.
fn rasterise([a, b, c]: [Vec3; 3], size: UVec2, lifts: &mut [u16]) {
    let area = (b - a).xy().perp_dot((c - a).xy());
    if area == 0.0 {
        return;
    }
    let first = a.min(b).min(c).xy().ceil().as_uvec2();
    let last = a.max(b).max(c).xy().as_uvec2().min(size - 1);
    for row in first.y..=last.y {
        for column in first.x..=last.x {
            let at = UVec2::new(column, row).as_vec2();
            let weight = |p: Vec3, q: Vec3| (p.xy() - at).perp_dot(q.xy() - at) / area;
            let weights = [weight(b, c), weight(c, a), weight(a, b)];
            // The margin keeps rounding from opening a crack along a shared edge.
            if weights.iter().all(|&weight| weight > -1.0e-4) {
                let lift = weights[0] * a.z + weights[1] * b.z + weights[2] * c.z;
                let sample = &mut lifts[(row * size.x + column) as usize];
                *sample = Sole::lift(lift).min(*sample);
            }
        }
    }
}
