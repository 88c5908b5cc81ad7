//! A GeoTIFF's size in metres. Numbers are those of the OGC GeoTIFF standard and the EPSG registry.

use glam::{DVec2, UVec2};
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::Survey;
use crate::error::Cause;
use crate::reading::Input;

const MODEL_TYPE_KEY: u16 = 1024;
const GEOGRAPHIC_MODEL: u16 = 2;
const PROJECTION_KEY: u16 = 3072;
const WEB_MERCATOR: u16 = 3857;
const LINEAR_UNIT_KEY: u16 = 3076;
const VERTICAL_UNIT_KEY: u16 = 4099;

/// The WGS 84 ellipsoid.
const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;

/// Metres in a degree of longitude and of latitude, at a latitude in degrees.
pub(crate) fn metres_per_degree(latitude: f64) -> DVec2 {
    // libm gives the same bits on every platform, and the terrain's size depends on this.
    let (sin, cos) = libm::sincos(latitude.to_radians());
    let squeeze = 1.0 - ECCENTRICITY_SQUARED * sin * sin;
    let radius = EQUATORIAL_RADIUS / squeeze.sqrt();
    DVec2::new(cos, (1.0 - ECCENTRICITY_SQUARED) / squeeze) * radius.to_radians()
}

pub(super) fn survey(decoder: &mut Decoder<Input>, size: UVec2) -> Result<Survey, Cause> {
    let no_data = decoder.find_tag(Tag::GdalNodata)?;
    let no_data = no_data.map(|tag| tag.into_string()).transpose()?;
    let mut survey = Survey {
        no_data: no_data.and_then(|text| text.trim().parse().ok()),
        ..Survey::default()
    };
    let Some((step, first_y)) = placement(decoder)? else {
        return Ok(survey);
    };
    let keys: Vec<u16> =
        (decoder.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?).unwrap_or_default();
    // After a header, each key is its number, where its value is (0: here), a count and the value.
    let key = |number| {
        let mut entries = keys.chunks_exact(4).skip(1);
        entries
            .find(|key| key[..2] == [number, 0])
            .map(|key| key[3])
    };
    let extent = step * (size - 1).as_dvec2();
    let middle_y = first_y - extent.y / 2.0;
    let metres = if key(MODEL_TYPE_KEY) == Some(GEOGRAPHIC_MODEL) {
        metres_per_degree(middle_y)
    } else if key(PROJECTION_KEY) == Some(WEB_MERCATOR) {
        DVec2::splat(1.0 / libm::cosh(middle_y / EQUATORIAL_RADIUS))
    } else {
        DVec2::splat(metres_in(key(LINEAR_UNIT_KEY)))
    };
    survey.size = Some((extent * metres).abs()).filter(|size| size.min_element() > 0.0);
    survey.unit = Some(metres_in(key(VERTICAL_UNIT_KEY)));
    survey.south_first = step.y < 0.0;
    Ok(survey)
}

/// Map units from one column to the next and southward from one row to the next, and the y of the
/// first row.
fn placement(decoder: &mut Decoder<Input>) -> Result<Option<(DVec2, f64)>, Cause> {
    let mut numbers = |tag| -> Result<Vec<f64>, Cause> {
        let numbers = decoder.find_tag(tag)?.map(|value| value.into_f64_vec());
        Ok(numbers.transpose()?.unwrap_or_default())
    };
    if let [x, y, ..] = numbers(Tag::ModelPixelScaleTag)?[..] {
        let first_y = match numbers(Tag::ModelTiepointTag)?[..] {
            [_, row, _, _, map_y, ..] => map_y + row * y,
            _ => 0.0,
        };
        return Ok(Some((DVec2::new(x, y), first_y)));
    }
    if let [a, b, _, _, e, f, _, first_y, ..] = numbers(Tag::ModelTransformationTag)?[..] {
        let (column, row) = (DVec2::new(a, e), DVec2::new(b, f));
        let step = DVec2::new(column.length(), row.length().copysign(-f));
        return Ok(Some((step, first_y)));
    }
    Ok(None)
}

/// Metres in a unit: the foot, the US survey foot, or else the metre.
fn metres_in(unit: Option<u16>) -> f64 {
    match unit {
        Some(9002) => 0.3048,
        Some(9003) => 1200.0 / 3937.0,
        _ => 1.0,
    }
}
