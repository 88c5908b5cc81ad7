//! Ground for games: painted layers under snow, sand and mud that take tracks and keep them.
//!
//! This crate is the ground itself. It knows no GPU, engine or file system, so a game server can
//! depend on it alone.
//!
//! Units are metres, seconds, kilograms, pascals and degrees. Y is up, and points on the ground are
//! `(x, z)`. Headings start at -z and turn clockwise seen from above.

mod action;
mod background;
mod bits;
mod blend;
mod bytes;
mod cell;
mod contact;
mod cover;
pub mod edit;
mod error;
mod executor;
mod field;
mod fingerprint;
mod finish;
mod grid;
mod ground;
mod heightfield;
#[doc(hidden)]
pub mod internal;
mod layer;
mod material;
mod mesh;
mod mesh_surface;
mod model;
mod planes;
mod procedural;
mod range_coder;
mod scatter;
mod script;
mod settings;
mod shape;
mod shares;
mod soil;
mod stamp;
mod surface;
pub mod sync;
mod terrain;
mod textures;
mod texturing;
mod tick;
mod traction;
mod weather;

pub use action::Action;
pub use blend::BlendMode;
use cell::{Cell, TILE_SIDE, TileCells};
pub use contact::Contact;
pub use cover::Cover;
pub use error::Error;
pub use executor::{CpuExecutor, Executor};
pub use field::{SaveInfo, Scoop, Summary, Usage};
pub use finish::Finish;
pub use glam;
pub use grid::Grid;
pub use ground::{Bearing, Ground, Pass, PassSearch, Probe};
pub use heightfield::Heightfield;
pub use layer::{Layer, Look};
pub use material::{Cliff, CliffDriver, Material, Overlay};
pub use mesh::Mesh;
pub use mesh_surface::{MeshSurface, TrackMapping};
pub use model::Model;
pub use procedural::{Road, Rule};
pub use scatter::{Scatter, ScatterKind};
pub use script::{Playback, Script, ScriptedStamp, Track, TrackKind};
pub use settings::FieldSettings;
pub use shape::{Shape, Sole};
pub use shares::Shares;
pub use soil::Soil;
pub use surface::Surface;
pub use terrain::Terrain;
pub use textures::{Builtin, TextureSet, Textures};
pub use tick::Tick;
pub use traction::{Body, Foothold, Hull, SoilForces, Traction};
use weather::{Exposed, Exposures, Season, Weathering};
pub use weather::{Shelter, Weather};
