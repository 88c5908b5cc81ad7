//! What can be stated of a heightmap file.

use std::path::PathBuf;

use glam::{DVec2, UVec2};
use serde::{Deserialize, Serialize};

use super::HeightEncoding;
use crate::raster::{Channel, SampleType};

/// A heightmap file, and what its user says of it. What is not said is worked out.
#[derive(Clone, Debug, Default)]
pub(crate) struct HeightmapFile {
    pub path: PathBuf,
    pub size: Option<DVec2>,
    pub height_range: Option<[f64; 2]>,
    /// The values that the range is the heights of.
    pub value_range: Option<[f64; 2]>,
    pub channel: Option<Channel>,
    pub encoding: Option<HeightEncoding>,
    pub no_data: Option<f32>,
    pub flip_rows: Option<bool>,
    pub smooth: bool,
    pub raw_size: Option<UVec2>,
    pub raw_format: Option<RawFormat>,
    pub byte_order: Option<ByteOrder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RawFormat {
    U8,
    U16,
    I16,
    U32,
    F16,
    F32,
}

impl RawFormat {
    pub(super) fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    pub(super) fn sample_type(self) -> SampleType {
        match self {
            Self::U8 => SampleType::Unsigned(8),
            Self::U16 => SampleType::Unsigned(16),
            Self::I16 => SampleType::Signed(16),
            Self::U32 => SampleType::Unsigned(32),
            Self::F16 => SampleType::Float(16),
            Self::F32 => SampleType::Float(32),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ByteOrder {
    Little,
    Big,
}
