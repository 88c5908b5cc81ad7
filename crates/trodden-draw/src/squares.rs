//! Chooses the square patches that draw a terrain. `terrain_vertex.wgsl` places their vertices.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, IVec2, UVec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use trodden::Heightfield;

use crate::Detail;
use crate::bounds::HeightBounds;

/// Quads along a patch's side.
const QUADS: i32 = 16;

/// A node of the quadtree. At level 0 its quads are half a cell wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Square {
    level: u32,
    index: IVec2,
}

impl Square {
    fn parent(self) -> Self {
        Self {
            level: self.level + 1,
            index: self.index >> 1,
        }
    }

    /// In half cells.
    fn origin(self) -> IVec2 {
        (self.index * QUADS) << self.level
    }
}

/// A patch as the shader reads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SquareData {
    origin: IVec2,
    /// Twice the level, plus 1 if the patch morphs at the distances of tracked ground.
    grain: u32,
    /// At -x, +x, -z and +z.
    border_grains: [u8; 4],
}

/// The quadtree over a terrain.
pub struct Squares {
    field: Heightfield,
    bounds: HeightBounds,
    /// Half a cell, in metres.
    unit: f64,
}

impl Squares {
    /// The vertices and triangles of a patch. A vertex holds its column and row.
    pub fn mesh() -> (Vec<[f32; 3]>, Vec<u16>) {
        let (quads, side) = (QUADS as u16, QUADS as u16 + 1);
        let vertices = (0..side * side).map(|i| [i % side, i / side, 0].map(f32::from));
        // The diagonals run the way that vertices slide, so no triangle turns over in a morph.
        let triangles = (0..quads * quads).flat_map(|quad| {
            [0, side, side + 1, 0, side + 1, 1]
                .map(|step| quad / quads * side + quad % quads + step)
        });
        (vertices.collect(), triangles.collect())
    }

    /// The quadtree over a heightfield whose tracks have cells of `cell_size` metres.
    pub fn new(field: &Heightfield, cell_size: f64) -> Self {
        Self {
            field: field.clone(),
            bounds: HeightBounds::new(field),
            unit: cell_size / 2.0,
        }
    }

    /// Takes a heightfield that differs between two samples, and returns the corners of that part.
    pub fn reshape(&mut self, field: &Heightfield, samples: [UVec2; 2]) -> [DVec2; 2] {
        self.field = field.clone();
        self.bounds.update(field, samples);
        [samples[0].as_dvec2() - 1.0, samples[1].as_dvec2() + 1.0]
            .map(|at| at * field.spacing() - field.size() / 2.0)
    }

    /// The finest spacing at which a heightmap's cell has at most `segments` along its side. A cell
    /// counts as a metre at the most.
    pub fn finest(&self, segments: Option<u32>) -> f64 {
        let cell = self.field.spacing().min_element().min(1.0);
        let wanted = segments.map_or(0.0, |segments| cell / f64::from(segments));
        self.unit * (wanted / self.unit).max(1.0).log2().ceil().exp2()
    }

    /// A camera with its y replaced by about its distance to the ground. Detail then depends on x
    /// and z alone, which a vertex knows before it has a height.
    pub fn eye(&self, camera: DVec3, soil_depth: f64) -> DVec3 {
        let clearance =
            |at: DVec2| ((camera.y - self.field.height(at)).abs() - soil_depth).max(0.0);
        let below = clearance(camera.xz());
        let around = (0..24).map(|i| {
            let radius = below * f64::from(i / 8 + 1) / 4.0;
            let direction = DVec2::from_angle(f64::from(i) * std::f64::consts::FRAC_PI_4);
            radius.hypot(clearance(camera.xz() + radius * direction))
        });
        camera.with_y(around.fold(below, f64::min))
    }

    /// The corners of a patch along x and z, in metres.
    pub fn extent(&self, square: Square) -> [DVec2; 2] {
        let side = f64::from(QUADS) * self.spacing(square.level);
        [0.0, 1.0].map(|corner| (square.index.as_dvec2() + corner) * side)
    }

    fn spacing(&self, level: u32) -> f64 {
        self.unit * f64::from(1 << level)
    }

    /// The corners of a box around a patch's hard ground.
    pub fn bounds(&self, square: Square) -> [Vec3; 2] {
        let half = self.field.size() / 2.0;
        let [min, max] = self.extent(square).map(|corner| corner.clamp(-half, half));
        let [low, high] = self.bounds.over(min, max);
        [(min, low), (max, high)].map(|(at, y)| Vec3::new(at.x as f32, y, at.y as f32))
    }

    /// The patches that cover the terrain for some [`eye`](Self::eye)s. `has_tracks` says whether
    /// there may be any between two corners.
    pub fn select(
        &self,
        eyes: &[DVec3],
        detail: &Detail,
        has_tracks: impl Fn(DVec2, DVec2) -> bool,
    ) -> Vec<(Square, SquareData)> {
        let half = self.field.size() / 2.0;
        let quads = half.max_element() / (f64::from(QUADS) * self.unit);
        let top = quads.log2().ceil().max(0.0) as u32;
        let quarters = |level, first: IVec2| {
            [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| Square {
                level,
                index: first + step,
            })
        };
        let mut open = quarters(top, IVec2::NEG_ONE)
            .map(|root| (root, true))
            .to_vec();
        let mut grains = FxHashMap::default();
        while let Some((square, parent_tracked)) = open.pop() {
            let [min, max] = self.extent(square);
            if min.cmpge(half).any() || max.cmple(-half).any() {
                continue;
            }
            let to_eye = |&eye| distance_to_square(eye, min, max);
            let distance = eyes.iter().map(to_eye).fold(f64::MAX, f64::min);
            let finer = self.spacing(square.level) / 2.0;
            let splits =
                |tracked| finer >= detail.finest && distance < detail.reach(finer, tracked);
            // Filtering spreads a track by about two vertices.
            let margin = 4.0 * finer;
            let tracked = parent_tracked && splits(true) && has_tracks(min - margin, max + margin);
            if splits(tracked) {
                let children = quarters(square.level - 1, square.index * 2);
                open.extend(children.map(|child| (child, tracked)));
            } else {
                grains.insert(square, 2 * square.level + u32::from(parent_tracked));
            }
        }
        let stitched =
            |(&square, &grain): (&Square, &u32)| (square, stitch(square, grain, &grains));
        grains.iter().map(stitched).collect()
    }
}

/// From an eye to the nearest point of a square at y = 0.
pub(crate) fn distance_to_square(eye: DVec3, min: DVec2, max: DVec2) -> f64 {
    let nearest = eye.xz().clamp(min, max);
    eye.distance(DVec3::new(nearest.x, 0.0, nearest.y))
}

/// Gives each border the grain of the coarser of the two patches that meet there.
fn stitch(square: Square, grain: u32, grains: &FxHashMap<Square, u32>) -> SquareData {
    let border_grains = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y].map(|step| {
        let beside = Square {
            index: square.index + step,
            ..square
        };
        // Neighbours are at most three levels apart: two by tracks, and one by distance.
        let mut covering = std::iter::successors(Some(beside), |s| Some(s.parent())).take(4);
        let other = covering.find_map(|square| grains.get(&square));
        // At equal levels plain ground is the coarser, since it morphs sooner.
        other.map_or(grain, |other| (other ^ 1).max(grain ^ 1) ^ 1) as u8
    });
    SquareData {
        origin: square.origin(),
        grain,
        border_grains,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..ProptestConfig::with_cases(24) })]

        #[test]
        fn patches_cover_the_terrain_once_and_agree_on_every_border(
            eye in [-70.0..70.0, 0.0..9.0, -70.0..70.0],
            track in [-9.0..9.0, -9.0..9.0],
            near in 0.0..3.0,
            far in 3.0..60.0,
        ) {
            let squares = Squares::new(&Heightfield::level(DVec2::new(100.0, 77.0)).unwrap(), 0.02);
            let eye = DVec3::from(eye);
            let track = eye.xz() + DVec2::from(track);
            let detail = Detail { near, far, finest: squares.finest(None) };
            let chosen = squares.select(&[eye], &detail, |min, max| track.clamp(min, max) == track);

            let sides = chosen.iter().map(|&(square, _)| squares.bounds(square));
            let area: f64 = sides.map(|[min, max]| (max - min).xz().as_dvec2().element_product()).sum();
            prop_assert!((area - 7700.0).abs() < 0.01);

            let leaves: FxHashMap<_, _> = chosen.iter().copied().collect();
            for (square, data) in chosen {
                for (side, step) in [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y].into_iter().enumerate() {
                    let beside = Square { index: square.index + step, ..square };
                    let mut covering = std::iter::successors(Some(beside), |s| Some(s.parent())).take(20);
                    if let Some(other) = covering.find_map(|square| leaves.get(&square)) {
                        prop_assert_eq!(data.border_grains[side], other.border_grains[side ^ 1]);
                        prop_assert!(other.grain / 2 <= square.level + 3);
                    }
                }
            }
        }
    }

    #[test]
    fn tracks_are_four_times_as_fine_as_plain_ground() {
        let squares = Squares::new(&Heightfield::level(DVec2::splat(100.0)).unwrap(), 0.02);
        let detail = Detail {
            near: 1.0,
            far: 25.0,
            finest: 0.01,
        };
        let spot = DVec2::new(14.1, 0.1);
        let holds_spot = |min, max| spot.clamp(min, max) == spot;
        let spacing_at_spot = |tracked: bool| {
            let chosen = squares.select(&[DVec3::Y], &detail, |min, max| {
                tracked && holds_spot(min, max)
            });
            let mut extents = chosen.iter().map(|&(square, _)| squares.extent(square));
            let [min, max] = extents.find(|&[min, max]| holds_spot(min, max)).unwrap();
            ((max.x - min.x) / 16.0 * 100.0).round()
        };
        assert_eq!([spacing_at_spot(false), spacing_at_spot(true)], [16.0, 4.0]);
    }
}
