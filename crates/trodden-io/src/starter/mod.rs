//! Starts a scene from an artist's files.

mod ground;
mod text;

use std::path::{Path, PathBuf};

use glam::DVec2;
use image::ExtendedColorType;
use trodden::{Heightfield, Material};

use self::ground::StarterTerrain;
pub(crate) use self::ground::fit_scale;
use crate::error::{Cause, InFile};
use crate::output::{Written, encode_png, remove_leftovers};
use crate::paths::{folder_of, follow_links, make_folder, relative};
use crate::progress::Progress;
use crate::reading::{Reading, file_name};
use crate::textures::TextureFiles;
use crate::{Error, HeightEncoding, LoadOptions, Scene, write_atomically};

/// Metres along each side of a new scene without a heightmap.
const LEVEL_SIZE: f64 = 64.0;

/// What a new scene is made from.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NewOptions {
    /// By default the ground is level.
    pub heightmap: Option<PathBuf>,
    /// How the heightmap spreads its heights over red, green and blue. By default its colours tell.
    pub encoding: Option<HeightEncoding>,
    /// A folder of textures for each layer. By default, built-in grass and rock.
    pub layers: Vec<PathBuf>,
}

/// A layer of the new scene.
struct NewLayer {
    name: String,
    /// Relative to the scene. None for a built-in set.
    textures: Option<String>,
}

impl NewLayer {
    fn builtin(name: &str) -> Self {
        Self {
            name: name.into(),
            textures: None,
        }
    }

    fn is_rock(&self) -> bool {
        word_in(&self.name, ROCKS).is_some()
    }

    fn soil(&self) -> Option<&'static str> {
        soil_named(&self.name)
    }
}

const ROCKS: &[&str] = &["rock", "cliff", "stone"];

fn word_in(name: &str, words: &[&'static str]) -> Option<&'static str> {
    words
        .iter()
        .copied()
        .find(|word| name.to_lowercase().contains(word))
}

/// The soil that a layer's name suggests.
pub(crate) fn soil_named(name: &str) -> Option<&'static str> {
    word_in(name, &["snow", "mud", "sand"]).filter(|_| word_in(name, ROCKS).is_none())
}

/// Everything that the text of a new scene says.
struct Plan {
    heightmap: Option<String>,
    ground: StarterTerrain,
    layers: Vec<NewLayer>,
    cliff: Option<usize>,
    blend_maps: Vec<String>,
}

/// Writes a commented `scene.toml` into `folder`, with sizes, paint and a camera that show the
/// files well at once. The scene is the first of the files returned.
///
/// The artist's files stay where they are, and nothing is overwritten. The scene is written last,
/// so a call that fails or is killed can be made again.
pub fn new_scene(folder: impl AsRef<Path>, options: &NewOptions) -> Result<Written, Error> {
    let path = folder.as_ref().join("scene.toml");
    let target = follow_links(&path).in_file(&path)?;
    let folder = folder_of(&target);
    remove_leftovers(folder);
    check_free(&path)?;
    if let Some(extra) = options.layers.get(Material::MAX_LAYERS) {
        return Err(Error::file(
            extra,
            format!("a scene takes at most {} layers", Material::MAX_LAYERS),
        ));
    }
    // The finished scene makes the notes that still apply.
    let progress = Progress::default();
    let mut reading = Reading::new(&progress);
    let ground = match &options.heightmap {
        Some(path) => StarterTerrain::read(path, options.encoding, &mut reading)?,
        None => StarterTerrain::new(Heightfield::level(DVec2::splat(LEVEL_SIZE))?),
    };
    for textures in &options.layers {
        let mut files = TextureFiles::default();
        files.complete_from(textures, &mut reading)?;
        files.read(textures, &mut reading)?;
    }

    make_folder(folder)?;
    let mut layers = layers(&options.layers, folder)?;
    let rock = |layers: &[NewLayer]| layers.iter().position(NewLayer::is_rock);
    if rock(&layers).is_none() && layers.len() < Material::MAX_LAYERS {
        layers.push(NewLayer::builtin("rock"));
    }
    let mut plan = Plan {
        heightmap: options
            .heightmap
            .as_deref()
            .map(|path| relative(path, folder))
            .transpose()?,
        ground,
        cliff: rock(&layers),
        layers,
        blend_maps: Vec::new(),
    };
    let mut files = vec![path.clone()];
    for (index, png) in paint(&plan).in_file(folder)?.iter().enumerate() {
        let name = store_blend_map(folder, index, png)?;
        files.push(target.with_file_name(&name));
        plan.blend_maps.push(name);
    }
    let text = plan.to_string();
    let scene = Scene::parse(&text, folder, &LoadOptions::default().without_textures());
    let notes = scene.map_err(Error::without_line)?.notes;
    // Reading large files takes long enough for one to have appeared.
    check_free(&path)?;
    write_atomically(&path, text.as_bytes())?;
    Ok(Written { files, notes })
}

fn layers(textures: &[PathBuf], folder: &Path) -> Result<Vec<NewLayer>, Error> {
    let mut layers: Vec<NewLayer> = Vec::new();
    for path in textures {
        let mut name = file_name(&path.canonicalize().in_file(path)?);
        while layers.iter().any(|layer| layer.name == name) {
            name += &format!(" {}", layers.len() + 1);
        }
        let textures = Some(relative(path, folder)?);
        layers.push(NewLayer { name, textures });
    }
    if layers.is_empty() {
        layers.push(NewLayer::builtin("grass"));
    }
    Ok(layers)
}

/// Paints each layer that would not show otherwise: mud and sand low down, and snow high up.
/// Returns the blend maps as PNG.
fn paint(plan: &Plan) -> Result<Vec<Vec<u8>>, Cause> {
    let shows_as_cliff = |&index: &usize| {
        plan.cliff == Some(index)
            && (!plan.ground.is_level() || plan.layers[index].textures.is_none())
    };
    let mut bands: Vec<usize> = (0..plan.layers.len())
        .filter(|index| !shows_as_cliff(index))
        .collect();
    bands.sort_by_key(|&index| match plan.layers[index].soil() {
        Some("snow") => 1,
        Some(_) => -1,
        None => 0,
    });
    let Some(&last) = bands.iter().max().filter(|&&last| last > 0) else {
        return Ok(Vec::new());
    };
    let encode = |first| {
        let (map, mut png) = (plan.ground.paint(&bands, first), Vec::new());
        let color = ExtendedColorType::Rgba8;
        encode_png(&mut png, map.size(), color, map.samples().as_flattened())?;
        Ok(png)
    };
    (0..=last).step_by(4).map(encode).collect()
}

/// Returns the first name that is free or holds this very map, as after a call that was killed.
fn store_blend_map(folder: &Path, index: usize, png: &[u8]) -> Result<String, Error> {
    let mut name = format!("blend_{index}.png");
    for copy in 2.. {
        let path = folder.join(&name);
        if !path.exists() {
            write_atomically(path, png)?;
            break;
        }
        if std::fs::read(path).is_ok_and(|old| old == png) {
            break;
        }
        name = format!("blend_{index}-{copy}.png");
    }
    Ok(name)
}

fn check_free(path: &Path) -> Result<(), Error> {
    match path.exists() {
        true => Err(Error::file(
            path,
            "it exists already, and is not overwritten",
        )),
        false => Ok(()),
    }
}
