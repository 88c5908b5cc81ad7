//! Tells what a file holds.

use std::path::Path;
use std::str::FromStr;

use rayon::prelude::*;

use crate::Error;
use crate::error::InFile;
use crate::heightmap::{HeightEncoding, RAW_EXTENSIONS, TEXT_EXTENSIONS};
use crate::raster::{Channel, EXTENSIONS, Raster, SampleType};
use crate::reading::extension;
use crate::tracks::holds_tracks;

/// What a file can be read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// Heights.
    Heightmap,
    /// The painted weights of up to four layers.
    BlendMap,
    /// An overlay's coverage, or one layer's weight.
    Mask,
    /// A folder of a layer's textures.
    Textures,
    /// A glTF or GLB file.
    Mesh,
    /// A scene file.
    Scene,
    /// Saved tracks.
    Tracks,
}

impl FileKind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Heightmap,
        Self::BlendMap,
        Self::Mask,
        Self::Textures,
        Self::Mesh,
        Self::Scene,
        Self::Tracks,
    ];

    /// The name that reports give, and that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Heightmap => "heightmap",
            Self::BlendMap => "blendmap",
            Self::Mask => "mask",
            Self::Textures => "textures",
            Self::Mesh => "mesh",
            Self::Scene => "scene",
            Self::Tracks => "tracks",
        }
    }

    /// The kind that a name or the first bytes tell. Nothing for a picture, which has to be looked at.
    pub fn of_path(path: impl AsRef<Path>) -> Result<Option<Self>, Error> {
        let path = path.as_ref();
        Ok(Some(match extension(path).as_str() {
            _ if path.metadata().in_file(path)?.is_dir() => Self::Textures,
            _ if holds_tracks(path) => Self::Tracks,
            "gltf" | "glb" => Self::Mesh,
            "toml" => Self::Scene,
            raw if RAW_EXTENSIONS.contains(&raw) => Self::Heightmap,
            text if TEXT_EXTENSIONS.contains(&text) => Self::Heightmap,
            picture if EXTENSIONS.contains(&picture) => return Ok(None),
            _ => {
                let known = [
                    EXTENSIONS,
                    RAW_EXTENSIONS,
                    TEXT_EXTENSIONS,
                    &["gltf", "glb", "toml"],
                ]
                .concat()
                .join(", ");
                return Err(Error::file(
                    path,
                    format!(
                        "unknown kind of file, expected a folder, saved tracks or one of {known}"
                    ),
                ));
            }
        }))
    }

    pub(crate) fn of_picture(raster: &Raster) -> Self {
        let is_used = |channel| raster.values(channel).any(|value| value != 0.0);
        let colors = || {
            Channel::RGB
                .into_iter()
                .filter(|&channel| is_used(channel))
                .count()
        };
        let has_fourth = || raster.channels == 4 && raster.varies(Channel::Alpha);
        if raster.is_nearly_grey() || colors() + usize::from(has_fourth()) <= 1 {
            return Self::Heightmap;
        }
        // Weights and colours are not stored with a sign.
        let is_signed = matches!(raster.sample_type, SampleType::Signed(_));
        if is_signed || HeightEncoding::guess(raster).is_some() {
            return Self::Heightmap;
        }
        // Some engines keep a second value beside the heights in a float file's green.
        if raster.sample_type.is_float() && !is_used(Channel::Blue) && !has_fourth() {
            return Self::Heightmap;
        }
        Self::BlendMap
    }
}

/// Takes a kind's name, in any case, with any separators, and with or without "map" or a plural.
impl FromStr for FileKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text
            .to_lowercase()
            .replace(['-', '_', ' '], "")
            .replace("splat", "blend");
        let stem = |name: &str| name.trim_end_matches('s').replace("map", "");
        if let Some(&kind) = Self::ALL
            .iter()
            .find(|kind| stem(kind.name()) == stem(&name))
        {
            return Ok(kind);
        }
        let names: Vec<_> = Self::ALL.iter().map(|kind| kind.name()).collect();
        Err(format!("expected one of {}", names.join(", ")))
    }
}
