//! Runs a renderer for each ground, and hands its frames to Godot.

mod buffers;
mod engine;
mod gpu;
mod meshes;
mod patches;
pub mod view;

use std::cell::RefCell;
use std::collections::HashMap;
use std::error::Error;
use std::rc::Rc;

use godot::prelude::*;
use trodden::Ground;
use trodden_draw::{InstanceSet, Landscape, Renderer, Request};

use self::engine::Handle;
use self::gpu::Gpu;
use self::patches::{Patches, Placement};
use crate::convert::transform;

/// Where a frame is drawn.
#[derive(Clone, Copy)]
pub struct Stage {
    /// Invalid while the grounds are hidden.
    pub scenario: Rid,
    pub layers: u32,
    /// As `material.gdshader` has it.
    pub sun: Vector4,
}

/// The picture of some grounds, whose surfaces must stay as they are.
pub struct Picture {
    grounds: Vec<Drawn>,
    gpu: Rc<RefCell<Gpu>>,
}

struct Drawn {
    patches: Patches,
    /// By their ids.
    sets: HashMap<u64, (InstanceSet<Handle>, Patches)>,
    renderer: Renderer<Handle>,
}

impl Picture {
    pub fn new(grounds: &mut [Ground]) -> Result<Self, Box<dyn Error>> {
        let gpu = Gpu::shared()?;
        let grounds = grounds.iter_mut().map(|ground| {
            let gpu = &mut *gpu.borrow_mut();
            let alone = Landscape::default();
            Ok(Drawn {
                renderer: Renderer::new(ground, &alone, &mut gpu.engine, &mut gpu.looks)?,
                patches: Patches::new(gpu.patch_meshes.clone(), true),
                sets: HashMap::new(),
            })
        });
        let grounds = grounds.collect::<Result<_, trodden::Error>>()?;
        Ok(Self { grounds, gpu })
    }

    /// Whether all tracks in range of the cameras are drawn.
    pub fn is_complete(&self) -> bool {
        (self.grounds.iter()).all(|drawn| drawn.renderer.is_complete())
    }

    /// Returns why some tracks could not be read, if so. After an error it is of no more use.
    pub fn update(
        &mut self,
        grounds: &mut [Ground],
        request: &Request,
        stage: Stage,
    ) -> Result<Option<trodden::Error>, Box<dyn Error>> {
        let (gpu, mut fault) = (&mut *self.gpu.borrow_mut(), None);
        for (index, drawn) in self.grounds.iter_mut().enumerate() {
            (drawn.renderer).stand_in(&grounds[index], &*grounds, &mut gpu.engine);
            fault = fault.or(drawn.update(&mut grounds[index], request, stage, gpu)?);
        }
        gpu.engine.kernels.submit();
        Ok(fault)
    }
}

impl Drawn {
    fn update(
        &mut self,
        ground: &mut Ground,
        request: &Request,
        stage: Stage,
        gpu: &mut Gpu,
    ) -> Result<Option<trodden::Error>, Box<dyn Error>> {
        let frame = (self.renderer).update(ground, request, &mut gpu.engine, &mut gpu.looks)?;
        let bindings = self.renderer.bindings();
        if let Some(pass) = &frame.bricks {
            (gpu.engine.kernels).build_bricks(bindings.tracks.buffer(), pass);
        }
        let placement = Placement {
            scenario: stage.scenario,
            transform: transform(ground.pose()),
            layers: stage.layers,
        };
        if frame.has_new_bindings {
            self.patches.bind(gpu, bindings)?;
        }
        self.patches.apply(&frame.patches, placement, stage.sun);

        let mut before = std::mem::take(&mut self.sets);
        for own in frame.sets {
            let needs_binding = own.new.is_some() || frame.has_new_bindings;
            let new = own.new.map(|(set, copies)| {
                let meshes = copies.into_iter().map(meshes::of_instances);
                let patches = Patches::new(meshes.collect(), set.casts_shadows);
                (set, patches)
            });
            let (set, mut patches) = (new.or(before.remove(&own.id))).ok_or("a set was skipped")?;
            if needs_binding {
                patches.bind(gpu, &bindings.for_set(&set))?;
            }
            patches.apply(&own.patches, placement, stage.sun);
            self.sets.insert(own.id, (set, patches));
        }
        Ok(frame.fault)
    }
}
