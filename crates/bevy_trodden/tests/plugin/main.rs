//! The plugin without a renderer or a window. It is one program, since each takes long to link.

mod autosave;
mod backend;
mod characters;
mod chunks;
#[cfg(feature = "replicon")]
mod coop;
mod deformers;
mod earthworks;
mod examples;
mod figures;
#[cfg(feature = "avian")]
mod fox;
mod gameplay;
mod passes;
#[cfg(feature = "avian")]
mod physics;
mod release_1;
mod replicas;
#[cfg(feature = "replicon")]
mod replicon;
mod scenes;
mod seams;
mod support;
#[cfg(feature = "avian")]
mod vehicles;
