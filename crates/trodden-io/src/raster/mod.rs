//! Pictures of any format, as the numbers that they store: no gamma, no premultiplying.

mod dds;
mod decoded;
mod exr;
mod geo;
mod jpeg;
mod ktx2;
mod picture;
mod texels;
mod tiff;

use std::path::Path;

use image::ImageFormat;

pub(crate) use self::decoded::{
    Channel, Raster, SampleType, Samples, check_size, flip_rows, level,
};
pub(crate) use self::geo::{Band, Crs, Placement, Survey, metres_in_named};
pub(crate) use self::picture::decode as decode_picture;
use crate::Error;
use crate::error::InFile;
use crate::reading::{Reading, extension};

/// The extensions of the formats that [`read_raster`] knows.
pub(crate) const EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "tga", "tif", "tiff", "exr", "bmp", "webp", "dds", "ktx2",
];
/// The same formats, for messages.
pub(crate) const FORMATS: &str = "PNG, JPEG, TGA, TIFF, EXR, BMP, WebP, DDS or KTX2";

const CUT_SHORT: &str = "the file is cut short";

/// Decodes a picture in the format that its extension names.
pub(crate) fn read_raster(path: &Path, reading: &Reading) -> Result<Raster, Error> {
    let input = reading.open(path).in_file(path)?;
    match extension(path).as_str() {
        "tif" | "tiff" => tiff::decode(input),
        "exr" => exr::decode(input),
        known if EXTENSIONS.contains(&known) => {
            decode_picture(input, ImageFormat::from_extension(known))
        }
        _ => Err(format!("unknown format, expected {FORMATS}").into()),
    }
    .in_file(path)
}
