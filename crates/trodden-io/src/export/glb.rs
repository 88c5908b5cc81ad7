//! A lattice of heights as a binary glTF file.

use std::io::Write;

use glam::{DVec2, UVec2, Vec3};
use serde_json::json;

use super::lattice::Lattice;
use crate::error::Cause;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;
const CLAMP_TO_EDGE: u32 = 33071;

/// `points` are each point's height and normal, and `color` is a PNG that covers the lattice.
pub(super) fn write(
    sink: &mut dyn Write,
    lattice: Lattice,
    points: &[(f32, Vec3)],
    color: &[u8],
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
    let indices: Vec<u32> = corners
        .flat_map(|i| [i, i + columns, i + 1, i + 1, i + columns, i + columns + 1])
        .collect();

    let parts: [(&[u8], _); 5] = [
        (bytemuck::cast_slice(&positions), Some(VERTICES)),
        (bytemuck::cast_slice(&normals), Some(VERTICES)),
        (bytemuck::cast_slice(&uvs), Some(VERTICES)),
        (bytemuck::cast_slice(&indices), Some(INDICES)),
        (color, None),
    ];
    let (mut views, mut length) = (Vec::new(), 0);
    for (bytes, target) in parts {
        let mut view = json!({"buffer": 0, "byteOffset": length, "byteLength": bytes.len()});
        if let Some(target) = target {
            view["target"] = target.into();
        }
        views.push(view);
        length += bytes.len();
    }
    // As f64, whose digits read back as exactly the f32.
    let bound = |pick: fn(Vec3, Vec3) -> Vec3| {
        positions
            .iter()
            .copied()
            .reduce(pick)
            .map(|bound| bound.as_dvec3().to_array())
    };
    let (count, DVec2 { x, y: z }) = (positions.len(), lattice.center());
    let mut text = json!({
        "asset": {"version": "2.0", "generator": "Trodden"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "terrain", "mesh": 0, "translation": [x, 0, z]}],
        "meshes": [{"primitives": [{
            "attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3, "material": 0,
        }]}],
        "materials": [{"pbrMetallicRoughness": {
            "baseColorTexture": {"index": 0}, "metallicFactor": 0, "roughnessFactor": 0.9,
        }}],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [{"wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE}],
        "images": [{"bufferView": 4, "mimeType": "image/png"}],
        "accessors": [
            {"bufferView": 0, "componentType": FLOAT, "type": "VEC3", "count": count,
             "min": bound(Vec3::min), "max": bound(Vec3::max)},
            {"bufferView": 1, "componentType": FLOAT, "type": "VEC3", "count": count},
            {"bufferView": 2, "componentType": FLOAT, "type": "VEC2", "count": count},
            {"bufferView": 3, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": indices.len()},
        ],
        "bufferViews": views,
        "buffers": [{"byteLength": length}],
    })
    .to_string();
    // The header's length counts the padding of both chunks.
    text += &" ".repeat(text.len().next_multiple_of(4) - text.len());
    let mut binary = parts.map(|(bytes, _)| bytes).concat();
    binary.resize(length.next_multiple_of(4), 0);
    let file = gltf::Glb {
        header: gltf::binary::Header {
            magic: *b"glTF",
            version: 2,
            length: u32::try_from(28 + text.len() + binary.len())?,
        },
        json: text.into_bytes().into(),
        bin: Some(binary.into()),
    };
    Ok(file.to_writer(sink)?)
}
