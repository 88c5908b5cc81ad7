//! A ground's handle, its place and its saves.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3};
use trodden::Ground;

use crate::bytes::TroddenBytes;
use crate::pointer::{Growing, answer, create, free, get, out, slice};
use crate::status::{Result, TroddenStatus, guard, invalid};
use crate::values::{TroddenVec3, vector};

/// A terrain or a mesh, with every track that was ever made in it.
pub struct TroddenGround {
    /// Tells it from all others, those that have been freed too.
    pub id: u64,
    /// Against deadlock, a call takes its other handles' locks first, and several grounds' by their ids.
    pub lock: RwLock<Ground>,
}

impl From<Ground> for TroddenGround {
    fn from(ground: Ground) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let (id, lock) = (COUNT.fetch_add(1, Relaxed), RwLock::new(ground));
        Self { id, lock }
    }
}

pub unsafe fn reading<'a>(ground: *const TroddenGround) -> Result<RwLockReadGuard<'a, Ground>> {
    Ok(get("ground", ground)?.lock.read()?)
}

pub unsafe fn changing<'a>(ground: *mut TroddenGround) -> Result<RwLockWriteGuard<'a, Ground>> {
    Ok(get("ground", ground)?.lock.write()?)
}

/// Where a terrain's middle is. Nothing here turns or scales a terrain.
pub fn terrain_origin(ground: &Ground) -> Result<DVec3> {
    match ground.surface().as_terrain() {
        Some(_) => Ok(ground.pose().translation),
        None => Err(invalid("ground", "a mesh", "a terrain")),
    }
}

/// What a ground is, and how far it has got.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct TroddenInfo {
    pub struct_size: u32,
    /// How many ticks make a second.
    pub tick_rate: u32,
    /// How many it has run.
    pub ticks: u64,
    /// The side of a cell of its tracks.
    pub cell_size: f64,
    /// Where its origin is, which is a terrain's middle.
    pub position: TroddenVec3,
    /// Its extent along its own x.
    pub width: f64,
    /// Its extent along its own z.
    pub length: f64,
    /// 1 for a terrain, and 0 for a mesh.
    pub is_terrain: u32,
    /// 1 once all soil has stopped slumping.
    pub is_settled: u32,
}

impl Growing for TroddenInfo {
    const FIRST_SIZE: usize = 72;
}

/// Frees a ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_free(ground: *mut TroddenGround) {
    free(ground)
}

/// Describes a ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_info(
    ground: *const TroddenGround,
    info: *mut TroddenInfo,
) -> TroddenStatus {
    guard(|| {
        let ground = reading(ground)?;
        let [min, max] = ground.surface().extent();
        answer("info", info)?.give(TroddenInfo {
            struct_size: 0,
            tick_rate: ground.settings().tick_rate,
            ticks: ground.ticks(),
            cell_size: ground.settings().cell_size,
            position: ground.pose().translation.into(),
            width: max.x - min.x,
            length: max.y - min.y,
            is_terrain: ground.surface().as_terrain().is_some().into(),
            is_settled: ground.is_settled().into(),
        })
    })
}

/// Moves a ground by a vector, with its tracks. Saves, ticks and hashes do not depend on where it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_move(
    ground: *mut TroddenGround,
    by: *const TroddenVec3,
) -> TroddenStatus {
    guard(|| {
        let mut ground = changing(ground)?;
        let pose = DAffine3::from_translation(vector("by", by)?) * ground.pose();
        Ok(ground.set_pose(pose)?)
    })
}

/// A hash of all its tracks, which is the same for peers that agree. This reads every tile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_hash(
    ground: *mut TroddenGround,
    hash: *mut u64,
) -> TroddenStatus {
    guard(|| {
        out("hash", hash)?.write(changing(ground)?.summary()?.hash);
        Ok(())
    })
}

/// A hash of its shape and its soils, without tracks. Peers need the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_fingerprint(
    ground: *const TroddenGround,
    fingerprint: *mut u64,
) -> TroddenStatus {
    guard(|| {
        out("fingerprint", fingerprint)?.write(reading(ground)?.surface().fingerprint());
        Ok(())
    })
}

/// Saves its tracks, its weather and its clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_save(
    ground: *mut TroddenGround,
    save: *mut *mut TroddenBytes,
) -> TroddenStatus {
    create("save", save, || Ok(TroddenBytes(changing(ground)?.save()?)))
}

/// Goes on exactly where a save of the same ground stopped. After an error nothing has changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_load(
    ground: *mut TroddenGround,
    save: *const u8,
    length: usize,
) -> TroddenStatus {
    guard(|| Ok(changing(ground)?.load(slice("save", save, length)?)?))
}

/// As trodden_ground_load, for a level that has changed since the save. Only the size of a cell must be the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_load_anyway(
    ground: *mut TroddenGround,
    save: *const u8,
    length: usize,
) -> TroddenStatus {
    guard(|| Ok(changing(ground)?.load_anyway(slice("save", save, length)?)?))
}
