//! The plugin without a renderer or a window. It is one program, since each takes long to link.

mod characters;
mod deformers;
mod examples;
mod gameplay;
#[cfg(feature = "avian")]
mod physics;
mod replicas;
mod scenes;
mod support;
