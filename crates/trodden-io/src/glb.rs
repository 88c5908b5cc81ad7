//! Writes one mesh as a binary glTF file.

use std::io::Write;

use glam::Vec3;
use serde_json::{Value, json};
use trodden::Mesh;

use crate::error::Cause;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

pub(crate) struct Glb {
    /// The glTF document, to add to.
    pub json: Value,
    views: Vec<Value>,
    accessors: Vec<Value>,
    binary: Vec<u8>,
}

impl Glb {
    pub fn new(positions: &[Vec3], indices: &[u32]) -> Self {
        let json = json!({
            "asset": {"version": "2.0", "generator": "Trodden"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}, "indices": 1}]}],
        });
        let mut glb = Self {
            json,
            views: Vec::new(),
            accessors: Vec::new(),
            binary: Vec::new(),
        };
        glb.attribute::<3>("POSITION", bytemuck::cast_slice(positions));
        // As f64, whose digits read back as exactly the f32.
        let bound = |pick: fn(Vec3, Vec3) -> Vec3| {
            json!(
                positions
                    .iter()
                    .copied()
                    .reduce(pick)
                    .map(|bound| bound.as_dvec3().to_array())
            )
        };
        (glb.accessors[0]["min"], glb.accessors[0]["max"]) = (bound(Vec3::min), bound(Vec3::max));
        let view = glb.view(bytemuck::cast_slice(indices));
        glb.views[view]["target"] = INDICES.into();
        glb.accessors.push(json!({"bufferView": view, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": indices.len()}));
        glb
    }

    /// Adds bytes, and returns the index of their view.
    pub fn view(&mut self, bytes: &[u8]) -> usize {
        self.views
            .push(json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()}));
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    pub fn attribute<const N: usize>(&mut self, name: &str, values: &[[f32; N]]) {
        let view = self.view(bytemuck::cast_slice(values));
        self.views[view]["target"] = VERTICES.into();
        self.json["meshes"][0]["primitives"][0]["attributes"][name] = self.accessors.len().into();
        self.accessors.push(json!({"bufferView": view, "componentType": FLOAT, "type": format!("VEC{N}"), "count": values.len()}));
    }

    pub fn write(mut self, sink: impl Write) -> Result<(), Cause> {
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        (self.json["bufferViews"], self.json["accessors"]) =
            (self.views.into(), self.accessors.into());
        // The header's length counts the padding of both chunks.
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = u32::try_from(28 + text.len() + self.binary.len())?;
        let header = gltf::binary::Header {
            magic: *b"glTF",
            version: 2,
            length,
        };
        Ok(gltf::Glb {
            header,
            json: text.into(),
            bin: Some(self.binary.into()),
        }
        .to_writer(sink)?)
    }
}

/// A mesh whose vertex colours are its weights.
pub(crate) fn write_painted(
    sink: impl Write,
    mesh: &Mesh,
    weights: &[[f32; 4]],
) -> Result<(), Cause> {
    let mut glb = Glb::new(mesh.positions(), mesh.triangles().as_flattened());
    glb.attribute::<3>("NORMAL", bytemuck::cast_slice(mesh.normals()));
    if let Some(uvs) = mesh.uvs() {
        glb.attribute::<2>("TEXCOORD_0", bytemuck::cast_slice(uvs));
    }
    glb.attribute("COLOR_0", weights);
    glb.write(sink)
}
