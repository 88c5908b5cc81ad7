//! A dab on a mesh's vertices, or on its maps.

use std::sync::Arc;

use glam::{UVec2, Vec2};

use super::brush::Dab;
use super::weights::{Weights, moved, normalised, painted, quantised};
use super::{Tool, maps, uv};
use crate::{Error, Grid, MeshSurface};

/// Weights are multiples of one over this, so that they sum to exactly 1 in any file.
const LEVELS: f32 = 1024.0;
/// Samples along each side of a map that is made for painting.
const MAP_SIDE: u32 = 513;

fn widened(weights: [f32; 4], layers: usize) -> Weights {
    normalised(std::array::from_fn(|layer| {
        if layer < layers.min(4) {
            weights[layer]
        } else {
            0.0
        }
    }))
}

fn narrowed(weights: Weights) -> [f32; 4] {
    let levels = quantised(weights, LEVELS);
    std::array::from_fn(|layer| levels[layer] / LEVELS)
}

pub(super) fn no_terrain() -> Error {
    Error::invalid("the ground under this tool", "a mesh", "a terrain")
}

pub(super) fn dab(mesh: &mut MeshSurface, tool: &Tool, dab: &Dab) -> Result<(), Error> {
    let paints = matches!(
        tool,
        Tool::Paint(_) | Tool::Erase(_) | Tool::ErasePaint | Tool::SmoothPaint
    );
    match *tool {
        Tool::Cover(overlay) => cover(mesh, overlay, true, dab)?,
        Tool::Uncover(overlay) => cover(mesh, overlay, false, dab)?,
        _ if !paints => return Err(no_terrain()),
        _ if mesh.model.is_some() => {
            let expected = "one that shows the layers, to paint them";
            return Err(Error::invalid(
                "the mesh",
                "showing its own material",
                expected,
            ));
        }
        _ if !mesh.blend_maps.is_empty() => paint_maps(mesh, tool, dab),
        Tool::Paint(layer @ 4..) | Tool::Erase(layer @ 4..) => {
            let expected = "one of the first four, as a vertex has four weights";
            return Err(Error::invalid(
                "the layer",
                format!("number {}", layer + 1),
                expected,
            ));
        }
        _ => paint(mesh, tool, dab),
    }
    Ok(())
}

/// The size of the largest of some maps, unless those have no detail.
fn working_size(sizes: impl Iterator<Item = UVec2>) -> UVec2 {
    let largest = sizes.fold(UVec2::ONE, UVec2::max);
    if largest.min_element() > 2 {
        largest
    } else {
        largest.max(UVec2::splat(MAP_SIDE))
    }
}

fn cover(mesh: &mut MeshSurface, overlay: usize, adds: bool, dab: &Dab) -> Result<(), Error> {
    if mesh
        .shell
        .vertices
        .iter()
        .all(|vertex| vertex.uv == Vec2::ZERO)
    {
        return Err(Error::invalid(
            "the mesh",
            "without UVs",
            "one with UVs, to lay a mask by",
        ));
    }
    let old = (mesh.material.overlays[overlay].mask.take()).unwrap_or(Grid::uniform(255));
    let size = working_size([old.size()].into_iter());
    let mut mask = maps::resampled(&old, size);
    maps::paint_mask(&mut mask, uv::reached(mesh, size, dab), adds);
    mesh.material.overlays[overlay].mask = Some(mask);
    Ok(())
}

fn paint_maps(mesh: &mut MeshSurface, tool: &Tool, dab: &Dab) {
    let (layers, size) = (
        mesh.material.layers.len(),
        working_size(mesh.blend_maps.iter().map(Grid::size)),
    );
    maps::prepare(&mut mesh.blend_maps, layers, size);
    let (reached, before) = (uv::reached(mesh, size, dab), mesh.blend_maps.clone());
    let read = |at| maps::read(&before, layers, at, false);
    let mean = normalised(
        reached
            .iter()
            .fold(Weights::default(), |sum, &(at, amount)| {
                let weights = read(at);
                std::array::from_fn(|layer| sum[layer] + amount * weights[layer])
            }),
    );
    for (at, amount) in reached {
        maps::write(
            &mut mesh.blend_maps,
            at,
            painted(read(at), tool, amount, || mean),
            false,
        );
    }
}

fn paint(mesh: &mut MeshSurface, tool: &Tool, dab: &Dab) {
    let layers = mesh.material.layers.len();
    let amounts = (mesh.shell.vertices.iter())
        .map(|vertex| dab.on_mesh(mesh, vertex.position, vertex.normal));
    let reached: Vec<_> = amounts
        .enumerate()
        .filter(|&(_, amount)| amount > 0.0)
        .collect();
    let sum = |layer: usize| {
        reached
            .iter()
            .map(|&(index, amount)| amount * mesh.weights[index][layer])
            .sum()
    };
    let mean = widened(std::array::from_fn(sum), layers);
    if !reached.is_empty() {
        let weights = Arc::make_mut(&mut mesh.weights);
        for (index, amount) in reached {
            weights[index] = narrowed(painted(
                widened(weights[index], layers),
                tool,
                amount,
                || mean,
            ));
        }
    }
}

pub(super) fn rearrange(
    mesh: &mut MeshSurface,
    layers: usize,
    sources: &[Option<usize>],
) -> Result<(), Error> {
    let weights: Vec<_> = mesh
        .weights
        .iter()
        .map(|&weights| moved(widened(weights, layers), sources))
        .collect();
    if weights
        .iter()
        .any(|weights| weights[4..].iter().any(|&weight| weight > 0.0))
    {
        return Err(Error::invalid(
            "a layer that is painted on a mesh",
            "past the fourth",
            "it among the first four",
        ));
    }
    if weights
        .iter()
        .zip(mesh.weights())
        .any(|(new, old)| new[..4] != widened(*old, 4)[..4])
    {
        mesh.weights = weights.into_iter().map(narrowed).collect();
    }
    Ok(())
}
