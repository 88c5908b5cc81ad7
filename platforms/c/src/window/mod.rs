//! The tracks around a camera, as a texture.

mod slots;

use std::sync::Mutex;

use bytemuck::{Pod, Zeroable};
use glam::Vec3Swizzles;

use self::slots::Slots;
use crate::ground::{TroddenGround, terrain_origin};
use crate::pointer::{Growing, answer, create, free, get, room};
use crate::status::{TroddenStatus, guard, invalid};
use crate::values::{TroddenVec3, check_length, vector};

/// Texels along the side of a tile.
pub const TRODDEN_TILE_SIDE: usize = 32;
const TILE_AREA: usize = TRODDEN_TILE_SIDE * TRODDEN_TILE_SIDE;

/// Keeps a square texture of yours up to date with a terrain's tracks around an eye. The texture wraps around, so
/// only tiles that change or come into range are uploaded.
pub struct TroddenWindow(Mutex<Slots>);

/// One cell of tracks. It will not grow. Upload it as linear RGBA8, which platforms/unity has HLSL for.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct TroddenTexel {
    /// How far tracks have raised the surface, in 1 / 16384 metres: negative in a print.
    pub offset: i16,
    /// How packed the soil is, from 0 to 255.
    pub packing: u8,
    /// How trodden it looks, from 0 to 255.
    pub trail: u8,
}

/// The column and the row of the texture at which a tile starts. It will not grow.
#[repr(C)]
pub struct TroddenPlace {
    pub x: u32,
    pub y: u32,
}

/// What an update has found. The x and z of a point lie at the column x * scale + offset_x and the row
/// z * scale + offset_z, both modulo the texture's side. The middle of a texel is at a half.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct TroddenUpdate {
    pub struct_size: u32,
    /// How many tiles there are to upload.
    pub tile_count: u32,
    pub scale: f64,
    pub offset_x: f64,
    pub offset_z: f64,
    /// How far from the eye the texture holds tracks, along x and along z.
    pub reach: f64,
}

impl Growing for TroddenUpdate {
    const FIRST_SIZE: usize = 40;
}

/// Makes a window for a texture that is all 0 so far, and whose side is a power of two from 128 to 8,192.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_window_new(
    side: u32,
    window: *mut *mut TroddenWindow,
) -> TroddenStatus {
    create("window", window, || {
        if !side.is_power_of_two() || !(128..=8192).contains(&side) {
            return Err(invalid("side", side, "a power of two from 128 to 8192"));
        }
        Ok(TroddenWindow(Mutex::new(Slots::new(side))))
    })
}

/// Frees a window.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_window_free(window: *mut TroddenWindow) {
    free(window)
}

/// Once a frame: moves the window to the eye, and gives up to `place_count` tiles to upload. The nearest come first
/// and those that only weather has changed last, and the rest wait for the next call. Each tile gets a place and 32
/// rows of 32 texels, so `texel_count` is 1,024 times `place_count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_window_update(
    window: *mut TroddenWindow,
    ground: *mut TroddenGround,
    eye: *const TroddenVec3,
    places: *mut TroddenPlace,
    place_count: usize,
    texels: *mut TroddenTexel,
    texel_count: usize,
    update: *mut TroddenUpdate,
) -> TroddenStatus {
    guard(|| {
        check_length("texels", texel_count, &[place_count, TILE_AREA])?;
        let places = room("places", places, place_count)?;
        let texels = room("texels", texels, texel_count)?;
        let (eye, update) = (vector("eye", eye)?, answer("update", update)?);
        let mut slots = get("window", window)?.0.lock()?;
        let handle = get("ground", ground)?;
        let mut ground = handle.lock.write()?;

        let origin = terrain_origin(&ground)?.xz();
        let (scale, side) = (ground.settings().cell_size.recip(), slots.side() as f64);
        let eye_cell = (eye.xz() - origin) * scale;
        ground.refresh()?;
        slots.follow(handle.id, &ground, eye_cell);
        let tiles = slots.take(&mut ground, place_count)?;
        let rooms = places.iter_mut().zip(texels.chunks_mut(TILE_AREA));
        for ((place, texels), (at, cells)) in rooms.zip(&tiles) {
            place.write(TroddenPlace { x: at.x, y: at.y });
            texels.write_copy_of_slice(bytemuck::cast_slice(cells));
        }
        // Whole turns of the texture are taken off, so that a shader's floats stay small.
        let offset = -origin * scale - (eye_cell / side).round() * side;
        update.give(TroddenUpdate {
            struct_size: 0,
            tile_count: tiles.len() as u32,
            scale,
            offset_x: offset.x,
            offset_z: offset.y,
            reach: slots.reach() / scale,
        })
    })
}
