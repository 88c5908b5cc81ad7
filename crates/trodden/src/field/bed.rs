//! Which soil lies under each tile and how deep, in integers.

use glam::{DVec2, IVec2, Vec2, Vec3Swizzles};

use super::even::is_even;
use crate::bits::Bits;
use crate::blend::sat;
use crate::cell::{corner_of, tile_of, units};
use crate::executor::rule::{self, Soils};
use crate::executor::{LATTICE_SIDE, Lattice, Noise, SoilRule};
use crate::weather::Exposure;
use crate::{Cell, Exposures, Material, Season, Soil, Surface};

/// The most that thin overlays add to the depth of the soil under them, in metres.
const THIN_OVERLAY: f32 = 0.02;
/// Offsets are multiples of this plus 1 where volume allows. Half a millimetre does not show, and a
/// save is smaller for it.
pub(super) const ROUNDING: i32 = 7;
/// A slope counts as this share of the repose at the most, or untouched soil would slide off it.
const STEEPEST_TILT: f32 = 0.8;
const APRON: f64 = 2.0;

pub(crate) struct Bed {
    pub surface: Surface,
    pub cell_size: f64,
    /// The rule that it is laid out for.
    pub rule: u32,
    pub noise: Noise,
    /// The [coarse](Season::coarse) one that it is laid out for.
    season: Season,
    /// The different soils, each with the most metres of it that lie anywhere.
    pub soils: Vec<(Soil, f32)>,
    pub rules: Soils,
    /// A bit for each soil that slumps after a press.
    pub slumping: u8,
    /// Metres past its border that take tracks, so that those near a seam come out whole.
    apron: f64,
    /// The first and the last tile.
    pub tiles: [IVec2; 2],
    /// Each layer's index among the soils.
    soil_of_layer: Vec<u32>,
}

impl Bed {
    pub fn new(mut surface: Surface, cell_size: f64, rule: u32, season: &Season) -> Self {
        if let Surface::Mesh(mesh) = &mut surface {
            mesh.is_up_rounded = rule > 1;
        }
        let material = surface.material();
        let soils = material.soils();
        let index = |soil| {
            soils
                .iter()
                .position(|&other| Some(other) == soil)
                .unwrap_or(0)
        };
        let mut bed = Self {
            soil_of_layer: material
                .all_layers()
                .map(|l| index(l.soil.as_ref()) as u32)
                .collect(),
            tiles: surface
                .extent()
                .map(|corner| tile_of((corner / cell_size).floor().as_ivec2())),
            apron: 0.0,
            surface,
            cell_size,
            rule,
            noise: Noise::new(cell_size),
            season: Season::NONE,
            soils: Vec::new(),
            rules: Soils::default(),
            slumping: 0,
        };
        bed.fit_soils();
        bed.follow(season);
        bed
    }

    /// Gives a terrain an apron, in which the soil of its border goes on.
    pub fn with_apron(mut self, has_apron: bool) -> Self {
        if has_apron && self.surface.as_terrain().is_some() {
            let [low, high] = self.surface.extent();
            let tile = |corner: DVec2| tile_of((corner / self.cell_size).floor().as_ivec2());
            (self.apron, self.tiles) = (APRON, [low - APRON, high + APRON].map(tile));
        }
        self
    }

    pub fn has_apron(&self) -> bool {
        self.apron > 0.0
    }

    /// Returns whether that has changed it.
    pub fn follow(&mut self, season: &Season) -> bool {
        let any = |test: fn(&Soil) -> bool| self.soils.iter().any(|(soil, _)| test(soil));
        let coarse = season.coarse(any(|soil| soil.melts), any(|soil| soil.softening > 0.0));
        let is_new = std::mem::replace(&mut self.season, coarse) != coarse;
        if is_new {
            self.fit_soils();
        }
        is_new
    }

    fn fit_soils(&mut self) {
        (self.soils, self.slumping) = (deepest_soils(self.surface.material()), 0);
        for (index, (soil, depth)) in self.soils.iter_mut().enumerate() {
            *soil = soil.wetted(self.season.wetness());
            *depth += f32::from(soil.melts) * self.season.deepening();
            self.rules[index] = soil_rule(soil, self.cell_size as f32, self.rule);
            self.slumping |= u8::from(soil.repose < 90.0 && !self.surface.only_presses()) << index;
        }
    }

    /// That of a soft layer.
    pub fn soil_of(&self, layer: usize) -> &Soil {
        &self.soils[self.soil_of_layer[layer] as usize].0
    }

    /// The highest rim of any of its soils, in metres.
    pub fn highest_rim(&self) -> f32 {
        self.soils
            .iter()
            .map(|(soil, _)| soil.max_rim)
            .fold(0.0, f32::max)
    }

    /// The lattice node at a point: its depth, and above that its soil.
    pub fn node(&self, at: DVec2) -> u32 {
        self.exposed_node(at).0
    }

    /// With the weather that reaches it.
    pub fn exposed_node(&self, at: DVec2) -> (u32, Exposure) {
        // Soil reaches one node into a hole, so that prints keep their depth up to its edge.
        let is_hole = |step: IVec2| {
            self.surface
                .is_hole(at + (4 * step).as_dvec2() * self.cell_size)
        };
        if is_hole(IVec2::ZERO) && crate::cell::points_between(-IVec2::ONE, IVec2::ONE).all(is_hole)
        {
            return Default::default();
        }
        let location = self.surface.location(at);
        let cover = location.map(|place| place.in_season(&self.season).site.cover());
        let cover = cover.unwrap_or_default();
        let node =
            |layer: usize| units(cover.depth).min(32767) as u32 | self.soil_of_layer[layer] << 16;
        (cover.layer.map_or(0, node), cover.exposure)
    }

    /// The soil of a node, unless it is hard.
    pub fn soil(&self, node: u32) -> Option<&Soil> {
        (rule::node_depth(node) > 0).then(|| &self.soils[(node >> 16) as usize & 7].0)
    }

    /// How much the hard ground rises from cell to cell in the middle of a tile with those `soils`.
    pub fn tilt(&self, tile: IVec2, soils: u8) -> [i16; 2] {
        let middle = (tile.as_dvec2() + 0.5) * self.cell_size * crate::TILE_SIDE as f64;
        let Some(place) = (self.rule > 1 && soils != 0)
            .then(|| self.surface.location(middle))
            .flatten()
        else {
            return [0; 2];
        };
        let (normal, up) = (place.site.normal, place.site.up);
        let slope: Vec2 = (up.xz() * normal.y - normal.xz() * up.y) / normal.dot(up).max(0.1);
        let talus = Bits(soils.into())
            .map(|soil| self.rules[soil].loose_talus[0])
            .min();
        let steepest = STEEPEST_TILT * talus.unwrap_or(0).min(8192) as f32;
        let rise = (slope * self.cell_size as f32 / Cell::UNIT).clamp_length_max(steepest);
        rise.round().as_i16vec2().into()
    }

    /// The node at every point of a tile, if that is provably the same.
    pub fn even_node(&self, tile: IVec2) -> Option<u32> {
        let corners = [tile, tile + 1].map(|tile| corner_of(tile).as_dvec2() * self.cell_size);
        is_even(self.surface.as_terrain()?, &self.season, corners).then(|| self.node(corners[0]))
    }

    /// The bed under a tile with that [`even_node`](Self::even_node), a bit for each soil in it, and
    /// the weather that reaches it.
    pub fn lattice(&self, tile: IVec2, even_node: Option<u32>) -> (Lattice, u8, Exposures) {
        if let Some(node) = even_node {
            let (lattice, soils) = even_lattice(node);
            let (_, exposure) = self.exposed_node(corner_of(tile).as_dvec2() * self.cell_size);
            return (lattice, soils, Exposures::all(exposure));
        }
        // One more node lies past the border, so that prints keep their depth up to it.
        let [low, high] = self.surface.extent();
        let margin = 4.0 * self.cell_size + self.apron;
        let nodes: [_; LATTICE_SIDE * LATTICE_SIDE] = std::array::from_fn(|index| {
            let node = IVec2::new((index % LATTICE_SIDE) as i32, (index / LATTICE_SIDE) as i32);
            let at = (corner_of(tile) + 4 * node).as_dvec2() * self.cell_size;
            if at == at.clamp(low - margin, high + margin) {
                self.exposed_node(at)
            } else {
                Default::default()
            }
        });
        let mut lattice: Lattice = nodes.map(|(node, _)| node);
        let (mut soils, mut exposures) = (0, Exposures::default());
        for (row, column) in (0..LATTICE_SIDE - 1)
            .flat_map(|row| (0..LATTICE_SIDE - 1).map(move |column| (row, column)))
        {
            let first = row * LATTICE_SIDE + column;
            let corners =
                [0, 1, LATTICE_SIDE, LATTICE_SIDE + 1].map(|corner| nodes[first + corner]);
            if let Some((soft, exposure)) = corners
                .into_iter()
                .find(|&(node, _)| rule::node_depth(node) > 0)
            {
                exposures.add(row * (LATTICE_SIDE - 1) + column, exposure);
                let soil = soft >> 16 & 7;
                lattice[first] |= soil << 20;
                soils |= 1 << soil;
            }
        }
        (lattice, soils, exposures)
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

/// The channel of noise for a soil's rims and debris.
pub(super) fn rim_noise(soil: &Soil) -> u32 {
    if soil.crumble > soil.smear {
        Noise::CLODS
    } else {
        Noise::FOLDS
    }
}

fn soil_rule(soil: &Soil, cell_size: f32, rule: u32) -> SoilRule {
    let share = |share: f32| (share * 4096.0 + 0.5) as i32;
    let talus = |repose: f32| {
        // Between its eight directions a pile is up to 8% steeper than along them, so aim below.
        let step = 0.96 * libm::tanf(repose.min(89.0).to_radians()) * cell_size;
        [step, step * std::f32::consts::SQRT_2].map(|step| units(step).min(0xffff))
    };
    let rate = (soil.flow * 256.0).ceil() as i32;
    let first = SoilRule {
        give: share(1.0 - soil.packed_floor),
        loose: share(1.0 - soil.packed_share),
        max_rim: units(soil.max_rim),
        rate: if soil.repose < 90.0 { rate } else { 0 },
        talus: talus(soil.repose),
        loose_talus: talus(soil.repose),
        boost: 1,
        ..SoilRule::default()
    };
    if rule == 1 {
        return first;
    }
    let talus = |repose: f32| {
        if repose < 90.0 {
            talus(repose)
        } else {
            [0xffff; 2]
        }
    };
    // Clods and folds stay lower than a plain rim, or they would be spikes.
    let max_rim = soil.max_rim * (1.0 - (0.3 * soil.smear).max(0.4 * soil.crumble));
    SoilRule {
        max_rim: units(max_rim),
        rate,
        talus: talus(soil.repose),
        loose_talus: talus(soil.heap_repose()),
        loosening: 2,
        refill: 64,
        crest: units(0.8 * max_rim * soil.crumble.max(soil.smear)),
        crest_noise: rim_noise(soil),
        // What falls is booked as packed, so only a soil that packs can topple.
        topple: share((0.9 * soil.crumble).max(0.7 * soil.smear) * sat(4.0 * soil.packed_share)),
        stump: units((1.5 - 0.8 * soil.smear) * cell_size.max(0.02)),
        rounding: if soil.keeps_volume() { 0 } else { ROUNDING },
        boost: 3,
        ..first
    }
}
