//! A dab on a mesh's vertices.

use std::sync::Arc;

use super::Tool;
use super::brush::Dab;
use super::weights::{Weights, moved, normalised, painted, quantised};
use crate::{Error, MeshSurface};

/// Weights are multiples of one over this, so that they sum to exactly 1 in any file.
const LEVELS: f32 = 1024.0;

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

pub(super) fn dab(mesh: &mut MeshSurface, tool: &Tool, dab: &Dab) -> Result<(), Error> {
    match *tool {
        _ if !mesh.blend_maps.is_empty() => Err(Error::invalid(
            "the mesh",
            "weighted by blend maps",
            "one weighted by its vertices",
        )),
        Tool::Paint(layer @ 4..) | Tool::Erase(layer @ 4..) => Err(Error::invalid(
            "the layer",
            format!("number {}", layer + 1),
            "one of the first four, as a vertex has four weights",
        )),
        Tool::Paint(_) | Tool::Erase(_) | Tool::SmoothPaint => {
            paint(mesh, tool, dab);
            Ok(())
        }
        _ => Err(Error::invalid(
            "the surface",
            "a mesh",
            "a terrain, for sculpting, holes and overlay masks",
        )),
    }
}

fn paint(mesh: &mut MeshSurface, tool: &Tool, dab: &Dab) {
    let (layers, centre) = (
        mesh.material.layers.len(),
        dab.centre.unwrap_or_default().as_vec3(),
    );
    let reach = |(index, vertex): (usize, &crate::mesh_surface::ShellVertex)| {
        let amount =
            Some(dab.profile(vertex.position - centre, 0.0)).filter(|&amount| amount > 0.0)?;
        let (normal_y, altitude) = (
            mesh.up().dot(vertex.normal.extend(0.0)),
            mesh.up().dot(vertex.position.extend(1.0)),
        );
        Some((index, amount * dab.within_limits(normal_y, altitude)))
    };
    let reached: Vec<_> = mesh
        .shell
        .vertices
        .iter()
        .enumerate()
        .filter_map(reach)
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
