//! A mesh as `mesh.wgsl` reads it, in entries of 16 bytes.
//!
//! A header says where the triangles start. Three entries for each vertex follow, then one for each
//! triangle and one more, then two for each hard edge, and last each triangle's list of hard edges.

use bytemuck::{cast, cast_slice};
use glam::{UVec4, Vec3, Vec4};
use rustc_hash::FxHashMap;
use trodden::internal::reader::{Shell, shell};

use crate::triangles::{Triangles, welded_order};

const VERTEX_ENTRIES: u32 = 3;

/// The whole buffer.
pub(crate) fn pack(triangles: &Triangles) -> Vec<u8> {
    let shell = shell(&triangles.mesh);
    let first_edge =
        (1 + VERTEX_ENTRIES as usize * shell.vertices.len()) + triangles.order.len() + 1;
    let (mut entries, mut edges, mut lists) = (Vec::new(), Vec::<Vec4>::new(), Vec::new());
    let mut edge_entries = FxHashMap::<[u32; 6], u32>::default();
    for &triangle in &triangles.order {
        let (corners, is_flipped) = welded_order(shell, triangle);
        let [a, b, c] = corners.map(|vertex| 1 + VERTEX_ENTRIES * vertex);
        entries.push(UVec4::new(
            a,
            b,
            c,
            (lists.len() as u32) << 1 | u32::from(is_flipped),
        ));
        let positions = corners.map(|vertex| shell.vertices[vertex as usize].position);
        for &edge in nearest_edges(&shell.hard_edges[triangle], positions) {
            lists.push(*edge_entries.entry(cast(edge)).or_insert_with(|| {
                edges.extend(edge.map(|end| end.extend(0.0)));
                (first_edge + edges.len() - 2) as u32
            }));
        }
    }
    entries.push(UVec4::W * ((lists.len() as u32) << 1));
    let first_list = 4 * (first_edge + edges.len()) as u32;
    entries
        .iter_mut()
        .for_each(|entry| entry.w += first_list << 1);
    lists.resize(lists.len().next_multiple_of(4), 0);
    let vertices = match triangles.mesh.model() {
        Some(model) => {
            let colors = model
                .colors()
                .iter()
                .map(|color| color.extend(1.0).to_array());
            pack_vertices(triangles, &Vec::from_iter(colors))
        }
        None => pack_vertices(triangles, triangles.mesh.weights()),
    };
    [
        &vertices[..],
        cast_slice(&entries),
        cast_slice(&edges),
        cast_slice(&lists),
    ]
    .concat()
}

/// The start of the buffer, which is all that painting changes.
pub(crate) fn pack_vertices(triangles: &Triangles, weights: &[[f32; 4]]) -> Vec<u8> {
    let (shell, longest) = (shell(&triangles.mesh), &triangles.longest_edges);
    let mut entries = vec![UVec4::X * (1 + VERTEX_ENTRIES * shell.vertices.len() as u32)];
    for (vertex, &weights) in shell.vertices.iter().zip(weights) {
        let normal = (vertex.normal.extend(vertex.tracked) * 32767.0)
            .round()
            .as_i16vec4();
        let weights = weights.map(half::f16::from_f32);
        entries.extend([
            cast::<_, UVec4>(vertex.position.extend(longest[vertex.welded])),
            cast([vertex.uv, vertex.field]),
            cast([cast::<_, u64>(normal), cast(weights)]),
        ]);
    }
    cast_slice(&entries).to_vec()
}

/// Leaves out the edges that are farther from every point of a triangle than some other edge is. A
/// small triangle among many hard edges then keeps few.
fn nearest_edges(edges: &[[Vec3; 2]], corners: [Vec3; 3]) -> impl Iterator<Item = &[Vec3; 2]> {
    let centre = corners.iter().sum::<Vec3>() / 3.0;
    let radius = corners
        .map(|corner| corner.distance(centre))
        .into_iter()
        .fold(0.0, f32::max);
    let distance = move |&edge: &[Vec3; 2]| Shell::edge_distance(edge, centre);
    let nearest = edges.iter().map(distance).fold(f32::MAX, f32::min);
    edges
        .iter()
        .filter(move |edge| distance(edge) <= nearest + 2.0 * radius)
}
