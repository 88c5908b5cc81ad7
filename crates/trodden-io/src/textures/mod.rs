//! Texture sets: from an artist's files to the two packed maps that are drawn.

mod folder;
mod listing;
mod names;
mod normals;
mod role;
mod slopes;

use std::path::Path;

use glam::{Mat3, UVec2, Vec3};
use image::GrayImage;
use image::imageops::{FilterType, resize};
use rayon::prelude::*;
use trodden::{Grid, TextureSet};

use self::names::Name;
pub(crate) use self::role::{NormalConvention, Role};
use self::slopes::Slopes;
use crate::Error;
use crate::color::encode_srgb;
use crate::error::InFile;
use crate::raster::{Channel, Raster, level, read_raster};
use crate::reading::Reading;
use crate::weights::MapFile;

/// The roughness of a set without that map: that of dry ground.
const DEFAULT_ROUGHNESS: f32 = 0.9;
/// The least correlation of heights with normals that tells which way up the heights are.
const TELLING_CORRELATION: f64 = 0.1;

/// The files of a set.
#[derive(Clone, Debug, Default)]
pub(crate) struct TextureFiles {
    /// By [`Role`].
    pub maps: [Option<MapFile>; 5],
    pub convention: Option<NormalConvention>,
    /// By [`Role`]: whether the map was found by its name, and not stated by the user.
    is_recognised: [bool; 5],
    is_named_for_unreal: bool,
}

/// A map and its decoded file.
type Source<'a> = (&'a MapFile, &'a Raster);

impl TextureFiles {
    pub fn map(&self, role: Role) -> Option<&MapFile> {
        self.maps[role as usize].as_ref()
    }

    /// Each file once.
    pub fn paths(&self) -> Vec<&Path> {
        let mut paths: Vec<&Path> = self.maps.iter().flatten().map(|map| &*map.path).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// Decodes and packs the maps. Notes about the whole set are filed under `name`.
    pub fn read(&self, name: &Path, reading: &mut Reading) -> Result<TextureSet, Error> {
        let paths = self.paths();
        let rasters: Vec<_> = paths
            .par_iter()
            .map(|path| read_raster(path, reading))
            .collect();
        let rasters = rasters.into_iter().collect::<Result<Vec<_>, _>>()?;
        let source = |role: Role| -> Option<Source> {
            let map = self.map(role)?;
            let raster = &rasters[paths.iter().position(|path| *path == map.path)?];
            // A name can promise an alpha that the file was saved without.
            let is_absent = map
                .channel
                .is_some_and(|channel| raster.check(channel).is_err());
            (!is_absent || !self.is_recognised[role as usize]).then_some((map, raster))
        };
        let largest = rasters
            .iter()
            .fold(UVec2::ONE, |size, raster| size.max(raster.size));
        let size = largest.min(UVec2::splat(TextureSet::MAX_SIDE));
        if rasters.iter().any(|raster| raster.size != size) {
            reading.note(
                name,
                format!("the maps are resized to {} x {}", size.x, size.y),
            );
        }
        let uniform = |share| vec![level(share); size.x as usize * size.y as usize];

        let color = source(Role::Color).ok_or_else(|| Error::file(name, "no colour map"))?;
        let [red, green, blue] =
            color_levels(color, reading).map(|levels| fit(levels, color.1.size, size));
        let normals = source(Role::Normal).and_then(|(map, raster)| {
            let levels = self.normal_levels(&map.path, raster, reading)?;
            Some(levels.map(|levels| fit(levels, raster.size, size)))
        });
        let [x, y] = normals.unwrap_or_else(|| {
            reading.note(name, "no normal map: the surface is level");
            [uniform(0.5), uniform(0.5)]
        });
        let mut data = |role: Role, default: &str| -> Result<Option<Vec<u8>>, Error> {
            let Some(source) = source(role) else {
                reading.note(name, format!("no {} map: {default}", role.key()));
                return Ok(None);
            };
            Ok(Some(fit(
                data_levels(role, source, reading)?,
                source.1.size,
                size,
            )))
        };
        let mut height = data(Role::Height, "it follows the colour's brightness")?
            .unwrap_or_else(|| brightness([&red, &green, &blue]));
        let roughness = data(Role::Roughness, &format!("it is {DEFAULT_ROUGHNESS}"))?
            .unwrap_or_else(|| uniform(DEFAULT_ROUGHNESS));
        let occlusion =
            data(Role::Occlusion, "nothing is occluded")?.unwrap_or_else(|| uniform(1.0));
        match source(Role::Height) {
            Some((map, _)) => {
                let correlation = Slopes { x: &x, y: &y, size }.correlation(&height);
                self.orient_height(map, &mut height, correlation, reading);
            }
            None => (paths.iter().zip(&rasters))
                .for_each(|(path, raster)| suggest_mask_height(path, raster, reading)),
        }

        let interleave = |planes: [Vec<u8>; 4]| {
            let texel = |i| [planes[0][i], planes[1][i], planes[2][i], planes[3][i]];
            Grid::new(
                size.x,
                size.y,
                (0..planes[0].len()).into_par_iter().map(texel).collect(),
            )
        };
        let color_height = interleave([red, green, blue, height])?;
        TextureSet::new(color_height, interleave([x, y, roughness, occlusion])?).in_file(name)
    }

    /// A map called `depth` is white where it is high in some tools, and where it is deep in others.
    /// Its `correlation` with the normals tells which.
    fn orient_height(
        &self,
        map: &MapFile,
        levels: &mut [u8],
        correlation: f64,
        reading: &mut Reading,
    ) {
        if !(self.is_recognised[Role::Height as usize] && Name::new(&map.path).says("depth")) {
            if correlation < -3.0 * TELLING_CORRELATION {
                let message =
                    "heights fall where the normals rise; `invert` in `height` turns them over";
                reading.warn(&map.path, message);
            }
        } else if correlation > TELLING_CORRELATION {
            reading.note(&map.path, "white is high, by the normals");
        } else if correlation < -TELLING_CORRELATION {
            invert(levels);
            reading.note(
                &map.path,
                "white is deep, by the normals: inverted to give height",
            );
        } else {
            let message = "no normals tell whether white is high or deep: took it for high";
            reading.warn(
                &map.path,
                format!("{message}; `height = {{ file = ..., invert = true }}` overrides this"),
            );
        }
    }
}

/// The blue of Unity's mask maps is the height in a terrain's layers, and a detail mask elsewhere.
fn suggest_mask_height(path: &Path, raster: &Raster, reading: &mut Reading) {
    if Name::new(path).says("maskmap") && raster.has_color() && raster.varies(Channel::Blue) {
        let message = "a mask map's blue may be a height, as in Unity's terrain layers";
        let key = "height = { file = ..., channel = \"b\" }";
        reading.warn(path, format!("{message}: `{key}` uses it"));
    }
}

/// The colour in sRGB.
fn color_levels((map, raster): Source, reading: &mut Reading) -> [Vec<u8>; 3] {
    /// From the primaries of ACEScg to those of sRGB, with Bradford's adaptation of the white.
    const FROM_ACESCG: Mat3 = Mat3::from_cols_array_2d(&[
        [1.70505, -0.13026, -0.02400],
        [-0.62179, 1.14080, -0.12897],
        [-0.08326, -0.01055, 1.15297],
    ]);
    if !(raster.sample_type.is_float() && Name::new(&map.path).text.contains("acescg")) {
        return Channel::RGB.map(|channel| raster.color_levels(channel));
    }
    reading.note(&map.path, "colours are ACEScg, as named: converted to sRGB");
    let color = |pixel| FROM_ACESCG * Vec3::from(Channel::RGB.map(|c| raster.value(pixel, c)));
    [0, 1, 2].map(|channel| {
        let pixels = (0..raster.pixels()).into_par_iter();
        pixels
            .map(|pixel| level(encode_srgb(color(pixel)[channel])))
            .collect()
    })
}

fn data_levels(role: Role, (map, raster): Source, reading: &mut Reading) -> Result<Vec<u8>, Error> {
    let channel = map.channel.unwrap_or(Channel::Red);
    raster.check(channel).in_file(&map.path)?;
    let mut levels = raster.levels(channel);
    if role == Role::Height && raster.sample_type.is_float() {
        let [low, high] = raster.range(channel);
        if low < high && (low < 0.0 || high > 1.0) {
            levels = raster
                .values(channel)
                .map(|value| level((value - low) / (high - low)))
                .collect();
            reading.note(
                &map.path,
                format!("heights from {low} to {high} are scaled to 0 to 1"),
            );
        }
    }
    if map.channel.is_some() {
        reading.note(
            &map.path,
            format!("{} is the {} channel", role.key(), channel.name()),
        );
    }
    if map.invert {
        invert(&mut levels);
        reading.note(&map.path, format!("inverted to give {}", role.key()));
    }
    Ok(levels)
}

fn invert(levels: &mut [u8]) {
    levels.iter_mut().for_each(|level| *level = !*level);
}

/// Luma, by the weights of Rec. 709.
fn brightness([red, green, blue]: [&[u8]; 3]) -> Vec<u8> {
    let weights = Vec3::new(0.2126, 0.7152, 0.0722) / 255.0;
    let luma = |i| {
        level(weights.dot(Vec3::new(
            f32::from(red[i]),
            f32::from(green[i]),
            f32::from(blue[i]),
        )))
    };
    (0..red.len()).map(|i: usize| luma(i)).collect()
}

fn fit(levels: Vec<u8>, from: UVec2, to: UVec2) -> Vec<u8> {
    if from == to {
        return levels;
    }
    let picture = GrayImage::from_raw(from.x, from.y, levels).expect("a level for each pixel");
    resize(&picture, to.x, to.y, FilterType::Triangle).into_raw()
}
