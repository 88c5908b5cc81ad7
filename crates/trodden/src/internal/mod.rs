//! What Trodden's other crates need of this one. It changes with any release.

pub mod collider;
pub mod deformer;
pub mod executor;
pub mod reader;
pub mod script;
pub mod traction;
pub mod world;
