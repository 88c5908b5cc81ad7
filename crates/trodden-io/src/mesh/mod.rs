//! glTF and GLB files, flattened into one mesh.

mod accessors;
mod atlas;
mod document;
mod draco;
mod materials;
mod meshopt;
mod model;
mod part;
mod uvs;

use std::path::{Path, PathBuf};

use glam::{Mat3, Mat4, Vec3};
use gltf::Semantic;
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use trodden::Mesh;

use self::document::GltfFile;
pub use self::model::load_model;
pub(crate) use self::model::read_model;
use self::part::Part;
use self::uvs::read_uvs;
use crate::Error;
use crate::error::{Cause, InFile};
use crate::reading::Reading;

/// What was read from a glTF file.
pub(crate) struct MeshFile {
    pub mesh: Mesh,
    /// How many sets of vertex colours it has, and the one that became the weights.
    pub color_sets: u32,
    pub color_set: Option<u32>,
    /// The other files that were read.
    pub buffers: Vec<PathBuf>,
}

/// Reads every triangle of a file's scene, where its nodes put them.
pub(crate) fn read_mesh(
    path: &Path,
    color_set: Option<u32>,
    reading: &mut Reading,
) -> Result<MeshFile, Error> {
    read(path, color_set, reading).in_file(path)
}

fn read(path: &Path, stated_set: Option<u32>, reading: &mut Reading) -> Result<MeshFile, Cause> {
    let file = GltfFile::open(path, reading)?;
    let parts = triangle_parts(&file, path, reading)?;

    let color_sets = (0..)
        .take_while(|&set| parts.iter().any(|part| part.has(Semantic::Colors(set))))
        .count() as u32;
    if let Some(set) = stated_set.filter(|&set| set >= color_sets) {
        return Err(
            format!("it has no COLOR_{set}, but {color_sets} sets of vertex colours").into(),
        );
    }
    // Exporters write a set of white where nobody painted.
    let is_painted = |&set: &u32| {
        let mut colors = parts.iter().filter_map(|part| part.colors(set)).flatten();
        colors.any(|color| color.iter().any(|&channel| channel < 1.0))
    };
    let color_set = stated_set.or_else(|| (0..color_sets).find(is_painted));
    if stated_set.is_none() && color_sets > 0 && (color_sets > 1 || color_set.is_none()) {
        let choice = match color_set {
            Some(0) => "the weights are COLOR_0".to_owned(),
            Some(set) => format!("COLOR_0 is all white, so the weights are COLOR_{set}"),
            None => "the vertex colours are all white, so they are no weights".to_owned(),
        };
        reading.note(path, format!("{choice}; `color_set` overrides this"));
    }
    if !parts.iter().all(|part| part.has(Semantic::Normals)) {
        reading.note(path, "normals are missing: made smooth ones");
    }
    let mut mesh = join(&parts, color_set)?;
    if let Some(uvs) = read_uvs(&file, &parts, path, reading)? {
        mesh = mesh.with_uvs(uvs)?;
    }
    if file.document.skins().len() > 0 {
        reading.note(path, "a skinned mesh is read in its bind pose");
    }
    Ok(MeshFile {
        mesh,
        color_sets,
        color_set,
        buffers: file.files.clone(),
    })
}

/// The parts that are made of triangles, checked.
fn triangle_parts<'a>(
    file: &'a GltfFile,
    path: &Path,
    reading: &mut Reading,
) -> Result<Vec<Part<'a>>, Cause> {
    let mut parts = parts(file)?;
    let all = parts.len();
    parts.retain(|part| {
        [Mode::Triangles, Mode::TriangleStrip, Mode::TriangleFan].contains(&part.primitive.mode())
    });
    if parts.is_empty() {
        return Err("it holds no triangles".into());
    }
    if parts.len() < all {
        reading.warn(
            path,
            format!(
                "left out {} primitives of points or lines",
                all - parts.len()
            ),
        );
    }
    if parts.iter().any(|part| part.is_morphed) {
        let advice = "apply the shape keys before exporting";
        reading.warn(
            path,
            format!("morph targets have weights, which are ignored: {advice}"),
        );
    }
    check_limits(&parts)?;
    parts.iter().try_for_each(Part::check)?;
    Ok(parts)
}

/// The primitives of the default scene, or of the first, or else all of them as they are.
fn parts(file: &GltfFile) -> Result<Vec<Part<'_>>, Cause> {
    let document = &file.document;
    let mut meshes = Vec::new();
    if let Some(scene) = document.default_scene().or(document.scenes().next()) {
        let (mut nodes, mut transforms) = (Vec::new(), vec![None; document.nodes().len()]);
        let mut queue: std::collections::VecDeque<_> =
            scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
        while let Some((node, parent)) = queue.pop_front() {
            let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
            if transforms[node.index()].replace(transform).is_some() {
                return Err(format!("node {} has more than one parent", node.index()).into());
            }
            queue.extend(node.children().map(|child| (child, transform)));
            nodes.push(node);
        }
        for node in nodes {
            let transform = match node.skin() {
                Some(skin) => bind_pose(file, &skin, &transforms)?,
                None => transforms[node.index()].unwrap_or_default(),
            };
            meshes.extend(node.mesh().map(|mesh| (mesh, transform, node.weights())));
        }
    } else {
        meshes.extend(document.meshes().map(|mesh| (mesh, Mat4::IDENTITY, None)));
    }
    let mut parts = Vec::new();
    for (mesh, transform, weights) in meshes {
        let weights = weights.or(mesh.weights()).unwrap_or_default();
        parts.extend(mesh.primitives().map(|primitive| Part {
            file,
            mesh: mesh.index(),
            primitive,
            transform,
            is_morphed: weights.iter().any(|&weight| weight != 0.0),
        }));
        if parts.len() > Mesh::MAX_VERTICES / 3 {
            return Err(too_large());
        }
    }
    Ok(parts)
}

/// What places a skinned mesh. The standard has its joints do that, not its node, and in the bind
/// pose they cancel out. Quantising folds the mesh's scale into them, though, so the first stands
/// for all.
fn bind_pose(file: &GltfFile, skin: &gltf::Skin, nodes: &[Option<Mat4>]) -> Result<Mat4, Cause> {
    let joint = skin.joints().next().and_then(|joint| nodes[joint.index()]);
    let (true, Some(joint), Some(inverses)) =
        (file.is_quantized, joint, skin.inverse_bind_matrices())
    else {
        return Ok(Mat4::IDENTITY);
    };
    file.check(
        "bind matrices",
        &inverses,
        &[Dimensions::Mat4],
        &[DataType::F32],
    )?;
    if inverses.count() > nodes.len() {
        return Err("a skin has more bind matrices than the file has nodes".into());
    }
    let first = file.floats(&inverses, false).into_iter().next();
    Ok(first.map_or(Mat4::IDENTITY, |inverse| {
        joint * Mat4::from_cols_array(&inverse)
    }))
}

fn check_limits(parts: &[Part]) -> Result<(), Cause> {
    let sum =
        |count: &dyn Fn(&Part) -> usize| parts.iter().map(count).fold(0, usize::saturating_add);
    let corners = |part: &Part| {
        part.primitive
            .indices()
            .map_or(0, |indices| indices.count())
    };
    if sum(&|part| part.vertices()) > Mesh::MAX_VERTICES || sum(&corners) / 3 > Mesh::MAX_TRIANGLES
    {
        return Err(too_large());
    }
    Ok(())
}

fn too_large() -> Cause {
    let (vertices, triangles) = (Mesh::MAX_VERTICES, Mesh::MAX_TRIANGLES);
    format!("it is past the limits of {vertices} vertices and {triangles} triangles").into()
}

/// One mesh of all the parts. What a part lacks is zero, which the mesh turns into its default.
fn join(parts: &[Part], color_set: Option<u32>) -> Result<Mesh, Cause> {
    let (mut positions, mut normals, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
    let mut weights = Vec::new();
    for part in parts {
        let first = positions.len() as u32;
        let place = |position| part.transform.transform_point3(position);
        let normal_matrix = Mat3::from_mat4(part.transform.inverse().transpose());
        positions.extend(part.vectors(Semantic::Positions).map(place));
        normals.extend(
            part.vectors(Semantic::Normals)
                .map(|normal| normal_matrix * normal),
        );
        normals.resize(positions.len(), Vec3::ZERO);
        weights.extend(
            color_set
                .and_then(|set| part.weights(set))
                .unwrap_or_default(),
        );
        weights.resize(positions.len(), [0.0; 4]);
        triangles.extend(
            part.triangles()?
                .into_iter()
                .map(|triangle| triangle.map(|i| first + i)),
        );
    }
    let mut mesh = Mesh::new(positions, triangles)?.with_normals(&normals)?;
    if color_set.is_some() {
        mesh = mesh.with_weights(weights)?;
    }
    Ok(mesh)
}
