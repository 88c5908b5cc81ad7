//! Rules and roads: what a terrain works out from its own shape, and keeps up to date.
//!
//! They are baked into ordinary maps, so soil, queries and drawing need know nothing of them. All of it
//! uses correctly rounded operations and `libm` alone, and so gives the same bits on every machine.

mod bake;
mod course;
mod noise;
mod road;
mod rule;

pub(crate) use bake::Baked;
pub(crate) use course::Course;
pub(crate) use noise::{patches, random};
pub use road::Road;
pub use rule::Rule;
