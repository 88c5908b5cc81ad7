//! Grids written as text, by GIS tools, by spreadsheets or by hand.

mod columns;
mod esri;
mod fields;
mod xyz;

use std::path::Path;

use glam::UVec2;

use self::fields::Numbers;
use crate::error::Cause;
use crate::raster::{Raster, SampleType, Samples, Survey};
use crate::reading::Reading;

pub(crate) const EXTENSIONS: &[&str] = &["asc", "xyz", "csv", "txt"];

/// Both kinds go by each of the extensions, so the contents tell which it is.
pub(super) fn decode(path: &Path, reading: &mut Reading) -> Result<Raster, Cause> {
    let text = reading.text(path)?;
    let mut numbers = Numbers::default();
    let raster = match esri::has_header(&text) {
        true => esri::decode(&text, &mut numbers)?,
        false => xyz::decode(&text, &mut numbers, path, reading)?,
    };
    if let Some(doubt) = numbers.doubt() {
        reading.warn(path, doubt);
    }
    reading.progress.advance(text.len() as u64);
    Ok(raster)
}

fn raster(size: UVec2, heights: Vec<f32>, survey: Survey) -> Raster {
    Raster {
        size,
        channels: 1,
        sample_type: SampleType::Float(32),
        samples: Samples::F32(heights),
        survey,
    }
}
