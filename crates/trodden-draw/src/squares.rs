//! The square patches that can draw a terrain. `terrain_vertex.wgsl` places their vertices.

use glam::{BVec4, DVec2, DVec3, IVec2, UVec2, Vec3, Vec3Swizzles, Vec4};
use trodden::Heightfield;

use crate::bounds::HeightBounds;
use crate::shaders::shared_structs;
use crate::square::Square;

/// Quads along a patch's side. At level 0 they are half a cell wide.
pub const QUADS: i32 = 16;
/// Metres between the vertices of patches that are split sooner for their crags. Finer ones carry
/// crags already, and the halves of coarser ones could not.
const CRAG_SPACINGS: std::ops::Range<f64> = 0.25..3.0;

shared_structs! {
    /// A patch as the shader reads it.
    pub struct SquareData {
        pub origin: IVec2,
        pub level_and_tracks: u32,
        pub lod: f32,
        pub border_lods: Vec4,
    }
}

/// The quadtree over a terrain.
pub struct Squares {
    field: Heightfield,
    bounds: HeightBounds,
    /// Half a cell, in metres.
    unit: f64,
    /// In metres.
    pub cliff_relief: f32,
    /// Whether the terrain has a neighbour at -x, +x, -z and +z.
    pub seams: BVec4,
}

impl Squares {
    /// The vertices and triangles of a patch. A vertex holds its column and row. A skirt is one more
    /// ring of them around it.
    pub fn mesh(has_skirt: bool) -> (Vec<[f32; 3]>, Vec<u16>) {
        let quads = QUADS as u16 + 2 * u16::from(has_skirt);
        let (side, place) = (quads + 1, |index| f32::from(index) - f32::from(has_skirt));
        let vertices = (0..side * side).map(|i: u16| [place(i % side), place(i / side), 0.0]);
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
            cliff_relief: 0.0,
            seams: BVec4::FALSE,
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
        camera.with_y(clearance(camera, soil_depth, |at| self.field.height(at)))
    }

    /// The corners of a patch along x and z, in metres.
    #[inline]
    pub fn extent(&self, square: Square) -> [DVec2; 2] {
        let side = f64::from(QUADS) * self.spacing(square.level);
        [0.0, 1.0].map(|corner| (square.index.as_dvec2() + corner) * side)
    }

    /// Metres between the vertices of a patch.
    pub fn spacing(&self, level: u32) -> f64 {
        self.unit * f64::from(1 << level)
    }

    /// The corners of a box around a patch's hard ground.
    pub fn bounds(&self, square: Square) -> [Vec3; 2] {
        self.bounds_between(self.extent(square))
    }

    /// The same for the part of the terrain between two corners.
    pub fn bounds_between(&self, corners: [DVec2; 2]) -> [Vec3; 2] {
        let half = self.field.size() / 2.0;
        let [min, max] = corners.map(|corner| corner.clamp(-half, half));
        let [low, high] = self.bounds.over(min, max);
        [(min, low), (max, high)].map(|(at, y)| Vec3::new(at.x as f32, y, at.y as f32))
    }

    /// Whether the ground may be steep enough for crags somewhere on a patch.
    pub fn may_be_steep(&self, square: Square) -> bool {
        let ([min, max], spacing) = (self.extent(square), self.field.spacing());
        let [low, high] = self.bounds_between([min - spacing, max + spacing]);
        // A slope of 0.7, along the diagonal and between a sample's neighbours.
        f64::from(high.y - low.y) > 0.9 * spacing.min_element()
    }

    /// About the most metres by which a patch's triangles miss the heights, and the crags on them.
    pub fn error(&self, square: Square) -> f64 {
        let [min, max] = self.extent(square);
        let spacing = self.spacing(square.level);
        let has_crags = self.cliff_relief > 0.0
            && CRAG_SPACINGS.contains(&spacing)
            && self.may_be_steep(square);
        self.bounds.error(min, max, spacing) + f64::from(self.cliff_relief * f32::from(has_crags))
    }

    /// The four squares around the origin that hold the whole terrain.
    pub fn roots(&self) -> [Square; 4] {
        let quads = self.field.size().max_element() / 2.0 / (f64::from(QUADS) * self.unit);
        Square::four(quads.log2().ceil().max(0.0) as u32, IVec2::NEG_ONE)
    }

    /// Whether a square reaches a border that has a neighbour. The vertices of the two do not line up.
    pub fn needs_skirt(&self, square: Square) -> bool {
        let ([min, max], half) = (self.extent(square), self.field.size() / 2.0);
        let past = [
            -min.x - half.x,
            max.x - half.x,
            -min.y - half.y,
            max.y - half.y,
        ];
        (BVec4::from(past.map(|metres| metres > -0.5 * self.unit)) & self.seams).any()
    }

    /// Whether any of a square lies on the terrain.
    pub fn contains(&self, square: Square) -> bool {
        let ([min, max], half) = (self.extent(square), self.field.size() / 2.0);
        min.cmplt(half).all() && max.cmpgt(-half).all()
    }
}

/// About the distance from a camera to ground of some `height`, with soil on it.
pub(crate) fn clearance(camera: DVec3, soil_depth: f64, height: impl Fn(DVec2) -> f64) -> f64 {
    let above = |at: DVec2| ((camera.y - height(at)).abs() - soil_depth).max(0.0);
    let below = above(camera.xz());
    let around = (0..24).map(|i| {
        let radius = below * f64::from(i / 8 + 1) / 4.0;
        let direction = DVec2::from_angle(f64::from(i) * std::f64::consts::FRAC_PI_4);
        radius.hypot(above(camera.xz() + radius * direction))
    });
    around.fold(below, f64::min)
}
