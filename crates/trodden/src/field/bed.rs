//! Which soil lies under each tile and how deep, in integers.

use glam::{DVec2, IVec2};

use super::even::is_even;
use crate::cell::{corner_of, tile_of, units};
use crate::executor::rule::{self, Soils};
use crate::executor::{LATTICE_SIDE, Lattice, SoilRule};
use crate::{Material, Soil, Surface};

/// The most that thin overlays add to the depth of the soil under them, in metres.
const THIN_OVERLAY: f32 = 0.02;

pub(crate) struct Bed {
    pub surface: Surface,
    pub cell_size: f64,
    /// The different soils, each with the most metres of it that lie anywhere.
    pub soils: Vec<(Soil, f32)>,
    pub rules: Soils,
    /// A bit for each soil that slumps.
    pub slumping: u8,
    /// The first and the last tile.
    pub tiles: [IVec2; 2],
    /// Each layer's index among the soils.
    soil_of_layer: Vec<u32>,
}

impl Bed {
    pub fn new(surface: Surface, cell_size: f64) -> Self {
        let material = surface.material();
        let soils = deepest_soils(material);
        let index = |soil| {
            soils
                .iter()
                .position(|(other, _)| Some(other) == soil)
                .unwrap_or(0)
        };
        let (mut rules, mut slumping) = (Soils::default(), 0);
        for (index, (soil, _)) in soils.iter().enumerate() {
            rules[index] = soil_rule(soil, cell_size as f32);
            slumping |= u8::from(rules[index].rate > 0 && !surface.only_presses()) << index;
        }
        Self {
            soil_of_layer: material
                .all_layers()
                .map(|l| index(l.soil.as_ref()) as u32)
                .collect(),
            tiles: surface
                .extent()
                .map(|corner| tile_of((corner / cell_size).floor().as_ivec2())),
            surface,
            cell_size,
            soils,
            rules,
            slumping,
        }
    }

    /// The lattice node at a point: its depth, and above that its soil.
    pub fn node(&self, at: DVec2) -> u32 {
        let cover = self
            .surface
            .location(at)
            .map(|place| place.site.cover())
            .unwrap_or_default();
        let node =
            |layer: usize| units(cover.depth).min(32767) as u32 | self.soil_of_layer[layer] << 16;
        cover.layer.map_or(0, node)
    }

    /// The bed under a tile, and a bit for each soil in it.
    pub fn lattice(&self, tile: IVec2) -> (Lattice, u8) {
        let corners = [tile, tile + 1].map(|tile| corner_of(tile).as_dvec2() * self.cell_size);
        if self
            .surface
            .as_terrain()
            .is_some_and(|terrain| is_even(terrain, corners))
        {
            return even_lattice(self.node(corners[0]));
        }
        // One more node lies past the border, so that prints keep their depth up to it.
        let [low, high] = self.surface.extent();
        let margin = 4.0 * self.cell_size;
        let mut lattice: Lattice = std::array::from_fn(|index| {
            let node = IVec2::new((index % LATTICE_SIDE) as i32, (index / LATTICE_SIDE) as i32);
            let at = (corner_of(tile) + 4 * node).as_dvec2() * self.cell_size;
            if at == at.clamp(low - margin, high + margin) {
                self.node(at)
            } else {
                0
            }
        });
        let mut soils = 0;
        for (row, column) in (0..LATTICE_SIDE - 1)
            .flat_map(|row| (0..LATTICE_SIDE - 1).map(move |column| (row, column)))
        {
            let corners = rule::nodes_around(&lattice, 4 * column, 4 * row);
            if let Some(soft) = corners.into_iter().find(|&node| rule::node_depth(node) > 0) {
                let soil = soft >> 16 & 7;
                lattice[row * LATTICE_SIDE + column] |= soil << 20;
                soils |= 1 << soil;
            }
        }
        (lattice, soils)
    }
}

/// What [`Bed::lattice`] comes to where every node is the same.
fn even_lattice(node: u32) -> (Lattice, u8) {
    let (mut lattice, soil) = ([node; _], node >> 16 & 7);
    if rule::node_depth(node) == 0 {
        return (lattice, 0);
    }
    for row in lattice.chunks_mut(LATTICE_SIDE).take(LATTICE_SIDE - 1) {
        row[..LATTICE_SIDE - 1].fill(node | soil << 20);
    }
    (lattice, 1 << soil)
}

fn deepest_soils(material: &Material) -> Vec<(Soil, f32)> {
    let painted = material
        .layers
        .iter()
        .map(|layer| layer.soft_depth())
        .fold(0.0, f32::max);
    let with_depth = |soil: &Soil| {
        // Painted layers share one depth, which is a mean of theirs.
        let is_painted = material
            .layers
            .iter()
            .any(|layer| layer.soil.as_ref() == Some(soil));
        let own = material
            .overlays
            .iter()
            .filter(|o| o.layer.soil.as_ref() == Some(soil));
        let depth = own
            .map(|o| o.layer.depth)
            .fold(if is_painted { painted } else { 0.0 }, f32::max);
        (
            soil.clone(),
            depth + THIN_OVERLAY * material.overlays.len() as f32,
        )
    };
    material.soils().into_iter().map(with_depth).collect()
}

fn soil_rule(soil: &Soil, cell_size: f32) -> SoilRule {
    let share = |share: f32| (share * 4096.0 + 0.5) as i32;
    // Between its eight directions a pile is up to 8% steeper than along them, so aim below.
    let step = 0.96 * libm::tanf(soil.repose.min(89.0).to_radians()) * cell_size;
    SoilRule {
        give: share(1.0 - soil.packed_floor),
        loose: share(1.0 - soil.packed_share),
        max_rim: units(soil.max_rim),
        talus: [step, step * std::f32::consts::SQRT_2].map(|step| units(step).min(1 << 16)),
        rate: if soil.repose < 90.0 {
            (soil.flow * 256.0).ceil() as i32
        } else {
            0
        },
        padding: [0; 2],
    }
}
