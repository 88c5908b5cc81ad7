//! Between Godot's values and Trodden's.

use glam::{DAffine3, DVec3, Vec3};
use godot::prelude::*;

pub fn vec3(vector: Vector3) -> Vec3 {
    Vec3::from(vector.to_array())
}

pub fn dvec3(vector: Vector3) -> DVec3 {
    vec3(vector).as_dvec3()
}

pub fn vector3(vector: Vec3) -> Vector3 {
    Vector3::from_array(vector.to_array())
}

pub fn affine(transform: Transform3D) -> DAffine3 {
    let [x, y, z] = transform.basis.to_cols().map(dvec3);
    DAffine3::from_cols(x, y, z, dvec3(transform.origin))
}

pub fn transform(pose: DAffine3) -> Transform3D {
    let columns = pose.to_cols_array_2d();
    let [x, y, z, origin] = columns.map(|column| vector3(DVec3::from(column).as_vec3()));
    Transform3D::from_cols(x, y, z, origin)
}

/// Godot's front faces are clockwise.
pub fn clockwise(anticlockwise: impl IntoIterator<Item = u32>) -> PackedInt32Array {
    let mut indices = Vec::from_iter(anticlockwise.into_iter().map(|index| index as i32));
    indices.chunks_mut(3).for_each(<[i32]>::reverse);
    indices.into()
}

pub fn vectors(vectors: impl IntoIterator<Item = Vec3>) -> PackedVector3Array {
    vectors.into_iter().map(vector3).collect()
}

/// What `ArrayMesh::add_surface_from_arrays` takes.
pub fn mesh_arrays<const N: usize>(
    parts: [(godot::classes::mesh::ArrayType, Variant); N],
) -> VarArray {
    let mut arrays = VarArray::new();
    let length = godot::classes::mesh::ArrayType::MAX.ord() as usize;
    arrays.resize(length, &Variant::nil());
    for (kind, values) in parts {
        arrays.set(kind.ord() as usize, &values);
    }
    arrays
}
