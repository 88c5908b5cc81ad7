//! `[[mesh]]`.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
use trodden::{Grid, Material, Mesh, MeshSurface, Model, TrackMapping};

use super::files::Files;
use super::layers::layer_index;
use super::maps::{blend_maps, mask_with};
use super::table::{Table, Value};
use super::view::point;
use crate::Error;
use crate::mesh::{read_mesh, read_model};

const KEYS: &[&str] = &[
    "file",
    "position",
    "rotation",
    "scale",
    "color_set",
    "blend_maps",
    "tracks",
    "material",
    "masks",
];

/// A mesh that carries the scene's material.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneMesh {
    /// The glTF or GLB file.
    pub file: PathBuf,
    /// All of its triangles, in the file's own space. Meshes of one file share them.
    pub geometry: Arc<Mesh>,
    /// Where the file's origin lies, in metres.
    pub position: DVec3,
    /// How it is turned, after scaling.
    pub rotation: Quat,
    /// How it is scaled along its own axes. A negative scale mirrors it; none is 0.
    pub scale: Vec3,
    /// Painted weights by UV, four layers a map. If there are any, they replace the vertices'
    /// weights, and the geometry has UVs.
    pub blend_maps: Vec<Grid<[u8; 4]>>,
    /// How tracks land on it.
    pub tracks: TrackMapping,
    /// Its own colours, if it shows those in place of the painted layers.
    pub model: Option<Model>,
    /// For each overlay, its mask on this mesh. By default the overlays' own.
    pub masks: Option<Vec<Option<Grid<u8>>>>,
}

impl SceneMesh {
    /// The scale goes into the mesh, so that soil and textures keep their size. So does the turn that
    /// brings y up, where tracks land by x and z.
    pub(crate) fn surface(
        &self,
        mut material: Material,
        rule: u32,
    ) -> Result<MeshSurface, trodden::Error> {
        for (overlay, mask) in material
            .overlays
            .iter_mut()
            .zip(self.masks.iter().flatten())
        {
            overlay.mask.clone_from(mask);
        }
        let geometry = self.geometry.scaled(self.scale)?;
        let surface = MeshSurface::new(&geometry, material, self.tracks)?
            .with_blend_maps(self.blend_maps.clone())?
            .with_orientation(self.rotation, self.position.y as f32);
        let surface =
            (self.model.clone().into_iter()).try_fold(surface, MeshSurface::with_model)?;
        if rule > 1 {
            surface.upright(&geometry)
        } else {
            Ok(surface)
        }
    }

    /// Whether a surface's vertices are painted as those of the file are.
    pub(crate) fn has_weights_of(&self, surface: &MeshSurface) -> bool {
        self.geometry.weights().map_or_else(
            || surface.weights().iter().all(|weights| weights[0] == 1.0),
            |own| own == surface.weights(),
        )
    }
}

pub(super) fn meshes(
    root: Table,
    material: &Material,
    files: &mut Files,
) -> Result<Vec<SceneMesh>, Error> {
    let read = |table| mesh(table, material, files).transpose();
    root.tables("mesh", KEYS)?
        .into_iter()
        .filter_map(read)
        .collect()
}

/// Nothing until the file has been decoded.
fn mesh(table: Table, material: &Material, files: &mut Files) -> Result<Option<SceneMesh>, Error> {
    let position = table.read("position", |value| point(value, "[x, y, z]"))?;
    let (rotation, scale) = (
        table.read("rotation", rotation)?,
        table.read("scale", scale)?,
    );
    let kinds = [("plane", TrackMapping::Plane), ("uv", TrackMapping::Uv)];
    let tracks = table
        .read("tracks", |value| value.choice(&kinds))?
        .unwrap_or_default();
    let blend_maps = table.read("blend_maps", |value| blend_maps(value, material, files))?;

    let value = table.require("file", "a glTF or GLB file")?;
    let file = value.path()?;
    let masks = table.read("masks", |value| masks(value, material, files))?;
    let is_own = table.read("material", |value| {
        value.choice(&[("layers", false), ("own", true)])
    })?;
    if is_own == Some(true) {
        table.forbid(
            &["blend_maps", "color_set"],
            "does nothing with a material of its own",
        )?;
    }
    let request = (
        file.clone(),
        table.read("color_set", Value::whole)?,
        is_own == Some(true),
    );
    let contents = files.get(
        value,
        &[&file],
        request,
        |(path, color_set, is_own), reading| {
            let file = read_mesh(path, *color_set, reading)?;
            if !is_own {
                return Ok((Arc::new(file.mesh), None, file.buffers));
            }
            // Always with its textures, whose layout decides the UVs, and so where masks lie.
            let (model, others) = read_model(path, true, reading)?;
            let mesh = match model.texture() {
                Some(_) => file.mesh.with_uvs(model.uvs().to_vec())?,
                None => file.mesh,
            };
            Ok((Arc::new(mesh), Some(model), others))
        },
    )?;
    let Some((geometry, model, buffers)) = contents else {
        return Ok(None);
    };
    files.paths.extend(buffers);
    if geometry.uvs().is_none() {
        let reason = format!("needs UVs, and {} has none", file.display());
        table.forbid(&["blend_maps"], &reason)?;
        if tracks == TrackMapping::Uv {
            table.forbid(&["tracks"], &reason)?;
        }
    }
    Ok(Some(SceneMesh {
        file,
        geometry,
        position: position.unwrap_or_default(),
        rotation: rotation.unwrap_or_default(),
        scale: scale.unwrap_or(Vec3::ONE),
        blend_maps: blend_maps.unwrap_or_default(),
        tracks,
        model,
        masks,
    }))
}

fn masks(
    value: Value,
    material: &Material,
    files: &mut Files,
) -> Result<Vec<Option<Grid<u8>>>, Error> {
    let names: Vec<_> = material.overlays.iter().map(|it| &*it.layer.name).collect();
    let mut masks = vec![None; names.len()];
    for item in value.one_or_more() {
        let overlay = item
            .any_table()?
            .require("overlay", "the name of an [[overlay]]")?;
        masks[layer_index(overlay, &names)?] = mask_with(item, &["overlay"], files)?;
    }
    Ok(masks)
}

/// A heading, or degrees about the x, y and z axes.
fn rotation(value: Value) -> Result<Quat, Error> {
    if !value.is_list() {
        let (sin, cos) = of_half(-value.float()?.to_radians());
        return Ok(Quat::from_xyzw(0.0, sin, 0.0, cos));
    }
    value.numbers("degrees about [x, y, z]").map(rotation_of)
}

pub(crate) fn rotation_of(degrees: [f64; 3]) -> Quat {
    let [(sx, cx), (sy, cy), (sz, cz)] = degrees.map(|angle| of_half(angle.to_radians() as f32));
    // `Quat::from_euler` in the order YXZ.
    let (cc, cs, sc, ss) = (cy * cz, cy * sz, sy * cz, sy * sz);
    Quat::from_xyzw(
        cx * ss + sx * cc,
        cx * sc - sx * cs,
        cx * cs - sx * sc,
        cx * cc + sx * ss,
    )
}

/// The sine and the cosine of half an angle. glam's are the platform's, and a mesh's rotation decides
/// its soil and where a script lands on it.
fn of_half(radians: f32) -> (f32, f32) {
    let (sin, cos) = libm::sincos(f64::from(radians * 0.5));
    (sin as f32, cos as f32)
}

fn scale(value: Value) -> Result<Vec3, Error> {
    let scale = DVec3::from(value.extents("[x, y, z]")?);
    if scale.abs().min_element() < 1.0e-6 || scale.abs().max_element() > 1.0e6 {
        return Err(value.expected("0.000001 to 1000000, or the negative of that to mirror"));
    }
    Ok(scale.as_vec3())
}
