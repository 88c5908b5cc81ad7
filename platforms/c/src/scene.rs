//! Scene files, on disk or in memory.

use std::collections::BTreeMap;
use std::ffi::c_char;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use glam::DAffine3;
use trodden::Playback;
use trodden_io::{LoadOptions, Scene};

use crate::bytes::TroddenBytes;
use crate::ground::TroddenGround;
use crate::pointer::{create, free, get, optional, out, room, slice, text};
use crate::status::{Result, TroddenStatus, guard, invalid};
use crate::values::{TroddenVec3, check_length};

/// Files in memory, for a scene among a game's packed assets.
pub struct TroddenFiles(Mutex<BTreeMap<PathBuf, Arc<[u8]>>>);

/// A scene file with all that it names, and how far its script has played. docs/scene.md has its keys.
pub struct TroddenScene {
    scene: Scene,
    playback: Mutex<Playback>,
}

impl TroddenScene {
    fn ground_count(&self) -> usize {
        usize::from(self.scene.terrain.is_some()) + self.scene.meshes.len()
    }
}

/// Makes an empty set of files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_files_new(files: *mut *mut TroddenFiles) -> TroddenStatus {
    create("files", files, || Ok(TroddenFiles(Mutex::default())))
}

/// Copies a file in, under a path with no "." or "..", such as "level/hill.png". It replaces one of that path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_files_add(
    files: *mut TroddenFiles,
    path: *const c_char,
    bytes: *const u8,
    length: usize,
) -> TroddenStatus {
    guard(|| {
        let (path, bytes) = (text("path", path)?, slice("bytes", bytes, length)?);
        let mut files = get("files", files)?.0.lock()?;
        files.insert(path.into(), bytes.into());
        Ok(())
    })
}

/// Frees a set of files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_files_free(files: *mut TroddenFiles) {
    free(files)
}

/// Loads a scene from among `files`, or from the disk if that is NULL. It decodes no textures.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_scene_load(
    path: *const c_char,
    files: *const TroddenFiles,
    scene: *mut *mut TroddenScene,
) -> TroddenStatus {
    create("scene", scene, || {
        let mut options = LoadOptions::default().without_textures();
        if let Some(files) = optional("files", files)? {
            options = options.with_source(files.0.lock()?.clone());
        }
        let scene = Scene::load_with(text("path", path)?, &options)?;
        let playback = Mutex::new(scene.playback()?);
        Ok(TroddenScene { scene, playback })
    })
}

/// Frees a scene. Its grounds go on without it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_scene_free(scene: *mut TroddenScene) {
    free(scene)
}

/// What looks wrong with it, as UTF-8 with a line for each warning and no 0 at the end. Show this to its author.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_scene_warnings(
    scene: *const TroddenScene,
    warnings: *mut *mut TroddenBytes,
) -> TroddenStatus {
    create("warnings", warnings, || {
        let notes = get("scene", scene)?.scene.notes.iter();
        let lines = (notes.filter(|note| note.is_warning)).map(|note| format!("{note}\n"));
        Ok(TroddenBytes(lines.collect::<String>().into()))
    })
}

/// How many grounds it has: its terrain if there is one, and then each mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_scene_ground_count(
    scene: *const TroddenScene,
    count: *mut usize,
) -> TroddenStatus {
    guard(|| {
        out("count", count)?.write(get("scene", scene)?.ground_count());
        Ok(())
    })
}

/// Makes all of its grounds, in their places and under its weather, and starts its script anew. Free each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_scene_grounds(
    scene: *mut TroddenScene,
    grounds: *mut *mut TroddenGround,
    count: usize,
) -> TroddenStatus {
    guard(|| {
        let handles = room("grounds", grounds, count)?;
        handles.fill(std::mem::MaybeUninit::new(std::ptr::null_mut()));
        let own = get("scene", scene)?;
        check_length("grounds", count, &[own.ground_count()])?;
        let grounds = own.scene.grounds()?;
        *own.playback.lock()? = own.scene.playback()?;
        for (handle, ground) in handles.iter_mut().zip(grounds) {
            handle.write(Box::into_raw(Box::new(ground.into())));
        }
        Ok(())
    })
}

/// Queues the next tick of its stamps, tracks and forecast. Tick each ground afterwards.
/// `moved` is how far you have moved the grounds from where the scene has them, or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_scene_play(
    scene: *mut TroddenScene,
    grounds: *const *mut TroddenGround,
    count: usize,
    moved: *const TroddenVec3,
) -> TroddenStatus {
    guard(|| {
        let moved = optional("moved", moved)?.copied().unwrap_or_default();
        let mut playback = get("scene", scene)?.playback.lock()?;
        playback.set_pose(DAffine3::from_translation(moved.checked("moved")?));

        let mut by_id = BTreeMap::new();
        for (index, &ground) in slice("grounds", grounds, count)?.iter().enumerate() {
            let ground = get("one of grounds", ground)?;
            if by_id.insert(ground.id, (index, ground)).is_some() {
                let name = format!("grounds[{index}]");
                return Err(invalid(name, "there twice", "each ground once"));
            }
        }
        let lock =
            |(index, ground): (usize, &'static TroddenGround)| Ok((index, ground.lock.write()?));
        let locks = by_id.into_values().map(lock);
        let mut by_index: BTreeMap<_, _> = locks.collect::<Result<_>>()?;
        let mut grounds: Vec<_> = by_index.values_mut().map(|lock| &mut **lock).collect();
        Ok(playback.press(&mut grounds)?)
    })
}
