//! A lattice of heights as a binary glTF file.

use std::io::Write;

use glam::{DVec2, UVec2, Vec3};
use serde_json::json;

use super::lattice::SampleGrid;
use crate::error::Cause;
use crate::glb::Glb;

const CLAMP_TO_EDGE: u32 = 33071;

/// `points` are each point's height and normal, and `color` is a PNG that covers the lattice. A triangle
/// whose middle `is_hole` is left out.
pub(super) fn write(
    sink: &mut dyn Write,
    lattice: SampleGrid,
    points: &[(f32, Vec3)],
    color: &[u8],
    is_hole: impl Fn(DVec2) -> bool,
) -> Result<(), Cause> {
    let UVec2 {
        x: columns,
        y: rows,
    } = lattice.samples;
    let uv =
        |i: u32| UVec2::new(i % columns, i / columns).as_dvec2() / (lattice.samples - 1).as_dvec2();
    // Vertices lie around the node, so that they stay precise far from the origin.
    let position = |(i, &(height, _)): (u32, &(f32, Vec3))| {
        let at = ((uv(i) - 0.5) * lattice.size).as_vec2();
        Vec3::new(at.x, height, at.y)
    };
    let positions: Vec<Vec3> = (0..).zip(points).map(position).collect();
    let normals: Vec<Vec3> = points.iter().map(|&(_, normal)| normal).collect();
    let uvs: Vec<_> = (0..columns * rows).map(|i| uv(i).as_vec2()).collect();
    let corners = (0..columns * (rows - 1)).filter(|i| i % columns + 1 < columns);
    let middle = |triangle: &[u32; 3]| triangle.map(uv).iter().sum::<DVec2>() / 3.0;
    let indices: Vec<u32> = corners
        .flat_map(|i| {
            [
                [i, i + columns, i + 1],
                [i + 1, i + columns, i + columns + 1],
            ]
        })
        .filter(|triangle| !is_hole(lattice.min + middle(triangle) * lattice.size))
        .flatten()
        .collect();
    if indices.is_empty() {
        return Err("all of it lies in a hole, so the mesh would have no triangles".into());
    }

    let mut glb = Glb::new(&positions, &indices);
    glb.attribute::<3>("NORMAL", bytemuck::cast_slice(&normals));
    glb.attribute::<2>("TEXCOORD_0", bytemuck::cast_slice(&uvs));
    let DVec2 { x, y: z } = lattice.center();
    glb.json["images"] = json!([{"bufferView": glb.view(color), "mimeType": "image/png"}]);
    glb.json["nodes"][0] = json!({"name": "terrain", "mesh": 0, "translation": [x, 0, z]});
    glb.json["meshes"][0]["primitives"][0]["material"] = 0.into();
    glb.json["materials"] = json!([{"pbrMetallicRoughness": {
        "baseColorTexture": {"index": 0}, "metallicFactor": 0, "roughnessFactor": 0.9,
    }}]);
    glb.json["textures"] = json!([{"source": 0, "sampler": 0}]);
    glb.json["samplers"] = json!([{"wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE}]);
    glb.write(sink)
}
