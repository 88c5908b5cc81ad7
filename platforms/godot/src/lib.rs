//! Trodden's add-on for Godot 4. `docs/godot.md` is its guide.
//!
//! The doc comments of the classes are also their help in Godot's editor.

// The entry point is an `unsafe impl`, and its macro drops an attribute on that.
#![allow(unsafe_code)]

mod collider;
mod convert;
mod deformer;
mod draw;
mod export;
mod figure;
mod files;
mod ground;
mod hit;
mod level;
mod shaders;
mod translate;
mod weather;

use godot::prelude::*;

struct Trodden;

// SAFETY: this only says that Godot's side of the border is outside Rust's guarantees.
#[gdextension]
unsafe impl ExtensionLibrary for Trodden {}
