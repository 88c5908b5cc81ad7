use crate::error::check_range;
use crate::{Error, Grid};

/// One repeating tile of a material, packed into two maps of equal size.
///
/// The maps cover a square of ground whatever their proportions.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureSet {
    color_height: Grid<[u8; 4]>,
    normal_roughness_occlusion: Grid<[u8; 4]>,
    mean_height: f32,
}

impl TextureSet {
    /// The most texels along a side.
    pub const MAX_SIDE: u32 = 8192;

    /// A set from its packed maps.
    ///
    /// - `color_height`: sRGB colour, then linear height.
    /// - `normal_roughness_occlusion`: the normal's x and y as in OpenGL (128 is level, x points to
    ///   the last column and y to the first row), then perceptual roughness and ambient occlusion.
    pub fn new(
        color_height: Grid<[u8; 4]>,
        normal_roughness_occlusion: Grid<[u8; 4]>,
    ) -> Result<Self, Error> {
        let (size, other) = (color_height.size(), normal_roughness_occlusion.size());
        check_range("a texture's side", size.max_element(), 1..=Self::MAX_SIDE)?;
        if other != size {
            return Err(Error::invalid("the normal map's size", other, size));
        }
        let texels = color_height.samples();
        let heights: u64 = texels.iter().map(|texel| u64::from(texel[3])).sum();
        Ok(Self {
            mean_height: (heights as f64 / (255.0 * texels.len() as f64)) as f32,
            color_height,
            normal_roughness_occlusion,
        })
    }

    /// sRGB colour, then linear height.
    pub fn color_height(&self) -> &Grid<[u8; 4]> {
        &self.color_height
    }

    /// The normal's x and y, perceptual roughness and ambient occlusion.
    pub fn normal_roughness_occlusion(&self) -> &Grid<[u8; 4]> {
        &self.normal_roughness_occlusion
    }

    /// The mean of the heights, from 0 to 1.
    pub fn mean_height(&self) -> f32 {
        self.mean_height
    }
}
