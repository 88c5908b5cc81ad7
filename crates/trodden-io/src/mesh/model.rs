//! A glTF file with its colours, as a model to scatter.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use trodden::{Grid, Model};

use super::atlas::{Chart, pack};
use super::document::{GltfFile, read_uri};
use super::materials::{Image, Materials, TextureInfo, Wrap};
use super::{Part, join, triangle_parts};
use crate::Error;
use crate::error::{Cause, InFile};
use crate::progress::Progress;
use crate::raster::{Channel, decode_picture};
use crate::reading::Reading;
use crate::source::FileSystem;

/// Reads a glTF or GLB file for a [`Scatter`](trodden::Scatter): every triangle where its nodes put
/// it, with its base colour. Its textures become one of at most 2048 texels a side, and all UVs lie
/// within that.
pub fn load_model(path: impl AsRef<Path>) -> Result<Model, Error> {
    let progress = Progress::default();
    Ok(read_model(path.as_ref(), true, &mut Reading::new(&progress))?.0)
}

/// The model, and the other files that were read.
pub(crate) fn read_model(
    path: &Path,
    with_textures: bool,
    reading: &mut Reading,
) -> Result<(Model, Vec<PathBuf>), Error> {
    read(path, with_textures, reading).in_file(path)
}

fn read(
    path: &Path,
    with_textures: bool,
    reading: &mut Reading,
) -> Result<(Model, Vec<PathBuf>), Cause> {
    let file = GltfFile::open(path, reading)?;
    let parts = triangle_parts(&file, path, reading)?;
    let materials: Materials = serde_json::from_slice(&file.json)?;
    let mut files = file.files.clone();

    // Parts share a chart if they have the same texture and cutoff.
    let (mut keys, mut charts) = (Vec::new(), Vec::new());
    let (mut colors, mut uvs) = (Vec::new(), Vec::new());
    for part in &parts {
        let material = materials.of(part.mesh, part.primitive.index())?;
        colors.extend(colors_of(part, material.factor().into()));
        let texture = material.texture().filter(|_| with_textures);
        let key = (texture.map(|texture| texture.index), material.cutoff());
        let index = keys
            .iter()
            .position(|other| *other == key)
            .unwrap_or(keys.len());
        if index == keys.len() {
            let (picture, wrap) = match key.0.map(|index| materials.texture(index)).transpose()? {
                Some((image, wrap)) => (picture(image, &file, path, reading.fs, &mut files)?, wrap),
                None => (Grid::uniform([255; 4]), [Wrap::Repeat; 2]),
            };
            let (cutoff, range) = (key.1, [Vec2::MAX, Vec2::MIN]);
            charts.push(Chart {
                picture,
                wrap,
                cutoff,
                range,
            });
            keys.push(key);
        }
        for uv in uvs_of(part, texture)? {
            let [low, high] = charts[index].range;
            charts[index].range = [low.min(uv), high.max(uv)];
            uvs.push((index, uv));
        }
    }

    let mesh = join(&parts, None)?;
    let is_plain = |&(texture, cutoff): &(Option<usize>, f32)| texture.is_none() && cutoff <= 1.0;
    let model = if keys.iter().all(is_plain) {
        Model::new(mesh)?
    } else {
        let (atlas, transforms) = pack(&charts)?;
        let moved = |(chart, uv): (usize, Vec2)| transforms[chart].transform_point2(uv);
        Model::new(mesh.with_uvs(uvs.into_iter().map(moved).collect())?)?.with_texture(atlas)?
    };
    Ok((model.with_colors(colors)?, files))
}

fn colors_of(part: &Part, factor: Vec4) -> impl Iterator<Item = Vec3> {
    let colors = part
        .colors(0)
        .unwrap_or_else(|| vec![[1.0; 4]; part.vertices()]);
    (colors.into_iter()).map(move |color| (Vec4::from(color) * factor).xyz())
}

fn uvs_of(part: &Part, texture: Option<TextureInfo>) -> Result<Vec<Vec2>, Cause> {
    let Some(texture) = texture else {
        return Ok(vec![Vec2::splat(0.5); part.vertices()]);
    };
    let (set, transform) = (texture.uv_set(), texture.uv_transform());
    let missing = || format!("a primitive has a texture, and no TEXCOORD_{set} to lay it by");
    let uvs = part.uvs(set)?.ok_or_else(missing)?;
    let moved = |uv| match transform.transform_point2(uv) {
        uv if uv.abs().cmple(Vec2::splat(1.0e4)).all() => Ok(uv),
        uv => Err(format!("a UV is {uv}, expected -10000 to 10000").into()),
    };
    uvs.into_iter().map(moved).collect()
}

/// Decodes an image of the file at `path`, and adds it to `files` if it is one of its own.
fn picture(
    image: &Image,
    file: &GltfFile,
    path: &Path,
    fs: &FileSystem,
    files: &mut Vec<PathBuf>,
) -> Result<Grid<[u8; 4]>, Cause> {
    let bytes = match (&image.uri, image.buffer_view) {
        (Some(uri), _) => read_uri("texture", uri, path, fs, files)?,
        (None, view) => (view.and_then(|view| file.view(view)))
            .ok_or("a texture's data is missing or cut short")?
            .to_vec(),
    };
    let name = (image.uri.as_deref()).filter(|uri| !uri.starts_with("data:"));
    let name = name.map_or("an embedded texture".into(), |name| {
        format!("its texture {name}")
    });
    let raster = decode_picture(Cursor::new(&*bytes), None)
        .map_err(|error| format!("{name} cannot be read: {error}"))?;
    let [red, green, blue] = Channel::RGB.map(|channel| raster.color_levels(channel));
    let alpha = raster.has_alpha().then(|| raster.levels(Channel::Alpha));
    let texel = |i| {
        [
            red[i],
            green[i],
            blue[i],
            alpha.as_ref().map_or(u8::MAX, |alpha| alpha[i]),
        ]
    };
    let texels = (0..raster.pixels()).map(|i: usize| texel(i)).collect();
    Ok(Grid::new(raster.size.x, raster.size.y, texels)?)
}
