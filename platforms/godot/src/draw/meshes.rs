//! The meshes that patches are instances of.

use godot::classes::ArrayMesh;
use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, ArrayType, PrimitiveType};
use godot::prelude::*;
use trodden_draw::{InstanceMesh, patch_meshes};

use crate::convert::{clockwise, mesh_arrays, vectors};

pub fn of_patches() -> Vec<Gd<ArrayMesh>> {
    let mesh = |(corners, indices): (Vec<[f32; 3]>, Vec<u16>)| {
        let corners = vectors(corners.into_iter().map(Into::into));
        let indices = clockwise(indices.into_iter().map(u32::from));
        let arrays = mesh_arrays([
            (ArrayType::VERTEX, corners.to_variant()),
            (ArrayType::INDEX, indices.to_variant()),
        ]);
        let mut mesh = ArrayMesh::new_gd();
        mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
        mesh
    };
    patch_meshes().map(mesh).collect()
}

pub fn of_instances(copies: InstanceMesh) -> Gd<ArrayMesh> {
    let uvs = PackedVector2Array::from_iter(copies.uvs.iter().map(|uv| Vector2::new(uv.x, uv.y)));
    // Godot's own colours have 8 bits, too few for the number of a copy.
    let colors = PackedFloat32Array::from(bytemuck::cast_slice(&copies.colors));
    let format = ArrayCustomFormat::RGBA_FLOAT.ord() << ArrayFormat::CUSTOM0_SHIFT.ord();
    let arrays = mesh_arrays([
        (ArrayType::VERTEX, vectors(copies.positions).to_variant()),
        (ArrayType::NORMAL, vectors(copies.normals).to_variant()),
        (ArrayType::TEX_UV, uvs.to_variant()),
        (ArrayType::CUSTOM0, colors.to_variant()),
        (ArrayType::INDEX, clockwise(copies.indices).to_variant()),
    ]);
    let mut mesh = ArrayMesh::new_gd();
    (mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &arrays))
        .flags(ArrayFormat::from_ord(format as u64))
        .done();
    mesh
}
