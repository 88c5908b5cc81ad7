//! What is at a point, along a ray and under a character.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3Swizzles};
use trodden::Probe;

use crate::ground::{TroddenGround, reading, terrain_origin};
use crate::pointer::{Growing, answer, get, room};
use crate::status::{TroddenStatus, guard, invalid};
use crate::values::{TroddenSoil, TroddenVec3, check_length, vector};

/// The surface at a point, tracks included.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct TroddenProbe {
    pub struct_size: u32,
    /// 1 if there is ground. Otherwise all is 0.
    pub is_found: u32,
    pub position: TroddenVec3,
    pub normal: TroddenVec3,
    /// The topmost TroddenSoil.
    pub soil: u32,
    /// How deep that is, before any track.
    pub soil_depth: f32,
    /// How far tracks have raised the surface: negative in a print.
    pub offset: f32,
    /// How packed the soil is, from 0 to 1.
    pub packing: f32,
    /// How trodden it looks, from 0 to 1.
    pub trail: f32,
    /// How deep rainwater stands on it.
    pub water: f32,
    /// How wet it is, from 0 to 1.
    pub wetness: f32,
    /// Always 0.
    pub reserved: u32,
}

impl Growing for TroddenProbe {
    const FIRST_SIZE: usize = 88;
}

impl From<Option<Probe<'_>>> for TroddenProbe {
    fn from(probe: Option<Probe>) -> Self {
        probe.map_or(Self::default(), |probe| Self {
            is_found: 1,
            position: probe.position.into(),
            normal: probe.normal.into(),
            soil: TroddenSoil::number_of(probe.soil),
            soil_depth: probe.soil_depth,
            offset: probe.offset,
            packing: probe.packing,
            trail: probe.trail,
            water: probe.water,
            wetness: probe.wetness,
            ..Self::default()
        })
    }
}

/// How the ground bears a character, for a controller that moves it by velocities of its own.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct TroddenFoothold {
    pub struct_size: u32,
    /// 1 if there is ground. Otherwise all is 0.
    pub is_found: u32,
    /// How far its soles are above where they would rest, or below if negative.
    pub gap: f32,
    /// How far below the undisturbed surface they rest.
    pub sinkage: f32,
    /// The share of its speed on hard ground that the same effort gives.
    pub pace: f32,
}

impl Growing for TroddenFoothold {
    const FIRST_SIZE: usize = 20;
}

/// The surface that a point lies over or under.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_probe(
    ground: *const TroddenGround,
    point: *const TroddenVec3,
    probe: *mut TroddenProbe,
) -> TroddenStatus {
    guard(|| {
        let point = vector("point", point)?;
        answer("probe", probe)?.give(reading(ground)?.probe_near(point).into())
    })
}

/// Where a ray first enters the ground. `direction` may have any length, and `max_distance` may be infinite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_raycast(
    ground: *const TroddenGround,
    origin: *const TroddenVec3,
    direction: *const TroddenVec3,
    max_distance: f64,
    hit: *mut TroddenProbe,
) -> TroddenStatus {
    guard(|| {
        let (origin, ground) = (vector("origin", origin)?, reading(ground)?);
        let direction = get("direction", direction)?.direction("direction")?;
        if !(0.0..).contains(&max_distance) {
            return Err(invalid("max_distance", max_distance, "at least 0"));
        }
        answer("hit", hit)?.give(ground.raycast(origin, direction, max_distance).into())
    })
}

/// How the ground bears a character of that mass, whose soles are at a point and who goes along `way`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_foothold(
    ground: *const TroddenGround,
    soles: *const TroddenVec3,
    way: *const TroddenVec3,
    mass: f32,
    foothold: *mut TroddenFoothold,
) -> TroddenStatus {
    guard(|| {
        let (soles, way) = (vector("soles", soles)?, vector("way", way)?);
        let found = reading(ground)?.foothold(soles, way.as_vec3(), mass)?;
        let found = found.map(|found| TroddenFoothold {
            struct_size: 0,
            is_found: 1,
            gap: found.gap,
            sinkage: found.sinkage,
            pace: found.pace,
        });
        answer("foothold", foothold)?.give(found.unwrap_or_default())
    })
}

/// The heights of a terrain's surface, with soil and tracks, for a mesh or a collider. They go row after row from the
/// x and z of `first` to those of `last`, in 2 to 4,097 columns and rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_heights(
    ground: *const TroddenGround,
    first: *const TroddenVec3,
    last: *const TroddenVec3,
    columns: u32,
    rows: u32,
    heights: *mut f32,
    count: usize,
) -> TroddenStatus {
    guard(|| {
        check_length("heights", count, &[columns as usize, rows as usize])?;
        let (heights, ground) = (room("heights", heights, count)?, reading(ground)?);
        let origin = terrain_origin(&ground)?;
        let corners = [vector("first", first)?, vector("last", last)?];
        let [first, last] = corners.map(|corner| (corner - origin).xz());
        let patch = ground.height_patch(first, last, UVec2::new(columns, rows))?;
        for (height, own) in heights.iter_mut().zip(&*patch.samples()) {
            height.write(own + origin.y as f32);
        }
        Ok(())
    })
}
