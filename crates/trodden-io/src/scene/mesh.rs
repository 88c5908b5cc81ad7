//! `[[mesh]]`.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
use trodden::{Grid, Material, Mesh, TrackMapping};

use super::files::Files;
use super::maps::blend_maps;
use super::table::{Table, Value};
use super::view::point;
use crate::Error;
use crate::mesh::read_mesh;

const KEYS: &[&str] = &[
    "file",
    "position",
    "rotation",
    "scale",
    "color_set",
    "blend_maps",
    "tracks",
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
    let request = (file.clone(), table.read("color_set", Value::whole)?);
    let contents = files.get(value, &[&file], request, |(path, color_set), reading| {
        let file = read_mesh(path, *color_set, reading)?;
        Ok((Arc::new(file.mesh), file.buffers))
    })?;
    let Some((geometry, buffers)) = contents else {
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
    }))
}

/// A heading, or degrees about the x, y and z axes.
fn rotation(value: Value) -> Result<Quat, Error> {
    if !value.is_list() {
        let (sin, cos) = of_half(-value.float()?.to_radians());
        return Ok(Quat::from_xyzw(0.0, sin, 0.0, cos));
    }
    let [(sx, cx), (sy, cy), (sz, cz)] = value
        .numbers("degrees about [x, y, z]")?
        .map(|angle| of_half(angle.to_radians() as f32));
    // `Quat::from_euler` in the order YXZ.
    let (cc, cs, sc, ss) = (cy * cz, cy * sz, sy * cz, sy * sz);
    Ok(Quat::from_xyzw(
        cx * ss + sx * cc,
        cx * sc - sx * cs,
        cx * cs - sx * sc,
        cx * cc + sx * ss,
    ))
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
