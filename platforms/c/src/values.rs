//! Vectors, rotations and soils.

use bytemuck::{Contiguous, Pod, Zeroable};
use glam::{DVec3, Quat, Vec3};
use trodden::Soil;

use crate::pointer::get;
use crate::status::{Result, invalid};

/// A point or a vector. It will not grow.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct TroddenVec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl TroddenVec3 {
    /// The core takes a point that is not finite for one beside the ground, which would hide the mistake.
    pub fn checked(self, name: &str) -> Result<DVec3> {
        let vector = DVec3::new(self.x, self.y, self.z);
        match vector.abs().cmple(DVec3::splat(1.0e12)).all() {
            true => Ok(vector),
            false => Err(invalid(name, vector, "within 10^12 of 0")),
        }
    }

    /// As [`checked`](Self::checked), for one that must point somewhere.
    pub fn direction(self, name: &str) -> Result<DVec3> {
        let unit = self.checked(name)?.try_normalize();
        unit.ok_or_else(|| invalid(name, 0, "a direction"))
    }
}

pub unsafe fn vector(name: &str, pointer: *const TroddenVec3) -> Result<DVec3> {
    get(name, pointer)?.checked(name)
}

impl From<DVec3> for TroddenVec3 {
    fn from(DVec3 { x, y, z }: DVec3) -> Self {
        Self { x, y, z }
    }
}

impl From<Vec3> for TroddenVec3 {
    fn from(vector: Vec3) -> Self {
        vector.as_dvec3().into()
    }
}

/// A rotation, as a unit quaternion. It will not grow.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct TroddenQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

impl TroddenQuat {
    pub fn identity() -> Self {
        bytemuck::cast(Quat::IDENTITY)
    }

    pub fn checked(self, name: &str) -> Result<Quat> {
        let rotation: Quat = bytemuck::cast(self);
        match (0.99..=1.01).contains(&rotation.length()) {
            true => Ok(rotation.normalize()),
            false => Err(invalid(name, rotation, "a quaternion of length 1")),
        }
    }
}

/// What the ground is made of. docs/physics.md describes each.
#[repr(u32)]
#[derive(Clone, Copy, Contiguous)]
#[allow(dead_code, reason = "they are made from their numbers")]
pub enum TroddenSoil {
    /// No soil: it takes no tracks.
    Hard = 0,
    /// In a probe, one that a scene has defined under a name of its own.
    Other = 1,
    Snow = 2,
    Powder = 3,
    PackedSnow = 4,
    Slush = 5,
    Sand = 6,
    DrySand = 7,
    WetSand = 8,
    Dirt = 9,
    Mud = 10,
}

/// From [`TroddenSoil::Snow`] on.
const PRESETS: [&str; 9] = [
    "snow",
    "powder",
    "packed_snow",
    "slush",
    "sand",
    "dry_sand",
    "wet_sand",
    "dirt",
    "mud",
];

impl TroddenSoil {
    pub fn number_of(soil: Option<&Soil>) -> u32 {
        soil.map_or(Self::Hard as u32, |soil| {
            let index = PRESETS.iter().position(|name| *name == soil.name());
            index.map_or(Self::Other as u32, |index| Self::Snow as u32 + index as u32)
        })
    }

    pub fn preset(self) -> Result<Option<Soil>> {
        match self {
            Self::Hard => Ok(None),
            Self::Other => Err(invalid("soil", "OTHER", "a built-in one")),
            _ => Ok(Soil::named(PRESETS[self as usize - Self::Snow as usize])),
        }
    }
}

/// Structs hold enums as integers, since C lets any number stand for one.
pub fn variant<T: Contiguous<Int = u32>>(name: &str, number: u32) -> Result<T> {
    let wrong = || invalid(name, number, format_args!("0 to {}", T::MAX_VALUE));
    T::from_integer(number).ok_or_else(wrong)
}

/// Refuses an array that is not as long as its `sides` make it.
pub fn check_length(name: &str, length: usize, sides: &[usize]) -> Result {
    let expected: u128 = sides.iter().map(|&side| side as u128).product();
    match length as u128 == expected {
        true => Ok(()),
        false => Err(invalid(format!("the length of {name}"), length, expected)),
    }
}
