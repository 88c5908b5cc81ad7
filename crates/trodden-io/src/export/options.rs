use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use glam::DVec2;

use crate::progress::{Callback, Cancel};

/// The engine whose sizes and conventions an export follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// No engine's: every common format, at any size.
    #[default]
    Generic,
    /// A square raw file with its rows flipped, of 33 to 4097 samples a side.
    Unity,
    /// A 16-bit PNG of a landscape's size, a grey file named after each layer, and DirectX normals.
    Unreal,
    /// Heights in metres, a control map and a colour map, all on the square cells of Terrain3D.
    Godot,
}

/// Something that an export writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Product {
    /// Heights as `height.png`, of 16 bits, with their scale in `height.json`.
    Png,
    /// Heights as little-endian `height.r16` (`height.raw` for Unity), with `height.json`.
    R16,
    /// Heights in metres as `height_metres.exr`, with `height_metres.json`.
    Exr,
    /// The painted weights, four layers a file: `weights_0.png` and on.
    Weights,
    /// How much each layer and overlay shows, cliffs included: `shares_0.png` and on.
    Shares,
    /// `tracks.png`: white where the ground is trodden.
    Tracks,
    /// `color.png`: the unlit colour, seen from above.
    Color,
    /// `normal.png`: the normals of slopes, tracks and textures, as a map for a level plane.
    Normal,
    /// `terrain.glb`: a mesh with normals, UVs and the colour.
    Mesh,
    /// `control.exr`: the two layers that show most at each height, as Terrain3D's control map.
    Control,
    /// `holes.png`: white where there is no ground. A preset writes it only for a terrain with holes.
    Holes,
}

/// What to export.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// Whose sizes and conventions to follow.
    pub preset: Preset,
    /// What to write. If empty, what the preset's engine takes.
    pub products: Vec<Product>,
    /// Two opposite corners, each x and z in metres, on the terrain. By default all of it.
    pub region: Option<[DVec2; 2]>,
    /// Heights and weights along the longer side: 2 to 20,000, or the next size that the preset
    /// allows. By default the terrain's own; for a region or level ground, up to 2049 to show tracks.
    pub resolution: Option<u32>,
    /// Texels of the colour, normals and track mask along the longer side: 1 to 8192, by default 2048.
    /// For Godot the colour has the size of the heights.
    pub texture_size: Option<u32>,
    /// Vertices of the mesh along the longer side: 2 to 3000. By default as the heights, up to 513.
    pub mesh_resolution: Option<u32>,
    /// Exports the heights of the hard ground, without the soil on it, and so without tracks.
    pub hard_ground: bool,
    /// Also writes each layer's textures into `textures`, packed as the preset's engine takes them.
    pub textures: bool,
    pub(super) progress: Option<Callback>,
    pub(super) cancel: Cancel,
}

impl ExportOptions {
    /// Calls `report` with the samples computed so far and the samples in all, from any thread.
    pub fn with_progress(mut self, report: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(report));
        self
    }

    /// Once `flag` is set, the export stops at its next file with [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn with_cancel(mut self, flag: Arc<AtomicBool>) -> Self {
        self.cancel = Cancel(flag);
        self
    }

    /// Whether it is among the [`products`](Self::products), or if there are none, the preset's.
    pub fn wants(&self, product: Product) -> bool {
        use Product::{Control, Exr, Mesh, Png, R16, Weights};
        if !self.products.is_empty() {
            return self.products.contains(&product);
        }
        match product {
            Control => self.preset == Preset::Godot,
            _ if self.preset == Preset::Generic => true,
            R16 => self.preset == Preset::Unity,
            Png => self.preset == Preset::Unreal,
            Exr => self.preset == Preset::Godot,
            other => ![Weights, Mesh].contains(&other),
        }
    }

    /// Whether the colour is wanted at each height, as Terrain3D has it.
    pub(super) fn wants_color_map(&self) -> bool {
        self.wants(Product::Color) && self.preset == Preset::Godot
    }

    /// Whether it is wanted at the texture size instead.
    pub(super) fn wants_color_texture(&self) -> bool {
        self.wants(Product::Color) && self.preset != Preset::Godot
    }
}

impl Product {
    /// Every product.
    pub const ALL: &[Self] = &[
        Self::Png,
        Self::R16,
        Self::Exr,
        Self::Weights,
        Self::Shares,
        Self::Tracks,
        Self::Color,
        Self::Normal,
        Self::Mesh,
        Self::Control,
        Self::Holes,
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::R16 => "r16",
            Self::Exr => "exr",
            Self::Weights => "weights",
            Self::Shares => "shares",
            Self::Tracks => "tracks",
            Self::Color => "color",
            Self::Normal => "normal",
            Self::Mesh => "mesh",
            Self::Control => "control",
            Self::Holes => "holes",
        }
    }
}

impl Preset {
    /// Every preset.
    pub const ALL: &[Self] = &[Self::Generic, Self::Unity, Self::Unreal, Self::Godot];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Generic => "generic",
            Self::Unity => "unity",
            Self::Unreal => "unreal",
            Self::Godot => "godot",
        }
    }
}
