use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, de};

use super::file::{ByteOrder, HeightmapFile, RawFormat};
use crate::error::Cause;
use crate::reading::{Reading, file_name};

/// The JSON file beside a heightmap that says what the heightmap cannot. Its first three keys are
/// those that Unreal reads beside a raw file.
#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Sidecar {
    #[serde(deserialize_with = "whole")]
    pub width: u32,
    #[serde(deserialize_with = "whole")]
    pub height: u32,
    /// Bits a sample.
    #[serde(alias = "bpp", default, deserialize_with = "whole_if_any")]
    pub bbp: Option<u32>,
    pub byte_order: Option<ByteOrder>,
    pub size: Option<[f64; 2]>,
    pub height_range: Option<[f64; 2]>,
    pub flip_rows: Option<bool>,
    /// Where the middle of the map lay in the scene that it was exported from.
    pub center: Option<[f64; 2]>,
}

/// Scripts write 513 as 513.0 too.
fn whole<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match f64::deserialize(deserializer)? {
        number if f64::from(number as u32) == number => Ok(number as u32),
        number => Err(de::Error::custom(format!("{number} is not a whole number"))),
    }
}

fn whole_if_any<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    let number = Option::<f64>::deserialize(deserializer)?;
    number
        .map(|it| whole(de::value::F64Deserializer::new(it)))
        .transpose()
}

impl Sidecar {
    pub fn path(heightmap: &Path) -> PathBuf {
        heightmap.with_extension("json")
    }

    /// A sidecar, and those of its keys that mean nothing.
    fn read(path: &Path, reading: &Reading) -> Result<(Self, Vec<String>), Cause> {
        let text = reading.text(path)?;
        let sidecar: Self = serde_json::from_str(&text)?;
        if sidecar.height_range.is_some_and(|[low, high]| low > high) {
            return Err("`height_range` must have the lower height first".into());
        }
        let known = serde_json::to_value(&sidecar)?;
        let given: serde_json::Map<_, _> = serde_json::from_str(&text)?;
        let keys = given.into_iter().map(|(key, _)| key);
        let unknown = keys.filter(|key| key != "bpp" && known.get(key).is_none());
        Ok((sidecar, unknown.collect()))
    }

    /// `file`, with what its user left unsaid taken from its sidecar, if it has one.
    pub(super) fn complete(file: &HeightmapFile, reading: &mut Reading) -> HeightmapFile {
        let path = Self::path(&file.path);
        if !reading.fs.is_file(&path) {
            return file.clone();
        }
        let name = file_name(&path);
        let (sidecar, unknown) = match Self::read(&path, reading) {
            Ok(found) => found,
            Err(error) => {
                reading.warn(&file.path, format!("ignored {name}: {error}"));
                return file.clone();
            }
        };
        reading.note(
            &file.path,
            format!("read {name}; the scene's keys override it"),
        );
        if !unknown.is_empty() {
            reading.warn(&file.path, format!("ignored keys of {name}: {unknown:?}"));
        }
        let format = match sidecar.bbp {
            Some(8) => Some(RawFormat::U8),
            Some(16) => Some(RawFormat::U16),
            Some(32) => Some(RawFormat::F32),
            _ => None,
        };
        HeightmapFile {
            size: file.size.or(sidecar.size.map(Into::into)),
            height_range: file.height_range.or(sidecar.height_range),
            flip_rows: file.flip_rows.or(sidecar.flip_rows),
            raw_size: file
                .raw_size
                .or(Some([sidecar.width, sidecar.height].into())),
            raw_format: file.raw_format.or(format),
            byte_order: file.byte_order.or(sidecar.byte_order),
            ..file.clone()
        }
    }
}
