//! What all drawn grounds share.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use godot::classes::{ArrayMesh, RenderingServer, Shader};
use godot::prelude::*;
use trodden_draw::{LookCache, Variant};

use super::buffers::Kernels;
use super::engine::{GodotEngine, Handle};
use super::meshes;
use crate::shaders::Sources;

pub struct Gpu {
    pub engine: GodotEngine,
    pub looks: LookCache<Handle>,
    pub patch_meshes: Vec<Gd<ArrayMesh>>,
    sources: Sources,
    shaders: HashMap<Variant, Gd<Shader>>,
}

thread_local! {
    /// It goes with the last ground, and so before Godot's servers do.
    static SHARED: RefCell<Weak<RefCell<Gpu>>> = const { RefCell::new(Weak::new()) };
}

impl Gpu {
    pub fn shared() -> Result<Rc<RefCell<Self>>, String> {
        if let Some(gpu) = SHARED.with_borrow(Weak::upgrade) {
            return Ok(gpu);
        }
        let gpu = Rc::new(RefCell::new(Self::new()?));
        SHARED.set(Rc::downgrade(&gpu));
        Ok(gpu)
    }

    fn new() -> Result<Self, String> {
        let server = RenderingServer::singleton();
        let device = (server.get_rendering_device())
            .ok_or("it needs the Forward+ or the Mobile renderer, and this is Compatibility")?;
        if !server.is_on_render_thread() {
            return Err("it needs rendering/driver/threads/thread_model to be Safe".into());
        }
        let mut sources = Sources::new()?;
        let kernels = Kernels::new(device.clone(), &sources.kernels()?)?;
        Ok(Self {
            engine: GodotEngine { device, kernels },
            looks: LookCache::default(),
            patch_meshes: meshes::of_patches(),
            sources,
            shaders: HashMap::new(),
        })
    }

    pub fn shader(&mut self, variant: Variant) -> Result<Gd<Shader>, String> {
        if !self.shaders.contains_key(&variant) {
            let mut shader = Shader::new_gd();
            shader.set_code(&self.sources.material(variant)?);
            self.shaders.insert(variant, shader);
        }
        Ok(self.shaders[&variant].clone())
    }
}
