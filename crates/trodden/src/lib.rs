//! Ground for games: painted layers under snow, sand and mud that take tracks and keep them.
//!
//! This crate is the ground itself. It knows no GPU, engine or file system, so a game server can
//! depend on it alone.
//!
//! Units are metres, seconds, kilograms, pascals and degrees. Y is up, and points on the ground are
//! `(x, z)`. Headings start at -z and turn clockwise seen from above.

pub mod blend;
mod contact;
mod cover;
mod error;
mod grid;
mod heightfield;
mod layer;
mod material;
mod mesh;
mod script;
mod settings;
mod shape;
mod shares;
mod soil;
mod terrain;
mod textures;
mod texturing;
mod weather;

pub use contact::Contact;
pub use cover::Cover;
pub use error::Error;
pub use glam;
pub use grid::Grid;
pub use heightfield::Heightfield;
pub use layer::{Finish, Layer, Look};
pub use material::{Cliff, CliffDriver, Material, Overlay};
pub use mesh::Mesh;
pub use script::{Script, ScriptedStamp, Track, TrackKind};
pub use settings::FieldSettings;
pub use shape::{Shape, Sole};
pub use shares::Shares;
pub use soil::Soil;
pub use terrain::Terrain;
pub use textures::{Builtin, TextureSet, Textures};
pub use weather::Weather;
