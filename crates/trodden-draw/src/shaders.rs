//! The drawing shaders, as modules for `naga_oil`. They have no entry points and know no engine.
//!
//! An engine defines `MATERIAL_BIND_GROUP` and a [`Variant`](crate::Variant)'s names, and fills in
//! two modules:
//!
//! - `trodden_draw::view` has `mip_bias() -> f32`, and `shadow_texel() -> f32`: the metres across a
//!   texel of the sun's shadow map that is being drawn, or 0 in any other pass.
//! - `trodden_draw::lights` has a struct `Receiver` for the point being lit, `sun_count() -> u32`,
//!   `sun_direction(i)` and `sun_color(i)`, and `sun_visibility(i, receiver, lift) -> f32`: how much
//!   of a sun reaches the point `lift` away from that one.
//!
//! Its vertex stage calls `terrain_vertex` or `mesh_vertex`. Its fragment stage calls `shade`, lights
//! what `pbr_inputs` returns, and adds `finish_light`. With `HOLES` every pass then discards where
//! `is_hole`, last of all, since shading takes derivatives. For a set of instances the stages call
//! `instance_vertex` and `shade_instance`, and add `transmitted_light`. `tests/plain_engine` does no more.
//! Storage buffers are read only through the functions of `bindings.wgsl` and `track_buffer.wgsl`, so
//! an engine whose materials have none replaces those two.

use trodden::internal::reader::CELL_WGSL;

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        [$((concat!("trodden_draw/", $name, ".wgsl"), include_str!(concat!("shaders/", $name, ".wgsl")))),*]
    };
}

/// The name and the source of each module. None imports a later one.
pub fn modules() -> impl Iterator<Item = (&'static str, String)> {
    let cell = format!("#define_import_path trodden_draw::cell\n{CELL_WGSL}");
    let files = files![
        "blend",
        "settings",
        "bindings",
        "track_buffer",
        "bricks",
        "tracks",
        "noise",
        "tread",
        "maps",
        "texturing",
        "season",
        "cover",
        "covered_tracks",
        "layers",
        "crumbs",
        "crags",
        "detail",
        "vertex",
        "mesh",
        "terrain_vertex",
        "mesh_vertex",
        "water",
        "footing",
        "shading",
        "pbr",
        "finish",
        "haze",
        "debug",
        "instance",
        "scatter",
        "spray",
        "instances",
        "transmission",
    ];
    let files = files.map(|(name, source)| (name, source.to_owned()));
    [("trodden_draw/cell.wgsl", cell)].into_iter().chain(files)
}

/// The kernels of a [`BrickPass`](crate::BrickPass). They need `BUILD_BRICKS` defined.
pub const BUILD_BRICKS: &str = include_str!("shaders/build_bricks.wgsl");

/// The binding of the buffer of tracks, in every shader that reads or writes it.
pub const TRACKS_BINDING: u32 = 200;

/// Defines structs that the shaders have too, and a test that holds them against naga's layout.
macro_rules! shared_structs {
    ($($(#[$meta:meta])* $vis:vis struct $name:ident { $($field_vis:vis $field:ident: $type:ty,)* })*) => {
        $(
            $(#[$meta])*
            #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C)]
            $vis struct $name { $($field_vis $field: $type,)* }
        )*

        #[test]
        fn structs_are_laid_out_as_in_the_shaders() {
            $(
                let fields = vec![$((stringify!($field).to_owned(), std::mem::offset_of!($name, $field))),*];
                assert_eq!($crate::shaders::layout_of(stringify!($name)), (fields, size_of::<$name>()));
            )*
        }
    };
}
pub(crate) use shared_structs;

/// The fields of a struct in the shaders with their offsets, and its size.
#[cfg(test)]
pub(crate) fn layout_of(name: &str) -> (Vec<(String, usize)>, usize) {
    let sources = modules()
        .map(|(_, source)| source)
        .chain([BUILD_BRICKS.into()]);
    let structs = sources.flat_map(|source| {
        let bodies = source
            .split("\nstruct ")
            .skip(1)
            .map(|rest| rest.split_once("\n}").unwrap().0);
        let plain = bodies.filter(|body| !body.contains('#'));
        plain
            .map(|body| format!("struct {body}\n}}\n"))
            .collect::<Vec<_>>()
    });
    // These two need more than other structs to be parsed.
    let is_plain =
        |text: &String| !text.contains(": Interpolants") && !text.contains("TrackBuffer");
    let structs: String = structs.filter(is_plain).collect();
    let module = naga::front::wgsl::parse_str(&structs).unwrap();
    let mut types = module.types.iter().map(|(_, ty)| ty);
    let found = types.find(|ty| ty.name.as_deref() == Some(name)).unwrap();
    let naga::TypeInner::Struct { members, span } = &found.inner else {
        panic!("{name} is a struct")
    };
    let fields = members
        .iter()
        .map(|member| (member.name.clone().unwrap(), member.offset as usize));
    (fields.collect(), *span as usize)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        brick_pass, brick_table, bricks, detail, particles, patterns, plots, squares, treads,
    };

    #[test]
    fn constants_are_the_same_in_the_shaders() {
        let all: String = modules().map(|(_, source)| source).collect();
        for declaration in [
            format!("PLAIN_RATIO: f32 = {:?};", detail::PLAIN_RATIO),
            format!("TRACKED_RATIO: f32 = {:?};", detail::TRACKED_RATIO),
            format!("MAX_EYES: u32 = {}u;", detail::MAX_EYES),
            format!("QUADS: i32 = {};", squares::QUADS),
            format!("TOP_LEVEL: u32 = {}u;", bricks::TOP_LEVEL),
            format!("TABLE_ENTRIES: u32 = {}u;", brick_table::ENTRIES),
            format!("BRICK_CELLS: u32 = {}u;", brick_pass::TILE_WORDS),
            format!("WIDER: u32 = {}u;", treads::WIDER),
            format!("HEADING_WORDS: u32 = {}u;", treads::HEADING_WORDS),
            format!("PATTERN_WORDS: u32 = {}u;", patterns::WORDS),
            format!("PATTERN_LEVELS: u32 = {}u;", patterns::LEVELS),
            format!("STEEPEST: f32 = {:?};", patterns::STEEPEST),
            format!("PATCH: u32 = {}u;", particles::PATCH),
            format!("PIECES: u32 = {}u;", plots::PIECES),
            format!("@binding({TRACKS_BINDING}) var<storage> track_buffer"),
        ] {
            assert!(all.contains(&declaration), "{declaration}");
        }
    }
}
