//! Trodden's renderer, less the engine: shaders, uniforms, variants, patches and bricks.
//!
//! An engine implements [`Engine`], fills in the shader modules that [`shaders`] names, and calls a
//! [`Renderer`] for each ground in each frame. This crate is internal: its API changes with any
//! release.

mod bindings;
mod bounds;
mod brick_pass;
mod brick_table;
mod bricks;
mod census;
mod compression;
mod daylight;
mod detail;
mod details;
mod engine;
mod filter;
mod footing;
mod impact;
mod instances;
mod landscape;
mod layout;
mod look_cache;
mod looks;
mod maps;
mod mesh_buffer;
mod neighbours;
mod particles;
mod patterns;
mod plots;
mod quality;
mod renderer;
mod scatter;
mod selection;
mod settings;
pub mod shaders;
mod spray;
mod square;
mod squares;
mod texels;
mod treads;
mod triangles;
mod variant;
mod visibility;

pub use bindings::Bindings;
pub use brick_pass::BrickPass;
pub use daylight::Daylight;
pub use detail::Subdivision;
pub use engine::{Engine, Limits};
pub use filter::LayerFilter;
pub use instances::{InstanceKind, InstanceMesh, InstanceSet, SetFrame};
pub use landscape::Landscape;
pub use layout::{NewPatch, PatchChanges, patch_meshes};
pub use look_cache::LookCache;
pub use maps::TexelWrite;
pub use quality::Quality;
pub use renderer::{Camera, Frame, Renderer, Request};
pub use settings::Settings;
pub use texels::{Format, Texels};
pub use variant::{DebugView, Variant};
