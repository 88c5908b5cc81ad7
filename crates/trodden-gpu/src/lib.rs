//! Runs the ticks of a [`trodden::Ground`] in wgpu compute shaders, with the same result as on the
//! CPU, to the bit. It pays for crowds: thousands of contacts a tick.
//!
//! ```
//! use trodden::{glam::DVec2, *};
//! use trodden_gpu::{Gpu, GpuExecutor};
//!
//! # let snow = Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.2);
//! # let terrain = Terrain::new(Heightfield::level(DVec2::splat(100.0))?, Material::new([snow]))?;
//! # let mut ground = Ground::new(terrain, FieldSettings::default())?;
//! let gpu = Gpu::new()?; // Or your renderer's own device and queue.
//! ground.set_executor(GpuExecutor::new(gpu.device(), gpu.queue())?);
//!
//! ground.press(&Contact::new(Shape::Disc, DVec2::ZERO))?;
//! ground.tick()?;
//! ground.synchronize(); // A game calls `refresh` once a frame instead, which never waits.
//! assert!(ground.probe(DVec2::ZERO).unwrap().offset < -0.1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checkpoint;
mod device;
mod encode;
mod errors;
mod executor;
mod journal;
mod kernels;
mod pipelines;
mod readback;

pub use device::Gpu;
pub use executor::GpuExecutor;
pub use pipelines::{ENTRY_POINTS, Pipelines, kernels_wgsl};
pub use {trodden, wgpu};

/// A browser hears from its GPU only between frames, so nothing there can wait for it.
const IS_BROWSER: bool = cfg!(target_arch = "wasm32");

/// Why the GPU cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The machine has no graphics adapter, not even a software one.
    #[error(
        "no graphics adapter was found. Install your GPU's Vulkan driver or, without a GPU, a \
         software one: on Debian and Ubuntu, `apt install libvulkan1 mesa-vulkan-drivers`"
    )]
    NoAdapter,
    /// The device lacks something, or did not take the shaders.
    #[error("the GPU cannot run Trodden's compute shaders: {0}")]
    Unsuitable(String),
}
