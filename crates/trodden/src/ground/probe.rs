//! What is at a point.

use glam::{DVec2, DVec3, UVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::passes::{Pass, Source};
use crate::blend::sat;
use crate::cell::units;
use crate::contact::check_position;
use crate::cover::Location;
use crate::error::check_range;
use crate::executor::rule;
use crate::field::{CellReader, TrackSample};
use crate::{Cell, Cover, Error, Grid, Ground, Shares, Soil};

/// Metres over which the slope of the soil's depth is taken. `shading.wgsl` has the same.
const SOIL_STEP: f64 = 0.1;
/// Metres of rim or heap that a metre of soil carries, so that the last 5 mm take those with them.
const RIM_PER_DEPTH: f32 = 400.0;

/// The ground at a point, as it is drawn without the relief of its textures.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Probe<'a> {
    /// The place in the field, where a [`Contact`](crate::Contact) would go.
    pub at: DVec2,
    /// The point of the surface, in the world. Its y is the height.
    pub position: DVec3,
    /// The unit normal there, in the world.
    pub normal: Vec3,
    /// The unit direction in which soil lies on the hard ground, in the world: up, on a terrain.
    pub outward: Vec3,
    /// Metres that tracks have raised the surface: negative in a print.
    pub offset: f32,
    /// How packed the soil is, from 0 (loose) to 1.
    pub packing: f32,
    /// How trodden it looks, from 0 to 1.
    pub trail: f32,
    /// The topmost soil, as soft as rain has made it. None on hard ground.
    pub soil: Option<&'a Soil>,
    /// Metres of that soil before any track.
    pub soil_depth: f32,
    /// Metres of rainwater that stand on it. Their surface lies that far along `outward`.
    pub water: f32,
    /// How wet rain and thaw have made it, from 0 to 1.
    pub wetness: f32,
    /// The offset that a load sinks from: 0, but on a heap or in a pit.
    unloaded: f32,
    /// Metres of the world in one of the offset.
    scale: f32,
    source: Source<'a>,
}

impl Probe<'_> {
    /// The newest contact here, unless weather has filled its print. It is looked up only now.
    pub fn last_pass(&self) -> Option<Pass> {
        self.soil.and_then(|_| self.source.0.last_pass(self.at))
    }

    /// The point of the surface before any track, in the world.
    pub fn undisturbed(&self) -> DVec3 {
        self.position - (self.outward * (self.offset * self.scale)).as_dvec3()
    }

    /// Metres below the undisturbed surface at which a load of `pressure` pascals comes to rest here,
    /// if its smaller width is `width` metres. It is negative on a heap, and None on hard ground.
    pub fn sinkage(&self, pressure: f32, width: f32) -> Option<f32> {
        let by_load = resting_depth(self.soil?, self.soil_depth, self.unloaded, pressure, width);
        Some(by_load.max(-self.offset))
    }
}

/// Metres below the undisturbed surface that a load presses to, in `depth` metres of a soil whose
/// own surface is at the offset `unloaded`.
pub(super) fn resting_depth(
    soil: &Soil,
    depth: f32,
    unloaded: f32,
    pressure: f32,
    width: f32,
) -> f32 {
    let (by_law, floor) = (
        soil.sinkage(pressure, width),
        depth * (1.0 - soil.packed_floor),
    );
    let base = rule::base((unloaded / Cell::UNIT) as i32, units(by_law.min(floor)));
    (by_law - base as f32 * Cell::UNIT).min(floor)
}

/// A place with its soil and a sample of its tracks, in the ground's own space.
pub(super) struct GroundPoint<'a> {
    pub location: Location<'a>,
    pub cover: Cover,
    pub sample: TrackSample,
    /// Metres of the offset that are packed snow, which stands out in a thaw.
    ridge: f32,
}

impl<'a> GroundPoint<'a> {
    pub fn new(location: Location<'a>, cells: &mut CellReader) -> Self {
        let cover = location.site.cover();
        let (sample, ridge) = Self::tracks(&location, &cover, location.at, cells);
        Self {
            cover,
            location,
            sample,
            ridge,
        }
    }

    /// The tracks at or near a location, and their ridge.
    pub fn tracks(
        location: &Location,
        cover: &Cover,
        at: DVec2,
        cells: &mut CellReader,
    ) -> (TrackSample, f32) {
        let mut sample = cells.sample(at);
        let drift = location.site.season.drift(sample.mark);
        // Wind carries the windward wall on into a track. `season.wgsl` has the twin of this.
        if drift != Vec2::ZERO && cover.exposure.drifts() && sample.offset < 0.0 {
            let upwind = cells.sample(at - drift.as_dvec2());
            if upwind.offset > sample.offset {
                sample.offset = upwind.offset.min(0.0);
                sample.gradient = upwind.gradient * f32::from(upwind.offset < 0.0);
            }
        }
        // A track ends at the hard ground and goes with the soil, should that have been thinned or
        // uncovered since. `bricks.wgsl` has the twin of this.
        let within = (sample.offset).clamp(-cover.total_depth, RIM_PER_DEPTH * cover.total_depth);
        if within != sample.offset && cells.rule() > 1 {
            (sample.offset, sample.gradient) = (within, Vec2::ZERO);
        }
        let before = sample.offset;
        if let Some(lasting) = cover.packed_snow {
            sample.offset += sat((sample.packing - 0.25) / 0.25) * (lasting - before).max(0.0);
        }
        let ridge = (sample.offset.max(0.0) - before.max(0.0)) * location.tracked;
        sample.offset *= location.tracked;
        sample.gradient *= location.tracked;
        sample.unloaded *= location.tracked * f32::from(cells.rule() > 1);
        (sample, ridge)
    }

    pub fn undisturbed(location: Location<'a>) -> Self {
        Self {
            cover: location.site.cover(),
            location,
            sample: TrackSample::default(),
            ridge: 0.0,
        }
    }

    fn lift(&self) -> Vec3 {
        self.location.along * (self.cover.total_depth + self.sample.offset)
    }

    pub fn position(&self) -> DVec3 {
        self.location.site.position + self.lift().as_dvec3()
    }
}

impl Ground {
    /// The ground at a place in its field. None beside it, and in a hole.
    pub fn probe(&self, at: DVec2) -> Option<Probe<'_>> {
        Some(self.describe(&self.ground_point(at)?))
    }

    /// The ground that a point of the world lies over or under. None beside it, and in a hole.
    pub fn probe_near(&self, point: DVec3) -> Option<Probe<'_>> {
        Some(self.describe(&self.spot_near(point)?))
    }

    /// Which layers show at a point of the world, as in the picture: for the sound of a footstep.
    pub fn shares_near(&self, point: DVec3) -> Option<Shares> {
        let ground_point = self.spot_near(point)?;
        Some(Shares::at(
            &ground_point.location.site,
            ground_point.lift(),
            ground_point.sample.offset - ground_point.ridge,
            ground_point.ridge,
        ))
    }

    /// Heights in the ground's own space for a collider: `samples` columns and rows from one corner
    /// to the other, at most 4097 each. Beside a mesh they are those of its lowest point.
    ///
    /// Heights go on across a hole. Leave out the cells for which [`Terrain::is_hole`](crate::Terrain::is_hole).
    pub fn height_patch(&self, min: DVec2, max: DVec2, samples: UVec2) -> Result<Grid<f32>, Error> {
        check_position("min", min)?;
        check_position("max", max)?;
        check_range("samples", samples.min_element(), 2..=4097)?;
        check_range("samples", samples.max_element(), 2..=4097)?;
        let lowest = self
            .surface()
            .as_mesh()
            .map_or(0.0, |mesh| mesh.shell.bounds[0].y);
        let height = |cells: &mut CellReader, index: u32| {
            let share = UVec2::new(index % samples.x, index / samples.x).as_dvec2()
                / (samples - 1).as_dvec2();
            let location = self
                .surface()
                .location(min + share * (max - min))
                .map(|location| location.in_season(&self.field.season));
            location.map_or(lowest, |location| {
                GroundPoint::new(location, cells).position().y as f32
            })
        };
        let indices = (0..samples.element_product())
            .into_par_iter()
            .with_min_len(1024);
        Grid::new(
            samples.x,
            samples.y,
            indices.map_init(|| self.field.reader(), height).collect(),
        )
    }

    /// The point of the world under a terrain's soil, in a hole and past its border too. None on a mesh.
    pub(crate) fn hard_ground(&self, at: DVec2) -> Option<DVec3> {
        let height = self.surface().as_terrain()?.heightfield().height(at);
        Some(self.pose.transform_point3(DVec3::new(at.x, height, at.y)))
    }

    /// The point of the world that a place in the field had before any track.
    pub(crate) fn undisturbed(&self, at: DVec2) -> Option<DVec3> {
        let ground_point = GroundPoint::undisturbed(self.location(at)?);
        Some(self.pose.transform_point3(ground_point.position()))
    }

    /// None beside the field, and in a hole.
    pub(crate) fn location(&self, at: DVec2) -> Option<Location<'_>> {
        let [low, high] = self.surface().extent();
        let is_ground = at.cmpge(low).all() && at.cmple(high).all() && !self.surface().is_hole(at);
        let location = is_ground.then(|| self.surface().location(at))?;
        Some(location?.in_season(&self.field.season))
    }

    /// The place that a point of its own space lies over or under.
    pub(super) fn locate(&self, point: DVec3) -> Option<Location<'_>> {
        Some(self.surface().locate(point)?.in_season(&self.field.season))
    }

    /// The same, as if there were no holes.
    pub(super) fn project(&self, point: DVec3) -> Option<Location<'_>> {
        Some(self.surface().project(point)?.in_season(&self.field.season))
    }

    /// The topmost soil of a cover.
    pub(super) fn soil(&self, cover: &Cover) -> Option<&Soil> {
        Some(self.field.bed.soil_of(cover.layer?))
    }

    pub(super) fn ground_point(&self, at: DVec2) -> Option<GroundPoint<'_>> {
        Some(GroundPoint::new(
            self.location(at)?,
            &mut self.field.reader(),
        ))
    }

    fn spot_near(&self, point: DVec3) -> Option<GroundPoint<'_>> {
        let location = self.locate(self.inverse_pose.transform_point3(point))?;
        Some(GroundPoint::new(location, &mut self.field.reader()))
    }

    pub(super) fn describe(&self, ground_point: &GroundPoint) -> Probe<'_> {
        let GroundPoint {
            location,
            cover,
            sample,
            ..
        } = ground_point;
        let to_world = |normal: Vec3| self.inverse_pose.matrix3.transpose() * normal.as_dvec3();
        let outward = self.pose.transform_vector3(location.along.as_dvec3());
        let (soil, site) = (self.soil(cover), &location.site);
        let level = site.season.water_level(cover.total_depth, site.normal_y());
        let open = site.openness();
        // Soil that never packs still notes how far a load has sunk into a heap of it.
        let most_packing = soil
            .filter(|_| self.settings().rule > 1)
            .map_or(1.0, |soil| soil.packed_share);
        Probe {
            at: location.at,
            position: self.pose.transform_point3(ground_point.position()),
            normal: to_world(self.normal(ground_point)).normalize().as_vec3(),
            outward: outward.normalize().as_vec3(),
            // Rounded, so that it is exactly 1 under any rotation.
            scale: (outward.length() * 65536.0).round() as f32 / 65536.0,
            offset: sample.offset,
            packing: sample.packing.min(most_packing),
            trail: sample.mark,
            soil,
            soil_depth: cover.depth,
            water: (level - sample.offset).max(0.0)
                * f32::from(open > 0.5 && site.season.has_water()),
            wetness: site.season.wetness() * open,
            unloaded: sample.unloaded,
            source: Source(self),
        }
    }

    /// The hard ground's normal, tilted by how fast soil and tracks rise along two directions on it.
    fn normal(
        &self,
        GroundPoint {
            location,
            cover,
            sample,
            ..
        }: &GroundPoint,
    ) -> Vec3 {
        let (normal, along) = (location.site.normal, location.along);
        let (first, second) = along.any_orthonormal_pair();
        let rise = |direction: Vec3| {
            let beside = self.project(location.site.position + SOIL_STEP * direction.as_dvec3());
            beside.map_or(0.0, |beside| {
                let moved: Vec2 = (beside.at - location.at).as_vec2();
                // Across a seam of the UVs the field jumps.
                let moved = if moved.length() < 1.0 {
                    moved
                } else {
                    Vec2::ZERO
                };
                let soil = beside.site.cover().total_depth - cover.total_depth;
                (soil + sample.gradient.dot(moved)) / SOIL_STEP as f32
            })
        };
        (normal / normal.dot(along) - first * rise(first) - second * rise(second)).normalize()
    }
}
