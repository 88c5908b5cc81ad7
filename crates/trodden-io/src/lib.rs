//! Trodden's files: scenes, heightmaps, blend maps, texture sets, meshes, saved tracks and exports.
//!
//! Nothing here prints. What a reader assumed comes back as [`Note`]s, and what went wrong as an
//! [`Error`] that names the file.

mod autosave;
mod color;
mod demos;
mod document;
mod error;
mod export;
mod glb;
mod heightmap;
mod inspect;
mod journal;
#[doc(hidden)]
pub mod keys;
mod mesh;
mod output;
mod page_file;
mod paths;
mod progress;
mod raster;
mod reading;
mod scene;
mod source;
mod starter;
mod textures;
mod tracks;
mod weights;

pub use autosave::Autosave;
pub use demos::Demo;
pub use document::{Document, MapImport, MapUse, SceneFile, Slot, Snapshot};
pub use error::Error;
pub use export::{ExportOptions, Preset, Product, export};
pub use heightmap::HeightEncoding;
pub use inspect::{FileKind, InspectOptions, Report, inspect};
pub use mesh::load_model;
pub use output::{Written, write_atomically};
pub use page_file::PageFile;
pub use reading::Note;
pub use scene::{Camera, LoadOptions, Scene, SceneMesh, Subdivision, Sun, load_sole};
pub use source::Source;
pub use starter::{NewOptions, new_scene};
pub use tracks::{load_tracks, load_tracks_anyway, save_tracks};
pub use trodden;
