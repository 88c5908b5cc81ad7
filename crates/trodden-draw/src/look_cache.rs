//! Shares the looks' texture arrays between grounds, and swaps in compressed ones when they are ready.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use etcetera::BaseStrategy;
use rayon::ThreadPool;
use trodden::{Error, Material};

use crate::compression::{BLOCK, DiskCache};
use crate::looks::{Slices, stack, textures_of};
use crate::{Engine, Texels};

/// The texture arrays of one list of textures.
pub(crate) struct Looks<H> {
    pub slices: Slices,
    arrays: Mutex<Arrays<H>>,
}

struct Arrays<H> {
    handles: [H; 2],
    compressing: Option<Receiver<[Texels; 2]>>,
}

impl<H: Clone> Looks<H> {
    fn arrays(&self) -> MutexGuard<'_, Arrays<H>> {
        self.arrays.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Of colours, and of normals.
    pub fn textures(&self) -> [H; 2] {
        self.arrays().handles.clone()
    }

    pub fn is_compressing(&self) -> bool {
        self.arrays().compressing.is_some()
    }

    /// Takes the compressed arrays, if they are ready.
    pub fn finish_compressing(&self, engine: &mut impl Engine<Handle = H>) {
        let mut arrays = self.arrays();
        match arrays.compressing.as_ref().map(Receiver::try_recv) {
            Some(Ok(texels)) => arrays.handles = texels.map(|texels| engine.create_look(texels)),
            Some(Err(TryRecvError::Disconnected)) => arrays.compressing = None,
            _ => {}
        }
    }
}

/// The texture arrays that are in use on a device.
pub struct LookCache<H> {
    in_use: Vec<Weak<Looks<H>>>,
    disk: DiskCache,
    /// Not the global pool, whose threads ticks wait for.
    pool: Option<ThreadPool>,
}

impl<H> Default for LookCache<H> {
    /// Keeps compressed textures in the user's cache folder.
    fn default() -> Self {
        let folders = etcetera::choose_base_strategy().ok();
        Self::new(folders.map(|folders| folders.cache_dir().join("trodden")))
    }
}

impl<H> LookCache<H> {
    /// Keeps compressed textures in that folder, if any.
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self {
            in_use: Vec::new(),
            disk: DiskCache(folder),
            pool: None,
        }
    }

    /// Uploads a material's textures, unless some ground has them already.
    pub(crate) fn get(
        &mut self,
        engine: &mut impl Engine<Handle = H>,
        material: &Material,
    ) -> Result<Arc<Looks<H>>, Error> {
        let textures = textures_of(material);
        self.in_use.retain(|looks| looks.strong_count() > 0);
        let mut in_use = self.in_use.iter().filter_map(Weak::upgrade);
        if let Some(looks) = in_use.find(|looks| looks.slices.textures == textures) {
            return Ok(looks);
        }
        let limits = engine.limits();
        let (slices, [colors, normals]) = stack(&textures, limits.texture_side);
        let mut texels = [
            limits.check_texture("the layers' textures", colors)?,
            normals,
        ];
        let mut compressing = None;
        if limits.has_bc7 && texels[0].size.x as usize >= BLOCK {
            match texels.each_ref().map(|texels| self.disk.load(texels)) {
                [Some(colors), Some(normals)] => texels = [colors, normals],
                _ => compressing = self.start_compressing(texels.clone()),
            }
        }
        let handles = texels.map(|texels| engine.create_look(texels));
        let arrays = Mutex::new(Arrays {
            handles,
            compressing,
        });
        let looks = Arc::new(Looks { slices, arrays });
        self.in_use.push(Arc::downgrade(&looks));
        Ok(looks)
    }

    /// On half of the cores. None where there are no threads.
    fn start_compressing(&mut self, texels: [Texels; 2]) -> Option<Receiver<[Texels; 2]>> {
        let threads = rayon::current_num_threads().div_ceil(2);
        let build = || {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .ok()
        };
        self.pool = self.pool.take().or_else(build);
        let ((sender, receiver), disk) = (channel(), self.disk.clone());
        let compress = move || _ = sender.send(texels.map(|texels| disk.compress(&texels)));
        self.pool.as_ref()?.spawn(compress);
        Some(receiver)
    }
}
