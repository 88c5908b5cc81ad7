//! Texture sets: from an artist's files to the two packed maps that are drawn.

mod folder;
mod names;
mod role;

use std::path::Path;

use glam::{UVec2, Vec3};
use image::GrayImage;
use image::imageops::{FilterType, resize};
use rayon::prelude::*;
use trodden::{Grid, TextureSet};

pub(crate) use self::role::{NormalConvention, Role};
use crate::Error;
use crate::color::encode_srgb;
use crate::error::InFile;
use crate::raster::{Channel, Raster, level, read_raster};
use crate::reading::Reading;
use crate::weights::MapFile;

/// The roughness of a set without that map: that of dry ground.
const DEFAULT_ROUGHNESS: f32 = 0.9;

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
        let (paths, progress) = (self.paths(), reading.progress);
        let rasters: Vec<_> = paths
            .par_iter()
            .map(|path| read_raster(path, progress))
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

        let (_, color) = source(Role::Color).ok_or_else(|| Error::file(name, "no colour map"))?;
        let [red, green, blue] =
            Channel::RGB.map(|channel| fit(color_levels(color, channel), color.size, size));
        let [x, y] = match source(Role::Normal) {
            Some(source) => self
                .normal_levels(source, reading)
                .map(|levels| fit(levels, source.1.size, size)),
            None => {
                reading.note(name, "no normal map: the surface is level");
                [uniform(0.5), uniform(0.5)]
            }
        };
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
        let height = data(Role::Height, "it follows the colour's brightness")?
            .unwrap_or_else(|| brightness([&red, &green, &blue]));
        let roughness = data(Role::Roughness, &format!("it is {DEFAULT_ROUGHNESS}"))?
            .unwrap_or_else(|| uniform(DEFAULT_ROUGHNESS));
        let occlusion =
            data(Role::Occlusion, "nothing is occluded")?.unwrap_or_else(|| uniform(1.0));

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

    /// The normal's x and y, as in OpenGL.
    fn normal_levels(&self, (map, raster): Source, reading: &mut Reading) -> [Vec<u8>; 2] {
        // Some float files hold the vector itself, from -1 to 1.
        let is_signed = raster.sample_type.is_float() && raster.range(Channel::Red)[0] < -0.05;
        let [x, mut y] = [Channel::Red, Channel::Green].map(|channel| match is_signed {
            true => raster
                .values(channel)
                .map(|value| level(0.5 + value / 2.0))
                .collect(),
            false => raster.levels(channel),
        });
        let name = names::Name::new(&map.path);
        let meanings = name.by_ending().into_iter().chain(name.by_beginning());
        let named = self
            .convention
            .or(meanings.filter_map(|meaning| meaning.convention).next());
        let (convention, reason) = match (named, convention_of(&x, &y, raster.size)) {
            (Some(convention), _) => (convention, "as named"),
            (_, Some(convention)) => (convention, "by its slopes"),
            _ if self.is_named_for_unreal => (NormalConvention::DirectX, "as is usual in Unreal"),
            _ => (NormalConvention::OpenGl, "by default"),
        };
        let name = match convention {
            NormalConvention::OpenGl => "OpenGL",
            NormalConvention::DirectX => {
                y.iter_mut().for_each(|level| *level = !*level);
                "DirectX"
            }
        };
        let message = format!("normals are {name}, {reason}; `normal_convention` overrides this");
        reading.note(&map.path, message);
        [x, y]
    }
}

/// Which convention a normal map is in, if its slopes tell.
///
/// A surface's slope along x changes down the rows as its slope down the rows changes along x. In
/// one convention red and green so change together, and in the other against each other.
fn convention_of(x: &[u8], y: &[u8], size: UVec2) -> Option<NormalConvention> {
    let width = size.x as usize;
    let (mut together, mut all) = (0i64, 0i64);
    for row in (0..size.y as usize - 1).step_by(size.y as usize / 512 + 1) {
        for i in row * width..(row + 1) * width - 1 {
            let block =
                |map: &[u8]| [i, i + 1, i + width, i + width + 1].map(|i| i64::from(map[i]));
            let (x, y) = (block(x), block(y));
            let (x_down, y_across) = (x[2] + x[3] - x[0] - x[1], y[1] + y[3] - y[0] - y[2]);
            together += 2 * x_down * y_across;
            all += x_down * x_down + y_across * y_across;
        }
    }
    (together.abs() * 8 > all).then_some(match together > 0 {
        true => NormalConvention::DirectX,
        false => NormalConvention::OpenGl,
    })
}

/// A channel of the colour in sRGB. Floats are linear, and integers already encoded.
fn color_levels(raster: &Raster, channel: Channel) -> Vec<u8> {
    if raster.sample_type.is_float() {
        return raster
            .values(channel)
            .map(|value| level(encode_srgb(value)))
            .collect();
    }
    raster.levels(channel)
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
        levels.iter_mut().for_each(|level| *level = !*level);
        reading.note(&map.path, format!("inverted to give {}", role.key()));
    }
    Ok(levels)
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
